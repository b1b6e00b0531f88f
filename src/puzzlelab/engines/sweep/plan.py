"""From blocks to steps: where each open sum lives in a state, and what each choice tests and changes.

A group keeps one bit, set once it has a true literal. A clause keeps one bit, set while it has none, and
clauses with the same literals left share that bit. Any other sum keeps a counter. Bits are used again once
their sum has closed, and bit 0 is always set, since no key may be zero. A graph constraint keeps the slots of
its frontier from its first step to its last.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.lowering.sums import Sum
from puzzlelab.engines.sweep.frontier import ALWAYS, Frontier, Schedule
from puzzlelab.engines.sweep.joins import OPERATION_FIELDS, Joins
from puzzlelab.engines.sweep.kernel import ADDED, CLEARED, COUNTER_FIELDS, TESTED, WANTED, Tables
from puzzlelab.engines.sweep.order import Block
from puzzlelab.errors import Unsupported
from puzzlelab.kernels.kernel import Array

_WORD = 64
_LARGEST_SUM = 1 << 62
_NONE = 0
"""In place of a literal: the choice that makes none of the block true."""
_NO_JOINS = Joins(np.zeros((0, OPERATION_FIELDS), np.int64), np.zeros(0, np.int64), np.zeros(0, np.int64))


class Step(NamedTuple):
    block: Block
    choices: list[int]
    tables: Tables
    joins: Joins

    @property
    def has_joins(self) -> bool:
        return len(self.joins.operations) > 0

    def true_variables(self, choice: int) -> list[int]:
        chosen = self.choices[choice]
        return [abs(literal) for literal in self.block if (literal > 0) == (literal == chosen)]


class Plan(NamedTuple):
    steps: list[Step]
    key_words: int

    def start(self) -> Array:
        """The one row before any step: its key, and a count of 1."""
        row = np.zeros((1, self.key_words + 1), np.int64)
        row[0, 0] = row[0, -1] = 1
        return row


@dataclass
class _Draft:
    block: Block
    choices: list[int]
    gains: dict[int, list[int]]
    """For each sum that the block is in, what each choice adds to it."""
    masks: list[list[int]] = field(default_factory=list)
    moves: list[list[tuple[int, int]]] = field(default_factory=list)
    counters: list[tuple[int, ...]] = field(default_factory=list)
    changes: list[list[int]] = field(default_factory=list)
    operations: list[tuple[int, tuple[int, ...]]] = field(default_factory=list)
    """Each is the literal that it needs, and a row of `Joins.operations`."""
    places: list[int] = field(default_factory=list)


class _Counter(NamedTuple):
    """A sum after one of its blocks. Less `low` it is 0 to `span`; within `safe` it can no longer fail."""

    low: int
    span: int
    safe: tuple[int, int]


def plan_of(
    sums: Sequence[Sum], frontiers: Sequence[Frontier], blocks: Sequence[Block], monitor: Monitor
) -> Plan | None:
    """None means that some block has no possible choice."""
    blocks = blocks or [()] * bool(frontiers)  # a graph whose literals are all settled must still hold
    planner = _Planner(sums, blocks, monitor)
    if not all(draft.choices for draft in planner.drafts):
        return None
    opening = defaultdict(list)
    for frontier in frontiers:
        monitor.check()
        schedule = frontier.schedule(planner.step_of)
        opening[min(schedule.operations)].append(schedule)
    for step in range(len(blocks)):
        monitor.check()
        # Graphs are followed after the sums, so in one step neither may take a bit that the other frees.
        for schedule in opening[step]:
            planner.lay_out_graph(schedule)
        planner.lay_out(step)
        planner.in_use &= ~planner.graph_bits_until[step]
    words = -(-planner.ever_used.bit_length() // _WORD)
    steps = [Step(each.block, each.choices, _tables(each, words), _joins(each)) for each in planner.drafts]
    return Plan(steps, words)


class _Planner:
    def __init__(self, sums: Sequence[Sum], blocks: Sequence[Block], monitor: Monitor) -> None:
        self.sums = sums
        self.step_of = {abs(literal): step for step, block in enumerate(blocks) for literal in block}
        terms: list[dict[int, dict[int, int]]] = [defaultdict(dict) for _ in blocks]
        self.steps_of: list[list[int]] = []
        for index, each in enumerate(sums):
            for literal, weight in each.terms:
                terms[self.step_of[abs(literal)]][index][literal] = weight
            self.steps_of.append(sorted({self.step_of[abs(literal)] for literal in each.literals}))
        self.drafts = []
        for block, own in zip(blocks, terms, strict=True):
            monitor.check()
            self.drafts.append(self._draft(block, own))

        self.in_use = self.ever_used = 1
        self.bits: dict[int, int] = {}
        """The mask of each open sum. A clause that shares another's bit is not here."""
        self.counters: dict[int, tuple[Iterator[_Counter], int]] = {}
        self.bit_of_rest: dict[frozenset[int], int] = {}
        self.graph_bits_until: dict[int, int] = defaultdict(int)

    def _draft(self, block: Block, terms: dict[int, dict[int, int]]) -> _Draft:
        choices, gains = [*block, _NONE], {}
        impossible: set[int] = set()
        place = {abs(literal): (choice, literal) for choice, literal in enumerate(block)}
        for index, weights in terms.items():
            base = sum(weight for literal, weight in weights.items() if place[abs(literal)][1] != literal)
            gain = [base] * len(choices)
            for literal, weight in weights.items():
                choice, own = place[abs(literal)]
                gain[choice] += weight if own == literal else -weight
            is_whole = len(self.steps_of[index]) == 1
            least, most = self.sums[index].least if is_whole else 0, self.sums[index].most
            if min(gain) < least or max(gain) > most:
                impossible.update(choice for choice, value in enumerate(gain) if not least <= value <= most)
            if not is_whole:
                gains[index] = gain
        if impossible:
            possible = [choice for choice in range(len(choices)) if choice not in impossible]
            choices = [choices[choice] for choice in possible]
            gains = {index: [gain[choice] for choice in possible] for index, gain in gains.items()}
        return _Draft(block, choices, gains)

    def lay_out(self, step: int) -> None:
        draft = self.drafts[step]
        draft.masks = [[0] * 4 for _ in draft.choices]
        draft.moves = [[] for _ in draft.choices]
        # Sums that close come first, to free their bits, and those that open last.
        for index in sorted(
            draft.gains, key=lambda i: (self.steps_of[i][-1] != step, self.steps_of[i][0] == step)
        ):
            constraint, gains = self.sums[index], draft.gains[index]
            opens, closes = self.steps_of[index][0] == step, self.steps_of[index][-1] == step
            if constraint.is_clause:
                self._lay_out_clause(index, step, gains, opens, closes)
            elif constraint.is_group:
                self._lay_out_group(index, draft, gains, opens, closes)
            else:
                self._lay_out_counter(index, draft, gains, opens)
            if closes and index in self.bits:
                self._free(index, draft)

    def lay_out_graph(self, schedule: Schedule) -> None:
        slots, width = schedule.slots, schedule.slot_width
        fields = [self._allocate(each) for each in [width] * slots + [1] * (1 + schedule.remembered)]
        self.graph_bits_until[max(schedule.operations)] |= sum(fields)
        places = [(bits & -bits).bit_length() - 1 for bits in fields]
        for step, operations in schedule.operations.items():
            draft = self.drafts[step]
            layout = len(draft.places), slots, (1 << width) - 1
            for kind, one, other, when, bit in operations:
                draft.operations.append((when, (kind, one, other, bit, *layout)))
            draft.places += places

    def _free(self, index: int, draft: _Draft) -> None:
        self.in_use &= ~(freed := self.bits.pop(index))
        for masks in draft.masks:
            masks[CLEARED] |= freed

    def _lay_out_group(self, index: int, draft: _Draft, gains: list[int], opens: bool, closes: bool) -> None:
        if opens:
            self.bits[index] = self._allocate(1)
        bit, needs_one = self.bits[index], closes and self.sums[index].least
        for masks, gain in zip(draft.masks, gains, strict=True):
            if gain:
                masks[TESTED] |= 0 if opens else bit
                masks[ADDED] |= 0 if closes else bit
            elif needs_one:
                masks[TESTED] |= bit
                masks[WANTED] |= bit

    def _lay_out_clause(self, index: int, step: int, gains: list[int], opens: bool, closes: bool) -> None:
        if not opens and index not in self.bits:
            return
        rest = frozenset(
            literal for literal in self.sums[index].literals if self.step_of[abs(literal)] > step
        )
        draft, own, shared = self.drafts[step], self.bits.get(index, 0), self.bit_of_rest.get(rest, 0)
        if not (closes or shared):
            self.bits[index] = self.bit_of_rest[rest] = own or self._allocate(1)
        for masks, moves, is_satisfied in zip(draft.masks, draft.moves, gains, strict=True):
            if is_satisfied:
                masks[CLEARED] |= own
            elif closes:
                masks[TESTED] |= own
            elif opens:
                masks[ADDED] |= self.bit_of_rest[rest]
            elif shared:
                moves.append((own.bit_length() - 1, shared.bit_length() - 1))
        if own and shared:
            self._free(index, draft)

    def _lay_out_counter(self, index: int, draft: _Draft, gains: list[int], opens: bool) -> None:
        if opens:
            stages = list(self._stages(index))
            highest = max(
                each.safe[0] if each.safe[0] <= each.span == each.safe[1] else each.span for each in stages
            )
            self.bits[index] = self._allocate(max(highest, 1).bit_length())
            self.counters[index] = iter(stages), 0
        later, low_before = self.counters[index]
        counter, bits = next(later), self.bits[index]
        self.counters[index] = later, counter.low
        first = (bits & -bits).bit_length() - 1
        draft.counters.append(
            (*divmod(first, _WORD), 0 if opens else bits >> first, counter.span, *counter.safe)
        )
        draft.changes.append([gain + low_before - counter.low for gain in gains])
        for masks in draft.masks:
            masks[CLEARED] |= bits

    def _stages(self, index: int) -> Iterator[_Counter]:
        """Bounds from what the earlier blocks can have added, and what the later ones can still add."""
        constraint = self.sums[index]
        gains = [self.drafts[step].gains[index] for step in self.steps_of[index]]
        least_to_come, most_to_come = sum(map(min, gains)), sum(map(max, gains))
        if most_to_come >= _LARGEST_SUM:
            raise Unsupported("the sweep keeps a sum in 62 bits, and this model has a larger one")
        low = high = 0
        for gain in gains:
            least_to_come, most_to_come = least_to_come - min(gain), most_to_come - max(gain)
            low = max(low + min(gain), constraint.least - most_to_come)
            high = min(high + max(gain), constraint.most - least_to_come)
            safe = max(constraint.least - least_to_come, low), min(constraint.most - most_to_come, high)
            yield _Counter(low, high - low, (safe[0] - low, safe[1] - low))

    def _allocate(self, width: int) -> int:
        """The mask of the first free bits that lie together in one word."""
        first = (~self.in_use & self.in_use + 1).bit_length() - 1
        while self.in_use & (mask := (1 << width) - 1 << first) or first % _WORD + width > _WORD:
            first += 1
        self.in_use |= mask
        self.ever_used |= mask
        return mask


def _joins(draft: _Draft) -> Joins:
    if not draft.operations:
        return _NO_JOINS
    block = set(draft.block)

    def holds(literal: int, chosen: int) -> bool:
        return literal == ALWAYS or (literal == chosen if literal in block else -literal != chosen)

    rows = [[row for when, row in draft.operations if holds(when, chosen)] for chosen in draft.choices]
    return Joins(
        operations=np.array([row for own in rows for row in own], np.int64).reshape(-1, OPERATION_FIELDS),
        starts=np.cumsum([0, *map(len, rows)], dtype=np.int64),
        places=np.array(draft.places, np.int64),
    )


def _tables(draft: _Draft, words: int) -> Tables:
    masks = b"".join(mask.to_bytes(8 * words, "little") for choice in draft.masks for mask in choice)
    return Tables(
        masks=np.frombuffer(masks, "<i8").reshape(len(draft.choices), 4, words).copy(),
        counters=np.array(draft.counters, np.int64).reshape(-1, COUNTER_FIELDS),
        changes=np.array(draft.changes, np.int64).reshape(-1, len(draft.choices)),
        moves=np.array([move for moves in draft.moves for move in moves], np.int64).reshape(-1, 2),
        move_starts=np.cumsum([0, *map(len, draft.moves)], dtype=np.int64),
    )

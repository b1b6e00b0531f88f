"""Count without listing: sweep the board, and merge partial packings that leave the same frontier.

The packings that a symmetry leaves unchanged are counted by the same sweep, over orbits of cells and of
placements. Burnside's lemma turns those counts into classes. `nodes` counts the moves made from states.
"""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.families.pack.rules import Packing
from puzzlelab.families.pack.search.budget import Budget, BudgetedSearch, Counter
from puzzlelab.families.pack.search.layout import Layout, Symmetry
from puzzlelab.io.snapshots import name_of
from puzzlelab.kernels.kernel import Array, helper, kernel
from puzzlelab.kernels.lanes import prefetch
from puzzlelab.kernels.levels import Level, swept
from puzzlelab.kernels.state_table import accumulate, find_row, first_row, rows_in_use, table_of, total_of

# One step of the frontier count: from the states before a cell to the states after it.
#
# A state is a row of a state table, with 62 bits to each word of its key:
#
#     window | counters | waste | count
#     `----- key ------'
#
# The window has a bit for each cell from the previous one on, set where an earlier piece reaches. The
# previous cell is always covered, so no key is all zero. The counters are those of `budget.Counter`. Of the
# ways to reach a key, only those with the least waste are counted. A move has the same columns, without the
# count.

WORD = 62
BATCH = 128

_CURRENT_CELL = 2
_ROWS_A_CALL = 1 << 15
_MASK = (1 << WORD) - 1


class Columns(NamedTuple):
    window_words: int
    key_words: int
    """Also the column of the waste."""
    overdrawn: Array
    """By column, the bits that show a counter past its limit."""
    spare_waste: int


@helper
def _apply(state: Array, move: Array, result: Array, columns: Columns) -> bool:
    """Write the key and waste that follow the move and a shift by one cell. False if the move is illegal."""
    carried = 0
    for word in range(columns.window_words - 1, -1, -1):
        if state[word] & move[word]:
            return False
        joined = state[word] | move[word]
        result[word] = joined >> 1 | carried
        carried = (joined & 1) << WORD - 1
    for word in range(columns.window_words, columns.key_words + 1):
        result[word] = state[word] + move[word]
        if result[word] & columns.overdrawn[word]:
            return False
    return bool(result[columns.key_words] <= columns.spare_waste)


@helper
def _fill_batch(
    states: Array, row: int, end: int, moves: Array, columns: Columns, following: Array, batch: Array
) -> tuple[int, int, int]:
    """List the successors of the next rows, each with its row last. Return `row`, their number, the moves.

    Move 0 is empty, and is the only one for a cell that is already covered.
    """
    size = nodes = 0
    while row < end and size < BATCH:
        window = states[row, 0]
        if window:
            first, last = (0, 1) if window & _CURRENT_CELL else (1, len(moves))
            for move in range(first, last):
                if not window & moves[move, 0] and _apply(states[row], moves[move], batch[size], columns):
                    batch[size, -1] = row
                    prefetch(
                        following, first_row(following, batch, size, columns.key_words) * following.shape[1]
                    )
                    size += 1
                    nodes += first
        row += 1
    return row, size, nodes


@kernel
def push(
    moves: Array,
    columns: Columns,
    batch: Array,
    states: Array,
    row: int,
    following: Array,
    room: int,
    shared: bool,
) -> tuple[int, int, int, bool]:
    """A `levels.Push`. The tables are larger than any cache, so rows are fetched a batch at a time."""
    end = min(len(states), row + _ROWS_A_CALL)
    added = nodes = 0
    overflow = False
    while row < end and added + len(batch) <= room:
        row, size, made = _fill_batch(states, row, end, moves, columns, following, batch)
        nodes += made
        for index in range(size):
            is_new, is_full = accumulate(
                following, batch, index, columns.key_words, 1, states, batch[index, -1], shared
            )
            added += is_new
            overflow |= is_full
    return row, added, nodes, overflow


@kernel
def origins(
    states: Array, moves: Array, columns: Columns, target: Array, scratch: Array, found: Array
) -> None:
    """For each move, the row of the state that it takes to `target` with no waste to spare, or -1."""
    keys, result = scratch, scratch[1]
    for move in range(len(moves)):
        carried = 1
        for word in range(columns.window_words):
            keys[0, word] = (target[word] << 1 | carried) & _MASK & ~moves[move, word]
            carried = target[word] >> WORD - 1
        for word in range(columns.window_words, columns.key_words):
            keys[0, word] = target[word] - moves[move, word]
        row, leads_there = find_row(states, keys, 0, columns.key_words)
        leads_there = leads_there and _apply(states[row], moves[move], result, columns)
        for word in range(columns.key_words + 1):
            leads_there = leads_there and result[word] == target[word]
        found[move] = row if leads_there else -1


# The whole sweep

_GROWTH = 1.25
"""The room that is planned for the states after a cell, as a multiple of those before it."""


class Sweep:
    """The count of the packings that one symmetry leaves unchanged; with None, of all packings."""

    def __init__(
        self, layout: Layout, budget: Budget, monitor: Monitor, symmetry: Symmetry | None = None
    ) -> None:
        self.layout, self.budget, self.monitor = layout, budget, monitor
        cell_of = _cell_orbits(layout, symmetry)
        orbits = list(self._placement_orbits(symmetry))
        covered = [cell_of[layout.covered[orbit[0]]].tolist() for orbit in orbits]
        cells = [{cell for cell in each if cell >= 0} for each in covered]
        window_words = max((max(each) - min(each) + 1 for each in cells), default=0) // WORD + 1
        self._counters = self._lay_counters(WORD * window_words)
        key_words = max([window_words, *(each.shift // WORD + 1 for each in self._counters.values())])
        overdrawn = sum(counter.top for counter in self._counters.values())
        self._columns = Columns(
            window_words, key_words, _words([overdrawn], key_words + 1)[0], budget.spare_waste
        )

        kinds = layout.placed_kinds.tolist()
        costs = [waste << WORD * key_words for waste in budget.wastes]
        for kind, counter in self._counters.items():
            costs[kind] += counter.unit
        moves = [[0] for _ in range(cell_of.max() + 1)]
        self._placements = [[-1] for _ in moves]
        for orbit, its_cells in zip(orbits, cells, strict=True):
            monitor.check()
            first = min(its_cells)
            window = sum(2 << cell - first for cell in its_cells)
            moves[first].append(window + sum(costs[kinds[placement]] for placement in orbit))
            self._placements[first].append(orbit[0])
        monitor.reserve(8 * (key_words + 1) * len(orbits))
        self._moves = [_words(each, key_words + 1) for each in moves]
        placeable = {kinds[placement] for orbit in orbits for placement in orbit}
        self._lacks_a_piece = any(least and kind not in placeable for kind, least in enumerate(budget.least))

    def total(self, *, shows_progress: bool = False) -> tuple[int, int]:
        """The least waste of a packing, and how many packings have it."""
        if self._lacks_a_piece:
            return 0, 0
        name = (
            name_of("frontier 1", self._start().table, *self._columns, *self._moves)
            if self.monitor.snapshots
            else ""
        )
        level = swept(
            self._start(), len(self._moves), self._step, name, self.monitor, shows_progress=shows_progress
        )
        states, waste = self._finished(level), self._columns.key_words
        return (int(states[0, waste]), total_of(states[:, waste + 1 :])) if len(states) else (0, 0)

    def paths(self) -> Iterator[list[int]]:
        """The placements of each packing. It keeps every step's states and walks back, so no path fails."""
        levels = self._every_level()
        path = [-1] * (len(self._moves) + 1)
        for last in sorted(self._finished(levels[-1]), key=tuple):
            stack = [(len(self._moves), last, -1)]
            while stack:
                self.monitor.check()
                cell, state, placement = stack.pop()
                path[cell] = placement
                if cell == 0:
                    yield [placement for placement in path if placement >= 0]
                    continue
                states = levels[cell - 1].table
                stack += [
                    (cell - 1, states[row], move) for row, move in self._ways_to(state, states, cell - 1)
                ]

    def placements_used(self) -> set[int]:
        """Those that are in some packing. It walks back as `paths` does, but meets each state once."""
        levels = self._every_level()
        states, used = self._finished(levels[-1]), set()
        for cell in reversed(range(len(self._moves))):
            rows = set()
            for state in states:
                self.monitor.check()
                for row, placement in self._ways_to(state, levels[cell].table, cell):
                    rows.add(row)
                    used.add(placement)
            states = levels[cell].table[sorted(rows)]
        return used - {-1}

    def _every_level(self) -> list[Level]:
        return list(itertools.accumulate(range(len(self._moves)), self._step, initial=self._start()))

    def _ways_to(self, state: Array, before: Array, cell: int) -> list[tuple[int, int]]:
        """The rows of the states before a cell that lead to this one, each with its placement or -1."""
        rows = np.empty(len(self._moves[cell]), np.int64)
        origins(before, self._moves[cell], self._columns, state, np.array([state, state]), rows)
        return [way for way in zip(rows.tolist(), self._placements[cell], strict=True) if way[0] >= 0]

    def _lay_counters(self, shift: int) -> dict[int, Counter]:
        """A kind needs a counter only if its copies are limited by more than the area."""
        stock, area = self.layout.puzzle.stock, self.layout.area
        kinds = [kind for kind, p in enumerate(stock) if p.is_limited_within(area)]
        if len(kinds) == len(stock) and self.budget.most[-1]:
            kinds.append(self.layout.gap)  # the others imply it, so it cuts states and splits none
        counters = {}
        for kind in kinds:
            limit = self.budget.most[kind] + 1
            if shift % WORD + Counter(0, limit).width > WORD:
                shift += -shift % WORD
            counters[kind] = Counter(shift, limit)
            shift += counters[kind].width
        return counters

    def _placement_orbits(self, symmetry: Symmetry | None) -> Iterator[list[int]]:
        """The sets of placements that a symmetric packing holds whole or not at all, if they can coexist."""
        layout, most = self.layout, self.budget.most
        every = np.arange(len(layout.anchors))
        images = (layout.images(symmetry, every) if symmetry else every).tolist()
        kinds = layout.placed_kinds.tolist()
        for first in range(len(images)):
            self.monitor.check()
            orbit = [first]
            while images[orbit[-1]] > first:
                orbit.append(images[orbit[-1]])
            used = [kinds[placement] for placement in orbit]
            if images[orbit[-1]] != first or any(used.count(kind) > most[kind] for kind in used):
                continue
            positions = [at for at in layout.covered[orbit].ravel().tolist() if at < layout.volume]
            if len(set(positions)) == len(positions):
                yield orbit

    def _start(self) -> Level:
        key_words = self._columns.key_words
        counters = sum(counter.reading(0) for counter in self._counters.values())
        state = _words([1 + counters + (1 << WORD * (key_words + 1))], key_words + 2)
        return Level(table_of(state, key_words, self.monitor), 1, key_words, cost_words=1)

    def _step(self, level: Level, cell: int) -> Level:
        moves = self._moves[cell]
        batch_shape = (BATCH + len(moves), self._columns.key_words + 2)
        return level.following(partial(push, moves, self._columns), _GROWTH, batch_shape, self.monitor)

    def _finished(self, level: Level) -> Array:
        """The last states that have every required copy, and of those the ones with the least waste."""
        states = rows_in_use(level.table, level.key_words)
        for kind, counter in self._counters.items():
            word, bit = divmod(counter.shift, WORD)
            needed = counter.reading(self.budget.least[kind]) >> counter.shift
            states = states[states[:, word] >> bit & counter.mask >> counter.shift >= needed]
        wastes = states[:, self._columns.key_words]
        return states[wastes == wastes.min(initial=1 << WORD)]


def symmetric_classes(layout: Layout, group: list[Symmetry], budget: Budget, monitor: Monitor) -> Fraction:
    """Burnside's sum without the identity's term: what symmetric packings add to total / group size."""
    others = group[1:]
    return Fraction(sum(Sweep(layout, budget, monitor, each).total()[1] for each in others), len(others) + 1)


class Frontier(BudgetedSearch):
    _count_at_optimum: tuple[int, int] | None = None

    def optimum(self) -> int | None:
        """A sweep finds the optimum if its budget allows it at all, so budgets loosen in growing steps."""
        budgets, at, step = list(self.budgets_downward()), 0, 1
        while at < len(budgets):
            waste, found = Sweep(self.layout, budgets[at], self.monitor).total()
            if found:
                best = (self.layout.area - waste) // min(piece.size for piece in self.puzzle.stock)
                self._count_at_optimum = best, found
                return best
            at, step = max(at + 1, min(at + step, len(budgets) - 1)), step + 1
        return None

    def solutions(self, best: int | None) -> Iterator[Packing]:
        if budget := Budget.of(self.puzzle, best):
            yield from map(self.layout.packing, Sweep(self.layout, budget, self.monitor).paths())

    def count(self, best: int | None, part: Any) -> None:
        if not (budget := Budget.of(self.puzzle, best)):
            return
        if self._count_at_optimum and self._count_at_optimum[0] == best:
            found = self._count_at_optimum[1]
        else:
            _, found = Sweep(self.layout, budget, self.monitor).total(shows_progress=True)
        self.monitor.add(found)
        if found and self.monitor.wants_classes:
            group = self.class_symmetries
            share = Fraction(found, len(group))
            self.monitor.add(0, share + symmetric_classes(self.layout, group, budget, self.monitor))


def _cell_orbits(layout: Layout, symmetry: Symmetry | None) -> Array:
    """Number the orbits of the board's cells by their first positions. Any other position gets -1."""
    firsts = moved = np.arange(layout.volume + 1)
    for _ in range(5 if symmetry else 0):  # no symmetry of a lattice has an order above 6
        moved = symmetry.positions[moved] if symmetry else moved
        firsts = np.minimum(firsts, moved)
    on_board = np.append(layout.numbers >= 0, False)
    return np.where(on_board, np.searchsorted(np.unique(firsts[on_board]), firsts), -1)


def _words(numbers: list[int], width: int) -> Array:
    return np.array(
        [[number >> WORD * at & (1 << WORD) - 1 for at in range(width)] for number in numbers], np.int64
    )

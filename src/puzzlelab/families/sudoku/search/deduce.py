"""Deduce all that can be, then guess where the choice is narrow and contradictions have been frequent.

`stack[depth]` is the state being worked on; `deductions` gives its layout. A guess copies it one level down
with a digit placed, and strikes that digit from the original, which is settled again on the way back.
A node is one guess.
"""

import heapq
import math
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from math import comb, factorial

import numpy as np

from puzzlelab.families.sudoku.kinds import SEARCHED
from puzzlelab.families.sudoku.rules import Grid, Sudoku
from puzzlelab.families.sudoku.search.deductions import SETTLED, settle
from puzzlelab.families.sudoku.search.plain import houses_of, layout_of
from puzzlelab.families.sudoku.search.propagators import narrow
from puzzlelab.families.sudoku.search.stepwise import WHOLE, GridWalk, Part, Stepwise
from puzzlelab.families.sudoku.search.tables import END, FIRST, Tables, tables_of
from puzzlelab.kernels.bits import lowest_bit, popcount, stop_requested
from puzzlelab.kernels.kernel import Array, helper, kernel

# Where to guess. `blame` says how many contradictions each variable has had a part in. Then it says, for each
# cell and digit, how many came straight after that guess. Recent ones count for more: the last entry is what
# the next one adds, and it keeps growing.

SOLVED = -1

_GROWTH = 1.001
_CEILING = 1e100
_DIGIT_WEIGHT = 3
"""The weight of a digit's blame. It counts only while the cell has the digit, so guesses follow it."""
_TWO_PLACES, _TWO_PLACES_AMONG_CAGES = 3, 8
"""The cost of guessing at a digit with two places. A sum learns little when a place is struck."""


def first_blame(tables: Tables) -> Array:
    """Before any contradiction, a cell is as suspect as it has constraints."""
    cells = tables.size**2
    blame = np.bincount(tables.scopes, minlength=tables.variables) + 1.0
    blame[:cells] += np.diff(tables.relations[: cells + 1]) // 2
    return np.concatenate([blame, np.ones(cells * tables.size + 1)])


@helper
def add_blame(tables: Tables, blame: Array, culprit: int, guess: int) -> None:
    """Blame the last guess, which is a cell times the size plus a digit's bit, and what `settle` named."""
    step = blame[-1]
    blame[guess // tables.size] += step
    blame[tables.variables + guess] += step
    if culprit < tables.variables:
        blame[culprit] += step
    else:
        propagator = culprit - tables.variables
        first, end = tables.propagators[propagator, FIRST], tables.propagators[propagator, END]
        for place in range(first, end):
            blame[tables.scopes[place]] += step / (end - first)
    blame[-1] = step * _GROWTH
    if step > _CEILING:
        for entry in range(len(blame)):
            blame[entry] = (blame[entry] + 1) / _CEILING


@helper
def choose(tables: Tables, state: Array, blame: Array) -> tuple[int, int]:
    """A cell and the bit of a digit to guess: the most blame for its cost.

    The cost is the cube of the number of choices, which keeps the guesses near the last ones.
    """
    chosen, best = SOLVED, 0.0
    for cell in range(tables.size**2):
        digits = state[cell]
        cost = popcount(digits) ** 3
        if cost > 1 and (1 + _DIGIT_WEIGHT) * blame[cell] > best * cost:  # or else its digits cannot help
            weight = blame[cell]
            while digits:
                weight += _DIGIT_WEIGHT * blame[tables.variables + cell * tables.size + lowest_bit(digits)]
                digits &= digits - 1
            if weight > best * cost:
                chosen, best = cell, weight / cost
    if chosen == SOLVED:
        return chosen, 0
    digit = state[chosen] & -state[chosen]
    if popcount(state[chosen]) > 2:  # a digit with two places in a house may be the narrower choice
        cost = _TWO_PLACES_AMONG_CAGES if len(tables.having) else _TWO_PLACES
        for house in tables.houses:
            once = twice = thrice = 0
            for cell in house:
                thrice |= twice & state[cell]
                twice |= once & state[cell]
                once |= state[cell]
            for cell in house:
                digits = state[cell] & twice & ~thrice
                if digits and blame[cell] > best * cost:
                    chosen, digit, best = int(cell), digits & -digits, blame[cell] / cost
    return chosen, digit


_MOST_PARTS = 200
_BLIND_TO_VALUES = {"regions", "diagonals"}
"""The keys that hold whatever the digits are called. With any other, nothing is relabelled."""


def relabelling_parts(puzzle: Sudoku) -> list[Part]:
    """Of the k! relabellings of a solution, just one has the k unnamed digits in rising order in a house."""
    unnamed = sorted(set(range(1, puzzle.size + 1)) - set(puzzle.grid))
    blind = _BLIND_TO_VALUES | {rule.kind for rule in puzzle.rules if rule.blind_to_values}
    if not puzzle.features() <= blind or len(unnamed) < 2:
        return [WHOLE]
    blanks = min(
        ([cell for cell in house if not puzzle.grid[cell]] for house in houses_of(layout_of(puzzle))), key=len
    )
    if not 0 < comb(len(blanks), len(unnamed)) <= _MOST_PARTS:
        return [WHOLE]
    weight = factorial(len(unnamed))
    return [(tuple(zip(cells, unnamed, strict=True)), weight) for cells in combinations(blanks, len(unnamed))]


_PROBE_NODES = 10_000
_PARTS_WANTED = 512
_RESTARTS = range(1000, 4001, 100)
"""After how many nodes a search that has found nothing starts again.

Its first guesses decide the size of the tree, and were made before any contradiction could guide them.
"""


@kernel
def _advance(
    tables: Tables,
    stack: Array,
    guessed: Array,
    blame: Array,
    scratch: Array,
    depth: int,
    wanted: int,
    budget: int,
    flag: Array,
) -> tuple[int, int, int]:
    """With a budget of 0 it settles the state and makes no guess."""
    found = nodes = 0
    while depth >= 0 and found < wanted and not stop_requested(flag):
        state = stack[depth]
        culprit = settle(tables, state, scratch)
        if culprit != SETTLED:
            add_blame(tables, blame, culprit, guessed[depth])
            depth -= 1
            continue
        cell, digit = choose(tables, state, blame)
        if cell == SOLVED:
            found += 1
            depth -= 1
        elif nodes == budget:
            break
        else:
            nodes += 1
            guessed[depth] = guessed[depth + 1] = cell * tables.size + lowest_bit(digit)
            depth += 1
            for at in range(len(state)):
                stack[depth, at] = state[at]
            narrow(tables, stack[depth], cell, digit)
            narrow(tables, state, cell, ~digit)
    return depth, found, nodes


class _DeducingWalk(GridWalk):
    nodes_a_call = 4000

    def __init__(
        self, tables: Tables, clues: Sequence[tuple[int, int]], flag: Array, restarts: range
    ) -> None:
        self._tables, self._flag, self._cells = tables, flag, tables.size**2
        self._root = tables.start.copy()
        for cell, digit in clues:
            self._root[cell] &= 1 << digit - 1
        self._stack = np.empty((self._cells + 1, len(self._root)), np.int64)
        self._stack[0] = self._root
        self._guessed = np.zeros(len(self._stack), np.int64)
        self._scratch = np.zeros(4 * self._cells, np.int64)
        self._restarts = restarts
        self.blame = first_blame(tables)

    def advance(self, wanted: int) -> int:
        if not self._restarts:
            return super().advance(wanted)
        found, nodes = self.search(wanted, self._restarts[0] - self.nodes)
        self.nodes += nodes
        self._restarts = range(0) if found else self._restarts[1:]
        if not found and not self.is_done:
            self._stack[0], self.depth = self._root, 0
        return found

    def search(self, solutions: int, nodes: int) -> tuple[int, int]:
        memory = self._stack, self._guessed, self.blame, self._scratch
        self.depth, found, nodes = _advance(self._tables, *memory, self.depth, solutions, nodes, self._flag)
        return found, nodes

    def just_found(self, number: int) -> list[Grid]:
        return [tuple(map(int.bit_length, self.candidates(self.depth + 1)))]

    def candidates(self, depth: int) -> list[int]:
        return list(self._stack[depth, : self._cells].tolist())


class Deduce(Stepwise):
    handles = frozenset({"regions", "diagonals", "cages"}) | SEARCHED

    @cached_property
    def _tables(self) -> Tables:
        return tables_of(self.puzzle, self.monitor.check)

    def walk(self, clues: Sequence[tuple[int, int]]) -> _DeducingWalk:
        restarts = range(0) if clues else _RESTARTS  # a part is too short to repay them
        return _DeducingWalk(self._tables, [*self.puzzle.clues.items(), *clues], self.monitor.flag, restarts)

    def count(self, best: int | None, part: Part | None) -> None:
        # Relabelling fixes cells before the search can choose better ones, which only a long count repays.
        is_long = part is None and (self.monitor.limit or math.inf) > _PROBE_NODES
        for each in relabelling_parts(self.puzzle) if is_long else [part or WHOLE]:
            super().count(best, each)

    def parts(self, best: int | None) -> list[Part]:
        """Keep splitting the part with the most ways to fill its cells, where a search would guess."""
        probe = self.walk(())
        probe.search(_PROBE_NODES, _PROBE_NODES)
        self.monitor.check()
        if probe.depth < 0:
            return [WHOLE]
        heap = [self._ranked(part, probe.blame) for part in relabelling_parts(self.puzzle)]
        heapq.heapify(heap)
        while len(heap) < _PARTS_WANTED and heap[0][0]:
            _, (clues, weight), choices = heapq.heappop(heap)
            for choice in choices:
                heapq.heappush(heap, self._ranked(((*clues, choice), weight), probe.blame))
        return [part for _, part, _ in sorted(heap)]

    def _ranked(self, part: Part, blame: Array) -> tuple[int, Part, list[tuple[int, int]]]:
        """Minus the part's size, or 0 if deductions finish it; the part; and the placements that split it."""
        walk = self.walk(part[0])
        walk.search(1, 0)
        self.monitor.check()
        if walk.depth < 0:
            return 0, part, []
        candidates = walk.candidates(0)
        counts = [digits.bit_count() for digits in candidates]
        cell = min(
            (cell for cell, count in enumerate(counts) if count > 1), key=lambda c: counts[c] / blame[c]
        )
        digits = [digit for digit in range(1, self.puzzle.size + 1) if candidates[cell] >> digit - 1 & 1]
        return -math.prod(counts), part, [(cell, digit) for digit in digits]

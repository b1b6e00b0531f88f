"""The reference search, and the houses and peers that all the searches use."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, takewhile
from typing import NamedTuple

from puzzlelab.core.method import Search
from puzzlelab.core.monitor import Monitor
from puzzlelab.families.sudoku.kinds import SEARCHED
from puzzlelab.families.sudoku.rules import Grid, Sudoku

Cells = tuple[int, ...]


class Layout(NamedTuple):
    """A puzzle without its clues and cages. A file's puzzles share one, and the tables made from it."""

    size: int
    box: tuple[int, int] | None
    regions: Cells | None
    diagonals: bool


def layout_of(puzzle: Sudoku) -> Layout:
    return Layout(puzzle.size, puzzle.box, puzzle.regions, puzzle.diagonals)


@lru_cache(maxsize=16)
def houses_of(layout: Layout) -> list[Cells]:
    size, area = layout.size, layout.size**2
    houses = [tuple(range(start, start + size)) for start in range(0, area, size)]
    houses += [tuple(range(start, area, size)) for start in range(size)]
    if layout.box:
        height, width = layout.box
        shape = [down * size + across for down in range(height) for across in range(width)]
        corners = [top * size + left for top in range(0, size, height) for left in range(0, size, width)]
        houses += [tuple(corner + step for step in shape) for corner in corners]
    if layout.regions:
        labelled = list(enumerate(layout.regions))
        houses += [tuple(cell for cell, label in labelled if label == region) for region in range(size)]
    if layout.diagonals:
        houses += [tuple(range(0, area, size + 1)), tuple(range(size - 1, area - 1, size - 1))]
    return list(dict.fromkeys(houses))  # a box one cell high is a row


@lru_cache(maxsize=4)
def peers_of(layout: Layout, cages: tuple[Cells, ...]) -> list[list[int]]:
    """For each cell, the others that must hold a different digit."""
    peers: list[set[int]] = [set() for _ in range(layout.size**2)]
    for group in (*houses_of(layout), *cages):
        for cell in group:
            peers[cell].update(group)
    return [sorted(others - {cell}) for cell, others in enumerate(peers)]


Test = Callable[[list[int]], bool]
"""Whether a grid with blanks may still be finished. Once its cells are filled, a test is exact."""


class _Tests:
    """A `Propagation` that only tests the digits placed so far."""

    def __init__(self, size: int) -> None:
        self._size = size
        self.peers: list[set[int]] = [set() for _ in range(size * size)]
        self.of_cell: list[list[Test]] = [[] for _ in range(size * size)]

    def _add(self, cells: Iterable[int], test: Test) -> None:
        for cell in set(cells):
            self.of_cell[cell].append(test)

    def restrict(self, cell: int, digits: Iterable[int]) -> None:
        self.one_of([cell], [[digits]])

    def distinct(self, cells: Iterable[int]) -> None:
        cells = list(cells)
        for cell in cells:
            self.peers[cell].update(set(cells) - {cell})
        if len(set(cells)) < len(cells):
            self._add(cells, lambda _: False)

    def relate(self, first: int, second: int, partners: Callable[[int], Iterable[int]]) -> None:
        self.one_of([first, second], [([digit], partners(digit)) for digit in range(1, self._size + 1)])

    def balance(self, left: Iterable[int], right: Iterable[int] = (), excess: int = 0) -> None:
        left, right = list(left), list(right)

        def test(grid: list[int]) -> bool:
            # Each blank will add at least 1 and at most the largest digit.
            least = sum(grid[cell] or 1 for cell in left) - sum(grid[cell] or self._size for cell in right)
            most = sum(grid[cell] or self._size for cell in left) - sum(grid[cell] or 1 for cell in right)
            return least <= excess <= most

        self._add(left + right, test)

    def one_of(self, cells: Sequence[int], patterns: Iterable[Sequence[Iterable[int]]]) -> None:
        fitting = [
            [(cell, {0, *digits}) for cell, digits in zip(cells, pattern, strict=True)]
            for pattern in patterns
        ]
        self._add(cells, lambda grid: any(all(grid[c] in digits for c, digits in each) for each in fitting))

    def records(self, cells: Sequence[int], count: int) -> None:
        def test(grid: list[int]) -> bool:
            tallest = {0, *accumulate(takewhile(bool, (grid[cell] for cell in cells)), max)}
            seen = len(tallest) - 1
            return seen <= count <= seen + self._size - max(tallest)

        self._add(cells, test)


class Plain(Search[Sudoku, Grid]):
    handles = frozenset({"regions", "diagonals", "cages"}) | SEARCHED

    def __init__(self, puzzle: Sudoku, monitor: Monitor) -> None:
        super().__init__(puzzle, monitor)
        self._digits = range(1, puzzle.size + 1)
        self._tests = tests = _Tests(puzzle.size)
        for house in houses_of(layout_of(puzzle)):
            tests.distinct(house)
        for cage in puzzle.cages:
            tests.distinct(cage.cells)
            tests.balance(cage.cells, excess=cage.sum)
        for rule in puzzle.rules:
            monitor.check()
            rule.propagate(tests)

    def solutions(self, best: int | None) -> Iterator[Grid]:
        grid = list(self.puzzle.grid)
        if all(clue in self._candidates(grid, cell) for cell, clue in self.puzzle.clues.items()):
            yield from self._fill(grid)

    def _fill(self, grid: list[int]) -> Iterator[Grid]:
        blanks = [cell for cell, digit in enumerate(grid) if not digit]
        if not blanks:
            yield tuple(grid)
            return
        cell = min(blanks, key=lambda blank: len(self._candidates(grid, blank)))
        for digit in self._candidates(grid, cell):
            grid[cell] = digit
            self.monitor.tick()
            if self.monitor.watcher:
                self.monitor.watcher(tuple(grid))
            yield from self._fill(grid)
        grid[cell] = 0

    def _candidates(self, grid: list[int], cell: int) -> list[int]:
        taken = {grid[peer] for peer in self._tests.peers[cell]}
        free = [digit for digit in self._digits if digit not in taken]
        for test in self._tests.of_cell[cell]:
            free = [digit for digit in free if test([*grid[:cell], digit, *grid[cell + 1 :]])]
        return free

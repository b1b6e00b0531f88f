"""Rules that are marked in cells."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations, product
from operator import eq, gt, lt
from typing import ClassVar, Self

from puzzlelab.errors import PuzzleError
from puzzlelab.families.sudoku.kinds.rule import MANY, Order, Propagation, Rule, Statement
from puzzlelab.families.sudoku.notation import Grid


class _EachCell(Rule):
    cell_count = (1, MANY)
    order = Order.SEPARATE


class Candidates(_EachCell):
    """Pencil marks: each cell holds one of the numbers. With none, there is no solution."""

    kind = "candidates"
    number_count = (0, MANY)

    def completed(self) -> Self:
        return replace(super().completed(), numbers=tuple(sorted(set(self.numbers))))

    def holds(self, digits: list[int]) -> bool:
        return set(digits) <= set(self.numbers)

    def state(self, model: Statement) -> None:
        for cell in self.cells:
            model.table([cell], lambda digit: digit in self.numbers)

    def propagate(self, search: Propagation) -> None:
        for cell in self.cells:
            search.restrict(cell, self.numbers)


class Odd(_EachCell):
    """Each cell holds an odd digit."""

    kind = "odd"

    def holds(self, digits: list[int]) -> bool:
        return all(digit % 2 == 1 for digit in digits)

    def state(self, model: Statement) -> None:
        for cell in self.cells:
            model.table([cell], lambda digit: digit % 2 != 0)

    def propagate(self, search: Propagation) -> None:
        for cell in self.cells:
            search.restrict(cell, self.digits[::2])


class Even(_EachCell):
    """Each cell holds an even digit."""

    kind = "even"

    def holds(self, digits: list[int]) -> bool:
        return all(digit % 2 == 0 for digit in digits)

    def state(self, model: Statement) -> None:
        for cell in self.cells:
            model.table([cell], lambda digit: digit % 2 != 1)

    def propagate(self, search: Propagation) -> None:
        for cell in self.cells:
            search.restrict(cell, self.digits[1::2])


class _Fortress(Rule):
    cell_count = (1, MANY)
    order = Order.NONE
    is_higher: ClassVar[bool]

    def _walls(self) -> Iterator[tuple[int, int]]:
        size = self.size
        for cell in self.cells:
            row, column = divmod(cell, size)
            for y, x in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
                if 0 <= y < size and 0 <= x < size and y * size + x not in self.cells:
                    yield cell, y * size + x

    def check(self, grid: Grid) -> None:
        for inside, outside in self._walls():
            if (grid[inside] > grid[outside]) != self.is_higher:
                raise self.broken(grid, (inside, outside))

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        moved = [(move[inside], move[outside]) for inside, outside in self._walls()]
        return [("greater-than", (), pair if self.is_higher else pair[::-1]) for pair in moved]

    def state(self, model: Statement) -> None:
        size = self.size
        for cell, other in product(self.cells, sorted(set(range(size * size)) - set(self.cells))):
            if abs(cell // size - other // size) + abs(cell % size - other % size) == 1:
                model.table([cell, other], gt if self.is_higher else lt)

    def propagate(self, search: Propagation) -> None:
        size = self.size
        side_by_side = [(cell, cell + 1) for cell in range(size * size) if (cell + 1) % size]
        for a, b in side_by_side + [(cell, cell + size) for cell in range(size * size - size)]:
            if (a in self.cells) != (b in self.cells):
                high, low = (a, b) if (a in self.cells) == self.is_higher else (b, a)
                search.relate(high, low, range)


class Minimum(_Fortress):
    """Each cell is less than the cells that share a side with it, except those the rule names too."""

    kind = "minimum"
    is_higher = False


class Maximum(_Fortress):
    """Each cell is greater than the cells that share a side with it, except those the rule names too."""

    kind = "maximum"
    is_higher = True


class Quadruple(Rule):
    """A 2x2 square, which its top left cell may stand for, holds the numbers, as often as they are listed."""

    kind = "quadruple"
    cell_count = (1, 4)
    number_count = (1, 4)
    order = Order.NONE

    def completed(self) -> Self:
        cells, size = super().completed().cells, self.size
        square = (cells[0], cells[0] + 1, cells[0] + size, cells[0] + size + 1)
        if size - 1 in divmod(cells[0], size) or cells not in (square, square[:1]):
            raise PuzzleError("it takes the four cells of a 2x2 square, or the top left one")
        return replace(self, cells=square, numbers=tuple(sorted(self.numbers)))

    def holds(self, digits: list[int]) -> bool:
        return Counter(self.numbers) <= Counter(digits)

    def state(self, model: Statement) -> None:
        def cross_off(wanted: tuple[int, ...], digit: int) -> tuple[int, ...]:
            at = wanted.index(digit) if digit in wanted else len(wanted)
            return wanted[:at] + wanted[at + 1 :]

        model.automaton(self.cells, self.numbers, cross_off, lambda wanted: not wanted)

    def propagate(self, search: Propagation) -> None:
        places = [(number,) for number in self.numbers] + [tuple(self.digits)] * (4 - len(self.numbers))
        search.one_of(self.cells, sorted(set(permutations(places))))


class Clone(Rule):
    """The second half of the cells repeats the first half, in order."""

    kind = "clone"
    blind_to_values = True

    def completed(self) -> Self:
        if len(self.cells) % 2:
            raise PuzzleError("it takes the cells of an area and then as many of its copy")
        return super().completed()

    def holds(self, digits: list[int]) -> bool:
        return digits == digits[: len(digits) // 2] * 2

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        half = len(self.cells) // 2
        return [(self.kind, *sorted(move[cell] for cell in self.cells[at::half])) for at in range(half)]

    def state(self, model: Statement) -> None:
        for pair in zip(self.cells, self.cells[len(self.cells) // 2 :], strict=False):
            model.table(pair, eq)

    def propagate(self, search: Propagation) -> None:
        half = len(self.cells) // 2
        for at in range(half):
            search.relate(self.cells[at], self.cells[half + at], lambda digit: [digit])


class _Indexer(_EachCell):
    along_row: ClassVar[bool]

    def _line_and_place(self, cell: int) -> tuple[range, int]:
        row, column = divmod(cell, self.size)
        if self.along_row:
            return range(row * self.size, (row + 1) * self.size), column + 1
        return range(column, self.size**2, self.size), row + 1

    def check(self, grid: Grid) -> None:
        for cell in self.cells:
            line, place = self._line_and_place(cell)
            if grid[target := line[grid[cell] - 1]] != place:
                raise self.broken(grid, (cell, target))

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        for cell in self.cells:
            yield "indexer", move[cell], tuple(move[other] for other in self._line_and_place(cell)[0])

    def state(self, model: Statement) -> None:
        def if_then(index: int, wanted: int, digit: int, found: int) -> bool:
            return digit != index or found == wanted

        for cell, index in product(self.cells, self.digits):
            row, column = divmod(cell, self.size)
            y, x, own = (row, index - 1, column) if self.along_row else (index - 1, column, row)
            model.table([cell, y * self.size + x], partial(if_then, index, own + 1))

    def propagate(self, search: Propagation) -> None:
        stride = 1 if self.along_row else self.size
        for cell in self.cells:
            own = cell // stride % self.size + 1
            line = [cell + (place - own) * stride for place in self.digits]
            others = set(self.digits) - {own}
            patterns = [
                [{d}, *({own} if place == d else others for place in self.digits)] for d in self.digits
            ]
            search.one_of([cell, *line], patterns)


class ColumnIndexer(_Indexer):
    """A cell in column C says in which column its row has the digit C."""

    kind = "column-indexer"
    along_row = True


class RowIndexer(_Indexer):
    """A cell in row R says in which row its column has the digit R."""

    kind = "row-indexer"
    along_row = False

"""Rules that name no cells."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, product
from typing import ClassVar, Self

from puzzlelab.errors import PuzzleError
from puzzlelab.families.sudoku.kinds.rule import Groups, NoRepeats, Propagation, Rule, Statement
from puzzlelab.families.sudoku.notation import Grid, cell_names


@cache
def _pairs_at(size: int, gaps: tuple[int, int]) -> list[tuple[int, int]]:
    """For the checker: cells whose rows and columns differ by the two gaps, the smaller gap first."""
    return [
        (a, b)
        for a, b in combinations(range(size * size), 2)
        if tuple(sorted((abs(a // size - b // size), abs(a % size - b % size)))) == gaps
    ]


def _steps(size: int, *offsets: tuple[int, int]) -> Iterator[tuple[int, int]]:
    """For the models: each cell with the cell so many rows down and columns to the right."""
    for row, column, (down, right) in product(range(size), range(size), offsets):
        if row + down < size and 0 <= column + right < size:
            yield row * size + column, (row + down) * size + column + right


def _at_squared_distance(size: int, squared: int) -> Iterator[tuple[int, int]]:
    """For the searches: 1 gives cells that share a side, 2 a corner, and 5 a knight's move."""
    for a in range(size * size):
        for b in range(a + 1, min(a + 2 * size + 2, size * size)):
            if (a // size - b // size) ** 2 + (a % size - b % size) ** 2 == squared:
                yield a, b


@cache
def _named_pairs(size: int, gaps: tuple[int, int], piece: str) -> Groups:
    return {f"the {piece}'s move {cell_names(pair, size, '-')}": pair for pair in _pairs_at(size, gaps)}


class AntiKnight(NoRepeats):
    """Cells a knight's move apart differ."""

    kind = "anti-knight"
    cell_count = (0, 0)

    def groups(self) -> Groups:
        return _named_pairs(self.size, (1, 2), "knight")

    def state(self, model: Statement) -> None:
        for pair in _steps(self.size, (1, -2), (1, 2), (2, -1), (2, 1)):
            model.all_different(pair)

    def propagate(self, search: Propagation) -> None:
        for pair in _at_squared_distance(self.size, 5):
            search.distinct(pair)


class AntiKing(NoRepeats):
    """Cells that touch at a corner differ."""

    kind = "anti-king"
    cell_count = (0, 0)

    def groups(self) -> Groups:
        return _named_pairs(self.size, (1, 1), "king")

    def state(self, model: Statement) -> None:
        for pair in _steps(self.size, (1, -1), (1, 1)):
            model.all_different(pair)

    def propagate(self, search: Propagation) -> None:
        for pair in _at_squared_distance(self.size, 2):
            search.distinct(pair)


class _BoxShaped(NoRepeats):
    cell_count = (0, 0)

    @property
    def box(self) -> tuple[int, int]:
        """A grid without boxes has these houses where it would have them with its usual boxes."""
        if box := self.frame.box or self.frame.usual_box:
            return box
        raise PuzzleError(f"it needs boxes, and a {self.size}x{self.size} grid has none")

    def completed(self) -> Self:
        _ = self.box
        return super().completed()


class Windoku(_BoxShaped):
    """Windows the shape of a box, one cell in from the top left and one cell apart, are houses."""

    kind = "windoku"

    def groups(self) -> Groups:
        size, (height, width) = self.size, self.box
        corners = product(range(1, size - height, height + 1), range(1, size - width, width + 1))
        return {
            f"window {number}": tuple(
                (top + y) * size + left + x for y in range(height) for x in range(width)
            )
            for number, (top, left) in enumerate(corners, 1)
        }

    def state(self, model: Statement) -> None:
        def spans(length: int) -> list[range]:
            count = (self.size - 1) // (length + 1)  # each takes a gap before it, and the last one after it
            return [range(k * (length + 1) + 1, (k + 1) * (length + 1)) for k in range(count)]

        for rows, columns in product(*map(spans, self.box)):
            model.all_different([row * self.size + column for row in rows for column in columns])

    def propagate(self, search: Propagation) -> None:
        size, (height, width) = self.size, self.box
        windows: dict[tuple[int, int], list[int]] = {}
        for row, column in product(range(size - 1), repeat=2):
            if row % (height + 1) and column % (width + 1):
                windows.setdefault((row // (height + 1), column // (width + 1)), []).append(
                    row * size + column
                )
        for window in windows.values():
            if len(window) == size:
                search.distinct(window)


class Disjoint(_BoxShaped):
    """The cells at the same place in each box are a house."""

    kind = "disjoint"

    def groups(self) -> Groups:
        size, (height, width) = self.size, self.box
        places = [cell // size % height * width + cell % size % width for cell in range(size * size)]
        return {
            f"place {place + 1} of the boxes": tuple(cell for cell, at in enumerate(places) if at == place)
            for place in range(size)
        }

    def state(self, model: Statement) -> None:
        size, (height, width) = self.size, self.box
        for top, left in product(range(height), range(width)):
            spots = product(range(top, size, height), range(left, size, width))
            model.all_different([row * size + column for row, column in spots])

    def propagate(self, search: Propagation) -> None:
        size, (height, width) = self.size, self.box
        corners = [box // height * height * size + box % height * width for box in range(size)]
        for place in range(size):
            search.distinct(corner + place // width * size + place % width for corner in corners)


class FallingDiagonal(NoRepeats):
    """The diagonal from the top left is a house."""

    kind = "falling-diagonal"
    cell_count = (0, 0)

    def groups(self) -> Groups:
        cells = range(self.size**2)
        return {"the falling diagonal": tuple(c for c in cells if c // self.size == c % self.size)}

    def state(self, model: Statement) -> None:
        model.all_different([row * self.size + row for row in range(self.size)])

    def propagate(self, search: Propagation) -> None:
        search.distinct(range(0, self.size**2, self.size + 1))


class RisingDiagonal(NoRepeats):
    """The diagonal from the bottom left is a house."""

    kind = "rising-diagonal"
    cell_count = (0, 0)

    def groups(self) -> Groups:
        cells = range(self.size**2)
        return {"the rising diagonal": tuple(c for c in cells if sum(divmod(c, self.size)) == self.size - 1)}

    def state(self, model: Statement) -> None:
        model.all_different([row * self.size + self.size - 1 - row for row in range(self.size)])

    def propagate(self, search: Propagation) -> None:
        search.distinct(range(self.size - 1, self.size**2 - 1, self.size - 1))


@dataclass(frozen=True)
class _Negative(Rule):
    """Forbids something of every two cells that share a side, unless one of `marks` is between them."""

    marked: frozenset[frozenset[int]] = frozenset()

    marks: ClassVar[tuple[str, ...]] = ()
    cell_count = (0, 0)

    def among(self, rules: Sequence[Rule]) -> Self:
        return replace(self, marked=frozenset(frozenset(r.cells) for r in rules if r.kind in self.marks))

    def check(self, grid: Grid) -> None:
        for a, b in _pairs_at(self.size, (0, 1)):
            if not self.holds(sorted((grid[a], grid[b]))) and {a, b} not in self.marked:
                raise self.broken(grid, (a, b))

    def state_unmarked(self, model: Statement, allows: Callable[[int, int], bool]) -> None:
        for pair in _steps(self.size, (0, 1), (1, 0)):
            if frozenset(pair) not in self.marked:
                model.table(pair, allows)

    def rule_out(self, search: Propagation, forbidden: Callable[[int], set[float]]) -> None:
        def partners(digit: int) -> set[int]:
            return set(self.digits) - forbidden(digit)

        for a, b in _at_squared_distance(self.size, 1):
            if {a, b} not in self.marked:
                search.relate(a, b, partners)


class NonConsecutive(_Negative):
    """Cells that share a side do not differ by 1."""

    kind = "non-consecutive"

    def holds(self, digits: list[int]) -> bool:
        return digits[0] + 1 != digits[1]

    def state(self, model: Statement) -> None:
        self.state_unmarked(model, lambda a, b: abs(a - b) != 1)

    def propagate(self, search: Propagation) -> None:
        self.rule_out(search, lambda digit: {digit - 1, digit + 1})


class AllDotsGiven(_Negative):
    """Cells that share a side with no dot on it neither differ by 1 nor are in the ratio 2."""

    kind = "all-dots-given"
    marks = ("white-dot", "black-dot")

    def holds(self, digits: list[int]) -> bool:
        return digits[1] not in (digits[0] + 1, digits[0] * 2)

    def state(self, model: Statement) -> None:
        self.state_unmarked(model, lambda a, b: abs(a - b) != 1 and a != 2 * b and b != 2 * a)

    def propagate(self, search: Propagation) -> None:
        self.rule_out(search, lambda digit: {digit - 1, digit + 1, digit * 2, digit / 2})


class AllWhiteDotsGiven(_Negative):
    """Cells that share a side with no dot of either colour do not differ by the number, by default 1."""

    kind = "all-white-dots-given"
    marks = ("white-dot", "black-dot")
    number_count = (0, 1)

    def default_numbers(self) -> tuple[int, ...]:
        return (1,)

    def holds(self, digits: list[int]) -> bool:
        return digits[0] + self.number != digits[1]

    def state(self, model: Statement) -> None:
        self.state_unmarked(model, lambda a, b: abs(a - b) != self.number)

    def propagate(self, search: Propagation) -> None:
        self.rule_out(search, lambda digit: {digit - self.number, digit + self.number})


class AllBlackDotsGiven(_Negative):
    """Cells that share a side with no dot of either colour on it are not in the ratio, by default 2."""

    kind = "all-black-dots-given"
    marks = ("white-dot", "black-dot")
    number_count = (0, 1)

    def default_numbers(self) -> tuple[int, ...]:
        return (2,)

    def holds(self, digits: list[int]) -> bool:
        return digits[0] * self.number != digits[1]

    def state(self, model: Statement) -> None:
        self.state_unmarked(model, lambda a, b: a != self.number * b and b != self.number * a)

    def propagate(self, search: Propagation) -> None:
        self.rule_out(search, lambda digit: {digit * self.number, digit / self.number})


class AllXVGiven(_Negative):
    """Cells that share a side with no X or V on it add up to neither 10 nor 5."""

    kind = "all-xv-given"
    marks = ("x", "v")

    def holds(self, digits: list[int]) -> bool:
        return sum(digits) not in (5, 10)

    def state(self, model: Statement) -> None:
        self.state_unmarked(model, lambda a, b: a + b != 5 and a + b != 10)

    def propagate(self, search: Propagation) -> None:
        self.rule_out(search, lambda digit: {5 - digit, 10 - digit})

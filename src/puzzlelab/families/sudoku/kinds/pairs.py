"""Rules on pairs of cells, and on areas."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from operator import gt
from typing import ClassVar

from puzzlelab.families.sudoku.kinds.rule import (
    MANY,
    SUMS,
    Groups,
    NoRepeats,
    Order,
    Propagation,
    Rule,
    Statement,
)

# Rules that are marked between two cells.


class _Pair(Rule):
    cell_count = (2, 2)
    order = Order.NONE


class WhiteDot(_Pair):
    """The two cells differ by the number, by default 1."""

    kind = "white-dot"
    number_count = (0, 1)

    def default_numbers(self) -> tuple[int, ...]:
        return (1,)

    def holds(self, digits: list[int]) -> bool:
        return max(digits) - min(digits) == self.number

    def state(self, model: Statement) -> None:
        model.table(self.cells, lambda a, b: abs(a - b) == self.number)

    def propagate(self, search: Propagation) -> None:
        search.relate(self.cells[0], self.cells[1], lambda digit: (digit - self.number, digit + self.number))


class BlackDot(_Pair):
    """One cell is the other times the number, by default 2."""

    kind = "black-dot"
    number_count = (0, 1)

    def default_numbers(self) -> tuple[int, ...]:
        return (2,)

    def holds(self, digits: list[int]) -> bool:
        return max(digits) == min(digits) * self.number

    def state(self, model: Statement) -> None:
        model.table(self.cells, lambda a, b: a == self.number * b or b == self.number * a)

    def propagate(self, search: Propagation) -> None:
        ratio = self.number
        search.relate(self.cells[0], self.cells[1], lambda d: [d * ratio] + [d // ratio] * (d % ratio == 0))


class _Numeral(_Pair):
    total: ClassVar[int]

    def holds(self, digits: list[int]) -> bool:
        return sum(digits) == self.total

    def state(self, model: Statement) -> None:
        model.table(self.cells, lambda a, b: a + b == self.total)

    def propagate(self, search: Propagation) -> None:
        search.balance(self.cells, excess=self.total)


class X(_Numeral):
    """The two cells add up to 10."""

    kind = "x"
    total = 10


class V(_Numeral):
    """The two cells add up to 5."""

    kind = "v"
    total = 5


class GreaterThan(_Pair):
    """The first cell is greater than the second."""

    kind = "greater-than"
    order = Order.FIXED

    def holds(self, digits: list[int]) -> bool:
        return digits[0] > digits[1]

    def state(self, model: Statement) -> None:
        model.table(self.cells, gt)

    def propagate(self, search: Propagation) -> None:
        search.relate(self.cells[0], self.cells[1], range)


# Rules about a set of cells.


class Cage(Rule):
    """No digit repeats, and the cells add up to the number if there is one. These cages may overlap."""

    kind = "cage"
    cell_count = (1, MANY)
    number_count = (0, 1)
    order = Order.NONE

    def number_range(self) -> range:
        return SUMS[1:]

    def holds(self, digits: list[int]) -> bool:
        return len(set(digits)) == len(digits) and self.numbers in ((), (sum(digits),))

    def groups(self) -> Groups:
        return {f"'{self}'": self.cells}

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        """As the key `cages` is seen, or with no sum as a house is."""
        cells = frozenset(move[cell] for cell in self.cells)
        return [(self.number, cells) if self.numbers else cells]

    def state(self, model: Statement) -> None:
        model.all_different(self.cells)
        if self.numbers:
            model.linear([(1, cell) for cell in self.cells], self.number)

    def propagate(self, search: Propagation) -> None:
        search.distinct(self.cells)
        if self.numbers:
            search.balance(self.cells, excess=self.number)


class ExtraRegion(NoRepeats):
    """No digit repeats."""

    kind = "extra-region"
    order = Order.NONE

    def groups(self) -> Groups:
        return {f"'{self}'": self.cells}

    def state(self, model: Statement) -> None:
        model.all_different(self.cells)

    def propagate(self, search: Propagation) -> None:
        search.distinct(self.cells)


class Sum(Rule):
    """The cells add up to the number. Digits may repeat."""

    kind = "sum"
    cell_count = (1, MANY)
    number_count = (1, 1)
    order = Order.NONE

    def number_range(self) -> range:
        return SUMS

    def holds(self, digits: list[int]) -> bool:
        return sum(digits) == self.number

    def state(self, model: Statement) -> None:
        model.linear([(1, cell) for cell in self.cells], self.number)

    def propagate(self, search: Propagation) -> None:
        search.balance(self.cells, excess=self.number)

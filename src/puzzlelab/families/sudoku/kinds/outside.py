"""Clues outside the grid. Their cells run from the clue to the far edge; the first two may stand for all."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations
from typing import ClassVar, Self

from puzzlelab.errors import PuzzleError
from puzzlelab.families.sudoku.kinds.rule import MANY, SUMS, Order, Propagation, Rule, Statement


class _Outside(Rule):
    number_count = (1, 1)
    directions: ClassVar[tuple[tuple[int, int], ...]] = ((0, 1), (0, -1), (1, 0), (-1, 0))
    runs_along: ClassVar[str] = "a row or column"

    def number_range(self) -> range:
        return SUMS

    def completed(self) -> Self:
        super().completed()
        size = self.size
        row, column = divmod(self.cells[0], size)
        for down, right in self.directions:
            spots = [(row + down * step, column + right * step) for step in range(-1, size)]
            before, *inside = [y * size + x if 0 <= y < size and 0 <= x < size else None for y, x in spots]
            line = tuple(cell for cell in inside if cell is not None)
            if before is None and self.cells in (line, line[:2]):
                return replace(self, cells=line)
        raise PuzzleError(f"it takes {self.runs_along} from the edge inwards: its first two cells, or all")

    def written_cells(self) -> tuple[int, ...]:
        return self.cells[:2]


class LittleKiller(_Outside):
    """The diagonal adds up to the number. Digits may repeat."""

    kind = "little-killer"
    cell_count = (1, MANY)
    order = Order.REVERSIBLE
    directions = ((1, 1), (1, -1), (-1, 1), (-1, -1))
    runs_along = "a diagonal"

    def holds(self, digits: list[int]) -> bool:
        return sum(digits) == self.number

    def state(self, model: Statement) -> None:
        model.linear([(1, cell) for cell in self.cells], self.number)

    def propagate(self, search: Propagation) -> None:
        search.balance(self.cells, excess=self.number)


class Sandwich(_Outside):
    """The digits between the 1 and the largest digit add up to the number."""

    kind = "sandwich"
    order = Order.REVERSIBLE

    def holds(self, digits: list[int]) -> bool:
        first, last = sorted((digits.index(1), digits.index(self.size)))
        return sum(digits[first + 1 : last]) == self.number

    def state(self, model: Statement) -> None:
        def step(state: tuple[int, int], digit: int) -> tuple[int, int] | None:
            crusts, filling = state
            if digit in (1, self.size):
                return (crusts + 1, filling) if crusts < 2 else None
            filling += digit if crusts == 1 else 0
            return (crusts, filling) if filling <= self.number else None

        model.automaton(self.cells, (0, 0), step, lambda state: state == (2, self.number))

    def propagate(self, search: Propagation) -> None:
        crust, middle = (1, self.size), self.digits[1:-1]
        patterns = []
        for length in range(self.size - 1):
            for filling in combinations(middle, length):
                if sum(filling) == self.number:
                    rest = tuple(digit for digit in middle if digit not in filling)
                    sandwich = [crust, *[filling] * length, crust]
                    patterns += [
                        [rest] * k + sandwich + [rest] * (len(rest) - k) for k in range(len(rest) + 1)
                    ]
        search.one_of(self.cells, patterns)


class Skyscraper(_Outside):
    """The number counts the digits that are larger than all before them."""

    kind = "skyscraper"

    def number_range(self) -> range:
        return self.digits

    def holds(self, digits: list[int]) -> bool:
        return sum(digit == max(digits[: at + 1]) for at, digit in enumerate(digits)) == self.number

    def state(self, model: Statement) -> None:
        def step(state: tuple[int, int], digit: int) -> tuple[int, int] | None:
            tallest, seen = state
            return None if digit == tallest else state if digit < tallest else (digit, seen + 1)

        model.automaton(self.cells, (0, 0), step, lambda state: state == (self.size, self.number))

    def propagate(self, search: Propagation) -> None:
        search.records(self.cells, self.number)


class XSum(_Outside):
    """The first X digits add up to the number, where X is the first digit."""

    kind = "x-sum"

    def holds(self, digits: list[int]) -> bool:
        return sum(digits[: digits[0]]) == self.number

    def state(self, model: Statement) -> None:
        def step(state: tuple[int, int], digit: int) -> tuple[int, int] | None:
            to_add, total = state
            if total == 0:
                return digit - 1, digit
            if to_add == 0:
                return state
            return (to_add - 1, total + digit) if total + digit <= self.number else None

        model.automaton(self.cells, (0, 0), step, lambda state: state[1] == self.number and not state[0])

    def propagate(self, search: Propagation) -> None:
        patterns = []
        for first in self.digits:
            others = [digit for digit in self.digits if digit != first]
            for added in combinations(others, first - 1):
                if first + sum(added) == self.number:
                    rest = tuple(digit for digit in others if digit not in added)
                    patterns.append([(first,), *[added] * len(added), *[rest] * len(rest)])
        search.one_of(self.cells, patterns)

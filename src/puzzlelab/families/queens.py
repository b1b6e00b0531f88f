"""Put n queens on an n by n board so that no two share a row, a column or a diagonal.

Each row holds one queen, so a solution lists their columns, row by row, counted from 0.

    puzzlelab count queens n=8 --up-to-symmetry
    puzzlelab compare queens n=10
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from random import Random
from typing import TYPE_CHECKING

from pydantic import Field

from puzzlelab import Board, BrokenRule, Puzzle
from puzzlelab.modelling import Decisions, Formula

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

Columns = tuple[int, ...]


class Queens(Puzzle[Columns]):
    n: int = Field(ge=1, le=500, description="The number of queens, and the side of the board.")

    def check(self, columns: Columns) -> None:
        if sorted(columns) != list(range(self.n)):
            raise BrokenRule(f"it does not use each of the columns 0 to {self.n - 1} once")
        for upper, lower in combinations(range(self.n), 2):
            if abs(columns[upper] - columns[lower]) == lower - upper:
                raise BrokenRule(f"the queens of rows {upper} and {lower} share a diagonal")

    def symmetries(self) -> list[Callable[[Columns], Columns]]:
        """Two reflections, which together make all eight symmetries of the square."""
        return [lambda columns: columns[::-1], lambda columns: tuple(map(columns.index, range(self.n)))]

    def rotational_symmetries(self) -> list[Callable[[Columns], Columns]]:
        """A quarter turn is one of those reflections after the other."""
        upside_down, transposed = self.symmetries()
        return [lambda columns: transposed(upside_down(columns))]

    def draw(self, columns: Columns) -> Board:
        return Board(
            [["♛" if column == at else "" for at in range(self.n)] for column in columns], chequered=True
        )

    def draw_unsolved(self) -> Board:
        return Board([[""] * self.n] * self.n, chequered=True)


def search(puzzle: Queens, part: int | None = None) -> Iterator[Columns]:
    """Row by row, with the attacked squares of the next row as three sets of bits."""
    whole_row = (1 << puzzle.n) - 1

    def place(columns: Columns, down: int, left: int, right: int) -> Iterator[Columns]:
        if len(columns) == puzzle.n:
            yield columns
        free = whole_row & ~(down | left | right)
        while free:
            bit = free & -free
            free -= bit
            yield from place(
                (*columns, bit.bit_length() - 1), down | bit, (left | bit) >> 1, (right | bit) << 1
            )

    for first in range(puzzle.n) if part is None else [part]:
        yield from place((first,), 1 << first, 1 << first >> 1, 1 << first << 1)


def parts(puzzle: Queens) -> range:
    """The first queen's column. With this, --jobs and --checkpoint can share the search out."""
    return range(puzzle.n)


def cpsat(puzzle: Queens, model: "CpModel") -> Decisions[Columns]:
    """An integer for each row, and three all-different constraints."""
    columns = [model.new_int_var(0, puzzle.n - 1, f"column{row}") for row in range(puzzle.n)]
    model.add_all_different(columns)
    # Along one diagonal, row + column stays the same; along the other, row - column does.
    model.add_all_different(row + column for row, column in enumerate(columns))
    model.add_all_different(row - column for row, column in enumerate(columns))
    return Decisions(columns, decode=tuple)


def cnf(puzzle: Queens, formula: Formula) -> Decisions[Columns]:
    """A Boolean for each square, and at most one queen in each line."""
    n = puzzle.n
    queen = {(row, column): formula.var(f"queen{row},{column}") for row in range(n) for column in range(n)}
    for line in range(n):
        formula.exactly_one(queen[line, column] for column in range(n))
        formula.exactly_one(queen[row, line] for row in range(n))
    for line in range(2 * n - 1):
        rows = range(max(0, line - n + 1), min(line, n - 1) + 1)
        formula.at_most_one(queen[row, line - row] for row in rows)
        formula.at_most_one(queen[row, n - 1 - line + row] for row in rows)

    def decode(values: Sequence[int]) -> Columns:
        return tuple(column for (_, column), value in zip(queen, values, strict=True) if value)

    return Decisions(list(queen.values()), decode)


def cases(random: Random) -> Iterator[Queens]:
    return (Queens(n=n) for n in range(1, 9))

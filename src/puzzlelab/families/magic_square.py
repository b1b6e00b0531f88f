"""Write 1 to size² in a square so that every row, every column and both diagonals have the same sum.

A solution is the square, as a tuple of rows.

    puzzlelab count magic-square size=4 --up-to-symmetry
"""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING

from pydantic import Field

from puzzlelab import Board, BrokenRule, Puzzle
from puzzlelab.modelling import Decisions

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

Square = tuple[tuple[int, ...], ...]


class MagicSquare(Puzzle[Square]):
    size: int = Field(ge=1, le=20, description="The number of rows and of columns.")

    def check(self, square: Square) -> None:
        size = self.size
        if [len(row) for row in square] != [size] * size:
            raise BrokenRule(f"it is not {size} rows of {size} numbers")
        if sorted(number for row in square for number in row) != list(range(1, size * size + 1)):
            raise BrokenRule(f"it does not have each of 1 to {size * size} once")
        diagonals = [[row[i] for i, row in enumerate(rows)] for rows in (square, square[::-1])]
        if len(sums := {sum(line) for line in (*square, *zip(*square, strict=True), *diagonals)}) > 1:
            raise BrokenRule(f"its lines have different sums: {sorted(sums)}")

    def symmetries(self) -> list[Callable[[Square], Square]]:
        """Two reflections, which together make all eight symmetries of the square."""
        return [lambda square: square[::-1], lambda square: tuple(zip(*square, strict=True))]

    def rotational_symmetries(self) -> list[Callable[[Square], Square]]:
        return [lambda square: tuple(zip(*square[::-1], strict=True))]

    def draw(self, square: Square) -> Board:
        return Board(square)

    def draw_unsolved(self) -> Board:
        return Board([[""] * self.size] * self.size)


def search(puzzle: MagicSquare) -> Iterator[Square]:
    """Finish one line after another, since the last number of a line is forced."""
    size, largest = puzzle.size, puzzle.size**2
    magic = size * (largest + 1) // 2
    lines = [range(0, largest, size + 1), range(size - 1, largest - 1, max(size - 1, 1))][: min(size, 2)]
    lines += [range(start, start + size) for start in range(0, largest, size)]
    lines += [range(start, largest, size) for start in range(size)]

    # Next comes the line that is nearest to being full.
    order: list[int] = []
    while unfinished := [blanks for line in lines if (blanks := [c for c in line if c not in order])]:
        nearest = min(unfinished, key=len)
        order += nearest
    through = [[number for number, line in enumerate(lines) if cell in line] for cell in range(largest)]
    lacking, blanks_in = [magic] * len(lines), [size] * len(lines)
    grid, used = [0] * largest, [False] * (largest + 1)

    def fill(step: int) -> Iterator[Square]:
        if step == largest:
            yield tuple(tuple(grid[start : start + size]) for start in range(0, largest, size))
            return
        cell = order[step]
        # Each line must still be able to reach its sum with the blanks that it has left.
        least, most = 1, largest
        for line in through[cell]:
            blanks_in[line] -= 1
            least = max(least, lacking[line] - blanks_in[line] * largest)
            most = min(most, lacking[line] - blanks_in[line])
        for number in range(least, most + 1):
            if not used[number]:
                grid[cell], used[number] = number, True
                for line in through[cell]:
                    lacking[line] -= number
                yield from fill(step + 1)
                for line in through[cell]:
                    lacking[line] += number
                used[number] = False
        for line in through[cell]:
            blanks_in[line] += 1

    return fill(0)


def cpsat(puzzle: MagicSquare, model: "CpModel") -> Decisions[Square]:
    """An integer for each cell, and the magic sum worked out beforehand."""
    decisions = cpsat_unknown_sum(puzzle, model)
    # Implied: the rows together hold every number once, so each has this share of the total.
    model.add(decisions.named["sum"] == puzzle.size * (puzzle.size**2 + 1) // 2)
    return decisions


def cpsat_unknown_sum(puzzle: MagicSquare, model: "CpModel") -> Decisions[Square]:
    """The rules just as they are stated, with the sum left to the solver."""
    size = puzzle.size
    rows = [[model.new_int_var(1, size * size, f"r{r}c{c}") for c in range(size)] for r in range(size)]
    cells = [cell for row in rows for cell in row]
    magic = model.new_int_var(1, size**3, "sum")
    model.add_all_different(cells)
    for i in range(size):
        model.add(sum(rows[i]) == magic)
        model.add(sum(row[i] for row in rows) == magic)
    model.add(sum(rows[i][i] for i in range(size)) == magic)
    model.add(sum(rows[i][-1 - i] for i in range(size)) == magic)

    def decode(values: Sequence[int]) -> Square:
        return tuple(tuple(values[start : start + size]) for start in range(0, len(values), size))

    return Decisions(cells, decode, named={"sum": magic})


def cases(random: Random) -> Iterator[MagicSquare]:
    return (MagicSquare(size=size) for size in (1, 2, 3))


def hard_cases(random: Random, prints: str) -> Iterator[MagicSquare]:
    return (MagicSquare(size=size) for size in ((4, 5, 6) if prints == "one" else (4,)))

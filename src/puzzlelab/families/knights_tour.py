"""Move a knight so that it stands on every square of the board once.

A solution lists the squares in the order of the visits, numbered from 0 in reading order. Every sequence of
moves counts, so a closed tour is counted once for each first square and direction.

    puzzlelab solve knights-tour board=8x8 closed=true -o tour.svg
    puzzlelab count knights-tour board=5x5 --up-to-symmetry
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product
from random import Random
from typing import TYPE_CHECKING, Self

from pydantic import Field, field_validator, model_validator

from puzzlelab import Board, BrokenRule, Puzzle
from puzzlelab.modelling import Decisions

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

Tour = tuple[int, ...]


HANDLES = ("start",)


class KnightsTour(Puzzle[Tour]):
    plain_keys = frozenset({"board", "closed"})

    board: str = Field(description="Rows x columns, such as 5x5.")
    closed: bool = Field(
        default=False, description="true: the tour ends a knight's move from its first square."
    )

    start: str | None = Field(
        default=None, description="The first square, as in chess: a1 is at the bottom left. Or its number."
    )

    @field_validator("start", mode="before")
    @classmethod
    def _read_start(cls, square: object) -> str | None:
        return None if square is None else str(square).strip().lower()

    @model_validator(mode="after")
    def _starts_on_the_board(self) -> Self:
        if self.start is not None and self.first_square is None:
            raise ValueError(
                f"start: a {self.board} board has no square {self.start[:20]}; write one such as a1"
            )
        return self

    @field_validator("board")
    @classmethod
    def _tidy(cls, text: str) -> str:
        if not (sides := re.fullmatch(r"\s*([1-9]\d?)\s*[xX×]\s*([1-9]\d?)\s*", text)):
            raise ValueError("write rows x columns, each from 1 to 99, such as 5x5")
        return f"{sides[1]}x{sides[2]}"

    @property
    def sides(self) -> tuple[int, int]:
        rows, columns = self.board.split("x")
        return int(rows), int(columns)

    @property
    def squares(self) -> list[tuple[int, int]]:
        """The row and column of each square."""
        return list(product(range(self.sides[0]), range(self.sides[1])))

    @property
    def first_square(self) -> int | None:
        rows, columns = self.sides
        if re.fullmatch("[0-9]{1,4}", start := self.start or ""):
            return int(start) if int(start) < rows * columns else None
        if not re.fullmatch("[a-z][0-9]{1,2}", start):
            return None
        row, column = rows - int(start[1:]), ord(start[0]) - ord("a")
        return row * columns + column if 0 <= row < rows and column < columns else None

    def check(self, tour: Tour) -> None:
        squares = self.squares
        if sorted(tour) != list(range(len(squares))):
            raise BrokenRule("it does not visit each square once")
        if self.first_square not in (None, tour[0]):
            raise BrokenRule(f"it does not start on {self.start}, which is square {self.first_square}")
        for a, b in pairwise((*tour, tour[0]) if self.closed else tour):
            if abs((squares[a][0] - squares[b][0]) * (squares[a][1] - squares[b][1])) != 2:
                raise BrokenRule(f"{a} to {b} is not a knight's move")

    def obstacle(self) -> str | None:
        if self.closed and len(self.squares) % 2:
            return "each move changes the colour, so a closed tour needs an even number of squares"
        if self.closed and 4 in self.sides:  # Pósa's argument
            return "a closed tour would alternate outer and inner lines, and so give the outer one colour"
        if self.first_square is not None and len(self.squares) % 2 and self.first_square % 2:
            return "each move changes the colour, and the start is on the colour with fewer squares"
        return None

    def symmetries(self) -> list[Callable[[Tour], Tour]]:
        return self._keeping_the_start(reflections=True)

    def rotational_symmetries(self) -> list[Callable[[Tour], Tour]]:
        return self._keeping_the_start(reflections=False)

    def _keeping_the_start(self, *, reflections: bool) -> list[Callable[[Tour], Tour]]:
        (rows, columns), images = self.sides, []
        for swap, up, left in product((False, True) if rows == columns else (False,), (0, 1), (0, 1)):
            flipped = [(rows - 1 - r if up else r, columns - 1 - c if left else c) for r, c in self.squares]
            image = [c * columns + r if swap else r * columns + c for r, c in flipped]
            keeps_start = self.first_square is None or image[self.first_square] == self.first_square
            if keeps_start and (reflections or (swap + up + left) % 2 == 0):
                images.append(image)

        def moving(image: list[int]) -> Callable[[Tour], Tour]:
            return lambda tour: tuple(image[square] for square in tour)

        return list(map(moving, images))

    def draw(self, tour: Tour) -> Board:
        rows, columns = self.sides
        step = {square: number for number, square in enumerate(tour, 1)}
        path = [divmod(square, columns) for square in (*tour, *tour[: self.closed])]
        numbers = [[step.get(r * columns + c) for c in range(columns)] for r in range(rows)]
        return Board(numbers, path=path, chequered=True)

    def draw_unsolved(self) -> Board:
        return self.draw(())


def search(puzzle: KnightsTour) -> Iterator[Tour]:
    """Depth first, by Warnsdorff's rule: go first where there are the fewest ways onward."""
    number = {square: index for index, square in enumerate(puzzle.squares)}
    leaps = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]
    reach = [{number[r + dr, c + dc] for dr, dc in leaps if (r + dr, c + dc) in number} for r, c in number]
    middle_row, middle_column = ((side - 1) / 2 for side in puzzle.sides)
    from_middle = [(r - middle_row) ** 2 + (c - middle_column) ** 2 for r, c in number]
    tour: list[int] = []
    unvisited = set(number.values())

    def next_squares() -> list[int]:
        """The best comes last. Among equals it is the one nearest the edge."""
        if puzzle.closed and not reach[tour[0]] & unvisited:
            return []  # there is no way home
        onward = {square: len(reach[square] & unvisited) for square in reach[tour[-1]] & unvisited}
        if len(unvisited) > 1 and 0 in onward.values():
            return []  # that square can only be visited now, and then leads nowhere
        is_home = reach[tour[0]] if puzzle.closed else ()  # these are saved for the end
        return sorted(onward, key=lambda square: (-onward[square] - (square in is_home), from_middle[square]))

    # A list of the squares still to try at each step, since a tour is too long for recursion.
    firsts = unvisited if puzzle.first_square is None else [puzzle.first_square]
    untried = [sorted(firsts, key=from_middle.__getitem__, reverse=puzzle.closed)]
    while untried:
        if untried[-1]:
            tour.append(untried[-1].pop())
            unvisited.remove(tour[-1])
            if not unvisited and (not puzzle.closed or tour[0] in reach[tour[-1]]):
                yield tuple(tour)
            untried.append(next_squares())
        else:
            untried.pop()
            unvisited.update(tour[-1:])
            del tour[-1:]


def cpsat(puzzle: KnightsTour, model: "CpModel") -> Decisions[Tour]:
    """A Boolean for each move, and one circuit that also passes through a point off the board."""
    moves, off = _moves(puzzle), len(puzzle.squares)
    arcs = [*moves, *((off, square) for square in range(off)), *((square, off) for square in range(off))]
    used = {(a, b): model.new_bool_var(f"{a}-{b}") for a, b in arcs}
    model.add_circuit([(a, b, literal) for (a, b), literal in used.items()])
    if puzzle.first_square is not None:
        model.add_bool_and(used[off, puzzle.first_square])
    if puzzle.closed:
        for first in range(off):
            model.add_bool_or(~used[off, first], *(used[last, off] for last, to in moves if to == first))

    def decode(values: Sequence[int]) -> Tour:
        following = dict(arc for arc, value in zip(arcs, values, strict=True) if value)
        tour = [following[off]]
        while following[tour[-1]] != off:
            tour.append(following[tour[-1]])
        return tuple(tour)

    return Decisions(list(used.values()), decode)


def cpsat_steps(puzzle: KnightsTour, model: "CpModel") -> Decisions[Tour]:
    """An integer for each step, all different, with a table of the moves between one and the next."""
    size, moves = len(puzzle.squares), _moves(puzzle)
    at = [model.new_int_var(0, size - 1, f"step{step}") for step in range(size)]
    model.add_all_different(at)
    if puzzle.first_square is not None:
        model.add(at[0] == puzzle.first_square)
    for pair in pairwise([*at, at[0]] if puzzle.closed else at):
        model.add_allowed_assignments(pair, moves)
    return Decisions(at, decode=tuple)


def _moves(puzzle: KnightsTour) -> list[tuple[int, int]]:
    pairs = product(enumerate(puzzle.squares), repeat=2)
    return [(a, b) for (a, (r, c)), (b, (s, d)) in pairs if (r - s) ** 2 + (c - d) ** 2 == 5]


def cases(random: Random) -> Iterator[KnightsTour]:
    for board in ("1x1", "1x3", "2x4", "3x3", "3x4", "4x3", "3x5", "4x4"):
        yield from (KnightsTour(board=board, closed=closed) for closed in (False, True))


def hard_cases(random: Random, prints: str) -> Iterator[KnightsTour]:
    large = ("6x6", "8x8", "9x9", "12x12") if prints == "one" else ()
    return (KnightsTour(board=board) for board in ("3x7", "4x5", "3x8", "5x5", *large))

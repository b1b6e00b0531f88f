"""Rush Hour: slide cars along their lanes until car A reaches the right edge, in the fewest moves.

A move such as B+2 takes car B two squares right or down, and B-2 left or up. The board and the moves are
written as by Michael Fogleman.

    puzzlelab solve rush-hour board=ooBooo/ooBooC/AABooC/oooooC/oooDDo/oooooo
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, permutations
from math import isqrt
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from puzzlelab import Board, MovePuzzle, PuzzleError
from puzzlelab.modelling import Action, Decisions, plan, rows_of

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

Offsets = tuple[int, ...]
"""How far along its lane each car is. A comes first."""
EMPTY, WALL = "o", "x"


class Car(NamedTuple):
    name: str
    lane: range
    length: int
    offset: int

    def squares(self, offset: int) -> range:
        return self.lane[offset : offset + self.length]


class RushHour(MovePuzzle):
    board: str = Field(
        description="A square, as rows or on one line: a letter for each car, o or . empty, x a wall."
    )

    @field_validator("board", mode="before")
    @classmethod
    def _read_board(cls, board: Any) -> str:
        rows = rows_of(board)
        marks, side = "".join(rows), isqrt(sum(map(len, rows)))
        if side**2 != len(marks) or not 3 <= side <= 12 or (len(rows) > 1 and set(map(len, rows)) != {side}):
            raise ValueError(
                f"it must be a square of 3 to 12 rows, such as 36 characters, and has {len(marks)}"
            )
        if stray := re.search(r"[^A-Za-z._#-]", marks):
            raise ValueError(f"{stray[0]!r} is no car, wall or empty square")
        marks = re.sub("[._-]", EMPTY, marks).replace("#", WALL)
        if EMPTY not in marks:  # all in capitals
            if "XX" in marks or re.search(f"X.{{{side - 1}}}X", marks):
                raise ValueError(
                    "X could be a car or walls; write x for a wall, and o or . for an empty square"
                )
            marks = marks.replace("O", EMPTY).replace("X", WALL)
        return re.sub("[^ox]", lambda mark: mark[0].upper(), marks) if marks.islower() else marks

    @model_validator(mode="after")
    def _has_a_way_out(self) -> Self:
        if not self.cars or self.cars[0].name != "A" or self.cars[0].lane.step != 1:
            raise ValueError("board: the car that must reach the right edge is called A, and lies in a row")
        # On the printed cards X is the red car, and A is just another. Solving for A would answer wrongly.
        if self.side == 6 and "XX" in self.board[12:18]:
            raise ValueError(
                "board: X looks like the car that must get out, but that one is called A here; "
                "swap the two letters, or give X another"
            )
        return self

    @property
    def side(self) -> int:
        return isqrt(len(self.board))

    @cached_property
    def cars(self) -> list[Car]:
        cars, side = [], self.side
        for name in sorted(set(self.board) - {EMPTY, WALL}):
            squares = [square for square, mark in enumerate(self.board) if mark == name]
            row, column = divmod(squares[0], side)
            across = Car(name, range(row * side, (row + 1) * side), len(squares), column)
            down = Car(name, range(column, side**2, side), len(squares), row)
            fitting = [car for car in (across, down) if list(car.squares(car.offset)) == squares]
            if len(fitting) != 1:
                raise ValueError(f"board: car {name} must be two or more squares in one straight line")
            cars += fitting
        return cars

    @cached_property
    def _masks(self) -> list[list[int]]:
        """For each car and offset, the squares that it covers."""
        return [
            [sum(1 << square for square in car.squares(at)) for at in range(self.side - car.length + 1)]
            for car in self.cars
        ]

    @cached_property
    def _walls(self) -> int:
        return sum(1 << square for square, mark in enumerate(self.board) if mark == WALL)

    def initial(self) -> Offsets:
        return tuple(car.offset for car in self.cars)

    def moves(self, offsets: Offsets) -> Iterator[tuple[str, Offsets]]:
        taken = sum(map(list.__getitem__, self._masks, offsets), self._walls)
        for index, (masks, offset) in enumerate(zip(self._masks, offsets, strict=True)):
            others = taken ^ masks[offset]
            for step in (-1, 1):
                to = offset + step
                while 0 <= to < len(masks) and not masks[to] & others:
                    after = (*offsets[:index], to, *offsets[index + 1 :])
                    yield f"{self.cars[index].name}{to - offset:+}", after
                    to += step

    def is_solved(self, offsets: Offsets) -> bool:
        return offsets[0] + self.cars[0].length == self.side

    def lower_bound(self, offsets: Offsets) -> int:
        """A must move, and so must each car in its way."""
        way = 0
        for mask in self._masks[0][offsets[0] + 1 :]:
            way |= mask
        return sum(bool(masks[offset] & way) for masks, offset in zip(self._masks, offsets, strict=True))

    def draw_state(self, offsets: Offsets) -> Board:
        marks, side = self._marks(offsets), self.side
        rows = [
            ["" if mark in (EMPTY, WALL) else mark for mark in marks[at : at + side]]
            for at in range(0, side**2, side)
        ]
        return Board(
            rows, shaded=[divmod(at, side) for at, mark in enumerate(marks) if mark == WALL], pieces=True
        )

    def remainder(self, moves: tuple[str, ...], share: float, random: Random) -> Self:
        """The position with only this share of a solution left to play."""
        offsets = self.initial()
        for move in moves[: round((1 - share) * len(moves))]:
            offsets = dict(self.moves(offsets))[move]
        return self.with_keys(board=self._marks(offsets))

    def simpler(self) -> Iterator[Self]:
        for name in sorted(set(self.board) - {EMPTY, "A"}):
            yield self.with_keys(board=self.board.replace(name, EMPTY))

    def _marks(self, offsets: Offsets) -> str:
        marks = [WALL if mark == WALL else EMPTY for mark in self.board]
        for car, offset in zip(self.cars, offsets, strict=True):
            for square in car.squares(offset):
                marks[square] = car.name
        return "".join(marks)


def cpsat(puzzle: RushHour, model: "CpModel", stage: int) -> Decisions[tuple[str, ...]] | None:
    """Time-indexed: where each car is and which squares are empty, after each of `stage` moves."""
    slides = []
    for car in puzzle.cars:
        for here, there in permutations(range(puzzle.side - car.length + 1), 2):
            before, after = set(car.squares(here)), set(car.squares(there))
            way = set(car.lane[min(here, there) : max(here, there) + car.length]) - before
            removes, adds = [(car.name, here), *after - before], [(car.name, there), *before - after]
            slides.append(Action(f"{car.name}{there - here:+}", removes, adds, needs=way))
    empty = [square for square, mark in enumerate(puzzle.board) if mark == EMPTY]
    start = [*empty, *((car.name, car.offset) for car in puzzle.cars)]
    return plan(model, stage, start, [("A", puzzle.side - puzzle.cars[0].length)], slides)


def read(text: str) -> list[RushHour]:
    """A grid, several grids, or one board a line. A title, and numbers beside a board, are passed over."""
    puzzles: list[RushHour] = []
    rows: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        marks = "".join(word for word in re.split(r"""[\s,;|"]+""", line) if not word.isdigit())
        is_words = re.search(r"[^\W\dox]{2}\w*\W+\w*[^\W\dox]{2}", line) or re.search(
            r"[^A-Za-z._#/-]", marks
        )
        if not marks or line.startswith("```") or (is_words and not (puzzles or rows)):
            continue
        rows.append(marks)
        if len(rows[0]) > 12 or "/" in rows[0] or len(rows) == len(rows[0]):
            try:
                puzzles.append(RushHour(board="/".join(rows)))
            except PuzzleError as error:
                raise PuzzleError(f"line {number}: {error}") from None
            rows = []
    if rows or not puzzles:
        raise PuzzleError("it ends without a whole board; a board is a square, such as 6 rows of 6")
    return puzzles


def cases(random: Random) -> Iterator[RushHour]:
    """Small boards that are solved in a few moves: a solved one, played on at random."""
    while True:
        side = random.randint(4, 6)
        marks, row = [EMPTY] * side**2, random.randrange(side)
        marks[(row + 1) * side - 2 : (row + 1) * side] = "AA"
        for name in "BCDEFGHx"[random.randrange(8) :]:
            length, step = (1 if name == WALL else random.choice((2, 2, 3))), random.choice((1, side, side))
            lane = range(first := random.randrange(side) * (side + 1 - step), first + side * step, step)
            squares = lane[(offset := random.randint(0, side - length)) : offset + length]
            if all(marks[square] == EMPTY for square in squares):
                marks[squares.start : squares.stop : step] = name * length
        solved = RushHour(board="".join(marks))
        offsets = solved.initial()
        for _ in range(random.randint(0, 40)):
            ahead = [after for _, after in solved.moves(offsets) if after[0] <= offsets[0]]
            offsets = random.choice(ahead or [offsets])
        yield RushHour(board=solved._marks(offsets))


def hard_cases(random: Random, prints: str) -> Iterator[RushHour]:
    """The farthest of some crowded boards' states from any solved one."""
    boards = [each for each in islice(cases(random), 200) if each.side == 6]
    for puzzle in sorted(boards, key=lambda each: each.board.count(EMPTY))[:3]:
        states = [puzzle.initial()]
        for _ in range(2):  # first every state, and then outwards from the solved ones
            seen = set(states := list(filter(puzzle.is_solved, states)) or states)
            for state in states:
                fresh = [after for _, after in puzzle.moves(state) if after not in seen]
                seen.update(fresh)
                states += fresh
        yield RushHour(board=puzzle._marks(states[-1]))

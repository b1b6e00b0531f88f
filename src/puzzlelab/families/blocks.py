"""Sliding blocks, such as Klotski: bring the named pieces to their places in the fewest moves.

A move takes one piece anywhere that it can slide. It is written r4c2-r5c3: where its first square was, and
where that is afterwards. Pieces of one shape are alike, unless the finish names them.

    puzzlelab solve blocks board=ABBC/ABBC/DEEF/DGHF/I..J finish=..../..../..../.BB./.BB.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from random import Random
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, field_validator, model_validator

from puzzlelab import Board, MovePuzzle
from puzzlelab.modelling import Action, Decisions, Unsupported, cell_name, plan, rows_of

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

Square = tuple[int, int]
Squares = frozenset[Square]
EMPTY, WALL = ".", "#"
_STEPS = ((-1, 0), (0, -1), (0, 1), (1, 0))
_MOST_SQUARES = 400
_MOST_ROUTES = 20_000


class Blocks(MovePuzzle):
    """A state is one number: a bit for each square that is taken, and then for each kind of piece a bit for
    each square on which one of them starts.
    """

    board: str = Field(description="Rows with / between them: a letter for each piece, . empty, # a wall.")
    finish: str = Field(description="The same rows, with only the pieces that must end in a set place.")

    @field_validator("board", "finish", mode="before")
    @classmethod
    def _read_rows(cls, board: Any) -> str:
        rows = rows_of(board)
        if len(set(map(len, rows))) != 1 or len(rows) * len(rows[0]) > _MOST_SQUARES:
            raise ValueError(f"its rows must have one length, with up to {_MOST_SQUARES} squares in all")
        text = re.sub("[_-]", EMPTY, "/".join(rows))
        # A tray has some empty squares. If none is a dot, they are written as in other sliding puzzles.
        return text if EMPTY in text else text.replace("0" if "0" in text else "o", EMPTY)

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if list(map(len, self.board.split("/"))) != list(map(len, self.finish.split("/"))):
            raise ValueError("finish must have as many rows and columns as board")
        for name, squares in self.pieces.items():
            if len(_joined(min(squares), squares.__contains__)) < len(squares):
                raise ValueError(f"board: {name} is in several parts; give each piece a letter of its own")
        if not self.homes:
            raise ValueError("finish names no piece")
        for name, squares in self.homes.items():
            if name not in self.pieces or _shape(squares) != _shape(self.pieces[name]):
                raise ValueError(f"finish: the board has no piece {name} of that shape")
        if not _squares_by_mark(self.finish).get(WALL, frozenset()) <= self.walls:
            raise ValueError("finish has a wall that board lacks")
        return self

    @cached_property
    def pieces(self) -> dict[str, Squares]:
        return {
            name: each for name, each in _squares_by_mark(self.board).items() if name not in (EMPTY, WALL)
        }

    @cached_property
    def homes(self) -> dict[str, Squares]:
        named = _squares_by_mark(self.finish)
        spelt = {
            name: name if name in self.pieces or name.swapcase() in named else name.swapcase()
            for name in named
        }
        return {spelt[name]: squares for name, squares in named.items() if name not in (EMPTY, WALL)}

    @cached_property
    def walls(self) -> Squares:
        return _squares_by_mark(self.board).get(WALL, frozenset())

    @cached_property
    def floor(self) -> list[Square]:
        return sorted(
            square for mark, each in _squares_by_mark(self.board).items() if mark != WALL for square in each
        )

    @cached_property
    def kinds(self) -> dict[str, str]:
        """For each piece, the first that is like it."""
        first: dict[object, str] = {}
        return {
            name: name if name in self.homes else first.setdefault(_shape(squares), name)
            for name, squares in self.pieces.items()
        }

    @cached_property
    def _placings(self) -> dict[tuple[str, Square], tuple[int, int]]:
        """For each kind and first square at which it fits: its own bit, and those of the squares it takes."""
        bit = {square: 1 << at for at, square in enumerate(self.floor)}
        placings: dict[tuple[str, Square], tuple[int, int]] = {}
        for kind in dict.fromkeys(self.kinds.values()):
            for first in self.floor:
                if (squares := _moved(self.pieces[kind], first)) <= bit.keys():
                    placings[kind, first] = 1 << len(bit) + len(placings), sum(map(bit.__getitem__, squares))
        return placings

    @cached_property
    def _slides(self) -> Callable[[int, int], list[tuple[str, int]]]:
        """For a placing's number and the squares that are taken: each move, with the bits that it flips."""
        placings, numbered = self._placings, list(self._placings)

        @lru_cache(1 << 16)
        def slides(number: int, taken: int) -> list[tuple[str, int]]:
            kind, first = numbered[number - 1]
            others, here = taken ^ placings[kind, first][1], sum(placings[kind, first])
            ends = _joined(first, lambda to: (kind, to) in placings and not placings[kind, to][1] & others)
            return [(_move_name(first, to), here ^ sum(placings[kind, to])) for to in ends[1:]]

        return slides

    @cached_property
    def _at_home(self) -> int:
        """A home on a wall gets a bit that no state has."""
        never = (1 << len(self.floor) + len(self._placings), 0)
        return sum({self._placings.get((name, min(home)), never)[0] for name, home in self.homes.items()})

    def initial(self) -> int:
        return sum(sum(self._placings[self.kinds[name], min(each)]) for name, each in self.pieces.items())

    def moves(self, state: int) -> Iterator[tuple[str, int]]:
        size, slides = len(self.floor), self._slides
        placed, taken = divmod(state, 1 << size)
        while number := placed.bit_length():
            placed ^= 1 << number - 1
            for name, flips in slides(number, taken):
                yield name, state ^ flips

    def is_solved(self, state: int) -> bool:
        return state & self._at_home == self._at_home

    def lower_bound(self, state: int) -> int:
        return (self._at_home & ~state).bit_count()

    def draw(self, moves: tuple[str, ...]) -> list[Board]:
        """Each piece keeps its letter, which a state does not know."""
        captions = ["start", *(f"{number}. {move}" for number, move in enumerate(moves, 1))]
        return [
            self._board(each).captioned(text) for each, text in zip(self._along(moves), captions, strict=True)
        ]

    def draw_state(self, state: int) -> Board:
        spare = {
            kind: [name for name in self.kinds if self.kinds[name] == kind] for kind in self.kinds.values()
        }
        placed = [(kind, first) for (kind, first), (bit, _) in self._placings.items() if state & bit]
        return self._board({spare[kind].pop(0): _moved(self.pieces[kind], first) for kind, first in placed})

    def remainder(self, moves: tuple[str, ...], share: float, random: Random) -> Self:
        """The position with only this share of a solution left to play."""
        return self.with_keys(board=self._rows(self._along(moves)[round((1 - share) * len(moves))]))

    def simpler(self) -> Iterator[Self]:
        for name in sorted(self.pieces.keys() - self.homes.keys()):
            yield self.with_keys(board=self.board.replace(name, EMPTY))

    def _along(self, moves: tuple[str, ...]) -> list[dict[str, Squares]]:
        positions, named = [self.pieces], {cell_name(square): square for square in self.floor}
        for move in moves:
            here, there = map(named.__getitem__, move.split("-"))
            positions.append(
                {n: _moved(each, there) if min(each) == here else each for n, each in positions[-1].items()}
            )
        return positions

    def _rows(self, pieces: dict[str, Squares]) -> list[list[str]]:
        rows = [[WALL if mark == WALL else EMPTY for mark in row] for row in self.board.split("/")]
        for name, squares in pieces.items():
            for row, column in squares:
                rows[row][column] = name
        return rows

    def _board(self, pieces: dict[str, Squares]) -> Board:
        rows = [["" if mark in (EMPTY, WALL) else mark for mark in row] for row in self._rows(pieces)]
        return Board(rows, shaded=self.walls, pieces=True)


def _squares_by_mark(text: str) -> dict[str, Squares]:
    found: dict[str, set[Square]] = {}
    for row, marks in enumerate(text.split("/")):
        for column, mark in enumerate(marks):
            found.setdefault(mark, set()).add((row, column))
    return {mark: frozenset(squares) for mark, squares in found.items()}


def _moved(squares: Squares, first: Square) -> Squares:
    top, left = min(squares)
    return frozenset((row - top + first[0], column - left + first[1]) for row, column in squares)


def _shape(squares: Squares) -> Squares:
    return _moved(squares, (0, 0))


def _joined(start: Square, is_open: Callable[[Square], bool]) -> list[Square]:
    reached = {start: None}
    pending = [start]
    for row, column in pending:
        for down, across in _STEPS:
            if (near := (row + down, column + across)) not in reached and is_open(near):
                reached[near] = None
                pending.append(near)
    return pending


def _move_name(here: Square, there: Square) -> str:
    return f"{cell_name(here)}-{cell_name(there)}"


def cpsat(puzzle: Blocks, model: "CpModel", stage: int) -> Decisions[tuple[str, ...]] | None:
    """Time-indexed, with an action for each route that a piece could take through empty squares."""
    floor = frozenset(puzzle.floor)
    empty = floor.difference(*puzzle.pieces.values())
    slides = []
    for kind in dict.fromkeys(puzzle.kinds.values()):
        covers = {at: squares for at in puzzle.floor if (squares := _moved(puzzle.pieces[kind], at)) <= floor}
        for here, before in covers.items():
            # Routes grow step by step. One is dropped if another to the same place needs no more squares.
            routes = [(here, frozenset[Square]())]
            needed: dict[Square, list[Squares]] = {here: [frozenset()]}
            for (row, column), way in routes:
                for there in ((row + down, column + across) for down, across in _STEPS):
                    longer = way | covers[there] - before if there in covers else floor
                    if len(longer) <= len(empty) and not any(
                        each <= longer for each in needed.get(there, ())
                    ):
                        routes.append((there, longer))
                        needed.setdefault(there, []).append(longer)
                        removes = [(kind, here), *covers[there] - before]
                        adds = [(kind, there), *before - covers[there]]
                        slides.append(Action(_move_name(here, there), removes, adds, needs=longer))
                if len(slides) > _MOST_ROUTES:
                    raise Unsupported(f"the empty squares leave over {_MOST_ROUTES:,} routes to state")
    start = [*empty, *((puzzle.kinds[name], min(squares)) for name, squares in puzzle.pieces.items())]
    return plan(model, stage, start, [(name, min(home)) for name, home in puzzle.homes.items()], slides)


def cases(random: Random) -> Iterator[Blocks]:
    """Small, crowded trays. The finish is where a few random moves leave one or two of the pieces."""
    shapes = [["#"], ["#"], ["##"], ["#", "#"], ["##", "#."], ["##", "##"]]
    while True:
        height, width, names = random.randint(2, 4), random.randint(2, 4), list("ABCDEFGHIJKL#")
        rows, gaps = [[EMPTY] * width for _ in range(height)], random.randint(2, 3)
        free = {(row, column) for row in range(height) for column in range(width)}
        while len(free) > gaps and names:
            squares = _moved(
                _squares_by_mark("/".join(random.choice(shapes)))["#"], random.choice(sorted(free))
            )
            if squares < free:
                name = names.pop(0 if len(names) == 13 else random.choice((0, 0, 0, 0, -1)))
                free -= squares
                for row, column in squares:
                    rows[row][column] = name
        if len(names) == 13:
            continue
        tray = Blocks(board=(text := "/".join(map("".join, rows))), finish=text)
        state, moves = tray.initial(), []
        for _ in range(random.randint(1, 12)):
            if onward := list(tray.moves(state)):
                name, state = random.choice(onward)
                moves.append(name)
        ends = tray._along(tuple(moves))[-1]
        moved = [name for name in ends if ends[name] != tray.pieces[name]] or ["A"]
        yield tray.with_keys(finish=tray._rows({name: ends[name] for name in moved[: random.randint(1, 2)]}))


def hard_cases(random: Random, prints: str) -> Iterator[Blocks]:
    """A square has to cross a tray of Klotski's size, which takes dozens of moves."""
    for board in ("CBBD/EBBF/GHIJ/KLMN/O..P", "ABBC/ABBC/DEFG/HIJK/L..M", "ABBC/ABBC/DEEF/GHIJ/K..L"):
        yield Blocks(board=board, finish="..../..../..../.BB./.BB.")

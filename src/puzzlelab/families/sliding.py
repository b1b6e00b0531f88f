"""Slide tiles into the gap until they read 1, 2, 3 and so on with the gap last, in the fewest moves.

A solution lists the tiles in the order in which they slide.

    puzzlelab solve sliding start=413726580
    puzzlelab count sliding start=867254301
"""

import re
from collections.abc import Iterator
from itertools import combinations, count, pairwise
from math import inf, isqrt
from random import Random
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

from puzzlelab import Board, BrokenRule, Goal, Puzzle
from puzzlelab.modelling import Decisions

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

Moves = tuple[int, ...]
GAP = 0


class Sliding(Puzzle[Moves]):
    start: tuple[int, ...] = Field(
        description="The tiles row by row, with 0 for the gap: 867254301 or 1,2,0,3."
    )
    columns: int | None = Field(default=None, ge=2, description="Needed only if the board is not square.")

    @model_validator(mode="before")
    @classmethod
    def _read(cls, keys: dict[str, Any]) -> dict[str, Any]:
        """Where `start` is written in rows, they give the board's width."""
        if not isinstance(keys.get("start"), str | int):
            return keys
        text = str(keys["start"]).strip("[]() \n")
        tile = "[^/]" if re.fullmatch("[0-9A-Za-z/]+", text) else r"[^\s,/]+"
        rows = [row for line in re.split("[/\n]", text) if (row := re.findall(tile, line))]
        keys = keys | {"start": [int(mark, 36) if tile == "[^/]" else mark for row in rows for mark in row]}
        if len(rows) > 1:
            width = len(rows[0])
            if any(len(row) != width for row in rows) or str(keys.get("columns") or width) != str(width):
                raise ValueError("the rows of start must have one length, which is columns if that is given")
            if width != len(rows):
                keys["columns"] = width
        return keys

    @model_validator(mode="after")
    def _fills_a_board(self) -> Self:
        size = len(self.start)
        if sorted(self.start) != list(range(size)):
            raise ValueError(f"start must have each of 0 to {size - 1} once")
        if (
            not 4 <= size <= 100
            or size % self.width
            or size == self.width
            or (not self.columns and self.width**2 != size)
        ):
            raise ValueError(f"{size} places make no square from 2x2 to 10x10; for an oblong, give columns")
        return self

    @property
    def width(self) -> int:
        return self.columns or isqrt(len(self.start))

    @property
    def finish(self) -> tuple[int, ...]:
        return (*range(1, len(self.start)), GAP)

    @property
    def goal(self) -> Goal:
        return Goal("moves")

    def score(self, moves: Moves) -> int:
        return len(moves)

    def check(self, moves: Moves) -> None:
        if self._positions(moves)[-1] != self.finish:
            raise BrokenRule("the tiles are not in order at the end")

    def obstacle(self) -> str | None:
        """A move is one swap and one step of the gap, so the swaps and steps left have the same parity."""
        tiles, swaps = list(self.start), 0
        for place, wanted in enumerate(self.finish):
            if tiles[place] != wanted:
                tiles[tiles.index(wanted)], tiles[place], swaps = tiles[place], wanted, swaps + 1
        steps = sum(divmod(len(tiles) - 1 - self.start.index(GAP), self.width))
        return (
            "the tiles are an odd number of swaps from a solvable position" if (swaps + steps) % 2 else None
        )

    def draw(self, moves: Moves) -> list[Board]:
        """The board at the start and after each move."""
        starts = range(0, len(self.start), self.width)
        return [
            Board([[tile or "" for tile in tiles[at : at + self.width]] for at in starts])
            for tiles in self._positions(moves)
        ]

    def draw_unsolved(self) -> list[Board]:
        return self.draw(())

    def remainder(self, moves: Moves, share: float, random: Random) -> Self:
        """The position with only this share of a solution left to play. `check` samples a hard puzzle so."""
        return self.with_keys(start=self._positions(moves)[round((1 - share) * len(moves))])

    def _positions(self, moves: Moves) -> list[tuple[int, ...]]:
        positions = [self.start]
        for number, tile in enumerate(moves, 1):
            tiles = positions[-1]
            (r, c), (s, d) = (
                divmod(tiles.index(each if each in tiles else GAP), self.width) for each in (tile, GAP)
            )
            if abs(r - s) + abs(c - d) != 1:
                raise BrokenRule(f"move {number}: there is no tile {tile} beside the gap")
            positions.append(tuple(GAP if each == tile else tile if each == GAP else each for each in tiles))
        return positions


def search(puzzle: Sliding) -> Iterator[Moves]:
    """Korf's IDA*: depth first under a rising limit, cutting where the tiles are too far from home."""
    if puzzle.obstacle():
        return  # the limit would rise for ever
    width, tiles = puzzle.width, list(puzzle.start)
    places = range(len(tiles))
    apart = [[abs(a // width - b // width) + abs(a % width - b % width) for b in places] for a in places]
    beside = [[b for b in places if apart[a][b] == 1] for a in places]

    def slide(moves: Moves, gap: int, distance: int, left: int) -> Iterator[Moves]:
        """`distance` adds up the steps of every tile to its home, which is the least that can be needed."""
        if distance == 0:
            yield moves
        for place in beside[gap]:
            tile = tiles[place]
            after = distance - apart[place][tile - 1] + apart[gap][tile - 1]
            if after < left and (tile,) != moves[-1:]:  # a move is never undone at once
                tiles[gap], tiles[place] = tile, GAP
                yield from slide((*moves, tile), place, after, left - 1)
                tiles[gap], tiles[place] = GAP, tile

    distance = sum(apart[place][tile - 1] for place, tile in enumerate(tiles) if tile != GAP)
    for limit in count(distance, 2):
        if shortest := list(slide((), tiles.index(GAP), distance, limit)):
            yield from shortest
            return


def cpsat(puzzle: Sliding, model: "CpModel", stage: int) -> Decisions[Moves] | None:
    """The plain model, told that the tiles are never further from home than the moves left."""
    if (decisions := cpsat_plain(puzzle, model, stage)) is not None:
        for moves_left, at in enumerate(reversed(decisions.named["at"])):
            tiles = [(tile, place) for tile, place in at if tile != GAP]
            model.add(
                sum(_steps(puzzle, place, tile - 1) * at[tile, place] for tile, place in tiles) <= moves_left
            )
    return decisions


def cpsat_plain(puzzle: Sliding, model: "CpModel", stage: int) -> Decisions[Moves] | None:
    """A Boolean for each tile, place and time. Each stage allows two moves more than the last."""
    places = tiles = range(len(puzzle.start))
    gap_to_go = _steps(puzzle, puzzle.start.index(GAP), places[-1])
    inversions = sum((a or inf) > (b or inf) for a, b in combinations(puzzle.start, 2))
    if (inversions + gap_to_go) % 2:
        return None  # no stage has a solution
    length = 2 * stage + sum(
        _steps(puzzle, place, tile - 1) for place, tile in enumerate(puzzle.start) if tile
    )
    at = [
        {(t, p): model.new_bool_var(f"{t}at{p}@{time}") for t in tiles for p in places}
        for time in range(length + 1)
    ]
    slid = [model.new_int_var(1, tiles[-1], f"tile@{time}") for time in range(length)]

    # At each time, each tile has one place and each place one tile.
    for now in at:
        for one in places:
            model.add_exactly_one(now[one, place] for place in places)
            model.add_exactly_one(now[tile, one] for tile in tiles)
    for place in places:
        model.add_bool_and(at[0][puzzle.start[place], place], at[-1][puzzle.finish[place], place])

    for moved, (now, then) in zip(slid, pairwise(at), strict=True):
        for place in places:
            # The gap moves one step, and every tile stays unless the gap takes its place.
            model.add_bool_or(
                ~now[GAP, place], *(then[GAP, p] for p in places if _steps(puzzle, place, p) == 1)
            )
            for tile in tiles[1:]:
                model.add_bool_or(~now[tile, place], then[tile, place], then[GAP, place])
                model.add(moved == tile).only_enforce_if(now[tile, place], then[GAP, place])
    # Implied: a shortest solution never undoes a move at once.
    for first, second in pairwise(slid):
        model.add(first != second)

    model.minimize(model.new_int_var(length, length, "moves"))
    return Decisions(slid, decode=tuple, named={"at": at})


def _steps(puzzle: Sliding, a: int, b: int) -> int:
    (r, c), (s, d) = divmod(a, puzzle.width), divmod(b, puzzle.width)
    return abs(r - s) + abs(c - d)


def cases(random: Random) -> Iterator[Sliding]:
    """A few random moves from the finish. One in five has two tiles swapped, and so no solution."""
    while True:
        width, height = random.randint(2, 3), random.randint(2, 3)
        tiles = [*range(1, width * height), GAP]
        for _ in range(random.randint(0, 14)):
            gap = tiles.index(GAP)
            place = random.choice(
                [
                    p
                    for p in range(len(tiles))
                    if abs(p // width - gap // width) + abs(p % width - gap % width) == 1
                ]
            )
            tiles[gap], tiles[place] = tiles[place], GAP
        if random.random() < 0.2:
            tiles = [{1: 2, 2: 1}.get(tile, tile) for tile in tiles]
        yield Sliding(start=tuple(tiles), columns=None if width == height else width)


def hard_cases(random: Random, prints: str) -> Iterator[Sliding]:
    """A shuffle, or else its twin with two tiles swapped, needs some 22 moves. The last start needs 31."""
    for _ in range(3):
        tiles = random.sample(range(9), 9)
        yield Sliding(start=tuple(tiles))
        yield Sliding(start=tuple({1: 2, 2: 1}.get(tile, tile) for tile in tiles))
    yield Sliding(start=(6, 4, 7, 8, 5, 0, 3, 2, 1))

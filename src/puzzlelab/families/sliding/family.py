"""Slide tiles into the gap until they are in order, in the fewest moves.

A solution lists the tiles in the order in which they slide.

    puzzlelab solve sliding start=413726580
    puzzlelab count sliding start=283/164/7_5 finish=123/8_4/765
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, count, pairwise
from random import Random
from typing import TYPE_CHECKING, Any

from puzzlelab import Candidate, MoveFamily
from puzzlelab.families.sliding.rules import GAP, Sliding, Tiles, read
from puzzlelab.modelling import Action, Decisions, plan

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

__all__ = ["read"]

HANDLES = ("finish",)


class SlidingFamily(MoveFamily[Sliding]):
    searches = {
        "patterns": (
            "puzzlelab.families.sliding.search:Patterns",
            "Compiled IDA* with additive pattern databases, for up to 16 places.",
        )
    }

    def default_strategy(self, puzzle: Sliding, question: Any) -> str:
        return "patterns" if 9 < len(puzzle.start) <= 16 else "search"

    def portfolio(self, puzzle: Sliding, question: Any) -> Sequence[Candidate]:
        return []

    def quick_try(self, puzzle: Sliding, question: Any) -> tuple[str, int] | None:
        is_near = 9 < len(puzzle.start) <= 16 and puzzle.lower_bound(puzzle.start) < 25
        return ("ida-star", 10_000) if is_near else None

    def rival_strategies(self, puzzle: Sliding) -> Sequence[str]:
        return ["patterns", "search", "ida-star", *["a-star", "breadth-first"] * (len(puzzle.start) <= 9)]

    def first_moves(self, puzzle: Sliding, monitor: Any) -> tuple[list[int], int | None]:
        here = puzzle.with_keys(start=puzzle.initial())
        method = self.strategies[self.default_strategy(here, None)].load()(here, monitor)
        solutions = list(method.listed(best := method.optimum()))
        return list(dict.fromkeys(moves[0] for moves in solutions if moves)), best


def search(puzzle: Sliding) -> Iterator[Tiles]:
    """Korf's IDA* in plain Python, which updates the Manhattan bound as each tile slides."""
    if puzzle.obstacle():
        return  # the limit would rise for ever
    tiles, beside, from_home = list(puzzle.start), puzzle.beside, puzzle.from_home

    def slide(moves: Tiles, gap: int, distance: int, left: int) -> Iterator[Tiles]:
        if distance == 0:
            yield moves
        for place in beside[gap]:
            tile = tiles[place]
            after = distance - from_home[place][tile] + from_home[gap][tile]
            if after < left and (tile,) != moves[-1:]:  # a move is never undone at once
                tiles[gap], tiles[place] = tile, GAP
                yield from slide((*moves, tile), place, after, left - 1)
                tiles[gap], tiles[place] = GAP, tile

    distance = puzzle.lower_bound(puzzle.start)
    for limit in count(distance, 2):
        if shortest := list(slide((), tiles.index(GAP), distance, limit)):
            yield from shortest
            return


def cpsat(puzzle: Sliding, model: "CpModel", stage: int) -> Decisions[Tiles] | None:
    """The plain model, told that the tiles are never further from home than the moves left."""
    if (decisions := cpsat_plain(puzzle, model, stage)) is not None:
        for moves_left, holds in enumerate(reversed(decisions.named["holds"])):
            to_go = (
                _steps(puzzle, place, puzzle.target.index(tile)) * is_there
                for (tile, place), is_there in holds.items()
                if tile != GAP
            )
            model.add(sum(to_go) <= moves_left)
    return decisions


def cpsat_plain(puzzle: Sliding, model: "CpModel", stage: int) -> Decisions[Tiles] | None:
    """A Boolean for each tile, place and time. Each stage allows two moves more than the last."""
    places = tiles = range(len(puzzle.start))
    homes = [puzzle.target.index(tile) for tile in puzzle.start]
    to_go = {tile: _steps(puzzle, place, homes[place]) for place, tile in enumerate(puzzle.start)}
    if (sum(a > b for a, b in combinations(homes, 2)) + to_go.pop(GAP)) % 2:
        return None  # no stage has a solution

    slides = [
        Action(tile, removes=[(tile, place), (GAP, gap)], adds=[(tile, gap), (GAP, place)])
        for tile in tiles[1:]
        for place in places
        for gap in places
        if _steps(puzzle, place, gap) == 1
    ]
    start, finish = (
        [(tile, place) for place, tile in enumerate(each)] for each in (puzzle.start, puzzle.target)
    )
    decisions = plan(model, sum(to_go.values()) + 2 * stage, start, finish, slides)
    assert decisions

    # Implied: each tile has one place and each place one tile, and no move is undone at once.
    for holds in decisions.named["holds"]:
        for one in places:
            model.add_exactly_one(holds[one, place] for place in places if (one, place) in holds)
            model.add_exactly_one(holds[tile, one] for tile in tiles if (tile, one) in holds)
    for first, second in pairwise(decisions.named["played"]):
        for tile in first:
            model.add_bool_or(~first[tile], ~second[tile])
    return decisions


def _steps(puzzle: Sliding, a: int, b: int) -> int:
    (r, c), (s, d) = divmod(a, puzzle.width), divmod(b, puzzle.width)
    return abs(r - s) + abs(c - d)


def cases(random: Random) -> Iterator[Sliding]:
    """A few random moves from the finish. One in five has two tiles swapped, and so no solution."""
    while True:
        width, height = random.randint(2, 3), random.randint(2, 3)
        solved = Sliding(start=(*range(1, width * height), GAP), columns=None if width == height else width)
        tiles = solved.start
        for _ in range(random.randint(0, 14)):
            _, tiles = random.choice(list(solved.moves(tiles)))
        yield solved.with_keys(start=_with_a_swap(tiles) if random.random() < 0.2 else tiles)


def hard_cases(random: Random, prints: str) -> Iterator[Sliding]:
    """A shuffle, or else its twin with two tiles swapped, needs some 22 moves. The last start needs 31."""
    for _ in range(3):
        tiles = tuple(random.sample(range(9), 9))
        yield from (Sliding(start=tiles), Sliding(start=_with_a_swap(tiles)))
    yield Sliding(start=(6, 4, 7, 8, 5, 0, 3, 2, 1))


def _with_a_swap(tiles: Tiles) -> Tiles:
    return tuple({1: 2, 2: 1}.get(tile, tile) for tile in tiles)

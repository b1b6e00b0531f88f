"""Small puzzles that break solvers, and steps towards smaller ones."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, count
from random import Random
from typing import Any

from puzzlelab.errors import PuzzleError
from puzzlelab.families.peg.boards import LATTICES
from puzzlelab.families.peg.rules import Peg

Keys = dict[str, Any]

_BOARD_KEYS = {"board", "lines"}
_FAILURES_TOLERATED = 2_000

_OPENING: list[Keys] = [
    {"board": "##o"},
    {"board": "o##"},
    {"board": "#o#"},
    {"lines": "0-1-2,1-2-3", "empty": 1},
    {"board": "##o", "finish": 0},
    {"board": "o##o"},
    {"board": "o##o", "first": "2-0"},
    {"board": "##o#o", "max_moves": 1},
    {"board": "##o#", "max_moves": 1},
    {"board": "triangle:4", "empty": 1},
    {"board": "triangle:4", "empty": 1, "shortest": True},
    {"board": "triangle:4", "empty": 4},
    {"board": "hoppers", "empty": "0,2,6,10,12"},
    {"board": "o##/###/o##", "lattice": "diagonal", "shortest": True},
]


def cases(random: Random, keys: Mapping[str, Any], *, longest: int) -> Iterator[Peg]:
    """Puzzles with these keys, and of up to `longest` jumps unless the keys say otherwise."""
    opening = [] if _BOARD_KEYS & keys.keys() else _OPENING
    drafts = chain(opening, (_draft(random, keys, min(longest, 3 + number // 3)) for number in count()))
    failures = 0
    for draft in drafts:
        try:
            clashing = {"finish": None, "shortest": False} if "left" in keys else {}
            yield Peg(**{**draft, **clashing, **keys})
            failures = 0
        except PuzzleError:
            failures += 1
            if failures == _FAILURES_TOLERATED:
                raise


def hard_cases(random: Random, prints: str) -> dict[str, Iterable[Peg]]:
    starts: list[tuple[str, int]] = [("triangle:5", 4), ("triangle:5", 0), ("triangle:5", 3)]
    if prints != "all":
        starts += [("triangle:6", 0), ("triangle:6", 4)]  # their counts pass 2^32
    if prints == "one":
        starts += [("english", 16), ("english", 0)]
    return {
        "long games": (_chain(random, jumps) for jumps in (12, 17, 33, 70, 130)),
        "full boards": (Peg.model_validate({"board": board, "empty": hole}) for board, hole in starts),
    }


def _chain(random: Random, jumps: int) -> Peg:
    """One peg takes all the others in a row: many holes and a long game, with little to search."""
    row = "#" + "#o" * jumps
    return Peg.model_validate({"board": random.choice([row, row[::-1]])})


def with_other_endings(puzzles: Iterator[Peg], keys: Mapping[str, Any]) -> Iterator[Peg]:
    """Every sixth puzzle leaves two pegs, three, or the fewest. A user's solver need not know of these."""
    for number, puzzle in enumerate(puzzles, 1):
        if number % 6 == 0 and not {"left", "finish", "shortest"} & keys.keys():
            left = ("fewest", 2, "fewest", 3)[number // 6 % 4]
            puzzle = puzzle.with_keys(left=left, finish=None, shortest=puzzle.shortest and left != "fewest")
        yield puzzle


def _draft(random: Random, keys: Mapping[str, Any], longest: int) -> Keys:
    """Most drafts are games played backwards, so they have a solution; some are then spoilt."""
    shape = {key: keys[key] for key in ("board", "lines", "lattice") if key in keys}
    shape = shape if _BOARD_KEYS & keys.keys() else _shape(random) | shape
    try:
        blank = Peg(**shape, empty=keys.get("empty", 0))
    except PuzzleError:
        return shape | {"empty": 0}
    holes = range(blank.holes)
    jumps = [(a, over, b) for (a, b), over in blank._jumped.items()]
    finish = set(random.sample(holes, min(blank.holes, random.choice([1, 1, 1, 1, 2, 3]))))
    pegs, game = set(finish), []
    for _ in range(random.randint(longest // 2, longest)):
        if undoable := [(a, over, b) for a, over, b in jumps if b in pegs and not {a, over} & pegs]:
            game.append(random.choice(undoable))
            pegs ^= set(game[-1])
    if random.random() < 0.2:
        pegs ^= set(random.choice(jumps)) if jumps and random.random() < 0.7 else {random.choice(holes)}

    draft = shape | {"empty": sorted(set(holes) - pegs)}
    if len(finish) > 1 or random.random() < 0.35:
        draft["finish"] = sorted(finish)
    if game and random.random() < 0.2:
        draft["first"] = game[-1][::2]
    if random.random() < 0.3:
        draft["shortest"] = True
    if random.random() < 0.25:
        draft["max_moves"] = random.randint(len(game) // 2, len(game))
    return draft


def _shape(random: Random) -> Keys:
    kind = random.random()
    if kind < 0.25:
        return {"board": random.choice(["triangle:4", "triangle:5", "hoppers"])}
    if kind < 0.4:
        holes = range(random.randint(4, 9))
        lines = {frozenset(line[::2]): line for line in (random.sample(holes, 3) for _ in holes)}
        return {"lines": list(lines.values())}
    height, width = random.choice([(1, 6), (1, 9), (2, 5), (3, 3), (3, 4), (4, 3), (4, 4), (3, 5)])
    missing = random.choice([0, 0, 0.15])
    rows = ["".join("." if random.random() < missing else "#" for _ in range(width)) for _ in range(height)]
    return {"board": "/".join(rows), "lattice": random.choice(list(LATTICES))}


def simpler(puzzle: Peg) -> Iterator[Peg]:
    """Puzzles with fewer holes, pegs, lines or conditions, and no more of any."""
    for keys in _simpler_keys(puzzle):
        with suppress(PuzzleError):
            yield Peg(**keys)


def _simpler_keys(puzzle: Peg) -> Iterator[Keys]:
    keys = puzzle.to_keys() | {"empty": sorted(set(range(puzzle.holes)) - puzzle.start)}
    for condition in ("shortest", "max_moves", "first", "finish", "left"):
        if condition in keys:
            yield {key: value for key, value in keys.items() if key != condition}
    for (source, target), over in puzzle._jumped.items():
        if {source, over} <= puzzle.start and target not in puzzle.start:
            yield keys | {"empty": {*keys["empty"], source, over} - {target}, "first": None}
    for hole in reversed(range(puzzle.holes)):
        yield _without(puzzle, hole)
    for hole in sorted(puzzle.start):
        yield keys | {"empty": [*keys["empty"], hole]}
    for line in puzzle.lines or ():
        yield keys | {"lines": [other for other in puzzle.lines or () if other != line]}


def _without(puzzle: Peg, gone: int) -> Keys:
    def renumbered(holes: Any) -> list[int]:
        return [hole - (hole > gone) for hole in holes if hole != gone]

    keys: Keys = {
        "empty": renumbered(set(range(puzzle.holes)) - puzzle.start),
        "finish": puzzle.finish and renumbered(puzzle.finish),
        "first": puzzle.first and renumbered(puzzle.first),
        "shortest": puzzle.shortest,
        "max_moves": puzzle.max_moves,
        "left": puzzle.left,
    }
    lattice = next((name for name, steps in LATTICES.items() if steps == puzzle.steps), None)
    if lattice is None:
        return keys | {"lines": [renumbered(line) for line in puzzle._lines if gone not in line]}
    points = set(puzzle.points) - {puzzle.points[gone]}
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*points or puzzle.points, strict=True))
    drawing = ["".join(".#"[(row, column) in points] for column in columns) for row in rows]
    return keys | {"board": drawing, "lattice": lattice}

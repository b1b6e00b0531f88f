"""`auto` beside the best single method, on a seeded set of varied puzzles.

The bound is twice the best method's time, plus a second. So where `auto` took t seconds, every other
method is given (t - 1) / 2, and the puzzle is a miss if one of them answers in that.
"""

import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from random import Random
from typing import Any

import puzzlelab
from benchmarks.measure import Bench, Row, require
from puzzlelab.kernels import compiling

Job = tuple[str, str, dict[str, Any]]
"""The verb, the family and the keys."""

COLUMNS = ("Puzzles", "Under a second", "Too hard to tell", "Over the bound")
PUZZLES, SECONDS = 200, 6.0
ENGINES = ("cpsat", "sat", "sweep", "cover", "propagate")
SMALL_PIECES = ["I2", "I3", "V3", "L4", "T4", "S4", "O4", "I4", "P", "L", "Y", "U", "N"]


def jobs(number: int, seed: int) -> Iterator[Job]:
    random = Random(seed)
    makers = cycle([_repeated_pieces, _sudoku, _peg, _repeated_pieces, _piece_set, _jigsaw, _gallery, _cover])
    return (make(random) for make in islice(makers, number))


def _repeated_pieces(random: Random) -> Job:
    names = random.sample(SMALL_PIECES, random.choice([1, 1, 2, 3]))
    pieces = ",".join(
        f"{name}:{'any' if at == 0 else random.choice(['any', 1, 2])}" for at, name in enumerate(names)
    )
    board = random.choice(
        [
            f"{random.randint(2, 5)}x{random.randint(20, 99)}",
            f"{random.randint(5, 12)}x{random.choice([10, 12, 15])}",
        ]
    )
    return random.choice(["solve", "solve", "count"]), "pack", {"board": board, "pieces": pieces}


def _piece_set(random: Random) -> Job:
    cells = ["#"] * 60 + ["."] * 4
    random.shuffle(cells)
    holed = "/".join("".join(cells[start : start + 8]) for start in range(0, 64, 8))
    side = f"{random.randint(5, 8)}x{random.randint(6, 9)}"
    keys = random.choice([
        {"board": holed, "pieces": "pentominoes"},
        {"board": random.choice(["2x3x10", "2x5x6", "4x15", "5x12"]), "pieces": "pentominoes"},
        {"board": side, "pieces": f"{random.choice('FTWXZ')}:any", "most": True},
    ])  # fmt: skip
    return random.choice(["solve", "count"]), "pack", keys


def _sudoku(random: Random) -> Job:
    size = random.choice([9, 12, 16, 16, 20, 25])
    keys = {"size": size, "diagonals": random.random() < 0.4}
    full = puzzlelab.Sudoku(puzzlelab.solve(puzzlelab.Sudoku(**keys), limit=1).solutions[0]).grid
    names, share = random.sample(range(1, size + 1), size), random.choice([0, 0.2, 0.4, 0.5, 0.6])
    grid = [names[digit - 1] if random.random() < share else 0 for digit in full]
    return "solve", "sudoku", {**keys, "grid": grid}


def _jigsaw(random: Random) -> Job:
    """Boxes that have traded cells at random. Many such layouts have no solution."""
    regions = [row // 3 * 3 + column // 3 for row in range(9) for column in range(9)]
    for _ in range(random.randint(4, 30)):
        a = random.randrange(81)
        b = a + random.choice([1, 8, 9, 10])
        if b < 81:
            regions[a], regions[b] = regions[b], regions[a]
    return "solve", "sudoku", {"regions": "".join("abcdefghi"[region] for region in regions)}


def _peg(random: Random) -> Job:
    board, holes = random.choice([("english", 33), ("english", 33), ("triangle:6", 21), ("triangle:7", 28)])
    position = puzzlelab.Peg(board, empty=random.randrange(holes))
    pegs, jumps = set(position.start), position._jumped
    for _ in range(random.randint(1, 7)):
        playable = [(a, o, b) for (a, b), o in jumps.items() if {a, o} <= pegs and b not in pegs]
        pegs ^= set(random.choice(playable)) if playable else set()
    keys = {"board": board, "empty": sorted(set(range(holes)) - pegs)}
    finishes = [hole for hole in range(holes) if not puzzlelab.Peg(**keys, finish=hole).obstacle()]
    return (
        random.choice(["solve", "solve", "count"]),
        "peg",
        keys | {"finish": random.choice(finishes or [None])},
    )


def _gallery(random: Random) -> Job:
    board = f"{random.randint(3, 7)}x{random.randint(4, 10)}"
    return random.choice([
        ("solve", "queens", {"n": random.randint(10, 60)}),
        ("count", "queens", {"n": random.randint(6, 11)}),
        ("solve", "magic-square", {"size": random.randint(3, 6)}),
        ("solve", "knights-tour", {"board": board, "closed": random.random() < 0.5}),
        ("count", "lights-out", {"size": random.randint(4, 20)}),
    ])  # fmt: skip


def _cover(random: Random) -> Job:
    """Langford pairs, which have no solution for half of all sizes."""
    n = random.randint(7, 14)
    options = [f"n{k} s{s} s{s + k + 1}" for k in range(1, n + 1) for s in range(2 * n - k - 1)]
    return "solve" if n > 12 else random.choice(["solve", "count"]), "cover", {"options": options}


def timed(job: Job, seconds: float, **method: str) -> tuple[float, puzzlelab.Result]:
    """On one core. A run that had to compile is made again."""
    verb, family, keys = job
    while True:
        compiled: list[bool] = []
        compiling.listeners[:] = [lambda compiled=compiled: compiled.append(True)]
        start = time.perf_counter()
        result = getattr(puzzlelab, verb)(
            family, keys=keys, time_limit=seconds, jobs=1, memory="4G", **method
        )
        took = time.perf_counter() - start
        while compiling.is_busy():
            time.sleep(0.1)
        if not compiled:
            return took, result


def quicker_method(
    job: Job, seconds: float, answer: puzzlelab.Result
) -> tuple[float, puzzlelab.Result] | None:
    strategies = [{"strategy": name} for name in puzzlelab.describe(job[1])["strategies"]]
    for method in [*strategies, *({"engine": engine} for engine in ENGINES)]:
        with suppress(puzzlelab.PuzzleError):
            took, result = timed(job, seconds, **method)
            if result.status in ("complete", "limit") and took < seconds:
                require(
                    answer.status == "timeout" or result.found == answer.found, f"methods differ on {job}"
                )
                return took, result
    return None


def rows(bench: Bench) -> Iterator[Row]:
    import ortools.sat.python.cp_model  # noqa: F401 - no method pays for the import

    quick = unanswered = 0
    misses = []
    for job in jobs(PUZZLES, seed=1):
        with warnings.catch_warnings(action="ignore"):
            took, result = timed(job, SECONDS)
            better = quicker_method(job, (took - 1) / 2, result) if took > 1 else None
        quick += took <= 1
        if better:
            auto = f"{took:.1f} s by {result.method}" if result.status != "timeout" else "unfinished"
            misses.append(f"{str(job)[:150]}: {auto}, against {better[0]:.2f} s by {better[1].method}")
        elif result.status in ("timeout", "memory"):
            unanswered += 1
    yield str(PUZZLES), str(quick), str(unanswered), "; ".join([str(len(misses)), *misses])

"""`rate` beside Sukaku Explainer: how well the ratings agree, and the CPU time of each."""

import json
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

import puzzlelab
from benchmarks.measure import HEADER, PUZZLELAB, Bench, Row, cpu_seconds, process, require, versus

TIME_TARGET, CORRELATION_TARGET = 0.1, 0.95
SAMPLES = {"rated": 200, "top1465": 20}
"""How many grids of each set are rated, evenly spaced."""
COLUMNS = (*HEADER, "Rank correlation", "Equal ratings")


def ranks(values: Sequence[float]) -> list[float]:
    """Equal values share the mean of their places."""
    ordered = sorted(values)
    return [ordered.index(value) + (ordered.count(value) - 1) / 2 for value in values]


def compare(name: str, grids: list[str], peer: Path, scratch: Path) -> Row:
    file = scratch / "grids.txt"
    file.write_text("".join(f"{grid}\n" for grid in grids))
    ours = process([*PUZZLELAB, "rate", file, "--json"])
    theirs = process(["java", "-cp", peer, "diuf.sudoku.test.serate", "--format=%r", f"--input={file}"])
    our_ratings = [json.loads(line)["rating"] for line in ours.output.splitlines()]
    their_ratings = [float(word) for word in theirs.output.split()]
    require(len(our_ratings) == len(their_ratings) == len(grids), f"{name}: a grid has no rating")
    correlation = statistics.correlation(ranks(our_ratings), ranks(their_ratings))
    require(correlation >= CORRELATION_TARGET, f"{name}: the rank correlation is only {correlation:.3f}")
    equal = sum(a == b for a, b in zip(our_ratings, their_ratings, strict=True))
    puzzles = list(puzzlelab.load(file))
    # Only once: a second pass over the same grids would find the techniques' caches full.
    warm = cpu_seconds(lambda: [puzzlelab.rate(puzzle) for puzzle in puzzles], repeat=1, warm_up=False)
    job = f"Rate {len(grids)} of {name}"
    times = versus(job, warm, "Sukaku Explainer", theirs.cpu, TIME_TARGET, whole=ours.cpu)
    return *times, f"{correlation:.4f}", str(equal)


def sample(path: Path, most: int) -> list[str]:
    grids = [puzzle.to_line() for puzzle in puzzlelab.load(path)]
    count = min(most, len(grids))
    return [grids[(2 * index + 1) * len(grids) // (2 * count)] for index in range(count)]


def rows(bench: Bench) -> Iterator[Row]:
    if not bench.explainer:
        return
    puzzlelab.rate("sudoku-inkala")  # loads or compiles the kernels
    sets = {name: sample(bench.sets / f"{name}.txt", most) for name, most in SAMPLES.items() if bench.sets}
    sets["our own"] = [puzzle.to_line() for puzzle in puzzlelab.generate(number=200, seed=1)]
    for name, grids in sets.items():
        yield compare(name, grids, bench.explainer, bench.scratch)

"""Experiments with `compare`: the classic pruning rules, the encodings of connectivity, and twin kernels."""

from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import puzzlelab
from benchmarks.measure import Bench, Row, cpu_seconds, duration, require
from puzzlelab.families.pack.search import fewest

EXPERIMENTS = [
    ("peg-triangle", {}, ["deepening", "linked"]),
    ("permutations", {"size": 10}, ["scan", "linked"]),
    ("sudoku-inkala", {}, ["naive", "fewest", "candidates", "deduce", "bands"]),
    ("f-pentomino", {}, ["gap-budget", "edge-waste"]),
    ("count-one", {}, ["scan", "skip", "squeeze"]),
    ("four-cubes", {}, ["loops", "tally"]),
]


COLUMNS = ("Puzzle", "Strategy", "Nodes", "Median", "Spread")
ENCODING_COLUMNS = ("Genre", "Method", "Answered", "PAR-2", "Least and most over the seeds")
KERNEL_COLUMNS = ("Count", "On bitsets", "On sparse sets or counts")


def rows(bench: Bench) -> Iterator[Row]:
    for name, keys, strategies in EXPERIMENTS:
        # The sudoku experiment counts the trials up to the first solution; the others find them all.
        limit, repeat = 1 if name == "sudoku-inkala" else None, 1 if name == "count-one" else 5
        report = puzzlelab.compare(
            name, keys=keys, strategy=strategies, limit=limit, repeat=repeat, time_limit=100
        )
        require(bool(report.agree), f"the strategies of {name} disagree")
        for row in report.to_json():
            spread = f"{row['spread_seconds'] / row['seconds']:.0%}" if repeat > 1 else "one run"
            yield name, row["strategy"], f"{row['nodes']:,}", duration(row["seconds"]), spread


def encoding_rows(bench: Bench) -> Iterator[Row]:
    """Solving generated boards and proving them unique."""
    for genre in ("slitherlink", "nurikabe"):
        boards = puzzlelab.generate(genre, keys={"size": 8}, number=3, seed=1)
        (path := bench.scratch / f"{genre}.txt").write_text("\n".join(each.to_link() for each in boards))  # type: ignore[attr-defined]
        report = puzzlelab.compare(path, graphs="all", limit=2, seed="1..3", time_limit=1)
        require(report.agree is not False, f"the encodings disagree on {genre}")
        for label, scores in sorted(report.par2.items(), key=lambda item: sum(item[1])):
            runs = [each for run in report.by_contender[label] for each in run.each_seed]
            answered, span = (
                sum(run.answered for run in runs),
                f"{duration(min(scores))} to {duration(max(scores))}",
            )
            yield genre, label, f"{answered} of {len(runs)}", duration(sum(scores) / len(scores)), span


def kernel_rows(bench: Bench) -> Iterator[Row]:
    """Where two kernels walk one tree, each has to win somewhere."""
    puzzle = puzzlelab.Pack(board="4x15", pieces="pentominoes")
    puzzlelab.export(puzzle, dlx := bench.scratch / "packing.dlx")
    covers = {
        "Exact cover: pentominoes 4x15": puzzlelab.load(dlx)[0],
        "Exact cover: a path of 5,000 items": puzzlelab.Cover(
            options=[f"i{at} i{at + 1}" for at in range(4999)]
        ),
    }
    for job, cover in covers.items():
        yield job, *(_timed(cover, strategy=name) for name in ("bits", "cells"))
    with patch.object(fewest, "suits_bitsets", return_value=False):
        counting = _timed(puzzle, strategy="fewest")
    yield "`fewest`: pentominoes 4x15", _timed(puzzle, strategy="fewest"), counting


def _timed(puzzle: Any, **method: Any) -> str:
    return duration(cpu_seconds(lambda: puzzlelab.count(puzzle, jobs=1, **method), 3))

"""Sudoku batches beside tdoku and Schoku, the sparse impossible grid, and start-up."""

import csv
import io
import statistics
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from unittest import mock

import puzzlelab
from benchmarks.measure import PUZZLELAB, Bench, Row, cpu_seconds, process, require, versus, whole_command
from puzzlelab.cli import console
from puzzlelab.cli.main import build_app
from puzzlelab.core.monitor import Monitor
from puzzlelab.families.sudoku.search.bands import solve_lines

# For each set: how many shuffled grids are timed, and the targets from file to file and for the kernel alone.
SETS = {
    "hardest_11plus": (10_000, 0.8, None),
    "hardest_1106": (10_000, 0.8, None),
    "top1465": (50_000, 1.0, 0.6),
    "17_clue": (49_151, 1.0, 0.6),
}
START_UPS = [
    ("sudoku", "sudoku-inkala", "1 solution"),
    ("packing", "pack board=3x5 pieces=U,P,F", "4 solutions"),
    ("peg", "peg board=triangle:4 empty=1", "14 solutions"),
]
INKALA = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
SPARSE_AND_IMPOSSIBLE = ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4........."


def shuffled(grid: str, random: Random) -> str:
    """The same puzzle with its digits renamed, its lines and thirds reordered, and perhaps transposed."""

    def order() -> list[int]:
        return [
            3 * third + line for third in random.sample(range(3), 3) for line in random.sample(range(3), 3)
        ]

    rows, columns = order(), order()
    down, across = random.choice([(9, 1), (1, 9)])
    names = str.maketrans("1234567890", "".join(random.sample("123456789", 9)) + ".")
    return "".join([grid[down * row + across * column] for row in rows for column in columns]).translate(
        names
    )


def shuffled_file(bench: Bench, name: str, size: int) -> Path:
    assert bench.sets
    path = bench.scratch / f"{name}-{size}.txt"
    if not path.exists():
        lines = (bench.sets / f"{name}.txt").read_text().splitlines()
        grids = [line[:81] for line in lines if len(line) >= 81 and not line.startswith("#")]
        random = Random(1)
        with path.open("w") as stream:
            stream.writelines(shuffled(grid, random) + "\n" for grid in islice(cycle(grids), size))
    return path


def rows(bench: Bench) -> Iterator[Row]:
    ours = {}
    for name, (size, target, kernel_target) in SETS.items() if bench.sets else ():
        path = shuffled_file(bench, name, size)
        job, solved = f"{name}, {size:,} grids from file to file", path.with_suffix(".out.txt")
        warm = cpu_seconds(partial(_file_to_file, path))
        whole = whole_command(["solve", path, "-o", solved])
        ours[name], tdoku = warm / size, _tdoku(bench, path, size)
        _require_solutions(path, solved)
        yield versus(job, warm, "tdoku", tdoku and tdoku * size, target, whole)
        yield versus(job, warm, "Schoku", _schoku(bench, path, solved), None, whole)
        kernel = cpu_seconds(partial(solve_lines, path.read_bytes(), 2, Monitor()))
        yield versus(f"{name}, kernel alone", kernel, "tdoku", tdoku and tdoku * size, kernel_target)
    yield from _sparse_rows(bench, ours.get("top1465"))
    yield from _start_up_rows(bench)


def _file_to_file(path: Path) -> None:
    """The whole command, in this process, so that Python and the kernels are already loaded."""
    words = ["solve", str(path), "-o", str(path.with_suffix(".out.txt")), "--jobs", "1"]
    with mock.patch.object(console, "STDOUT", io.StringIO()), suppress(SystemExit):
        build_app("solve")(words)


def _tdoku(bench: Bench, path: Path, size: int) -> float | None:
    """Its solver alone, by its own harness, looking for a second solution and reading no file."""
    if not bench.tdoku:
        return None
    output = process(
        [bench.tdoku, "-s", "tdoku", "-c", 1, "-r", 0, "-n", size, "-w", 1, "-t", 3, path]
    ).output
    *_, row = csv.reader(output.splitlines())
    return 1 / float(row[row.index("tdoku") + 1])


def _schoku(bench: Bench, path: Path, ours: Path) -> float | None:
    """As a whole process on one thread, looking for a second solution. Its grids must be ours."""
    if not bench.schoku:
        return None
    solved = path.with_suffix(".schoku.txt")
    run = process([bench.schoku, "-t1", "-rM", path, solved], 5)
    require(
        [line[-81:] for line in solved.read_text().split()] == ours.read_text().split(), "Schoku disagrees"
    )
    return run.cpu


def _require_solutions(puzzles: Path, solved: Path) -> None:
    """Every puzzle has a line, and a sample of the lines passes the plain checker."""
    pairs = list(zip(puzzles.read_text().split(), solved.read_text().split(), strict=True))
    for grid, text in Random(1).sample(pairs, 500):
        puzzle = puzzlelab.Sudoku(grid)
        puzzle.check(puzzle.parse_solution(text))


def _sparse_rows(bench: Bench, top1465: float | None) -> Iterator[Row]:
    random = Random(1)
    grids = [shuffled(SPARSE_AND_IMPOSSIBLE, random) for _ in range(1000)]

    def refute(grid: str) -> None:
        require(puzzlelab.count(puzzlelab.Sudoku(grid), limit=2, strategy="bands").count == 0, "a solution")

    lines = "".join(f"{grid}\n" for grid in grids).encode()
    in_a_batch = cpu_seconds(partial(solve_lines, lines, 2, Monitor())) / len(grids)
    yield versus("Sparse impossible grid, mean in a batch", in_a_batch, "our top1465 mean", top1465, 100)
    singly = [cpu_seconds(partial(refute, grid), 3, warm_up=False) for grid in grids]
    yield versus("The same, one API call each: mean", statistics.mean(singly), "10 ms", 0.01, None)
    yield versus("The same: slowest of 1,000", max(singly), "10 ms", 0.01, 1.0)


def _start_up_rows(bench: Bench) -> Iterator[Row]:
    importing = process([sys.executable, "-c", "import ortools.sat.python.cp_model"], 9).cpu
    first_run = process(
        [*PUZZLELAB, "solve", INKALA], 9, env={"XDG_CACHE_HOME": str(bench.scratch / "no-cache")}
    )
    require("the only solution" in first_run.output, "the sudoku was not solved")
    require(
        not (bench.scratch / "no-cache").exists(), "a kernel was compiled, so later runs were not first runs"
    )
    yield versus("One sudoku, whole process, first run", first_run.cpu, "import cp_model", importing, 1.0)
    for family, words, count in START_UPS:
        seconds = whole_command(["count", *words.split(), "--engine", "backtrack"], count, 9)
        yield versus(
            f"A tiny {family} count, compiled, whole process", seconds, "import cp_model", importing, 0.7
        )

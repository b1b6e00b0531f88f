"""The propagate engine beside Gecode and Choco, counting the same MiniZinc models on one core."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import puzzlelab
from benchmarks.measure import PUZZLELAB, Bench, Row, count_alone, cpu_seconds, duration, process, require

COLUMNS = ("Model", "Solutions", "Gecode", "Choco", "Our engine", "Ratio", "Whole command", "Ratio")

# Each has its size, its number of solutions, and its statement. The variables x are searched.
MODELS = {
    "Queens": (13, 73_712, """
        array[1..n] of var 1..n: x;
        constraint forall(slope in -1..1)(all_different([x[row] + slope * row | row in 1..n]));"""),
    "Costas arrays": (11, 4_368, """
        array[1..n] of var 1..n: x;
        constraint all_different(x);
        constraint forall(gap in 1..n - 2)(all_different([x[at + gap] - x[at] | at in 1..n - gap]));"""),
    "Langford pairs": (12, 216_288, """
        array[1..n] of var 1..2 * n: x;
        array[1..n] of var 1..2 * n: second = [x[digit] + digit + 1 | digit in 1..n];
        constraint all_different(x ++ second);"""),
    "Magic squares": (4, 7_040, """
        array[1..n, 1..n] of var 1..n * n: x;
        predicate is_magic(array[int] of var int: line) = sum(line) = (n * n * n + n) div 2;
        constraint all_different(array1d(x));
        constraint forall(at in 1..n)(is_magic(x[at, ..]) /\\ is_magic(x[.., at]));
        constraint is_magic([x[at, at] | at in 1..n]) /\\ is_magic([x[at, n + 1 - at] | at in 1..n]);"""),
    "Latin squares": (5, 161_280, """
        array[1..n, 1..n] of var 1..n: x;
        constraint forall(at in 1..n)(all_different(x[at, ..]) /\\ all_different(x[.., at]));"""),
    "All-interval series": (12, 1_328, """
        array[1..n] of var 1..n: x;
        array[2..n] of var 1..n - 1: steps = array1d(2..n, [abs(x[at] - x[at - 1]) | at in 2..n]);
        constraint all_different(x) /\\ all_different(steps);"""),
}  # fmt: skip
_FRAME = """include "all_different.mzn";
int: n = {};
{}
solve :: int_search(array1d(x), first_fail, indomain_min) satisfy;
"""
# Debian's Gecode has this constraint under a name that MiniZinc no longer looks for.
_WHOLE_ALL_DIFFERENT = """predicate all_different_int(array[int] of var int: x);
predicate fzn_all_different_int(array[int] of var int: x) = all_different_int(x);
"""
_LONG_SECONDS = 30


def rows(bench: Bench) -> Iterator[Row]:
    if not shutil.which("minizinc"):
        yield "MiniZinc is not installed", *[""] * (len(COLUMNS) - 1)
        return
    ratios = []
    for name, (size, count, statement) in MODELS.items():
        (path := bench.scratch / "model.mzn").write_text(_FRAME.format(size, statement))
        ours = _engine_seconds(path, count)
        command = process([*PUZZLELAB, "count", path, "--engine", "propagate", "--jobs", 1])
        require(f"{count:,}" in command.output, f"{name} is miscounted")
        gecode = _gecode_seconds(path, count)
        ratios.append(ours / gecode)
        choco = duration(_choco_seconds(bench.choco, path, count)) if bench.choco else "not found"
        yield (
            f"{name}, {size}", f"{count:,}", duration(gecode), choco, duration(ours), f"{ours / gecode:.2g}",
            duration(command.wall), f"{command.wall / gecode:.2g}",
        )  # fmt: skip
    yield "Geometric mean", "", "", "", "", f"{geometric_mean(ratios):.2g}", "", ""


def scale_rows(bench: Bench) -> Iterator[Row]:
    """Two cores against one, and memory against the count."""
    for size in (10, 15) if shutil.which("minizinc") else ():
        (path := bench.scratch / "model.mzn").write_text(_FRAME.format(size, MODELS["Queens"][2]))
        puzzlelab.count(path, engine="propagate", limit=1)  # loads the kernel
        results = [puzzlelab.count(path, engine="propagate", jobs=jobs) for jobs in (1, 2)]
        require(results[0].count == results[1].count, "two cores count otherwise than one")
        one, two = (result.seconds for result in results)
        peak = count_alone(path, "propagate").megabytes
        counted = f"Queens, {size}", f"{results[0].count:,}"
        yield *counted, duration(one), duration(two), f"{one / two:.2f}", f"{peak:.0f} MB"


def _engine_seconds(path: Path, count: int) -> float:
    """CPU time from the flattened model to the count."""
    (puzzle,) = puzzlelab.load(path)

    def counted() -> None:
        found = puzzlelab.count(puzzle, engine="propagate", jobs=1).count
        require(found == count, f"{path} has {count} solutions, not {found}")

    return cpu_seconds(counted, 3)


def _flattened(path: Path) -> Path:
    """With no output, so that a peer does not pay for printing values."""
    (library := path.parent / "library").mkdir(exist_ok=True)
    (library / "fzn_all_different_int.mzn").write_text(_WHOLE_ALL_DIFFERENT)
    flat = path.with_suffix(".fzn")
    standard = json.loads(process(["minizinc", "--config-dirs"]).output)["mznStdlibDir"]
    process(
        ["minizinc", "-c", "--solver", "gecode", "-G", os.path.relpath(library, standard), path, "-o", flat]
    )
    require("constraint all_different_int" in flat.read_text(), "all-different was decomposed")
    flat.write_text(re.sub(r":: *output_(var|array\(.*?\))", "", flat.read_text()))
    return flat


def _gecode_seconds(path: Path, count: int) -> float:
    """Its best setting: a copy at each node or not, and all-different on values, bounds or domains."""
    flat, best = _flattened(path), float(_LONG_SECONDS)
    text = flat.read_text()
    for strength, distance in ("", 1), ("", 8), (" :: domain", 1), (" :: bounds", 1):
        flat.write_text(re.sub(r"(constraint all_different_int\(.*\));", rf"\1{strength};", text))
        run = process(["fzn-gecode", "-a", "-c-d", distance, "-time", int(1000 * best), flat])
        if "==========" in run.output:
            require(run.output.count("----------") == count, f"Gecode miscounts {path}")
            best = min(best, run.cpu)
    require(best < _LONG_SECONDS, f"Gecode does not finish {path}")
    return best


def _choco_seconds(python: Path, path: Path, count: int) -> float:
    """With its default propagators, and the same search."""
    run = process([python, Path(__file__).with_name("choco_count.py"), _flattened(path)])
    require(int(run.output) == count, f"Choco miscounts {path}")
    return run.cpu

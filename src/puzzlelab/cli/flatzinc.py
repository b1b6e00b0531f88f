"""`fzn-puzzlelab`: the FlatZinc solver that `minizinc --solver puzzlelab` runs."""

import argparse
import json
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from puzzlelab.core.result import Question
from puzzlelab.errors import Crash, PuzzleError
from puzzlelab.imported.family import ImportedModel
from puzzlelab.imported.files import SOLVER_CONFIGURATION, read_model
from puzzlelab.imported.flatzinc import FlatZinc
from puzzlelab.io.files import write_atomically
from puzzlelab.io.source import Source
from puzzlelab.runtime.answer import answer
from puzzlelab.verbs.options import settings_of


def main() -> NoReturn:
    parser = argparse.ArgumentParser("fzn-puzzlelab", description="puzzlelab as a solver for MiniZinc.")
    parser.add_argument("file", nargs="?", help="a FlatZinc file")
    parser.add_argument("--install", action="store_true", help="make `minizinc --solver puzzlelab` work")
    parser.add_argument("--engine", default="auto")
    parser.add_argument("-a", action="store_true", help="all solutions; with an objective, an optimal one")
    parser.add_argument("-n", type=int, help="at most so many solutions")
    parser.add_argument("-p", type=int, help="cores")
    parser.add_argument("-t", type=int, help="a time limit in milliseconds")
    parser.add_argument("-s", action="store_true", help="print statistics")
    parser.add_argument("-f", action="store_true", help="free search, which is always allowed")
    parser.add_argument("-r", type=int, help="a seed, which no engine needs")
    options, status = parser.parse_args(), 0
    if options.install == bool(options.file):
        parser.error("give either a FlatZinc file or --install")
    try:
        _install() if options.install else _solve(options)
    except (PuzzleError, Crash, OSError) as error:
        print(f"puzzlelab: {error}", file=sys.stderr, flush=True)
        status = 2
    os._exit(status)  # as the main command does


def _install() -> None:
    configuration = json.loads(SOLVER_CONFIGURATION.read_text(encoding="utf-8"))
    configuration["mznlib"] = str(SOLVER_CONFIGURATION.parent / configuration["mznlib"])
    program = shutil.which(configuration["executable"], path=Path(sys.argv[0]).absolute().parent)
    configuration["executable"] = program or configuration["executable"]
    path = Path.home() / ".minizinc" / "solvers" / SOLVER_CONFIGURATION.name
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps(configuration, indent=2) + "\n")
    print(f"wrote {path}", flush=True)


def _solve(options: argparse.Namespace) -> None:
    puzzle = read_model(Source.open(options.file), "flatzinc", None)
    limit = 1 if puzzle.goal else options.n or (None if options.a or options.n == 0 else 1)
    seconds = options.t / 1000 if options.t else None
    settings = settings_of({"engine": options.engine, "jobs": options.p, "time_limit": seconds})
    if puzzle.statement.caveat:
        print(f"% {puzzle.statement.caveat}")
    result = answer(puzzle, Question(listing=True, limit=limit), settings, _printer(puzzle))
    if options.s:
        print(f"%%%mzn-stat: solveTime={result.seconds}\n%%%mzn-stat-end")
    if not result.found:
        print("=====UNSATISFIABLE=====" if result.count == 0 else "=====UNKNOWN=====")
    elif result.count or result.best is not None:
        print("==========")
    sys.stdout.flush()


def _printer(puzzle: ImportedModel) -> Callable[[str], None]:
    statement = puzzle.statement
    assert isinstance(statement, FlatZinc)

    def show(text: str) -> None:
        values: dict[int, Any] = dict(zip(puzzle.variables, puzzle.parse_solution(text) or (), strict=True))
        for array, axes in statement.shown:
            items = (bool(values[at]) if at in statement.booleans else values[at] for at in array.members)
            shown = ", ".join(map(json.dumps, items))
            ranges = "".join("{}..{}, ".format(*(axis[0] if axis else (1, 0))) for axis in axes)
            print(f"{array.name} = " + (f"array{len(axes)}d({ranges}[{shown}]);" if axes else f"{shown};"))
        print("----------", flush=True)

    return show

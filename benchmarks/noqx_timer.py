"""Run by a Python that has clingo: time noqx on the boards of a JSON file, and print a line for each.

Usage: python noqx_timer.py CHECKOUT BOARDS.json SECONDS
"""

import json
import sys
import time
from pathlib import Path
from typing import Any


def main(checkout: str, boards: str, seconds: str) -> None:
    sys.path.insert(0, checkout)
    del sys.path[1]  # this folder has modules with the names of others
    clingo, manager, puzzles = (
        __import__(f"noqx.{name}", fromlist="_") for name in ("clingo", "manager", "puzzle")
    )
    clingo.Config.max_solutions_to_find, clingo.Config.time_limit = 2, float(seconds)
    for board in json.loads(Path(boards).read_text()):
        if (name := board["solver"]) not in manager.modules:
            manager.load_solver("solver", name)
        options: dict[str, Any] = {
            key: each["default"] for key, each in manager.modules[name].parameters.items()
        }
        puzzle = puzzles.Puzzle(name, "", options | board["options"])
        puzzle.row, puzzle.col = board["size"]
        for layer, marks in board["layers"].items():
            getattr(puzzle, layer).update({tuple(mark[:4]): mark[4] for mark in marks})
        start, solver = time.process_time(), clingo.ClingoSolver()
        solver.solve(manager.generate_program(puzzle))
        print(time.process_time() - start, len(solver.solution()), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Print the speed tables: python -m benchmarks [GROUP ...]"""

import argparse
import os
import platform
import shlex
import tempfile
from pathlib import Path

from benchmarks import (
    auto,
    covering,
    estimates,
    experiments,
    graphs,
    lattices,
    models,
    moves,
    peg,
    pencil,
    propagate,
    rating,
    reading,
    scale,
    sudoku,
    variants,
)
from benchmarks.measure import HEADER, Bench

GROUPS = {
    "sudoku": (HEADER, sudoku.rows),
    "variants": (HEADER, variants.rows),
    "pack": (HEADER, covering.pack_rows),
    "lattices": (HEADER, lattices.rows),
    "cover": (HEADER, covering.cover_rows),
    "peg": (HEADER, peg.rows),
    "pencil": (pencil.COLUMNS, pencil.rows),
    "models": (HEADER, models.rows),
    "propagate": (propagate.COLUMNS, propagate.rows),
    "propagate-scale": (
        ("Model", "Solutions", "One core", "Two cores", "Gain", "Peak memory"),
        propagate.scale_rows,
    ),
    "graphs": (graphs.COLUMNS, graphs.rows),
    "moves": (HEADER, moves.rows),
    "rating": (rating.COLUMNS, rating.rows),
    "auto": (auto.COLUMNS, auto.rows),
    "estimates": (estimates.COLUMNS, estimates.rows),
    "scale": (("Job", "Wall time", "CPU time", "Peak memory"), scale.size_rows),
    "cores": (("Job", "One core", "Two cores", "Gain", "In single pairs"), scale.core_rows),
    "overheads": (("Count", "With", "Without it", "With it", "Cost"), scale.overhead_rows),
    "reading": (reading.COLUMNS, reading.rows),
    "cubes": (("`cubes --model integers`", "X", "cpsat", "sat"), models.cubes_rows),
    "experiments": (experiments.COLUMNS, experiments.rows),
    "encodings": (experiments.ENCODING_COLUMNS, experiments.encoding_rows),
    "kernels": (experiments.KERNEL_COLUMNS, experiments.kernel_rows),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(GROUPS)} (default: all)")
    parser.add_argument(
        "--sets", type=Path, help=f"a folder with NAME.txt for {', '.join(sudoku.SETS)}, rated"
    )
    parser.add_argument("--variants", type=Path, help=f"a folder with {variants.KILLERS}, {variants.MIXED}")
    parser.add_argument("--tdoku", type=Path, help="tdoku's run_benchmark program")
    parser.add_argument("--schoku", type=Path, help="the schoku program")
    parser.add_argument("--iss", type=Path, help="a checkout of Interactive Sudoku Solver")
    parser.add_argument("--explainer", type=Path, help="Sukaku Explainer's jar, or its folder of classes")
    parser.add_argument("--polycube", type=Path, help="the polycube program")
    parser.add_argument("--boards", type=Path, help="pencil puzzles with one solution, a URL on each line")
    parser.add_argument(
        "--noqx", nargs=2, metavar=("PYTHON", "CHECKOUT"), help="with a Python that has clingo"
    )
    parser.add_argument("--choco", type=Path, help="a Python that has pychoco")
    parser.add_argument("--graphillion", type=Path, help="a Python that has graphillion")
    parser.add_argument("--peg-peer", type=shlex.split, help="a command that counts the English central game")
    parser.add_argument("--korf", type=Path, help="Korf's 100 boards of the 15-puzzle, one a line")
    parser.add_argument("--ida", type=Path, help="a program that reads them and prints each shortest length")
    options = vars(parser.parse_args())
    groups = options.pop("groups") or GROUPS
    if strangers := set(groups) - set(GROUPS):
        parser.error(f"unknown group {min(strangers)}")

    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as scratch:
        bench, shown = Bench(Path(scratch), **options), None
        for group in groups:
            header, rows = GROUPS[group]
            if header != shown:
                print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
                shown = header
            for row in rows(bench):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()

"""The arguments and options that several verbs share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from puzzlelab.core.errors import PuzzleError, excerpt
from puzzlelab.engines.tuning import Tuning

PUZZLE_HELP = (
    "A catalogue name, a family or its FILE.py, a file, - for standard input, or a sudoku on one line."
)

PuzzleName = Annotated[str, Argument(metavar="PUZZLE", help=PUZZLE_HELP)]
Keys = Annotated[
    list[str] | None,
    Argument(metavar="[KEY=VALUE]...", help="Describe or override the puzzle: see `puzzlelab list FAMILY`."),
]
Engine = Annotated[
    str, Option("--engine", metavar="NAME", help="auto, backtrack, cpsat, sat, sat:NAME, sweep or cover.")
]
Model = Annotated[
    str | None, Option("--model", metavar="NAME|FILE.py", help="A built-in model, or your own.")
]
Strategy = Annotated[
    str | None, Option("--strategy", metavar="NAME|FILE.py", help="A built-in search, or your own.")
]
Amo = Annotated[str | None, Option("--amo", metavar="NAME", help="The at-most-one encoding of a CNF model.")]
Cardinality = Annotated[
    str | None, Option("--cardinality", metavar="NAME", help="The cardinality encoding of a CNF model.")
]
Integers = Annotated[
    str | None,
    Option(
        "--integers", metavar="NAME", help="A CP-SAT model's integers as Booleans: direct, order or binary."
    ),
]
Params = Annotated[
    list[str] | None,
    Option("--param", metavar="NAME=VALUE", help="A parameter for CP-SAT or CaDiCaL. Repeatable."),
]
TimeLimit = Annotated[
    float | None,
    Option("--time-limit", metavar="SECONDS", help="The time allowed for each puzzle and method."),
]
Memory = Annotated[
    str | None, Option("--memory", metavar="SIZE", help="Such as 2G. Default: 70% of the machine's.")
]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", metavar="N", help="Cores to use. Default: all, if the job is big enough."),
]
CheckpointFile = Annotated[
    Path | None,
    Option("--checkpoint", metavar="FILE", help="Record finished parts here, and resume from it."),
]
Cluster = Annotated[
    str | None, Option("--cluster", metavar="local|ADDRESS", help="Run the parts on a Dask cluster.")
]
Seed = Annotated[int | None, Option("--seed", metavar="S", help="The same seed gives the same run.")]
IgnoreUnread = Annotated[
    bool, Option("--ignore-unread", help="Answer for the rules that were read, though the file shows others.")
]
At = Annotated[
    str | None,
    Option("--at", metavar="CELL", help="Where the grid starts in a sheet or CSV file, such as B2."),
]
Json = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]


def tuning(
    amo: str | None, cardinality: str | None, params: list[str] | None, integers: str | None = None
) -> Tuning:
    return Tuning(amo, cardinality, pairs_of(params), integers)


def pairs_of(params: list[str] | None) -> tuple[tuple[str, str], ...]:
    pairs = []
    for word in params or []:
        name, equals, value = word.partition("=")
        if not equals:
            raise PuzzleError(f"--param takes NAME=VALUE, not {excerpt(word)}")
        pairs.append((name, value))
    return tuple(pairs)

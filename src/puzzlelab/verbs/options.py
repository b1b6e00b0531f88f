"""The options that several verbs share. Each is defined here once, for Python and for the command line."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

from puzzlelab.core.model import SolverOptions
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.processes import join_command
from puzzlelab.runtime.settings import Limits, Settings


@dataclass(frozen=True)
class Option:
    """How an argument appears on the command line."""

    help: str
    metavar: str | None = None
    flags: tuple[str, ...] = ()
    """By default its name, with hyphens."""
    default: Any = None
    """For a member of a group below, which cannot have a default of its own."""


Described = Puzzle[Any] | type[Puzzle[Any]] | str | Path
"""A puzzle, a class to go with `keys`, or anything that the command line takes for a puzzle."""
File = str | Path

PUZZLE = Option(
    "A catalogue name, a family or its FILE.py, a puzzle's or model's file, - for standard input, or a link.",
    "PUZZLE",
)
FAMILY = Option("A family's name, or its FILE.py.", "FAMILY")
ENGINE = Option("auto, backtrack, cpsat, sat, sat:NAME, sweep, cover or propagate.", "NAME", default="auto")
MODEL = Option("One of the family's models, or your own.", "NAME|FILE.py")
STRATEGY = Option("One of the family's searches, or your own.", "NAME|FILE.py")
AMO = Option("The at-most-one encoding of a CNF model.", "NAME")
CARDINALITY = Option("The cardinality encoding of a CNF model.", "NAME")
INTEGERS = Option("A CP-SAT model's integers as Booleans: direct, order or binary.", "NAME")
GRAPHS = Option("The encoding of loops and connectivity: cuts, circuit, ranks or layers.", "NAME")
RANDOM = Option("Try N generated puzzles of the family.", "N")
SOLVER = Option("Your program, run with no shell. It may hold {file}, {puzzle} or {KEY}.", "CMD")

PuzzleArgument = Annotated[Described, PUZZLE]
Keys = Annotated[
    Mapping[str, Any] | None,
    Option("Describe or override the puzzle: see `puzzlelab list FAMILY`.", "[KEY=VALUE]..."),
]
Engine = Annotated[str, ENGINE]
Model = Annotated[File | None, MODEL]
Params = Annotated[
    Mapping[str, Any] | None,
    Option("A parameter for CP-SAT or CaDiCaL. Repeatable.", "NAME=VALUE", ("--param",)),
]
Limit = Annotated[int | None, Option("Stop once N solutions are found.", "N")]
Seed = Annotated[int | None, Option("The same seed gives the same run.", "S")]
Prints = Annotated[Literal["one", "all", "count"] | None, Option("What the solver prints.", "one|all|count")]
UpToSymmetry = Annotated[
    bool, Option("Solutions that are rotations or reflections of each other are one class.", default=False)
]
UpToRotation = Annotated[bool, Option("The same for rotations alone.")]
Jobs = Annotated[int | None, Option("Cores to use. Default: all, if the job is big.", "N", ("--jobs", "-j"))]


def output_option(what: str) -> Option:
    return Option(what, "FILE", ("--output", "-o"))


class LimitOptions(TypedDict, total=False):
    time_limit: Annotated[float | None, Option("The time allowed for each puzzle and method.", "SECONDS")]
    memory: Annotated[str | float | None, Option("Such as 2G. Default: 70% of the machine's.", "SIZE")]


class PuzzleOptions(LimitOptions, total=False):
    """Of every verb that reads a puzzle."""

    keys: Keys
    file: File | None
    """For the family that `puzzle` names to read. On the command line it stands among the keys."""
    data: Sequence[File] | None
    """The data files of a MiniZinc model. On the command line they stand among the keys too."""
    decisions: Annotated[
        str | None, Option("Count over these variables of another tool's model, such as 'q*,slack'.", "NAMES")
    ]
    at: Annotated[str | None, Option("The cell where the grid starts in a sheet, such as B2.", "CELL")]
    ignore_unread: Annotated[
        bool, Option("Answer for the rules that were read, though the file has others.", default=False)
    ]


class MethodOptions(TypedDict, total=False):
    engine: Engine
    model: Model
    strategy: Annotated[File | None, STRATEGY]


class EncodingOptions(TypedDict, total=False):
    amo: Annotated[str | None, AMO]
    cardinality: Annotated[str | None, CARDINALITY]
    integers: Annotated[str | None, INTEGERS]
    graphs: Annotated[str | None, GRAPHS]


class RunOptions(PuzzleOptions, MethodOptions, EncodingOptions, total=False):
    params: Params
    jobs: Jobs


class LongRunOptions(RunOptions, total=False):
    checkpoint: Annotated[File | None, Option("Record finished parts here, and resume from it.", "FILE")]
    cluster: Annotated[str | None, Option("Run the parts on a Dask cluster.", "local|ADDRESS")]


class ProgramOptions(TypedDict, total=False):
    """How a user's solver reads and prints."""

    rows: Annotated[bool, Option("Send a sudoku, or a cover's matrix of 0 and 1, in rows.", default=False)]
    blank: Annotated[str | int | None, Option("A sudoku's blank, such as 0. Default: a dot.", "MARK")]
    separator: Annotated[str | None, Option("Put this between the cells of a grid.", "TEXT")]
    header: Annotated[
        str | None, Option("A line before the grid. {rows} and {columns} give its size.", "TEXT")
    ]
    dlx: Annotated[bool, Option("Send a cover puzzle in Knuth's DLX text.", default=False)]
    batch: Annotated[bool, Option("One process gets all the puzzles, one a line.", default=False)]
    any_status: Annotated[bool, Option("The solver's exit status means nothing.", default=False)]
    no_solution_status: Annotated[int | None, Option("An exit status that means no solution.", "N")]
    up_to_symmetry: UpToSymmetry
    shift: Annotated[
        int, Option("Add N to each number of a solution: 1 if it numbers from 0.", "N", default=0)
    ]


def limits_of(options: Mapping[str, Any]) -> Limits:
    return Limits.of(options.get("time_limit"), options.get("memory"))


def param_pairs(params: Mapping[str, Any] | None) -> tuple[tuple[str, str], ...]:
    """A list stands for a name that is given several times."""
    listed = {name: v if isinstance(v, list | tuple) else [v] for name, v in (params or {}).items()}
    return tuple((name, str(value)) for name, values in listed.items() for value in values)


def settings_of(options: Mapping[str, Any], **others: Any) -> Settings:
    given = {**options, **others}
    encodings = {name: given.get(name) for name in EncodingOptions.__annotations__}
    return Settings(
        engine=given.get("engine") or "auto",
        model=given.get("model"),
        strategy=given.get("strategy"),
        solver_options=SolverOptions(params=param_pairs(given.get("params")), **encodings),
        limits=limits_of(given),
        jobs=given.get("jobs"),
        checkpoint=Path(given["checkpoint"]) if given.get("checkpoint") else None,
        cluster=given.get("cluster"),
        on_progress=given.get("on_progress"),
    )


# Back to a command line, for a report that says how to repeat a run


def puzzle_words(puzzle: Described, options: Mapping[str, Any]) -> list[str]:
    """The puzzle as it is typed after a verb."""
    keys = {**(puzzle.to_keys() if isinstance(puzzle, Puzzle) else {}), **(options.get("keys") or {})}
    name = puzzle if isinstance(puzzle, str | Path) else puzzle.family
    files = [name, *filter(None, [options.get("file")]), *(options.get("data") or ())]
    return [*map(str, files), *(f"{key}={_typed(value)}" for key, value in keys.items())]


def option_words(options: Mapping[str, Any]) -> list[str]:
    words = [word for pair in param_pairs(options.get("params")) for word in ("--param", "=".join(pair))]
    for name, given in options.items():
        is_unset = given is None or given is False or (name, given) == ("shift", 0)
        if is_unset or name in ("keys", "file", "data", "params"):
            continue
        for value in given if isinstance(given, list | tuple) else [given]:
            typed = join_command(value) if name == "solver" and isinstance(value, list) else _typed(value)
            words += [f"--{name.replace('_', '-')}", *[typed] * (value is not True)]
    return words


def command_line(verb: str, puzzle: Described, options: Mapping[str, Any]) -> str:
    return join_command(["puzzlelab", verb, *puzzle_words(puzzle, options), *option_words(options)])


def _typed(value: Any) -> str:
    if isinstance(value, range) and value.step == 1:
        return f"{value.start}..{value.stop - 1}"
    return json.dumps(value, default=list) if isinstance(value, list | tuple | dict | bool) else str(value)

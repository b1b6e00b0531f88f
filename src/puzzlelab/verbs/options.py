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
    "A name from `puzzlelab list`, your own family's FILE.py, a file of puzzles (- for standard input), "
    "a link, or another tool's model.",
    "PUZZLE",
)
FAMILY = Option("A family's name, or its FILE.py.", "FAMILY")
ENGINE = Option(
    "backtrack runs a search. cpsat, sat, sat:SOLVER, propagate, sweep and cover run a model. auto chooses.",
    "NAME",
    default="auto",
)
MODEL = Option("A model that `puzzlelab list FAMILY` shows, or your own.", "NAME|FILE.py")
STRATEGY = Option("A search that `puzzlelab list FAMILY` shows, or your own.", "NAME|FILE.py")
AMO = Option('How CNF states "at most one", such as pairwise, ladder or seqcounter.', "NAME")
CARDINALITY = Option('How CNF states "at most k", such as seqcounter or totalizer.', "NAME")
INTEGERS = Option("How a CP-SAT model's integers become Booleans: direct, order or binary.", "NAME")
GRAPHS = Option("How loops and connected groups are stated: cuts, circuit, ranks or layers.", "NAME")
RANDOM = Option("Try N generated puzzles of the family.", "N")
SOLVER = Option(
    "The command that runs your program, with no shell. To pass the puzzle as an argument, write {puzzle}, "
    "{file} for a file that holds it, or {KEY} for one key.",
    "CMD",
)

PuzzleArgument = Annotated[Described, PUZZLE]
Keys = Annotated[
    Mapping[str, Any] | None,
    Option("The puzzle's keys, such as n=8. `puzzlelab list FAMILY` shows them.", "[KEY=VALUE]..."),
]
Model = Annotated[File | None, MODEL]
Params = Annotated[
    Mapping[str, Any] | None,
    Option("Pass a parameter to the engine's solver. It may be repeated.", "NAME=VALUE", ("--param",)),
]
Limit = Annotated[int | None, Option("Stop once N solutions are found.", "N")]
Seed = Annotated[int | None, Option("Seed the random choices, so that a run can be repeated.", "S")]
UpToSymmetry = Annotated[
    bool, Option("Treat the rotations and reflections of a solution as one.", default=False)
]
UpToRotation = Annotated[bool, Option("Treat only the rotations of a solution as one.")]
Jobs = Annotated[
    int | None, Option("Use N cores. By default, long work uses them all.", "N", ("--jobs", "-j"))
]


def output_option(what: str) -> Option:
    return Option(what, "FILE", ("--output", "-o"))


class LimitOptions(TypedDict, total=False):
    time_limit: Annotated[
        float | None, Option("The time allowed for each puzzle and each method.", "SECONDS")
    ]
    memory: Annotated[
        str | float | None,
        Option("The memory allowed, such as 2G. By default, 70% of the machine's.", "SIZE"),
    ]


class PuzzleOptions(LimitOptions, total=False):
    """Of every verb that reads a puzzle."""

    keys: Keys
    file: File | None
    """For the family that `puzzle` names to read. On the command line it stands among the keys."""
    data: Sequence[File] | None
    """The data files of a MiniZinc model. On the command line they stand among the keys too."""
    decisions: Annotated[
        str | None,
        Option(
            "In another tool's model: the variables that make up a solution, such as 'q*,slack'.", "NAMES"
        ),
    ]
    at: Annotated[str | None, Option("In a spreadsheet: the cell where the grid starts, such as B2.", "CELL")]
    ignore_unread: Annotated[
        bool,
        Option(
            "Answer even if the file has rules that puzzlelab cannot read, and leave those out.",
            default=False,
        ),
    ]


class MethodOptions(TypedDict, total=False):
    engine: Annotated[str, ENGINE]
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
    checkpoint: Annotated[
        File | None,
        Option("Save the progress of a count or a batch in this file, and resume from it.", "FILE"),
    ]
    cluster: Annotated[str | None, Option("Share a count or a batch out on a Dask cluster.", "local|ADDRESS")]


class ProgramOptions(TypedDict, total=False):
    """How a user's solver reads and prints."""

    rows: Annotated[
        bool, Option("It reads a sudoku, or an exact cover's 0/1 matrix, one row a line.", default=False)
    ]
    blank: Annotated[
        str | int | None, Option("It reads this for a sudoku's empty cell, such as 0, and not a dot.", "MARK")
    ]
    separator: Annotated[str | None, Option("It reads this between the cells of a grid.", "TEXT")]
    header: Annotated[
        str | None,
        Option("It reads this line before the grid. {rows} and {columns} stand for the size.", "TEXT"),
    ]
    dlx: Annotated[bool, Option("It reads an exact cover as Knuth's DLX text.", default=False)]
    batch: Annotated[bool, Option("It reads many puzzles in one run, one a line.", default=False)]
    any_status: Annotated[bool, Option("Its exit status means nothing.", default=False)]
    no_solution_status: Annotated[int | None, Option("It exits with status N if there is no solution.", "N")]
    up_to_symmetry: Annotated[
        bool, Option("It treats the rotations and reflections of a solution as one.", default=False)
    ]
    prints: Annotated[
        Literal["one", "all", "count"] | None,
        Option("It prints one solution, all of them, or their number.", "one|all|count"),
    ]
    shift: Annotated[
        int, Option("Add N to each number in its solutions: 1 if it numbers from 0.", "N", default=0)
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

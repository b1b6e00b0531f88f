"""The words that running a solver and judging it have in common."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, Protocol, get_args

from puzzlelab.core.answers import Layout, Line
from puzzlelab.core.discovery import family_of
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import PuzzleError, unknown
from puzzlelab.system import resident_memory, safe_memory

Prints = Literal["one", "all", "count"]


@dataclass(frozen=True, kw_only=True)
class Conventions:
    prints: Prints = "one"
    layout: Layout = field(default_factory=Layout)
    batch: bool = False
    any_status: bool = False
    no_solution_status: int | None = None
    up_to_symmetry: bool = False
    shift: int = 0
    """What is added to each number of a solution before it is read."""

    def __post_init__(self) -> None:
        if self.prints not in get_args(Prints):
            raise unknown("--prints value", str(self.prints), get_args(Prints))
        if self.no_solution_status is not None and not 0 < self.no_solution_status < 256:
            raise PuzzleError(f"--no-solution-status is from 1 to 255, not {self.no_solution_status}")
        if self.layout.blank == "":
            raise PuzzleError("--blank takes a mark, such as 0")

    def written(self, puzzle: Puzzle[Any]) -> str:
        return family_of(puzzle).answers.written(puzzle, self.layout)

    def allows_status(self, status: int) -> bool:
        return self.any_status or status in (0, self.no_solution_status)

    def options(self) -> dict[str, Any]:
        """The options that ask for these conventions, apart from the defaults."""
        given, defaults = (
            {**vars(each.layout), **vars(each), "layout": None} for each in (self, Conventions())
        )
        return {name: value for name, value in given.items() if value != defaults[name]}


def conventions_of(options: Mapping[str, Any]) -> Conventions:
    given = {name: value for name, value in options.items() if value is not None}
    if "blank" in given:
        given["blank"] = str(given["blank"])

    def members(kind: type) -> dict[str, Any]:
        return {each.name: given[each.name] for each in fields(kind) if each.name in given}

    return Conventions(layout=Layout(**members(Layout)), **members(Conventions))


Fault = Literal[
    "crash", "hang", "flood", "illegal", "suboptimal", "repeated", "no-answer", "missing", "wrong-count"
]
"""Scripts depend on these names. Where a case shows several, the first in this order is its fault."""

MOST_EXAMPLES = 10
OUT_OF_MEMORY = "MemoryError"

TIMING = re.compile(
    r"(?:time|elapsed|took)\D{0,12}\d[\d.:e-]*|(?<![\d.])[\d.]+ ?(?:[mµun]?s|m?sec\w*|milli\w+|秒)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Mishap:
    """How a run ended, if not well."""

    fault: Fault
    message: str
    cause: str = ""
    """The exit status, signal or exception: two crashes are alike only if this is."""
    last_words: str = ""
    """The end of standard error, or a traceback."""

    @property
    def shortage(self) -> str | None:
        """The message, if the solver ran out of room, as a right one may on a hard case."""
        return self.message if self.fault == "flood" or self.cause == OUT_OF_MEMORY else None

    @property
    def is_exhaustion(self) -> bool:
        return self.fault == "hang" or self.shortage is not None


@dataclass(frozen=True)
class Output:
    lines: Sequence[str] = ()
    mishap: Mishap | None = None
    """Set if the run was cut short. What an exit status means depends on the conventions."""
    status: int = 0
    last_words: str = ""
    """The end of standard error."""
    left_input_unread: bool = False
    seconds: float = 0.0

    @cached_property
    def fingerprint(self) -> int:
        """Equal for runs that end alike and print the same lines, in any order and whatever their timings."""
        ending = (self.mishap.fault, self.mishap.cause) if self.mishap else self.status
        return hash((ending, sum(hash(TIMING.sub("", line)) for line in self.lines)))


class Solver(Protocol):
    def run(
        self, puzzles: Sequence[Puzzle[Any]], conventions: Conventions, seconds: float, most_bytes: int
    ) -> Output:
        """Give the solver these puzzles at once, and stop it if it passes either limit."""

    def close(self) -> None:
        """End whatever is kept running between runs."""


@dataclass
class Verdict:
    """What is wrong with one answer."""

    totals: Counter[Fault] = field(default_factory=Counter)
    examples: list[tuple[Fault, str]] = field(default_factory=list)
    mishap: Mishap | None = None
    doubt: str | None = None
    """Why the answer could not be judged in full."""
    other_reading: str | None = None
    """How a line could be read otherwise, in which case no fault is certain."""
    has_answer: bool = False
    """Whether any line was an attempt at one."""
    denial: str | None = None
    """A line that says there is no solution."""
    skipped: int = 0
    first_skipped: str | None = None
    claimed: int | None = None
    """The count that it gave."""
    legal: int = 0
    """How many different legal solutions it gave."""
    lines: list[Line] | None = None
    """What was judged, so that it can be judged again as something else; None if that is too much to keep."""
    output: Output | None = None
    """The run, if the puzzle had one to itself."""
    batch: Sequence[Puzzle[Any]] = ()
    """If the puzzle passes alone: a batch that holds it, and that the solver fails."""

    @property
    def fault(self) -> Fault | None:
        return next((fault for fault in get_args(Fault) if self.totals[fault]), None)

    @property
    def signature(self) -> tuple[Fault | None, str]:
        """Equal for two answers that fail in the same way."""
        return self.fault, self.mishap.cause if self.mishap else ""

    def add(self, fault: Fault, message: str) -> None:
        self.totals[fault] += 1
        if self.totals[fault] <= MOST_EXAMPLES:
            self.examples.append((fault, message))

    def skip(self, text: str) -> None:
        self.skipped += 1
        self.first_skipped = self.first_skipped or text

    def details(self) -> list[str]:
        lines = []
        for fault in get_args(Fault):
            shown = [f"{fault}: {message}" for kind, message in self.examples if kind == fault]
            lines += shown
            if more := self.totals[fault] - len(shown):
                lines.append(f"{fault}: and {more:,} more")
        return lines


def hang(seconds: float) -> Mishap:
    return Mishap("hang", f"it was still running at the time limit of {seconds:g} s")


def flood(most_bytes: int, where: str) -> Mishap:
    return Mishap("flood", f"it wrote over {most_bytes >> 20} MB to {where}")


def out_of_memory() -> Mishap:
    return Mishap("crash", f"it was stopped for holding over {safe_memory() >> 20:,} MB", OUT_OF_MEMORY)


def watch_memory(process_id: int) -> None:
    if resident_memory(process_id) > safe_memory():
        raise MemoryError

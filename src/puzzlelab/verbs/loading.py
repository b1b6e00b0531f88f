"""From the PUZZLE argument and its keys to puzzles."""

import difflib
import os
import re
import time
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from puzzlelab import imported
from puzzlelab.catalogue import catalogue
from puzzlelab.core.code import SourceFile, is_python_file, is_script
from puzzlelab.core.discovery import family_in, family_of
from puzzlelab.core.entries import Block, Entry, one_by_one
from puzzlelab.core.family import Family
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question
from puzzlelab.errors import PuzzleError, excerpt, unknown
from puzzlelab.families import FAMILY_NAMES, MARKS, READERS, SUFFIXES, family_named, names_a_family
from puzzlelab.io.source import Source
from puzzlelab.runtime.answer import answer
from puzzlelab.runtime.jobs import within
from puzzlelab.runtime.settings import Limits, Settings
from puzzlelab.verbs.puzzle_files import (
    keyed_entries,
    language_of,
    linked_entries,
    linked_entry,
    model_entry,
    script_entries,
    toml_entry,
)

_LEAST_SECONDS = 0.5
"""A tiny limit may be meant for each of a file's many puzzles, and must let the file be opened."""


@dataclass(frozen=True)
class Reading:
    """What the user says about a file that cannot be answered as it stands."""

    ignore_unread: bool = False
    """Answer for the rules that were read, although the file names or draws others."""
    at: str | None = None
    """The cell where the grid starts, such as B2."""
    decisions: str | None = None
    """The names of the variables that make up a solution of another tool's model."""
    data: tuple[str, ...] = ()
    """The data files of a MiniZinc model."""


@dataclass(frozen=True)
class Input:
    """One puzzle or a stream of them."""

    items: Iterator[Entry | Block]
    single: Entry | None
    """The puzzle, if there is exactly one."""
    source: Source | None = None
    seconds: float = 0.0
    """The time that it took to read a single puzzle, which counts towards the time limit."""

    @classmethod
    def of(cls, entry: Entry, source: Source | None = None) -> "Input":
        return cls(iter([entry]), entry, source)

    @property
    def path(self) -> Path | None:
        return self.source.path if self.source else None

    def share_read(self) -> float | None:
        return self.source.share_read() if self.source else None

    def entries(self) -> Iterator[Entry]:
        return one_by_one(self.items)

    def only(self, verb: str) -> Entry:
        if self.single is None:
            raise PuzzleError(
                f"{self.source and self.source.name} holds several puzzles, and {verb} takes one"
            )
        return self.single


def read_as(options: Mapping[str, Any]) -> Reading:
    data = tuple(map(str, options.get("data") or ()))
    return Reading(bool(options.get("ignore_unread")), options.get("at"), options.get("decisions"), data)


def with_decisions(puzzle: Puzzle[Any], decisions: str | None) -> Puzzle[Any]:
    if decisions is None:
        return puzzle
    if puzzle.family != imported.FAMILY_NAME:
        raise PuzzleError(f"--decisions is for another tool's model, and this is a {puzzle.family} puzzle")
    return puzzle.with_keys(decisions=decisions)


def open_family(name: object, limits: Limits | None = None) -> Family[Any, Any]:
    """The family with this name, or in this Python file. Only here does naming a file run it."""
    if isinstance(name, type) and issubclass(name, Puzzle):
        return family_of(name)
    if not isinstance(name, str | Path):
        raise PuzzleError("this takes a family: its name, its file or its class")
    if not is_python_file(name):
        return family_named(str(name))
    if not os.path.exists(name):  # noqa: PTH110 - unlike Path, it accepts a name that is too long
        raise PuzzleError(f"{str(name)[:200]}: no such file{_nearest_file(str(name))}")
    if is_script(name):
        raise PuzzleError(f"{name}: a family's file has one subclass of puzzlelab.Puzzle, and this has none")
    file = SourceFile.read(name)
    return within(limits or Limits(), lambda: family_in(file), f"running {name}")


def open_input(
    name: str | type[Puzzle[Any]],
    keys: Mapping[str, Any],
    file: str | None = None,
    limits: Limits | None = None,
    reading: Reading | None = None,
) -> Input:
    """`name` is a family, a catalogue name, a file, `-`, or a puzzle on one line, tried in that order."""
    limits, reading, start = limits or Limits(), reading or Reading(), time.monotonic()
    if is_script(name):
        parameters = [*keys, *filter(None, [file, reading.at]), *reading.data]
        entries = script_entries(str(name), parameters, reading.decisions, limits)
        single = entries[0] if len(entries) == 1 else None
        return Input(iter(entries), single, Source.open(str(name)), time.monotonic() - start)
    family = open_family(name, limits) if isinstance(name, type) or names_a_family(name) else None
    name = name if isinstance(name, str) else name.family
    read = partial(_read, name, keys, file, family, reading, limits)
    description = "reading the keys" if family and file is None else f"reading {(file or name)[:200]}"
    if is_python_file(name):  # a user's code may wait as well as work
        opened = within(limits.less(time.monotonic() - start), read, description)
        seconds = time.monotonic() - start
    else:
        # Imports, and waiting for a program that is still writing the input, do not count.
        patient = replace(limits, seconds=limits.seconds and max(limits.seconds, _LEAST_SECONDS))
        clock = Monitor()
        opened, seconds = within(patient, read, description, by_work=clock), clock.worked
    if reading.at is not None and opened.source is None:
        raise PuzzleError("--at is for a sudoku in a workbook or a CSV file")
    opened = replace(opened, seconds=seconds)
    return opened if reading.ignore_unread else _judged(opened, limits)


def _judged(opened: Input, limits: Limits) -> Input:
    if opened.single is None:
        items = (judged(item, limits) if isinstance(item, Entry) else item for item in opened.items)
        return replace(opened, items=items)
    start = time.monotonic()
    entry = judged(opened.single, limits.less(opened.seconds))
    return replace(Input.of(entry, opened.source), seconds=opened.seconds + time.monotonic() - start)


def _read(
    name: str,
    keys: Mapping[str, Any],
    file: str | None,
    family: Family[Any, Any] | None,
    reading: Reading,
    limits: Limits,
) -> Input:
    is_file = not family and name not in catalogue() and (name == "-" or os.path.exists(name))  # noqa: PTH110
    source = Source.open(name) if is_file else None
    if source and reading.at is None and language_of(source):
        data = [*filter(None, [file]), *reading.data]
        return Input.of(model_entry(source, keys, data, reading.decisions, limits), source)
    opened = _read_puzzles(name, keys, file, family, source, reading.at) if not reading.data else None
    if opened is None:
        cause = "it is data for a .mzn model, which goes first" if is_file or family else "no such file"
        raise PuzzleError(f"{reading.data[0] if is_file or family else name[:200]}: {cause}")
    if reading.decisions is None:
        return opened
    entry = opened.only("--decisions")
    return Input.of(Entry(entry.place, with_decisions(entry.puzzle, reading.decisions)), opened.source)


def _read_puzzles(
    name: str,
    keys: Mapping[str, Any],
    file: str | None,
    family: Family[Any, Any] | None,
    source: Source | None,
    at: str | None,
) -> Input:
    if family:
        is_typed = file is not None and not os.path.exists(file)  # noqa: PTH110
        if file and is_typed and (entry := linked_entry(file, keys, family) or family.inline(file, keys)):
            return Input.of(entry)
        if file is not None:
            return _from_file(Source.open(file), keys, family, at)
        return Input.of(Entry(name, family.puzzle(**keys)))
    if file is not None:
        raise PuzzleError(f"{excerpt(file)} is not KEY=VALUE")
    if path := catalogue().get(name):
        return Input.of(toml_entry(name, path.read_text(encoding="utf-8"), keys, None))
    if source:
        return _from_file(source, keys, None, at)
    if entry := typed_puzzle(name, keys):
        return Input.of(entry)
    if re.search(r"[./\\]", name):
        raise PuzzleError(f"{name[:200]}: no such file{_nearest_file(name)}")
    raise unknown("puzzle, family or file", name, [*catalogue(), *FAMILY_NAMES])


def _nearest_file(name: str) -> str:
    path = Path(name)
    try:
        others = [other.name for other in islice(path.parent.iterdir(), 2000)]
    except (OSError, ValueError):
        return ""
    near = difflib.get_close_matches(path.name[:200], others, n=1, cutoff=0.8)
    return f"; did you mean {str(path.parent / near[0])!r}?" if near else ""


def _from_file(
    source: Source, keys: Mapping[str, Any], family: Family[Any, Any] | None, at: str | None
) -> Input:
    items = items_in(source, keys, family, at)
    first = list(islice(items, 2))
    entries = list(islice(one_by_one(iter(first)), 2))
    if not entries:
        raise PuzzleError(f"{source.name}: it holds no puzzle")
    return Input.of(entries[0], source) if len(entries) == 1 else Input(chain(first, items), None, source)


# Which format a file has, and so which family reads it

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
_TABLE_READERS = ("cover", "sudoku")
"""Only these are asked about a table, since importing every family takes longer than reading most files."""


def items_in(
    source: Source, keys: Mapping[str, Any], family: Family[Any, Any] | None, at: str | None
) -> Iterator[Entry | Block]:
    """The puzzles of a file. `family` is the one that the user named, if any."""
    if (entries := keyed_entries(source, keys, family)) is not None:
        if at is not None:
            raise PuzzleError(f"{source.name}: --at is for a sudoku in a workbook or a CSV file")
        return entries
    if at is None and (entries := linked_entries(source, keys, family)) is not None:
        return entries
    family = family or _family_that_reads(source)
    return family.read(source, keys) if at is None else family.read_at(source, keys, at)


def typed_puzzle(text: str, keys: Mapping[str, Any]) -> Entry | None:
    """A puzzle given as one word, such as a sudoku on one line."""
    if entry := linked_entry(text, keys, None):
        return entry
    for family in map(family_named, READERS):
        if entry := family.inline(text, keys):
            return entry
    return None


def _family_that_reads(source: Source) -> Family[Any, Any]:
    if source.suffix in SUFFIXES:
        return family_named(SUFFIXES[source.suffix])
    for mark, name in MARKS.items():
        if mark in source.head_text[:2000]:
            return family_named(name)
    is_table = source.suffix in _TABLE_SUFFIXES
    for family in () if is_table else map(family_named, READERS):
        if source.suffix in family.suffixes:
            return family
    for family in map(family_named, _TABLE_READERS if is_table else reversed(READERS)):
        if doubt := family.doubt(source):
            raise PuzzleError(f"{source.name}: {doubt}")
        if family.recognises(source):
            return family
    if source.unreadable:
        raise PuzzleError(f"{source.name}: it is {source.unreadable}")
    raise PuzzleError(
        f"{source.name}: it holds no puzzle in a known format; with its family's name before it, such as"
        " sudoku or cover, that family's reader says what is wrong"
    )


# Rules that a file shows, and that were not read


def judged(entry: Entry, limits: Limits) -> Entry:
    """The entry itself, or one with an error in place of its puzzle."""
    if not entry.unread or isinstance(entry.content, PuzzleError):
        return entry
    features = entry.content.features()
    unread = [sign for sign in entry.unread if features.isdisjoint(sign.supplied_by)]
    if not unread:
        return entry
    certain = [sign for sign in unread if not sign.may_be_harmless]
    cause = "; ".join(dict.fromkeys(sign.cause for sign in certain or unread))
    if not certain:
        stored = next((sign.solution for sign in unread if sign.solution), None)
        if not (doubt := _doubt(entry.content, stored, limits)):
            warnings.warn(
                f"{entry.place}: {cause}; the rules that were read leave one solution", stacklevel=2
            )
            return entry
        cause = f"{cause}; {doubt}"
    return replace(entry, content=PuzzleError(f"{cause}; --ignore-unread answers for what was read"))


def _doubt(puzzle: Puzzle[Any], stored: str | None, limits: Limits) -> str | None:
    """Why the rules that were read may not be all, or None if they settle the solution."""
    result = answer(
        puzzle, Question(listing=True, limit=2), Settings(limits=limits), cold=True
    ).unless_interrupted()
    if result.count is None and result.found < 2:
        return f"the search for a single solution is unfinished ({result.status})"
    if result.found != 1:
        return f"the rules that were read leave {'several solutions' if result.found else 'no solution'}"
    (found,) = result.solutions
    if stored and (
        len(stored) != len(found) or any(a not in (".", b) for a, b in zip(stored, found, strict=True))
    ):
        return "the rules that were read lead to another solution than the stored one"
    return None

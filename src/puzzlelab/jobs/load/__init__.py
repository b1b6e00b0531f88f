"""From the PUZZLE argument and its keys to puzzles."""

import difflib
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from puzzlelab.catalogue import catalogue
from puzzlelab.core.code import SourceFile, is_python_file
from puzzlelab.core.entries import Block, Entry, one_by_one
from puzzlelab.core.errors import PuzzleError, excerpt, unknown
from puzzlelab.core.family import Family
from puzzlelab.core.source import Source
from puzzlelab.families import KNOWN_NAMES, family_in, family_named, names_a_family
from puzzlelab.jobs.load.clock import read_within
from puzzlelab.jobs.load.formats import items_in, typed_puzzle
from puzzlelab.jobs.load.keyed import toml_entry
from puzzlelab.jobs.load.unread import judged
from puzzlelab.jobs.settings import Limits
from puzzlelab.jobs.supervise import within


@dataclass(frozen=True)
class Reading:
    """What the user says about a file that cannot be answered as it stands."""

    ignore_unread: bool = False
    """Answer for the rules that were read, although the file names or draws others."""
    at: str | None = None
    """The cell where the grid starts, such as B2."""


@dataclass(frozen=True)
class Input:
    """One puzzle or a stream of them."""

    items: Iterator[Entry | Block]
    single: Entry | None
    """The puzzle, if there is exactly one."""
    source: Source | None = None
    seconds: float = 0.0
    """The time that it took to read a single puzzle, which counts towards the time limit."""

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


def split_words(words: Sequence[str]) -> tuple[dict[str, str], str | None]:
    """The KEY=VALUE words, and a file named among them, as in `cover -`."""
    keys: dict[str, str] = {}
    file = None
    for word in words:
        key, equals, value = word.partition("=")
        if equals and key in keys:
            raise PuzzleError(f"the key {excerpt(key)} is given twice")
        if equals:
            keys[key] = value
        elif file is None:
            file = word
        else:
            raise PuzzleError(f"{excerpt(word)} is not KEY=VALUE")
    return keys, file


def open_family(name: str | Path, limits: Limits | None = None) -> Family[Any, Any]:
    """The family with this name, or in this Python file. Only here does naming a file run it."""
    if not is_python_file(name):
        return family_named(str(name))
    if not os.path.exists(name):  # noqa: PTH110 - unlike Path, it accepts a name that is too long
        raise PuzzleError(f"{str(name)[:200]}: no such file{_nearest_file(str(name))}")
    file = SourceFile.read(name)
    return within(limits or Limits(), lambda: family_in(file), f"running {name}")


def open_input(
    name: str,
    keys: Mapping[str, Any],
    file: str | None = None,
    limits: Limits | None = None,
    reading: Reading | None = None,
) -> Input:
    """`name` is a family, a catalogue name, a file, `-`, or a puzzle on one line, tried in that order."""
    limits, reading, start = limits or Limits(), reading or Reading(), time.monotonic()
    family = open_family(name, limits) if names_a_family(name) else None
    read = partial(_read, name, keys, file, family, reading.at)
    description = "reading the keys" if family and file is None else f"reading {(file or name)[:200]}"
    if is_python_file(name):  # a user's code may wait as well as work
        opened = within(limits.less(time.monotonic() - start), read, description)
        seconds = time.monotonic() - start
    else:
        opened, seconds = read_within(limits, read, description)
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
    return replace(_one(entry, opened.source), seconds=opened.seconds + time.monotonic() - start)


def _read(
    name: str, keys: Mapping[str, Any], file: str | None, family: Family[Any, Any] | None, at: str | None
) -> Input:
    if family:
        if file is not None:
            return _from_file(Source.open(file), keys, family, at)
        return _one(Entry(name, family.puzzle(**keys)))
    if file is not None:
        raise PuzzleError(f"{excerpt(file)} is not KEY=VALUE")
    if path := catalogue().get(name):
        return _one(toml_entry(name, path.read_text(encoding="utf-8"), keys, None))
    if name == "-" or os.path.exists(name):  # noqa: PTH110
        return _from_file(Source.open(name), keys, None, at)
    if entry := typed_puzzle(name, keys):
        return _one(entry)
    if re.search(r"[./\\]", name):
        raise PuzzleError(f"{name[:200]}: no such file{_nearest_file(name)}")
    raise unknown("puzzle, family or file", name, [*catalogue(), *KNOWN_NAMES])


def _one(entry: Entry, source: Source | None = None) -> Input:
    return Input(iter([entry]), entry, source)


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
    return _one(entries[0], source) if len(entries) == 1 else Input(chain(first, items), None, source)

"""Which format a file has, and so which family reads it."""

from collections.abc import Iterator, Mapping
from typing import Any

from puzzlelab.core.entries import Block, Entry
from puzzlelab.core.errors import PuzzleError
from puzzlelab.core.family import Family
from puzzlelab.core.source import Source
from puzzlelab.families import FAMILY_NAMES, GALLERY_SUFFIXES, family_named
from puzzlelab.jobs.load.keyed import keyed_entries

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
    files = (family or _family_that_reads(source)).files
    return files.read(source, keys) if at is None else files.read_at(source, keys, at)


def typed_puzzle(text: str, keys: Mapping[str, Any]) -> Entry | None:
    """A puzzle given as one word, such as a sudoku on one line."""
    for family in _families_by_likelihood():
        if entry := family.files.inline(text, keys):
            return entry
    return None


def _families_by_likelihood() -> Iterator[Family[Any, Any]]:
    # Sudoku is the usual answer, and each family that is asked has to be imported.
    return map(family_named, reversed(FAMILY_NAMES))


def _family_that_reads(source: Source) -> Family[Any, Any]:
    if source.suffix in GALLERY_SUFFIXES:
        return family_named(GALLERY_SUFFIXES[source.suffix])
    is_table = source.suffix in _TABLE_SUFFIXES
    for family in () if is_table else _families_by_likelihood():
        if source.suffix in family.files.suffixes:
            return family
    for family in map(family_named, _TABLE_READERS if is_table else FAMILY_NAMES):
        if doubt := family.files.doubt(source):
            raise PuzzleError(f"{source.name}: {doubt}")
        if family.files.recognises(source):
            return family
    if source.unreadable:
        raise PuzzleError(f"{source.name}: it is {source.unreadable}")
    raise PuzzleError(
        f"{source.name}: it holds no puzzle in a known format; with its family's name before it, such as"
        " sudoku or cover, that family's reader says what is wrong"
    )

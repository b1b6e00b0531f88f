"""`puzzlelab.load`, and `puzzlelab.describe`, which is the verb `list`."""

from pathlib import Path
from typing import Any

from puzzlelab.api.arguments import Described, family_from
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.jobs.describe import describe_catalogue, describe_family
from puzzlelab.jobs.load import Reading, open_input


def load(
    name: str | Path,
    file: str | Path | None = None,
    /,
    *,
    ignore_unread: bool = False,
    at: str | None = None,
    **keys: Any,
) -> list[Puzzle[Any]]:
    """The puzzles in a file, or the one that a catalogue name, a family or a line of text describes.

    With two arguments, the first is the family that reads the file: `load("skolem.py", "puzzle.toml")`.
    `ignore_unread` accepts a file that names or draws rules that are not read. `at` is the cell where the
    grid starts in a sheet, such as "B2".
    """
    opened = open_input(
        str(name), keys, None if file is None else str(file), reading=Reading(ignore_unread, at)
    )
    return [entry.puzzle for entry in opened.entries()]


def describe(family: Described | None = None) -> Any:
    """What `puzzlelab list --json` prints: the catalogue's puzzles, or a family's keys and methods."""
    return describe_catalogue() if family is None else describe_family(family_from(family))

"""The families that ship with puzzlelab. Each is written as a user's is, in one file or as a package."""

from importlib import import_module
from pathlib import Path
from typing import Any

from puzzlelab.core.code import is_python_file, is_script
from puzzlelab.core.discovery import family_of, puzzle_classes
from puzzlelab.core.family import Family
from puzzlelab.errors import unknown
from puzzlelab.io.links import GENRES

_PACKAGES = ("peg", "pack", "cover", "sudoku", "sliding")
_FILES = sorted(path.stem.replace("_", "-") for path in Path(__file__).parent.glob("[!_]*.py"))
FAMILY_NAMES = (*_PACKAGES, *_FILES, *GENRES, "samurai")

READERS = ("sudoku", "cover", "pack")
"""Those that tell their files by the content, the likeliest first. Each that is asked has to be imported."""
SUFFIXES = dict.fromkeys((".non", ".nonpack", ".pbn"), "nonogram")
"""The extensions of the others' files."""
MARKS = {"<puzzleset": "nonogram"}
"""What the others' files have near their start, whatever their extension."""


def names_a_family(name: object) -> bool:
    """Whether it is a family's name or file. Ask it of what a user types, never of a file's content."""
    return isinstance(name, str | Path) and (
        name in FAMILY_NAMES or (is_python_file(name) and not is_script(name))
    )


def family_named(name: str) -> Family[Any, Any]:
    """No name leads to a user's code."""
    if name not in FAMILY_NAMES:
        raise unknown("family", name, FAMILY_NAMES)
    folder = "pencil." if name in GENRES else "sudoku." if name == "samurai" else ""
    place = folder + name.replace("-", "_") + ".rules" * (name in _PACKAGES)
    module = import_module(f"{__name__}.{place}")
    (puzzle_class,) = puzzle_classes(vars(module), module.__name__)
    return family_of(puzzle_class)

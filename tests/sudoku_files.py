"""Puzzles, and reading them back from bytes."""

import io
import re
import warnings
from dataclasses import dataclass
from random import Random

from puzzlelab.core.entries import one_by_one
from puzzlelab.errors import PuzzleError
from puzzlelab.families import family_named
from puzzlelab.families.sudoku.keys import usual_box
from puzzlelab.families.sudoku.notation import grid_text
from puzzlelab.io.source import Source

INKALA = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
SOLVED = "812753649943682175675491283154237896369845721287169534521974368438526917796318452"


def full_grid(size, random):
    high, wide = usual_box(size)
    digits = random.sample(range(1, size + 1), size)
    return [digits[(wide * (y % high) + y // high + x) % size] for y in range(size) for x in range(size)]


def made(size, seed=0):
    """A grid with about half its clues, whose largest digit and four corners are among them."""
    random = Random(seed)
    corners = (0, size - 1, size * (size - 1), size * size - 1)
    return grid_text(
        digit if cell in corners or digit == size or random.random() < 0.5 else 0
        for cell, digit in enumerate(full_grid(size, random))
    )


def blanked(rows=(), columns=()):
    """A puzzle with one solution, and no clue in these rows and columns."""
    return "".join(
        "." if cell // 9 in rows or cell % 9 in columns or (INKALA[cell] == "." and cell % 5 == 2) else digit
        for cell, digit in enumerate(SOLVED)
    )


def rows_of(grid, blank="."):
    size = round(len(grid) ** 0.5)
    return [
        [blank if cell == "." else cell for cell in grid[top : top + size]]
        for top in range(0, len(grid), size)
    ]


def numbers_of(grid, blank=0):
    return [[int(cell, 36) if cell else blank for cell in row] for row in rows_of(grid, "")]


def joined(rows, between="", end="\n"):
    return "".join(between.join(map(str, row)) + end for row in rows)


def source_of(content):
    return Source("f", io.BytesIO(content.encode() if isinstance(content, str) else content))


@dataclass
class Reading:
    entries: list
    notes: list

    @property
    def grids(self):
        """Each puzzle's text, or its error's."""
        return [
            f"{entry.place}: {entry.content}"
            if isinstance(entry.content, PuzzleError)
            else grid_text(entry.content.grid)
            for entry in self.entries
        ]


def reading(content, at=None, **keys):
    family, source = family_named("sudoku"), source_of(content)
    with warnings.catch_warnings(record=True, action="always") as notes:
        entries = list(one_by_one(family.read_at(source, keys, at) if at else family.read(source, keys)))
    return Reading(entries, [str(note.message) for note in notes])


def unread_in(content, **keys):
    """For each puzzle, the signs of rules that it lacks, as one text."""
    return [
        "; ".join(it.cause for it in entry.unread if entry.puzzle.features().isdisjoint(it.supplied_by))
        for entry in reading(content, **keys).entries
    ]


def placed_in(content):
    """What each place that the error offers is read as, or the grids if there is no such error."""
    grids = grids_in(content)
    places = re.findall(r"--at (\w+)", " ".join(grids))
    return [grid for place in places for grid in grids_in(content, at=place, size=9)] if places else grids


def grids_in(content, **keys):
    return reading(content, **keys).grids

"""Grids of candidates, as solving programs paste them. A lone digit is a clue, and several are a rule."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from puzzlelab.core.entries import Entry, Unread
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.families.sudoku.files.cells import BARS, Row, plain
from puzzlelab.families.sudoku.files.variants import drawn_in_text, named_in
from puzzlelab.families.sudoku.kinds import rule_texts
from puzzlelab.families.sudoku.rules import Sudoku
from puzzlelab.io.source import Source

_DIGITS = "123456789"
_CELL = re.compile(rf"[^\s,;\"'\[\]{BARS}]+")
_REMARK = re.compile(r"\s*(?:#|//|%|```)|.*[^\W\d]{3}")


def read_candidates(source: Source, keys: Mapping[str, Any]) -> Iterator[Entry] | None:
    """The file's puzzles, or None if it is of another kind."""
    if not source.is_all_in_head or source.is_workbook:
        return None
    rows, remarks = [], []
    for number, line in enumerate(map(plain, source.head_text.split("\n")), 1):
        if _REMARK.match(line):
            remarks.append(line)
        elif re.search("[0-9]", line):
            rows.append(Row(number, _CELL.findall(line), text=" ".join(_CELL.sub(".", line).split())))
    if not (size := _size_of(rows)):
        return None
    unread = tuple(sign for remark in remarks for sign in named_in(remark))
    if len(rows) % size:  # then nothing shows where each grid starts
        cause = f"it has {len(rows)} lines of digits, but a grid of candidates has {size}, and no labels"
        return iter([Entry(source.name, PuzzleError(cause))])
    grids = [rows[start : start + size] for start in range(0, len(rows), size)]
    return (_entry(f"{source.name}:{grid[0].line}", grid, keys, unread) for grid in grids)


def _entry(place: str, rows: list[Row], keys: Mapping[str, Any], named: tuple[Unread, ...]) -> Entry:
    drawn, unread = drawn_in_text(rows, len(rows))
    try:
        return Entry(
            place, _sudoku(rows, keys if "regions" in keys else {**drawn, **keys}), unread=named + unread
        )
    except PuzzleError as error:
        return Entry(place, error)


def _size_of(rows: list[Row]) -> int | None:
    """Candidates are listed in rising order, and no cell is written as a blank."""
    size = max(widths := Counter(len(row.cells) for row in rows), key=widths.__getitem__, default=0)
    cells = [cell for row in rows for cell in row.cells]
    several = [cell for cell in cells if len(cell) > 1]
    rising = [cell for cell in several if re.fullmatch("?".join(_DIGITS[:size]) + "?", cell)]
    if len(widths) > 1 or (len(rows) != size and set("".join(cells)) - set(_DIGITS[:size])):
        rising = [cell for cell in rising if int(cell) > 25]  # the rest may be a large grid's digits
    has_blanks = sum(cell in ".0_" for cell in cells) >= size
    fits = 4 <= size <= min(len(rows) + 1, 9)
    return size if fits and 2 * len(rising) > len(several) > 1 > has_blanks else None


def _sudoku(rows: list[Row], keys: Mapping[str, Any]) -> Sudoku:
    size, grid, rules = len(rows), [], []
    for y, row in enumerate(rows, 1):
        if len(row.cells) != size:
            raise PuzzleError(f"line {row.line} has candidates for {len(row.cells)} cells, not {size}")
        for x, cell in enumerate(row.cells, 1):
            if cell.strip(_DIGITS[:size]) or len(set(cell)) < len(cell):
                cause = f"a cell's candidates are different digits from 1 to {size}"
                raise PuzzleError(f"line {row.line}: r{y}c{x} holds {excerpt(cell)}, but {cause}")
            grid.append(int(cell) if len(cell) == 1 else 0)
            rules += [f"candidates {' '.join(cell)} r{y}c{x}"] * (1 < len(cell) < size)
    rules += map(" ".join, rule_texts(keys.get("rules", ())))  # the user's rules add to the candidates
    return Sudoku(**{"grid": grid, **keys, "rules": rules})

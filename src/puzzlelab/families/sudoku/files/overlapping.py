"""The text of 9x9 grids that overlap in whole boxes, as a samurai's do."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.families.sudoku.files.cells import BARS, plain
from puzzlelab.io.source import Source

Place = tuple[int, int]
Clues = dict[Place, int]
"""The digit in each cell by its row and column, from 0. A blank is 0."""

MOST_LINES = 99
SAMURAI = ((0, 0), (0, 12), (6, 6), (12, 0), (12, 12))

_CLUES = "123456789"
_MARKS = ".0_*xX#-?·"
"""Each may stand for a blank, or for a place outside the grids."""
_BORDER = re.compile(r"[-=\s.:'*+|\u2500-\u257f]*")
_REMARK = re.compile(r"\s*(?://|%|```|# [^\s#.0-9])|.*[^\W\dxX_]{2}")


def cells_of(corner: Place, side: int = 9) -> list[Place]:
    return list(product(range(corner[0], corner[0] + side), range(corner[1], corner[1] + side)))


_SAMURAI_CELLS = sorted({cell for corner in SAMURAI for cell in cells_of(corner)})
_SAMURAI_WIDTHS = list(Counter(y for y, _ in _SAMURAI_CELLS).values())


def rows_and_remarks(text: str) -> tuple[list[str], list[str]]:
    """The lines of cells, and the lines of words. Borders and empty lines are neither."""
    rows, remarks = [], []
    for line in map(plain, text.replace("\xa0", " ").split("\n")):
        is_border = _BORDER.fullmatch(line) and ("." not in line or re.search("[=+:\u2500]", line))
        if _REMARK.match(line):
            remarks.append(line)
        elif line.strip(' ,;\t"') and not is_border:
            rows.append(line.rstrip(" "))
    return rows, remarks


def holds_overlapping_grids(source: Source) -> bool:
    """A full rectangle might be one large sudoku, so it is not claimed, unless it is a samurai's."""
    if not source.is_all_in_head or source.is_workbook or not 11 <= source.head_text.count("\n") < 500:
        return False
    rows, _ = rows_and_remarks(source.head_text)
    written = [sum(mark in _CLUES + _MARKS for mark in row) for row in rows]
    if len(rows) == 21 and sum(map(int.__eq__, written, _SAMURAI_WIDTHS)) > 18:
        return True  # perhaps with a slip, which the reader will name
    with suppress(PuzzleError):
        clues = clues_in(rows)
        needed, _ = grids_among(clues)
        height, width = (max(axis) + 1 for axis in zip(*clues, strict=True))
        side_by_side = {(y // 9, x // 9) for y, x in clues}
        return len(clues) not in (81 * len(needed), 81 * len(side_by_side), height * width)
    return False


def clues_in(rows: Sequence[str], *, may_be_samurai: bool = True) -> Clues:
    """The cells lie as drawn. Only a samurai may also leave out its gaps, or write them as blanks."""
    if not 9 <= len(rows) <= MOST_LINES or max(map(len, rows)) > 10 * MOST_LINES:
        raise PuzzleError(f"overlapping grids have from 9 to {MOST_LINES} rows, each on a line of its own")
    marks = _marks(rows)
    for (y, _), mark in marks.items():
        if len(mark) > 1 or mark not in _CLUES + _MARKS:
            raise PuzzleError(f"row {y + 1} holds {excerpt(mark)}, which is neither a digit nor a blank")
    may_be_samurai &= len(rows) == 21
    digits = {place: int(mark) for place, mark in marks.items() if mark in _CLUES}
    blanks = set(marks.values()).difference(_CLUES)
    # With blanks and gaps written alike, only the clues show the shape. Each grid must have some.
    is_uniform = len(blanks) == 1 and len(marks) == 21 * 21
    is_table = not blanks and re.search("[,;\t]", rows[0])
    if may_be_samurai and (is_uniform or is_table) and digits.keys() <= set(_SAMURAI_CELLS):
        if any(digits.keys().isdisjoint(cells_of(corner)) for corner in SAMURAI):
            raise PuzzleError("too few clues show where the grids are; write - where there is no cell")
        return {place: digits.get(place, 0) for place in _SAMURAI_CELLS}
    try:
        return _as_drawn(marks, digits)
    except PuzzleError:
        widths = list(Counter(y for y, _ in marks).values())
        wrong = [y for y, pair in enumerate(zip(widths, _SAMURAI_WIDTHS, strict=False)) if len(set(pair)) > 1]
        if not may_be_samurai or len(wrong) > 2 or len(blanks) > 1:
            raise
    if wrong:
        y = wrong[0]
        raise PuzzleError(f"row {y + 1} has {widths[y]} cells, where a samurai has {_SAMURAI_WIDTHS[y]}")
    return {place: digits.get(written, 0) for place, written in zip(_SAMURAI_CELLS, marks, strict=True)}


def _marks(rows: Sequence[str]) -> dict[Place, str]:
    """What is written in each place. A column with nothing in it is only spacing."""
    separator = next((mark for mark in ",;\t" if all(mark in row for row in rows)), None)
    lines = [[field.strip(' "') for field in row.split(separator)] if separator else row for row in rows]
    marks = {
        (y, x): it for y, line in enumerate(lines) for x, it in enumerate(line) if it not in f" \t{BARS}"
    }
    used = sorted({x for _, x in marks})
    if separator and set(marks.values()) <= set(_CLUES):  # an empty field is then a blank
        return marks
    column = {x: index for index, x in enumerate(used)}
    return {(y, column[x]): mark for (y, x), mark in marks.items()}


def _as_drawn(marks: dict[Place, str], digits: Clues) -> Clues:
    clued = {(y // 3, x // 3) for y, x in digits}
    blanks = {mark for (y, x), mark in marks.items() if (y // 3, x // 3) in clued}.difference(_CLUES)
    others = set(marks.values()).difference(_CLUES, blanks)
    # A dot or a 0 is a blank, unless the other of the two is and nothing else marks the gaps.
    gaps = others - {".", "0"} or (others if blanks & {".", "0"} else set())
    if len(kinds := sorted(blanks | others - gaps)) > 1 and kinds != [".", "0"]:
        raise PuzzleError(f"its blanks are both {kinds[0]} and {kinds[1]}, and the difference is not read")
    clues = {place: digits.get(place, 0) for place, mark in marks.items() if mark not in gaps}
    covered = {cell for corner in _squares(clues) for cell in cells_of(corner)}
    if stray := sorted(clues.keys() - covered) or [(0, 0)] * (not clues):
        y, x = stray[0]
        raise PuzzleError(f"r{y + 1}c{x + 1} is in no whole 9x9 grid; write . for a blank, and - for no cell")
    return clues


def _squares(clues: Clues) -> list[Place]:
    corners = sorted((y, x) for y, x in clues if y % 3 == x % 3 == 0)
    return [corner for corner in corners if all(cell in clues for cell in cells_of(corner))]


def grids_among(clues: Clues) -> tuple[list[Place], list[Place]]:
    """The corners of the 9x9 squares that must be grids, since a cell is in no other; and of the rest."""
    squares = _squares(clues)
    uses = Counter(cell for corner in squares for cell in cells_of(corner))
    needed = [corner for corner in squares if any(uses[cell] == 1 for cell in cells_of(corner))]
    return needed, [corner for corner in squares if corner not in needed]

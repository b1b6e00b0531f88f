"""A workbook's sheet as one table, and the rows that hold whole puzzles as lines of CSV would."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, compress, count, pairwise, takewhile
from typing import TYPE_CHECKING

from puzzlelab.core.grid import Edge
from puzzlelab.families.sudoku.files.cells import (
    DIGITS,
    SHORTEST_ROW,
    USUAL_SIZES,
    WIDEST_ROW,
    Found,
    Item,
    Row,
    Table,
    Title,
    Window,
    cell_of,
    plain,
    square,
)
from puzzlelab.families.sudoku.files.lines import MOST_FIELDS, OPENING_LINES, Listing, items_of_text
from puzzlelab.families.sudoku.files.variants import Names
from puzzlelab.families.sudoku.notation import SIZES

if TYPE_CHECKING:
    from puzzlelab.io.workbook.sheets import Sheet


def head_of(sheet: Sheet) -> str:
    return "\n".join(map(_line, sheet.rows[:OPENING_LINES]))


def has_digits(sheet: Sheet) -> bool:
    """Whether it has enough of them for a grid."""
    cells = (cell_of(plain(cell)) for row in sheet.rows for cell in row if cell)
    counts = (cell in DIGITS or 3 * bool(re.search("[0-9.]{16}|^[0-9.]{9}$", cell)) for cell in cells)
    return any(total >= 3 for total in accumulate(counts))


def names_on(sheet: Sheet, notes: list[Sheet]) -> Names:
    """The variants that the sheet names, and those named on sheets of `notes`."""
    names = Names()
    for each in (*notes, sheet):
        names.note(0, each.name)
        for number, (row, below) in enumerate(pairwise([*each.rows, []]), 1):
            if (line := " ".join(filter(None, row))).strip("0123456789. "):
                names.note(number if each is sheet else 0, line, is_above_a_gap=not any(below))
    return names


def _line(cells: list[str]) -> str:
    """A sheet does not store the blanks at the end of a puzzle that takes one long row."""
    line = "\0".join(cells[:MOST_FIELDS]).replace(",", ";").replace("\0", ",").replace("\n", " ")
    return line + "," * (81 - len(cells)) if line.rstrip(",").count(",") > WIDEST_ROW else line.rstrip(",")


def items_of_sheet(sheet: Sheet) -> Iterator[Item | Table]:
    listing = Listing(head_of(sheet))
    rows = {y: cells for y, cells in enumerate(sheet.rows) if any(cells)}
    lines = {y: items for y, cells in rows.items() if (items := _written_in(sheet, y, cells, listing))}
    # Dates and amounts are runs of digits too. A grid's row has others near it.
    lines = {
        y: items
        for y, items in lines.items()
        if isinstance(items[0], Found)
        or len(items) > 1
        or len(items[0].cells) == 16  # type: ignore[union-attr]
        or sum(near in lines for near in range(y - 4, y + 5)) >= 3
    }
    lines |= _gaps_in_a_list(rows, lines)
    yield Title(0, sheet.name, expected=True)
    if rest := {y: Row(y + 1, [cell_of(plain(c)) for c in rows[y]], True) for y in rows if y not in lines}:
        yield _table(sheet, rest)
    for y in sorted(lines):
        yield from lines[y] if y - 1 in lines else [Row(y, []), *lines[y]]


def _written_in(sheet: Sheet, y: int, cells: list[str], listing: Listing) -> list[Item]:
    """The puzzles in a row, or the rows of a grid that it has as text. Nothing, if it is a row of cells."""
    if cells.count("") < len(cells) - 1:
        is_of_cells = not any(cells[WIDEST_ROW:]) and max(map(len, cells)) <= 2
        items = [] if is_of_cells else listing.items(y + 1, _line(cells))
    else:
        x = cells.index(text := max(cells))
        if text.isdecimal() and len(text) < SIZES[-1] and (style := sheet.formats.get((y, x))):
            text = text.zfill(style.digits)  # a whole row, shown with its leading zeros
        items = items_of_text(y + 1, text) if len(text) != 81 or not x else listing.items(y + 1, _line(cells))
    return [item for item in items if isinstance(item, Found) or (isinstance(item, Row) and _fits(item))]


def _fits(row: Row) -> bool:
    size = len(row.cells)
    is_text = not row.aligned or "," not in row.text
    return is_text and size in USUAL_SIZES and all(DIGITS.get(cell or ".", 99) <= size for cell in row.cells)


def _gaps_in_a_list(rows: dict[int, list[str]], lines: dict[int, list[Item]]) -> dict[int, list[Item]]:
    """The other rows of a list of puzzles are judged as such lines of a file are."""
    listed = {
        y: rows[y] for y in lines if max(map(len, rows[y])) > WIDEST_ROW and isinstance(lines[y][0], Found)
    }
    if len(listed) < 2:
        return {}
    first = next(iter(listed.values()))
    x = first.index(max(first, key=len))
    width = 1 + max(index for cells in listed.values() for index, cell in enumerate(cells) if cell)
    gaps: dict[int, list[Item]] = {}

    def is_a_gap(y: int) -> bool:
        """A grid that touches the list is no part of it."""
        is_free = y in rows and y not in lines and y not in gaps
        return is_free and not any(rows[y][width:]) and rows[y][x] not in DIGITS

    for start in listed:
        for step in (-1, 1):
            for y in takewhile(is_a_gap, count(start + step, step)):
                gaps[y] = [Title(y + 1, _line(rows[y]))]
    return gaps


def _table(sheet: Sheet, rows: dict[int, Row]) -> Table:
    # Formats take long to read, and the header of a long list needs none.
    digits = sum(cell in DIGITS for row in rows.values() for cell in row.cells)
    formats = sheet.formats if digits >= (SHORTEST_ROW if len(sheet.rows) > 99 else 1) else {}
    borders: list[Edge] = []
    outlines: list[Edge] = []
    for (y, x), style in formats.items():
        a, b, c, d = (y, x), (y, x + 1), (y + 1, x), (y + 1, x + 1)
        sides = [(a, b), (c, d), (a, c), (b, d)]  # top, bottom, left and right
        borders += compress(sides, style.borders)
        outlines += sides if style.fill or style.is_aligned else []
    frames = _squares(borders) + _squares(outlines)
    return Table(rows, Window(*sheet.extent), True, frames, formats, bool(digits) and sheet.has_drawings)


def _squares(edges: list[Edge]) -> list[Window]:
    """The connected drawings that are square, and of a grid's size."""
    neighbours = defaultdict(list)
    for start, end in edges:
        neighbours[start].append(end)
        neighbours[end].append(start)
    squares = []
    while neighbours:
        corners = [next(iter(neighbours))]
        for corner in corners:  # the list grows as the drawing is followed
            corners += neighbours.pop(corner, ())
        (top, bottom), (left, right) = ((min(axis), max(axis)) for axis in zip(*corners, strict=True))
        if bottom - top == right - left and bottom - top in SIZES:
            squares.append(square(top, left, bottom - top))
    return squares

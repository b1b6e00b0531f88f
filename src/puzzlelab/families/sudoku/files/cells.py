"""How a cell is spelt, and the rows, tables and puzzles that every format is turned into."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from puzzlelab.core.entries import Unread
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.families.sudoku.notation import (
    BLANK_MARKS,
    MAX_CHARACTERS,
    SIZES,
    SYMBOLS,
    Grid,
    cell_name,
    renumbered,
    side_of,
)
from puzzlelab.io.workbook.formats import Format

SHORTEST_ROW = SIZES[0]
WIDEST_ROW = SIZES[-1] + 2
"""The most cells in one grid's row, with a label at each end."""
USUAL_SIZES = (4, 6, 9, 12, 16, 25)
BARS = "|!¦│┃║┆┊╎"
DIGITS: Mapping[str, int] = (
    {mark * width: 0 for mark in BLANK_MARKS for width in (1, 2)}
    | {"-1": 0, "−1": 0}
    | {text: digit for digit, symbol in enumerate(SYMBOLS) for text in (symbol, symbol.lower())}
    | {text: digit for digit in range(1, SIZES[-1] + 1) for text in (str(digit), f"{digit:02}")}
)
"""The cells that a grid may hold. Any other is a word."""
_NUMBER = re.compile(r"-?[0-9]{1,2}(?:[.,][0-9]{1,20})?(?:[eE][+-]?0?0?[01])?")


def plain(text: str) -> str:
    """Full-width characters become ordinary ones, and invisible ones go."""
    if not text.isascii() and len(text) <= MAX_CHARACTERS:  # one character can become eighteen
        text = unicodedata.normalize("NFKC", text)
    return text if text.isprintable() else re.sub("\x1b\\[[0-9;]*m|[\0\f\u200b-\u200f\u2060]", "", text)


def cell_of(text: str) -> str:
    """A field without its padding, and a digit however a spreadsheet wrote it: 8, "8", 8.0 or 8e+00."""
    if text in DIGITS or not text:
        return text
    text = text.strip().strip("\"'").strip()
    if text not in DIGITS and _NUMBER.fullmatch(text):
        number = float(text.replace(",", "."))
        return str(int(number)) if number.is_integer() else text
    return text


def fields_of(line: str) -> list[str]:
    """A line cut at every separator, whichever its file uses."""
    return [field.strip(' "') for field in re.split("[,;\t]", line)]


def is_count(cells: Sequence[str]) -> bool:
    """Whether the cells count 1, 2, 3 or 0, 1, 2 or A, B, C (perhaps with no I), as labels do."""
    if len(cells) < SHORTEST_ROW or cells[0] not in ("0", "1", "a", "A"):
        return False
    if cells[0].isdigit():
        return all(cell == str(number) for number, cell in enumerate(cells, int(cells[0])))
    letters = "abcdefghijklmnopqrstuvwxyz"
    return [cell.lower() for cell in cells] in (
        [*run[: len(cells)]] for run in (letters, letters.replace("i", ""))
    )


def grid_of(cells: Sequence[str]) -> tuple[Grid, str]:
    """The digits, and a note if the cells spell them in another way than answers do."""
    if not (size := side_of(len(cells))):
        size = min(USUAL_SIZES, key=lambda size: abs(size * size - len(cells)))
        raise PuzzleError(f"it has {len(cells)} cells, but a {size}x{size} grid has {size**2}")
    grid, note = renumbered(tuple([DIGITS.get(cell or ".", 99) for cell in cells]), cells)
    if max(grid) <= size:
        return grid, note
    in_letters = len(set(cells)) > 4 and not any(cell.isdigit() and cell != "0" for cell in cells)
    largest = size + 9 if in_letters and size > 9 else size
    index = next((index for index, digit in enumerate(grid) if digit > largest), grid.index(max(grid)))
    advice = f"; write its letters as the digits {SYMBOLS[1 : size + 1]}" if in_letters and size <= 9 else ""
    raise PuzzleError(
        f"{cell_name(index, size)} holds {excerpt(cells[index])}, which is neither a blank (. or 0) "
        f"nor a digit of a {size}x{size} grid{advice}"
    )


# Rows, tables and puzzles

Place = tuple[int, int]
"""A cell's row and column, which also name its top left corner."""


class Window(NamedTuple):
    """Where a grid is: the numbers of its rows and of its columns."""

    rows: Sequence[int]
    columns: Sequence[int]

    @property
    def corner(self) -> Place:
        return self.rows[0], self.columns[0]

    def places(self) -> list[Place]:
        return [(row, column) for row in self.rows for column in self.columns]


@dataclass
class Row:
    line: int
    cells: list[str]
    aligned: bool = False
    """Whether a cell's index is its column, as in CSV. If not, every blank has to be written."""
    text: str = ""
    fault: str | None = None


@dataclass
class Table:
    """Cells with their places, which may hold any number of grids."""

    rows: dict[int, Row]
    extent: Window
    """All that the file wrote down, empty cells included."""
    is_sheet: bool = False
    """A sheet goes on past its extent, and may hold numbers that are no puzzle."""
    frames: Sequence[Window] = ()
    """Squares that borders or shading set apart."""
    formats: Mapping[Place, Format] = field(default_factory=dict)
    has_drawings: bool = False

    def line(self, y: int) -> int:
        """The number of this row in its sheet or file, where it may be past the end."""
        if self.is_sheet:
            return y + 1
        last = len(self.rows) - 1
        return self.rows[min(y, last)].line + max(0, y - last)

    def place_of(self, cell: Place) -> Place | None:
        """Where the table has this cell of its sheet or file, if it has."""
        if self.is_sheet:
            return cell
        return next(((y, cell[1]) for y, row in self.rows.items() if row.line == cell[0] + 1), None)


class Title(NamedTuple):
    line: int
    text: str
    expected: bool = False
    """Whether the format has a place for it, so that it cannot be a garbled puzzle."""


class Found(NamedTuple):
    line: int
    content: Sequence[str] | dict[str, Any] | PuzzleError
    """A grid's cells, a puzzle's keys, or what is wrong with either."""
    unread: tuple[Unread, ...] = ()
    window: Window | None = None
    """Its place in a table, unless it takes one line."""
    lines: Sequence[int] = ()
    """Those of the window."""
    drawn: Mapping[str, Any] | None = None
    """The keys that the lines or colours of the grid show."""
    is_on_sheet: bool = False
    """Whether the window is of a sheet's own cells."""
    sheet: str | None = None


Item = Row | Title | Found


def bad(line: int, cause: str) -> Found:
    return Found(line, PuzzleError(cause))


def boundary(line: int) -> Title:
    """It keeps the rows before it from those after it, and ends the last title's effect."""
    return Title(line, "", expected=True)


def are_mostly_cells(texts: Sequence[str]) -> bool:
    return len(texts) >= SHORTEST_ROW and 2 * sum(text in DIGITS for text in texts) > len(texts)


def square(top: int, left: int, size: int) -> Window:
    return Window(range(top, top + size), range(left, left + size))

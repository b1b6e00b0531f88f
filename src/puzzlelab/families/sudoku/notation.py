"""The words of the family, and how grids are written.

cell    a square, numbered from 0 in reading order, and named like r1c1
digit   a number from 1 to the grid's size, written as a symbol: 1-9, then A-P
clue    a digit that the puzzle gives
house   cells that hold every digit once: a row, column, box, region or diagonal
cage    cells that hold different digits with a given sum
peers   cells that share a house or a cage
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from math import isqrt
from typing import Any, NamedTuple

from puzzlelab.errors import PuzzleError, excerpt

Grid = tuple[int, ...]
"""A digit for each cell, or 0 for a blank."""


class Cage(NamedTuple):
    sum: int
    cells: tuple[int, ...]


SIZES = range(4, 26)
SYMBOLS = ".123456789ABCDEFGHIJKLMNOP"
BLANKS = ".0_-*?xX・。·•□○〇ー−"
MAX_CHARACTERS = 100_000
LETTERS_NOTE = "it is in letters alone, so A is read as 1, B as 2 and so on; answers show 1-9 and then A-G"

_DIGITS = (
    {symbol: digit for digit, symbol in enumerate(SYMBOLS)}
    | {symbol: digit for digit, symbol in enumerate(SYMBOLS.lower())}
    | dict.fromkeys(BLANKS, 0)
)
_SEPARATORS = re.compile(r"""[\s,;:|!+/()\[\]{}"'、\ufeff\u2500-\u257f]+""")
_HAS_SYMBOL = re.compile("[1-9A-Pa-p]")
_RULE_MARK = re.compile(r"[-=~+─━═]")


def cell_name(cell: int, size: int) -> str:
    return f"r{cell // size + 1}c{cell % size + 1}"


def cell_names(cells: Iterable[int], size: int, separator: str = " ") -> str:
    return separator.join(cell_name(cell, size) for cell in cells)


def symbol(digit: int) -> str:
    return SYMBOLS[digit] if 0 <= digit < len(SYMBOLS) else "?"


def grid_text(grid: Iterable[int]) -> str:
    return "".join(map(symbol, grid))


def side_of(cells: int) -> int | None:
    """The size of a grid with this many cells, if there is one."""
    side = isqrt(cells)
    return side if side * side == cells and side in SIZES else None


def tidy(text: str) -> str:
    """Full-width characters become ordinary ones."""
    if len(text) > MAX_CHARACTERS:
        raise PuzzleError(f"over the limit of {MAX_CHARACTERS:,} characters")
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def words_of(text: str) -> list[str]:
    return _SEPARATORS.sub(" ", text).split()


def read_digits(value: Any) -> Grid:
    return digits_of(read_cells(value))


def read_cells(value: Any) -> Sequence[Any]:
    """The cells of a text, or of a flat or nested sequence, as they are written and however many."""
    if isinstance(value, str):
        return _read_text(value)
    items = as_list(value)
    if len(items) > SIZES[-1] or all(map(_is_cell, items)):
        return items
    rows = [_read_row(row, len(items)) for row in items]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows):
            raise PuzzleError(f"there are {len(rows)} rows, but row {number} has {len(row)} cells")
    return [cell for row in rows for cell in row]


def digits_of(cells: Sequence[Any]) -> Grid:
    if isinstance(cells, str):
        return tuple([_DIGITS[cell] if cell in _DIGITS else _digit(cell) for cell in cells])
    return tuple(map(_digit, cells))


def with_zero_as_a_digit(grid: Grid, cells: Sequence[Any]) -> Grid | None:
    """A large grid that counts from 0, as in 0-F, with its last digit for each 0. None if 0 is a blank.

    Such a grid has blanks of another kind or is full, and lacks the last digit.
    """
    size = isqrt(len(grid))
    zeros = [] if size in grid else [index for index, cell in enumerate(cells) if cell in ("0", 0)]
    are_apart = len({zero // size for zero in zeros}) == len({zero % size for zero in zeros}) == len(zeros)
    is_full = size > 9 and are_apart and len(zeros) == size
    if not (0 < len(zeros) < grid.count(0) or is_full):
        return None
    are_corners = {0, size - 1, size * (size - 1), size * size - 1}.issuperset(zeros)  # to mark the edges
    could_be_clues = are_apart and not are_corners
    if size > 9 and could_be_clues:
        return tuple(size if index in zeros else digit for index, digit in enumerate(grid))
    if size > 9 or (could_be_clues and size - 1 in grid):
        raise PuzzleError(f"0 may be a digit or a blank here: write {symbol(size)} or . for each 0")
    return None


def with_a_as_one(grid: Grid, cells: Sequence[Any]) -> Grid | None:
    """A large grid in letters alone, as in A-P, with its digits from 1. None if it is written otherwise."""
    size = isqrt(len(grid))
    are_letters = all(str(cell).isalpha() for cell, digit in zip(cells, grid, strict=True) if digit)
    if are_letters and 9 < size < max(grid) <= size + 9:
        return tuple(digit and digit - 9 for digit in grid)
    return None


def zero_note(size: int) -> str:
    return f"it counts from 0, so 0 is read as the digit {size}, which is shown as {symbol(size)}"


def as_list(value: Any) -> Sequence[Any]:
    items = value.tolist() if hasattr(value, "tolist") else value  # a NumPy array
    if not isinstance(items, list | tuple):
        raise PuzzleError(f"should be a text or a list, not {describe(value)}")
    if len(items) > MAX_CHARACTERS:
        raise PuzzleError(f"over the limit of {MAX_CHARACTERS:,} items")
    return items


def describe(value: Any) -> str:
    """A value for a message. Nested or vast ones cannot be turned into text safely."""
    printable = isinstance(value, str | float | None) or (isinstance(value, int) and abs(value) < 10**18)
    return excerpt(value) if printable else f"this {type(value).__name__}"


def _is_cell(item: Any) -> bool:
    return len(item) <= 2 if isinstance(item, str) else not hasattr(item, "__len__")


def _read_row(row: Any, size: int) -> Sequence[Any]:
    if not isinstance(row, str):
        return as_list(row)
    words = words_of(tidy(row))
    return words if len(words) == size else "".join(words)


def _digit(cell: Any) -> int:
    if isinstance(cell, str):
        word = tidy(cell).strip()
        if word in _DIGITS:
            return _DIGITS[word]
        if word in ("", "..", "__", "--", "-1"):
            return 0
        if re.fullmatch("[0-9]{2}", word):
            return int(word)
    elif cell is None:
        return 0
    elif not isinstance(cell, bool) and not hasattr(cell, "__len__") and cell in range(-1, 100):
        return max(0, int(cell))
    raise PuzzleError(f"{describe(cell)} is not a digit (1-9, then A-P) or a blank (. or 0)")


def _read_text(text: str) -> Sequence[str]:
    if side_of(len(text)) and _DIGITS.keys() >= set(text):
        return text
    lines = _without_rules([line for line in tidy(text).splitlines() if line.strip()])
    for separator in ",;\t":  # as in CSV, nothing between two separators is a blank
        if any(separator * 2 in line for line in lines):
            fields = [field for line in lines for field in line.split(separator)]
            if all(len(field.strip()) <= 2 for field in fields):
                return [field.strip() for field in fields]
    words = words_of("\n".join(lines))
    widths = set(map(len, words))
    # Words of two characters are numbers, unless they are the rows of boxes two cells wide.
    if 2 in widths and (widths == {1, 2} or (widths == {2} and side_of(len(words)))):
        return words
    return "".join(words)


def _without_rules(lines: list[str]) -> list[str]:
    """Drop the lines drawn between bands. Where dashes are blanks, a row of them is told by its width."""
    rows = [line for line in lines if _HAS_SYMBOL.search(line)]
    dashed = [row for row in rows if "-" in row]

    def is_rule(line: str) -> bool:
        if _HAS_SYMBOL.search(line) or not _RULE_MARK.search(line):
            return False
        cells = "".join(words_of(line))
        if "+" in line or set(cells) != {"-"}:
            return True
        if not dashed:
            return bool(rows) or any("." in other or "0" in other for other in lines)
        return len(cells) not in (len(words_of(dashed[0])), len("".join(words_of(dashed[0]))))

    return [line for line in lines if not is_rule(line)]

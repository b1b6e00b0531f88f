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
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import compress
from math import isqrt
from typing import Any, NamedTuple

from puzzlelab.core.entries import Unread
from puzzlelab.errors import BrokenRule, PuzzleError, excerpt

Grid = tuple[int, ...]
"""A digit for each cell, or 0 for a blank."""


class Cage(NamedTuple):
    sum: int
    cells: tuple[int, ...]


SIZES = range(4, 26)
SYMBOLS = ".123456789ABCDEFGHIJKLMNOP"
BLANKS = ".0_-*?xX・。·•□○〇ー−"
BLANK_MARKS = frozenset(BLANKS + "■◯●×―‐–—⋅∙")
"""What a file may have for a blank."""
MAX_CHARACTERS = 100_000
FROM_ZERO = "it counts from 0"

_DIGITS = (
    {symbol: digit for digit, symbol in enumerate(SYMBOLS)}
    | {symbol: digit for digit, symbol in enumerate(SYMBOLS.lower())}
    | dict.fromkeys(BLANKS, 0)
)
_SEPARATORS = re.compile(r"""[\s,;:|!+/()\[\]{}"'、\ufeff\u2500-\u257f]+""")
_HAS_SYMBOL = re.compile("[1-9A-Pa-p]")
_LABEL = re.compile(r"\A\s*(?:SOLUTION|SOLVED|ANSWER|RESULT|解答?|答え)(?:\s*#?\d{1,7}\s*[:=]|\s*[:=]?)")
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


def cells_by_label(labels: Iterable[Hashable]) -> dict[Any, list[int]]:
    cells = defaultdict(list)
    for cell, label in enumerate(labels):
        cells[label].append(cell)
    return dict(cells)


def box_labels(size: int, box: tuple[int, int]) -> list[int]:
    """Each cell's box, from 0 in reading order. The checker, models and searches derive their own."""
    height, width = box
    return [row // height * height + column // width for row in range(size) for column in range(size)]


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


def renumbered(grid: Grid, cells: Sequence[Any]) -> tuple[Grid, str]:
    """A large grid in letters alone, as in A-P, or in 0-F, with its digits from 1 and a note that says so."""
    size = isqrt(len(grid))
    if 9 < size < max(grid) <= size + 9 and all(str(cell).isalpha() for cell in compress(cells, grid)):
        note = "it is in letters alone, so A is read as 1, B as 2 and so on; answers show 1-9 and then A-G"
        return tuple(digit and digit - 9 for digit in grid), note
    if max(grid) >= size:
        return grid, ""
    # A grid that counts from 0 lacks the last digit, and has blanks of another kind or is full.
    zeros = [index for index, cell in enumerate(cells) if cell in ("0", 0)]
    are_apart = len({zero // size for zero in zeros}) == len({zero % size for zero in zeros}) == len(zeros)
    is_full = size > 9 and are_apart and len(zeros) == size
    if not (0 < len(zeros) < grid.count(0) or is_full):
        return grid, ""
    are_corners = {0, size - 1, size * (size - 1), size * size - 1}.issuperset(zeros)  # to mark the edges
    could_be_clues = are_apart and not are_corners
    if size > 9 and could_be_clues:
        note = f"{FROM_ZERO}, so 0 is read as the digit {size}, which is shown as {symbol(size)}"
        return tuple(size if index in zeros else digit for index, digit in enumerate(grid)), note
    if size > 9 or (could_be_clues and size - 1 in grid):
        raise PuzzleError(f"0 may be a digit or a blank here: write {symbol(size)} or . for each 0")
    return grid, ""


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


def read_answer(text: str, size: int) -> Grid | None:
    """A solver's line. It is an attempt at an answer if it is mostly symbols, for over half the cells."""
    words = words_of(_LABEL.sub("", tidy(text[:MAX_CHARACTERS]).upper()))
    allowed = set("0" + SYMBOLS[: max(size, 9) + 1])
    if len(words) > 1 and len(words[0]) > 2 and words[0].isalpha() and not allowed.issuperset(words[0]):
        return None  # a message, even if it quotes a grid
    written = "".join(words)
    symbols = sum(character in allowed for character in written)
    if 2 * symbols <= size * size or 4 * symbols < 3 * len(written) or not written.strip("."):
        return None
    as_numbers = size > 9 and len(words) == size * size
    try:
        return read_digits(words if as_numbers else list(written))
    except PuzzleError as cause:
        raise BrokenRule(str(cause)) from None


def unread_blanks(cells: Collection[str]) -> tuple[Unread, ...]:
    """0 and . are often mixed, but a cross or a star among dots marks its cell."""
    marks = sorted(BLANK_MARKS.intersection(cells))
    has_clues = any(cell and cell not in marks for cell in cells)
    if len(marks) < 2 or (has_clues and set(marks).isdisjoint("xX*■●◯○□×")):
        return ()
    cause = f"its blanks are both {marks[0]} and {marks[1]}, and the difference is not read"
    return (Unread(cause, may_be_harmless=True),)

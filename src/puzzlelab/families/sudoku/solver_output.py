"""Reading the grids that someone's solver prints."""

import re
from collections.abc import Iterable
from itertools import islice
from math import isqrt

from puzzlelab.core.answers import says_nothing
from puzzlelab.errors import BrokenRule, PuzzleError
from puzzlelab.families.sudoku.notation import (
    MAX_CHARACTERS,
    SIZES,
    SYMBOLS,
    Grid,
    read_digits,
    tidy,
    words_of,
)

_LABEL = re.compile(r"\A\s*(?:SOLUTION|SOLVED|ANSWER|RESULT|解答?|答え)(?:\s*#?\d{1,7}\s*[:=]|\s*[:=]?)")
_RULE = re.compile(r"(?=.*[-=_\u2500-\u257f])[-+=_*|:.'\s\u2500-\u257f]+")
_GRID_AND_MORE = re.compile(r"([\w.]{16,625})[\s,;:]+(.+)")
_REMARK = re.compile(r"[(\[#]|.*(?:[Q-Zq-z]|\d\.\d)")
"""A bracket, a word or a time: anything else may be cells too many."""
_LONGEST_ROW = 250
_MOST_LINES = 100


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


def is_echo(text: str, clues: Grid) -> bool:
    """Whether the line only shows the puzzle again."""
    try:
        return read_digits(text) == clues
    except PuzzleError:
        return False


def bare_grid(text: str, clues: Grid) -> str:
    """Batch solvers print `PUZZLE,SOLUTION` or `PUZZLE:1:SOLUTION`, and many add their time."""
    parts = _GRID_AND_MORE.fullmatch(text)
    if not parts or len(parts[1]) != len(clues):
        return text
    grid, rest = parts.groups()
    if is_echo(grid, clues):
        rest = re.sub(r"^\d{1,9}:", "", rest)
        # A full grid is its own solution, so there a mere remark may follow.
        if not all(clues) or says_nothing(rest) or not _REMARK.match(rest):
            return rest
    return grid if _REMARK.match(rest) else text


def grid_in_rows(lines: Iterable[str]) -> tuple[str, int] | None:
    """If the lines begin with a grid in rows: that grid on one line, and the lines that it takes."""
    rows: list[Grid] = []
    for used, line in enumerate(islice(lines, _MOST_LINES), 1):
        row = _row(line)
        if rows and not row and _RULE.fullmatch(line):
            continue
        if not row or (rows and len(row) != len(rows[0])):
            break
        rows.append(row)
        if len(rows) == len(row):
            return "".join(SYMBOLS[digit] for row in rows for digit in row), used
    return None


def _row(text: str) -> Grid:
    """The cells of a line that may be a grid's row, or nothing."""
    if len(text) > _LONGEST_ROW or _RULE.fullmatch(text):
        return ()
    words = words_of(tidy(text))
    are_numbers = len(words) > 9 and all(len(word) <= 2 for word in words)
    cells = words if are_numbers else list("".join(words))
    try:
        row = read_digits(cells) if len(cells) in SIZES else ()
    except PuzzleError:
        return ()
    is_a_small_grid = len(row) in (16, 25) and all(row) and max(row) <= isqrt(len(row))
    return () if is_a_small_grid or max(row, default=0) > max(9, len(row)) else row

"""What other people's solvers read and print, and how they usually go wrong."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from math import isqrt
from typing import Any

from puzzlelab.core.answers import Answers, Evidence, Layout, says_nothing
from puzzlelab.core.entries import Block, Entry
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.families.sudoku.block import ClassicBlock
from puzzlelab.families.sudoku.houses import clashes
from puzzlelab.families.sudoku.notation import (
    SIZES,
    SYMBOLS,
    Grid,
    grid_text,
    read_digits,
    tidy,
    words_of,
)
from puzzlelab.families.sudoku.rules import Sudoku


class SudokuAnswers(Answers[Sudoku]):
    batch_strategy = "bands"

    def written(self, puzzle: Sudoku, layout: Layout) -> str:
        line = puzzle.to_line()
        if layout == Layout():
            return line
        if layout.dlx:
            raise PuzzleError("--dlx is for cover puzzles; `puzzlelab export` makes one of a sudoku")
        if line != grid_text(puzzle.grid):
            raise Unsupported("this sudoku has rules that a bare grid would lose, so it is sent as JSON")
        # With separators, a solver reads numbers: 10, and not A.
        symbols = list(map(str, puzzle.grid) if layout.separator else line)
        blank = "." if layout.blank is None else layout.blank
        if blank.upper() in grid_text(tuple(range(1, puzzle.size + 1))):
            raise PuzzleError(f"--blank takes a mark that is no digit of the puzzle, not {blank!r}")
        cells = [symbol if digit else blank for digit, symbol in zip(puzzle.grid, symbols, strict=True)]
        rows = [cells[start : start + puzzle.size] for start in range(0, len(cells), puzzle.size)]
        return layout.of_grid(rows, puzzle.size, "")

    def usual_layouts(self) -> Sequence[Layout]:
        return [
            *(Layout(rows=rows, blank=blank) for rows, blank in product((False, True), (None, "0"))),
            *(Layout(rows=True, blank="0", separator=separator) for separator in " ,"),
            Layout(rows=True, separator=" "),
        ]

    def gathered(self, puzzle: Sudoku, lines: Iterator[str]) -> tuple[str, int] | None:
        return _grid_in_rows(lines)

    def bare(self, puzzle: Sudoku, text: str) -> str:
        return _bare_grid(text, puzzle.grid)

    def is_echo(self, puzzle: Sudoku, text: str) -> bool:
        return _is_echo(text, puzzle.grid)

    def causes(self, puzzle: Sudoku, evidence: Evidence) -> Iterator[str]:
        grids = [grid for grid in evidence.illegal if len(grid) == len(puzzle.grid)]
        if any(clashes(puzzle)):
            yield "it never checks the clues against one another"
        elif any(0 in grid for grid in grids) and evidence.count == 0:
            yield "it prints its grid even when the search has failed"
        elif any(grid[cell] != clue for grid in grids for cell, clue in puzzle.clues.items()):
            yield "it misreads or overwrites the clues"

    def block(self, entries: Sequence[Entry]) -> Block:
        puzzles: list[Any] = [entry.puzzle for entry in entries]
        if not all(isinstance(puzzle, Sudoku) and puzzle.is_classic for puzzle in puzzles):
            raise Unsupported("the batch kernel takes only classic 9x9 sudokus")
        rows = "".join(f"{puzzle.to_line()}\n" for puzzle in puzzles)
        return ClassicBlock("the batch", range(1, len(puzzles) + 1), rows.encode())


# Reading the grids that someone's solver prints

_RULE = re.compile(r"(?=.*[-=_\u2500-\u257f])[-+=_*|:.'\s\u2500-\u257f]+")
_GRID_AND_MORE = re.compile(r"([\w.]{16,625})[\s,;:]+(.+)")
_REMARK = re.compile(r"[(\[#]|.*(?:[Q-Zq-z]|\d\.\d)")
"""A bracket, a word or a time: anything else may be cells too many."""
_LONGEST_ROW = 250
_MOST_LINES = 100


def _is_echo(text: str, clues: Grid) -> bool:
    """Whether the line only shows the puzzle again."""
    try:
        return read_digits(text) == clues
    except PuzzleError:
        return False


def _bare_grid(text: str, clues: Grid) -> str:
    """Batch solvers print `PUZZLE,SOLUTION` or `PUZZLE:1:SOLUTION`, and many add their time."""
    parts = _GRID_AND_MORE.fullmatch(text)
    if not parts or len(parts[1]) != len(clues):
        return text
    grid, rest = parts.groups()
    if _is_echo(grid, clues):
        rest = re.sub(r"^\d{1,9}:", "", rest)
        # A full grid is its own solution, so there a mere remark may follow.
        if not all(clues) or says_nothing(rest) or not _REMARK.match(rest):
            return rest
    return grid if _REMARK.match(rest) else text


def _grid_in_rows(lines: Iterable[str]) -> tuple[str, int] | None:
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

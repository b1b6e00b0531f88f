"""Solutions as a workbook: in the user's own sheet where the puzzle has cells there, else in a new one."""

import io
import warnings
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import compress
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter

from puzzlelab.core.entries import Entry
from puzzlelab.families.sudoku.files.cells import Place, cell_of, plain
from puzzlelab.families.sudoku.files.puzzles import Anchor
from puzzlelab.families.sudoku.notation import SYMBOLS, cell_names
from puzzlelab.families.sudoku.pictures.terminal import blocks_of, on_diagonal
from puzzlelab.families.sudoku.rules import Grid, Sudoku
from puzzlelab.io.source import Source
from puzzlelab.io.workbook.editing import Editor, is_editable

BLUE = "FF0000FF"
_CLUE, _NEW = Font(size=14, bold=True), Font(size=14, color=BLUE)
_CENTRED = Alignment(horizontal="center", vertical="center")
_TINTS = ("FFF2CC", "DDEBF7", "E2EFDA", "FCE4D6", "E4DFEC", "EDEDED")
_DIAGONAL_TINT = "D9D9D9"


def fill(source: Source | None, solved: Sequence[tuple[Entry, Grid]]) -> bytes:
    """A grid's first solution goes where the grid is. Further ones go on a sheet of their own."""
    if source is None or not source.is_workbook or not is_editable(source.data):
        if source and source.is_workbook:
            warnings.warn(
                f"{source.name}: only .xlsx and .xlsm are filled in, so this is a new workbook", stacklevel=2
            )
        return _new_workbook(solved, titled=len(solved) > 1)
    editor = Editor(source.name, source.data)
    firsts: dict[Anchor, int] = {}
    for index, (entry, solution) in enumerate(solved):
        if entry.anchor and len(entry.anchor.window.places()) == len(solution):
            firsts.setdefault(entry.anchor, index)
    filled: set[int] = set()
    for sheet in source.sheets:
        if own := [index for anchor, index in firsts.items() if anchor.sheet == sheet.name]:
            blanks = [_blanks(sheet.rows, *solved[index]) for index in own]
            filled.update(compress(own, editor.fill(sheet.name, blanks, BLUE)))
    if others := [pair for index, pair in enumerate(solved) if index not in filled]:
        editor.add_sheet(_new_workbook(others, titled=True))
    return editor.saved()


def _sudoku(entry: Entry) -> Sudoku:
    assert isinstance(entry.puzzle, Sudoku)
    return entry.puzzle


def _blanks(rows: list[list[str]], entry: Entry, solution: Grid) -> Mapping[Place, int | str]:
    """What to write in each blank, in the symbols that the clues use."""
    places, grid = entry.anchor.window.places(), _sudoku(entry).grid
    clues = {
        cell_of(plain(rows[y][x])).upper(): clue
        for (y, x), clue in zip(places, grid, strict=True)
        if clue and y < len(rows) and x < len(rows[y])
    }
    spellings: dict[int, int | str] = {clues.get("0", 0): 0}  # in 0-F, the last digit is written 0
    if letter := next(filter(str.isalpha, clues), None):
        digit_of_a = clues[letter] - (ord(letter) - ord("A"))
        spellings = dict(enumerate(SYMBOLS[10:], digit_of_a)) | spellings
    return {
        place: spellings.get(digit, digit)
        for place, clue, digit in zip(places, grid, solution, strict=True)
        if not clue
    }


def _new_workbook(solved: Sequence[tuple[Entry, Grid]], *, titled: bool) -> bytes:
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.worksheets[0].title = "Solutions"
    _draw_all(book.worksheets[0], solved, titled=titled)
    book.save(stream)
    return stream.getvalue()


def _draw_all(sheet: Any, solved: Sequence[tuple[Entry, Grid]], *, titled: bool) -> None:
    sheet.sheet_view.showGridLines = False
    top = 1
    for entry, solution in solved:
        if titled:
            title = sheet.cell(top, 1, "".join(filter(str.isprintable, entry.place)))
            title.data_type = "s"  # never a formula, whatever the file is called
            top += 1
        _draw(sheet, top, _sudoku(entry), solution)
        top += _sudoku(entry).size + 1


def _draw(sheet: Any, top: int, puzzle: Sudoku, solution: Grid) -> None:
    size = puzzle.size
    tints, blocks = _tints(puzzle), {divmod(cell, size): it for cell, it in enumerate(blocks_of(puzzle))}
    for line in range(size):
        sheet.row_dimensions[top + line].height = 26
        sheet.column_dimensions[get_column_letter(line + 1)].width = 5
    for index, digit in enumerate(solution):
        y, x = divmod(index, size)
        cell = sheet.cell(top + y, x + 1, digit)
        cell.font = _CLUE if puzzle.grid[index] else _NEW
        cell.alignment = _CENTRED
        around = ((y, x - 1), (y, x + 1), (y - 1, x), (y + 1, x))
        cell.border = _border(*(blocks.get(other) != blocks[y, x] for other in around))
        if index in tints:
            cell.fill = PatternFill("solid", fgColor=tints[index])
    for number, cage in enumerate(puzzle.cages):  # the sums, in columns beside the grid
        column, row = divmod(number, size)
        note = sheet.cell(top + row, size + 2 + column, f"{cell_names(cage.cells, size)} = {cage.sum}")
        note.fill = PatternFill("solid", fgColor=tints[cage.cells[0]])
        sheet.column_dimensions[get_column_letter(size + 2 + column)].width = 36


@cache
def _border(*heavy: bool) -> Border:
    left, right, top, bottom = (
        Side("medium") if is_heavy else Side("thin", "FF999999") for is_heavy in heavy
    )
    return Border(left, right, top, bottom)


def _tints(puzzle: Sudoku) -> dict[int, str]:
    """Cages are told from their neighbours by colour, and the diagonals are grey."""
    size = puzzle.size
    tints: dict[int, str] = {}
    for cage in puzzle.cages:
        near = {tints.get(cell + step) for cell in cage.cells for step in (-size, -1, 1, size)}
        tints |= dict.fromkeys(cage.cells, next((tint for tint in _TINTS if tint not in near), _TINTS[0]))
    diagonals = [cell for cell in range(size * size) if on_diagonal(puzzle, cell)]
    return dict.fromkeys(diagonals, _DIAGONAL_TINT) | tints

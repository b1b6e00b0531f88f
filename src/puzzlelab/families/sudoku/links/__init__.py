"""Sudokus as setters share them: the links and texts of f-puzzles, SudokuPad and Interactive Sudoku Solver.

Every word on a command line and every file is tried here, so a reader is imported only once its form fits.
Nothing is fetched: a link must hold its puzzle.
"""

from typing import Any

from puzzlelab.core.entries import Unread
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.families.sudoku.links import forms

__all__ = ["is_link", "read_link"]


def is_link(text: str) -> bool:
    """Whether the text is one puzzle in one of these forms."""
    return forms.form_of(text) is not None


def read_link(text: str) -> tuple[dict[str, Any], tuple[Unread, ...]] | None:
    """The puzzle's keys and what is unread, or None for other text. An address with no puzzle is an error."""
    match forms.form_of(text):
        case None if forms.is_address(text):
            raise PuzzleError(
                f"{excerpt(text)} holds no puzzle that can be read offline; give an f-puzzles link with"
                " ?load=, a SudokuPad link with /fpuzzles, or an Interactive Sudoku Solver link with ?q="
            )
        case None:
            return None
        case forms.Form.FPUZZLES_LINK, packed:
            from puzzlelab.families.sudoku.links.fpuzzles import read_packed

            return read_packed(packed)
        case forms.Form.FPUZZLES_JSON, content:
            from puzzlelab.families.sudoku.links.fpuzzles import read_json

            return read_json(content)
        case form, content:
            from urllib.parse import unquote_plus

            from puzzlelab.families.sudoku.links.iss import read

            return read(unquote_plus(content) if form is forms.Form.ISS_LINK else content), ()

"""Which files and words hold a sudoku, and who reads them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from puzzlelab.core.entries import Entry, Unread
from puzzlelab.core.errors import PuzzleError, excerpt
from puzzlelab.core.family import Files
from puzzlelab.families.sudoku import links
from puzzlelab.families.sudoku.notation import BLANKS, MAX_CHARACTERS, SYMBOLS, tidy, words_of
from puzzlelab.families.sudoku.rules import Grid, Sudoku

if TYPE_CHECKING:
    from puzzlelab.core.entries import Block
    from puzzlelab.core.source import Source


class SudokuFiles(Files[Sudoku, Grid]):
    suffixes = (".sdk", ".ss", ".sdm", ".opensudoku")

    def inline(self, text: str, keys: Mapping[str, Any]) -> Entry | None:
        if (typed := _typed(text)) is None:
            return None
        return Entry(Sudoku.family, Sudoku(**{**typed[0], **keys}), unread=typed[1])

    def recognises(self, source: Source) -> bool:
        from puzzlelab.families.sudoku.files.puzzles import recognises

        return recognises(source)

    def read(self, source: Source, keys: Mapping[str, Any]) -> Iterator[Entry | Block]:
        from puzzlelab.families.sudoku.files.puzzles import read

        return read(source, keys)

    def read_at(self, source: Source, keys: Mapping[str, Any], at: str) -> Iterator[Entry | Block]:
        from puzzlelab.families.sudoku.files.puzzles import read

        return read(source, keys, at)

    def fill_workbook(self, source: Source | None, solved: Sequence[tuple[Entry, Grid]]) -> bytes | None:
        from puzzlelab.families.sudoku.workbook import fill

        return fill(source, solved)


def _typed(text: str) -> tuple[dict[str, Any], tuple[Unread, ...]] | None:
    if links.is_link(text):
        return links.read_link(text)
    if re.match(r"(?i)\s*(?:https?://|www\.)", text):
        return _in_address(text)
    if re.match(r"\s*(?:\d+x\d+:[a-z]*:k:|:\d{4}[-:])", text):
        from puzzlelab.families.sudoku.files.lines import found_in_link

        if isinstance(content := found_in_link(1, text.strip()).content, PuzzleError):
            raise content
        assert isinstance(content, dict)
        return content, ()
    return ({"grid": text}, ()) if _looks_like_a_grid(text) else None


def _in_address(link: str) -> tuple[dict[str, Any], tuple[Unread, ...]]:
    from puzzlelab.families.sudoku.files.lines import grids_in_link
    from puzzlelab.families.sudoku.files.variants import are_regions, named_in

    grids = grids_in_link(link[:MAX_CHARACTERS])
    if not grids:
        links.read_link(link)  # it says what to do with a short link
    puzzles = [grid for grid in grids if not set(BLANKS).isdisjoint(grid)] or grids
    if len(puzzles) != 1 or any(map(are_regions, grids)):
        raise PuzzleError(
            f"{excerpt(link)}: the link does not hold one grid's digits, and no page is fetched"
        )
    return {"grid": puzzles[0]}, named_in(link)


def _looks_like_a_grid(text: str) -> bool:
    """Tell a grid, even one with a cell too few or a stray character, from a file's or a puzzle's name."""
    written = "".join(words_of(tidy(text[:MAX_CHARACTERS])))
    if len(written) < 12 or (len(written) < 100 and re.search(r"\.[a-z][a-z0-9]{2,9}$", text)):
        return False
    expected = BLANKS + (SYMBOLS + SYMBOLS.lower() if len(written) > 90 else SYMBOLS[:10])
    return 10 * sum(character in expected for character in written) >= 9 * len(written)

"""The game IDs of Simon Tatham's Portable Puzzle Collection, such as 7x7:a2i0a1aBh2h0a2a2i1a."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any

from puzzlelab.core.grid import Edge, Grid
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.pencil.text import BLANK, Tokens, board_of, in_rows, labelled

NUMBER = "[0-9]{1,9}"


@dataclass(frozen=True)
class GameId:
    game: str
    """Its name in the collection."""
    keys: Callable[[Grid, str], Mapping[str, Any]]
    """Reads what follows the colon."""
    usual: str = ""
    """Matches the parameters after the size that leave the rules as they are."""
    variants: Mapping[str, str] = field(default_factory=dict)
    """What the first letter of another parameter stands for."""

    def read(self, text: str) -> dict[str, Any]:
        board, parameters, description = parts_of(text)
        # A difficulty is no rule.
        if other := re.sub(f"d[a-z0-9]|(?:{self.usual})(?![0-9])", "", parameters):
            rule = self.variants.get(other[0], "a variant")
            raise PuzzleError(
                f"the game ID has {excerpt(other)}, for {rule}, and only {self.game}'s usual rules are known"
            )
        return dict(self.keys(board, description))


def parts_of(text: str) -> tuple[Grid, str, str]:
    """The size, the other parameters, and the description."""
    if not (match := re.fullmatch(r"([0-9]{1,3})(?:x([0-9]{1,3}))?([a-z0-9.]*):(.*)", text)):
        raise PuzzleError(
            f"{excerpt(text)} holds no puzzle; give the game ID, with a colon, and not the seed"
        )
    return board_of(int(match[2] or match[1]), int(match[1])), match[3], match[4]


def items(pattern: str, text: str) -> list[str]:
    """The text, which must consist of nothing but matches."""
    if stray := re.sub(pattern, "", text):
        raise PuzzleError(f"the game ID has {excerpt(stray[0])} where it cannot be read")
    return re.findall(pattern, text)


def filled(board: Grid, tokens: list[str]) -> Tokens:
    if len(tokens) != len(board.cells):
        raise PuzzleError(f"the game ID has {len(tokens)} cells, and its size says {len(board.cells)}")
    return in_rows(board, dict(zip(board.cells, tokens, strict=True)))


def spaced(board: Grid, text: str, clue: str = NUMBER) -> Tokens:
    """Clues, with the letters a to z for 1 to 26 blanks between them."""
    tokens = []
    for item in items(f"[a-z_]|{clue}", text):
        tokens += [] if item == "_" else [BLANK] * (ord(item) - ord("a") + 1) if item.islower() else [item]
    return filled(board, tokens)


def cells(clue: str = NUMBER) -> Callable[[Grid, str], Mapping[str, Any]]:
    """The reader for a game whose description is one grid."""
    return lambda board, text: {"grid": spaced(board, text, clue)}


def regions(board: Grid, text: str) -> Tokens:
    """Each letter counts the open edges before the next wall, and a number repeats it."""
    is_wall: list[bool] = []
    for item in items("[a-z_][0-9]{0,4}", text):
        opened = 0 if item[0] == "_" else ord(item[0]) - ord("a") + 1
        is_wall += ([False] * 25 if opened == 26 else [False] * opened + [True]) * int(item[1:] or 1)
        if len(is_wall) > len(board.edges) + 1:
            break
    if len(is_wall) != len(board.edges) + 1:
        raise PuzzleError("the regions of the game ID do not fit its size")
    walls = {edge for edge, is_one in zip(_edges(board), is_wall, strict=False) if is_one}
    return labelled(board, board.groups(board.cells, walls))


def regions_text(board: Grid, walls: set[Edge]) -> str:
    marks = "".join("|" if edge in walls else "." for edge in _edges(board))
    text = "".join(
        "z" * (len(run) // 25) + "_abcdefghijklmnopqrstuvwx"[len(run) % 25] for run in marks.split("|")
    )
    runs = ((letter, len(list(run))) for letter, run in groupby(text))
    return "".join(letter * length if length < 3 else f"{letter}{length}" for letter, length in runs)


def _edges(board: Grid) -> list[Edge]:
    return [edge for line in [*board.rows, *board.columns] for edge in pairwise(line)]

"""A nonogram's clues as a puzz.link URL, and from a game ID of Simon Tatham's Pattern."""

from collections.abc import Sequence
from typing import Any

from puzzlelab.core.grid import Grid
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.io.links import Shared
from puzzlelab.pencil import game_ids, urls
from puzzlelab.pencil.text import BLANK


class _Runs(urls.Part):
    """Each line has room for as many runs as fit in it. They are listed from the board outwards."""

    def read(self, reader: urls.Reader, board: Grid, keys: urls.Keys) -> None:
        slots = self._slots(board)
        tokens = iter(urls.NUMBERS.read(reader, sum(lines * room for _, lines, room in slots)))
        for key, lines, room in slots:
            clues = [[next(tokens) for _ in range(room)] for _ in range(lines)]
            if any("?" in clue for clue in clues):
                raise PuzzleError("the URL has ? for the length of a run, and that variant is not known")
            keys[key] = [[int(run) for run in reversed(clue) if run != BLANK] for clue in clues]

    def write(self, puzzle: Any) -> str:
        tokens = []
        for key, _, room in self._slots(Grid(len(puzzle.rows), len(puzzle.columns))):
            clues: Sequence[Sequence[int]] = getattr(puzzle, key)
            if max(map(len, clues)) > room:
                raise Unsupported("a puzz.link URL has no room for more runs than fit in their line")
            for clue in clues:
                tokens += [*map(str, reversed(clue)), *[BLANK] * (room - len(clue))]
        return urls.NUMBERS.write(tokens)

    def _slots(self, board: Grid) -> list[tuple[str, int, int]]:
        return [
            ("columns", board.width, (board.height + 1) // 2),
            ("rows", board.height, (board.width + 1) // 2),
        ]


def _from_game_id(board: Grid, text: str) -> dict[str, Any]:
    if "," in text:
        raise PuzzleError("the game ID has squares that are filled in already, and that variant is not known")
    clues = [
        [int(run) for run in game_ids.items(r"[0-9]{1,9}|\.", clue) if run != "."] for clue in text.split("/")
    ]
    if len(clues) != board.width + board.height:
        raise PuzzleError(f"the game ID has {len(clues)} clues for {board.width + board.height} lines")
    return {"columns": clues[: board.width], "rows": clues[board.width :]}


LINK = urls.Link("nonogram", _Runs())
_GAME_ID = game_ids.GameId("Pattern", _from_game_id)


def keys_of(shared: Shared) -> dict[str, Any]:
    shared.require_family("nonogram")
    return (_GAME_ID if shared.is_game_id else LINK).read(shared.rest)

"""The keys of a sliding-tile puzzle, the forms in which people type a board, and the moves."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cached_property
from math import isqrt
from random import Random
from typing import Any, Self

from pydantic import Field, model_validator

from puzzlelab import Board, MovePuzzle, PuzzleError

Tiles = tuple[int, ...]
GAP = 0
_RULES = ("initial", "moves", "is_solved")

_GAP_MARK = re.compile(r"[_.*#-]+|[xX]|None|null|□")
_RULED_LINE = re.compile(r"[\s+|=─-╿-]*[+=─-╿-][\s+|=─-╿-]*")


class Sliding(MovePuzzle):
    family_module = "puzzlelab.families.sliding.family"
    family = "sliding"
    plain_keys = frozenset({"start", "columns"})

    start: Tiles = Field(description="The tiles row by row, with 0 or _ for the gap: 867254301 or 1,2/_,3.")
    columns: int | None = Field(default=None, ge=2, description="Needed only if the board is not square.")
    finish: Tiles | None = Field(
        default=None, description="Where the tiles must end. By default in order, with the gap last."
    )

    @model_validator(mode="before")
    @classmethod
    def _read(cls, keys: dict[str, Any]) -> dict[str, Any]:
        """Where a board is written in rows, they give its width."""
        keys = dict(keys)
        for key in ("start", "finish"):
            if keys.get(key) is None:
                continue
            rows = _rows(keys[key])
            keys[key] = [tile for row in rows for tile in row]
            if len(rows) > 1:
                width = len(rows[0])
                if any(len(row) != width for row in rows) or str(keys.get("columns") or width) != str(width):
                    raise ValueError(
                        f"the rows of {key} must have one length, which is columns if that is given"
                    )
                if width != len(rows):
                    keys["columns"] = width
        if keys.get("finish") == [*range(1, len(keys.get("start") or ())), GAP]:
            del keys["finish"]
        return keys

    @model_validator(mode="after")
    def _fills_a_board(self) -> Self:
        size = len(self.start)
        for key, tiles in (("start", self.start), ("finish", self.target)):
            if sorted(tiles) != list(range(size)):
                raise ValueError(f"{key} must have each of 0 to {size - 1} once")
        is_oblong = not self.columns and self.width**2 != size
        if not 4 <= size <= 100 or size % self.width or size == self.width or is_oblong:
            raise ValueError(f"{size} places make no square from 2x2 to 10x10; for an oblong, give columns")
        return self

    @property
    def width(self) -> int:
        return self.columns or isqrt(len(self.start))

    @cached_property
    def target(self) -> Tiles:
        """`finish`, or its default."""
        return (*range(1, len(self.start)), GAP) if self.finish is None else self.finish

    @cached_property
    def apart(self) -> list[list[int]]:
        """The steps between any two places."""
        places = [divmod(place, self.width) for place in range(len(self.start))]
        return [[abs(r - s) + abs(c - d) for s, d in places] for r, c in places]

    @cached_property
    def beside(self) -> list[list[int]]:
        return [[place for place, steps in enumerate(row) if steps == 1] for row in self.apart]

    @cached_property
    def from_home(self) -> list[list[int]]:
        """For each place and tile, the steps that the tile has to go. The gap has none."""
        homes = [self.target.index(tile) for tile in range(1, len(self.start))]
        return [[0, *(row[home] for home in homes)] for row in self.apart]

    def initial(self) -> Tiles:
        return self.start

    def moves(self, tiles: Tiles) -> Iterator[tuple[int, Tiles]]:
        gap = tiles.index(GAP)
        for place in self.beside[gap]:
            after = list(tiles)
            after[gap], after[place] = tiles[place], GAP
            yield tiles[place], tuple(after)

    def is_solved(self, tiles: Tiles) -> bool:
        return tiles == self.target

    def lower_bound(self, tiles: Tiles) -> int:
        """The Manhattan bound: every tile's steps to its home."""
        return sum(map(list.__getitem__, self.from_home, tiles))

    def obstacle(self) -> str | None:
        """A move is one swap and one step of the gap, so the swaps and steps left have the same parity."""
        if any(getattr(type(self), name) is not getattr(Sliding, name) for name in _RULES):
            return None  # a subclass with rules of its own
        tiles, swaps = list(self.start), 0
        for place, wanted in enumerate(self.target):
            if tiles[place] != wanted:
                tiles[tiles.index(wanted)], tiles[place], swaps = tiles[place], wanted, swaps + 1
        if (swaps + self.apart[self.start.index(GAP)][self.target.index(GAP)]) % 2 == 0:
            return None
        goal = "/".join(",".join(str(tile or "_") for tile in row) for row in self._in_rows(self.target))
        assumed = "" if self.finish else "; for another goal, give finish"
        return f"the tiles are an odd number of swaps from any position that leads to {goal}{assumed}"

    def draw_state(self, tiles: Tiles) -> Board:
        return Board([[tile or "" for tile in row] for row in self._in_rows(tiles)])

    def remainder(self, moves: Tiles, share: float, random: Random) -> Self:
        """The position with only this share of a solution left to play. `check` samples a hard puzzle so."""
        tiles = self.start
        for tile in moves[: round((1 - share) * len(moves))]:
            tiles = dict(self.moves(tiles))[tile]
        return self.with_keys(start=tiles)

    def _in_rows(self, tiles: Tiles) -> list[Tiles]:
        return [tiles[at : at + self.width] for at in range(0, len(tiles), self.width)]


def _rows(board: Any) -> list[list[Any]]:
    """Nested lists, or text with / or a line break between rows. What is no tile is left for pydantic."""
    if isinstance(board, list | tuple):
        if all(isinstance(row, list | tuple) for row in board):
            return [list(map(_tile, row)) for row in board]
        if any(isinstance(row, str) and re.search(r"\S[\s,]+\S|^\w{3}", row) for row in board):
            return _rows("/".join(map(str, board)))
        return [list(map(_tile, board))]
    text = re.sub(r"[\])}]\s*,?\s*[\[({]", "/", unicodedata.normalize("NFKC", str(board))).strip("[](){} \n")
    lines = [line for line in re.split("[/\n]", text) if line.strip() and not _RULED_LINE.fullmatch(line)]
    if any(len(_marks(line)) > 1 for line in lines):
        cells = list(map(_marks, lines))
        if sum(_tile(mark) == GAP for row in cells for mark in row) > 1:  # a spreadsheet's empty columns
            used = {at for row in cells for at, mark in enumerate(row) if mark}
            cells = [[mark for at, mark in enumerate(row) if at in used] for row in cells]
        return [list(map(_tile, row)) for row in cells]
    # With nothing between them, each character is a tile, and A stands for 10.
    rows = [line.strip() for line in lines]
    digits = "[0-9a-wA-W]" if sum(map(len, rows)) <= int("x", 36) else "[0-9a-zA-Z]"
    return [[int(mark, 36) if re.fullmatch(digits, mark) else _tile(mark) for mark in row] for row in rows]


def _marks(line: str) -> list[str]:
    """An empty cell of a table is the gap."""
    line = line.strip(" ")
    if re.fullmatch(r"[|│].*[|│]", line):
        line = line[1:-1]
    if not re.search(r"[,;\t|│]", line) or re.search(r"\w +\w", line):
        return re.findall(r"""[^\s,;|│\[\]()"']+""", line)
    return [cell.strip(" \"'[]()") for cell in re.split(r"[,;\t|│]", line)]


def _tile(mark: Any) -> Any:
    if mark is None or (isinstance(mark, str) and (not mark.strip() or _GAP_MARK.fullmatch(mark))):
        return GAP
    return int(mark) if isinstance(mark, str) and re.fullmatch("[0-9]{1,3}", mark) else mark


def read(text: str, keys: Mapping[str, Any]) -> list[Sliding]:
    """A grid, several with empty lines between them, or one board a line. A title above is passed over."""
    blocks: list[list[tuple[int, str]]] = [[]]
    for number, line in enumerate(text.splitlines(), 1):
        is_words = re.search(r"[^\W\d_]{3}", line) and not re.fullmatch(
            r"[0-9A-Za-z_/]*\d[0-9A-Za-z_/]*", line.strip()
        )
        if is_words and (any(blocks) or len(re.findall(r"\d+", line)) > 3):
            if not line.lstrip().startswith(("#", "//")) or re.search("(?i)goal|finish|target", line):
                raise PuzzleError(f"line {number} is no part of a board; give a goal as finish=...")
        elif not line.strip(" \t,;"):
            blocks.append([])
        elif not (is_words or _RULED_LINE.fullmatch(line) or line.startswith("```")):
            blocks[-1].append((number, line))
    lines = [line for block in blocks for line in block]
    for boards in ([lines], list(filter(None, blocks)), [[line] for line in lines]):
        if boards and all(map(_is_one_board, boards)):
            break
    else:  # the fault is named in the reading that comes nearest
        is_batch = len(lines) > 1 and any(_is_one_board([line]) for line in lines)
        boards = [[line] for line in lines] if is_batch else list(filter(None, blocks))
    if not boards:
        raise PuzzleError("it holds no board")
    return [_puzzle(board, keys) for board in boards]


def _is_one_board(lines: list[tuple[int, str]]) -> bool:
    tiles = [tile for row in _rows("\n".join(line for _, line in lines)) for tile in row]
    return len(tiles) >= 4 and set(tiles) == set(range(len(tiles)))


def _puzzle(lines: list[tuple[int, str]], keys: Mapping[str, Any]) -> Sliding:
    try:
        return Sliding(**{"start": "\n".join(line for _, line in lines), **keys})
    except PuzzleError as error:
        raise PuzzleError(f"line {lines[0][0]}: {error}") from None

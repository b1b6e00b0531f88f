"""A sudoku as a puzz.link URL, or as a game ID of Simon Tatham's Solo, killer, jigsaw and X included."""

import re
from typing import Any

from puzzlelab.core.grid import Grid, cell_name
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.io.links import Shared
from puzzlelab.pencil import game_ids, urls
from puzzlelab.pencil.text import Tokens

_LINK = urls.Link("sudoku", urls.Cells())
_BOXES = {4: (2, 2), 6: (2, 3), 9: (3, 3), 16: (4, 4), 25: (5, 5)}
_LARGEST = 25


def read(shared: Shared) -> dict[str, Any]:
    shared.require_family("sudoku")
    if shared.is_game_id:
        return _from_game_id(shared.rest)
    rows = _LINK.read(shared.rest)["grid"]
    if len(rows) != len(rows[0]) or len(rows) not in _BOXES:
        raise PuzzleError(
            f"a sudoku at puzz.link is 4, 6, 9, 16 or 25 square, not {len(rows[0])}x{len(rows)}"
        )
    return {"grid": _digits(rows), "box": _BOXES[len(rows)]}


def _from_game_id(text: str) -> dict[str, Any]:
    box, parameters, description = game_ids.parts_of(text)
    kinds = re.sub(r"d[a-z]|md?\d*|r\d*|a", "", parameters)  # neither difficulty nor symmetry is a rule
    if other := re.sub("[jkx]", "", kinds):
        raise PuzzleError(f"the game ID has {excerpt(other)}, for a variant of Solo that is not known")
    is_side = "j" in kinds and not re.match(r"\d+x\d", text)
    if (size := box.width if is_side else box.width * box.height) > _LARGEST:
        raise PuzzleError(
            f"the game ID is of a {size}x{size} sudoku, and the largest is {_LARGEST}x{_LARGEST}"
        )
    board, parts = Grid(size, size), description.split(",")
    if len(parts) != (wanted := 1 + ("j" in kinds) + 2 * ("k" in kinds)):
        raise PuzzleError(
            f"this kind of game ID has {wanted} parts between commas, and this has {len(parts)}"
        )
    keys: dict[str, Any] = {"grid": _digits(game_ids.spaced(board, parts[0])), "diagonals": "x" in kinds}
    if "j" in kinds:
        regions = board.regions(game_ids.regions(board, parts[1]))
        label = {cell: number for number, region in enumerate(regions, 1) for cell in region}
        keys["regions"] = [label[cell] for cell in board.cells]
    else:
        keys["box"] = box.width, box.height
    if "k" in kinds:
        sums, keys["cages"] = game_ids.spaced(board, parts[-1]), []
        for cage in board.regions(game_ids.regions(board, parts[-2])):
            if len(own := [int(sums[r][c]) for r, c in cage if sums[r][c].isdigit()]) != 1:
                raise PuzzleError(f"the cage at {cell_name(cage[0])} has {len(own)} sums in the game ID")
            keys["cages"].append({"sum": own[0], "cells": " ".join(map(cell_name, cage))})
    return keys


def _digits(rows: Tokens) -> list[int]:
    return [int(token) if token.isdigit() else 0 for row in rows for token in row]

"""A packing whose colours forbid some placements, as an exact cover of those that are left."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from puzzlelab.errors import PuzzleError
from puzzlelab.families.pack.lattices import SQUARE
from puzzlelab.families.pack.shapes import Cell, motions

_MOST_CELLS_TRIED = 20_000_000

Pose = tuple[tuple[Cell, int], ...]
"""One way for a piece to lie: its cells in order, each with its colour. 0 is neutral."""


class ColouredPiece(NamedTuple):
    name: str
    colours: Mapping[Cell, int]
    least: int
    most: int


def cover_keys(
    board: Mapping[Cell, int],
    optional: Collection[Cell],
    pieces: Sequence[ColouredPiece],
    allowed: Collection[tuple[int, int]],
) -> dict[str, Any]:
    """A piece's cell may lie on a cell if either is neutral, or if their pair of colours is `allowed`."""
    # Pieces that are alike in shape and in colours are copies.
    stock: dict[frozenset[Pose], ColouredPiece] = {}
    for piece in pieces:
        if twin := stock.get(poses := _poses(piece)):
            piece = twin._replace(least=twin.least + piece.least, most=twin.most + piece.most)
        stock[poses] = piece
    if len(board) * sum(len(pose) for poses in stock for pose in poses) > _MOST_CELLS_TRIED:
        raise PuzzleError("it has too many placements for a puzzle with colour constraints")
    # No piece's name has a dot.
    names = {cell: "{}.{}.{}".format(*(axis + 1 for axis in cell)) for cell in sorted(board)}
    return {
        "items": [
            *(f"{piece.least}:{piece.most}|{piece.name}" for piece in stock.values()),
            *(name for cell, name in names.items() if cell not in optional),
        ],
        "secondary": [name for cell, name in names.items() if cell in optional],
        "options": [
            [piece.name, *map(names.__getitem__, cells)]
            for poses, piece in stock.items()
            for cells in sorted({cells for pose in poses for cells in _placements(pose, board, allowed)})
        ],
    }


def _poses(piece: ColouredPiece) -> frozenset[Pose]:
    turns = (motion for motion in motions(SQUARE, flat=False) if not motion.mirrors)
    return frozenset(
        tuple(sorted(zip(turn(piece.colours), piece.colours.values(), strict=True))) for turn in turns
    )


def _placements(
    pose: Pose, board: Mapping[Cell, int], allowed: Collection[tuple[int, int]]
) -> Iterator[tuple[Cell, ...]]:
    (a, b, c), _ = pose[0]
    for z, y, x in board:
        moved = {(z + dz - a, y + dy - b, x + dx - c): colour for (dz, dy, dx), colour in pose}
        if all(
            cell in board and (not colour or not board[cell] or (colour, board[cell]) in allowed)
            for cell, colour in moved.items()
        ):
            yield tuple(moved)

"""A packing as Knuth's DLX text: an item for each piece and cell, and an option for each placement."""

import re
from collections.abc import Iterator

from puzzlelab.errors import Unsupported
from puzzlelab.families.pack.rules import Pack, Placement
from puzzlelab.families.pack.shapes import Piece, Shape, slid

_MOST_ITEMS_WRITTEN = 20_000_000


def to_dlx(puzzle: Pack) -> str:
    if puzzle.most:
        raise Unsupported("DLX text cannot ask for the most pieces; give the copies and gaps=true instead")
    area, optional = len(puzzle.cells), sorted(puzzle.optional_cells)
    ways = {piece: sorted(puzzle.ways_to_lie(piece)) for piece in puzzle.stock}
    if area * sum(piece.size * len(ways[piece]) for piece in ways) > _MOST_ITEMS_WRITTEN:
        raise Unsupported("this packing has too many placements to write as DLX text")
    # A piece that may be used freely needs no item, as long as the cells are primary.
    counted = [piece for piece in puzzle.stock if optional or (piece.least, piece.most) != (0, None)]
    items = [_bounded(_item(piece), piece.least, piece.most_within(area)) for piece in counted]
    cells = [f"c{cell}" for cell in range(area)]
    # A search cannot tell that secondary cells are running out, but it can count gaps. That takes bounds,
    # which not every tool reads, so gaps are an item only where the pieces have bounds already.
    counts_gaps = optional and any("|" in item for item in items)
    if counts_gaps:
        required = sum(piece.size * piece.least for piece in counted)
        possible = sum(piece.size * piece.most_within(area) for piece in counted)
        items.append(_bounded("gap", max(0, area - possible), area - required))
    elif optional:
        cells = [name for cell, name in enumerate(cells) if cell not in puzzle.optional_cells]
        cells += ["|", *(f"c{cell}" for cell in optional)]
    lines = [
        "| A packing. Items c0, c1... are the cells in reading order, and the others count what covers them.",
        " ".join(items + cells),
    ]
    for piece, placement in _placements(puzzle, ways):
        lines.append(" ".join([_item(piece)] * (piece in counted) + [f"c{cell}" for cell in placement]))
    if counts_gaps:
        lines += [f"gap c{cell}" for cell in optional]
    return "\n".join(lines) + "\n"


def _placements(puzzle: Pack, ways: dict[Piece, list[Shape]]) -> Iterator[tuple[Piece, Placement]]:
    """A piece that is already placed is the only option for its cells."""
    yield from ((placed.piece, placed.cells) for placed in puzzle.already_placed)
    taken = {cell for placed in puzzle.already_placed for cell in placed.cells}
    number = {cell: index for index, cell in enumerate(puzzle.cells) if index not in taken}
    for piece, shapes in ways.items():
        for cells in (cells for shape in shapes for cells in slid(shape, number, puzzle.geometry)):
            if all(cell in number for cell in cells):
                yield piece, tuple(number[cell] for cell in cells)


def _item(piece: Piece) -> str:
    """A name of the user's must not be that of another item."""
    return f"piece.{piece.name}" if re.fullmatch(r"c\d+|gap", piece.name) else piece.name


def _bounded(name: str, least: int, most: int) -> str:
    most = max(1, least, most)
    if least == most:
        return name if most == 1 else f"{most}|{name}"
    return f"{least}:{most}|{name}"

"""What every picture shows: where the cells are, which piece is on each, and its name and colour."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from puzzlelab.families.pack.keys import spots_of
from puzzlelab.families.pack.lattices import BALL, HEX, Cell, Lattice, Point, Spot
from puzzlelab.families.pack.rules import Pack, Packing
from puzzlelab.families.pack.setting import labels_of
from puzzlelab.families.pack.shapes import Label, extent
from puzzlelab.io.picture import INK, PALETTE

GAP, OUTSIDE = -1, -2
"""Owners of a cell, beside the indices of the pieces."""


@dataclass(frozen=True)
class Scene:
    lattice: Lattice
    cells: Sequence[Cell]
    pieces: Packing
    names: list[str]
    colours: list[str]
    optional: frozenset[int] = frozenset()
    """Empty cells to mark with `+`."""
    given: frozenset[int] = frozenset()
    """The indices of the pieces that the puzzle has placed."""
    has_triangular_layers: bool = False
    """Whether balls are shown in the triangular layers of their stack, as a tetrahedron stands."""

    @cached_property
    def owners(self) -> list[int]:
        """For each cell, the index of the piece on it, or `GAP`."""
        owners = [GAP] * len(self.cells)
        for index, placement in enumerate(self.pieces):
            for cell in placement:
                owners[cell] = index
        return owners

    @cached_property
    def labels(self) -> list[str]:
        """Like `names`, but with a number for each copy of a repeated piece."""
        totals, seen, labels = Counter(self.names), Counter[str](), []
        for name in self.names:
            seen[name] += 1
            labels.append(f"{name}.{seen[name]}" if totals[name] > 1 else name)
        return labels

    @cached_property
    def spots(self) -> list[Spot]:
        """Where each cell is in a drawing of the layers."""
        if self.has_triangular_layers:
            return spots_of([(x, z, y) for z, y, x in self.cells], HEX)
        return spots_of(self.cells, self.lattice)

    @cached_property
    def centres(self) -> list[Point]:
        if self.has_triangular_layers:
            return [HEX.centre(x * (2 / 3) ** 0.5, z + 2 * x / 3, y - x / 3) for z, y, x in self.cells]
        return [self.lattice.centre(*cell) for cell in self.cells]

    @cached_property
    def size(self) -> Spot:
        return extent(self.spots)

    @cached_property
    def touching(self) -> list[list[int]]:
        """For each cell, its neighbours."""
        number = {cell: index for index, cell in enumerate(self.cells)}
        return [
            [number[near] for near in self.lattice.neighbours(cell) if near in number] for cell in self.cells
        ]

    def text(self, cell: int) -> str:
        """Outlines tell copies apart within a layer, but across layers it takes their numbers."""
        if (owner := self.owners[cell]) == GAP:
            return "+" if cell in self.optional else "·"
        return self.names[owner] if self.size[0] == 1 else self.labels[owner]


def scene_of(puzzle: Pack, packing: Packing) -> Scene:
    labels, placed = labels_of(puzzle, packing), {each.cells for each in puzzle.already_placed}
    scene = Scene(
        puzzle.geometry,
        puzzle.cells,
        packing,
        names=[label.name for label in labels],
        colours=[],
        optional=frozenset() if puzzle.gaps or puzzle.most else puzzle.optional_cells,
        given=frozenset(index for index, placement in enumerate(packing) if placement in placed),
        has_triangular_layers=puzzle.geometry is BALL and puzzle.board.startswith("tetrahedron"),
    )
    # A piece keeps its colour from one solution to the next. Copies take turns, and avoid their neighbours'.
    ranks, has_copies = _ranks(puzzle), len(set(scene.names)) < len(packing)
    for index, (placement, label) in enumerate(zip(packing, labels, strict=True)):
        beside = {scene.owners[near] for cell in placement for near in scene.touching[cell]}
        taken = {scene.colours[other] for other in beside if 0 <= other < index}
        first = (index if has_copies else ranks.get(label.name, 0)) % len(PALETTE)
        choices = PALETTE[first:] + PALETTE[:first]
        scene.colours.append(
            label.colour or next((each for each in choices if each not in taken), choices[0])
        )
    return scene


def unsolved_scene(puzzle: Pack) -> Scene:
    return scene_of(puzzle, tuple(placed.cells for placed in puzzle.already_placed))


def loose_pieces(puzzle: Pack) -> list[tuple[Scene, str]]:
    """Each piece that may still be placed, on its own, with a caption."""
    ranks, used = _ranks(puzzle), Counter(placed.name for placed in puzzle.already_placed)
    loose = []
    for piece in puzzle.stock:
        for name in dict.fromkeys(label.name for label in piece.labels):
            alike = [label for label in piece.labels if label.name == name]
            if caption := _caption(alike, used[name], is_required=piece.least == piece.most):
                colour = alike[0].colour or PALETTE[ranks[name] % len(PALETTE)]
                whole = (tuple(range(piece.size)),)
                loose.append((Scene(puzzle.geometry, piece.cells, whole, [name], [colour]), caption))
    return loose


def labelled_rows(puzzle: Pack, packing: Packing) -> list[list[str]]:
    """A label in each cell, `.` in a gap, and an empty row between layers."""
    scene = scene_of(puzzle, packing)
    layers, rows, columns = extent(puzzle.spots)
    table = [[""] * columns for _ in range(layers * (rows + 1) - 1)]
    for (layer, row, column), owner in zip(puzzle.spots, scene.owners, strict=True):
        table[layer * (rows + 1) + row][column] = "." if owner == GAP else scene.labels[owner]
    return table


def blended(colour: str, other: str, share: float) -> str:
    """The colour, with this share of the other in it."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(own + (theirs - own) * share) for own, theirs in pairs).hex()


def ink_on(colour: str) -> str:
    """A colour for text that can be read on this one."""
    red, green, blue = bytes.fromhex(colour[1:])
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 110 else "#ffffff"


def _ranks(puzzle: Pack) -> dict[str, int]:
    names = dict.fromkeys(label.name for piece in puzzle.stock for label in piece.labels)
    return {name: rank for rank, name in enumerate(names)}


def _caption(alike: Sequence[Label], used: int, *, is_required: bool) -> str | None:
    """None if every copy is used."""
    name = alike[0].name
    if any(label.copies is None for label in alike):
        return f"{name}, any"
    if (left := sum(label.copies or 0 for label in alike) - used) <= 0:
        return None
    if not is_required:
        return f"{name}, up to {left}"
    return name if left == 1 else f"{name} ×{left}"

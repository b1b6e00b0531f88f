"""Every way to put one piece on the empty board."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import compress, product

from puzzlelab.errors import Unsupported
from puzzlelab.families.pack.lattices import Cell, Lattice, Turn
from puzzlelab.families.pack.rules import Pack, Packing
from puzzlelab.families.pack.shapes import Piece

# The models' own account of how pieces and boards turn.

Isometry = tuple[Turn, ...]
"""Turns to make one after another."""

_PROBE = ((0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1))
"""Two isometries that move these cells alike are the same."""


def orientations(puzzle: Pack, piece: Piece) -> list[tuple[Cell, ...]]:
    """Each way that the piece may lie, with its first cell at the origin."""
    lattice = puzzle.geometry
    rotations = _rotations(lattice, in_space=not puzzle.is_flat)
    if (puzzle.is_flat and puzzle.flips) or lattice.is_sheet_of_balls(piece.cells):
        rotations = rotations + _reflections(lattice, rotations)
    shapes = sorted({tuple(sorted(_image(piece.cells, each, lattice))) for each in rotations})
    return [shape for shape in shapes if not puzzle.is_flat or lattice.is_flat(shape)]


def cell_symmetries(puzzle: Pack) -> list[tuple[int, ...]]:
    """Where each cell goes, for each way of mapping the board and the set of pieces onto themselves."""
    lattice = puzzle.geometry
    copies = {
        shape: (piece.least, piece.most) for piece in puzzle.stock for shape in orientations(puzzle, piece)
    }
    twins = {shape: tuple(sorted(_image(shape, (lattice.mirror,), lattice))) for shape in copies}
    isometries = _rotations(lattice, in_space=not puzzle.is_flat)
    if all(copies.get(twins[shape]) == own for shape, own in copies.items()):
        isometries = isometries + _reflections(lattice, isometries)
    number = {cell: index for index, cell in enumerate(puzzle.cells)}
    a, b, c = lattice.slide_to(puzzle.cells[0])
    images = {
        tuple(number.get((z + a, y + b, x + c), -1) for z, y, x in _image(puzzle.cells, isometry, lattice))
        for isometry in isometries
    }
    return sorted(image for image in images if -1 not in image and _keeps_marks(puzzle, image))


def _keeps_marks(puzzle: Pack, image: Sequence[int]) -> bool:
    """Whether optional cells go to optional cells, and placed pieces to placed pieces."""
    placed = {frozenset(each.cells) for each in puzzle.already_placed}
    return all(
        {frozenset(image[cell] for cell in cells) for cells in marked} == marked
        for marked in (placed, {puzzle.optional_cells})
    )


@cache
def _rotations(lattice: Lattice, *, in_space: bool) -> list[Isometry]:
    turns = [lattice.spin, lattice.tumble] if in_space and lattice.tumble else [lattice.spin]
    found: dict[tuple[Cell, ...], Isometry] = {}
    pending: list[Isometry] = [()]
    for isometry in pending:
        if (effect := tuple(_image(_PROBE, isometry, lattice))) not in found:
            found[effect] = isometry
            pending += [(*isometry, turn) for turn in turns]
    return list(found.values())


def _reflections(lattice: Lattice, rotations: list[Isometry]) -> list[Isometry]:
    return [(*rotation, lattice.mirror) for rotation in rotations]


def _image(cells: Iterable[Cell], isometry: Isometry, lattice: Lattice) -> list[Cell]:
    """The cells moved, in their order, and slid so that the first in reading order is at the origin."""
    moved = list(cells)
    for turn in isometry:
        moved = [turn(*cell) for cell in moved]
    a, b, c = lattice.slide_to(min(moved))
    return [(z - a, y - b, x - c) for z, y, x in moved]


# Every way to put one piece on the empty board.

_MOST_COVERED_CELLS = 1_000_000
"""Summed over all placements."""
_OFF_BOARD = -1


class Placements:
    """A placement is known by its index in `cells`. None overlaps a piece that is already placed."""

    def __init__(self, puzzle: Pack) -> None:
        self.puzzle = puzzle
        self.cells: list[tuple[int, ...]] = []
        """For each placement, the numbers of the cells that it covers."""
        self.of_piece: dict[Piece, range] = {}
        """For each piece, its placements."""
        self.covering: list[list[int]] = [[] for _ in puzzle.cells]
        """For each cell, the placements that cover it."""
        self._number = {cell: index for index, cell in enumerate(puzzle.cells)}
        shapes = {piece: orientations(puzzle, piece) for piece in puzzle.stock}
        if len(puzzle.cells) * sum(piece.size * len(shapes[piece]) for piece in shapes) > _MOST_COVERED_CELLS:
            raise Unsupported("it has too many placements to give each a variable")
        slides = dict.fromkeys(map(puzzle.geometry.slide_to, puzzle.cells))
        blocked = {_OFF_BOARD}.union(*(placed.cells for placed in puzzle.already_placed))
        for piece in puzzle.stock:
            start = len(self.cells)
            self.cells += [placed.cells for placed in puzzle.already_placed if placed.piece == piece]
            for shape, (z, y, x) in product(shapes[piece], slides):
                cells = tuple(self._number.get((z + dz, y + dy, x + dx), _OFF_BOARD) for dz, dy, dx in shape)
                if blocked.isdisjoint(cells):
                    self.cells.append(cells)
            self.of_piece[piece] = range(start, len(self.cells))
        for index, cells in enumerate(self.cells):
            for cell in cells:
                self.covering[cell].append(index)

    @property
    def names(self) -> list[str]:
        """A name for each placement's variable, such as `V3(0,1,3)`."""
        return [
            f"{piece.name}({','.join(map(str, self.cells[index]))})"
            for piece, indices in self.of_piece.items()
            for index in indices
        ]

    @property
    def never_empty(self) -> list[int]:
        """The cells that must be covered although others may stay empty."""
        optional = self.puzzle.optional_cells
        return [cell for cell in range(len(self.covering)) if optional and cell not in optional]

    def decode(self, values: Sequence[int]) -> Packing:
        """The packing, from a 0 or 1 for each placement."""
        return tuple(sorted(compress(self.cells, values)))

    def most_gaps(self, pieces: int = 0) -> int:
        """The most cells that stay empty in a packing of so many pieces or more. It may be negative."""
        stock, area = self.puzzle.stock, len(self.covering)
        pieces -= sum(piece.least for piece in stock)
        gaps = area - sum(piece.least * piece.size for piece in stock)
        for piece in sorted(stock, key=lambda piece: piece.size):
            extra = max(0, min(pieces, piece.most_within(area) - piece.least))
            gaps, pieces = gaps - extra * piece.size, pieces - extra
        if pieces > 0:
            return -1
        return min(gaps, len(self.puzzle.optional_cells))

    @cached_property
    def neighbours(self) -> list[list[int]]:
        """For each cell, those that share a side with it."""
        around = map(self.puzzle.geometry.neighbours, self.puzzle.cells)
        return [[self._number[cell] for cell in cells if cell in self._number] for cells in around]

    @property
    def edges(self) -> list[tuple[int, int]]:
        """Each two cells that are side by side."""
        return [
            (cell, other) for cell, others in enumerate(self.neighbours) for other in others if cell < other
        ]

    @cached_property
    def are_connected(self) -> bool:
        """False if some piece is in several parts, and so can reach over another."""
        samples = (self.cells[indices[0]] for indices in self.of_piece.values() if indices)
        return all(next(self._areas(set(cells))) == len(cells) for cells in samples)

    @cached_property
    def walling_off(self) -> list[int]:
        """Placements that cut the board into areas which waste more cells than may stay empty."""
        board = range(len(self.covering))
        if len(self.cells) * len(board) > _MOST_COVERED_CELLS or not self.are_connected:
            return []
        sizes, waste = {piece.size for piece in self.of_piece}, [0]
        for area in range(1, len(board) + 1):
            waste.append(min([waste[-1] + 1, *(waste[area - size] for size in sizes if size <= area)]))
        allowed = self.most_gaps()
        return [
            index
            for index, cells in enumerate(self.cells)
            if sum(waste[area] for area in self._areas(set(board).difference(cells))) > allowed
        ]

    def _areas(self, cells: set[int]) -> Iterator[int]:
        """The size of each connected part. It uses up the set."""
        while cells:
            area = [cells.pop()]
            for cell in area:
                joined = cells.intersection(self.neighbours[cell])
                cells -= joined
                area += joined
            yield len(area)

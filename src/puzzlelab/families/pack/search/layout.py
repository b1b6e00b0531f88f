"""The board and the placements as arrays, for the compiled searches.

A *position* numbers the cells of the box around the board in the order of the sweep. A *kind* is a piece's
index in the stock; where gaps are allowed, the kind after the last piece is a gap, placed like a piece.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from puzzlelab.errors import Unsupported
from puzzlelab.families.pack.lattices import Lattice, Turn
from puzzlelab.families.pack.rules import Pack, Packing, Placement
from puzzlelab.families.pack.search.turning import Steps, frame_of, from_first, rotations, turned
from puzzlelab.kernels.kernel import Array

_MOST_TABLE_ENTRIES = 30_000_000


@dataclass(frozen=True)
class Symmetry:
    positions: Array
    """Where each position goes. The one past the end stays, so that it can pad rows."""
    kinds: Array
    """A reflection may swap mirror twins."""
    mirrors: bool


class Layout:
    def __init__(self, puzzle: Pack) -> None:
        self.puzzle = puzzle
        self.area = len(puzzle.cells)
        self.gap = len(puzzle.stock)
        self._cells: dict[int, Placement] = {}
        frame, lattice = frame_of(puzzle), puzzle.geometry
        self._axes = slow, middle, fast = frame.axes
        self._coordinates = np.array(frame.cells)
        self.sides = np.array(frame.sides)
        self.strides = np.ones(3, np.int64)
        self.strides[[middle, slow]] = self.sides[fast], self.sides[fast] * self.sides[middle]
        self.volume = int(self.sides.prod())
        self.slice_size = int(self.strides[slow])
        """The positions in one row or layer across the sweep."""
        self.numbers = np.full(self.volume, -1)
        """The puzzle's number for the cell at each position, or -1."""
        self._positions = self._coordinates @ self.strides
        self.numbers[self._positions] = np.arange(self.area)
        self.points = np.arange(self.volume)[:, None] // self.strides % self.sides
        """The cell at each position."""
        self.sites = self.points[:, 2] * (lattice.sites > 1)

        self._turned = [turned(puzzle, piece.cells, self._axes) for piece in puzzle.stock]
        gaps: list[Steps] = [((0, 0, site),) for site in range(lattice.sites) if puzzle.allows_gaps]
        by_kind = [*self._turned, gaps]
        self.kind_sizes = np.array([*(piece.size for piece in puzzle.stock), 1])
        widest = int(self.kind_sizes.max())
        if max(self.volume, widest) * sum(map(len, by_kind)) * widest > _MOST_TABLE_ENTRIES:
            raise Unsupported("this packing has too many placements for a compiled search")
        cells = np.array([(each + each[:1] * widest)[:widest] for ways in by_kind for each in ways])
        kinds = np.repeat(np.arange(len(by_kind)), [len(ways) for ways in by_kind])
        steps = cells - cells[:, :1]
        offsets, fits = steps @ self.strides, self._fits(steps)
        fits &= self.sites[:, None] == cells[:, 0, 2]
        fits[:, kinds == self.gap] &= np.isin(self.numbers, list(puzzle.optional_cells))[:, None]
        given = self._reserve_for_placed(fits, offsets, kinds)
        usable = fits.any(axis=0)
        self.kinds = kinds[usable]
        """The kind of each orientation. Those that fit nowhere are left out."""
        self.offsets = offsets[usable]
        """For each orientation, its positions from the first, rising, and then zeros."""
        self.fits = fits[:, usable]
        """By position and orientation: whether it lies on the board with its first cell there."""

        # The placements, sorted by their first position.
        self.anchors, self.orientations = np.nonzero(self.fits)
        self.placed_kinds = self.kinds[self.orientations]
        self.given: list[int] = np.flatnonzero(given[:, usable][self.fits]).tolist()
        """The placements of the pieces that are already on the board. No other overlaps them."""

    @cached_property
    def covered(self) -> Array:
        """For each placement its positions, rising, and then `volume` as padding."""
        positions = self.anchors[:, None] + self.offsets[self.orientations]
        padded = np.arange(positions.shape[1]) >= self.kind_sizes[self.placed_kinds, None]
        return np.where(padded, self.volume, positions)

    @cached_property
    def by_first_position(self) -> Array:
        """Where each position's placements begin, and one entry more for the end."""
        return np.searchsorted(self.anchors, np.arange(self.volume + 1))

    def items(self, placements: Array) -> Array:
        """A row for each placement: its positions, any padding, and its kind, numbered after those."""
        return np.column_stack((self.covered[placements], self.volume + 1 + self.placed_kinds[placements]))

    def packing(self, placements: Iterable[int]) -> Packing:
        return tuple(sorted(filter(None, map(self.cells, placements))))

    def cells(self, placement: int) -> Placement:
        """The puzzle's numbers for its cells. A gap has none."""
        if placement not in self._cells:
            kind = self.placed_kinds[placement]
            size = 0 if kind == self.gap else self.kind_sizes[kind]
            self._cells[placement] = tuple(sorted(self.numbers[self.covered[placement, :size]].tolist()))
        return self._cells[placement]

    def images(self, symmetry: Symmetry, placements: Array) -> Array:
        """Where each of these placements goes. The symmetry must map them onto themselves."""
        covered = self.covered[placements]
        moved = np.sort(symmetry.positions[covered], axis=1)
        images = np.empty_like(placements)
        # A gap and a one-cell piece cover the same positions, so the kind is part of the order.
        kinds = self.placed_kinds[placements]
        images[np.lexsort((*moved.T, symmetry.kinds[kinds]))] = placements[np.lexsort((*covered.T, kinds))]
        return images

    @cached_property
    def symmetries(self) -> list[Symmetry]:
        """The whole group, with the identity first. On a thin board two of them may move cells alike."""
        puzzle, found = self.puzzle, []
        placed = {frozenset(self._positions[list(each.cells)].tolist()) for each in puzzle.already_placed}
        roles = np.where(self.numbers < 0, -1, np.isin(self.numbers, list(puzzle.optional_cells)))
        matrices, shifts, mirroring = _motions(puzzle.geometry, tuple(rotations(puzzle)))
        images = self._coordinates @ matrices + shifts
        images -= images.min(axis=1, keepdims=True) * puzzle.geometry.slide_to((1, 1, 1))
        for at in np.flatnonzero((images < self.sides).all(axis=(1, 2))):
            if (kinds := self._twins if mirroring[at] else np.arange(self.gap + 1)) is None:
                continue
            positions = np.arange(self.volume + 1)
            positions[self._positions] = images[at] @ self.strides
            keeps_placed = all(frozenset(positions[list(each)].tolist()) in placed for each in placed)
            if keeps_placed and np.array_equal(roles[positions[:-1]], roles):
                found.append(Symmetry(positions, kinds, mirroring[at]))
        return found

    @cached_property
    def _twins(self) -> Array | None:
        """Each kind's mirror image, or None if one is missing or has other copies."""
        puzzle, stock = self.puzzle, self.puzzle.stock
        if puzzle.is_flat and puzzle.flips:
            return np.arange(self.gap + 1)
        kind_of = {steps: kind for kind, ways in enumerate(self._turned) for steps in ways}
        twins = []
        for kind, piece in enumerate(stock):
            never_placed = puzzle.is_flat and not puzzle.geometry.is_flat(piece.cells)
            image = [puzzle.geometry.mirror(*cell) for cell in piece.cells]
            twin = kind if never_placed else kind_of.get(from_first(image, puzzle.geometry, self._axes))
            if twin is None or (stock[twin].least, stock[twin].most) != (piece.least, piece.most):
                return None
            twins.append(twin)
        return np.array([*twins, self.gap])

    def _fits(self, steps: Array) -> Array:
        fits = np.ones((self.volume, len(steps)), bool)
        lowest, highest = steps.min(axis=1), steps.max(axis=1)
        for axis in range(3):
            along = self.points[:, axis, None]
            fits &= (along >= -lowest[:, axis]) & (along < self.sides[axis] - highest[:, axis])
        if self.area < self.volume:
            for offsets in (steps @ self.strides).T:
                fits &= self.numbers.take(np.arange(self.volume)[:, None] + offsets, mode="clip") >= 0
        return fits

    def _reserve_for_placed(self, fits: Array, offsets: Array, kinds: Array) -> Array:
        """Clear `fits` where a placed piece is in the way or is the last copy. Return where those lie."""
        given, placed = np.zeros_like(fits), self.puzzle.already_placed
        if not placed:
            return given
        taken, used = np.zeros(self.volume, bool), np.zeros(self.gap + 1, np.int64)
        for each in placed:
            positions, kind = np.sort(self._positions[list(each.cells)]), self.puzzle.stock.index(each.piece)
            is_alike = (offsets[:, : len(positions)] == positions - positions[0]).all(axis=1)
            given[positions[0]] = fits[positions[0]] & is_alike & (kinds == kind)
            taken[positions] = True
            used[kind] += 1
        for column in offsets.T:
            fits &= ~taken.take(np.arange(self.volume)[:, None] + column, mode="clip")
        spent = [kind for kind, piece in enumerate(self.puzzle.stock) if used[kind] == piece.most]
        fits[:, np.isin(kinds, spent)] = False
        fits |= given
        return given


@cache
def _motions(lattice: Lattice, turns: tuple[Turn, ...]) -> tuple[Array, Array, list[bool]]:
    """All that the turns and the mirror make, the identity first: matrices, shifts, and which ones mirror."""
    probes, mirroring = [np.eye(4, 3, -1, np.int64)], [False]  # the origin and the unit steps
    seen = {probes[0][1:].tobytes()}
    for probe, mirrors in zip(probes, mirroring, strict=True):
        for turn in (*turns, lattice.mirror):
            moved = np.column_stack(turn(*probe.T))
            if (matrix := (moved[1:] - moved[0]).tobytes()) not in seen:
                seen.add(matrix)
                probes.append(moved)
                mirroring.append(mirrors != (turn is lattice.mirror))
    images = np.array(probes)
    return images[:, 1:] - images[:, :1], images[:, :1], mirroring

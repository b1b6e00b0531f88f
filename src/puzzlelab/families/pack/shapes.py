"""Shapes as the rules see them, and how they turn. Models and searches turn their own."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from puzzlelab.families.pack.lattices import SQUARE, Lattice, Turn
from puzzlelab.families.pack.lattices import Cell as Cell

Shape = tuple[Cell, ...]
"""Cells in reading order, pushed against the axes."""


class Label(NamedTuple):
    """What some copies of a piece are called, and how they are drawn."""

    name: str
    colour: str | None
    copies: int | None
    """None for no limit."""


@dataclass(frozen=True)
class Piece:
    """One shape, and how many copies of it a packing holds."""

    name: str
    cells: Shape
    least: int
    most: int | None
    """None for no limit."""
    labels: tuple[Label, ...] = field(default=(), compare=False, repr=False)
    """One for each item of `pieces` that has this shape. The first gives the piece its name."""

    @property
    def size(self) -> int:
        return len(self.cells)

    def most_within(self, area: int) -> int:
        """The most copies that both the limit and this many cells allow."""
        return area // self.size if self.most is None else min(self.most, area // self.size)

    def is_limited_within(self, area: int) -> bool:
        """Whether its copies are bound by more than this many cells, so that a search must count them."""
        return bool(self.least) or self.most_within(area) < area // self.size


def stock_without(stock: Iterable[Piece], taken: Iterable[Piece | None]) -> list[Piece]:
    """What is left once one copy is gone for each of `taken`."""
    used = Counter(piece.name for piece in taken if piece)
    return [
        replace(piece, least=max(0, piece.least - gone), most=piece.most and piece.most - gone)
        for piece in stock
        if piece.most != (gone := used[piece.name])
    ]


@dataclass(frozen=True)
class Motion:
    """A rotation or reflection: each row makes a new coordinate from the three old ones and a constant."""

    lattice: Lattice
    rows: tuple[tuple[int, ...], ...]
    mirrors: bool

    def __call__(self, cells: Iterable[Cell]) -> list[Cell]:
        (a, b, c, _), (d, e, f, _), (g, h, i, j) = self.rows
        moved = [
            (a * z + b * y + c * x, d * z + e * y + f * x, g * z + h * y + i * x + j) for z, y, x in cells
        ]
        return pushed(moved, self.lattice)

    def then(self, turn: Turn) -> "Motion":
        *axes, origin = zip(*self.rows, strict=True)
        zero = turn(0, 0, 0)
        columns = [[moved - base for moved, base in zip(turn(*axis), zero, strict=True)] for axis in axes]
        # Slides are dropped, since shapes are pushed against the axes. Only a change of site is kept.
        rows = zip(*columns, (0, 0, self.lattice.site(turn(*origin))), strict=True)
        return Motion(self.lattice, tuple(rows), self.mirrors != (turn is self.lattice.mirror))


@cache
def motions(lattice: Lattice, *, flat: bool) -> list[Motion]:
    """Every rotation and reflection, in one layer or in space. The identity comes first."""
    turns = [lattice.spin, lattice.mirror, *([] if flat or not lattice.tumble else [lattice.tumble])]
    found = [Motion(lattice, ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0)), mirrors=False)]
    seen = set(found)
    for motion in found:
        for following in map(motion.then, turns):
            if following not in seen:
                seen.add(following)
                found.append(following)
    return found


def pushed(cells: list[Cell], lattice: Lattice = SQUARE) -> list[Cell]:
    """The cells in the same order, slid until they touch the axes."""
    first, second, third = map(min, zip(*cells, strict=True))
    front, top, left = lattice.slide_to((first, second, third))
    return [(z - front, y - top, x - left) for z, y, x in cells]


def shape_of(cells: Iterable[Cell], lattice: Lattice = SQUARE) -> Shape:
    return tuple(pushed(sorted(cells), lattice))


def mirrored(cells: Iterable[Cell], lattice: Lattice) -> Shape:
    return shape_of((lattice.mirror(*cell) for cell in cells), lattice)


def extent(shape: Iterable[Cell]) -> Cell:
    """The sides of the smallest box that holds the origin and the shape."""
    layers, rows, columns = map(max, zip(*shape, strict=True))
    return layers + 1, rows + 1, columns + 1


def components(cells: Iterable[Cell], lattice: Lattice) -> Iterator[list[Cell]]:
    """The groups of cells that are joined side to side."""
    ordered = sorted(cells)
    unseen = set(ordered)
    for start in ordered:
        if start in unseen:
            unseen.remove(start)
            group = [start]
            for cell in group:
                joined = unseen.intersection(lattice.neighbours(cell))
                unseen -= joined
                group += joined
            yield group


def slid(shape: Shape, starts: Iterable[Cell], lattice: Lattice = SQUARE) -> Iterator[list[Cell]]:
    """The shape with its first cell on each of these cells that a slide can take it to."""
    a, b, c = shape[0]
    for z, y, x in starts:
        if lattice.site((z, y, x)) == lattice.site(shape[0]):
            yield [(z + dz - a, y + dy - b, x + dx - c) for dz, dy, dx in shape]


def orientations(shape: Shape, lattice: Lattice = SQUARE, *, on_flat_board: bool, flips: bool) -> set[Shape]:
    """The ways a piece may lie. In space it only rotates, which is enough to turn a flat piece over."""
    flat = on_flat_board and lattice.is_flat(shape)
    may_mirror = (flat and flips) or lattice.is_sheet_of_balls(shape)
    allowed = [motion for motion in motions(lattice, flat=flat) if may_mirror or not motion.mirrors]
    return {tuple(sorted(motion(shape))) for motion in allowed}


@cache
def polyforms(lattice: Lattice, size: int) -> list[Shape]:
    """Every flat connected shape of this size, once however it is turned, in a fixed order."""
    if size == 1:
        return [((0, 0, 0),)]
    grown = {
        shape_of((*smaller, cell), lattice)
        for smaller in polyforms(lattice, size - 1)
        for member in smaller
        for cell in lattice.neighbours(member)
        if cell not in smaller and lattice.is_flat((member, cell))
    }
    found = []
    while grown:
        alike = orientations(grown.pop(), lattice, on_flat_board=True, flips=True)
        grown -= alike
        found.append(min(alike))
    return sorted(found)

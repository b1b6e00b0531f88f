"""The lattices, as data. The rules, the models and the searches each derive their own placements from it.

A cell is three whole numbers, chosen so that sorting cells gives the reading order of a drawing:

    square    layer, row, column
    hex       0, row, place along the row; each row starts half a cell to the right of the one above
    triangle  row, rhombus along the row, and the *site* in that rhombus: 0 for `v` and 1 for `^`
    ball      layer, row, column; each layer lies in the hollows of the one before, half a ball down and right
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from operator import mul

Cell = tuple[int, int, int]
Spot = tuple[int, int, int]
"""The layer, row and column of a character in a drawing."""
Point = tuple[float, float, float]
"""Height, and the distances down and across the page, where a cell's side is about 1."""
Turn = Callable[[int, int, int], Cell]
"""A rotation or reflection of the lattice. It may also slide it, so only the shape of the image matters."""

_ROW_HEIGHT = 3**0.5 / 2


@dataclass(frozen=True, eq=False, repr=False)
class Lattice:
    name: str
    steps: tuple[tuple[Cell, ...], ...]
    """For each site, the steps from a cell to those that it touches."""
    spin: Turn
    """The smallest rotation within a layer."""
    tumble: Turn | None
    """With `spin` it makes every rotation in space. A lattice of one layer has none."""
    mirror: Turn
    """A reflection that keeps each layer."""
    spot: Callable[[int, int, int], Spot]
    """Where a cell is in a drawing."""
    cell_at: Callable[[int, int, int], Cell]
    """The reverse. For a spot between two cells it gives one of them."""
    centre: Callable[[float, float, float], Point]

    @property
    def sites(self) -> int:
        """How many kinds of cell there are that no slide takes to one another."""
        return len(self.steps)

    def site(self, cell: Cell) -> int:
        return cell[2] if self.sites > 1 else 0

    def slide_to(self, cell: Cell) -> Cell:
        """The slide that takes the cell of the same site at the origin to this one."""
        return (cell[0], cell[1], 0) if self.sites > 1 else cell

    def neighbours(self, cell: Cell) -> Iterator[Cell]:
        a, b, c = cell
        return ((a + da, b + db, c + dc) for da, db, dc in self.steps[self.site(cell)])

    def is_flat(self, cells: Iterable[Cell]) -> bool:
        """Whether pieces on such a board stay in one layer. Balls always turn in space."""
        return self.tumble is None or (self is SQUARE and len({layer for layer, _, _ in cells}) == 1)

    def is_sheet_of_balls(self, cells: Iterable[Cell]) -> bool:
        """Whether these are balls in one plane.

        Such a piece can be turned into its mirror image, though no rotation of the lattice may do it: in a
        triangular layer, the stack's rotations give only half of the ways in which it can lie.
        """
        if self is not BALL:
            return False
        (a, b, c), *others = cells
        steps = [(z - a, y - b, x - c) for z, y, x in others]
        normals = (_cross(steps[0], step) for step in steps)
        normal = next(filter(any, normals), (0, 0, 0))
        return not any(sum(map(mul, normal, step)) for step in steps)

    def __repr__(self) -> str:
        return f"<the {self.name} lattice>"


def _cross(one: Cell, other: Cell) -> Cell:
    (a, b, c), (d, e, f) = one, other
    return b * f - c * e, c * d - a * f, a * e - b * d


def _both_ways(*steps: Cell) -> tuple[Cell, ...]:
    return (*steps, *((-a, -b, -c) for a, b, c in steps))


SQUARE = Lattice(
    name="square",
    steps=(_both_ways((1, 0, 0), (0, 1, 0), (0, 0, 1)),),
    spin=lambda z, y, x: (z, x, -y),
    tumble=lambda z, y, x: (y, x, z),
    mirror=lambda z, y, x: (z, y, -x),
    spot=lambda z, y, x: (z, y, x),
    cell_at=lambda z, y, x: (z, y, x),
    centre=lambda z, y, x: (z, y, x),
)
HEX = Lattice(
    name="hex",
    steps=(_both_ways((0, 0, 1), (0, 1, 0), (0, 1, -1)),),
    spin=lambda z, y, x: (z, y + x, -y),
    tumble=None,
    mirror=lambda z, y, x: (z, x, y),
    spot=lambda z, y, x: (z, y, 2 * x + y),
    cell_at=lambda z, y, column: (z, y, (column - y) // 2),
    centre=lambda z, y, x: (z, y * _ROW_HEIGHT, x + y / 2),
)
TRIANGLE = Lattice(
    name="triangle",
    steps=(((0, 0, 1), (0, -1, 1), (-1, 0, 1)), ((0, 0, -1), (0, 1, -1), (1, 0, -1))),
    spin=lambda y, x, site: (y + x + site, -y, 1 - site),
    tumble=None,
    mirror=lambda y, x, site: (x, y, site),
    spot=lambda y, x, site: (0, y, 2 * x + y + site),
    cell_at=lambda _, y, column: (y, (column - y) // 2, (column - y) % 2),
    centre=lambda y, x, site: (0, (y + (1 + site) / 3) * _ROW_HEIGHT, x + (y + 1 + site) / 2),
)
BALL = Lattice(
    name="ball",
    steps=(_both_ways((0, 1, 0), (0, 0, 1), (1, 0, 0), (1, -1, 0), (1, 0, -1), (1, -1, -1)),),
    spin=lambda z, y, x: (z, x, -y - z),
    tumble=lambda z, y, x: (z + y + x, -x, -x - z),
    mirror=lambda z, y, x: (z, x, y),
    spot=lambda z, y, x: (z, y, x),
    cell_at=lambda z, y, x: (z, y, x),
    centre=lambda z, y, x: (z * 0.5**0.5, y + z / 2, x + z / 2),
)

LATTICES = {lattice.name: lattice for lattice in (SQUARE, HEX, TRIANGLE, BALL)}

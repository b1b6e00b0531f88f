"""Drawings in text: rows of marks with `/` between them, and `//` between layers."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice, product
from typing import NamedTuple

from puzzlelab.errors import PuzzleError, excerpt, unknown
from puzzlelab.families.pack.lattices import BALL, HEX, SQUARE, TRIANGLE, Cell, Lattice, Spot
from puzzlelab.families.pack.shapes import Shape, extent, pushed, shape_of

MOST_CELLS = 10_000
"""Of a board, and of all the different pieces together."""
MOST_BOX_CELLS = 100_000

_TRIANGLE_MARKS = "v^"
"""By site."""


class Mark(NamedTuple):
    character: str
    spot: Spot
    """Where it was typed."""

    @property
    def where(self) -> str:
        """The start of a message about it."""
        layer, row, column = self.spot
        return (
            f"row {row + 1}{f' of layer {layer + 1}' if layer else ''} of the drawing"
            f" has {self.character!r} in column {column + 1}"
        )


_CORNER = Mark("v", (0, 0, 0))
"""How triangles point in a drawing that has only letters and `+`: as in a parallelogram."""


def plain_marks(lattice: Lattice) -> str:
    """The characters that stand for a cell and say no more."""
    return _TRIANGLE_MARKS if lattice is TRIANGLE else "#"


def read_shape(text: str, lattice: Lattice) -> Shape:
    return tuple(read_drawing(text, lattice, is_board=False))


def read_drawing(text: str, lattice: Lattice, *, is_board: bool) -> dict[Cell, Mark]:
    """The cells in reading order. A board may also have letters and `+`."""
    if len(text) - text.count(".") - text.count("/") > MOST_CELLS:
        raise PuzzleError(f"the drawing is over the limit of {MOST_CELLS:,} cells")
    marks = [
        Mark(found[0], (z, y, found.start()))
        for z, layer in enumerate(re.split("/{2,}", text.strip("/")))
        for y, row in enumerate(layer.split("/"))
        for found in re.finditer("[^.]", row)
    ]
    if not marks:
        raise PuzzleError(f"the drawing {excerpt(text)} has no cells")
    for mark in marks:
        _require_known(mark, lattice, is_board)
    cells = pushed(_cells_under(marks, lattice), lattice)
    if math.prod(extent(cells)) > MOST_BOX_CELLS:
        raise PuzzleError(f"the box around the drawing is over the limit of {MOST_BOX_CELLS:,} cells")
    return dict(zip(laid_flat(cells) if lattice is SQUARE else cells, marks, strict=True))


def laid_flat(cells: list[Cell]) -> list[Cell]:
    """Cubes one row or one column thick are flat, and become one layer. The reading order is kept."""
    layers, rows, columns = extent(cells)
    if layers > 1 and rows == 1:
        return [(0, z, x) for z, _, x in cells]
    if layers > 1 and columns == 1:
        return [(0, z, y) for z, y, _ in cells]
    return cells


def spots_of(cells: Iterable[Cell], lattice: Lattice) -> list[Spot]:
    """Where each cell is in the smallest drawing of them all."""
    return pushed([lattice.spot(*cell) for cell in cells])


def drawing_of(shape: Shape, lattice: Lattice = SQUARE, marks: Mapping[Cell, str] | None = None) -> str:
    """`marks` has characters for the cells that are not plain."""
    plain, marks = plain_marks(lattice), marks or {}
    characters = [marks.get(cell) or plain[lattice.site(cell)] for cell in shape]
    spots = spots_of(shape, lattice)
    if lattice is TRIANGLE and set(characters).isdisjoint(plain):
        shift = (sum(spots[0]) + lattice.site(shape[0])) % 2  # to agree with `_CORNER`
        spots = [(z, y, x + shift) for z, y, x in spots]
    drawn = dict(zip(spots, characters, strict=True))
    layers, rows, columns = extent(drawn)
    return "//".join(
        "/".join("".join(drawn.get((z, y, x), ".") for x in range(columns)) for y in range(rows))
        for z in range(layers)
    )


def _require_known(mark: Mark, lattice: Lattice, is_board: bool) -> None:
    character = mark.character
    if mark.spot[0] and lattice.tumble is None:
        raise PuzzleError(
            f"{mark.where}, but the {lattice.name} lattice has one layer; a blank line or // starts another"
        )
    if character in plain_marks(lattice) or (is_board and (character == "+" or character.isalpha())):
        return
    cell = "^ or v" if lattice is TRIANGLE else "#"
    advice = ", or add lattice=triangle" if character in _TRIANGLE_MARKS else ""
    raise PuzzleError(f"{mark.where}; use {cell} for a cell and . for none{advice}")


def _cells_under(marks: list[Mark], lattice: Lattice) -> list[Cell]:
    """A staggered drawing may start in an odd or an even column. Its first telling mark says which."""
    shift = 0
    if lattice is HEX:
        shift = marks[0].spot[1] + marks[0].spot[2]
    elif lattice is TRIANGLE:
        first = next((mark for mark in marks if mark.character in _TRIANGLE_MARKS), _CORNER)
        shift = first.spot[1] + first.spot[2] + _TRIANGLE_MARKS.index(first.character)
    cells = []
    for mark in marks:
        layer, row, column = mark.spot
        cell = lattice.cell_at(layer, row, column + shift)
        if lattice.spot(*cell)[2] != column + shift:
            raise PuzzleError(
                f"{mark.where}, which is between two hexagons: they are two characters apart along a row,"
                " and each row is set off by one, as in #.#/.#"
            )
        if lattice is TRIANGLE and mark.character == _TRIANGLE_MARKS[1 - lattice.site(cell)]:
            raise PuzzleError(
                f"{mark.where}, where the triangle is {_TRIANGLE_MARKS[lattice.site(cell)]!r}:"
                " ^ and v alternate along a row, with a v under each ^"
            )
        cells.append(cell)
    return cells


# The key `board`: a size, a named outline, or a drawing.

_BOX = re.compile(r"\d+(x\d+){1,2}", re.ASCII)
_CALENDAR = "######./######./#######/#######/#######/#######/###...."
_MONTHS, _DAYS = 12, 31


class BoardCells(NamedTuple):
    cells: Shape
    marks: dict[int, Mark]
    """By the number of the cell: each `+`, and each letter of a placed piece."""


def _hexagon_of_triangles(side: int) -> Iterator[Cell]:
    cells = product(range(2 * side), range(2 * side), range(2))
    return (cell for cell in cells if side <= sum(cell) < 3 * side)


def _hexagon_of_hexagons(side: int) -> Iterator[Cell]:
    cells = product([0], range(2 * side - 1), range(2 * side - 1))
    return (cell for cell in cells if side - 1 <= sum(cell) <= 3 * (side - 1))


_OUTLINES: dict[tuple[str, Lattice], Callable[[int], Iterator[Cell]]] = {
    ("triangle", HEX): lambda n: ((0, y, x) for y in range(n) for x in range(-y, 1)),
    ("hexagon", HEX): _hexagon_of_hexagons,
    ("triangle", TRIANGLE): lambda n: ((y, *divmod(at, 2)) for y in range(n) for at in range(1 - 2 * y, 2)),
    ("hexagon", TRIANGLE): _hexagon_of_triangles,
    ("pyramid", BALL): lambda n: ((z, y, x) for z in range(n) for y in range(n - z) for x in range(n - z)),
    # In square layers a tetrahedron stands on one edge.
    ("tetrahedron", BALL): lambda n: (
        (z, y, x) for z in range(n) for y in range(-z, 1) for x in range(n - z)
    ),
}


def read_board(text: str, lattice: Lattice) -> BoardCells:
    if _BOX.fullmatch(text):
        return BoardCells(_box(text, lattice), {})
    if named := re.fullmatch(r"([a-z]+):(.*)|(calendar|triangle|hexagon|pyramid|tetrahedron)", text):
        return BoardCells(_outline(named[1] or named[3], named[2] or "", lattice), {})
    if not re.search(r"[#+^/]|^[v.]+$", text) and not re.fullmatch(r"[v.]*[A-Z][A-Zv.]*", text):
        raise PuzzleError(f"{excerpt(text)} is neither a size such as 6x10 or 3x4x5, nor a drawing in #")
    drawn, plain = read_drawing(text, lattice, is_board=True), plain_marks(lattice)
    marks = {number: mark for number, mark in enumerate(drawn.values()) if mark.character not in plain}
    return BoardCells(tuple(drawn), marks)


def _box(text: str, lattice: Lattice) -> Shape:
    sides = [_number(side) for side in text.split("x")]
    if len(sides) == 3 and lattice is not SQUARE:
        raise PuzzleError(
            f"{excerpt(text)} is a box of cubes; on the {lattice.name} lattice a size is rows x columns"
        )
    if 0 in sides:
        raise PuzzleError(f"{excerpt(text)} has no cells")
    if math.prod(sides) * lattice.sites > MOST_CELLS:
        raise PuzzleError(f"{excerpt(text)} is over the limit of {MOST_CELLS:,} cells")
    first, second, third = [*sides, lattice.sites] if lattice is TRIANGLE else [1, *sides][-3:]
    cells = list(product(range(first), range(second), range(third)))
    return tuple(laid_flat(cells) if lattice is SQUARE else cells)


def _outline(name: str, size: str, lattice: Lattice) -> Shape:
    homes = [home.name for each, home in (*_OUTLINES, ("calendar", SQUARE)) if each == name]
    if not homes:
        raise unknown("board", name, [*(each for each, _ in _OUTLINES), "calendar"])
    if lattice.name not in homes:
        raise PuzzleError(f"a {name} needs {' or '.join(f'lattice={home}' for home in homes)}")
    if name == "calendar":
        return _calendar(size)
    if not re.fullmatch(r"\d+", size, re.ASCII) or not _number(size):
        raise PuzzleError(f"a {name} needs the length of its side, as in {name}:4, not {excerpt(size)}")
    # With a side of 150, each outline is over the limit.
    cells = list(islice(_OUTLINES[name, lattice](min(_number(size), 150)), MOST_CELLS + 1))
    if len(cells) > MOST_CELLS:
        raise PuzzleError(f"{excerpt(f'{name}:{size}')} is over the limit of {MOST_CELLS:,} cells")
    return shape_of(cells, lattice)


def _calendar(date: str) -> Shape:
    """The months and then the days, less those of the date. As on the real board, February has a 31st."""
    match = re.fullmatch(r"(\d\d?)-(\d\d?)", date, re.ASCII)
    if not match or not (1 <= int(match[1]) <= _MONTHS and 1 <= int(match[2]) <= _DAYS):
        raise PuzzleError(
            f"a calendar needs a month and then a day, as in calendar:10-06, not {excerpt(date)}"
        )
    shown = (int(match[1]) - 1, _MONTHS + int(match[2]) - 1)
    cells = read_drawing(_CALENDAR, SQUARE, is_board=True)
    return tuple(cell for number, cell in enumerate(cells) if number not in shown)


def _number(digits: str) -> int:
    """Any number that is too long to read is over every limit."""
    return int(digits.lstrip("0")[:9] or 0)

"""The cells and edges of a rectangular grid."""

import re
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Any

Cell = tuple[int, int]
"""A row and a column, from 0."""
Edge = tuple[Cell, Cell]
"""Two cells that share a side, the upper or left one first."""

STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))
"""Up, right, down and left."""


@lru_cache(maxsize=10_000)
def cell_name(cell: Cell) -> str:
    return f"r{cell[0] + 1}c{cell[1] + 1}"


def rows_of(board: Any) -> list[str]:
    """A board with one character to a cell: nested lists, or text with / or a line break between rows."""
    text = "/".join(map("".join, board)) if isinstance(board, list | tuple) else str(board)
    return [row for line in re.split("[/\n]", text) if (row := re.sub(r"[\s,;|]", "", line))]


def edge_between(a: Cell, b: Cell) -> Edge:
    return (a, b) if a < b else (b, a)


@dataclass(frozen=True)
class Grid:
    height: int
    width: int

    def __contains__(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.height and 0 <= cell[1] < self.width

    @cached_property
    def rows(self) -> list[list[Cell]]:
        return [[(r, c) for c in range(self.width)] for r in range(self.height)]

    @cached_property
    def columns(self) -> list[list[Cell]]:
        return [[row[c] for row in self.rows] for c in range(self.width)]

    @cached_property
    def cells(self) -> list[Cell]:
        """In reading order."""
        return [cell for row in self.rows for cell in row]

    @cached_property
    def edges(self) -> list[Edge]:
        return self.edges_within(dict.fromkeys(self.cells))

    @cached_property
    def squares(self) -> list[tuple[Cell, Cell, Cell, Cell]]:
        """Each block of 2x2 cells, in reading order."""
        corners = Grid(self.height - 1, self.width - 1).cells
        return [((r, c), (r, c + 1), (r + 1, c), (r + 1, c + 1)) for r, c in corners]

    @cached_property
    def rim(self) -> list[Cell]:
        """The cells along the outside."""
        return [(r, c) for r, c in self.cells if r in (0, self.height - 1) or c in (0, self.width - 1)]

    @cached_property
    def corners(self) -> "Grid":
        """The points where the grid's lines cross. A cell's top left corner has its row and column."""
        return Grid(self.height + 1, self.width + 1)

    def neighbours(self, cell: Cell) -> list[Cell]:
        """The cells that share a side with it."""
        return self._neighbours[cell]

    def around(self, cell: Cell) -> list[Cell]:
        """The cells that share a side or a corner with it."""
        rows, columns = (
            range(max(at - 1, 0), min(at + 2, end))
            for at, end in zip(cell, (self.height, self.width), strict=True)
        )
        return [other for other in product(rows, columns) if other != cell]

    def edges_at(self, cell: Cell) -> list[Edge]:
        return self._edges_at[cell]

    def sides(self, cell: Cell) -> list[Edge]:
        """The cell's four sides, as edges of `corners`: top, right, bottom and left."""
        r, c = cell
        a, b, d, e = (r, c), (r, c + 1), (r + 1, c), (r + 1, c + 1)
        return [(a, b), (b, e), (d, e), (a, d)]

    def ray(self, cell: Cell, step: Cell, stops: Collection[Cell] = ()) -> list[Cell]:
        """The cells beyond this one in a direction, as far as the rim or the cell before one of `stops`."""
        (r, c), (down, across), cells = cell, step, []
        while (
            0 <= (r := r + down) < self.height and 0 <= (c := c + across) < self.width and (r, c) not in stops
        ):
            cells.append((r, c))
        return cells

    def runs(self, blocks: Collection[Cell]) -> list[list[Cell]]:
        """The stretches of a row or a column between blocks: first those across, then those down."""
        return [
            [(r, c), *self.ray((r, c), (down, across), blocks)]
            for down, across in ((0, 1), (1, 0))
            for r, c in self.cells
            if (r, c) not in blocks and ((before := (r - down, c - across)) in blocks or before not in self)
        ]

    def edges_within(self, cells: Collection[Cell]) -> list[Edge]:
        return [((r, c), other) for r, c in cells for other in ((r, c + 1), (r + 1, c)) if other in cells]

    def edges_leaving(self, cells: Collection[Cell]) -> list[Edge]:
        inside = set(cells)
        return [edge_between(a, b) for a in cells for b in self._neighbours[a] if b not in inside]

    def groups(self, cells: Iterable[Cell], walls: Collection[Edge] = ()) -> list[list[Cell]]:
        """These cells, split into groups that are joined through sides other than `walls`."""
        waiting, groups = dict.fromkeys(cells, True), []
        for start, is_waiting in waiting.items():
            if is_waiting:
                waiting[start] = False
                groups.append(group := [start])
                for cell in group:
                    for other in self._neighbours[cell]:
                        if waiting.get(other) and not (walls and edge_between(cell, other) in walls):
                            waiting[other] = False
                            group.append(other)
        return groups

    def regions(self, labels: Sequence[Sequence[Hashable]]) -> list[list[Cell]]:
        """The groups of joined cells that have one label, from a row of labels for each row."""
        walls = {(a, b) for a, b in self.edges if labels[a[0]][a[1]] != labels[b[0]][b[1]]}
        return [sorted(group) for group in self.groups(self.cells, walls)]

    @cached_property
    def _edges_at(self) -> dict[Cell, list[Edge]]:
        return {
            cell: [edge_between(cell, other) for other in near] for cell, near in self._neighbours.items()
        }

    @cached_property
    def _neighbours(self) -> dict[Cell, list[Cell]]:
        cells = set(self.cells)
        return {
            (r, c): [other for other in ((r - 1, c), (r, c + 1), (r + 1, c), (r, c - 1)) if other in cells]
            for r, c in self.cells
        }

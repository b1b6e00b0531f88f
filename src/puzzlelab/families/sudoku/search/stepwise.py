"""What the compiled searches share: a walk over grids, and parts that are further clues."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from puzzlelab.core.method import CompiledSearch
from puzzlelab.families.sudoku.rules import Grid, Sudoku
from puzzlelab.kernels.depth_first import Walk
from puzzlelab.kernels.kernel import Array

Part = tuple[tuple[tuple[int, int], ...], int]
"""Further clues as (cell, digit), and how many solutions each one found with them stands for."""

WHOLE: Part = ((), 1)


class GridWalk(Walk[Grid]):
    nodes_a_call = 200_000
    depth = 0
    """Below 0 once the search is over."""

    @property
    def is_done(self) -> bool:
        return self.depth < 0

    def advance(self, wanted: int) -> int:
        found, nodes = self.search(wanted, self.nodes_a_call)
        self.nodes += nodes
        return found

    @abstractmethod
    def search(self, solutions: int, nodes: int) -> tuple[int, int]:
        """Go on for at most this many solutions and nodes, and return how many of each there were."""


class Stepwise(CompiledSearch[Sudoku, Grid]):
    @abstractmethod
    def walk(self, clues: Sequence[tuple[int, int]]) -> GridWalk:
        """A search with these clues beside the puzzle's own."""

    def solutions(self, best: int | None) -> Iterator[Grid]:
        return self.walk(()).listed(self.monitor)

    def count(self, best: int | None, part: Part | None) -> None:
        clues, weight = part or WHOLE
        self.walk(clues).count_into(self.monitor, weight)


def ragged(rows: Sequence[Sequence[int]]) -> Array:
    """Rows of unequal length in one array: row i is `table[table[i] : table[i + 1]]`."""
    starts = np.cumsum([len(rows) + 1, *map(len, rows)])
    return np.concatenate([starts, [item for row in rows for item in row]]).astype(np.uint32)

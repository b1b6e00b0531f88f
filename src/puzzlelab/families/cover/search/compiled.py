"""The puzzle as a matrix, on the two searches of `kernels/cover`."""

from collections.abc import Iterator
from itertools import chain, count
from typing import Any, ClassVar

import numpy as np

from puzzlelab.core.method import CompiledSearch
from puzzlelab.core.monitor import Monitor
from puzzlelab.families.cover.rules import Chosen, Cover, statement_of
from puzzlelab.families.cover.statement import Statement, suits_bitsets
from puzzlelab.kernels.cover.bits import BitsSearch
from puzzlelab.kernels.cover.cells import CellsSearch
from puzzlelab.kernels.cover.search import NO_COLOUR, WHOLE, CoverSearch, Matrix, Part
from puzzlelab.kernels.kernel import Array

_MOST_ITEMS_FOR_BITS = 10_000


class Compiled(CompiledSearch[Cover, Chosen]):
    search_class: ClassVar[type[CoverSearch]]

    def __init__(self, puzzle: Cover, monitor: Monitor) -> None:
        super().__init__(puzzle, monitor)
        matrix, self._positions = matrix_of(statement_of(puzzle))
        monitor.check()
        monitor.stats["cover_kernels"] = True  # so `check` does not hold the cover engine against it
        self._search = self.search_class(matrix, monitor)

    def solutions(self, best: int | None) -> Iterator[Chosen]:
        for options in self._search.start(WHOLE, listing=True).listed(self.monitor):
            yield tuple(sorted(self._positions[options].tolist()))

    def count(self, best: int | None, part: tuple[int, int, int] | None) -> None:
        self._search.start(Part(*part) if part else WHOLE).count_into(self.monitor)

    def parts(self, best: int | None) -> list[Any]:
        return self._search.parts()


def matrix_of(statement: Statement) -> tuple[Matrix, Array]:
    """The matrix, and for each of its options the position in the puzzle."""
    items, options = statement.items, statement.options
    positions = np.arange(len(options))
    if banned := {index for index, item in enumerate(items) if item.most == 0}:
        positions = np.flatnonzero([all(use.item not in banned for use in option) for option in options])
        options = tuple(options[position] for position in positions)

    codes = dict(zip(dict.fromkeys(chain.from_iterable(options)), count()))
    entries = np.fromiter(map(codes.__getitem__, chain.from_iterable(options)), np.uint32)
    columns = count(len(items))
    colours = [NO_COLOUR if use.colour is None else next(columns) for use in codes]
    matrix = Matrix(
        starts=np.cumsum([0, *map(len, options)], dtype=np.uint32),
        items=np.array([use.item for use in codes], np.uint32)[entries],
        colours=np.array(colours, np.uint32)[entries],
        least=np.array([item.least for item in items], np.int64),
        slack=np.array([item.most - item.least for item in items], np.int64),
        primaries=sum(item.primary for item in items),
        columns=next(columns),
    )
    return matrix, positions


class Bits(Compiled):
    search_class = BitsSearch

    @classmethod
    def refusal(cls, puzzle: Cover) -> str | None:
        """Each node reads a bitset of all the options for each item, even along a path of forced choices."""
        if len(puzzle.items) <= _MOST_ITEMS_FOR_BITS or suits_bitsets(statement_of(puzzle)):
            return None
        return f"it takes up to {_MOST_ITEMS_FOR_BITS:,} primary items, and cells takes any number"


class Cells(Compiled):
    search_class = CellsSearch

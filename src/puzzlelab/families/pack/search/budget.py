"""How many of each kind a packing may hold, and what every compiled search does with a goal."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from puzzlelab.core.method import CompiledSearch
from puzzlelab.core.monitor import Monitor
from puzzlelab.families.pack import obstacles
from puzzlelab.families.pack.rules import FEATURES, Pack, Packing
from puzzlelab.families.pack.search.layout import Layout, Symmetry
from puzzlelab.kernels.kernel import Array


@dataclass(frozen=True)
class Budget:
    """Limits by kind, with the gap last, for packings of at least `wanted` pieces."""

    wanted: int
    least: list[int]
    most: list[int]
    spare_area: int
    """What the required copies leave. If a full board has not overspent it, none of them is missing."""
    wastes: list[int]
    """The cells that a kind takes beyond those of the smallest piece; a gap wastes its one cell."""
    spare_waste: int
    """If a full board has wasted no more than this, it holds the pieces wanted."""

    @classmethod
    def of(cls, puzzle: Pack, wanted: int | None) -> "Budget | None":
        """None if the areas alone rule out a packing."""
        stock, area = puzzle.stock, len(puzzle.cells)
        least = [piece.least for piece in stock]
        spare = area - sum(piece.least * piece.size for piece in stock)
        most = [piece.most_within(piece.least * piece.size + spare) for piece in stock]
        # The gaps are most when the smallest pieces make up the number wanted.
        gaps, missing = spare, (wanted or 0) - sum(least)
        for size, optional in sorted((p.size, limit - p.least) for p, limit in zip(stock, most, strict=True)):
            taken = max(0, min(missing, optional))
            gaps, missing = gaps - taken * size, missing - taken
        if gaps < 0 or missing > 0:
            return None
        smallest = min(piece.size for piece in stock)
        wastes = [0] * (len(stock) + 1) if wanted is None else [*(p.size - smallest for p in stock), 1]
        most.append(min(gaps, len(puzzle.optional_cells)))
        return cls(wanted or 0, [*least, 0], most, spare, wastes, area - smallest * (wanted or 0))


class BudgetedSearch(CompiledSearch[Pack, Packing]):
    """With a goal, `solutions(wanted)` lists the packings that have at least so many pieces."""

    handles = FEATURES
    counts_classes = counts_rotation_classes = True

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.puzzle)

    @property
    def class_symmetries(self) -> list[Symmetry]:
        """Those under which classes are counted. To save work, a search may use all of the layout's."""
        return [each for each in self.layout.symmetries if not (each.mirrors and self.monitor.rotations_only)]

    def budgets_downward(self) -> Iterator[Budget]:
        """From the most pieces that areas and colours allow. A tighter budget is refuted sooner."""
        stock = self.puzzle.stock
        fewest = sum(piece.least for piece in stock)
        by_copies = sum(piece.most_within(len(self.puzzle.cells)) for piece in stock)
        by_area = len(self.puzzle.cells) // min(piece.size for piece in stock)
        for wanted in range(min(by_area, by_copies, most_pieces(self.layout, self.monitor)), fewest - 1, -1):
            self.monitor.check()
            budget = Budget.of(self.puzzle, wanted)
            if budget and (budget.most[-1] or not self._cannot_fill(every_copy=wanted == by_copies)):
                yield budget

    def _cannot_fill(self, *, every_copy: bool) -> bool:
        """Whether a packing without gaps is plainly impossible, which a search could take years to show."""
        puzzle, area = self.puzzle, len(self.puzzle.cells)
        stock = [replace(p, least=p.most_within(area)) if every_copy else p for p in puzzle.stock]
        stock = [replace(piece, most=piece.most_within(area)) for piece in stock]
        return obstacles.find(puzzle, stock, gaps=False) is not None

    def optimum(self) -> int | None:
        for budget in self.budgets_downward():
            if next(self.listed(budget.wanted), None) is not None:
                return budget.wanted
        return None


@dataclass(frozen=True)
class Counter:
    """A bit field that counts up from `start`, and whose top bit comes on when the count reaches `limit`."""

    shift: int
    limit: int

    @property
    def width(self) -> int:
        return (self.limit - 1).bit_length() + 1

    @property
    def unit(self) -> int:
        return 1 << self.shift

    @property
    def top(self) -> int:
        return self.unit << self.width - 1

    @property
    def mask(self) -> int:
        return 2 * self.top - self.unit

    def reading(self, count: int) -> int:
        """The field's bits after so many have been counted."""
        return self.top + (count - self.limit) * self.unit


# A bound on the pieces, from colourings of the board

_LONGEST_PERIOD = 12


def most_pieces(layout: Layout, monitor: Monitor) -> int:
    """If every placement takes some cells of one colour, that colour runs out."""
    covered = layout.covered[layout.placed_kinds != layout.gap]
    most, on_board = layout.area if len(covered) else 0, layout.numbers >= 0
    for colours in _colourings(layout):
        monitor.check()
        names, sizes = np.unique(colours[on_board], return_counts=True)
        is_rarest = np.append(colours == names[sizes.argmin()], False)
        if taken := is_rarest[covered].sum(axis=1).min(initial=layout.area):
            most = min(most, int(sizes.min() // taken))
    return most


def _colourings(layout: Layout) -> Iterator[Array]:
    """Diagonal stripes and chessboards of large squares suit bars. A repeated square suits blocks."""
    for period in range(2, min(layout.kind_sizes.max(), _LONGEST_PERIOD) + 1):
        for slope in ((1, 1, 1), (1, 1, -1), (1, -1, 1), (1, -1, -1)):
            yield layout.points @ slope % period
        yield (layout.points // period).sum(axis=1) % 2
        yield layout.points % period @ (period**2, period, 1)

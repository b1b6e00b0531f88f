"""A search that needs no compiling, for answering one puzzle sooner than Numba could load.

A sudoku makes demands: each cell needs a digit, and each house a place for each digit. One long integer,
`live`, has a field for each demand, with a bit for each placement that could still meet it, and a spare guard
bit on top. Subtracting 1 from every field at once borrows from the guard of an empty field only. So a few
operations on the whole integer find all demands that have no, one or two placements left.
"""

from collections.abc import Iterator
from functools import lru_cache

from puzzlelab.core.method import Search
from puzzlelab.families.sudoku.rules import Grid, Sudoku
from puzzlelab.families.sudoku.search.plain import Layout, houses_of, layout_of

_LARGEST = 16

Placement = tuple[int, int]
"""A cell and a digit."""


class _Fields:
    def __init__(self, layout: Layout) -> None:
        size = layout.size
        digits = range(1, size + 1)
        self.demands = [[(cell, digit) for digit in digits] for cell in range(size * size)]
        self.demands += [[(cell, digit) for cell in house] for house in houses_of(layout) for digit in digits]
        self.width = size + 1
        self.ones = int("1".zfill(self.width) * len(self.demands), 2)
        self.guards = self.ones << size
        self.bits: dict[Placement, list[int]] = {placement: [] for d in self.demands for placement in d}
        for field, demand in enumerate(self.demands):
            for bit, placement in enumerate(demand, field * self.width):
                self.bits[placement].append(bit)
        masks = {placement: _mask(bits) for placement, bits in self.bits.items()}
        self._rivals = [sum(masks[placement] for placement in demand) for demand in self.demands]
        self._effects: dict[Placement, tuple[int, int]] = {}

    def effect(self, placement: Placement) -> tuple[int, int]:
        """The bits of `live` that outlast a placement, and the guards of the demands that it meets."""
        if placement not in self._effects:
            fields = [bit // self.width for bit in self.bits[placement]]
            survivors = self.guards - self.ones
            for field in fields:
                survivors &= ~self._rivals[field]
            self._effects[placement] = survivors, _mask([(field + 1) * self.width - 1 for field in fields])
        return self._effects[placement]

    def options(self, live: int, guards: int) -> list[Placement]:
        """The placements left for the last of these demands."""
        field = guards.bit_length() // self.width - 1
        bits = live >> field * self.width & (1 << self.width) - 1
        return [placement for bit, placement in enumerate(self.demands[field]) if bits >> bit & 1]


def _mask(bits: list[int]) -> int:
    return sum(1 << bit for bit in bits)


_fields_of = lru_cache(maxsize=2)(_Fields)


class Singles(Search[Sudoku, Grid]):
    handles = frozenset({"regions", "diagonals"})

    @classmethod
    def refusal(cls, puzzle: Sudoku) -> str | None:
        if puzzle.size > _LARGEST:
            return f"it takes no grid above {_LARGEST}x{_LARGEST}"
        return None

    def solutions(self, best: int | None) -> Iterator[Grid]:
        fields = _fields_of(layout_of(self.puzzle))
        live, unmet = fields.guards - fields.ones, fields.guards
        for clue in self.puzzle.clues.items():
            survivors, met = fields.effect(clue)
            if unmet & met != met:
                return
            live, unmet = live & survivors, unmet ^ met
        yield from self._fill(fields, list(self.puzzle.grid), live, unmet)

    def _fill(self, fields: _Fields, grid: list[int], live: int, unmet: int) -> Iterator[Grid]:
        """`unmet` has the guard of each demand that is still open. The other fields are empty."""
        guards, ones = fields.guards, fields.ones
        while unmet:
            lowered = (live | guards) - ones
            if lowered & guards != unmet:
                return
            # Strip the lowest bit from every field until one runs out: it had the fewest placements.
            rest, tightest = live, 0
            while not tightest:
                rest &= lowered
                lowered = (rest | guards) - ones
                tightest = lowered & guards ^ unmet
            options = fields.options(live, tightest)
            if len(options) > 1:
                for cell, digit in options:
                    self.monitor.tick()
                    grid[cell] = digit
                    survivors, met = fields.effect((cell, digit))
                    yield from self._fill(fields, grid, live & survivors, unmet ^ met)
                return
            cell, grid[cell] = options[0]
            survivors, met = fields.effect(options[0])
            live, unmet = live & survivors, unmet ^ met
        yield tuple(grid)

"""Candidates for the blocks and their order, from the constraints alone."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import rustworkx

from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.lowering.sums import Sum
from puzzlelab.kernels.kernel import Array

Block = tuple[int, ...]
"""Literals of which at most one can be true: what is left of a group, or a single variable."""


class Tie(NamedTuple):
    """Variables of a graph constraint that cost about `width` bits from the first of them to the last."""

    literals: tuple[int, ...]
    width: float

    @property
    def is_group(self) -> bool:
        return False


_LANCZOS_STEPS = 80
_FEW_VARIABLES = 24
_TRIFLING_COST = 23
"""With at most 2 to this power of states, a search for a better order would cost more than it saves."""
_TELLING_COST = 50
"""Beyond it, a sweep can only finish if most states never arise, and the width does not show that."""
_CLAUSE_WIDTH = 0.25  # most are satisfied early, and many share their bit


def promising_orders(
    sums: Sequence[Sum | Tie], variables: Sequence[int], monitor: Monitor
) -> tuple[list[list[Block]], bool]:
    """The narrowest first, and whether that one is narrow indeed. Every variable is in just one block.

    Parts that share no constraint are swept one after another.
    """
    parts = [_Part(part).promising_orders(monitor) for part in _connected_parts(sums)]
    used = {abs(literal) for each in sums for literal in each.literals}
    free = [(variable,) for variable in variables if variable not in used]
    return [
        [*chain.from_iterable(orders[min(rank, len(orders) - 1)] for orders, _ in parts), *free]
        for rank in range(max((len(orders) for orders, _ in parts), default=1))
    ], all(is_narrow for _, is_narrow in parts)


def _connected_parts(sums: Sequence[Sum | Tie]) -> list[list[Sum | Tie]]:
    graph: rustworkx.PyGraph[None, None] = rustworkx.PyGraph()
    graph.add_nodes_from([None] * len(sums))
    first: dict[int, int] = {}
    links = {
        (first.setdefault(abs(v), index), index) for index, each in enumerate(sums) for v in each.literals
    }
    graph.add_edges_from_no_data(list(links))
    return [
        [sums[index] for index in part] for part in sorted(map(sorted, rustworkx.connected_components(graph)))
    ]


class _Part:
    def __init__(self, sums: list[Sum | Tie]) -> None:
        self.sums = sums
        self.groups = [each.literals for each in sums if each.is_group]
        self.groups_of: dict[int, list[int]] = defaultdict(list)
        for index, group in enumerate(self.groups):
            for literal in group:
                self.groups_of[abs(literal)].append(index)
        # The sums as a sparse matrix: each entry's row, and its column among `variables`.
        self.sizes = np.array([len(each.literals) for each in sums])
        self.rows = np.repeat(np.arange(len(sums)), self.sizes)
        entries = np.fromiter(chain.from_iterable(each.literals for each in sums), np.int64)
        self.variables, self.columns = np.unique(np.abs(entries), return_inverse=True)
        self.widths = np.array(list(map(_width, sums)))

    def promising_orders(self, monitor: Monitor) -> tuple[list[list[Block]], bool]:
        candidates = [stated := _blocks(self._as_stated())]
        if len(self.variables) > _FEW_VARIABLES and self._cost(stated, discount=1) > _TRIFLING_COST:
            for units in (self._by_position(self.variables.astype(float)), self._fewest_first(),
                          self._by_position(self._fiedler_vector(self._steps(stated), monitor))):  # fmt: skip
                monitor.check()
                candidates.append(_blocks(chain(units, stated)))
        ranked = sorted(map(list, dict.fromkeys(map(tuple, candidates))), key=self._cost)
        if self._cost(ranked[0]) > _TELLING_COST:
            return ranked, False
        # The stated order is wide but cheap where a few early variables determine many later ones.
        return [ranked[0], *([stated] if stated != ranked[0] else [])], True

    def _steps(self, blocks: list[Block]) -> Array:
        """For each variable, the number of its block."""
        steps = np.empty(len(self.variables), np.int64)
        placed = np.abs(np.fromiter(chain.from_iterable(blocks), np.int64))
        steps[np.searchsorted(self.variables, placed)] = np.repeat(
            np.arange(len(blocks)), list(map(len, blocks))
        )
        return steps

    def _cost(self, blocks: list[Block], discount: int = 2) -> float:
        """The logarithm of a guess at the states: each bit that is open doubles them, at a discount."""
        steps, starts = self._steps(blocks)[self.columns], np.cumsum(self.sizes) - self.sizes
        opened, closed = (
            np.bincount(end.reduceat(steps, starts), self.widths, len(blocks))
            for end in (np.minimum, np.maximum)
        )
        return float(np.logaddexp2.reduce(np.cumsum(opened - closed) / discount))

    def _as_stated(self) -> Iterator[Block]:
        """The order of the model's constraints, which its author often wrote cell by cell or step by step."""
        for each in self.sums:
            if each.is_group:
                yield each.literals
            for variable in () if each.is_group else map(abs, each.literals):
                yield self.groups[self.groups_of[variable][0]] if self.groups_of[variable] else (variable,)

    def _fewest_first(self) -> Iterator[Block]:
        """Always the "exactly one" with the fewest literals left, as an exact cover search would branch."""
        exact = [each.least == 1 for each in self.sums if isinstance(each, Sum) and each.is_group]
        left = [len(group) for group in self.groups]
        heap = sorted((size, index) for index, size in enumerate(left) if exact[index])
        taken: set[int] = set()
        while heap:
            size, index = heapq.heappop(heap)
            if size == left[index]:
                yield self.groups[index]
                fresh = set(map(abs, self.groups[index])) - taken
                taken |= fresh
                touched = [other for variable in fresh for other in self.groups_of[variable]]
                for other in touched:
                    left[other] -= 1
                for other in set(touched):
                    if exact[other] and left[other]:
                        heapq.heappush(heap, (left[other], other))

    def _by_position(self, positions: Array) -> Iterator[Block]:
        """Along a line on which each variable has a place. A group that is spread widely comes late."""
        ranks = np.argsort(np.argsort(positions, kind="stable")).astype(float)
        means = np.bincount(self.rows, ranks[self.columns]) / self.sizes
        spreads = np.sqrt(np.bincount(self.rows, (ranks[self.columns] - means[self.rows]) ** 2) / self.sizes)
        places = (means + spreads).tolist()
        units = [
            (place, each.literals) for place, each in zip(places, self.sums, strict=True) if each.is_group
        ]
        lone = zip(ranks.tolist(), self.variables.tolist(), strict=True)
        units += [(place, (variable,)) for place, variable in lone if not self.groups_of[variable]]
        return (unit for _, unit in sorted(units))

    def _fiedler_vector(self, start: Array, monitor: Monitor) -> Array:
        """Places that keep the variables of each sum close: the length of a board, or the time of a game.

        It is the second eigenvector of a walk from a variable to one of its sums and on to a variable, found
        by Lanczos's method. Where several directions are as good, it follows `start`.
        """
        roots = np.sqrt(np.bincount(self.columns))

        def walked(vector: Array) -> Array:
            means = np.bincount(self.rows, (vector / roots)[self.columns]) / self.sizes
            return np.bincount(self.columns, means[self.rows]) / roots

        basis = np.zeros((min(_LANCZOS_STEPS, len(roots)), len(roots)))
        basis[0] = roots / np.linalg.norm(roots)  # the first eigenvector, which is kept out
        ripple = np.sin(np.arange(len(roots)) ** 2.0)  # so that no direction is missing from the start
        images, vector = [], (start / (start.max() + 1) + ripple / 100) * roots
        for size in range(1, len(basis)):
            monitor.check()
            for _ in range(2):
                vector = vector - basis[:size].T @ (basis[:size] @ vector)
            if (length := np.linalg.norm(vector)) < 1e-9:
                break
            basis[size] = vector / length
            images.append(vector := walked(basis[size]))
        basis = basis[1 : 1 + len(images)]
        places = basis.T @ np.linalg.eigh(basis @ np.array(images).T).eigenvectors[:, -1] / roots
        return places if places @ (start - start.mean()) >= 0 else -places


def _width(constraint: Sum | Tie) -> float:
    """About how many bits it adds to a state while it is open."""
    if isinstance(constraint, Tie):
        return constraint.width
    if constraint.is_clause:
        return _CLAUSE_WIDTH
    return min(constraint.most, constraint.total - constraint.least).bit_length()


def _blocks(units: Iterable[Block]) -> list[Block]:
    """Each unit, less the variables that an earlier one has taken."""
    taken: set[int] = set()
    blocks = []
    for unit in dict.fromkeys(units):
        if block := tuple(literal for literal in unit if abs(literal) not in taken):
            taken.update(map(abs, block))
            blocks.append(block)
    return blocks

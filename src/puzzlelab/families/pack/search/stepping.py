"""What the depth-first kernels for boards of any size share: an account of the copies, and their parts."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from puzzlelab.families.pack.rules import Packing
from puzzlelab.families.pack.search.budget import Budget, BudgetedSearch
from puzzlelab.families.pack.search.layout import Layout
from puzzlelab.kernels.depth_first import ANY_NUMBER, Walk
from puzzlelab.kernels.kernel import Array, helper

Path = tuple[int, ...]
"""Placements in the order in which a search makes them."""

WORK_A_CALL = 3_000_000
NO_CEILING = 1 << 30

# An account has a row for each kind, and a last row for what all kinds share.
USED, LEAST, MOST, SIZE, WASTE = range(5)
SPARE_AREA, SPARE_WASTE = range(2)

_PARTS_WANTED = 400
_NODES_OF_A_QUICK_COUNT = 50_000


def new_account(layout: Layout, budget: Budget) -> Array:
    rows = zip(budget.least, budget.most, layout.kind_sizes, budget.wastes, strict=True)
    return np.array(
        [*((0, *row) for row in rows), (budget.spare_area, budget.spare_waste, 0, 0, 0)], np.int64
    )


@helper
def may_take(account: Array, kind: int) -> bool:
    used = account[kind, USED]
    return bool(
        used < account[kind, MOST]
        and account[kind, WASTE] <= account[-1, SPARE_WASTE]
        and (used < account[kind, LEAST] or account[kind, SIZE] <= account[-1, SPARE_AREA])
    )


@helper
def book(account: Array, kind: int, change: int) -> None:
    """Take one copy if `change` is 1, or give it back if it is -1."""
    before = account[kind, USED]
    account[kind, USED] = before + change
    account[-1, SPARE_WASTE] -= change * account[kind, WASTE]
    if max(before, before + change) > account[kind, LEAST]:
        account[-1, SPARE_AREA] -= change * account[kind, SIZE]


class PathWalk(Walk[Path]):
    search: Callable[[Array, int, Array, int, bool], tuple[int, int, int]]
    """The kernel, with its own arrays bound. It returns the depth, the solutions found and the nodes."""

    def __init__(self, layout: Layout, start: Path, ceiling: int) -> None:
        self.start = np.array(start, np.int64)
        """The only placements allowed at the first depths."""
        self.ceiling = ceiling
        """A path of this length counts as a solution does, and goes no deeper."""
        self.path = np.zeros(layout.area + 1, np.int64)
        self.depth = 0

    @property
    def is_done(self) -> bool:
        return self.depth < 0

    def advance(self, wanted: int) -> int:
        self.depth, found, nodes = self.search(self.path, self.depth, self.start, self.ceiling, wanted == 1)
        self.nodes += nodes
        return found

    def begin(self, start: Path, ceiling: int) -> None:
        """Once it is done, walk another part of the same tree."""
        self.start, self.ceiling, self.depth, self.nodes = np.array(start, np.int64), ceiling, 0, 0

    def just_found(self, number: int) -> list[Path]:
        return [tuple(self.path[: self.depth + 1].tolist())]


class SteppingSearch(BudgetedSearch):
    @property
    def weight(self) -> int:
        """How many packings each one that is counted stands for."""
        return 1

    @abstractmethod
    def walk(self, budget: Budget, start: Path = (), ceiling: int = NO_CEILING) -> PathWalk: ...

    def solutions(self, best: int | None) -> Iterator[Packing]:
        if budget := Budget.of(self.puzzle, best):
            yield from map(self.layout.packing, self.walk(budget).listed(self.monitor))

    def parts(self, best: int | None) -> list[Any]:
        budget = Budget.of(self.puzzle, best)
        return self.split(budget, 1) if budget else [None]

    def split(self, budget: Budget, searches: int) -> list[Any]:
        """The parts of one of so many searches that share a count."""
        probe = self.walk(budget)
        while not probe.is_done and probe.nodes < _NODES_OF_A_QUICK_COUNT // searches:
            self.monitor.check()
            probe.advance(ANY_NUMBER)
        if probe.is_done:
            return [None]
        nodes, paths = self.monitor.nodes, []
        for ceiling in range(1, self.layout.area + 1):
            paths = list(self.walk(budget, ceiling=ceiling).listed(self.monitor))
            if not 0 < len(paths) < _PARTS_WANTED // searches:
                break
        self.monitor.nodes = nodes  # each part counts its own way down
        return paths or [None]

    def count(self, best: int | None, part: Any) -> None:
        if not (budget := self._budget_for(best)):
            return
        walk = self.walk(budget, part or ())
        if self.monitor.wants_classes:
            for path in walk.listed(self.monitor):
                keeping = (np.sort(self._images[:, path]) == sorted(path)).all(axis=1)
                self.monitor.add(self.weight, Fraction(self.weight * int(keeping.sum()), len(keeping)))
        walk.count_into(self.monitor, self.weight)

    @cached_property
    def _budget_for(self) -> Callable[[int | None], Budget | None]:
        """A budget takes longer to work out than a small part takes to count."""
        return cache(partial(Budget.of, self.puzzle))

    @cached_property
    def _images(self) -> Array:
        """By symmetry and placement."""
        layout, every = self.layout, np.arange(len(self.layout.anchors))
        images = []
        for symmetry in self.class_symmetries:
            self.monitor.reserve(4 * layout.covered.nbytes)
            images.append(layout.images(symmetry, every))
        return np.array(images)

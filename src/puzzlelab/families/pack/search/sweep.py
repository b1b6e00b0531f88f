"""Cover the first open cell or declare it a gap, with and without a look at the far edge first.

`nodes` counts the pieces and gaps put down.
"""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from puzzlelab.families.pack.search.budget import Budget
from puzzlelab.families.pack.search.layout import Layout
from puzzlelab.families.pack.search.stepping import (
    MOST,
    NO_CEILING,
    SIZE,
    USED,
    WORK_A_CALL,
    Path,
    PathWalk,
    SteppingSearch,
    book,
    may_take,
    new_account,
)
from puzzlelab.kernels.kernel import Array, helper, kernel

_STRIP_SLICES = 2
"""The gaps are counted in this many rows or layers. The pieces that cover them reach further in."""
_MOST_STRIP_NODES = 5_000_000


class _Options(NamedTuple):
    covered: Array
    kinds: Array
    by_first_position: Array
    reserve: Array
    """For each position: the gaps that are sure to come, once it is the first open one."""


@helper
def _is_free(options: _Options, placement: int, size: int, filled: Array) -> bool:
    at = 1
    while at < size and not filled[options.covered[placement, at]]:
        at += 1
    return at == size


@helper
def _put(options: _Options, placement: int, change: int, filled: Array, account: Array) -> None:
    """Put a placement down if `change` is 1, or lift it if it is -1."""
    kind = options.kinds[placement]
    book(account, kind, change)
    for at in range(account[kind, SIZE]):
        filled[options.covered[placement, at]] += change


@kernel
def _sweep(
    options: _Options, filled: Array, account: Array, ends: Array, path: Array, depth: int,
    start: Array, ceiling: int, pause: bool,
) -> tuple[int, int, int]:  # fmt: skip
    """`path[depth]` is the placement last tried, and `ends[depth]` is past the last one for its position.

    Those before `depth` are on the board. The sweep is over when it runs off the end of `reserve`.
    """
    gap, last = len(account) - 2, len(options.reserve)
    found = nodes = work = 0
    while depth >= 0 and work < WORK_A_CALL and not (pause and found):
        work += 1
        path[depth] = placement = path[depth] + 1
        if placement == ends[depth]:
            depth -= 1
            if depth >= 0:
                _put(options, path[depth], -1, filled, account)
            continue
        kind = options.kinds[placement]
        if not _is_free(options, placement, account[kind, SIZE], filled) or not may_take(account, kind):
            continue
        if depth < len(start) and placement != start[depth]:
            continue
        nodes += 1
        _put(options, placement, 1, filled, account)
        position = options.covered[placement, 0]
        while position < last and filled[position]:
            position += 1
        if position == last or depth + 1 == ceiling:
            found += 1
        elif account[gap, USED] + options.reserve[position] <= account[gap, MOST]:
            depth += 1
            path[depth] = options.by_first_position[position] - 1
            ends[depth] = options.by_first_position[position + 1]
            continue
        _put(options, placement, -1, filled, account)
    return depth, found, nodes


class _Sweep(PathWalk):
    def __init__(
        self, layout: Layout, options: _Options, outside: Array, account: Array, start: Path, ceiling: int
    ) -> None:
        super().__init__(layout, start, ceiling)
        ends, first = np.zeros_like(self.path), outside.argmin()
        self.path[0], ends[0] = options.by_first_position[first] - 1, options.by_first_position[first + 1]
        self.search = partial(_sweep, options, outside.astype(np.int8), account, ends)


class GapBudget(SteppingSearch):
    def walk(self, budget: Budget, start: Path = (), ceiling: int = NO_CEILING) -> PathWalk:
        layout = self.layout
        options = _Options(layout.covered, layout.placed_kinds, layout.by_first_position, self.reserve)
        return _Sweep(layout, options, layout.numbers < 0, new_account(layout, budget), start, ceiling)

    @cached_property
    def reserve(self) -> Array:
        return np.zeros(self.layout.volume, np.int64)


class EdgeWaste(GapBudget):
    @cached_property
    def reserve(self) -> Array:
        """Until the sweep enters a strip along the far edge, the gaps that it must keep are to come."""
        layout = self.layout
        reserve = np.zeros(layout.volume, np.int64)
        if self.puzzle.allows_gaps and (budget := Budget.of(self.puzzle, None)):
            for slices in range(1, min(_STRIP_SLICES, layout.volume // layout.slice_size) + 1):
                strip = slices * layout.slice_size
                reserve[: layout.volume - strip + 1] = self._fewest_gaps(strip, budget)
        return reserve

    def _fewest_gaps(self, strip: int, budget: Budget) -> int:
        """Sweep the last `strip` positions from the far end, allowing 0, 1, 2... gaps until that succeeds.

        Every packing fills the strip in one of the ways tried. Giving up early only leaves the bound lower.
        """
        layout = self.layout
        backward = np.sort(
            np.where(layout.covered < layout.volume, layout.volume - 1 - layout.covered, layout.volume)
        )
        order = np.argsort(backward[:, 0], kind="stable")
        firsts = np.searchsorted(backward[order, 0], np.arange(layout.volume + 1))
        options = _Options(backward[order], layout.placed_kinds[order], firsts, np.zeros(strip, np.int64))
        give_up_at = self.monitor.nodes + _MOST_STRIP_NODES
        for gaps in range(budget.most[-1] + 1):
            account = new_account(layout, budget)
            account[layout.gap, MOST] = gaps
            walk = _Sweep(layout, options, layout.numbers[::-1] < 0, account, (), NO_CEILING)
            while not walk.is_done:
                if walk.step(self.monitor, 1) or self.monitor.nodes > give_up_at:
                    return gaps
        return budget.most[-1] + 1

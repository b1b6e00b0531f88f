"""The tree of `fewest` on a board of any size: each item keeps a count of its live placements."""

from functools import partial
from typing import NamedTuple

import numpy as np

from puzzlelab.families.pack.search.budget import Budget
from puzzlelab.families.pack.search.layout import Layout
from puzzlelab.families.pack.search.stepping import (
    LEAST,
    MOST,
    SIZE,
    USED,
    WORK_A_CALL,
    Path,
    PathWalk,
    book,
    may_take,
    new_account,
)
from puzzlelab.kernels.kernel import Array, helper, kernel

_FILLED = 1 << 40
"""Added to the live count of a position that needs no cover, so that it is never the fewest."""
_BOARD_FULL, _DEAD_END = -1, -2
_CURSOR, _END, _RETIRED_BEFORE = range(3)


class _Index(NamedTuple):
    covered: Array
    kinds: Array
    by_item: Array
    """Placements, grouped by item in the order in which they are tried."""
    starts: Array
    """Where each item's group begins. The kinds come after the positions and one item of padding."""
    first_kind: int


class _State(NamedTuple):
    account: Array
    is_live: Array
    live_counts: Array
    retired: Array
    """A stack of the placements that are not live. Entry 0 holds its height."""
    frames: Array


@helper
def _set_live(index: _Index, state: _State, placement: int, change: int) -> None:
    kind = index.kinds[placement]
    state.is_live[placement] = change > 0
    state.live_counts[index.first_kind + kind] += change
    for at in range(state.account[kind, SIZE]):
        state.live_counts[np.uint64(index.covered[placement, at])] += change


@helper
def _retire(index: _Index, state: _State, item: int) -> int:
    """Retire every live placement of the item, and return the work done."""
    height = state.retired[0]
    for placement in index.by_item[index.starts[item] : index.starts[item + 1]]:
        if state.is_live[np.uint64(placement)]:
            _set_live(index, state, placement, -1)
            height += 1
            state.retired[height] = placement
    state.retired[0] = height
    return int(index.starts[item + 1] - index.starts[item])


@helper
def _put(index: _Index, state: _State, placement: int) -> int:
    kind, work = index.kinds[placement], 0
    book(state.account, kind, 1)
    for at in range(state.account[kind, SIZE]):
        work += _retire(index, state, index.covered[placement, at])
        state.live_counts[index.covered[placement, at]] += _FILLED
    if state.account[kind, USED] == state.account[kind, MOST]:
        work += _retire(index, state, index.first_kind + kind)
    return work


@helper
def _lift(index: _Index, state: _State, placement: int, height: int) -> None:
    kind = index.kinds[placement]
    book(state.account, kind, -1)
    for at in range(state.account[kind, SIZE]):
        state.live_counts[index.covered[placement, at]] -= _FILLED
    for at in range(height + 1, state.retired[0] + 1):
        _set_live(index, state, state.retired[at], 1)
    state.retired[0] = height


@helper
def _choose(index: _Index, state: _State) -> int:
    """The item to branch on. A kind qualifies when exactly one more copy has to be placed."""
    chosen, fewest = _BOARD_FULL, _FILLED
    for position in range(index.first_kind):
        if state.live_counts[position] < fewest:
            chosen, fewest = position, state.live_counts[position]
    for kind in range(len(state.account) - 1):
        owed = state.account[kind, LEAST] - state.account[kind, USED]
        live = state.live_counts[index.first_kind + kind]
        if live < owed:
            return _DEAD_END
        if owed == 1 and state.account[kind, LEAST] == state.account[kind, MOST] and live < fewest:
            chosen, fewest = index.first_kind + kind, live
    return chosen if fewest else _DEAD_END


@kernel
def _search(
    index: _Index, state: _State, path: Array, depth: int, start: Array, ceiling: int, pause: bool
) -> tuple[int, int, int]:
    """`path[:depth]` is on the board. `frames[depth]` holds the untried range of `by_item`, or -1 if new."""
    frames = state.frames
    found = nodes = work = 0
    while depth >= 0 and work < WORK_A_CALL and not (pause and found):
        if frames[depth, _CURSOR] < 0:
            item = _choose(index, state)
            work += index.first_kind
            ends_path = item == _BOARD_FULL or (item >= 0 and depth == ceiling)
            found += ends_path
            branches = item >= 0 and not ends_path
            frames[depth, _CURSOR] = index.starts[item] if branches else 0
            frames[depth, _END] = index.starts[item + 1] if branches else 0
            frames[depth, _RETIRED_BEFORE] = state.retired[0]
        if frames[depth, _CURSOR] == frames[depth, _END]:
            depth -= 1
            if depth >= 0:
                _lift(index, state, path[depth], frames[depth, _RETIRED_BEFORE])
            continue
        placement = index.by_item[frames[depth, _CURSOR]]
        frames[depth, _CURSOR] += 1
        is_allowed = depth >= len(start) or placement == start[depth]
        if is_allowed and state.is_live[placement] and may_take(state.account, index.kinds[placement]):
            nodes += 1
            work += _put(index, state, placement)
            path[depth] = placement
            depth += 1
            frames[depth, _CURSOR] = -1
    return depth, found, nodes


class CountingWalk(PathWalk):
    def __init__(self, layout: Layout, budget: Budget, order: Array, start: Path, ceiling: int) -> None:
        super().__init__(layout, start, ceiling)
        first_kind = layout.volume + 1
        items = layout.items(order).ravel()
        sizes = np.bincount(items, minlength=first_kind + layout.gap + 1)
        by_item = order[np.argsort(items, kind="stable") // (layout.covered.shape[1] + 1)]
        starts = np.append(0, sizes.cumsum())
        index = _Index(layout.covered, layout.placed_kinds, by_item, starts, first_kind)
        sizes[:first_kind] += _FILLED * np.append(layout.numbers < 0, True)
        self._state = _State(
            new_account(layout, budget),
            np.ones(len(layout.anchors), bool),
            sizes,
            np.zeros(len(order) + 1, np.int64),
            np.full((layout.area + 1, 3), -1),
        )
        self.search = partial(_search, index, self._state)

    def begin(self, start: Path, ceiling: int) -> None:
        super().begin(start, ceiling)
        self._state.frames[0, _CURSOR] = -1

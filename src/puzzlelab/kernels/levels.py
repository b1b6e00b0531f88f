"""Counting level by level. A *level* is a state table of all that some number of steps can lead to.

A large level is split among the cores, which add to one table. So the order of its rows varies from run to
run, and no result may depend on it.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.io.snapshots import Snapshot
from puzzlelab.kernels.compiling import working_seconds
from puzzlelab.kernels.kernel import Array
from puzzlelab.kernels.state_table import MOST_LOAD, copy_rows, new_table

ROWS_A_THREAD = 1 << 13
"""The least share of a level that repays a thread."""

_PLANNED_LOAD = 0.6
_SLICES_A_THREAD = 16

Push = Callable[[Array, Array, int, Array, int, bool], tuple[int, int, int, bool]]
"""`push(batch, table, row, following, room, shared)` adds the counts of some rows, from `row` on, to their
successors in `following`, by `state_table.accumulate`. It stops before more than `room` of those could be
new. `batch` is its scratch space. It returns the next row, the number of new rows, the nodes that it made,
and whether a count overflowed."""


@dataclass(frozen=True)
class Level:
    table: Array
    size: int
    """The rows that are in use."""
    key_words: int
    cost_words: int = 0
    """As in `state_table.accumulate`."""

    def following(self, push: Push, growth: float, batch_shape: tuple[int, int], monitor: Monitor) -> "Level":
        """The next level. `growth` is a guess at its size over this one's."""
        level, nodes, start = self, monitor.nodes, working_seconds()
        while (following := _Filling(level, push, growth, batch_shape, monitor).level()) is None:
            wider = new_table(len(level.table), level.table.shape[1] + 1, monitor)
            wider[:, :-1] = level.table
            level, monitor.nodes = replace(self, table=wider), nodes
        following = replace(following, cost_words=self.cost_words)
        # The monitor of an estimate times the levels, and may thin them out.
        after_level = getattr(monitor, "after_level", None)
        return after_level(following, working_seconds() - start) if after_level else following


def swept(
    first: Level,
    steps: int,
    step: Callable[[Level, int], Level],
    name: str,
    monitor: Monitor,
    *,
    shows_progress: bool = True,
) -> Level:
    """The level after all the steps. Under a checkpoint it goes on from the latest level saved as `name`."""
    level, done = first, 0
    if monitor.snapshots and (saved := monitor.snapshots.latest(name)):
        level, done = replace(first, table=saved.arrays[0], size=saved.notes["size"]), saved.notes["done"]
        del saved  # its table must be freed after one step
    for number in range(done, steps):
        level = step(level, number)
        if shows_progress:
            monitor.share_done = (number + 1) / steps
        if monitor.snapshots:
            monitor.snapshots.offer(name, Snapshot({"size": level.size, "done": number + 1}, [level.table]))
    return level


class _Filling:
    """The next level, while threads take slices of this one and push them into it."""

    def __init__(
        self, level: Level, push: Push, growth: float, batch_shape: tuple[int, int], monitor: Monitor
    ) -> None:
        self._push, self._batch_shape, self._monitor = push, batch_shape, monitor
        self._key_words = level.key_words
        self._threads = max(1, min(monitor.cores, level.size // ROWS_A_THREAD))
        self._least_room = 2 * self._threads * batch_shape[0]
        self._slices = self._sliced(level.table)
        rows = int(level.size * growth / _PLANNED_LOAD) + 2 * self._least_room
        self._table = new_table(rows, level.table.shape[1], monitor)
        self._overflow = False

    def level(self) -> Level | None:
        """None means that the counts need another limb."""
        size = 0
        while self._slices and not self._overflow:
            room = int(MOST_LOAD * len(self._table)) - size
            if room < self._least_room + len(self._table) // 64:
                self._enlarge()
            else:
                size += sum(self._on_each_thread(partial(self._fill, room // self._threads)))
        return None if self._overflow else Level(self._table, size, self._key_words)

    def _fill(self, room: int) -> int:
        batch, taken = np.empty(self._batch_shape, np.int64), 0
        while (
            room - taken >= len(batch) and not self._overflow and (rows := _next_of(self._slices)) is not None
        ):
            self._monitor.check()
            row, added, nodes, overflow = self._push(
                batch, rows, 0, self._table, room - taken, self._threads > 1
            )
            if row < len(rows):
                self._slices.appendleft(rows[row:])
            taken += added
            self._monitor.nodes += nodes
            if overflow:
                self._overflow = True
        return taken

    def _enlarge(self) -> None:
        slices = self._sliced(self._table)
        self._table = new_table(len(self._table) * 3 // 2, self._table.shape[1], self._monitor)

        def copy() -> int:
            while (rows := _next_of(slices)) is not None:
                copy_rows(rows, self._table, self._key_words, self._threads > 1, self._monitor.flag)
            return 0

        self._on_each_thread(copy)

    def _sliced(self, table: Array) -> deque[Array]:
        return deque(
            np.array_split(table, _SLICES_A_THREAD * self._threads) if self._threads > 1 else [table]
        )

    def _on_each_thread(self, work: Callable[[], int]) -> list[int]:
        if self._threads == 1:
            results = [work()]
        else:
            with ThreadPoolExecutor(self._threads - 1) as pool:
                others = [pool.submit(work) for _ in range(self._threads - 1)]
                results = [work(), *(other.result() for other in others)]
        self._monitor.check()
        return results


def _next_of(slices: deque[Array]) -> Array | None:
    try:
        return slices.popleft()
    except IndexError:  # another thread has taken the last one
        return None

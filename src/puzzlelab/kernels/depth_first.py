"""The driver of a depth-first kernel that keeps its stack in arrays, and so can return and carry on later.

Between two calls of the kernel, Python takes the solutions, adds up the nodes and looks at the limits.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from puzzlelab.core.monitor import Monitor

T = TypeVar("T")

ANY_NUMBER = 1 << 62


class Walk(ABC, Generic[T]):
    """One search, from its start to its end."""

    nodes = 0
    """All that `advance` has made so far."""

    @property
    @abstractmethod
    def is_done(self) -> bool: ...

    @abstractmethod
    def advance(self, wanted: int) -> int:
        """Search for a fraction of a second, and return how many solutions it found.

        With `wanted` 1 it must keep each of them for `just_found`. Otherwise only their number matters,
        and it may return early once it has `wanted`.
        """

    @abstractmethod
    def just_found(self, number: int) -> Iterable[T]:
        """The solutions of the last `advance`, which found this number."""

    def step(self, monitor: Monitor, wanted: int) -> int:
        monitor.check()
        before = self.nodes
        found = self.advance(wanted)
        monitor.nodes += self.nodes - before
        return found

    def listed(self, monitor: Monitor) -> Iterator[T]:
        while not self.is_done:
            if found := self.step(monitor, 1):
                yield from self.just_found(found)

    def count_into(self, monitor: Monitor, weight: int = 1) -> None:
        """Count each solution as `weight` of them."""
        while not self.is_done:
            wanted = min(monitor.limit - monitor.found, ANY_NUMBER) if monitor.limit else ANY_NUMBER
            monitor.add(weight * self.step(monitor, wanted))

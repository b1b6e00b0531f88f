"""Graph constraints as plain data, recorded beside a model so that each engine can treat them its own way.

Nodes are numbered from 0. A literal is a variable's number from 1, negated for "not". In a `CpModel` the
number is the variable's index plus 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

GRAPH_ENCODINGS = ("cuts", "circuit", "ranks", "layers")


@dataclass(frozen=True)
class SingleLoop:
    """The used edges form one loop, which is not empty. No two edges have the same ends."""

    nodes: int
    edges: tuple[tuple[int, int], ...]
    used: tuple[int, ...]
    """A literal for each edge."""

    @property
    def literals(self) -> tuple[int, ...]:
        return self.used

    def renumbered(self, new: Callable[[int], int]) -> "SingleLoop":
        return SingleLoop(self.nodes, self.edges, tuple(map(new, self.used)))


@dataclass(frozen=True)
class Connected:
    """The nodes that are on form one group, or there are none. An edge joins its ends if both are on."""

    on: tuple[int, ...]
    """A literal for each node."""
    edges: tuple[tuple[int, int], ...]
    used: tuple[int, ...] | None = None
    """If given, a literal for each edge, and only a true edge joins."""

    @property
    def literals(self) -> tuple[int, ...]:
        return self.on + (self.used or ())

    def renumbered(self, new: Callable[[int], int]) -> "Connected":
        used = None if self.used is None else tuple(map(new, self.used))
        return Connected(tuple(map(new, self.on)), self.edges, used)

    def neighbours(self) -> list[list[tuple[int, int]]]:
        """For each node, its neighbours, each with the literal of the edge, or 0 if edges have none."""
        near: list[list[tuple[int, int]]] = [[] for _ in self.on]
        for (a, b), literal in zip(self.edges, self.used or [0] * len(self.edges), strict=True):
            near[a].append((b, literal))
            near[b].append((a, literal))
        return near


Graph = SingleLoop | Connected


def start_recording(target: Any) -> None:
    """From now on the graph constraints of this `CpModel` or `Formula` are left to the caller."""
    target._recorded_graphs = []


def recorded_graphs(target: Any) -> list[Graph] | None:
    """Those that the target's own constraints do not state. None means that no engine is recording."""
    return getattr(target, "_recorded_graphs", None)

"""When each node of a graph enters and leaves the frontier, for a given order of the variables.

An edge is taken at the step that fixes the last of its literals. A node is on the frontier from its first
edge, or its own literal, to its last edge. `joins.py` says what the operations do.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Set
from heapq import heappop, heappush
from typing import NamedTuple

import rustworkx

from puzzlelab.core.graphs import Connected, Graph, SingleLoop
from puzzlelab.engines.sweep import joins
from puzzlelab.engines.sweep.order import Tie

ALWAYS = 0
"""In place of a literal that is settled as true."""
_BITS_A_NODE = 1.2
"""On a planar graph, each frontier node multiplies the states by about 2 to this power."""


class Operation(NamedTuple):
    kind: int
    one: int = 0
    other: int = 0
    """The slots of a node, or of an edge's ends."""
    when: int = ALWAYS
    """A literal of the step's block. A choice that makes it false leaves the operation out."""
    bit: int = 0
    """Where an edge is remembered whose literal is fixed before those of its ends."""


class Schedule(NamedTuple):
    operations: dict[int, list[Operation]]
    """For each step that has some."""
    slots: int
    slot_width: int
    remembered: int


class _Slots:
    """Gives each thing the lowest number that is free."""

    def __init__(self) -> None:
        self.held: dict[Hashable, int] = {}
        self._free: list[int] = []

    def __getitem__(self, thing: Hashable) -> int:
        if thing not in self.held:
            self.held[thing] = heappop(self._free) if self._free else len(self.held)
        return self.held[thing]

    def __len__(self) -> int:
        return len(self.held) + len(self._free)

    def release(self, thing: Hashable) -> int:
        heappush(self._free, slot := self.held.pop(thing))
        return slot


class _Edge(NamedTuple):
    a: int
    b: int
    used: int


class Frontier:
    """A graph constraint without its false nodes and edges."""

    def __init__(self, graph: Graph, true: Set[int]) -> None:
        def left(literal: int) -> int:
            return ALWAYS if literal in true else literal

        self._is_loop = isinstance(graph, SingleLoop)
        on = graph.on if isinstance(graph, Connected) else [ALWAYS] * graph.nodes
        self._on = {node: left(literal) for node, literal in enumerate(on) if -literal not in true}
        self._edges = [
            _Edge(a, b, left(used))
            for (a, b), used in zip(graph.edges, graph.used or [ALWAYS] * len(graph.edges), strict=True)
            if -used not in true and a in self._on and b in self._on and a != b
        ]
        # The nodes that settled edges join, each with the lowest of them.
        settled: rustworkx.PyGraph[None, None] = rustworkx.PyGraph()
        settled.add_nodes_from([None] * len(on))
        settled.add_edges_from_no_data([edge[:2] for edge in self._edges if not self._variables(edge)])
        self._leader = {
            node: members[0]
            for members in map(sorted, rustworkx.connected_components(settled))
            for node in members
        }
        if not self._is_loop:  # there they are as good as one node
            self._on = {node: literal for node, literal in self._on.items() if self._leader[node] == node}
            merged = (_Edge(self._leader[a], self._leader[b], used) for a, b, used in self._edges)
            self._edges = [edge for edge in merged if edge.a != edge.b]

    def ties(self) -> list[Tie]:
        """For each node, the variables that keep it on the frontier."""
        around = {node: [abs(literal)] if literal else [] for node, literal in self._on.items()}
        for edge in self._edges:
            for node in edge[:2]:
                around[node] += self._variables(edge)
        # In a connected set, a node's neighbours span twice the time that it spends on the frontier.
        width = _BITS_A_NODE if self._is_loop else _BITS_A_NODE / 2
        return [Tie(tuple(dict.fromkeys(variables)), width) for variables in around.values() if variables]

    def schedule(self, step_of: Mapping[int, int]) -> Schedule:
        """`step_of` is for each variable that is not settled."""
        taken: dict[int, list[_Edge]] = defaultdict(list)
        first: dict[int, int] = {}
        for edge in self._edges:
            if variables := self._variables(edge):
                taken[step := max(map(step_of.__getitem__, variables))].append(edge)
                for leader in self._leader[edge.a], self._leader[edge.b]:
                    first[leader] = min(first.get(leader, step), step)
        for edge in self._edges:  # a settled path is taken whole when the sweep first meets it
            if not self._variables(edge):
                taken[first.get(self._leader[edge.a], 0)].insert(0, edge)
        return self._as_loop(taken) if self._is_loop else self._as_group(taken, step_of)

    def _variables(self, edge: _Edge) -> list[int]:
        return [abs(literal) for literal in (self._on[edge.a], self._on[edge.b], edge.used) if literal]

    def _as_loop(self, taken: dict[int, list[_Edge]]) -> Schedule:
        operations: dict[int, list[Operation]] = defaultdict(list)
        slots, to_come = _Slots(), _degrees(self._edges)
        for step in sorted(taken):
            for a, b, used in taken[step]:
                operations[step].append(Operation(joins.EXTEND, slots[a], slots[b], used))
                for node in a, b:
                    to_come[node] -= 1
                    if to_come[node] == 1:
                        operations[step].append(Operation(joins.SEAL, slots[node]))
                    elif not to_come[node]:
                        operations[step].append(Operation(joins.PASS, slots.release(node)))
        operations[max(operations, default=0)].append(Operation(joins.CLOSE))
        return Schedule(dict(operations), len(slots), (len(slots) + 1).bit_length(), 0)

    def _as_group(self, taken: dict[int, list[_Edge]], step_of: Mapping[int, int]) -> Schedule:
        operations: dict[int, list[Operation]] = defaultdict(list)
        slots, bits, to_come = _Slots(), _Slots(), _degrees(self._edges)
        entering, early = defaultdict(list), defaultdict(list)
        for node, literal in self._on.items():
            if literal or not to_come[node]:  # any other waits for its first edge
                entering[step_of[abs(literal)] if literal else 0].append(node)
        for step, edges in taken.items():
            for number, edge in enumerate(edges):
                if edge.used and step_of[abs(edge.used)] < step:
                    early[step_of[abs(edge.used)]].append(((step, number), edge.used))
        entered: set[int] = set()

        def enter(nodes: Iterable[int], here: list[Operation]) -> None:
            for node in nodes:
                if node not in entered:
                    entered.add(node)
                    here.append(Operation(joins.ENTER, slots[node], when=self._on[node]))
                    if not to_come[node]:
                        here.append(Operation(joins.LEAVE, slots.release(node)))

        for step in sorted({*taken, *entering, *early}):
            here = operations[step]
            for number, (a, b, used) in enumerate(taken.get(step, ())):
                enter((a, b), here)
                if (step, number) in bits.held:
                    bit = bits.release((step, number))
                    here.append(Operation(joins.JOIN_IF_REMEMBERED, slots[a], slots[b], bit=bit))
                else:
                    here.append(Operation(joins.JOIN, slots[a], slots[b], used))
                for node in a, b:
                    to_come[node] -= 1
                    if not to_come[node]:
                        here.append(Operation(joins.LEAVE, slots.release(node)))
            enter(entering[step], here)
            here += [Operation(joins.REMEMBER, when=used, bit=bits[name]) for name, used in early[step]]
        operations[max(operations, default=0)].append(Operation(joins.RELEASE))
        return Schedule(dict(operations), len(slots), len(slots).bit_length(), len(bits))


def _degrees(edges: Iterable[_Edge]) -> Counter[int]:
    return Counter(node for edge in edges for node in edge[:2])

"""Constraints on graphs, for a `CpModel` or a `Formula`.

A node is any hashable value. A Boolean is a variable of the model, its negation, or True or False.
"""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any, TypeVar

from puzzlelab.core.graphs import Connected, Graph, SingleLoop, recorded_graphs
from puzzlelab.engines.graphs import Clauses, encode
from puzzlelab.errors import PuzzleError, excerpt

Node = TypeVar("Node", bound=Hashable)

_MOST_IN_LAYERS = 100_000


def single_loop(
    model: Any, used: Mapping[tuple[Node, Node], Any], visited: Mapping[Node, Any] | None = None
) -> None:
    """The true edges form one loop, which is not empty. `visited` is true for just the nodes on it."""
    clauses = Clauses(model)
    numbers: dict[Node, int] = {}
    edges = []
    for a, b in _pairs(used):
        ends = numbers.setdefault(a, len(numbers)), numbers.setdefault(b, len(numbers))
        if a == b:
            raise PuzzleError(f"the edge {(a, b)!r} joins a node to itself")
        if (b, a) in used:
            raise PuzzleError(f"edges have no direction, so give only one of {(a, b)!r} and {(b, a)!r}")
        edges.append(ends)
    literals = _literals(clauses, used.values())
    if visited:
        touching: dict[Node, list[int]] = {node: [] for node in visited}
        for edge, literal in zip(used, literals, strict=True):
            for node in edge:
                touching.get(node, []).append(literal)
        for node, is_visited in zip(visited, _literals(clauses, visited.values()), strict=True):
            clauses.add([-is_visited, *touching[node]])
            if visited[node] is not True:
                clauses.extend([[is_visited, -v] for v in touching[node]])
    _state(model, SingleLoop(len(numbers), tuple(edges), literals))


def single_path(model: Any, used: Mapping[tuple[Node, Node], Any], start: Node, end: Node) -> None:
    """The true edges form one path from `start` to `end`, which visits no node twice."""
    if start == end:
        raise PuzzleError(f"a path needs two different ends, and both are {start!r}")
    way_back: Any = object()
    single_loop(model, {**used, (end, way_back): True, (way_back, start): True})


def connected(
    model: Any, on: Mapping[Node, Any], edges: Iterable[tuple[Node, Node]] | Mapping[tuple[Node, Node], Any]
) -> None:
    """The true nodes are one group, or there are none.

    `edges` lists pairs of nodes. If it maps each pair to a Boolean, only the true edges join.
    """
    _state(model, _graph(Clauses(model), on, edges))


def region(
    model: Any, on: Mapping[Node, Any], edges: Iterable[tuple[Node, Node]], size: int, root: Node
) -> None:
    """The true nodes are one group of `size` nodes, with `root` among them."""
    clauses = Clauses(model)
    graph = _graph(clauses, on, list(edges))
    if root not in on:
        raise PuzzleError(f"the root {root!r} is not one of the nodes")
    neighbours = [[other for other, _ in near] for near in graph.neighbours()]
    distance = {list(on).index(root): 0}
    for node in (queue := list(distance)):
        for other in neighbours[node] if distance[node] + 1 < size else ():
            if other not in distance:
                distance[other] = distance[node] + 1
                queue.append(other)
    for node, literal in enumerate(graph.on):
        if not distance.get(node):
            clauses.add([literal if node in distance else -literal])
    clauses.count([graph.on[node] for node in queue[1:]], size - 1, size - 1)
    if size * len(queue) > _MOST_IN_LAYERS:
        _state(model, graph)
        return
    # Which nodes are within so many steps of the root: a solver learns far more from that than from cuts.
    within = {queue[0]: graph.on[queue[0]]}
    for steps in range(1, size):
        before, within = within, {}
        for node in (node for node in queue if distance[node] <= steps):
            if distance[node] <= 1:
                within[node] = graph.on[node]
                continue
            ways = [before[other] for other in neighbours[node] if other in before]
            within[node] = gate = graph.on[node] if steps == size - 1 else clauses.new()
            clauses.add([-gate, *ways])
            if steps < size - 1:
                clauses.add([-gate, graph.on[node]])
                for way in ways:
                    clauses.add([gate, -graph.on[node], -way])


def _state(model: Any, graph: Graph) -> None:
    if (recorded := recorded_graphs(model)) is None:  # the model goes to a solver without us
        encode(model, graph)
    else:
        recorded.append(graph)


def _graph(clauses: Clauses, on: Mapping[Node, Any], edges: Iterable[tuple[Node, Node]]) -> Connected:
    numbers = {node: number for number, node in enumerate(on)}
    try:
        pairs = tuple((numbers[a], numbers[b]) for a, b in _pairs(edges))
    except KeyError as missing:
        raise PuzzleError(f"an edge ends at {missing}, which is not one of the nodes") from None
    used = _literals(clauses, edges.values()) if isinstance(edges, Mapping) else None
    return Connected(_literals(clauses, on.values()), pairs, used)


def _pairs(edges: Iterable[Any]) -> list[Any]:
    pairs = list(edges)
    for edge in pairs:
        if not isinstance(edge, (tuple, list)) or len(edge) != 2:
            raise PuzzleError(f"an edge is a pair of nodes, not {excerpt(repr(edge))}")
    return pairs


def _literals(clauses: Clauses, booleans: Iterable[Any]) -> tuple[int, ...]:
    literals, true, top = [], 0, clauses.target.pool.top if clauses.is_cnf else 0
    for boolean in booleans:
        if type(boolean) is int and 0 < abs(boolean) <= top:
            literals.append(boolean)
        elif isinstance(boolean, bool):
            true = true or clauses.all_of([])
            literals.append(true if boolean else -true)
        elif clauses.is_cnf and isinstance(boolean, Integral):
            if not 0 < abs(int(boolean)) <= top:
                raise PuzzleError(f"the literal {boolean} is not from formula.var()")
            literals.append(int(boolean))
        elif not clauses.is_cnf and _is_boolean_of(clauses.target, boolean):
            literals.append(boolean.index + (boolean.index >= 0))
        else:
            raise PuzzleError(f"{excerpt(repr(boolean))} is not a Boolean of this model, nor True or False")
    return tuple(literals)


def _is_boolean_of(model: Any, boolean: Any) -> bool:
    index = getattr(boolean, "index", None)
    variable = ~boolean if isinstance(index, int) and index < 0 else boolean
    return getattr(variable, "model_proto", None) is model.proto and bool(variable.is_boolean)

"""Full encodings of the graph constraints, for any engine that does not take them as they are.

`layers` is a breadth-first search in clauses. Its variables follow from the model's, so no solution repeats,
but their number is the square of the nodes'. `ranks` stays small. `circuit` is CP-SAT's own, for a loop.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

from puzzlelab.core.formula import Formula, count_in_unary
from puzzlelab.core.graphs import Connected, Graph, SingleLoop

_LAYERS_UP_TO = 50


class Clauses:
    """Writes to a `Formula` or a `CpModel`, in the literals of `core.graphs`."""

    def __init__(self, target: Any) -> None:
        self.target = target
        self.is_cnf = isinstance(target, Formula)

    def new(self) -> int:
        return int(self.target.var() if self.is_cnf else self.target.new_bool_var("").index + 1)

    def add(self, literals: Iterable[int]) -> None:
        if self.is_cnf:
            self.target.clauses.append(list(literals))
        else:
            self.target.proto.constraints.add().bool_or.literals.extend([v - (v > 0) for v in literals])

    def extend(self, clauses: list[list[int]]) -> None:
        if self.is_cnf:
            self.target.clauses += clauses
        else:
            for clause in clauses:
                self.add(clause)

    def count(self, literals: Sequence[int], least: int, most: int) -> None:
        if type(self.target) is Formula and least == most:  # a subclass may keep counts as they are
            count_in_unary(self.target, literals, most)
        elif self.is_cnf:
            self.target.at_least(literals, least)
            self.target.at_most(literals, most)
        else:
            self.target.add_linear_constraint(sum(map(self.boolean, literals)), least, most)

    def boolean(self, literal: int) -> Any:
        """The literal as the target's own methods take it."""
        if self.is_cnf:
            return literal
        variable = self.target.get_bool_var_from_proto_index(abs(literal) - 1)
        return variable if literal > 0 else ~variable

    def any_of(self, literals: Sequence[int]) -> int:
        if len(literals) == 1:
            return literals[0]
        if self.is_cnf:
            return int(self.target.any_of(literals))
        gate = self.new()
        self.add([-gate, *literals])
        for literal in literals:
            self.add([gate, -literal])
        return gate

    def all_of(self, literals: Sequence[int]) -> int:
        return -self.any_of([-literal for literal in literals])

    def running_any(self, literals: Sequence[int]) -> list[int]:
        """For each place, whether some earlier literal is true."""
        earlier = [self.any_of([])]
        for literal in literals[:-1]:
            earlier.append(self.any_of([earlier[-1], literal]))
        return earlier


def encode(target: Any, graph: Graph, encoding: str | None = None) -> None:
    """State the whole constraint. `circuit` is for a loop in a `CpModel`; otherwise the size decides."""
    clauses = Clauses(target)
    if isinstance(graph, SingleLoop):
        if encoding == "circuit":
            _circuit(clauses, graph)
            return
        graph = with_degrees(clauses, graph)
    if len(graph.on) > 1:
        is_layered = encoding == "layers" or (encoding != "ranks" and len(graph.on) <= _LAYERS_UP_TO)
        (_layers if is_layered else _ranks)(clauses, graph)


def with_degrees(clauses: Clauses, loop: SingleLoop) -> Connected:
    """State that some edge is used and each node has none or two. Return what is left to hold."""
    touching: list[list[int]] = [[] for _ in range(loop.nodes)]
    for (a, b), literal in zip(loop.edges, loop.used, strict=True):
        touching[a].append(literal)
        touching[b].append(literal)
    clauses.add(loop.used)
    visited = [clauses.new() for _ in touching]
    for is_visited, edges in zip(visited, touching, strict=True):
        unused = [-edge for edge in edges]
        clauses.extend([[is_visited, edge] for edge in unused])
        clauses.extend([[-is_visited, *others] for others in combinations(edges, len(edges) - 1)])
        if len(edges) > 6:
            clauses.count(edges, 0, 2)
        else:
            clauses.extend(list(map(list, combinations(unused, 3))))
    return Connected(tuple(visited), loop.edges, loop.used)


def _circuit(clauses: Clauses, loop: SingleLoop) -> None:
    model, arcs = clauses.target, []
    clauses.add(loop.used)
    for (a, b), literal in zip(loop.edges, loop.used, strict=True):
        there, back = model.new_bool_var(""), model.new_bool_var("")
        model.add_exactly_one(there, back, clauses.boolean(-literal))
        arcs += [(a, b, there), (b, a, back)]
    if arcs:
        model.add_circuit(arcs + [(node, node, model.new_bool_var("")) for node in range(loop.nodes)])


def _layers(clauses: Clauses, graph: Connected) -> None:
    """Each layer says which nodes are within so many steps of the first node that is on."""
    neighbours = graph.neighbours()
    earlier = clauses.running_any(graph.on)
    reached = [clauses.all_of([on, -before]) for on, before in zip(graph.on, earlier, strict=True)]
    for _ in graph.on[1:]:
        ways = [
            [clauses.all_of([reached[other], edge]) if edge else reached[other] for other, edge in near]
            for near in neighbours
        ]
        reached = [
            clauses.all_of([on, clauses.any_of([reached[node], *ways[node]])])
            for node, on in enumerate(graph.on)
        ]
    for on, is_reached in zip(graph.on, reached, strict=True):
        clauses.add([-on, is_reached])


def _ranks(clauses: Clauses, graph: Connected) -> None:
    """Each node that is on, but the first, has a parent of lower rank."""
    size = len(graph.on)
    ranks: list[Any] = [
        [clauses.new() for _ in range((size - 1).bit_length())]
        if clauses.is_cnf
        else clauses.target.new_int_var(0, size - 1, "")
        for _ in graph.on
    ]
    earlier = clauses.running_any(graph.on)
    parents: dict[tuple[int, int], int] = {}
    for node, near in enumerate(graph.neighbours()):
        choices = [clauses.new() for _ in near]
        clauses.add([-graph.on[node], -earlier[node], *choices])
        for (other, edge), is_parent in zip(near, choices, strict=True):
            for needed in filter(None, (graph.on[node], graph.on[other], edge)):
                clauses.add([-is_parent, needed])
            if (other, node) in parents:  # implied
                clauses.add([-is_parent, -parents[other, node]])
            parents[node, other] = is_parent
            if clauses.is_cnf:
                _less(clauses, ranks[other], ranks[node], is_parent)
            else:
                clauses.target.add(ranks[other] < ranks[node]).only_enforce_if(clauses.boolean(is_parent))


def _less(clauses: Clauses, low: Sequence[int], high: Sequence[int], when: int) -> None:
    """Compare two binary numbers, whose highest bits come first."""
    for a, b in zip(low[:-1], high[:-1], strict=True):
        rest_is_less = clauses.new()
        clauses.add([-when, -a, b])
        clauses.add([-when, -a, rest_is_less])
        clauses.add([-when, b, rest_is_less])
        when = rest_is_less
    clauses.add([-when, -low[-1]])
    clauses.add([-when, high[-1]])

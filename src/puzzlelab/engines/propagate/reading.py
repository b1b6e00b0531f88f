"""From a CP-SAT proto or a CNF formula to a network. None of it is shared with the Boolean lowering."""

import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from puzzlelab.core.formula import Formula
from puzzlelab.core.graphs import Graph, recorded_graphs
from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.propagate.arithmetic import INFINITY, ZERO
from puzzlelab.engines.propagate.constraints import Constraints, Interval
from puzzlelab.engines.propagate.network import TRUE, Domain, Linear, Literal, intersection, preimage
from puzzlelab.errors import Unsupported

_KINDS = (
    "linear", "bool_or", "bool_and", "exactly_one", "at_most_one", "all_diff", "element", "lin_max",
    "int_prod", "int_div", "int_mod", "table", "bool_xor", "inverse", "automaton", "circuit", "routes",
    "interval", "no_overlap", "no_overlap_2d", "cumulative", "reservoir",
)  # fmt: skip


@dataclass(frozen=True)
class Problem:
    network: Constraints
    decisions: list[tuple[int, int, int]]
    """Each is factor * variable + constant, as (variable, factor, constant)."""
    objective: int | None = None
    """A variable to minimise."""


class FormulaWithCounts(Formula):
    """It keeps each counting constraint whole, as (literals, least, most)."""

    def __init__(self) -> None:
        super().__init__()
        self.counts: list[tuple[list[int], int, int]] = []

    def at_most(self, literals: Iterable[int], bound: int, encoding: str | None = None) -> None:
        self.counts.append((list(map(int, literals)), 0, operator.index(bound)))

    def exactly(self, literals: Iterable[int], bound: int, encoding: str | None = None) -> None:
        self.counts.append((list(map(int, literals)), operator.index(bound), operator.index(bound)))

    def at_most_one(self, literals: Iterable[int], encoding: str | None = None) -> None:
        self.at_most(literals, 1)

    def exactly_one(self, literals: Iterable[int], encoding: str | None = None) -> None:
        self.exactly(literals, 1)


def read_cnf(formula: FormulaWithCounts, decisions: Sequence[int], monitor: Monitor) -> Problem:
    def literals(numbers: Iterable[int]) -> list[Literal]:
        monitor.check()
        return [Literal(abs(each), 2 if each > 0 else 1) for each in numbers]

    network = Constraints()
    for _ in range(formula.pool.top):
        network.boolean()
    for clause in formula.clauses:
        network.clause(literals(clause))
    for counted, least, most in formula.counts:
        network.count(literals(counted), least, most, TRUE)
    for graph in recorded_graphs(formula) or ():
        network.graph(graph, literals)
    return Problem(network, [(x, 1, 0) for x in decisions])


def read_cpsat(
    proto: Any, decisions: Sequence[int], value: int | None, monitor: Monitor, graphs: Iterable[Graph] = ()
) -> Problem:
    """With a `value`, the objective's sum must equal it. The decisions are indices of variables."""
    constraints = [(_kind_of(each), each) for each in proto.constraints]
    equations = [_Equation.of(each.linear) for kind, each in constraints if _is_plain_linear(kind, each)]
    goal = proto.objective if proto.has_objective() else None
    if goal is not None and len(goal.domain):
        equations.append(_Equation.of(goal))
    if goal is not None and value is not None:
        equations.append(_Equation(_Equation.of(goal).terms, [(value, value)]))

    reader = _Reader(proto, _Presolve([_domain(each.domain) for each in proto.variables], equations, monitor))
    network = reader.network
    for terms, domain in equations:
        monitor.check()
        network.require(reader.linear(terms), domain)
    for kind, each in constraints:
        monitor.check()
        if kind and not _is_plain_linear(kind, each):
            reader.read(
                kind, getattr(each, kind), network.conjunction(reader.literals(each.enforcement_literal))
            )
    for literal in reader.literals(proto.assumptions):
        network.clause([literal])
    for graph in graphs:
        network.graph(graph, lambda numbers: reader.literals(v - (v > 0) for v in numbers))
    is_open = goal is not None and value is None
    objective = network.named(reader.linear(_Equation.of(goal).terms)) if is_open else None
    return Problem(network, [reader.integers[index].view for index in decisions], objective)


def _kind_of(constraint: Any) -> str | None:
    for kind in _KINDS:
        if getattr(constraint, f"has_{kind}")():
            return kind
    if body := re.search(r"^(\w+) \{", str(constraint), re.MULTILINE):
        raise Unsupported(f"the propagate engine does not know the constraint {body[1]}")
    return None


def _is_plain_linear(kind: str | None, constraint: Any) -> bool:
    return kind == "linear" and not len(constraint.enforcement_literal)


def _domain(ends: Iterable[int]) -> Domain:
    flat = list(ends)
    return list(zip(flat[::2], flat[1::2], strict=True))


def _terms(body: Any) -> list[tuple[int, int]]:
    return [(x, f) if x >= 0 else (~x, -f) for x, f in zip(body.vars, body.coeffs, strict=True)]


class _Equation(NamedTuple):
    terms: list[tuple[int, int]]
    domain: Domain

    @staticmethod
    def of(body: Any) -> "_Equation":
        return _Equation(_terms(body), _domain(body.domain))


class _Presolve:
    """Makes x a view of y where x = a * y + b, and tightens bounds, so that more variables are small.

    It only narrows domains and substitutes. Every constraint is still posted afterwards.
    """

    _ROUNDS = 4

    def __init__(self, domains: list[Domain], equations: list[_Equation], monitor: Monitor) -> None:
        self.domains = domains
        self.is_infeasible = not all(domains)
        self._views: dict[int, Linear] = {}
        for _ in range(self._ROUNDS):
            self._has_changed = False
            for terms, domain in equations:
                monitor.check()
                if not self.is_infeasible:
                    self._use(Linear.sum((self.resolved(x), factor) for x, factor in terms), domain)
            if not self._has_changed:
                break

    def resolved(self, x: int) -> Linear:
        """As a constant, or a view of a variable that is no view itself."""
        start, factor, constant = x, 1, 0
        while x in self._views:
            x, a, b = self._views[x].view
            factor, constant = factor * a, constant + factor * b
        if x != start:
            self._views[start] = Linear({x: factor}, constant)
        domain = self.domains[x]
        if domain and domain[0][0] == domain[-1][1]:
            return Linear({}, constant + factor * domain[0][0])
        return Linear({x: factor}, constant)

    def _use(self, linear: Linear, domain: Domain) -> None:
        factors = linear.factors
        if len(factors) == 1:
            self._narrow(linear.view[0], preimage(domain, *linear.view[1:]))
        elif (
            len(factors) == 2
            and len(domain) == 1
            and domain[0][0] == domain[0][1]
            and (units := [x for x in factors if abs(factors[x]) == 1])
        ):
            x = max(units)
            self._views[x] = view = (Linear({x: factors[x]}, domain[0][0]) - linear) * factors[x]
            self._narrow(view.view[0], preimage(self.domains[x], *view.view[1:]))
            self._has_changed = True
        elif domain:
            ends = {
                x: sorted((self.domains[x][0][0] * f, self.domains[x][-1][1] * f)) for x, f in factors.items()
            }
            rise = domain[-1][1] - linear.constant - sum(least for least, _ in ends.values())
            fall = sum(most for _, most in ends.values()) + linear.constant - domain[0][0]
            for x, (least, most) in ends.items():
                if most - least > min(rise, fall):
                    self._narrow(x, preimage([(most - fall, least + rise)], factors[x], 0))

    def _narrow(self, x: int, domain: Domain) -> None:
        if not (narrowed := intersection(self.domains[x], domain)):
            self.is_infeasible = True
        elif narrowed != self.domains[x]:
            self.domains[x], self._has_changed = narrowed, True


class _Reader:
    def __init__(self, proto: Any, presolve: _Presolve) -> None:
        self._proto, self.network = proto, Constraints()
        self.network.is_infeasible = presolve.is_infeasible
        self.integers: list[Linear] = []
        self._literals: dict[int, Literal] = {}
        made: dict[int, int] = {}
        for index in range(len(presolve.domains)):
            linear = presolve.resolved(index)
            for x in linear.factors.keys() - made.keys():
                made[x] = self.network.variable(presolve.domains[x])
            self.integers.append(Linear({made[x]: f for x, f in linear.factors.items()}, linear.constant))

    def literals(self, references: Iterable[int]) -> list[Literal]:
        return [self._literals.get(each) or self._new_literal(each) for each in references]

    def _new_literal(self, reference: int) -> Literal:
        true = self.network.equals(self.integers[max(reference, ~reference)], 1)
        self._literals[reference] = true if reference >= 0 else ~true
        return self._literals[reference]

    def linear(self, terms: Iterable[tuple[int, int]], constant: int = 0) -> Linear:
        return Linear.sum(((self.integers[x], factor) for x, factor in terms), constant)

    def _expression(self, proto: Any) -> Linear:
        return self.linear(_terms(proto), proto.offset)

    def _expressions(self, protos: Iterable[Any]) -> list[Linear]:
        return list(map(self._expression, protos))

    def _plain(self, indices: Iterable[int]) -> list[Linear]:
        return [self.integers[x] if x >= 0 else self.integers[~x] * -1 for x in indices]

    def _operands(self, body: Any) -> list[Linear]:
        """Protos of an older form list variables."""
        return self._expressions(body.exprs) + self._plain(getattr(body, "vars", ()))

    def _intervals(self, indices: Iterable[int]) -> list[Interval]:
        return [
            Interval(
                self._expression(each.interval.start),
                self._expression(each.interval.end),
                self.network.conjunction(self.literals(each.enforcement_literal)),
            )
            for each in (self._proto.constraints[index] for index in indices)
        ]

    def read(self, kind: str, body: Any, guard: Literal) -> None:
        network = self.network
        match kind:
            case "linear":
                network.require(self.linear(_terms(body)), _domain(body.domain), guard)
            case "bool_or":
                network.clause([~guard, *self.literals(body.literals)])
            case "bool_and":
                for literal in self.literals(body.literals):
                    network.clause([~guard, literal])
            case "exactly_one" | "at_most_one":
                network.count(self.literals(body.literals), int(kind == "exactly_one"), 1, guard)
            case "bool_xor":
                network.odd_parity(self.literals(body.literals), guard)
            case "all_diff":
                network.all_different(self._operands(body), guard)
            case "element":
                if len(body.vars):
                    index, target = self._plain([body.index, body.target])
                else:
                    index, target = self._expressions([body.linear_index, body.linear_target])
                network.element(index, self._operands(body), target, guard)
            case "table":
                if columns := self._operands(body):
                    rows = zip(*[iter(body.values)] * len(columns), strict=True)
                    (network.forbidden if body.negated else network.table)(columns, rows, guard)
            case "inverse":
                network.inverse(self._plain(body.f_direct), self._plain(body.f_inverse), guard)
            case "automaton":
                moves = list(
                    zip(body.transition_tail, body.transition_label, body.transition_head, strict=True)
                )
                network.automaton(
                    self._operands(body), body.starting_state, list(body.final_states), moves, guard
                )
            case "circuit" | "routes":
                arcs = list(zip(body.tails, body.heads, self.literals(body.literals), strict=True))
                network.circuit(arcs, guard, has_depot=kind == "routes")
            case "interval":
                start, size, end = self._expressions([body.start, body.size, body.end])
                network.require(start + size - end, ZERO, guard)
                network.require(size, [(0, INFINITY)], guard)
            case "no_overlap":
                network.no_overlap([[each] for each in self._intervals(body.intervals)], guard)
            case "no_overlap_2d":
                axes = self._intervals(body.x_intervals), self._intervals(body.y_intervals)
                network.no_overlap(list(zip(*axes, strict=True)), guard)
            case "cumulative":
                demands, capacity = self._expressions(body.demands), self._expression(body.capacity)
                network.cumulative(self._intervals(body.intervals), demands, capacity, guard)
            case "reservoir":
                times, changes = self._expressions(body.time_exprs), self._expressions(body.level_changes)
                happen = self.literals(body.active_literals) or [TRUE] * len(times)
                events = list(zip(times, changes, happen, strict=True))
                network.reservoir(events, body.min_level, body.max_level, guard)
            case _:
                function = {
                    "lin_max": network.maximum,
                    "int_prod": network.multiplication,
                    "int_div": network.division,
                    "int_mod": network.modulo,
                }[kind]
                function(self._expression(body.target), self._operands(body), guard)

"""From a CP-SAT proto or a CNF formula to a network."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from puzzlelab.core.graphs import Graph, recorded_graphs
from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.modelled import UnencodedFormula
from puzzlelab.engines.propagate.constraints import Constraints
from puzzlelab.engines.propagate.network import TRUE, Linear, Literal, intersection, preimage
from puzzlelab.engines.protos import Domain, Reader, Terms, constraints_of, domain_of, scoring_of, terms_of


@dataclass(frozen=True)
class Problem:
    network: Constraints
    decisions: list[tuple[int, int, int]]
    """Each is factor * variable + constant, as (variable, factor, constant)."""
    objective: int | None = None
    """A variable to minimise."""
    scoring: tuple[int, int] = (1, 0)
    """As `protos.scoring_of` gives it."""


def read_cnf(formula: UnencodedFormula, decisions: Sequence[int], monitor: Monitor) -> Problem:
    def literals(numbers: Iterable[int]) -> list[Literal]:
        monitor.check()
        return [Literal(abs(each), 2 if each > 0 else 1) for each in numbers]

    network = Constraints()
    for _ in range(formula.pool.top):
        network.boolean()
    for clause in formula.clauses:
        network.clause(literals(clause))
    for _, counted, least, most in formula.counts:
        network.count(literals(counted), least, most, TRUE)
    for graph in recorded_graphs(formula) or ():
        network.graph(graph, literals)
    return Problem(network, [(x, 1, 0) for x in decisions])


def read_cpsat(
    proto: Any, decisions: Sequence[int], monitor: Monitor, graphs: Iterable[Graph] = ()
) -> Problem:
    """The decisions are indices of variables."""
    sums, others = [], []
    for kind, each in constraints_of(proto):
        if kind == "linear" and not len(each.enforcement_literal):
            sums.append((terms_of(each.linear), domain_of(each.linear)))
        else:
            others.append((kind, each))
    reader = _Reader(proto, _Presolve(list(map(domain_of, proto.variables)), sums, monitor))
    network = reader.network
    for terms, domain in sums:
        monitor.check()
        network.require(reader.linear(terms), domain)
    for kind, each in others:
        monitor.check()
        reader.read(kind, each)
    for graph in graphs:
        network.graph(graph, lambda numbers: reader.literals(v - (v > 0) for v in numbers))
    views = [reader.integers[index].view for index in decisions]
    if not proto.has_objective():
        return Problem(network, views)
    total = network.named(reader.linear(terms_of(proto.objective)))
    return Problem(network, views, total, scoring_of(proto.objective))


class _Presolve:
    """Makes x a view of y where x = a * y + b, and tightens bounds, so that more variables are small.

    It only narrows domains and substitutes. Every constraint is still posted afterwards.
    """

    _ROUNDS = 4

    def __init__(self, domains: list[Domain], sums: list[tuple[Terms, Domain]], monitor: Monitor) -> None:
        self.domains = domains
        self.is_infeasible = not all(domains)
        self._views: dict[int, Linear] = {}
        for _ in range(self._ROUNDS):
            self._has_changed = False
            for terms, domain in sums:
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


class _Reader(Reader):
    def __init__(self, proto: Any, presolve: _Presolve) -> None:
        self.network = Constraints()
        super().__init__(proto, self.network)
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

    def linear(self, terms: Terms, constant: int = 0) -> Linear:
        return Linear.sum(((self.integers[x], factor) for x, factor in terms), constant)

    def condition(self, references: Iterable[int]) -> Literal:
        return self.network.conjunction(self.literals(references))

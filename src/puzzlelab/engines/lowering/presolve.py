"""Making sums fewer and shorter, for the engines that pay for each one. The solutions stay the same."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from heapq import heappop, heappush
from math import lcm
from typing import NamedTuple

from pysat.solvers import Solver

from puzzlelab.core.graphs import Graph
from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.lowering.sums import Lowered, Sum
from puzzlelab.engines.lowering.to_cnf import to_cnf


class Presolved(NamedTuple):
    true: frozenset[int]
    """The literals that are settled. No sum mentions their variables."""
    sums: list[Sum]
    """With no `when`. Each is turned so that it reads as a clause or a group, if it can."""
    graphs: Sequence[Graph] = ()
    """As in `Lowered`. They may have settled literals."""

    def given(self, literals: Iterable[int], monitor: Monitor) -> "Presolved | None":
        return presolve(self.sums, monitor, [*self.true, *literals], self.graphs)

    def open_variables(self, decisions: Iterable[int]) -> list[int]:
        """Those in some sum or graph, and the decisions. Other variables do not matter."""
        in_graphs = [abs(literal) for graph in self.graphs for literal in graph.literals]
        unsettled = (v for v in (*decisions, *in_graphs) if v not in self.true and -v not in self.true)
        return sorted({abs(literal) for each in self.sums for literal in each.literals}.union(unsettled))


def presolve(
    sums: Iterable[Sum], monitor: Monitor, assumed: Iterable[int] = (), graphs: Sequence[Graph] = ()
) -> Presolved | None:
    """None means that there is no solution."""
    true = set(assumed)
    if any(-literal in true for literal in true):
        return None
    left = _propagated([side for each in sums for side in each.unconditional()], true, monitor)
    if left is None:
        return None
    merged = _merged(left)
    if any(each.least > each.most for each in merged):
        return None
    return Presolved(frozenset(true), _without_implied(merged), graphs)


def _propagated(sums: list[Sum], true: set[int], monitor: Monitor) -> list[Sum] | None:
    """Add to `true` each literal that some sum forces, and return what is left of the sums."""
    holding = defaultdict(list)
    for index, each in enumerate(sums):
        for literal in each.literals:
            holding[abs(literal)].append(index)
    # Short sums go first, or a long one would be read again at each link of a chain of forced literals.
    queue = sorted((len(each.literals), index) for index, each in enumerate(sums))
    is_queued = [True] * len(sums)
    while queue:
        monitor.check()
        _, index = heappop(queue)
        is_queued[index] = False
        each = sums[index] = sums[index].given(true)
        if each.least > each.most:
            return None
        spare = each.total - each.least
        if max(each.weights, default=0) <= min(each.most, spare):
            continue
        for literal, weight in each.terms:
            if weight > each.most or weight > spare:
                true.add(-literal if weight > each.most else literal)
                for other in holding[abs(literal)]:
                    if not is_queued[other]:
                        is_queued[other] = True
                        heappush(queue, (len(sums[other].literals), other))
    return [each for each in sums if not each.always_holds]


def _merged(sums: Sequence[Sum]) -> list[Sum]:
    """One sum for each set of terms, as when a clause and "at most one" make "exactly one"."""
    by_terms: dict[frozenset[tuple[int, int]], Sum] = {}
    for each in sums:
        if min(each.literals, key=abs) < 0:
            each = each.flipped()
        known = by_terms.setdefault(key := frozenset(each.terms), each)
        by_terms[key] = known._replace(least=max(known.least, each.least), most=min(known.most, each.most))
    return [each if each.is_group and len(each.literals) > 2 else _turned(each) for each in by_terms.values()]


def _turned(constraint: Sum) -> Sum:
    def merit(each: Sum) -> tuple[bool, bool, int]:
        return each.is_clause, each.is_group, sum(literal > 0 for literal in each.literals)

    return max(constraint, constraint.flipped(), key=merit)


def _without_implied(sums: list[Sum]) -> list[Sum]:
    """Drop a sum that the groups keep within its bounds anyway, such as the total area of a tiling."""
    groups = [each for each in sums if each.is_group]
    groups_of = defaultdict(list)
    for index, group in enumerate(groups):
        for literal in group.literals:
            groups_of[literal].append(index)

    def is_implied(constraint: Sum) -> bool:
        # Share each weight among its literal's groups. A group adds only the share of its one true literal.
        scale = lcm(*{len(groups_of[literal]) or 1 for literal in constraint.literals})
        shares, highest = defaultdict(list), 0
        for literal, weight in constraint.terms:
            highest += 0 if groups_of[literal] else weight * scale
            for index in groups_of[literal]:
                shares[index].append(weight * scale // len(groups_of[literal]))
        highest += sum(map(max, shares.values()))
        lowest = sum(
            min(own)
            for at, own in shares.items()
            if groups[at].least and len(own) == len(groups[at].literals)
        )
        return -(-lowest // scale) >= constraint.least and highest // scale <= constraint.most

    return [each for each in sums if each.is_group or each.is_clause or not is_implied(each)]


_CONFLICTS_A_SLICE = 2000
_MOST_SLICES_WASTED = 25


def are_determined(
    sums: Sequence[Sum], variables: Sequence[int], decisions: Collection[int], monitor: Monitor
) -> bool:
    """Whether the decisions determine every other variable, so that counting assignments counts solutions.

    True is proved. False may only mean that a proof was too long; `variables` in a good order help.
    The proof is Padoa's: two solutions that share their decisions cannot differ in the variable.
    """
    known = _solved_for(sums, set(decisions))
    if not (doubtful := [variable for variable in variables if variable not in known]):
        return True
    formula = to_cnf(Lowered(max(variables), list(sums)), monitor)
    shift = formula.pool.top

    def twin(literal: int) -> int:
        return literal if abs(literal) in known else literal + shift if literal > 0 else literal - shift

    with Solver(name="minisat22") as solver:
        for clause in formula.clauses:
            monitor.check()
            solver.add_clause(clause)
            solver.add_clause(list(map(twin, clause)))
        wasted = 0
        for variable in doubtful:
            may_differ = None
            while may_differ is None and wasted < _MOST_SLICES_WASTED:
                monitor.check()
                solver.conf_budget(_CONFLICTS_A_SLICE)
                may_differ = solver.solve_limited([variable, -twin(variable)])
                wasted += may_differ is None
            if may_differ is not False:
                return False
            solver.append_formula([[-variable, twin(variable)], [variable, -twin(variable)]])
    return True


def _solved_for(sums: Sequence[Sum], known: set[int]) -> set[int]:
    """Add each variable that is the one unknown of an equation."""
    unknowns = [set(map(abs, each.literals)) - known for each in sums if each.least == each.most]
    holding = defaultdict(list)
    for variables in unknowns:
        for variable in variables:
            holding[variable].append(variables)
    for variables in unknowns:
        if len(variables) == 1:
            known.add(solved := variables.pop())
            for others in holding[solved]:
                others.discard(solved)
                if len(others) == 1:
                    unknowns.append(others)
    return known

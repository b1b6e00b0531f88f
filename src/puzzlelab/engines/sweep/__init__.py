"""The sweep: counting any model by dynamic programming over its variables.

Variables are fixed a *block* at a time. A sum is *open* from its first block to its last, and a *state* holds
what the open sums still need. Partial assignments with equal states have the same completions, so they merge
and their counts add. The cost is the number of states, which depends on the order and not on the count.
"""

import math
from collections.abc import Iterator, Sequence, Set

from puzzlelab.core.graphs import Graph
from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.lowered import PresolvedMethod
from puzzlelab.engines.lowering.presolve import Presolved, are_determined
from puzzlelab.engines.modelled import Part
from puzzlelab.engines.sweep.diagram import Diagram, count_paths, first_level, narrowed, stepper
from puzzlelab.engines.sweep.frontier import Frontier
from puzzlelab.engines.sweep.order import promising_orders
from puzzlelab.engines.sweep.plan import Plan, plan_of

_STATES_SAMPLED = 1000
_WORDS_A_STATE = 8
"""What a state costs beyond its key."""
_LITTLE_WORK = 10**8
"""In words. No other order is worth planning once one needs less."""
_CLEAR_GAIN = 30
"""A trial is rough, so it must promise this factor to overrule an order that is narrow."""


def best_plan(problem: Presolved, variables: Sequence[int], monitor: Monitor) -> Plan | None:
    """None means that there is no solution."""
    frontiers = [Frontier(graph, problem.true) for graph in problem.graphs]
    ties = [tie for frontier in frontiers for tie in frontier.ties()]
    orders, is_narrow = promising_orders([*problem.sums, *ties], variables, monitor)
    best, least, gain = None, math.inf, _CLEAR_GAIN if is_narrow else 1
    for blocks in orders:
        if (plan := plan_of(problem.sums, frontiers, blocks, monitor)) is None or len(orders) == 1:
            return plan
        if (work := _estimated_work(plan, least / gain, monitor)) < least / gain or best is None:
            best, least = plan, work
        if least * gain < _LITTLE_WORK:
            break
    return best


def _estimated_work(plan: Plan, enough: float, monitor: Monitor) -> float:
    """It errs high, since states outside the sample would merge with those in it."""
    level, advance = first_level(plan), stepper(plan, Monitor())  # a trial's nodes are no part of the count
    work, scale = 0.0, 1.0
    for number in range(len(plan.steps)):
        monitor.check()
        level = advance(level, number)
        work += scale * level.size * (plan.key_words + _WORDS_A_STATE)
        if work >= enough:
            break
        scale *= max(level.size / _STATES_SAMPLED, 1)
        level = narrowed(level, _STATES_SAMPLED)
    return work


_SAMPLE_WIDTHS = (200, 2_000, 20_000)
_FEW_NODES = 5_000_000
"""Up to here it costs little to keep every level, which listing needs."""


class Sweep(PresolvedMethod):
    def takes_graph(self, graph: Graph) -> bool:
        return self.solver_options.graphs is None

    def true_decisions(self, problem: Presolved, decisions: Sequence[int]) -> Iterator[Set[int]]:
        if plan := self._plan(problem, decisions):
            yield from Diagram(plan, set(decisions), self.monitor).listed()

    def count_quickly(self, problem: Presolved, best: int | None, part: Part) -> None:
        monitor, decisions, (cube, weight) = self.monitor, self.decisions(best).variables, part
        if (plan := self._plan(problem, decisions)) is None:
            return
        nodes_before = monitor.nodes
        with self.building():
            in_order = [abs(literal) for step in plan.steps for literal in step.block]
            paths_are_solutions = are_determined(problem.sums, in_order, decisions, monitor)
        diagram = None if paths_are_solutions else Diagram(plan, set(decisions), monitor)
        count = diagram.count() if diagram else count_paths(plan, monitor, shows_progress=not cube)
        if count and not self.is_trusted:
            if diagram or monitor.nodes - nodes_before <= _FEW_NODES:
                diagram = diagram or Diagram(plan, set(decisions), monitor)
                self._check(problem, best, diagram, count, self.sample_size(cube))
            else:
                self._check_some(problem, best, plan)
        monitor.add(weight * count)

    def _check(self, problem: Presolved, best: int | None, diagram: Diagram, count: int, sample: int) -> None:
        every = self.as_values(problem, best, diagram.listed())
        if count <= sample:
            self.check_all(best, every)
        else:
            self.check_all(best, self.as_values(problem, best, diagram.some(sample)))
            self.monitor.is_sampled |= self.check_if_quick(best, every, count) < count

    def _check_some(self, problem: Presolved, best: int | None, plan: Plan) -> None:
        """Too many levels to keep. So the sample comes from a sweep that drops most of its states."""
        decisions = set(self.decisions(best).variables)
        for width in _SAMPLE_WIDTHS:
            some = Diagram(plan, decisions, self.monitor, width).some(40)
            if self.check_all(best, self.as_values(problem, best, some)):
                self.monitor.is_sampled = True
                return
        self.monitor.note = "no solution was checked against the rules, so this rests on the model alone"

    def _plan(self, problem: Presolved, decisions: Sequence[int]) -> Plan | None:
        with self.building():
            return best_plan(problem, problem.open_variables(decisions), self.monitor)

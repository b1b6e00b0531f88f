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
from puzzlelab.engines.sweep.diagram import Diagram, count_paths, first_level, stepper
from puzzlelab.engines.sweep.frontier import Frontier
from puzzlelab.engines.sweep.order import promising_orders
from puzzlelab.engines.sweep.plan import Plan, plan_of
from puzzlelab.kernels.levels import Level
from puzzlelab.kernels.state_table import rows_in_use

# The sweep as a `Method`.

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
        if level.size > _STATES_SAMPLED:
            scale *= level.size / _STATES_SAMPLED
            sample = rows_in_use(level.table, plan.key_words)[:_STATES_SAMPLED]  # hashing has shuffled them
            level = Level(sample, len(sample), plan.key_words)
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
                if count > self.sample_size(cube):
                    self.check(problem, best, diagram.some(self.sample_size(cube)))
                self.check_all_if_quick(problem, best, diagram.listed(), count)
            else:
                self._check_some(problem, best, plan, self.sample_size(cube))
        monitor.add(weight * count)

    def _check_some(self, problem: Presolved, best: int | None, plan: Plan, most: int) -> None:
        """Too many levels to keep. So the sample comes from a sweep that drops most of its states."""
        decisions = set(self.decisions(best).variables)
        for width in _SAMPLE_WIDTHS:
            if self.check(problem, best, Diagram(plan, decisions, self.monitor, width).some(min(most, 40))):
                self.monitor.is_sampled = True
                return
        self.monitor.note = "no solution was checked against the rules, so this rests on the model alone"

    def _plan(self, problem: Presolved, decisions: Sequence[int]) -> Plan | None:
        with self.building():
            return best_plan(problem, problem.open_variables(decisions), self.monitor)

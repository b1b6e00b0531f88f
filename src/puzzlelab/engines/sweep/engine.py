"""The sweep as a `Method`."""

from collections.abc import Iterator, Sequence, Set

from puzzlelab.engines.lowering.determined import are_determined
from puzzlelab.engines.lowering.presolve import Presolved
from puzzlelab.engines.modelled import Part
from puzzlelab.engines.presolved import PresolvedMethod
from puzzlelab.engines.sweep.choosing import best_plan
from puzzlelab.engines.sweep.diagram import Diagram
from puzzlelab.engines.sweep.levels import count_paths
from puzzlelab.engines.sweep.plan import Plan

_FEW_NODES = 5_000_000
"""Up to here it costs little to keep every level, which listing needs."""


class Sweep(PresolvedMethod):
    def listed(self, problem: Presolved, decisions: Sequence[int]) -> Iterator[Set[int]]:
        if plan := self._plan(problem, decisions):
            yield from Diagram(plan, set(decisions), self.meter).listed()

    def count_quickly(self, problem: Presolved, best: int | None, part: Part) -> None:
        meter, decisions, (cube, weight) = self.meter, self.decisions(best).variables, part
        if (plan := self._plan(problem, decisions)) is None:
            return
        nodes_before = meter.nodes
        with self.building():
            in_order = [abs(literal) for step in plan.steps for literal in step.block]
            paths_are_solutions = are_determined(problem.sums, in_order, decisions, meter)
        diagram = None if paths_are_solutions else Diagram(plan, set(decisions), meter)
        count = diagram.count() if diagram else count_paths(plan, meter, shows_progress=not cube)
        if count and self.needs_checking:
            if diagram or meter.nodes - nodes_before <= _FEW_NODES:
                diagram = diagram or Diagram(plan, set(decisions), meter)
                if count > self.sample_size(cube):
                    self.check(problem, best, diagram.some(self.sample_size(cube)))
                self.check_all_if_quick(problem, best, diagram.listed(), count)
            else:
                meter.is_sampled = True
        meter.add(weight * count)

    def _plan(self, problem: Presolved, decisions: Sequence[int]) -> Plan | None:
        with self.building():
            return best_plan(problem.sums, problem.open_variables(decisions), self.meter)

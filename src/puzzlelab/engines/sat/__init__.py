"""Models on PySAT. Solutions are listed by blocking each on the decision variables alone."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

from pysat.solvers import Solver

from puzzlelab.core.formula import Formula
from puzzlelab.core.graphs import Graph, recorded_graphs
from puzzlelab.core.model import Decisions
from puzzlelab.engines.graphs import encode
from puzzlelab.engines.lowered import LoweredMethod, literals_of
from puzzlelab.engines.lowering.sums import Lowered, lower_cnf
from puzzlelab.engines.lowering.to_cnf import to_cnf
from puzzlelab.engines.modelled import PARTS_WANTED, Cube, UnencodedFormula, require_own_variables
from puzzlelab.engines.sat.backends import BACKENDS, backend_name
from puzzlelab.engines.sat.cuts import PATIENCE, Cuts
from puzzlelab.errors import Unsupported


class Sat(LoweredMethod[tuple[Formula, list[Graph]]]):
    """Its form is the clauses, and the graph constraints that they do not state yet."""

    phase: Callable[[Any], bool] | None = None
    """The value that the solver tries first for a decision variable, from its name."""
    next_clause: Callable[[], list[int]] | None = None
    """Asked after each solution, for a clause that rules out more than that one."""

    def takes_graph(self, graph: Graph) -> bool:
        return True

    def built(self, score: int | None, stage: int | None = None) -> tuple[Formula, Decisions[Any]]:
        """Clauses that state the whole model, as an export or a certificate needs."""
        (formula, graphs), decisions = self.prepared(score, stage)
        self._encode(formula, graphs)
        return formula, decisions

    def lower_whole(self, score: int | None) -> tuple[Lowered, Decisions[Any]]:
        """Sums that state the whole model."""
        lowered, decisions = self.lower(score, self.stage)
        formula = UnencodedFormula()
        formula.pool.top = lowered.variables
        self._encode(formula, lowered.graphs)
        lowered.sums += lower_cnf(formula).sums
        lowered.variables = formula.pool.top
        return lowered, decisions

    def _encode(self, formula: Formula, graphs: list[Graph]) -> None:
        if graphs and self.solver_options.graphs == "cuts":
            raise Unsupported("cuts come on demand, and this needs a full encoding: --graphs ranks or layers")
        with self.building():
            while graphs:
                self.monitor.check()
                encode(formula, graphs[0], self.solver_options.graphs)
                del graphs[0]
        self.monitor.stats |= {"variables": formula.pool.top, "constraints": len(formula.clauses)}

    def prepare(self, best: int | None, stage: int) -> tuple[tuple[Formula, list[Graph]], Decisions[Any]]:
        if self.model.is_cnf:
            formula, decisions = self.build_cnf(best)
            graphs = recorded_graphs(formula) or []
        else:
            lowered, decisions = self.lower(best, stage)
            options, graphs = self.solver_options, lowered.graphs
            formula = to_cnf(lowered, self.monitor, options.amo, options.cardinality)
        self.monitor.stats |= {"variables": formula.pool.top, "constraints": len(formula.clauses)}
        return (formula, graphs), decisions

    def assignments(self, best: int | None, cube: Cube) -> Iterator[Sequence[int]]:
        (formula, graphs), decisions = self.prepared(best)
        kind = BACKENDS[name := backend_name(self.engine)]
        usual = "cuts" if kind.is_incremental else None  # a solver that starts anew learns nothing from cuts
        if graphs and (self.solver_options.graphs or usual) != "cuts":
            self._encode(formula, graphs)
        # A new solver for each cube: blocking clauses left from one would empty a cube that runs twice.
        backend = kind(name, self.monitor)
        try:
            if self.solver_options.params:
                backend.configure(self.solver_options.params)
            backend.add([literal] for literal in literals_of(decisions, cube))
            if cube and decisions.implied:
                with self.building(), self.model.blamed():
                    implied = [
                        list(map(int, clause)) for clause in decisions.implied(literals_of(decisions, cube))
                    ]
                    require_own_variables(implied, formula)
                backend.add(implied)
            clauses, seed = formula.clauses, self.monitor.seed
            # Few solvers take a seed, but the order of the clauses steers them all.
            backend.add(clauses if seed is None else Random(seed).sample(clauses, len(clauses)))
            if phase := self.phase:
                backend.prefer([v if phase(formula.pool.obj(v)) else -v for v in decisions.variables])
            cuts = Cuts(formula, graphs, None if self.solver_options.graphs else PATIENCE)
            backend.add(cuts.take())
            while (model := backend.solve()) is not None:
                if broken := cuts.against(model):
                    self.note("cut_rounds", 1)
                    backend.add(broken)
                    continue
                # A variable that is in no clause yet is missing from the model.
                values = [int(v <= len(model) and model[v - 1] > 0) for v in decisions.variables]
                yield values
                if self.next_clause:
                    backend.add([clause := self.next_clause()])
                    if kind.is_incremental:
                        backend.prefer(clause)
                else:
                    backend.add(
                        [[-v if value else v for v, value in zip(decisions.variables, values, strict=True)]]
                    )
        finally:
            if (conflicts := backend.close()) is not None:
                self.note("conflicts", conflicts)

    def cubes(self, best: int | None) -> list[Cube]:
        """Keep splitting the cube in which unit propagation leaves the most decisions open."""
        (formula, _), decisions = self.prepared(best)
        with Solver(name="minisat22") as solver:
            # Guarded by an assumption, unit clauses show up among the propagated literals.
            guard = formula.pool.top + 1
            solver.append_formula(
                [*clause, -guard] if len(clause) < 2 else clause for clause in formula.clauses
            )

            def ranked(cube: Cube) -> tuple[int, Cube, int]:
                self.monitor.check()
                consistent, implied = solver.propagate([guard, *literals_of(decisions, cube)])
                settled = {abs(literal) for literal in implied} | {decisions.variables[at] for at, _ in cube}
                undecided = [
                    at for at, v in enumerate(decisions.variables) if consistent and v not in settled
                ]
                return -len(undecided), cube, min(undecided, default=-1)

            heap = [ranked(())]
            while len(heap) < PARTS_WANTED and heap[0][0]:
                _, cube, position = heapq.heappop(heap)
                for value in (1, 0):
                    heapq.heappush(heap, ranked((*cube, (position, value))))
        return [cube for _, cube, _ in sorted(heap)]

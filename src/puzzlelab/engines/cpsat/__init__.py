"""Models on CP-SAT: one worker, no objective while listing, and each assignment of the decisions once.

Presolve has been seen to lose solutions. So it may help to find one, which the rules then check, but only a
search without it may conclude that there is none, no more, or none better.
"""

import queue
import sys
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import product
from typing import Any

from ortools.sat.python import cp_model

from puzzlelab.core.graphs import Graph, recorded_graphs
from puzzlelab.core.model import Decisions
from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.cpsat.faults import forbid, mended, spell_out_automata
from puzzlelab.engines.cpsat.parameters import steer
from puzzlelab.engines.graphs import encode
from puzzlelab.engines.modelled import PARTS_WANTED, Cube, ModelMethod
from puzzlelab.engines.protos import scoring_of, terms_of
from puzzlelab.errors import PuzzleError

_REPEATS_TOLERATED = 20


class CpSat(ModelMethod[cp_model.CpModel]):
    _objective = 0
    """Its value at the end of the last search."""
    _optimal: Mapping[int | None, tuple[int, ...]] = {}
    """The assignment that reached the optimum. Finding one again can take longer than the proof did."""

    def takes_graph(self, graph: Graph) -> bool:
        return True

    def prepare(self, best: int | None, stage: int) -> tuple[cp_model.CpModel, Decisions[Any]]:
        if self.model.is_cnf:
            model, decisions = self._from_cnf(best)
        else:
            model, decisions = self.build_cpsat(best, stage)
            for graph in recorded_graphs(model) or ():
                encode(model, graph, self.solver_options.graphs or "circuit")
            if safer := mended(model):
                self.require_valid(model := safer)
        proto = model.proto
        self.monitor.stats |= {"variables": len(proto.variables), "constraints": len(proto.constraints)}
        return model, decisions

    def best_of_stage(self) -> int | None:
        if self.model.is_cnf:
            return super().best_of_stage()
        if not (improving := list(self._search(*self.prepared(None), listing=False))):
            return None
        self._optimal = {self._objective: improving[-1]}
        return self.score_at_optimum(improving[-1], self._objective)

    def assignments(self, best: int | None, cube: Cube) -> Iterator[Sequence[int]]:
        whole, decisions = self.prepared(best)
        model = whole.clone()
        model.clear_objective()  # type: ignore[no-untyped-call]
        variables = [model.get_int_var_from_proto_index(variable.index) for variable in decisions.variables]
        for position, value in cube:
            model.add(variables[position] == value)

        # Free auxiliary variables can repeat an assignment for ever. When repeats pile up, what has
        # been seen is forbidden and the search starts again.
        seen: set[tuple[int, ...]] = set()
        listing = self.monitor.limit != 1  # a search for one solution may use presolve
        if not (listing or cube) and best in self._optimal:
            seen.add(self._optimal[best])
            yield self._optimal[best]
            forbid(model, variables, self._optimal[best])
        while True:
            fresh, repeats = [], 0
            with closing(self._search(model, decisions, listing=listing)) as stream:
                for values in stream:
                    if values not in seen:
                        seen.add(values)
                        fresh.append(values)
                        yield values
                    elif (repeats := repeats + 1) > _REPEATS_TOLERATED + 4 * len(fresh):
                        break
                else:
                    if listing or not fresh:
                        return
            if not variables:
                return
            spell_out_automata(model)
            for values in fresh:
                forbid(model, variables, values)

    def cubes(self, best: int | None) -> list[Cube]:
        if self.model.is_staged:
            return [()]
        model, decisions = self.prepared(best)
        domains = [list(variable.proto.domain) for variable in decisions.variables]
        open_positions = self._open_after_presolve(model, decisions)
        if all(domains[position] == [0, 1] for position in open_positions):
            # Booleans are mostly false, so split on which of the first few is the first to be true.
            chosen = open_positions[: PARTS_WANTED // 2]
            falses = tuple((position, 0) for position in chosen)
            return [*((*falses[:index], (position, 1)) for index, position in enumerate(chosen)), falses]
        choices: list[list[tuple[int, int]]] = []
        size = 1
        for position in open_positions:
            values = range(domains[position][0], domains[position][-1] + 1)
            if size * len(values) <= 2 * PARTS_WANTED:
                size *= len(values)
                choices.append([(position, value) for value in values])
        return list(product(*choices))

    def _open_after_presolve(self, model: cp_model.CpModel, decisions: Decisions[Any]) -> list[int]:
        """The decisions that are worth splitting on. A poor answer makes parts uneven, never wrong."""
        solver = self._solver(listing=True, presolve=True)
        solver.parameters.stop_after_presolve = True
        solver.parameters.fill_tightened_domains_in_response = True
        with self.monitor.on_stop(solver.stop_search):
            solver.solve(model)
        self.monitor.check()
        tightened = solver.response_proto.tightened_variables
        known = tightened if len(tightened) else model.proto.variables
        return [at for at, v in enumerate(decisions.variables) if len(set(known[v.index].domain)) > 1]

    def _from_cnf(self, score: int | None) -> tuple[cp_model.CpModel, Decisions[Any]]:
        formula, decisions = self.build_cnf(score)
        model = cp_model.CpModel()
        # Variable 0 is a placeholder, so that a CNF variable's number is its index.
        booleans = [model.new_int_var(0, 0, ""), *(model.new_bool_var("") for _ in range(formula.pool.top))]
        for clause in formula.clauses:
            model.proto.constraints.add().bool_or.literals.extend([v if v > 0 else v - 1 for v in clause])
        for graph in recorded_graphs(formula) or ():
            shifted = graph.renumbered(lambda v: v + 1 if v > 0 else v - 1)
            encode(model, shifted, self.solver_options.graphs or "circuit")
        variables = [booleans[number] for number in decisions.variables]
        return model, Decisions(variables, decisions.decode, cases=decisions.cases, hunch=decisions.hunch)

    def _solver(self, *, listing: bool, presolve: bool) -> cp_model.CpSolver:
        solver = cp_model.CpSolver()
        parameters = solver.parameters
        # The LP only slows a plain search down, but it bounds an objective. Level 1 would leave out clauses
        # and circuits, and so fail on a small set cover or tour.
        has_objective = self.puzzle.goal and not (self.model.is_cnf or self.model.is_staged)
        wants_bounds = has_objective and self.model.code.names.get("LINEAR_RELAXATION", True)
        parameters.linearization_level = 2 if wants_bounds else 0
        parameters.cp_model_presolve = presolve
        parameters.num_workers = 1
        if self.monitor.seed is not None:  # the seed alone seldom changes the search of one worker
            parameters.random_seed, parameters.permute_variable_randomly = self.monitor.seed, True
            parameters.preferred_variable_order = parameters.IN_RANDOM_ORDER
        steer(parameters, self.solver_options.params)
        if listing:  # several workers lose solutions, and repeat others
            parameters.num_workers = 1
        parameters.enumerate_all_solutions = listing
        parameters.catch_sigint_signal = False
        parameters.log_to_stdout = False
        solver.log_callback = lambda line: print(line, file=sys.stderr)
        return solver

    def _search(
        self, model: cp_model.CpModel, decisions: Decisions[Any], *, listing: bool
    ) -> Generator[tuple[int, ...], None, None]:
        """Yield what the solver reports, perhaps twice. If this ends without `Stopped`, that is all."""
        solver = self._solver(listing=listing, presolve=not listing and not model.proto.has_objective())
        by_cores = solver.parameters.optimize_with_core and model.proto.has_objective()
        if solver.parameters.cp_model_presolve or by_cores:  # which has called a poorer solution optimal
            yield from self._reports(solver, model, decisions)
            solver = self._solver(listing=listing, presolve=False)
            solver.parameters.cp_model_presolve = solver.parameters.optimize_with_core = False
        yield from self._reports(solver, model, decisions)

    def _reports(
        self, solver: cp_model.CpSolver, model: cp_model.CpModel, decisions: Decisions[Any]
    ) -> Iterator[tuple[int, ...]]:
        relay = _Relay([variable.index for variable in decisions.variables])

        def solve() -> None:
            try:
                status = solver.solve(model, relay)
                self.note("conflicts", solver.num_conflicts)
                self._objective = _exact_objective(model, solver) if status == cp_model.OPTIMAL else 0
                relay.reports.put(status)
            except Exception as error:
                relay.reports.put(error)

        thread = threading.Thread(target=solve, daemon=True)
        thread.start()
        try:
            while isinstance(report := relay.next_report(self.monitor), tuple):
                yield report
        finally:
            while thread.is_alive():  # a stop is lost if it comes before the search has begun
                solver.stop_search()
                relay.discard_reports()
                thread.join(0.002)
        if isinstance(report, Exception):
            raise report
        if report == cp_model.MODEL_INVALID:
            raise PuzzleError(f"{self.model.place}: CP-SAT rejects the model: {solver.solution_info()[:300]}")
        if report not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
            self.monitor.stop("timeout")  # a limit among the user's parameters
        self.monitor.check()


class _Relay(cp_model.CpSolverSolutionCallback):
    """Passes solutions, and at last the status, from the solver's thread to the engine's."""

    def __init__(self, indices: list[int]) -> None:
        super().__init__()
        self._indices = indices
        self.reports: queue.Queue[Any] = queue.Queue(maxsize=64)

    def on_solution_callback(self) -> None:
        self.reports.put(tuple(map(self.SolutionIntegerValue, self._indices)))

    def next_report(self, monitor: Monitor) -> Any:
        while True:
            monitor.check()
            try:
                return self.reports.get(timeout=0.05)
            except queue.Empty:
                continue

    def discard_reports(self) -> None:
        while not self.reports.empty():
            self.reports.get()


def _exact_objective(model: cp_model.CpModel, solver: cp_model.CpSolver) -> int:
    """The solver's own figure is a float, which rounds a large score."""
    if not model.proto.has_objective():  # reading the field would create it
        return 0
    (sign, offset), values = scoring_of(objective := model.proto.objective), solver.response_proto.solution
    return sign * (sum(int(values[index]) * factor for index, factor in terms_of(objective)) + offset)

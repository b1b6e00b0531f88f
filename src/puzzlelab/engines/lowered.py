"""What the engines share that take any model by lowering it: stages, goals, and the lowered model itself."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from puzzlelab.core.graphs import recorded_graphs
from puzzlelab.core.model import Decisions, Model, SolverOptions
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.engines.lowering.from_cpsat import lower_cpsat
from puzzlelab.engines.lowering.presolve import Presolved, presolve
from puzzlelab.engines.lowering.sums import Lowered, UnencodedFormula
from puzzlelab.engines.modelled import Cube, ModelMethod, Part, StagesEnded, require_own_variables
from puzzlelab.errors import PuzzleError
from puzzlelab.kernels.compiling import working_seconds

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel


class LoweredMethod(ModelMethod):
    """Here `best` allows that score or a better one, which comes to the same once it is the optimum."""

    def __init__(
        self, puzzle: Puzzle[Any], monitor: Monitor, model: Model, solver_options: SolverOptions, engine: str
    ) -> None:
        super().__init__(puzzle, monitor, model, solver_options, engine)
        self.stage = 0
        self._has_stage = not model.is_staged

    def optimum(self) -> int | None:
        self._has_stage = True
        try:
            while (best := self.improve_until_unsatisfiable()) is None and self.model.is_staged:
                self.stage += 1
        except StagesEnded:
            return None
        if best is not None and not self.model.is_cnf and next(self.assignments(best, ()), None) is None:
            raise PuzzleError(
                f"{self.model.place}: the objective must be the score, but it never reaches {best:,}, "
                "which a solution scores"
            )
        return best

    def stage_for(self, best: int | None) -> int:
        if best is not None and not self._has_stage:
            self.optimum()  # a worker, or a resumed count, is told the optimum but not its stage
        return self.stage

    def lower(
        self, score: int | None, stage: int, *, inline_counts: bool = False
    ) -> tuple[Lowered, Decisions[Any]]:
        if self.model.is_cnf:
            formula = UnencodedFormula()
            _, decisions = self.build_cnf(score, formula)
            with self.model.blamed():
                require_own_variables([literals for _, literals, _ in formula.counts], formula)
            return formula.lowered(), decisions
        model, decisions = self.build_cpsat(stage)
        if self.puzzle.goal:
            self.require_objective(model)
        if score is not None:
            _bound_objective(model, score)
        if fault := model.validate():
            raise PuzzleError(f"{self.model.place}: CP-SAT rejects the model: {fault[:300]}")
        with self.model.blamed():
            return lower_cpsat(
                model.proto,
                decisions,
                self.solver_options.integers,
                self.monitor,
                inline_counts=inline_counts,
                graphs=recorded_graphs(model) or (),
            )


def literals_of(decisions: Decisions[Any], cube: Cube) -> list[int]:
    return [decisions.variables[position] * (1 if value else -1) for position, value in cube]


def _bound_objective(model: CpModel, score: int) -> None:
    """The proto always minimises: a maximum is kept negated, with a scaling factor of -1."""
    objective, bound = model.proto.objective, model.proto.constraints.add().linear
    bound.vars.extend(list(objective.vars))
    bound.coeffs.extend(list(objective.coeffs))
    bound.domain.extend(
        [-(2**63), (-score if objective.scaling_factor < 0 else score) - int(objective.offset)]
    )


# What `sweep` and `cover` share: both work on a presolved model, and count without making each solution.

_SAMPLE = 1000
"""So many solutions of a user's model are always checked. A count in parts takes a fifth in each."""
_CHECKING_SECONDS = 4.0
"""All of them are checked if that takes no longer than this."""


class PresolvedMethod(LoweredMethod):
    compiled = True

    def __init__(
        self, puzzle: Puzzle[Any], monitor: Monitor, model: Model, solver_options: SolverOptions, engine: str
    ) -> None:
        super().__init__(puzzle, monitor, model, solver_options, engine)
        self._built: dict[tuple[int, int | None], tuple[Presolved | None, Decisions[Any]]] = {}
        self.names: dict[int, Any] = {}
        self._checking_seconds_left = _CHECKING_SECONDS

    @abstractmethod
    def true_decisions(self, problem: Presolved, decisions: Sequence[int]) -> Iterator[Set[int]]:
        """For each assignment of the open decisions, once, a set that has those of them that are true."""

    @abstractmethod
    def count_quickly(self, problem: Presolved, best: int | None, part: Part) -> None:
        """Add the part's solutions to the monitor. `problem` has its cube already."""

    def decisions(self, best: int | None) -> Decisions[Any]:
        return self._presolved(best)[1]

    def cubes(self, best: int | None) -> list[Cube]:
        return [()]

    def assignments(self, best: int | None, cube: Cube) -> Iterator[Sequence[int]]:
        if problem := self.within(best, cube):
            variables = self.decisions(best).variables
            yield from _as_values(problem, variables, self.true_decisions(problem, variables))

    def count(self, best: int | None, part: Part | None) -> None:
        if self.monitor.wants_classes:  # only a solution itself shows how many images it has
            super().count(best, part)
        elif problem := self.within(best, part[0] if part else ()):
            self.count_quickly(problem, best, part or ((), 1))

    def sample_size(self, cube: Cube) -> int:
        return _SAMPLE // (5 if cube else 1)

    def check(self, problem: Presolved, best: int | None, listed: Iterable[Set[int]]) -> int:
        """Pass these solutions to the checker, and return their number."""
        assignments, checked = _as_values(problem, self.decisions(best).variables, listed), 0
        for solution in self.distinct_solutions(best, assignments):
            self.require_legal(solution, best)
            checked += 1
        return checked

    def check_all_if_quick(
        self, problem: Presolved, best: int | None, listed: Iterable[Set[int]], count: int
    ) -> None:
        """Check the `count` solutions, but give up once their pace shows that it would take too long."""
        start, allowed = working_seconds(), self._checking_seconds_left

        def is_on_course(numbered: tuple[int, Set[int]]) -> bool:
            done, spent = numbered[0], working_seconds() - start
            return done < _SAMPLE // 5 or spent < allowed / 20 or count < allowed * done / spent

        on_course = (true for _, true in takewhile(is_on_course, enumerate(listed)))
        self.monitor.is_sampled |= self.check(problem, best, on_course) < count
        self._checking_seconds_left -= working_seconds() - start

    def within(self, best: int | None, cube: Cube) -> Presolved | None:
        """None means that the cube has no solution."""
        whole, decisions = self._presolved(best)
        with self.building():
            return whole.given(literals_of(decisions, cube), self.monitor) if whole and cube else whole

    def _presolved(self, best: int | None) -> tuple[Presolved | None, Decisions[Any]]:
        key = (self.stage_for(best), best)
        if key not in self._built:
            with self.building():
                lowered, decisions = self.lower(best, self.stage, inline_counts=True)
                self._built = {key: (presolve(lowered.sums, self.monitor, graphs=lowered.graphs), decisions)}
            self.names = lowered.names
            self.monitor.stats |= {"variables": lowered.variables, "constraints": len(lowered.sums)}
        return self._built[key]


def _as_values(
    problem: Presolved, variables: Sequence[int], listed: Iterable[Set[int]]
) -> Iterator[list[int]]:
    settled = [int(variable in problem.true) for variable in variables]
    positions: dict[int, list[int]] = {}
    for position, variable in enumerate(variables):
        positions.setdefault(variable, []).append(position)
    for true in listed:
        values = settled.copy()
        for variable in true:
            for position in positions.get(variable, ()):
                values[position] = 1
        yield values

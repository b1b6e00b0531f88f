"""What the engines share that take any model by lowering it: `sat`, `sweep` and `cover`."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any

from puzzlelab.core.graphs import recorded_graphs
from puzzlelab.core.model import Decisions
from puzzlelab.engines.lowering.from_cpsat import lower_cpsat
from puzzlelab.engines.lowering.presolve import Presolved, presolve
from puzzlelab.engines.lowering.sums import Lowered, lower_cnf
from puzzlelab.engines.modelled import (
    SAMPLE,
    Cube,
    Form,
    ModelMethod,
    Part,
)
from puzzlelab.errors import PuzzleError


class LoweredMethod(ModelMethod[Form]):
    """Here `best` allows that score or a better one, which comes to the same once it is the optimum."""

    def best_of_stage(self) -> int | None:
        best = super().best_of_stage()
        if best is not None and not self.model.is_cnf and next(self.assignments(best, ()), None) is None:
            raise PuzzleError(
                f"{self.model.place}: the objective must be the score, but it never reaches {best:,}, "
                "which a solution scores"
            )
        return best

    def lower(
        self, score: int | None, stage: int, *, inline_counts: bool = False
    ) -> tuple[Lowered, Decisions[Any]]:
        if self.model.is_cnf:
            formula, decisions = self.build_unencoded(score)
            return lower_cnf(formula), decisions
        model, decisions = self.build_cpsat(score, stage, or_better=True)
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


class PresolvedMethod(LoweredMethod[Presolved | None]):
    """`sweep` and `cover` work on a presolved model, and count without making each solution."""

    compiled = True
    names: dict[int, Any]
    """Of the lowered variables."""

    @abstractmethod
    def true_decisions(self, problem: Presolved, decisions: Sequence[int]) -> Iterator[Set[int]]:
        """For each assignment of the open decisions, once, a set that has those of them that are true."""

    @abstractmethod
    def count_quickly(self, problem: Presolved, best: int | None, part: Part) -> None:
        """Add the part's solutions to the monitor. `problem` has its cube already."""

    def prepare(self, best: int | None, stage: int) -> tuple[Presolved | None, Decisions[Any]]:
        lowered, decisions = self.lower(best, stage, inline_counts=True)
        self.names = lowered.names
        self.monitor.stats |= {"variables": lowered.variables, "constraints": len(lowered.sums)}
        return presolve(lowered.sums, self.monitor, graphs=lowered.graphs), decisions

    def cubes(self, best: int | None) -> list[Cube]:
        return [()]

    def assignments(self, best: int | None, cube: Cube) -> Iterator[Sequence[int]]:
        if problem := self.within(best, cube):
            listed = self.true_decisions(problem, self.decisions(best).variables)
            yield from self.as_values(problem, best, listed)

    def count(self, best: int | None, part: Part | None) -> None:
        if self.monitor.wants_classes:  # only a solution itself shows how many images it has
            super().count(best, part)
        elif problem := self.within(best, part[0] if part else ()):
            self.count_quickly(problem, best, part or ((), 1))

    def sample_size(self, cube: Cube) -> int:
        return SAMPLE // (5 if cube else 1)

    def within(self, best: int | None, cube: Cube) -> Presolved | None:
        """None means that the cube has no solution."""
        whole, decisions = self.prepared(best)
        with self.building():
            return whole.given(literals_of(decisions, cube), self.monitor) if whole and cube else whole

    def as_values(
        self, problem: Presolved, best: int | None, listed: Iterable[Set[int]]
    ) -> Iterator[list[int]]:
        """Each set of true decisions as the values of all decisions."""
        variables = self.decisions(best).variables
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

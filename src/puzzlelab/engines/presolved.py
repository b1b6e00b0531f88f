"""What `sweep` and `cover` share: both work on a presolved model, and count without making each solution."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import takewhile
from typing import Any

from puzzlelab.core.compiling import working_seconds
from puzzlelab.core.decisions import Decisions
from puzzlelab.core.meter import Meter
from puzzlelab.core.model import Model
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.engines.lowered import LoweredMethod, literals_of
from puzzlelab.engines.lowering.presolve import Presolved, presolve
from puzzlelab.engines.modelled import Cube, Part
from puzzlelab.engines.tuning import Tuning

_SAMPLE = 1000
"""So many solutions of a user's model are always checked. A count in parts takes a fifth in each."""
_CHECKING_SECONDS = 4.0
"""All of them are checked if that takes no longer than this."""


class PresolvedMethod(LoweredMethod):
    compiled = True

    def __init__(self, puzzle: Puzzle[Any], meter: Meter, model: Model, tuning: Tuning, engine: str) -> None:
        super().__init__(puzzle, meter, model, tuning, engine)
        self._built: dict[tuple[int, int | None], tuple[Presolved | None, Decisions[Any]]] = {}
        self.names: dict[int, Any] = {}
        self._checking_seconds_left = _CHECKING_SECONDS

    @abstractmethod
    def listed(self, problem: Presolved, decisions: Sequence[int]) -> Iterator[Set[int]]:
        """For each assignment of the open decisions, once, a set that has those of them that are true."""

    @abstractmethod
    def count_quickly(self, problem: Presolved, best: int | None, part: Part) -> None:
        """Add the part's solutions to the meter. `problem` has its cube already."""

    def decisions(self, best: int | None) -> Decisions[Any]:
        return self._presolved(best)[1]

    def cubes(self, best: int | None) -> list[Cube]:
        return [()]

    def assignments(self, best: int | None, cube: Cube) -> Iterator[Sequence[int]]:
        if problem := self.within(best, cube):
            variables = self.decisions(best).variables
            yield from _as_values(problem, variables, self.listed(problem, variables))

    def count(self, best: int | None, part: Part | None) -> None:
        if self.meter.wants_classes:  # only a solution itself shows how many images it has
            super().count(best, part)
        elif problem := self.within(best, part[0] if part else ()):
            self.count_quickly(problem, best, part or ((), 1))

    @property
    def needs_checking(self) -> bool:
        """A count without listing shows the checker no solution, which will not do for a user's model."""
        return not (self.model.is_builtin and self.puzzle.is_builtin())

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
        self.meter.is_sampled |= self.check(problem, best, on_course) < count
        self._checking_seconds_left -= working_seconds() - start

    def within(self, best: int | None, cube: Cube) -> Presolved | None:
        """None means that the cube has no solution."""
        whole, decisions = self._presolved(best)
        with self.building():
            return whole.given(literals_of(decisions, cube), self.meter) if whole and cube else whole

    def _presolved(self, best: int | None) -> tuple[Presolved | None, Decisions[Any]]:
        key = (self.stage_for(best), best)
        if key not in self._built:
            with self.building():
                lowered, decisions = self.lower(best, self.stage, inline_counts=True)
                self._built = {key: (presolve(lowered.sums, self.meter), decisions)}
            self.names = lowered.names
            self.meter.stats |= {"variables": lowered.variables, "constraints": len(lowered.sums)}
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

"""Models that are exact covers, on the compiled cover search: a variable is an option, and a sum an item."""

from collections.abc import Iterator, Sequence, Set
from itertools import chain, islice

import numpy as np

from puzzlelab.engines.lowered import PresolvedMethod
from puzzlelab.engines.lowering.presolve import Presolved, are_determined
from puzzlelab.engines.lowering.sums import Sum
from puzzlelab.engines.modelled import Cube, Part
from puzzlelab.errors import Unsupported
from puzzlelab.kernels.cover import bitsets_are_cheaper
from puzzlelab.kernels.cover.bits import BitsSearch
from puzzlelab.kernels.cover.cells import CellsSearch
from puzzlelab.kernels.cover.search import WHOLE, CoverSearch, Matrix, deepest

_NAMES_SHOWN = 4


class CoverEngine(PresolvedMethod):
    def true_decisions(self, problem: Presolved, decisions: Sequence[int]) -> Iterator[Set[int]]:
        search, variables = self._search(problem, decisions)
        for options in search.start(WHOLE, listing=True).listed(self.monitor):
            yield {variables[option] for option in options.tolist()}

    def count_quickly(self, problem: Presolved, best: int | None, part: Part) -> None:
        monitor, decisions, (cube, weight) = self.monitor, self.decisions(best).variables, part
        search, _ = self._search(problem, decisions)
        if self.is_trusted:
            search.start(WHOLE).count_into(monitor, weight)
            return
        checked = self.check_all(best, islice(self.assignments(best, cube), self.sample_size(cube)))
        before, was_sampled = monitor.found, monitor.is_sampled
        monitor.is_sampled = True  # in case it is stopped
        search.start(WHOLE).count_into(monitor, weight)
        if (count := (monitor.found - before) // weight) > checked:
            checked = self.check_if_quick(best, self.assignments(best, cube), count)
        monitor.is_sampled = was_sampled or checked < count

    def cubes(self, best: int | None) -> list[Cube]:
        """One for each option of the "exactly one" that has the fewest."""
        problem = self.within(best, ())
        position = {variable: at for at, variable in enumerate(self.decisions(best).variables)}
        splits = [
            each.literals
            for each in (problem.sums if problem else ())
            if each.is_group and each.least and all(literal in position for literal in each.literals)
        ]
        return [((position[variable], 1),) for variable in min(splits, key=len)] if splits else [()]

    def _search(self, problem: Presolved, decisions: Sequence[int]) -> tuple[CoverSearch, list[int]]:
        """The search, and the variable behind each option."""
        variables = problem.open_variables(decisions)
        with self.building():
            matrix = _matrix(list(map(self._as_item, problem.sums)), variables)
            if not are_determined(problem.sums, variables, decisions, self.monitor):
                raise self._refusal("its decisions may not determine its other variables")
        sizes = len(variables), len(matrix.items), len(matrix.least), matrix.primaries, matrix.columns
        search = BitsSearch if bitsets_are_cheaper(*sizes, deepest(matrix)) else CellsSearch
        return search(matrix, self.monitor), variables

    def _as_item(self, constraint: Sum) -> Sum:
        item = constraint if constraint.literals[0] > 0 else constraint.flipped()
        if min(item.literals) < 0 or not item.is_cardinality:
            names = [str(self.names[abs(v)]) for v in item.literals if abs(v) in self.names]
            shown = ", ".join(names[:_NAMES_SHOWN]) + (", ..." if len(names) > _NAMES_SHOWN else "")
            raise self._refusal(f"a constraint{shown and ' on ' + shown} does not just count true Booleans")
        return item

    def _refusal(self, cause: str) -> Unsupported:
        return Unsupported(f"the model {self.model.name} is not an exact cover: {cause}; try --engine sweep")


def _matrix(items: list[Sum], variables: list[int]) -> Matrix:
    primary = [item for item in items if (item.least, item.most) != (0, 1)]
    secondary = [item for item in items if (item.least, item.most) == (0, 1)]
    # The search wants a primary item in every option, and at least one in all.
    lacking = sorted(set(variables).difference(*(item.literals for item in primary)))
    primary.append(Sum(tuple(lacking), (1,) * len(lacking), 0, max(len(lacking), 1)))
    items = primary + secondary
    options = np.searchsorted(
        variables, np.fromiter(chain.from_iterable(item.literals for item in items), np.int64)
    )
    columns = np.repeat(np.arange(len(items), dtype=np.uint32), [len(item.literals) for item in items])
    return Matrix(
        starts=np.cumsum([0, *np.bincount(options, minlength=len(variables))], dtype=np.uint32),
        items=columns[np.argsort(options, kind="stable")],
        colours=np.zeros(len(columns), np.uint32),
        least=np.array([item.least for item in items], np.int64),
        slack=np.array([item.most - item.least for item in items], np.int64),
        primaries=len(primary),
        columns=len(items),
    )

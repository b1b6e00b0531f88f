"""Any model by depth-first search with propagation, on its own integers and global constraints.

`reading` turns the model into a `network` of `constraints`, `walk` lays that out in the `store`, and the
`kernel` searches it with the `propagators`, in one of several `styles`.
"""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count, takewhile
from random import Random
from typing import Any

from puzzlelab.core.graphs import Graph, recorded_graphs
from puzzlelab.core.model import Decisions, Model, SolverOptions
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.engines.modelled import (
    Cube,
    ModelMethod,
    Part,
    StagesEnded,
    require_own_variables,
)
from puzzlelab.engines.propagate.reading import FormulaWithCounts, Problem, read_cnf, read_cpsat
from puzzlelab.engines.propagate.store import HUGE
from puzzlelab.engines.propagate.styles import Trials, given_style
from puzzlelab.engines.propagate.walk import Range, Root, Search, Style
from puzzlelab.errors import PuzzleError
from puzzlelab.kernels.compiling import working_seconds

_PARTS = 128
_EXACT_WORK = 100_000
_PATIENT_STEPS = 32
"""After so many better solutions, branch and bound asks for ever larger gains."""
_SAMPLE = 1000
"""So many solutions of an untrusted model are always checked, and all if that takes only these seconds."""
_CHECKING_SECONDS = 4.0
_KEPT_WORDS = 1 << 18


class Propagate(ModelMethod):
    compiled = True

    def __init__(
        self, puzzle: Puzzle[Any], monitor: Monitor, model: Model, solver_options: SolverOptions, engine: str
    ) -> None:
        super().__init__(puzzle, monitor, model, solver_options, engine)
        self._given = given_style(solver_options.params)
        # Where one solution or a proof is wanted, it pays to branch where the search has failed.
        is_hunt = puzzle.goal or monitor.limit in (1, 2)
        self._style = Style("weighted" if is_hunt else "degree")._replace(**self._given)
        self._stage, self._has_stage = 0, not model.is_staged
        self._built: dict[tuple[int, int | None], tuple[Root, Decisions[Any]]] = {}
        self._sign, self._offset = 1, 0
        """The score is sign * (the objective's sum + offset)."""
        self._checking_seconds_left = _CHECKING_SECONDS

    def takes_graph(self, graph: Graph) -> bool:
        return self.solver_options.graphs is None

    def decisions(self, best: int | None) -> Decisions[Any]:
        return self._root(best)[1]

    def assignments(self, best: int | None, cube: Cube) -> Iterator[Sequence[int]]:
        return self._search(best, cube).listed(self.monitor)

    def optimum(self) -> int | None:
        if self.model.is_cnf:
            return self.improve_until_unsatisfiable()
        self._has_stage = True
        try:
            while (best := self._branch_and_bound()) is None and self.model.is_staged:
                self._stage += 1
        except StagesEnded:
            return None
        return best

    def _branch_and_bound(self) -> int | None:
        root, decisions = self._root(None)
        goal, values = root.problem.objective, None
        assert goal is not None
        least, step = HUGE, 2
        while step > 1:  # a search that asked for large gains may have passed over a small one
            search, step, gains = Search(root, [(goal, -HUGE, least - 1)], self._style), 1, 0
            search.require_at_most(goal, least - 1)
            while not search.is_done:
                if search.step(self.monitor, 1):
                    (values,), least = search.just_found(1), int(search.rows(1)[0, -1])
                    gains += 1
                    step *= 2 if gains > _PATIENT_STEPS else 1
                    search.require_at_most(goal, least - step)
        if values is None:
            return None
        solution = self.decode(decisions, values)
        self.require_legal(solution, None)
        if (score := self.score(solution)) != (objective := self._sign * (least + self._offset)):
            raise PuzzleError(
                f"{self.model.place}: the objective must be the score, but it is {objective:,} "
                f"on {self.puzzle.format_solution(solution)}, which scores {score:,}"
            )
        return score

    def splits_freely(self, best: int | None) -> bool:
        """An order that the user names should rule the whole tree, and the parts do not follow it."""
        return not self._given or super().splits_freely(best)

    def parts(self, best: int | None) -> list[Part]:
        if super().splits_freely(best):  # by the model's own cases
            return super().parts(best)
        return [(cube, 1) for cube in self.cubes(best)]

    def cubes(self, best: int | None) -> list[Cube]:
        """The top of the search tree. The branch whose parent has the most open variables is split first."""
        root, order = self._root(best)[0], count()
        finished: list[Cube] = []
        waiting: list[tuple[int, int, Cube]] = [(0, 0, ())]
        for _ in range(2 * _PARTS):
            if not waiting or len(waiting) + len(finished) >= _PARTS:
                break
            self.monitor.check()
            cube = heappop(waiting)[-1]
            if (search := Search(root, _as_ranges(root.problem, cube))).is_done:
                continue
            branches, open_variables = search.first_branch()
            finished += [] if branches else [cube]
            for x, value, _ in branches:
                heappush(
                    waiting, (-open_variables, next(order), (*cube, _as_decision(root.problem, x, value)))
                )
        return [*(cube for _, _, cube in sorted(waiting)), *finished] or [()]

    def descents(self, best: int | None, random: Random) -> Iterator[int]:
        """Endless weights whose mean is the number of solutions: Knuth's estimator, for `estimate`."""
        root = self._root(best)[0]
        while True:
            path: list[Range] = []
            weight, before = 1, self.monitor.found
            while branches := Search(root, path).first_branch()[0]:
                self.monitor.check()
                path.append(random.choice(branches))
                weight *= len(branches)
                if Search(root, path).ends_within(_EXACT_WORK):  # a small subtree is counted, to vary less
                    break
            Search(root, path).count_into(self.monitor, weight)
            yield self.monitor.found - before

    def count(self, best: int | None, part: Part | None) -> None:
        cube, weight = part or ((), 1)
        if self.monitor.wants_classes:  # only a solution itself shows how many images it has
            super().count(best, part)
            return
        root = self._root(best)[0]
        ranges = _as_ranges(root.problem, cube)
        self.monitor.nodes += 1  # its own root
        search = Search(root, ranges, self._trials.style_for(ranges) if cube else self._style)
        if self.is_trusted:
            search.count_into(self.monitor, weight)
        else:
            self._count_and_check(search, best, cube, weight)
        self._trials.earn(search.work)

    def _count_and_check(self, search: Search, best: int | None, cube: Cube, weight: int) -> None:
        """The first solutions are kept on the way, so that a small count needs no second search."""
        monitor = self.monitor
        was_sampled, before = monitor.is_sampled, monitor.found
        sample = _SAMPLE // (_PARTS if cube else 1)
        room = (
            sample if was_sampled else max(_KEPT_WORDS // (len(self.decisions(best).variables) + 8), sample)
        )
        kept: list[Sequence[int]] = []
        checked = 0
        while not search.is_done and len(kept) < room:
            found = search.step(monitor, 1)
            kept += search.just_found(found)
            checked += self._check(best, kept[checked:sample])
            monitor.is_sampled = was_sampled or checked < len(kept)  # in case it is stopped
            monitor.add(weight * found)
        monitor.is_sampled |= not search.is_done
        search.count_into(monitor, weight)
        total = (monitor.found - before) // weight
        if checked < total and not was_sampled:
            listed = kept if len(kept) == total else self.assignments(best, cube)
            checked = self._check_if_quick(best, listed, total * (_PARTS // 8 if cube else 1))
        monitor.is_sampled = was_sampled or checked < total

    def _check(self, best: int | None, listed: Iterable[Sequence[int]]) -> int:
        checked = 0
        for solution in self.distinct_solutions(best, listed):
            self.require_legal(solution, best)
            checked += 1
        return checked

    def _check_if_quick(self, best: int | None, listed: Iterable[Sequence[int]], expected: int) -> int:
        """Give up once the pace shows that so many would take too long."""
        start, allowed = working_seconds(), self._checking_seconds_left

        def is_on_course(numbered: tuple[int, Sequence[int]]) -> bool:
            self.monitor.check()
            done, spent = numbered[0], working_seconds() - start
            return spent < allowed / 40 or (spent < allowed and expected * spent < _CHECKING_SECONDS * done)

        checked = self._check(best, (values for _, values in takewhile(is_on_course, enumerate(listed))))
        self._checking_seconds_left -= working_seconds() - start
        return checked

    def _search(self, best: int | None, cube: Cube) -> Search:
        root = self._root(best)[0]
        return Search(root, _as_ranges(root.problem, cube), self._style)

    def _root(self, best: int | None) -> tuple[Root, Decisions[Any]]:
        if best is not None and not self._has_stage:
            self.optimum()  # a worker, or a resumed count, is told the optimum but not its stage
        if (key := (self._stage, best)) not in self._built:
            with self.building():
                problem, decisions = self._read(best)
                root = Root(problem, self.monitor)
            self._built, self._trials = (
                {key: (root, decisions)},
                Trials(root, self._given, self.monitor.seed or 0),
            )
        return self._built[key]

    def _read(self, best: int | None) -> tuple[Problem, Decisions[Any]]:
        if self.model.is_cnf:
            _, decisions = self.build_cnf(best, formula := FormulaWithCounts())
            with self.model.blamed():
                require_own_variables([literals for literals, _, _ in formula.counts], formula)
            size = len(formula.clauses) + len(formula.counts)
            self.monitor.stats |= {"variables": formula.pool.top, "constraints": size}
            return read_cnf(formula, decisions.variables, self.monitor), decisions
        model, decisions = self.build_cpsat(self._stage)
        proto = model.proto
        if self.puzzle.goal:
            self.require_objective(model)
            self._sign, self._offset = -1 if self.puzzle.goal.maximise else 1, int(proto.objective.offset)
        if fault := model.validate():
            raise PuzzleError(f"{self.model.place}: CP-SAT rejects the model: {fault[:300]}")
        self.monitor.stats |= {"variables": len(proto.variables), "constraints": len(proto.constraints)}
        value = None if best is None else self._sign * best - self._offset
        with self.model.blamed():
            indices = [variable.index for variable in decisions.variables]
            return read_cpsat(proto, indices, value, self.monitor, recorded_graphs(model) or ()), decisions


def _as_decision(problem: Problem, x: int, value: int) -> tuple[int, int]:
    """That a variable has a value, as the position of a decision and its value."""
    if x in problem.network.selectors:
        x, mask = problem.network.selectors[x][value]
        value = problem.network.bases[x] + (mask >> 1 & 1)
    position = next(at for at, view in enumerate(problem.decisions) if view[0] == x)
    _, factor, constant = problem.decisions[position]
    return position, factor * value + constant


def _as_ranges(problem: Problem, cube: Cube) -> list[Range]:
    ranges = []
    for position, value in cube:
        x, factor, constant = problem.decisions[position]
        own, rest = divmod(value - constant, factor)
        ranges.append((x, own, own - bool(rest)))  # which is empty if the view skips the value
    return ranges

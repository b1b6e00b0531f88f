"""Any model by depth-first search with propagation, on its own integers and global constraints.

`reading` turns the model into a `network` of `constraints`, `walk` lays that out in the `store`, and the
`kernel` searches it with the `propagators`.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any

from puzzlelab.core.model import Decisions, Model, SolverOptions
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.engines.modelled import PARTS_WANTED, Cube, ModelMethod, Part, StagesEnded
from puzzlelab.engines.propagate.reading import Problem, read_cnf, read_cpsat
from puzzlelab.engines.propagate.store import HUGE
from puzzlelab.engines.propagate.walk import Order, Root, Search
from puzzlelab.errors import PuzzleError
from puzzlelab.kernels.compiling import working_seconds

_WIDEST_SPLIT = 1024
_PATIENT_STEPS = 32
"""After so many better solutions, branch and bound asks for ever larger gains."""
_SAMPLE = 1000
_KEPT_WORDS = 1 << 18
_CHECKING_SECONDS = 4.0


class Propagate(ModelMethod):
    compiled = True

    def __init__(
        self, puzzle: Puzzle[Any], monitor: Monitor, model: Model, solver_options: SolverOptions, engine: str
    ) -> None:
        super().__init__(puzzle, monitor, model, solver_options, engine)
        self._order = Order.of(solver_options.params)
        self._stage, self._has_stage = 0, not model.is_staged
        self._built: dict[tuple[int, int | None], tuple[Root, Decisions[Any]]] = {}
        self._sign, self._offset = 1, 0
        """The score is sign * (the objective's sum + offset)."""
        self._checking_seconds_left = _CHECKING_SECONDS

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
            search, step, gains = Search(root, [(goal, -HUGE, least - 1)]), 1, 0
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
        return True

    def parts(self, best: int | None) -> list[Part]:
        if super().splits_freely(best):  # by the model's own cases
            return super().parts(best)
        return [(cube, 1) for cube in self.cubes(best)]

    def cubes(self, best: int | None) -> list[Cube]:
        """The top of the search tree, breadth first."""
        root = self._root(best)[0]
        finished: list[Cube] = []
        waiting: deque[Cube] = deque([()])
        for _ in range(4 * PARTS_WANTED):
            if not waiting or len(waiting) + len(finished) >= PARTS_WANTED:
                break
            cube = waiting.popleft()
            search = self._search(best, cube)
            if not search.is_done and (branches := _branches(root, search)):
                waiting += [(*cube, branch) for branch in branches]
            elif not search.is_done:
                finished.append(cube)
        return [*finished, *waiting] or [()]

    def count(self, best: int | None, part: Part | None) -> None:
        cube, weight = part or ((), 1)
        if self.monitor.wants_classes:  # only a solution itself shows how many images it has
            super().count(best, part)
        elif self.is_trusted:
            self._search(best, cube).count_into(self.monitor, weight)
        else:
            self._count_and_check(best, cube, weight)

    def _count_and_check(self, best: int | None, cube: Cube, weight: int) -> None:
        """The first solutions are kept on the way, so that a small count needs no second search."""
        monitor, search = self.monitor, self._search(best, cube)
        was_sampled, before = monitor.is_sampled, monitor.found
        sample = _SAMPLE // (PARTS_WANTED if cube else 1)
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
        count = (monitor.found - before) // weight
        if checked < count and not was_sampled:
            listed = kept if len(kept) == count else self.assignments(best, cube)
            checked = self._check_if_quick(best, listed, count * (PARTS_WANTED // 4 if cube else 1))
        monitor.is_sampled = was_sampled or checked < count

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
        root, ranges = self._root(best)[0], []
        for position, value in cube:
            x, factor, constant = root.problem.decisions[position]
            own, rest = divmod(value - constant, factor)
            ranges.append((x, own, own - bool(rest)))
        return Search(root, ranges)

    def _root(self, best: int | None) -> tuple[Root, Decisions[Any]]:
        if best is not None and not self._has_stage:
            self.optimum()  # a worker, or a resumed count, is told the optimum but not its stage
        if (key := (self._stage, best)) not in self._built:
            with self.building():
                problem, decisions = self._read(best)
                self._built = {key: (Root(problem, self._order, self.monitor), decisions)}
        return self._built[key]

    def _read(self, best: int | None) -> tuple[Problem, Decisions[Any]]:
        if self.model.is_cnf:
            formula, decisions = self.build_cnf(best)
            self.monitor.stats |= {"variables": formula.pool.top, "constraints": len(formula.clauses)}
            return read_cnf(formula.clauses, formula.pool.top, decisions.variables, self.monitor), decisions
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
            return read_cpsat(proto, indices, value, self.monitor), decisions


def _branches(root: Root, search: Search) -> list[tuple[int, int]]:
    """The ways to fix the variable with the fewest values, each as (position of a decision, its value)."""
    network, views = root.problem.network, root.problem.decisions
    position = {x: at for at, (x, _, _) in enumerate(views)}
    splittable = (
        x
        for x in root.branching
        if all(each.variable in root.grouped for each in network.selectors.get(x, ()))
    )
    domains = ((x, search.values(x)) for x in splittable)
    options = [(x, values) for x, values in domains if 1 < len(values[: _WIDEST_SPLIT + 1]) <= _WIDEST_SPLIT]
    if not options:
        return []
    x, values = min(options, key=lambda option: len(option[1]))
    fixed = [(x, value) for value in values]
    if x in network.selectors:
        literals = [network.selectors[x][value] for value in values]
        fixed = [(y, network.bases[y] + (mask >> 1 & 1)) for y, mask in literals]
    return [(position[y], views[position[y]][1] * value + views[position[y]][2]) for y, value in fixed]

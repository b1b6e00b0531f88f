"""Any model by depth-first search with propagation, on its own integers and global constraints.

`reading` turns the model into a `network` of `constraints`, `walk` lays that out in the `store`, and the
`kernel` searches it with the `propagators`, in one of several styles.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from heapq import heappop, heappush
from itertools import count
from random import Random
from typing import Any

from puzzlelab.core.graphs import Graph, recorded_graphs
from puzzlelab.core.model import Decisions
from puzzlelab.engines.modelled import SAMPLE, Cube, ModelMethod, Part
from puzzlelab.engines.propagate.reading import Problem, read_cnf, read_cpsat
from puzzlelab.engines.propagate.store import HUGE
from puzzlelab.engines.propagate.walk import Range, Root, Search, Style, Trials, given_style

_PARTS = 128
_EXACT_WORK = 100_000
_PATIENT_STEPS = 32
"""After so many better solutions, branch and bound asks for ever larger gains."""
_KEPT_WORDS = 1 << 18


class Propagate(ModelMethod[Root]):
    compiled = True

    @cached_property
    def _given(self) -> dict[str, str]:
        return given_style(self.solver_options.params)

    @property
    def _style(self) -> Style:
        # Where one solution or a proof is wanted, it pays to branch where the search has failed.
        is_hunt = self.puzzle.goal or self.monitor.limit in (1, 2)
        return Style("weighted" if is_hunt else "degree")._replace(**self._given)

    def takes_graph(self, graph: Graph) -> bool:
        return self.solver_options.graphs is None

    def prepare(self, best: int | None, stage: int) -> tuple[Root, Decisions[Any]]:
        if self.model.is_cnf:
            formula, decisions = self.build_unencoded(best)
            sizes = formula.pool.top, len(formula.clauses) + len(formula.counts)
            problem = read_cnf(formula, decisions.variables, self.monitor)
        else:
            model, decisions = self.build_cpsat(best, stage)
            sizes = len(model.proto.variables), len(model.proto.constraints)
            indices = [variable.index for variable in decisions.variables]
            with self.model.blamed():
                problem = read_cpsat(model.proto, indices, self.monitor, recorded_graphs(model) or ())
        self.monitor.stats |= {"variables": sizes[0], "constraints": sizes[1]}
        root = Root(problem, self.monitor)
        self._trials = Trials(root, self._given, self.monitor.seed or 0)
        return root, decisions

    def assignments(self, best: int | None, cube: Cube) -> Iterator[Sequence[int]]:
        root = self.prepared(best)[0]
        return Search(root, _as_ranges(root.problem, cube), self._style).listed(self.monitor)

    def best_of_stage(self) -> int | None:
        return super().best_of_stage() if self.model.is_cnf else self._branch_and_bound()

    def _branch_and_bound(self) -> int | None:
        root = self.prepared(None)[0]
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
        sign, offset = root.problem.scoring
        return None if values is None else self.score_at_optimum(values, sign * (least + offset))

    def splits_freely(self, best: int | None) -> bool:
        """An order that the user names should rule the whole tree, and the parts do not follow it."""
        return not self._given or super().splits_freely(best)

    def parts(self, best: int | None) -> list[Part]:
        if super().splits_freely(best):  # by the model's own cases
            return super().parts(best)
        return [(cube, 1) for cube in self.cubes(best)]

    def cubes(self, best: int | None) -> list[Cube]:
        """The top of the search tree. The branch whose parent has the most open variables is split first."""
        root, order = self.prepared(best)[0], count()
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
        root = self.prepared(best)[0]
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
        root = self.prepared(best)[0]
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
        sample = SAMPLE // (_PARTS if cube else 1)
        room = (
            sample if was_sampled else max(_KEPT_WORDS // (len(self.decisions(best).variables) + 8), sample)
        )
        kept: list[Sequence[int]] = []
        checked = 0
        while not search.is_done and len(kept) < room:
            found = search.step(monitor, 1)
            kept += search.just_found(found)
            checked += self.check_all(best, kept[checked:sample])
            monitor.is_sampled = was_sampled or checked < len(kept)  # in case it is stopped
            monitor.add(weight * found)
        monitor.is_sampled |= not search.is_done
        search.count_into(monitor, weight)
        total = (monitor.found - before) // weight
        if checked < total and not was_sampled:
            listed = kept if len(kept) == total else self.assignments(best, cube)
            checked = self.check_if_quick(best, listed, total * (_PARTS // 8 if cube else 1))
        monitor.is_sampled = was_sampled or checked < total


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

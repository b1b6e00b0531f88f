"""Searches that need only a `MovePuzzle`'s rules.

Each finds the states that lie on shortest solutions, with their distances from the start. Those states make a
layered graph, whose paths are then counted or listed.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from heapq import heappop, heappush
from math import ceil, inf
from numbers import Real
from typing import Any

from puzzlelab.core.code import fault_in
from puzzlelab.core.method import Method, Search
from puzzlelab.core.model import EVERY_FEATURE
from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import WrongSolution, excerpt
from puzzlelab.io.text import plural
from puzzlelab.moves.puzzle import MovePuzzle, Moves, State, first_state, has_own, moves_from

Depths = dict[State, int]
Reached = dict[State, list[Any]]
"""For each state: its distance from the start, followed by every state one move nearer that leads to it."""

_MOST_REMEMBERED = 1_000_000
_UNPROVED = "that none is shorter or left out rests on lower_bound, which `check` tests"


def levels(puzzle: MovePuzzle, monitor: Monitor, reached: Reached) -> Iterator[list[State]]:
    """The states at each distance from the start, until there are no more."""
    level, depth = [first_state(puzzle)], 0
    reached[level[0]] = [0]
    moves, known, tick = puzzle.moves, reached.get, monitor.tick
    while level:
        yield level
        depth, fresh = depth + 1, []
        for state in level:
            tick()
            try:
                for _, after in moves(state):
                    if (entry := known(after)) is None:
                        reached[after] = [depth, state]
                        fresh.append(after)
                    elif entry[0] == depth:
                        entry.append(state)
            except (TypeError, ValueError):
                moves_from(puzzle, state)  # which names a slip in `moves`
                raise
        level = fresh


def _leading_to(goals: Iterable[State], reached: Reached) -> Depths:
    pending = list(goals)
    depths = {goal: reached[goal][0] for goal in pending}
    for state in pending:
        for before in reached[state][1:]:
            if before not in depths:
                depths[before] = reached[before][0]
                pending.append(before)
    return depths


def lower_bound(puzzle: MovePuzzle, state: State) -> float:
    if not isinstance(bound := puzzle.lower_bound(state), Real):
        raise fault_in(puzzle.lower_bound, f"lower_bound must give a number, not {excerpt(repr(bound))}")
    return inf if bound == inf else ceil(max(0.0, float(bound)))


def overestimate(puzzle: MovePuzzle, state: State, left: int) -> str | None:
    if (bound := lower_bound(puzzle, state)) <= left:
        return None
    return (
        f"lower_bound overestimates: it gives {bound} for the state {excerpt(repr(state), 120)[1:-1]}, "
        f"which is solved in {plural(left, 'move')}"
    )


class _MoveSearch(Search[MovePuzzle, Moves]):
    handles = EVERY_FEATURE
    uses_bound = False

    @classmethod
    def refusal(cls, puzzle: MovePuzzle) -> str | None:
        if has_own(puzzle, "score") or has_own(puzzle, "goal"):
            return "it finds the fewest moves, and the class has a score or a goal of its own"
        return None

    @abstractmethod
    def on_shortest_solutions(self) -> Depths:
        """Empty if there is no solution. Where only one is wanted, its states are enough."""

    def rule_out(self, length: int) -> None:
        """Say how far the search has come, for the progress line and for a run that is cut short."""
        self.monitor.note = f"no solution has fewer than {plural(length, 'move')}"

    def optimum(self) -> int | None:
        return max(self._depths.values(), default=None)

    def solutions(self, best: int | None) -> Iterator[Moves]:
        if not self._depths:
            return
        length, start = max(self._depths.values()), first_state(self.puzzle)
        names: list[Any] = []
        choices = [iter([(None, start)])]
        while choices:
            if (move := next(choices[-1], None)) is None:
                choices.pop()
                continue
            names[len(choices) - 1 :] = [move[0]]
            if len(choices) > length:
                yield tuple(names[1:])
            else:
                choices.append(iter(self._onward(move[1])))

    def count(self, best: int | None, part: None) -> int | None:
        if has_own(self.puzzle, "check"):  # it may reject some of the paths
            return super().count(best, part)
        ways = {first_state(self.puzzle): 1}
        for _ in range(best or 0):
            following: dict[State, int] = {}
            for state, number in ways.items():
                self.monitor.check()
                for _, after in self._onward(state):
                    following[after] = following.get(after, 0) + number
            ways = following
        return sum(ways.values())

    count_part = Method.count_part  # the checker is `moves` again, so a sample would show nothing

    def require_legal(self, solution: Moves, best: int | None) -> None:
        try:
            super().require_legal(solution, best)
        except WrongSolution as wrong:
            if not has_own(self.puzzle, "check"):
                raise
            cause = f"check rejects {wrong.solution} ({wrong.cause}); put the rule in `moves`"
            raise fault_in(self.puzzle.check, cause) from None

    def first_moves(self) -> list[Any]:
        return [name for name, _ in self._onward(first_state(self.puzzle))] if self._depths else []

    @cached_property
    def _depths(self) -> Depths:
        # Breadth first is quick enough to test an obstacle, where the others would repeat their passes.
        is_hopeless = not isinstance(self, BreadthFirst) and self.puzzle.obstacle()
        depths = {} if is_hopeless else self.on_shortest_solutions()
        self.monitor.note = None
        if self.uses_bound and not (self.is_trusted or is_hopeless):
            length = max(depths.values(), default=0)
            for state, depth in depths.items():
                if fault := overestimate(self.puzzle, state, length - depth):
                    raise fault_in(self.puzzle.lower_bound, fault)
            self.monitor.note = _UNPROVED
        return depths

    @cached_property
    def _onward(self) -> Callable[[State], list[tuple[Any, State]]]:
        """The moves from a state that stay on a shortest solution."""
        depths, known = self._depths, {}

        def onward(state: State) -> list[tuple[Any, State]]:
            if state not in known:
                moves = moves_from(self.puzzle, state).items()
                known[state] = [move for move in moves if depths.get(move[1]) == depths[state] + 1]
                if not known[state] and not self.puzzle.is_solved(state):
                    raise fault_in(self.puzzle.moves, "moves must give the same moves whenever it is asked")
            return known[state]

        return onward


class BreadthFirst(_MoveSearch):
    def on_shortest_solutions(self) -> Depths:
        reached: Reached = {}
        for depth, level in enumerate(levels(self.puzzle, self.monitor, reached)):
            if goals := list(filter(self.puzzle.is_solved, level)):
                return _leading_to(goals[:1] if self.monitor.limit == 1 else goals, reached)
            self.rule_out(depth + 1)
        return {}


class AStar(_MoveSearch):
    """Hart, Nilsson and Raphael, 1968. A state is opened again when a shorter way to it turns up."""

    uses_bound = True

    def on_shortest_solutions(self) -> Depths:
        puzzle, start = self.puzzle, first_state(self.puzzle)
        reached: Reached = {start: [0]}
        goals, best, ruled_out, order = [], inf, 0.0, 0
        queue = [(lower_bound(puzzle, start), 0, order, start)]  # of equal estimates, the deepest first
        while queue and queue[0][0] <= best and queue[0][0] < inf:
            estimate, negated, _, state = heappop(queue)
            if (depth := -negated) != reached[state][0]:
                continue
            self.monitor.tick()
            if estimate > ruled_out:
                self.rule_out(int(ruled_out := estimate))
            if puzzle.is_solved(state):
                goals.append(state)
                best = min(best, depth)
                if self.monitor.limit == 1:
                    break
                continue
            for after in moves_from(puzzle, state).values():
                if (entry := reached.get(after)) is None or depth + 1 < entry[0]:
                    reached[after], order = [depth + 1, state], order + 1
                    heappush(queue, (depth + 1 + lower_bound(puzzle, after), -depth - 1, order, after))
                elif depth + 1 == entry[0]:
                    entry.append(state)
        return _leading_to((goal for goal in goals if reached[goal][0] == best), reached)


class Deepening(_MoveSearch):
    """Depth first under a rising limit (Korf, 1985).

    A table of bounded size has the least depth at which each state was met. It stops a state from being
    searched twice in a pass, and shows when a pass has seen every state.
    """

    def bound(self, state: State) -> float:
        return lower_bound(self.puzzle, state) if self.uses_bound else 0

    def on_shortest_solutions(self) -> Depths:
        met: dict[State, tuple[int, float]] = {}
        limit = self.bound(first_state(self.puzzle))
        while limit < inf:
            self.rule_out(int(limit))
            found, limit = self._pass(limit, met)
            if found:
                return found
        return {}

    def _pass(self, limit: float, met: dict[State, tuple[int, float]]) -> tuple[Depths, float]:
        """The states on solutions within the limit, and the next limit, which is infinite if none is left."""
        puzzle, found = self.puzzle, Depths()
        path = Depths()
        choices = [iter([first_state(puzzle)])]
        cut_off, has_forgotten, next_limit, end = set(), False, inf, object()
        while choices:
            if (state := next(choices[-1], end)) is end:
                choices.pop()
                if path:
                    path.popitem()
                continue
            depth = len(path)
            if found.get(state) == depth:
                self._mark(path, found)
            least, last_limit = met.get(state, (inf, None))
            if depth > least or (depth, limit) == (least, last_limit) or state in path:
                continue
            self.monitor.tick()
            if is_remembered := len(met) < _MOST_REMEMBERED or least < inf:
                met[state] = depth, limit
            if (estimate := depth + self.bound(state)) > limit:
                next_limit = min(next_limit, estimate)
                has_forgotten |= not is_remembered
                cut_off.update([state] * is_remembered)
            elif puzzle.is_solved(state):
                if depth < limit:  # an earlier pass should have got here
                    return path | {state: depth}, limit
                found[state] = depth
                self._mark(path, found)
                if self.monitor.limit == 1:
                    break
            else:
                cut_off.discard(state)
                path[state] = depth
                choices.append(iter(moves_from(puzzle, state).values()))
        return found, next_limit if cut_off or has_forgotten else inf

    @staticmethod
    def _mark(path: Depths, found: Depths) -> None:
        for state, depth in reversed(path.items()):
            if found.get(state) == depth:
                return
            found[state] = depth


class IdaStar(Deepening):
    uses_bound = True

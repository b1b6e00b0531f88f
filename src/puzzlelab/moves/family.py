"""What the verbs can ask of any puzzle of states and moves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from puzzlelab.core.code import fault_in
from puzzlelab.core.family import Candidate, Explanation, Family, Level, Strategy
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.result import Question
from puzzlelab.errors import BrokenRule, PuzzleError, Unsupported, excerpt
from puzzlelab.io.text import plural
from puzzlelab.moves import searches
from puzzlelab.moves.puzzle import (
    MovePuzzle,
    Moves,
    State,
    as_names,
    first_state,
    has_own,
    moves_from,
    states_along,
    words_of,
)

if TYPE_CHECKING:
    from puzzlelab.io.board import Board

M = TypeVar("M", bound=MovePuzzle)

_SEARCHES = {
    "breadth-first": (searches.BreadthFirst, "Every state at one distance before any at the next."),
    "deepening": (searches.Deepening, "Depth first under a rising limit, in little memory."),
    "ida-star": (searches.IdaStar, "The same, cut off where the lower bound passes the limit."),
    "a-star": (searches.AStar, "The state with the least distance plus lower bound first."),
}
_MOST_STATES_TESTED = 100_000


class MoveFamily(Family[M, Moves]):
    follows_moves = True

    @cached_property
    def strategies(self) -> Mapping[str, Strategy]:
        """Those that the file has come first."""
        own = super().strategies
        general = {
            name: Strategy(name, idea, self.code, lambda search=search: search)  # type: ignore[misc]
            for name, (search, idea) in _SEARCHES.items()
            if has_own(self.puzzle, "lower_bound") or not search.uses_bound
        }
        return {**own, **general, **own}

    def portfolio(self, puzzle: M, question: Question) -> Sequence[Candidate]:
        """No model races: one with a copy of the board for each move is far slower than any search."""
        return [Candidate(name) for name in ("breadth-first", "ida-star") if name in self.strategies]

    def rival_strategies(self, puzzle: M) -> Sequence[str]:
        return list(self.strategies)

    def faults(self, puzzle: M, monitor: Monitor) -> list[str]:
        """Hold `lower_bound` against the distances to a solved state, among the states near the start."""
        if not has_own(puzzle, "lower_bound"):
            return []
        states, before = [first_state(puzzle)], defaultdict[State, list[State]](list)
        before[states[0]] = []
        for state in states:
            monitor.tick()
            if len(states) >= _MOST_STATES_TESTED:
                break
            for after in moves_from(puzzle, state).values():
                states += [after] * (after not in before)
                before[after].append(state)
        nearest_first = list(filter(puzzle.is_solved, states))
        left = dict.fromkeys(nearest_first, 0)
        for state in nearest_first:
            if fault := searches.overestimate(puzzle, state, left[state]):
                return [fault]
            for earlier in before[state]:
                if earlier not in left:
                    left[earlier] = left[state] + 1
                    nearest_first.append(earlier)
        return []

    def hint(self, puzzle: M, monitor: Monitor, progress: str | None = None) -> Explanation:
        if has_own(puzzle, "check"):
            raise Unsupported("a hint follows `moves` alone, and the class has a check of its own")
        if progress:
            puzzle = _after(puzzle, progress)
        reason = puzzle.obstacle()
        names, length = ([], None) if reason else self.first_moves(puzzle, monitor)
        if length is None:
            lines = [f"There is no solution{' from here' * bool(progress)}{f': {reason}' if reason else ''}."]
        elif not length:
            lines = ["It is solved."]
        else:
            lines = [f"Play {names[0]}. A shortest solution has {plural(length, 'move')} from here."]
            lines += [f"As good: {', '.join(map(str, names[1:]))}"] * (len(names) > 1)
        return Explanation(lines, {"hints": names, "best": length})

    def first_moves(self, puzzle: M, monitor: Monitor) -> tuple[list[Any], int | None]:
        """Those of the shortest solutions from `puzzle.initial()`, and the length of these."""
        if cause := searches.BreadthFirst.refusal(puzzle):
            raise Unsupported(f"breadth-first search gives no hint here: {cause}")
        search = searches.BreadthFirst(puzzle, monitor)
        return search.first_moves(), search.optimum()

    def levels(self, puzzle: M, monitor: Monitor) -> Iterator[Level]:
        for states in searches.levels(puzzle, monitor, {}):
            yield Level(states, sum(map(bool, map(puzzle.is_solved, states))))

    def state_text(self, puzzle: M, state: State) -> str:
        from puzzlelab.io.board import as_text

        drawn = _drawn_state(puzzle, state)
        return drawn if isinstance(drawn, str) else as_text([drawn]).plain

    def table(self, puzzle: M, solution: Moves) -> Sequence[Sequence[int | str]]:
        return [[name if isinstance(name, int) else str(name)] for name in solution] or [["[]"]]

    def _drawn(self, puzzle: M, name: str, *arguments: Any) -> str | list[Board] | None:
        """Unless the class draws solutions itself: the first state, and the one after each move."""
        if (own := super()._drawn(puzzle, name, *arguments)) is not None:
            return own
        moves = arguments[0] if arguments else ()
        captions = ["start" * bool(moves), *(f"{number}. {move}" for number, move in enumerate(moves, 1))]
        with self.code.blamed():
            steps = [_drawn_state(puzzle, state) for state in states_along(puzzle, moves)]
        texts = [step for step in steps if isinstance(step, str)]
        if len(texts) < len(steps):
            return [step.captioned(caption) for caption, step in zip(captions, steps, strict=True)]
        if any("\n" in text for text in texts):
            return "\n\n".join(f"{caption}\n{text}" for caption, text in zip(captions, texts, strict=True))
        width = max(map(len, captions))
        lines = (f"{caption:<{width}}  {text}" for caption, text in zip(captions, texts, strict=True))
        return "\n".join(lines).strip()


def _drawn_state(puzzle: MovePuzzle, state: State) -> Any:
    from puzzlelab.io.board import Board

    if not isinstance(drawn := puzzle.draw_state(state), str | Board):
        raise fault_in(puzzle.draw_state, f"draw_state returns {excerpt(drawn)}, not text or a Board")
    return drawn


def _after(puzzle: M, progress: str) -> M:
    """A copy that starts where these moves lead."""
    text = " ".join(progress.split())
    try:
        played = puzzle.parse_solution(text)
        state = states_along(puzzle, as_names(puzzle, words_of(text))[0] if played is None else played)[-1]
    except BrokenRule as cause:
        raise PuzzleError(f"--progress: {cause}") from None
    later = puzzle.model_copy()
    vars(later)["initial"] = lambda: state
    return later

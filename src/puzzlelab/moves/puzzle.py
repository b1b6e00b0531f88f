"""The rules of a puzzle in which moves lead from state to state, and only the shortest solutions count."""

import re
from abc import abstractmethod
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any

from puzzlelab.core.code import fault_in
from puzzlelab.core.puzzle import Goal, Puzzle, overridden_rules
from puzzlelab.core.solutions import frozen, is_plain
from puzzlelab.errors import BrokenRule, PuzzleError, excerpt

State = Any
Moves = tuple[Any, ...]
"""The names of some moves, in the order in which they are played."""

RULES = ("initial", "moves", "is_solved", "lower_bound")
_BETWEEN_NAMES = re.compile(r"(?:[\s,;\[\]()\"']|->|→)+")


class MovePuzzle(Puzzle[Moves]):
    """Write `initial`, `moves` and `is_solved`. The checker and the searches follow from them."""

    family_base = "puzzlelab.moves.family:MoveFamily"

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if taken := sorted(cls.__annotations__.keys() & {*RULES, "draw_state"}):
            raise PuzzleError(f"{taken[0]!r} cannot be the name of a key: MovePuzzle has its own use for it")
        # With other moves or another goal, the parent's bound may be too high, and would hide a shorter way.
        parent, rules = overridden_rules(cls)
        if rules - {"check", "initial"} and cls.lower_bound is parent.lower_bound:
            cls.lower_bound = MovePuzzle.lower_bound  # type: ignore[method-assign]

    @abstractmethod
    def initial(self) -> State:
        """The first state: any hashable value."""

    @abstractmethod
    def moves(self, state: State, /) -> Iterable[tuple[Any, State]]:
        """Yield the name of each move that can be played, with the state after it."""

    @abstractmethod
    def is_solved(self, state: State, /) -> bool: ...

    def lower_bound(self, state: State, /) -> float:
        """Never more than the moves that remain. Infinity marks a dead end."""
        return 0

    def draw_state(self, state: State, /) -> Any:
        """Text or a `Board`."""
        return _in_order(state)

    @property
    def goal(self) -> Goal:
        return Goal("moves")

    def score(self, solution: Moves, /) -> int:
        return len(solution)

    def check(self, solution: Moves, /) -> None:
        if not isinstance(solution, tuple):
            raise BrokenRule("a solution is a list of moves")
        if not self.is_solved(states_along(self, solution)[-1]):
            raise BrokenRule("the puzzle is not solved at the end")

    def parse_solution(self, text: str) -> Moves | None:
        """A JSON list, or the bare names with spaces or commas between them."""
        try:
            listed = super().parse_solution(text)
        except BrokenRule:
            listed = None
        if isinstance(listed, tuple):
            return as_names(self, listed)[0]
        names, playable = as_names(self, words_of(text))
        # A lone number may be a count. Other text is an attempt if it starts with a move.
        if playable and (len(names) > 1 or listed is None or self.is_solved(states_along(self, names)[-1])):
            return names
        return super().parse_solution(text) if listed is None else None

    @classmethod
    def reads_own_text(cls) -> bool:
        return cls.parse_solution is not MovePuzzle.parse_solution


def first_state(puzzle: MovePuzzle) -> State:
    return _hashable(puzzle.initial(), puzzle.initial)


def moves_from(puzzle: MovePuzzle, state: State) -> dict[Any, State]:
    """`puzzle.moves`, with every slip in it reported. A move that is yielded twice counts once."""
    offered, onward = puzzle.moves(state), dict[Any, State]()
    for move in offered if isinstance(offered, Iterable) else [offered]:
        if not isinstance(move, tuple | list) or len(move) != 2:
            raise fault_in(puzzle.moves, f"moves must yield (name, next_state), not {excerpt(repr(move))}")
        name, after = frozen(move[0]), _hashable(move[1], puzzle.moves)
        if not is_plain(name):
            raise fault_in(
                puzzle.moves, f"a move's name is text, a number or a tuple, not {excerpt(repr(name))}"
            )
        if onward.setdefault(name, after) != after:
            raise fault_in(
                puzzle.moves, f"two moves from {excerpt(repr(state))} have the name {excerpt(name)}"
            )
    return onward


def states_along(puzzle: MovePuzzle, moves: Moves) -> list[State]:
    """The first state, and the one after each move."""
    states = [first_state(puzzle)]
    for number, name in enumerate(moves, 1):
        if name not in (onward := moves_from(puzzle, states[-1])):
            legal = excerpt(", ".join(map(str, onward)), 80)[1:-1] or "none"
            raise BrokenRule(f"move {number}: {excerpt(name)} cannot be played; the moves there are {legal}")
        states.append(onward[name])
    return states


def words_of(text: str) -> list[str]:
    return [word for word in _BETWEEN_NAMES.split(text) if word]


def as_names(puzzle: MovePuzzle, words: Sequence[Any]) -> tuple[Moves, int]:
    """The words as the puzzle spells its moves, as far as they can be played, and how far that is."""
    state, played, at = first_state(puzzle), list[Any](), 0
    while at < len(words):
        onward = moves_from(puzzle, state)
        if len(meant := _names_at(words, at, onward)) != 1:
            break
        name, length = meant[0]
        played.append(name)
        state, at = onward[name], at + length
    return (*played, *words[at:]), len(played)


def _names_at(words: Sequence[Any], at: int, names: Collection[Any]) -> list[tuple[Any, int]]:
    """Each name that may start here, and how many words it takes: `take goat` and `(0, 1)` take two."""
    if words[at] in names:
        return [(words[at], 1)]
    if alike := [(name, 1) for name in names if str(name).casefold() == str(words[at]).casefold()]:
        return alike
    spellings = ((name, words_of(str(name).casefold())) for name in names)
    return [
        (name, len(spelt))
        for name, spelt in spellings
        if spelt and spelt == [str(word).casefold() for word in words[at : at + len(spelt)]]
    ]


def has_own(puzzle: MovePuzzle | type[MovePuzzle], member: str) -> bool:
    kind = puzzle if isinstance(puzzle, type) else type(puzzle)
    return getattr(kind, member) is not getattr(MovePuzzle, member)


def _in_order(state: State) -> str:
    """As Python shows it, but with each set sorted."""
    if isinstance(state, frozenset):
        return "{" + ", ".join(sorted(map(_in_order, state), key=lambda text: (len(text), text))) + "}"
    return f"({', '.join(map(_in_order, state))})" if type(state) is tuple else str(state)


def _hashable(state: State, source: Any) -> Hashable:
    try:
        hash(state)
    except TypeError:
        cause = f"a state must be hashable, such as a tuple, and one is {excerpt(repr(state))}"
        raise fault_in(source, cause) from None
    return state  # type: ignore[no-any-return]

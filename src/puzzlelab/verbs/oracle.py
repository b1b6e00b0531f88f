"""The question that hints, explanations and new puzzles ask of a model again and again.

Has the puzzle, with only some of its clues, a solution that has these values and lacks one of those?
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Timer
from typing import Any, NamedTuple

from puzzlelab.core.discovery import family_of
from puzzlelab.core.graphs import SingleLoop, recorded_graphs
from puzzlelab.core.model import Decisions, Model
from puzzlelab.core.monitor import Monitor, Stopped
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question
from puzzlelab.core.solutions import require_legal
from puzzlelab.engines.choice import ModelChoice
from puzzlelab.engines.graphs import Clauses, with_degrees
from puzzlelab.engines.modelled import ModelMethod
from puzzlelab.engines.sat import Sat
from puzzlelab.errors import BrokenRule, Unsupported
from puzzlelab.runtime.choose import choose
from puzzlelab.runtime.run import optimum_of
from puzzlelab.runtime.settings import Settings

Values = Mapping[str, int]
"""Of decision variables, by name."""

_NONE: Values = {}
TWO = Question(listing=True, limit=2)


class Found(NamedTuple):
    solution: Any
    values: Values


def model_for(puzzle: Puzzle[Any]) -> ModelChoice | None:
    """The family's first choice if that is a model. Otherwise SAT, which is quick to say no.

    A staged model will not do: with one more constraint it might go on to later stages for ever.
    """
    if not family_of(puzzle).models:
        return None
    choice = choose(puzzle, TWO, Settings())
    if not isinstance(choice, ModelChoice) or choice.engine.partition(":")[0] not in ("sat", "cpsat"):
        choice = choose(puzzle, TWO, Settings(engine="sat"))
    assert isinstance(choice, ModelChoice)
    return None if choice.model.is_staged else choice


class Oracle:
    def __init__(self, puzzle: Puzzle[Any], monitor: Monitor) -> None:
        if not (choice := model_for(puzzle)):
            raise Unsupported(f"this needs a model without stages, and the {puzzle.family} family has none")
        self.puzzle, self.monitor, self._choice = puzzle, monitor, choice
        self.is_loose = False
        """Whether to leave connectivity out. What follows without it follows with it too."""
        # Without a clue the optimum may be another, so that a solution would not stay one.
        self.clues = [] if puzzle.goal else list(puzzle.clue_list())
        self.best = optimum_of(self._choice.opener(puzzle)(monitor)) if puzzle.goal else None
        self.booleans: set[str] = set()
        self.open: list[str] = []
        """The variables of the whole puzzle that the model has not fixed already."""

    def solutions(
        self, clues: Collection[str] | None = None, having: Values = _NONE, lacking: Values | None = None
    ) -> Iterator[Found]:
        """With `lacking`, at least one of those variables has another value."""
        if self.puzzle.goal and self.best is None:
            return
        puzzle = (
            self.puzzle if clues is None or len(clues) == len(self.clues) else self.puzzle.with_clues(clues)
        )
        model = self._choice.model
        narrowed = _Narrowed(
            model.name,
            model.code,
            model.function_name,
            having=having,
            lacking=lacking,
            is_loose=self.is_loose,
        )
        method = replace(self._choice, model=narrowed).opener(puzzle)(self.monitor)
        if lacking is not None and model.is_cnf and isinstance(method, Sat):
            method.next_clause = narrowed.lacking_clause  # the caller may have shortened `lacking`
        if self.is_loose:  # these need not be solutions, so that decoding could fail
            assert isinstance(method, ModelMethod)
            yield from (
                Found(None, dict(zip(narrowed.named, each, strict=True)))
                for each in method.assignments(self.best, ())
            )
            return
        for solution in method.listed(self.best):
            method.require_legal(solution, self.best)
            if puzzle is self.puzzle:
                self.open = [each.name for each in narrowed.variables if each.is_open]
                self.booleans = {each.name for each in narrowed.variables if each.is_boolean}
            yield Found(solution, dict(zip(narrowed.named, narrowed.values, strict=True)))

    def solution(
        self, clues: Collection[str] | None, having: Values = _NONE, lacking: Values | None = None
    ) -> Found | None:
        return next(self.solutions(clues, having, lacking), None)

    def forced(self, clues: Collection[str] | None, having: Values, values: Values) -> Values:
        """Those of the values that every solution has."""
        left = dict(values)
        others = self.solutions(clues, having, left)
        while left and (other := next(others, None)):
            for name in [name for name, value in left.items() if other.values.get(name) != value]:
                del left[name]
            if not self._choice.model.is_cnf:  # only SAT goes on with a shorter clause
                others = self.solutions(clues, having, left)
        return left

    def breaks(self, puzzle: Puzzle[Any], found: Found) -> bool:
        self.monitor.check()
        try:
            require_legal(puzzle, found.solution)
        except BrokenRule:
            return True
        return False

    @contextmanager
    def hurried(self, seconds: float) -> Iterator[None]:
        """The block is left after so long, even in the middle of a question."""
        outer, self.monitor = self.monitor, Monitor(memory=self.monitor.memory)
        stop = partial(self.monitor.stop, "timeout")
        timer = Timer(seconds, stop)
        try:
            with outer.on_stop(stop), suppress(Stopped):
                timer.start()
                yield
        finally:
            timer.cancel()
            self.monitor = outer
        outer.check()

    def words(self, name: str, value: int) -> str:
        return f"{name} = {value}" if name not in self.booleans else name if value else f"not {name}"


class _Variable(NamedTuple):
    name: str
    is_boolean: bool
    is_open: bool


@dataclass(frozen=True, kw_only=True)
class _Narrowed(Model):
    """A model with constraints on its decision variables. It keeps their names and latest values."""

    having: Values
    lacking: Values | None
    is_loose: bool
    variables: list[_Variable] = field(default_factory=list)
    values: list[int] = field(default_factory=list)
    named: dict[str, Any] = field(default_factory=dict)

    def lacking_clause(self) -> list[int]:
        return [-variable if value else variable for variable, value in self._among(self.lacking or {})]

    def _among(self, values: Values) -> list[tuple[Any, int]]:
        return [(self.named[name], value) for name, value in values.items() if name in self.named]

    @property
    def function(self) -> Callable[..., Any]:
        return self._state

    @property
    def place(self) -> str:
        return self.code.place_of(super().function)

    def _state(self, puzzle: Puzzle[Any], target: Any) -> Any:
        decisions = super().function(puzzle, target)
        if not isinstance(decisions, Decisions):
            return decisions  # the engine says what is wrong with it
        graphs = recorded_graphs(target)
        while self.is_loose and graphs:
            if isinstance(graph := graphs.pop(), SingleLoop):
                with_degrees(Clauses(target), graph)
        self.variables[:] = _described(decisions.variables, target, self.is_cnf)
        self.named.update(zip((each.name for each in self.variables), decisions.variables, strict=True))
        for variable, value in self._among(self.having):
            target.add([variable if value else -variable] if self.is_cnf else variable == value)
        if self.lacking is not None and self.is_cnf:
            target.add(self.lacking_clause())
        elif self.lacking is not None:
            target.add_bool_or([_differs(target, *pair) for pair in self._among(self.lacking)])

        def decode(values: Sequence[int]) -> Any:
            self.values[:] = values
            return decisions.decode(values)

        return replace(decisions, decode=decode, hunch=None)


def _described(variables: Sequence[Any], target: Any, is_cnf: bool) -> Iterator[_Variable]:
    seen: set[str] = set()
    for place, variable in enumerate(variables, 1):
        name = str(target.pool.obj(variable) or "") if is_cnf else variable.name
        name = name if name and name not in seen else f"{name or 'variable'} #{place}"
        seen.add(name)
        domain = [0, 1] if is_cnf else list(variable.proto.domain)
        yield _Variable(name, domain == [0, 1], domain[0] != domain[-1])


def _differs(model: Any, variable: Any, value: int) -> Any:
    if list(variable.proto.domain) == [0, 1]:
        return ~variable if value else variable
    model.add(variable != value).only_enforce_if(literal := model.new_bool_var(""))
    return literal

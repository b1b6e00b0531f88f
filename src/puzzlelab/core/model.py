"""A model: a function that states a puzzle to CP-SAT or as CNF. Built-in ones and a user's are alike."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from importlib import import_module
from numbers import Integral
from pathlib import Path
from typing import Any, Generic

from puzzlelab.core.code import Code, SourceFile
from puzzlelab.core.graphs import GRAPH_ENCODINGS
from puzzlelab.core.method import S
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question
from puzzlelab.errors import PuzzleError, Unsupported, unknown


@dataclass(frozen=True)
class Case:
    """The solutions in which some decision variables are true and some false, each counted `weight` times."""

    true: Sequence[Any] = ()
    false: Sequence[Any] = ()
    weight: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.weight, Integral) or self.weight < 1:
            raise ValueError(f"a case's weight is a whole number of 1 or more, not {self.weight!r}")
        object.__setattr__(self, "weight", int(self.weight))  # NumPy's integers overflow
        for side in ("true", "false"):
            object.__setattr__(self, side, tuple(getattr(self, side)))


@dataclass(frozen=True)
class Decisions(Generic[S]):
    """The variables that define a solution. All others are auxiliary and never affect a count."""

    variables: Sequence[Any]
    """CP-SAT variables, or the positive numbers of CNF variables."""
    decode: Callable[[Sequence[int]], S]
    """Builds the solution from the variables' values, in the same order. A Boolean is 0 or 1."""
    _: KW_ONLY
    require_score: Callable[[int], None] | None = None
    """For a CNF model of a puzzle with a goal: adds clauses that allow only this score or a better one."""
    cases: Callable[[], Sequence[Case]] | None = None
    """A split for counting whose weighted counts add up to the total. Listing never uses it."""
    implied: Callable[[Sequence[int]], Iterable[Iterable[int]]] | None = None
    """For a CNF model: clauses that follow once a case fixes these literals. Used only with the cases."""
    hunch: Case | None = None
    """Where a solution probably is. When only one is wanted, this is searched before the whole."""
    named: Mapping[str, Any] = field(default_factory=dict)
    """Other variables, for a model that builds on this one."""

    def __post_init__(self) -> None:
        # Here, a slip is reported with its line in the model's file.
        for name in ("decode", "require_score", "cases", "implied"):
            value = getattr(self, name)
            if not callable(value) and (value is not None or name == "decode"):
                raise TypeError(f"{name} must be a function, not this {type(value).__name__}")
        variables = [int(v) if isinstance(v, Integral) else v for v in self.variables]
        object.__setattr__(self, "variables", variables)


EVERY_FEATURE = ("*",)
"""What a method handles if it works from the puzzle's own rules."""


def unhandled(puzzle: Puzzle[Any], code: Code, handles: Any = None) -> str | None:
    """Why a method cannot take the puzzle, if so. By default it handles what its file's `HANDLES` says.

    A puzzle says which features it uses, and the rest is refused. So a rule that is added to the checker
    alone stops every method, where it would have been left out of a count.
    """
    handles = code.names.get("HANDLES", puzzle.assumed_features) if handles is None else handles
    if not isinstance(handles, tuple | list | set | frozenset) or set(map(type, handles)) - {str}:
        raise PuzzleError(f'{code.path}: HANDLES is a tuple of names, such as ("cages", "diagonals")')
    missing = [] if handles is EVERY_FEATURE else sorted(puzzle.features().difference(handles))
    return f"it does not handle {', '.join(missing)}" if missing else None


MODELS_FOLDER = Path(next(iter(import_module("puzzlelab.models").__path__)))
"""`models` in the repository, which is installed inside the package."""
_ANSWERS = ("one", "all")


@dataclass(frozen=True)
class Model:
    name: str
    code: Code
    function_name: str | None = None
    """In a family's file. A model file has one function, which is `cpsat` or `cnf`."""

    @classmethod
    def from_file(cls, path: str | Path) -> "Model":
        return cls(str(path), SourceFile.read(path))

    @property
    def path(self) -> str:
        return self.code.path

    @property
    def place(self) -> str:
        """The file and line of the function, for a fault in what it states or returns."""
        return self.code.place_of(self.function)

    @property
    def source(self) -> str:
        return self.code.text

    @property
    def function(self) -> Callable[..., Any]:
        function: Callable[..., Any] = self.code.names[self._function_name]
        return function

    @cached_property
    def idea(self) -> str:
        import ast  # a model file is not run just to be listed, since it may import OR-Tools

        text = (
            inspect.getdoc(self.function) if self.function_name else ast.get_docstring(ast.parse(self.source))
        )
        return (text or "").partition("\n")[0]

    @property
    def is_cnf(self) -> bool:
        return self._function_name.startswith("cnf")

    @property
    def is_staged(self) -> bool:
        return not self.is_cnf and "stage" in inspect.signature(self.function).parameters

    @property
    def finds_all(self) -> bool:
        answers = self.code.names.get("ANSWERS", _ANSWERS)
        if not isinstance(answers, tuple | list | set) or not all(answer in _ANSWERS for answer in answers):
            raise PuzzleError(f'{self.path}: ANSWERS is ("one",) or ("one", "all")')
        return "all" in answers

    def require(self, puzzle: Puzzle[Any], question: Question) -> None:
        """Refuse a puzzle or a question that the model has not declared it can take."""
        if not self.finds_all and (puzzle.goal or not (question.wants_one and question.listing)):
            raise Unsupported(f"the model {self.name} only finds one solution: it cannot count or optimise")
        if cause := unhandled(puzzle, self.code):
            raise Unsupported(f"the model {self.name} cannot take this puzzle: {cause}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            with self.code.blamed(self.function):
                yield
        except Unsupported as cause:
            raise Unsupported(f"the model {self.name} cannot take this puzzle: {cause}") from None

    @cached_property
    def _function_name(self) -> str:
        if self.function_name:
            return self.function_name
        defined = [name for name in ("cpsat", "cnf") if callable(self.code.names.get(name))]
        if len(defined) != 1:
            raise PuzzleError(
                f"{self.path}: a model file defines either cpsat(puzzle, model) or cnf(puzzle, formula)"
            )
        return defined[0]


def models_in(folder: Path) -> Mapping[str, Model]:
    paths = {path.stem.replace("_", "-"): path for path in sorted(folder.glob("[!_]*.py"))}
    is_shipped = folder.is_relative_to(MODELS_FOLDER)
    return {name: Model(name, SourceFile.read(path, is_shipped=is_shipped)) for name, path in paths.items()}


INTEGER_ENCODINGS = ("direct", "order", "binary")


@dataclass(frozen=True)
class SolverOptions:
    """The encodings that turn a model into clauses, and parameters passed through to the solver."""

    amo: str | None = None
    cardinality: str | None = None
    params: tuple[tuple[str, str], ...] = ()
    integers: str | None = None
    """How a CP-SAT model's integers become Booleans, on any other engine."""
    graphs: str | None = None
    """How `single_loop` and `connected` reach the solver."""

    def __post_init__(self) -> None:
        for name, value in self.params:
            if dict(self.params)[name] != value:
                raise PuzzleError(f"--param {name} is given two values; `compare` can try both")
        if self.integers not in (None, *INTEGER_ENCODINGS):
            raise unknown("integer encoding", str(self.integers), INTEGER_ENCODINGS)
        if self.graphs not in (None, *GRAPH_ENCODINGS):
            raise unknown("graph encoding", str(self.graphs), GRAPH_ENCODINGS)

    def suits(self, engine: str) -> bool:
        """Whether the engine has the graph encoding."""
        return {"cuts": engine.startswith("sat"), "circuit": engine == "cpsat"}.get(self.graphs or "", True)

"""A family: one kind of puzzle, with its searches, its models, and whatever else the verbs can ask of it.

This class is the whole contract, for the built-in families and a user's alike. By default it finds each part
under a set name: `search` or `cpsat` beside the `Puzzle` class, or `draw` inside it. A family that wants more
subclasses it in the same file. A large one imports each part in the method that needs it, which keeps
start-up short.
"""

from __future__ import annotations

import inspect
import pkgutil
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from html import escape
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, cast

from puzzlelab.core.answers import Answers
from puzzlelab.core.code import Code, SourceFile
from puzzlelab.core.entries import Block, Entry
from puzzlelab.core.method import FunctionSearch, P, S, Search
from puzzlelab.core.model import Model, models_in
from puzzlelab.core.puzzle import Puzzle, with_smaller_keys
from puzzlelab.errors import PuzzleError, Unsupported, excerpt

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text

    from puzzlelab.core.monitor import Monitor
    from puzzlelab.core.result import Question
    from puzzlelab.io.board import Board
    from puzzlelab.io.picture import Picture
    from puzzlelab.io.source import Source

METHOD_NAME = re.compile(r"(search|cpsat|cnf)(_\w+)?")
REFERENCE_SEARCH = "plain"
"""The name for a short backtracker in plain Python, which `--watch` shows and `check --random` runs first."""


@dataclass(frozen=True)
class Strategy:
    """A search as its family holds it, before anything heavy is imported."""

    name: str
    idea: str
    code: Code
    load: Callable[[], type[Search[Any, Any]]]

    @classmethod
    def written_in(cls, code: Code, written_name: str, name: str) -> Strategy:
        """A function or a `Search` class."""
        idea = (code.names[written_name].__doc__ or "").strip().partition("\n")[0]
        return cls(name, idea, code, partial(_search_in, code, written_name))

    @classmethod
    def from_file(cls, path: str | Path) -> Strategy:
        code = SourceFile.read(path)
        return cls(str(path), "", code, partial(_search_in, code, None))


@dataclass(frozen=True)
class Candidate:
    """A method in the portfolio of `auto`. It races the first choice, once that proves slow."""

    strategy: str | None = None
    engine: str = "auto"
    refutes_only: bool = False
    """It counts where a solution is wanted, since it may show sooner that there is none."""
    share: float = 1.0
    """Its time for each second of the first choice's."""


@dataclass(frozen=True)
class Explanation:
    lines: Sequence[str]
    """What people read."""
    fields: Mapping[str, Any]
    """What `--json` prints."""

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def to_json(self) -> dict[str, Any]:
        return dict(self.fields)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


@dataclass(frozen=True)
class Level:
    """The states at one distance from the start, for `explore`."""

    states: Sequence[Any]
    solved: int


@dataclass(frozen=True)
class Style:
    """What a new puzzle should be like, beyond its keys. The family knows the names."""

    difficulty: str | None = None
    symmetry: str | None = None


class Family(Generic[P, S]):
    searches: ClassVar[Mapping[str, tuple[str, str]]] = {}
    """Searches in other modules, by name: "module:Class", and the idea that `list` shows."""
    models_folder: ClassVar[Path | None] = None
    """A folder with a model in each file."""
    follows_moves: ClassVar[bool] = False
    """Whether its searches work from the puzzle's own moves, and so serve a subclass that changes those."""
    answers: Answers[P] = Answers()
    """How other people's solvers read these puzzles and print their solutions."""

    def __init__(self, puzzle: type[P], code: Code) -> None:
        self.puzzle, self.code = puzzle, code

    @property
    def name(self) -> str:
        return self.puzzle.family

    @property
    def summary(self) -> str:
        text = self.code.names.get("__doc__") or self.puzzle.__doc__ or ""
        return re.split(r"\n\s*\n", text.strip())[0].replace("\n", " ")

    # Methods

    @cached_property
    def strategies(self) -> Mapping[str, Strategy]:
        """The first is the default."""
        found = {
            name: Strategy(name, idea, self.code, partial(pkgutil.resolve_name, place))
            for name, (place, idea) in self.searches.items()
        }
        for written in self._written("search"):
            name = written.replace("_", "-").partition("-")[2] or written
            found[name] = Strategy.written_in(self.code, written, name)
        for written in search_classes(self.code):
            name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", written).lower()
            found[name] = Strategy.written_in(self.code, written, name)
        return found

    @cached_property
    def models(self) -> Mapping[str, Model]:
        found = dict(models_in(self.models_folder)) if self.models_folder else {}
        for written in self._written("cpsat", "cnf"):
            kind, _, name = written.replace("_", "-").partition("-")
            has_twin = kind == "cnf" and written.replace("cnf", "cpsat", 1) in self.code.names
            name = (f"{name}-cnf" if has_twin else name) if name else kind
            found[name] = Model(name, self.code, written)
        return found

    def require(self, puzzle: P, question: Question) -> None:
        """Refuse a question that has no clear answer for this puzzle, whatever the method."""

    def require_optimum(self, puzzle: P, best: int) -> None:
        """Refuse an optimum that comes from a limit of ours, and not from the puzzle."""

    def default_engine(self, puzzle: P, question: Question) -> str | None:
        """The engine that `auto` begins with, if a model is known to beat the searches."""
        return None

    def models_for(self, puzzle: P) -> Sequence[str]:
        """The models that `compare` tries, unless others are named."""
        return list(self.models)

    def default_strategy(self, puzzle: P, question: Question) -> str | None:
        """What `auto` begins with. None leaves the puzzle to a model."""
        return next(iter(self.strategies), None)

    def default_model(self, puzzle: P, question: Question, engine: str) -> str | None:
        """The model for `cpsat` or `sat`. One in the engine's own form comes first."""
        return min(self.models, key=lambda name: self.models[name].is_cnf != (engine == "sat"), default=None)

    def portfolio(self, puzzle: P, question: Question) -> Sequence[Candidate]:
        """The methods that race the first choice, the most promising first. It may be among them.

        Where the family has no search for the puzzle, the first of them is the first choice.
        """
        models = self.models.values()
        # The sat engine adds a graph constraint's cuts as it needs them, which no encoding can match.
        has_graphs = any(model.code.names.keys() & {"single_loop", "connected"} for model in models)
        engines = ["sat"] * has_graphs + ["sat" if model.is_cnf else "cpsat" for model in models]
        if models:
            engines.insert(1 if self.strategies or has_graphs else 0, "propagate")
            if not question.listing:  # loops and groups are often too many for any other engine to count
                engines.insert(1 if has_graphs else len(engines), "sweep")
        engines = list(dict.fromkeys(engines))
        return [Candidate(engine=engine) for engine in engines]

    def quick_try(self, puzzle: P, question: Question) -> tuple[str, int] | None:
        """A plain-Python strategy and a budget of nodes: worth a try before a command loads a kernel."""
        return None

    def note(self, puzzle: P) -> str | None:
        """What every answer to the puzzle should say too, such as what was counted."""
        return None

    def rival_strategies(self, puzzle: P) -> Sequence[str]:
        """Searches by different algorithms, which `check` holds against one another as well as a model."""
        return ()

    def faults(self, puzzle: P, monitor: Monitor) -> list[str]:
        """What `check` should report, beyond a difference between two methods."""
        return []

    # Generated puzzles, for `verify` and `check`

    hard_count_engine: str = "auto"
    """The engine that counts the hard cases, if `auto` would go through their solutions one by one."""

    @property
    def has_cases(self) -> bool:
        return type(self).cases is not Family.cases or "cases" in self.code.names

    def cases(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[P]:
        """Small puzzles that have these keys, of the kinds that break solvers, the simplest first."""
        if "cases" not in self.code.names:
            raise Unsupported(
                f"{self.code.path} has no cases(random), which yields small puzzles to try; "
                "write one, or give the keys of one puzzle"
            )
        puzzles = self._puzzles_from(self.code.names["cases"], random)
        return (puzzle.with_keys(**keys) if keys else puzzle for puzzle in puzzles)

    def cross_check_cases(self, random: Random, keys: Mapping[str, Any]) -> Iterator[P]:
        """Cases for our own methods, which may use variants that a user's solver need not know."""
        return self.cases(random, keys, few_solutions=True)

    def hard_cases(self, random: Random, keys: Mapping[str, Any], prints: str) -> Mapping[str, Iterable[P]]:
        """For each kind of hardness, ever harder puzzles that we can answer in seconds.

        `prints` is `one`, `all` or `count`. `verify` adds the keys, and drops a puzzle that contradicts them.
        If there are none, it raises the keys that are numbers.
        """
        if (own := self.code.names.get("hard_cases")) is None:
            return {}
        with self.code.blamed(own):
            kinds = own(random, prints)
        named = kinds if isinstance(kinds, Mapping) else {"hard": kinds}
        return {str(kind): self._checked(puzzles, own) for kind, puzzles in named.items()}

    def sizes(self, puzzle: P) -> Mapping[str, int]:
        """Measures of the puzzle, by which a report says what it has covered."""
        sizes = {}
        for key, value in puzzle.model_dump(mode="json").items():
            if type(value) is int:
                sizes[key] = value
            elif isinstance(value, str) and re.fullmatch(r"\d+(x\d+)+", value):
                sizes[f"{key} cells"] = prod(map(int, value.split("x")))
            elif isinstance(value, str | list | dict):
                sizes[f"length of {key}"] = len(value)
        return sizes

    def simpler(self, puzzle: P) -> Iterator[P]:
        """Puzzles that are strictly smaller than this one, the boldest steps first."""
        own = _method_of(puzzle, "simpler")
        return self._puzzles_from(own) if own else with_smaller_keys(puzzle)

    def remainder(self, puzzle: P, solution: S, share: float, random: Random) -> P | None:
        """The puzzle that is left when all but about `share` of the solution is fixed, for `check`."""
        if not (own := _method_of(puzzle, "remainder")):
            return None
        with self.code.blamed(own):
            return next(self._checked([own(solution, share, random)], own))

    # Pictures

    def draw(self, puzzle: P, solution: S) -> Text:
        """The solution for a terminal. Under `--watch` it is a partial one."""
        from puzzlelab.io.board import as_text

        return as_text(self._drawn(puzzle, "draw", solution) or puzzle.format_solution(solution))

    def draw_unsolved(self, puzzle: P) -> Text:
        """The puzzle as it is set, for a terminal. By default, its keys."""
        from puzzlelab.io.board import as_text

        lines = (f"{key} = {excerpt(value, 80)[1:-1]}" for key, value in puzzle.to_keys().items())
        return as_text(self._drawn(puzzle, "draw_unsolved") or "\n".join([puzzle.family, *lines]))

    def picture(self, puzzle: P, solution: S) -> Picture:
        from puzzlelab.io.board import as_picture

        return as_picture(self._drawn(puzzle, "draw", solution) or self.draw(puzzle, solution).plain)

    def picture_unsolved(self, puzzle: P) -> Picture:
        from puzzlelab.io.board import as_picture

        return as_picture(self._drawn(puzzle, "draw_unsolved") or self.draw_unsolved(puzzle).plain)

    def thumbnail(self, puzzle: P, solution: S) -> Picture:
        """The solution as one of many on a page."""
        return self.picture(puzzle, solution)

    def table(self, puzzle: P, solution: S) -> Sequence[Sequence[int | str]]:
        """The solution as the rows of a spreadsheet."""
        drawn = self._drawn(puzzle, "draw", solution)
        if isinstance(drawn, list) and len(drawn) == 1:
            return drawn[0].table()
        return [[puzzle.format_solution(solution)]]

    # Files of its own, beside the TOML and JSON that every family has

    suffixes: Sequence[str] = ()
    """Extensions that no other family's files have."""

    @property
    def has_formats(self) -> bool:
        """Whether it reads files in its own way, even JSON ones that name no family."""
        return type(self).read is not Family.read

    def inline(self, text: str, keys: Mapping[str, Any]) -> Entry | None:
        """A puzzle typed as one word, with `keys` added, if the text looks like an attempt at one."""
        return None

    def recognises(self, source: Source) -> bool:
        """Whether the content of a file with no telling extension shows that it is this family's."""
        return False

    def doubt(self, source: Source) -> str | None:
        """What to tell the user of content that may be this family's or another's, so that they say whose."""
        return None

    def read(self, source: Source, keys: Mapping[str, Any]) -> Iterator[Entry | Block]:
        """Stream a file's puzzles, with `keys` overriding theirs. A bad puzzle is an entry with an error."""
        if "read" not in self.code.names:
            raise Unsupported(
                f"{source.name}: a puzzle file of this family is TOML, with a line for each key"
            )
        text = source.text()
        with self.code.blamed(self.code.names["read"]):
            try:
                takes_keys = "keys" in inspect.signature(self.code.names["read"]).parameters
                read = self.code.names["read"](text, **({"keys": keys} if takes_keys else {}))
                puzzles = [read] if isinstance(read, Puzzle) else list(read)
            except PuzzleError as fault:  # in the puzzle file, not in the code
                return iter([Entry(source.name, fault)])
            if not all(isinstance(puzzle, self.puzzle) for puzzle in puzzles):
                raise PuzzleError(f"read must return a {self.puzzle.__name__}, or several")
        places = [f"{source.name}#{number}" for number in range(1, len(puzzles) + 1)]
        return (
            Entry(place if len(puzzles) > 1 else source.name, puzzle.with_keys(**keys) if keys else puzzle)
            for place, puzzle in zip(places, puzzles, strict=True)
        )

    def read_at(self, source: Source, keys: Mapping[str, Any], at: str) -> Iterator[Entry | Block]:
        """The puzzle that starts in this cell of a sheet, such as B2."""
        raise Unsupported(f"{source.name}: --at is for a sudoku in a workbook or a CSV file")

    def fill_workbook(self, source: Source | None, solved: Sequence[tuple[Entry, S]]) -> bytes | None:
        """A workbook of the solutions, in the user's own sheet if any; None has one made from `table`."""
        return None

    def to_dlx(self, puzzle: P) -> str:
        raise Unsupported(f"a {puzzle.family} puzzle cannot be written as DLX text")

    def to_link(self, puzzle: P) -> str:
        """An address that opens the puzzle in the tool that its setters use."""
        raise Unsupported(f"a {puzzle.family} puzzle cannot be written as a link; give -o FILE.toml")

    # Help for a person. Unless these are overridden, `hint`, `explain` and `generate` work from the model.

    def as_set(self, puzzle: P) -> str:
        """The line that `generate` prints: a link, if the family has links."""
        return puzzle.to_line() if type(self).to_link is Family.to_link else self.to_link(puzzle)

    def explain(self, puzzle: P, monitor: Monitor) -> Explanation:
        raise Unsupported(f"explain does not cover {puzzle.family} puzzles")

    def hint(self, puzzle: P, monitor: Monitor) -> Explanation:
        """Its field `hints` has every next step that is in some solution, and its lines show one of them.

        One that takes a third argument `progress` is given the user's own steps so far.
        """
        raise Unsupported(f"hint does not cover {puzzle.family} puzzles")

    def rate(self, puzzle: P, monitor: Monitor) -> Explanation:
        """Its field `rating` is None if the puzzle has none."""
        raise Unsupported(f"rate does not cover {puzzle.family} puzzles; it rates sudokus")

    def generate(self, random: Random, keys: Mapping[str, Any], monitor: Monitor, style: Style) -> P:
        raise Unsupported(f"the {self.name} family has no generator of its own")

    def levels(self, puzzle: P, monitor: Monitor) -> Iterator[Level]:
        raise Unsupported(f"explore is for puzzles of states and moves, and {puzzle.family} is not one")

    def state_text(self, puzzle: P, state: Any) -> str:
        return str(state)

    def _written(self, *kinds: str) -> list[str]:
        """The functions of these kinds: the one with the bare name, and then as they are written."""
        names = [
            name
            for name, value in self.code.names.items()
            if (match := METHOD_NAME.fullmatch(name)) and match[1] in kinds and callable(value)
        ]
        return sorted(names, key=lambda name: name not in kinds)

    def _drawn(self, puzzle: P, name: str, *arguments: Any) -> str | list[Board] | None:
        from puzzlelab.io.board import Board

        if not (own := _method_of(puzzle, name)):
            return None
        with self.code.blamed(own):
            if isinstance(drawn := own(*arguments), str):
                return drawn
            boards = list(drawn) if isinstance(drawn, list | tuple) else [drawn]
            if not boards or not all(isinstance(board, Board) for board in boards):
                raise PuzzleError(f"{name} returns {excerpt(drawn)}, not text, a Board or a list of them")
        return boards

    def _puzzles_from(self, function: Any, *arguments: Any) -> Iterator[P]:
        with self.code.blamed(function):
            return self._checked(function(*arguments), function)

    def _checked(self, offered: Any, source: Any) -> Iterator[P]:
        name = getattr(source, "__name__", "it")
        with self.code.blamed(source):
            if isinstance(offered, Puzzle) or not isinstance(offered, Iterable):
                raise PuzzleError(f"{name} must yield puzzles, but returns {excerpt(repr(offered))}")
            for puzzle in offered:
                if not isinstance(puzzle, self.puzzle):
                    raise PuzzleError(f"{name} yields {excerpt(puzzle)}, not a {self.puzzle.__name__}")
                yield puzzle


def search_classes(code: Code) -> list[str]:
    """The `Search` classes that the code defines. A base for others has a name that starts with _."""
    return [
        name
        for name, value in code.names.items()
        if inspect.isclass(value) and issubclass(value, Search) and code.defines(value) and name[0] != "_"
    ]


def _search_in(code: Code, name: str | None) -> type[Search[Any, Any]]:
    """A strategy file has no name for its search: it has a function `search`, or one class."""
    names = [name] if name else ["search"] if callable(code.names.get("search")) else search_classes(code)
    if len(names) != 1:
        raise PuzzleError(f"{code.path}: a strategy file defines search(puzzle), or one subclass of Search")
    if not inspect.isclass(written := code.names[names[0]]):
        return FunctionSearch.calling(code, names[0])
    if inspect.isabstract(written):
        raise PuzzleError(f"{code.path}: {names[0]} needs a method solutions(self, best)")
    return cast(type[Search[Any, Any]], written)


def _method_of(puzzle: Puzzle[Any], name: str) -> Any:
    """A key of that name is no method."""
    return getattr(puzzle, name) if hasattr(type(puzzle), name) else None

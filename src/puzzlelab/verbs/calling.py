"""What every verb shares: its checked arguments, its guard against users' code, and who watches it work."""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial, wraps
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar, Unpack, get_args, get_origin

from pydantic import ConfigDict, TypeAdapter, ValidationError

from puzzlelab.core.code import is_python_file
from puzzlelab.core.discovery import family_of, is_users
from puzzlelab.core.entries import Entry
from puzzlelab.core.keys import wanted
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Status
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.runtime.guard import guarded
from puzzlelab.runtime.jobs import raise_if_stopped
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.loading import Input, open_input, read_as, with_decisions
from puzzlelab.verbs.options import Described, Option, limits_of
from puzzlelab.verbs.puzzle_files import puzzle_from

A = ParamSpec("A")
R = TypeVar("R")


class Observer:
    """Hears of a verb's work as it goes. The command line prints what it hears; this one keeps quiet."""

    shows_reports = False
    """If so, a verb takes a file of many puzzles, and goes on past a bad one or a limit."""

    def opened(self, puzzles: Input) -> None:
        pass

    def progress(self, text: str, share: float | None = None) -> None:
        pass

    def found_so_far(self, monitor: Monitor) -> None:
        known = monitor.note if monitor.note and not monitor.found else f"{monitor.found:,} solutions so far"
        self.progress(known, monitor.share_done)

    def following(
        self, puzzle: Puzzle[Any], question: Question, settings: Settings
    ) -> AbstractContextManager[Settings]:
        """The settings for one run of `solve` or `count`, with whatever shows its progress."""
        return nullcontext(settings)

    def stream(self, puzzle: Puzzle[Any], question: Question) -> Callable[[str], None] | None:
        """What takes each solution as it is found, in place of the result."""
        return None

    def report(self, place: str | None, report: Any) -> None:
        pass

    def remark(self, text: str) -> None:
        pass

    def bad_entry(self, error: PuzzleError) -> None:
        raise error

    def readable(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            if isinstance(entry.content, PuzzleError):
                self.bad_entry(PuzzleError(f"{entry.place}: {entry.content}"))
            else:
                yield entry

    def entries(self, puzzles: Input, verb: str) -> Iterator[Entry]:
        return map(
            self._noted, self.readable(puzzles.entries() if self.shows_reports else [puzzles.only(verb)])
        )

    def _noted(self, entry: Entry) -> Entry:
        if note := family_of(entry.puzzle).note(entry.puzzle):
            self.remark(f"{entry.place}: {note}")
        return entry

    def ended(self, status: Status | None, description: str | None = None) -> None:
        """Ctrl-C must also stop the caller's own loop. A limit raises where there is nothing to return."""
        if status == "interrupted" or (description and not self.shows_reports):
            raise_if_stopped(status, description or "")


QUIET = Observer()


def open_puzzles(puzzle: Described, options: Mapping[str, Any]) -> Input:
    keys, file = options.get("keys") or {}, options.get("file")
    if isinstance(puzzle, type) and issubclass(puzzle, Puzzle):
        if file:
            return open_input(puzzle, keys, str(file), limits_of(options), read_as(options))
        puzzle, keys = puzzle(**keys), {}
    if isinstance(puzzle, Puzzle):
        puzzle = with_decisions(puzzle.with_keys(**keys) if keys else puzzle, options.get("decisions"))
        return Input.of(Entry(puzzle.family, puzzle))
    if not isinstance(puzzle, str | Path):
        raise PuzzleError(f"a puzzle is a Puzzle, a name or a file, not this {type(puzzle).__name__}")
    return open_input(str(puzzle), keys, file and str(file), limits_of(options), read_as(options))


def files_read(puzzle: Described, puzzles: Input | None, options: Mapping[str, Any]) -> list[Any]:
    """What an output must not overwrite."""
    given = [
        puzzle,
        *(options.get(name) for name in ("file", "data", "model", "strategy", "checkpoint", "answers")),
    ]
    names = [each for value in given for each in (value if isinstance(value, list | tuple) else [value])]
    return [puzzles and puzzles.path, *(name for name in names if isinstance(name, str | Path))]


def verb(function: Callable[A, R]) -> Callable[A, R]:
    """Make a verb public. The command line has parsed and guarded already, and calls `__wrapped__`."""
    signature = _spelled_out(inspect.signature(function))

    @wraps(function)
    def public(*arguments: Any, **options: Any) -> Any:
        call = signature.bind(*arguments, **options)
        for name, value in call.arguments.items():
            if signature.parameters[name].kind is not inspect.Parameter.VAR_KEYWORD:
                call.arguments[name] = _checked(name, signature.parameters[name].annotation, value)
        if any(_brings_code(value) for name, value in call.arguments.items() if name != "solver"):
            return guarded(partial(_call, public, *call.args, **call.kwargs))
        return function(*call.args, **call.kwargs)

    public.__signature__ = signature  # type: ignore[attr-defined]
    return public


def _call(public: Any, /, *arguments: Any, **options: Any) -> Any:
    return public.__wrapped__(*arguments, **options)


def option_of(annotation: Any) -> Option | None:
    return next((each for each in getattr(annotation, "__metadata__", ()) if isinstance(each, Option)), None)


def _spelled_out(signature: inspect.Signature) -> inspect.Signature:
    """With each member of `**options` as an argument of its own, and without the observer."""
    parameters = []
    for parameter in signature.parameters.values():
        if get_origin(parameter.annotation) is Unpack:
            for name, annotation in get_args(parameter.annotation)[0].__annotations__.items():
                default = option.default if (option := option_of(annotation)) else None
                parameters.append(
                    inspect.Parameter(name, parameter.KEYWORD_ONLY, default=default, annotation=annotation)
                )
        elif parameter.name != "observer":
            parameters.append(parameter)
    return signature.replace(parameters=parameters)


def _checked(name: str, annotation: Any, value: Any) -> Any:
    """NumPy's numbers and any path-like object arrive as the plain `int`, `float`, `bool` or `Path`."""
    if name in ("puzzle", "family", "name"):  # pydantic would build a puzzle anew
        value = puzzle_from(value) if name == "puzzle" else value
        if not isinstance(value, Puzzle | type | str | os.PathLike | None):
            raise PuzzleError(
                f"{name} must be a Puzzle, its class, a name or a file, not this {type(value).__name__}"
            )
        return Path(value) if isinstance(value, os.PathLike) else value
    plain = Path(value) if isinstance(value, os.PathLike) else value
    plain = plain.tolist() if hasattr(plain, "tolist") else plain
    try:
        _validator(get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation)(plain)
    except ValidationError as error:
        raise PuzzleError(f"{name} must be {wanted(error)}, not {excerpt(repr(value))[1:-1]}") from None
    return plain


@cache
def _validator(annotation: Any) -> Callable[[Any], Any]:
    return TypeAdapter(
        annotation, config=ConfigDict(strict=True, arbitrary_types_allowed=True)
    ).validate_python


def _brings_code(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_brings_code, value))
    if isinstance(value, str | Path):
        return is_python_file(value)
    puzzle_class = value if isinstance(value, type) else type(value)
    return issubclass(puzzle_class, Puzzle) and is_users(puzzle_class)

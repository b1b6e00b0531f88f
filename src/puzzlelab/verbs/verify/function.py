"""A solver that is a Python function: it takes the line that a program reads, and returns its output."""

import io
import json
import marshal
import pickle
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import cloudpickle

from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.solutions import frozen
from puzzlelab.errors import BrokenRule, Crash, PuzzleError
from puzzlelab.runtime.worker import Worker, can_fork
from puzzlelab.verbs.verify.protocol import Conventions, Guard, Mishap, Output, Prints, flood
from puzzlelab.verbs.verify.reference import read_solution

_FRAMES_SHOWN = 3
_BYTES_TO_HOLD_A_LINE = 16
_LOADING_SECONDS = 300.0
_CACHED_FUNCTION = type(cache(len))


class Function:
    """It runs in a worker process, which is kept from one puzzle to the next unless it has to be killed."""

    def __init__(self, function: Callable[[str], object]) -> None:
        self.function = function
        self._worker: Worker | None = None

    def run(
        self, puzzles: Sequence[Puzzle[Any]], conventions: Conventions, seconds: float, most_bytes: int
    ) -> Output:
        text = "\n".join(map(conventions.written, puzzles))
        worker = self._worker or self._start(puzzles[0])
        with Guard(worker.pid, worker.kill, seconds) as guard:
            try:
                output = worker.call(_call, text, puzzles[0], conventions.prints, most_bytes)
            except Crash as lost:
                ending = str(lost).replace("the worker process", "its process")
                output = Output(mishap=Mishap("crash", ending, ending))
                self.close()
        if guard.mishap:
            self.close()
            return Output(mishap=guard.mishap)
        return output

    def close(self) -> None:
        if self._worker:
            self._worker.kill()
        self._worker = None

    def _start(self, puzzle: Puzzle[Any]) -> Worker:
        """The puzzle goes along so that its family's imports are not on the solver's clock."""
        worker = self._worker = Worker()
        call = partial(worker.call, seconds=_LOADING_SECONDS)
        try:
            if can_fork():  # which inherits the function as it is
                call(_keep, self.function)
                return worker
            try:
                call(_load, _packed(self.function), _plain_globals(self.function), puzzle)
            except (ImportError, AttributeError):  # its module has no name that finds it again
                call(_load, _packed_by_value(self.function), {}, puzzle)
        except Exception as error:
            self.close()
            raise PuzzleError(
                f"the solver cannot be sent to a worker process ({type(error).__name__}: {error}); "
                "define it at the top of a module, make such objects inside it, or test it as a command"
            ) from None
        return worker


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """A function under `functools.cache` would go by name, which finds nothing in a notebook."""
        if isinstance(value, _CACHED_FUNCTION) and (
            value.__module__ in ("__main__", *cloudpickle.list_registry_pickle_by_value())
            or "<" in value.__qualname__
        ):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _packed(function: Callable[[str], object]) -> bytes:
    stream = io.BytesIO()
    _Pickler(stream).dump(function)
    return stream.getvalue()


def _packed_by_value(function: Callable[[str], object]) -> bytes:
    module = sys.modules[function.__module__]
    cloudpickle.register_pickle_by_value(module)
    try:
        return _packed(function)
    finally:
        cloudpickle.unregister_pickle_by_value(module)


def _plain_globals(function: Callable[[str], object]) -> dict[str, Any]:
    """The worker imports the function's module afresh, and would miss a setting like `solver.LIMIT = 5`."""
    names: dict[str, Any] = getattr(function, "__globals__", {})
    if names.get("__name__") == "__main__":  # its functions take their variables along
        return {}
    plain = {}
    for name, value in names.items():
        with suppress(ValueError):  # marshal takes only numbers, texts and their containers
            if not name.startswith("__") and type(marshal.loads(marshal.dumps(value))) is type(value):
                plain[name] = value
    return plain


# In the worker

_loaded: list[Callable[[str], object]] = []


def _keep(function: Callable[[str], object]) -> None:
    _loaded[:] = [function]


def _load(packed: bytes, settings: dict[str, Any], puzzle: Puzzle[Any]) -> None:
    _loaded[:] = [function := pickle.loads(packed)]
    names = getattr(function, "__globals__", {})
    for name in settings.keys() & names.keys():
        with suppress(ValueError):  # NumPy cannot say whether a list of arrays is equal
            if names[name] != settings[name]:
                names[name] = settings[name]


def _call(text: str, puzzle: Puzzle[Any], prints: Prints, most_bytes: int) -> Output:
    start = time.perf_counter()
    try:
        output = _collect(_texts(_loaded[0](text), puzzle, prints), most_bytes)
    except BaseException as error:
        name = type(error).__name__
        frames = traceback.extract_tb(error.__traceback__)
        own_frames = [frame for frame in frames if frame.filename != __file__][-_FRAMES_SHOWN:]
        message = f"it raised {name}: {error}".removesuffix(": ")
        output = Output(mishap=Mishap("crash", message, name, "".join(traceback.format_list(own_frames))))
    with suppress(OSError, ValueError):
        sys.stdout.flush()  # the process is killed at the end, with whatever it has not written
    return replace(output, seconds=time.perf_counter() - start)


def _texts(value: object, puzzle: Puzzle[Any], prints: Prints) -> Iterator[str]:
    value = _plain(value)
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        yield "" if value is None else _text(value, puzzle)
    elif prints == "one" and isinstance(value, list) and _is_one_solution(value, puzzle):
        yield _text(value, puzzle)
    else:
        yield from (_text(item, puzzle) for item in value)


def _is_one_solution(items: list[object], puzzle: Puzzle[Any]) -> bool:
    """A list may be a solution's parts, or several solutions. A reading that is legal settles which."""
    for reading, is_one in [(items, True), *((item, False) for item in items[:1])]:
        with suppress(BrokenRule):
            if read_solution(puzzle, _text(reading, puzzle)) is not None:
                return is_one
    return bool(items) and not any(isinstance(item, str) and len(item) > 2 for item in items)


def _plain(value: object) -> object:
    if isinstance(value, tuple | set | frozenset | range):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else value  # NumPy's arrays and numbers


def _text(value: object, puzzle: Puzzle[Any]) -> str:
    value = _plain(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list) and not puzzle.reads_own_text():
        return json.dumps(frozen(value), default=str)
    return " ".join(map(_part, value)) or "()" if isinstance(value, list) else str(value)


def _part(value: object) -> str:
    value = _plain(value)
    return f"({','.join(map(_part, value))})" if isinstance(value, list) else str(value)


def _collect(texts: Iterator[str], most_bytes: int) -> Output:
    lines: list[str] = []
    size = 0
    for text in texts:
        size += max(len(text), _BYTES_TO_HOLD_A_LINE)
        if size > most_bytes:
            return Output(mishap=flood(most_bytes, "its result"))
        lines += text.splitlines()
    return Output(lines)

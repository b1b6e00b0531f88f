"""A solver that is a Python function: it takes the line that a program reads, and returns its output."""

import json
import marshal
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.solutions import frozen
from puzzlelab.errors import BrokenRule, Crash, PuzzleError
from puzzlelab.runtime.worker import Overran, Worker, can_fork
from puzzlelab.verbs.verify.printed import read_solution
from puzzlelab.verbs.verify.protocol import (
    Conventions,
    Mishap,
    Output,
    Prints,
    flood,
    hang,
    out_of_memory,
    watch_memory,
)

_FRAMES_SHOWN = 3
_BYTES_TO_HOLD_A_LINE = 16
_LOADING_SECONDS = 300.0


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
        try:
            arguments = text, puzzles[0], conventions.prints, most_bytes
            return worker.call(_call, *arguments, seconds=seconds, on_wait=lambda: watch_memory(worker.pid))
        except Crash as lost:
            ending = str(lost).replace("the worker process", "its process")
            mishap = Mishap("crash", ending, ending)
        except Overran:
            mishap = hang(seconds)
        except MemoryError:
            mishap = out_of_memory()
        self.close()
        return Output(mishap=mishap)

    def close(self) -> None:
        if self._worker:
            self._worker.kill()
        self._worker = None

    def _start(self, puzzle: Puzzle[Any]) -> Worker:
        """The puzzle goes along so that its family's imports are not on the solver's clock."""
        worker = self._worker = Worker()
        try:
            settings = {} if can_fork() else _plain_globals(self.function)  # a fork inherits them as they are
            worker.call(_load, self.function, settings, puzzle, seconds=_LOADING_SECONDS)
        except Exception as error:
            self.close()
            raise PuzzleError(
                f"the solver cannot be sent to a worker process ({type(error).__name__}: {error}); "
                "define it at the top of a module, make such objects inside it, or test it as a command"
            ) from None
        return worker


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


def _load(function: Callable[[str], object], settings: dict[str, Any], puzzle: Puzzle[Any]) -> None:
    _loaded[:] = [function]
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

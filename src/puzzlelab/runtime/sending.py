"""Pickling work for another process, which may have none of the user's files."""

import io
import sys
import time
from functools import cache, lru_cache, reduce
from types import FunctionType
from typing import Any

import cloudpickle

from puzzlelab.core.code import SourceFile, source_file_of
from puzzlelab.core.discovery import attach_functions
from puzzlelab.core.puzzle import Puzzle

_CACHED_FUNCTION = type(cache(len))

_shared: dict[int, tuple[type, float]] = {}
"""The puzzle classes that forks have inherited, by address, and since when."""


def share_classes() -> None:
    """Call it before a fork. Both processes can then name any puzzle class, even a notebook's, by address."""
    now, classes = time.monotonic(), Puzzle.__subclasses__()
    for each in classes:
        _shared.setdefault(id(each), (each, now))
        classes += each.__subclasses__()


def pickled(value: Any, forked_at: float | None = None) -> bytes:
    """What `pickle.loads` reads. Definitions from a notebook go by value, unless a fork has them already."""
    stream = io.BytesIO()
    _Pickler(stream, forked_at).dump(value)
    return stream.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, stream: io.BytesIO, forked_at: float | None) -> None:
        super().__init__(stream)
        self._forked_at = forked_at

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED_FUNCTION) and not _has_a_lasting_name(value):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if not isinstance(value, type | FunctionType):
            return NotImplemented
        if self._forked_at and id(value) in _shared and _shared[id(value)][1] <= self._forked_at:
            return _inherited, (id(value),)
        if "<" not in value.__qualname__ and (file := source_file_of(value)):
            return _look_up, (file, value.__qualname__)  # the file's text, and the name there
        if isinstance(value, type) and issubclass(value, Puzzle):
            attach_functions(value)
        module = sys.modules.get(value.__module__)
        if self._forked_at or module is None or _can_be_imported(module.__name__.partition(".")[0]):
            return super().reducer_override(value)
        cloudpickle.register_pickle_by_value(module)
        try:
            return super().reducer_override(value)
        finally:
            cloudpickle.unregister_pickle_by_value(module)


@cache
def _can_be_imported(name: str) -> bool:
    """A module that was loaded from its path, as pytest may load a test, is unknown to a new Python."""
    return name == "__main__" or any(finder.find_spec(name, None) for finder in sys.meta_path)


def _has_a_lasting_name(function: Any) -> bool:
    """cloudpickle sends a function under `functools.cache` by name, which finds nothing in a notebook."""
    package = function.__module__.partition(".")[0]
    return package != "__main__" and "<" not in function.__qualname__ and _can_be_imported(package)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _inherited(address: int) -> type:
    return _shared[address][0]


def _look_up(file: SourceFile, name: str) -> Any:
    return reduce(getattr, name.split("."), file.module)

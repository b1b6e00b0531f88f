"""The functions that go with a `Puzzle` subclass in a running program: a notebook, a script or a module.

One namespace may hold several families, each with a function called `search`. So a class keeps the
functions that were its own when it was last used, and these travel to a worker with it.
"""

import hashlib
import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from puzzlelab.core.code import Code, known_paths
from puzzlelab.core.puzzle import Puzzle

METHOD_NAME = re.compile(r"(search|cpsat|cnf)(_\w+)?")
_OTHER_NAMES = ("cases", "parts", "read")
_KEPT = "__family_functions__"
_HELPERS = "__family_helpers__"

PuzzleClass = type[Puzzle[Any]]


@dataclass(frozen=True)
class LiveCode(Code):
    puzzle_class: PuzzleClass
    functions: tuple[tuple[str, Any], ...]
    is_builtin = False

    @property
    def path(self) -> str:  # type: ignore[override]
        return self.puzzle_class.__name__

    @property
    def names(self) -> Mapping[str, Any]:
        known_paths.update(function.__code__.co_filename for function in self._written)
        return dict(self.functions)

    @property
    def fingerprint(self) -> str:
        parts = (part for function in self.reached() for part in _instructions(function.__code__))
        return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:16]

    @property
    def text(self) -> str:
        sources = []
        for function in self.reached():
            with suppress(OSError):
                sources.append(inspect.cleandoc("\n" + inspect.getsource(function)))
        return "\n\n\n".join(sources) + "\n"

    @property
    def _written(self) -> list[FunctionType]:
        return [*_methods_of(self.puzzle_class), *(f for _, f in self.functions if inspect.isfunction(f))]

    def reached(self) -> list[FunctionType]:
        """The functions, and the helpers beside them that they name."""
        reached = self._written
        for function in reached:
            for part in _instructions(function.__code__):
                helper = function.__globals__.get(part) if isinstance(part, str) else None
                is_beside = inspect.isfunction(helper) and helper.__module__ == function.__module__
                if is_beside and helper not in reached:
                    reached.append(helper)  # type: ignore[arg-type]
        return reached


def live_code_of(puzzle_class: PuzzleClass) -> LiveCode:
    namespace = dict(getattr(sys.modules.get(puzzle_class.__module__), "__dict__", {}))
    functions = dict(vars(puzzle_class).get(_KEPT, {}))
    if namespace.get(puzzle_class.__name__) is puzzle_class:  # not so in a worker, or once it is defined anew
        classes = [
            value
            for name, value in namespace.items()
            if inspect.isclass(value)
            and issubclass(value, Puzzle)
            and (value.__module__, value.__name__) == (puzzle_class.__module__, name)
        ]
        current = {
            name: value
            for name, value in namespace.items()
            if (METHOD_NAME.fullmatch(name) or name in _OTHER_NAMES)
            and getattr(value, "__module__", None) == puzzle_class.__module__
            and callable(value)
            and _owner(value, classes) is puzzle_class
        }
        displaced = {name: f for name, f in functions.items() if name not in current and len(classes) > 1}
        functions = _as_they_were(displaced, vars(puzzle_class).get(_HELPERS, {}), namespace) | current
        reached = LiveCode(puzzle_class, tuple(current.items())).reached()
        setattr(puzzle_class, _KEPT, functions)
        setattr(puzzle_class, _HELPERS, {f.__name__: f for f in reached if namespace.get(f.__name__) is f})
    methods = {name: getattr(puzzle_class, name) for name in dir(puzzle_class) if METHOD_NAME.fullmatch(name)}
    return LiveCode(puzzle_class, tuple((functions | methods).items()))


def _as_they_were(
    functions: dict[str, Any], helpers: dict[str, FunctionType], namespace: dict[str, Any]
) -> dict[str, Any]:
    """Copies that still call one another, though their names now stand for another family's functions."""
    scope = dict(namespace)
    for name, old in helpers.items():
        scope[name] = FunctionType(old.__code__, scope, name, old.__defaults__, old.__closure__)
        scope[name].__kwdefaults__ = old.__kwdefaults__
    return {name: scope[name] if helpers.get(name) is f else f for name, f in functions.items()}


def _owner(function: Any, classes: list[PuzzleClass]) -> PuzzleClass:
    """The class that its annotation names, or stands above it in its cell, or used it, or else the latest."""
    function = inspect.unwrap(function)
    annotations = [
        getattr(each, "__name__", each) for each in getattr(function, "__annotations__", {}).values()
    ]
    named = [each for each in classes if each.__name__ in annotations[:1]]
    code = getattr(function, "__code__", None)
    starts = {
        method.__code__.co_firstlineno: each
        for each in classes
        for method in _methods_of(each)
        if code and method.__code__.co_filename == code.co_filename
    }
    above = [starts[line] for line in sorted(starts) if code and line < code.co_firstlineno]
    users = [each for each in classes if function in vars(each).get(_KEPT, {}).values()]
    return (named or above or list(starts.values()) or users or classes)[-1]


def _methods_of(puzzle_class: PuzzleClass) -> list[FunctionType]:
    members = (getattr(member, "fget", member) for member in list(vars(puzzle_class).values()))
    return [
        each for each in members if inspect.isfunction(each) and each.__module__ == puzzle_class.__module__
    ]


def _instructions(code: CodeType) -> Iterator[object]:
    """What the code does, without the file name and line numbers, which differ from session to session."""
    yield code.co_code
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
        else:
            yield (sorted(map(repr, constant)) if isinstance(constant, frozenset) else [constant])

"""From a `Puzzle` class or a Python file to its `Family`, or to what is wrong with it."""

import hashlib
import inspect
import pkgutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from types import CodeType, FunctionType
from typing import Any, get_args

from puzzlelab.core.code import Code, SourceFile, known_paths, source_file_of
from puzzlelab.core.extension import Extension
from puzzlelab.core.family import METHOD_NAME, Family
from puzzlelab.core.method import Search
from puzzlelab.core.puzzle import Goal, Puzzle
from puzzlelab.errors import PuzzleError

PuzzleClass = type[Puzzle[Any]]

_OTHER_FUNCTIONS = ("cases", "hard_cases", "parts", "read")
_SETTINGS = ("HANDLES", "ANSWERS", "TRUSTED")
_ATTACHED = "__family_names__"
_ARGUMENTS = {"search": "puzzle", "cpsat": "puzzle, model", "cnf": "puzzle, formula"}
_METHODS = {
    **dict.fromkeys(("check", "score", "draw", "format_solution"), "self, solution"),
    **dict.fromkeys(("symmetries", "rotational_symmetries", "draw_unsolved", "obstacle", "simpler"), "self"),
    "parse_solution": "self, text",
    "remainder": "self, solution, share, random",
}


def family_of(puzzle: Puzzle[Any] | PuzzleClass) -> Family[Any, Any]:
    puzzle_class = puzzle if isinstance(puzzle, type) else type(puzzle)
    if puzzle_class in _fixed:
        return _fixed[puzzle_class]
    if file := source_file_of(puzzle_class):
        return family_in(file)
    family = _family(puzzle_class, code := ModuleCode(puzzle_class))
    if code.is_shipped:  # a notebook's functions may be defined anew at any time
        _fixed[puzzle_class] = family
    return family


_fixed: dict[PuzzleClass, Family[Any, Any]] = {}


@cache
def family_in(file: SourceFile) -> Family[Any, Any]:
    classes = puzzle_classes(file.names, file.module.__name__)
    if len(classes) != 1:
        found = " and ".join(each.__name__ for each in classes)
        found = found or "none; a model or a search goes after --model or --strategy"
        raise PuzzleError(
            f"{file.path}: a family's file has one subclass of puzzlelab.Puzzle, and this has {found}"
        )
    for name, method in _methods_that_solve(classes[0]).items():
        vars(file.module).setdefault(name, method)
    return _family(classes[0], file)


def puzzle_classes(names: Mapping[str, Any], module: str) -> list[PuzzleClass]:
    """Those that the module defines, apart from the bases of others."""
    defined = [
        value
        for name, value in list(names.items())
        if inspect.isclass(value) and issubclass(value, Puzzle)
        if (value.__module__, value.__name__) == (module, name) and "[" not in name
    ]
    return [each for each in defined if not any(each in other.__mro__[1:] for other in defined)]


def _family(puzzle_class: PuzzleClass, code: Code) -> Family[Any, Any]:
    kinds = [
        value
        for value in code.names.values()
        if inspect.isclass(value) and issubclass(value, Family) and code.defines(value)
    ]
    # A base from elsewhere that has no family's parts of its own, such as `Puzzle` itself, is only a base.
    parents = (base for base in puzzle_class.__mro__[1:] if _has_a_family(base, puzzle_class))
    family: Family[Any, Any]
    parent, base = None if kinds else next(parents, None), _base_of(puzzle_class)
    if parent and not (code.names.keys() - {"__doc__"} or _changes_the_rules(puzzle_class, parent)):
        return family_of(parent)
    if parent and not (base.follows_moves and puzzle_class.check is getattr(parent, "check", None)):
        family = Extension(puzzle_class, code, family_of(parent))
    else:
        family = (kinds[-1] if kinds else base)(puzzle_class, code)
    if not code.is_trusted:
        _require_a_whole_class(puzzle_class, code)
        _require_signatures(puzzle_class, code)
        if not (family.strategies or family.models):
            raise PuzzleError(
                f"{code.path}: nothing solves {puzzle_class.__name__}; "
                "write search(puzzle), cpsat(puzzle, model) or cnf(puzzle, formula) beside it"
            )
    return family


def _base_of(puzzle_class: PuzzleClass) -> Any:
    return pkgutil.resolve_name(puzzle_class.family_base) if puzzle_class.family_base else Family


def _changes_the_rules(child: PuzzleClass, parent: PuzzleClass) -> bool:
    """Whether it has a key, a validator or a method of the contract that the parent lacks."""
    members = {name for name in [*vars(Puzzle), *_METHODS] if not name.startswith(("_", "model_"))}
    own = [each for each in child.__mro__ if each not in parent.__mro__]
    ours, theirs = (
        {*each.__pydantic_decorators__.field_validators, *each.__pydantic_decorators__.model_validators}
        for each in (child, parent)
    )
    members -= {"plain_keys"}
    if _base_of(child).follows_moves:  # any method may be a part of its moves
        members |= {name for name in dir(parent) if inspect.isfunction(getattr(parent, name, None))}
    return ours != theirs or any(each.__annotations__ or vars(each).keys() & members for each in own)


def _has_a_family(base: type, child: PuzzleClass) -> bool:
    if not issubclass(base, Puzzle) or inspect.isabstract(base) or "[" in base.__name__:
        return False
    if base.__module__ == child.__module__:
        return False
    with suppress(PuzzleError):
        return bool(family_of(base))
    return False


@dataclass(frozen=True)
class ModuleCode(Code):
    """What belongs to a class in an imported module, a script or a notebook.

    That is a method of the class, a function whose first argument is annotated with it, or any function if
    the module has no other puzzle class.
    """

    puzzle_class: PuzzleClass

    @property
    def _module(self) -> str:
        return vars(self.puzzle_class).get("family_module") or self.puzzle_class.__module__

    @property
    def is_shipped(self) -> bool:  # type: ignore[override]
        return self._module.startswith("puzzlelab.")

    @property
    def path(self) -> str:  # type: ignore[override]
        return str(import_module(self._module).__file__) if self.is_shipped else self.puzzle_class.__name__

    @cached_property
    def names(self) -> Mapping[str, Any]:
        is_apart = self._module != self.puzzle_class.__module__
        module = import_module(self._module) if is_apart else sys.modules.get(self._module)
        namespace = dict(getattr(module, "__dict__", {}))
        if is_apart or self.is_shipped:
            return namespace | _methods_that_solve(self.puzzle_class)
        if namespace.get(self.puzzle_class.__name__) is self.puzzle_class:
            names = self._own(namespace)
        else:  # in a worker, or once the class is defined anew
            names = vars(self.puzzle_class).get(_ATTACHED, {})
        names = names | _methods_that_solve(self.puzzle_class)
        known_paths.update(function.__code__.co_filename for function in self._functions(names))
        return names

    def __getstate__(self) -> dict[str, Any]:
        return {"puzzle_class": self.puzzle_class}

    def defines(self, value: Any) -> bool:
        return bool(value.__module__ == self._module)

    @property
    def fingerprint(self) -> str | None:
        if self.is_shipped:
            return None
        parts = (part for function in self._reached() for part in _instructions(function.__code__))
        return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:16]

    @property
    def text(self) -> str:
        if self.is_shipped:
            return inspect.getsource(sys.modules[self._module])
        sources = []
        for function in self._reached():
            with suppress(OSError):
                sources.append(inspect.cleandoc("\n" + inspect.getsource(function)))
        return "\n\n\n".join(sources) + "\n"

    def _own(self, namespace: Mapping[str, Any]) -> dict[str, Any]:
        classes = {each.__name__ for each in puzzle_classes(namespace, self._module)}
        classes.add(own := self.puzzle_class.__name__)
        names = {name: namespace[name] for name in _SETTINGS if name in namespace and len(classes) == 1}
        for name, value in namespace.items():
            is_class = inspect.isclass(value) and issubclass(value, Search | Family)
            is_function = callable(value) and (METHOD_NAME.fullmatch(name) or name in _OTHER_FUNCTIONS)
            if not (is_class or is_function) or getattr(value, "__module__", None) != self._module:
                continue
            owners = [each for each in classes if each in _annotated_with(value)] or sorted(classes)
            if owners == [own]:
                names[name] = value
            elif own in owners and not _methods_that_solve(self.puzzle_class):
                raise PuzzleError(
                    f"{name} may belong to {' or '.join(owners)}; annotate it, as in search(puzzle: {own}), "
                    "or make the searches and models methods of their classes"
                )
        return names

    def _functions(self, names: Mapping[str, Any]) -> list[FunctionType]:
        classes = [self.puzzle_class, *filter(inspect.isclass, names.values())]
        members = [
            getattr(member, "fget", member) for each in classes for member in list(vars(each).values())
        ]
        methods = [each for each in members if inspect.isfunction(each) and each.__module__ == self._module]
        return [*methods, *filter(inspect.isfunction, names.values())]

    def _reached(self) -> list[FunctionType]:
        """The functions, and the helpers beside them that they name."""
        reached = self._functions(self.names)
        for function in reached:
            for part in _instructions(function.__code__):
                helper = function.__globals__.get(part) if isinstance(part, str) else None
                is_beside = inspect.isfunction(helper) and helper.__module__ == function.__module__
                if is_beside and helper not in reached:
                    reached.append(helper)  # type: ignore[arg-type]
        return reached


def is_users(puzzle_class: PuzzleClass) -> bool:
    return not ModuleCode(puzzle_class).is_shipped


def attach_functions(puzzle_class: PuzzleClass) -> None:
    """Have a notebook's class carry its functions, so that they travel to a worker with it."""
    if not (code := ModuleCode(puzzle_class)).is_shipped:
        with suppress(PuzzleError):
            setattr(puzzle_class, _ATTACHED, dict(code.names))


def _annotated_with(value: Any) -> list[str]:
    """The names in a function's first annotation, which for `cases` is the result's; or in `Search[...]`."""
    if inspect.isclass(value):
        pending = list(getattr(value, "__orig_bases__", ()))
    else:
        annotations = getattr(inspect.unwrap(value), "__annotations__", {})
        pending = [*list(annotations.values())[:1], annotations.get("return")]
    for each in pending:
        pending += get_args(each)
    words = (each if isinstance(each, str) else getattr(each, "__name__", "") for each in pending)
    return [name for word in words for name in word.replace("[", " ").replace("]", " ").split()]


def _methods_that_solve(puzzle_class: PuzzleClass) -> dict[str, Any]:
    """Those of a family that it extends are left out, since they do not know its rules."""
    own = [each for each in puzzle_class.__mro__ if not _has_a_family(each, puzzle_class)]
    names = sorted({name for each in own for name in vars(each) if METHOD_NAME.fullmatch(name)})
    return {name: getattr(puzzle_class, name) for name in names}


def _instructions(code: CodeType) -> Iterator[object]:
    """What the code does, without the file name and line numbers, which differ in each notebook."""
    yield code.co_code
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
        else:
            yield (sorted(map(repr, constant)) if isinstance(constant, frozenset) else [constant])


def _require_a_whole_class(puzzle_class: PuzzleClass, code: Code) -> None:
    name = puzzle_class.__name__
    if "check" in puzzle_class.__abstractmethods__:
        raise PuzzleError(
            f"{code.path}: {name} needs a method check(self, solution), "
            "which raises BrokenRule unless the solution is legal"
        )
    if missing := sorted(puzzle_class.__abstractmethods__):
        methods = "methods" if len(missing) > 1 else "method"
        raise PuzzleError(f"{code.path}: {name} needs the {methods} {', '.join(missing)}")
    with code.blamed():
        puzzle_class.model_rebuild()  # a bad annotation shows now, with the file's name
    goal: Any = inspect.getattr_static(puzzle_class, "goal")
    if goal is vars(Puzzle)["goal"]:
        if isinstance(code.names.get("goal"), Goal):  # passed over, it would let every solution count
            raise PuzzleError(f"{code.path}: goal and score belong inside the class {name}")
    elif inspect.isfunction(goal):
        raise PuzzleError(f"{code.place_of(goal)}: goal should be a Goal or a @property, not a method")
    elif isinstance(goal, Goal) and puzzle_class.score is Puzzle.score:
        raise PuzzleError(f"{code.path}: {name} has a goal, so it needs a method score(self, solution)")


def _require_signatures(puzzle_class: PuzzleClass, code: Code) -> None:
    """A wrong one would otherwise fail in our code, far from the user's line, or be passed over."""
    for name, arguments in _METHODS.items():
        member = inspect.getattr_static(puzzle_class, name, None)
        if isinstance(member, property) or (inspect.isfunction(member) and not _takes(member, arguments)):
            place = code.place_of(getattr(member, "fget", member))
            raise PuzzleError(f"{place}: it should be a method {name}({arguments})")
    for base in puzzle_class.__mro__[1:]:
        for name in getattr(base, "__abstractmethods__", ()):
            if isinstance(getattr(base, name), property):
                continue
            arguments = ", ".join(inspect.signature(getattr(base, name)).parameters)
            member = inspect.getattr_static(puzzle_class, name)
            if not callable(member) or (inspect.isfunction(member) and not _takes(member, arguments)):
                place = code.place_of(getattr(member, "fget", member))
                raise PuzzleError(f"{place}: it should be a method {name}({arguments})")
    for name, value in code.names.items():
        match = METHOD_NAME.fullmatch(name)
        if match and callable(value) and not _takes(value, arguments := _ARGUMENTS[match[1]]):
            advice = f"if it is only a helper, call it _{name}"
            advice = advice if match[2] else "give any other argument a default, as in part=None"
            raise PuzzleError(f"{code.place_of(value)}: it should be {name}({arguments}); {advice}")


def _takes(function: Any, arguments: str) -> bool:
    try:
        signature = inspect.signature(function)
        signature.bind(*arguments.split(), **({"stage": 0} if "stage" in signature.parameters else {}))
    except (TypeError, ValueError):
        return False
    return True


def _svg(puzzle: Puzzle[Any]) -> str:
    return family_of(puzzle).picture_unsolved(puzzle).to_svg()


Puzzle._repr_svg_ = _svg  # type: ignore[attr-defined]  # for Jupyter; only the family can draw a puzzle

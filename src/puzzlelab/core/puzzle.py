"""The rules of a puzzle: its keys, the text of a solution, and the checker."""

import json
import re
from abc import abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from inspect import isabstract
from random import Random
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from puzzlelab.core.keys import complaint, read_typed_keys
from puzzlelab.core.solutions import from_json_text, to_json_text
from puzzlelab.errors import PuzzleError, Unsupported, unknown

S = TypeVar("S", bound=Hashable)
"""A solution. Equal solutions are equal values, so that sets of them can be compared."""
P = TypeVar("P", bound="Puzzle[Any]")


@dataclass(frozen=True)
class Goal:
    """What a puzzle optimises, such as the fewest `moves`. Then only optimal solutions count."""

    unit: str
    maximise: bool = False


class Group(tuple[Callable[[Any], Any], ...]):
    """Symmetries that are a whole group, with the identity. That is quicker than generators."""


class Puzzle(BaseModel, Generic[S]):
    """One puzzle. A subclass's fields are its keys, on the command line, in TOML and in Python.

    Only `check` is required. docs/own-puzzles.md has the optional methods.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, ignored_types=(Goal,))

    family: ClassVar[str]
    """By default the name of the class: `MagicSquare` is `magic-square`."""
    expects_unique: ClassVar[bool] = False
    """Whether a second solution is a flaw that `solve` should look for."""
    plain_keys: ClassVar[frozenset[str] | None] = None
    """The keys that every method understands; None stands for all. Using any other key is a feature."""
    assumed_features: ClassVar[frozenset[str]] = frozenset()
    """What a model or strategy file handles if it has no `HANDLES`. It never grows: old files rely on it."""
    family_module: ClassVar[str]
    """The module with the family's searches and models, if that is not the class's own."""
    family_base: ClassVar[str | None] = None
    """A subclass of `Family`, as "module:Class", for the subclasses whose files have none."""
    keeps_clues: ClassVar[bool] = False
    """Whether custom has a new puzzle show all its clues, as a Hitori does, so that `generate` takes none."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for key, annotation in cls.__annotations__.items():
            if key in _RESERVED and "ClassVar" not in str(annotation):
                raise PuzzleError(f"{key!r} cannot be the name of a key: Puzzle has its own use for it")
        if "[" in cls.__name__ or "family_module" in vars(cls):  # `Puzzle[Grid]` is a subclass too
            return
        _drop_inherited_symmetries(cls)
        cls.plain_keys = vars(cls).get("plain_keys")
        if "family" not in vars(cls):
            cls.family = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", cls.__name__).lower()
        if cls.__annotations__ and "to_line" not in vars(cls) and cls.__base__.__module__ != cls.__module__:
            cls.to_line = Puzzle.to_line  # type: ignore[method-assign]  # the parent's line would lose the new keys

    def __init__(self, main_key: Any = None, /, **keys: Any) -> None:
        fields = type(self).model_fields
        if main_key is not None:
            keys = {next(iter(fields)): main_key, **keys}
        for key in keys:
            if key not in fields:
                raise unknown(f"{self.family} key", key, fields)
        try:
            super().__init__(**read_typed_keys(type(self), keys))
        except ValidationError as error:
            raise PuzzleError(complaint(error)) from None

    @abstractmethod
    def check(self, solution: S, /) -> None:
        """Replay the solution, and raise `BrokenRule` at the first thing wrong with it."""

    def format_solution(self, solution: S, /) -> str:
        """The solution on one line. It must cope with illegal ones too."""
        return to_json_text(solution)

    def parse_solution(self, text: str) -> S | None:
        """Read one line, whatever its spaces.

        None means that the line is no attempt at an answer; a garbled attempt raises `BrokenRule`.
        """
        if type(self).format_solution is not Puzzle.format_solution:
            raise Unsupported(f"{type(self).__name__} has format_solution, so this needs its parse_solution")
        solution: S | None = from_json_text(text)
        return solution

    @classmethod
    def reads_own_text(cls) -> bool:
        return cls.parse_solution is not Puzzle.parse_solution

    def features(self) -> frozenset[str]:
        """What a method must declare before it may take this puzzle."""
        if self.plain_keys is None:
            return frozenset()
        fields = type(self).model_fields
        return frozenset(
            key for key in fields.keys() - self.plain_keys if getattr(self, key) != fields[key].default
        )

    @property
    def goal(self) -> Goal | None:
        return None

    def score(self, solution: S, /) -> int:
        """The solution's value in the goal's unit."""
        raise PuzzleError(f"{type(self).__name__} has a goal, so it needs a method score(self, solution)")

    def obstacle(self) -> str | None:
        """Why there is no solution, where that is quick to see."""
        return None

    def symmetries(self) -> Sequence[Callable[[S], S]]:
        """Functions that turn each solution into its rotations and reflections. None are known here."""
        return []

    def rotational_symmetries(self) -> Sequence[Callable[[S], S]]:
        """The same as `symmetries`, without the reflections."""
        moves = self.symmetries()
        if len(list(moves)) > isinstance(moves, Group):
            raise Unsupported(
                f"the {self.family} family does not tell rotations from reflections; "
                "that takes a method rotational_symmetries(self)"
            )
        return moves

    def clue_list(self) -> Mapping[str, Any]:
        """Each clue that could be taken away, by its name. By default, those of a dictionary `clues`."""
        clues = getattr(self, "clues", None) if "clues" in type(self).model_fields else None
        return {f"{place}={clue}": place for place, clue in clues.items()} if isinstance(clues, dict) else {}

    def with_clues(self, names: Collection[str]) -> Self:
        """The same puzzle with only these of its clues. Every solution must stay one."""
        if type(self).clue_list is not Puzzle.clue_list:
            raise Unsupported(
                f"{type(self).__name__} has clue_list, so it needs a method with_clues(self, names)"
            )
        kept, clues = [self.clue_list()[name] for name in names], vars(self)["clues"]
        return self.with_keys(clues={place: clue for place, clue in clues.items() if place in kept})

    @classmethod
    def fully_clued(cls, random: Random, keys: Mapping[str, Any]) -> Self:
        """A random puzzle with these keys that has a solution, and every clue which that solution gives."""
        raise Unsupported(
            f"the {cls.family} family makes no puzzles; that takes a classmethod fully_clued(random, keys)"
        )

    def given_values(self) -> Mapping[str, int]:
        """The values of the model's variables, by name, that the puzzle shows outright. They are no hints."""
        return {}

    def objection(self, known: Mapping[str, int], values: Mapping[str, int]) -> tuple[str, str] | None:
        """For a hint: one of the `values` without which the `known` ones break a rule, and that fault."""
        return None

    def parse_progress(self, text: str) -> Mapping[str, int]:
        """The values of the model's variables, by name, in a solution that is partly filled in."""
        raise Unsupported(f"the {self.family} family reads no partly filled solution")

    def solution_layout(self, solution: S, /) -> Any:
        """What lies where, as lists that JSON can hold, for a family whose solution's text does not say."""
        return None

    def to_keys(self) -> dict[str, Any]:
        """Keys that rebuild this puzzle, as values that JSON and TOML can hold."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def with_keys(self, /, **changes: Any) -> Self:
        return type(self)(**self.to_keys() | changes)

    def to_line(self) -> str:
        """The puzzle as a solver under `verify` reads it, with the defaults spelled out."""
        return json.dumps({"family": self.family, **self.model_dump(mode="json")})

    def __getstate__(self) -> dict[Any, Any]:
        # Only the keys travel to a worker; cached geometry is derived again there.
        fields = type(self).model_fields
        return super().__getstate__() | {"__dict__": {key: self.__dict__[key] for key in fields}}


_RESERVED = {name for name in vars(Puzzle) if not name.startswith(("_", "model_"))} | {
    "family",
    "family_module",
    "format",
    "published",
}
"""The last two are what a puzzle file has beside its keys."""

_NO_RULE = re.compile(
    r"__.*|model_.*|(draw|search|cpsat|cnf)(_.*)?|(rotational_)?symmetries|simpler|remainder|obstacle|to_line"
)
"""The methods that a subclass can override without changing which solutions are legal."""


def overridden_rules(child: Any) -> tuple[Any, set[str]]:
    """The complete puzzle class that this one extends, if any, and those of its rules that are overridden."""
    bases = (base for base in child.__mro__[1:] if issubclass(base, Puzzle) and not isabstract(base))
    if (parent := next(bases, None)) is None:
        return None, set()
    return parent, {
        name
        for each in child.__mro__
        if each not in parent.__mro__
        for name, member in vars(each).items()
        if hasattr(parent, name) and not _NO_RULE.fullmatch(name)
        if isinstance(member, Goal) or hasattr(member, "__get__")  # a method or a property
    }


def _drop_inherited_symmetries(child: Any) -> None:
    """A new rule may break the parent's symmetries, so the subclass has none until it states its own."""
    parent, rules = overridden_rules(child)
    if rules and child.symmetries is parent.symmetries:
        child.symmetries = Puzzle.symmetries
    has_others = parent and child.symmetries is not parent.symmetries
    if has_others and child.rotational_symmetries is parent.rotational_symmetries:
        child.rotational_symmetries = Puzzle.rotational_symmetries


def with_smaller_keys(puzzle: P) -> Iterator[P]:
    for key, value in puzzle.model_dump(mode="json").items():
        for smaller in _smaller(value):
            try:
                yield puzzle.with_keys(**{key: smaller})
            except Exception:  # the class need not expect such keys
                continue


def _smaller(value: Any) -> Iterator[Any]:
    """Lower numbers and fewer items, the boldest steps first.

    No number is lowered to 0 and no list emptied: few classes say that these make no puzzle.
    """
    if isinstance(value, bool):
        yield from [False] * value
    elif isinstance(value, int):
        sign, size = (1 if value > 0 else -1), abs(value)
        yield from (sign * each for each in sorted({1, 2, size // 2, size - 2, size - 1}) if 0 < each < size)
    elif isinstance(value, list):
        half = len(value) // 2
        yield from (value[:half], value[half:]) if half > 1 else ()
        yield from (value[:at] + value[at + 1 :] for at in range(len(value)) if len(value) > 1)
        for at, item in enumerate(value):
            yield from ([*value[:at], smaller, *value[at + 1 :]] for smaller in _smaller(item))
    elif isinstance(value, dict):
        yield from ({k: v for k, v in value.items() if k != key} for key in value)
        for key, item in value.items():
            yield from (value | {key: smaller} for smaller in _smaller(item))

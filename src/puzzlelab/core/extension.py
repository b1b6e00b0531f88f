"""The family of a class that extends another family's class, such as a sudoku with one rule more.

The parent's methods do not know the new rule. So its searches answer only through the subclass's checker, and
its models not at all: a model of the subclass builds on them with `build_on`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar

from puzzlelab.core.code import Code
from puzzlelab.core.entries import Block, Entry, one_by_one
from puzzlelab.core.family import Family, Level, Strategy
from puzzlelab.core.method import Search
from puzzlelab.core.model import unhandled
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle, with_smaller_keys
from puzzlelab.core.result import Question
from puzzlelab.core.solutions import require_legal
from puzzlelab.errors import BrokenRule, PuzzleError, Unsupported

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text

    from puzzlelab.io.picture import Picture
    from puzzlelab.io.source import Source

_Puzzle = Puzzle[Any]


class Extension(Family[_Puzzle, Any]):
    def __init__(self, puzzle: type[_Puzzle], code: Code, parent: Family[Any, Any]) -> None:
        super().__init__(puzzle, code)
        self.parent = parent
        self._own_keys = puzzle.model_fields.keys() - parent.puzzle.model_fields.keys()

    def without_the_rule(self, puzzle: _Puzzle) -> _Puzzle:
        return _as_parent(self.parent.puzzle, puzzle)

    @cached_property
    def strategies(self) -> Mapping[str, Strategy]:
        inherited = {
            name: replace(each, code=self.code, load=partial(_filtered, self.parent.puzzle, each))
            for name, each in self.parent.strategies.items()
        }
        return {**self._own_strategies, **inherited, **self._own_strategies}

    @cached_property
    def _own_strategies(self) -> Mapping[str, Strategy]:
        return Family(self.puzzle, self.code).strategies

    def default_strategy(self, puzzle: _Puzzle, question: Question) -> str | None:
        if own := next(iter(self._own_strategies), None):
            return own
        plain = self.without_the_rule(puzzle)
        if plain.goal and self.models:
            return None
        return self.parent.default_strategy(plain, Question(listing=True))

    @property
    def has_cases(self) -> bool:
        return super().has_cases and ("cases" in self.code.names or self.parent.has_cases)

    def cases(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[_Puzzle]:
        if "cases" in self.code.names:
            return super().cases(random, keys, few_solutions=few_solutions)
        own = {key: value for key, value in keys.items() if key in self._own_keys}
        if missing := [
            key for key in self._own_keys - own.keys() if self.puzzle.model_fields[key].is_required()
        ]:
            raise Unsupported(f"{self.code.path} has no cases(random); write one, or give {missing[0]}=VALUE")
        theirs = {key: value for key, value in keys.items() if key not in own}
        cases = self.parent.cases(random, theirs, few_solutions=few_solutions)
        return (self.puzzle(**each.to_keys(), **own) for each in cases)

    def simpler(self, puzzle: _Puzzle) -> Iterator[_Puzzle]:
        if self._overrides("simpler"):
            return super().simpler(puzzle)
        smaller = self.parent.simpler(self.without_the_rule(puzzle))
        return chain(
            filter(None, (self._with_the_rule(each, puzzle) for each in smaller)), with_smaller_keys(puzzle)
        )

    def remainder(self, puzzle: _Puzzle, solution: Any, share: float, random: Random) -> _Puzzle | None:
        if self._overrides("remainder"):
            return super().remainder(puzzle, solution, share, random)
        left = self.parent.remainder(self.without_the_rule(puzzle), solution, share, random)
        return left and self._with_the_rule(left, puzzle)

    def draw(self, puzzle: _Puzzle, solution: Any) -> Text:
        return self._drawer("draw").draw(puzzle, solution)

    def draw_unsolved(self, puzzle: _Puzzle) -> Text:
        return self._drawer("draw_unsolved").draw_unsolved(puzzle)

    def picture(self, puzzle: _Puzzle, solution: Any) -> Picture:
        return self._drawer("draw").picture(puzzle, solution)

    def picture_unsolved(self, puzzle: _Puzzle) -> Picture:
        return self._drawer("draw_unsolved").picture_unsolved(puzzle)

    def table(self, puzzle: _Puzzle, solution: Any) -> Sequence[Sequence[int | str]]:
        return self._drawer("draw").table(puzzle, solution)

    def read(self, source: Source, keys: Mapping[str, Any]) -> Iterator[Entry | Block]:
        if "read" in self.code.names:
            yield from super().read(source, keys)
            return
        own = {key: value for key, value in keys.items() if key in self._own_keys}
        theirs = {key: value for key, value in keys.items() if key not in own}
        for entry in one_by_one(self.parent.read(source, theirs)):
            if isinstance(entry.content, PuzzleError):
                yield entry
            else:  # what the file has that was not read is judged on the parent's features
                unread = tuple(
                    each for each in entry.unread if entry.content.features().isdisjoint(each.supplied_by)
                )
                puzzle = self.puzzle(**entry.content.to_keys(), **own)
                yield replace(entry, content=puzzle, published={}, unread=unread)

    def levels(self, puzzle: _Puzzle, monitor: Monitor) -> Iterator[Level]:
        if type(self.parent).levels is Family.levels:
            return super().levels(puzzle, monitor)
        raise Unsupported(f"explore follows the moves alone, and {self.puzzle.__name__} adds a rule in check")

    def _drawer(self, name: str) -> Family[Any, Any]:
        return Family(self.puzzle, self.code) if self._overrides(name) else self.parent

    def _overrides(self, name: str) -> bool:
        return getattr(self.puzzle, name, None) is not getattr(self.parent.puzzle, name, None)

    def _with_the_rule(self, plain: _Puzzle, like: _Puzzle) -> _Puzzle | None:
        try:
            return self.puzzle(**plain.to_keys(), **{key: getattr(like, key) for key in self._own_keys})
        except PuzzleError:
            return None


def _as_parent(parent: type[_Puzzle], puzzle: _Puzzle) -> _Puzzle:
    return parent(**{key: value for key, value in puzzle.to_keys().items() if key in parent.model_fields})


def _filtered(parent: type[_Puzzle], strategy: Strategy) -> type[Search[Any, Any]]:
    return type("Filtered", (_Filtered,), {"parent": parent, "strategy": strategy})


class _Filtered(Search[_Puzzle, Any]):
    """The parent's search on the puzzle without the new rule. The checker sorts its solutions out."""

    parent: ClassVar[type[_Puzzle]]
    strategy: ClassVar[Strategy]
    polls = False
    handles = None

    @classmethod
    def refusal(cls, puzzle: _Puzzle) -> str | None:
        plain, search = _as_parent(cls.parent, puzzle), cls.strategy.load()
        if plain.goal:
            return "the best solutions without the new rule need not be the best with it; write a model"
        return unhandled(plain, cls.strategy.code, search.handles) or search.refusal(plain)

    def solutions(self, best: int | None) -> Iterator[Any]:
        inner = Monitor(memory=self.monitor.memory)  # with no limit, as it has to go on past rejected ones
        with self.monitor.on_stop(lambda: inner.stop("interrupted")):
            try:
                search = self.strategy.load()(_as_parent(self.parent, self.puzzle), inner)
                for solution in search.listed(None):
                    self.monitor.nodes = inner.nodes
                    self.monitor.check()
                    try:
                        require_legal(self.puzzle, solution)
                    except BrokenRule:
                        continue
                    yield solution
            finally:
                if inner.status == "memory":
                    self.monitor.stop("memory")

"""Generated puzzles from the file's `cases(random)`, and shrinking for a class that says nothing of it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from puzzlelab.core.code import Code
from puzzlelab.core.errors import PuzzleError, Unsupported, excerpt
from puzzlelab.core.family import Cases
from puzzlelab.core.puzzle import Puzzle


@dataclass(frozen=True)
class OwnCases(Cases[Puzzle[Any]]):
    puzzle_class: type[Puzzle[Any]]
    code: Code

    def for_solvers(
        self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool
    ) -> Iterator[Puzzle[Any]]:
        if "cases" not in self.code.names:
            raise Unsupported(
                f"{self.code.path} has no cases(random), which yields small puzzles to try; "
                "write one, or give the keys of one puzzle"
            )
        with self.code.blamed(cases := self.code.names["cases"]):
            puzzles = cases(random)
        return (puzzle.with_keys(**keys) if keys else puzzle for puzzle in self._checked(puzzles, cases))

    def hard(self, random: Random, keys: Mapping[str, Any], prints: str) -> dict[str, Iterator[Puzzle[Any]]]:
        if (own := self.code.names.get("hard_cases")) is None:
            return {}
        with self.code.blamed(own):
            kinds = own(random, prints)
        named = kinds if isinstance(kinds, Mapping) else {"hard": kinds}
        return {str(kind): self._checked(puzzles, own) for kind, puzzles in named.items()}

    def simpler(self, puzzle: Puzzle[Any]) -> Iterator[Puzzle[Any]]:
        if own := getattr(type(puzzle), "simpler", None):
            with self.code.blamed(own):
                return self._checked(own(puzzle), own)
        return _with_smaller_keys(puzzle)

    def remainder(
        self, puzzle: Puzzle[Any], solution: Any, share: float, random: Random
    ) -> Puzzle[Any] | None:
        if (own := getattr(type(puzzle), "remainder", None)) is None:
            return None
        with self.code.blamed(own):
            return next(self._checked([own(puzzle, solution, share, random)], own))

    def _checked(self, offered: Any, source: Any) -> Iterator[Puzzle[Any]]:
        finished, name = object(), getattr(source, "__name__", "it")
        with self.code.blamed(source):
            if isinstance(offered, Puzzle) or not isinstance(offered, Iterable):
                raise PuzzleError(f"{name} must yield puzzles, but returns {excerpt(repr(offered))}")
            puzzles = iter(offered)
        while True:
            with self.code.blamed(source):
                if (puzzle := next(puzzles, finished)) is finished:
                    return
                if not isinstance(puzzle, self.puzzle_class):
                    raise PuzzleError(f"{name} yields {excerpt(puzzle)}, not a {self.puzzle_class.__name__}")
            yield puzzle


def _with_smaller_keys(puzzle: Puzzle[Any]) -> Iterator[Puzzle[Any]]:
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

"""Many puzzles of one family: generated cases, shrinking one that fails, and the sizes of a range."""

import json
import re
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Generic, TypeVar

from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import Entry
from puzzlelab.core.family import Family
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Status
from puzzlelab.errors import PuzzleError, unknown
from puzzlelab.runtime.jobs import within
from puzzlelab.runtime.settings import Limits
from puzzlelab.verbs.loading import Input

F = TypeVar("F")
"""A failure, in whatever terms the caller has."""

SHRINK_SECONDS = 60.0
_MOST_REPEATS = 500


def seed_or_new(seed: int | None) -> int:
    return secrets.randbelow(1_000_000) if seed is None else seed


def require_known_keys(family: Family[Any, Any], keys: Iterable[str]) -> None:
    for key in keys:
        if key not in family.puzzle.model_fields:
            raise unknown(f"{family.name} key", key, family.puzzle.model_fields)


def in_time(family: Family[Any, Any], cases: Iterator[Puzzle[Any]], limits: Limits) -> Iterator[Puzzle[Any]]:
    """The cases. Untrusted code has the time limit for each."""
    if family.code.is_trusted:
        return cases
    return iter(lambda: within(limits, lambda: next(cases, None), "running cases"), None)


def different_cases(cases: Iterator[Puzzle[Any]], number: int) -> Iterator[Puzzle[Any]]:
    """The first `number` different puzzles, or fewer if the generator has run out of new ones."""
    seen: set[int] = set()
    repeats = 0
    while len(seen) < number and repeats < _MOST_REPEATS and (puzzle := next(cases, None)) is not None:
        if (identity := _identity(puzzle)) in seen:
            repeats += 1
        else:
            seen.add(identity)
            repeats = 0
            yield puzzle


@dataclass
class Shrunk(Generic[F]):
    puzzle: Puzzle[Any]
    failure: F
    steps: int = 0
    status: Status = "complete"
    """`complete` if no simpler puzzle fails; otherwise why the shrinking stopped short."""


def shrink(
    puzzle: Puzzle[Any],
    failure: F,
    fails: Callable[[Puzzle[Any], Puzzle[Any]], F | None],
    keys: Mapping[str, Any],
    seconds: float = SHRINK_SECONDS,
) -> Shrunk[F]:
    """Step to simpler puzzles for as long as `fails(simpler, current)` finds a failure.

    No step changes one of `keys`. Ctrl-C and the time allowed keep the smallest failure so far.
    """
    family, keys = family_of(puzzle), keys_held(puzzle, keys)
    smallest = Shrunk(puzzle, failure)
    deadline = time.monotonic() + seconds
    tried: set[int] = set()
    start = 0
    try:
        while True:
            for position, simpler in islice(enumerate(family.simpler(smallest.puzzle)), start, None):
                if time.monotonic() >= deadline:
                    smallest.status = "timeout"
                    return smallest
                if (identity := _identity(simpler)) in tried or not has_keys(simpler, keys):
                    continue
                tried.add(identity)
                if (found := fails(simpler, smallest.puzzle)) is not None:
                    # The steps before this one have just been of no use, so they wait for the next pass.
                    smallest, start = Shrunk(simpler, found, smallest.steps + 1), position
                    break
            else:
                if start == 0:
                    return smallest
                start = 0
    except KeyboardInterrupt:
        smallest.status = "interrupted"
        return smallest


def _identity(puzzle: Puzzle[Any]) -> int:
    return hash(json.dumps(puzzle.to_keys()))


def keys_held(puzzle: Puzzle[Any], keys: Mapping[str, Any]) -> dict[str, Any]:
    """A key such as `cages=random` describes the cases, and is not one that a puzzle can keep."""
    return {key: value for key, value in keys.items() if has_keys(puzzle, {key: value})}


def has_keys(puzzle: Puzzle[Any], keys: Mapping[str, Any]) -> bool:
    try:
        return not keys or puzzle.with_keys(**keys).to_keys() == puzzle.to_keys()
    except PuzzleError:
        return False


# A key that is a range, such as `n=4..12`: one puzzle for each size

MOST_SIZES = 1000

_RANGE = re.compile(r"((?:(?<!\w)-|(?<![\d.]))[0-9]{1,6})\.\.(-?[0-9]{1,6})(?![\d.])")
_LONGEST_VALUE = 200


@dataclass(frozen=True)
class Sizes:
    key: str
    numbers: range
    entries: list[Entry]
    """Each has its key for a place, such as `n=4`."""

    def number_of(self, place: str) -> int:
        return self.numbers[[entry.place for entry in self.entries].index(place)]


def sizes_in(keys: Mapping[str, Any], open_input: Callable[[Mapping[str, Any]], Input]) -> Sizes | None:
    """The puzzles of a range, if a key holds one."""
    if (spread := keys_of_each_size(keys, open_input)) is None:
        return None
    key, numbers, each_size = spread
    entries = []
    for each in each_size:
        try:
            entry = open_input(each).only("a range")
            entries.append(replace(entry, place=f"{key}={each[key]}", content=entry.puzzle))
        except PuzzleError as error:
            raise PuzzleError(f"with {key}={each[key]}: {error}") from None
    return Sizes(key, numbers, entries)


def keys_of_each_size(
    keys: Mapping[str, Any], open_input: Callable[[Mapping[str, Any]], object]
) -> tuple[str, range, list[dict[str, Any]]] | None:
    """The key that holds a range, and its numbers. It may be part of a value, as in `board=2x4..12`."""
    ranged = [key for key, value in keys.items() if _ranges(value)]
    if not ranged:
        return None
    if not any(isinstance(keys[key], range) or _RANGE.fullmatch(keys[key]) for key in ranged):
        with suppress(PuzzleError):
            open_input(keys)
            return None  # the dots are part of the puzzle, such as two blanks of a sudoku
    key, value = ranged[0], keys[ranged[0]]
    numbers, *others = _ranges(value)
    if len(ranged) > 1 or any(other != numbers for other in others):
        raise PuzzleError("the keys may hold only one range")
    if not 0 < len(numbers) <= MOST_SIZES or numbers.step < 0:
        raise PuzzleError(f"{key}: a range rises, and has at most {MOST_SIZES:,} sizes")
    values = numbers if isinstance(value, range) else [_RANGE.sub(str(number), value) for number in numbers]
    return key, numbers, [{**keys, key: each} for each in values]


def _ranges(value: object) -> list[range]:
    if isinstance(value, range):
        return [value]
    if not isinstance(value, str) or len(value) > _LONGEST_VALUE:
        return []
    return [range(int(first), int(last) + 1) for first, last in _RANGE.findall(value)]

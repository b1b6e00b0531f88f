"""Generated cases, and shrinking one that fails. `verify` and `check --random` share both."""

import json
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar

from puzzlelab.core.discovery import family_of
from puzzlelab.core.family import Family
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Status
from puzzlelab.errors import PuzzleError, unknown
from puzzlelab.runtime.jobs import within
from puzzlelab.runtime.settings import Limits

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

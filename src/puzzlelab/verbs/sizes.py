"""A key that is a range, such as `n=4..12`: one puzzle for each size."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from puzzlelab.core.entries import Entry
from puzzlelab.errors import PuzzleError
from puzzlelab.verbs.loading import Input

MOST_SIZES = 1000

_RANGE = re.compile(r"(?<![\d.])([0-9]{1,6})\.\.([0-9]{1,6})(?![\d.])")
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

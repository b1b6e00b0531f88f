"""Find every N such that a digit is written exactly N times in 1, 2, ..., N."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count, pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from puzzlelab.core.family import Family
from puzzlelab.core.method import CompiledSearch, Search
from puzzlelab.core.model import MODELS_FOLDER
from puzzlelab.core.puzzle import Group, Puzzle
from puzzlelab.core.result import Question
from puzzlelab.errors import BrokenRule
from puzzlelab.kernels.kernel import Array, kernel

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text

_MOST_DECIMAL_DIGITS = 1000  # a solution in base 256 has at most 619


class Digits(Puzzle[int]):
    """Every N >= 1 such that `digit` is written exactly N times in 1, 2, ..., N. N is shown in decimal."""

    family = "digits"
    plain_keys = frozenset({"digit", "base"})

    digit: int = Field(1, ge=1, description="The digit to count: 1 (the default) or more, below the base.")
    base: int = Field(10, ge=2, le=256, description="The base of the numbers: 2 to 256, by default 10.")

    @model_validator(mode="after")
    def _digit_exists(self) -> Self:
        if self.digit >= self.base:
            raise ValueError(f"digit: base {self.base} has no digit above {self.base - 1}")
        return self

    def check(self, solution: int) -> None:
        if solution < 1:
            raise BrokenRule(f"N must be 1 or more, not {solution}")
        if (times := times_written(self, solution)) != solution:
            raise BrokenRule(f"the digit {self.digit} is written {times} times in 1 to {solution}")

    def symmetries(self) -> Sequence[Callable[[int], int]]:
        return Group([lambda number: number])  # a number has no mirror image

    def format_solution(self, solution: int) -> str:
        return str(solution)

    def parse_solution(self, text: str) -> int | None:
        number = re.fullmatch(r"(?:[Nn]=)?(-?\d+|\d{1,3}(?:,\d{3})+)", "".join(text.split()))
        if number is None:
            return None
        if len(number[1]) > _MOST_DECIMAL_DIGITS:
            raise BrokenRule(f"the number has over {_MOST_DECIMAL_DIGITS} digits")
        return int(number[1].replace(",", ""))


def times_written(puzzle: Digits, last: int) -> int:
    """How often the digit is written in the numbers 0 to `last`, counted place by place.

    In the place worth p, the digits come round in cycles of p zeros, p ones, p twos and so on.
    """
    times, place = 0, 1
    while place <= last:
        cycles, rest = divmod(last + 1, place * puzzle.base)
        times += cycles * place + min(max(rest - puzzle.digit * place, 0), place)
        place *= puzzle.base
    return times


class Plain(Search[Digits, int]):
    """Plain Python: fix N's digits from the left. Exact in any base."""

    def solutions(self, best: int | None) -> Iterator[int]:
        # No solution has more than base + 1 digits: docs/internals/numbers.md has why.
        return self._extend(first=0, places=self.puzzle.base + 1, marks=0, before=0)

    def _extend(self, first: int, places: int, marks: int, before: int) -> Iterator[int]:
        """Search the numbers that differ from `first` only in its last `places` digits.

        The digit is written `marks` times in their shared prefix, and `before` times in all smaller numbers.
        """
        base, rest = self.puzzle.base, places - 1
        size = base**rest
        for digit in range(base):
            self.monitor.tick()
            if self.monitor.watcher:
                self.monitor.watcher(first)
            prefix_marks = marks + (digit == self.puzzle.digit)
            # Each of these numbers repeats the prefix, and each free place shows every digit equally often.
            after = before + prefix_marks * size + rest * size // base
            if rest == 0 and after == first > 0:
                yield first
            elif rest > 0 and before < first + size and first <= after:  # the counts overlap the numbers
                yield from self._extend(first, rest, prefix_marks, before)
            first, before = first + size, after


# Three ways to walk up through N, where f(N) is how often the digit is written in 1 to N.
#
# A kernel looks at N from `number` up to `end`, puts solutions in `found`, and returns when that is full or
# after `budget` trials, with the next N to look at. `nodes` counts the values of N tried.

Span = tuple[int, int]

_TRIALS_A_CALL = 200_000
_TRIALS_A_PYTHON_CALL = 500
_NUMBERS_A_PART = 10_000_000
_MOST_PARTS = 1024


def _end(puzzle: Digits) -> int:
    """From this N on, f(N) > N: docs/internals/numbers.md has why."""
    return int(puzzle.digit * puzzle.base**puzzle.base - 1)


def _fits_64_bits(puzzle: Digits) -> bool:
    """Below the end, no count, jump or place value passes `base` times the end."""
    return _end(puzzle) * puzzle.base < 2**63


@kernel
def _scan(digit: int, base: int, number: int, end: int, budget: int, found: Array) -> tuple[int, int, int]:
    """An odometer of N's digits, the units first. `marks` is how many of them show the digit."""
    wheels = np.zeros(base + 2, np.int64)
    marks = times = 0
    rest, place = number - 1, 1
    for index in range(len(wheels)):  # set the odometer and the running count to N - 1
        if rest:
            rest, wheels[index] = rest // base, rest % base
            marks += wheels[index] == digit
            times += rest * place + min(max(number - (rest * base + digit) * place, 0), place)
            place *= base
    first, kept = number, 0
    end = min(end, number + budget)
    while number < end and kept < len(found):
        index = 0
        while wheels[index] == base - 1:
            marks -= digit == base - 1
            wheels[index] = 0
            index += 1
        wheels[index] += 1
        marks += (wheels[index] == digit) - (wheels[index] == digit + 1)
        times += marks
        if times == number:
            found[kept] = number
            kept += 1
        number += 1
    return number, kept, number - first


@kernel
def _jump(
    digit: int, base: int, number: int, end: int, budget: int, found: Array, squeezes: bool
) -> tuple[int, int, int]:
    """It calls no helper, so the same source also runs in Python, on integers of any size."""
    trials = kept = 0
    while number < end and trials < budget and kept < len(found):
        trials += 1
        times = length = below = 0
        above, place = number, 1
        while above:  # the closed form of f(N), a place at a time
            above, here = above // base, above % base
            times += above * place + (place if here > digit else below + 1 if here == digit else 0)
            below += here * place
            place *= base
            length += 1
        if times == number:
            found[kept] = number
            kept += 1
        if times > number:  # f never falls, so it stays above every number before f(N)
            number = times
        elif times < number and squeezes:  # up to 2N, one step closes the shortfall by `length` at most
            number += (number - times + length - 1) // length
        else:
            number += 1
    return number, kept, trials


class _Walk(CompiledSearch[Digits, int]):
    @abstractmethod
    def advance(self, number: int, end: int, found: Array) -> tuple[int, int, int]: ...

    def solutions(self, best: int | None) -> Iterator[int]:
        for found in self._rounds((1, _end(self.puzzle))):
            yield from map(int, found)

    def parts(self, best: int | None) -> list[Any]:
        end = _end(self.puzzle)
        pieces = min(end // _NUMBERS_A_PART + 1, _MOST_PARTS)
        return list(pairwise(1 + (end - 1) * index // pieces for index in range(pieces + 1)))

    def count(self, best: int | None, part: Span | None) -> None:
        for found in self._rounds(part or (1, _end(self.puzzle))):
            self.monitor.add(len(found))

    def _rounds(self, span: Span) -> Iterator[Array]:
        number, end = span
        found = np.zeros(
            min(self.monitor.limit or 256, 256), np.int64 if _fits_64_bits(self.puzzle) else object
        )
        while number < end:
            self.monitor.check()
            number, kept, trials = self.advance(number, end, found)
            self.monitor.nodes += trials
            yield found[:kept]


class Scan(_Walk):
    """Try every N with a running count."""

    @classmethod
    def refusal(cls, puzzle: Digits) -> str | None:
        return None if _fits_64_bits(puzzle) else "its numbers pass 64 bits; the strategy plain has no limit"

    def advance(self, number: int, end: int, found: Array) -> tuple[int, int, int]:
        return _scan(self.puzzle.digit, self.puzzle.base, number, end, 20 * _TRIALS_A_CALL, found)


class Skip(_Walk):
    """With the count f(N) in closed form: when f(N) > N, jump to f(N)."""

    squeezes: ClassVar[bool] = False

    def advance(self, number: int, end: int, found: Array) -> tuple[int, int, int]:
        jump, budget = _jump, _TRIALS_A_CALL
        if not _fits_64_bits(self.puzzle):
            jump, budget = _jump.py_func, _TRIALS_A_PYTHON_CALL  # type: ignore[attr-defined]
        return jump(self.puzzle.digit, self.puzzle.base, number, end, budget, found, self.squeezes)


class Squeeze(Skip):
    """Also jump when f(N) < N, as far as the shortfall allows."""

    squeezes = True

    def parts(self, best: int | None) -> list[Any]:
        return [None]


_LARGEST_COMPILED_BASE = 14


def _in_base(number: int, base: int) -> str:
    digits: list[int] = []
    while number or not digits:
        number, digit = divmod(number, base)
        digits.insert(0, digit)
    if base > 36:
        return ":".join(map(str, digits))
    return "".join("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[digit] for digit in digits)


class DigitsFamily(Family[Digits, int]):
    models_folder = MODELS_FOLDER / "digits"

    def default_strategy(self, puzzle: Digits, question: Question) -> str:
        return "squeeze" if puzzle.base <= _LARGEST_COMPILED_BASE else "plain"

    def default_model(self, puzzle: Digits, question: Question, engine: str) -> str | None:
        return "columns" if engine == "cpsat" else None

    def quick_try(self, puzzle: Digits, question: Question) -> tuple[str, int] | None:
        return ("plain", 500_000) if puzzle.base <= _LARGEST_COMPILED_BASE else None

    def cases(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[Digits]:
        """Bases small enough for a solver that tries every N, each with all of its digits."""
        given = Digits(**{"base": 256, **keys})
        lowest = given.digit + 1
        bases = [given.base] if "base" in keys else range(lowest, max(lowest, 6 if few_solutions else 7) + 1)
        every = [
            Digits(digit=digit, base=base)
            for base in bases
            for digit in ([given.digit] if "digit" in keys else range(1, base))
        ]
        return (every[index] if index < len(every) else random.choice(every) for index in count())

    def hard_cases(
        self, random: Random, keys: Mapping[str, Any], prints: str
    ) -> Mapping[str, Iterable[Digits]]:
        """From base 10 on, solutions pass 2^32, and from base 17 on 2^64."""
        given = Digits(**{"base": 256, **keys})
        return {
            "large bases": (
                Digits(digit=digit, base=base)
                for base in (7, 8, 9, 10, 12, 16, 18, 20)
                for digit in ([given.digit] if "digit" in keys else [1, random.randrange(2, base), base - 1])
                if digit < base
            )
        }

    def simpler(self, puzzle: Digits) -> Iterator[Digits]:
        for base in range(2, puzzle.base):
            yield Digits(digit=min(puzzle.digit, base - 1), base=base)
        for digit in range(1, puzzle.digit):
            yield Digits(digit=digit, base=puzzle.base)

    def draw(self, puzzle: Digits, solution: int) -> Text:
        from rich.text import Text

        text = Text(str(solution), style="bold")
        if puzzle.base != 10:
            text.append(f" = {_in_base(solution, puzzle.base)} in base {puzzle.base}", style="not bold cyan")
        return text

    def table(self, puzzle: Digits, solution: int) -> Sequence[Sequence[int | str]]:
        # A spreadsheet rounds a number to 15 digits.
        return [[solution if solution < 10**15 else str(solution)]]

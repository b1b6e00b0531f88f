"""The digits family, put together from its parts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

from puzzlelab.core.family import Cases, Drawing, Family
from puzzlelab.core.model import MODELS_FOLDER, models_in
from puzzlelab.families.digits.methods import STRATEGIES, DigitsDefaults
from puzzlelab.families.digits.rules import Digits

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text


class DigitsCases(Cases[Digits]):
    def for_solvers(
        self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool
    ) -> Iterator[Digits]:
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

    def hard(self, random: Random, keys: Mapping[str, Any], prints: str) -> Mapping[str, Iterable[Digits]]:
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


class DigitsDrawing(Drawing[Digits, int]):
    def text(self, puzzle: Digits, solution: int) -> Text:
        from rich.text import Text

        text = Text(str(solution), style="bold")
        if puzzle.base != 10:
            text.append(f" = {_in_base(solution, puzzle.base)} in base {puzzle.base}", style="not bold cyan")
        return text

    def table(self, puzzle: Digits, solution: int) -> Sequence[Sequence[int | str]]:
        # A spreadsheet rounds a number to 15 digits.
        return [[solution if solution < 10**15 else str(solution)]]


def _in_base(number: int, base: int) -> str:
    digits: list[int] = []
    while number or not digits:
        number, digit = divmod(number, base)
        digits.insert(0, digit)
    if base > 36:
        return ":".join(map(str, digits))
    return "".join("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[digit] for digit in digits)


FAMILY = Family(
    puzzle=Digits,
    summary="Find every N such that a digit is written exactly N times in 1, 2, ..., N.",
    strategies=STRATEGIES,
    models=models_in(MODELS_FOLDER / "digits"),
    defaults=DigitsDefaults(),
    cases=DigitsCases(),
    drawing=DigitsDrawing(),
)

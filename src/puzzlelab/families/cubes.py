"""Find the least X that is a difference, or a sum, of two cubes in several ways."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count, groupby
from math import isqrt
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from pydantic import Field

from puzzlelab.core.family import Family
from puzzlelab.core.method import Search
from puzzlelab.core.model import MODELS_FOLDER
from puzzlelab.core.puzzle import Goal, Group, Puzzle
from puzzlelab.core.result import Question
from puzzlelab.errors import BrokenRule, Unsupported
from puzzlelab.kernels.bits import stop_requested
from puzzlelab.kernels.kernel import Array, helper, kernel

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text

Pair = tuple[int, int]

_LARGEST_X = 2**64
_NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)|\d+"
_CUBE = r"(\d{1,30})(?:\^3|\*\*3|³)"


class Cubes(Puzzle[int]):
    """The least X that is A³ − B³, or A³ + B³, in `ways` ways, with all the integers positive and different.

    A solution is X alone, so there is exactly one. Its text adds the working: `721=9^3-2^3=16^3-15^3`.
    """

    family = "cubes"
    plain_keys = frozenset({"ways", "sums"})

    ways: int = Field(4, ge=1, le=12, description="How many pairs of cubes give X: 1 to 12, by default 4.")
    sums: bool = Field(False, description="true asks for A³ + B³ instead of A³ − B³.")

    @property
    def goal(self) -> Goal:
        return Goal("X")

    def score(self, solution: int) -> int:
        return solution

    def check(self, solution: int) -> None:
        if not 0 < solution <= _LARGEST_X:
            raise BrokenRule("X must be from 1 to 2^64")
        # The pairs of one X never share an integer, but the checker takes no theorem on trust.
        used: set[int] = set()
        for pair in pairs_of(solution, self.sums):
            if used.isdisjoint(pair):
                used.update(pair)
        if (ways := len(used) // 2) < self.ways:
            kind = "sum" if self.sums else "difference"
            raise BrokenRule(
                f"{solution} is a {kind} of two different cubes in {ways} of the {self.ways} ways needed"
            )

    def symmetries(self) -> Sequence[Callable[[int], int]]:
        return Group([lambda number: number])  # a number has no mirror image

    def format_solution(self, solution: int) -> str:
        sign = "+" if self.sums else "-"
        return "=".join([str(solution), *(f"{a}^3{sign}{b}^3" for a, b in pairs_of(solution, self.sums))])

    def parse_solution(self, text: str) -> int | None:
        """X, with or without working after it. Working in the form `A^3-B^3` must be right."""
        answer = re.fullmatch(rf"(?:[Xx]=)?({_NUMBER})((?:[=:(\[]\(?\d.*)?)", "".join(text.split()))
        if answer is None:
            return None
        if len(answer[1]) > 30:
            raise BrokenRule("X must be from 1 to 2^64")
        x = int(answer[1].replace(",", ""))
        for a, sign, b in re.findall(rf"{_CUBE}([-−+]){_CUBE}", answer[2]):
            if int(a) ** 3 + int(b) ** 3 * (1 if sign == "+" else -1) != x:
                raise BrokenRule(f"{a}^3{sign}{b}^3 is not {x}")
        return x


@lru_cache(maxsize=16)
def pairs_of(x: int, sums: bool) -> tuple[Pair, ...]:
    """Every A > B > 0 whose cubes give X, by rising A.

    With B negative for a sum, X = A³ − B³ = (A − B)(A² + AB + B²). So A − B divides X, its cube is at most
    4X, and it leaves a quadratic for A.
    """
    if not 0 < x <= _LARGEST_X:
        return ()
    pairs = []
    for factor in range(1, int((4 * x) ** (1 / 3)) + 2):
        if x % factor == 0 and factor**3 <= 4 * x:
            a = (factor + isqrt((4 * x // factor - factor**2) // 3)) // 2
            b = factor - a if sums else a - factor
            if a > b > 0 and x == (a**3 + b**3 if sums else a**3 - b**3):
                pairs.append((a, b))
    return tuple(sorted(pairs))


class _LeastX(Search[Cubes, int]):
    def solutions(self, best: int | None) -> Iterator[int]:
        if best is not None:
            yield best


def _past_64_bits() -> Unsupported:
    return Unsupported("the search has reached the end of 64-bit integers; the strategy plain has no limit")


class Plain(_LeastX):
    """Plain Python: take the pairs from a heap in order of X."""

    def optimum(self) -> int:
        return next(x for x, equal in groupby(self._rising()) if len(list(equal)) >= self.puzzle.ways)

    def _rising(self) -> Iterator[int]:
        """The X of each pair (b + gap, b). It grows with both, so a pair can wait until the one before it."""
        sign = 1 if self.puzzle.sums else -1
        heap = [(2**3 + sign, 1, 1)]
        while True:
            x, gap, b = heappop(heap)
            self.monitor.tick()
            if self.monitor.watcher:
                self.monitor.watcher(x)
            yield x
            heappush(heap, ((b + 1 + gap) ** 3 + sign * (b + 1) ** 3, gap, b + 1))
            if b == 1:
                heappush(heap, ((gap + 2) ** 3 + sign, gap + 1, 1))


# Raise A, and for each pair (A, B) search downward for more pairs with the same X.
#
# The first X found need not be the least, so A rises until even its smallest X is no better. `sign` is 1 for
# sums and -1 for differences. `nodes` counts the pairs probed, in the outer loops and the downward search.

_LARGEST_A = 1 << 20  # twice its cube is 2^61
_NONE_YET = 1 << 62
_PROBES_A_CALL = 5_000_000
_FULL = 255


@helper
def _pairs_below(x: int, a: int, b: int, sign: int, wanted: int) -> tuple[int, int]:
    """Count the pairs for X with a smaller A than (a, b), up to `wanted`. As A falls, B moves one way."""
    found = probes = 0
    a -= 1
    while 0 < b < a + (sign < 0) and found < wanted:
        probes += 1
        value = a * a * a + sign * b * b * b
        found += value == x
        if value >= x:
            a -= 1
        else:
            b += sign
    return found, probes


@kernel
def _raise_a(a: int, least: int, sign: int, ways: int, slots: Array, flag: Array) -> tuple[int, int, int]:
    """Return the next A, or 0 at the end, with the least X so far. With no `slots`, search for every pair."""
    probes = 0
    while probes < _PROBES_A_CALL and a <= _LARGEST_A:
        for rank in range(1, a):  # by rising X
            b = rank if sign > 0 else a - rank
            x = a * a * a + sign * b * b * b
            if x >= least and rank == 1:
                return 0, least, probes
            if x >= least:
                break
            probes += 1
            if len(slots):  # collisions only raise a tally, so no X is missed
                slot = x % len(slots)
                slots[slot] = min(slots[slot] + 1, _FULL)
                if slots[slot] < ways:
                    continue
            if stop_requested(flag):
                return a, least, probes
            found, steps = _pairs_below(x, a, b, sign, ways - 1)
            probes += steps
            if found == ways - 1:
                least = x
        a += 1
    return a, least, probes


class Loops(_LeastX):
    """For each pair, search downward for more with the same X."""

    compiled = True

    slots: ClassVar[int] = 0

    def optimum(self) -> int:
        sign = 1 if self.puzzle.sums else -1
        slots = np.zeros(self.slots, np.uint8)
        a, least = 2, _NONE_YET
        while a:
            if a > _LARGEST_A:
                raise _past_64_bits()
            a, least, probes = _raise_a(a, least, sign, self.puzzle.ways, slots, self.monitor.flag)
            self.monitor.nodes += probes
            self.monitor.check()
        return least


class Tally(Loops):
    """Search only once X's slot in a small hash table is full enough."""

    slots = 4_194_301  # a prime, since cubes fall unevenly on the residues of other numbers


# Sweep X upward a window at a time: list the X of every pair in the window, sort, and look for a run.
#
# The first window with a run holds the least X, so no bound is needed. Each gap A - B keeps its next B from
# one window to the next, so memory grows only with the cube root of X. `nodes` counts the pairs listed.

# Below this, X itself and the cubes of a sum fit in 64 bits. A difference is computed without its cubes.
_LARGEST_WINDOW_END = 1 << 61
_FEWEST_PAIRS = 1 << 12
_PAIRS_A_GAP = 4


@kernel
def _list_pairs(next_b: Array, end: int, sums: bool, values: Array) -> int:
    """Store each X below `end` that is not yet listed, and return how many; -1 if `values` is too short."""
    listed = 0
    for gap in range(1, len(next_b)):
        b = next_b[gap]
        while True:
            a = b + gap
            x = a * a * a + b * b * b if sums else gap * (a * a + a * b + b * b)
            if x >= end:
                break
            if listed == len(values):
                return -1
            values[listed] = x
            listed += 1
            b += 1
        next_b[gap] = b
    return listed


class Windows(_LeastX):
    """List and sort the pairs of one window of X after another."""

    compiled = True

    def optimum(self) -> int:
        next_b = np.ones(1, np.int64)
        start, width = 0, 1024
        while (end := start + width) <= _LARGEST_WINDOW_END:
            gaps = int(end ** (1 / 3)) + 2  # X is more than the cube of its gap
            aim = max(_FEWEST_PAIRS, _PAIRS_A_GAP * gaps)
            self.monitor.reserve(32 * aim)
            advanced = np.concatenate([next_b, np.ones(max(gaps - len(next_b), 0), np.int64)])
            values = np.empty(3 * aim, np.int64)
            listed = _list_pairs(advanced, end, self.puzzle.sums, values)
            if listed < 0:
                width //= 2
                continue
            self.monitor.nodes += listed
            if (x := _first_run(values[:listed], self.puzzle.ways)) is not None:
                return x
            next_b, start = advanced, end
            if listed < aim:
                width *= 2
        raise _past_64_bits()


def _first_run(values: Array, length: int) -> int | None:
    values.sort()
    ends = values[length - 1 :]
    repeated = ends[ends == values[: len(ends)]]
    return int(repeated[0]) if len(repeated) else None


def _among(random: Random, keys: Mapping[str, Any], kinds: Sequence[tuple[int, bool]]) -> Iterator[Cubes]:
    """The kinds that have these keys, in order and then at random; if none has, the keys' own puzzle."""
    given = Cubes(**keys)
    every = [Cubes(ways=ways, sums=sums) for ways, sums in kinds]
    every = [case for case in every if all(getattr(case, key) == getattr(given, key) for key in keys)]
    every = every or [given]
    return (every[index] if index < len(every) else random.choice(every) for index in count())


class CubesFamily(Family[Cubes, int]):
    models_folder = MODELS_FOLDER / "cubes"

    def default_strategy(self, puzzle: Cubes, question: Question) -> str:
        return "windows"

    def default_model(self, puzzle: Cubes, question: Question, engine: str) -> str | None:
        return "pairs" if engine == "cpsat" else None

    def quick_try(self, puzzle: Cubes, question: Question) -> tuple[str, int] | None:
        return ("plain", 200_000) if puzzle.ways <= (3 if puzzle.sums else 4) else None

    def cases(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[Cubes]:
        # With four differences, the first X met as A rises is not the least.
        return _among(random, keys, [(1, False), (1, True), (2, False), (2, True), (3, False), (4, False)])

    def cross_check_cases(self, random: Random, keys: Mapping[str, Any]) -> Iterator[Cubes]:
        return _among(random, keys, [(1, False), (1, True), (2, False), (2, True), (3, False)])

    def hard_cases(
        self, random: Random, keys: Mapping[str, Any], prints: str
    ) -> Mapping[str, Iterable[Cubes]]:
        return {"large X": (Cubes(ways=ways, sums=sums) for ways, sums in ((3, True), (5, False), (4, True)))}

    def simpler(self, puzzle: Cubes) -> Iterator[Cubes]:
        return (Cubes(ways=ways, sums=puzzle.sums) for ways in range(1, puzzle.ways))

    def draw(self, puzzle: Cubes, solution: int) -> Text:
        from rich.text import Text

        pairs = pairs_of(solution, puzzle.sums)
        width = max((len(str(a)) for a, _ in pairs), default=0)
        sign = "+" if puzzle.sums else "−"
        sides = [f" = {a:>{width}}³ {sign} {b:>{width}}³" for a, b in pairs] or [""]
        return Text("\n").join(Text.assemble((str(solution), "bold"), side) for side in sides)

    def table(self, puzzle: Cubes, solution: int) -> Sequence[Sequence[int | str]]:
        x = solution if solution < 10**15 else str(solution)  # a spreadsheet rounds a number to 15 digits
        return [["X", "A", "B"], *([x, a, b] for a, b in pairs_of(solution, puzzle.sums))]

"""Put the numbers 1 to size in a row, each once."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import permutations
from random import Random
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from puzzlelab.core.family import Family
from puzzlelab.core.method import CompiledSearch, Search
from puzzlelab.core.model import MODELS_FOLDER
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question
from puzzlelab.errors import BrokenRule
from puzzlelab.kernels.depth_first import Walk
from puzzlelab.kernels.kernel import Array, helper, kernel

Order = tuple[int, ...]


class Permutations(Puzzle[Order]):
    """The numbers 1 to `size` in a row, written `2,3,1`."""

    family = "permutations"
    plain_keys = frozenset({"size"})

    size: int = Field(ge=1, le=100, description="How many numbers there are: 1 to 100.")

    def check(self, solution: Order) -> None:
        if len(solution) != self.size:
            raise BrokenRule(f"it has {len(solution)} numbers, not {self.size}")
        for number in range(1, self.size + 1):
            if number not in solution:
                raise BrokenRule(f"the number {number} is missing")

    def format_solution(self, solution: Order) -> str:
        return ",".join(map(str, solution))

    def parse_solution(self, text: str) -> Order | None:
        if not re.fullmatch(r"[\d\s,()\[\]]+", text) or not (numbers := re.findall(r"\d{1,9}", text)):
            return None
        if len(numbers) == 1 and self.size < 10:  # with one digit to a number, commas may be left out
            numbers = list(numbers[0])
        return tuple(map(int, numbers))


class Plain(Search[Permutations, Order]):
    """Plain Python: try each unused number in the next place."""

    def solutions(self, best: int | None) -> Iterator[Order]:
        return self._extend(())

    def _extend(self, start: Order) -> Iterator[Order]:
        if len(start) == self.puzzle.size:
            yield start
        for number in range(1, self.puzzle.size + 1):
            if number not in start:
                self.monitor.tick()
                if self.monitor.watcher:
                    self.monitor.watcher((*start, number))
                yield from self._extend((*start, number))


# Two ways to find the next unused number: a scan over flags, and a doubly linked list.
#
# Both kernels keep their stack in `order`, where `order[depth]` is the number last tried at that depth, or 0.
# So they can return with a buffer full, or for a look at the clock, and carry on later. `nodes` counts
# probes.

Kernel = Callable[..., tuple[int, int, int]]

_PROBES_A_CALL = 5_000_000


@helper
def _keep(order: Array, kept: Array, found: int) -> int:
    """Count a solution, and store it unless `kept` has no rows at all."""
    if len(kept):
        for place in range(len(order)):
            kept[found, place] = order[place]
    return found + 1


@kernel
def _scan(order: Array, used: Array, floor: int, depth: int, kept: Array) -> tuple[int, int, int]:
    size = len(order)
    found = probes = 0
    while depth >= floor and probes < _PROBES_A_CALL and not 0 < len(kept) == found:
        number = order[depth]
        used[0, number] = 0
        number += 1
        while number <= size and used[0, number]:
            number += 1
            probes += 1
        if number > size:
            order[depth] = 0
            depth -= 1
            continue
        probes += 1
        order[depth] = number
        used[0, number] = 1
        if depth + 1 < size:
            depth += 1
        else:
            found = _keep(order, kept, found)
    return depth, found, probes


@kernel
def _linked(order: Array, links: Array, floor: int, depth: int, kept: Array) -> tuple[int, int, int]:
    size = len(order)
    after, before = links[0], links[1]  # a ring through the unused numbers, with 0 as its head
    found = probes = 0
    while depth >= floor and probes < _PROBES_A_CALL and not 0 < len(kept) == found:
        number = order[depth]
        if number:  # a removed number still knows its old neighbours
            after[before[number]] = before[after[number]] = number
        order[depth] = number = after[number]
        if number == 0:
            depth -= 1
            continue
        probes += 1
        after[before[number]] = after[number]
        before[after[number]] = before[number]
        if depth + 1 < size:
            depth += 1
        else:
            found = _keep(order, kept, found)
    return depth, found, probes


class _OrderWalk(Walk[Order]):
    def __init__(self, call_kernel: Kernel, size: int, start: Order, unused: Array) -> None:
        self._call_kernel, self._unused = call_kernel, unused
        self._order = np.array([*start, *[0] * (size - len(start))], np.int64)
        self._floor = self._depth = len(start)
        self._kept = np.zeros((256, size), np.int64)

    @property
    def is_done(self) -> bool:
        return self._depth < self._floor

    def advance(self, wanted: int) -> int:
        kept = self._kept if wanted == 1 else self._kept[:0]
        self._depth, found, probes = self._call_kernel(
            self._order, self._unused, self._floor, self._depth, kept
        )
        self.nodes += probes
        return found

    def just_found(self, number: int) -> Iterator[Order]:
        return map(tuple, self._kept[:number].tolist())


class _Compiled(CompiledSearch[Permutations, Order]):
    advance: ClassVar[Kernel]

    @abstractmethod
    def unused(self, start: Order) -> Array:
        """The kernel's record of the numbers that are left after `start`."""

    def solutions(self, best: int | None) -> Iterator[Order]:
        return self._walk(()).listed(self.monitor)

    def parts(self, best: int | None) -> list[Any]:
        size = self.puzzle.size
        return list(permutations(range(1, size + 1), 2)) if size > 9 else [None]

    def count(self, best: int | None, part: Order | None) -> None:
        self._walk(part or ()).count_into(self.monitor)

    def _walk(self, start: Order) -> _OrderWalk:
        return _OrderWalk(type(self).advance, self.puzzle.size, start, self.unused(start))


class Scan(_Compiled):
    """Scan an array of flags for the unused numbers."""

    advance = _scan

    def unused(self, start: Order) -> Array:
        return np.array([[number in start for number in range(self.puzzle.size + 1)]], np.int64)


class Linked(_Compiled):
    """Keep the unused numbers in a doubly linked list."""

    advance = _linked

    def unused(self, start: Order) -> Array:
        ring = [number for number in range(self.puzzle.size + 1) if number not in start]
        links = np.zeros((2, self.puzzle.size + 1), np.int64)
        links[0, ring], links[1, ring] = np.roll(ring, -1), np.roll(ring, 1)
        return links


class PermutationsFamily(Family[Permutations, Order]):
    models_folder = MODELS_FOLDER / "permutations"

    def default_strategy(self, puzzle: Permutations, question: Question) -> str:
        return "linked"

    def default_model(self, puzzle: Permutations, question: Question, engine: str) -> str:
        return "all-different" if engine == "cpsat" else "one-hot"

    def quick_try(self, puzzle: Permutations, question: Question) -> tuple[str, int]:
        return "plain", 20_000

    hard_count_engine = "sweep"

    def cases(
        self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool
    ) -> Iterator[Permutations]:
        largest = 5 if few_solutions else 9
        for size in range(1, largest + 1):
            yield Permutations(**{"size": size, **keys})
        while True:
            yield Permutations(**{"size": random.randint(1, largest), **keys})

    def hard_cases(
        self, random: Random, keys: Mapping[str, Any], prints: str
    ) -> Mapping[str, Iterable[Permutations]]:
        # 13! passes 2^32, and 21! passes 2^64.
        sizes = (10, 11, 17, 33, 70, 100) if prints == "one" else (6, 7, 8, 9, 10, 11, 13, 19, 21)
        return {"long rows": (Permutations(size=size) for size in sizes)}

    def simpler(self, puzzle: Permutations) -> Iterator[Permutations]:
        return (Permutations(size=size) for size in range(1, puzzle.size))

    def remainder(self, puzzle: Permutations, solution: Order, share: float, random: Random) -> Permutations:
        return Permutations(size=max(round(share * puzzle.size), 1))

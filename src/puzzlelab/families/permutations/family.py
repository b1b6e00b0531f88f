"""The permutations family, put together from its parts."""

from collections.abc import Iterable, Iterator, Mapping
from random import Random
from typing import Any

from puzzlelab.core.family import Cases, Family
from puzzlelab.core.model import MODELS_FOLDER, models_in
from puzzlelab.families.permutations.methods import STRATEGIES, PermutationsDefaults
from puzzlelab.families.permutations.rules import Order, Permutations


class PermutationsCases(Cases[Permutations]):
    hard_count_engine = "sweep"

    def for_solvers(
        self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool
    ) -> Iterator[Permutations]:
        largest = 5 if few_solutions else 9
        for size in range(1, largest + 1):
            yield Permutations(**{"size": size, **keys})
        while True:
            yield Permutations(**{"size": random.randint(1, largest), **keys})

    def hard(
        self, random: Random, keys: Mapping[str, Any], prints: str
    ) -> Mapping[str, Iterable[Permutations]]:
        # 13! passes 2^32, and 21! passes 2^64.
        sizes = (10, 11, 17, 33, 70, 100) if prints == "one" else (6, 7, 8, 9, 10, 11, 13, 19, 21)
        return {"long rows": (Permutations(size=size) for size in sizes)}

    def simpler(self, puzzle: Permutations) -> Iterator[Permutations]:
        return (Permutations(size=size) for size in range(1, puzzle.size))

    def remainder(self, puzzle: Permutations, solution: Order, share: float, random: Random) -> Permutations:
        return Permutations(size=max(round(share * puzzle.size), 1))


FAMILY: Family[Permutations, Order] = Family(
    puzzle=Permutations,
    summary="Put the numbers 1 to size in a row, each once.",
    strategies=STRATEGIES,
    models=models_in(MODELS_FOLDER / "permutations"),
    defaults=PermutationsDefaults(),
    cases=PermutationsCases(),
)

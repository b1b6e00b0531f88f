"""The cubes family, put together from its parts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

from puzzlelab.core.family import Cases, Drawing, Family
from puzzlelab.core.model import MODELS_FOLDER, models_in
from puzzlelab.families.cubes.methods import STRATEGIES, CubesDefaults
from puzzlelab.families.cubes.rules import Cubes, pairs_of

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text


class CubesCases(Cases[Cubes]):
    def for_solvers(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[Cubes]:
        # With four differences, the first X met as A rises is not the least.
        return _among(random, keys, [(1, False), (1, True), (2, False), (2, True), (3, False), (4, False)])

    def for_cross_check(self, random: Random, keys: Mapping[str, Any]) -> Iterator[Cubes]:
        return _among(random, keys, [(1, False), (1, True), (2, False), (2, True), (3, False)])

    def hard(self, random: Random, keys: Mapping[str, Any], prints: str) -> Mapping[str, Iterable[Cubes]]:
        return {"large X": (Cubes(ways=ways, sums=sums) for ways, sums in ((3, True), (5, False), (4, True)))}

    def simpler(self, puzzle: Cubes) -> Iterator[Cubes]:
        return (Cubes(ways=ways, sums=puzzle.sums) for ways in range(1, puzzle.ways))


class CubesDrawing(Drawing[Cubes, int]):
    def text(self, puzzle: Cubes, solution: int) -> Text:
        from rich.text import Text

        pairs = pairs_of(solution, puzzle.sums)
        width = max((len(str(a)) for a, _ in pairs), default=0)
        sign = "+" if puzzle.sums else "−"
        sides = [f" = {a:>{width}}³ {sign} {b:>{width}}³" for a, b in pairs] or [""]
        return Text("\n").join(Text.assemble((str(solution), "bold"), side) for side in sides)

    def table(self, puzzle: Cubes, solution: int) -> Sequence[Sequence[int | str]]:
        x = solution if solution < 10**15 else str(solution)  # a spreadsheet rounds a number to 15 digits
        return [["X", "A", "B"], *([x, a, b] for a, b in pairs_of(solution, puzzle.sums))]


def _among(random: Random, keys: Mapping[str, Any], kinds: Sequence[tuple[int, bool]]) -> Iterator[Cubes]:
    """The kinds that have these keys, in order and then at random; if none has, the keys' own puzzle."""
    given = Cubes(**keys)
    every = [Cubes(ways=ways, sums=sums) for ways, sums in kinds]
    every = [case for case in every if all(getattr(case, key) == getattr(given, key) for key in keys)]
    every = every or [given]
    return (every[index] if index < len(every) else random.choice(every) for index in count())


FAMILY = Family(
    puzzle=Cubes,
    summary="Find the least X that is a difference, or a sum, of two cubes in several ways.",
    strategies=STRATEGIES,
    models=models_in(MODELS_FOLDER / "cubes"),
    defaults=CubesDefaults(),
    cases=CubesCases(),
    drawing=CubesDrawing(),
)

"""The peg family, put together from its parts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from puzzlelab.core.family import Cases, Drawing, Explanation, Family, Tools
from puzzlelab.core.model import MODELS_FOLDER, models_in
from puzzlelab.families.peg.answers import PegAnswers
from puzzlelab.families.peg.methods import STRATEGIES, PegDefaults
from puzzlelab.families.peg.notation import Game, moves_of
from puzzlelab.families.peg.rules import Peg

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text

    from puzzlelab.core.meter import Meter
    from puzzlelab.core.picture import Picture


class PegCases(Cases[Peg]):
    def for_solvers(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[Peg]:
        from puzzlelab.families.peg.cases import cases

        return cases(random, keys, longest=7 if few_solutions else 11)

    def for_cross_check(self, random: Random, keys: Mapping[str, Any]) -> Iterator[Peg]:
        from puzzlelab.families.peg.cases import cases, with_other_endings

        return with_other_endings(cases(random, keys, longest=7), keys)

    def remainder(self, puzzle: Peg, solution: Game, share: float, random: Random) -> Peg:
        from puzzlelab.families.peg.samples import remainder

        return remainder(puzzle, solution, share)

    def hard(self, random: Random, keys: Mapping[str, Any], prints: str) -> Mapping[str, Iterable[Peg]]:
        from puzzlelab.families.peg.cases import hard_cases

        return hard_cases(random, prints)

    def sizes(self, puzzle: Peg) -> Mapping[str, int]:
        return {"holes": puzzle.holes, "pegs": len(puzzle.start)}

    def simpler(self, puzzle: Peg) -> Iterator[Peg]:
        from puzzlelab.families.peg.cases import simpler

        return simpler(puzzle)


class PegDrawing(Drawing[Peg, Game]):
    def text(self, puzzle: Peg, solution: Game) -> Text:
        from puzzlelab.families.peg.drawing import draw

        return draw(puzzle, solution)

    def picture(self, puzzle: Peg, solution: Game) -> Picture:
        from puzzlelab.families.peg.drawing import picture

        return picture(puzzle, solution)

    def unsolved(self, puzzle: Peg) -> Picture:
        from puzzlelab.families.peg.drawing import unsolved_picture

        return unsolved_picture(puzzle)

    def unsolved_text(self, puzzle: Peg) -> Text:
        from puzzlelab.families.peg.drawing import unsolved_text

        return unsolved_text(puzzle)

    def table(self, puzzle: Peg, solution: Game) -> Sequence[Sequence[int | str]]:
        """A row for each move, with the holes that its peg visits."""
        return moves_of(solution) or [["()"]]


class PegTools(Tools[Peg]):
    def hint(self, puzzle: Peg, meter: Meter) -> Explanation:
        from puzzlelab.families.peg.hint import hint

        return hint(puzzle, meter)


FAMILY = Family(
    puzzle=Peg,
    summary="Peg solitaire: jump pegs over one another until only the finish is left.",
    strategies=STRATEGIES,
    models=models_in(MODELS_FOLDER / "peg"),
    defaults=PegDefaults(),
    cases=PegCases(),
    drawing=PegDrawing(),
    answers=PegAnswers(),
    tools=PegTools(),
)

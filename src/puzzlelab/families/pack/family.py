"""The pack family, put together from its parts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from puzzlelab.core.family import Cases, Drawing, Family, Files
from puzzlelab.core.model import MODELS_FOLDER, models_in
from puzzlelab.families.pack.answers import PackAnswers
from puzzlelab.families.pack.methods import STRATEGIES, PackDefaults
from puzzlelab.families.pack.rules import Pack, Packing
from puzzlelab.families.pack.tools import PackTools

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text

    from puzzlelab.core.entries import Block, Entry
    from puzzlelab.core.picture import Picture
    from puzzlelab.core.source import Source


class PackCases(Cases[Pack]):
    def for_solvers(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[Pack]:
        from puzzlelab.families.pack.cases import cases

        return cases(random, keys, few_solutions=few_solutions, variants=False)

    def for_cross_check(self, random: Random, keys: Mapping[str, Any]) -> Iterator[Pack]:
        from puzzlelab.families.pack.cases import cases

        return cases(random, keys, few_solutions=True, variants=True)

    def hard(self, random: Random, keys: Mapping[str, Any], prints: str) -> Mapping[str, Iterable[Pack]]:
        from puzzlelab.families.pack.cases import hard_cases

        return hard_cases(random, prints)

    def sizes(self, puzzle: Pack) -> Mapping[str, int]:
        return {"cells": len(puzzle.cells), "shapes": len(puzzle.stock)}

    def simpler(self, puzzle: Pack) -> Iterator[Pack]:
        from puzzlelab.families.pack.cases import simpler

        return simpler(puzzle)

    def remainder(self, puzzle: Pack, solution: Packing, share: float, random: Random) -> Pack | None:
        from puzzlelab.families.pack.samples import remainder

        return remainder(puzzle, solution, share, random)


class PackDrawing(Drawing[Pack, Packing]):
    def text(self, puzzle: Pack, solution: Packing) -> Text:
        from puzzlelab.families.pack.pictures.scene import scene_of
        from puzzlelab.families.pack.pictures.terminal import terminal_drawing

        return terminal_drawing(scene_of(puzzle, solution))

    def picture(self, puzzle: Pack, solution: Packing) -> Picture:
        from puzzlelab.families.pack.pictures.pages import solution_picture

        return solution_picture(puzzle, solution)

    def thumbnail(self, puzzle: Pack, solution: Packing) -> Picture:
        from puzzlelab.families.pack.pictures.plan import plan
        from puzzlelab.families.pack.pictures.scene import scene_of

        return plan(scene_of(puzzle, solution))

    def unsolved(self, puzzle: Pack) -> Picture:
        from puzzlelab.families.pack.pictures.pages import unsolved_picture

        return unsolved_picture(puzzle)

    def unsolved_text(self, puzzle: Pack) -> Text:
        from puzzlelab.families.pack.pictures.scene import loose_pieces, unsolved_scene
        from puzzlelab.families.pack.pictures.terminal import terminal_drawing, terminal_tray

        return terminal_drawing(unsolved_scene(puzzle)) + "\n" + terminal_tray(loose_pieces(puzzle))

    def table(self, puzzle: Pack, solution: Packing) -> Sequence[Sequence[int | str]]:
        from puzzlelab.families.pack.pictures.scene import labelled_rows

        return labelled_rows(puzzle, solution)


class PackFiles(Files[Pack, Packing]):
    suffixes = (".xmpuzzle",)

    def recognises(self, source: Source) -> bool:
        return bool(re.match(r"(?s)\s*(<\?xml.{0,200}?>\s*)?<puzzle\b.{0,200}?<gridType", source.head_text))

    def read(self, source: Source, keys: Mapping[str, Any]) -> Iterator[Entry | Block]:
        if source.suffix not in self.suffixes and not self.recognises(source):
            return super().read(source, keys)
        from puzzlelab.families.pack.burrtools import read_xmpuzzle

        return read_xmpuzzle(source, keys)


FAMILY = Family(
    puzzle=Pack,
    summary="Fit pieces onto a board of squares, cubes, hexagons, triangles or balls.",
    strategies=STRATEGIES,
    models=models_in(MODELS_FOLDER / "pack"),
    defaults=PackDefaults(),
    cases=PackCases(),
    drawing=PackDrawing(),
    answers=PackAnswers(),
    files=PackFiles(),
    tools=PackTools(),
)

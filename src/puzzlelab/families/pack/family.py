"""Fit pieces onto a board of squares, cubes, hexagons, triangles or balls."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from puzzlelab.core.family import Candidate, Explanation, Family
from puzzlelab.core.model import MODELS_FOLDER
from puzzlelab.core.result import Question
from puzzlelab.families.pack.answers import PackAnswers
from puzzlelab.families.pack.rules import Pack, Packing
from puzzlelab.families.pack.search import turning

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text

    from puzzlelab.core.entries import Block, Entry
    from puzzlelab.core.monitor import Monitor
    from puzzlelab.io.picture import Picture
    from puzzlelab.io.source import Source


_SEARCH = "puzzlelab.families.pack.search"


class PackFamily(Family[Pack, Packing]):
    models_folder = MODELS_FOLDER / "pack"
    answers = PackAnswers()
    searches = {
        "plain": (f"{_SEARCH}.plain:Plain", "Plain Python: cover the first open cell in every way."),
        "gap-budget": (
            f"{_SEARCH}.sweep:GapBudget",
            "Cover the first open cell or declare it a gap; cut when the gaps run out.",
        ),
        "edge-waste": (
            f"{_SEARCH}.sweep:EdgeWaste",
            "The same, less the gaps that a strip along the far edge must keep.",
        ),
        "bitboard": (
            f"{_SEARCH}.bitboard:Bitboard",
            "A sliding 64-bit window, tables of what fits, and symmetry broken by orbits.",
        ),
        "frontier": (
            f"{_SEARCH}.frontier:Frontier",
            "Merge partial packings that leave the same frontier: counts without listing.",
        ),
        "fewest": (
            f"{_SEARCH}.fewest:Fewest",
            "Branch on the cell or piece with the fewest placements, with restarts.",
        ),
    }

    def default_strategy(self, puzzle: Pack, question: Question) -> str:
        return turning.default_strategy(puzzle, question)

    def default_model(self, puzzle: Pack, question: Question, engine: str) -> str:
        return "exact-cover" if engine == "cpsat" else "no-walls"

    def portfolio(self, puzzle: Pack, question: Question) -> Sequence[Candidate]:
        """Merging states, sweeping and choosing the tightest cell each win by far on some boards."""
        # Where every piece is different, few partial packings merge, and a frontier only eats memory.
        may_merge = puzzle.allows_gaps or any(p.most_within(len(puzzle.cells)) > 1 for p in puzzle.stock)
        names = ["frontier"] * may_merge + ["fewest"] + ["bitboard"] * (not question.wants_one)
        return [Candidate(name) for name in names]

    def quick_try(self, puzzle: Pack, question: Question) -> tuple[str, int] | None:
        if len(puzzle.cells) > 40 or len(puzzle.stock) > 20:
            return None
        return "plain", 1_500 if question.wants_one else 400

    def cases(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[Pack]:
        from puzzlelab.families.pack.cases import cases

        return cases(random, keys, few_solutions=few_solutions, variants=False)

    def cross_check_cases(self, random: Random, keys: Mapping[str, Any]) -> Iterator[Pack]:
        from puzzlelab.families.pack.cases import cases

        return cases(random, keys, few_solutions=True, variants=True)

    def hard_cases(
        self, random: Random, keys: Mapping[str, Any], prints: str
    ) -> Mapping[str, Iterable[Pack]]:
        from puzzlelab.families.pack.cases import hard_cases

        return hard_cases(random, prints)

    def sizes(self, puzzle: Pack) -> Mapping[str, int]:
        return {"cells": len(puzzle.cells), "shapes": len(puzzle.stock)}

    def simpler(self, puzzle: Pack) -> Iterator[Pack]:
        from puzzlelab.families.pack.cases import simpler

        return simpler(puzzle)

    def remainder(self, puzzle: Pack, solution: Packing, share: float, random: Random) -> Pack | None:
        from puzzlelab.families.pack.cases import remainder

        return remainder(puzzle, solution, share, random)

    def draw(self, puzzle: Pack, solution: Packing) -> Text:
        from puzzlelab.families.pack.pictures.scene import scene_of
        from puzzlelab.families.pack.pictures.terminal import terminal_drawing

        return terminal_drawing(scene_of(puzzle, solution))

    def picture(self, puzzle: Pack, solution: Packing) -> Picture:
        from puzzlelab.families.pack.pictures.svg import solution_picture

        return solution_picture(puzzle, solution)

    def thumbnail(self, puzzle: Pack, solution: Packing) -> Picture:
        from puzzlelab.families.pack.pictures.svg import thumbnail

        return thumbnail(puzzle, solution)

    def picture_unsolved(self, puzzle: Pack) -> Picture:
        from puzzlelab.families.pack.pictures.svg import unsolved_picture

        return unsolved_picture(puzzle)

    def draw_unsolved(self, puzzle: Pack) -> Text:
        from puzzlelab.families.pack.pictures.scene import loose_pieces, unsolved_scene
        from puzzlelab.families.pack.pictures.terminal import terminal_drawing, terminal_tray

        return terminal_drawing(unsolved_scene(puzzle)) + "\n" + terminal_tray(loose_pieces(puzzle))

    def table(self, puzzle: Pack, solution: Packing) -> Sequence[Sequence[int | str]]:
        from puzzlelab.families.pack.pictures.scene import labelled_rows

        return labelled_rows(puzzle, solution)

    suffixes = (".xmpuzzle",)

    def recognises(self, source: Source) -> bool:
        return bool(re.match(r"(?s)\s*(<\?xml.{0,200}?>\s*)?<puzzle\b.{0,200}?<gridType", source.head_text))

    def read(self, source: Source, keys: Mapping[str, Any]) -> Iterator[Entry | Block]:
        if source.suffix not in self.suffixes and not self.recognises(source):
            return super().read(source, keys)
        from puzzlelab.families.pack.burrtools import read_xmpuzzle

        return read_xmpuzzle(source, keys)

    def to_dlx(self, puzzle: Pack) -> str:
        from puzzlelab.families.pack.dlx import to_dlx

        return to_dlx(puzzle)

    def hint(self, puzzle: Pack, monitor: Monitor) -> Explanation:
        from puzzlelab.families.pack.hints import hint

        return hint(puzzle, monitor)

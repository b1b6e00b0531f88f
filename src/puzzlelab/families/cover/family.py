"""The cover family, put together from its parts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from puzzlelab.core.entries import Entry
from puzzlelab.core.family import Cases, Drawing, Family, Files, Tools
from puzzlelab.core.model import MODELS_FOLDER, models_in
from puzzlelab.families.cover.answers import CoverAnswers
from puzzlelab.families.cover.dlx import looks_like_dlx, read_dlx, write_dlx
from puzzlelab.families.cover.matrix_files import holds_a_matrix, matrix_keys
from puzzlelab.families.cover.methods import STRATEGIES, CoverDefaults
from puzzlelab.families.cover.rules import Chosen, Cover

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text

    from puzzlelab.core.picture import Picture
    from puzzlelab.core.source import Source


class CoverCases(Cases[Cover]):
    def for_solvers(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[Cover]:
        from puzzlelab.families.cover.cases import cases

        return cases(random, keys, variants=False)

    def for_cross_check(self, random: Random, keys: Mapping[str, Any]) -> Iterator[Cover]:
        from puzzlelab.families.cover.cases import cases

        return cases(random, keys, variants=True)

    def remainder(self, puzzle: Cover, solution: Chosen, share: float, random: Random) -> Cover:
        from puzzlelab.families.cover.samples import remainder

        return remainder(puzzle, solution, share, random)

    def hard(self, random: Random, keys: Mapping[str, Any], prints: str) -> Mapping[str, Iterable[Cover]]:
        from puzzlelab.families.cover.cases import hard_cases

        return hard_cases(random, prints)

    def sizes(self, puzzle: Cover) -> Mapping[str, int]:
        return {"items": len(puzzle.items) + len(puzzle.secondary), "options": len(puzzle.options)}

    def simpler(self, puzzle: Cover) -> Iterator[Cover]:
        from puzzlelab.families.cover.cases import simpler

        return simpler(puzzle)


class CoverDrawing(Drawing[Cover, Chosen]):
    def text(self, puzzle: Cover, solution: Chosen) -> Text:
        from puzzlelab.families.cover.drawing import draw

        return draw(puzzle, solution)

    def picture(self, puzzle: Cover, solution: Chosen) -> Picture:
        from puzzlelab.families.cover.drawing import picture

        return picture(puzzle, solution)

    def unsolved_text(self, puzzle: Cover) -> Text:
        from puzzlelab.families.cover.drawing import draw

        listing = draw(puzzle, tuple(range(len(puzzle.options))))
        secondary = f" | {' '.join(puzzle.secondary)}" if puzzle.secondary else ""
        return listing.blank_copy(f"{' '.join(puzzle.items)}{secondary}\n") + listing

    def table(self, puzzle: Cover, solution: Chosen) -> Sequence[Sequence[int | str]]:
        rows: list[list[int | str]] = [[option + 1, puzzle.options[option]] for option in solution]
        return [["option", "items"], *rows]


class CoverFiles(Files[Cover, Chosen]):
    suffixes = (".dlx", ".xc", ".xcc", ".mcc")

    def recognises(self, source: Source) -> bool:
        return not source.is_workbook and looks_like_dlx(source.head_text, whole=len(source.head) < 1 << 16)

    def doubt(self, source: Source) -> str | None:
        if holds_a_matrix(source):
            return "it is a matrix of 0 and 1; put the word cover before it, or sudoku if it is one"
        return None

    def read(self, source: Source, keys: Mapping[str, Any]) -> Iterator[Entry]:
        is_dlx = source.suffix in self.suffixes or (self.recognises(source) and not holds_a_matrix(source))
        if not is_dlx and (written := matrix_keys(source)) is not None:
            yield Entry(source.name, Cover(**{**written, **keys}))
        else:
            puzzle = read_dlx(source)
            yield Entry(source.name, puzzle.with_keys(**keys) if keys else puzzle)


class CoverTools(Tools[Cover]):
    def to_dlx(self, puzzle: Cover) -> str:
        return write_dlx(puzzle)


FAMILY = Family(
    puzzle=Cover,
    summary="Exact cover: choose options so that each item is covered once, or within its bounds.",
    strategies=STRATEGIES,
    models=models_in(MODELS_FOLDER / "cover"),
    defaults=CoverDefaults(),
    cases=CoverCases(),
    drawing=CoverDrawing(),
    answers=CoverAnswers(),
    files=CoverFiles(),
    tools=CoverTools(),
)

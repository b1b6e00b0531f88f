"""Exact cover: choose options so that each item is covered once, or within its bounds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from puzzlelab.core.answers import Answers, Layout
from puzzlelab.core.entries import Entry
from puzzlelab.core.family import Candidate, Family
from puzzlelab.core.model import MODELS_FOLDER
from puzzlelab.core.result import Question
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.families.cover.dlx import looks_like_dlx, read_dlx, write_dlx
from puzzlelab.families.cover.matrix import holds_a_matrix, matrix_keys, unread_rules
from puzzlelab.families.cover.rules import Chosen, Cover, statement_of
from puzzlelab.families.cover.statement import suits_bitsets

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text

    from puzzlelab.io.picture import Picture
    from puzzlelab.io.source import Source

_SEARCH = "puzzlelab.families.cover.search"
_PLAIN_USES_VISITED = 2_000_000


class CoverAnswers(Answers[Cover]):
    numbered = "options are numbered from 1"

    def written(self, puzzle: Cover, layout: Layout) -> str:
        if layout == Layout():
            return puzzle.to_line()
        if layout == Layout(dlx=True):
            return write_dlx(puzzle).removesuffix("\n")
        if layout.dlx or layout.blank is not None or not layout.rows:
            raise PuzzleError(
                "a cover puzzle takes --dlx, or else --rows for its matrix, with any --separator and --header"
            )
        items, options = statement_of(puzzle).items, statement_of(puzzle).options
        if not all(item.primary and item.least == item.most == 1 for item in items):
            raise Unsupported("a matrix of 0 and 1 cannot state secondary items or bounds; try --dlx")
        columns = [{use.item for use in option} for option in options]
        matrix = [["1" if item in used else "0" for item in range(len(items))] for used in columns]
        return layout.of_grid(matrix, len(items), " ")

    def usual_layouts(self) -> Sequence[Layout]:
        headers = (None, "{rows} {columns}", "{columns} {rows}", "{columns}")
        matrices = [Layout(rows=True, header=header) for header in headers]
        return [Layout(), Layout(dlx=True), *matrices, Layout(rows=True, separator="")]

    def misreadings(self, puzzle: Cover) -> Iterator[tuple[str, Cover]]:
        if not puzzle.secondary or puzzle.features():
            return
        yield (
            "it takes secondary items for primary ones",
            Cover(items=puzzle.items + puzzle.secondary, options=puzzle.options),
        )
        options = [[item for item in option.split() if item in puzzle.items] for option in puzzle.options]
        yield "it overlooks the secondary items", Cover(items=puzzle.items, options=options)


class CoverFamily(Family[Cover, Chosen]):
    models_folder = MODELS_FOLDER / "cover"
    answers = CoverAnswers()
    searches = {
        "plain": (
            f"{_SEARCH}.plain:Plain",
            "Plain Python: branch on the item with the fewest options to spare.",
        ),
        "bits": (
            f"{_SEARCH}.compiled:Bits",
            "The same tree on bitsets of options, packed tighter as they thin out.",
        ),
        "cells": (f"{_SEARCH}.compiled:Cells", "Dancing cells: a sparse set of options for each item."),
    }

    def default_strategy(self, puzzle: Cover, question: Question) -> str:
        return "bits" if suits_bitsets(statement_of(puzzle)) else "cells"

    def default_model(self, puzzle: Cover, question: Question, engine: str) -> str:
        return "linear" if engine == "cpsat" else "clauses"

    def portfolio(self, puzzle: Cover, question: Question) -> list[Candidate]:
        sweep = Candidate(engine="sweep", refutes_only=question.listing)
        return [Candidate(engine="sat"), sweep] if question.listing or question.limit else [sweep]

    def quick_try(self, puzzle: Cover, question: Question) -> tuple[str, int] | None:
        uses = sum(map(len, statement_of(puzzle).options)) + len(puzzle.items)
        trials = min(_PLAIN_USES_VISITED // uses, 5000)
        return ("plain", trials) if trials >= 50 else None

    def cases(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[Cover]:
        from puzzlelab.families.cover.cases import cases

        return cases(random, keys, variants=False)

    def cross_check_cases(self, random: Random, keys: Mapping[str, Any]) -> Iterator[Cover]:
        from puzzlelab.families.cover.cases import cases

        return cases(random, keys, variants=True)

    def remainder(self, puzzle: Cover, solution: Chosen, share: float, random: Random) -> Cover:
        """Each option that is fixed gets a primary item that no other has."""
        prefix, names = "fixed", " ".join([*puzzle.items, *puzzle.secondary])
        while prefix in names:
            prefix += "_"
        fixed = random.sample(solution, round((1 - share) * len(solution)))
        items = {option: f"{prefix}{option + 1}" for option in sorted(fixed)}
        options = [f"{items[n]} {text}" if n in items else text for n, text in enumerate(puzzle.options)]
        return puzzle.with_keys(items=[*puzzle.items, *items.values()], options=options)

    def hard_cases(
        self, random: Random, keys: Mapping[str, Any], prints: str
    ) -> Mapping[str, Iterable[Cover]]:
        from puzzlelab.families.cover.cases import hard_cases

        return hard_cases(random, prints)

    def sizes(self, puzzle: Cover) -> Mapping[str, int]:
        return {"items": len(puzzle.items) + len(puzzle.secondary), "options": len(puzzle.options)}

    def simpler(self, puzzle: Cover) -> Iterator[Cover]:
        from puzzlelab.families.cover.cases import simpler

        return simpler(puzzle)

    def draw(self, puzzle: Cover, solution: Chosen) -> Text:
        from puzzlelab.families.cover.drawing import draw

        return draw(puzzle, solution)

    def picture(self, puzzle: Cover, solution: Chosen) -> Picture:
        from puzzlelab.families.cover.drawing import picture

        return picture(puzzle, solution)

    def draw_unsolved(self, puzzle: Cover) -> Text:
        from puzzlelab.families.cover.drawing import draw

        listing = draw(puzzle, tuple(range(len(puzzle.options))))
        secondary = f" | {' '.join(puzzle.secondary)}" if puzzle.secondary else ""
        return listing.blank_copy(f"{' '.join(puzzle.items)}{secondary}\n") + listing

    def table(self, puzzle: Cover, solution: Chosen) -> Sequence[Sequence[int | str]]:
        rows: list[list[int | str]] = [[option + 1, puzzle.options[option]] for option in solution]
        return [["option", "items"], *rows]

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
            stated = {**written, **keys}
            unread = () if stated.keys() & {"secondary", "items"} else unread_rules(source)
            yield Entry(source.name, Cover(**stated), unread=unread)
        else:
            puzzle = read_dlx(source)
            yield Entry(source.name, puzzle.with_keys(**keys) if keys else puzzle)

    def to_dlx(self, puzzle: Cover) -> str:
        return write_dlx(puzzle)

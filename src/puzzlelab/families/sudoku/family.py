"""Fill a grid so that each row, column and box holds every digit once; with variants."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import Entry, Unread
from puzzlelab.core.family import Candidate, Explanation, Family, Style
from puzzlelab.core.model import MODELS_FOLDER
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.families.sudoku import links
from puzzlelab.families.sudoku.answers import SudokuAnswers
from puzzlelab.families.sudoku.notation import BLANKS, MAX_CHARACTERS, SYMBOLS, tidy, unread_blanks, words_of
from puzzlelab.families.sudoku.rules import Grid, Sudoku
from puzzlelab.io.links import shared_puzzle

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text

    from puzzlelab.core.entries import Block
    from puzzlelab.core.monitor import Monitor
    from puzzlelab.core.result import Question
    from puzzlelab.io.picture import Picture
    from puzzlelab.io.source import Source


_SEARCH = "puzzlelab.families.sudoku.search"


def _typed(text: str) -> tuple[dict[str, Any], tuple[Unread, ...]] | None:
    if shared := shared_puzzle(text):
        from puzzlelab.families.sudoku.links.pencil import read

        return read(shared), ()
    if links.is_link(text):
        return links.read_link(text)
    if re.match(r"(?i)\s*(?:https?://|www\.)", text):
        return _in_address(text)
    if re.match(r"\s*(?:\d+x\d+:[a-z]*:k:|:\d{4}[-:])", text):
        from puzzlelab.families.sudoku.files.lines import found_in_link

        if isinstance(content := found_in_link(1, text.strip()).content, PuzzleError):
            raise content
        assert isinstance(content, dict)
        return content, ()
    return (
        ({"grid": text}, unread_blanks("".join(words_of(tidy(text))))) if _looks_like_a_grid(text) else None
    )


def _in_address(link: str) -> tuple[dict[str, Any], tuple[Unread, ...]]:
    from puzzlelab.families.sudoku.files.lines import grids_in_link
    from puzzlelab.families.sudoku.files.variants import are_regions, named_in

    grids = grids_in_link(link[:MAX_CHARACTERS])
    if not grids:
        links.read_link(link)  # it says what to do with a short link
    puzzles = [grid for grid in grids if not set(BLANKS).isdisjoint(grid)] or grids
    if len(puzzles) != 1 or any(map(are_regions, grids)):
        raise PuzzleError(
            f"{excerpt(link)}: the link does not hold one grid's digits, and no page is fetched"
        )
    return {"grid": puzzles[0]}, named_in(link)


def _looks_like_a_grid(text: str) -> bool:
    """Tell a grid, even one with a cell too few or a stray character, from a file's or a puzzle's name."""
    written = "".join(words_of(tidy(text[:MAX_CHARACTERS])))
    if len(written) < 12 or (len(written) < 100 and re.search(r"\.[a-z][a-z0-9]{2,9}$", text)):
        return False
    expected = BLANKS + (SYMBOLS + SYMBOLS.lower() if len(written) > 90 else SYMBOLS[:10])
    return 10 * sum(character in expected for character in written) >= 9 * len(written)


_LARGEST_FOR_QUICK_TRY = 16


class SudokuFamily(Family[Sudoku, Grid]):
    models_folder = MODELS_FOLDER / "sudoku"
    answers = SudokuAnswers()
    searches = {
        "plain": (f"{_SEARCH}.plain:Plain", "Plain Python: try each digit in the blank that has the fewest."),
        "naive": (f"{_SEARCH}.trials:Naive", "Take the first blank, and test each digit."),
        "fewest": (
            f"{_SEARCH}.trials:Fewest",
            "Take the blank with the fewest candidates, testing each digit.",
        ),
        "candidates": (
            f"{_SEARCH}.trials:Candidates",
            "The same tree, with a cell's candidates found in one pass.",
        ),
        "deduce": (f"{_SEARCH}.deduce:Deduce", "Place all that the candidates force before any guess."),
        "bands": (f"{_SEARCH}.bands:Bands", "Classic 9x9 only: a bitboard for each band and digit."),
        "singles": (
            f"{_SEARCH}.singles:Singles",
            "Plain Python, no cages: find all singles in one long integer.",
        ),
    }

    def default_strategy(self, puzzle: Sudoku, question: Question) -> str:
        return "bands" if puzzle.is_classic else "deduce"

    def default_model(self, puzzle: Sudoku, question: Question, engine: str) -> str:
        return "all-different" if engine == "cpsat" else "extended-cnf"

    def portfolio(self, puzzle: Sudoku, question: Question) -> Sequence[Candidate]:
        """Learning from conflicts pays on large grids and odd rules, but not on a small classic or killer."""
        is_ordinary = puzzle.size <= 9 and puzzle.features() <= {"cages"}
        return [] if is_ordinary else [Candidate(engine="sat", share=0.5 if puzzle.size <= 9 else 2.0)]

    def quick_try(self, puzzle: Sudoku, question: Question) -> tuple[str, int] | None:
        if puzzle.cages or puzzle.rules or puzzle.size > _LARGEST_FOR_QUICK_TRY:
            return None
        return "singles", 8000 if puzzle.size <= 9 else 2500

    def cases(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[Sudoku]:
        from puzzlelab.families.sudoku.making.cases import cases
        from puzzlelab.families.sudoku.making.rule_cases import asks_for_drawn_rules, rule_cases

        generate = rule_cases if asks_for_drawn_rules(keys) else cases
        return generate(random, keys, few_solutions=few_solutions)

    def cross_check_cases(self, random: Random, keys: Mapping[str, Any]) -> Iterator[Sudoku]:
        from puzzlelab.families.sudoku.making.rule_cases import cases_with_and_without_rules

        return cases_with_and_without_rules(random, keys)

    def remainder(self, puzzle: Sudoku, solution: Grid, share: float, random: Random) -> Sudoku:
        blanks = [cell for cell, clue in enumerate(puzzle.grid) if not clue]
        left = set(random.sample(blanks, round(share * len(blanks))))
        return puzzle.with_keys(grid=[0 if cell in left else digit for cell, digit in enumerate(solution)])

    def hard_cases(
        self, random: Random, keys: Mapping[str, Any], prints: str
    ) -> Mapping[str, Iterable[Sudoku]]:
        from puzzlelab.families.sudoku.making.hard import hard_cases

        return hard_cases(random, keys, prints)

    def sizes(self, puzzle: Sudoku) -> Mapping[str, int]:
        return {"size": puzzle.size, "clues": len(puzzle.clues)}

    def simpler(self, puzzle: Sudoku) -> Iterator[Sudoku]:
        from puzzlelab.families.sudoku.making.workshop import simpler

        return simpler(puzzle)

    def draw(self, puzzle: Sudoku, solution: Grid) -> Text:
        from puzzlelab.families.sudoku.pictures.terminal import draw

        return draw(puzzle, solution)

    def picture(self, puzzle: Sudoku, solution: Grid) -> Picture:
        from puzzlelab.families.sudoku.pictures.svg import picture

        return picture(puzzle, solution)

    def picture_unsolved(self, puzzle: Sudoku) -> Picture:
        return self.picture(puzzle, puzzle.grid)

    def draw_unsolved(self, puzzle: Sudoku) -> Text:
        return self.draw(puzzle, puzzle.grid)

    def table(self, puzzle: Sudoku, solution: Grid) -> list[Grid]:
        return [solution[start : start + puzzle.size] for start in range(0, len(solution), puzzle.size)]

    suffixes = (".sdk", ".ss", ".sdm", ".opensudoku")

    def inline(self, text: str, keys: Mapping[str, Any]) -> Entry | None:
        if (typed := _typed(text)) is None:
            return None
        return Entry(Sudoku.family, Sudoku(**{**typed[0], **keys}), unread=typed[1])

    def recognises(self, source: Source) -> bool:
        from puzzlelab.families.sudoku.files.candidates import read_candidates
        from puzzlelab.families.sudoku.files.overlapping import holds_overlapping_grids
        from puzzlelab.families.sudoku.files.puzzles import recognises

        return recognises(source) or holds_overlapping_grids(source) or bool(read_candidates(source, {}))

    def read(self, source: Source, keys: Mapping[str, Any]) -> Iterator[Entry | Block]:
        from puzzlelab.families.sudoku.files.candidates import read_candidates
        from puzzlelab.families.sudoku.files.overlapping import holds_overlapping_grids
        from puzzlelab.families.sudoku.files.puzzles import read

        if holds_overlapping_grids(source):
            from puzzlelab.families.sudoku.samurai import Samurai

            return family_of(Samurai).read(source, keys)
        return read_candidates(source, keys) or read(source, keys)

    def read_at(self, source: Source, keys: Mapping[str, Any], at: str) -> Iterator[Entry | Block]:
        from puzzlelab.families.sudoku.files.puzzles import read

        return read(source, keys, at)

    def fill_workbook(self, source: Source | None, solved: Sequence[tuple[Entry, Grid]]) -> bytes | None:
        from puzzlelab.families.sudoku.workbook import fill

        return fill(source, solved)

    def to_dlx(self, puzzle: Sudoku) -> str:
        from puzzlelab.families.sudoku.dlx import to_dlx

        return to_dlx(puzzle)

    def to_link(self, puzzle: Sudoku) -> str:
        from puzzlelab.families.sudoku.links.export import to_link

        return to_link(puzzle)

    def as_set(self, puzzle: Sudoku) -> str:
        return puzzle.to_line()

    def explain(self, puzzle: Sudoku, monitor: Monitor) -> Explanation:
        from puzzlelab.families.sudoku.explaining.explain import explain

        return explain(puzzle, monitor)

    def hint(self, puzzle: Sudoku, monitor: Monitor) -> Explanation:
        from puzzlelab.families.sudoku.explaining.explain import hint

        return hint(puzzle, monitor)

    def rate(self, puzzle: Sudoku, monitor: Monitor) -> Explanation:
        from puzzlelab.families.sudoku.explaining.explain import rate

        return rate(puzzle, monitor)

    def generate(self, random: Random, keys: Mapping[str, Any], monitor: Monitor, style: Style) -> Sudoku:
        from puzzlelab.families.sudoku.making.generate import generate

        return generate(random, keys, monitor, style)

"""Puzzles as they are set, and their solutions apart from them, for printing."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from textwrap import fill, shorten
from typing import Annotated, Any, Unpack

from rich.text import Text

from puzzlelab.core.discovery import family_of
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import verdict
from puzzlelab.core.solutions import solution_of
from puzzlelab.errors import PuzzleError, unknown
from puzzlelab.io.files import protect_inputs, write_atomically
from puzzlelab.io.picture import (
    PICTURE_FORMATS,
    Picture,
    captioned,
    pages,
    rendered,
    text_picture,
    to_pdf,
)
from puzzlelab.runtime.answer import answer, solve_question
from puzzlelab.runtime.settings import Limits, Settings
from puzzlelab.verbs.calling import QUIET, Observer, files_read, open_puzzles, verb
from puzzlelab.verbs.loading import Input
from puzzlelab.verbs.options import File, Option, PuzzleArgument, PuzzleOptions, limits_of, output_option

MOST_PUZZLES = 1000
_MOST_PER_PAGE = 100
_LONGEST_TITLE = 36


@dataclass(frozen=True)
class Figure:
    """A puzzle, and what it is called on the page. A puzzle on its own needs no title."""

    puzzle: Puzzle[Any]
    title: str


@dataclass(frozen=True)
class Solved:
    solution: Any | None
    remark: str
    """Why there is no solution, or that it may not be the only one."""
    is_settled: bool
    """False if a limit stopped the search."""


@dataclass(frozen=True)
class Drawn:
    puzzles: int
    files: tuple[Path, ...]
    unsettled: int = 0
    """How many puzzles a limit left without their answer."""
    texts: Sequence[tuple[str, Text]] = ()
    """With no file to write: each drawing for the terminal, after its title."""


@verb
def draw(
    puzzle: PuzzleArgument,
    output: Annotated[File | None, output_option("Write to a .svg, .png or .pdf file.")] = None,
    *,
    solutions: Annotated[
        bool | None,
        Option("Draw the solutions too. By default, a PDF or a sheet of several puzzles has them."),
    ] = None,
    per_page: Annotated[int | None, Option("Puzzles on each page of a PDF.", "N")] = None,
    observer: Observer = QUIET,
    **options: Unpack[PuzzleOptions],
) -> list[Path]:
    """Draw puzzles unsolved, for the screen or to print.

    In a PDF, the solutions follow on later pages. For NAME.svg or NAME.png, they go in a second file,
    NAME-solutions.svg or NAME-solutions.png.

    \b
    puzzlelab draw sudoku-inkala
    puzzlelab draw puzzles.txt -o book.pdf --per-page 6
    """
    if output is None and (per_page is not None or not observer.shows_reports):
        raise PuzzleError("this needs a file to write: add -o FILE.pdf")
    puzzles, limits = open_puzzles(puzzle, options), limits_of(options)
    if output is None:
        drawn = _as_text(_figures_of(puzzles), limits, solutions=bool(solutions))
    else:
        inputs = files_read(puzzle, puzzles, options)
        drawn = _as_files(
            puzzles, Path(output), limits, solutions=solutions, per_page=per_page, inputs=inputs
        )
    observer.report(None, drawn)
    return list(drawn.files)


def _as_text(figures: list[Figure], limits: Limits, *, solutions: bool) -> Drawn:
    answers = [_answer_of(figure, limits) for figure in figures] if solutions else []
    texts = [(figure.title, family_of(figure.puzzle).draw_unsolved(figure.puzzle)) for figure in figures]
    texts += [
        (f"Solution {figure.title}".strip(), family_of(figure.puzzle).draw(figure.puzzle, answer.solution))
        for figure, answer in zip(figures, answers, strict=False)
        if answer.solution is not None
    ]
    return Drawn(len(figures), (), sum(not answer.is_settled for answer in answers), texts)


def _figures_of(puzzles: Input) -> list[Figure]:
    if puzzles.single:
        return [Figure(puzzles.single.puzzle, "")]
    entries = list(islice(puzzles.entries(), MOST_PUZZLES + 1))
    if len(entries) > MOST_PUZZLES:
        name = puzzles.source.name if puzzles.source else "the input"
        raise PuzzleError(f"{name} holds more than {MOST_PUZZLES:,} puzzles, the most that draw takes")
    places = [re.split(r"[/\\]", entry.place)[-1][-_LONGEST_TITLE:] for entry in entries]
    return [Figure(entry.puzzle, f"{n}. {places[n - 1]}") for n, entry in enumerate(entries, 1)]


def _answer_of(figure: Figure, limits: Limits) -> Solved:
    puzzle = figure.puzzle
    question = solve_question(puzzle, None, False)
    result = answer(
        puzzle, question, Settings(limits=limits, jobs=1), cold=not figure.title
    ).unless_interrupted()
    is_settled = result.is_answered
    is_as_expected = is_settled and result.found == 1
    remark = "" if is_as_expected else verdict(puzzle, question, result)
    if remark:
        warnings.warn(f"{figure.title or 'the puzzle'}: {remark}", stacklevel=2)
    return Solved(solution_of(puzzle, result.solutions[0]) if result.solutions else None, remark, is_settled)


def _as_files(
    puzzles: Input,
    output: Path,
    limits: Limits,
    *,
    solutions: bool | None,
    per_page: int | None,
    inputs: Sequence[str | Path | None],
) -> Drawn:
    """Write the puzzles. Their solutions go on later pages of a PDF, or in a second SVG or PNG file."""
    form = output.suffix.lower()
    if form not in PICTURE_FORMATS:
        raise unknown("picture format", output.suffix, PICTURE_FORMATS)
    if per_page is not None and (form != ".pdf" or not 1 <= per_page <= _MOST_PER_PAGE):
        raise PuzzleError(f"the number of puzzles on a page is from 1 to {_MOST_PER_PAGE}, and is for a PDF")
    if solutions is None:
        solutions = form == ".pdf" or not puzzles.single
    files = [output]
    if solutions and form != ".pdf":
        files.append(output.with_stem(f"{output.stem}-solutions"))
    for file in files:
        protect_inputs(file, *inputs)

    figures = _figures_of(puzzles)
    answers = [_answer_of(figure, limits) for figure in figures] if solutions else []
    unsolved = [_titled(family_of(each.puzzle).picture_unsolved(each.puzzle), each.title) for each in figures]
    solved = [_solved(figure, answer) for figure, answer in zip(figures, answers, strict=False)]
    if form == ".pdf":
        later = pages(solved, "Solutions" if len(solved) > 1 else "Solution", per_page) if solved else []
        contents = [to_pdf([*pages(unsolved, "", per_page), *later])]
    else:
        contents = [rendered(each, form) for each in (unsolved, solved) if each]
    for file, content in zip(files, contents, strict=True):
        write_atomically(file, content)
    return Drawn(len(figures), tuple(files), sum(not answer.is_settled for answer in answers))


def _solved(figure: Figure, answer: Solved) -> Picture:
    if answer.solution is None:
        return _titled(text_picture(fill(answer.remark, 40)), figure.title)
    family = family_of(figure.puzzle)
    picture = (family.thumbnail if figure.title else family.picture)(figure.puzzle, answer.solution)
    if answer.remark:
        number = figure.title.partition(" ")[0]
        return captioned(picture, shorten(f"{number} {answer.remark}", _LONGEST_TITLE + 10))
    return _titled(picture, figure.title)


def _titled(picture: Picture, title: str) -> Picture:
    return captioned(picture, title) if title else picture

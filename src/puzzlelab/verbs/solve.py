"""`solve` and `count`."""

import pickle
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Unpack

from puzzlelab.core.code import source_file_of
from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import Answer, Entry
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result, summary, with_layouts
from puzzlelab.core.solutions import solution_of
from puzzlelab.errors import OutOfLimits, PuzzleError
from puzzlelab.io.files import protect_inputs
from puzzlelab.io.text import html_report
from puzzlelab.runtime.answer import answer, solve_question, valid_limit
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.calling import QUIET, Observer, files_read, open_puzzles, verb
from puzzlelab.verbs.loading import Input
from puzzlelab.verbs.options import (
    Described,
    File,
    Limit,
    LongRunOptions,
    Option,
    PuzzleArgument,
    UpToRotation,
    UpToSymmetry,
    output_option,
    settings_of,
)
from puzzlelab.verbs.writers import FORMATS, NothingToWrite, Writer, file_writer

Ask = Callable[[Puzzle[Any]], Question]

_MOST_PICTURES = 12


@verb
def solve(
    puzzle: PuzzleArgument,
    *,
    limit: Limit = None,
    all: Annotated[bool, Option("Show every solution.")] = False,
    up_to_symmetry: UpToSymmetry = False,
    up_to_rotation: UpToRotation = False,
    output: Annotated[
        File | None, output_option(f"Write the solutions to a file: {', '.join(FORMATS)}.")
    ] = None,
    observer: Observer = QUIET,
    **options: Unpack[LongRunOptions],
) -> Result:
    """Show a solution.

    For a sudoku or a pencil puzzle, it also says whether there is a second one. A file of many puzzles gets
    one line for each. The exit status is 1 if there is no solution.

    \b
    puzzlelab solve queens n=8
    puzzlelab solve queens n=6 --all
    puzzlelab solve puzzles.txt -o solved.txt
    """

    def ask(each: Puzzle[Any]) -> Question:
        return solve_question(each, limit, all).up_to(symmetry=up_to_symmetry, rotation=up_to_rotation)

    return _answered("solve", puzzle, ask, options, Path(output) if output else None, observer)


@verb
def count(
    puzzle: PuzzleArgument,
    *,
    limit: Limit = None,
    up_to_symmetry: UpToSymmetry = False,
    up_to_rotation: UpToRotation = False,
    observer: Observer = QUIET,
    **options: Unpack[LongRunOptions],
) -> Result:
    """Count the solutions exactly.

    If the puzzle asks for an optimum, only the optimal solutions count. A count that a limit stops is shown
    as "at least".

    \b
    puzzlelab count queens n=8 --up-to-symmetry
    puzzlelab count queens n=8 --engine sat
    """
    question = Question(limit=valid_limit(limit)).up_to(symmetry=up_to_symmetry, rotation=up_to_rotation)
    return _answered("count", puzzle, lambda _: question, options, None, observer)


def _answered(
    name: str,
    puzzle: Described,
    ask: Ask,
    options: Mapping[str, Any],
    output: Path | None,
    observer: Observer,
) -> Result:
    """The result for a single puzzle. Those of a batch go to the observer alone."""
    settings, result = settings_of(options), Result(status="complete", found=0)
    try:
        puzzles = open_puzzles(puzzle, options)
    except OutOfLimits as stop:
        if observer.shows_reports:
            raise
        return Result(status=stop.status, found=0)
    if not observer.shows_reports:
        puzzles.only(name)
    observer.opened(puzzles)
    try:
        with ExitStack() as stack:
            if output:
                protect_inputs(output, *files_read(puzzle, puzzles, options))
            writer = stack.enter_context(file_writer(output, puzzles)) if output else None
            if puzzles.single:
                settings = settings.less(puzzles.seconds)
                result = _answer_one(puzzles.single, ask, settings, observer)
                if writer and not result.solutions:
                    raise NothingToWrite
                if writer:
                    writer.add(puzzles.single, ask(puzzles.single.puzzle), result)
            else:
                _answer_many(puzzles, ask, settings, options, writer, observer)
    except NothingToWrite:
        observer.remark(f"{output} is not written, as there is no solution to put in it")
    observer.ended(result.status)
    return result


def _answer_one(entry: Entry, ask: Ask, settings: Settings, observer: Observer) -> Result:
    puzzle, question = entry.puzzle, ask(entry.puzzle)
    with observer.following(puzzle, question, settings) as settings:
        result = answer(
            puzzle, question, settings, observer.stream(puzzle, question), cold=observer.shows_reports
        )
    result = _with_note(puzzle, result)
    observer.report(entry.place, Answer(entry, question, result))
    vars(result)["_view"] = _NotebookView(puzzle, summary(puzzle, question, result), result.solutions)
    return with_layouts(puzzle, result) if question.listing else result


def _with_note(puzzle: Puzzle[Any], result: Result) -> Result:
    note = family_of(puzzle).note(puzzle)
    return replace(result, note="; ".join(filter(None, [note, result.note]))) if note else result


def _answer_many(
    puzzles: Input,
    ask: Ask,
    settings: Settings,
    options: Mapping[str, Any],
    writer: Writer | None,
    observer: Observer,
) -> None:
    from puzzlelab.runtime.batch import answer_batch

    reading = {name: options[name] for name in ("at", "ignore_unread", "decisions") if options.get(name)}
    keys = {**(options.get("keys") or {}), **reading}
    with closing(answer_batch(puzzles.items, puzzles.path, ask, settings, keys)) as answers:
        for item in answers:
            if isinstance(item, Answer):
                item = replace(item, result=_with_note(item.entry.puzzle, item.result))
            if writer:
                writer.take(item)
            observer.bad_entry(item) if isinstance(item, PuzzleError) else observer.report(None, item)


class _NotebookView:
    """A result as HTML. A puzzle from a user's file stays pickled, so that the file need not run here."""

    def __init__(self, puzzle: Puzzle[Any] | bytes, heading: str, solutions: tuple[str, ...]) -> None:
        self._puzzle, self._heading, self._solutions = puzzle, heading, solutions

    def __reduce__(self) -> tuple[Any, ...]:
        from puzzlelab.runtime.sending import pickled

        puzzle = pickled(self._puzzle) if source_file_of(type(self._puzzle)) else self._puzzle
        return _NotebookView, (puzzle, self._heading, self._solutions)

    def __call__(self) -> str:
        from puzzlelab.io.picture import sheet

        puzzle = pickle.loads(self._puzzle) if isinstance(self._puzzle, bytes) else self._puzzle
        family, shown = family_of(puzzle), self._solutions[:_MOST_PICTURES]
        pictures = [family.picture(puzzle, solution_of(puzzle, text)) for text in shown]
        notes = [f"the first {_MOST_PICTURES} are drawn"] if len(self._solutions) > _MOST_PICTURES else []
        return html_report(self._heading, notes=notes) + (sheet(pictures).to_svg() if pictures else "")

"""What every printer shares, and the printer of `solve` and `count`."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, Self

from puzzlelab.cli.console import (
    STDOUT,
    Exit,
    Forecast,
    Progress,
    exit_status,
    say,
    say_json,
    show,
    warn,
    watching,
)
from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import Answer, AnsweredBlock
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result, summary, verdict
from puzzlelab.core.solutions import solution_of
from puzzlelab.errors import PuzzleError
from puzzlelab.io.text import plural
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.calling import Observer
from puzzlelab.verbs.loading import Input
from puzzlelab.verbs.writers import JsonLines, Lines, Writer

_GRAVEST_FIRST = (Exit.INTERRUPTED, Exit.BAD_INPUT, Exit.FAILED, Exit.OPEN)
_MOST_NOTES = 20


class Printer(Observer):
    """Prints a verb's reports, and works out the exit status."""

    shows_reports = True

    def __init__(self, verb: str, arguments: Mapping[str, Any], as_json: bool, watch: bool) -> None:
        self.verb, self.arguments, self.as_json, self.watch = verb, arguments, as_json, watch
        self.output = arguments.get("output")
        self.statuses: set[Exit] = set()
        self.is_single = True
        self._progress = Progress()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._progress.erase()
        if error is None:
            self.finish()

    @property
    def status(self) -> Exit:
        return next((status for status in _GRAVEST_FIRST if status in self.statuses), Exit.ANSWERED)

    def opened(self, puzzles: Input) -> None:
        self.is_single = puzzles.single is not None

    def progress(self, text: str, share: float | None = None) -> None:
        self._progress.update(text, share)

    def report(self, place: str | None, report: Any) -> None:
        self.statuses.add(self.print(place, report))
        STDOUT.flush()

    def print(self, place: str | None, report: Any) -> Exit:
        raise NotImplementedError

    def show(self, place: str | None, report: Any, text: Callable[[], str]) -> None:
        """The report's JSON, or else its text."""
        say_json(report.to_json() | ({"puzzle": place} if place else {})) if self.as_json else say(text())

    def remark(self, text: str) -> None:
        warn(text)

    def bad_entry(self, error: PuzzleError) -> None:
        warn(str(error))
        self.statuses.add(Exit.BAD_INPUT)

    def interrupted(self) -> None:
        self.statuses.add(Exit.INTERRUPTED)

    def finish(self) -> None:
        """Print whatever had to wait for the last report."""


class AnswerPrinter(Printer):
    _writer: Writer | None = None
    _answered = _notes = 0

    def opened(self, puzzles: Input) -> None:
        super().opened(puzzles)
        self._puzzles = puzzles
        if self.watch:
            puzzles.only("--watch")
        if self.as_json or not (self.is_single or self.output):
            self._writer = (JsonLines if self.as_json else Lines)(STDOUT.buffer, puzzles)

    @contextmanager
    def following(self, puzzle: Puzzle[Any], question: Question, settings: Settings) -> Iterator[Settings]:
        with ExitStack() as stack:
            if self.watch:
                if settings.model or settings.engine not in ("auto", "backtrack"):
                    raise PuzzleError(
                        "--watch shows a hand-written search, so it does not go with a model engine"
                    )
                yield replace(settings, watcher=stack.enter_context(watching(puzzle)))
            elif not question.listing and question.limit is None and sys.stderr.isatty():
                yield replace(settings, on_progress=Forecast(self._progress, puzzle, settings))
            else:
                yield replace(settings, on_progress=self.found_so_far)

    def stream(self, puzzle: Puzzle[Any], question: Question) -> Callable[[str], None] | None:
        is_streamed = _lists_many(question) and not (self._writer or self.output or self.watch)
        return (lambda text: _present(puzzle, question, text)) if is_streamed else None

    def print(self, place: str | None, report: Answer | AnsweredBlock) -> Exit:
        if self._writer:
            self._writer.take(report)
        if isinstance(report, AnsweredBlock):
            self._note_block(report)
        elif not self.is_single:
            self._answered += 1
            self._note(report)
        elif not self.as_json:
            self._print_single(report.entry.puzzle, report.question, report.result)
        if not self.is_single:
            self.progress(f"{plural(self._answered, 'puzzle')} answered", self._puzzles.share_read())
        return exit_status(report.question, report.result) if isinstance(report, Answer) else Exit.ANSWERED

    def bad_entry(self, error: PuzzleError) -> None:
        super().bad_entry(error)
        if self._writer:
            self._writer.take(error)

    def interrupted(self) -> None:
        if Exit.INTERRUPTED not in self.statuses:
            kept = f"; {self.output} is left as it was" if self.output else ""
            warn(f"interrupted after {plural(self._answered, 'puzzle')}{kept}")
        super().interrupted()

    def finish(self) -> None:
        if self._notes > _MOST_NOTES:
            warn(f"in all, {self._notes:,} puzzles are not shown to have one solution; --json tells which")
        if self.output and not (self.as_json or self.is_single):
            say(f"{plural(self._answered, 'puzzle')} answered in {self.output}")

    def _print_single(self, puzzle: Puzzle[Any], question: Question, result: Result) -> None:
        for text in () if _lists_many(question) and self.output else result.solutions:
            _present(puzzle, question, text)
        (warn if _is_bare(question) and not self.output else say)(summary(puzzle, question, result))

    def _note_block(self, answered: AnsweredBlock) -> None:
        self._answered += len(answered.block)
        question = answered.question
        examples = {each: answered.result(at) for each, at in answered.examples.items()}
        self.statuses |= {exit_status(question, result) for result in examples.values()}
        noted = {each for each, result in examples.items() if self._needs_a_note(question, result)}
        for index, each in enumerate(answered.outcomes if noted else ()):
            if each in noted and self._notes >= _MOST_NOTES:
                self._notes += 1
            elif each in noted:
                self._note(Answer(answered.block.entry(index), question, answered.result(index)))

    def _note(self, answer: Answer) -> None:
        if self._needs_a_note(answer.question, answer.result):
            self._notes += 1
            if self._notes <= _MOST_NOTES:
                warn(f"{answer.entry.place}: {verdict(answer.entry.puzzle, answer.question, answer.result)}")

    def _needs_a_note(self, question: Question, result: Result) -> bool:
        """Whether the user would otherwise miss that a puzzle has no solution, or may have another."""
        if self.as_json:
            return False
        if result.checked or result.note:
            return True
        if not result.found:
            return self.output is not None
        return bool(question.shown) and result.count is None and not question.wants_one


def _lists_many(question: Question) -> bool:
    return question.listing and not question.shown and not question.wants_one


def _is_bare(question: Question) -> bool:
    """A list in a pipe is for another program: one line a solution, and nothing else."""
    return _lists_many(question) and not STDOUT.isatty()


def _present(puzzle: Puzzle[Any], question: Question, text: str) -> None:
    if _is_bare(question):
        say(text)
        return
    drawing = family_of(puzzle).draw(puzzle, solution_of(puzzle, text))
    if drawing.plain != text:
        show(drawing)
    say(text + "\n" * _lists_many(question))

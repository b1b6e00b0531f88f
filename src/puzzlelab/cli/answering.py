"""What `solve` and `count` share: answering one puzzle or a batch, and reporting on it."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

from puzzlelab.cli.console import STDOUT, Exit, exit_status, finish, say, show, warn
from puzzlelab.cli.forecast import Forecast
from puzzlelab.cli.progress import Progress
from puzzlelab.cli.writers import JsonLines, Lines, NothingToWrite, Writer, file_writer
from puzzlelab.core.entries import Entry
from puzzlelab.core.errors import PuzzleError
from puzzlelab.core.files import protect_inputs
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.core.solutions import solution_of
from puzzlelab.core.wording import plural, summary, verdict
from puzzlelab.families import family_of
from puzzlelab.jobs.answer import answer
from puzzlelab.jobs.batch import AnsweredBlock, answer_batch
from puzzlelab.jobs.load import Input, Reading, open_input, split_words
from puzzlelab.jobs.settings import Settings

_MOST_NOTES = 20


@dataclass(frozen=True)
class Request:
    name: str
    words: list[str]
    ask: Callable[[Puzzle[Any]], Question]
    settings: Settings
    reading: Reading
    as_json: bool
    output: Path | None = None
    watch: bool = False


def respond(request: Request) -> NoReturn:
    keys, file = split_words(request.words)
    puzzles = open_input(request.name, keys, file, request.settings.limits, request.reading)
    if puzzles.single:
        limits = request.settings.limits.less(puzzles.seconds)
        request = replace(request, settings=replace(request.settings, limits=limits))
    if request.watch:
        puzzles.only("--watch")
    response = _Response(request)
    try:
        with ExitStack() as stack:
            if request.output:
                settings = request.settings
                inputs = (request.name, puzzles.path, settings.model, settings.strategy, settings.checkpoint)
                protect_inputs(request.output, *inputs)
                response.writers.append(stack.enter_context(file_writer(request.output, puzzles)))
            if request.as_json or not (puzzles.single or request.output):
                response.writers.append((JsonLines if request.as_json else Lines)(STDOUT.buffer, puzzles))
            stack.enter_context(response.progress)
            if puzzles.single:
                response.one_puzzle(puzzles.single)
            else:
                response.batch(puzzles, keys)
    except KeyboardInterrupt:
        kept = f"; {request.output} is left as it was" if request.output else ""
        warn(f"interrupted after {plural(response.answered, 'puzzle')}{kept}")
        response.statuses.add(Exit.INTERRUPTED)
    except NothingToWrite:
        warn(f"{request.output} is not written, as there is no solution to put in it")
    finish(response.statuses)


class _Response:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.writers: list[Writer] = []
        self.statuses: set[Exit] = set()
        self.progress = Progress()
        self.answered = 0

    def one_puzzle(self, entry: Entry) -> None:
        request, puzzle = self.request, entry.puzzle
        question = request.ask(puzzle)
        many = question.listing and not question.shown and not question.wants_one
        # A list in a pipe is for another program: one line a solution, and nothing else.
        bare = many and not STDOUT.isatty()

        def present(text: str) -> None:
            if not bare:
                drawing = family_of(puzzle).drawing.text(puzzle, solution_of(puzzle, text))
                if drawing.plain != text:
                    show(drawing)
            say(text + ("\n" if many and not bare else ""))

        settings = replace(request.settings, on_progress=self.progress.of_meter)
        if not question.listing and question.limit is None and sys.stderr.isatty():
            settings = replace(settings, on_progress=Forecast(self.progress, puzzle, request.settings))
        with ExitStack() as stack:
            if request.watch:
                from puzzlelab.cli.watch import watching

                settings = replace(settings, on_progress=None, watcher=stack.enter_context(watching(puzzle)))
            streams = many and not self.writers and not request.watch
            result = answer(puzzle, question, settings, present if streams else None, cold=True)

        self.statuses.add(exit_status(question, result))
        if not request.as_json:
            for text in () if many and request.output else result.solutions:
                present(text)
            (warn if bare and not request.output else say)(summary(puzzle, question, result))
        for writer in reversed(self.writers):
            if not result.solutions and request.output and writer is self.writers[0]:
                raise NothingToWrite
            writer.add(entry, question, result)

    def batch(self, puzzles: Input, keys: dict[str, str]) -> None:
        request = self.request
        notes = 0
        with closing(answer_batch(puzzles, request.ask, request.settings, keys)) as answers:
            for item in answers:
                if isinstance(item, AnsweredBlock):
                    self.answered += len(item.block)
                    for writer in self.writers:
                        writer.add_block(item)
                    for index in item.examples.values():
                        self.statuses.add(exit_status(item.question, item.result(index)))
                    for index in self._to_note(item):
                        if (notes := notes + 1) <= _MOST_NOTES:
                            entry = item.block.entry(index)
                            warn(f"{entry.place}: {verdict(entry.puzzle, item.question, item.result(index))}")
                elif isinstance(item.result, PuzzleError):
                    warn(str(item.result))
                    self.statuses.add(Exit.BAD_INPUT)
                    for writer in self.writers:
                        writer.add_bad_entry()
                else:
                    self.answered += 1
                    puzzle, result = item.entry.puzzle, item.result
                    question = request.ask(puzzle)
                    self.statuses.add(exit_status(question, result))
                    for writer in self.writers:
                        writer.add(item.entry, question, result)
                    if self._needs_a_note(question, result) and (notes := notes + 1) <= _MOST_NOTES:
                        warn(f"{item.entry.place}: {verdict(puzzle, question, result)}")
                STDOUT.flush()
                self.progress.update(f"{plural(self.answered, 'puzzle')} answered", puzzles.share_read())
        if notes > _MOST_NOTES:
            warn(f"in all, {notes:,} puzzles are not shown to have one solution; --json tells which")
        if request.output and not request.as_json:
            say(f"{plural(self.answered, 'puzzle')} answered in {request.output}")

    def _to_note(self, answered: AnsweredBlock) -> list[int]:
        examples = answered.examples.items()
        noted = {each for each, at in examples if self._needs_a_note(answered.question, answered.result(at))}
        return [index for index, each in enumerate(answered.outcomes) if each in noted] if noted else []

    def _needs_a_note(self, question: Question, result: Result) -> bool:
        """Whether the user would otherwise miss that a puzzle has no solution, or may have another."""
        if self.request.as_json:
            return False
        if not result.found:
            return self.request.output is not None
        return bool(question.shown) and result.count is None and not question.wants_one

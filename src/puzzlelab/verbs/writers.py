"""Where the answers of `solve` and `count` go: lines, JSON, CSV, a workbook or a picture."""

import csv
import io
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import Answer, AnsweredBlock, Entry
from puzzlelab.core.result import Question, Result, verdict, with_layouts
from puzzlelab.core.solutions import solution_of
from puzzlelab.errors import PuzzleError
from puzzlelab.io.files import atomic_writer, spreadsheet_text
from puzzlelab.verbs.loading import Input

MOST_HELD = 20_000
"""Solutions in one picture or workbook, which are built in memory."""
_MOST_FULL_PICTURES = 4


class Writer(ABC):
    def __init__(self, stream: BinaryIO, puzzles: Input) -> None:
        self.stream = stream
        self.puzzles = puzzles

    def take(self, outcome: Answer | AnsweredBlock | PuzzleError) -> None:
        if isinstance(outcome, Answer):
            self.add(outcome.entry, outcome.question, outcome.result)
        elif isinstance(outcome, AnsweredBlock):
            self.add_block(outcome)
        else:
            self.add_bad_entry()

    @abstractmethod
    def add(self, entry: Entry, question: Question, result: Result) -> None: ...

    def add_block(self, answered: AnsweredBlock) -> None:
        for index in range(len(answered.block)):
            self.add(answered.block.entry(index), answered.question, answered.result(index))

    def add_bad_entry(self) -> None:  # noqa: B027 - most formats name each puzzle, and need no stand-in
        """Mark the place of text that was no puzzle."""

    def close(self) -> None:  # noqa: B027 - most writers have nothing left to write
        """Write whatever had to wait for the last answer."""


def _marked(result: Result) -> Result:
    """With a mark in place of its reason, so that one line serves a whole block. A reason is plain words."""
    return replace(result, reason="\2") if result.reason else result


class Lines(Writer):
    """One line for each puzzle of a batch, or for each solution of a single puzzle."""

    def add(self, entry: Entry, question: Question, result: Result) -> None:
        self.stream.write(self._line(entry, question, result))

    def add_block(self, answered: AnsweredBlock) -> None:
        question, solved = answered.question, answered.answers.lines
        if question.listing and 0 not in answered.answers.found:
            self.stream.write(solved)
            return
        lines = {
            outcome: self._line(answered.block.entry(index), question, _marked(answered.result(index)))
            for outcome, index in answered.examples.items()
        }
        if answered.is_all_unique:
            self.stream.write(lines.popitem()[1] * len(answered.block))
            return
        rows = zip(answered.outcomes, answered.reasons, solved.splitlines(keepends=True), strict=True)
        written = [
            own if question.listing and outcome[0] else lines[outcome].replace(b"\2", (reason or "").encode())
            for outcome, reason, own in rows
        ]
        self.stream.write(b"".join(written))

    def _line(self, entry: Entry, question: Question, result: Result) -> bytes:
        if result.solutions:
            text = ("\n" if self.puzzles.single else " ").join(result.solutions)
        elif not question.listing and result.count and result.distinct is None:
            text = str(result.count)
        elif not question.listing and result.count == 0:
            text = "0"
        else:
            text = verdict(entry.puzzle, question, result)
        return f"{text}\n".encode()

    def add_bad_entry(self) -> None:
        self.stream.write(b"not a puzzle\n")  # so that the lines after it still match the input's


class JsonLines(Writer):
    def add(self, entry: Entry, question: Question, result: Result) -> None:
        if question.listing:
            result = with_layouts(entry.puzzle, result)
        self.stream.write(f"{json.dumps(result.to_json() | {'puzzle': entry.place})}\n".encode())

    def add_block(self, answered: AnsweredBlock) -> None:
        # All that differs from line to line is filled into one template for each outcome.
        templates = {
            outcome: self._template(_marked(answered.result(index)))
            for outcome, index in answered.examples.items()
        }
        solutions = answered.answers.lines.decode(errors="replace").splitlines()
        places = map(json.dumps, answered.block.places())
        rows = zip(
            answered.outcomes, solutions, answered.reasons, answered.answers.nodes, places, strict=True
        )
        self.stream.write("".join([templates[row[0]] % row[1:] for row in rows]).encode())

    def _template(self, result: Result) -> str:
        """It takes the solution, reason, nodes and place. `%.0s` passes over one that is absent."""
        fields = result.to_json() | {
            "solutions": ["\1"] * len(result.solutions),
            "nodes": "\0",
            "puzzle": "\0",
        }
        template = json.dumps(fields).replace("%", "%%").replace('"\\u0000"', "%s").replace("\\u0001", "%s")
        template = template.replace("\\u0002", "%s").replace('"reason": null', '"reason": null%.0s')
        return ("" if result.solutions else "%.0s") + template + "\n"


class Csv(Writer):
    """A single solution as its grid; otherwise a row for each solution."""

    _has_header = False

    def add(self, entry: Entry, question: Question, result: Result) -> None:
        puzzle = entry.puzzle
        rows: list[Sequence[int | str]]
        if self.puzzles.single and len(result.solutions) == 1:
            rows = list(family_of(puzzle).table(puzzle, solution_of(puzzle, result.solutions[0])))
        else:
            rows = [] if self._has_header else [["puzzle", "solution", "verdict"]]
            self._has_header = True
            said = verdict(puzzle, question, result)
            rows += [[puzzle.to_line(), text, said] for text in result.solutions or [""]]
        text = io.StringIO()
        csv.writer(text).writerows([map(spreadsheet_text, row) for row in rows])
        self.stream.write(text.getvalue().encode())


class _Holding(Writer):
    def __init__(self, stream: BinaryIO, puzzles: Input) -> None:
        super().__init__(stream, puzzles)
        self.solved: list[tuple[Entry, Any]] = []

    def add(self, entry: Entry, question: Question, result: Result) -> None:
        if len(self.solved) + len(result.solutions) > MOST_HELD:
            raise PuzzleError(
                f"a picture or workbook holds at most {MOST_HELD:,} solutions; use .txt or --limit"
            )
        self.solved += [(entry, solution_of(entry.puzzle, text)) for text in result.solutions]


class Pictures(_Holding):
    def __init__(self, stream: BinaryIO, puzzles: Input, suffix: str) -> None:
        super().__init__(stream, puzzles)
        self._suffix = suffix

    def close(self) -> None:
        from puzzlelab.io.picture import rendered

        pictures = []
        for entry, solution in self.solved:
            family = family_of(entry.puzzle)
            draw = family.picture if len(self.solved) <= _MOST_FULL_PICTURES else family.thumbnail
            pictures.append(draw(entry.puzzle, solution))
        self.stream.write(rendered(pictures, self._suffix))


class Workbook(_Holding):
    def close(self) -> None:
        family = family_of(self.solved[0][0].puzzle)
        if filled := family.fill_workbook(self.puzzles.source, self.solved):
            self.stream.write(filled)
            return
        import openpyxl

        book = openpyxl.Workbook()
        sheet = book.worksheets[0]
        top = 1
        for entry, solution in self.solved:
            table = family.table(entry.puzzle, solution)
            for row, values in enumerate(table, top):
                for column, value in enumerate(values, 1):
                    cell = sheet.cell(row, column, value)
                    if isinstance(value, str):
                        cell.data_type = "s"  # never a formula, whatever it starts with
            top += len(table) + 1
        book.save(self.stream)


FORMATS: dict[str, Callable[[BinaryIO, Input], Writer]] = {
    ".txt": Lines, ".csv": Csv, ".json": JsonLines, ".xlsx": Workbook, ".xlsm": Workbook,
    **{suffix: partial(Pictures, suffix=suffix) for suffix in (".svg", ".png", ".pdf")},
}  # fmt: skip


class NothingToWrite(Exception):
    """Raised within `file_writer` to leave the file as it was."""


@contextmanager
def file_writer(path: Path, puzzles: Input) -> Iterator[Writer]:
    if path.suffix.lower() not in FORMATS:
        raise PuzzleError(
            f"{path}: unknown output format; the name should end in one of {', '.join(FORMATS)}"
        )
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        from puzzlelab.io.workbook.editing import check_suffix

        source = puzzles.source
        check_suffix(path, source.data if source and source.is_workbook else b"")
    with atomic_writer(path) as stream:
        writer = FORMATS[path.suffix.lower()](stream, puzzles)
        yield writer
        if isinstance(writer, _Holding) and not writer.solved:
            raise NothingToWrite
        writer.close()

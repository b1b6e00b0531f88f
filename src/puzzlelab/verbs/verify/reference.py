"""The right answer to one puzzle, worked out only as far as a verdict needs it."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any

from puzzlelab.core.answers import Answers, Line
from puzzlelab.core.discovery import family_of
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.core.solutions import require_legal
from puzzlelab.core.symmetry import knows_symmetry
from puzzlelab.errors import BrokenRule, PuzzleError
from puzzlelab.io.text import plural
from puzzlelab.runtime.answer import answer
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.verify.protocol import Conventions

MOST_LISTED = 1_000_000
"""The most solutions that are compared one by one."""


class Reference:
    """Every result may have been cut short: `found` is then a lower bound, and `count` is None."""

    def __init__(
        self, puzzle: Puzzle[Any], conventions: Conventions, settings: Settings, most: int | None = None
    ) -> None:
        self.puzzle, self.conventions, self.settings = puzzle, conventions, settings
        self.prints = conventions.prints
        self.answers: Answers[Any] = family_of(puzzle).answers
        self.most = MOST_LISTED if most is None and self.prints == "all" else most
        """Counting stops once there are more solutions than this."""
        self.is_published = False
        if conventions.up_to_symmetry and not knows_symmetry(puzzle):
            raise PuzzleError(f"--up-to-symmetry: the {puzzle.family} family knows no symmetries")

    def take_published(self, published: Mapping[str, Any]) -> None:
        """Hold a count against the one in the puzzle's file, unless the user names a method."""
        needed = ["count", "distinct"] if self.conventions.up_to_symmetry else ["count"]
        known = {
            name: int(value) for name, value in published.items() if re.fullmatch("[0-9]{1,4000}", str(value))
        }
        if self.prints == "count" and self.settings.is_auto and all(name in known for name in needed):
            distinct, best = known.get("distinct"), known.get("best")
            self.total = Result(status="complete", found=known["count"], distinct=distinct, best=best)
            self.is_published = True

    def under(self, **changes: Any) -> "Reference":
        """The reference for a solver with other conventions. What is known already is kept, if it applies."""
        conventions = replace(self.conventions, **changes)
        most = self.most if conventions.prints == self.prints else None
        other = Reference(self.puzzle, conventions, self.settings, most)
        if other._question == self._question and "total" in vars(self):
            other.total, other.is_published = self.total, self.is_published
        return other

    @cached_property
    def total(self) -> Result:
        """One solution, or the count of them all."""
        return self._ask(self._question)

    @cached_property
    def result(self) -> Result:
        """What the solver is asked for. Up to symmetry, `found` is a number of classes."""
        total = self.total
        if not self._question.up_to_symmetry:
            return total
        if total.count is None:
            return replace(total, found=min(total.found, 1))
        return replace(total, found=total.found if total.distinct is None else total.distinct)

    @property
    def _question(self) -> Question:
        if self.prints == "one":
            return Question(listing=True, limit=1)
        limit = None if self.most is None else self.most + 1
        return Question(limit=limit, up_to_symmetry=self.conventions.up_to_symmetry)

    @cached_property
    def example(self) -> str | None:
        result = self.result if self.prints == "one" or not self.result.found else self.first(1)
        return next(iter(result.solutions), None)

    @property
    def doubt(self) -> str | None:
        """Why the result is not the whole answer, if it is not."""
        if self.result.status == "limit":
            return (
                None if self.prints == "one" else f"it has over {self.most:,} solutions, too many to compare"
            )
        limit = {"timeout": "time", "memory": "memory"}.get(self.result.status)
        return limit and f"puzzlelab's own answer was stopped by the {limit} limit"

    def first(self, number: int) -> Result:
        return self._ask(Question(listing=True, limit=number))

    def in_words(self) -> str | None:
        result, goal = self.result, self.puzzle.goal
        if result.count == 0:
            return "no solution" + (f": {result.reason}" if result.reason else "")
        if not result.found:
            return None
        optimum = f" ({goal.unit}: {result.best:,})" if goal and result.best is not None else ""
        if self.prints == "one":
            return f"{self.example}{optimum}"
        source = ", as the puzzle's file says" * self.is_published
        number = f"{'at least ' if result.count is None else ''}{plural(result.found, 'solution')}"
        return f"{number}{' up to symmetry' if self.conventions.up_to_symmetry else ''}{optimum}{source}"

    def _ask(self, question: Question) -> Result:
        return answer(self.puzzle, question, self.settings).unless_interrupted()


# From what a solver prints to solutions: past colours, labels and each family's own habits.

_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_LABEL = re.compile(
    r"(?:(?:the|found) )?(?:(?:solution|answer)(?: ?#?\d+)?(?: is| found)? ?[:=]|(?:solution|answer) is|"
    r"solved in [^:]{1,30}:) *(?=.)",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<!\d)\d{1,9}(?!\d)")


class Printed:
    """A solver's lines that are not empty. How many of them make one answer depends on the puzzle."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = ((number, text) for number, line in enumerate(lines, 1) if (text := _tidy(line)))
        self._ahead: deque[Line] = deque()

    def peek(self, reference: Reference) -> Line | None:
        """The next line. A solution that is drawn as a grid comes as one, with the number of its first."""
        return self._next(reference)[0]

    def take(self, reference: Reference) -> Line:
        line, used = self._next(reference)
        assert line
        for _ in range(used):
            self._ahead.popleft()
        return line

    def rest(self, reference: Reference) -> Iterator[Line]:
        while next(self.upcoming(), None):
            yield self.take(reference)

    def upcoming(self) -> Iterator[str]:
        """The lines from here on, without taking them."""
        for index in count():
            if index == len(self._ahead):
                if (line := next(self._lines, None)) is None:
                    return
                self._ahead.append(line)
            yield self._ahead[index][1]

    def _next(self, reference: Reference) -> tuple[Line | None, int]:
        if not next(self.upcoming(), None):
            return None, 0
        grid = reference.answers.gathered(reference.puzzle, self.upcoming())
        # Four counts of four digits also make a grid.
        if grid and (reference.prints != "count" or is_solution_or_puzzle(grid[0], reference)):
            return (self._ahead[0][0], grid[0]), grid[1]
        return self._ahead[0], 1


def bare_answer(text: str, reference: Reference) -> str:
    """The line without what is printed around a solution."""
    if label := _LABEL.match(text):
        text = text[label.end() :]
    return reference.answers.bare(reference.puzzle, text)


def shows_the_puzzle(text: str, reference: Reference) -> bool:
    return reference.answers.is_echo(reference.puzzle, text)


def is_solution_or_puzzle(text: str, reference: Reference) -> bool:
    with suppress(BrokenRule, PuzzleError):
        if solution_in(text, reference) is not None:
            return True
    return shows_the_puzzle(text, reference)


def solution_in(text: str, reference: Reference) -> Any:
    """As `read_solution`, for a solver with the reference's conventions."""
    puzzle, shift = reference.puzzle, reference.conventions.shift
    if shift:
        text = _NUMBER.sub(lambda number: str(int(number[0]) + shift), text)
    if not puzzle.reads_own_text() and _NUMBER.fullmatch(text):
        with suppress(BrokenRule):  # a row of one number, or else the number itself
            return read_solution(puzzle, f"[{text}]")
    return read_solution(puzzle, text)


def read_solution(puzzle: Puzzle[Any], text: str) -> Any:
    """A legal solution, or None for a line that is no attempt at one. Anything else raises `BrokenRule`."""
    solution = puzzle.parse_solution(text)
    try:
        if solution is not None:
            require_legal(puzzle, solution)
    except (TypeError, IndexError, KeyError, AttributeError, ValueError) as error:
        if isinstance(error, BrokenRule | PuzzleError):
            raise
        # A user's checker is written for solutions of the right shape.
        raise BrokenRule(f"check cannot take it ({type(error).__name__}: {error})") from None
    return solution


def _tidy(line: str) -> str:
    return _TERMINAL_CODE.sub("", line if line.isascii() else line.translate(_FULL_WIDTH)).strip()

"""The right answer to one puzzle, worked out only as far as a verdict needs it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from puzzlelab.core.answers import Answers
from puzzlelab.core.discovery import family_of
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.core.symmetry import knows_symmetry
from puzzlelab.errors import PuzzleError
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
        self.published: Mapping[str, int] = {}
        """The figures of the puzzle's file, if they are taken as the right answer."""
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
            self.published = known

    def under(self, **changes: Any) -> "Reference":
        """The reference for a solver with other conventions. What is known already is kept, if it applies."""
        conventions = replace(self.conventions, **changes)
        most = self.most if conventions.prints == self.prints else None
        other = Reference(self.puzzle, conventions, self.settings, most)
        if other._question == self._question and "total" in vars(self):
            other.total, other.published = self.total, self.published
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
        source = ", as the puzzle's file says" * bool(self.published)
        number = f"{'at least ' if result.count is None else ''}{plural(result.found, 'solution')}"
        return f"{number}{' up to symmetry' if self.conventions.up_to_symmetry else ''}{optimum}{source}"

    def _ask(self, question: Question) -> Result:
        return answer(self.puzzle, question, self.settings).unless_interrupted()

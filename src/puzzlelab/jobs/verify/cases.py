"""Which puzzles a solver is given: those that it is meant to take."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from puzzlelab.core.errors import Unsupported
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.jobs.settings import Settings
from puzzlelab.jobs.verify.conventions import Conventions
from puzzlelab.jobs.verify.reference import Reference

Only = Literal["solvable", "unique"]

_MOST_REFUSALS = 300


@dataclass(frozen=True)
class Sieve:
    conventions: Conventions
    only: Only | None
    settings: Settings

    def admits(self, puzzle: Puzzle[Any]) -> bool:
        """Whether the puzzle can be written in the solver's layout, and is of the kind asked for."""
        try:
            self.conventions.written(puzzle)
        except Unsupported:
            return False
        return self.is_of_the_kind(puzzle)

    def is_of_the_kind(self, puzzle: Puzzle[Any]) -> bool:
        if self.only is None:
            return True
        result = Reference(puzzle, Conventions(), self.settings).first(2 if self.only == "unique" else 1)
        return result.count == 1 if self.only == "unique" else result.found > 0

    def sifted(self, cases: Iterator[Puzzle[Any]]) -> Iterator[Puzzle[Any]]:
        refusals = 0
        while refusals < _MOST_REFUSALS and (puzzle := next(cases, None)) is not None:
            if self.admits(puzzle):
                refusals = 0
                yield puzzle
            else:
                refusals += 1

"""The part of a family that talks to other people's solvers, and knows how they usually go wrong."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic

from puzzlelab.core.method import P
from puzzlelab.errors import PuzzleError, Unsupported

if TYPE_CHECKING:
    from puzzlelab.core.entries import Block, Entry

Line = tuple[int, str]
"""A line of output, after its number."""

_NESTED_LIST = re.compile(r"[\[({]([\[({][-\d\s,\[\](){}]*[\])}]),?[\])}]")
_ROUND = str.maketrans("[]{}", "()()")
_NOTHING = re.compile(
    r"0|(?:none|(?:sorry,? )?"
    r"(?:there (?:is|are) |(?:the |this )?(?:puzzle|sudoku|board|grid|it) (?:has |is )?)?"
    r"(?:no solutions?(?: exists?| (?:was |were )?found| possible| (?:to|for) (?:the|this) \w+)?"
    r"|unsolvable|not solvable|not possible|impossible|cannot be solved)|解なし)(?:[.!,]+|:.*)?",
    re.IGNORECASE,
)


class Uncertain(str):
    """A solution's text, from output that has another reading too. No fault may rest on it."""

    why: str

    def __new__(cls, text: str, why: str) -> Uncertain:
        uncertain = super().__new__(cls, text)
        uncertain.why = why
        return uncertain


def says_nothing(text: str) -> bool:
    """Whether the line says that there is no solution."""
    return bool(_NOTHING.fullmatch(text))


def without_outer_list(text: str) -> str:
    """`[[0, 1], [2, 3]]` becomes `(0, 1), (2, 3)`. Other text stays."""
    nested = _NESTED_LIST.fullmatch(text)
    return nested[1].translate(_ROUND) if nested else text


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How a puzzle is written for a solver. The default is the puzzle's own line."""

    rows: bool = False
    blank: str | None = None
    separator: str | None = None
    header: str | None = None
    dlx: bool = False

    def of_grid(self, grid: Sequence[Sequence[str]], width: int, separator: str) -> str:
        """A grid's text. `separator` goes between its cells unless the user has named another."""
        between = separator if self.separator is None else self.separator
        lines = [between.join(row) for row in grid]
        if not self.rows:
            lines = [between.join(lines)]
        if self.header is not None:
            lines.insert(0, self.header.replace("{rows}", str(len(grid))).replace("{columns}", str(width)))
        return "\n".join(lines)


@dataclass(frozen=True)
class Evidence:
    """What a solver made of a puzzle that it failed. Each list holds solutions."""

    legal: Sequence[Any]
    illegal: Sequence[Any]
    missing: Sequence[Any]
    """A sample of those that it should have printed too."""
    claimed: int | None
    """Its count, if it printed one."""
    count: int | None
    """The right count, if that is known."""


class Answers(Generic[P]):
    numbered: str | None = None
    """What the numbers in a solution stand for, and the first of them: `options are numbered from 1`."""

    # What a solver reads

    def written(self, puzzle: P, layout: Layout) -> str:
        """The solver's input. A layout that would lose a rule of this puzzle raises `Unsupported`."""
        if layout != Layout():
            raise PuzzleError(
                f"a {puzzle.family} puzzle is sent as one line of JSON: --rows, --separator and --header "
                "are for sudoku and cover, --blank for sudoku, and --dlx for cover"
            )
        return puzzle.to_line()

    def usual_layouts(self) -> Sequence[Layout]:
        """Those to try on a solver that cannot read its input, the most common first."""
        return [Layout()]

    # What a solver prints

    def gathered(self, puzzle: P, lines: Iterator[str]) -> tuple[str, int] | None:
        """If the lines begin with a solution drawn as a grid: its usual text, and the lines it takes."""
        return None

    def bare(self, puzzle: P, text: str) -> str:
        """A solver's line, without what this family's solvers print around a solution."""
        return without_outer_list(text) if puzzle.reads_own_text() else text

    def is_echo(self, puzzle: P, text: str) -> bool:
        """Whether a solver's line only shows the puzzle again."""
        return False

    # Why a solver fails

    def misreadings(self, puzzle: P) -> Iterator[tuple[str, P]]:
        """Usual mistakes, each with the puzzle that a solver which makes it would really be solving."""
        keys = puzzle.to_keys()
        for key, value in keys.items():
            if value is True:
                try:
                    yield f"it overlooks {key}=true", puzzle.with_keys(**{key: False})
                except PuzzleError:
                    continue

    def causes(self, puzzle: P, evidence: Evidence) -> Iterator[str]:
        """Any other usual mistakes that the evidence points to."""
        return iter(())

    # Many puzzles at once

    batch_strategy: str | None = None
    """The search that can take many puzzles in one call, as batch solvers do."""

    def block(self, entries: Sequence[Entry]) -> Block:
        """The puzzles as one call of `batch_strategy` takes them."""
        raise Unsupported("this family has no batch kernel")

"""What a file reader yields: single puzzles, and blocks of many that one kernel call answers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.errors import PuzzleError

PUBLISHED = ("count", "distinct", "best", "solution")
"""The answers that a puzzle's file may give."""


@dataclass(frozen=True)
class Unread:
    """A sign in a file of a rule that its puzzle may lack. `jobs.load` refuses the puzzle or lets it pass."""

    cause: str
    """What the file shows, and the key that supplies the rule if there is one."""
    supplied_by: frozenset[str] = frozenset()
    """A puzzle with any of these features has the rule."""
    may_be_harmless: bool = False
    """It may be decoration, so the puzzle passes if the rules that were read leave exactly one solution."""
    solution: str | None = None
    """The solution that the file stores, which that one must equal. A dot stands for any character."""


@dataclass(frozen=True)
class Entry:
    """A puzzle, or what was wrong with the text where one should have been."""

    place: str
    """Where it came from, such as `easy.txt:12`. Messages about it begin with this."""
    content: Puzzle[Any] | PuzzleError
    published: Mapping[str, Any] = field(default_factory=dict)
    """The answers in its file, for `check` and `verify`."""
    anchor: Any = None
    """The reader's own note of where the puzzle sits, for writing the solution back."""
    unread: tuple[Unread, ...] = ()

    @property
    def puzzle(self) -> Puzzle[Any]:
        if isinstance(self.content, PuzzleError):
            raise PuzzleError(f"{self.place}: {self.content}")
        return self.content


@dataclass(frozen=True)
class BlockAnswers:
    strategy: str
    found: bytes
    """One byte for each puzzle: how many solutions were seen, up to the limit."""
    nodes: Sequence[int]
    lines: bytes
    """One line for each puzzle, all of one width: its first solution, which has passed the checker."""
    reasons: Sequence[str | None] = ()
    """If some puzzle has no solution: for each puzzle, its obstacle."""


class Block(ABC):
    """Consecutive well-formed puzzles, held without a Python object for each."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def entry(self, index: int) -> Entry: ...

    @abstractmethod
    def places(self) -> Iterator[str]:
        """Each entry's place, without the cost of making the entries."""

    @abstractmethod
    def answer(self, limit: int, monitor: Monitor) -> BlockAnswers:
        """Look for up to `limit` solutions, 1 or 2, of each puzzle."""


def one_by_one(items: Iterator[Entry | Block]) -> Iterator[Entry]:
    for item in items:
        if isinstance(item, Block):
            yield from map(item.entry, range(len(item)))
        else:
            yield item


Outcome = tuple[int, bool]
"""The solutions found, and whether there is a reason for finding none."""


@dataclass(frozen=True)
class Answer:
    entry: Entry
    question: Question
    result: Result


@dataclass(frozen=True)
class AnsweredBlock:
    """Puzzles that one kernel call answered. A printer may take `answers.lines` whole."""

    block: Block
    answers: BlockAnswers
    question: Question
    seconds: float

    @cached_property
    def reasons(self) -> Sequence[str | None]:
        return self.answers.reasons or [None] * len(self.block)

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """Puzzles of one outcome have the same result, but for their solution or reason, and their nodes."""
        return list(zip(self.answers.found, map(bool, self.reasons), strict=True))

    @cached_property
    def examples(self) -> dict[Outcome, int]:
        """The index of one puzzle of each outcome."""
        if self.is_all_unique:
            return {(1, False): 0}
        return dict(zip(self.outcomes, range(len(self.block)), strict=True))

    @property
    def is_all_unique(self) -> bool:
        return self.answers.found.count(1) == len(self.block)

    def result(self, index: int) -> Result:
        found, width = self.answers.found[index], len(self.answers.lines) // len(self.block)
        line = self.answers.lines[index * width : (index + 1) * width - 1]
        return Result(
            status="limit" if found == self.question.limit else "complete",
            found=found,
            solutions=(line.decode(),) if found and self.question.listing else (),
            reason=self.answers.reasons[index] if not found else None,
            engine="backtrack",
            strategy=self.answers.strategy,
            seconds=round(self.seconds / len(self.block), 9),
            nodes=int(self.answers.nodes[index]),
        )

"""What a file reader yields: single puzzles, and blocks of many that one kernel call answers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from puzzlelab.core.errors import PuzzleError
from puzzlelab.core.meter import Meter
from puzzlelab.core.puzzle import Puzzle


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
    """The catalogue's answer, for `check` alone."""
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
    def answer(self, limit: int, meter: Meter) -> BlockAnswers:
        """Look for up to `limit` solutions, 1 or 2, of each puzzle."""


def one_by_one(items: Iterator[Entry | Block]) -> Iterator[Entry]:
    for item in items:
        if isinstance(item, Block):
            yield from map(item.entry, range(len(item)))
        else:
            yield item

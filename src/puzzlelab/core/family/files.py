"""The part of a family that reads its own file formats."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic

from puzzlelab.core.errors import Unsupported
from puzzlelab.core.method import P, S

if TYPE_CHECKING:
    from puzzlelab.core.entries import Block, Entry
    from puzzlelab.core.source import Source


class Files(Generic[P, S]):
    """Formats of the family's own, beside the TOML and JSON that every family has."""

    suffixes: Sequence[str] = ()
    """Extensions that no other family's files have."""

    def inline(self, text: str, keys: Mapping[str, Any]) -> Entry | None:
        """A puzzle typed as one word, with `keys` added, if the text looks like an attempt at one."""
        return None

    def recognises(self, source: Source) -> bool:
        """Whether the content of a file with no telling extension shows that it is this family's."""
        return False

    def doubt(self, source: Source) -> str | None:
        """What to tell the user of content that may be this family's or another's, so that they say whose."""
        return None

    def read(self, source: Source, keys: Mapping[str, Any]) -> Iterator[Entry | Block]:
        """Stream a file's puzzles, with `keys` overriding theirs. A bad puzzle is an entry with an error."""
        raise Unsupported(f"{source.name}: a puzzle file of this family is TOML, with a line for each key")

    def read_at(self, source: Source, keys: Mapping[str, Any], at: str) -> Iterator[Entry | Block]:
        """The puzzle that starts in this cell of a sheet, such as B2."""
        raise Unsupported(f"{source.name}: --at is for a sudoku in a workbook or a CSV file")

    def fill_workbook(self, source: Source | None, solved: Sequence[tuple[Entry, S]]) -> bytes | None:
        """A workbook of the solutions, in the user's own sheet if any; None has one made from `table`."""
        return None

"""Nonograms as people share them: puzz.link URLs, game IDs of Tatham's Pattern, webpbn's XML, and bundles."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from puzzlelab.core.entries import Entry
from puzzlelab.core.family import Family
from puzzlelab.core.grid import Grid
from puzzlelab.errors import PuzzleError, Unsupported, excerpt
from puzzlelab.io.links import shared_puzzle
from puzzlelab.io.source import Source
from puzzlelab.pencil import game_ids, urls
from puzzlelab.pencil.text import BLANK

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


class _Runs(urls.Part):
    """Each line has room for as many runs as fit in it. They are listed from the board outwards."""

    def read(self, reader: urls.Reader, board: Grid, keys: urls.Keys) -> None:
        slots = self._slots(board)
        tokens = iter(urls.NUMBERS.read(reader, sum(lines * room for _, lines, room in slots)))
        for key, lines, room in slots:
            clues = [[next(tokens) for _ in range(room)] for _ in range(lines)]
            if any("?" in clue for clue in clues):
                raise PuzzleError("the URL has ? for the length of a run, and that variant is not known")
            keys[key] = [[int(run) for run in reversed(clue) if run != BLANK] for clue in clues]

    def write(self, puzzle: Any) -> str:
        tokens = []
        for key, _, room in self._slots(Grid(len(puzzle.rows), len(puzzle.columns))):
            clues: Sequence[Sequence[int]] = getattr(puzzle, key)
            if max(map(len, clues)) > room:
                raise Unsupported("a puzz.link URL has no room for more runs than fit in their line")
            for clue in clues:
                tokens += [*map(str, reversed(clue)), *[BLANK] * (room - len(clue))]
        return urls.NUMBERS.write(tokens)

    def _slots(self, board: Grid) -> list[tuple[str, int, int]]:
        return [
            ("columns", board.width, (board.height + 1) // 2),
            ("rows", board.height, (board.width + 1) // 2),
        ]


def _from_game_id(board: Grid, text: str) -> dict[str, Any]:
    if "," in text:
        raise PuzzleError("the game ID has squares that are filled in already, and that variant is not known")
    clues = [
        [int(run) for run in game_ids.items(r"[0-9]{1,9}|\.", clue) if run != "."] for clue in text.split("/")
    ]
    if len(clues) != board.width + board.height:
        raise PuzzleError(f"the game ID has {len(clues)} clues for {board.width + board.height} lines")
    return {"columns": clues[: board.width], "rows": clues[board.width :]}


LINK = urls.Link("nonogram", _Runs())
_GAME_ID = game_ids.GameId("Pattern", _from_game_id)


def _webpbn_keys(puzzle: "Element") -> dict[str, Any]:
    """Only the clues are read, never the stored picture."""
    if (kind := puzzle.get("type", "grid")) != "grid":
        raise PuzzleError(f"its type is {excerpt(kind)}, and only a grid of squares is supported")
    default = puzzle.get("defaultcolor", "black")
    if len(colours := sorted({count.get("color", default) for count in puzzle.iter("count")})) > 1:
        named = " and ".join(map(excerpt, colours[:2]))
        raise PuzzleError(f"its clues have colours, {named}, and only black and white is supported")
    keys: dict[str, Any] = {}
    for clues in puzzle.findall("clues"):
        if (kind := clues.get("type", "")) not in ("rows", "columns") or kind in keys:
            raise PuzzleError(f"its clues of the type {excerpt(kind)} are repeated or unknown")
        keys[kind] = []
        for number, line in enumerate(clues, 1):
            runs = [(count.text or "").strip() for count in line]
            if line.tag != "line" or (line.text or "").strip() or any(it.tag != "count" for it in line):
                raise PuzzleError(f"{kind} #{number}: a clue is a <line> with a <count> for each run")
            if any(not run.strip("0") for run in runs):
                raise PuzzleError(
                    f"{kind} #{number}: a count of 0 is a run of unknown length, and that variant is not"
                    " known; an empty clue is a <line> with no count"
                )
            keys[kind].append(runs)
    if len(keys) < 2:
        raise PuzzleError("it needs <clues> for the rows and for the columns")
    return keys


class NonogramFamily(Family[Any, Any]):
    has_formats = False  # a JSON file holds keys, as for any family

    def inline(self, text: str, keys: Mapping[str, Any]) -> Entry | None:
        if not (shared := shared_puzzle(text)):
            return None
        shared.require_family("nonogram")
        written = (_GAME_ID if shared.is_game_id else LINK).read(shared.rest)
        return Entry(self.name, self.puzzle(**{**written, **keys}))

    def to_link(self, puzzle: Any) -> str:
        return LINK.write(puzzle, Grid(len(puzzle.rows), len(puzzle.columns)))

    def read(self, source: Source, keys: Mapping[str, Any]) -> Iterator[Entry]:
        try:
            if source.unreadable:
                raise PuzzleError(f"it is {source.unreadable}")
            is_xml = source.head_text.lstrip().startswith("<")
            readers = list((self._in_xml if is_xml else self._in_bundle)(source.text()))
        except PuzzleError as fault:
            raise PuzzleError(f"{source.name}: {fault}") from None
        for number, read in enumerate(readers, 1):
            place = f"{source.name}#{number}" if len(readers) > 1 else source.name
            try:
                yield Entry(place, read().with_keys(**keys) if keys else read())
            except PuzzleError as fault:
                yield Entry(place, fault)

    def _in_xml(self, text: str) -> Iterator[Callable[[], Any]]:
        from puzzlelab.io.source import xml_root

        for puzzle in xml_root(text).iter("puzzle"):
            yield partial(lambda element: self.puzzle(**_webpbn_keys(element)), puzzle)

    def _in_bundle(self, text: str) -> Iterator[Callable[[], Any]]:
        """`.non` files with a line of ==== between them."""
        first_line = 1
        for part in re.split(r"(?m)^[^\S\n]*={4,}[^\S\n]*$\n?", text):
            if re.search(r"(?m)^[^\S\n]*[^\s#]", part):
                yield partial(self.code.names["read"], part, first_line)
            first_line += len(part.splitlines()) + 1

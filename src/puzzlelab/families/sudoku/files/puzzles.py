"""A file's grids as puzzles, in order and in flat memory."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from puzzlelab.core.entries import Block, Entry, Unread
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.families.sudoku import links
from puzzlelab.families.sudoku.block import ClassicBlock, place_of_line
from puzzlelab.families.sudoku.files import nested, sheets
from puzzlelab.families.sudoku.files.cells import (
    DIGITS,
    Found,
    Item,
    Place,
    Row,
    Table,
    Title,
    Window,
    grid_of,
)
from puzzlelab.families.sudoku.files.grids import find_grids
from puzzlelab.families.sudoku.files.lines import found_in_link, is_a_word, items_of_chunks
from puzzlelab.families.sudoku.files.tables import Role, is_a_title, role_of, with_tables
from puzzlelab.families.sudoku.files.variants import Names, are_regions
from puzzlelab.families.sudoku.keys import refuse_digit_values, size_of, usual_box
from puzzlelab.families.sudoku.notation import FROM_ZERO, SIZES, Grid, grid_text, unread_blanks
from puzzlelab.families.sudoku.rules import Sudoku
from puzzlelab.io.source import Source
from puzzlelab.io.workbook.package import name_of, place_of

BLOCK_PUZZLES = 1600
_MOST_NOTES = 20
_HEAD = 20_000
_CHUNKS_AHEAD = 128
"""A pipe cannot be read twice and may never end, so only its first 16 MB are searched for a footer."""
_STATEMENT = re.compile(
    r"""(?m)^[ \t]*(?:
        (?!(?:size|sudoku|grid|puzzle|box|row|date)\b) [a-z]+ (?:[ \t]+[a-z]+)+ (?:[ \t]+[0-9]{1,6}){2,3}
      | (?:width|height) [ \t]+ [0-9]+ | %%MatrixMarket.* | [A-Z]+_[A-Z_]*SECTION
      | \AP[12] (?= \s+ (?:\#.*\s+)? [0-9]+[ ][0-9]+\n )
    )[ \t]*$""",
    re.VERBOSE,
)
"""A line that declares what follows, as `p cnf 4 4` does. No sudoku format has one, and it is no title."""

Items = Iterable[Item | Table | ClassicBlock]


class _Page(NamedTuple):
    """A text file, or one sheet of a workbook."""

    items: Items
    ahead: Items
    """The same items again, in which to look for the last puzzle."""
    head: str
    """Its start, as text."""
    names: Names
    sheet: str | None = None
    at: Place | None = None


class Anchor(NamedTuple):
    """Where a grid is in a workbook."""

    sheet: str
    window: Window


def recognises(source: Source) -> bool:
    """Whether the file is a workbook, or starts with puzzles or rows and with nothing of another format."""
    if source.is_workbook or source.unreadable or _STATEMENT.search(source.head_text[:_HEAD]):
        return source.is_workbook
    rows: list[list[str]] = []
    with warnings.catch_warnings(action="ignore"):  # they are given when the file is read
        for item in _with_own_rules(source) or _items(source, [f"{source.head_text}\n".encode()], Names()):
            if not isinstance(item, Row | Title):
                return True
            if isinstance(item, Row) and _is_telling(item):
                rows.append(item.cells)
                if any(DIGITS.get(cell, 0) > 1 for cell in item.cells):
                    return True
    ones = [row.count("1") for row in rows]
    return bool(rows) and not (sum(ones) > 2 and max(ones) > 1)  # that is a matrix, or a picture


def _is_telling(row: Row) -> bool:
    written = [cell for cell in row.cells if cell]
    is_long_enough = len(row.cells) >= SIZES[0] or "  " in row.text
    return (
        is_long_enough and 2 * sum(cell in DIGITS for cell in written) > len(written) and not is_a_word(row)
    )


def read(source: Source, keys: Mapping[str, Any], at: str | None = None) -> Iterator[Entry | Block]:
    """Each puzzle of the file, with `keys` added, or just the one `at` a cell. A bad one has an error."""
    sheet, corner = (None, None) if at is None else _cell_named(at)
    if source.is_workbook:
        pages = _sheets(source, sheet, corner)
    elif source.unreadable:
        raise PuzzleError(f"{source.name}: it is {source.unreadable}")
    elif statement := _STATEMENT.search(source.head_text[:_HEAD]):
        raise PuzzleError(f"{source.name}: {excerpt(statement[0])} belongs to another format than a sudoku's")
    elif items := _with_own_rules(source):
        pages = [_Page(items, (), source.head_text, Names())]
    else:
        pages = [_text(source, corner)]
    yield from _Puzzles(source.name, keys).read(pages, at)


def _cell_named(at: str) -> tuple[str | None, Place]:
    sheet, _, cell = at.strip().rpartition("!")
    if not re.fullmatch("[A-Za-z]{1,3}[1-9][0-9]{0,6}", cell := cell.replace("$", "")):
        raise PuzzleError(f"--at takes a cell such as B2 or Sheet1!B2, not {excerpt(at)}")
    return sheet.strip("'") or None, place_of(cell)


def _sheets(source: Source, chosen: str | None, corner: Place | None) -> list[_Page]:
    filled = [sheet.name for sheet in source.sheets if sheets.has_digits(sheet)]
    if corner and not chosen and len(filled) > 1:
        raise PuzzleError(
            f"{source.name}: several sheets have grids; name one, as in --at '{filled[0]}!{name_of(corner)}'"
        )
    notes = [sheet for sheet in source.sheets if sheet.name not in filled]  # they may state the rules
    return [
        _Page(
            sheets.items_of_sheet(sheet),
            sheets.items_of_sheet(sheet),
            sheets.head_of(sheet),
            sheets.names_on(sheet, notes),
            sheet.name,
            corner if sheet.name == (chosen or "".join(filled)) else None,
        )
        for sheet in source.sheets
    ]


def _with_own_rules(source: Source) -> Iterable[Item] | None:
    """The puzzles of a format that has fields for the rules, so that no name in it is a title."""
    head = source.head_text
    if source.is_all_in_head and links.is_link(head.strip()):
        return [found_in_link(1, head.strip())]
    return nested.items_of_objects(source) if nested.has_rules(head) else None


def _text(source: Source, corner: Place | None) -> _Page:
    """A footer may name the variant, so the names are noted before any puzzle is read."""
    names, chunks = Names(), source.chunks()
    path = source.path.absolute() if source.path and not source.is_all_in_head else None
    if path and path.is_file() and not path.is_relative_to("/dev"):  # /dev/stdin may share its position
        for chunk in _read_again(path):
            names.note_chunk(chunk)
        ahead: Iterable[bytes] = _read_again(path)
    else:
        ahead = list(map(names.note_chunk, islice(chunks, _CHUNKS_AHEAD)))
        chunks = chain(ahead, map(names.note_chunk, chunks))
    return _Page(
        _items(source, chunks, names), _items(source, ahead, names), source.head_text, names, at=corner
    )


def _read_again(path: Path) -> Iterator[bytes]:
    with suppress(PuzzleError):  # the reading proper reports it, after the puzzles before it
        yield from Source.open(path).chunks()


def _items(source: Source, chunks: Iterable[bytes], names: Names) -> Iterator[Item | ClassicBlock]:
    """The format is told once, from the head, and `chunks` go to its reader alone."""
    head = source.head_text
    if (is_xml := nested.is_xml(head)) or nested.is_array(head):
        for item in (nested.items_of_xml if is_xml else nested.items_of_arrays)(source.name, chunks):
            names.apply_to_all()  # a record's fields come in any order
            yield item
    else:
        yield from items_of_chunks(source.name, head, chunks)


def _stated_size(keys: Mapping[str, Any]) -> int | None:
    """A key that suits no size is refused here once, rather than for each puzzle."""
    rules = {key: value for key, value in keys.items() if key not in ("grid", "size", "box", "regions")}
    errors = []
    for size in (9, *reversed(SIZES)) if rules else ():
        try:
            Sudoku(box=usual_box(size) or (1, size), **rules)
            break
        except PuzzleError as error:
            errors.append(error)
    if len(errors) > len(SIZES):
        raise errors[0]
    if telling := {key: keys[key] for key in ("box", "regions") if key in keys}:
        return Sudoku(**telling).size
    return size_of(keys) if "size" in keys else None


@dataclass
class _Draft:
    """A puzzle that the next grid may still add to, by being its regions."""

    found: Found
    grid: Grid = ()
    keys: dict[str, Any] = field(default_factory=dict)
    counts_from_zero: bool = False
    is_chosen: bool = False
    """Whether it starts in the cell that the user named."""

    def takes(self, layout: "_Draft") -> bool:
        is_layout = not layout.grid and list(layout.keys) == ["regions"]
        labels = len(layout.keys["regions"]) if is_layout else 0  # with a row too few, they are still its own
        return is_layout and not self.keys and 4 * abs(len(self.grid) - labels) <= len(self.grid)

    def solves(self, puzzle: "_Draft") -> bool:
        is_alike = len(self.grid) == len(puzzle.grid) and self.found.sheet == puzzle.found.sheet
        if not (is_alike and all(self.grid) and any(puzzle.grid)) or all(puzzle.grid):
            return False
        return all(clue in (0, digit) for clue, digit in zip(puzzle.grid, self.grid, strict=True))

    def is_beside(self, other: "_Draft") -> bool:
        own, others = self.found.window, other.found.window
        return bool(own and others and own.rows == others.rows and own != others)

    def with_unread(self, *unread: Unread) -> "_Draft":
        return (
            replace(self, found=self.found._replace(unread=(*self.found.unread, *unread))) if unread else self
        )


class _Puzzles:
    """Three steps, each a stream: grids are drafted, joined to their neighbours, and made into entries."""

    def __init__(self, name: str, keys: Mapping[str, Any]) -> None:
        self._name, self._keys, self._size = name, keys, _stated_size(keys)
        self._notes = 0
        self._faults: list[PuzzleError] = []

    def read(self, pages: Iterable[_Page], at: str | None) -> Iterator[Entry | Block]:
        drafts = self._joined(draft for page in pages for draft in self._named(page))
        if at is not None:
            drafts = iter(chosen := [it for it in drafts if isinstance(it, _Draft) and it.is_chosen])
            if not chosen:
                self._faults.append(
                    PuzzleError(f"{self._name}: no grid of a sheet or CSV file starts at {at}")
                )
        for (is_classic, sheet), run in groupby(drafts, self._kind):
            while is_classic and (
                some := [it for it in islice(run, BLOCK_PUZZLES) if isinstance(it, _Draft)]
            ):
                rows = "".join([f"{grid_text(draft.grid)}\n" for draft in some]).encode()
                yield ClassicBlock(self._name, [draft.found.line for draft in some], rows, sheet)
            yield from (self._entry(it) if isinstance(it, _Draft) else it for it in run)
        if self._faults:
            raise self._faults[0]

    def _named(self, page: _Page) -> Iterator[_Draft | ClassicBlock]:
        """The page's drafts, each with the variants that the file names for it."""
        if page.names.has_titles:
            rehearsal = _Puzzles(self._name, self._keys)  # its faults and notes come again below
            with warnings.catch_warnings(action="ignore"):
                ends = (_lines_of(it)[-1] for it in rehearsal._until_a_fault(page._replace(items=page.ahead)))
                page.names.apply_to_all(after=max(ends, default=0))
        last = 0
        for draft in self._until_a_fault(page):
            last = max(last, (lines := _lines_of(draft))[-1])
            if isinstance(draft, _Draft):
                yield draft.with_unread(*page.names.of_lines(lines))
            elif page.names.are_any_in(lines):
                for found in _one_by_one(draft):
                    yield self._draft(found).with_unread(*page.names.of_lines([found.line]))
            else:
                yield draft
        for late in page.names.apply_to_all(after=last):
            features = Sudoku(**{"size": self._size or 9, **self._keys}).features()
            if not late.may_be_harmless and late.supplied_by.isdisjoint(features):
                self._faults.append(
                    PuzzleError(f"{self._name}: disregard the answers: at its end {late.cause}")
                )

    def _until_a_fault(self, page: _Page) -> Iterator[_Draft | ClassicBlock]:
        """The puzzles before a fault that ends the reading are still answered."""
        try:
            yield from self._drafts(page)
        except PuzzleError as fault:
            self._faults.append(fault)

    def _drafts(self, page: _Page) -> Iterator[_Draft | ClassicBlock]:
        role: Role = "puzzle"
        last_cells, has_seen_blanks, last_was_a_grid = 0, False, False
        for item in self._found(page):
            if isinstance(item, Title):
                role = role_of(item)
                if not (
                    last_was_a_grid or role != "puzzle" or is_a_title(item, page.head, opens=not last_cells)
                ):
                    cause = f"{excerpt(item.text)} is not a puzzle; a comment starts with #"
                    yield _Draft(Found(item.line, PuzzleError(cause), sheet=page.sheet))
            elif isinstance(item, ClassicBlock):
                last_cells, has_seen_blanks, last_was_a_grid = 81, True, False
                yield item
            elif role != "progress":
                draft = self._draft(item._replace(sheet=page.sheet))
                draft.is_chosen = bool(item.window and (item.lines[0] - 1, item.window.columns[0]) == page.at)
                if not item.window and 0 < len(draft.grid) < last_cells == 81:
                    draft = draft.with_unread(Unread("it may be a 9x9 grid cut short", may_be_harmless=True))
                last_cells, last_was_a_grid = len(draft.grid) or last_cells, bool(item.window)
                has_seen_blanks |= not all(draft.grid)
                is_headed = role == "named solution" or (role == "solution" and has_seen_blanks)
                if not (is_headed and draft.grid and all(draft.grid)):
                    yield draft

    def _found(self, page: _Page) -> Iterator[Title | Found | ClassicBlock]:
        for item in with_tables(page.items, self._size):
            if isinstance(item, Table):
                yield from find_grids(item, self._size, item.place_of(page.at) if page.at else None)
            elif isinstance(item, ClassicBlock) and self._keys:
                yield from _one_by_one(item)
            else:
                yield item

    def _draft(self, found: Found) -> _Draft:
        if not isinstance(cells := found.content, Sequence):
            return _Draft(found, keys=cells if isinstance(cells, dict) else {})
        if are_regions(cells):
            cause = "these seem to be a jigsaw's regions, but no grid of clues is next to them"
            return _Draft(found._replace(content=PuzzleError(cause)), keys={"regions": list(cells)})
        try:
            grid, note = grid_of(cells)
        except PuzzleError as error:
            return _Draft(found._replace(content=error))
        self._note(found, note)
        draft = _Draft(found, grid, counts_from_zero=note.startswith(FROM_ZERO))
        return draft.with_unread(*unread_blanks(cells))

    def _joined(self, drafts: Iterable[_Draft | ClassicBlock]) -> Iterator[_Draft | ClassicBlock]:
        """A grid waits for the next, so that a jigsaw is never answered without its regions."""
        held: _Draft | None = None
        for new in drafts:
            if isinstance(new, ClassicBlock):
                yield from [self._finished(held)] if held else ()
                yield new
                held = None
            elif held and (held.takes(new) or new.takes(held)):
                held = replace(held if held.grid else new, keys=held.keys or new.keys)
            elif not (held and new.found.window and new.solves(held) and not new.is_chosen):
                if held and not (held.is_beside(new) and held.solves(new) and not held.is_chosen):
                    yield self._finished(held)
                held = new
        yield from [self._finished(held)] if held else ()

    def _finished(self, draft: _Draft) -> _Draft:
        """With the keys that its lines or colours show, unless the user gives them."""
        drawn = draft.found.drawn
        if not drawn or not draft.grid or draft.keys or self._keys.keys() & {*drawn, "regions"}:
            return draft
        if "box" in self._keys:
            return draft.with_unread(
                Unread("it is drawn as a jigsaw; leave out the key box, or give regions")
            )
        shown = f"boxes of {drawn['box']}" if "box" in drawn else "a jigsaw's regions"
        self._note(draft.found, f"its lines are taken as {shown}")
        return replace(draft, keys=dict(drawn))

    def _kind(self, draft: _Draft | ClassicBlock) -> tuple[bool, str | None]:
        """Whether it can go into a block of classic grids, and that block's sheet."""
        if isinstance(draft, ClassicBlock):
            return False, None
        found = draft.found
        return len(draft.grid) == 81 and not (
            draft.keys or self._keys or found.is_on_sheet or found.unread
        ), found.sheet

    def _entry(self, draft: _Draft) -> Entry:
        found, grid = draft.found, {"grid": draft.grid} if draft.grid else {}
        if isinstance(found.content, PuzzleError):
            return Entry(self._place(found), found.content)
        try:
            puzzle = Sudoku(**{**grid, **draft.keys, **self._keys})
            if draft.counts_from_zero:
                refuse_digit_values(puzzle.size, puzzle.cages, puzzle.rules)
        except PuzzleError as error:
            return Entry(self._place(found), error)
        anchor = (
            Anchor(found.sheet, found.window) if found.sheet and found.window and found.is_on_sheet else None
        )
        unread = found.unread if self._size else found.unread + _signs_of_overlap(puzzle.size, draft.grid)
        return Entry(self._place(found), puzzle, anchor=anchor, unread=unread)

    def _place(self, found: Found) -> str:
        if not (found.window and found.is_on_sheet):
            return place_of_line(self._name, found.sheet, found.line)
        corners = (name_of((found.window.rows[end], found.window.columns[end])) for end in (0, -1))
        return f"{self._name}:{found.sheet}!{':'.join(corners)}"

    def _note(self, found: Found, text: str) -> None:
        self._notes += bool(text)
        if text and self._notes <= _MOST_NOTES:
            more = "; further notes on this file are left out" if self._notes == _MOST_NOTES else ""
            warnings.warn(f"{self._place(found)}: {text}{more}", stacklevel=2)


def _signs_of_overlap(size: int, grid: Grid) -> tuple[Unread, ...]:
    """A butterfly fills a square of 12x12, and so do other layouts if their gaps are written as blanks."""
    if size <= 9 or size % 3 or sum(map(bool, grid)) <= size or max(grid) > 9:
        return ()
    cause = (
        "no clue is over 9, so it may be 9x9 grids that overlap: put the word samurai before the file, and"
        f" write - where there is no cell; for one large grid, give size={size}"
    )
    return (Unread(cause),)


def _lines_of(draft: _Draft | ClassicBlock) -> Sequence[int]:
    return draft.line_numbers if isinstance(draft, ClassicBlock) else draft.found.lines or [draft.found.line]


def _one_by_one(block: ClassicBlock) -> Iterator[Found]:
    return map(Found, block.line_numbers, block.rows.decode().split())

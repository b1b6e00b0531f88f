"""Neighbouring lines as tables and titles. What a line alone could not tell, those around it settle."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Literal, TypeVar

from puzzlelab.families.sudoku.files.cells import (
    DIGITS,
    SHORTEST_ROW,
    WIDEST_ROW,
    Found,
    Row,
    Table,
    Title,
    Window,
    are_mostly_cells,
    bad,
    cell_of,
    fields_of,
    is_count,
    square,
)
from puzzlelab.families.sudoku.files.lines import DATE, OPENING_LINES, is_a_word, items_of_line
from puzzlelab.families.sudoku.files.variants import are_regions
from puzzlelab.families.sudoku.notation import SIZES

T = TypeVar("T")
Part = Table | Title | Found

MOST_HELD_CELLS = 40_000
_NUMBERED = re.compile(
    r"""[\s(\[=]* (?:[^\W\d]{1,3}\W{0,2})?
        (?: [0-9]{1,7} (?:\.[0-9]{0,2})? | 20[0-9]{6} | [0-9]{1,2} (?:[\s,;xX×*]+[0-9]{1,3}){1,2} )
        [\s):\]=]*""",
    re.VERBOSE,
)
"""A puzzle's number, date or size."""


def with_tables(items: Iterable[Row | T], size: int | None) -> Iterator[Part | T]:
    """The items, with tables for their rows. `size` is the size that the keys state, if they do."""
    rows: list[Row] = []
    held = 0
    for item in _with_layouts(items):
        if isinstance(item, Row):
            rows.append(item)
            if (held := held + len(item.cells) + 1) > MOST_HELD_CELLS:
                end = _end_of_a_grid(rows)
                yield from _parts(rows[:end], size)
                rows, held = rows[end:], 0
        else:
            yield from _parts(rows, size) if rows else ()
            rows, held = [], 0
            yield item
    yield from _parts(rows, size)


def _with_layouts(items: Iterable[T]) -> Iterator[T | Found]:
    """Regions may have any labels, so that their rows look like titles until they are seen together."""
    held: list[tuple[T, list[str]]] = []
    for item in items:
        labels = (
            _labels(item.text)
            if isinstance(item, Title) or (isinstance(item, Row) and not item.fault)
            else []
        )
        if held and len(labels) != len(held[0][1]):
            yield from (each for each, _ in held)
            held = []
        if len(labels) not in SIZES:
            yield item
            continue
        held.append((item, labels))
        if len(held) == len(labels):
            cells = [label for _, row in held for label in row]
            if (
                isinstance(first := held[0][0], Row | Title)
                and not DIGITS.keys() >= set(cells)
                and are_regions(cells)
            ):
                yield Found(
                    first.line,
                    cells,
                    window=square(0, 0, len(held)),
                    lines=range(first.line, first.line + len(held)),
                )
                held = []
            else:
                yield held.pop(0)[0]
    yield from (each for each, _ in held)


def _labels(text: str) -> list[str]:
    words = [] if "." in text else re.findall(r'[^\s,;|"]+', text)
    return words if len(words) >= SHORTEST_ROW else list("".join(words))


def _end_of_a_grid(rows: list[Row]) -> int:
    """Where to cut a run that is too long to hold: at a gap after a whole grid, or else by counting rows."""
    largest = max((DIGITS.get(cell, 0) for row in rows[-100:] for cell in row.cells[1:]), default=0)
    size = 9 if largest == 9 else min(_usual_width(rows), SIZES[-1])
    is_filled = [len(row.cells) >= SHORTEST_ROW and not DIGITS.keys().isdisjoint(row.cells) for row in rows]
    runs = [list(run) for filled, run in groupby(range(len(rows)), is_filled.__getitem__) if filled]
    whole = [run for run in runs[:-1] if len(run) >= size]
    if whole and max(map(len, runs)) <= size + 1:
        return whole[-1][-1] + 1
    end = count = 0
    for index, row in enumerate(rows):
        if len(row.cells) >= SHORTEST_ROW and not _is_caption(row):
            count += 1
        elif count >= size or not count:
            end, count = index + 1, 0
    return end if 2 * end > len(rows) else len(rows) - (len(rows) - end) % size


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(max(SHORTEST_ROW, len(row.cells)) for row in rows if row.cells) or Counter(
        [SHORTEST_ROW]
    )
    return max(counts, key=lambda width: (counts[width], width == len(rows), width))


def _is_caption(row: Row) -> bool:
    return row.aligned and any(row.cells) and DIGITS.keys().isdisjoint(row.cells)


def _table(rows: list[Row]) -> Table:
    return Table(dict(enumerate(rows)), Window(range(len(rows)), range(max(len(row.cells) for row in rows))))


def _parts(rows: list[Row], size: int | None) -> Iterator[Part]:
    written = [row for row in rows if row.cells]
    aligned = [row for row in written if row.aligned]
    is_separated = 0 < len(written) <= 2 * len(aligned)
    if is_separated and len(written) >= SHORTEST_ROW and _lacks_closing_separators(aligned):
        rows = [row if row.aligned else _respelt(row, map(cell_of, fields_of(row.text))) for row in rows]
        yield _table(rows)
    elif not is_separated and _has_spaces_for_blanks([row for row in written if not is_a_word(row)]):
        rows = [row for row in rows if not is_a_word(row)]
        yield _table([_respelt(row, (mark * mark.isdigit() for mark in row.text)) for row in rows])
    else:
        for stanza in _stanzas(_without_rules(rows)):
            yield from [stanza] if isinstance(stanza, Title) else _read_stanza(stanza, size, is_separated)


def _respelt(row: Row, cells: Iterable[str]) -> Row:
    return Row(row.line, list(cells), aligned=True)


def _is_even(rows: list[Row]) -> bool:
    width = _usual_width(rows)
    return 4 * sum(len(row.cells) == width for row in rows) >= 3 * len(rows)


def _lacks_closing_separators(rows: list[Row]) -> bool:
    """Whether empty cells were cut from the ends of the lines, so that a short or empty line is a row too."""
    has_tabs_for_blanks = "\t" in rows[0].text and not all(all(row.cells) for row in rows)
    return (has_tabs_for_blanks or not _is_even(rows)) and all(row.cells[-1] for row in rows)


def _has_spaces_for_blanks(rows: list[Row]) -> bool:
    if len(rows) < SHORTEST_ROW or not all(re.fullmatch("[1-9 |!\u2500-\u257f]*", row.text) for row in rows):
        return False
    largest = max(DIGITS.get(cell, 0) for row in rows for cell in row.cells)
    return largest <= 9 and 2 * sum(" " in row.text and len(row.cells) < largest for row in rows) > len(rows)


def _without_rules(rows: list[Row]) -> list[Row]:
    """A line of dashes or stars is a row only where it has a row's width, and they are the blanks."""
    with_clues = [row for row in rows if any(map(DIGITS.get, row.cells))]
    marks, widths = {cell for row in with_clues for cell in row.cells}, {len(row.cells) for row in with_clues}
    return [
        row
        for row in rows
        if not (row.cells and all(cell and not cell.strip("-_*―—ー−") for cell in row.cells))
        or (marks.issuperset(row.cells) and len(row.cells) in widths)
    ]


def _stanzas(rows: list[Row]) -> Iterator[list[Row] | Title]:
    """The rows between titles and empty lines. Those may also part the bands or rows of one grid."""
    widths = [0, *(len(row.cells) for row in rows if row.cells), 0]
    neighbours = zip(widths, widths[2:], strict=False)

    def kind(row: Row) -> str:
        if not row.cells:
            return "gap"
        is_odd = len(row.cells) not in next(neighbours) and (is_a_word(row) or _NUMBERED.fullmatch(row.text))
        is_title = len(row.cells) < SHORTEST_ROW or is_odd
        return "title" if is_title and not row.aligned else "row"

    held: list[Row] = []
    for what, group in groupby(rows, kind):
        run = list(group)
        if held and (what == "title" or (what == "row" and not _belong_together(held, run))):
            yield held
            held = []
        if what == "row":
            held += run
        elif what == "title":
            yield from (Title(row.line, row.text.strip()) for row in run)
    yield from [held] if held else ()


def _belong_together(above: list[Row], below: list[Row]) -> bool:
    widths = _usual_width(above), _usual_width(below)
    if len(above) + len(below) > WIDEST_ROW + 1 or max(widths) - min(widths) > 2:
        return False
    rows = [row for row in above + below if not _is_caption(row)]
    has_labels = bool(rows) and is_count([cell for cell in rows[0].cells if cell]) and len(below) < widths[0]
    return len(rows) <= max(widths) + has_labels


def _read_stanza(rows: list[Row], size: int | None, is_separated: bool) -> Iterator[Part]:
    width = _usual_width(rows)
    cells = [cell for row in rows for cell in row.cells]
    if not is_separated and len(cells) == 81 and all(len(row.cells) == width > 9 for row in rows[:-1]):
        yield Found(rows[0].line, cells)  # one long line, wrapped
    elif size and width == size * size and all(cells):
        yield from (Found(row.line, row.cells) for row in rows)
    elif width == 16 and size != 16 and all(cells) and _are_small_puzzles(rows):
        if size is None and len(rows) == 16 and _could_be_one_grid(rows):
            cause = "these lines could be sixteen 4x4 puzzles or one 16x16; say which with size=4 or size=16"
            yield bad(rows[0].line, cause)
        else:
            yield from (Found(row.line, row.cells) for row in rows)
    elif len(rows) < SHORTEST_ROW or (width > WIDEST_ROW and width % len(rows) and not is_separated):
        yield from (_lone(row) for row in rows if any(row.cells))
    elif is_separated:
        is_even = _is_even(rows)
        is_odd = [
            is_even and len(row.cells) != width and {""} < {"", *row.cells} <= {"", *DIGITS} for row in rows
        ]
        yield _table([_faulty(row, width) if odd else row for row, odd in zip(rows, is_odd, strict=True)])
    else:
        yield _table([_to_width(row, width) for row in rows])


def _are_small_puzzles(rows: list[Row]) -> bool:
    """Whether lines of 16 cells are 4x4 puzzles, some perhaps mistyped, rather than rows of a 16x16."""
    large = sum(any(DIGITS.get(cell, 5) > 4 for cell in row.cells) for row in rows)
    if rows[0].aligned:
        return not large and not _could_be_one_grid(rows)
    return len(rows) == 1 or (4 * large <= len(rows) if len(rows) % 16 else not large)


def _could_be_one_grid(rows: list[Row]) -> bool:
    clues = ([digit for digit in map(DIGITS.get, row.cells) if digit] for row in rows)
    return len(rows) > 1 and all(len(set(digits)) == len(digits) for digits in clues)


def _lone(row: Row) -> Title | Found:
    """A row with too few others to make a grid."""
    is_prose = not row.aligned and re.match("[A-Z][a-z]{2}", row.text)
    if is_prose or not are_mostly_cells([cell for cell in row.cells if cell]):
        return Title(row.line, row.text.strip())
    if len(row.cells) > WIDEST_ROW:
        return Found(row.line, row.cells)
    return bad(row.line, f"it has {len(row.cells)} cells: neither a whole grid nor one of a grid's rows")


def _faulty(row: Row, width: int) -> Row:
    return replace(row, fault=f"the row has {len(row.cells)} cells, but the others have {width}")


def _to_width(row: Row, width: int) -> Row:
    if len(row.cells) == width:
        return row
    if width - 2 <= len(row.cells) < width and is_count(row.cells):  # column labels, above labelled rows
        return replace(row, cells=["", *row.cells])
    return replace(_faulty(row, width), cells=(row.cells + ["."] * width)[:width])


# What a line of words means: a title, a header, a heading for solutions, or a bad line in a list

Role = Literal["puzzle", "solution", "named solution", "progress"]
"""What a title says that the next grids are. A named solution is a field of JSON or XML."""

_SOLUTION = r"(?i)\W*(?:solutions?|solved|answers?|解答|答え?|正解)[\W\d]*"
_PROGRESS = r"(?i)\[(?:state|pencil ?marks|candidates|colou?rs|time)\]"
"""The sections of an .sdk file that hold a player's moves."""
_HEADING = (
    r"(?i)[-=*_~]{2,}|.*\b(?:puzzles|sudokus)\W*|(\d+) ?[ x×] ?\1|"
    r"(?=.*[^\W\d])(?:.*:|[\[(=*<【■-].*[\])=*>】■-])|"
    r"\W*(?:very )?(?:easy|medium|hard|expert|evil|level|no|set|page|day|puzzle|grid|sudoku)[\W\d]*"
)
_COLUMN = (
    r"(?i)(?:puzzle|quiz(?:ze)?|grid|board|sudoku|question|given|clue|solution)s?|問題|盤面|数独|ナンプレ"
)


def role_of(title: Title) -> Role:
    if re.fullmatch(_SOLUTION, title.text[:200]):
        return "named solution" if title.expected and title.line else "solution"
    return "progress" if re.fullmatch(_PROGRESS, title.text) else "puzzle"


def is_a_title(title: Title, head: str, *, opens: bool) -> bool:
    """Whether words among puzzles that take a line each are a title, and not a bad puzzle.

    `head` is the start of the file or sheet, and the line `opens` it if no puzzle is above.
    """
    first, *others = fields = fields_of(title.text[:1000])
    if title.expected or _is_header(title.text) or first.lower() in ("total", "totals", "合計"):
        return True
    listed, header = _opening(head)
    may_be_anything = opens and not 0 < header < title.line
    if may_be_anything and (len(listed) < 2 or header):
        return True
    if any(others):  # perhaps a header in other words
        are_names = all(re.match(r"[^\W\d]", field) for field in fields[not first :])
        return may_be_anything and are_names and (len(fields) == listed[0] or first[:1].isupper())
    if first.isdecimal():  # some collections start with the number of their puzzles
        return may_be_anything and (
            int(first) == len(listed) or int(first) > len(listed) > OPENING_LINES // 2
        )
    is_a_name = first[:1].isalpha() and not first[0].islower()
    return is_a_name or bool(DATE.fullmatch(first) or re.fullmatch(_HEADING, first))


@lru_cache(maxsize=1)
def _opening(head: str) -> tuple[list[int], int]:
    """Of the first lines, the number of fields in each that is a puzzle, and which is a header, or 0."""
    lines = head.split("\n", OPENING_LINES)[:OPENING_LINES]
    listed = [line for line in lines if any(isinstance(item, Found) for item in items_of_line(0, line))]
    header = next((number for number, line in enumerate(lines, 1) if _is_header(line)), 0)
    return [len(fields_of(line)) for line in listed], header


def _is_header(text: str) -> bool:
    """Whether the line names a list's columns: the puzzle's among them, or one for each cell."""
    names = "\t".join(fields_of(text)).strip("\t").split("\t")
    if not all(name and not name[0].isdigit() for name in names):
        return False
    return len(names) > 2 * WIDEST_ROW or any(re.fullmatch(_COLUMN, name) for name in names)

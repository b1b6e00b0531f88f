"""Where the grids are among a table's cells, whatever format they came from.

Only the layout counts: labels, a frame, the square that the file writes down, or clues that reach the edges.
A grid that could lie in two places is an error that names them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise, product
from typing import TypeVar

from puzzlelab.core.entries import Unread
from puzzlelab.errors import PuzzleError
from puzzlelab.families.sudoku.files.cells import (
    DIGITS,
    SHORTEST_ROW,
    USUAL_SIZES,
    Found,
    Place,
    Table,
    Window,
    is_count,
    square,
)
from puzzlelab.families.sudoku.files.variants import are_regions, drawn_in
from puzzlelab.families.sudoku.keys import usual_box
from puzzlelab.families.sudoku.notation import SIZES
from puzzlelab.io.workbook.package import name_of

T = TypeVar("T")
Cells = Mapping[Place, str]
Marks = dict[Place, int]
"""The digit, or 0 for a written blank, at each place. They are in reading order."""

Placed = tuple[Window, str]
"""Where a grid is, and what is wrong with that place if anything."""

_MOST_NAMED = 9
_SLIP = re.compile(r"[!-~]|#[A-Z/0]+[!?]?")
"""One character, or a spreadsheet's error."""
_TOTAL = re.compile(r"(?i)(?:totals?|sums?|check|合計|小計|計)\W*")


def find_grids(table: Table, size: int | None, at: Place | None) -> list[Found]:
    """In reading order. `size` is the size that the keys state, and `at` a corner that the user states."""
    rows = [row.cells for row in table.rows.values() if not row.aligned and not row.fault]
    if len(rows) == len(table.extent.rows) == len(table.extent.columns) == 9 and not is_count(rows[0]):
        return [_read(table, table.extent, list(chain(*rows)))]  # the usual case, with nothing to find
    finder = _Finder(table, size, at)
    grids = finder.grids([])
    if at and not any(window.corner == at and not cause for window, cause in grids):
        marks = {(y, x): digit for (y, x), digit in finder.marks.items() if y >= at[0] and x >= at[1]}
        stated = square(*at, size or (_size_of(marks) if marks else 9))
        grids = finder.grids([stated])
        clues = {place: marks[place] for place in stated.places() if place in marks}
        if not size and (not clues or max(map(_span, _reach(clues))) < len(stated.rows) - 1):
            grids[0] = stated, "too few clues show the size of the grid; give it, as in size=9"
    loose = finder.numbers_outside([window for window, _ in grids])
    return [
        _with_numbers_beside(window, _read(table, window, finder.cells_in(window), cause, at), loose)
        for window, cause in sorted(grids, key=lambda grid: grid[0].corner)
    ]


def _read(table: Table, window: Window, cells: list[str], cause: str = "", at: Place | None = None) -> Found:
    lines = range(table.line(window.rows[0]), table.line(window.rows[-1]) + 1)
    found = Found(lines[0], cells, window=window, lines=lines, is_on_sheet=table.is_sheet)
    faulty = [table.rows[y] for y in window.rows if y in table.rows and table.rows[y].fault]
    if cause or faulty:
        # Damaged regions are passed on as they are, so that their jigsaw gets the error, and no answer.
        labels = [cell for cell in cells if cell not in ("", ".")]
        if 8 * len(labels) > 7 * len(cells) and are_regions(labels):
            return found._replace(content=labels)
        line, fault = (faulty[0].line, faulty[0].fault) if faulty else (found.line, cause)
        return found._replace(line=line, content=PuzzleError(fault))
    keys, unread = drawn_in(table, window, cells)
    if not table.is_sheet and window.corner != at and (doubt := _doubt_of_edges(table, window, cells)):
        unread += (Unread(doubt, may_be_harmless=True),)
    wrong = next((index for index, cell in enumerate(cells) if cell and cell not in DIGITS), 0)
    return found._replace(line=table.line(window.rows[wrong // len(window.rows)]), drawn=keys, unread=unread)


def _doubt_of_edges(table: Table, window: Window, cells: list[str]) -> str | None:
    """A spreadsheet saves no blank last row or column, so the end of a CSV file may not be a grid's edge."""
    size, (top, left) = len(window.rows), window.corner
    if window.rows[-1] not in table.rows:
        return f"the file ends before the grid's last row; if that is blank, give {_at(table, window)}"
    down, right = not any(cells[:size]), not any(cells[::size])
    is_last = window.rows[-1] == table.extent.rows[-1] < size + 1 and window.columns == table.extent.columns
    if is_last and (down or right) and any(cells[-size:]) and any(cells[size - 1 :: size]):
        places = f"{_at(table, window)} or {_at(table, square(top + down, left + right, size))}"
        return f"its blank first row or column may be a margin; give the grid's first cell with {places}"
    return None


def _at(table: Table, window: Window) -> str:
    return f"--at {name_of((table.line(window.rows[0]) - 1, window.columns[0]))}"


class _Finder:
    def __init__(self, table: Table, size: int | None, at: Place | None) -> None:
        self._table, self._size, self._at = table, size, at
        cells = {(y, x): cell for y, row in table.rows.items() for x, cell in enumerate(row.cells) if cell}
        self._cells = _without(cells, _sums_in(cells))
        self.marks = {place: DIGITS[cell] for place, cell in self._cells.items() if cell in DIGITS}
        self._labelled = _labelled(self._cells, self.marks, table.extent) if self.marks else []
        letters = sum(digit > 9 and cells[place].isalpha() for place, digit in self.marks.items())
        if letters > max(SIZES[-1], 2 * (sum(map(bool, self.marks.values())) - letters)):  # in A-P, A is 1
            self.marks = {place: digit - 9 * (digit > 9) for place, digit in self.marks.items()}

    def cells_in(self, window: Window) -> list[str]:
        return [self._cells.get(place, "") for place in window.places()]

    def numbers_outside(self, windows: list[Window]) -> set[Place]:
        """Apart from labels, totals and numbers that follow a word."""
        cells = self._cells
        taken = {place for it in windows for place in it.places() + _labels_around(it, cells)}
        named = {(y, x + 1) for (y, x), cell in cells.items() if cell not in DIGITS and not cell.isdecimal()}
        totals = {y for (y, _), cell in cells.items() if _TOTAL.fullmatch(cell)}
        return (
            {(y, x) for (y, x), cell in cells.items() if cell.isdecimal() and y not in totals} - taken - named
        )

    def grids(self, stated: list[Window]) -> list[Placed]:
        grids: list[Placed] = []
        taken: set[Place] = set()
        frames = filter(self._holds_a_grid, self._table.frames)
        for window in [*stated, *_layouts(self._cells), *self._labelled, *frames]:
            if taken.isdisjoint(window.places()):
                grids.append((window, ""))
                taken.update(window.places(), _labels_around(window, self._cells))
        marks = _without(self.marks, taken)
        return [*grids, *self._unframed(marks, _without(self._cells, taken))] if marks else grids

    def _holds_a_grid(self, frame: Window) -> bool:
        """A frame may also be around a table of something else, a part of a grid, or a grid with a margin."""
        inside, size = [place for place in frame.places() if place in self._cells], len(frame.rows)
        digits = [self.marks[place] for place in inside if place in self.marks]
        if 2 * len(digits) <= len(inside) or 4 * sum(digit > size for digit in digits) > len(digits):
            return False
        return size in USUAL_SIZES or size - 1 <= max(digits) != 9

    def _unframed(self, marks: Marks, cells: Cells) -> Iterator[Placed]:
        """The table is cut at its captions, then into bands of rows, and each band into grids."""
        table, size = self._table, self._size or _size_of(marks)
        height, width = map(len, table.extent)
        is_square = height == width and cells.keys() == marks.keys() and self._holds_a_grid(table.extent)
        if (
            is_square
            and width in SIZES
            and usual_box(width)
            and not (self._size or self._is_written_out(marks))
        ):
            is_filled = all(size - 1 <= _span(lines) <= size for lines in _reach(marks))  # by a smaller grid
            size = size if is_filled else width
        marks, captions = _without_captions(cells, marks, size)
        room = self._room(marks, size, captions)
        if not self._is_written_out(marks) and (
            bands := _evenly_spaced(_reach(marks).rows, size, room.rows, captions)
        ):
            for band in bands:
                yield from self._in_band(_within(marks, band), size, [band], room.columns)
            return
        for above, below in pairwise([room.rows[0] - 1, *sorted(captions), room.rows[-1] + 1]):
            part = _within(marks, rows := range(above + 1, below))
            if part and self._is_written_out(part):
                yield from self._tiles(part)
            elif part:
                own = (self._size or _size_of(part)) if captions else size
                for lines, spans in _cut(_reach(part).rows, own, rows):
                    yield from self._in_band(_within(part, lines), own, spans, room.columns)

    def _room(self, marks: Marks, size: int, captions: set[int]) -> Window:
        """Where grids may lie. A spreadsheet saves no blank last row or column, so a file may lack them."""
        table, last = self._table, _reach(self._cells)
        rows, columns = table.extent
        if rows and all((rows[0], x) in self._cells for x in columns) and rows[0] in captions:
            rows, captions = rows[1:], captions - {rows[0]}  # a header, with a name for each column
        if rows and len(columns) == size and len(rows) % size == 0 and not captions:
            first = Window(rows[:size], columns)
            starts_with_a_row = table.is_sheet or len(table.rows[rows[0]].cells) > 1
            if starts_with_a_row and not _boxes_clash(first, marks):
                return Window(rows, columns)  # a margin can make a square too, but then clues tend to clash
        if table.is_sheet:
            return Window(*(range(lines[-1] + SIZES[-1]) for lines in last))
        lacks = last.columns[-1] == columns[-1]  # a file that writes an empty last column has lost nothing
        height = len(table.extent.rows) + 2 * (
            last.rows[-1] == table.extent.rows[-1] and (lacks or len(rows) != size)
        )
        if marks and _span(shown := _reach(marks).columns) == size:  # stacked grids show each other's edges
            return Window(range(height), range(shown[0], shown[-1] + 1))
        return Window(range(height), range(len(columns) + 2 * lacks))

    def _is_written_out(self, marks: Marks) -> bool:
        """Whether the blanks are written, so that nothing empty can be a part of a grid."""
        whole = _reach(marks)
        if not any(self._table.rows[y].aligned for y in whole.rows):
            return True
        return (
            0 in marks.values() and len(marks) > 4 and all(place in self._cells for place in whole.places())
        )

    def _in_band(
        self, marks: Marks, size: int, spans: list[Sequence[int]], columns: Sequence[int]
    ) -> Iterator[Placed]:
        """The grids that stand side by side, in one of these `spans` of rows."""
        table = self._table
        for lines, widths in _cut(_reach(marks).columns, size, columns) if marks else ():
            reach = _reach({(y, x): digit for (y, x), digit in marks.items() if x in lines})
            windows = list(map(Window._make, product(spans, widths)))
            top = [x for y, x in marks if y == reach.rows[0] and x in lines]
            if len(windows) == 1 and top == [windows[0].columns[0]] and len(reach.rows) > 1:
                lower = square(reach.rows[0] + 1, top[0], size)  # the lone number may be a title
                windows += [lower] * (_boxes_clash(windows[0], marks) and not _boxes_clash(lower, marks))
            # A title is no part of a grid, but a single character may be a mistyped clue.
            clear = [
                it for it in windows if all(len(cell) < 2 or cell in DIGITS for cell in self.cells_in(it))
            ]
            windows = [it for it in windows if it.corner == self._at] or clear or windows[:1]
            is_written = not table.is_sheet and all(it.rows[-1] in table.rows for it in windows)
            is_shown = min(map(_span, reach)) >= max(3, size - 1 - is_written)
            if len(windows) == 1 and (is_shown or windows[0] == table.extent):
                yield windows[0], ""
            elif (
                is_shown or not table.is_sheet or min(map(len, reach)) >= 3
            ):  # a sheet may hold other numbers
                options = " or ".join(_at(table, it) for it in windows[:_MOST_NAMED]) or "--at"
                fix = "draw a border around it" if table.is_sheet else "write 0 in its blank corners"
                cause = "its clues cover {} rows and {} columns".format(*map(_span, reach))
                cause += f", so nothing shows the edges of a {size}x{size} grid"
                yield reach, f"{cause}; give its first cell with {options}, or {fix}"

    def _tiles(self, marks: Marks) -> Iterator[Placed]:
        """Where every cell is written, the grids must fill the area: stacked, side by side, or both."""
        whole, largest = _reach(marks), max(marks.values())
        height, width = map(len, whole)
        sizes = [min(height, width), _size_for(largest)]
        # A square may be one sparse grid, unless its rows repeat their digits.
        clues = [(y, digit) for (y, _), digit in marks.items() if digit]
        if sizes[0] >= 2 * sizes[1] and (height != width or len(clues) - len(set(clues)) > 3):
            sizes.reverse()
        size = next((size for size in sizes if size in SIZES and height % size == width % size == 0), 0)
        if size and height >= min(width, largest):
            for top, left in product(range(0, height, size), range(0, width, size)):
                yield Window(whole.rows[top : top + size], whole.columns[left : left + size]), ""
        elif not self._table.is_sheet or min(height, width) >= SHORTEST_ROW:
            yield whole, f"it has {height} rows of {width} cells, but a grid is a square from 4x4 to 25x25"


def _with_numbers_beside(window: Window, found: Found, numbers: set[Place]) -> Found:
    """They may be clues outside the grid, or a part of it. One alone above the grid is its number."""
    near = (range(lines[0] - 2, lines[-1] + 3) for lines in window)
    beside = sorted(numbers.intersection(product(*near))) if numbers else []
    if not beside or (len(beside) == 1 and beside[0] <= (window.rows[0] - 1, window.columns[0])):
        return found
    unread = Unread("numbers beside the grid are not read, and may be clues", may_be_harmless=True)
    return found._replace(unread=(*found.unread, unread))


def _boxes_clash(window: Window, marks: Marks) -> bool:
    (top, left), (high, wide) = window.corner, usual_box(len(window.rows)) or (1, 1)
    inside = [(y, x) for y, x in window.places() if marks.get((y, x))]
    clues = [((y - top) // high, (x - left) // wide, marks[y, x]) for y, x in inside]
    return len(set(clues)) < len(clues)


# Rows and columns


def _without(cells: Mapping[Place, T], places: set[Place]) -> dict[Place, T]:
    return {place: cell for place, cell in cells.items() if place not in places}


def _within(marks: Marks, rows: Sequence[int]) -> Marks:
    return {place: digit for place, digit in marks.items() if place[0] in rows}


def _reach(cells: Mapping[Place, object]) -> Window:
    """The rows and the columns that have any of these cells."""
    return Window(*(tuple(sorted({place[axis] for place in cells})) for axis in (0, 1)))


def _span(lines: Sequence[int]) -> int:
    return lines[-1] - lines[0] + 1


def _size_for(digit: int) -> int:
    return next(size for size in (4, 6, 8, 9, 12, 16, 20, 25) if size >= digit)


def _size_of(marks: Marks) -> int:
    """The size of the grids that have these marks. A stray large number must not make it larger."""
    height, width = map(_span, _reach(marks))
    largest, large = max(marks.values()), sum(digit > 9 for digit in marks.values())
    if height == width == 9 or (0 < large <= max(3, len(marks) // 10) and width < 12):
        return 9
    size = largest if height == width == largest and largest in SIZES else _size_for(largest)
    # A sparse 9x9 grid may lack its largest digits.
    if size == 8:
        return 8 if max(height, width) == 8 and len(marks) >= 20 else 9
    return 9 if size < max(height, width) <= 9 and len(marks) < 2 * size else size


def _cut(
    lines: Sequence[int], size: int, room: Sequence[int]
) -> Iterator[tuple[Sequence[int], list[Sequence[int]]]]:
    """The rows, or the columns, that have marks, grouped by grid, each group with its possible spans."""
    groups, from_the_end = _groups(list(lines), size), _groups([-line for line in reversed(lines)], size)
    # A few lines close to an unfinished grid may be the rest of it.
    is_torn = any(
        below[0] - above[-1] <= 4
        and min(_span(above), _span(below)) < size - 2
        and size not in (_span(above), _span(below))
        for above, below in pairwise(groups)
    )
    if _span(lines) > size and (spaced := _with_spacers(lines, size)):
        yield lines, spaced
    elif is_torn or list(map(len, groups)) != list(map(len, reversed(from_the_end))):
        yield lines, []
    else:
        limits = [[room[0] - 1], *groups, [room[-1] + 1]]
        for before, group, after in zip(limits, groups, limits[2:], strict=False):
            starts = range(max(before[-1], group[-1] - size) + 1, min(after[0] - size, group[0]) + 1)
            yield group, [range(start, start + size) for start in starts]


def _groups(lines: list[int], size: int) -> list[list[int]]:
    """Runs of adjacent lines, joined while they fit in one grid. A run of whole grids is cut into them."""
    ends = [0, *(at for at in range(1, len(lines)) if lines[at] - lines[at - 1] > 1), len(lines)]
    groups: list[list[int]] = []
    for run in (lines[start:end] for start, end in pairwise(ends)):
        if groups and run[-1] - groups[-1][0] < size:
            groups[-1] += run
        else:
            groups += [run] if len(run) % size else [run[at : at + size] for at in range(0, len(run), size)]
    return groups


def _evenly_spaced(lines: Sequence[int], size: int, room: Sequence[int], captions: set[int]) -> list[range]:
    """The spans of three or more grids at equal steps, or of two that fill the room, if just one way fits."""
    fewest, end = 0, -1
    for line in lines:
        fewest, end = (fewest + 1, line + size) if line >= end else (fewest, end)
    if fewest < (2 if len(room) == 2 * size else 3):
        return []
    ways = []
    for step, first in product(range(size, size + 6), range(max(room[0], lines[0] - size + 1), lines[0] + 1)):
        spans = [range(start, start + size) for start in range(first, lines[-1] + 1, step)]
        if len(spans) == fewest and spans[-1][-1] <= room[-1]:
            covered = set(chain(*spans))
            ways += [spans] if covered.issuperset(lines) and covered.isdisjoint(captions) else []
    return ways[0] if len(ways) == 1 else []


def _with_spacers(lines: Sequence[int], size: int) -> list[Sequence[int]]:
    """The spans that hold these lines with equal spacers between the boxes, or with merged cells."""
    spans: set[Sequence[int]] = set()
    for pitch, gap, box in product(range(1, 5), range(4), usual_box(size) or (size,)):
        offsets = [index * pitch + index // box * gap for index in range(size)]
        shifted = (tuple(lines[0] - first + offset for offset in offsets) for first in offsets[:2])
        spans |= {span for span in shifted if span[0] >= 0 and set(span) >= set(lines)}
    return sorted(spans, key=list) if len(lines) >= max(4, size - 2) else []


# What is no clue: regions, sums, labels and captions


def _layouts(cells: Cells) -> Iterator[Window]:
    """The squares of a jigsaw's regions whose labels could not be digits."""
    if DIGITS.keys() >= set(cells.values()):
        return
    for (y, x), cell in cells.items():
        if (y, x - 1) not in cells and cell in (cells.get((y, x + 1)), cells.get((y + 1, x))):
            window = square(
                y, x, next(step for step in range(27) if step == 26 or (y, x + step) not in cells)
            )
            labels = [cells.get(place, "") for place in window.places()]
            if are_regions(labels) and not DIGITS.keys() >= set(labels):
                yield window


def _turned(cells: Mapping[Place, T]) -> dict[Place, T]:
    return dict(sorted(((x, y), cell) for (y, x), cell in cells.items()))


def _by_row(cells: Mapping[Place, object]) -> dict[int, list[int]]:
    rows = defaultdict(list)
    for y, x in cells:
        rows[y].append(x)
    return dict(rows)


def _sums_in(cells: Cells) -> set[Place]:
    """The cells of a last column that adds up the rows, and of a last row that adds up the columns."""
    numbers = {place: int(cell) for place, cell in cells.items() if len(cell) < 5 and cell.isdecimal()}
    if max(numbers.values(), default=0) <= 9:
        return set()
    return _row_sums(numbers) | {(y, x) for x, y in _row_sums(_turned(numbers))}


def _row_sums(numbers: Mapping[Place, int]) -> set[Place]:
    """A row may add up by chance. It takes several rows in a column, and all but one of that column."""
    sums = {}
    for y, (*others, x) in _by_row(numbers).items():
        if sum(terms := [numbers[y, other] for other in others]) == numbers[y, x]:
            sums[y, x] = sum(map(bool, terms)) > 1
    telling = Counter(x for (_, x), has_terms in sums.items() if has_terms)
    others_in = Counter(x for _, x in numbers.keys() - sums.keys())
    return {(y, x) for y, x in sums if telling[x] >= SHORTEST_ROW and others_in[x] <= 1}


def _labelled(cells: Cells, marks: Marks, extent: Window) -> list[Window]:
    """The grids that have labels above them or to their left: 1 2 3, 0 1 2 or A B C."""
    above = list(_below_labels(cells, marks, extent.rows))
    beside = (
        Window(*window[::-1]) for window in _below_labels(_turned(cells), _turned(marks), extent.columns)
    )
    return list(dict.fromkeys([*above, *beside]))


def _labels_around(window: Window, cells: Cells) -> list[Place]:
    rows, columns = window
    edges = [[(y, x) for x in columns] for y in (rows[0] - 1, rows[-1] + 1)]
    edges += [[(y, x) for y in rows] for x in (columns[0] - 1, columns[-1] + 1)]
    return [place for edge in edges if is_count([cells.get(place, "") for place in edge]) for place in edge]


def _below_labels(cells: Cells, marks: Marks, written: Sequence[int]) -> Iterator[Window]:
    def row(y: int) -> list[str]:
        return [cells[y, x] if (y, x) in marks else "" for x in window.columns]

    narrowest = min(len({place[axis] for place in marks}) for axis in (0, 1))
    last_row = None
    for (y, x), digit in marks.items():
        if digit not in (0, 1, 10) or marks.get((y, x + 3)) != digit + 3 or (y, x - 1) in marks:
            continue
        run = [cells.get((y, x + step), "") for step in range(SIZES[-1])]
        size = next((size for size in reversed(SIZES) if is_count(run[:size])), 0)
        if not size or (y, x + size) in marks:
            continue
        window, bottom = square(y + 1, x, size), y + size
        # 1 to 9 in order is also a fine first row. It is not, if just a whole grid follows it.
        if run[0].isalpha() and size <= 9:
            is_followed = any(place in marks for place in window.places())
        elif any(row(bottom)):
            is_followed = not is_count(row(bottom))
        else:
            repeats = any(marks.get(place) == marks[y, place[1]] for place in window.places())
            is_followed = bottom in written and (repeats or bottom == written[-1])
        is_clear_below = run[0].isalpha() or not any(row(bottom + 1)) or is_count(row(bottom + 1))
        is_alone = size + 1 >= narrowest and is_clear_below and (y - 1 == last_row or not any(row(y - 1)))
        if (is_followed and is_alone) or is_count([cells.get((below, x - 1), "") for below in window.rows]):
            last_row = bottom
            yield window


def _without_captions(cells: Cells, marks: Marks, size: int) -> tuple[Marks, set[int]]:
    """The marks that may be clues, and the rows of titles and totals, which no grid has."""
    rows, columns = _by_row(marks), Counter(x for _, x in marks)
    busy = [x for x, count in columns.items() if count > 1] or list(columns)
    reach = range(min(min(busy), max(busy) - size + 1), max(max(busy), min(busy) + size - 1) + 1)
    # A slip is more likely a mistyped clue, and a column of words names the rows.
    words = {place: cell for place, cell in cells.items() if cell not in DIGITS and not _SLIP.fullmatch(cell)}
    beside = Counter(x for y, x in words if y in rows)
    words = {(y, x): word for (y, x), word in words.items() if 2 * beside[x] <= len(rows)}

    captions = _numbered_titles(rows, marks, size) | {y for y, x in words if x in reach and y not in rows}
    captions |= {y for (y, x), word in words.items() if _TOTAL.fullmatch(word) and x < rows.get(y, [x])[0]}
    named = {(y, x + 1) for y, x in words if x in reach or x + 1 not in busy}  # as in `Level, 3`
    return {(y, x): digit for (y, x), digit in _without(marks, named).items() if y not in captions}, captions


def _numbered_titles(rows: dict[int, list[int]], marks: Marks, size: int) -> set[int]:
    """A first row that states the size, or rows of one number each that count up from grid to grid."""
    titles = [top := min(rows)]
    x, *others = rows[top]
    if others:
        return {top} if [marks[top, x] for x in rows[top]] == [size, size] else set()
    for y, columns in rows.items():
        if columns == [x] and y > titles[-1] + size and marks[y, x] == marks[titles[-1], x] + 1:
            titles.append(y)
    if len(titles) == 1:  # then it is a title only if a whole grid follows, with clues in every row
        is_whole = list(rows)[1:] == list(range(max(rows) - size + 1, max(rows) + 1))
        return {top} if is_whole and len(rows[max(rows)]) > 1 else set()
    return set(titles) if all(b - a <= 2 * size for a, b in pairwise([*titles, max(rows)])) else set()

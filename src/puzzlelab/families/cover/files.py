"""Covers in files: Knuth's DLX text, and matrices of 0 and 1."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from math import prod
from typing import Any

from puzzlelab.errors import PuzzleError
from puzzlelab.families.cover.keys import Matrix, Written, bit, bracketed_rows, divide, read_rows, values_of
from puzzlelab.families.cover.rules import Cover
from puzzlelab.families.cover.statement import MOST_OPTIONS, Item, parse_items, parse_options
from puzzlelab.io.source import Source

# Knuth's DLX text: a line of items, then a line for each option.

MOST_CHARACTERS = 100_000_000

_MOST_LINES = MOST_OPTIONS + 100_000
_COMMENT_MARKS = ("|", "//")
_SAMPLE_LINES = 200
_BORDER = re.compile("[-=_~*+]{3}|[\u2500-\u257f]")
_END_OF_FILE_MARK = "\x1a"


def read_dlx(source: Source) -> Cover:
    numbers, lines = [], []
    for number, line in _without_comments(_within_limits(source)):
        numbers.append(number)
        lines.append(line)
    if not lines:
        raise PuzzleError(f"{source.name}: it holds no line of items")
    try:
        items = parse_items(*divide(lines[0].split()))
    except PuzzleError as error:
        raise PuzzleError(f"{source.name}:{numbers[0]}: {error}") from None
    return Cover(
        parse_options(items, lines[1:], lambda index: f"{source.name}:{numbers[index + 1]}", is_dlx=True)
    )


def write_dlx(puzzle: Cover) -> str:
    header = [*puzzle.items, "|", *puzzle.secondary] if puzzle.secondary else puzzle.items
    return "\n".join([" ".join(header), *puzzle.options, ""])


def looks_like_dlx(head: str, *, whole: bool) -> bool:
    """Whether the first line declares names that most later lines choose from, unlike the rows of a grid."""
    every = head.split("\n", 50 * _SAMPLE_LINES)[: 50 * _SAMPLE_LINES]
    lines = [line for _, line in _without_comments(every)][:_SAMPLE_LINES]
    if not lines:
        return False
    header, rows = lines[0].split(), lines[1:] if whole else lines[1:-1]
    if not rows:  # only a line of items that fills the sample can tell on its own
        return not whole and len(set(header)) >= len(header) - 1 > len(head) // 16
    try:
        items = parse_items(*divide(header))
    except PuzzleError:
        return False
    if _could_be_grid_with_blanks(items, lines):
        return False
    # The rows of a drawn grid start with a bar, so they pass for comments between its borders.
    if any(_BORDER.search(item.name) for item in items):
        return False
    names = {item.name for item in items}
    chosen = [[word.partition(":")[0] for word in row.split()] for row in rows]
    options = [row for row in chosen if len(names.intersection(row)) == len(row)]
    # The rows of a full grid also repeat the first row's symbols, but each has all of them.
    telling = "|" in lines[0] or any(len(option) < len(names) for option in options)
    return telling and 3 * len(options) >= 2 * len(rows)


def _could_be_grid_with_blanks(items: tuple[Item, ...], lines: list[str]) -> bool:
    """Whether the names are a grid's symbols, spaced out as if white space stood for empty cells."""
    symbols = all(item.primary and len(item.name) <= 1 + item.name.isdigit() for item in items)
    numeric = any(item.name.isdigit() for item in items)
    spaced = any(gap in line for line in lines[1:] for gap in ("\t", "  ", "\u3000"))
    return symbols and numeric and spaced and 4 <= len(items) <= 25


def _within_limits(source: Source) -> Iterator[str]:
    characters = lines = 0
    for chunk in source.chunks():
        text = chunk.decode()
        characters += len(text)
        lines += text.count("\n")
        if characters > MOST_CHARACTERS or lines > _MOST_LINES:
            raise PuzzleError(
                f"{source.name}: over the limit for DLX text, which is {MOST_OPTIONS:,} options"
                f" and {MOST_CHARACTERS:,} characters"
            )
        yield from text.replace(_END_OF_FILE_MARK, "").split("\n")[:-1]


def _without_comments(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith(_COMMENT_MARKS):
            yield number, line


# Files that hold a matrix: CSV, text, JSON, NumPy's .npy, and workbooks.

_NPY = b"\x93NUMPY"
_SAMPLE_ROWS = 30
_COMMENT = re.compile(r"\s*(?:#(?![^\s,;]*[,;\t][01,;\t]*$)|//|%|\||```|sep=)")
"""Not a row that starts with a spreadsheet's error, such as `#N/A,0,1`."""
_ARRAY = re.compile(r"(?:[\w.]+\s*=\s*)?(?:[\w.]+\()?[\[{]")


def holds_a_matrix(source: Source) -> bool:
    """Whether the file starts with rows of nothing but 0 and 1. One bare line is a sudoku's way to write."""
    if source.head.startswith(_NPY):
        return True
    rows = _sample(source)
    try:
        matrix = read_rows(source.name, rows)
    except PuzzleError:
        return _are_bits(rows[1:]) and len(rows) > 2 and len({len(row) for _, row in rows[1:]} - {1}) == 1
    return sum(map(len, matrix.rows)) > 1 and (len(rows) > 1 or not isinstance(rows[0][1], str))


def matrix_keys(source: Source) -> dict[str, Any] | None:
    """The keys of a file that is meant as a matrix, even a faulty one. None for other text."""
    if source.head.startswith(_NPY):
        return {"matrix": _read_npy(source)}
    if source.is_workbook:
        return {"matrix": read_rows(source.name, _below_titles(_sheet_rows(source)))}
    if re.match(r'\s*\{\s*"', source.head_text):
        return _json_keys(source)
    rows = _sample(source)
    bits = [bit(value) for _, row in rows for value in row]
    is_mostly_bits = 2 * bits.count(None) < len(bits)
    if not (source.suffix in (".csv", ".tsv") or is_mostly_bits or holds_a_matrix(source)):
        return None
    lines = source.text().split("\n") if _is_array(source) else source.lines()
    return {"matrix": read_rows(source.name, _text_rows(source, lines))}


def _are_bits(rows: list[Written]) -> bool:
    bits = [bit(value) for _, row in rows for value in row]
    return None not in bits and bits.count(1) > 1


def _sample(source: Source) -> list[Written]:
    if source.is_workbook:
        return list(islice(_below_titles(_sheet_rows(source, only=False)), _SAMPLE_ROWS))
    head = source.head_text
    if _is_array(source):
        lists = islice(re.finditer(r"\[([^\[\]]*+)\]", head), _SAMPLE_ROWS)
        head = "[" + ",".join(" ".join(row[0].replace("...", "").split()) for row in lists) + "]"
    elif not source.is_all_in_head:
        head = head[: head.rfind("\n") + 1]
    return list(
        islice(_text_rows(source, head.split("\n", 10 * _SAMPLE_ROWS)[: 10 * _SAMPLE_ROWS]), _SAMPLE_ROWS)
    )


def _is_array(source: Source) -> bool:
    first = next(_uncommented(source.head_text[:4000].split("\n")), (0, ""))[1]
    return bool(_ARRAY.match(first.strip()))


def _uncommented(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if line.strip() and not _COMMENT.match(line):
            yield number, line


def _text_rows(source: Source, lines: Iterable[str]) -> Iterator[Written]:
    if not _is_array(source):
        rows = ((f"{source.name}:{number}", values_of(line)) for number, line in _uncommented(lines))
        return _below_titles((place, values) for place, values in rows if any(values))
    try:
        lists = bracketed_rows("\n".join(line for _, line in _uncommented(lines)))
    except PuzzleError as error:
        raise PuzzleError(f"{source.name}: {error}") from None
    return ((f"{source.name}: row {number}", values_of(row)) for number, row in enumerate(lists, 1))


def _below_titles(rows: Iterator[Written]) -> Iterator[Written]:
    """Without the titles above the matrix, or the line that gives its number of columns."""
    opening = list(islice(rows, _SAMPLE_ROWS))
    last = opening[-1][1] if opening else ()
    while len(opening) > 1 and _is_above_the_matrix(opening[0][1], last):
        del opening[0]
    yield from chain(opening, rows)


def _is_above_the_matrix(values: Sequence[Any], row: Sequence[Any]) -> bool:
    """`row` is a later line. What could be the columns' names, a row with a slip or a rule is no title."""
    words = [values] if isinstance(values, str) else [value for value in values if value]
    is_labelled = bit(row[0]) is None
    width = len(row) - is_labelled
    if len(words) == 1 and re.fullmatch("[0-9]{1,9}", words[0]):
        return int(words[0]) > 1 and int(words[0]) in (width, width - (not row[-1]))
    text = " ".join(words)
    if not re.match(r"\W*[^\W\d]{3}", text) or re.search(r"(?i)\||secondary|optional|^#", text):
        return False
    if len(words) == 1:
        return width > 1 and bit(text) is None and not (is_labelled and "" in row[1:] and len(values) > 1)
    fits = len(values) in (width, width + 1) or len(words) == width
    return not fits and sum(bit(word) is not None for word in words) < 2


def _sheet_rows(source: Source, *, only: bool = True) -> Iterator[Written]:
    sheets = [sheet for sheet in source.sheets if sheet.rows]
    if only and len(sheets) > 1:
        raise PuzzleError(f"{source.name}: it has {len(sheets)} sheets, and a matrix takes one")
    for sheet in sheets[:1]:
        left = next((x for x in range(len(sheet.rows[0])) if any(row[x] for row in sheet.rows)), 0)
        for number, row in enumerate(sheet.rows, 1):
            if any(row):
                yield f"{source.name}:{sheet.name}!{number}:{number}", [cell.strip() for cell in row[left:]]


def _json_keys(source: Source) -> dict[str, Any]:
    try:
        keys: dict[str, Any] = json.loads(source.text())
    except (ValueError, RecursionError) as error:
        raise PuzzleError(f"{source.name}: not valid JSON: {error}") from None
    return keys


def _read_npy(source: Source) -> Matrix:
    """The header is read first: pickled objects are never loaded, nor is room made for a false shape."""
    import numpy as np

    stream, npy = io.BytesIO(source.data), np.lib.format
    try:
        header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
        shape, is_by_column, kind = header(stream)
        if len(shape) != 2 or kind.kind not in "biuf" or min(shape) < 1:
            raise ValueError
        flat = np.frombuffer(source.data, kind, prod(shape), stream.tell())
    except Exception:  # NumPy parses the header as Python, so damage raises anything
        raise PuzzleError(f"{source.name}: not a two-dimensional array of numbers") from None
    rows = flat.reshape(shape, order="F" if is_by_column else "C")
    if len(wrong := np.argwhere((rows != 0) & (rows != 1))):
        y, x = wrong[0]
        raise PuzzleError(f"{source.name}: row {y + 1}: column {x + 1} holds {rows[y, x]}, not 0 or 1")
    return read_rows(
        source.name, ((f"{source.name}: row {y}", row.tolist()) for y, row in enumerate(rows, 1))
    )

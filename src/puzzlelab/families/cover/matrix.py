"""Exact cover as a matrix of 0 and 1: a column for each item, and a row for each option."""

import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from math import prod
from typing import Any

from puzzlelab.core.entries import Unread
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.families.cover.statement import MOST_OPTIONS
from puzzlelab.io.source import Source

Written = tuple[str, Sequence[Any]]
"""A row's place, for messages, and its values as they were written."""

_BITS: dict[Any, int] = {0: 0, 1: 1, "0": 0, "1": 1, "": 0, "false": 0, "true": 1}
_DECIMAL = re.compile(r"([01])(?:[.,]0*)?(?:e\+?0+)?")
_ROW = re.compile(r"\[([^\[\]]*+)\]")
_CALLS = re.compile(r"^\s*[\w.]+\s*=|(?<![\w.])[\w.]++\(|dtype=[\w.'\"]+|[\s,;)]")
"""What Python and NumPy write around the brackets."""
_MOST_ONES = 50_000_000


@dataclass(frozen=True)
class Matrix:
    names: Sequence[str]
    """Of the columns: the header's, or else their numbers from 1."""
    rows: Sequence[Sequence[int]]
    """The columns in which each row has a 1."""
    places: Sequence[str]


def matrix_of(value: Any) -> Matrix:
    """The key `matrix`: text with `/`, `;` or line ends between rows, a list of rows, or a NumPy array."""
    if isinstance(value, Matrix):
        return value
    if isinstance(value, str):
        lines = re.split("[\n]" if "\n" in value.strip() else "[/;]", value)
        value = _bracketed_rows(value) if "[" in value else [line for line in lines if line.strip()]
    value = _listed(value, "matrix: it should be rows of 0 and 1")
    places = (f"matrix row {number}" for number in range(1, len(value) + 1))
    rows = (
        _values_of(row) if isinstance(row, str) else _listed(row, "matrix: each row should be a list")
        for row in value
    )
    return _read_rows("matrix", zip(places, rows, strict=True))


def _listed(value: Any, complaint: str) -> Sequence[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list | tuple):
        raise PuzzleError(f"{complaint}, not {type(value).__name__}")
    return value


def _bracketed_rows(text: str) -> list[str]:
    """The innermost lists of JSON, or of an array pasted from Python or NumPy."""
    if text.count("[") != text.count("]"):
        raise PuzzleError("a bracket is never closed")
    text = re.sub(r"(?:#|//).*", "", text)
    rows = _ROW.findall(text)
    if "..." in text:
        raise PuzzleError("NumPy has left rows or columns out ('...'); save the array with numpy.save")
    if rows and not re.fullmatch(r"\0+|\[\0+\]", _CALLS.sub("", _ROW.sub("\0", text))):
        raise PuzzleError("it holds more than one list of rows, or something beside the rows")
    is_one_list = len(rows) == 1 and '"' in rows[0]  # of rows as strings
    return re.findall('"([^"]*)"', rows[0]) if is_one_list else [row.strip().rstrip(",") for row in rows]


def _values_of(line: str) -> Sequence[str]:
    """A row's values: between separators, or else one to a character."""
    if separator := next((mark for mark in ";\t," if mark in line), None):
        return [field.strip().strip("\"'") for field in line.split(separator)]
    words = line.split()
    return words[0] if len(words) == 1 and words[0].isdecimal() else words


def _bit(value: Any) -> int | None:
    if isinstance(value, str) and value not in _BITS:
        decimal = _DECIMAL.fullmatch(value := unicodedata.normalize("NFKC", value).lower())
        value = decimal[1] if decimal else value
    return _BITS.get(value) if isinstance(value, str) or hasattr(value, "__float__") else None


def _read_rows(name: str, written: Iterable[Written]) -> Matrix:
    """Above the rows may be the matrix's size, or the columns' names. A first column may label the rows."""
    written = iter(written)
    opening = list(islice(written, 2))
    if not opening or not opening[-1][1] or not opening[0][1]:
        raise PuzzleError(f"{name}: it has no rows, or starts with an empty one")
    first = [str(value) for value in opening[0][1] if isinstance(value, str | int | float)]
    has_labels = len(opening) > 1 and _is_labelled(opening[1][1])
    width = len(opening[-1][1]) - has_labels
    size = _stated_height(first, width) if len(opening) > 1 else None
    has_header = size is None and len(opening) > 1 and _is_header(first)
    has_corner = has_header and (not first[0] or (has_labels and len(first) > width))
    names = ["_".join(name.split()) for name in first[has_corner:]] if has_header else []
    names = names or [str(column + 1) for column in range(len(opening[size is not None][1]) - has_labels)]
    if has_header and len(names) != width - (has_corner and not has_labels):
        cause = f"as the columns' names, it does not fit the next row, which has {len(opening[1][1])} values"
        raise PuzzleError(f"{opening[0][0]}: {cause}; if it is a title, start it with #")
    body: Iterable[Written] = chain(opening[has_header or size is not None :], written)
    body = map(_without_label, body) if has_labels else ((at, row[has_corner:]) for at, row in body)
    places, rows, has_last_column = [], [], bool(has_header and names[-1])
    for place, row, values in _ones(body, len(names)):
        places.append(place)
        rows.append(row)
        # Where 0 is written as nothing, an empty last field is a 0 too.
        has_last_column |= not has_header and not isinstance(values, str) and "" in values[:-1]
        has_last_column |= not isinstance(values[-1], str) or bool(values[-1])
    if not has_last_column:  # each line only ends in a separator
        names.pop()
    if size not in (None, len(rows)):
        raise PuzzleError(f"{opening[0][0]}: it promises {size} rows, but {len(rows)} follow")
    return Matrix(names, rows, places)


def _is_labelled(values: Sequence[Any]) -> bool:
    is_named = isinstance(values[0], str) and values[0][:1].isalpha() and _bit(values[0]) is None
    return is_named and len(values) > 2 and None not in map(_bit, values[1:])


def _without_label(row: Written) -> Written:
    """If only some rows start with a name, it is a slip in the first column, which must not be dropped."""
    place, values = row
    if not values or _bit(values[0]) is not None:
        raise PuzzleError(f"{place}: the row starts with no name, but the second row does")
    return place, values[1:]


def _stated_height(first: list[str], width: int) -> int | None:
    """The number of rows, if the first line is the size, in either order."""
    if len(first) != 2 or str(width) not in first or not all(re.fullmatch("[0-9]{1,9}", n) for n in first):
        return None
    return None if first == ["1", "2"] and width == 2 else int(first[first[0] == str(width)])


def _is_header(first: list[str]) -> bool:
    """Names, or the columns' numbers. A row with a slip in it is neither."""
    names = first[first[:1] == [""] : len(first) - (first[-1:] == [""])]
    if all(_bit(name) is not None for name in names):
        return first == ["", "0", "1"]
    counts = [[str(start + index) for index in range(len(names))] for start in (0, 1)]
    return names in counts or all(_bit(name) is None and name.strip("01") for name in names)


def _ones(body: Iterable[Written], width: int) -> Iterator[tuple[str, list[int], Sequence[Any]]]:
    """Each row's place, the columns of its ones, and its values."""
    ones = 0
    for count, (place, values) in enumerate(body):
        bits = [_bit(value) for value in values]
        if None in bits:
            column = bits.index(None)
            value = values[column]
            shown = (
                excerpt(value) if isinstance(value, str | float) or value in range(-999, 999) else "a value"
            )
            raise PuzzleError(f"{place}: column {column + 1} holds {shown}, which is neither 0 nor 1")
        if len(bits) != width:
            raise PuzzleError(f"{place}: the row has {len(bits)} columns, but the matrix has {width}")
        row = [column for column, is_set in enumerate(bits) if is_set]
        if (ones := ones + len(row)) > _MOST_ONES or count == MOST_OPTIONS:
            raise PuzzleError(f"{place}: over the limit of {MOST_OPTIONS:,} rows and {_MOST_ONES:,} ones")
        yield place, row, values


# Files that hold a matrix: CSV, text, JSON, NumPy's .npy, and workbooks.

_NPY = b"\x93NUMPY"
_SAMPLE_ROWS = 30
_COMMENT = re.compile(r"\s*(?:#(?![^\s,;]*[,;\t][01,;\t]*$)|//|%|\||```|sep=|[-=]{3,}\s*$)")
"""Not a row that starts with a spreadsheet's error, such as `#N/A,0,1`."""
_ARRAY = re.compile(r"(?:[\w.]+\s*=\s*)?(?:[\w.]+\()?[\[{]")
_OTHER_RULE = re.compile(
    r"(?i)\b(?:secondary|optional|primary (?:col|item)\w+|[0-9]+ primary|at (?:most|least)|uncovered)\b"
)


def holds_a_matrix(source: Source) -> bool:
    """Whether the file starts with rows of nothing but 0 and 1. One bare line is a sudoku's way to write."""
    if source.head.startswith(_NPY):
        return True
    rows = _sample(source)
    try:
        matrix = _read_rows(source.name, rows)
    except PuzzleError:
        return _are_bits(rows[1:]) and len(rows) > 2 and len({len(row) for _, row in rows[1:]} - {1}) == 1
    return sum(map(len, matrix.rows)) > 1 and (len(rows) > 1 or not isinstance(rows[0][1], str))


def matrix_keys(source: Source) -> dict[str, Any] | None:
    """The keys of a file that is meant as a matrix, even a faulty one. None for other text."""
    if source.head.startswith(_NPY):
        return {"matrix": _read_npy(source)}
    if source.is_workbook:
        return {"matrix": _read_rows(source.name, _below_titles(_sheet_rows(source)))}
    if re.match(r'\s*\{\s*"', source.head_text):
        return _json_keys(source)
    rows = _sample(source)
    bits = [_bit(value) for _, row in rows for value in row]
    is_mostly_bits = 2 * bits.count(None) < len(bits)
    if not (source.suffix in (".csv", ".tsv") or is_mostly_bits or holds_a_matrix(source)):
        return None
    lines = source.text().split("\n") if _is_array(source) else source.lines()
    return {"matrix": _read_rows(source.name, _text_rows(source, lines))}


def unread_rules(source: Source) -> tuple[Unread, ...]:
    """A title, a comment or a column's name may say that not every column is covered exactly once."""
    cells = (cell for _, row in _sheet_rows(source) for cell in row)
    if not (words := _OTHER_RULE.search(" ".join(cells) if source.is_workbook else source.head_text)):
        return ()
    return (Unread(f"it says {words[0]!r}, but that rule is not read; give the key secondary or items"),)


def _are_bits(rows: list[Written]) -> bool:
    bits = [_bit(value) for _, row in rows for value in row]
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
        rows = ((f"{source.name}:{number}", _values_of(line)) for number, line in _uncommented(lines))
        return _below_titles((place, values) for place, values in rows if any(values))
    try:
        lists = _bracketed_rows("\n".join(line for _, line in _uncommented(lines)))
    except PuzzleError as error:
        raise PuzzleError(f"{source.name}: {error}") from None
    return ((f"{source.name}: row {number}", _values_of(row)) for number, row in enumerate(lists, 1))


def _below_titles(rows: Iterator[Written]) -> Iterator[Written]:
    """Without the titles above the matrix, or the line that gives its number of columns."""
    opening = list(islice(rows, _SAMPLE_ROWS))
    last = opening[-1][1] if opening else ()
    while len(opening) > 1 and _is_above_the_matrix(opening[0][1], last):
        del opening[0]
    yield from chain(opening, rows)


def _is_above_the_matrix(values: Sequence[Any], row: Sequence[Any]) -> bool:
    """`row` is a later line. What could be the columns' names or a row with a slip is no title."""
    words = [values] if isinstance(values, str) else [value for value in values if value]
    is_labelled = _bit(row[0]) is None
    width = len(row) - is_labelled
    if len(words) == 1 and re.fullmatch("[0-9]{1,9}", words[0]):
        return int(words[0]) > 1 and int(words[0]) in (width, width - (not row[-1]))
    text = " ".join(words)
    if not re.match(r"\W*(?=[^\W\d]).*[^\W\d]{3}", text) or re.search(r"\||^#", text):
        return False
    if len(words) == 1:
        return width > 1 and _bit(text) is None and not (is_labelled and "" in row[1:] and len(values) > 1)
    fits = len(values) in (width, width + 1) or len(words) == width
    return not fits and sum(_bit(word) is not None for word in words) < 2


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
    return _read_rows(
        source.name, ((f"{source.name}: row {y}", row.tolist()) for y, row in enumerate(rows, 1))
    )

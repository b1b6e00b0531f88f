"""The keys as people write them, on a command line, in TOML or JSON, or in Python."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from puzzlelab.errors import PuzzleError, excerpt, unknown
from puzzlelab.families.cover.statement import MOST_OPTIONS, Statement, parse_items, parse_options

# Exact cover as a matrix of 0 and 1: a column for each item, and a row for each option.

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
        value = bracketed_rows(value) if "[" in value else [line for line in lines if line.strip()]
    value = _listed(value, "matrix: it should be rows of 0 and 1")
    places = (f"matrix row {number}" for number in range(1, len(value) + 1))
    rows = (
        values_of(row) if isinstance(row, str) else _listed(row, "matrix: each row should be a list")
        for row in value
    )
    return read_rows("matrix", zip(places, rows, strict=True))


def _listed(value: Any, complaint: str) -> Sequence[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list | tuple):
        raise PuzzleError(f"{complaint}, not {type(value).__name__}")
    return value


def bracketed_rows(text: str) -> list[str]:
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


def values_of(line: str) -> Sequence[str]:
    """A row's values: between separators, or else one to a character."""
    if separator := next((mark for mark in ";\t," if mark in line), None):
        return [field.strip().strip("\"'") for field in line.split(separator)]
    words = line.split()
    return words[0] if len(words) == 1 and words[0].isdecimal() else words


def bit(value: Any) -> int | None:
    if isinstance(value, str) and value not in _BITS:
        decimal = _DECIMAL.fullmatch(value := unicodedata.normalize("NFKC", value).lower())
        value = decimal[1] if decimal else value
    return _BITS.get(value) if isinstance(value, str) or hasattr(value, "__float__") else None


def read_rows(name: str, written: Iterable[Written]) -> Matrix:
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
    is_named = isinstance(values[0], str) and values[0][:1].isalpha() and bit(values[0]) is None
    return is_named and len(values) > 2 and None not in map(bit, values[1:])


def _without_label(row: Written) -> Written:
    """If only some rows start with a name, it is a slip in the first column, which must not be dropped."""
    place, values = row
    if not values or bit(values[0]) is not None:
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
    if all(bit(name) is not None for name in names):
        return first == ["", "0", "1"]
    counts = [[str(start + index) for index in range(len(names))] for start in (0, 1)]
    return names in counts or all(bit(name) is None and name.strip("01") for name in names)


def _ones(body: Iterable[Written], width: int) -> Iterator[tuple[str, list[int], Sequence[Any]]]:
    """Each row's place, the columns of its ones, and its values."""
    ones = 0
    for count, (place, values) in enumerate(body):
        bits = [bit(value) for value in values]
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


# The keys as people write them, on a command line, in TOML or JSON, or in Python.


def parse_keys(keys: Mapping[str, Any]) -> Statement:
    if keys.get("matrix") is not None:
        if "options" in keys:
            raise PuzzleError("give the key 'options' or the key 'matrix', not both")
        return _from_matrix(matrix_of(keys["matrix"]), keys)
    if "options" not in keys:
        raise PuzzleError("the key 'options' is missing; or give 'matrix', or name a file")
    lines = _option_lines(keys["options"])
    if "items" not in keys and _are_rows_of_a_matrix(lines):
        raise PuzzleError(
            "options: for rows of 0 and 1, use the key matrix; if these are names, list them in the key items"
        )
    primary, secondary = divide(_words("items", keys.get("items", ())))
    secondary += _words("secondary", keys.get("secondary", ()))
    if "items" not in keys:
        named, optional = (word.partition(":")[0] for line in lines for word in line.split()), set(secondary)
        primary = [name for name in dict.fromkeys(named) if name not in optional]
    try:
        items = parse_items(primary, secondary)
    except PuzzleError as error:
        raise PuzzleError(f"items: {error}") from None
    return parse_options(items, lines, lambda index: f"options #{index + 1}")


def _from_matrix(matrix: Matrix, keys: Mapping[str, Any]) -> Statement:
    """`items` names the columns in order. Without it, `secondary` picks some of them by name or number."""
    primary, secondary = divide(_words("items", keys.get("items", matrix.names)))
    picked = _words("secondary", keys.get("secondary", ()))
    if "items" in keys and len(primary + secondary + picked) == len(matrix.names):
        secondary, picked = secondary + picked, []
    names = [word.rpartition("|")[2] for word in primary + secondary]
    if len(names) != len(matrix.names):
        raise PuzzleError(f"items: there are {len(names)}, but the matrix has {len(matrix.names)} columns")
    if strangers := [name for name in picked if name not in names]:
        raise unknown("column", strangers[0], names)
    try:
        items = parse_items([word for word in primary if word not in picked], secondary + picked)
    except PuzzleError as error:
        raise PuzzleError(f"items: {error}") from None
    lines = [" ".join([names[column] for column in row]) for row in matrix.rows]
    return parse_options(items, lines, matrix.places.__getitem__)


def _are_rows_of_a_matrix(lines: Sequence[str]) -> bool:
    are_bits = all(re.fullmatch(r"\s*[01]+\s*", line) for line in lines)
    return are_bits and len(lines) > 1 and len({len(line.strip()) for line in lines} - {1}) == 1


def divide(words: list[str]) -> tuple[list[str], list[str]]:
    """The primary items, and the secondary ones after a `|`."""
    bar = words.index("|") if "|" in words else len(words)
    return words[:bar], words[bar + 1 :]


def _option_lines(value: Any) -> list[str]:
    if isinstance(value, str):
        if "\n" not in value and "," in value:
            raise PuzzleError(
                "options: on one line, put ';' between options and spaces between names, not ','"
            )
        return [line for line in value.split("\n" if "\n" in value else ";") if line.strip()]
    return [
        option if isinstance(option, str) else " ".join(_words(f"options #{number}", option))
        for number, option in enumerate(_in_order("options", value), 1)
    ]


def _words(key: str, value: Any) -> list[str]:
    if isinstance(value, str):
        return value.replace(",", " ").split() if len(value.split()) == 1 else value.split()
    words = _in_order(key, value)
    for word in words:
        if isinstance(word, int) and abs(word) > 2**64:
            raise PuzzleError(f"{key}: a number is too long for a name")
        if isinstance(word, bool) or not (isinstance(word, str) or hasattr(word, "__index__")):
            raise PuzzleError(f"{key}: a name is text or a whole number, not {type(word).__name__}")
        if len(str(word).split()) != 1:
            raise PuzzleError(f"{key}: a name in a list is one word, not {excerpt(word)}")
    return [str(word).strip() for word in words]


def _in_order(key: str, value: Any) -> Sequence[Any]:
    if isinstance(value, Mapping | bytes) or not isinstance(value, Iterable):
        raise PuzzleError(f"{key}: it should be text or a list, not {type(value).__name__}")
    return sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)

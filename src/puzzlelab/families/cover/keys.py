"""The keys as people write them, on a command line, in TOML or JSON, or in Python."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from puzzlelab.core.errors import PuzzleError, excerpt, unknown
from puzzlelab.families.cover.matrix import Matrix, matrix_of
from puzzlelab.families.cover.statement import Statement, parse_items, parse_options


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

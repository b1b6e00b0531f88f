"""Each key as one line of text, from the many ways in which it may be typed or come from TOML."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from puzzlelab.errors import PuzzleError, excerpt, unknown
from puzzlelab.families.pack.lattices import HEX, LATTICES, TRIANGLE, Lattice

MOST_CHARACTERS = 400_000
NAME = r"[^\W\d_][\w-]{0,23}'?"

_OTHER_LATTICE_NAMES = {
    "cube": "square", "cubic": "square", "hexagon": "hex", "hexagonal": "hex", "triangular": "triangle",
    "sphere": "ball",
}  # fmt: skip
_END_OF_ITEM = re.compile(r"(?<=[\w'])(?=\s+[^\W\d_]|\s+[#.])|(?<=[#.])(?=\s+[^\W\d_])")
"""Where white space stands for a comma. Between two drawings it cannot: it separates rows and layers."""
_END_OF_TRIANGLE_ITEM = re.compile(r"(?<=[\w'^.])(?=\s+(?!v(?![\w=]|[ \t]+=))[^\W\d_])|(?<=\d)(?=\s+[\^v.])")
"""The same where `v` is a cell."""
_PIECE_FIELDS = {
    "name": "name", "drawing": "drawing", "shape": "drawing", "copies": "copies", "colour": "colour",
    "color": "colour",
}  # fmt: skip


def tidy_lattice(value: Any) -> str:
    word = _as_text(value, f"one of {', '.join(LATTICES)}").strip().lower()
    for name in (word, word.removesuffix("s")):
        if _OTHER_LATTICE_NAMES.get(name, name) in LATTICES:
            return _OTHER_LATTICE_NAMES.get(name, name)
    raise unknown("lattice", word, LATTICES)


def tidy_board(value: Any, lattice: Lattice) -> str:
    """It may come as text, as a list of rows, or as a list of layers."""
    if isinstance(value, list | tuple) and value and all(type(side) is int for side in value):
        value = "x".join(map(str, value))
    text = _as_text(_joined_rows(value), "a size such as 6x10, or a drawing")
    if text.strip()[:1].isdigit():
        return re.sub("[X×*]", "x", _one_line(text))
    if re.fullmatch(r"\s*[A-Za-z]+\s*:[\s\w-]*", text):
        return "".join(text.split()).lower()
    return _staggered_line(text) if lattice in (HEX, TRIANGLE) else _one_line(text, cells=r"\S")


def tidy_pieces(value: Any, lattice: Lattice) -> str:
    """It may come as text, as a list of items, or as a table by name."""
    if isinstance(value, Mapping):
        value = [_named_item(name, described) for name, described in value.items()]
    if isinstance(value, list | tuple):
        items = [_table_item(item) if isinstance(item, Mapping) else _joined_rows(item) for item in value]
        value = ",\n".join(_as_text(item, "each piece as a name, a drawing or a table") for item in items)
    text = _as_text(value, "a list such as F:2,L,pentominoes").replace("@#", "@")
    text = (_END_OF_TRIANGLE_ITEM if lattice is TRIANGLE else _END_OF_ITEM).sub(",", text)
    return ",".join(filter(None, (_tidy_item(item, lattice) for item in re.split(r",[ \t]*", text))))


def tidy_placed(value: Any) -> str:
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        value = "".join(value)
    text = "".join(_as_text(value, "pieces with their cells, such as F(1,2,10,11,21)").split())
    return re.sub(r"\)[,;]", ")", text)


def _tidy_item(item: str, lattice: Lattice) -> str:
    name, equals, rest = item.rpartition("=")
    rest, at, colour = rest.partition("@")
    if lattice in (HEX, TRIANGLE):
        drawing, *copies = (rest.lstrip(" \t") if equals else rest).split(":")
        is_drawn = re.search(r"[#^]|^[\sv./]*$", drawing)
        parts = [_staggered_line(drawing) if is_drawn else _one_line(drawing), *map(_one_line, copies)]
    else:
        parts = _one_line(rest.lstrip(" \t") if equals else rest).split(":")
    # Line ends around an item or its copies are layout, not rows of a drawing.
    body = ":".join(part.strip("/") for part in parts)
    return f"{name.strip()}{equals}{body}{at}{colour.strip().lower()}"


def _named_item(name: Any, described: Any) -> Any:
    """An entry of a table by name holds copies, a drawing, or a table of its own."""
    if isinstance(described, Mapping):
        return {"name": name, **described}
    drawing = _joined_rows(described)
    if isinstance(drawing, str) and not re.match(r"(?i)\s*(\d|any\s*$)", drawing):
        return {"name": name, "drawing": drawing}
    return f"{name}:{described}"


def _table_item(table: Mapping[Any, Any]) -> str:
    given: dict[str, Any] = {}
    for key, value in table.items():
        if (field := _PIECE_FIELDS.get(str(key).lower())) is None:
            raise unknown("field of a piece", str(key), ("name", "drawing", "copies", "colour"))
        if field in given:
            raise PuzzleError(f"a piece has its {field} twice")
        given[field] = (
            str(value) if type(value) is int else _as_text(_joined_rows(value), f"its {field} as text")
        )
    if not given.keys() & {"name", "drawing"}:
        raise PuzzleError("a piece needs a name or a drawing")
    for field, pattern in (("name", NAME), ("copies", r"[\w -]+"), ("colour", r"#?[\w ]+")):
        if field in given and not re.fullmatch(pattern, given[field]):
            rule = "; a name is a letter, then up to 23 letters, digits, _ or -" if field == "name" else ""
            raise PuzzleError(f"{excerpt(given[field])} cannot be the {field} of a piece{rule}")
    text = "=\n".join(given[field] for field in ("name", "drawing") if field in given)
    copies, colour = given.get("copies"), given.get("colour")
    return text + (f":{copies}" if copies else "") + (f"@{colour.replace(' ', '')}" if colour else "")


def _joined_rows(value: Any) -> Any:
    def is_rows(rows: Any) -> bool:
        return isinstance(rows, list | tuple) and all(isinstance(row, str) for row in rows)

    if is_rows(value):
        return "\n".join(value)
    if isinstance(value, list | tuple) and all(map(is_rows, value)):
        return "\n\n".join(map("\n".join, value))
    return value


def _as_text(value: Any, expected: str) -> str:
    if not isinstance(value, str):
        raise PuzzleError(f"give {expected}, not a value of type {type(value).__name__}")
    if len(value) > MOST_CHARACTERS:
        raise PuzzleError(f"it is over the limit of {MOST_CHARACTERS:,} characters")
    return unicodedata.normalize("NFKC", value)


def _staggered_line(text: str) -> str:
    """Rows of hexagons and triangles are set off from one another, so there a space holds a place."""
    lines = re.sub(r"(?<! ) +(/+) ", r"\1", text.expandtabs()).splitlines()
    rows = "/".join(line.rstrip().removesuffix("/") for line in lines).strip("/")
    return re.sub(r"\s", ".", rows)


def _one_line(text: str, cells: str = "[#.]") -> str:
    if re.search("#" if cells == "[#.]" else r"[#+/\n]", text) and _spaces_hold_a_place(text, cells):
        raise PuzzleError(
            "spaces in a drawing neither hold a place nor end a piece;"
            " write . for each missing cell, and a comma between pieces"
        )
    return "/".join("".join(line.split()).removesuffix("/") for line in text.strip().splitlines())


def _spaces_hold_a_place(drawing: str, cells: str) -> bool:
    """Spaces are dropped, which keeps the shape only if all rows are indented and spaced alike."""
    rows = [row for line in drawing.expandtabs().splitlines() for row in re.split(" /+ |/", line)]
    columns = [[mark.start() for mark in re.finditer(cells, row)] for row in rows]
    indents = {row[0] for row in columns if row}
    spacings = {right - left for row in columns for left, right in pairwise(row)}
    has_spaces = any(" " in row.rstrip() for row in rows)
    return has_spaces and (len(indents) > 1 or not (spacings <= {1} or spacings == {2}))

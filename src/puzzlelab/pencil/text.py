"""A puzzle as plain text: the keys that hold grids and outside clues, and the file that holds the keys."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from math import dist
from string import ascii_letters
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer

from puzzlelab.core.grid import Cell, Edge, Grid, cell_name, edge_between
from puzzlelab.errors import PuzzleError, excerpt, unknown

BLANK = "."
MOST_ACROSS = 200
SIDES = ("top", "bottom", "left", "right")

Tokens = tuple[tuple[str, ...], ...]
"""What is written in each cell, row by row."""

_BLANKS = {"", "-", "_", "·", "・", "□", "–", "—"}
_CELL = "r([1-9][0-9]{0,2})c([1-9][0-9]{0,2})"
_COMMENT = re.compile(r"#+ +[^\W\d_]{2}.*|//.*|```\w*|sep=.")


@lru_cache(maxsize=32)
def board_of(height: int, width: int) -> Grid:
    """Puzzles of one size share a `Grid`, and so all that it has worked out."""
    if not (0 < height <= MOST_ACROSS and 0 < width <= MOST_ACROSS):
        raise PuzzleError(f"a board has 1 to {MOST_ACROSS} rows and columns, and this is {width}x{height}")
    return Grid(height, width)


def board_of_size(size: object) -> Grid:
    if not (match := re.fullmatch(r"([0-9]{1,9})(?:\s*[x×X]\s*([0-9]{1,9}))?", str(size).strip())):
        raise PuzzleError(f"size is the width and the height, such as 10x8, not {excerpt(size)}")
    return board_of(int(match[2] or match[1]), int(match[1]))


def in_rows(board: Grid, written: Mapping[Cell, object]) -> Tokens:
    return tuple(tuple([str(written.get(cell, BLANK)) for cell in row]) for row in board.rows)


def tokens_of(value: Any) -> Tokens:
    """Rows end at a line's end, or else at /. Cells are single characters unless something parts them."""
    if isinstance(value, str):
        text = re.sub(r"\A[ \n]*\n", "", unicodedata.normalize("NFKC", value)).rstrip(" \n")
        with suppress(ValueError, RecursionError):
            text = json.loads(text) if text.lstrip().startswith("[") else text
        value = re.split("\n" if "\n" in text else " */ *", text) if isinstance(text, str) else text
    if not isinstance(value, Iterable) or not all(isinstance(row, Iterable) for row in value):
        raise PuzzleError(f"it should be rows of cells, not {excerpt(value)}")
    rows = list(value)
    if rows and all(isinstance(row, str) for row in rows):
        rows = _split(rows)
    tokens = tuple(tuple([_token(cell) for cell in row]) for row in rows)
    for number, row in enumerate(tokens, 1):
        if len(row) != len(tokens[0]):
            raise PuzzleError(f"row {number} has {len(row)} cells, and row 1 has {len(tokens[0])}")
    if tokens:
        board_of(len(tokens), len(tokens[0]))
    return tokens


def _split(lines: Sequence[str]) -> list[Sequence[str]]:
    for separator in ",;\t":
        if any(separator in (line.strip() if separator == "\t" else line) for line in lines):
            return _without_padding([[cell.strip(' "') for cell in line.split(separator)] for line in lines])
    is_spaced = any(len(line.split()) > 1 for line in lines)
    rows = [line.split() if is_spaced else line.strip() for line in lines]
    layouts = [re.sub(r"\S", "#", line.rstrip()) for line in lines]
    is_full = all(len(token) == 1 and _token(token) != BLANK for row in rows for token in row)
    if is_full and len(set(layouts)) > len(lines) / 2 + 1 and " " in "".join(layouts):
        raise PuzzleError("the rows do not line up, and a space holds no place; write . for a blank")
    return list(rows)


def _without_padding(rows: list[list[str]]) -> list[Sequence[str]]:
    """Where blanks have a mark of their own, empty rows and a last empty column are a spreadsheet's doing."""
    if not any(cell and _token(cell) == BLANK for row in rows for cell in row):
        return list(rows)
    rows = [row for row in rows if any(row)]
    return [row[:-1] for row in rows] if not any(row[-1] for row in rows) else list(rows)


def _token(cell: object) -> str:
    if cell is None or (token := str(cell).strip()) in _BLANKS:
        return BLANK
    return token[:-2] if token.endswith(".0") and token[:-2].isdigit() else token


def text_of(tokens: Tokens) -> str | list[list[str]]:
    """What `tokens_of` reads back."""
    if all(len(token) == 1 for row in tokens for token in row):
        return "/".join(map("".join, tokens))
    return "/".join(map(",".join, tokens)) if len(tokens[0]) > 1 else [list(row) for row in tokens]


def labelled(board: Grid, regions: Iterable[Iterable[Cell]]) -> Tokens:
    """The regions, lettered in reading order, or numbered if they are many."""
    in_order = sorted(map(sorted, regions))
    names = ascii_letters if len(in_order) <= len(ascii_letters) else range(1, len(in_order) + 1)
    return in_rows(board, {cell: names[at] for at, region in enumerate(in_order) for cell in region})


def _relabelled(labels: Tokens) -> Tokens:
    if not labels or any(BLANK in row for row in labels):
        raise PuzzleError("each cell needs the letter or the number of its region")
    signs = {label for row in labels for label in row if not label.isalnum()}
    if signs and signs <= set("#@■█"):
        raise PuzzleError(f"{min(signs)} may be a hole in the board, and that variant is not known")
    board = board_of(len(labels), len(labels[0]))
    return labelled(board, board.regions(labels))


def _side(value: Any) -> tuple[str, ...]:
    rows = tokens_of(value if isinstance(value, str) else [value]) if value else ((),)
    if len(rows) > 1 or not all(re.fullmatch(r"[0-9]{1,3}|[.?]", token) for token in rows[0]):
        raise PuzzleError(f"it should be one line of numbers, with . for none, not {excerpt(value)}")
    return tuple(BLANK if token == "?" else token for token in rows[0])


def _edges(value: Any) -> tuple[Edge, ...]:
    edges = set()
    for word in re.findall(r"[^\s,\[\]()'\"]+", str(value).lower()):
        cells = [(int(r) - 1, int(c) - 1) for r, c in re.findall(_CELL, word)]
        if not re.fullmatch(f"{_CELL}-{_CELL}", word) or dist(*cells) != 1:
            raise PuzzleError(f"a border is two cells side by side, such as r1c1-r1c2, not {excerpt(word)}")
        edges.add(edge_between(*cells))
    return tuple(sorted(edges))


def edges_text(edges: Iterable[Edge]) -> str:
    return " ".join(f"{cell_name(a)}-{cell_name(b)}" for a, b in edges)


Rows = Annotated[Tokens, BeforeValidator(tokens_of), PlainSerializer(text_of)]
Regions = Annotated[
    Rows, AfterValidator(_relabelled), Field(description="A label for each cell: aab/acb/ccb.")
]
InnerBorders = Annotated[
    tuple[Edge, ...],
    BeforeValidator(_edges),
    PlainSerializer(edges_text),
    Field(description="Borders with one region on both sides, as puzz.link allows: r1c1-r1c2 r3c1-r4c1."),
]
Side = Annotated[
    tuple[str, ...],
    BeforeValidator(_side),
    PlainSerializer(lambda side: ",".join(side) if len(side) != 1 else list(side)),
    Field(description="The clues along that side, from the top or the left, with . for none: 2,.,1."),
]


def keys_in(text: str, known: Iterable[str], grids: Sequence[str]) -> dict[str, str]:
    """A file has `key: value` lines and grids. A grid follows `key:`, or else is the next of `grids`."""
    keys: dict[str, str] = {}
    blocks: list[tuple[str | None, list[str]]] = [(None, [])]
    for number, line in enumerate(unicodedata.normalize("NFKC", text).split("\n"), 1):
        if _COMMENT.fullmatch(line.strip()):
            continue
        if heading := re.fullmatch(r"\s*([A-Za-z]{3,})\s*[:=](.*)", line):
            if (key := heading[1].lower()) not in known:
                raise PuzzleError(f"line {number}: {unknown('key', key, known)}")
            blocks += [(key, [heading[2]]), (None, [])] if heading[2].strip() else [(key, [])]
        elif not line.strip(" "):
            blocks += [(None, [])] if blocks[-1][1] else []
        else:
            blocks[-1][1].append(line)
    if not any(lines for _, lines in blocks):
        raise PuzzleError("it holds no puzzle")
    unnamed = [lines for key, lines in blocks if lines and not key]
    if len(unnamed) > len(grids) and all(len(lines) == 1 for lines in unnamed):  # it is double-spaced
        unnamed = [[line for (line,) in unnamed]]
    named = [(key, lines) for key, lines in blocks if key]
    free = [key for key in grids if key not in dict(named)]
    if len(unnamed) > len(free):
        raise PuzzleError(
            f"blank lines part it into too many grids, at {excerpt(unnamed[-1][0])}; a file holds one "
            "puzzle as a grid, or several as URLs, and a comment starts with #"
        )
    for key, lines in [*named, *zip(free, map(_without_size, unnamed), strict=False)]:
        if key in keys:
            raise PuzzleError(f"the key {key} is given twice")
        keys[key] = "\n".join(lines)
    return keys


def _without_size(lines: list[str]) -> list[str]:
    """Collections often put the numbers of rows and columns above a grid."""
    if len(lines) > 1 and (size := re.fullmatch(r"\s*([0-9]{1,3})\s*[ x]\s*([0-9]{1,3})\s*", lines[0])):
        shape = [len(lines) - 1, len(_split(lines[1:])[0])]
        if shape[1] > 3 and sorted(shape) == sorted(map(int, size.groups())):
            return lines[1:]
    return lines

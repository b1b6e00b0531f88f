"""Named boards and drawings, read into the points where their holes lie."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from puzzlelab.errors import PuzzleError, excerpt, unknown

Point = tuple[int, int]
"""(row, column). A step from one point to the next is written the same way."""

MOST_HOLES = 500
LONGEST_TEXT = 100_000

LATTICES: dict[str, tuple[Point, ...]] = {
    "square": ((0, 1), (1, 0)),
    "diagonal": ((0, 1), (1, 0), (1, 1), (1, -1)),
    "triangular": ((0, 1), (1, 0), (1, 1)),
}

_NAMED = {
    "english": ("..###../..###../#######/#######/#######/..###../..###..", LATTICES["square"]),
    "french": ("..###../.#####./#######/#######/#######/.#####./..###..", LATTICES["square"]),
    "wiegleb": ("...###.../" * 3 + "#########/" * 3 + "...###.../...###.../...###...", LATTICES["square"]),
    "diamond": (
        "/".join(("#" * width).center(9, ".") for width in (1, 3, 5, 7, 9, 7, 5, 3, 1)),
        LATTICES["square"],
    ),
    "hoppers": ("#.#.#/.#.#./#.#.#/.#.#./#.#.#", ((0, 2), (2, 0), (1, 1), (1, -1))),
}


@dataclass(frozen=True)
class PegBoard:
    points: tuple[Point, ...]
    steps: tuple[Point, ...]
    marked_empty: tuple[int, ...]


def tidy(text: str) -> str:
    """A name in lower case, or a drawing on one line."""
    if len(text) > LONGEST_TEXT:
        raise PuzzleError(f"it has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}")
    text = text.strip().lower().replace("*", "#")
    if not is_drawing(text):
        return text.replace(" ", "")
    rows = ["".join(row.split()) for row in _rows(text.strip("/"))]
    if "" in rows:
        raise PuzzleError("a peg board is flat, but // or a blank line starts a second layer")
    return "/".join(rows)


def check_spaces(text: str, *, triangular: bool) -> None:
    """Spaces are dropped, so refuse a drawing that looks different without them."""
    if len(text) > LONGEST_TEXT or not is_drawing(text) or not re.search(r"[^\S\r\n][#*oO.]", text):
        return
    marks = [
        (row, nth, found.start())
        for row, line in enumerate(_rows(text))
        for nth, found in enumerate(re.finditer(r"\S", line.expandtabs()))
    ]
    if any(len({at - spacing * nth for _, nth, at in marks}) == 1 for spacing in (1, 2)):
        return
    # Drawn to scale, each row of the triangular lattice starts half a step left of the one above.
    if len({at - 2 * nth + row for row, nth, at in marks}) > 1:
        raise PuzzleError("board: spaces do not hold a place in a drawing; write . where there is no hole")
    if not triangular:
        raise PuzzleError("board: its rows are staggered; add lattice=triangular, or write . for no hole")


def _rows(drawing: str) -> list[str]:
    return re.split(r" ?/[ \t]*(?:\r\n|\r|\n)| / |/|\r\n|\r|\n", drawing)


def is_drawing(text: str) -> bool:
    return "#" in text or "*" in text or "/" in text or set(text) <= set(".o \t\r\n")


def read_board(text: str, lattice: str | None) -> PegBoard:
    if is_drawing(text):
        return _drawn(text, LATTICES[lattice or "square"])
    if text in _NAMED:
        return _drawn(*_NAMED[text])
    name, _, side = text.partition(":")
    if name != "triangle":
        raise unknown("board", text, [*_NAMED, "triangle:N", "a drawing such as ###/#o#/###"])
    if not re.fullmatch(r"[0-9]{1,9}", side) or int(side) == 0:
        raise PuzzleError(f"{excerpt(text)} needs the holes along a side, as in triangle:5")
    _require_room(int(side) * (int(side) + 1) // 2)
    return _drawn("/".join("#" * (row + 1) for row in range(int(side))), LATTICES["triangular"])


def _drawn(drawing: str, steps: tuple[Point, ...]) -> PegBoard:
    points: list[Point] = []
    marked = []
    for row, marks in enumerate(drawing.split("/")):
        for column, mark in enumerate(marks):
            if mark not in "#o.":
                raise PuzzleError(
                    f"row {row + 1} has {mark!r}; draw with # or * (a peg), o (an empty hole) and ."
                )
            if mark == "o":
                marked.append(len(points))
            if mark != ".":
                points.append((row, column))
    if not points:
        raise PuzzleError("the drawing has no holes")
    _require_room(len(points))
    if max(max(point) for point in points) >= MOST_HOLES:
        raise PuzzleError(f"a drawing is at most {MOST_HOLES} rows high and {MOST_HOLES} columns wide")
    return PegBoard(tuple(points), steps, tuple(marked))


def _require_room(holes: int) -> None:
    if holes > MOST_HOLES:
        raise PuzzleError(f"it has {holes:,} holes, and the limit is {MOST_HOLES}")


# Reading the keys that name holes, from command-line text or from TOML and Python values.

Line = tuple[int, int, int]

MOST_LINES = 5_000


def read_holes(value: Any) -> tuple[int, ...]:
    holes = _numbers(value, r"[,\s]+", "4 or 1,4")
    if len(set(holes)) < len(holes):
        raise PuzzleError(f"hole {next(hole for hole in holes if holes.count(hole) > 1)} is named twice")
    return tuple(sorted(holes))


def read_jump(value: Any) -> tuple[int, int]:
    holes = _numbers(value, r"[-,>\s]+", "11-4")
    if len(holes) != 2:
        raise PuzzleError(f"{excerpt(value)} is not a jump such as 11-4")
    return holes[0], holes[1]


def read_lines(value: Any) -> tuple[Line, ...]:
    """Each line once, from its lower end, in order."""
    if isinstance(value, str):
        value = "-".join(part.strip() for part in value.split("-"))
    middles: dict[tuple[int, int], int] = {}
    for item in _items(value, r"[,;\s]+", MOST_LINES):
        holes = _numbers(item, r"[-,\s]+", "0-1-3")
        if len(holes) != 3 or len(set(holes)) != 3:
            raise PuzzleError(f"{excerpt(item)} is not three different holes, such as 0-1-3")
        low, high = sorted(holes[::2])
        if middles.setdefault((low, high), holes[1]) != holes[1]:
            raise PuzzleError(
                f"{low}-{middles[low, high]}-{high} and {low}-{holes[1]}-{high} have the same ends,"
                " so a jump would not say which peg it takes"
            )
    return tuple(sorted((low, middle, high) for (low, high), middle in middles.items()))


def _numbers(value: Any, separator: str, example: str) -> list[int]:
    numbers = []
    for item in _items(value, separator, MOST_HOLES):
        whole = isinstance(item, Integral) and not isinstance(item, bool)
        if not (whole or (isinstance(item, str) and re.fullmatch(r"\d{1,18}", item))):
            raise PuzzleError(f"{excerpt(item)} is not a hole's number; write it like {example}")
        if not 0 <= int(item) < MOST_HOLES:
            raise PuzzleError(
                f"there is no hole {item}: holes are numbered from 0 to at most {MOST_HOLES - 1}"
            )
        numbers.append(int(item))
    return numbers


def _items(value: Any, separator: str, most: int) -> list[Any]:
    if isinstance(value, str):
        if len(value) > LONGEST_TEXT:
            raise PuzzleError(f"it has {len(value):,} characters, and the limit is {LONGEST_TEXT:,}")
        items = [item for item in re.split(separator, value.strip().strip("[]()")) if item]
    else:
        is_list = isinstance(value, Iterable) and not isinstance(value, Mapping | bytes)
        items = list(value) if is_list else [value]
    if len(items) > most:
        raise PuzzleError(f"it has {len(items):,} items, and the limit is {most:,}")
    return items

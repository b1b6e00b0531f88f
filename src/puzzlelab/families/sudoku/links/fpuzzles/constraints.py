"""The constraints that f-puzzles lists item by item, and their names there."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations
from typing import Any

from puzzlelab.core.errors import PuzzleError, excerpt
from puzzlelab.families.sudoku.links.draft import Draft

Item = Mapping[str, Any]
"""One entry in the list of a constraint, such as a thermometer."""

SWITCHES = {
    "antiknight": "anti-knight", "antiking": "anti-king",
    "diagonal+": "rising-diagonal", "diagonal-": "falling-diagonal",
}  # fmt: skip
LINES = {
    "thermometer": "thermo", "slowthermometer": "slow-thermo", "palindrome": "palindrome", "renban": "renban",
    "betweenline": "between", "regionsumline": "region-sum", "entropicline": "entropic",
    "modularline": "modular", "doublearrow": "double-arrow", "zipperline": "zipper",
}  # fmt: skip
MARKED_CELLS = ("odd", "even", "minimum", "maximum")
INDEXERS = {"rowindexer": "row-indexer", "columnindexer": "column-indexer"}
DOTS = {"difference": "white-dot", "ratio": "black-dot"}
OUTSIDE = {"sandwichsum": "sandwich", "skyscraper": "skyscraper", "xsum": "x-sum"}
DIRECTIONS = {"UL": (-1, -1), "UR": (-1, 1), "DL": (1, -1), "DR": (1, 1)}
LOCKOUT_DIFFERENCE = 4
"""On a 9x9 grid. The line has no agreed meaning on others."""


def pill_is_decimal(size: int, pill: int, shaft: int) -> bool:
    """In f-puzzles a pill of 1 and 12 reads 112, and ours cannot. That matters only on a long arrow."""
    return size <= 9 or size * shaft < int("1" * pill + "0")


def whole_number(value: Any) -> int:
    if not (match := re.fullmatch(r"([0-9]{1,6})(\.0)?", str(value).strip())):
        raise PuzzleError(f"{excerpt(value)} is not a whole number")
    return int(match[1])


def value_of(item: Item) -> int | None:
    return None if is_blank(item) else whole_number(item["value"])


def is_blank(item: Item) -> bool:
    return item.get("value") is None or not str(item["value"]).strip()


def _spot(name: str) -> tuple[int, int]:
    """Row and column. Those of a clue outside the grid are 0, or one more than the size."""
    if not (match := re.fullmatch(r"[Rr]([0-9]{1,2})[Cc]([0-9]{1,2})", name)):
        raise PuzzleError(f"{excerpt(name)} is not a cell such as R1C2")
    return int(match[1]), int(match[2])


def cell_named(draft: Draft, name: str) -> int:
    return draft.cell(*_spot(name))


def _cells(draft: Draft, item: Item, field: str = "cells") -> list[int]:
    return [cell_named(draft, name) for name in item[field]]


def _lines(draft: Draft, item: Item) -> list[list[int]]:
    return [[cell_named(draft, name) for name in line] for line in item["lines"]]


def _line(kind: str, draft: Draft, item: Item) -> None:
    if not is_blank(item):
        raise PuzzleError(f"puzzlelab does not know what its value, {excerpt(item['value'])}, means")
    for cells in _lines(draft, item):
        draft.add(kind, cells)


def _whisper(draft: Draft, item: Item, less: int = 0) -> None:
    for cells in _lines(draft, item):
        draft.add_whisper(
            cells, (draft.size + 1) // 2 - less if is_blank(item) else whole_number(item["value"])
        )


def _nabner(draft: Draft, item: Item) -> None:
    """No two digits on the line are equal or consecutive."""
    for cells in _lines(draft, item):
        for pair in combinations(list(dict.fromkeys(cells)), 2):
            draft.add_whisper(pair, 2)


def _lockout(draft: Draft, item: Item) -> None:
    if is_blank(item) and draft.size != 9:
        raise PuzzleError("it needs a value, the least difference of its ends, on a grid that is not 9x9")
    for cells in _lines(draft, item):
        draft.add("lockout", cells, value_of(item) or LOCKOUT_DIFFERENCE)


def _arrow(draft: Draft, item: Item) -> None:
    bulb = _cells(draft, item)
    for shaft in filter(None, (line[1:] for line in _lines(draft, item))):  # a line starts in the bulb
        if len(bulb) == 1:
            draft.add("arrow", bulb + shaft)
        elif pill_is_decimal(draft.size, len(bulb), len(shaft)):
            draft.add("pill-arrow", bulb + shaft, len(bulb))
        else:
            raise PuzzleError("puzzlelab cannot state a pill that may hold a digit above 9")


def _dot(kind: str, draft: Draft, item: Item) -> None:
    draft.add(kind, _cells(draft, item), *([] if is_blank(item) else [whole_number(item["value"])]))


def _xv(draft: Draft, item: Item) -> None:
    if not is_blank(item):
        if (kind := item["value"].strip().lower()) not in ("x", "v"):
            raise PuzzleError(f"{excerpt(item['value'])} is not X or V")
        draft.add(kind, _cells(draft, item))


def _clone(draft: Draft, item: Item) -> None:
    area, copy = _cells(draft, item), _cells(draft, item, "cloneCells")
    if len(area) != len(copy):
        raise PuzzleError("an area and its copy differ in size")
    if set(area).isdisjoint(copy):
        draft.add("clone", area + copy)
    else:
        for pair in zip(area, copy, strict=True):
            if pair[0] != pair[1]:
                draft.add("clone", pair)


def _quadruple(draft: Draft, item: Item) -> None:
    if item.get("values"):
        draft.add("quadruple", _cells(draft, item), *map(whole_number, item["values"]))


def _outside(kind: str, draft: Draft, item: Item) -> None:
    if (number := value_of(item)) is None or (number, kind) == (0, "little-killer"):  # both mean no clue
        return
    row, column = _spot(item["cell"])
    if kind == "little-killer":
        down, right = DIRECTIONS[item["direction"]]
    else:
        down, right = ((at == 0) - (at == draft.size + 1) for at in (row, column))
    if draft.has(row, column) or not draft.has(row + down, column + right):
        raise PuzzleError(f"{item['cell']} is not a place beside the grid that points into it")
    draft.add(kind, draft.ray(row + down, column + right, down, right), number)


READERS: dict[str, Callable[[Draft, Item], None]] = {
    **{name: partial(_line, kind) for name, kind in LINES.items()},
    **{name: partial(_dot, kind) for name, kind in DOTS.items()},
    **{name: partial(_outside, kind) for name, kind in OUTSIDE.items()},
    "littlekillersum": partial(_outside, "little-killer"),
    "rowindexer": lambda draft, item: draft.add("row-indexer", _cells(draft, item)),
    "columnindexer": lambda draft, item: draft.add("column-indexer", _cells(draft, item)),
    "killercage": lambda draft, item: draft.add_cage(_cells(draft, item), value_of(item)),
    "extraregion": lambda draft, item: draft.add_region(_cells(draft, item)),
    "whispers": _whisper,
    "germanwhispers": _whisper,
    "dutchwhispers": partial(_whisper, less=1),
    "nabner": _nabner,
    "lockout": _lockout,
    "arrow": _arrow,
    "xv": _xv,
    "clone": _clone,
    "quadruple": _quadruple,
}

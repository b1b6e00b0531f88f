"""From the keys as people write them to one form that every part can rely on."""

import json
import re
import tomllib
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from math import isqrt
from typing import Any, TypeVar

from puzzlelab.errors import PuzzleError, excerpt, unknown
from puzzlelab.families.sudoku.kinds import NO_BOXES, read_rules, rule_texts
from puzzlelab.families.sudoku.kinds.rule import Frame, Rule
from puzzlelab.families.sudoku.notation import (
    FROM_ZERO,
    SIZES,
    Cage,
    Grid,
    as_list,
    cell_name,
    describe,
    digits_of,
    read_cells,
    renumbered,
    side_of,
    symbol,
    tidy,
    words_of,
)

T = TypeVar("T")

CLASSIC_SIZE = 9
_MAX_SUM = 9999
_CAGE_FORM = '{sum = 9, cells = "r1c1 r1c2"}'


def normalise(keys: Mapping[str, Any]) -> dict[str, Any]:
    grid, note = _read(keys, "grid", _grid) or (None, "")
    box, regions = _read(keys, "box", _box), _read(keys, "regions", _regions)
    size = _agreed_size(keys, grid, box, regions)
    texts = _read(keys, "rules", rule_texts) or []
    if [NO_BOXES] in texts:
        if box and 1 not in box:
            raise PuzzleError(f"rules: {NO_BOXES} contradicts box={box[0]}x{box[1]}")
        box = None if regions else (1, size)
    if not box and not regions and not (box := usual_box(size)):
        raise PuzzleError(
            f"a {size}x{size} grid has no boxes: give regions, or box=1x{size} for a Latin square"
        )
    frame = Frame(size, box if box and 1 not in box else None, regions, usual_box(size))
    cages = _read(keys, "cages", lambda value: _cages(value, size)) or ()
    rules = _read(keys, "rules", lambda _: read_rules(texts, frame)) or ()
    if note.startswith(FROM_ZERO):
        refuse_digit_values(size, cages, rules)
    if note:
        warnings.warn(f"grid: {note}", stacklevel=2)
    return {
        **keys,
        "grid": grid or (0,) * size**2,
        "size": size,
        "box": box,
        "regions": regions,
        "cages": cages,
        "rules": rules,
    }


def refuse_digit_values(size: int, cages: Sequence[Cage], rules: Sequence[Rule]) -> None:
    """For a grid that counts from 0. Its 0 is held as the last digit, which would change sums and order."""
    users = ["cages"] * bool(cages) + [
        rule.kind for rule in rules if not (rule.blind_to_values or _is_bare(rule))
    ]
    if users:
        raise PuzzleError(
            f"the grid counts from 0, but in {users[0]} the digits are worth 1 to {size};"
            f" write the grid and its clues with the digits 1 to {symbol(size)}"
        )


def _is_bare(rule: Rule) -> bool:
    return rule.kind == "cage" and not rule.numbers


def usual_box(size: int) -> tuple[int, int] | None:
    """The squarest box that is no taller than it is wide. A prime size has none."""
    return next(((rows, size // rows) for rows in range(isqrt(size), 1, -1) if size % rows == 0), None)


def size_of(keys: Mapping[str, Any]) -> int:
    """The size, from keys that still lack their regions."""
    grid, _ = _read(keys, "grid", _grid) or (None, "")
    return _agreed_size(keys, grid, _read(keys, "box", _box), None)


def _read(keys: Mapping[str, Any], key: str, reader: Callable[[Any], T]) -> T | None:
    try:
        return None if keys.get(key) is None else reader(keys[key])
    except PuzzleError as cause:
        raise PuzzleError(f"{key}: {cause}") from None


def _agreed_size(
    keys: Mapping[str, Any], grid: Grid | None, box: tuple[int, int] | None, regions: tuple[int, ...] | None
) -> int:
    sizes = {
        "grid": isqrt(len(grid or ())),
        "size": _read(keys, "size", _size),
        "box": box[0] * box[1] if box else 0,
        "regions": isqrt(len(regions or ())),
    }
    stated = [(key, size) for key, size in sizes.items() if size]
    if not stated and keys.get("cages") is None and not keys.get("rules"):
        raise PuzzleError("the key 'grid' is missing; for an empty grid, give size=9")
    first_key, first = stated[0] if stated else ("cages", CLASSIC_SIZE)
    for key, size in stated:
        if size != first:
            raise PuzzleError(f"{key}: it is for a {size}x{size} grid, but '{first_key}' is {first}x{first}")
    return first


def _side(cells: int, noun: str) -> int:
    if side := side_of(cells):
        return side
    nearest = min(SIZES, key=lambda size: abs(size * size - cells))
    raise PuzzleError(
        f"it has {cells} {noun}, but a {nearest}x{nearest} grid has {nearest**2} (sizes are 4x4 to 25x25)"
    )


def _grid(value: Any) -> tuple[Grid, str]:
    cells = read_cells(value)
    grid = digits_of(cells)
    size = _side(len(grid), "cells")
    grid, note = renumbered(grid, cells)
    if (largest := max(grid)) > size:
        shown = f"{symbol(largest)} ({largest})" if 9 < largest <= SIZES[-1] else largest
        place = cell_name(grid.index(largest), size)
        raise PuzzleError(f"{place} holds {shown}, but the digits of a {size}x{size} grid end at {size}")
    return grid, note


def _whole_number(value: Any) -> int:
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,9}\s*", tidy(value)):
        return int(value)
    if type(value) in (int, float) and abs(value) < 10**9 and value == int(value):
        return int(value)
    raise PuzzleError(f"should be a whole number, not {describe(value)}")


def _pair(value: Any) -> list[int]:
    parts = re.split("[x×*,]", tidy(value).lower()) if isinstance(value, str) else value
    return (
        [_whole_number(part) for part in parts] if isinstance(parts, list | tuple) else [_whole_number(parts)]
    )


def _size(value: Any) -> int:
    sides = set(_pair(value))
    if len(sides) != 1 or (size := sides.pop()) not in SIZES:
        raise PuzzleError(f"should be a number from 4 to 25, not {describe(value)}")
    return size


def _box(value: Any) -> tuple[int, int]:
    try:
        rows, columns = _pair(value)
    except ValueError:
        raise PuzzleError(f"should be rows x columns, such as 2x3, not {describe(value)}") from None
    if rows < 1 or rows * columns not in SIZES:
        raise PuzzleError(f"{rows}x{columns} has {rows * columns} cells, but a box has 4 to 25")
    return rows, columns


def _labels(value: Any) -> list[str]:
    if isinstance(value, str):
        words = words_of(tidy(value))
        widths = set(map(len, words))
        are_labels = widths == {1, 2} or (side_of(len(words)) and max(widths) < SIZES[0])  # rather than rows
        return words if are_labels else list("".join(words))
    rows = as_list(value)
    if len(rows) <= SIZES[-1] and all(isinstance(row, str) for row in rows):
        return _labels("\n".join(rows))
    if len(rows) <= SIZES[-1] and all(hasattr(row, "__len__") for row in rows):
        rows = [label for row in rows for label in as_list(row)]
    return [label if isinstance(label, str) else str(_whole_number(label)) for label in rows]


def _regions(value: Any) -> tuple[int, ...]:
    """Each cell's region, numbered from 0 in order of appearance."""
    labels = _labels(value)
    size = _side(len(labels), "labels")
    areas = Counter(labels)
    for label, area in areas.items():
        if area != size:
            raise PuzzleError(f"the region {excerpt(label)} has {area} cells, not {size}")
    numbers = {label: number for number, label in enumerate(areas)}
    return tuple(numbers[label] for label in labels)


def _cages(value: Any, size: int) -> tuple[Cage, ...]:
    cages: list[Cage] = []
    owners: dict[int, int] = {}
    for number, item in enumerate(as_list(_cage_list(value) if isinstance(value, str) else value), 1):
        try:
            cages.append(_cage(item, size))
        except PuzzleError as cause:
            raise PuzzleError(f"cage {number}: {cause}") from None
        for cell in cages[-1].cells:
            if cell in owners:
                where = "twice" if owners[cell] == number else f"and in cage {owners[cell]}"
                raise PuzzleError(f"{cell_name(cell, size)} is in cage {number} {where}")
            owners[cell] = number
    return tuple(sorted(cages, key=lambda cage: cage.cells))


def _cage_list(text: str) -> Any:
    """Cages typed on a command line, in TOML or in JSON."""
    text = tidy(text)
    for parse in (json.loads, lambda text: tomllib.loads(f"cages = {text}")["cages"]):
        try:
            if "." not in text:  # no cage has a dot, and tomllib is quadratic in dotted keys
                return parse(text)
        except (ValueError, RecursionError):
            continue
    raise PuzzleError(f"should be a list such as [{_CAGE_FORM}], not {excerpt(text)}")


def _cage(item: Any, size: int) -> Cage:
    if isinstance(item, list | tuple) and len(item) == 2:
        item = {"sum": item[0], "cells": item[1]}
    if not isinstance(item, Mapping):
        raise PuzzleError(f"should look like {_CAGE_FORM}, not {describe(item)}")
    for key in item:
        if key not in Cage._fields:
            raise unknown("field", str(key), Cage._fields)
    for key in Cage._fields:
        if key not in item:
            raise PuzzleError(f"'{key}' is missing")
    if not 1 <= (total := _whole_number(item["sum"])) <= _MAX_SUM:
        raise PuzzleError(f"the sum should be from 1 to {_MAX_SUM}, not {total}")
    cells = item["cells"]
    cells = words_of(re.sub("(?<=[0-9])(?=[rR])", " ", tidy(cells))) if isinstance(cells, str) else cells
    if not as_list(cells):
        raise PuzzleError("it has no cells")
    return Cage(total, tuple(sorted(_cell(cell, size) for cell in as_list(cells))))


def _cell(value: Any, size: int) -> int:
    """A name such as r1c2, or a number from 0 in reading order."""
    if type(value) is int and 0 <= value < size * size:
        return value
    named = isinstance(value, str) and re.fullmatch("r([0-9]{1,3})c([0-9]{1,3})", tidy(value).strip().lower())
    if not named:
        raise PuzzleError(f"{describe(value)} is not a cell such as r1c2")
    row, column = map(int, named.groups())
    if not (1 <= row <= size and 1 <= column <= size):
        raise PuzzleError(f"r{row}c{column} is outside the {size}x{size} grid")
    return (row - 1) * size + column - 1

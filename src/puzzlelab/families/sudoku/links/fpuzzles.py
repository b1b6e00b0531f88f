"""Reading f-puzzles' JSON, with the constraints that David Clamage's SudokuSolver adds, as he defines them.

Only the setter's part is read. Whatever else may stand for a rule is reported as unread.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import combinations
from typing import Any
from urllib.parse import unquote

from puzzlelab.core.entries import Unread
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.families.sudoku.links.draft import Draft
from puzzlelab.families.sudoku.links.forms import MOST_CHARACTERS, decompress
from puzzlelab.families.sudoku.notation import SYMBOLS, box_labels, cells_by_label, symbol

# The constraints that f-puzzles lists item by item, and their names there.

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


# The whole puzzle

_COSMETIC = ("line", "rectangle", "circle", "text", "cage")
_READ_APART = {"size", "grid", "nonconsecutive", "negative", "disjointgroups", "ruleset", "rules"}
_NO_RULE = re.compile(
    r"title|author|source|id|solution|metadata|highlightConflicts|disabledlogic|truecandidatesoptions"
    r"|fogofwar|foglight|triggereffect|successMessage|msg\w+|bgimage\w*"
)
_SOLVERS_MARKS = {"centerPencilMarks", "cornerPencilMarks", "candidates", "highlight", "highlightArray"}
_CELL_FIELDS = {"value", "given", "region", "givenPencilMarks", "parity", "c", "cArray", *_SOLVERS_MARKS}
_ITEM_FIELD = re.compile(r"cells?|cloneCells|lines|values?|direction")
_STYLE_FIELD = re.compile(r"\w+C|(?i:\w*colou?r)|width|height|size|angle|fromConstraint|is\w+Constraint")


def read_packed(packed: str) -> tuple[dict[str, Any], tuple[Unread, ...]]:
    return read_json(decompress(unquote(unquote(packed)), MOST_CHARACTERS))


def read_json(text: str) -> tuple[dict[str, Any], tuple[Unread, ...]]:
    try:
        puzzle = json.loads(text)
    except (ValueError, RecursionError) as cause:
        raise PuzzleError(f"f-puzzles: the JSON is damaged: {cause}") from None
    if not isinstance(puzzle, dict) or "grid" not in puzzle:
        raise PuzzleError("f-puzzles: the JSON has no grid")
    if isinstance(puzzle.get("metadata"), dict):  # where SudokuPad keeps the written rules, and some switches
        puzzle = {name: value for name, value in puzzle["metadata"].items() if value} | puzzle
    part = "grid"
    try:
        draft, regions = _grid(puzzle)
        for part in puzzle:
            if puzzle[part]:
                _constraint(draft, part, puzzle[part])
        part = "negative"
        _negatives(draft, puzzle)
        if puzzle.get(part := "disjointgroups"):
            _disjoint(draft, regions)
        part = "cosmetics"
        unread = [Unread(f"puzzlelab does not know {what}") for what in _unknown_constraints(puzzle)]
        causes = [*_marks_and_words(puzzle), *_unknown_fields(puzzle)]
        unread += [Unread(cause, may_be_harmless=True, solution=_solution(puzzle)) for cause in causes]
    except PuzzleError as cause:
        raise PuzzleError(f"f-puzzles: {excerpt(part)}: {cause}") from None
    except (KeyError, IndexError, TypeError, AttributeError):
        raise PuzzleError(f"f-puzzles: {excerpt(part)} is not in the form that f-puzzles writes") from None
    return draft.keys(), tuple(unread)


# The grid


def _grid(puzzle: Item) -> tuple[Draft, list[list[int]]]:
    rows = puzzle["grid"]
    size = len(rows)
    if any(len(row) != size for row in rows) or whole_number(puzzle.get("size", size)) != size:
        raise PuzzleError("it is not a square of the stated size")
    draft = Draft(size)
    cells = [cell for row in rows for cell in row]
    for index, cell in enumerate(cells):
        if parity := cell.get("parity"):
            if parity.lower() not in ("odd", "even"):
                raise PuzzleError(f"the parity {excerpt(parity)} is not Odd or Even")
            draft.add(parity.lower(), [index])
        if cell.get("given") and cell.get("value"):
            draft.allow(index, [whole_number(cell["value"])])
        if cell.get("givenPencilMarks"):
            draft.allow(index, map(whole_number, cell["givenPencilMarks"]))
    usual = box_labels(size, draft.box or (1, size))
    labels = [cell.get("region", label) for cell, label in zip(cells, usual, strict=True)]
    regions = _regions(draft, [None if label is None else whole_number(label) for label in labels])
    if puzzle.get("regionsumline") and draft.box and 1 in draft.box:
        draft.regions = box_labels(size, draft.box)  # where the size is prime, each row is a region
    return draft, regions


def _regions(draft: Draft, labels: list[int | None]) -> list[list[int]]:
    """A cell whose region is null has none."""
    size = draft.size
    regions = {label: cells for label, cells in cells_by_label(labels).items() if label is not None}
    for label, cells in regions.items():
        if len(cells) != size:
            raise PuzzleError(f"region {label + 1} has {len(cells)} cells, not {size}")
    areas = sorted(regions.values())
    shapes = [(height, size // height) for height in range(1, size + 1) if size % height == 0]
    draft.box = next(
        (box for box in shapes if [*cells_by_label(box_labels(size, box)).values()] == areas), None
    )
    if len(areas) < size:
        for cells in areas:
            draft.add_region(cells)
    elif not draft.box:
        draft.regions = [label for label in labels if label is not None]
    return areas


def _disjoint(draft: Draft, regions: list[list[int]]) -> None:
    """In a jigsaw, the first cells of the regions in reading order are a house, and so on."""
    if len(regions) < draft.size:
        raise PuzzleError("it needs a region for every cell")
    if draft.regions:
        for cells in zip(*regions, strict=True):
            draft.add_region(cells)
    elif draft.box and 1 not in draft.box:
        draft.add("disjoint")


# Constraints


def _constraint(draft: Draft, name: str, value: Any) -> None:
    if name in (*SWITCHES, "nonconsecutive", "disjointgroups") and value is not True:
        raise PuzzleError(f"should be true or false, not {excerpt(value)}")
    if name in SWITCHES:
        draft.add(SWITCHES[name])
    elif name in MARKED_CELLS:  # as one rule, since two maximum cells side by side are not compared
        draft.add(name, sorted({cell_named(draft, item["cell"]) for item in value}))
    elif name in READERS:
        for item in value:
            READERS[name](draft, item)


def _negatives(draft: Draft, puzzle: Item) -> None:
    """A dot of either colour exempts its two cells from "nonconsecutive", and from the negative ratio."""
    negative = puzzle.get("negative") or []
    if "xv" in negative:
        draft.add("all-xv-given")
    ratios = {value_of(dot) or 2 for dot in puzzle.get("ratio") or [{}]} if "ratio" in negative else set()
    if puzzle.get("nonconsecutive") and 2 in ratios:
        draft.add("all-dots-given")
        ratios.remove(2)
    elif puzzle.get("nonconsecutive"):
        draft.add("all-white-dots-given" if any(map(puzzle.get, DOTS)) else "non-consecutive")
    for ratio in sorted(ratios):
        draft.add("all-black-dots-given", (), ratio)


# What is not read


def _unknown_constraints(puzzle: Item) -> Iterator[str]:
    known = {*SWITCHES, *MARKED_CELLS, *READERS, *_READ_APART, *_COSMETIC}
    for name, value in puzzle.items():
        if value and name not in known and not _NO_RULE.fullmatch(name):
            yield f"the constraint {excerpt(name)}"
    for name in puzzle.get("negative") or []:
        if name not in ("ratio", "xv", "foglight"):
            yield f"the negative constraint {excerpt(name)}"
    for cage in puzzle.get("cage") or []:
        if re.search(r"DR[0-9]", str(cage.get("value"))) and cage.get("cells"):
            yield f"the digital root cage {excerpt(cage['value'])}"


def _marks_and_words(puzzle: Item) -> Iterator[str]:
    def cells_in(value: Any) -> set[str]:
        return set(re.findall(r"R[0-9]+C[0-9]+", json.dumps(value)))

    constrained = cells_in([puzzle[name] for name in READERS if name in puzzle])

    def is_decoration(item: Item) -> bool:
        """An add-on draws its constraints in cosmetics too, for those who lack it."""
        is_drawn_for_one = item.get("fromConstraint") or item.get("isNewConstraint")
        return not cells_in(item) <= (constrained if is_drawn_for_one else set())

    cells = [cell for row in puzzle["grid"] for cell in row]
    counts = {name: sum(map(is_decoration, puzzle.get(name) or [])) for name in _COSMETIC}
    counts["coloured cell"] = sum(bool(cell.get("c") or cell.get("cArray")) for cell in cells)
    for name in (*OUTSIDE, "littlekillersum", "xv"):
        counts[f"blank {name}"] = sum(map(is_blank, puzzle.get(name) or []))
    counts["blank quadruple"] = sum(not item.get("values") for item in puzzle.get("quadruple") or [])
    counts["circle"] += sum(
        all(len(line) < 2 for line in item["lines"]) for item in puzzle.get("arrow") or []
    )
    if found := [f"{count} {name}{'s' * (count > 1)}" for name, count in counts.items() if count]:
        yield f"cosmetic marks are not read, and may stand for a rule: {', '.join(found)}"

    written = [puzzle.get("ruleset"), puzzle.get("rules"), *_notes(puzzle, "rules")]
    if text := " ".join(" ".join(map(str, filter(None, written))).split()):
        yield f"the written rules are not read: {excerpt(text, 200)}"
    if any((cell.get("value") and not cell.get("given")) or cell.get("centerPencilMarks") for cell in cells):
        yield "digits and pencil marks that are not marked as given are not read"


def _unknown_fields(puzzle: Item) -> Iterator[str]:
    in_cells = {field for row in puzzle["grid"] for cell in row for field in cell if cell[field]}
    for field in sorted(in_cells - _CELL_FIELDS):
        yield f"the field {excerpt(field)} of a cell is not read"
    for name in (*READERS, *MARKED_CELLS):
        for field in sorted({field for item in puzzle.get(name) or [] for field in item}):
            if not _ITEM_FIELD.fullmatch(field) and not _STYLE_FIELD.fullmatch(field):
                yield f"the field {excerpt(field)} of {name} is not read"


def _notes(puzzle: Item, heading: str) -> list[str]:
    """SudokuPad takes a cosmetic cage with a value such as `rules: ...` as a note on the puzzle."""
    values = (str(cage.get("value")).partition(":") for cage in puzzle.get("cage") or [])
    return [text.strip() for start, _, text in values if start == heading]


def _solution(puzzle: Item) -> str | None:
    """The stored solution in our symbols, with a dot for each cell that it leaves open."""
    stored = puzzle.get("solution") or "".join(_notes(puzzle, "solution")[:1])
    if isinstance(stored, str):
        stored = stored.split(",") if "," in stored else "".join(stored.split())
    cells = [str(cell).strip().upper() for it in stored for cell in (it if isinstance(it, list) else [it])]
    symbols = (symbol(int(cell)) if re.fullmatch("[0-9]{1,2}", cell) else cell for cell in cells)
    return "".join(it if len(it) == 1 and it in SYMBOLS else "." for it in symbols) or None

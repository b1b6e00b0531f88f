"""Reading the text of sigh's Interactive Sudoku Solver (ISS): constraints such as `.Thermo~R1C1~R1C2`."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.families.sudoku.links import forms
from puzzlelab.families.sudoku.links.draft import Draft
from puzzlelab.families.sudoku.links.iss_constraints import READERS, Arguments, set_bits
from puzzlelab.families.sudoku.notation import cell_name, cells_by_label

Constraint = tuple[str, list[str]]
"""A name and its arguments."""

_LAYOUT = ("Shape", "NoBoxes", "Jigsaw")
_MOST_CONSTRAINTS = 5000
_POINTERS = {
    "<": (0, -1), ">": (0, 1), "^": (-1, 0), "v": (1, 0),
    "`": (-1, -1), "'": (-1, 1), ",": (1, -1), ".": (1, 1),
}  # fmt: skip


def read(text: str) -> dict[str, Any]:
    """Parts between blank lines may have different forms, and are all one puzzle."""
    parts = forms.sections(text)
    constraints = [constraint for lines in parts for constraint in _constraints(lines)]
    if forms.may_be_a_list(text):
        raise PuzzleError(
            "these lines could be one puzzle or several; indent all but the first, or split the file"
        )
    names = {name for name, _ in constraints}
    for name, _ in constraints:
        if name not in (*READERS, *_LAYOUT, "And", "Replicate", "End"):
            raise PuzzleError(f"puzzlelab does not know the constraint {excerpt(name)}")
    draft = _layout(constraints, names)
    for (name, words), shift in _unnested(_without_replaced(constraints), draft):
        try:
            if name not in _LAYOUT:
                READERS[name](Arguments(draft, words, shift, names))
        except PuzzleError as cause:
            raise PuzzleError(f"{excerpt('~'.join([f'.{name}', *words]))}: {cause}") from None
    return draft.keys()


def _constraints(lines: list[str]) -> list[Constraint]:
    text = "".join(lines)
    if forms.is_short_killer(text):
        return list(_short_killer(text))
    if forms.is_pencil_marks(lines):
        return [_givens([text[at : at + 9] for at in range(0, len(text), 9)])]
    if forms.is_plain_grid(text):
        return [_givens([mark if mark not in ".0" else "123456789" for mark in text])]
    if not text.startswith("."):
        raise PuzzleError(f"{excerpt(text)} should begin with a constraint, such as .Thermo~R1C1~R1C2")
    items = [item.split("~") for item in text.split(".") if item]
    return [(name or "Given", words) for name, *words in items]


def _givens(cells: list[str]) -> Constraint:
    digits = [[mark for mark in marks if mark not in ".0"] for marks in cells]
    return "Given", ["_".join([cell_name(cell, 9), *marks]) for cell, marks in enumerate(digits)]


def _short_killer(text: str) -> Iterator[Constraint]:
    """A cell holds its cage's sum, as 0-9, A-Z or a-j, or points to a neighbour in its cage."""

    def head_of(start: int) -> int:
        cell = start
        for _ in text:
            if text[cell] not in _POINTERS:
                return cell
            down, right = _POINTERS[text[cell]]
            row, column = cell // 9 + down, cell % 9 + right
            if not (0 <= row < 9 and 0 <= column < 9):
                raise PuzzleError(f"short killer: {cell_name(cell, 9)} points out of the grid")
            cell = row * 9 + column
        raise PuzzleError(f"short killer: the pointers from {cell_name(start, 9)} go round, and reach no sum")

    for head, cells in cells_by_label(map(head_of, range(81))).items():
        total = int(text[head], 36) + 26 * text[head].islower()
        yield "Cage", [str(total), *(cell_name(cell, 9) for cell in cells)]


def _layout(constraints: list[Constraint], names: set[str]) -> Draft:
    sizes = {_size("~".join(words)) for name, words in constraints if name == "Shape"} or {9}
    if len(sizes) > 1:
        raise PuzzleError("there are two different Shape constraints")
    draft = Draft(size := sizes.pop())
    if "NoBoxes" in names:
        draft.box = None
    has_loose_pieces = False
    for layout in dict.fromkeys("".join(words[-1:]) for name, words in constraints if name == "Jigsaw"):
        if len(layout) != size**2:
            raise PuzzleError(f"Jigsaw: it has {len(layout)} cells, not {size**2}")
        areas = list(cells_by_label(layout).values())
        pieces = [cells for cells in areas if len(cells) == size]
        if len(areas) - len(pieces) > 1:  # one label may stand for the cells that are in no piece
            raise PuzzleError(f"Jigsaw: each piece should have {size} cells")
        if len(pieces) == size and not draft.regions:
            draft.regions = [layout.index(label) for label in layout]
            continue
        for cells in pieces:
            draft.add_region(cells)
            has_loose_pieces = True
    if has_loose_pieces and not draft.box and "RegionSumLine" in names:
        raise PuzzleError("RegionSumLine needs boxes, or one Jigsaw that covers the grid")
    return draft


def _size(shape: str) -> int:
    if not (match := re.fullmatch(r"([0-9]{1,2})x\1(~(\1|1-\1)?(~Sudoku)?)?|", shape)):
        raise PuzzleError(f"Shape {excerpt(shape)}: puzzlelab takes an NxN sudoku with the digits 1 to N")
    return int(match[1] or 9)


def _without_replaced(constraints: list[Constraint]) -> list[Constraint]:
    """A place has room for one clue of a kind: a later one in the same group replaces the earlier."""
    kept: dict[object, Constraint] = {}
    groups = [-1]
    for at, (name, words) in enumerate(constraints):
        if name in ("And", "Replicate"):
            groups.append(at)
        elif name == "End" and len(groups) > 1:
            groups.pop()
        for place, clue in _places(name, words):
            key = (groups[-1], name, place) if place else at
            if kept.get(key, (name, clue)) != (name, clue):
                warnings.warn(f"a later {name} at {excerpt(place)} replaces an earlier one", stacklevel=2)
            kept[key] = name, clue
    return list(kept.values())


def _places(name: str, words: list[str]) -> list[tuple[str | None, list[str]]]:
    """The clues of a constraint, each with its place if it can be replaced."""
    match name, words:
        case "Quad", [corner, *_]:
            return [(corner, words)]
        case "Sandwich" | "LittleKiller", [_, place]:
            return [(place, words)]
        case "Skyscraper" | "XSum", [line, *ends] if 0 < len(ends) <= 2:
            return [
                (f"the {'end' if is_far else 'start'} of {line}", [line, *[""] * is_far, clue])
                for is_far, clue in enumerate(ends)
                if clue
            ]
    return [(None, words)]


def _unnested(constraints: list[Constraint], draft: Draft) -> list[tuple[Constraint, tuple[int, int]]]:
    """Each constraint, with the rows and columns by which a Replicate moves this copy of it."""
    found: list[tuple[Constraint, tuple[int, int]]] = []
    open_groups = [[(0, 0)]]
    for name, words in constraints:
        shifts = open_groups[-1]
        if name == "And":
            open_groups.append(shifts)
        elif name == "Replicate":
            origin = Arguments(draft, words[1:2] or ["R1C1"]).cells()[0]
            targets = [origin + bit for bit in set_bits("".join(words[:1]))]
            moves = [
                (t // draft.size - origin // draft.size, t % draft.size - origin % draft.size)
                for t in targets
            ]
            open_groups.append(list(dict.fromkeys((y + dy, x + dx) for y, x in shifts for dy, dx in moves)))
        elif name == "End":
            open_groups.pop()
        else:
            found += [((name, words), shift) for shift in shifts]
        if not open_groups:
            raise PuzzleError("an .End has no .And or .Replicate before it")
        if max(len(found), len(open_groups[-1]) * draft.size) > _MOST_CONSTRAINTS:
            raise PuzzleError(f"over the limit of {_MOST_CONSTRAINTS:,} constraints")
    if len(open_groups) > 1:
        raise PuzzleError("an .And or .Replicate has no .End")
    return found

"""What other people's packing solvers print, and how they usually go wrong."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby, islice, permutations, product, tee
from math import factorial, prod
from operator import attrgetter, itemgetter
from typing import NamedTuple

from puzzlelab.core.answers import Answers, Evidence, Uncertain, says_nothing
from puzzlelab.errors import BrokenRule, PuzzleError
from puzzlelab.families.pack.lattices import SQUARE
from puzzlelab.families.pack.rules import Pack, Packing, Placement
from puzzlelab.families.pack.shapes import Cell, components

# Reading a packing that someone's solver prints as a grid of letters.
#
# Cells with the same letter are one piece. Which letter does not matter, since authors name the pieces in
# different ways: the checker tells a piece by its cells. A *frame* is one way to print the board, as the
# number of the cell at each place of each row. Of the frames with one outline, a flat board keeps only the
# first: to turn a grid until it is legal would hide faults.

Frame = list[list[int | None]]
"""None stands for a hole that is printed with a mark."""

_EMPTY_MARKS = frozenset(".-_·")
_HOLE_MARKS = _EMPTY_MARKS | frozenset("#*@+")
_BETWEEN_ROWS = re.compile(r"(?=.*[-=\u2500-\u257f]{3})[-+=|\s\u2500-\u257f]+|(?i:layer|level|z)\W*\d+\W*")
_PUNCTUATION = re.compile(r"""[\s|,/\[\]"\u2502]+|(?<!\w)'|'(?=[,\]])""")
_MESSAGE = re.compile(
    r"^\([-\d)]|[:=]|^No\. ?\d+$|(?i:solution|solved|found|total|time|count|done|search|answer)"
)
_NUMBERED = re.compile(r"#\d+")
"""A heading, unless the `#` stands for a hole."""
_LONGEST_LABEL = 6
_LINES_A_ROW = 4
_ROW_OF = (itemgetter(slice(0, 2)), itemgetter(slice(1, 2)), itemgetter(slice(0, 0)))
"""Cells share a printed row if this is equal: with layers stacked, side by side, or all on one line."""


class _Reading(NamedTuple):
    is_illegal: bool
    frame_number: int
    packing: Packing
    lines_used: int
    labels: dict[int, str]


def packing_in_letters(puzzle: Pack, lines: Iterable[str]) -> tuple[str, int] | None:
    """If the lines begin with a grid of the board's shape: its usual text, and the lines it takes."""
    lines, again = tee(lines)
    best = min(_readings(puzzle, lines), key=attrgetter("is_illegal", "frame_number"), default=None)
    if best is None:
        return None
    # A heading may be as wide as a row. The grid then starts a line later.
    rest = islice(again, 1, None)
    if best.is_illegal and best.lines_used > 1 and any(not r.is_illegal for r in _readings(puzzle, rest)):
        return None
    text, why = puzzle.format_solution(best.packing), _other_reading(puzzle, best)
    return Uncertain(text, why) if why else text, best.lines_used


def _other_reading(puzzle: Pack, reading: _Reading) -> str | None:
    zeros = tuple(sorted(cell for cell, label in reading.labels.items() if label == "0"))
    if zeros and zeros not in reading.packing and puzzle.piece_at(zeros):
        return "its 0 may be a gap or a piece; have it print . for a gap"
    strange = [cells for cells in reading.packing if not puzzle.piece_at(cells)]
    if strange and all(_may_be_copies(puzzle, cells) for cells in strange):
        return "copies of a piece that touch may share a letter; have it give each copy its own"
    return None


def _may_be_copies(puzzle: Pack, cells: Placement) -> bool:
    for piece in puzzle.stock:
        copies, rest = divmod(len(cells), len(piece.cells))
        if not rest and copies > 1 and (piece.most is None or copies <= piece.most):
            return True
    return False


def _readings(puzzle: Pack, lines: Iterable[str]) -> Iterator[_Reading]:
    """The first rows of a grid may be a whole grid in another frame, so every frame is tried."""
    frames = dict(enumerate(_frames(tuple(puzzle.spots), may_turn=puzzle.geometry is SQUARE)))
    rows: list[list[str]] = []
    for used, line in enumerate(islice(lines, _LINES_A_ROW * max(map(len, frames.values()))), 1):
        if rows and _BETWEEN_ROWS.fullmatch(line):
            continue
        if _MESSAGE.search(line) or _BETWEEN_ROWS.fullmatch(line) or (says_nothing(line) and not rows):
            return
        rows.append([word for word in _PUNCTUATION.split(line) if word])
        at, widths = len(rows) - 1, (len(rows[-1]), len("".join(rows[-1])))
        frames = {number: frame for number, frame in frames.items() if len(frame[at]) in widths}
        for number in [number for number, frame in frames.items() if len(frame) == len(rows)]:
            frame = frames.pop(number)
            if _NUMBERED.fullmatch("".join(rows[0])) and frame[0][0] is not None:
                continue
            for labels in filter(None, (_labels(frame, rows, spelt) for spelt in (False, True))):
                packing = _packing(puzzle, labels)
                is_legal = _is_legal(puzzle, packing)
                if is_legal or _is_a_drawing(rows, labels):
                    yield _Reading(not is_legal, number, packing, used, labels)
        if not frames:
            return


def _labels(frame: Frame, rows: Sequence[Sequence[str]], spelt: bool) -> dict[int, str] | None:
    """The label on each cell, if the rows fit the frame. `spelt` takes each character for a label."""
    labels, holes = {}, set()
    for places, words in zip(frame, rows, strict=True):
        row = list("".join(words)) if spelt else words
        if len(row) != len(places) or max(map(len, row)) > _LONGEST_LABEL:
            return None
        for cell, label in zip(places, row, strict=True):
            if cell is None:
                holes.add(label)
            else:
                labels[cell] = label
    return labels if (holes - _HOLE_MARKS).isdisjoint(labels.values()) else None


def _packing(puzzle: Pack, labels: dict[int, str]) -> Packing:
    empty = _EMPTY_MARKS | ({"0"} if _may_zero_be_a_gap(puzzle, labels) else set())
    groups = defaultdict(list)
    for cell in sorted(labels):
        groups[labels[cell]].append(cell)
    packing: list[Placement] = []
    for label, cells in groups.items():
        parts = [tuple(cells)]
        if not puzzle.piece_at(parts[0]):  # copies that do not touch may share a letter
            parts = _joined_parts(puzzle, cells)
        is_zero_a_piece = label == "0" and len(parts) == 1 and _is_wanted(puzzle, parts[0], groups.values())
        if label not in empty or is_zero_a_piece:
            packing += parts
    return tuple(sorted(packing))


def _may_zero_be_a_gap(puzzle: Pack, labels: dict[int, str]) -> bool:
    marks = set(labels.values())
    if not puzzle.allows_gaps or marks & _EMPTY_MARKS:
        return False
    return "1" in marks or (marks == {"0"} and not puzzle.piece_at(tuple(sorted(labels))))


def _is_wanted(puzzle: Pack, cells: Placement, groups: Iterable[Sequence[int]]) -> bool:
    """Whether the packing needs these cells as a piece: 0 may stand for the first piece, or for a gap."""
    piece = puzzle.piece_at(cells)
    return piece is not None and sum(puzzle.piece_at(tuple(each)) == piece for each in groups) <= piece.least


def _joined_parts(puzzle: Pack, cells: Sequence[int]) -> list[Placement]:
    number = {puzzle.cells[cell]: cell for cell in cells}
    return [tuple(sorted(map(number.__getitem__, part))) for part in components(number, puzzle.geometry)]


def _is_legal(puzzle: Pack, packing: Packing) -> bool:
    try:
        puzzle.check(packing)
    except BrokenRule:
        return False
    return True


def _is_a_drawing(rows: Sequence[Sequence[str]], labels: dict[int, str]) -> bool:
    """On a narrow board a word or a solution's number has the width of a row. It is no drawing."""
    texts = ["".join(row) for row in rows]
    if len(texts) == 1:
        return 3 * len(set(labels.values())) <= 2 * len(labels) and not texts[0].isdigit()
    return not (texts[0].isdigit() and not re.search(r"\d", "".join(texts[1:])))


@lru_cache(maxsize=8)
def _frames(spots: tuple[Cell, ...], *, may_turn: bool) -> list[Frame]:
    """The board as it is stated comes first. Then it is rotated, for a solver whose 6x10 is our 10x6."""
    is_solid = len({layer for layer, _, _ in spots}) > 1
    frames: dict[object, Frame] = {}
    for axes in permutations(range(3)) if may_turn else [(0, 1, 2)]:
        numbers = {_rotated(spot, axes): cell for cell, spot in enumerate(spots)}
        sides = [range(min(axis), max(axis) + 1) for axis in zip(*numbers, strict=True)]
        for row_of in _ROW_OF:
            rows = groupby(sorted(product(*sides), key=row_of), row_of)
            marked = [list(map(numbers.get, row)) for _, row in rows]
            unmarked: Frame = [[cell for cell in row if cell is not None] for row in marked]
            for frame in (marked, list(filter(None, unmarked))):
                outline = tuple(tuple(cell is None for cell in row) for row in frame)
                # Twelve rows of five may be three layers of four, or four of three.
                frames.setdefault((outline, is_solid and tuple(map(len, sides))), frame)
    return list(frames.values())


def _rotated(spot: Cell, axes: Sequence[int]) -> tuple[int, ...]:
    """To swap two axes is a reflection, so one of them is then reversed."""
    a, b, c = axes
    return spot[a], spot[b], spot[c] if (b - a) % 3 == 1 else -spot[c]


_REFLECTIONS = "reflections are left out: it never turns a piece over"


class PackAnswers(Answers[Pack]):
    numbered = "cells are numbered from 0"

    def gathered(self, puzzle: Pack, lines: Iterator[str]) -> tuple[str, int] | None:
        return packing_in_letters(puzzle, lines)

    def misreadings(self, puzzle: Pack) -> Iterator[tuple[str, Pack]]:
        yield from super().misreadings(puzzle)
        if puzzle.is_flat:
            cause = _REFLECTIONS if puzzle.flips else "it turns pieces over, though flips=false"
            with suppress(PuzzleError):  # a placed piece may lie turned over
                yield cause, puzzle.with_keys(flips=not puzzle.flips)

    def causes(self, puzzle: Pack, evidence: Evidence) -> Iterator[str]:
        orders = prod(factorial(piece.least) for piece in puzzle.stock if piece.least == piece.most)
        if orders > 1 and evidence.count and evidence.claimed == evidence.count * orders:
            yield "it tells the copies of a piece apart, and so counts each packing in every order of them"
        if puzzle.is_flat and puzzle.flips and evidence.legal and evidence.missing:
            # Its pieces may be the mirror images of ours, so ask only that each keeps to one side.
            one_sided = puzzle.with_placed(()).with_keys(flips=False)

            def sides(packing: Packing) -> set[tuple[object, object]]:
                return {(puzzle.piece_at(cells), one_sided.piece_at(cells)) for cells in packing}

            used = set().union(*map(sides, evidence.legal))
            keeps_sides = len(used) == len(dict(used)) and len(evidence.legal) > 1
            if keeps_sides and not any(sides(packing) <= used for packing in evidence.missing):
                yield _REFLECTIONS

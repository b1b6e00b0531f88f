"""The searches' own account of how pieces turn, of the order in which a board is swept, and of which
search suits it."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import starmap
from operator import itemgetter
from typing import NamedTuple

from puzzlelab.core.result import Question
from puzzlelab.families.pack.lattices import SQUARE, Cell, Lattice, Turn
from puzzlelab.families.pack.rules import Pack

Steps = tuple[Cell, ...]
"""An orientation: its cells in the order of the sweep, slid so that the first is at the origin."""


class Frame(NamedTuple):
    """The board as it is swept."""

    cells: list[Cell]
    """In the puzzle's order, but perhaps rotated."""
    sides: list[int]
    """Of the box around them."""
    axes: list[int]
    """From slowest to fastest. The shortest side runs fastest, which keeps the frontier narrow."""

    @property
    def cross_section(self) -> int:
        return math.prod(self.sides) // self.sides[self.axes[0]]


def frame_of(puzzle: Pack) -> Frame:
    if puzzle.geometry is SQUARE:
        return _frame(list(puzzle.cells), SQUARE)
    return _narrowest_frame(puzzle.cells, puzzle.geometry, tuple(rotations(puzzle)))


@lru_cache(maxsize=1)
def _narrowest_frame(cells: tuple[Cell, ...], lattice: Lattice, turns: tuple[Turn, ...]) -> Frame:
    """On a slanted lattice, the box around the board depends on how the board lies."""
    frames = [_frame(list(cells), lattice)]
    seen = {tuple(frames[0].cells)}
    for frame in frames:
        for turn in turns:
            image = _frame([turn(*cell) for cell in frame.cells], lattice)
            if tuple(image.cells) not in seen:
                seen.add(tuple(image.cells))
                frames.append(image)
    return min(frames, key=lambda frame: (frame.cross_section, math.prod(frame.sides)))


def _frame(cells: list[Cell], lattice: Lattice) -> Frame:
    first, second, third = map(min, zip(*cells, strict=True))
    a, b, c = lattice.slide_to((first, second, third))
    cells = [(z - a, y - b, x - c) for z, y, x in cells]
    sides = [max(values) + 1 for values in zip(*cells, strict=True)]
    # Sites always run fastest, so that the two triangles of a rhombus stay side by side.
    axes = sorted(range(3), key=lambda axis: 0 if axis == 2 and lattice.sites > 1 else -sides[axis])
    return Frame(cells, sides, axes)


def rotations(puzzle: Pack) -> list[Turn]:
    """Turns that together make every rotation of the puzzle's plane or space."""
    lattice = puzzle.geometry
    return [lattice.spin] if puzzle.is_flat or not lattice.tumble else [lattice.spin, lattice.tumble]


def turned(puzzle: Pack, cells: Iterable[Cell], axes: list[int]) -> list[Steps]:
    """Each way that a piece may lie, once."""
    lattice = puzzle.geometry
    found = [from_first(cells, lattice, axes)]
    may_mirror = (puzzle.is_flat and puzzle.flips) or lattice.is_sheet_of_balls(found[0])
    turns = rotations(puzzle) + [lattice.mirror] * may_mirror
    for steps in found:
        for turn in turns:
            if (image := from_first(starmap(turn, steps), lattice, axes)) not in found:
                found.append(image)
    return found


def from_first(cells: Iterable[Cell], lattice: Lattice, axes: list[int]) -> Steps:
    ordered = sorted(cells, key=itemgetter(*axes))
    a, b, c = lattice.slide_to(ordered[0])
    return tuple([(z - a, y - b, x - c) for z, y, x in ordered])


def smallest_part(cells: Iterable[Cell], lattice: Lattice) -> int:
    """The fewest cells in a connected part of a piece, counted up to 3: the smallest hole it can enter."""
    left = set(cells)
    touching = {cell: left.intersection(lattice.neighbours(cell)) for cell in left}
    if not all(touching.values()):
        return 1
    ends = {cell for cell, others in touching.items() if len(others) == 1}
    return 2 if any(touching[cell] <= ends for cell in ends) else 3


# Which search suits a puzzle. Nothing here loads NumPy or Numba.

_MOST_REACH = 60
"""The bitboard tables cover this many positions after the first open one."""
_MOST_COUNTER_BITS = 58
_FEW_SOLUTIONS = 100
_SOLUTIONS_WORTH_VISITING = 1_000_000

# A frontier has few states when the board is narrow and the pieces can lie in few ways.
_NARROW = 12
_NARROW_WITH_A_GOAL = 16
"""A depth-first search is slow to prove an optimum, so the frontier is worth more states there."""
_FEW_ORIENTATIONS = 8


def default_strategy(puzzle: Pack, question: Question) -> str:
    depth_first = "fewest" if too_big_for_bitboards(puzzle) else "bitboard"
    limit = question.limit or math.inf
    if question.listing or limit <= _SOLUTIONS_WORTH_VISITING:
        if _repeats_pieces(puzzle) and _has_small_frontier(puzzle):
            return "frontier"
        return "fewest" if limit <= _FEW_SOLUTIONS or puzzle.most else depth_first
    # In a thick solid, few partial packings share a frontier when pieces average over four cells.
    is_thick = not puzzle.is_flat and frame_of(puzzle).cross_section > _NARROW
    is_large = sum((piece.size - 4) * piece.most_within(len(puzzle.cells)) for piece in puzzle.stock) > 0
    is_sparse = is_thick and is_large and not puzzle.allows_gaps
    return "frontier" if _repeats_pieces(puzzle) and not is_sparse else depth_first


def too_big_for_bitboards(puzzle: Pack) -> str | None:
    area = len(puzzle.cells)
    limited = [p.most_within(area) for p in puzzle.stock if p.is_limited_within(area)]
    limited += [area] * (puzzle.allows_gaps + puzzle.most)
    if sum((most - 1).bit_length() + 1 for most in limited) > _MOST_COUNTER_BITS:
        return "the copies of its pieces cannot be counted in one 64-bit word"
    _, sides, axes = frame_of(puzzle)
    slow, middle, fast = axes
    if sides[0] * sides[1] * sides[2] <= _MOST_REACH + 1:
        return None
    for piece in puzzle.stock:
        for steps in turned(puzzle, piece.cells, axes):
            reach = (steps[-1][slow] * sides[middle] + steps[-1][middle]) * sides[fast] + steps[-1][fast]
            spans = (max(values) - min(values) for values in zip(*steps, strict=True))
            if reach > _MOST_REACH and all(span < side for span, side in zip(spans, sides, strict=True)):
                return f"on this board the piece {piece.name} reaches beyond a 64-bit window"
    return None


def _repeats_pieces(puzzle: Pack) -> bool:
    """Whether a kind of piece, a gap among them, may come twice on average. Then many packings merge."""
    area = len(puzzle.cells)
    copies = [piece.most_within(area) for piece in puzzle.stock]
    if puzzle.gaps and not puzzle.most:
        copies.append(area - sum(piece.least * piece.size for piece in puzzle.stock))
    return sum(copies) >= 2 * len(copies)


def _has_small_frontier(puzzle: Pack) -> bool:
    """Listing keeps the states of every cell, which pays where a depth-first search would wander."""
    area = len(puzzle.cells)
    is_loose = (
        puzzle.gaps and not puzzle.most and area - sum(p.least * p.size for p in puzzle.stock) > area // 6
    )
    width, widest = frame_of(puzzle).cross_section, _NARROW_WITH_A_GOAL if puzzle.most else _NARROW
    if is_loose or width > widest or area > 2 * widest**2:
        return False
    orientations = sum(len(turned(puzzle, piece.cells, [0, 1, 2])) for piece in puzzle.stock)
    return orientations <= _FEW_ORIENTATIONS and orientations * width <= _FEW_ORIENTATIONS * _NARROW

"""What a packing model imports: the puzzle, its placements, and what follows from their geometry."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import compress, product
from typing import Any

from puzzlelab.core.model import Case
from puzzlelab.errors import Unsupported
from puzzlelab.families.pack.lattices import Cell, Lattice, Turn
from puzzlelab.families.pack.rules import Pack, Packing
from puzzlelab.families.pack.shapes import Piece

__all__ = ["Clashes", "Pack", "Packing", "Piece", "Placements", "orbit_cases"]

_MOST_COVERED_CELLS = 1_000_000
"""Summed over all placements."""
_OFF_BOARD = -1


class Placements:
    """A placement is known by its index in `cells`. None overlaps a piece that is already placed."""

    def __init__(self, puzzle: Pack) -> None:
        self.puzzle = puzzle
        self.cells: list[tuple[int, ...]] = []
        """For each placement, the numbers of the cells that it covers."""
        self.of_piece: dict[Piece, range] = {}
        """For each piece, its placements."""
        self.covering: list[list[int]] = [[] for _ in puzzle.cells]
        """For each cell, the placements that cover it."""
        self._number = {cell: index for index, cell in enumerate(puzzle.cells)}
        shapes = {piece: _orientations(puzzle, piece) for piece in puzzle.stock}
        if len(puzzle.cells) * sum(piece.size * len(shapes[piece]) for piece in shapes) > _MOST_COVERED_CELLS:
            raise Unsupported("it has too many placements to give each a variable")
        slides = dict.fromkeys(map(puzzle.geometry.slide_to, puzzle.cells))
        blocked = {_OFF_BOARD}.union(*(placed.cells for placed in puzzle.already_placed))
        for piece in puzzle.stock:
            start = len(self.cells)
            self.cells += [placed.cells for placed in puzzle.already_placed if placed.piece == piece]
            for shape, (z, y, x) in product(shapes[piece], slides):
                cells = tuple(self._number.get((z + dz, y + dy, x + dx), _OFF_BOARD) for dz, dy, dx in shape)
                if blocked.isdisjoint(cells):
                    self.cells.append(cells)
            self.of_piece[piece] = range(start, len(self.cells))
        for index, cells in enumerate(self.cells):
            for cell in cells:
                self.covering[cell].append(index)

    @property
    def names(self) -> list[str]:
        """A name for each placement's variable, such as `V3(0,1,3)`."""
        return [
            f"{piece.name}({','.join(map(str, self.cells[index]))})"
            for piece, indices in self.of_piece.items()
            for index in indices
        ]

    @property
    def never_empty(self) -> list[int]:
        """The cells that must be covered although others may stay empty."""
        optional = self.puzzle.optional_cells
        return [cell for cell in range(len(self.covering)) if optional and cell not in optional]

    def decode(self, values: Sequence[int]) -> Packing:
        """The packing, from a 0 or 1 for each placement."""
        return tuple(sorted(compress(self.cells, values)))

    def most_gaps(self, pieces: int = 0) -> int:
        """The most cells that stay empty in a packing of so many pieces or more. It may be negative."""
        stock, area = self.puzzle.stock, len(self.covering)
        pieces -= sum(piece.least for piece in stock)
        gaps = area - sum(piece.least * piece.size for piece in stock)
        for piece in sorted(stock, key=lambda piece: piece.size):
            extra = max(0, min(pieces, piece.most_within(area) - piece.least))
            gaps, pieces = gaps - extra * piece.size, pieces - extra
        if pieces > 0:
            return -1
        return min(gaps, len(self.puzzle.optional_cells))

    @cached_property
    def neighbours(self) -> list[list[int]]:
        """For each cell, those that share a side with it."""
        around = map(self.puzzle.geometry.neighbours, self.puzzle.cells)
        return [[self._number[cell] for cell in cells if cell in self._number] for cells in around]

    @property
    def edges(self) -> list[tuple[int, int]]:
        """Each two cells that are side by side."""
        return [
            (cell, other) for cell, others in enumerate(self.neighbours) for other in others if cell < other
        ]

    @cached_property
    def are_connected(self) -> bool:
        """False if some piece is in several parts, and so can reach over another."""
        samples = (self.cells[indices[0]] for indices in self.of_piece.values() if indices)
        return all(next(self._areas(set(cells))) == len(cells) for cells in samples)

    @cached_property
    def walling_off(self) -> list[int]:
        """Placements that cut the board into areas which waste more cells than may stay empty."""
        board = range(len(self.covering))
        if len(self.cells) * len(board) > _MOST_COVERED_CELLS or not self.are_connected:
            return []
        sizes, waste = {piece.size for piece in self.of_piece}, [0]
        for area in range(1, len(board) + 1):
            waste.append(min([waste[-1] + 1, *(waste[area - size] for size in sizes if size <= area)]))
        allowed = self.most_gaps()
        return [
            index
            for index, cells in enumerate(self.cells)
            if sum(waste[area] for area in self._areas(set(board).difference(cells))) > allowed
        ]

    def _areas(self, cells: set[int]) -> Iterator[int]:
        """The size of each connected part. It uses up the set."""
        while cells:
            area = [cells.pop()]
            for cell in area:
                joined = cells.intersection(self.neighbours[cell])
                cells -= joined
                area += joined
            yield len(area)


# The models' own account of how pieces and boards turn.

Isometry = tuple[Turn, ...]
"""Turns to make one after another."""

_PROBE = ((0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1))
"""Two isometries that move these cells alike are the same."""


def _orientations(puzzle: Pack, piece: Piece) -> list[tuple[Cell, ...]]:
    """Each way that the piece may lie, with its first cell at the origin."""
    lattice = puzzle.geometry
    rotations = _rotations(lattice, in_space=not puzzle.is_flat)
    if (puzzle.is_flat and puzzle.flips) or lattice.is_sheet_of_balls(piece.cells):
        rotations = rotations + _reflections(lattice, rotations)
    shapes = sorted({tuple(sorted(_image(piece.cells, each, lattice))) for each in rotations})
    return [shape for shape in shapes if not puzzle.is_flat or lattice.is_flat(shape)]


def _cell_symmetries(puzzle: Pack) -> list[tuple[int, ...]]:
    """Where each cell goes, for each way of mapping the board and the set of pieces onto themselves."""
    lattice = puzzle.geometry
    copies = {
        shape: (piece.least, piece.most) for piece in puzzle.stock for shape in _orientations(puzzle, piece)
    }
    twins = {shape: tuple(sorted(_image(shape, (lattice.mirror,), lattice))) for shape in copies}
    isometries = _rotations(lattice, in_space=not puzzle.is_flat)
    if all(copies.get(twins[shape]) == own for shape, own in copies.items()):
        isometries = isometries + _reflections(lattice, isometries)
    number = {cell: index for index, cell in enumerate(puzzle.cells)}
    a, b, c = lattice.slide_to(puzzle.cells[0])
    images = {
        tuple(number.get((z + a, y + b, x + c), -1) for z, y, x in _image(puzzle.cells, isometry, lattice))
        for isometry in isometries
    }
    return sorted(image for image in images if -1 not in image and _keeps_marks(puzzle, image))


def _keeps_marks(puzzle: Pack, image: Sequence[int]) -> bool:
    """Whether optional cells go to optional cells, and placed pieces to placed pieces."""
    placed = {frozenset(each.cells) for each in puzzle.already_placed}
    return all(
        {frozenset(image[cell] for cell in cells) for cells in marked} == marked
        for marked in (placed, {puzzle.optional_cells})
    )


@cache
def _rotations(lattice: Lattice, *, in_space: bool) -> list[Isometry]:
    turns = [lattice.spin, lattice.tumble] if in_space and lattice.tumble else [lattice.spin]
    found: dict[tuple[Cell, ...], Isometry] = {}
    pending: list[Isometry] = [()]
    for isometry in pending:
        if (effect := tuple(_image(_PROBE, isometry, lattice))) not in found:
            found[effect] = isometry
            pending += [(*isometry, turn) for turn in turns]
    return list(found.values())


def _reflections(lattice: Lattice, rotations: list[Isometry]) -> list[Isometry]:
    return [(*rotation, lattice.mirror) for rotation in rotations]


def _image(cells: Iterable[Cell], isometry: Isometry, lattice: Lattice) -> list[Cell]:
    """The cells moved, in their order, and slid so that the first in reading order is at the origin."""
    moved = list(cells)
    for turn in isometry:
        moved = [turn(*cell) for cell in moved]
    a, b, c = lattice.slide_to(min(moved))
    return [(z - a, y - b, x - c) for z, y, x in moved]


# Implied constraints: placements and pairs that no packing holds, though they do not overlap.
#
# A set of placements is the bits of one integer, so each test is made for all second placements at once.

_MOST_PLACEMENTS = 4_000
_MOST_AREA_STEPS = 3_000_000
_ROUNDS_FOR_A_CASE = 3


class Clashes:
    """Iterating gives the clashes of the empty board, as tuples of one or two placements.

    Two placements clash if they wall off an area that is no multiple of what all the pieces' sizes share, or
    if they leave a cell or a required piece with no placement. Pairs are sought only where there are no gaps.
    """

    def __init__(self, placements: Placements) -> None:
        self._placements = placements
        self._every = (1 << len(placements.cells)) - 1
        self._usable = self._every & ~_bitset(placements.walling_off)
        self._seeks_pairs = placements.most_gaps() == 0 and len(placements.cells) <= _MOST_PLACEMENTS
        self._direct: list[int] = []
        """For each placement, those that the rules exclude: they overlap it, or need its only copy."""
        self._excluded: list[int] = []
        """The same, with the clashes."""
        if self._seeks_pairs:
            self._covering = [_bitset(indices) for indices in placements.covering]
            pieces = {piece: _bitset(own) for piece, own in placements.of_piece.items()}
            self._needed = self._covering + [own for piece, own in pieces.items() if piece.least]
            self._direct = [0] * len(placements.cells)
            for rivals in self._covering + [own for piece, own in pieces.items() if piece.most == 1]:
                for index in _bits(rivals):
                    self._direct[index] |= rivals
            self._excluded = self._direct.copy()
            self._usable = self._extend(self._excluded, self._usable, [], rounds=1)

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return _new_clashes(self._every, self._direct, self._usable, self._excluded)

    def given(self, placed: list[int], banned: Iterable[int] = ()) -> Iterator[tuple[int, ...]]:
        """The further clashes, once some placements are known to be on the board and others not."""
        if not self._seeks_pairs:
            return iter(())
        others = usable = self._usable & ~_bitset({*placed, *banned})
        for index in placed:
            usable &= ~self._excluded[index]
        excluded = self._excluded.copy()
        usable = self._extend(excluded, usable, placed, _ROUNDS_FOR_A_CASE)
        return _new_clashes(others, self._excluded, usable, excluded)

    def _extend(self, excluded: list[int], usable: int, placed: list[int], rounds: int) -> int:
        """Add clashes to `excluded`, and return the placements that are still usable."""

        def exclude(first: int, seconds: int) -> None:
            excluded[first] |= seconds
            bit = 1 << first
            for second in _bits(seconds):
                excluded[second] |= bit

        cells = self._placements.cells
        unit = math.gcd(*(piece.size for piece in self._placements.of_piece))
        free = set(range(len(self._covering))).difference(*(cells[index] for index in placed))
        if self._placements.are_connected and unit > 1 and len(cells) * len(free) * unit <= _MOST_AREA_STEPS:
            for first in _bits(usable):
                seconds = usable & ~excluded[first] & (1 << first) - 1  # each pair once
                exclude(first, self._walling_off(sorted(free.difference(cells[first])), seconds, unit))

        needed = [choices for choices in self._needed if not choices & _bitset(placed)]
        for _ in range(rounds):
            for first in _bits(usable):
                bit, allowed = 1 << first, usable & ~excluded[first]
                for choices in (choices for choices in needed if not choices & bit):
                    if not choices & allowed:
                        usable ^= bit
                        break
                    if seconds := _excluded_by_all(choices & allowed, allowed & ~choices, excluded):
                        exclude(first, seconds)
                        allowed ^= seconds
        return usable

    def _walling_off(self, free: list[int], seconds: int, unit: int) -> int:
        """Those of `seconds` after which the area around the first free cell is no multiple of `unit`."""
        neighbours = self._placements.neighbours
        spared = {cell: seconds & ~self._covering[cell] for cell in free}
        reached, unstarted = [0] * len(self._covering), seconds
        for cell in free:
            reached[cell] = unstarted & spared[cell]
            unstarted ^= reached[cell]
        before = None
        while reached != before:
            before = reached.copy()
            for cell in free:
                near = reached[cell]
                for other in neighbours[cell]:
                    near |= reached[other]
                reached[cell] = near & spared[cell]
            free.reverse()
        by_remainder = [seconds] + [0] * (unit - 1)
        for grown in filter(None, reached):
            by_remainder = [
                same ^ (same ^ by_remainder[at - 1]) & grown for at, same in enumerate(by_remainder)
            ]
        return seconds ^ by_remainder[0]


def _excluded_by_all(choices: int, suspects: int, excluded: list[int]) -> int:
    while choices and suspects:
        choice = choices.bit_length() - 1
        choices ^= 1 << choice
        suspects &= excluded[choice]
    return suspects


def _new_clashes(
    usable_before: int, before: list[int], usable: int, excluded: list[int]
) -> Iterator[tuple[int, ...]]:
    yield from ((index,) for index in _bits(usable_before & ~usable))
    for first in _bits(usable if excluded else 0):
        for second in _bits(excluded[first] & ~before[first] & usable & (1 << first) - 1):
            yield first, second


def _bitset(indices: Iterable[int]) -> int:
    return sum(1 << index for index in indices)


def _bits(bitset: int) -> Iterator[int]:
    while bitset:
        highest = bitset.bit_length() - 1
        yield highest
        bitset ^= 1 << highest


# Splitting a count by symmetry. A symmetry here is the list of where each placement goes.

_Group = list[list[int]]

_MOST_CASES = 40


def orbit_cases(placements: Placements, variables: Sequence[Any]) -> list[Case]:
    """Split on where one piece lies, with one case for all the places that are images of one another.

    The piece has exactly one copy, and the fewest placements. Where a symmetry leaves it in place, another
    single piece is held to one placement of each orbit, if all of its orbits have the same size.
    """
    singles = [own for piece, own in placements.of_piece.items() if piece.least == piece.most == 1]
    singles.sort(key=len)
    group = _keeping(singles[0], _symmetries(placements)) if singles else []
    if len(group) < 2:
        return [Case()]
    useless = set(placements.walling_off)
    orbits = {first: size for first, size in _orbits(singles[0], group).items() if first not in useless}
    if len(orbits) > _MOST_CASES:
        return [
            Case(false=[variables[i] for i in singles[0] if orbits.get(i) != size], weight=size)
            for size in sorted(set(orbits.values()))
        ]
    cases = []
    for first, size in orbits.items():
        stabiliser = [symmetry for symmetry in group if symmetry[first] == first]
        dropped, factor = _all_but_one_an_orbit(singles[1:], stabiliser)
        cases.append(Case([variables[first]], [variables[i] for i in dropped], size * factor))
    return cases or [Case()]


def _all_but_one_an_orbit(singles: list[range], group: _Group) -> tuple[list[int], int]:
    for own in reversed(singles):
        if len(_keeping(own, group)) == len(group):
            orbits = _orbits(own, group)
            if set(orbits.values()) == {len(group)}:
                return [index for index in own if index not in orbits], len(group)
    return [], 1


def _orbits(own: range, group: _Group) -> dict[int, int]:
    """The size of each orbit, by its first placement."""
    orbits = ({symmetry[index] for symmetry in group} for index in own)
    return {min(orbit): len(orbit) for orbit in orbits}


def _keeping(own: range, group: _Group) -> _Group:
    """The symmetries that do not swap a piece with its mirror twin."""
    return [symmetry for symmetry in group if all(symmetry[index] in own for index in own)]


def _symmetries(placements: Placements) -> _Group:
    index_of = {cells: index for index, cells in enumerate(placements.cells)}
    return [
        [index_of[tuple(sorted(moved[cell] for cell in cells))] for cells in placements.cells]
        for moved in _cell_symmetries(placements.puzzle)
    ]

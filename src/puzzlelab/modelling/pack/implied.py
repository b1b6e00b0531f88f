"""What a model may add to the rules: placements that clash, and cases that break the symmetry."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from puzzlelab.core.model import Case
from puzzlelab.modelling.pack.placements import Placements, cell_symmetries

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
        for moved in cell_symmetries(placements.puzzle)
    ]

"""A puzzle as the constraints that `deduce` propagates.

A set of digits is a mask in which bit d - 1 is the digit d. A set of cells is a mask too.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np

from puzzlelab.families.sudoku.search.plain import Cells


class Equation(NamedTuple):
    terms: tuple[tuple[int, int], ...]
    """Each cell with its weight, in order of cells. The first weight is positive."""
    total: int

    @classmethod
    def of(cls, terms: Iterable[tuple[int, int]], total: int) -> "Equation":
        kept = sorted((cell, weight) for cell, weight in terms if weight)
        sign = -1 if kept and kept[0][1] < 0 else 1
        return cls(tuple((cell, sign * weight) for cell, weight in kept), sign * total)


def members(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def mask_of(items: Iterable[int]) -> int:
    return sum(1 << item for item in set(items))


class Network:
    """A `Propagation` that collects what it is told."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.candidates = [(1 << size) - 1] * size**2
        self.peers = [0] * size**2
        """For each cell, those that must hold a different digit."""
        self.groups: dict[Cells, None] = {}
        """Three or more cells that all differ."""
        self.relations: dict[tuple[int, int], list[int]] = {}
        """For two cells, in both orders: what the second may hold for each digit of the first."""
        self.equations: dict[Equation, None] = {}
        self.choices: list[tuple[Cells, list[tuple[int, ...]]]] = []
        """Cells, each named once, with the patterns of which one must fit."""
        self.skylines: list[tuple[Cells, int]] = []
        self._masks: dict[tuple[int, ...], int] = {}

    def _digits(self, digits: Iterable[int]) -> int:
        if (key := tuple(digits)) not in self._masks:
            self._masks[key] = mask_of(digit - 1 for digit in key if 1 <= digit <= self.size)
        return self._masks[key]

    def all_differ(self, cells: Cells) -> bool:
        area = mask_of(cells)
        return all(area & ~self.peers[cell] == 1 << cell for cell in cells)

    def refute(self) -> None:
        self.candidates[0] = 0

    def restrict(self, cell: int, digits: Iterable[int]) -> None:
        self.candidates[cell] &= self._digits(digits)

    def distinct(self, cells: Iterable[int]) -> None:
        group = tuple(sorted(cells))
        area = mask_of(group)
        if area.bit_count() < len(group) or len(group) > self.size:
            self.refute()
            return
        for cell in group:
            self.peers[cell] |= area & ~(1 << cell)
        if len(group) > 2:
            self.groups[group] = None

    def relate(self, first: int, second: int, partners: Callable[[int], Iterable[int]]) -> None:
        bits = range(self.size)
        forward = [self._digits(partners(bit + 1)) for bit in bits]
        if first == second:
            self.candidates[first] &= sum(forward[bit] & 1 << bit for bit in bits)
            return
        backward = [sum(1 << bit for bit in bits if forward[bit] >> other & 1) for other in bits]
        for pair, table in ((first, second), forward), ((second, first), backward):
            self.relations[pair] = [
                a & b for a, b in zip(table, self.relations.get(pair, table), strict=True)
            ]

    def balance(self, left: Iterable[int], right: Iterable[int] = (), excess: int = 0) -> None:
        weights = Counter(left)
        weights.subtract(right)
        self.add_equation(Equation.of(weights.items(), excess))

    def add_equation(self, equation: Equation) -> None:
        if equation.terms:
            self.equations[equation] = None
        elif equation.total:
            self.refute()

    def one_of(self, cells: Sequence[int], patterns: Iterable[Sequence[Iterable[int]]]) -> None:
        rows = []
        for pattern in patterns:
            masks = dict.fromkeys(cells, -1)
            for cell, digits in zip(cells, pattern, strict=True):
                masks[cell] &= self._digits(digits)
            if all(masks.values()):
                rows.append(tuple(masks.values()))
        self.choices.append((tuple(dict.fromkeys(cells)), rows))

    def records(self, cells: Sequence[int], count: int) -> None:
        self.skylines.append((tuple(cells), count))


# Constraints that follow from the others. They are added before the search, and change no solution.

_MOST_UNEVEN_CELLS = 6


def add_implied(network: Network) -> None:
    _leftover_houses(network)
    _peers_from_relations(network)
    if network.equations:
        given = list(network.equations)
        _leftover_sums(network)
        _grand_totals(network, given)


def _grand_totals(network: Network, equations: Sequence[Equation]) -> None:
    """Sums that may repeat a digit, such as those of diagonals, limit each other where they share houses."""
    families: list[list[int]] = []  # the cells and the total of some sums that do not cross
    for terms, total in equations:
        cells = tuple(cell for cell, _ in terms)
        if all(weight == 1 for _, weight in terms) and not network.all_differ(cells):
            area = mask_of(cells)
            if family := next((each for each in families if not each[0] & area), None):
                family[:] = family[0] | area, family[1] + total
            else:
                families.append([area, total])
    for area, total in families:
        network.add_equation(Equation.of(((cell, 1) for cell in members(area)), total))


def _houses(network: Network) -> list[Cells]:
    """The rows come first, and then the columns."""
    return [group for group in network.groups if len(group) == network.size]


def _runs_of_lines(houses: Sequence[Cells], size: int) -> Iterator[int]:
    for lines in (houses[:size], houses[size : 2 * size]):
        masks = list(map(mask_of, lines))
        for first, last in combinations(range(size), 2):
            yield sum(masks[first : last + 1])


def _leftover_houses(network: Network) -> None:
    """Three rows that hold two houses, as those of a windoku do, leave a third."""
    houses = _houses(network)
    newest_first = [mask_of(house) for house in reversed(houses[2 * network.size :])]
    if len(newest_first) <= network.size:
        return
    for area in sorted(_runs_of_lines(houses, network.size), key=int.bit_count):
        for house in newest_first:
            if area & house == house:
                area -= house
            if area.bit_count() == network.size:
                network.distinct(members(area))
                newest_first.insert(0, area)
                break


def _peers_from_relations(network: Network) -> None:
    """Cells that cannot be equal are peers, equal cells have the same peers, and related peers differ."""
    peers = network.peers
    for (first, second), table in network.relations.items():
        if not any(partners >> bit & 1 for bit, partners in enumerate(table)):
            peers[first] |= 1 << second
    for (first, second), table in network.relations.items():
        if all(partners & ~(1 << bit) == 0 for bit, partners in enumerate(table)):
            for peer in members(peers[first] & ~peers[second]):
                network.distinct((second, peer))
    for (first, second), table in network.relations.items():
        if peers[first] >> second & 1:
            table[:] = [partners & ~(1 << bit) for bit, partners in enumerate(table)]


def _leftover_sums(network: Network) -> None:
    """The rule of 45: whole houses have a known sum, and so has what is left of them without known sums."""
    size, houses = network.size, _houses(network)
    blocks = list(map(mask_of, houses[2 * size :]))
    areas = [*map(mask_of, houses), *_runs_of_lines(houses, size)]
    areas += [one | other for one, other in combinations(blocks[: 2 * size], 2) if not one & other]
    packed = b"".join(area.to_bytes(size * size // 8 + 1, "little") for area in dict.fromkeys(areas))
    bits = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
    whole = bits.reshape(-1, 8 * (size * size // 8 + 1)).astype(np.int64)

    # An equation is taken from an area if that cancels all its cells, or most of them, or any. Each area
    # has a row for each of the three policies.
    shares = np.repeat([1, 0.51, 0.01], len(whole))
    whole = np.tile(whole, (3, 1))
    weights, totals = whole.copy(), whole.sum(axis=1) * (size + 1) // 2
    for terms, total in list(network.equations):
        cells, factors = np.array(terms).T
        for sign in (1, -1) if factors.min() < 0 else (1,):
            cancels = (weights[:, cells] == sign * factors).sum(axis=1) >= shares * len(cells)
            weights[:, cells] -= np.outer(cancels, sign * factors)
            totals -= cancels * sign * total
    is_short = np.count_nonzero(weights, axis=1) <= max(size, _MOST_UNEVEN_CELLS)
    is_useful = is_short & (weights != whole).any(axis=1)
    found = zip(map(tuple, weights[is_useful].tolist()), totals[is_useful].tolist(), strict=True)
    for row, total in dict.fromkeys(found):
        left = tuple(compress(range(len(row)), row))
        if len(left) <= _MOST_UNEVEN_CELLS or (min(row) == 0 and network.all_differ(left)):
            network.add_equation(Equation.of([(cell, row[cell]) for cell in left], total))

"""A puzzle's constraints as the arrays that `deductions` reads.

The variables are the cells, and then one for each cage. Here a cage is any cells that differ and have a known
sum. Its variable says which set of digits they hold.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import islice
from operator import or_
from typing import NamedTuple

import numpy as np

from puzzlelab.families.sudoku.rules import Sudoku
from puzzlelab.families.sudoku.search.network import Equation, Network, add_implied, mask_of, members
from puzzlelab.families.sudoku.search.plain import Cells, Layout, houses_of, layout_of
from puzzlelab.families.sudoku.search.stepwise import ragged
from puzzlelab.kernels.kernel import Array

GROUP, CAGE, EQUATION, CHOICE, SHORT_RUN, SKYLINE = range(6)
"""The kinds of propagator."""
KIND, FIRST, END, DATA, DATA_END, TALLY = range(6)
"""A propagator's row: its kind; where it begins and ends in `scopes`, and in `data`; its tally's number."""
PILES = 62

_MOST_VALUES = 62
_MOST_COMBINATIONS = 1000

DigitSets = tuple[tuple[int, ...], ...]
"""For each value of a cage's variable, the sets of digits that it stands for."""


class Tables(NamedTuple):
    size: int
    variables: int
    words: int
    """How many words of 64 bits a set of cells takes."""
    start: Array
    """The state before any clue. `deductions` describes its parts, and the next five say where they begin."""
    seen: int
    places: int
    tallies: int
    changed: int
    pending: int
    houses: Array
    """A row of cells for each house."""
    peers: Array
    """A set of cells for each cell."""
    watchers: Array
    """A set of propagators for each variable."""
    relations: Array
    """`ragged`: for each cell, pairs of another cell and where in `data` the table of its partners begins."""
    propagators: Array
    """A row for each, in order of kind."""
    scopes: Array
    cages: Array
    """For each cell, the set of cages that it is in."""
    having: Array
    """For each cage and digit, the values that may have the digit."""
    areas: Array
    """The cells of each propagator, as a set."""
    data: Array


def tables_of(puzzle: Sudoku, check: Callable[[], None]) -> Tables:
    """The clues are left out. `check` may raise to stop the work."""
    if not puzzle.cages and not puzzle.rules:
        return _shared_tables(layout_of(puzzle))
    network = _network_of(layout_of(puzzle))
    for cage in puzzle.cages:
        network.distinct(cage.cells)
        network.balance(cage.cells, excess=cage.sum)
    for rule in puzzle.rules:
        check()
        rule.propagate(network)
    return _Builder(network, check).tables()


@lru_cache(maxsize=4)
def _shared_tables(layout: Layout) -> Tables:
    return _Builder(_network_of(layout), lambda: None).tables()


def _network_of(layout: Layout) -> Network:
    network = Network(layout.size)
    for house in houses_of(layout):
        network.distinct(house)
    return network


class _Builder:
    def __init__(self, network: Network, check: Callable[[], None]) -> None:
        add_implied(network)
        self._network, self._size = network, network.size
        self._domains = list(network.candidates)
        self._data: list[int] = []
        self._stored: dict[object, int] = {}
        self._propagators: list[tuple[int, Cells, int, int]] = []
        self._cages_of = [0] * network.size**2
        self._having: list[list[int]] = []
        self._groups = list(map(mask_of, network.groups))
        self._summed: set[Cells] = set()

        for equation in network.equations:
            check()
            self._add_equation(equation)
        # A cage or a choice does all that a group of the same cells would.
        covered = self._summed | {tuple(sorted(cells)) for cells, _ in network.choices}
        for group in network.groups:
            if len(group) == self._size or group not in covered:
                self._add(GROUP, group)
        for cells, patterns in network.choices:
            count = len(cells)
            runs = [((1 << count) - 1 << low,) * count for low in range(self._size - count + 1)]
            if count in (2, 3) and patterns == runs and network.all_differ(cells):
                self._add(SHORT_RUN, cells)
                continue
            self._add(CHOICE, cells, [network.all_differ(cells), *(m for row in patterns for m in row)])
        for cells, count in network.skylines:
            self._add(SKYLINE, cells, [count])

    def _add(self, kind: int, scope: Cells, data: Sequence[int] = ()) -> None:
        start = self._store(tuple(data))
        self._propagators.append((kind, scope, start, start + len(data)))

    def _store(self, data: tuple[int, ...]) -> int:
        if data not in self._stored:
            self._stored[data] = len(self._data)
            self._data += data
        return self._stored[data]

    def _add_equation(self, equation: Equation) -> None:
        cells, total = tuple(cell for cell, _ in equation.terms), equation.total
        is_cage = all(weight == 1 for _, weight in equation.terms) and self._network.all_differ(cells)
        if is_cage and (sets := _sets_with_sum(len(cells), total, self._size)) is not None:
            self._domains.append((1 << len(sets)) - 1)
            self._summed.add(cells)
            for cell in cells:
                self._cages_of[cell] |= 1 << len(self._having)
            unions = [reduce(or_, each) for each in sets]
            self._having.append(
                [mask_of(v for v, u in enumerate(unions) if u >> d & 1) for d in range(self._size)]
            )
            self._add(CAGE, (*cells, len(self._domains) - 1), _flattened(sets))
            return
        scope, weights, lengths = list[int](), list[int](), []
        for weight in dict.fromkeys(weight for _, weight in equation.terms):
            for part in self._parts(mask_of(cell for cell, own in equation.terms if own == weight)):
                scope += part
                weights += [weight] * len(part)
                lengths.append(len(part))
        self._add(EQUATION, tuple(scope), [total - sum(weights), *weights, *lengths])

    def _parts(self, area: int) -> Iterator[Cells]:
        """Split the cells into few sets of peers, greedily."""
        peers = self._network.peers
        while area:
            part = max(map(area.__and__, self._groups), key=int.bit_count) if area & area - 1 else area
            for cell in members(area & ~part):
                if peers[cell] & part == part:
                    part |= 1 << cell
            yield tuple(members(part))
            area -= part

    def tables(self) -> Tables:
        network, size, domains = self._network, self._size, self._domains
        cells, words = size * size, _words(size * size)
        relations: list[list[int]] = [[] for _ in range(cells)]
        for (first, second), table in network.relations.items():
            relations[first] += second, self._store(tuple(table))
        rows, scopes, watchers = [], list[int](), [0] * len(domains)
        recalled = list[int]()
        ordered = sorted(self._propagators, key=lambda each: (each[0], len(each[1])))
        for number, (kind, scope, start, end) in enumerate(ordered):
            rows.append((kind, len(scopes), len(scopes) + len(scope), start, end, len(recalled)))
            if kind in (GROUP, CHOICE):
                patterns = (end - start - 1) // len(scope) if kind == CHOICE else 0
                recalled.append((1 << min(patterns, PILES)) - 1)
            scopes += scope
            for variable in scope:
                watchers[variable] |= 1 << number
        parts = [
            np.array(domains, np.int64),
            np.full(cells, (1 << size) - 1, np.int64),
            _bitsets([(1 << cells) - 1] * size, words).ravel(),
            np.array(recalled, np.int64),
            _bitsets([(1 << len(domains)) - 1], _words(len(domains))).ravel(),
            np.zeros(_words(len(rows)), np.int64),
        ]
        seen, places, tallies, changed, pending, _ = np.cumsum([len(part) for part in parts]).tolist()
        return Tables(
            size,
            len(domains),
            words,
            np.concatenate(parts),
            seen,
            places,
            tallies,
            changed,
            pending,
            np.array([group for group in network.groups if len(group) == size], np.uint32),
            _bitsets(network.peers, words),
            _bitsets(watchers, _words(len(rows))),
            ragged(relations),
            np.array(rows, np.int64),
            np.array(scopes, np.uint32),
            _bitsets(self._cages_of, _words(len(self._having))),
            np.array(self._having, np.int64).reshape(-1, size),
            _bitsets([mask_of(v for v in scope if v < cells) for _, scope, _, _ in ordered], words),
            np.array(self._data, np.int64),
        )


def _words(bits: int) -> int:
    return -(-bits // 64)


def _bitsets(masks: Sequence[int], words: int) -> Array:
    packed = b"".join(mask.to_bytes(8 * words, "little") for mask in masks)
    return np.frombuffer(packed, "<i8").astype(np.int64).reshape(len(masks), words)


@lru_cache(maxsize=1024)
def _flattened(sets: DigitSets) -> list[int]:
    return list(ragged(sets).tolist())


@lru_cache(maxsize=1024)
def _sets_with_sum(cells: int, total: int, size: int) -> DigitSets | None:
    """None if there are too many to list. If they outnumber a variable's values, each value has several."""
    found = tuple(islice(_combinations(cells, total, size), _MOST_COMBINATIONS + 1))
    if len(found) > _MOST_COMBINATIONS:
        return None
    each = len(found) // _MOST_VALUES + 1
    return tuple(found[start : start + each] for start in range(0, len(found), each))


def _combinations(cells: int, total: int, largest: int) -> Iterator[int]:
    """Each set of so many digits, none above `largest`, that makes the total."""
    if cells == total == 0:
        yield 0
    elif 0 < cells <= largest and cells * (cells + 1) <= 2 * total <= cells * (2 * largest - cells + 1):
        yield from _combinations(cells, total, largest - 1)
        yield from (
            rest | 1 << largest - 1 for rest in _combinations(cells - 1, total - largest, largest - 1)
        )

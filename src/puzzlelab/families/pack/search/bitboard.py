"""The default search for pieces that are mostly different. `nodes` counts the placements made."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from puzzlelab.core.monitor import Monitor
from puzzlelab.families.pack.rules import Pack, Packing
from puzzlelab.families.pack.search.bitboard_kernel import (
    BLOCKED,
    CHUNK_BITS,
    CHUNKS_A_WORD,
    FLOOR,
    LEVEL,
    WEIGHT_SHIFT,
    WINDOW_BITS,
    Stacks,
    Tables,
    search,
)
from puzzlelab.families.pack.search.budget import Budget, BudgetedSearch, Counter
from puzzlelab.families.pack.search.layout import Layout, Symmetry
from puzzlelab.families.pack.search.turning import smallest_part, too_big_for_bitboards
from puzzlelab.kernels.kernel import Array

# The tables that `bitboard_kernel` reads, and the cases into which symmetry splits a count.

_MOST_CASES = 200
_DIRECTIONS = 3
"""The kernel looks for holes along so many. Balls touch along more, so their holes go unseen."""
_BITS = np.uint64(1) << np.arange(64, dtype=np.uint64)


@dataclass(frozen=True)
class Case:
    """A share of the solutions, each of which counts `weight` times the weight in its stock."""

    tables: Tables
    root: Array
    """The first state, as a list of one seed."""
    weight: int


class TableMaker:
    def __init__(self, layout: Layout, budget: Budget) -> None:
        self._layout, self._budget = layout, budget
        counters, floors = self._lay_counters()
        self._stock = sum(counter.reading(0) for counter in counters.values())
        units = [counters[kind].unit if kind in counters else 0 for kind in range(layout.gap + 1)]
        if pieces := counters.get(-1):
            units = [unit + pieces.unit for unit in units[:-1]] + units[-1:]
        self._units = units
        self._fits = layout.fits & (np.array(budget.most)[layout.kinds] > 0)
        shapes = np.bitwise_or.reduce(_BITS[layout.offsets], axis=1)
        tops = [counters[kind].top if kind in counters else 0 for kind in range(layout.gap + 1)]
        exhausted = np.array(tops, np.uint64)[layout.kinds]
        gaps, joins = counters.get(layout.gap), self._joins()
        self._tables = Tables(
            shapes=shapes,
            costs=np.tile(np.array(units, np.uint64)[layout.kinds], (layout.volume, 1)),
            on_board=self._on_board(self._fits),
            allowed=_allowed(shapes >> 1, exhausted),
            views=self._views(joins),
            strides=tuple(np.uint64(min(stride, WINDOW_BITS)) for stride, _ in joins[:_DIRECTIONS]),
            gap_mask=np.uint64(gaps.mask if gaps else 0),
            gap_top=np.uint64(gaps.top if gaps else 0),
            floors=np.array(floors, np.uint64).reshape(-1, 2),
            wide_window=bool(shapes.max(initial=0) >> 2 * CHUNK_BITS + 1),
            wide_stock=bool(max(tops) >> 2 * CHUNK_BITS),
        )
        self._images: dict[tuple[int, int], Array] = {}

    def whole(self) -> Case:
        """Every solution once, with no use of symmetry."""
        return self._case(self._tables, None, 1)

    def cases(self) -> list[Case]:
        """Put the single piece with the fewest placements down first, at one placement of each orbit.

        The one nearest the start of the sweep is taken, since the piece prunes only once the sweep meets it.
        """
        layout, budget = self._layout, self._budget
        counts = np.bincount(layout.placed_kinds, minlength=layout.gap).tolist()
        singles = [kind for kind in range(layout.gap) if budget.least[kind] == budget.most[kind] == 1]
        singles = [kind for kind in singles if kind not in layout.placed_kinds[layout.given]]
        singles.sort(key=counts.__getitem__)
        if not singles:
            return [self.whole()]
        pivot, group = singles[0], self._keeping(singles[0], layout.symmetries)
        if counts[pivot] > (_MOST_CASES * len(group) if len(group) > 1 else min(layout.area, _MOST_CASES)):
            return [self._case(self._one_of_each_orbit(singles, layout.symmetries), None, 1)]
        placements, images = self._orbits(pivot, group)
        cases = []
        for at in np.flatnonzero(images.min(axis=0) == placements):
            stabiliser = [
                each for each, image in zip(group, images[:, at], strict=True) if image == placements[at]
            ]
            tables = self._one_of_each_orbit(singles[1:], stabiliser)
            cases.append(self._case(tables, placements[at], len(group) // len(stabiliser)))
        return cases

    def _one_of_each_orbit(self, singles: list[int], group: list[Symmetry]) -> Tables:
        """Break what symmetry is left: a second piece keeps one placement an orbit, weighted by its size.

        It is the piece with the most placements, and it keeps the latest, which thins the tree near its root.
        """
        if len(group) == 1 or not singles:
            return self._tables
        kind = max(reversed(singles), key=lambda kind: len(self._keeping(kind, group)))
        placements, images = self._orbits(kind, self._keeping(kind, group))
        where = self._layout.anchors[placements], self._layout.orientations[placements]
        fits, costs = self._fits.copy(), self._tables.costs.copy()
        fits[where] = images.max(axis=0) == placements
        orbit_sizes = len(images) // (images == placements).sum(axis=0)
        costs[where] += (orbit_sizes - 1).astype(np.uint64) << WEIGHT_SHIFT
        return self._tables._replace(on_board=self._on_board(fits), costs=costs)

    @staticmethod
    def _keeping(kind: int, group: list[Symmetry]) -> list[Symmetry]:
        return [symmetry for symmetry in group if symmetry.kinds[kind] == kind]

    def _orbits(self, kind: int, group: list[Symmetry]) -> tuple[Array, Array]:
        """A kind's placements, and a row of their images for each symmetry."""
        placements = np.flatnonzero(self._layout.placed_kinds == kind)
        for symmetry in group:
            if (kind, id(symmetry)) not in self._images:
                self._images[kind, id(symmetry)] = self._layout.images(symmetry, placements)
        return placements, np.array([self._images[kind, id(symmetry)] for symmetry in group])

    def _case(self, tables: Tables, pivot: int | None, weight: int) -> Case:
        layout, stock = self._layout, self._stock
        filled = np.append(layout.numbers < 0, False)
        for placement in layout.given + ([] if pivot is None else [pivot]):
            filled[layout.covered[placement]] = True
            filled[-1] = False  # the position past the end stays open, and ends the sweep
            stock += self._units[layout.placed_kinds[placement]]
        views = tables.views.copy()
        views[:, BLOCKED] = _windows(filled[:-1])
        first = int(filled.argmin())
        root = np.array([[int(views[first, BLOCKED]), stock, first]], np.uint64)
        return Case(tables._replace(views=views), root, weight)

    def _lay_counters(self) -> tuple[dict[int, Counter], list[tuple[int, int]]]:
        """Counters by kind, with the gaps first and the number of pieces as kind -1; and their floors."""
        layout, budget = self._layout, self._budget
        needs = {layout.gap: (0, budget.most[-1])}
        for kind, piece in enumerate(layout.puzzle.stock):
            if piece.is_limited_within(layout.area):
                needs[kind] = budget.least[kind], budget.most[kind]
        needs[-1] = budget.wanted, layout.area if budget.wanted else 0
        counters, floors, shift = {}, [], 0
        for kind, (least, most) in needs.items():
            if most:
                counters[kind] = counter = Counter(shift, most)
                floors += [(counter.mask, counter.reading(least))] if least else []
                shift += counter.width
        return counters, floors

    def _on_board(self, fits: Array) -> Array:
        return np.ascontiguousarray(_packed(np.vstack((fits, np.zeros_like(fits[:1])))).T)

    def _joins(self) -> list[tuple[int, Array]]:
        """Each distance from a position to a later one that it touches, with the positions that have it."""
        layout, lattice = self._layout, self._layout.puzzle.geometry
        joins: dict[int, Array] = {}
        for site, steps in enumerate(lattice.steps):
            for step in steps:
                reached, stride = layout.points + step, int(step @ layout.strides)
                has_next = ((reached >= 0) & (reached < layout.sides)).all(axis=1) & (layout.sites == site)
                if stride > 0 and has_next.any():
                    joins[stride] = joins.get(stride, False) | has_next
        unused = [(1, np.zeros(layout.volume, bool))] * (_DIRECTIONS - len(joins))
        return [*joins.items(), *unused]

    def _views(self, joins: list[tuple[int, Array]]) -> Array:
        layout = self._layout
        joined = [_windows(has_next) for _, has_next in joins]
        enclosed = _windows(layout.numbers >= 0)
        for has_next, (stride, _) in zip(joined, joins, strict=True):
            enclosed &= ~has_next | (1 << max(0, WINDOW_BITS - stride)) - 1
        smallest = min(smallest_part(piece.cells, layout.puzzle.geometry) for piece in layout.puzzle.stock)
        nothing = np.zeros_like(enclosed)
        holes = [enclosed if smallest > hole and len(joins) == _DIRECTIONS else nothing for hole in (1, 2)]
        return np.column_stack((nothing, *holes, *joined[:_DIRECTIONS]))


def _windows(marks: Array) -> Array:
    """For each position, and the one past the end, the marks from there on as the bits of a word."""
    padded = np.append(marks, np.zeros(WINDOW_BITS, bool))
    return _packed(sliding_window_view(padded, WINDOW_BITS))[:, 0]


def _packed(marks: Array) -> Array:
    """Rows of Booleans as rows of 64-bit words."""
    padded = np.zeros((len(marks), max(1, -(-marks.shape[1] // 64)) * 64), bool)
    padded[:, : marks.shape[1]] = marks
    return np.packbits(padded, axis=1, bitorder="little").view("<u8").astype(np.uint64)


def _allowed(shapes: Array, exhausted: Array) -> Array:
    """An orientation is ruled out by a bit of the window that it covers, or by its kind's top bit."""
    bits = _BITS[: CHUNKS_A_WORD * CHUNK_BITS, None]
    spared = _packed(np.vstack((shapes & bits == 0, exhausted & bits == 0))).T
    spared = spared.reshape(len(spared), 2 * CHUNKS_A_WORD, CHUNK_BITS, 1)
    table = np.empty((len(spared), 2 * CHUNKS_A_WORD, 1 << CHUNK_BITS), np.uint64)
    table[:, :, 0] = ~np.uint64(0)
    for bit in range(CHUNK_BITS):
        table[:, :, 1 << bit : 2 << bit] = table[:, :, : 1 << bit] & spared[:, :, bit]
    return table.reshape(len(table), -1)


# The search

Part = tuple[int, int, int]
"""A case, and which share it is of how many."""

_SYMMETRIC: Part = (-1, 0, 1)
"""The part that counts symmetric packings, for the classes alone."""

_BATCH = 128
_SAMPLE = 48
_NODES_OF_A_QUICK_COUNT = 5_000_000
_FEWEST_NODES_A_PART = 300_000
_MOST_PARTS = 2_000
_SEEDS_A_PART = 100
_NO_ROOM = np.empty((0, 3), np.uint64)


class _Run:
    """One search below some seeds."""

    def __init__(self, case: Case, seeds: Array, depth: int, batch: int, monitor: Monitor) -> None:
        self._tables, self._seeds, self._batch, self._monitor = case.tables, seeds, batch, monitor
        levels, room = depth + 2, batch * (len(case.tables.allowed) + 1)
        self.stacks = Stacks(
            tasks=np.empty((levels, room, 4), np.uint64),
            sizes=np.zeros(levels, np.int64),
            fresh=np.empty((batch, 3), np.uint64),
            trail=np.empty((levels, 2), np.int64),
            cursor=np.zeros(2, np.int64),
        )
        self.stacks.sizes[0] = len(seeds)

    def rounds(self, children: Array = _NO_ROOM) -> Iterator[tuple[int, int, int]]:
        while self.stacks.cursor[FLOOR] < len(self.stacks.sizes):
            self._monitor.check()
            yield search(self._tables, self._seeds, self.stacks, self._batch, children)


class Bitboard(BudgetedSearch):
    def __init__(self, puzzle: Pack, monitor: Monitor) -> None:
        super().__init__(puzzle, monitor)
        self._cases: dict[int | None, list[Case]] = {}
        self._seeds: dict[tuple[int | None, int, int], Array] = {}
        area = len(puzzle.cells)
        self._depth = area if puzzle.allows_gaps else area // min(piece.size for piece in puzzle.stock)
        self._room = np.empty((1 << 15, 3), np.uint64)

    @classmethod
    def refusal(cls, puzzle: Pack) -> str | None:
        return too_big_for_bitboards(puzzle)

    def solutions(self, best: int | None) -> Iterator[Packing]:
        if not (budget := Budget.of(self.puzzle, best)):
            return
        layout, case = self.layout, self._maker(budget).whole()
        placement_at = layout.fits.cumsum().reshape(layout.fits.shape) - 1
        run = _Run(case, case.root, self._depth, 1, self.monitor)
        for found, nodes, _ in run.rounds():
            self.monitor.nodes += nodes
            if found:
                positions, orientations = run.stacks.trail[1 : run.stacks.cursor[LEVEL]].T
                yield layout.packing([*layout.given, *placement_at[positions, orientations].tolist()])

    def parts(self, best: int | None) -> list[Part | None]:
        """Each case gets shares in proportion to its estimated work."""
        works = [self._estimate(case) for case in self._cases_for(best)]
        if sum(works) < _NODES_OF_A_QUICK_COUNT:
            return [None]
        work_a_part = max(_FEWEST_NODES_A_PART, sum(works) // _MOST_PARTS)
        shares = [work // work_a_part + 1 for work in works]
        return [_SYMMETRIC, *((case, at, many) for case, many in enumerate(shares) for at in range(many))]

    def count(self, best: int | None, part: Part | None) -> None:
        cases = self._cases_for(best)
        if part is None:
            for case in cases:
                self._count_below(case, case.root)
        elif part[0] >= 0:
            index, share, shares = part
            self._count_below(cases[index], self._seeds_for(best, index, shares)[share::shares].copy())
        if (
            self.monitor.wants_classes
            and (part is None or part[0] < 0)
            and (budget := Budget.of(self.puzzle, best))
        ):
            from puzzlelab.families.pack.search.frontier import symmetric_classes

            self.monitor.add(0, symmetric_classes(self.layout, self.class_symmetries, budget, self.monitor))

    def _maker(self, budget: Budget) -> TableMaker:
        self.monitor.reserve(40 * self.layout.fits.size)
        return TableMaker(self.layout, budget)

    def _cases_for(self, best: int | None) -> list[Case]:
        if best not in self._cases:
            budget = Budget.of(self.puzzle, best)
            self._cases[best] = self._maker(budget).cases() if budget else []
        return self._cases[best]

    def _count_below(self, case: Case, seeds: Array) -> None:
        monitor = self.monitor
        for found, nodes, _ in _Run(case, seeds, self._depth, _BATCH, monitor).rounds():
            monitor.nodes += nodes
            solutions = found * case.weight
            monitor.add(
                solutions, Fraction(solutions, len(self.class_symmetries)) if monitor.wants_classes else 0
            )

    def _children(self, case: Case, states: Array) -> tuple[Array, int]:
        """The states one placement on, with complete ones as they are; and the placements made."""
        children, placements = [], 0
        for _, nodes, collected in _Run(case, states, 1, _BATCH, self.monitor).rounds(self._room):
            children.append(self._room[:collected].copy())
            placements += nodes
        return np.concatenate(children), placements

    def _estimate(self, case: Case) -> int:
        """The size of the tree, from an even sample of each level that stands for the whole of it."""
        states, population, work = case.root, 1, 0
        while len(states) and work < 1 << 60:
            children, nodes = self._children(case, states)
            if not nodes:
                break
            work += nodes * population // len(states)
            population = population * len(children) // len(states)
            states = children[:: len(children) // _SAMPLE + 1].copy()
        return work

    def _seeds_for(self, best: int | None, index: int, shares: int) -> Array:
        """So many states of one level that every share's part of them is about as much work."""
        if (best, index, shares) not in self._seeds:
            case = self._cases_for(best)[index]
            seeds, nodes = case.root, 1
            while nodes and shares > 1 and len(seeds) < _SEEDS_A_PART * shares:
                seeds, nodes = self._children(case, seeds)
            self._seeds[best, index, shares] = seeds
        return self._seeds[best, index, shares]

"""Branch on the cell or piece that has the fewest placements left, on a board of any size.

An *item* is a position or a kind. A placement is *live* until it overlaps one on the board or its kind runs
out. `nodes` counts the pieces and gaps put down.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count, islice, product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.families.pack.keys import write_pieces
from puzzlelab.families.pack.rules import Pack, Packing
from puzzlelab.families.pack.search.budget import Budget, most_pieces
from puzzlelab.families.pack.search.fewest_bitsets import BitsetWalk, suits_bitsets
from puzzlelab.families.pack.search.fewest_counts import CountingWalk
from puzzlelab.families.pack.search.layout import Layout
from puzzlelab.families.pack.search.stepping import (
    NO_CEILING,
    Path,
    PathWalk,
    SteppingSearch,
)
from puzzlelab.families.pack.shapes import extent
from puzzlelab.kernels.kernel import Array

_MOST_REPEATS = 1_000
"""The packings made from blocks are remembered, so that the search does not list them again."""


class Pin(NamedTuple):
    item: int
    """A position; or a kind, numbered after the positions and one item of padding."""
    placement: int
    weight: int


def _branching(
    layout: Layout, budget: Budget, order: Array, start: Path, ceiling: int
) -> BitsetWalk | CountingWalk:
    """Two kernels walk the same tree, so a part in a checkpoint means the same to either."""
    return (BitsetWalk if suits_bitsets(layout) else CountingWalk)(layout, budget, order, start, ceiling)


class Fewest(SteppingSearch):
    def __init__(self, puzzle: Pack, monitor: Monitor) -> None:
        super().__init__(puzzle, monitor)
        self._pin: Pin | None = None
        self._walks: dict[tuple[int, Pin | None], BitsetWalk | CountingWalk] = {}
        """Only the latest is kept: parts come in runs that share a pin."""

    @property
    def weight(self) -> int:
        return self._pin.weight if self._pin else 1

    def walk(self, budget: Budget, start: Path = (), ceiling: int = NO_CEILING) -> PathWalk:
        """A count has many small parts, so a walk that has ended serves again for the next."""
        pin, walk = self._pin, self._walks.get((budget.wanted, self._pin))
        if walk and walk.is_done:
            walk.begin(start, ceiling)
            return walk
        order = self._order(budget, 0)
        if pin:
            order = order[(order == pin.placement) | (self.layout.items(order) != pin.item).all(axis=1)]
        walk = _branching(self.layout, budget, order, start, ceiling)
        self._walks = {(budget.wanted, pin): walk}
        return walk

    def parts(self, best: int | None) -> list[Any]:
        """A part is a path, or where there is symmetry a pin and a path."""
        budget = Budget.of(self.puzzle, best)
        if not budget or not (pins := _pins_for(self.layout, budget)):
            return super().parts(best)
        parts = []
        for pin in pins:
            with self._pinned(pin):
                parts += [(tuple(pin), path) for path in self.split(budget, len(pins))]
        return parts

    def count(self, best: int | None, part: Any) -> None:
        if part and isinstance(part[0], tuple):
            with self._pinned(Pin(*part[0])):
                super().count(best, part[1])
        else:
            super().count(best, part)

    @contextmanager
    def _pinned(self, pin: Pin) -> Iterator[None]:
        self._pin = pin
        try:
            yield
        finally:
            self._pin = None

    def solutions(self, best: int | None) -> Iterator[Packing]:
        """An early mistake can cost a search hours, so it starts again in another order until one succeeds.

        That one is then run to its end. Patience grows, so a puzzle with no solution is refuted in time.
        Between attempts, it looks for a block to repeat.
        """
        if not (budget := Budget.of(self.puzzle, best)):
            return
        listed: set[Packing] = set()
        blocks: list[Fewest] = []
        untried = (Fewest(block, self.monitor) for block in _blocks_of(self.puzzle, self.monitor))
        patience = 2_000 + 4 * self.layout.area
        for attempt in count():
            walk = self._attempt(budget, attempt)
            for first in self._found_within(walk, patience):
                packings = map(self.layout.packing, chain([first], walk.listed(self.monitor)))
                yield from (packing for packing in packings if packing not in listed)
            if walk.is_done or (attempt == 0 and sum(budget.least) > most_pieces(self.layout, self.monitor)):
                return
            if not listed:
                for packing in islice(self._from_blocks(blocks, untried, attempt, patience), _MOST_REPEATS):
                    listed.add(packing)
                    yield packing
            patience += patience // 3

    def path_with(self, budget: Budget, placement: int, banned: Array, shunned: Array) -> Path | None:
        """Some packing that holds the placement and no banned one. Those that are shunned are tried last."""
        layout = self.layout
        is_own = np.isin(np.arange(layout.volume + 1), layout.covered[placement])
        is_own[-1] = False
        is_usable = ~(banned | is_own[layout.covered].any(axis=1))
        is_usable[placement] = budget.most[layout.placed_kinds[placement]] > 0
        patience = 2_000 + 4 * layout.area
        for attempt in count():
            order = self._order(budget, attempt)
            order = order[is_usable[order]]
            if not attempt:
                order = order[np.argsort(shunned[order], kind="stable")]
            walk = _branching(layout, budget, order, (), NO_CEILING)
            for path in self._found_within(walk, patience):
                return path
            if walk.is_done:
                break
            patience *= 2
        return None

    def _from_blocks(
        self, blocks: list["Fewest"], untried: Iterator["Fewest"], attempt: int, patience: int
    ) -> Iterator[Packing]:
        """Each block that is still open gets half the patience of the one before. Refuted ones drop out."""
        for block in chain(blocks.copy(), untried):
            if block not in blocks:
                blocks.append(block)
            budget = Budget.of(block.puzzle, None)
            walk = budget and block._attempt(budget, attempt)
            if walk and (paths := list(islice(block._found_within(walk, patience), 2))):
                return _repeated(self.puzzle, block.puzzle, list(map(block.layout.packing, paths)))
            if not walk or walk.is_done:
                blocks.remove(block)
            elif (patience := patience // 2) < self.layout.area:
                break
        return iter(())

    def _attempt(self, budget: Budget, attempt: int) -> PathWalk:
        return _branching(self.layout, budget, self._order(budget, attempt), (), NO_CEILING)

    def _found_within(self, walk: PathWalk, patience: int) -> Iterator[Path]:
        while not walk.is_done and walk.nodes < patience:
            if walk.step(self.monitor, 1):
                yield from walk.just_found(1)

    def _order(self, budget: Budget, attempt: int) -> Array:
        """Required pieces first and gaps last; large pieces early, unless the goal is many pieces.

        Pieces with few placements are awkward, so they come before the handy ones that can end a packing.
        """
        layout = self.layout
        placements = np.flatnonzero(np.array(budget.most)[layout.placed_kinds])
        self.monitor.reserve(32 * layout.covered.size)
        kinds = layout.placed_kinds[placements]
        handiness = np.bincount(kinds)[kinds]
        if attempt:
            random = np.random.default_rng(attempt)
            handiness = (
                handiness * random.uniform(1, 2, layout.gap + 1)[kinds] * random.uniform(1, 2, len(kinds))
            )
        sizes = layout.kind_sizes[kinds] * (1 if self.puzzle.most else -1)
        is_optional = np.array(budget.least)[kinds] == 0
        return placements[np.lexsort((handiness, sizes, is_optional, kinds == layout.gap))]


# Symmetry for a count of any pieces: one cell or piece is pinned to one placement of each orbit.
#
# Every packing holds just one placement of a cell, and just one of a piece with a single copy. A symmetry
# that keeps that item maps the packings with one of its placements one to one onto those with the image.


def _pins_for(layout: Layout, budget: Budget) -> list[Pin]:
    """Pins whose weighted counts add up to the whole; or none, where symmetry saves nothing."""
    first_kind, items = layout.volume + 1, layout.items(np.arange(len(layout.anchors)))
    moved = np.array([np.append(each.positions, first_kind + each.kinds) for each in layout.symmetries])
    keeps = moved == np.arange(moved.shape[1])
    choices = np.bincount(items.ravel(), minlength=moved.shape[1])
    is_single = [least == most == 1 for least, most in zip(budget.least, budget.most, strict=True)]
    usable = np.append(layout.numbers >= 0, [False, *is_single]) & (choices > 1) & (keeps.sum(axis=0) > 1)
    if not usable.any():
        return []
    # Few orbits are best. But the centre of a cube, which 48 symmetries keep, is worth more than a corner.
    item = int(np.where(usable, choices**2 / keeps.sum(axis=0) ** 3, np.inf).argmin())
    placements = np.flatnonzero((items == item).any(axis=1))
    group = [each for each, kept in zip(layout.symmetries, keeps[:, item], strict=True) if kept]
    firsts = np.min([layout.images(symmetry, placements) for symmetry in group], axis=0)
    orbits = zip(*np.unique(firsts, return_counts=True), strict=True)
    pins = [Pin(item, int(first), int(size)) for first, size in orbits]
    return pins if len(pins) < len(placements) else []


# A large box is often filled soonest with copies of a small one.


def _blocks_of(puzzle: Pack, monitor: Monitor) -> Iterator[Pack]:
    """The boxes that divide the board, smallest first, each with its even share of the pieces."""
    sides, area = extent(puzzle.cells), len(puzzle.cells)
    if prod(sides) != area or puzzle.most or puzzle.features():
        return
    divisors = [[part for part in range(1, side + 1) if side % part == 0] for side in sides]
    for box in sorted(product(*divisors), key=prod)[:-1]:
        monitor.check()
        many = area // prod(box)
        shares = [replace(p, least=-(-p.least // many), most=p.most and p.most // many) for p in puzzle.stock]
        placeable = [piece for piece in shares if piece.most != 0]
        if placeable and all(piece.most is None or piece.least <= piece.most for piece in shares):
            flips = puzzle.flips or not puzzle.is_flat  # a solid has room to turn a flat block's pieces over
            block = puzzle.with_keys(board=box, pieces=write_pieces(placeable), flips=flips)
            if not block.obstacle():
                yield block


def _repeated(puzzle: Pack, block: Pack, packings: Sequence[Packing]) -> Iterator[Packing]:
    """Each way to fill every block of the board with one of these packings."""
    sides, box = extent(puzzle.cells), [int(side) for side in block.board.split("x")]
    split = [size for side, part in zip(sides, box, strict=True) for size in (side // part, part)]
    numbers = (
        np.arange(prod(sides)).reshape(split).transpose(0, 2, 4, 1, 3, 5).reshape(-1, prod(box)).tolist()
    )
    for chosen in product(packings, repeat=len(numbers)):
        filled = zip(numbers, chosen, strict=True)
        yield tuple(
            sorted(tuple(own[cell] for cell in cells) for own, packing in filled for cells in packing)
        )

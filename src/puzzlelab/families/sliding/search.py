"""IDA* with additive pattern databases, after Korf and Felner, 2002.

The tiles are split into three groups. A table for each group has the fewest moves of its own tiles that bring
them home, so the three add up to a lower bound. On a square, the position mirrored in the diagonal is as far
from home, and gives a second bound from the same tables.

A position is one word with four bits for each tile's place. A group's bits are then its index in its table.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, count
from typing import Any

import numpy as np

from puzzlelab import CompiledSearch, cached_table, helper, kernel
from puzzlelab.families.sliding.rules import GAP, Sliding, Tiles

_UNSEEN = 255
_NODES_A_CALL = 2_000_000
_FOUND, _PAUSED, _EXHAUSTED = range(3)
_PLACES, _MIRRORED, _BOARD, _GAP, _TRIED, _TILE = range(6)
"""The columns of the stack. `_BOARD` has four bits for each place's tile."""


class Patterns(CompiledSearch[Sliding, Tiles]):
    handles = frozenset({"finish"})
    _begun: Iterator[Tiles] | None = None
    """The pass that proved the optimum, for the first listing to go on with."""

    @classmethod
    def refusal(cls, puzzle: Sliding) -> str | None:
        return "its tables are for boards of up to 16 places" if len(puzzle.start) > 16 else None

    def optimum(self) -> int | None:
        if self.puzzle.obstacle():
            return None
        for limit in count(self.puzzle.lower_bound(self.puzzle.start), 2):
            self.monitor.note = f"no solution has fewer than {limit} moves"
            if (first := next(others := self._within(limit), None)) is not None:
                self._begun, self.monitor.note = chain([first], others), None
                break
        return limit

    def solutions(self, best: int | None) -> Iterator[Tiles]:
        best = self.optimum() if best is None else best
        begun, self._begun = self._begun, None
        return iter(()) if best is None else begun or self._within(best)

    @cached_property
    def _layout(self) -> "_Layout":
        return _Layout(self.puzzle, self.monitor)

    def _within(self, limit: int) -> Iterator[Tiles]:
        if limit == 0:
            yield from [()] * self.puzzle.is_solved(self.puzzle.start)
            return
        layout = self._layout
        stack, cursor = np.zeros((limit + 2, 6), np.int64), np.array([1, 0], np.int64)
        stack[0, _GAP], stack[1, : _GAP + 1] = -1, layout.root
        while True:
            ending = _descend(stack, cursor, limit, *layout.arguments)
            self.monitor.nodes += int(cursor[1])
            self.monitor.check()
            if ending == _EXHAUSTED:
                return
            if ending == _FOUND:
                yield tuple(layout.tiles[rank] for rank in stack[1 : limit + 1, _TILE])


class _Layout:
    """The board flipped so that the gap ends near the top left, which lets several goals share tables."""

    def __init__(self, puzzle: Sliding, monitor: Any) -> None:
        width, size = puzzle.width, len(puzzle.start)
        grid = np.arange(size).reshape(-1, width)
        row, column = divmod(puzzle.target.index(GAP), width)
        flipped = grid[:: -1 if 2 * row >= len(grid) else 1, :: -1 if 2 * column >= width else 1].ravel()
        start, finish = ([tiles[place] for place in flipped] for tiles in (puzzle.start, puzzle.target))
        gap = finish.index(GAP)

        # Neighbours get in each other's way, so a group is a few columns below the top row.
        homes = [int(place) for place in (*grid[1:].T.ravel(), *grid[0]) if place != gap]
        group = 6 if size > 12 else 4
        self.tiles = [finish[home] for home in homes]
        tables = [
            cached_table(_table, monitor, width, size, gap, tuple(homes[at : at + group]))
            for at in range(0, 3 * group, group)
        ]
        has_mirror = width == len(grid) and gap // width == gap % width
        mirror = (grid.T if has_mirror else grid).ravel().astype(np.int64)
        twin = np.array([homes.index(mirror[home]) for home in homes], np.int64)
        self.arguments: tuple[Any, ...] = (_beside(width, size), mirror, twin, *tables, 4 * group)
        """The last ones of `_descend`."""
        places = [start.index(tile) for tile in self.tiles]
        board = sum(rank << 4 * place for rank, place in enumerate(places))
        self.root = (
            sum(place << 4 * rank for rank, place in enumerate(places)),
            sum(int(mirror[place]) << 4 * int(twin[rank]) for rank, place in enumerate(places)),
            board - (board >> 63 << 64),
            start.index(GAP),
        )


def _beside(width: int, size: int) -> Any:
    """Each place's neighbours, followed by -1."""
    beside = np.full((size, 5), -1, np.int64)
    for place in range(size):
        near = [
            p for p in range(size) if abs(p // width - place // width) + abs(p % width - place % width) == 1
        ]
        beside[place, : len(near)] = near
    return beside


def _table(monitor: Any, width: int, size: int, gap: int, homes: tuple[int, ...]) -> Any:
    """Breadth first from home. For each placing of the group, a mask says where the gap has been."""
    table = np.full(16 ** len(homes), _UNSEEN, np.uint8)
    monitor.reserve(6 * len(table))
    now, then, seen = (np.zeros(len(table), np.uint16) for _ in range(3))
    now[sum(home << 4 * rank for rank, home in enumerate(homes))] = 1 << gap
    for distance in count():
        if not _spread(now, then, seen, table, distance, len(homes), width, size):
            break
        monitor.check()
        now, then = then, now
    return table


@kernel
def _spread(
    now: Any, then: Any, seen: Any, table: Any, distance: int, tiles: int, width: int, size: int
) -> bool:
    has_news, left_edge = False, 0
    for place in range(0, size, width):
        left_edge |= 1 << place
    for index in range(len(now)):
        if now[index] == 0:
            continue
        gaps, now[index] = np.int64(now[index] & ~seen[index]), 0
        if gaps == 0:
            continue
        free = (1 << size) - 1
        for rank in range(tiles):
            free &= ~(1 << (index >> 4 * rank & 15))
        before = np.int64(0)
        while gaps != before:  # the other tiles move for nothing
            before = gaps
            gaps |= free & (gaps << width | gaps >> width | gaps << 1 & ~left_edge | (gaps & ~left_edge) >> 1)
        has_news = True
        seen[index] |= gaps
        table[index] = min(table[index], distance)
        up, down, left, right = gaps << width, gaps >> width, gaps << 1 & ~left_edge, (gaps & ~left_edge) >> 1
        for rank in range(tiles):
            # Without branches, which would be hard to predict: a tile that cannot move adds no gap here.
            place, unit = index >> 4 * rank & 15, 1 << 4 * rank
            for able, step in ((up, -width), (down, width), (left, -1), (right, 1)):
                can = able >> place & 1
                then[index + can * step * unit] |= can << place
    return has_news


@helper
def _bound(places: int, first: Any, second: Any, third: Any, bits: int) -> int:
    mask = (1 << bits) - 1
    a, b, c = np.uint64(places & mask), np.uint64(places >> bits & mask), np.uint64(places >> 2 * bits)
    return np.int64(first[a]) + np.int64(second[b]) + np.int64(third[c])  # type: ignore[return-value]


@kernel
def _descend(
    stack: Any, cursor: Any, limit: int, beside: Any, mirror: Any, twin: Any,
    first: Any, second: Any, third: Any, bits: int,
) -> int:  # fmt: skip
    """Go on from where the stack stands, until a solution, the end, or enough nodes for one call."""
    depth, nodes, ending = cursor[0], 0, _EXHAUSTED
    while depth > 0:
        gap = stack[depth, _GAP]
        place = beside[gap, stack[depth, _TRIED]]
        if place < 0:
            depth -= 1
            if nodes >= _NODES_A_CALL:
                ending = _PAUSED
                break
            continue
        stack[depth, _TRIED] += 1
        if place == stack[depth - 1, _GAP]:
            continue
        nodes += 1
        board = stack[depth, _BOARD]
        rank = board >> 4 * place & 15
        places = stack[depth, _PLACES] ^ (place ^ gap) << 4 * rank
        mirrored = stack[depth, _MIRRORED] ^ (mirror[place] ^ mirror[gap]) << 4 * twin[rank]
        bound = max(_bound(places, first, second, third, bits), _bound(mirrored, first, second, third, bits))
        if depth + bound > limit:
            continue
        stack[depth, _TILE] = rank
        if depth == limit:
            ending = _FOUND
            break
        depth += 1
        stack[depth, _PLACES], stack[depth, _MIRRORED] = places, mirrored
        stack[depth, _BOARD] = board ^ rank << 4 * place ^ rank << 4 * gap
        stack[depth, _GAP], stack[depth, _TRIED] = place, 0
    cursor[0], cursor[1] = depth, nodes
    return ending

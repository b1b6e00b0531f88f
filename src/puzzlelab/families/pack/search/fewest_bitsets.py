"""The tree of `fewest`, walked with bitsets. On a small board that is many times faster than keeping counts.

A *table* has a bit for each placement and a *slot* for each item: first the kinds, then the positions. It is
stored word by word, with all slots of one word side by side, so that one vector instruction counts the live
placements of 16 items. A node holds only its live bits, and so there is nothing to undo.

Deep in the tree few placements are live and few positions open. So once a node's bits are sparse, it copies
those into a smaller table, which its whole subtree uses. Tables form a stack, numbered from 1; table 0 only
lists what the first is made from. Placements and positions always keep their order.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from puzzlelab.families.pack.search.budget import Budget
from puzzlelab.families.pack.search.layout import Layout
from puzzlelab.families.pack.search.stepping import (
    LEAST,
    MOST,
    SIZE,
    USED,
    Path,
    PathWalk,
    book,
    may_take,
    new_account,
)
from puzzlelab.kernels.bits import lowest_bit, popcount
from puzzlelab.kernels.kernel import Array, helper, kernel
from puzzlelab.kernels.lanes import LANES, bit_counts, every_lane, least_lane, lesser, load_at, store_at

_WORD = 32
_SLOT_BITS = 10
_SLOT_MASK = (1 << _SLOT_BITS) - 1
_CLOSED = 1 << 30
"""A slot's *key* is its live placements, then its number. This is added once its position is covered."""
_MOST_ITEMS = 400
"""Near the root, each node reads every item. On a larger board that is slow."""
_MOST_PLACEMENTS = 40_000
_SPARSE = 4
"""A new table is made when it would have this many times fewer words."""
_WORK_A_CALL = 150_000
_BOARD_FULL, _DEAD_END = -1, -2

# The columns of `_Tables.shapes` and of `_State.frames`.
_START, _WORDS, _SLOTS = range(3)
_TABLE, _SLOT, _AT_WORD, _UNTRIED, _LIVE = range(5)
_NEW = -2
"""In place of a frame's word, until its item is chosen."""

_u = np.uint64
"""An unsigned index spares Numba's check for a negative one."""


class _Tables(NamedTuple):
    covered: Array
    kinds: Array
    first_position: int
    """The slots before it are kinds."""
    bits: Array
    """All tables, one after another."""
    shapes: Array
    """By table: where its bits start, and its numbers of words and slots."""
    placements: Array
    """By table and bit."""
    positions: Array
    """By table and slot."""
    slots: Array
    """By table and position."""
    keys: Array
    """By table and slot: the key without the live placements."""


class _State(NamedTuple):
    account: Array
    live: Array
    """By depth and word."""
    frames: Array
    kind_counts: Array


def suits_bitsets(layout: Layout) -> bool:
    return layout.area + layout.gap <= _MOST_ITEMS and len(layout.anchors) <= _MOST_PLACEMENTS


@helper
def _shrink(tables: _Tables, state: _State, depth: int) -> None:
    """Give the node a new table, of its live placements and open positions."""
    old, first = _u(state.frames[depth, _TABLE]), tables.first_position
    new, slots = old + _u(1), first
    for slot in range(first, tables.shapes[old, _SLOTS]):
        position = tables.positions[old, _u(slot)]
        tables.positions[new, _u(slots)], tables.keys[new, _u(slots)] = position, slots
        tables.slots[new, _u(position)] = slots
        slots += tables.keys[old, _u(slot)] < _CLOSED
    while slots % LANES:
        tables.positions[new, _u(slots)], tables.keys[new, _u(slots)] = tables.slots.shape[1] - 1, _CLOSED
        slots += 1
    start = tables.shapes[old, _START] + tables.shapes[old, _WORDS] * tables.shapes[old, _SLOTS] * (old > 0)
    words = (state.frames[depth, _LIVE] + _WORD - 1) // _WORD
    tables.shapes[new, _START], tables.shapes[new, _WORDS], tables.shapes[new, _SLOTS] = start, words, slots
    for at in range(start, start + words * slots, LANES):
        store_at(tables.bits, at, every_lane(0))

    kept = 0
    for word in range(tables.shapes[old, _WORDS]):
        live = np.int64(state.live[depth, _u(word)])
        while live:
            placement = tables.placements[old, _u(word * _WORD + lowest_bit(live))]
            live &= live - 1
            tables.placements[new, _u(kept)] = placement
            row, bit, kind = start + (kept >> 5) * slots, 1 << (kept & _WORD - 1), tables.kinds[_u(placement)]
            tables.bits[_u(row + kind)] |= bit
            for at in range(state.account[_u(kind), SIZE]):
                tables.bits[_u(row + tables.slots[new, _u(tables.covered[_u(placement), _u(at)])])] |= bit
            kept += 1
    for word in range(words):
        state.live[depth, word] = (1 << min(_WORD, kept - word * _WORD)) - 1
    state.frames[depth, _TABLE] = new


@helper
def _live_counts(tables: _Tables, state: _State, depth: int, table: int, first_slot: int) -> Array:
    """Of 16 slots."""
    at, counts = tables.shapes[table, _START] + first_slot, every_lane(0)
    for word in range(tables.shapes[table, _WORDS]):
        counts += bit_counts(load_at(tables.bits, at) & state.live[_u(depth), _u(word)])
        at += tables.shapes[table, _SLOTS]
    return counts


@helper
def _choose(tables: _Tables, state: _State, depth: int) -> tuple[int, int]:
    """The slot to branch on, as `fewest_counts` chooses it, and its live placements."""
    table, least = state.frames[_u(depth), _TABLE], every_lane(_CLOSED)
    for slot in range(tables.first_position, tables.shapes[table, _SLOTS], LANES):
        keys = load_at(tables.keys, table * tables.keys.shape[1] + slot)
        least = lesser(least, keys + (_live_counts(tables, state, depth, table, slot) << _SLOT_BITS))
    key = np.int64(least_lane(least))
    chosen, fewest = (key & _SLOT_MASK if key < _CLOSED else _BOARD_FULL), key >> _SLOT_BITS
    if fewest == 0:
        return _DEAD_END, 0
    for slot in range(0, tables.first_position, LANES):
        store_at(state.kind_counts, slot, _live_counts(tables, state, depth, table, slot))
    account, is_dead = state.account, False
    for kind in range(len(account) - 2):
        owed, live = account[_u(kind), LEAST] - account[_u(kind), USED], np.int64(state.kind_counts[_u(kind)])
        is_dead |= live < owed
        is_better = (owed == 1) & (account[_u(kind), LEAST] == account[_u(kind), MOST]) & (live < fewest)
        chosen, fewest = (kind if is_better else chosen), (live if is_better else fewest)
    return (_DEAD_END if is_dead else int(chosen)), int(fewest)


@helper
def _book(tables: _Tables, state: _State, depth: int, placement: int, change: int) -> None:
    """Put the placement down if `change` is 1, or lift it if it is -1."""
    table, kind = _u(state.frames[_u(depth), _TABLE]), tables.kinds[_u(placement)]
    book(state.account, kind, change)
    for at in range(state.account[_u(kind), SIZE]):
        tables.keys[table, _u(tables.slots[table, _u(tables.covered[_u(placement), _u(at)])])] ^= _CLOSED


@helper
def _descend(tables: _Tables, state: _State, depth: int, placement: int) -> int:
    """Make the child after a placement that has been booked, and return the work done."""
    table, kind = _u(state.frames[_u(depth), _TABLE]), _u(tables.kinds[_u(placement)])
    is_spent = state.account[kind, USED] == state.account[kind, MOST]
    start, words, slots = (
        tables.shapes[table, _START],
        tables.shapes[table, _WORDS],
        tables.shapes[table, _SLOTS],
    )
    node, child, live = _u(depth), _u(depth + 1), state.live
    for word in range(words):
        spent = tables.bits[_u(start + word * slots) + kind] * is_spent
        live[child, _u(word)] = live[node, _u(word)] & ~spent
    total = 0
    for at in range(state.account[kind, SIZE]):
        column, total = start + tables.slots[table, _u(tables.covered[_u(placement), _u(at)])], 0
        for word in range(words):
            left = live[child, _u(word)] & ~tables.bits[_u(column + word * slots)]
            live[child, _u(word)] = left
            total += popcount(left)
    frames = state.frames
    frames[child, _TABLE], frames[child, _AT_WORD], frames[child, _LIVE] = table, _NEW, total
    return int(words * slots // LANES + 8)


@helper
def _next_placement(tables: _Tables, state: _State, depth: int) -> int:
    """The next that is live in the node's slot, or -1."""
    frames, node = state.frames, _u(depth)
    table, word, untried = _u(frames[node, _TABLE]), frames[node, _AT_WORD], frames[node, _UNTRIED]
    while not untried:
        word += 1
        if word >= tables.shapes[table, _WORDS]:
            return -1
        at = tables.shapes[table, _START] + word * tables.shapes[table, _SLOTS] + frames[node, _SLOT]
        untried = np.int64(tables.bits[_u(at)] & state.live[node, _u(word)])
    frames[node, _AT_WORD], frames[node, _UNTRIED] = word, untried & untried - 1
    return int(tables.placements[table, _u(word * _WORD + lowest_bit(untried))])


@kernel
def _search(
    tables: _Tables, state: _State, path: Array, depth: int, start: Array, ceiling: int, pause: bool
) -> tuple[int, int, int]:
    """`path[:depth]` is on the board."""
    frames = state.frames
    found = nodes = work = 0
    while depth >= 0 and work < _WORK_A_CALL and not (pause and found):
        placement, table = -1, frames[depth, _TABLE]
        if frames[depth, _AT_WORD] != _NEW:
            placement = _next_placement(tables, state, depth)
        else:
            slot, options = _choose(tables, state, depth) if table else (0, 0)
            is_sparse = _SPARSE * (frames[depth, _LIVE] // _WORD + 1) <= tables.shapes[table, _WORDS]
            if table and (slot == _BOARD_FULL or (slot >= 0 and depth == ceiling)):
                found += 1
            elif slot >= 0:
                if not table or (is_sparse and options > 1):
                    _shrink(tables, state, depth)
                    if not table:
                        continue
                    if slot >= tables.first_position:
                        slot = tables.slots[table + 1, tables.positions[table, slot]]
                frames[depth, _SLOT], frames[depth, _AT_WORD], frames[depth, _UNTRIED] = slot, -1, 0
                continue
        if placement < 0:
            depth -= 1
            if depth >= 0:
                _book(tables, state, depth, path[depth], -1)
        elif (depth >= len(start) or placement == start[depth]) and may_take(
            state.account, tables.kinds[placement]
        ):
            nodes += 1
            _book(tables, state, depth, placement, 1)
            work += _descend(tables, state, depth, placement)
            path[depth] = placement
            depth += 1
    return depth, found, nodes


class BitsetWalk(PathWalk):
    def __init__(self, layout: Layout, budget: Budget, order: Array, start: Path, ceiling: int) -> None:
        super().__init__(layout, start, ceiling)
        first_position, words = _in_lanes(layout.gap + 1), len(order) // _WORD + 1
        slots, most_tables = first_position + _in_lanes(layout.area) + LANES, words.bit_length() + 2
        tables = _Tables(
            layout.covered,
            layout.placed_kinds,
            first_position,
            bits=np.empty(2 * words * slots, np.uint32),
            shapes=np.zeros((most_tables, 3), np.int64),
            placements=np.empty((most_tables, words * _WORD), np.int32),
            positions=np.empty((most_tables, slots), np.int32),
            slots=np.empty((most_tables, layout.volume + 1), np.int32),
            keys=np.zeros((most_tables, slots), np.uint32),
        )
        tables.shapes[0] = 0, words, first_position + layout.area
        tables.placements[0, : len(order)] = order
        tables.positions[0, first_position:][: layout.area] = np.flatnonzero(layout.numbers >= 0)
        live, frames = np.empty((layout.area + 1, words), np.uint32), np.zeros((layout.area + 1, 5), np.int64)
        live[0], live[0, -1] = (1 << _WORD) - 1, (1 << len(order) % _WORD) - 1
        frames[0, _AT_WORD], frames[0, _LIVE] = _NEW, len(order)
        self._state = _State(new_account(layout, budget), live, frames, np.zeros(first_position, np.uint32))
        self.search = partial(_search, tables, self._state)

    def begin(self, start: Path, ceiling: int) -> None:
        super().begin(start, ceiling)
        self._state.frames[0, _AT_WORD] = _NEW


def _in_lanes(slots: int) -> int:
    return -(-slots // LANES) * LANES

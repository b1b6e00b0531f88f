"""The tree of `search.py` on sparse sets, which Knuth calls dancing cells.

Each item's entries fill one stretch of `members`, those of live options first. Hiding an option swaps its
entries to the ends of the live parts and shortens them. Nothing is ever swapped back: lengthening the
parts again, in reverse order, restores the same sets. `trail` lists the hidden options.

A node finds its item by a scan of the needy blocks of eight items. Along a path of forced choices that would
take quadratic time, so while the blocks are many a tournament tree keeps the least rank. Both find the same
item. A subtree that scans leaves the tournament alone, since it restores all that it changes.
"""

from typing import NamedTuple

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.kernels.cover.search import (
    NO_COLOUR,
    NONE,
    RANK_SHIFT,
    SATISFIED,
    UNOPENED,
    CoverSearch,
    Matrix,
    Record,
    Stack,
    belongs_to_another_part,
    branch_by_rank,
    deepest,
    is_above_cut,
    may_go_on,
    new_levels,
    rank_offset,
)
from puzzlelab.kernels.kernel import Array, helper, kernel
from puzzlelab.kernels.lanes import WIDE_LANES, every_wide_lane, least_lane, lesser, load

_WORK_A_NODE = 100
_WORK_A_SCANNED_BLOCK = 3
_WORK_A_STALE_BLOCK = 30


class SparseSets(NamedTuple):
    first: Array
    """Where each item's stretch starts."""
    size: Array
    members: Array
    position: Array
    """Where each entry is among the members."""
    in_order: Array
    """The members before any swap: each item's entries in the order of their options."""
    option: Array
    """The option of each entry."""
    trail: Array
    need: Array
    """How many more options each item needs. It is full when this falls to minus its slack."""
    ranks: Array
    """`rank_offset` of each item."""
    needy: Array
    """For each block of eight primary items, how many are in need."""
    blocks: Array
    """One more sparse set: the blocks, those with a needy item first."""
    block_position: Array
    work_to_hide: int
    """For one option of average length."""


class Tournament(NamedTuple):
    most_scanned: int
    """The most blocks for which a scan is cheaper."""
    least: Array
    """A binary tree of ranks from index 1. Its second half has the least rank of each block."""
    is_stale: Array
    stale: Array
    """The number of blocks that have changed since the last node was opened, and then those blocks."""


@helper
def _hide(matrix: Matrix, sets: SparseSets, option: int, hidden: int) -> bool:
    """Put the option at `hidden` on the trail. False means that an item is left with too few options."""
    sets.trail[hidden] = option
    enough = True
    for entry in range(matrix.starts[option], matrix.starts[option + 1]):
        item = matrix.items[entry]
        size = sets.size[item] - 1
        sets.size[item] = size
        here, last = sets.position[entry], np.uint32(sets.first[item] + size)
        moved = sets.members[last]
        sets.members[here], sets.position[moved] = moved, here
        sets.members[last], sets.position[entry] = entry, last
        enough &= size >= sets.need[item]
    return enough


@helper
def _restore(matrix: Matrix, sets: SparseSets, start: int, end: int) -> None:
    """Bring back the end of the trail. Only sizes change, so the order does not matter."""
    for index in range(start, end):
        option = sets.trail[index]
        for entry in range(matrix.starts[option], matrix.starts[option + 1]):
            sets.size[matrix.items[entry]] += 1


@helper
def _change_needs(matrix: Matrix, sets: SparseSets, option: int, change: int) -> None:
    for entry in range(matrix.starts[option], matrix.starts[option + 1]):
        item = matrix.items[entry]
        before = sets.need[item]
        sets.need[item] = before + change
        sets.ranks[item] = rank_offset(item, before + change)
        if (before > 0) != (before + change > 0):
            sets.needy[item // WIDE_LANES] += change


@helper
def _hide_clashes(matrix: Matrix, sets: SparseSets, option: int, hidden: int) -> tuple[int, bool]:
    """Hide what clashes with an item that the option fills, but give up at the first item left short."""
    for entry in range(matrix.starts[option], matrix.starts[option + 1]):
        item, colour = matrix.items[entry], matrix.colours[entry]
        if sets.need[item] + matrix.slack[item] != 0:
            continue
        for index in range(sets.size[item] - 1, -1, -1):  # backwards, so a swap disturbs none still to come
            other = sets.members[np.uint32(sets.first[item] + index)]
            if colour == NO_COLOUR or matrix.colours[other] != colour:
                enough = _hide(matrix, sets, sets.option[other], hidden)
                hidden += 1
                if not enough:
                    return hidden, False
    return hidden, True


@helper
def _hide_candidates(matrix: Matrix, sets: SparseSets, level: Record, in_order: bool) -> None:
    """Move the node's next candidate to the trail; or all of them, if each rules the others out.

    Swaps leave a set in an order that depends on the subtrees walked. So above the cut, where every part
    must deal the same branches, candidates are taken in their first order.
    """
    item = level.item
    if item == NONE:
        item = 0
        while sets.size[item] == 0:
            item += 1
    first, index = sets.first[item], 0
    exclusive = sets.need[item] == 1 and matrix.slack[item] == 0
    for _ in range(sets.size[item] if exclusive else 1):
        entry = sets.members[first + sets.size[item] - 1]
        if in_order:
            while sets.position[sets.in_order[first + index]] >= first + sets.size[item]:
                index += 1
            entry = sets.in_order[first + index]
        _hide(matrix, sets, sets.option[entry], level.hidden)
        level.hidden += 1


@helper
def _mark_stale(matrix: Matrix, sets: SparseSets, tree: Tournament, start: int, end: int) -> None:
    """Note the blocks of the options on this stretch of the trail."""
    for index in range(start, end):
        option = sets.trail[index]
        for entry in range(matrix.starts[option], matrix.starts[option + 1]):
            block = matrix.items[entry] // WIDE_LANES
            if block < len(tree.is_stale) and not tree.is_stale[block]:
                tree.is_stale[block] = True
                tree.stale[0] += 1
                tree.stale[tree.stale[0]] = block


@helper
def _drop_block(sets: SparseSets, level: Record, index: int) -> None:
    level.blocks -= 1
    block, moved = sets.blocks[index], sets.blocks[level.blocks]
    sets.blocks[index], sets.block_position[moved] = moved, index
    sets.blocks[level.blocks], sets.block_position[block] = block, level.blocks


@helper
def _least_by_tournament(sets: SparseSets, tree: Tournament, level: Record, status: Record) -> int:
    for index in range(1, tree.stale[0] + 1):
        block = tree.stale[index]
        tree.is_stale[block] = False
        if not sets.needy[block] and sets.block_position[block] < level.blocks:
            _drop_block(sets, level, sets.block_position[block])
        node = len(tree.is_stale) + block
        rank = least_lane((load(sets.size, block) << RANK_SHIFT) + load(sets.ranks, block))
        while node > 0 and tree.least[node] != rank:
            tree.least[node] = rank
            rank = min(rank, tree.least[node ^ 1])
            node >>= 1
    status.work += _WORK_A_STALE_BLOCK * tree.stale[0]
    tree.stale[0] = 0
    return int(tree.least[1])


@helper
def _least_by_scan(sets: SparseSets, level: Record, status: Record) -> int:
    least, index = every_wide_lane(SATISFIED), 0
    while index < level.blocks:
        block = sets.blocks[index]
        if sets.needy[block]:
            supply = load(sets.size, block) << RANK_SHIFT
            least = lesser(least, supply + load(sets.ranks, block))
            index += 1
        else:
            _drop_block(sets, level, index)
    status.work += _WORK_A_SCANNED_BLOCK * level.blocks
    return int(least_lane(least))


@helper
def _walk(matrix: Matrix, sets: SparseSets, tree: Tournament, stack: Stack, is_wide: bool) -> None:
    status = stack.status[0]
    depth = status.depth
    while depth >= 0 and may_go_on(stack):
        level, child = stack.levels[depth], stack.levels[depth + 1]
        status.work += _WORK_A_NODE
        if level.left == UNOPENED:
            if is_wide and level.blocks > tree.most_scanned:
                rank = _least_by_tournament(sets, tree, level, status)
            else:
                rank = _least_by_scan(sets, level, status)
            branch_by_rank(stack, depth, rank, len(sets.trail) - level.hidden)
        if level.chosen != NONE:
            if is_wide and level.blocks > tree.most_scanned:
                _mark_stale(matrix, sets, tree, level.next - 1, level.next)
                _mark_stale(matrix, sets, tree, level.hidden, child.hidden)
            _restore(matrix, sets, level.hidden, child.hidden)
            status.work += sets.work_to_hide * (child.hidden - level.hidden)
            _change_needs(matrix, sets, level.chosen, 1)
            level.chosen = NONE
        if level.left == 0:
            depth -= 1
            continue

        level.left -= 1
        if level.next == level.hidden:
            # At the last branch all the item's options are needed, so their order does not matter.
            _hide_candidates(matrix, sets, level, level.left > 0 and is_above_cut(stack, depth))
            if is_wide and level.blocks > tree.most_scanned:
                _mark_stale(matrix, sets, tree, level.next, level.hidden)
        option = sets.trail[level.next]
        level.next += 1
        if belongs_to_another_part(stack, depth):
            continue
        status.nodes += 1
        level.chosen = option
        _change_needs(matrix, sets, option, -1)
        child.hidden, enough = _hide_clashes(matrix, sets, option, level.hidden)
        if enough:
            if is_wide and level.blocks > tree.most_scanned:
                _mark_stale(matrix, sets, tree, level.next - 1, level.next)
                _mark_stale(matrix, sets, tree, level.hidden, child.hidden)
            child.next, child.blocks, child.chosen, child.left = child.hidden, level.blocks, NONE, UNOPENED
            depth += 1
    status.depth = depth


@kernel
def _advance(matrix: Matrix, sets: SparseSets, tree: Tournament, stack: Stack) -> None:
    if len(sets.blocks) > tree.most_scanned:
        _walk(matrix, sets, tree, stack, True)
    else:  # compiled apart, so that a narrow matrix pays nothing for the tournament
        _walk(matrix, sets, tree, stack, False)


def most_scanned(blocks: int, options: int, entries: int) -> int:
    """Compare a scan with the tournament's upkeep. A path to a solution hides each option once."""
    length = entries / max(options, 1)
    changed = length * max(length * options / (WIDE_LANES * blocks), 1)
    return int(_WORK_A_STALE_BLOCK * changed + 15 * _WORK_A_NODE) // _WORK_A_SCANNED_BLOCK


class CellsSearch(CoverSearch):
    def __init__(self, matrix: Matrix, monitor: Monitor) -> None:
        super().__init__(matrix, monitor)
        options, entries = len(matrix.starts) - 1, len(matrix.items)
        blocks = -(-matrix.primaries // WIDE_LANES)
        monitor.reserve(40 * entries)
        # The last load of eight lanes may pass the last item.
        self._full_sizes = np.bincount(matrix.items, minlength=len(matrix.least) + WIDE_LANES).astype(
            np.int64
        )
        in_order = np.argsort(matrix.items, kind="stable").astype(np.uint32)
        self._first_positions = np.empty_like(in_order)
        self._first_positions[in_order] = np.arange(entries)
        self._sets = SparseSets(
            first=(np.cumsum(self._full_sizes) - self._full_sizes).astype(np.uint32),
            size=self._full_sizes.copy(),
            members=in_order.copy(),
            position=self._first_positions.copy(),
            in_order=in_order,
            option=np.repeat(np.arange(options, dtype=np.uint32), np.diff(matrix.starts)),
            trail=np.empty(options, np.uint32),
            need=matrix.least.copy(),
            ranks=np.full(len(self._full_sizes), SATISFIED, np.int64),
            needy=np.zeros(blocks, np.int64),
            blocks=np.arange(blocks, dtype=np.uint32),
            block_position=np.arange(blocks, dtype=np.uint32),
            work_to_hide=8 * entries // max(options, 1),
        )
        self._tree = Tournament(
            most_scanned=most_scanned(blocks, options, entries),
            least=np.empty(2 * blocks, np.int64),
            is_stale=np.empty(blocks, np.uint8),
            stale=np.empty(blocks + 1, np.int64),
        )
        # Beyond the common fields: the trail's length, the next candidate's place on it, the needy blocks.
        self.levels = new_levels(deepest(matrix) + 2, "hidden next blocks")

    def reset(self) -> None:
        sets, least = self._sets, self.matrix.least
        sets.size[:] = self._full_sizes
        sets.members[:], sets.position[:] = sets.in_order, self._first_positions
        sets.need[:] = least
        sets.ranks[: len(least)] = np.where(
            least > 0, np.arange(len(least)) - (least << RANK_SHIFT), SATISFIED
        )
        sets.needy[:] = np.bincount(np.flatnonzero(least) // WIDE_LANES, minlength=len(sets.needy))
        tree = self._tree
        tree.least[:], tree.is_stale[:] = SATISFIED, True
        tree.stale[0], tree.stale[1:] = len(tree.is_stale), np.arange(len(tree.is_stale))
        root = self.levels[0]
        root["hidden"], root["next"], root["blocks"] = 0, 0, len(sets.blocks)

    def advance(self, stack: Stack) -> None:
        _advance(self.matrix, self._sets, self._tree, stack)

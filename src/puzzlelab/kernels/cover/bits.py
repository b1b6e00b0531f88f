"""The tree of `search.py` on bitsets: a trial is a few ANDs, and choosing an item a few population counts.

Each depth has its own bitset of live options, so backtracking restores only what the items need. A node
is packed into a new frame once the nodes below it have wasted as much work on the old
frame's width as packing costs. Packing keeps the order of options and items, so it never changes the tree.
"""

from typing import NamedTuple

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.kernels.bits import lowest_bit, popcount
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
    may_go_on,
    new_levels,
    rank_offset,
    records,
)
from puzzlelab.kernels.kernel import Array, helper, kernel
from puzzlelab.kernels.lanes import (
    WIDE_LANES,
    aligned_zeros,
    bit_counts,
    every_wide_lane,
    least_lane,
    lesser,
    load_at,
    store_at,
)

# Frames: the options that are live at some node, renumbered from 0 and laid out as bitsets.
#
# Deep in the tree few options are live, and their bits lie scattered over many words. A new frame packs them
# together, so that the nodes below read a few words instead. Frames are stacked in one array, `arena`:
#
#     ids     the option behind each bit
#     ranks   `rank_offset` of each item that was needy, in blocks of eight items
#     counts  the bitsets of those items again, as [block][word][item], to count eight items at once
#     masks   a bitset of `stride` words for each column that a live option has, the needy items first

_WORK_AN_ENTRY = 6


class Bitsets(NamedTuple):
    arena: Array
    frames: Array
    """Each frame's sizes, and where its parts start. Frame 0 has only ids: the root is packed from it."""
    slots: Array
    """[frame, column]: the column's position among the frame's masks."""
    has_slot: Array
    """For each column, whether the frame being packed has a mask for it yet."""
    owners: Array
    """The column of each slot of the frame being packed."""
    live: Array
    """The live options of each depth as a bitset in that depth's frame, `row` words apart."""
    row: int
    need: Array
    """How many more options each item needs. It is full when this falls to minus its slack."""
    work_to_pack: int
    """For one option of average length."""


def new_bitsets(matrix: Matrix, monitor: Monitor) -> Bitsets:
    options = len(matrix.starts) - 1
    widest = max(-(-options // 64), 1)
    widths = [widest >> halvings for halvings in range(widest.bit_length())]  # a new frame is half as wide
    needy = _padded(matrix.primaries)
    size = 64 * widest + sum(
        (64 + needy) * words + needy + matrix.columns * _padded(words) for words in widths
    )
    live_size = _padded(widest) * (deepest(matrix) + 2)
    monitor.reserve(8 * (size + live_size))

    arena = aligned_zeros((size,), np.int64)
    frames = records(len(widths) + 1, "words stride blocks ids ranks counts masks end")
    arena[:options] = np.arange(options)
    frames[0]["words"], frames[0]["end"] = widest, 64 * widest
    return Bitsets(
        arena,
        frames,
        slots=np.zeros((len(frames), matrix.columns), np.uint32),
        has_slot=np.zeros(matrix.columns, np.bool_),
        owners=np.zeros(matrix.columns, np.uint32),
        live=aligned_zeros((live_size,), np.int64),
        row=_padded(widest),
        need=matrix.least.copy(),
        work_to_pack=_WORK_AN_ENTRY * len(matrix.items) // max(options, 1),
    )


def _padded(size: int) -> int:
    return -(-size // WIDE_LANES) * WIDE_LANES


@helper
def _give_slot(sets: Bitsets, index: int, column: int, slot: int) -> None:
    frame = sets.frames[index]
    sets.slots[index, column], sets.owners[slot], sets.has_slot[column] = slot, column, True
    for word in range(0, frame.stride, WIDE_LANES):
        store_at(sets.arena, frame.masks + slot * frame.stride + word, every_wide_lane(0))


@helper
def _mark(sets: Bitsets, index: int, column: int, bit: int, slots: int) -> int:
    """Set a bit of the column's mask, and return how many slots are then in use."""
    if not sets.has_slot[column]:
        _give_slot(sets, index, column, slots)
        slots += 1
    frame = sets.frames[index]
    sets.arena[frame.masks + sets.slots[index, column] * frame.stride + (bit >> 6)] |= 1 << (bit & 63)
    return slots


@helper
def _renumber(sets: Bitsets, old: Record, frame: Record, row: int) -> int:
    """List the live options as the frame's ids, rewrite the live bitset to match, and return their number."""
    options = 0
    for word in range(old.words):
        bits = sets.live[row + word]
        while bits:
            sets.arena[frame.ids + options] = sets.arena[old.ids + 64 * word + lowest_bit(bits)]
            options += 1
            bits &= bits - 1
    frame.words = max((options + 63) >> 6, 1)
    frame.stride = (frame.words + WIDE_LANES - 1) & -WIDE_LANES
    for word in range(frame.stride):
        rest = max(options - 64 * word, 0)
        sets.live[row + word] = -1 if rest >= 64 else (1 << rest) - 1
    return options


@helper
def _lay_out_counts(sets: Bitsets, frame: Record, needy: int) -> None:
    for slot in range(frame.blocks * WIDE_LANES):
        item = sets.owners[slot] if slot < needy else 0
        sets.arena[frame.ranks + slot] = rank_offset(item, sets.need[item]) if slot < needy else SATISFIED
        column = frame.counts + (slot & -WIDE_LANES) * frame.words + (slot & (WIDE_LANES - 1))
        for word in range(frame.words):
            mask = sets.arena[frame.masks + slot * frame.stride + word] if slot < needy else 0
            sets.arena[column + WIDE_LANES * word] = mask


@helper
def pack(matrix: Matrix, sets: Bitsets, level: Record, row: int) -> int:
    """Give the level a new frame on top of its old one, and return the work done."""
    index = level.frame + 1
    old, frame = sets.frames[level.frame], sets.frames[index]
    level.frame = index
    frame.ids = old.end
    options = _renumber(sets, old, frame, row)

    needy = 0
    for item in range(matrix.primaries):
        sets.owners[needy] = item
        needy += sets.need[item] > 0
    frame.blocks = (needy + WIDE_LANES - 1) // WIDE_LANES
    frame.ranks = frame.ids + 64 * frame.words
    frame.counts = frame.ranks + WIDE_LANES * frame.blocks
    frame.masks = frame.counts + WIDE_LANES * frame.blocks * frame.words

    for slot in range(needy):
        _give_slot(sets, index, sets.owners[slot], slot)
    slots, entries = needy, 0
    for bit in range(options):
        option = sets.arena[frame.ids + bit]
        for entry in range(matrix.starts[option], matrix.starts[option + 1]):
            entries += 1
            slots = _mark(sets, index, matrix.items[entry], bit, slots)
            if matrix.colours[entry] != NO_COLOUR:
                slots = _mark(sets, index, matrix.colours[entry], bit, slots)
    frame.end = frame.masks + slots * frame.stride

    _lay_out_counts(sets, frame, needy)
    for slot in range(slots):
        sets.has_slot[sets.owners[slot]] = False
    return int(_WORK_AN_ENTRY * entries + 2 * matrix.primaries + (frame.end - frame.counts) // 2)


# The walk

_NEVER = 1 << 62
_WORK_A_NODE = 100


@helper
def _least_rank(sets: Bitsets, frame: Record, row: int) -> int:
    least, at = every_wide_lane(SATISFIED), frame.counts
    for block in range(frame.blocks):
        supply = every_wide_lane(0)
        for word in range(frame.words):
            supply += bit_counts(load_at(sets.arena, at) & sets.live[row + word])
            at += WIDE_LANES
        offsets = load_at(sets.arena, frame.ranks + WIDE_LANES * block)
        least = lesser(least, (supply << RANK_SHIFT) + offsets)
    return int(least_lane(least))


@helper
def _open(matrix: Matrix, sets: Bitsets, stack: Stack, depth: int) -> None:
    """Choose the node's branches, and the time at which to pack it."""
    level, status, row = stack.levels[depth], stack.status[0], depth * sets.row
    frame = sets.frames[level.frame]
    status.work += _WORK_A_NODE + (frame.blocks + 2) * frame.words
    rank = _least_rank(sets, frame, row)
    if rank < 0:
        level.left = 0
        return
    options = 0
    for word in range(frame.words):
        options += popcount(sets.live[row + word])
    branch_by_rank(stack, depth, rank, options)

    level.word = 0
    words = (options + 63) >> 6
    if 0 < 2 * words <= frame.words:
        cost = options * sets.work_to_pack + 2 * matrix.primaries + _WORK_A_NODE
        level.pack_at = status.nodes + cost // (2 * (frame.words - words) * (frame.blocks + 2))


@helper
def _next_option(sets: Bitsets, level: Record, row: int) -> int:
    """Remove the node's first remaining candidate from its live options, and return it."""
    frame = sets.frames[level.frame]
    while True:
        bits = sets.live[row + level.word]
        if level.item != NONE:
            bits &= sets.arena[frame.masks + sets.slots[level.frame, level.item] * frame.stride + level.word]
        if bits:
            sets.live[row + level.word] ^= bits & -bits
            return int(sets.arena[frame.ids + 64 * level.word + lowest_bit(bits)])
        level.word += 1


@helper
def _change_needs(matrix: Matrix, sets: Bitsets, level: Record, change: int) -> None:
    """Choose the level's option with a change of -1, or take it back with +1."""
    ranks = sets.frames[level.frame].ranks
    for entry in range(matrix.starts[level.chosen], matrix.starts[level.chosen + 1]):
        item = matrix.items[entry]
        before = sets.need[item]
        sets.need[item] = before + change
        if max(before, before + change) > 0:
            sets.arena[ranks + sets.slots[level.frame, item]] = rank_offset(item, before + change)


@helper
def _narrow(matrix: Matrix, sets: Bitsets, level: Record, row: int) -> None:
    """Write the next depth's live options: those that clash with no item that the chosen option fills."""
    frame = sets.frames[level.frame]
    for word in range(0, frame.stride, WIDE_LANES):
        live, masks = load_at(sets.live, row + word), frame.masks + word
        for entry in range(matrix.starts[level.chosen], matrix.starts[level.chosen + 1]):
            item, colour = matrix.items[entry], matrix.colours[entry]
            if sets.need[item] + matrix.slack[item] == 0:
                clashing = load_at(sets.arena, masks + sets.slots[level.frame, item] * frame.stride)
                if colour != NO_COLOUR:
                    agreeing = load_at(sets.arena, masks + sets.slots[level.frame, colour] * frame.stride)
                    clashing &= ~agreeing
                live &= ~clashing
        store_at(sets.live, row + sets.row + word, live)


@helper
def _walk(matrix: Matrix, sets: Bitsets, stack: Stack) -> None:
    status = stack.status[0]
    depth = status.depth
    while depth >= 0 and may_go_on(stack):
        level, row = stack.levels[depth], depth * sets.row
        if level.chosen != NONE:
            _change_needs(matrix, sets, level, 1)
            level.chosen = NONE
        if level.left == 0:
            depth -= 1
            continue
        if status.nodes >= level.pack_at:
            status.work += pack(matrix, sets, level, row)
            level.word, level.pack_at = 0, _NEVER

        if level.left != UNOPENED:  # only the root is reached unopened
            level.left -= 1
            option = _next_option(sets, level, row)
            if belongs_to_another_part(stack, depth):
                status.work += _WORK_A_NODE // 4
                continue
            status.nodes += 1
            level.chosen = option
            _change_needs(matrix, sets, level, -1)
            _narrow(matrix, sets, level, row)
            depth += 1
            child = stack.levels[depth]
            child.frame, child.chosen, child.pack_at = level.frame, NONE, _NEVER
        _open(matrix, sets, stack, depth)
        if stack.levels[depth].left == 0:
            depth -= 1
    status.depth = depth


@kernel
def _advance(matrix: Matrix, sets: Bitsets, stack: Stack) -> None:
    _walk(matrix, sets, stack)


class BitsSearch(CoverSearch):
    def __init__(self, matrix: Matrix, monitor: Monitor) -> None:
        super().__init__(matrix, monitor)
        self._sets = new_bitsets(self.matrix, monitor)
        # Beyond the common fields: the frame, the word that holds the next candidate, and when to pack.
        self.levels = new_levels(deepest(self.matrix) + 2, "frame word pack_at")

    def reset(self) -> None:
        words, rest = divmod(len(self.matrix.starts) - 1, 64)
        self._sets.live[:words] = -1
        self._sets.live[words] = (1 << rest) - 1
        self._sets.need[:] = self.matrix.least
        self.levels[0]["frame"] = self.levels[0]["pack_at"] = 0

    def advance(self, stack: Stack) -> None:
        _advance(self.matrix, self._sets, stack)

"""The kernel of `memo`: depth first, remembering what each position needs and how many games it has.

A frame is a position, the hole where the last jump landed, and the moves left. It always learns a lower
bound on the moves that it *needs*, and when it has no game that bound is more than the moves left. A bound
for a *fresh* start belongs to the position alone; the peg that has just landed can save one move, no more.

`bounds` has rows (position, fresh bound). `counts` has rows (position, tag, count), where the tag holds the
moves left and the landing hole, if they matter. The stack is in arrays, so the kernel can pause anywhere.
"""

from typing import NamedTuple

from puzzlelab.families.peg.search.lookup import Lookup, Regions, images_of, matches, moves_forced, slack_of
from puzzlelab.families.peg.search.problem import WORD
from puzzlelab.kernels.bits import lowest_bit
from puzzlelab.kernels.kernel import Array, helper, kernel
from puzzlelab.kernels.lanes import lane_at, least_lane, negative_lanes
from puzzlelab.kernels.state_table import add_count, find_row

NEVER = 1 << 20
"""The bound of a position that has no game at all."""

# The columns of `Stack.frames`.
LANDED, LEFT, JUMP, NEEDS, _FRESH, _KNOWN = range(6)
FRAME_WIDTH = 6

# The entries of `Stack.status`.
DEPTH, BOUNDS_USED, COUNTS_USED = range(3)

# Why the kernel returned.
DONE, PAUSED, AT_FINISH, OVERFLOW = range(4)

_TAG_SPACING = 1 << 12


class JumpTables(NamedTuple):
    jumps: Array
    """Rows of source, over and target."""
    leaving: Array
    """For each hole, a bit for each jump from it. The last row, for no hole, is empty."""
    ends: Array
    """One row: the holes that some finish has."""
    regions: Regions
    hole_images: Array
    """A row for each symmetry in use."""


class Stack(NamedTuple):
    positions: Array
    untried: Array
    """A bit for each jump still to try."""
    keys: Array
    """The least image of the position, and the tag."""
    ways: Array
    """The count so far, laid out like a row of `counts`."""
    frames: Array
    status: Array


@helper
def _set_key(board: JumpTables, lookup: Lookup, stack: Stack, depth: int, landed: int, left: int) -> None:
    words = stack.positions.shape[1]
    for word in range(words):
        stack.keys[depth, word] = stack.positions[depth, word]
    if len(lookup.images):
        images = images_of(lookup, stack.positions, depth)
        stack.keys[depth, 0] = least_lane(images)
        if landed >= 0:
            lane = 0
            while lane_at(images, lane) != stack.keys[depth, 0]:
                lane += 1
            landed = board.hole_images[lane, landed]
    stack.keys[depth, words] = left * _TAG_SPACING + landed


@helper
def _open(board: JumpTables, lookup: Lookup, stack: Stack, depth: int, bounds: Array, counts: Array) -> bool:
    """Set a frame up. False means that it is settled already, with no jump to try."""
    frames, positions, untried = stack.frames, stack.positions, stack.untried
    words, jumps_left = positions.shape[1], len(frames) - 1 - depth
    landed, left = frames[depth, LANDED], min(frames[depth, LEFT], jumps_left)
    for limb in range(words + 1, stack.ways.shape[1]):
        stack.ways[depth, limb] = 0
    frames[depth, NEEDS] = NEVER
    if jumps_left == 0:
        strays = 0
        for word in range(words):
            strays |= positions[depth, word] & ~board.ends[0, word]
        if not strays:
            frames[depth, NEEDS], stack.ways[depth, words + 1] = 0, left >= 0
        return False
    if len(lookup.slack) and negative_lanes(slack_of(lookup, positions, depth)):
        return False

    playable = onward = 0
    for word in range(untried.shape[1]):
        untried[depth, word] = matches(lookup.playable, word, positions, depth)
        playable |= untried[depth, word]
        onward |= untried[depth, word] & board.leaving[landed, word]
    if not playable:
        return False
    moving = landed if onward else -1
    forced = moves_forced(board.regions, positions, depth, moving)
    if forced > left:
        frames[depth, NEEDS] = forced
        return False
    _set_key(board, lookup, stack, depth, moving if left < jumps_left else -1, left)
    row, is_known = find_row(bounds, stack.keys, depth, words)
    known = max(1, forced, moves_forced(board.regions, positions, depth, -1) if onward else 0)
    if is_known:
        known = max(known, bounds[row, words])
    if known <= jumps_left:
        frames[depth, NEEDS] = known - (moving >= 0)
    if frames[depth, NEEDS] > left:
        return False
    if len(counts):
        row, is_known = find_row(counts, stack.keys, depth, words + 1)
        if is_known:
            add_count(stack.ways, depth, counts, row, words + 1)
            return False

    # If a fresh start is known to be too late, only the peg that has just landed need be tried.
    if known > left:
        for word in range(untried.shape[1]):
            untried[depth, word] &= board.leaving[landed, word]
    frames[depth, NEEDS] = frames[depth, _FRESH] = known if known > left else NEVER
    frames[depth, LEFT], frames[depth, _KNOWN] = left, known
    return True


@helper
def _play_next(board: JumpTables, stack: Stack, depth: int) -> bool:
    """Put the next untried jump's result in the frame below, if there is one."""
    frames, positions = stack.frames, stack.positions
    for word in range(stack.untried.shape[1]):
        untried = stack.untried[depth, word]
        if untried:
            stack.untried[depth, word] = untried & untried - 1
            frames[depth, JUMP] = jump = WORD * word + lowest_bit(untried)
            for each in range(positions.shape[1]):
                positions[depth + 1, each] = positions[depth, each]
            for role in range(3):
                hole = board.jumps[jump, role]
                positions[depth + 1, hole >> 6] ^= 1 << (hole & 63)
            frames[depth + 1, LANDED] = board.jumps[jump, 2]
            frames[depth + 1, LEFT] = frames[depth, LEFT] - (board.jumps[jump, 0] != frames[depth, LANDED])
            return True
    return False


@helper
def _remember(stack: Stack, depth: int, bounds: Array, counts: Array) -> None:
    words, fresh = stack.positions.shape[1], stack.frames[depth, _FRESH]
    if fresh > stack.frames[depth, _KNOWN]:
        row, is_known = find_row(bounds, stack.keys, depth, words)
        stack.status[BOUNDS_USED] += not is_known
        for word in range(words):
            bounds[row, word] = stack.keys[depth, word]
        bounds[row, words] = min(fresh, NEVER)
    if len(counts) and stack.frames[depth, NEEDS] <= stack.frames[depth, LEFT]:
        row, _ = find_row(counts, stack.keys, depth, words + 1)
        stack.status[COUNTS_USED] += 1
        for column in range(counts.shape[1]):
            counts[row, column] = stack.keys[depth, column] if column <= words else stack.ways[depth, column]


@helper
def _walk(
    board: JumpTables, lookup: Lookup, stack: Stack, bounds: Array, counts: Array, budget: int
) -> tuple[int, int]:
    frames, first_limb = stack.frames, stack.positions.shape[1] + 1
    depth, opened = stack.status[DEPTH], 0
    resumed = depth < 0  # from a finish, which is still on the stack
    depth = len(frames) - 1 if resumed else depth
    while opened < budget:
        if resumed:
            searching = resumed = False
        else:
            opened += 1
            searching = _open(board, lookup, stack, depth, bounds, counts)
            if depth == len(frames) - 1 and stack.ways[depth, first_limb] and not len(counts):
                stack.status[DEPTH] = -1
                return AT_FINISH, opened
        while not (searching and _play_next(board, stack, depth)):
            if searching:
                _remember(stack, depth, bounds, counts)
            if depth == 0:
                return DONE, opened
            depth, searching = depth - 1, True
            needs = frames[depth + 1, NEEDS]
            if needs > len(frames) - 2 - depth:  # more moves than there are jumps left
                needs = NEVER
            is_new_move = board.jumps[frames[depth, JUMP], 0] != frames[depth, LANDED]
            frames[depth, NEEDS] = min(frames[depth, NEEDS], needs + is_new_move)
            frames[depth, _FRESH] = min(frames[depth, _FRESH], needs + 1)
            if len(counts) and add_count(stack.ways, depth, stack.ways, depth + 1, first_limb):
                return OVERFLOW, opened
        depth += 1
    stack.status[DEPTH] = depth
    return PAUSED, opened


@kernel
def descend(
    board: JumpTables, lookup: Lookup, stack: Stack, bounds: Array, counts: Array, budget: int
) -> tuple[int, int]:
    """Open up to `budget` frames, from the one at `DEPTH`. Returns why it stopped, and how many it opened.

    Each frame adds at most a row to each table. If `counts` has no rows, it stops at every finish instead.
    """
    return _walk(board, lookup, stack, bounds, counts, budget)  # as a helper, it counts no references

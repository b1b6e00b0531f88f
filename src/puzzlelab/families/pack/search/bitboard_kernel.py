"""The tuned search: a sliding 64-bit window, exact tables of what fits, and batches in place of branches.

A *state* is three words:

    window    bit i is set if the position i after the first open one is filled; bits 0 and 63 are clear
    stock     the counters of `budget.Counter`, and in the top bits the state's weight less 1
    position  the first open one

A *task* is a state and a fourth word, with a bit for each orientation that fits there and is still untried.
With more than 64 orientations a state makes several tasks, and the position's top half says which 64.

An ordinary backtracker spends most of its time on mispredicted branches. This one keeps a stack of tasks for
each depth, and tries one orientation for each of a batch of them in a loop with no branch on the data: every
result is written, and the write pointer moves on only if it is wanted. A stack is filled only while it holds
less than a batch, which bounds the memory. With a batch of one this is plain depth-first search.
"""

from typing import NamedTuple

import numpy as np

from puzzlelab.kernels.bits import lowest_bit, popcount
from puzzlelab.kernels.kernel import Array, helper, kernel

WINDOW_BITS = 63
CHUNK_BITS = 12
CHUNKS_A_WORD = 5
WEIGHT_SHIFT = 58

WINDOW, STOCK, POSITION, UNTRIED = range(4)
# The columns of `Tables.views`: windows on the board, as seen from each position.
BLOCKED, ENCLOSED, PAIRED, JOINED = range(4)
LEVEL, FLOOR = range(2)

_u64 = np.uint64
_ZERO, _ONE, _HALF, _LOW_HALF = _u64(0), _u64(1), _u64(32), _u64(0xFFFF_FFFF)
_CHUNK = _u64((1 << CHUNK_BITS) - 1)
_NARROW_CHUNKS = 2
_NODES_A_CALL = 2_000_000


class Tables(NamedTuple):
    shapes: Array
    """Each orientation as a window."""
    costs: Array
    """By position and orientation: what is added to the stock."""
    on_board: Array
    """By word and position: the orientations that may start there."""
    allowed: Array
    """By word, and then by chunk and pattern: the orientations that 12 bits of window or stock allow."""
    views: Array
    """By position: the cells filled from the start; those whose neighbours all lie in the window, if a hole
    of one cell or of two must stay empty; and for each axis, those that have a next cell along it."""
    strides: tuple[np.uint64, ...]
    gap_mask: np.uint64
    gap_top: np.uint64
    """The gap counter is lowest in the stock, and reads this when none is left."""
    floors: Array
    """Rows of a mask and the least that the stock of a solution has under it."""
    wide_window: bool
    wide_stock: bool


class Stacks(NamedTuple):
    tasks: Array
    sizes: Array
    """For each level, the height of its stack. Level 0 is the seeds."""
    fresh: Array
    """The states that the last batch made."""
    trail: Array
    """For each level, the position and orientation last tried by its top task."""
    cursor: Array
    """The current level, and the first that is not finished."""


@helper
def _stranded(tables: Tables, window: np.uint64, position: np.uint64) -> np.uint64:
    """The open cells in holes of one or two cells, which no piece can cover."""
    views, (a, b, c), free = tables.views, tables.strides, ~window
    along_a = free & free >> a & views[position, JOINED]
    along_b = free & free >> b & views[position, JOINED + 1]
    along_c = free & free >> c & views[position, JOINED + 2]
    one, two = along_a, _ZERO  # the cells with at least so many open neighbours
    for side in (along_a << a, along_b, along_b << b, along_c, along_c << c):
        two |= one & side
        one |= side
    ends = ~two & views[position, PAIRED]
    pairs = ends & (along_a & ends >> a | along_b & ends >> b | along_c & ends >> c)
    return _u64(popcount(free & ~one & views[position, ENCLOSED]) + 2 * popcount(pairs))


@helper
def _place(tables: Tables, tasks: Array, first: int, last: int, fresh: Array) -> tuple[int, int]:
    """Try one orientation of each task. Return the stack's new height, and the number of fresh states."""
    kept, made = _u64(first), _ZERO
    for at in range(_u64(first), _u64(last)):
        window, stock = tasks[at, WINDOW], tasks[at, STOCK]
        place, untried = tasks[at, POSITION], tasks[at, UNTRIED]
        position, orientation = place & _LOW_HALF, (place >> _HALF) + _u64(lowest_bit(untried))
        untried &= untried - _ONE
        tasks[kept, WINDOW], tasks[kept, STOCK] = window, stock
        tasks[kept, POSITION], tasks[kept, UNTRIED] = place, untried
        kept += _u64(untried != _ZERO)

        window |= tables.shapes[orientation]
        stock += tables.costs[position, orientation]
        while window & _ONE:  # once, unless the whole window is filled
            step = _u64(lowest_bit(~window))
            position += step
            window = window >> step | tables.views[position, BLOCKED]
        fresh[made, WINDOW], fresh[made, STOCK], fresh[made, POSITION] = window, stock, position
        made += _u64(_stranded(tables, window, position) + (stock & tables.gap_mask) <= tables.gap_top)
    return int(np.int64(kept)), int(np.int64(made))


@helper
def _look_up(allowed: Array, bits: np.uint64, first_chunk: int, wide: bool) -> np.uint64:
    fitting = ~_ZERO
    for chunk in range(CHUNKS_A_WORD):
        if chunk < _NARROW_CHUNKS or wide:
            pattern = bits >> _u64(chunk * CHUNK_BITS) & _CHUNK
            fitting &= allowed[_u64(first_chunk + chunk << CHUNK_BITS) + pattern]
    return fitting


@helper
def _offer(tables: Tables, fresh: Array, made: int, tasks: Array, height: int) -> int:
    """Push a task for each fresh state at which something fits, and return the stack's new height."""
    top = _u64(height)
    for word in range(len(tables.allowed)):
        allowed, on_board = tables.allowed[word], tables.on_board[word]
        for at in range(_u64(made)):
            window, stock, position = fresh[at, WINDOW], fresh[at, STOCK], fresh[at, POSITION]
            fitting = on_board[position] & _look_up(allowed, window >> _ONE, 0, tables.wide_window)
            fitting &= _look_up(allowed, stock, CHUNKS_A_WORD, tables.wide_stock)
            tasks[top, WINDOW], tasks[top, STOCK] = window, stock
            tasks[top, POSITION], tasks[top, UNTRIED] = position | _u64(64 * word) << _HALF, fitting
            top += _u64(fitting != _ZERO)
    return int(np.int64(top))


@helper
def _worth(tables: Tables, stock: np.uint64) -> int:
    """What a full board counts for: its weight, or 0 if a required piece is missing."""
    for row in range(len(tables.floors)):
        if stock & tables.floors[row, 0] < tables.floors[row, 1]:
            return 0
    return int(np.int64(stock >> _u64(WEIGHT_SHIFT)) + 1)


@helper
def _copy_state(source: Array, at: int, target: Array, to: int) -> None:
    for word in range(3):
        target[to, word] = source[at, word]


@kernel
def search(tables: Tables, seeds: Array, stacks: Stacks, batch: int, children: Array) -> tuple[int, int, int]:
    """Search below the seeds for a moment; with a batch of one, only as far as the next solution.

    Return the weight of the solutions found, the placements made, and the number of `children`. If there is
    room for those, the search is one level deep and collects them, along with the seeds that are complete.
    """
    sizes, fresh, end = stacks.sizes, stacks.fresh, _u64(len(tables.views) - 1)
    level, floor = stacks.cursor[LEVEL], stacks.cursor[FLOOR]
    found = nodes = collected = 0
    while floor < len(sizes) and nodes < _NODES_A_CALL and not (batch == 1 and found):
        if len(children) and collected + batch > len(children):
            break
        if level > floor and sizes[level] < batch:
            level -= 1
            continue
        if sizes[level] == 0:
            level = floor = floor + 1
            continue
        last = sizes[level]
        first = max(0, last - batch)
        if level == 0:
            sizes[0], made = first, last - first
            for at in range(made):
                _copy_state(seeds, first + at, fresh, at)
        else:
            place, untried = stacks.tasks[level, first, POSITION], stacks.tasks[level, first, UNTRIED]
            stacks.trail[level, 0] = place & _LOW_HALF
            stacks.trail[level, 1] = (place >> _HALF) + _u64(lowest_bit(untried))
            sizes[level], made = _place(tables, stacks.tasks[level], first, last, fresh)
            nodes += last - first
        if len(children):
            for at in range(made):
                if level == 1 or fresh[at, POSITION] == end:
                    _copy_state(fresh, at, children, collected)
                    collected += 1
            if level == 1:
                continue
        for at in range(made):
            if fresh[at, POSITION] == end:
                found += _worth(tables, fresh[at, STOCK])
        level += 1
        sizes[level] = _offer(tables, fresh, made, stacks.tasks[level], sizes[level])
    stacks.cursor[LEVEL], stacks.cursor[FLOOR] = level, floor
    return found, nodes, collected

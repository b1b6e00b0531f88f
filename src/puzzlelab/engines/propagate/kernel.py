"""Depth-first search with propagation. All its state is in the memory, so it can return and carry on.

It branches on the decisions first. Once they are fixed it looks for one completion by the auxiliary
variables, so those never change a count.
"""

from puzzlelab.engines.propagate.propagators import LAST_IDEMPOTENT, run
from puzzlelab.engines.propagate.store import (
    AUXILIARY,
    BOUND,
    DESCENDS,
    END,
    FIRST,
    FIXED_DIFFERENCES,
    FIXED_RULES,
    FRAME,
    HEAD,
    HUGE,
    IS_DEAF,
    IS_EXACT,
    KIND,
    LAST,
    LEARNS,
    LISTS_END,
    NODES,
    OBJECTIVE,
    OUTPUT,
    OUTPUT_END,
    PRIORITY,
    QUEUE_MASK,
    QUICK_QUEUE,
    RANK,
    RING,
    RULES,
    SLOW_QUEUE,
    STACK,
    STATE,
    TOP,
    TRAIL_LIMIT,
    VARIABLES_END,
    WEIGHT,
    WORK,
    Memory,
    high,
    keep,
    low,
    narrow,
    wake,
    wide_size,
)  # fmt: skip
from puzzlelab.kernels.bits import highest_bit, lowest_bit, pointer_to, popcount, shifted_down
from puzzlelab.kernels.kernel import Array, helper, kernel

# A frame of the stack
VARIABLE = 0
OPTIONS = 1  # the bits not yet tried; for a wide variable, its two halves
MIDDLE = 2
MARK = 3  # the end of the trail before the branch
UNFIXED = 4  # the list of variables has only fixed ones before this
FRAME_WORDS = 5

# States
PROPAGATING, BACKTRACKING, DONE, AT_FIXPOINT = range(4)

FULL_PRIORITY = 1 << 24
CONSTRAINT_WEIGHT = 8
"""What a propagator or a failure adds to a variable's weight. A neighbour in an all-different adds 1."""
_LARGEST_SIZE = 1 << 12


@helper
def _tell_watchers(m: Memory, x: int, bits: int, but: int) -> bool:
    """Act on a small variable's new domain. These loops are the hottest, and have no other branches."""
    is_fixed = bits & (bits - 1) == 0
    top, is_alive = m[TOP], True
    at, end = m[x + FIXED_DIFFERENCES], m[x + RULES]
    if is_fixed:
        # Another variable, and the differences of bits that it must avoid: upward, and downward from bit 63.
        bit = lowest_bit(bits)
        while at < end:
            y = m[at]
            old = m[y]
            new = old & ~(m[at + 1] << bit | shifted_down(m[at + 2], 63 - bit))
            m[y], m[top], m[top + 1], m[top + 2] = new, y, old, new
            top += 3 * (new != old)
            is_alive &= new != 0
            at += 3
    # A rule is a clause of two literals: a mask of this variable, then another variable and its mask.
    at, end = end, m[x + FIXED_RULES + is_fixed]
    while at < end:
        y = m[at + 1]
        old = m[y]
        new = old & (m[at + 2] | -(bits & m[at] != 0))
        m[y], m[top], m[top + 1], m[top + 2] = new, y, old, new
        top += 3 * (new != old)
        is_alive &= new != 0
        at += 3
    m[TOP] = top
    if is_alive:
        wake(m, x, is_fixed, but)
    return is_alive


@helper
def _propagate(m: Memory, work: int) -> tuple[int, int]:
    """The next state, and the work that is left."""
    head, own_end, p = m[HEAD], 0, 0
    while True:
        while head < m[TOP]:
            x, bits = m[head], m[head + 2]
            head += 3
            if m[x] == bits:  # or else a later entry has the news
                work -= 4 + ((m[x + LISTS_END] - m[x + RULES]) >> 1)
                if not _tell_watchers(m, x, bits, p if head <= own_end else 0):
                    return BACKTRACKING, work
        queue = m[QUICK_QUEUE]
        if m[queue + FIRST] == m[queue + LAST]:
            queue = m[SLOW_QUEUE]
        if m[queue + FIRST] == m[queue + LAST] or work < 0:
            m[HEAD] = head
            return AT_FIXPOINT if m[queue + FIRST] == m[queue + LAST] else PROPAGATING, work
        p = m[queue + RING + (m[queue + FIRST] & m[QUEUE_MASK])]
        m[queue + FIRST] += 1
        m[p + IS_DEAF] = 0
        work -= 2 * (m[p + END] - p)
        if not run(m, p):
            return BACKTRACKING, work
        own_end = m[TOP] if m[p + KIND] <= LAST_IDEMPOTENT else 0


@helper
def _empty(m: Memory, queue: int) -> None:
    first = m[queue + FIRST]
    while first < m[queue + LAST]:
        m[m[queue + RING + (first & m[QUEUE_MASK])] + IS_DEAF] = 0
        first += 1
    m[queue + FIRST] = first


@helper
def _size(m: Memory, x: int) -> int:
    return popcount(m[x]) if m[x] else wide_size(m, x)


@helper
def _select(m: Memory, unfixed: int, end: int) -> tuple[int, int]:
    """The best variable of a section, or 0; and where its unfixed ones begin, now that the rest are first."""
    best, best_key, at = 0, HUGE, unfixed
    while at < end:
        x = m[at]
        size = _size(m, x)
        m[at], m[unfixed] = m[unfixed], x
        unfixed += size == 1
        key = (min(size, _LARGEST_SIZE) * m[x + PRIORITY] << 24) + m[x + RANK] | (size == 1) << 62
        best = x if key < best_key else best
        best_key = min(key, best_key)
        at += 1
    return best, unfixed


@kernel
def search(memory: Array, solutions: Array, wanted: int, work: int) -> int:
    """Go on until `wanted` solutions are found or the work is spent, and return how many were.

    If `solutions` is not empty it takes their values. With `wanted` 0 it only propagates, having first
    narrowed each variable to the range that `solutions` gives as (variable, least, most).
    """
    m, out, room = pointer_to(memory), pointer_to(solutions), len(solutions)
    found = written = 0
    m[WORK] += work
    state, frame = m[STATE], m[FRAME]
    while wanted == 0 and written < room and state != DONE:
        state = PROPAGATING if narrow(m, out[written], out[written + 1], out[written + 2]) else DONE
        written += 3
    while state != DONE and work >= 0 and m[TOP] < m[TRAIL_LIMIT]:
        if state == PROPAGATING:
            state, work = _propagate(m, work)
            if state == BACKTRACKING:
                _empty(m, m[QUICK_QUEUE])
                _empty(m, m[SLOW_QUEUE])
                if m[LEARNS] and frame != m[STACK]:
                    x = m[frame + VARIABLE]
                    m[x + WEIGHT] += CONSTRAINT_WEIGHT
                    m[x + PRIORITY] = FULL_PRIORITY // m[x + WEIGHT] + 1

        if state == AT_FIXPOINT:
            if wanted == 0:
                break
            unfixed = m[frame + UNFIXED]
            work -= 50 + 2 * (m[AUXILIARY + (unfixed >= m[AUXILIARY])] - unfixed)
            x = 0
            while x == 0 and unfixed < m[VARIABLES_END]:
                x, unfixed = _select(m, unfixed, m[AUXILIARY + (unfixed >= m[AUXILIARY])])
            state = BACKTRACKING
            if x and room == 0 and m[x + IS_EXACT] and unfixed + 1 == m[AUXILIARY] == m[VARIABLES_END]:
                found += _size(m, x)
            elif x:
                frame += FRAME_WORDS
                m[frame + VARIABLE], m[frame + MARK], m[frame + UNFIXED] = x, m[TOP], unfixed
                m[frame + OPTIONS] = m[x] if m[x] else 3
                m[frame + MIDDLE] = (low(m, x) + high(m, x)) >> 1
            else:
                found += 1
                for at in range(m[OUTPUT], m[OUTPUT_END] if room else 0):
                    out[written] = low(m, m[at])
                    written += 1
                while m[OBJECTIVE] == 0 and frame != m[STACK] and m[frame + UNFIXED] >= m[AUXILIARY]:
                    frame -= FRAME_WORDS
            if found >= wanted:
                break

        if state == BACKTRACKING:
            while frame != m[STACK] and m[frame + OPTIONS] == 0:
                frame -= FRAME_WORDS
            if frame == m[STACK]:
                state = DONE
                break
            top, mark = m[TOP], m[frame + MARK]
            while top > mark:
                top -= 3
                m[m[top]] = m[top + 1]
            m[TOP] = m[HEAD] = top
            m[NODES] += 1
            x, options = m[frame + VARIABLE], m[frame + OPTIONS]
            option = 1 << highest_bit(options) if m[DESCENDS] else options & -options
            m[frame + OPTIONS] = options ^ option
            if m[x]:
                keep(m, x, option)
            else:
                middle = m[frame + MIDDLE]
                narrow(m, x, middle + 1 if option == 2 else -HUGE, HUGE if option == 2 else middle)
            goal = m[OBJECTIVE]
            if goal == 0 or narrow(m, goal, low(m, goal), m[BOUND]):
                state = PROPAGATING
    m[STATE], m[FRAME] = state, frame
    m[WORK] -= work
    return found

"""The search's memory, and the operations on domains.

Everything is in one array of int64, `m`: the registers, then the variables, the propagators, their queues,
the stack and the trail. A variable or a propagator is the address of its record.

A variable whose values span at most 64 is *small*: its domain is one word of bits. Any other is *wide*: it
has bounds, and a bitset as well if its span is moderate. A *literal* is a small variable and a mask of
values. Each operation that narrows a domain returns False if it would leave no value.

The trail has (address, old word, new word) for each change. It undoes them on backtracking, and it is also
the queue of small variables whose watchers have not yet been told.
"""

from puzzlelab.kernels.bits import highest_bit, lowest_bit, popcount, shifted_down
from puzzlelab.kernels.kernel import helper, subroutine

Memory = list[int]
"""In truth a pointer to int64."""

# Registers
TOP = 0  # the end of the trail
HEAD = 1  # its first entry that has not been propagated
TRAIL_LIMIT = 2  # past this, one more node might not fit
NODES = 3
QUICK_QUEUE, SLOW_QUEUE, QUEUE_MASK = 4, 5, 6
STACK, FRAME = 7, 8  # the root's frame, and the latest
BRANCHING, AUXILIARY, VARIABLES_END = 9, 10, 11  # the list of variables, in two sections
OUTPUT, OUTPUT_END = 12, 13  # the list of those that a solution shows
OBJECTIVE, BOUND = 14, 15  # a variable, or 0, that must be at most the bound
LEARNS, DESCENDS = 16, 17  # whether failures steer the variable order; whether large values come first
STATE = 18
WORK = 19  # all that has been spent, in units of about a nanosecond
REGISTERS = 20

# A variable's record
BITS = 0  # 0 for a wide variable
BASE = 1  # the value of bit 0
LOW, HIGH = 2, 3
BITSET = 4  # a wide variable's words of 32 values, or 0
SAVED_AT = 5  # the node at which its bounds were last put on the trail
WEIGHT, PRIORITY = 6, 7  # the latter is the former's inverse; the least size * priority goes first
IS_EXACT = 8  # whether each value that is left is a solution, once all other variables are fixed
# Its lists lie end to end. Those that begin with FIXED apply only once it has one value.
FIXED_DIFFERENCES, RULES, FIXED_RULES, WATCHERS, FIXED_WATCHERS, LISTS_END = range(9, 15)
RANK = 15  # breaks ties in the variable order
VARIABLE_WORDS = 16

# A propagator's record
KIND = 0
IS_DEAF = 1  # 1 while it is queued, and while it is entailed: nothing need wake it
QUEUE = 2
GUARD, GUARD_MASK = 3, 4  # its enforcement literal
END = 5
ARGUMENTS = 6

# A queue's record
FIRST, LAST, RING = 0, 1, 2

NEVER = -(1 << 63)
"""No bound or word of a bitset has this value."""
HUGE = 1 << 62


@helper
def shifted(bits: int, places: int) -> int:
    """Up, or down for a negative number."""
    moved = bits << (places & 63) if places >= 0 else shifted_down(bits, -places & 63)
    return moved if -64 < places < 64 else 0


@helper
def low(m: Memory, x: int) -> int:
    return m[x + BASE] + lowest_bit(m[x]) if m[x] else m[x + LOW]


@helper
def high(m: Memory, x: int) -> int:
    return m[x + BASE] + highest_bit(m[x]) if m[x] else m[x + HIGH]


@helper
def contains(m: Memory, x: int, value: int) -> bool:
    at = value - m[x + BASE]
    if m[x]:
        return (0 <= at < 64) & (m[x] >> (at & 63) & 1 != 0)
    if value < m[x + LOW] or value > m[x + HIGH]:
        return False
    return m[x + BITSET] == 0 or m[m[x + BITSET] + (at >> 5)] >> (at & 31) & 1 != 0


@subroutine
def wide_size(m: Memory, x: int) -> int:
    if m[x + BITSET] == 0:
        return m[x + HIGH] - m[x + LOW] + 1
    first, last = m[x + LOW] - m[x + BASE], m[x + HIGH] - m[x + BASE]
    word, end = m[x + BITSET] + (first >> 5), m[x + BITSET] + (last >> 5)
    size = -popcount(m[word] & ((1 << (first & 31)) - 1)) - popcount(m[end] >> (last & 31) >> 1)
    while word <= end:
        size += popcount(m[word])
        word += 1
    return int(size)


@helper
def keep(m: Memory, x: int, mask: int) -> bool:
    """Narrow a small variable. The entry is always written, since a branch here is hard to predict."""
    old, top = m[x], m[TOP]
    new = old & mask
    m[x], m[top], m[top + 1], m[top + 2] = new, x, old, new
    m[TOP] = top + 3 * (new != old)
    return new != 0


@helper
def save(m: Memory, address: int) -> None:
    top = m[TOP]
    m[top], m[top + 1], m[top + 2] = address, m[address], NEVER
    m[TOP] = top + 3


@helper
def retire(m: Memory, p: int, is_entailed: bool) -> None:
    """Let the running propagator rest until the search backtracks. As in `keep`, there is no branch."""
    top = m[TOP]
    m[p + IS_DEAF], m[top], m[top + 1], m[top + 2] = is_entailed, p + IS_DEAF, 0, NEVER
    m[TOP] = top + 3 * is_entailed


@helper
def wake(m: Memory, x: int, is_fixed: bool, but: int) -> None:
    """Queue a variable's watchers. Each is a propagator, and a mask of the values that let it sleep."""
    at, end, bits = m[x + WATCHERS], m[x + FIXED_WATCHERS + is_fixed], m[x]
    ring_mask = m[QUEUE_MASK]
    while at < end:
        p = m[at]
        queue, is_deaf = m[p + QUEUE], m[p + IS_DEAF]
        is_due = (is_deaf ^ 1) & (bits & m[at + 1] == 0) & (p != but)
        last = m[queue + LAST]
        m[queue + RING + (last & ring_mask)] = p
        m[queue + LAST], m[p + IS_DEAF] = last + is_due, is_deaf | is_due
        at += 2


@subroutine
def _narrow_wide(m: Memory, x: int, least: int, most: int) -> bool:
    while least <= most and not contains(m, x, least):
        least += 1
    while least < most and not contains(m, x, most):
        most -= 1
    if least > most:
        return False
    if m[x + SAVED_AT] != m[NODES]:  # bounds can creep a long way within one node
        m[x + SAVED_AT] = m[NODES]
        save(m, x + LOW)
        save(m, x + HIGH)
    m[x + LOW], m[x + HIGH] = least, most
    wake(m, x, least == most, x)
    return True


@subroutine
def narrow(m: Memory, x: int, least: int, most: int) -> bool:
    first, last = low(m, x), high(m, x)
    if least <= first and most >= last:
        return True
    least, most = max(least, first), min(most, last)
    if least > most:
        return False
    if m[x]:
        return keep(m, x, (-1 << (least - m[x + BASE])) & ~(-2 << (most - m[x + BASE])))
    return _narrow_wide(m, x, least, most)


@subroutine
def remove(m: Memory, x: int, value: int) -> bool:
    """A variable with bounds alone keeps a value that lies between them."""
    if not contains(m, x, value):
        return True
    at = value - m[x + BASE]
    if m[x]:
        return keep(m, x, ~(1 << at))
    least, most = m[x + LOW], m[x + HIGH]
    if least < value < most:
        if m[x + BITSET] == 0:
            return True
        word = m[x + BITSET] + (at >> 5)
        save(m, word)
        m[word] &= ~(1 << (at & 31))
    return _narrow_wide(m, x, least + (value == least), most - (value == most))

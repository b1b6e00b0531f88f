"""The propagators of `deduce`, except those in `sums`.

A propagator's variables are `scopes[first:end]`, and its own numbers begin at `data[at]`. It narrows them,
and returns digits that its cells must hold, or -1 if nothing fits. It need not deduce all that it could,
but once each of its cells has one digit it must tell whether they fit.
"""

from typing import Any

from puzzlelab.families.sudoku.search.tables import PILES, Tables
from puzzlelab.kernels.bits import instruction, lowest_bit, popcount
from puzzlelab.kernels.kernel import Array, LazyModule, helper

# How deductions take candidates away. `deductions` has the layout of a state.

ir, types = LazyModule("llvmlite.ir"), LazyModule("numba.types")


@instruction
def highest_bit(_: Any, word: Any) -> Any:
    """The index of the highest bit set in an int64; -1 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = builder.ctlz(arguments[0], ir.Constant(ir.IntType(1), 0))
        return builder.sub(ir.Constant(zeros.type, 63), zeros)

    return types.int64(types.int64), emit


@helper
def is_single(values: int) -> bool:
    """True also for no values at all."""
    return values & (values - 1) == 0


@helper
def narrow(tables: Tables, state: Array, variable: int, keep: int) -> None:
    before = state[variable]
    state[variable] = before & keep
    state[tables.changed + (variable >> 6)] |= int(before & ~keep != 0) << (variable & 63)


@helper
def strike(tables: Tables, state: Array, word: int, cells: int, digit: int) -> None:
    """Take a digit from those cells that are one word of a set. All of them must have it as a place."""
    state[tables.changed + word] |= cells
    while cells:
        state[64 * word + lowest_bit(cells)] &= ~digit
        cells &= cells - 1


@helper
def _common(tables: Tables, state: Array, propagator: int, places: int, sets: Array, word: int) -> int:
    """One word of the intersection of `sets[cell]`, over a digit's places among the propagator's cells."""
    common = -1
    for at in range(tables.words):
        inside = state[places + at] & tables.areas[propagator, at]
        while inside:
            common &= sets[64 * at + lowest_bit(inside), word]
            inside &= inside - 1
    return common


@helper
def point(tables: Tables, state: Array, propagator: int, digits: int) -> None:
    """The propagator's cells must hold these digits.

    So a cell that sees all of a digit's places among them cannot hold it, and a cage around them must.
    """
    while digits:
        places = tables.places + lowest_bit(digits) * tables.words
        for word in range(tables.words):
            seeing = state[places + word] & _common(tables, state, propagator, places, tables.peers, word)
            strike(tables, state, word, seeing, digits & -digits)
        for word in range(tables.cages.shape[1]):
            around = _common(tables, state, propagator, places, tables.cages, word)
            while around:
                cage = 64 * word + lowest_bit(around)
                if cage < len(tables.having):  # a digit with no place at all is inside every bit
                    narrow(tables, state, tables.size**2 + cage, tables.having[cage, lowest_bit(digits)])
                around &= around - 1
        digits &= digits - 1


# The propagators of `deduce`, except those in `sums`.


@helper
def fit_group(tables: Tables, state: Array, first: int, end: int, tally: int) -> int:
    """Cells that differ need as many digits. If they have no more, a digit with one place goes there.

    Of the digits that they must hold it returns those with few places, and fewer than `state[tally]` recalls.
    """
    once = twice = thrice = more = placed = ones = twos = 0
    for place in range(first, end):
        digits = state[tables.scopes[place]]
        more |= thrice & digits
        thrice |= twice & digits
        twice |= once & digits
        once |= digits
        placed |= digits if is_single(digits) else 0
        twos ^= ones & digits  # the two lowest bits of each digit's number of places
        ones ^= digits
    if popcount(once) != end - first:
        return 0 if popcount(once) > end - first else -1
    hidden = once & ~twice & ~placed
    for place in range(first, end if hidden else first):
        own = state[tables.scopes[place]] & hidden
        if not is_single(own):
            return -1
        narrow(tables, state, tables.scopes[place], own if own else -1)
    if hidden:
        return 0  # it runs again once the digits are placed
    differences = state[tally] ^ (ones | twos << 32)
    state[tally] ^= differences
    return int((differences | differences >> 32) & twice & (~more if tables.size <= 9 else -1))


@helper
def fit_choice(
    tables: Tables, state: Array, scratch: Array, first: int, end: int, at: int, last: int, tally: int
) -> int:
    """Keep the digits of the patterns that still fit. The data say if the cells differ, then list them.

    The patterns are dealt into `PILES` piles, and `state[tally]` is the set of piles in which one may fit.
    """
    count = end - first
    for index in range(count):
        scratch[index], scratch[count + index] = 0, state[tables.scopes[first + index]]
    required, piles, kept = -1, state[tally], 0
    while piles:
        for pattern in range(at + 1 + lowest_bit(piles) * count, last, PILES * count):
            needed = _fit_pattern(tables.data, scratch, count, pattern, tables.data[at])
            required &= needed
            kept |= piles & -piles if needed >= 0 else 0
        piles &= piles - 1
    state[tally] = kept
    for index in range(count):
        narrow(tables, state, tables.scopes[first + index], scratch[index])
    return required


@helper
def _fit_pattern(data: Array, scratch: Array, count: int, pattern: int, differ: int) -> int:
    """Add the digits that it allows to `scratch[:count]`. The cells' candidates follow those."""
    once = twice = forced = clashes = 0
    for index in range(count):
        digits = scratch[count + index] & data[pattern + index]
        if not digits:
            return -1
        twice |= once & digits
        once |= digits
        single = digits if is_single(digits) else 0
        clashes |= forced & single
        forced |= single
    spare = popcount(once) - count if differ else 1
    if spare < 0 or (differ and clashes):
        return -1
    hidden, taken = 0 if spare else ~twice, forced if differ else 0
    for index in range(count):
        digits = scratch[count + index] & data[pattern + index]
        digits = digits if is_single(digits) else digits & ~taken
        scratch[index] |= (digits & hidden) or digits
    return forced if spare else once


@helper
def fit_short_run(tables: Tables, state: Array, first: int, end: int) -> int:
    """Two or three cells hold consecutive digits. Each order is tried for all runs at once, as bits."""
    one, two, three = tables.scopes[first], tables.scopes[first + 1], tables.scopes[end - 1]
    a, b, c = state[one], state[two], state[three]
    if end - first == 2:
        lowest = a & b >> 1 | b & a >> 1
        narrow(tables, state, one, b << 1 | b >> 1)
        narrow(tables, state, two, a << 1 | a >> 1)
    else:
        lowest = kept_a = kept_b = kept_c = 0
        for i, j, k in ((0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)):
            fits = a >> i & b >> j & c >> k
            lowest, kept_a, kept_b, kept_c = (
                lowest | fits,
                kept_a | fits << i,
                kept_b | fits << j,
                kept_c | fits << k,
            )
        narrow(tables, state, one, kept_a)
        narrow(tables, state, two, kept_b)
        narrow(tables, state, three, kept_c)
    if not lowest:
        return -1
    in_every_run = ((lowest & -lowest) << end - first) - 1 & -1 << highest_bit(lowest)
    placed = (a if is_single(a) else 0) | (b if is_single(b) else 0) | (c if is_single(c) else 0)
    return int(in_every_run & ~placed)


@helper
def _above_least(digits: int) -> int:
    return -2 * (digits & -digits)


@helper
def _below_greatest(digits: int) -> int:
    return (1 << highest_bit(digits)) - 1 if digits else 0


@helper
def fit_skyline(tables: Tables, state: Array, scratch: Array, first: int, end: int, at: int) -> int:
    """`scratch[index * width + seen]` has what the tallest digit so far can be, with so many in view."""
    scopes, count, width = tables.scopes, end - first, tables.data[at] + 2
    for slot in range(count * width):
        scratch[slot] = 0
    scratch[1] = state[scopes[first]]
    for index in range(1, count):
        digits, row = state[scopes[first + index]], index * width
        for seen in range(1, width - 1):
            hiding = scratch[row - width + seen] & _above_least(digits)
            in_view = digits & _above_least(scratch[row - width + seen - 1])
            scratch[row + seen] = (hiding | in_view) & -1 << index
    for seen in range(width - 2):
        scratch[(count - 1) * width + seen] = 0
    # Going back, keep only what leads to the right number in view.
    for index in range(count - 1, 0, -1):
        digits, row, kept = state[scopes[first + index]], index * width, 0
        for seen in range(1, width - 1):
            tallest = scratch[row - width + seen]
            hiding = tallest & scratch[row + seen] & _above_least(digits)
            in_view = digits & scratch[row + seen + 1] & _above_least(tallest)
            kept |= _below_greatest(hiding) | in_view
            scratch[row - width + seen] = hiding | tallest & _below_greatest(in_view)
        narrow(tables, state, scopes[first + index], kept)
    narrow(tables, state, scopes[first], scratch[1])
    return 0 if scratch[1] else -1

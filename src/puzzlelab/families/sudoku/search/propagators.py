"""The propagators of `deduce`. `deductions` runs them, and has the layout of a state.

A propagator's variables are `scopes[first:end]`, and its own numbers begin at `data[at]`. It narrows them,
and returns digits that its cells must hold, or -1 if nothing fits. It need not deduce all that it could,
but once each of its cells has one digit it must tell whether they fit.
"""

from puzzlelab.families.sudoku.search.tables import PILES, Tables
from puzzlelab.kernels.bits import highest_bit, lowest_bit, popcount
from puzzlelab.kernels.kernel import Array, helper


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


# Cages and other sums

_NO_DIGIT = 1 << 40


@helper
def fit_cage(tables: Tables, state: Array, scratch: Array, first: int, end: int, at: int) -> int:
    """Keep the sets of digits that still fit, and their digits. The cage's own variable is `scopes[end]`.

    For each blank, `scratch` has its candidates and then those that some set has allowed so far.
    """
    scopes, data = tables.scopes, tables.data
    placed = union = blanks = 0
    for place in range(first, end):
        digits = state[scopes[place]]
        union |= digits
        scratch[2 * blanks] = digits
        scratch[2 * blanks + 1] = 0
        placed |= digits if is_single(digits) else 0
        blanks += not is_single(digits)

    values, kept, required, unsupported = state[scopes[end]], 0, union & ~placed, union & ~placed
    while values:
        index, value = lowest_bit(values), values & -values
        values ^= value
        for listed in range(at + data[at + index], at + data[at + index + 1]):
            digit_set = data[listed]
            if digit_set & ~union | placed & ~digit_set:
                continue
            free = digit_set & ~placed
            if kept & value and not (free & unsupported | required & ~free):
                continue  # it could add nothing
            once = twice = forced = 0
            fits = True
            for blank in range(blanks):
                digits = scratch[2 * blank] & free
                twice |= once & digits
                once |= digits
                single = digits if is_single(digits) else 0
                fits &= (digits != 0) & (forced & single == 0)
                forced |= single
            if not fits:
                continue
            kept |= value
            required &= free
            unsupported = 0
            for blank in range(blanks):
                digits = scratch[2 * blank] & free
                digits = digits if is_single(digits) else digits & ~forced
                scratch[2 * blank + 1] |= (digits & ~twice) or digits
                unsupported |= scratch[2 * blank] & ~scratch[2 * blank + 1]
    if not kept:
        return -1
    narrow(tables, state, scopes[end], kept)
    blank = 0
    for place in range(first, end if unsupported else first):
        if not is_single(state[scopes[place]]):
            narrow(tables, state, scopes[place], scratch[2 * blank + 1])
            blank += 1
    return int(required)


@helper
def fit_equation(tables: Tables, state: Array, scratch: Array, first: int, end: int, at: int) -> int:
    """The data are the total and then the weights. A cell counts as its digit less one."""
    lacking, blanks = tables.data[at], 0
    for place in range(first, end):
        digits, weight = state[tables.scopes[place]], tables.data[at + 1 + place - first]
        scratch[2 * blanks], scratch[2 * blanks + 1] = tables.scopes[place], weight
        lacking -= weight * lowest_bit(digits) if is_single(digits) else 0
        blanks += not is_single(digits)
    if blanks == 0:
        return -1 if lacking else 0
    if blanks <= 3:
        return _fit_few(tables, state, scratch, blanks, lacking)
    return 0 if _fit_bounds(tables, state, scratch, first, end, at) else -1


@helper
def _differ(tables: Tables, one: int, other: int) -> int:
    """All ones if the cells are peers, or else 0."""
    return int(-(tables.peers[one, other >> 6] >> (other & 63) & 1))


@helper
def _fit_few(tables: Tables, state: Array, scratch: Array, blanks: int, lacking: int) -> int:
    """Try every way to fill up to three blanks, whose cells and weights are in `scratch`.

    A missing blank has the weight 0 and the one candidate `_NO_DIGIT`.
    """
    last, last_weight = scratch[0], scratch[1]
    middle, middle_weight = (scratch[2], scratch[3]) if blanks > 1 else (last, 0)
    outer, outer_weight = (scratch[4], scratch[5]) if blanks > 2 else (last, 0)
    outers, middles = state[outer] if blanks > 2 else _NO_DIGIT, state[middle] if blanks > 1 else _NO_DIGIT
    outer_middle, outer_last = (
        _differ(tables, outer, middle) if blanks > 2 else 0,
        _differ(tables, outer, last),
    )
    middle_last, lasts = _differ(tables, middle, last), state[last]
    kept_outer = kept_middle = kept_last = 0
    required = _NO_DIGIT - 1
    while outers:
        a, rest = outers & -outers, lacking - outer_weight * lowest_bit(outers)
        outers ^= a
        left = middles & ~(a & outer_middle)
        while left:
            b, index = left & -left, rest - middle_weight * lowest_bit(left)
            left ^= b
            if abs(last_weight) > 1:
                index = -1 if index % last_weight else index // last_weight
            else:
                index *= last_weight
            c = (0 <= index < 32) << (index & 63) & lasts & ~(a & outer_last | b & middle_last)
            fits = -int(c != 0)
            kept_outer |= a & fits
            kept_middle |= b & fits
            kept_last |= c
            required &= a | b | c | ~fits
    if not kept_last:
        return -1
    narrow(tables, state, last, kept_last)
    narrow(tables, state, middle, kept_middle if blanks > 1 else -1)
    narrow(tables, state, outer, kept_outer if blanks > 2 else -1)
    return required


@helper
def _fit_bounds(tables: Tables, state: Array, scratch: Array, first: int, end: int, at: int) -> bool:
    """Keep the digits with which the other cells, at their least or most, still reach the total.

    After the weights, the data have the lengths of runs of cells that differ and have one weight.
    """
    scopes, data = tables.scopes, tables.data
    room_up, room_down, spread = data[at], -data[at], 0
    start, run = first, at + 1 + end - first
    while start < end:
        stop, weight = start + data[run], data[at + 1 + start - first]
        union = lows = highs = least = most = below = above = 0
        for place in range(start, stop):
            union |= state[scopes[place]]
        # Each cell takes the least digit that is not below its own least and that no other has taken.
        for place in range(start, stop):
            digits = state[scopes[place]]
            low, high = lowest_bit(digits), highest_bit(digits)
            upward, downward = union & ~lows & -1 << low, union & ~highs & (2 << high) - 1
            if not upward or not downward:
                return False
            lows |= upward & -upward
            highs |= 1 << highest_bit(downward)
            least += lowest_bit(upward)
            most += highest_bit(downward)
            below += lowest_bit(upward) - low
            above += high - highest_bit(downward)
        room_up -= min(weight * least, weight * most)
        room_down += max(weight * least, weight * most)
        spread = max(spread, abs(weight) * tables.size)
        slot = 4 * (start - first)
        scratch[slot], scratch[slot + 1], scratch[slot + 2], scratch[slot + 3] = lows, highs, below, above
        start, run = stop, run + 1
    if min(room_up, room_down) < 0:
        return False
    start, run = first, at + 1 + end - first
    while start < end and min(room_up, room_down) < spread:
        stop, weight, slot = start + data[run], data[at + 1 + start - first], 4 * (start - first)
        rise, fall = (room_up, room_down) if weight > 0 else (room_down, room_up)
        if abs(weight) > 1:
            rise, fall = rise // abs(weight), fall // abs(weight)
        for place in range(start, stop):
            digits = state[scopes[place]]
            high = min(highest_bit(scratch[slot]), lowest_bit(digits) + scratch[slot + 2]) + rise
            low = max(lowest_bit(scratch[slot + 1]), highest_bit(digits) - scratch[slot + 3]) - fall
            narrow(tables, state, scopes[place], (2 << min(high, 32)) - 1 & -1 << max(low, 0))
        start, run = stop, run + 1
    return True

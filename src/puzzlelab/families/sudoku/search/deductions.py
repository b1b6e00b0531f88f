"""The deductions that `deduce` makes between guesses.

A state is one row of integers, in six parts:

candidates  for each variable, the values that it has left, as bits
seen        for each cell, its candidates when `places` last heard of them
places      for each digit, the set of cells that may hold it
tallies     for each group and each choice, what its propagator recalls of its last call
changed     the set of variables whose loss of a value has not been passed on
pending     the set of propagators that have not run since one of their variables changed
"""

from puzzlelab.families.sudoku.search.propagators import (
    fit_choice,
    fit_group,
    fit_short_run,
    fit_skyline,
    highest_bit,
    is_single,
    narrow,
    point,
    strike,
)
from puzzlelab.families.sudoku.search.tables import (
    CAGE,
    CHOICE,
    DATA,
    DATA_END,
    END,
    EQUATION,
    FIRST,
    GROUP,
    KIND,
    SHORT_RUN,
    TALLY,
    Tables,
)
from puzzlelab.kernels.bits import lowest_bit
from puzzlelab.kernels.kernel import Array, helper

# The propagators of cages and other sums. `propagators` says what all propagators have in common.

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


# The deductions that `deduce` makes between guesses.

SETTLED = -1


@helper
def settle(tables: Tables, state: Array, scratch: Array) -> int:
    """Deduce until stuck, and return SETTLED. If there is no solution, return what showed it.

    That is a variable with no value left, or else the number of variables plus that of a propagator.
    """
    propagator = -1
    while True:
        variable = _take_next(state, tables.changed, tables.pending, 0)
        if variable >= 0:
            if not state[variable]:
                return variable
            _pass_on(tables, state, variable)
            continue
        # They take turns, so that each sees several changes at once.
        propagator = _take_next(state, tables.pending, len(state), propagator + 1)
        if propagator < 0:
            propagator = _take_next(state, tables.pending, len(state), 0)
        if propagator < 0:
            return SETTLED
        required = _run(tables, state, scratch, propagator)
        if required < 0:
            return tables.variables + propagator
        point(tables, state, propagator, required)


@helper
def _take_next(state: Array, start: int, end: int, least: int) -> int:
    """Remove the first member from `least` on of the set `state[start:end]`, and return it; or -1."""
    allowed = -1 << (least & 63)
    for at in range(start + (least >> 6), end):
        word = state[at] & allowed
        if word:
            state[at] ^= word & -word
            return int(64 * (at - start) + lowest_bit(word))
        allowed = -1
    return -1


@helper
def _pass_on(tables: Tables, state: Array, variable: int) -> None:
    """Wake a variable's propagators. A cell also narrows its peers and the cells related to it."""
    for word in range(tables.watchers.shape[1]):
        state[tables.pending + word] |= tables.watchers[variable, word]
    if variable >= tables.size**2:
        return
    digits = state[variable]
    lost = state[tables.seen + variable] ^ digits
    state[tables.seen + variable] = digits
    while lost:
        state[tables.places + lowest_bit(lost) * tables.words + (variable >> 6)] &= ~(1 << (variable & 63))
        lost &= lost - 1
    if is_single(digits):
        for word in range(tables.words):
            places = state[tables.places + lowest_bit(digits) * tables.words + word]
            strike(tables, state, word, places & tables.peers[variable, word], digits)
    relations = tables.relations
    for at in range(relations[variable], relations[variable + 1], 2):
        partners, left = 0, digits
        while left:
            partners |= tables.data[relations[at + 1] + lowest_bit(left)]
            left &= left - 1
        narrow(tables, state, relations[at], partners)


@helper
def _run(tables: Tables, state: Array, scratch: Array, propagator: int) -> int:
    row = tables.propagators[propagator]
    kind, first, end, at = row[KIND], row[FIRST], row[END], row[DATA]
    if kind == GROUP:
        return fit_group(tables, state, first, end, tables.tallies + row[TALLY])
    if kind == SHORT_RUN:
        return fit_short_run(tables, state, first, end)
    if kind == CAGE:
        return fit_cage(tables, state, scratch, first, end - 1, at)
    if kind == EQUATION:
        return fit_equation(tables, state, scratch, first, end, at)
    if kind == CHOICE:
        return fit_choice(tables, state, scratch, first, end, at, row[DATA_END], tables.tallies + row[TALLY])
    return fit_skyline(tables, state, scratch, first, end, at)

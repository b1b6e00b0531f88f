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
    fit_cage,
    fit_choice,
    fit_equation,
    fit_group,
    fit_short_run,
    fit_skyline,
    is_single,
    narrow,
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

"""One round of deductions, made in every lane at once and with no branch.

Each digit in turn gives up the cells that others have claimed, takes its forced cells, applies locked
candidates along the bands and down the stacks, and claims each cell that is alone in its row. Hidden
singles in boxes and columns follow from these.
"""

import numpy as np

from puzzlelab.kernels.bits import lowest_bit
from puzzlelab.kernels.kernel import Array, helper
from puzzlelab.kernels.lanes import Lanes, every_lane, load, store, zero_lanes

# How a 9x9 position is held: 33 words, in one lane of a `position` array.
#
# A band is three rows. A word holds a band's 27 cells, ten bits to a row: nine cells, then a guard bit that
# keeps a borrow or a carry within the row.
#
#     word 3 * digit + band   where the digit (0 to 8) may go; a row's guard is set until it claims a cell
#     word OPEN + band        the cells that no digit has claimed
#     word FORCED + band      open cells with one candidate left, for that digit to claim in its next turn

ROW_BITS = 10

FIRST_COLUMN = 1 | 1 << ROW_BITS | 1 << 2 * ROW_BITS
GUARDS = FIRST_COLUMN << 9
ALL_CELLS = GUARDS - FIRST_COLUMN
FIRST_ROW = 0x1FF
FIRST_BOX = FIRST_COLUMN * 0b111
BOX_STARTS = FIRST_COLUMN * 0b001_001_001
"""The first cell of each triad: the three cells that a row shares with a box."""

OPEN = 27
FORCED = 30
WORDS = 33
PAIRS = 33
"""Three more words, which a round leaves for the next guess: the open cells with exactly two candidates."""
ROWS = 36

LINE_BYTES = 82
"""A grid as text: 81 characters and a line feed."""


# The round


@helper
def _whole_rows(guards: Lanes) -> Lanes:
    """The cells of the rows whose guard bits are set."""
    return guards - (guards >> 9)


@helper
def _select(mask: int, where_set: Lanes, elsewhere: Lanes) -> Lanes:
    return (where_set & mask) | (elsewhere & ~mask)


@helper
def _in_some_matching(present: Lanes, step: int, wraps: int) -> Lanes:
    """Treat the three rows as 3x3 matrices, and keep the entries that lie on some permutation.

    A matrix's columns are `step` bits apart, and `wraps` masks its last one. Stray bits may be set
    in the result wherever no matrix lies.
    """
    below = present >> ROW_BITS | present << 2 * ROW_BITS
    above = present >> 2 * ROW_BITS | present << ROW_BITS
    below_next = _select(wraps, below << 2 * step, below >> step)
    above_next = _select(wraps, above << 2 * step, above >> step)
    minors = (below & above_next) | (above & below_next)
    return _select(wraps, minors << 2 * step, minors >> step)


@helper
def _narrow_band(position: Array, digit: int, band: int) -> Lanes:
    """The digit's cells in one band, after all that can be seen without the other bands."""
    word = load(position, 3 * digit + band)
    cells = word & ~(_whole_rows(word & GUARDS) & ~load(position, OPEN + band)) & ALL_CELLS

    # A forced cell clears its row. Of two in one row the first wins, and the second is left with no digit.
    forced = cells & load(position, FORCED + band)
    borrowed = (forced | GUARDS) - FIRST_COLUMN
    cells &= ~_whole_rows(borrowed & GUARDS) | (forced & ~borrowed)

    # The digit's three triads take one row and one box each.
    triads = (cells | cells >> 1 | cells >> 2) & BOX_STARTS
    triads = _in_some_matching(triads, 3, FIRST_BOX << 6) & BOX_STARTS
    return cells & ((triads << 3) - triads)


@helper
def _columns(cells: Lanes) -> Lanes:
    return (cells | cells >> ROW_BITS | cells >> 2 * ROW_BITS) & FIRST_ROW


@helper
def _claim(position: Array, digit: int, band: int, cells: Lanes, columns: Lanes) -> Lanes:
    """Keep to the allowed columns and claim the lone cells. Return the guards of rows with a place."""
    columns = columns >> band * ROW_BITS & FIRST_ROW
    cells &= columns | columns << ROW_BITS | columns << 2 * ROW_BITS
    borrowed = (cells | GUARDS) - FIRST_COLUMN
    unsettled = ((cells & borrowed) + ALL_CELLS) & GUARDS
    store(position, 3 * digit + band, cells | unsettled)
    store(position, OPEN + band, load(position, OPEN + band) & (~cells | _whole_rows(unsettled)))
    return borrowed


@helper
def _survey(position: Array, band: int) -> tuple[Lanes, Lanes]:
    """Count each cell's candidates. Return the cells that have none, and the forced ones."""
    once = twice = thrice = every_lane(0)
    for digit in range(9):
        cells = load(position, 3 * digit + band)
        thrice |= twice & cells
        twice |= once & cells
        once |= cells
    still_open = load(position, OPEN + band)
    store(position, FORCED + band, still_open & ~twice)
    store(position, PAIRS + band, still_open & twice & ~thrice)
    return ~once & ALL_CELLS, still_open & ~twice


@helper
def deduce(position: Array) -> tuple[int, int, int]:
    """Play one round. Return masks of the lanes that are impossible, solved, and in need of a guess."""
    open_before = load(position, OPEN) + load(position, OPEN + 1) + load(position, OPEN + 2)
    rows_with_a_place = every_lane(GUARDS)
    for digit in range(9):
        top = _narrow_band(position, digit, 0)
        middle = _narrow_band(position, digit, 1)
        bottom = _narrow_band(position, digit, 2)

        # Within a stack, the digit takes one band and one column each.
        columns = _columns(top) | _columns(middle) << ROW_BITS | _columns(bottom) << 2 * ROW_BITS
        columns = _in_some_matching(columns, 1, BOX_STARTS << 2)

        rows_with_a_place &= _claim(position, digit, 0, top, columns)
        rows_with_a_place &= _claim(position, digit, 1, middle, columns)
        rows_with_a_place &= _claim(position, digit, 2, bottom, columns)

    faults, forced = rows_with_a_place ^ GUARDS, every_lane(0)
    for band in range(3):
        empty_cells, forced_cells = _survey(position, band)
        faults |= empty_cells
        forced |= forced_cells
    # Open cells only ever get fewer, so their sum is unchanged only if they are.
    open_after = load(position, OPEN) + load(position, OPEN + 1) + load(position, OPEN + 2)
    possible, full = zero_lanes(faults), zero_lanes(open_after)
    return ~possible, possible & full, possible & ~full & zero_lanes(forced | (open_after ^ open_before))


# A deeper test for a search that keeps failing: can each house still give every digit a cell of its own?
#
# In a sparse grid, three digits may be shut into two cells while guesses go on elsewhere for a very long
# time. Hall's theorem sees that at once, by looking for a perfect matching with augmenting paths.

# Nine small numbers fit in one word, four bits each, so that nothing needs allocating.
_NOBODY = 15


@helper
def _field(word: int, index: int) -> int:
    return word >> 4 * index & 15


@helper
def _with_field(word: int, index: int, value: int) -> int:
    return word & ~(15 << 4 * index) | value << 4 * index


@helper
def _places(saved: Array, digit: int, house: int) -> int:
    """The digit's places in a house, as nine bits. Houses 0-8 are rows, 9-17 boxes and 18-26 columns."""
    kind, third, offset = house // 9, house % 9 // 3, house % 3
    if kind == 0:
        return int(np.int64(saved[3 * digit + third]) >> ROW_BITS * offset & FIRST_ROW)
    if kind == 1:
        box = np.int64(saved[3 * digit + third]) >> 3 * offset
        return int(box & 0o7 | box >> 7 & 0o70 | box >> 14 & 0o700)
    places = 0
    for band in range(3):
        column = np.int64(saved[3 * digit + band]) >> house % 9
        places |= int(column & 1 | column >> 9 & 2 | column >> 18 & 4) << 3 * band
    return places


@helper
def _has_matching(saved: Array, house: int) -> bool:
    taken = digit_in = cell_of = 0
    for newcomer in range(9):
        # Spread out through the digits that could move aside, until one can reach a free cell.
        movers, reached, reached_by = 1 << newcomer, 0, 0
        while not reached & ~taken:
            if not movers:
                return False
            mover = lowest_bit(movers)
            movers &= movers - 1
            fresh = _places(saved, mover, house) & ~reached
            if fresh & ~taken:
                fresh = 1 << lowest_bit(fresh & ~taken)
            reached |= fresh
            while fresh:
                cell = lowest_bit(fresh)
                fresh &= fresh - 1
                reached_by = _with_field(reached_by, cell, mover)
                movers |= 1 << _field(digit_in, cell)
        cell = lowest_bit(reached & ~taken)
        taken |= 1 << cell
        cell_of = _with_field(cell_of, newcomer, _NOBODY)
        while cell != _NOBODY:
            mover = _field(reached_by, cell)
            vacated = _field(cell_of, mover)
            digit_in, cell_of = _with_field(digit_in, cell, mover), _with_field(cell_of, mover, cell)
            cell = vacated
    return True


@helper
def crowded_house(saved: Array, suspect: int) -> int:
    """A house whose digits cannot all be placed, or -1. `suspect` is tried first."""
    for step in range(27):
        house = (suspect + step) % 27
        if not _has_matching(saved, house):
            return house
    return -1

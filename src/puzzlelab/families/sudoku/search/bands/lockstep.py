"""Sixteen depth-first searches in step, one in each lane.

All lanes deduce together. Then each lane that is stuck guesses, and each that has failed or finished
backtracks, or takes the next grid. With a single grid, idle lanes take untried branches from busy ones.
"""

from typing import NamedTuple

import numpy as np

from puzzlelab.families.sudoku.search.bands.deduce import (
    ALL_CELLS,
    FIRST_BOX,
    FIRST_COLUMN,
    FIRST_ROW,
    FORCED,
    GUARDS,
    LINE_BYTES,
    OPEN,
    PAIRS,
    ROW_BITS,
    ROWS,
    WORDS,
    crowded_house,
    deduce,
)
from puzzlelab.kernels.bits import lowest_bit, popcount
from puzzlelab.kernels.kernel import Array, helper, kernel
from puzzlelab.kernels.lanes import LANES, bytes_equal, lane_rows

# What happens to one lane between rounds: a grid comes in, a guess is made, or a solution goes out.

_ONE = ord("1")

# A row and a box as one mask, by the cell's bit.
_BAND_PEERS = np.array(
    [
        (FIRST_ROW << bit // ROW_BITS * ROW_BITS | FIRST_BOX << bit % ROW_BITS // 3 * 3) & ALL_CELLS
        for bit in range(30)
    ]
)
_COLUMN = np.array([FIRST_COLUMN << bit % ROW_BITS for bit in range(30)])


@helper
def _with_guard_gaps(cells: int) -> int:
    return cells & FIRST_ROW | (cells & FIRST_ROW << 9) << 1 | (cells & FIRST_ROW << 18) << 2


@helper
def read_grid(position: Array, lane: int, text: Array, start: int) -> None:
    for band in range(3):
        clues = 0
        for digit in range(9):
            given = _with_guard_gaps(bytes_equal(text, start + 27 * band, _ONE + digit))
            position[3 * digit + band, lane] = given
            clues |= given
        for digit in range(9):
            position[3 * digit + band, lane] |= ALL_CELLS & ~clues | GUARDS
        position[OPEN + band, lane] = ALL_CELLS
        position[FORCED + band, lane] = clues


@helper
def write_solution(position: Array, lane: int, text: Array, start: int) -> None:
    for digit in range(9):
        for band in range(3):
            cells = np.int64(position[3 * digit + band, lane])
            for row in range(3):
                text[np.uint64(start + 27 * band + 9 * row + lowest_bit(cells >> ROW_BITS * row))] = (
                    _ONE + digit
                )


@helper
def save(position: Array, lane: int, saved: Array) -> None:
    for word in range(WORDS):
        saved[word] = position[word, lane]


@helper
def restore(position: Array, lane: int, saved: Array) -> None:
    for word in range(WORDS):
        position[word, lane] = saved[word]


@helper
def _best_pair(position: Array, lane: int) -> int:
    """Of the cells with two candidates, the one that sees the most open cells: 32 * band + bit, or -1."""
    best = -1
    for band in range(3):
        pairs = np.int64(position[PAIRS + band, lane])
        here = np.int64(position[OPEN + band, lane])
        next_band = np.int64(position[OPEN + (band + 1) % 3, lane])
        last_band = np.int64(position[OPEN + (band + 2) % 3, lane])
        while pairs:
            bit = lowest_bit(pairs)
            pairs &= pairs - 1
            column = _COLUMN[bit]
            seen = (
                popcount(here & _BAND_PEERS[bit])
                + popcount(next_band & column)
                + popcount(last_band & column)
            )
            best = max(best, seen << 7 | 32 * band + bit)
    return best & 127 if best >= 0 else -1


@helper
def _fewest_candidates(position: Array, lane: int) -> int:
    best = 10 << 7
    for band in range(3):
        cells = np.int64(position[OPEN + band, lane])
        while cells:
            bit = lowest_bit(cells)
            cells &= cells - 1
            candidates = 0
            for digit in range(9):
                candidates += np.int64(position[3 * digit + band, lane]) >> bit & 1
            best = min(best, candidates << 7 | 32 * band + bit)
    return best & 127


@helper
def guess(position: Array, lane: int, otherwise: Array) -> None:
    """Put a digit in an open cell, and save in `otherwise` the position where it is not there."""
    chosen = _best_pair(position, lane)
    is_pair = chosen >= 0
    if not is_pair:
        chosen = _fewest_candidates(position, lane)
    band, bit = chosen >> 5, chosen & 31
    cell = 1 << bit
    digits = 0
    for digit in range(9):
        digits |= (position[3 * digit + band, lane] >> bit & 1) << digit

    save(position, lane, otherwise)
    otherwise[3 * lowest_bit(digits) + band] ^= cell
    otherwise[FORCED + band] = cell if is_pair else 0
    position[FORCED + band, lane] = cell
    rivals = digits & digits - 1
    while rivals:
        position[3 * lowest_bit(rivals) + band, lane] ^= cell
        rivals &= rivals - 1


# The loop over all lanes

_STACK_SIZE = 128
"""A ring for each lane. A guess fills a cell, so no more than 81 branches are ever waiting in one."""
_SPARE = _STACK_SIZE
_ALL_LANES = (1 << LANES) - 1
_ROUNDS_A_CALL = 100_000
_FAILURES_BEFORE_AUDIT = 512

# The entries of `progress`.
_BUSY, _NEXT_GRID, WRITTEN = range(3)


class Searches(NamedTuple):
    """All that `advance` needs to carry on where it left off."""

    text: Array
    found: Array
    """For each grid."""
    guesses: Array
    failures: Array
    """Since the grid's last solution."""
    position: Array
    grid_of: Array
    """For each lane."""
    stacks: Array
    top: Array
    bottom: Array
    progress: Array

    @classmethod
    def of(cls, lines: bytes) -> "Searches":
        grids = len(lines) // LINE_BYTES
        found, guesses, failures = np.zeros((3, grids), np.int64)
        grid_of, top, bottom, progress = np.zeros((4, LANES), np.int64)
        text = np.frombuffer(lines + bytes(32), np.uint8)  # the last band is read 32 bytes wide
        stacks = np.empty((LANES, _STACK_SIZE + 1, WORDS), np.uint32)
        return cls(text, found, guesses, failures, lane_rows(ROWS), grid_of, stacks, top, bottom, progress)


@helper
def _audit(searches: Searches, grid: int, busy: int) -> None:
    """Wipe each position of this grid that fails the pigeonhole test, so that its next round ends it."""
    suspect = 0
    for lane in range(LANES):
        if not (busy >> lane & 1 and searches.grid_of[lane] == grid):
            continue
        current = searches.stacks[lane, _SPARE]
        save(searches.position, lane, current)
        for level in range(searches.bottom[lane], searches.top[lane] + 1):
            saved = current if level == searches.top[lane] else searches.stacks[lane, level & _STACK_SIZE - 1]
            house = crowded_house(saved, suspect)
            if house >= 0:
                saved[0], suspect = 0, house
        restore(searches.position, lane, current)


@helper
def _share_branches(searches: Searches, busy: int) -> int:
    """Give each idle lane the oldest untried branch of another. Return the lanes that are now busy."""
    for giver in range(LANES):
        if busy != _ALL_LANES and searches.bottom[giver] < searches.top[giver]:
            lane = lowest_bit(~busy)
            restore(searches.position, lane, searches.stacks[giver, searches.bottom[giver] & _STACK_SIZE - 1])
            searches.bottom[giver] += 1
            busy |= 1 << lane
    return busy


@kernel
def advance(searches: Searches, limit: int, solutions: Array, listing: bool) -> bool:
    """Search for a few hundredths of a second, and return whether all is done.

    A grid is dropped at `limit` solutions. `solutions` is text: it gets each grid's first solution on that
    grid's line, or, when listing, every solution in turn, with `progress[WRITTEN]` saying how many.
    """
    text, found, guesses, failures, position, grid_of, stacks, top, bottom, progress = searches
    busy, next_grid, written = progress[_BUSY], progress[_NEXT_GRID], 0
    for _ in range(_ROUNDS_A_CALL):
        while busy != _ALL_LANES and next_grid < len(found):
            lane = lowest_bit(~busy)
            read_grid(position, lane, text, next_grid * LINE_BYTES)
            grid_of[lane] = next_grid
            next_grid += 1
            busy |= 1 << lane
        if not busy or (listing and (written + LANES) * LINE_BYTES > len(solutions)):
            break
        if len(found) == 1 and busy != _ALL_LANES and found[0] < limit:
            busy = _share_branches(searches, busy)

        impossible, solved, stuck = deduce(position)

        solved &= busy
        stuck &= busy
        ended = impossible & busy | solved
        while solved:
            lane = lowest_bit(solved)
            solved &= solved - 1
            grid = grid_of[lane]
            if listing or found[grid] == 0:
                write_solution(position, lane, solutions, (written if listing else grid) * LINE_BYTES)
                written += 1
            found[grid] = min(found[grid] + 1, limit)
            failures[grid] = 0
        while stuck:
            lane = lowest_bit(stuck)
            stuck &= stuck - 1
            guess(position, lane, stacks[lane, top[lane] & _STACK_SIZE - 1])
            top[lane] += 1
            guesses[grid_of[lane]] += 1
        while ended:
            lane = lowest_bit(ended)
            ended &= ended - 1
            grid = grid_of[lane]
            if top[lane] == bottom[lane] or found[grid] == limit:
                top[lane] = bottom[lane]
                busy ^= 1 << lane
                continue
            top[lane] -= 1
            restore(position, lane, stacks[lane, top[lane] & _STACK_SIZE - 1])
            failures[grid] += 1
            if failures[grid] % _FAILURES_BEFORE_AUDIT == 0:
                _audit(searches, grid, busy)
    progress[_BUSY], progress[_NEXT_GRID], progress[WRITTEN] = busy, next_grid, written
    return not busy and next_grid == len(found)

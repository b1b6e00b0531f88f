"""The checker and the reasons for no solution, compiled for a whole block of grids."""

from functools import cache

import numpy as np

from puzzlelab.families.sudoku.houses import named_houses
from puzzlelab.families.sudoku.notation import cell_name
from puzzlelab.families.sudoku.rules import Sudoku
from puzzlelab.kernels.bits import lowest_bit
from puzzlelab.kernels.kernel import Array, helper, kernel

_LINE_BYTES = 82
_EVERY_DIGIT = 0b11_1111_1110


@helper
def _digit_bit(solutions: bytes, start: int, row: int, column: int) -> int:
    return 1 << (solutions[np.uint64(start + 9 * row + column)] & 15)


@helper
def _is_legal(grids: bytes, solutions: bytes, start: int) -> bool:
    faults = 0
    for cell in range(81):
        clue, digit = grids[np.uint64(start + cell)], solutions[np.uint64(start + cell)]
        faults |= (digit >> 4 != ord("0") >> 4) | ((clue > ord("0")) & (clue != digit))
    for house in range(9):
        in_row = in_column = in_box = 0
        for member in range(9):
            in_row |= _digit_bit(solutions, start, house, member)
            in_column |= _digit_bit(solutions, start, member, house)
            in_box |= _digit_bit(solutions, start, house // 3 * 3 + member // 3, house % 3 * 3 + member % 3)
        faults |= (in_row & in_column & in_box) ^ _EVERY_DIGIT
    return faults == 0


@kernel
def first_illegal(grids: bytes, solutions: bytes, found: bytes) -> int:
    """The first line that claims a solution and does not hold one, or -1."""
    for index in range(len(found)):
        if found[index] and not _is_legal(grids, solutions, index * _LINE_BYTES):
            return index
    return -1


# The obstacles of classic grids again, compiled, so that a batch is not slowed by its unsolvable grids.
#
# The kernel gives each obstacle as a number, in the order in which `obstacles` looks for them.

_CLASH, _NO_DIGIT, _NO_PLACE = 1, 2, 3
_HOUSES = named_houses(Sudoku(size=9))
_HOUSE_CELLS = np.array(list(_HOUSES.values()), np.int64)


def reasons_for(grids: bytes, found: bytes) -> list[str | None]:
    """For each grid with no solution, what `Sudoku.obstacle` says."""
    numbers = np.zeros(len(found), np.int64)
    _find(grids, found, _HOUSE_CELLS, np.empty((2, 81), np.int64), numbers)
    return list(map(_in_words, numbers.tolist()))


@helper
def _number(kind: int, house: int, digit: int, cell: int, other: int) -> int:
    return kind | house << 8 | digit << 16 | cell << 24 | other << 32


@cache
def _in_words(number: int) -> str | None:
    kind, house, digit, cell, other = number.to_bytes(5, "little")
    name = list(_HOUSES)[house]
    return {
        _CLASH: f"the clues {cell_name(cell, 9)}={digit} and {cell_name(other, 9)}={digit} clash in {name}",
        _NO_DIGIT: f"the clues leave no digit for {cell_name(cell, 9)}",
        _NO_PLACE: f"the clues leave no place for {digit} in {name}",
    }.get(kind)


@helper
def _obstacle(clues: Array, houses: Array, candidates: Array) -> int:
    """`clues` has a digit's bit for each cell, or 0."""
    for house in range(len(houses)):
        seen = 0
        for cell in houses[house]:
            if clues[cell] & seen:
                for first in houses[house]:
                    if clues[first] == clues[cell]:
                        return _number(_CLASH, house, lowest_bit(clues[cell]), first, cell)
            seen |= clues[cell]
        for cell in houses[house]:
            candidates[cell] &= ~seen | clues[cell]
    for cell in range(81):
        if not candidates[cell]:
            return _number(_NO_DIGIT, 0, 0, cell, 0)
    for house in range(len(houses)):
        homeless = _EVERY_DIGIT
        for cell in houses[house]:
            homeless &= ~candidates[cell]
        if homeless:
            return _number(_NO_PLACE, house, lowest_bit(homeless), 0, 0)
    return 0


@kernel
def _find(grids: bytes, found: bytes, houses: Array, scratch: Array, numbers: Array) -> None:
    for index in range(len(found)):
        if not found[index]:
            for cell in range(81):
                mark = grids[index * _LINE_BYTES + cell]
                scratch[0, cell] = 1 << (mark & 15) if mark > ord("0") else 0
                scratch[1, cell] = scratch[0, cell] if scratch[0, cell] else _EVERY_DIGIT
            numbers[index] = _obstacle(scratch[0], houses, scratch[1])

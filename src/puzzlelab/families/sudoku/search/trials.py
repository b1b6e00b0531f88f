"""Three searches by trial and error alone. They differ only in `_next_blank`.

`grid` holds the clues and the trial placements. At each depth, the stack has the blank being tried and the
digits still to try there, with bit d for the digit d. A node is one trial placement.
"""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from puzzlelab.families.sudoku.rules import Grid
from puzzlelab.families.sudoku.search.plain import layout_of, peers_of
from puzzlelab.families.sudoku.search.stepwise import GridWalk, Stepwise, ragged
from puzzlelab.kernels.bits import lowest_bit, popcount, stop_requested
from puzzlelab.kernels.kernel import Array, helper, kernel

_NAIVE, _FEWEST, _CANDIDATES = range(3)
_FULL = -1


class _Board(NamedTuple):
    size: int
    grid: Array
    peers: Array
    cage_mates: Array
    cage_sums: Array
    """For each cell, its cage's sum, or 0."""


@helper
def _digits_in_reach(board: _Board, cell: int) -> int:
    """The digits that leave the cell's cage a sum that its other blanks could make."""
    lowest, highest = 1, board.size
    if board.cage_sums[cell]:
        lacking, blanks = board.cage_sums[cell], 0
        for at in range(board.cage_mates[cell], board.cage_mates[cell + 1]):
            digit = board.grid[board.cage_mates[at]]
            lacking -= digit
            blanks += digit == 0
        spread = blanks * (blanks - 1) // 2
        lowest = max(lowest, lacking - (blanks * board.size - spread))
        highest = min(highest, lacking - (blanks + spread))
    return (2 << highest) - (1 << lowest) if lowest <= highest else 0


@helper
def _test_each_digit(board: _Board, cell: int) -> int:
    digits = _digits_in_reach(board, cell)
    for digit in range(1, board.size + 1):
        for at in range(board.peers[cell], board.peers[cell + 1]):
            if board.grid[board.peers[at]] == digit:
                digits &= ~(1 << digit)
                break
    return digits


@helper
def _look_at_peers_once(board: _Board, cell: int) -> int:
    taken = 0
    for at in range(board.peers[cell], board.peers[cell + 1]):
        taken |= 1 << board.grid[board.peers[at]]
    return _digits_in_reach(board, cell) & ~taken


@helper
def _next_blank(board: _Board, rule: int, last: int) -> tuple[int, int]:
    """The blank to try after the cell `last`, and its candidates."""
    chosen, its_digits = _FULL, -1
    for cell in range(last + 1 if rule == _NAIVE else 0, len(board.grid)):
        if board.grid[cell] == 0:
            digits = (
                _look_at_peers_once(board, cell) if rule == _CANDIDATES else _test_each_digit(board, cell)
            )
            if popcount(digits) < popcount(its_digits):
                chosen, its_digits = cell, digits
            if rule == _NAIVE or popcount(digits) <= 1:
                break
    return chosen, its_digits


@kernel
def _advance(
    board: _Board, rule: int, blanks: Array, untried: Array, depth: int, wanted: int, budget: int, flag: Array
) -> tuple[int, int, int]:
    found = nodes = 0
    while depth >= 0 and found < wanted and nodes < budget and not stop_requested(flag):
        cell = blanks[depth]
        if untried[depth] == 0:
            board.grid[cell] = 0
            depth -= 1
            continue
        board.grid[cell] = lowest_bit(untried[depth])
        untried[depth] &= untried[depth] - 1
        nodes += 1
        blank, digits = _next_blank(board, rule, cell)
        if blank == _FULL:
            found += 1
        else:
            depth += 1
            blanks[depth], untried[depth] = blank, digits
    return depth, found, nodes


@kernel
def _first_trial(board: _Board, rule: int) -> tuple[int, int]:
    """Clues that break a rule leave no digit to try. A full grid tries its first clue anew."""
    for cell, clue in enumerate(board.grid):
        if clue and not _look_at_peers_once(board, cell) >> clue & 1:
            return cell, 0
    blank, digits = _next_blank(board, rule, -1)
    return (0, 1 << board.grid[0]) if blank == _FULL else (blank, digits)


class _TrialWalk(GridWalk):
    def __init__(self, board: _Board, rule: int, flag: Array) -> None:
        self._board, self._rule, self._flag = board, rule, flag
        self._blanks, self._untried = np.zeros((2, len(board.grid)), np.int64)
        self._blanks[0], self._untried[0] = _first_trial(board, rule)
        self.depth = 0

    def search(self, solutions: int, nodes: int) -> tuple[int, int]:
        self.depth, found, nodes = _advance(
            self._board, self._rule, self._blanks, self._untried, self.depth, solutions, nodes, self._flag
        )
        return found, nodes

    def just_found(self, number: int) -> list[Grid]:
        return [tuple(self._board.grid.tolist())]


class _Trials(Stepwise):
    handles = frozenset({"regions", "diagonals", "cages"})
    rule: ClassVar[int]

    def walk(self, clues: Sequence[tuple[int, int]]) -> GridWalk:
        puzzle = self.puzzle
        grid = np.array(puzzle.grid, np.int64)
        for cell, digit in clues:
            grid[cell] = digit
        mates: list[list[int]] = [[] for _ in grid]
        sums = np.zeros_like(grid)
        for cage in puzzle.cages:
            for cell in cage.cells:
                mates[cell], sums[cell] = [mate for mate in cage.cells if mate != cell], cage.sum
        peers = peers_of(layout_of(puzzle), tuple(cage.cells for cage in puzzle.cages))
        return _TrialWalk(
            _Board(puzzle.size, grid, ragged(peers), ragged(mates), sums), self.rule, self.monitor.flag
        )


class Naive(_Trials):
    rule = _NAIVE


class Fewest(_Trials):
    rule = _FEWEST


class Candidates(_Trials):
    rule = _CANDIDATES

"""The houses by name, for the checker, and the obstacles that they show.

Models and searches derive their own houses.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Protocol

from puzzlelab.families.sudoku.kinds.rule import Groups, Rule
from puzzlelab.families.sudoku.notation import Cage, Grid, cell_name, symbol

__all__ = ["Groups", "SudokuKeys", "cage_name", "grid_groups", "grid_houses", "named_groups", "named_houses"]


class SudokuKeys(Protocol):
    """A `Sudoku`, as the modules that its class is built from see it."""

    grid: Grid
    size: int
    box: tuple[int, int] | None
    regions: tuple[int, ...] | None
    diagonals: bool
    cages: tuple[Cage, ...]
    rules: tuple[Rule, ...]


def grid_houses(puzzle: SudokuKeys) -> Groups:
    """The houses that the puzzle has without its `rules`."""
    return _named_houses(puzzle.size, puzzle.box, puzzle.regions, puzzle.diagonals)


def named_houses(puzzle: SudokuKeys) -> Groups:
    """Every house, such as a row or a window."""
    if not puzzle.rules:
        return grid_houses(puzzle)
    added = {name: cells for name, cells in _rule_groups(puzzle).items() if len(cells) == puzzle.size}
    return {**grid_houses(puzzle), **added}


def named_groups(puzzle: SudokuKeys) -> Groups:
    """Wherever no digit may repeat: houses, cages, and such groups as the two ends of a knight's move."""
    return {**grid_groups(puzzle), **_rule_groups(puzzle)}


def grid_groups(puzzle: SudokuKeys) -> Groups:
    """The houses and the cages that the puzzle has without its `rules`."""
    return {**grid_houses(puzzle), **{cage_name(cage, puzzle.size): cage.cells for cage in puzzle.cages}}


def _rule_groups(puzzle: SudokuKeys) -> Groups:
    return {name: cells for rule in puzzle.rules for name, cells in rule.groups().items()}


def cage_name(cage: Cage, size: int) -> str:
    return f"the cage of {cage.sum} at {cell_name(cage.cells[0], size)}"


@lru_cache(maxsize=64)
def _named_houses(
    size: int, box: tuple[int, int] | None, regions: tuple[int, ...] | None, diagonals: bool
) -> Groups:
    cells = range(size * size)
    houses: defaultdict[str, tuple[int, ...]] = defaultdict(tuple)
    for cell in cells:
        houses[f"row {cell // size + 1}"] += (cell,)
    for cell in cells:
        houses[f"column {cell % size + 1}"] += (cell,)
    if box:
        height, width = box
        for cell in cells:
            band, stack = cell // size // height, cell % size // width
            houses[f"box {band * (size // width) + stack + 1}"] += (cell,)
    if regions:
        for cell in cells:
            houses[f"the region at {cell_name(regions.index(regions[cell]), size)}"] += (cell,)
    if diagonals:
        houses["the falling diagonal"] = tuple(cell for cell in cells if cell // size == cell % size)
        houses["the rising diagonal"] = tuple(
            cell for cell in cells if cell // size + cell % size == size - 1
        )
    return dict(houses)


# Reasons for having no solution that need no search.


def first_obstacle(puzzle: SudokuKeys) -> str | None:
    size = puzzle.size
    for first, second, group in clashes(puzzle):
        one, other = (f"{cell_name(cell, size)}={symbol(puzzle.grid[cell])}" for cell in (first, second))
        return f"the clues {one} and {other} clash in {group}"
    return next(chain(_impossible_cages(puzzle), _overfull_houses(puzzle), _dead_ends(puzzle)), None)


def clashes(puzzle: SudokuKeys) -> Iterator[tuple[int, int, str]]:
    """Two cells with the same clue, and the house or cage that they share."""
    for name, cells in named_groups(puzzle).items():
        seen: dict[int, int] = {}
        for cell in cells:
            if (digit := puzzle.grid[cell]) and seen.setdefault(digit, cell) != cell:
                yield seen[digit], cell, name


def _can_add_up(digits: list[int], count: int, total: int) -> bool:
    """Whether `count` of these digits make the total."""
    sums = [1] + [0] * count  # bit s of sums[k]: some k of the digits so far add up to s
    for digit in digits:
        for taken in range(count, 0, -1):
            sums[taken] |= sums[taken - 1] << digit
    return total >= 0 and bool(sums[count] >> total & 1)


def _impossible_cages(puzzle: SudokuKeys) -> Iterator[str]:
    digits = list(range(1, puzzle.size + 1))
    for cage in puzzle.cages:
        name, count = cage_name(cage, puzzle.size), len(cage.cells)
        clues = [puzzle.grid[cell] for cell in cage.cells if puzzle.grid[cell]]
        if count > puzzle.size:
            yield f"{name} has {count} cells, but there are only {puzzle.size} digits"
        elif not _can_add_up(digits, count, cage.sum):
            cells = "one cell holds" if count == 1 else f"{count} different digits add up to"
            yield f"{name} is impossible: {cells} between {sum(digits[:count])} and {sum(digits[-count:])}"
        elif not _can_add_up(
            [d for d in digits if d not in clues], count - len(clues), cage.sum - sum(clues)
        ):
            yield f"{name} cannot make its sum with the clues in it ({', '.join(map(symbol, clues))})"


def _overfull_houses(puzzle: SudokuKeys) -> Iterator[str]:
    """Cages that tile a house, or the whole grid, must add up as its digits do."""
    if not puzzle.cages:
        return
    size = puzzle.size
    for name, cells in {**named_houses(puzzle), "the grid": tuple(range(size * size))}.items():
        area = set(cells)
        inside = [cage for cage in puzzle.cages if area.issuperset(cage.cells)]
        total, needed = sum(cage.sum for cage in inside), len(cells) * (size + 1) // 2
        if sum(len(cage.cells) for cage in inside) == len(cells) and total != needed:
            yield f"the cages of {name} add up to {total}, but its digits add up to {needed}"


def _dead_ends(puzzle: SudokuKeys) -> Iterator[str]:
    """A cell that the clues leave no digit for, or a digit that they leave no place for."""
    size, grid = puzzle.size, puzzle.grid
    digits = set(range(1, size + 1))
    candidates = [{clue} if clue else digits.copy() for clue in grid]
    for cells in named_groups(puzzle).values():
        clues = {grid[cell] for cell in cells}
        for cell in cells:
            if not grid[cell]:
                candidates[cell] -= clues
    for cell, left in enumerate(candidates):
        if not left:
            yield f"the clues leave no digit for {cell_name(cell, size)}"
    for name, cells in named_houses(puzzle).items():
        if homeless := digits.difference(*(candidates[cell] for cell in cells)):
            yield f"the clues leave no place for {symbol(min(homeless))} in {name}"

"""A puzzle as a reader gathers it, which becomes our keys."""

from collections.abc import Iterable, Sequence
from typing import Any

from puzzlelab.errors import PuzzleError
from puzzlelab.families.sudoku.keys import usual_box
from puzzlelab.families.sudoku.kinds import LARGEST_SIZE
from puzzlelab.families.sudoku.notation import SIZES, cell_names, cells_by_label, grid_text

_DIAGONALS = ("falling-diagonal", "rising-diagonal")
_MOST_RULES = 5000
_IDLE_ON_ONE_CELL = {
    "thermo", "slow-thermo", "whisper", "renban", "palindrome", "between", "entropic", "modular", "zipper",
    "region-sum",
}  # fmt: skip


class Draft:
    def __init__(self, size: int) -> None:
        if not SIZES[0] <= size <= LARGEST_SIZE:
            raise PuzzleError(f"the grid is {size}x{size}, but the sizes are {SIZES[0]} to {LARGEST_SIZE}")
        self.size = size
        self.box = usual_box(size)
        self.regions: list[int] | None = None
        self._digits = frozenset(range(1, size + 1))
        self._candidates = [self._digits] * size**2
        self._cages: list[tuple[int, Sequence[int]]] = []
        self._rules: list[str] = []

    def cell(self, row: int, column: int) -> int:
        """Rows and columns count from 1."""
        if not self.has(row, column):
            raise PuzzleError(f"r{row}c{column} is outside the {self.size}x{self.size} grid")
        return (row - 1) * self.size + column - 1

    def has(self, row: int, column: int) -> bool:
        return 1 <= row <= self.size and 1 <= column <= self.size

    def ray(self, row: int, column: int, down: int, right: int) -> list[int]:
        """The cells from this one to the edge."""
        spots = [(row + step * down, column + step * right) for step in range(1, self.size)]
        return [self.cell(row, column), *(self.cell(*spot) for spot in spots if self.has(*spot))]

    def allow(self, cell: int, digits: Iterable[int]) -> None:
        """A clue, or pencil marks."""
        allowed = frozenset(digits)
        if strays := allowed - self._digits:
            where = cell_names([cell], self.size)
            raise PuzzleError(f"{where} has {min(strays)}, but the digits are 1 to {self.size}")
        self._candidates[cell] &= allowed

    def add(self, kind: str, cells: Sequence[int] = (), *numbers: int) -> None:
        if len(self._rules) > _MOST_RULES:
            raise PuzzleError(f"over the limit of {_MOST_RULES:,} rules")
        if len(cells) > 1 or kind not in _IDLE_ON_ONE_CELL:
            self._rules.append(" ".join([kind, *map(str, numbers), cell_names(cells, self.size)]).strip())

    def add_cage(self, cells: Sequence[int], total: int | None = None) -> None:
        """The key `cages` takes those that it can, since more methods handle it."""
        if not total:
            self.add("cage", cells)
        elif any(cell in cells for _, others in self._cages for cell in others):
            self.add("cage", cells, total)
        else:
            self._cages.append((total, cells))

    def add_region(self, cells: Sequence[int]) -> None:
        self.add("extra-region" if len(cells) == self.size else "cage", cells)

    def add_whisper(self, cells: Sequence[int], difference: int) -> None:
        if difference > 0:  # and no two digits differ by the size, so any more says the same
            self.add("whisper", cells, min(difference, self.size))

    def keys(self) -> dict[str, Any]:
        clues = [min(digits) if len(digits) == 1 else 0 for digits in self._candidates]
        keys: dict[str, Any] = {"grid": grid_text(clues)}
        if self.regions:
            keys["regions"] = self.regions
        if self.box if self.regions else self.box != usual_box(self.size) or not self.box:
            keys["box"] = self.box or (1, self.size)
        if self._cages:
            keys["cages"] = [{"sum": n, "cells": cell_names(cells, self.size)} for n, cells in self._cages]
        rules = self._rules + self._pencil_marks()
        if set(_DIAGONALS) <= set(rules):
            keys["diagonals"] = True
            rules = [rule for rule in rules if rule not in _DIAGONALS]
        return keys | ({"rules": rules} if rules else {})

    def _pencil_marks(self) -> list[str]:
        return [
            f"candidates {' '.join(map(str, sorted(digits)))} {cell_names(cells, self.size)}"
            for digits, cells in cells_by_label(self._candidates).items()
            if len(digits) not in (1, self.size)
        ]

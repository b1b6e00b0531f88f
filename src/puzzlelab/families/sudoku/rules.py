"""The keys, a solution's text, and the checker. `notation` has the glossary."""

import json
from collections.abc import Callable, Sequence
from operator import itemgetter
from string import ascii_lowercase
from typing import Any

from pydantic import Field, InstanceOf, model_validator

from puzzlelab.core.puzzle import Group, Puzzle
from puzzlelab.errors import BrokenRule
from puzzlelab.families.sudoku.houses import cage_name, first_obstacle, grid_groups, named_houses
from puzzlelab.families.sudoku.keys import CLASSIC_SIZE, normalise, usual_box
from puzzlelab.families.sudoku.kinds import Rule
from puzzlelab.families.sudoku.notation import (
    Cage,
    Grid,
    cell_name,
    cell_names,
    grid_text,
    read_answer,
    symbol,
)

__all__ = ["Cage", "Grid", "Rule", "Sudoku"]


class Sudoku(Puzzle[Grid]):
    """Fill the grid so that each house holds every digit once, and each cage makes its sum with no repeat."""

    family = "sudoku"
    family_module = "puzzlelab.families.sudoku.family"
    plain_keys = frozenset({"grid", "size", "box"})
    assumed_features = frozenset({"regions", "diagonals", "cages"})
    expects_unique = True

    grid: Grid = Field(
        default=(),
        description="The clues, row by row: 1-9 then A-P, or numbers with separators; . or 0 is a blank.",
    )
    size: int = Field(default=CLASSIC_SIZE, description="4 to 25. Needed only if no other key tells it.")
    box: tuple[int, int] | None = Field(
        default=None, description="Rows x columns of a box, such as 2x3. Default: the squarest that fits."
    )
    regions: tuple[int, ...] | None = Field(
        default=None,
        description="Jigsaw labels, one a cell. They replace the boxes, unless box is given too.",
    )
    diagonals: bool = Field(default=False, description="true: both long diagonals hold every digit once.")
    cages: tuple[Cage, ...] = Field(
        default=(), description='Killer cages, with no repeats inside: [{sum = 9, cells = "r1c1 r1c2"}].'
    )
    rules: tuple[InstanceOf[Rule], ...] = Field(
        default=(), description='Variant rules, with ; between them: "anti-knight; thermo r1c1 r1c2 r2c2".'
    )

    def __init__(self, grid: Any = None, **keys: Any) -> None:
        super().__init__(grid, **keys)

    @model_validator(mode="before")
    @classmethod
    def _normalise(cls, keys: dict[str, Any]) -> dict[str, Any]:
        return normalise(keys)

    @property
    def clues(self) -> dict[int, int]:
        """The digit of each cell that has one."""
        return {cell: digit for cell, digit in enumerate(self.grid) if digit}

    @property
    def is_classic(self) -> bool:
        """Whether it is 9x9 with 3x3 boxes, and has no other rule."""
        return self.box == (3, 3) and not self.features()

    def features(self) -> frozenset[str]:
        """Each kind of rule is a feature of its own."""
        return super().features() - {"rules"} | {rule.kind for rule in self.rules}

    def check(self, solution: Grid) -> None:
        size = self.size
        if len(solution) != size * size:
            raise BrokenRule(f"it has {len(solution)} cells, not {size * size}")
        for cell, (digit, clue) in enumerate(zip(solution, self.grid, strict=True)):
            if not 1 <= digit <= size:
                fault = f"holds {digit}, which is not from 1 to {size}" if digit else "is blank"
                raise BrokenRule(f"{cell_name(cell, size)} {fault}")
            if clue and digit != clue:
                raise BrokenRule(
                    f"{cell_name(cell, size)} holds {symbol(digit)}, but its clue is {symbol(clue)}"
                )
        for name, cells in grid_groups(self).items():
            digits = [solution[cell] for cell in cells]
            if len(set(digits)) < len(digits):
                repeated = max(digits, key=digits.count)
                places = cell_names((cell for cell in cells if solution[cell] == repeated), size, " and ")
                raise BrokenRule(f"{symbol(repeated)} repeats in {name}, at {places}")
        for cage in self.cages:
            if (total := sum(solution[cell] for cell in cage.cells)) != cage.sum:
                raise BrokenRule(f"{cage_name(cage, size)} adds up to {total}")
        for rule in self.rules:
            rule.check(solution)

    def format_solution(self, solution: Grid) -> str:
        return grid_text(solution)

    def parse_solution(self, text: str) -> Grid | None:
        return read_answer(text, self.size)

    def obstacle(self) -> str | None:
        return first_obstacle(self)

    def symmetries(self) -> Sequence[Callable[[Grid], Grid]]:
        return Group(self._symmetries_among(turns_and_flips(self.size)))

    def rotational_symmetries(self) -> Sequence[Callable[[Grid], Grid]]:
        return Group(self._symmetries_among(turns_and_flips(self.size)[::2]))

    def _symmetries_among(self, moves: list[list[int]]) -> list[Callable[[Grid], Grid]]:
        def rules_seen_through(move: Sequence[int]) -> object:
            return (
                {move[cell]: digit for cell, digit in self.clues.items()},
                {frozenset(move[cell] for cell in house) for house in named_houses(self).values()}
                | {fact for rule in self.rules for fact in rule.seen_through(move)}
                | {(cage.sum, frozenset(move[cell] for cell in cage.cells)) for cage in self.cages},
            )

        unmoved = rules_seen_through(moves[0])
        return [itemgetter(*move) for move in moves if rules_seen_through(move) == unmoved]

    def to_keys(self) -> dict[str, Any]:
        keys: dict[str, Any] = {"grid": grid_text(self.grid)}
        if self.box and (self.regions or self.box != usual_box(self.size)):
            keys["box"] = f"{self.box[0]}x{self.box[1]}"
        if self.regions:
            keys["regions"] = "".join(ascii_lowercase[region] for region in self.regions)
        if self.diagonals:
            keys["diagonals"] = True
        if self.cages:
            keys["cages"] = [
                {"sum": cage.sum, "cells": cell_names(cage.cells, self.size)} for cage in self.cages
            ]
        if self.rules:
            keys["rules"] = [str(rule) for rule in self.rules]
        return keys

    def to_line(self) -> str:
        """The grid alone, unless that would lose regions, cages or rules."""
        is_more = self.regions or self.cages or self.rules
        return json.dumps({"family": self.family, **self.to_keys()}) if is_more else grid_text(self.grid)


def turns_and_flips(size: int) -> list[list[int]]:
    """The eight symmetries of a square as permutations of its cells: each turn, then its mirror image."""
    rows = [[row * size + column for column in range(size)] for row in range(size)]
    moves = []
    for _ in range(4):
        moves += [[cell for row in image for cell in row] for image in (rows, rows[::-1])]
        rows = [list(column) for column in zip(*rows[::-1], strict=True)]
    return moves

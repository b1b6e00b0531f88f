"""Generated sudokus, for testing solvers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from puzzlelab.core.family import Cases
from puzzlelab.families.sudoku.rules import Grid, Sudoku

if TYPE_CHECKING:
    from random import Random


class SudokuCases(Cases[Sudoku]):
    def for_solvers(
        self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool
    ) -> Iterator[Sudoku]:
        from puzzlelab.families.sudoku.making.cases import cases
        from puzzlelab.families.sudoku.making.rule_cases import asks_for_drawn_rules, rule_cases

        generate = rule_cases if asks_for_drawn_rules(keys) else cases
        return generate(random, keys, few_solutions=few_solutions)

    def for_cross_check(self, random: Random, keys: Mapping[str, Any]) -> Iterator[Sudoku]:
        from puzzlelab.families.sudoku.making.rule_cases import cases_with_and_without_rules

        return cases_with_and_without_rules(random, keys)

    def remainder(self, puzzle: Sudoku, solution: Grid, share: float, random: Random) -> Sudoku:
        from puzzlelab.families.sudoku.samples import remainder

        return remainder(puzzle, solution, share, random)

    def hard(self, random: Random, keys: Mapping[str, Any], prints: str) -> Mapping[str, Iterable[Sudoku]]:
        from puzzlelab.families.sudoku.making.hard import hard_cases

        return hard_cases(random, keys, prints)

    def sizes(self, puzzle: Sudoku) -> Mapping[str, int]:
        return {"size": puzzle.size, "clues": len(puzzle.clues)}

    def simpler(self, puzzle: Sudoku) -> Iterator[Sudoku]:
        from puzzlelab.families.sudoku.making.shrink import simpler

        return simpler(puzzle)

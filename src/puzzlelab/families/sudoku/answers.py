"""What other people's solvers read and print, and how they usually go wrong."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from puzzlelab.core.answers import Answers, Evidence, Layout
from puzzlelab.core.entries import Block, Entry
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.families.sudoku.block import ClassicBlock
from puzzlelab.families.sudoku.houses import clashes
from puzzlelab.families.sudoku.notation import grid_text
from puzzlelab.families.sudoku.rules import Sudoku
from puzzlelab.families.sudoku.solver_output import bare_grid, grid_in_rows, is_echo


class SudokuAnswers(Answers[Sudoku]):
    batch_strategy = "bands"

    def written(self, puzzle: Sudoku, layout: Layout) -> str:
        line = puzzle.to_line()
        if layout == Layout():
            return line
        if layout.dlx:
            raise PuzzleError("--dlx is for cover puzzles; `puzzlelab export` makes one of a sudoku")
        if line != grid_text(puzzle.grid):
            raise Unsupported("this sudoku has rules that a bare grid would lose, so it is sent as JSON")
        # With separators, a solver reads numbers: 10, and not A.
        symbols = list(map(str, puzzle.grid) if layout.separator else line)
        blank = "." if layout.blank is None else layout.blank
        if blank.upper() in grid_text(tuple(range(1, puzzle.size + 1))):
            raise PuzzleError(f"--blank takes a mark that is no digit of the puzzle, not {blank!r}")
        cells = [symbol if digit else blank for digit, symbol in zip(puzzle.grid, symbols, strict=True)]
        rows = [cells[start : start + puzzle.size] for start in range(0, len(cells), puzzle.size)]
        return layout.of_grid(rows, puzzle.size, "")

    def usual_layouts(self) -> Sequence[Layout]:
        return [
            *(Layout(rows=rows, blank=blank) for rows, blank in product((False, True), (None, "0"))),
            *(Layout(rows=True, blank="0", separator=separator) for separator in " ,"),
            Layout(rows=True, separator=" "),
        ]

    def gathered(self, puzzle: Sudoku, lines: Iterator[str]) -> tuple[str, int] | None:
        return grid_in_rows(lines)

    def bare(self, puzzle: Sudoku, text: str) -> str:
        return bare_grid(text, puzzle.grid)

    def is_echo(self, puzzle: Sudoku, text: str) -> bool:
        return is_echo(text, puzzle.grid)

    def causes(self, puzzle: Sudoku, evidence: Evidence) -> Iterator[str]:
        grids = [grid for grid in evidence.illegal if len(grid) == len(puzzle.grid)]
        if any(clashes(puzzle)):
            yield "it never checks the clues against one another"
        elif any(0 in grid for grid in grids) and evidence.count == 0:
            yield "it prints its grid even when the search has failed"
        elif any(grid[cell] != clue for grid in grids for cell, clue in puzzle.clues.items()):
            yield "it misreads or overwrites the clues"

    def block(self, entries: Sequence[Entry]) -> Block:
        puzzles: list[Any] = [entry.puzzle for entry in entries]
        if not all(isinstance(puzzle, Sudoku) and puzzle.is_classic for puzzle in puzzles):
            raise Unsupported("the batch kernel takes only classic 9x9 sudokus")
        rows = "".join(f"{puzzle.to_line()}\n" for puzzle in puzzles)
        return ClassicBlock("the batch", range(1, len(puzzles) + 1), rows.encode())

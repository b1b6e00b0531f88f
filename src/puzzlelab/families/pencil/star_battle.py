"""Place the same number of stars in each row, column and region. No two touch, even at a corner."""

from collections.abc import Iterator
from random import Random
from typing import Any

from pydantic import Field, field_validator

from puzzlelab import PuzzleError
from puzzlelab.modelling import Cell, Decisions, Formula, Grid, cell_name
from puzzlelab.pencil import (
    Draft,
    Drawing,
    InnerBorders,
    Regions,
    Shading,
    Solution,
    State,
    clauses,
    planting,
    urls,
)
from puzzlelab.pencil.text import tokens_of


class StarBattle(Shading):
    link = urls.Link("starbattle", urls.Count("stars"), urls.Borders())
    marks = ("", "nothing, as the puzzle is its regions")
    symbol = "star"
    is_square = True
    small_sizes = range(4, 7)

    regions: Regions
    borders: InnerBorders = ()
    stars: int = Field(ge=1, le=99, description="In each row, column and region.")

    @field_validator("regions", mode="before")
    @classmethod
    def _refuse_split_regions(cls, regions: Any) -> Any:
        """Some setters give a region several parts, and each part would be taken for a region."""
        if (labels := tokens_of(regions)) and len(set().union(*labels)) == len(labels):
            firsts: dict[str, Cell] = {}
            for (r, c), *_ in Grid(len(labels), len(labels[0])).regions(labels):
                if (first := firsts.setdefault(labels[r][c], (r, c))) != (r, c):
                    raise PuzzleError(
                        f"{cell_name(first)} and {cell_name((r, c))} have one label, but are not joined"
                    )
        return regions

    def faults(self, state: State) -> Iterator[str]:
        yield from state.touching(self.board, "stars", at_corners=True)
        for kind, groups in ("row", self.board.rows), ("column", self.board.columns), ("region", self.rooms):
            for group in groups:
                if self.stars not in state.possible(group):
                    yield f"the {kind} at {cell_name(group[0])} has another number of stars than {self.stars}"

    def drawing(self, state: State) -> Drawing:
        drawing = super().drawing(state)
        drawing.clues[-1, self.board.width - 1] = f"{self.stars}★"
        return drawing

    @classmethod
    def planted(cls, random: Random, board: Grid, stars: int | None = None) -> Draft | None:
        seeds = [[cell] for cell in random.sample(board.cells, board.width)]
        stars = stars or (1 if board.width < 10 else 2)
        puzzle = cls.of(board, {}, planting.rooms_around(random, board, seeds), stars=stars)
        solution = planting.some_solution(random, puzzle, share=0.2)
        return (puzzle, solution) if solution else None


def cnf(puzzle: StarBattle, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each cell."""
    board, star = puzzle.board, puzzle.variables(formula)
    if len(puzzle.rooms) != board.height:  # implied, and a solver would take for ever to count it out
        formula.add([])
    for group in [*board.rows, *board.columns, *puzzle.rooms]:
        clauses.count(formula, [star[cell] for cell in group], puzzle.stars)
    clauses.never_touch(formula, star, board)
    return puzzle.decisions(star)

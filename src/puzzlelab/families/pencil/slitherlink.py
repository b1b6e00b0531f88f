"""Draw a single loop along the sides of the cells. A number counts its cell's sides that the loop uses."""

from collections.abc import Iterator
from random import Random

from puzzlelab.modelling import Cell, Decisions, Formula, Grid, cell_name, single_loop
from puzzlelab.pencil import Draft, Drawing, Loop, Solution, State, clauses, game_ids, planting, urls


class Slitherlink(Loop):
    link = urls.Link("slither", urls.Cells(urls.UpToFour()), variants={"f": "a loop through every point"})
    game_id = game_ids.GameId(
        "Loopy", game_ids.cells("[0-4]"), usual="t0", variants={"t": "a grid that is not of squares"}
    )
    marks = (r"[0-4?]", "0 to 4, or ?")

    @property
    def points(self) -> Grid:
        return self.board.corners

    def faults(self, state: State) -> Iterator[str]:
        for cell, number in self.numbers.items():
            if number not in state.possible(self.board.sides(cell)):
                yield f"the {number} at {cell_name(cell)} has another number of lines around it"
        yield from state.not_one_loop(self.points)

    def drawing(self, state: State) -> Drawing:
        return Drawing(self.board, "dots", dict(self.clues), fence=set(state.having(1)))

    def altered(self, random: Random, state: State, cell: Cell) -> None:
        """With every number given, a second solution is too rare to mend."""

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        loop = planting.loop(random, board.corners)
        numbers = {cell: sum(side in loop for side in board.sides(cell)) for cell in board.cells}
        return cls.of(board, numbers), loop


def cnf(puzzle: Slitherlink, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each side of a cell."""
    line = puzzle.variables(formula)
    single_loop(formula, line)
    for cell, number in puzzle.numbers.items():
        clauses.count(formula, [line[side] for side in puzzle.board.sides(cell)], number)
    clauses.two_sides(formula, line, puzzle.points)
    return puzzle.decisions(line)

"""Shade cells so that each number sees that many unshaded ones along its row and column, itself included.
Shaded cells never touch, and the rest are joined.
"""

from collections.abc import Iterator
from random import Random

from puzzlelab.modelling import Decisions, Formula, Grid, connected
from puzzlelab.pencil import Draft, Shading, Solution, State, clauses, game_ids, planting, urls


class Kurodoko(Shading):
    link = urls.Link("kurodoko", urls.Cells())
    game_id = game_ids.GameId("Range", game_ids.cells())

    def faults(self, state: State) -> Iterator[str]:
        yield from state.touching(self.board, "shaded cells")
        yield from state.wrong_views(self.board, self.clues)
        yield from state.apart(self.board, 0, "unshaded cells")

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        shaded = planting.scattered(random, board, random.uniform(0.2, 0.3))
        return cls.of(board, planting.views(board, shaded)), dict.fromkeys(shaded, 1)


def cnf(puzzle: Kurodoko, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each cell, and for how far each number sees in each direction."""
    board, shaded = puzzle.board, puzzle.variables(formula)
    unshaded = clauses.negated(shaded)
    for cell in puzzle.clues:
        formula.add([unshaded[cell]])
    for cell, number in puzzle.numbers.items():
        clauses.in_sight(formula, unshaded, board, cell, number)
    clauses.never_all(formula, shaded, board.edges)
    connected(formula, unshaded, board.edges)
    return puzzle.decisions(shaded)

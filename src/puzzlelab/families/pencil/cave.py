"""Shade cells, all joined to the outside, to leave one cave. Each number is in the cave, and sees that many
of its cells along its row and column, itself included.
"""

from collections.abc import Iterator
from random import Random

from puzzlelab.modelling import Decisions, Formula, Grid, cell_name, connected
from puzzlelab.pencil import Draft, Shading, Solution, State, clauses, planting, urls


class Cave(Shading):
    link = urls.Link("cave", urls.Cells())

    def faults(self, state: State) -> Iterator[str]:
        yield from state.wrong_views(self.board, self.clues)
        yield from state.apart(self.board, 0, "unshaded cells")
        for group in self.board.groups(state.allowing(1)):
            shaded = [cell for cell in group if state[cell] == 1]
            if shaded and all(len(self.board.neighbours(cell)) == 4 for cell in group):
                yield f"the shaded cell at {cell_name(shaded[0])} is not joined to the outside"

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        shaded = set(board.cells) - planting.blob(random, board, 0.62, plumpness=0.25)
        return cls.of(board, planting.views(board, shaded)), dict.fromkeys(shaded, 1)


def cnf(puzzle: Cave, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each cell, and for how far each number sees in each direction."""
    board, shaded = puzzle.board, puzzle.variables(formula)
    unshaded = clauses.negated(shaded)
    for cell in puzzle.clues:
        formula.add([unshaded[cell]])
    for cell, number in puzzle.numbers.items():
        clauses.in_sight(formula, unshaded, board, cell, number)
    connected(formula, unshaded, board.edges)
    outside = (-1, -1)
    connected(formula, shaded | {outside: True}, board.edges + [(cell, outside) for cell in board.rim])
    clauses.never_chequered(formula, shaded, board)  # implied
    return puzzle.decisions(shaded)

"""Draw a single loop through every white cell."""

from collections.abc import Iterator, Mapping
from random import Random

from puzzlelab.modelling import Decisions, Edge, Formula, Grid, cell_name, single_loop
from puzzlelab.pencil import Loop, Solution, State, clauses, urls


class SimpleLoop(Loop):
    link = urls.Link("simpleloop", urls.Cells(urls.BLOCKS))
    marks = ("#", "# for a block")
    spellings = {"x": "#"}
    symbols = {"#": "block"}
    removal = None

    def faults(self, state: State) -> Iterator[str]:
        for cell in self.board.cells:
            if self.visits(state, cell) == (cell in self.clues):
                yield f"the loop {'enters the block' if cell in self.clues else 'misses'} {cell_name(cell)}"
        yield from state.not_one_loop(self.board)

    @classmethod
    def around(cls, random: Random, board: Grid, loop: Mapping[Edge, int], old: Loop | None) -> "SimpleLoop":
        return cls.of(board, dict.fromkeys(set(board.cells).difference(*loop), "#"))


def cnf(puzzle: SimpleLoop, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each edge between two cells."""
    board, line = puzzle.board, puzzle.variables(formula)
    single_loop(formula, line, visited={cell: cell not in puzzle.clues for cell in board.cells})
    clauses.two_sides(formula, line, board)
    # Implied, and a solver would take for ever to count it out: the loop changes colour at each step.
    if sum((-1) ** (r + c) for r, c in board.cells if (r, c) not in puzzle.clues):
        formula.add([])
    return puzzle.decisions(line)

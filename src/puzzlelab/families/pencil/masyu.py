"""Draw a single loop through all pearls. It turns on a black one and goes straight on both sides; it goes
straight through a white one and turns on at least one side.
"""

import re
from collections.abc import Iterator, Mapping
from random import Random

from puzzlelab.modelling import STEPS, Cell, Decisions, Edge, Formula, Grid, cell_name, single_loop
from puzzlelab.pencil import Loop, Solution, State, clauses, game_ids, urls


class Masyu(Loop):
    link = urls.Link("mashu", urls.Cells(urls.CIRCLES), variants={"f": "a loop through every cell"})
    game_id = game_ids.GameId("Pearl", game_ids.cells("[WB]"), usual="n")
    marks = ("[wb]", "w for a white pearl or b for a black one")
    spellings = {"o": "w"}
    symbols = {"w": "white", "b": "black"}
    small_sizes = range(3, 6)

    def faults(self, state: State) -> Iterator[str]:
        for cell, pearl in self.clues.items():
            if not _may_have(state, cell, pearl):
                rule = "turn, and go straight on both sides" if pearl == "b" else "go straight, and then turn"
                yield f"at the {self.symbols[pearl]} pearl at {cell_name(cell)} the loop must {rule}"
        yield from state.not_one_loop(self.board)

    def clue_name(self, cell: Cell, clue: re.Match[str]) -> str:
        return f"the {self.symbols[clue[0]]} pearl at {cell_name(cell)}"

    @classmethod
    def around(cls, random: Random, board: Grid, loop: Mapping[Edge, int], old: Loop | None) -> "Masyu":
        state = State(loop)
        return cls.of(
            board, {cell: pearl for cell in board.cells for pearl in "wb" if _may_have(state, cell, pearl)}
        )


def _may_have(state: State, cell: Cell, pearl: str) -> bool:
    (r, c), first = cell, state.lines_at(cell)
    second = [state.lines_at((r + down, c + across))[way] for way, (down, across) in enumerate(STEPS)]
    if pearl == "b":
        is_long = [0 not in pair for pair in zip(first, second, strict=True)]
        return (is_long[0] or is_long[2]) and (is_long[1] or is_long[3])
    return any(0 not in first[axis::2] and second[axis::2] != [1, 1] for axis in (0, 1))


def cnf(puzzle: Masyu, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each edge between two cells."""
    line, never = puzzle.variables(formula), formula.any_of([])
    single_loop(formula, line)
    for (r, c), pearl in puzzle.clues.items():
        # The four edges in line through the pearl, across and down.
        across = [line.get(((r, at), (r, at + 1)), never) for at in range(c - 2, c + 2)]
        down = [line.get(((at, c), (at + 1, c)), never) for at in range(r - 2, r + 2)]
        for far_back, back, on, far_on in across, down:
            if pearl == "b":
                formula.clauses += [[back, on], [-back, -on], [-back, far_back], [-on, far_on]]
            else:
                formula.clauses += [[-back, on], [back, -on], [-back, -far_back, -far_on]]
        formula.add([across[1], down[1]] if pearl == "w" else across[1:3])
    clauses.two_sides(formula, line, puzzle.board)
    return puzzle.decisions(line)

"""Give each cell a black or a white stone. Each colour is connected, and no 2x2 square has one colour."""

import re
from collections.abc import Iterator
from itertools import pairwise
from random import Random

from puzzlelab.modelling import Cell, Decisions, Formula, Grid, cell_name, connected
from puzzlelab.pencil import Draft, Drawing, Shading, Solution, State, clauses, planting, urls


class YinYang(Shading):
    link = urls.Link("yinyang", urls.Cells(urls.CIRCLES))
    marks = ("[wb]", "w for white or b for black")
    spellings = {"#": "b", "o": "w"}
    symbols = {"w": "white", "b": "black"}

    def faults(self, state: State) -> Iterator[str]:
        for cell, clue in self.clues.items():
            if state[cell] == (clue == "w"):
                yield f"the stone at {cell_name(cell)} is given as {self.symbols[clue]}"
        for value, colour in enumerate(("white", "black")):
            yield from state.squares(self.board, value, colour)
            yield from state.apart(self.board, value, f"{colour} stones")

    def shown(self) -> dict[Cell, int]:
        return {cell: int(clue == "b") for cell, clue in self.clues.items()}

    def variable_name(self, place: Cell) -> str:
        return f"{cell_name(place)} black"

    def clue_name(self, cell: Cell, clue: re.Match[str]) -> str:
        return f"the {self.symbols[clue[0]]} stone at {cell_name(cell)}"

    def drawing(self, state: State) -> Drawing:
        drawing = super().drawing(state)
        drawing.symbols |= {
            cell: ("white", "black")[value] for cell, value in state.items() if value is not None
        }
        return drawing

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft | None:
        black = planting.some_solution(random, cls.of(board, {}))
        return (cls.of(board, {cell: "wb"[value] for cell, value in black.items()}), black) if black else None


def cnf(puzzle: YinYang, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each cell."""
    board, black = puzzle.board, puzzle.variables(formula)
    for cell, clue in puzzle.clues.items():
        formula.add([black[cell] if clue == "b" else -black[cell]])
    for colour in (black, clauses.negated(black)):
        clauses.never_all(formula, colour, board.squares)
        connected(formula, colour, board.edges)
    # Implied: the colours cannot cross, inside the board or round its rim.
    clauses.never_chequered(formula, black, board)
    changes = []
    for side in [board.rows[0], board.rows[-1], board.columns[0], board.columns[-1]] if board.squares else ():
        for a, b in pairwise(side):
            changes.append(formula.var())
            clauses.differ(formula, black[a], black[b], changes[-1])
    formula.at_most(changes, 2)
    return puzzle.decisions(black)

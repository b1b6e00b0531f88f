"""Place bulbs that light every white cell along rows and columns, and never each other. A number counts the
bulbs beside it.
"""

from collections.abc import Iterator
from functools import cached_property
from random import Random

from puzzlelab.modelling import STEPS, Cell, Decisions, Formula, Grid, cell_name
from puzzlelab.pencil import Draft, Drawing, Shading, Solution, State, game_ids, planting, urls


class Akari(Shading):
    link = urls.Link("akari", urls.Cells(urls.UpToFour(unknown="#")))
    game_id = game_ids.GameId("Light Up", game_ids.cells("[0-4B]"), usual=r"b\d+|s\d")
    marks = ("[0-4#]", "0 to 4, or # for a block with no number")
    spellings = {"b": "#", "x": "#", "?": "#"}
    symbol = "bulb"
    removal = (r"\d", "#")

    @cached_property
    def sight(self) -> dict[Cell, list[Cell]]:
        """The other cells that a bulb in each white cell would light."""
        white = [cell for cell in self.board.cells if cell not in self.clues]
        return {
            cell: [seen for step in STEPS for seen in self.board.ray(cell, step, self.clues)]
            for cell in white
        }

    def faults(self, state: State) -> Iterator[str]:
        for bulb in state.having(1):
            if bulb in self.clues:
                yield f"the bulb at {cell_name(bulb)} is on a block"
            elif seen := [cell for cell in self.sight[bulb] if state[cell] == 1]:
                yield f"the bulbs at {cell_name(bulb)} and {cell_name(seen[0])} light each other"
        for cell, number in self.numbers.items():
            if number not in state.possible(self.board.neighbours(cell)):
                yield f"the {number} at {cell_name(cell)} has another number of bulbs beside it"
        for cell, others in self.sight.items():
            if state[cell] == 0 and all(state[other] == 0 for other in others):
                yield f"{cell_name(cell)} is not lit"

    def drawing(self, state: State) -> Drawing:
        drawing = super().drawing(state)
        drawing.symbols |= dict.fromkeys(self.clues, "block")
        drawing.clues = {cell: str(number) for cell, number in self.numbers.items()}
        return drawing

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        return cls._lit(random, board, set(random.sample(board.cells, len(board.cells) // 5)), [])

    def altered(self, random: Random, state: State, cell: Cell) -> Draft:
        return self._lit(random, self.board, {*self.clues, cell}, state.having(1))

    @classmethod
    def _lit(cls, random: Random, board: Grid, blocks: set[Cell], first: list[Cell]) -> Draft:
        """Put a bulb in each cell that is still dark, beginning with `first`."""
        bulbs, done = set(), set(blocks)
        for cell in first + planting.shuffled(random, board.cells):
            if cell not in done:
                bulbs.add(cell)
                done.update([cell], *(board.ray(cell, step, blocks) for step in STEPS))
        clues = {block: len(bulbs.intersection(board.neighbours(block))) for block in blocks}
        return cls.of(board, clues), dict.fromkeys(bulbs, 1)


def cnf(puzzle: Akari, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each cell, and one for each run of white cells."""
    board, bulb = puzzle.board, puzzle.variables(formula)
    for block in puzzle.clues:
        formula.add([-bulb[block]])
    for block, number in puzzle.numbers.items():
        formula.exactly([bulb[near] for near in board.neighbours(block) if near not in puzzle.clues], number)
    # A run has at most one bulb, and each white cell is in a run that has one.
    lights: dict[Cell, list[int]] = {}
    for run in board.runs(puzzle.clues):
        bulbs = [bulb[cell] for cell in run]
        formula.at_most_one(bulbs)
        is_lit = formula.any_of(bulbs)
        for cell in run:
            lights.setdefault(cell, []).append(is_lit)
    formula.clauses += lights.values()
    return puzzle.decisions(bulb)

"""Cut the board into rectangles. Each has one number, which is its area."""

from collections.abc import Iterator
from itertools import product
from random import Random

from puzzlelab.modelling import Cell, Decisions, Edge, Formula, Grid, cell_name
from puzzlelab.pencil import Draft, Drawing, Lines, Solution, State, game_ids, planting, urls


class Shikaku(Lines):
    link = urls.Link("shikaku", urls.Cells())
    game_id = game_ids.GameId("Rect", game_ids.cells(), usual=r"e[\d.]+|a")
    removal = (r"\d+", "?")
    keeps_clues = True

    def alphabet(self, place: Edge) -> str:
        """A border runs across the edge between two cells."""
        return ".|" if place[0][0] == place[1][0] else ".-"

    def variable_name(self, place: Edge) -> str:
        return f"border {self.name_of(place)}"

    def faults(self, state: State) -> Iterator[str]:
        board = self.board
        # All regions are rectangles, with no stray border, just if none ends or turns at an inner corner.
        for a, b, c, d in board.squares:
            upright, level = (state[a, b], state[c, d]), (state[a, c], state[b, d])
            if 1 in upright + level and 0 in upright and 0 in level:
                yield f"a border ends or turns at the top left corner of {cell_name(d)}"
        for part in board.groups(board.cells, set(state.allowing(1))):
            clued = [cell for cell in part if cell in self.clues]
            if len(clued) > 1:
                yield f"one rectangle has the clues at {cell_name(clued[0])} and {cell_name(clued[1])}"
            elif clued and len(part) > self.numbers.get(clued[0], len(part)):
                yield f"the rectangle of the {self.clues[clued[0]]} at {cell_name(clued[0])} is too large"
        for space in board.groups(board.cells, set(state.having(1))):
            if not (clued := [cell for cell in space if cell in self.clues]):
                yield f"the rectangle at {cell_name(space[0])} has no clue"
            elif len(space) < sum(self.numbers.get(cell, 1) for cell in clued):
                yield f"the rectangle of the {self.clues[clued[0]]} at {cell_name(clued[0])} is too small"

    def drawing(self, state: State) -> Drawing:
        return Drawing(self.board, "dashed", dict(self.clues), walls=set(state.having(1)))

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        boxes = planting.rectangles(random, board, longest=min(6, board.width), largest=12)
        borders = {edge: 1 for box in boxes for edge in board.edges_leaving(box)}
        return cls.of(board, {random.choice(box): len(box) for box in boxes}), borders

    def altered(self, random: Random, state: State, cell: Cell) -> Draft:
        """Move a rectangle's number to the cell."""
        box = next(box for box in self.board.groups(self.board.cells, set(state.having(1))) if cell in box)
        others = {place: clue for place, clue in self.clues.items() if place not in box}
        return self.of(self.board, others | {cell: len(box)}), state


def cnf(puzzle: Shikaku, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each border, and one for each rectangle that a clue could have."""
    board, border = puzzle.board, puzzle.variables(formula)
    covering: dict[Cell, list[int]] = {cell: [] for cell in board.cells}
    for clue in puzzle.clues:
        for rows, columns in _rectangles(puzzle, clue):
            is_chosen, inside = formula.var(), dict.fromkeys(product(rows, columns))
            for cell in inside:
                covering[cell].append(is_chosen)
            # It has borders all around it, and none inside. So no two overlap.
            formula.clauses += [[-is_chosen, -border[edge]] for edge in board.edges_within(inside)]
            formula.clauses += [[-is_chosen, border[edge]] for edge in board.edges_leaving(inside)]
    formula.clauses += covering.values()
    return puzzle.decisions(border)


def _rectangles(puzzle: Shikaku, clue: Cell) -> Iterator[tuple[range, range]]:
    """The rows and columns of each rectangle of the clue's area that has no other clue."""
    board, (r, c), area = puzzle.board, clue, puzzle.numbers.get(clue)
    for height in range(1, board.height + 1):
        widths = range(1, board.width + 1) if area is None else [area // height] * (area % height == 0)
        for width in widths:
            for top in range(max(r - height + 1, 0), min(r, board.height - height) + 1):
                for left in range(max(c - width + 1, 0), min(c, board.width - width) + 1):
                    rows, columns = range(top, top + height), range(left, left + width)
                    if len(puzzle.clues.keys() & product(rows, columns)) == 1:
                        yield rows, columns

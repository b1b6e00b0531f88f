"""Shade two cells in each region, so that the shaded cells form dominoes that share no side."""

from collections.abc import Iterator
from itertools import combinations
from random import Random

from puzzlelab.modelling import Cell, Decisions, Formula, Grid, cell_name
from puzzlelab.pencil import Draft, InnerBorders, Regions, Shading, Solution, State, planting, urls


class Norinori(Shading):
    link = urls.Link("norinori", urls.Borders())
    marks = ("", "nothing, as the puzzle is its regions")

    regions: Regions
    borders: InnerBorders = ()

    def faults(self, state: State) -> Iterator[str]:
        for cell in state.having(1):
            if 1 not in state.possible(self.board.neighbours(cell)):
                yield f"the shaded cell at {cell_name(cell)} is not half of a domino"
        for room in self.rooms:
            if 2 not in state.possible(room):
                yield f"the region at {cell_name(room[0])} does not have two shaded cells"

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        """Grow a patch around each half of each domino. A region is two patches that meet."""
        halves: list[Cell] = []
        for domino in planting.shuffled(random, board.edges):
            if not any(near in halves for cell in domino for near in board.neighbours(cell)):
                halves += domino
        patches = planting.rooms_around(random, board, [[cell] for cell in halves])
        patch_at = {cell: number for number, patch in enumerate(patches) for cell in patch}
        meeting = {(patch_at[a], patch_at[b]) for a in board.cells for b in board.neighbours(a)}
        partner = {number: number ^ 1 for number in range(len(patches))}
        for a, b in planting.shuffled(random, sorted(meeting)):
            if a != b != partner[a] and (partner[a], partner[b]) in meeting:
                partner |= {a: b, b: a, partner[a]: partner[b], partner[b]: partner[a]}
        rooms = [patches[a] + patches[b] for a, b in partner.items() if a < b]
        return cls.of(board, {}, rooms), dict.fromkeys(halves, 1)


def cnf(puzzle: Norinori, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each cell."""
    shaded = puzzle.variables(formula)
    for room in puzzle.rooms:
        formula.exactly([shaded[cell] for cell in room], 2)
    # A shaded cell has just one shaded neighbour.
    for cell, is_shaded in shaded.items():
        near = [shaded[other] for other in puzzle.board.neighbours(cell)]
        formula.clauses.append([-is_shaded, *near])
        formula.clauses += [[-is_shaded, -a, -b] for a, b in combinations(near, 2)]
    return puzzle.decisions(shaded)

"""Shade as many cells in each room as it says. Shaded cells never touch, the rest are joined, and no
straight run of unshaded cells crosses two borders.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from random import Random

from puzzlelab.modelling import Cell, Decisions, Formula, Grid, cell_name, connected
from puzzlelab.pencil import Draft, InnerBorders, Regions, Shading, Solution, State, clauses, planting, urls


class Heyawake(Shading):
    link = urls.Link("heyawake", urls.Borders(), urls.RoomNumbers())
    marks = (r"[0-9]{1,4}|\?", "a number, or ?")
    has_room_clues = True

    regions: Regions
    borders: InnerBorders = ()

    def faults(self, state: State) -> Iterator[str]:
        yield from state.touching(self.board, "shaded cells")
        for cell, number in self.numbers.items():
            if number not in state.possible(self.room_of[cell]):
                yield f"the room of the {number} at {cell_name(cell)} has another number of shaded cells"
        for line in [*self.board.rows, *self.board.columns]:
            crossed = 0
            for a, b in pairwise(line):
                crossed = crossed + ((a, b) in self.walls) if state[a] == state[b] == 0 else 0
                if crossed == 2:
                    yield f"a run of unshaded cells crosses two borders before {cell_name(b)}"
        yield from state.apart(self.board, 0, "unshaded cells")

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft | None:
        rooms = planting.rectangles(random, board, longest=4, largest=9)
        shaded = planting.some_solution(random, cls.of(board, {}, rooms), share=0.9)
        return cls._counted(board, rooms, shaded) if shaded else None

    def altered(self, random: Random, state: State, cell: Cell) -> Draft | None:
        """Shade the cell, or cut its room in two beside it."""
        if random.random() < 0.5:
            return self._counted(self.board, self.rooms, state | {cell: 1})
        room, axis = self.room_of[cell], random.randrange(2)
        half = [other for other in room if other[axis] < cell[axis]]
        rooms = [each for each in self.rooms if each is not room] + [half, sorted({*room} - {*half})]
        return self._counted(self.board, rooms, state) if half else None

    @classmethod
    def _counted(cls, board: Grid, rooms: list[list[Cell]], shaded: Mapping[Cell, int | None]) -> Draft:
        counts = {room[0]: sum(shaded[cell] == 1 for cell in room) for room in rooms}
        return cls.of(board, counts, rooms), shaded


def cnf(puzzle: Heyawake, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each cell."""
    board, shaded = puzzle.board, puzzle.variables(formula)
    for clue, number in puzzle.numbers.items():
        formula.exactly([shaded[cell] for cell in puzzle.room_of[clue]], number)
    # Something is shaded from just before one border to just after the next.
    for line in [*board.rows, *board.columns]:
        borders = [at for at, edge in enumerate(pairwise(line)) if edge in puzzle.walls]
        for first, second in pairwise(borders):
            formula.add(shaded[cell] for cell in line[first : second + 2])
    clauses.never_all(formula, shaded, board.edges)
    connected(formula, clauses.negated(shaded), board.edges)
    return puzzle.decisions(shaded)

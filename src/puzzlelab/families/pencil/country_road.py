"""Draw a single loop that enters each region once. A number counts the region's cells on the loop, and two
cells that it misses never share a border.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from random import Random

from puzzlelab.modelling import Cell, Decisions, Edge, Formula, Grid, cell_name, single_loop
from puzzlelab.pencil import Draft, InnerBorders, Loop, Regions, Solution, State, clauses, planting, urls


class CountryRoad(Loop):
    link = urls.Link(
        "country", urls.Borders(), urls.RoomNumbers(), variants={"e": "regions that the loop may miss"}
    )
    has_room_clues = True

    regions: Regions
    borders: InnerBorders = ()

    @cached_property
    def gates(self) -> list[list[Edge]]:
        """For each region, the borders of its cells. To cross one inside it is to leave and to enter."""
        at = self.board.edges_at
        return [[edge for cell in room for edge in at(cell) if edge in self.walls] for room in self.rooms]

    def faults(self, state: State) -> Iterator[str]:
        yield from state.not_one_loop(self.board)
        visited = State({cell: self.visits(state, cell) for cell in self.board.cells})
        for room, gates in zip(self.rooms, self.gates, strict=True):
            if state.possible(gates)[0] > 2:
                yield f"the loop enters the region at {cell_name(room[0])} more than once"
            if visited.possible(room)[-1] == 0:
                yield f"the loop misses the region at {cell_name(room[0])}"
        for cell, number in self.numbers.items():
            if number not in visited.possible(self.room_of[cell]):
                yield f"the region of the {number} at {cell_name(cell)} has more or fewer on the loop"
        for a, b in self.walls:
            if visited[a] == visited[b] == 0:
                yield f"the loop misses both {cell_name(a)} and {cell_name(b)}, which share a border"

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        """Cut a loop into stretches. Each group of cells off it joins a stretch beside it."""
        loop = planting.loop(random, board)
        passed = sorted({cell for edge in loop for cell in edge})
        cuts = random.sample(list(loop), len(loop) // 4)
        rooms = board.groups(passed, (set(board.edges) - set(loop)).union(cuts))
        for field in board.groups(cell for cell in board.cells if cell not in passed):
            beside = {near for cell in field for near in board.neighbours(cell)}
            random.choice([room for room in rooms if beside.intersection(room)]).extend(field)
        return cls._counted(board, rooms, loop)

    def altered(self, random: Random, state: State, cell: Cell) -> Draft | None:
        loop = dict.fromkeys(state.having(1), 1)
        if random.random() < 0.3:
            return self._counted(self.board, self.rooms, planting.rerouted(random, self.board, loop, cell))
        rooms = planting.moved(random, self.board, self.rooms, cell)
        return self._counted(self.board, rooms, loop) if rooms else None

    @classmethod
    def _counted(cls, board: Grid, rooms: list[list[Cell]], loop: Mapping[Edge, int]) -> Draft:
        passed = {cell for edge in loop for cell in edge}
        return cls.of(board, {min(room): len(passed.intersection(room)) for room in rooms}, rooms), loop


def cnf(puzzle: CountryRoad, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each edge between two cells, and one for each cell."""
    board, line = puzzle.board, puzzle.variables(formula)
    visited = {cell: formula.var() for cell in board.cells}
    single_loop(formula, line, visited)
    # The loop goes into each region and out again, unless there is only one.
    for room in puzzle.rooms if len(puzzle.rooms) > 1 else ():
        gates = [line[edge] for edge in board.edges_leaving(room)]
        clauses.count(formula, gates, 2)
    formula.at_most([line[edge] for edge in puzzle.borders], int(len(puzzle.rooms) == 1))
    for clue, number in puzzle.numbers.items():
        clauses.count(formula, [visited[cell] for cell in puzzle.room_of[clue]], number)
    clauses.never_all(formula, clauses.negated(visited), sorted(puzzle.walls))
    clauses.two_sides(formula, line, board)
    return puzzle.decisions(line)

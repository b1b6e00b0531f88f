"""Shade a connected sea with no 2x2 square, so that each island left has one number, which is its size."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

from puzzlelab.modelling import Cell, Decisions, Formula, Grid, cell_name, connected, region
from puzzlelab.pencil import Draft, Shading, Solution, State, clauses, planting, urls


class Nurikabe(Shading):
    link = urls.Link("nurikabe", urls.Cells())
    removal = (r"\d+", "?")
    keeps_clues = True

    def faults(self, state: State) -> Iterator[str]:
        board = self.board
        for cell in self.clues:
            if state[cell] == 1:
                yield f"the clue at {cell_name(cell)} is shaded"
        yield from state.squares(board, 1, "shaded")
        for land in board.groups([*state.having(0), *self.clues]):
            clued = [cell for cell in land if cell in self.clues]
            if len(clued) > 1:
                yield f"one island has the clues at {cell_name(clued[0])} and {cell_name(clued[1])}"
            elif clued and len(land) > self.numbers.get(clued[0], len(land)):
                yield f"the island of the {self.clues[clued[0]]} at {cell_name(clued[0])} is too large"
        for space in board.groups(state.allowing(0)):
            clued = [cell for cell in space if cell in self.clues]
            if not clued and (land := [cell for cell in space if state[cell] == 0]):
                yield f"the island at {cell_name(land[0])} has no clue"
            elif len(space) < sum(self.numbers.get(cell, 1) for cell in clued):
                yield f"the island of the {self.clues[clued[0]]} at {cell_name(clued[0])} is too small"
        yield from state.apart(board, 1, "shaded cells")

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        return cls._around(random, board, planting.wall(random, board, random.uniform(0.54, 0.6)), ())

    def altered(self, random: Random, state: State, cell: Cell) -> Draft:
        """Move an island's number to the cell, or else flood it."""
        sea = set(state.having(1)) | ({cell} if random.random() < 0.15 else set())
        return self._around(random, self.board, sea, [cell, *self.clues])

    @classmethod
    def _around(cls, random: Random, board: Grid, sea: set[Cell], favourites: Sequence[Cell]) -> Draft:
        clues = {
            next((cell for cell in favourites if cell in island), random.choice(island)): len(island)
            for island in board.groups(cell for cell in board.cells if cell not in sea)
        }
        return cls.of(board, clues), dict.fromkeys(sea, 1)


def cnf(puzzle: Nurikabe, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each cell, and one for each island that could reach it."""
    board, shaded = puzzle.board, puzzle.variables(formula)
    owners: dict[Cell, list[int]] = {cell: [] for cell in board.cells}
    for root in puzzle.clues:
        island = {cell: formula.var() for cell in _within_reach(puzzle, root)}
        # An island is connected, and has its size.
        if root in puzzle.numbers:
            region(formula, island, board.edges_within(island), puzzle.numbers[root], root)
        else:
            formula.add([island[root]])
            connected(formula, island, board.edges_within(island))
        # It is unshaded, with the sea all around it.
        for cell, is_own in island.items():
            owners[cell].append(is_own)
            formula.add([-is_own, -shaded[cell]])
            for near in board.neighbours(cell):
                formula.add([-is_own, shaded[near], *([island[near]] if near in island else [])])
        # Implied: an island that met itself only at a corner would cut the sea in two.
        for (r, c), step in product(island, (1, -1)):
            if (opposite := (r + 1, c + step)) in island:
                between = [island[cell] for cell in ((r + 1, c), (r, c + step)) if cell in island]
                formula.clauses.append([-island[r, c], -island[opposite], *between])

    # Each cell is sea, or in one island.
    for cell, islands in owners.items():
        formula.add([shaded[cell], *islands])
        formula.at_most_one(islands)
    clauses.never_all(formula, shaded, board.squares)
    connected(formula, shaded, board.edges)
    # Implied: in a sea of several cells, none is alone.
    if len(puzzle.numbers) == len(puzzle.clues) and len(board.cells) - sum(puzzle.numbers.values()) > 1:
        formula.clauses += [[-shaded[a], *[shaded[b] for b in board.neighbours(a)]] for a in shaded]
    return puzzle.decisions(shaded)


def _within_reach(puzzle: Nurikabe, root: Cell) -> list[Cell]:
    """The cells that this clue's island could have, keeping clear of the other clues."""

    def is_clear(cell: Cell) -> bool:
        return all(near == root or near not in puzzle.clues for near in (cell, *board.neighbours(cell)))

    board = puzzle.board
    return clauses.within_reach(board, root, puzzle.numbers.get(root, len(board.cells)), is_clear)

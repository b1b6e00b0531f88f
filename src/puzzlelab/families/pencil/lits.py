"""Shade a tetromino in each region. They join up with no 2x2 square, and two of one shape never touch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from random import Random

from puzzlelab.modelling import Cell, Decisions, Formula, Grid, cell_name, connected
from puzzlelab.pencil import Draft, InnerBorders, Regions, Shading, Solution, State, clauses, planting, urls


class Lits(Shading):
    link = urls.Link("lits", urls.Borders(), variants={"c": "", "d": "an old format"})
    marks = ("", "nothing, as the puzzle is its regions")
    small_sizes = range(3, 6)

    regions: Regions
    borders: InnerBorders = ()

    def faults(self, state: State) -> Iterator[str]:
        shape_at: dict[Cell, str] = {}
        yield from state.squares(self.board, 1, "shaded")
        for room in self.rooms:
            shaded = [cell for cell in room if state[cell] == 1]
            is_split = len(shaded) == 4 and len(self.board.groups(shaded, self.borders)) > 1
            if is_split or 4 not in state.possible(room):
                yield f"the shaded cells of the region at {cell_name(room[0])} are no tetromino"
            elif len(shaded) == 4:
                shape_at |= dict.fromkeys(shaded, _letter(self.board, shaded))
        for a, b in self.walls:
            if a in shape_at and shape_at[a] == shape_at.get(b):
                yield f"two of the shape {shape_at[a]} touch at {cell_name(a)} and {cell_name(b)}"
        yield from state.apart(self.board, 1, "shaded cells")

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft | None:
        """Lay tetrominoes against each other for as long as any fits, and grow a region around each."""
        pieces: list[list[Cell]] = []
        shape_at: dict[Cell, str] = {}
        for _ in range(12 * len(board.cells)):
            if (start := random.choice(board.cells)) in shape_at:
                continue
            piece = planting.patch(random, board, start, 4, shape_at)
            met = {shape_at[near] for cell in piece for near in board.neighbours(cell) if near in shape_at}
            if len(piece) == 4 and (met or not pieces) and (letter := _letter(board, piece)) not in met:
                shaded = {*shape_at, *piece}
                if not any(map(shaded.issuperset, board.squares)):
                    pieces.append(piece)
                    shape_at |= dict.fromkeys(piece, letter)
        if not pieces:
            return None
        return cls.of(board, {}, planting.rooms_around(random, board, pieces)), dict.fromkeys(shape_at, 1)


def _letter(board: Grid, cells: Sequence[Cell]) -> str:
    """Which tetromino four joined cells are."""
    if any(sum(near in cells for near in board.neighbours(cell)) == 3 for cell in cells):
        return "T"
    longest = max(max(Counter(line).values()) for line in zip(*cells, strict=True))
    return {4: "I", 3: "L", 2: "S"}[longest]


_SHAPES = {"L": "###/#..", "I": "####", "T": "###/.#.", "S": "##./.##"}


@cache
def _turnings(picture: str) -> list[tuple[Cell, ...]]:
    """The shape, turned and flipped in every way, each time with its first cell at (0, 0)."""
    cells = [(r, c) for r, row in enumerate(picture.split("/")) for c, mark in enumerate(row) if mark == "#"]
    images = (
        sorted((down * r, across * c)[::order] for r, c in cells)
        for down, across, order in product((1, -1), repeat=3)
    )
    return sorted({tuple((r - image[0][0], c - image[0][1]) for r, c in image) for image in images})


def cnf(puzzle: Lits, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each cell, and one for each place where a tetromino could lie."""
    board, shaded = puzzle.board, puzzle.variables(formula)
    has_shape: dict[Cell, dict[str, int]] = {}
    for room in puzzle.rooms:
        has_shape |= dict.fromkeys(room, shape := {letter: formula.var() for letter in _SHAPES})
        covering: dict[Cell, list[int]] = {cell: [] for cell in room}
        placements = []
        for (letter, picture), (r, c) in product(_SHAPES.items(), room):
            for turning in _turnings(picture):
                if all((r + down, c + across) in covering for down, across in turning):
                    placements.append(is_placed := formula.var())
                    formula.clauses.append([-is_placed, shape[letter]])
                    for down, across in turning:
                        covering[r + down, c + across].append(is_placed)
                        formula.clauses.append([-is_placed, shaded[r + down, c + across]])
        # One tetromino is placed, and nothing else is shaded.
        formula.add(placements)
        formula.at_most([shaded[cell] for cell in room], 4)
        formula.at_most_one(shape.values())
        for cell, through in covering.items():
            formula.add([-shaded[cell], *through])
    clauses.never_all(formula, shaded, puzzle.borders)  # a tetromino crosses none
    for (a, b), letter in product(sorted(puzzle.walls), _SHAPES):
        formula.clauses.append([-shaded[a], -shaded[b], -has_shape[a][letter], -has_shape[b][letter]])
    clauses.never_all(formula, shaded, board.squares)
    connected(formula, shaded, board.edges)
    return puzzle.decisions(shaded)

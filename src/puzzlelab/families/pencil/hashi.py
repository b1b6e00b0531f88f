"""Join all the islands with straight bridges, single or double, that never cross. A number counts an
island's bridges.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise, product
from random import Random

from puzzlelab import BrokenRule
from puzzlelab.modelling import (
    STEPS,
    Cell,
    Decisions,
    Edge,
    Formula,
    Grid,
    cell_name,
    connected,
    edge_between,
)
from puzzlelab.pencil import Draft, Drawing, Lines, Solution, State, clauses, game_ids, urls


class Hashi(Lines):
    link = urls.Link("hashi", urls.Cells())
    game_id = game_ids.GameId(
        "Bridges",
        game_ids.cells("[1-9]"),
        usual=r"m2|[ie]\d+",
        variants={"m": "another limit on bridges", "L": "no loops"},
    )
    marks = (r"[1-8?]", "1 to 8, or ?")
    removal = (r"\d", "?")
    keeps_clues = True
    small_sizes = range(3, 7)

    def options(self, place: Edge) -> Sequence[int]:
        return (0, 1, 2)

    def alphabet(self, place: Edge) -> str:
        return ".-=" if place[0][0] == place[1][0] else ".|H"

    def faults(self, state: State) -> Iterator[str]:
        for cell in self.board.cells:
            up, right, down, left = around = state.lines_at(cell)
            if cell in self.numbers:
                if not 0 <= self.numbers[cell] - sum(filter(None, around)) <= 2 * around.count(None):
                    yield f"the {self.numbers[cell]} at {cell_name(cell)} has another number of bridges"
            elif cell not in self.clues:
                if any(None not in pair and pair[0] != pair[1] for pair in ((up, down), (left, right))):
                    yield f"a bridge ends or turns at {cell_name(cell)}, which is no island"
                if (up or down) and (left or right):
                    yield f"two bridges cross at {cell_name(cell)}"
        groups = self.board.groups(self.board.cells, set(state.having(0)))
        islands = [own[0] for group in groups if (own := [cell for cell in group if cell in self.clues])]
        if len(islands) > 1:
            yield f"the islands at {cell_name(islands[0])} and {cell_name(islands[1])} are not joined"
        if len(self.clues) < 2:
            yield "there is no bridge"

    @cached_property
    def spans(self) -> dict[Edge, list[Cell]]:
        """Each pair of islands in sight of each other, and the water between them."""
        spans = {}
        for (r, c), (down, across) in product(self.clues, ((0, 1), (1, 0))):
            water = self.board.ray((r, c), (down, across), self.clues)
            if (end := (r + down * (len(water) + 1), c + across * (len(water) + 1))) in self.clues:
                spans[(r, c), end] = water
        return spans

    def named_values(self, state: State) -> Iterator[tuple[str, int]]:
        left = set(state.having(1) + state.having(2))
        for span, water in self.spans.items():
            left -= set(edges := list(pairwise([span[0], *water, span[1]])))
            if len(known := {state[edge] for edge in edges} - {None}) > 1:
                raise BrokenRule(f"the bridge {self.name_of(span)} changes on its way")
            for count in known:
                yield f"bridge {self.name_of(span)}", count != 0
                yield f"double bridge {self.name_of(span)}", count == 2
        if left:
            raise BrokenRule(f"the line {self.name_of(min(left))} joins no two islands")

    def drawing(self, state: State) -> Drawing:
        drawing = super().drawing(state)
        drawing.grid_lines, drawing.symbols = "none", dict.fromkeys(self.clues, "island")
        return drawing

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        """Build bridges out from an island, to a new one or to one that is in the way."""
        islands, taken = [random.choice(board.cells)], set[Cell]()
        bridges: dict[Edge, int] = {}
        for _ in range(2 * len(board.cells)):
            start, step = random.choice(islands), random.choice(STEPS)
            way = board.ray(start, step, taken)[: random.randint(2, 5)]
            way = way[: next((at + 1 for at, cell in enumerate(way) if cell in islands), len(way))]
            if len(way) > 1 and not any(near in islands for near in board.neighbours(way[-1])):
                islands += way[-1:] * (way[-1] not in islands)
                taken.update(way[:-1])
                bridges |= dict.fromkeys(map(edge_between, [start, *way], way), random.randint(1, 2))
        clues = {cell: sum(bridges.get(edge, 0) for edge in board.edges_at(cell)) or "?" for cell in islands}
        return cls.of(board, clues), bridges


def cnf(puzzle: Hashi, formula: Formula) -> Decisions[Solution]:
    """Two Booleans for each pair of islands in sight: a bridge, and a second one."""
    single = {span: formula.var(f"bridge {puzzle.name_of(span)}") for span in puzzle.spans}
    double = {span: formula.var(f"double bridge {puzzle.name_of(span)}") for span in puzzle.spans}
    at_cell: dict[Cell, list[int]] = {cell: [] for cell in puzzle.board.cells}
    for span, water in puzzle.spans.items():
        formula.add([-double[span], single[span]])
        for island in span:
            at_cell[island] += [single[span], double[span]]
        for cell in water:
            at_cell[cell].append(single[span])
    for cell, bridges in at_cell.items():
        if cell in puzzle.numbers:
            clauses.count(formula, bridges, puzzle.numbers[cell])
        elif cell not in puzzle.clues and len(bridges) > 1:
            formula.at_most_one(bridges)
    formula.add(single.values())
    connected(formula, dict.fromkeys(puzzle.clues, True), single)

    def decode(values: Sequence[int]) -> Solution:
        counts: dict[Edge, int] = {}
        for at, ((start, end), water) in enumerate(puzzle.spans.items()):
            counts |= dict.fromkeys(pairwise([start, *water, end]), values[at] + values[at + len(single)])
        return tuple(counts.get(edge, 0) for edge in puzzle.places)

    return Decisions([*single.values(), *double.values()], decode)

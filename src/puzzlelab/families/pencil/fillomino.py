"""Give each cell a number, so that each group of equal numbers has that many cells."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, product
from random import Random

from puzzlelab.modelling import Cell, Decisions, Edge, Formula, Grid, cell_name, region
from puzzlelab.pencil import Draft, Drawing, Numbers, Solution, State, clauses, game_ids, planting, urls


class Fillomino(Numbers):
    link = urls.Link(
        "fillomino",
        urls.Cells(),
        urls.Refused("given borders"),
        variants={"t": "regions of at most three cells"},
    )
    game_id = game_ids.GameId("Filling", game_ids.cells("[0-9]"))
    small_sizes = range(2, 4)

    def largest(self, cell: Cell) -> int:
        return len(self.board.cells)

    def faults(self, state: State) -> Iterator[str]:
        for size in sorted(set(filter(None, state.values()))):
            for group in self.board.groups(state.having(size)):
                if len(group) > size:
                    yield f"the group of {size} at {cell_name(group[0])} has {len(group)} cells"
            for space in self.board.groups(state.allowing(size)):
                if len(space) < size and (own := [cell for cell in space if state[cell]]):
                    yield f"the group of {size} at {cell_name(own[0])} is too small"

    def named_values(self, state: State) -> Iterator[tuple[str, int]]:
        yield from super().named_values(state)
        for a, b in self.board.edges:
            if state[a] and state[b]:
                yield _border_name((a, b)), state[a] != state[b]

    def objection(self, known: Mapping[str, int], values: Mapping[str, int]) -> tuple[str, str] | None:
        """A cell that a group needs. With clues taken away, a solver is slow to find any reason."""
        names = {self.variable_name(pair): pair for pair in product(self.places, {*self.givens.values()})}
        filled = dict(pair for name, pair in names.items() if known.get(name))
        state = {**dict.fromkeys(self.places), **self.givens, **filled}
        for name in (name for name, value in values.items() if value and name in names):
            if fault := next(self.faults(State(state | {names[name][0]: 0})), None):
                return name, fault
        return None

    def drawing(self, state: State) -> Drawing:
        drawing = super().drawing(state)
        drawing.grid_lines = "dashed"
        drawing.walls = {
            (a, b) for a, b in self.board.edges if state[a] and state[b] and state[a] != state[b]
        }
        return drawing

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft | None:
        """Random regions. Where two of one size meet, they become one."""
        groups = planting.rooms(random, board, (1, 2, 3, 3, 4, 4, 5, 6, 7))
        while True:
            sizes = {cell: len(group) for group in groups for cell in group}
            merged = board.groups(board.cells, {(a, b) for a, b in board.edges if sizes[a] != sizes[b]})
            if len(merged) == len(groups):
                return cls.of(board, sizes), sizes
            owner = {cell: group for group in groups for cell in group}
            a, b = next((a, b) for a, b in board.edges if sizes[a] == sizes[b] and owner[a] != owner[b])
            joined = [cell for group in groups if a in group or b in group for cell in group]
            groups = [group for group in groups if group[0] not in joined] + [joined]
            groups = groups if len(joined) < 10 else _split(random, board, groups)


def _split(random: Random, board: Grid, groups: list[list[Cell]]) -> list[list[Cell]]:
    """Cut a piece out of the last group."""
    *others, large = groups
    piece = planting.patch(
        random, board, random.choice(large), random.randint(1, 5), set(board.cells) - set(large)
    )
    return [*others, piece, *board.groups(cell for cell in large if cell not in piece)]


def _border_name(edge: Edge) -> str:
    return f"border {cell_name(edge[0])}-{cell_name(edge[1])}"


def cnf(puzzle: Fillomino, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each border, and each cell's number in binary: a group with no clue may be large."""
    board, givens = puzzle.board, puzzle.givens
    border = {edge: formula.var(_border_name(edge)) for edge in board.edges}
    spaces = board.groups(cell for cell in board.cells if cell not in givens)
    width = max(1, *givens.values(), *map(len, spaces)).bit_length()
    size = {cell: [formula.var() for _ in range(width)] for cell in board.cells}
    # Borders lie just between different numbers.
    for (a, b), is_border in border.items():
        clauses.differ_in_binary(formula, size[a], size[b], is_border)
    # The usual numbers also have a Boolean each, with which a solver reasons better.
    usual = sorted({1, 2, *givens.values()} & set(range(1 << width)))
    has = {cell: {n: formula.var(puzzle.variable_name((cell, n))) for n in usual} for cell in board.cells}
    for cell, numbers in has.items():
        for n, is_n in numbers.items():
            bits = [bit if n >> place & 1 else -bit for place, bit in enumerate(size[cell])]
            formula.clauses += [[is_n, *[-bit for bit in bits]], *[[-is_n, bit] for bit in bits]]
        formula.clauses += [[-numbers[1], border[edge]] for edge in board.edges_at(cell)]
        formula.add([numbers[1], *(-border[edge] for edge in board.edges_at(cell))])
    for (a, b), n in product(border, usual):
        x, y, is_border = has[a][n], has[b][n], border[a, b]
        formula.clauses += [[-x, -y, -is_border], [-x, y, is_border], [x, -y, is_border]]
    # Each clue lies in a group of its size, with borders all around. Two clues may share one.
    owners: dict[Cell, list[int]] = {cell: [] for cell in board.cells}
    for root, *_ in board.groups(givens, {(a, b) for a, b in border if givens.get(a) != givens.get(b)}):
        n = givens[root]
        group = {cell: formula.var() for cell in _within_reach(puzzle, root)}
        region(formula, group, board.edges_within(group), n, root)
        for cell, is_own in group.items():
            owners[cell].append(is_own)
            formula.clauses.append([-is_own, has[cell][n]])
            for near in board.neighbours(cell):
                formula.clauses.append([-is_own, -has[near][n], *([group[near]] if near in group else [])])
    for cell, n in givens.items():
        formula.add([has[cell][n]])
    # Any other group is counted along a tree.
    is_clueless = {cell: -formula.any_of(owners[cell]) for space in spaces for cell in space}
    joined = {edge: -border[edge] for edge in board.edges_within(is_clueless)}
    clauses.group_sizes(formula, is_clueless, joined, size)

    def decode(values: Sequence[int]) -> Solution:
        groups = board.groups(board.cells, set(compress(border, values)))
        sizes = {cell: len(group) for group in groups for cell in group}
        return tuple(sizes[cell] for cell in board.cells)

    blank = [is_n for cell in is_clueless for is_n in has[cell].values()]
    return Decisions([*border.values(), *blank], decode)


def _within_reach(puzzle: Fillomino, root: Cell) -> list[Cell]:
    size = puzzle.givens[root]
    return clauses.within_reach(puzzle.board, root, size, lambda cell: puzzle.givens.get(cell, size) == size)

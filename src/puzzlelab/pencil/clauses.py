"""Constraints that the models of several genres state, as clauses of a `Formula`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from puzzlelab.core.formula import Formula, count_in_unary, unary_sum
from puzzlelab.core.grid import STEPS, Cell, Edge, Grid

count = count_in_unary
"""Just this many of the literals are true."""

Digits = Mapping[Cell, Mapping[int, int]]
"""For each cell, a Boolean for each number that it may have."""


def negated(booleans: Mapping[Cell, int]) -> dict[Cell, int]:
    return {cell: -boolean for cell, boolean in booleans.items()}


def never_all(formula: Formula, on: Mapping[Cell, int], groups: Iterable[Iterable[Cell]]) -> None:
    """No group, such as a pair of neighbours or a 2x2 square, is on all over."""
    formula.clauses += [[-on[cell] for cell in group] for group in groups]


def never_touch(formula: Formula, on: Mapping[Cell, int], board: Grid) -> None:
    """No two cells that are on share a side or a corner."""
    crossing = [pair for a, b, c, d in board.squares for pair in ((a, d), (b, c))]
    never_all(formula, on, [pair for pair in board.edges + crossing if pair[0] in on and pair[1] in on])


def never_chequered(formula: Formula, on: Mapping[Cell, int], board: Grid) -> None:
    """No 2x2 square has each colour on one diagonal: then one colour would cut the other in two."""
    for a, b, c, d in board.squares:
        formula.clauses += [[on[a], -on[b], -on[c], on[d]], [-on[a], on[b], on[c], -on[d]]]


def differ(formula: Formula, a: int, b: int, is_different: int) -> None:
    formula.clauses += [
        [a, b, -is_different], [-a, -b, -is_different], [a, -b, is_different], [-a, b, is_different],
    ]  # fmt: skip


def two_sides(formula: Formula, line: Mapping[Edge, int], points: Grid) -> None:
    """A loop has its inside on one hand and its outside on the other. That is implied, and helps a solver."""
    outside = formula.any_of([])
    inside = {face: formula.var() for face in Grid(points.height - 1, points.width - 1).cells}
    for ((r, c), end), is_line in line.items():
        before = (r - 1, c) if end[0] == r else (r, c - 1)
        differ(formula, inside.get(before, outside), inside.get((r, c), outside), is_line)


def in_sight(formula: Formula, on: Mapping[Cell, int], board: Grid, cell: Cell, number: int) -> None:
    """The cell sees so many that are on, with itself, before the first that is off in each direction."""
    lengths = []
    for step in STEPS:
        ray = [on[seen] for seen in board.ray(cell, step)]
        longer_than = ray[:1]
        for literal in ray[1:number]:
            longer_than.append(formula.all_of([longer_than[-1], literal]))
        lengths.append(longer_than)
    up, right, down, left = lengths
    upright, level = unary_sum(formula, up, down, number), unary_sum(formula, left, right, number)
    for own in range(number + 1):
        other = number - own  # not `own` or more with `other` or more, and not fewer than both
        if own <= len(upright) and other <= len(level):
            formula.add([-literal for literal in (*upright[own - 1 : own], *level[other - 1 : other])])
        if own and other:
            formula.add([*upright[own - 1 : own], *level[other - 1 : other]])


def within_reach(board: Grid, root: Cell, size: int, may_have: Callable[[Cell], bool]) -> list[Cell]:
    """The cells that a group of this size around the root could have."""
    steps = {root: 0}
    for cell in (reached := [root]):
        for near in board.neighbours(cell) if steps[cell] + 1 < size else ():
            if near not in steps and may_have(near):
                steps[near] = steps[cell] + 1
                reached.append(near)
    return reached


def each_once(formula: Formula, digits: Digits, groups: Iterable[Sequence[Cell]]) -> None:
    """Each group has the numbers from 1 to its size."""
    for group in groups:
        for number in range(1, len(group) + 1):
            formula.exactly_one(digits[cell][number] for cell in group if number in digits[cell])


def _add(formula: Formula, a: Sequence[int], b: Sequence[int], total: Sequence[int], carry: int) -> None:
    """Three binary numbers of one length, with their lowest bits first: a + b + carry is the total."""
    for x, y, z in zip(a, b, total, strict=True):
        out = formula.var()
        formula.clauses += [
            [x, y, carry, -z], [x, -y, -carry, -z], [-x, y, -carry, -z], [-x, -y, carry, -z],
            [-x, -y, -carry, z], [-x, y, carry, z], [x, -y, carry, z], [x, y, -carry, z],
            [-x, -y, out], [-x, -carry, out], [-y, -carry, out],
            [x, y, -out], [x, carry, -out], [y, carry, -out],
        ]  # fmt: skip
        carry = out
    formula.add([-carry])


def one_of(formula: Formula, literals: Sequence[int], rows: Sequence[Sequence[int]]) -> None:
    """The literals have the values of one of these rows."""
    chosen = [formula.var() for _ in rows]
    formula.clauses.append(chosen)
    for at, literal in enumerate(literals):
        true, false = (
            [is_chosen for is_chosen, row in zip(chosen, rows, strict=True) if row[at] == value]
            for value in (1, 0)
        )
        formula.clauses += [[-literal, *true], [literal, *false]]
        formula.clauses += [[-each, literal] for each in true] + [[-each, -literal] for each in false]


def automaton(
    formula: Formula,
    word: Sequence[Mapping[int, int]],
    step: Callable[[int | None, int], int | None],
    last: int,
) -> None:
    """Stepping from None through the cells' numbers ends at `last`. A step that gives None is forbidden."""
    layers: list[list[tuple[int | None, int, int | None]]] = []
    states: Iterable[int | None] = [None]
    for numbers in word:
        layers.append(
            [(state, n, after) for state in states for n in numbers if (after := step(state, n)) is not None]
        )
        states = dict.fromkeys(after for _, _, after in layers[-1])
    ahead: dict[int | None, int] = {last: formula.all_of([])}
    for numbers, layer in zip(reversed(word), reversed(layers), strict=True):
        taken = {move: formula.var() for move in layer if move[2] in ahead}
        here = {state: formula.var() for state in dict.fromkeys(state for state, _, _ in taken)}
        sides: list[Mapping[Any, int]] = [here, numbers, ahead]
        for side, booleans in enumerate(sides):
            moves: dict[int | None, list[int]] = {key: [] for key in booleans}
            for move, is_taken in taken.items():
                moves[move[side]].append(is_taken)
            for key, boolean in booleans.items():
                formula.clauses.append([-boolean, *moves[key]])
                formula.clauses += [[boolean, -is_taken] for is_taken in moves[key]]
        ahead = here


def differ_in_binary(formula: Formula, a: Sequence[int], b: Sequence[int], is_different: int) -> None:
    bits_differ = [formula.var() for _ in a]
    for x, y, bit_differs in zip(a, b, bits_differ, strict=True):
        formula.clauses += [[-x, y, is_different], [x, -y, is_different]]
        formula.clauses += [[x, y, -bit_differs], [-x, -y, -bit_differs]]
    formula.clauses.append([-is_different, *bits_differ])


def group_sizes(
    formula: Formula, on: Mapping[Cell, int], joined: Mapping[Edge, int], size: Mapping[Cell, Sequence[int]]
) -> None:
    """Each group of cells that are on, joined by true edges, has as many cells as their binary `size` says.

    A group is a tree, whose root has no neighbour in it above or on the left. All its cells name that root.
    Each adds up its children's counts, and itself.
    """
    false = formula.any_of([])
    first = {cell: [formula.var() for _ in range(len(on).bit_length())] for cell in on}
    below = {cell: [formula.var() for _ in size[cell]] for cell in on}
    brought: dict[Cell, list[list[int]]] = {cell: [] for cell in on}
    parents: dict[Cell, list[int]] = {cell: [] for cell in on}
    numbers = {cell: number for number, cell in enumerate(on)}
    for (a, b), is_joined in joined.items():
        for x, y in zip(first[a], first[b], strict=True):
            formula.clauses += [[-on[a], -is_joined, -x, y], [-on[a], -is_joined, x, -y]]
        for child, parent in (a, b), (b, a):
            parents[child].append(is_parent := formula.var())
            formula.clauses += [[-is_parent, is_joined], [-is_parent, on[child]], [-is_parent, on[parent]]]
            brought[parent].append([formula.all_of([is_parent, bit]) for bit in below[child]])
        formula.clauses.append([-on[b], -is_joined, *(-bit for bit in _as_number(first[b], numbers[b]))])
    for cell, is_on in on.items():
        is_root = formula.var()
        formula.exactly_one([-is_on, is_root, *parents[cell]])
        formula.clauses += [[-is_root, bit] for bit in _as_number(first[cell], numbers[cell])]
        total, *others = brought[cell] + [[false] * len(size[cell])] * (2 - len(brought[cell]))
        for left, addend in zip(reversed(range(len(others))), others, strict=True):
            total, before = [formula.var() for _ in total] if left else below[cell], total
            _add(formula, before, addend, total, false if left else is_on)
        for own, wanted in zip(below[cell], size[cell], strict=True):
            formula.clauses += [[-is_root, -own, wanted], [-is_root, own, -wanted]]


def _as_number(bits: Sequence[int], number: int) -> list[int]:
    return [bit if number >> place & 1 else -bit for place, bit in enumerate(bits)]

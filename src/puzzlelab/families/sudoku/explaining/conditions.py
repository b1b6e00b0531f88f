"""Cages, variant rules and implied sums in one form, and what each by itself leaves of the candidates."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

from puzzlelab.families.sudoku.explaining.board import BOX, COLUMN, ROW, CandidateGrid, mask_of, members
from puzzlelab.families.sudoku.houses import cage_name

_MOST_STATES = 3000


class Automaton(NamedTuple):
    """A constraint: reading the cells' digits in order must end in an accepted state. None rejects."""

    cells: tuple[int, ...]
    start: Hashable
    step: Callable[[Any, int], Hashable | None]
    accepts: Callable[[Any], bool]


@dataclass(frozen=True, eq=False)
class Condition:
    """What a person takes in at one look: a cage, a line, or one pair of cells under a whole-grid rule."""

    name: str
    constraints: tuple[Automaton, ...]
    cells: tuple[int, ...]
    total: int | None = None
    """If it says that its cells add up to this."""


@lru_cache(maxsize=4)
def stated_conditions(board: CandidateGrid) -> list[Condition]:
    """The cages, and then the rules."""
    size = board.size
    conditions = [_sum(cage_name(cage, size), cage.cells, (), cage.sum, size) for cage in board.frame.cages]
    for rule in board.frame.rules:
        recorder = _Recorder(size)
        rule.state(recorder)
        if not rule.cells:
            for each in recorder.constraints:
                name = f"'{rule}' at {board.names(mask_of(each.cells))}"
                conditions.append(Condition(name, (each,), tuple(sorted(set(each.cells)))))
        elif recorder.constraints:
            cells = tuple(sorted({cell for each in recorder.constraints for cell in each.cells}))
            constraints = (*recorder.constraints, *recorder.distinct)
            conditions.append(Condition(f"'{rule}'", constraints, cells, recorder.totals.get(cells)))
    return conditions


@lru_cache(maxsize=4)
def implied_sums(board: CandidateGrid) -> list[Condition]:
    """The rule of 45: whole houses have a known sum, so the cages in them leave a known remainder."""
    totals = [(mask_of(c.cells), c.total) for c in stated_conditions(board) if c.total is not None]
    conditions: dict[tuple[int, int], Condition] = {}
    for name, region in _regions(board) if totals else ():
        # First take only the cages within the region, then those that stick out of it too.
        covered, excess = 0, region.bit_count() * (board.size + 1) // 2
        for sticking_out in (False, True):
            for cells, total in totals:
                if cells & region and not cells & covered and bool(cells & ~region) == sticking_out:
                    covered, excess = covered | cells, excess - total
            inner, outer = region & ~covered, covered & ~region
            if covered and 0 < (inner | outer).bit_count() <= board.size:
                added, taken, total = (inner, outer, excess) if inner else (outer, 0, -excess)
                equation = board.names(added, "+") + "".join(f"-{board.name(c)}" for c in members(taken))
                text = f"the cages of {name} leave {equation} = {total}"
                condition = _sum(text, tuple(members(added)), tuple(members(taken)), total, board.size)
                conditions.setdefault((added, taken), condition)
    return list(conditions.values())


def _regions(board: CandidateGrid) -> Iterator[tuple[str, int]]:
    """Each house, run of rows or columns, and pair of other houses that lie side by side."""
    yield from ((house.name, house.mask) for house in board.houses)
    for kind in (ROW, COLUMN):
        lines = [house.mask for house in board.houses if house.kind == kind]
        for first, last in combinations(range(board.size), 2):
            yield f"{kind}s {first + 1} to {last + 1}", sum(lines[first : last + 1])
    for one, other in combinations([house for house in board.houses if house.kind == BOX], 2):
        if not one.mask & other.mask and (one.mask << 1 | one.mask << board.size) & other.mask:
            yield f"{one.name} and {other.name}", one.mask | other.mask


@lru_cache(maxsize=1 << 14)
def narrowed(board: CandidateGrid, condition: Condition, digits: tuple[int, ...]) -> tuple[int, ...]:
    """Of these digits for its cells, those that the condition allows. If it cannot hold, there are none."""
    allowed = dict(zip(condition.cells, digits, strict=True))
    while True:
        before = dict(allowed)
        for constraint in condition.constraints:
            options = tuple(allowed.get(cell, mask_of(board.digits)) for cell in constraint.cells)
            for cell, supported in zip(constraint.cells, _supported(board, constraint, options), strict=True):
                allowed[cell] = allowed.get(cell, supported) & supported
        if not all(allowed.values()):
            return (0,) * len(digits)
        if allowed == before or len(condition.constraints) == 1:
            return tuple(allowed[cell] for cell in condition.cells)


def _supported(board: CandidateGrid, constraint: Automaton, options: tuple[int, ...]) -> Sequence[int]:
    """The digits on some accepted path. Where it is affordable, peers on a path must differ."""
    return _on_paths(constraint, options, board.peers) or _on_paths(constraint, options, None) or options


def _on_paths(constraint: Automaton, options: tuple[int, ...], peers: list[int] | None) -> list[int] | None:
    """A node is a state with the options of the cells still to be read. None if there are too many nodes."""
    cells = constraint.cells
    nodes = {(constraint.start, options)}
    layers = []
    for index, cell in enumerate(cells):
        differ = [bool(peers and peers[cell] >> later & 1) for later in cells[index + 1 :]]
        edges = []
        for node in nodes:
            state, (digits, *rest) = node
            for digit in members(digits):
                if (onward := constraint.step(state, digit)) is not None:
                    left = tuple([d & ~(sees << digit) for d, sees in zip(rest, differ, strict=True)])
                    if all(left):
                        edges.append((node, digit, (onward, left)))
        nodes = {target for _, _, target in edges}
        if len(nodes) > _MOST_STATES:
            return None
        layers.append(edges)
    nodes = {node for node in nodes if constraint.accepts(node[0])}
    supported = []
    for edges in reversed(layers):
        edges = [edge for edge in edges if edge[2] in nodes]
        nodes = {source for source, _, _ in edges}
        supported.append(mask_of(digit for _, digit, _ in edges))
    return supported[::-1]


def _sum(name: str, added: tuple[int, ...], taken: tuple[int, ...], total: int, size: int) -> Condition:
    constraint = _linear([(1, cell) for cell in added] + [(-1, cell) for cell in taken], total, size)
    return Condition(name, (constraint,), added + taken, None if taken else total)


def _linear(terms: Sequence[tuple[int, int]], total: int, size: int) -> Automaton:
    """A state is the number of cells read, and what the others must still make."""
    weights = [weight for weight, _ in terms]
    least = [sum(min(w, w * size) for w in weights[start + 1 :]) for start in range(len(weights))]
    most = [sum(max(w, w * size) for w in weights[start + 1 :]) for start in range(len(weights))]

    def step(state: tuple[int, int], digit: int) -> tuple[int, int] | None:
        read, lacking = state
        lacking -= weights[read] * digit
        return (read + 1, lacking) if least[read] <= lacking <= most[read] else None

    return Automaton(tuple(cell for _, cell in terms), (0, total), step, lambda state: state[1] == 0)


class _Recorder:
    """A `Statement`: it hears a rule as the models do."""

    def __init__(self, size: int) -> None:
        self._size = size
        self.constraints: list[Automaton] = []
        self.distinct: list[Automaton] = []
        """Kept apart, since a rule that has nothing else is served by the techniques for groups."""
        self.totals: dict[tuple[int, ...], int] = {}

    def all_different(self, cells: Sequence[int]) -> None:
        def step(used: int, digit: int) -> int | None:
            return None if used >> digit & 1 else used | 1 << digit

        self.distinct.append(Automaton(tuple(cells), 0, step, lambda _: True))

    def table(self, cells: Sequence[int], allows: Callable[..., bool]) -> None:
        self.automaton(cells, (), lambda read, digit: (*read, digit), lambda read: allows(*read))

    def linear(self, terms: Iterable[tuple[int, int]], total: int) -> None:
        terms = list(terms)
        self.constraints.append(_linear(terms, total, self._size))
        if all(weight == 1 for weight, _ in terms):
            self.totals[tuple(sorted(cell for _, cell in terms))] = total

    def automaton(
        self,
        cells: Sequence[int],
        start: Any,
        step: Callable[[Any, int], Any],
        accepts: Callable[[Any], bool],
    ) -> None:
        self.constraints.append(Automaton(tuple(cells), start, step, accepts))

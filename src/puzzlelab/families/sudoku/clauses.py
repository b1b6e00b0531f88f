"""Cages and variant rules as CNF."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import product
from typing import TypeVar

from puzzlelab.core.formula import Formula
from puzzlelab.families.sudoku.kinds import Rule
from puzzlelab.families.sudoku.notation import Cage


def add_cage(formula: Formula, cage: Cage, places: Mapping[int, Sequence[int]]) -> None:
    """`places` has, for each digit from 1 up, the variables that put it in one of the cage's cells.

    The digits are taken or skipped in turn, along a path of states (cells lacking, sum lacking) that must end
    with nothing lacking. Unlike a list of combinations, this stays small for a large cage on a large grid.
    """
    size = len(places)
    arrivals: Mapping[tuple[int, int], list[int]] = {(len(cage.cells), cage.sum): []}
    for digit in range(1, size + 1):
        # The digit is used if it is in one of the cage's cells, and it cannot be in two.
        used = formula.var()
        formula.exactly_one([*places[digit], -used])
        steps: dict[int, list[int]] = {used: [], -used: []}
        onward: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        for (cells, total), ways_in in arrivals.items():
            ways_out: list[int] = []
            for choice, state in ((used, (cells - 1, total - digit)), (-used, (cells, total))):
                if _can_finish(*state, lowest=digit + 1, highest=size):
                    step = formula.var()
                    for collection in (ways_out, steps[choice], onward[state]):
                        collection.append(step)
                    # A step makes its choice, and sets out from where another arrived.
                    formula.add([-step, choice])
                    if ways_in:
                        formula.add([-step, *ways_in])
            # The path goes on.
            for step in ways_in:
                formula.add([-step, *ways_out])
        # Whichever choice is made, some step makes it.
        for choice, makers in steps.items():
            formula.add([-choice, *makers])
        arrivals = onward


def _can_finish(cells: int, total: int, *, lowest: int, highest: int) -> bool:
    """Whether so many different digits in this range can make the total. Their sums leave no gaps."""
    spread = cells * (cells - 1) // 2
    return 0 <= cells <= highest + 1 - lowest and cells * lowest + spread <= total <= cells * highest - spread


State = TypeVar("State", bound=Hashable)


def add_rule(formula: Formula, rule: Rule, holds: Sequence[Mapping[int, int]]) -> None:
    """`holds[cell][digit]` is the literal that puts the digit in the cell; a digit left out cannot be there.

    The clauses take for granted that each cell holds one digit. Those of a clue outside the grid may also
    forbid a repeat in its own row or column. The cells' digits determine every variable that is added.
    """
    rule.state(_Clauses(formula, rule.size, holds))


class _Clauses:
    """A `Statement` in CNF."""

    def __init__(self, formula: Formula, size: int, holds: Sequence[Mapping[int, int]]) -> None:
        self._formula, self._size, self._holds = formula, size, holds
        self._different: set[frozenset[int]] = set()

    def _places(self, cells: Iterable[int]) -> dict[int, list[int]]:
        options = [self._holds[cell] for cell in cells]
        return {d: [each[d] for each in options if d in each] for d in range(1, self._size + 1)}

    def all_different(self, cells: Sequence[int]) -> None:
        self._different.add(frozenset(cells))
        for literals in self._places(cells).values():
            self._formula.at_most_one(literals)
            if len(cells) == self._size:
                self._formula.add(literals)

    def table(self, cells: Sequence[int], allows: Callable[..., bool]) -> None:
        """Once the other cells are known, each cell holds one of the digits that they support."""
        unique = list(dict.fromkeys(cells))
        for last in unique:
            others = [cell for cell in unique if cell != last]
            for digits in product(*(self._holds[cell] for cell in others)):
                known = dict(zip(others, digits, strict=True))
                supported = [
                    literal
                    for digit, literal in self._holds[last].items()
                    if allows(*(known.get(cell, digit) for cell in cells))
                ]
                if len(supported) < len(self._holds[last]):
                    self._formula.add([-self._holds[cell][known[cell]] for cell in others] + supported)

    def linear(self, terms: Iterable[tuple[int, int]], total: int) -> None:
        weights: Counter[int] = Counter()
        for weight, cell in terms:
            weights[cell] += weight
        if frozenset(weights) in self._different and set(weights.values()) == {1}:
            add_cage(self._formula, Cage(total, tuple(weights)), self._places(weights))
            return
        cells = sorted(weights, key=lambda cell: abs(weights[cell]))  # which keeps the partial sums few

        def add(state: tuple[int, int], digit: int) -> tuple[int, int]:
            at, so_far = state
            return at + 1, so_far + weights[cells[at]] * digit

        self.automaton(cells, (0, 0), add, lambda state: state[1] == total)

    def automaton(
        self,
        cells: Sequence[int],
        start: State,
        step: Callable[[State, int], State | None],
        accepts: Callable[[State], bool],
    ) -> None:
        """A variable for each state that lies, after so many cells, on some accepted path."""
        layers: list[list[tuple[State, int, State]]] = []
        states = [start]
        for cell in cells:
            tried = ((state, digit, step(state, digit)) for state in states for digit in self._holds[cell])
            layers.append([(state, digit, target) for state, digit, target in tried if target is not None])
            states = list(dict.fromkeys(target for _, _, target in layers[-1]))
        after = {state: self._formula.var() for state in states if accepts(state)}
        for cell, layer in zip(reversed(cells), reversed(layers), strict=True):
            edges = [edge for edge in layer if edge[2] in after]
            before = {state: self._formula.var() for state in dict.fromkeys(edge[0] for edge in edges)}
            options = self._holds[cell]
            self._add_layer(
                [(before[a], options[digit], after[b]) for a, digit, b in edges], options.values()
            )
            after = before
        self._formula.add(after.values())

    def _add_layer(self, edges: list[tuple[int, int, int]], digits: Iterable[int]) -> None:
        """Each edge is three literals: a state, a digit, and the state that these lead to."""
        for own, other in (0, 1), (0, 2), (2, 0), (2, 1), (1, 0), (1, 2):
            partners: dict[int, dict[int, None]] = {digit: {} for digit in digits} if own == 1 else {}
            for edge in edges:
                partners.setdefault(edge[own], {})[edge[other]] = None
            for literal, alternatives in partners.items():
                self._formula.add([-literal, *alternatives])
        sources: dict[tuple[int, int], list[int]] = {}
        for source, digit, target in edges:
            self._formula.add([-source, -digit, target])
            sources.setdefault((digit, target), []).append(source)
        for (digit, target), states in sources.items():
            self._formula.add([-target, -digit, *states])

"""What a sudoku model imports. Cells are numbered from 0 in reading order, and digits from 1."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, TypeVar

from puzzlelab.core.formula import Formula
from puzzlelab.families.sudoku.clauses import add_cage, add_rule
from puzzlelab.families.sudoku.kinds import MODELLED, Rule
from puzzlelab.families.sudoku.rules import Cage, Grid, Sudoku

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar

__all__ = [
    "ALL_FEATURES",
    "Cage",
    "Grid",
    "Sudoku",
    "add_cage",
    "add_rule",
    "candidates",
    "constrain",
    "constrain_booleans",
    "decoder",
    "houses",
    "leftover_cages",
    "places",
]

V = TypeVar("V")

ALL_FEATURES = ("regions", "diagonals", "cages", *sorted(MODELLED))
"""`HANDLES` for a model that passes each of `puzzle.rules` to `constrain` or one of its like."""


def houses(puzzle: Sudoku) -> list[list[int]]:
    """The rows, columns, boxes, regions and diagonals: the cells of each hold every digit once."""
    size = puzzle.size
    found = defaultdict(list)
    for cell in range(size * size):
        row, column = divmod(cell, size)
        found["row", row, 0].append(cell)
        found["column", 0, column].append(cell)
        if puzzle.box:
            found["box", row // puzzle.box[0], column // puzzle.box[1]].append(cell)
        if puzzle.regions:
            found["region", puzzle.regions[cell], 0].append(cell)
        if puzzle.diagonals and row == column:
            found["diagonal", 0, 0].append(cell)
        if puzzle.diagonals and row + column == size - 1:
            found["diagonal", 0, 1].append(cell)
    return list(found.values())


def candidates(puzzle: Sudoku) -> list[list[int]]:
    """For each cell, its clue, or else the digits that are no clue in any of its houses."""
    grid = puzzle.grid
    taken: list[set[int]] = [set() for _ in grid]
    for house in houses(puzzle):
        clues = {grid[cell] for cell in house}
        for cell in house:
            taken[cell] |= clues
    digits = set(range(1, puzzle.size + 1))
    return [[clue] if clue else sorted(digits - taken[cell]) for cell, clue in enumerate(grid)]


def places(puzzle: Sudoku, holds: Sequence[Mapping[int, V]], cells: Iterable[int]) -> dict[int, list[V]]:
    """For each digit, the variables that put it in one of these cells. `holds[cell][digit]` is a variable."""
    found: dict[int, list[V]] = {digit: [] for digit in range(1, puzzle.size + 1)}
    for cell in cells:
        for digit, variable in holds[cell].items():
            found[digit].append(variable)
    return found


def decoder(holds: Sequence[Mapping[int, V]]) -> tuple[list[V], Callable[[Sequence[int]], Grid]]:
    """The arguments of `Decisions`, for a model with a Boolean for each cell and digit."""
    digits = [digit for options in holds for digit in options]

    def decode(values: Sequence[int]) -> Grid:
        return tuple(digit for digit, value in zip(digits, values, strict=True) if value)

    return [variable for options in holds for variable in options.values()], decode


def leftover_cages(puzzle: Sudoku) -> list[Cage]:
    """Cages that the rules imply: what is left of a house without the cages that lie wholly in it."""
    leftovers = []
    for house in houses(puzzle) if puzzle.cages else ():
        inside = [cage for cage in puzzle.cages if set(cage.cells) <= set(house)]
        cells = set(house).difference(*(cage.cells for cage in inside))
        if inside and cells:
            total = sum(range(puzzle.size + 1)) - sum(cage.sum for cage in inside)
            leftovers.append(Cage(total, tuple(sorted(cells))))
    return leftovers


# A sudoku's rule as constraints of CP-SAT.

State = TypeVar("State", bound=Hashable)


def constrain(model: CpModel, rule: Rule, cells: Sequence[IntVar]) -> None:
    """Make the model keep the rule. `cells` has an integer variable for each cell's digit."""
    rule.state(_Constraints(model, rule.digits, cells))


def constrain_booleans(model: CpModel, rule: Rule, holds: Sequence[Mapping[int, IntVar]]) -> None:
    """The same for a model with a Boolean `holds[cell][digit]`: it gets the rule's clauses.

    Do not tie integers to the Booleans and call `constrain`: CP-SAT 9.15's presolve then loses solutions.
    """
    formula = Formula()
    add_rule(formula, rule, [{digit: formula.var() for digit in options} for options in holds])
    variables = [variable for options in holds for variable in options.values()]
    variables += [model.new_bool_var("") for _ in range(formula.pool.top - len(variables))]
    for clause in formula.clauses:
        model.add_bool_or([variables[at - 1] if at > 0 else ~variables[-at - 1] for at in clause])


class _Constraints:
    """A `Statement` in CP-SAT."""

    def __init__(self, model: CpModel, digits: range, cells: Sequence[IntVar]) -> None:
        self._model, self._digits, self._cells = model, digits, cells

    def all_different(self, cells: Sequence[int]) -> None:
        self._model.add_all_different(self._cells[cell] for cell in cells)

    def table(self, cells: Sequence[int], allows: Callable[..., bool]) -> None:
        columns = sorted(set(cells))
        places = [columns.index(cell) for cell in cells]
        rows = product(self._digits, repeat=len(columns))
        if allowed := [row for row in rows if allows(*(row[place] for place in places))]:
            self._model.add_allowed_assignments([self._cells[cell] for cell in columns], allowed)
        else:
            self._model.add_bool_or([])

    def linear(self, terms: Iterable[tuple[int, int]], total: int) -> None:
        self._model.add(sum(weight * self._cells[cell] for weight, cell in terms) == total)

    def automaton(
        self,
        cells: Sequence[int],
        start: State,
        step: Callable[[State, int], State | None],
        accepts: Callable[[State], bool],
    ) -> None:
        numbers, frontier, transitions = {start: 0}, [start], []
        for _ in cells:
            reached = []
            for state, digit in product(frontier, self._digits):
                if (target := step(state, digit)) is not None:
                    if target not in numbers:
                        numbers[target] = len(numbers)
                        reached.append(target)
                    transitions.append((numbers[state], digit, numbers[target]))
            frontier = reached
        if final := [number for state, number in numbers.items() if accepts(state)]:
            self._model.add_automaton([self._cells[cell] for cell in cells], 0, final, transitions)
        else:
            self._model.add_bool_or([])

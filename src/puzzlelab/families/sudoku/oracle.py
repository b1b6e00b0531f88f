"""One SAT solver for many questions about a grid: which of these clues, cages and rules can hold together?"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from typing import Self

from pysat.solvers import Solver

from puzzlelab.core.formula import Formula
from puzzlelab.core.monitor import Monitor
from puzzlelab.families.sudoku.clauses import add_cage, add_rule
from puzzlelab.families.sudoku.houses import grid_houses
from puzzlelab.families.sudoku.notation import Cage
from puzzlelab.families.sudoku.rules import Grid, Rule, Sudoku

Premise = int
"""A literal for a clue, cage, rule or house. Negated, a clue's says that the cell holds another digit."""

_CONFLICTS_A_SLICE = 2000


class Oracle:
    """It knows the grid's houses, and no clue, cage or rule until told. Like calls give like answers."""

    def __init__(self, puzzle: Sudoku, monitor: Monitor, facts: Grid = (), *, houses: bool = True) -> None:
        """`facts` are clues that hold in every question, which is quicker than assuming them.

        Without `houses`, they too are left to be told.
        """
        self.size = size = puzzle.size
        self._monitor = monitor
        self._top = size**3
        # MiniSat has the least overhead for each call; CaDiCaL is the better at one hard question.
        self._solver = Solver(name="cadical195" if size > 16 else "minisat22")
        self.insist(self.clues(facts))
        digits = range(1, size + 1)
        for cell in range(size * size):
            self._exactly_one([self.clue(cell, digit) for digit in digits])
        for house in grid_houses(puzzle).values() if houses else ():
            monitor.check()
            for digit in digits:
                self._exactly_one([self.clue(cell, digit) for cell in house])

    @classmethod
    def of(cls, puzzle: Sudoku, monitor: Monitor) -> Self:
        """One that has been told the whole puzzle."""
        oracle = cls(puzzle, monitor, puzzle.grid)
        oracle.insist(oracle.cages_and_rules(puzzle))
        return oracle

    def clue(self, cell: int, digit: int) -> Premise:
        return cell * self.size + digit

    def candidate(self, clue: Premise) -> tuple[int, int]:
        """The cell and the digit of a clue."""
        return (clue - 1) // self.size, (clue - 1) % self.size + 1

    def clues(self, grid: Iterable[int]) -> list[Premise]:
        return [self.clue(cell, digit) for cell, digit in enumerate(grid) if digit]

    def cage(self, cage: Cage) -> Premise:
        formula, digits = self._new_formula(), range(1, self.size + 1)
        add_cage(formula, cage, {digit: [self.clue(cell, digit) for cell in cage.cells] for digit in digits})
        return self._switched(formula)

    def rule(self, rule: Rule) -> Premise:
        formula, digits = self._new_formula(), range(1, self.size + 1)
        add_rule(formula, rule, [{d: self.clue(cell, d) for d in digits} for cell in range(self.size**2)])
        return self._switched(formula)

    def house(self, cells: Sequence[int]) -> Premise:
        formula = self._new_formula()
        for digit in range(1, self.size + 1):
            formula.exactly_one([self.clue(cell, digit) for cell in cells], "pairwise")
        return self._switched(formula)

    def cages_and_rules(self, puzzle: Sudoku) -> list[Premise]:
        return [*map(self.cage, puzzle.cages), *map(self.rule, puzzle.rules)]

    def insist(self, premises: Iterable[Premise]) -> None:
        """Make these hold from now on."""
        self._solver.append_formula([[premise] for premise in premises])

    def prefer(self, premises: Sequence[Premise]) -> None:
        """Let the solver try these first."""
        self._solver.set_phases(premises)

    def verdict(self, premises: Sequence[Premise], conflicts: int) -> bool | None:
        """Whether some grid has them all, or None if that takes more conflicts to tell."""
        self._monitor.check()
        self._solver.conf_budget(conflicts)
        possible: bool | None = self._solver.solve_limited(premises)
        return possible

    def allows(self, premises: Sequence[Premise]) -> bool:
        while (possible := self.verdict(premises, _CONFLICTS_A_SLICE)) is None:
            pass
        return possible

    def effort(self) -> int:
        """The propagations so far: a measure of time that is the same on every machine."""
        return int(self._solver.accum_stats()["propagations"])

    def singles_refute(self, premises: Sequence[Premise]) -> bool:
        return not self._solver.propagate(premises)[0]

    def grid(self) -> Grid:
        """The grid that was found, after a yes."""
        placements = self._solver.get_model()[: self.size**3]
        return tuple((literal - 1) % self.size + 1 for literal in placements if literal > 0)

    def core(self) -> set[Premise]:
        """The premises that the refutation used, after a no."""
        return set(self._solver.get_core() or ())

    def irreducible(
        self, suspects: list[Premise], given: Sequence[Premise] = (), conflicts: int | None = None
    ) -> tuple[list[Premise], bool]:
        """Of premises that cannot hold with the given ones, a part from which none can be spared.

        Each is left out in turn, the last first. If the rest still conflict, only their core stays under
        suspicion. One whose test takes more than `conflicts` is kept, and then the second result is False.
        """
        needed: list[Premise] = []
        certain = True
        while suspects:
            *suspects, last = suspects
            rest = [*needed, *suspects, *given]
            possible = self.allows(rest) if conflicts is None else self.verdict(rest, conflicts)
            if possible is False:
                core = self.core()
                suspects = [premise for premise in suspects if premise in core]
            else:
                needed.append(last)
                certain = certain and possible is True
        return needed, certain

    def solutions(self, premises: Sequence[Premise], most: int) -> list[Grid]:
        found: list[Grid] = []
        with self._temporary_switch() as listing:
            while len(found) < most and self.allows([listing, *premises]):
                found.append(self.grid())
                self._solver.add_clause([-listing, *(-clue for clue in self.clues(found[-1]))])
        return found

    @contextmanager
    def _temporary_switch(self) -> Iterator[Premise]:
        self._top = switch = self._top + 1
        yield switch
        self.insist([-switch])

    def _new_formula(self) -> Formula:
        self._monitor.check()
        formula = Formula()
        formula.pool.top = self._top
        return formula

    def _switched(self, formula: Formula) -> Premise:
        """Add clauses that hold only under the premise that is returned."""
        self._top = switch = int(formula.pool.top) + 1
        self._solver.append_formula([[-switch, *clause] for clause in formula.clauses])
        return switch

    def _exactly_one(self, literals: list[int]) -> None:
        add_clause = self._solver.solver.add_clause
        add_clause(literals)
        for pair in combinations([-literal for literal in literals], 2):
            add_clause(pair)

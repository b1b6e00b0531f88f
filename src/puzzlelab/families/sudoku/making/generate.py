"""A new puzzle with one solution, and the symmetry and difficulty that were asked for."""

from collections.abc import Mapping
from math import inf
from random import Random
from typing import Any

from puzzlelab.core.family import Style
from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import PuzzleError, unknown
from puzzlelab.families.sudoku.explaining.board import Marks, members
from puzzlelab.families.sudoku.explaining.explain import DIFFICULTIES
from puzzlelab.families.sudoku.explaining.steps import named_steps
from puzzlelab.families.sudoku.making.workshop import RANDOM, SYMMETRIES, Workshop, images, neighbours
from puzzlelab.families.sudoku.notation import Cage
from puzzlelab.families.sudoku.oracle import Oracle
from puzzlelab.families.sudoku.rules import Grid, Sudoku

_ATTEMPTS, _KILLER_ATTEMPTS = 200, 20
"""Solved grids to try. A killer tries many cuts of each."""


def generate(random: Random, keys: Mapping[str, Any], monitor: Monitor, style: Style) -> Sudoku:
    if style.symmetry is not None and style.symmetry not in SYMMETRIES:
        raise unknown("symmetry", str(style.symmetry), SYMMETRIES)
    if style.difficulty is not None and style.difficulty not in DIFFICULTIES:
        raise unknown("difficulty", str(style.difficulty), DIFFICULTIES)
    ratings = DIFFICULTIES[style.difficulty] if style.difficulty else None
    is_killer = isinstance(keys.get("cages"), str) and keys["cages"] == RANDOM
    if is_killer:
        keys = {key: value for key, value in keys.items() if key != "cages"}
    attempts = _KILLER_ATTEMPTS if is_killer else _ATTEMPTS
    for _ in range(attempts):
        workshop, solution = _solved_grid(random, keys, monitor)
        image = images(style.symmetry, workshop.frame.size)
        if is_killer:
            puzzle = _killer(random, workshop.frame, solution, image, ratings, monitor)
        else:
            puzzle = workshop.puzzle(workshop.thinned(solution, image=image))
            if ratings:
                puzzle = _graded(random, puzzle, solution, image, ratings, monitor)
        if puzzle:
            return puzzle
    wanted = " ".join(filter(None, [style.difficulty, "killer" if is_killer else "sudoku"]))
    raise PuzzleError(f"no {wanted} with these keys turned up in {attempts} attempts; there may be none")


def _solved_grid(random: Random, keys: Mapping[str, Any], monitor: Monitor) -> tuple[Workshop, Grid]:
    workshop = Workshop(random, keys, monitor)
    if reason := workshop.frame.obstacle():
        raise PuzzleError(f"no sudoku has these keys: {reason}")
    if (solution := workshop.new_solution()) is None:
        raise PuzzleError("no sudoku has these keys: the grid cannot be filled")
    if workshop.frame.clues:
        # A given grid only steers the solution. Its clues may go like any others.
        workshop = Workshop(
            random, workshop.frame.to_keys() | {"grid": None, "size": workshop.frame.size}, monitor
        )
    return workshop, solution


def _graded(
    random: Random,
    puzzle: Sudoku,
    solution: Grid,
    image: list[int],
    ratings: tuple[float, float],
    monitor: Monitor,
) -> Sudoku | None:
    """Give a clue back wherever the techniques allowed get stuck. None if the result is too easy."""
    least, limit = ratings
    while True:
        marks = Marks(puzzle, monitor)
        path = named_steps(marks, unique=True, below=limit)
        if limit == inf:
            return puzzle if any(round(step.rating, 1) >= least for step in path) or marks.blanks else None
        rating = max((round(step.rating, 1) for step in path), default=0)
        if not marks.blanks:
            return puzzle if rating >= least else None
        cell = random.choice(list(members(marks.blanks)))
        grid = list(puzzle.grid)
        grid[cell], grid[image[cell]] = solution[cell], solution[image[cell]]
        puzzle = puzzle.with_keys(grid=tuple(grid))


# Killers as a paper prints them: no givens, small cages that cover the grid, and no need to guess.

_USUAL_RATINGS = (0.0, 5.0)
_EASY_SIZES = (2, 2, 2, 2, 3, 3)
_HARD_SIZES = (2, 2, 2, 3, 3, 3, 4, 4, 5)
_LARGEST = 6

Cut = list[frozenset[int]]
"""For each cell, the cells of its cage."""


def _killer(
    random: Random,
    frame: Sudoku,
    solution: Grid,
    image: list[int],
    ratings: tuple[float, float] | None,
    monitor: Monitor,
) -> Sudoku | None:
    """Cut the grid into cages, and cut again where it cannot yet be solved. None if that fails."""
    ratings = ratings or _USUAL_RATINGS
    cutter = _Cutter(random, solution, frame.size, image, _EASY_SIZES if ratings[1] < 3 else _HARD_SIZES)
    cut = [frozenset([cell]) for cell in range(len(solution))]
    unsettled, trial = list(range(len(solution))), cutter.joined(cut)
    for _ in range(len(solution)):
        if sum(len(cage) == 1 for cage in trial) <= max(2, frame.size // 3):
            cages = sorted({tuple(sorted(cage)) for cage in trial})
            puzzle = frame.with_keys(cages=[Cage(sum(solution[cell] for cell in c), c) for c in cages])
            cells = _unsettled(puzzle, solution, ratings, monitor)
            if cells is None:  # too easy, so any cage may change
                cut, unsettled = trial, list(range(len(solution)))
            elif not cells:
                return puzzle
            elif len(cells) <= len(unsettled):
                cut, unsettled = trial, cells
        trial = cutter.joined(cutter.opened(cut, random.choice(unsettled)))
    return None


def _unsettled(
    puzzle: Sudoku, solution: Grid, ratings: tuple[float, float], monitor: Monitor
) -> list[int] | None:
    """The cells that the techniques allowed leave blank, or another solution changes. None if too easy."""
    least, limit = ratings
    marks = Marks(puzzle, monitor)
    path = named_steps(marks, unique=False, below=least if limit == inf else limit)
    rating = max((round(step.rating, 1) for step in path), default=0)
    if marks.blanks and limit < inf:
        return list(members(marks.blanks))
    if not marks.blanks and rating < least:
        return None
    # Even a grid that deduction has filled gets this second opinion.
    others = [each for each in Oracle.of(puzzle, monitor).solutions([], 2) if each != solution]
    return [cell for other in others[:1] for cell, digit in enumerate(other) if digit != solution[cell]]


class _Cutter:
    """Whatever it does to a cage it does to the cage's image too, so that the layout stays symmetric."""

    def __init__(
        self, random: Random, solution: Grid, size: int, image: list[int], sizes: tuple[int, ...]
    ) -> None:
        self._random, self._solution, self._size = random, solution, size
        self._image, self._sizes = image, sizes

    def opened(self, cut: Cut, cell: int) -> Cut:
        """With the cages at and beside the cell taken apart."""
        cells = {each for near in (cell, *neighbours(cell, self._size)) for each in cut[near]}
        cells |= {self._image[each] for each in cells}
        return [frozenset([each]) if each in cells else cage for each, cage in enumerate(cut)]

    def joined(self, cut: Cut) -> Cut:
        """Lone cells grow into cages. Any that are left over join a neighbour, if one lacks their digit."""
        lone = [cell for cell, cage in enumerate(cut) if len(cage) == 1]
        self._random.shuffle(lone)
        for cell in lone:
            wanted = self._random.choice(self._sizes) if len(cut[cell]) == 1 else 0
            while len(cut[cell]) < wanted and (grown := self._grown(cut, cell, partners_up_to=1)):
                cut = grown
        for cell in lone:
            if len(cut[cell]) == 1:
                cut = self._grown(cut, cell, partners_up_to=max(self._sizes)) or cut
        return cut

    def _grown(self, cut: Cut, cell: int, partners_up_to: int) -> Cut | None:
        around = sorted({near for each in cut[cell] for near in neighbours(each, self._size)} - cut[cell])
        for near in self._random.sample(around, len(around)):
            if len(cut[near]) <= partners_up_to:
                grown = _merged(_merged(cut, cell, near), self._image[cell], self._image[near])
                if self._is_cage(grown[cell]) and self._is_cage(grown[self._image[cell]]):
                    return grown
        return None

    def _is_cage(self, cells: frozenset[int]) -> bool:
        return len(cells) == len({self._solution[cell] for cell in cells}) <= _LARGEST


def _merged(cut: Cut, one: int, other: int) -> Cut:
    merged = cut[one] | cut[other]
    return [merged if cell in merged else cage for cell, cage in enumerate(cut)]

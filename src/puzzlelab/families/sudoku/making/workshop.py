"""A solved grid drawn at random, and the means to take clues away from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any, TypeVar

from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import PuzzleError
from puzzlelab.families.sudoku.houses import clashes
from puzzlelab.families.sudoku.keys import CLASSIC_SIZE, size_of, usual_box
from puzzlelab.families.sudoku.notation import Cage, Grid, box_labels
from puzzlelab.families.sudoku.oracle import Oracle, Premise
from puzzlelab.families.sudoku.rules import Rule, Sudoku

RANDOM = "random"
"""As the value of `regions` or `cages`, it asks for new ones with each puzzle."""

_FILL_CONFLICTS = 3000


class Workshop:
    def __init__(self, random: Random, keys: Mapping[str, Any], monitor: Monitor) -> None:
        self.random = random
        drawn = {
            key for key in ("regions", "cages") if isinstance(keys.get(key), str) and keys[key] == RANDOM
        }
        given = {key: value for key, value in keys.items() if key not in drawn}
        if not given.keys() & {"grid", "size", "box", "regions"}:
            given["size"] = CLASSIC_SIZE
        self._draws_cages = "cages" in drawn
        self.frame = _with_random_regions(random, given, monitor) if "regions" in drawn else Sudoku(**given)
        """The puzzle as the keys describe it: usually with no clues."""
        self.oracle = Oracle.of(self.frame, monitor)
        self.rules: list[Premise] = []
        """What each question must assume beside its clues."""

    def new_solution(self) -> Grid | None:
        """None if the keys allow no solution."""
        oracle, random, size = self.oracle, self.random, self.frame.size
        wishes = [
            oracle.clue(cell, random.randint(1, size)) for cell in random.sample(range(size**2), size**2)
        ]
        oracle.prefer([-clue for clue in range(1, size**3 + 1)])
        oracle.prefer(wishes)
        demands = wishes[: 2 * size]
        while demands and not (verdict := oracle.verdict(demands, _FILL_CONFLICTS)):
            core = oracle.core() if verdict is False else ()
            demands.remove(next((clue for clue in demands if clue in core), demands[-1]))
        if not oracle.allows(demands):
            return None
        solution = oracle.grid()
        blind = all(rule.blind_to_values for rule in self.frame.rules)
        if blind and not self.frame.clues and (self._draws_cages or not self.frame.cages):
            labels = random.sample(range(1, size + 1), size)  # the solver favours some digits for some cells
            solution = tuple(labels[digit - 1] for digit in solution)
        if self._draws_cages:
            self.frame = self.frame.with_keys(cages=random_cages(random, solution, size))
            oracle.insist([-switch for switch in self.rules])
            self.rules = [oracle.cage(cage) for cage in self.frame.cages]
        return solution

    def thinned(self, solution: Grid, fewest: int = 0, image: Sequence[int] | None = None) -> list[int]:
        """Blank cells in random order while the solution stays the only one, keeping `fewest` clues.

        A cell is blanked together with its `image`. One pass is enough: a clue that is needed now is needed
        all the more with fewer others.
        """
        oracle = self.oracle
        clues = dict(enumerate(oracle.clues(solution)))
        for cell in self.random.sample(range(len(solution)), len(solution)):
            twin = image[cell] if image else cell
            if len(clues) > fewest and cell <= twin:
                taken = {each: clues.pop(each) for each in sorted({cell, twin})}
                if any(oracle.allows([*self.rules, *clues.values(), -clue]) for clue in taken.values()):
                    clues |= taken
        return [digit if cell in clues else 0 for cell, digit in enumerate(solution)]

    def count(self, grid: Iterable[int], most: int) -> int:
        return len(self.oracle.solutions([*self.rules, *self.oracle.clues(grid)], most))

    def puzzle(self, grid: Iterable[int]) -> Sudoku:
        return self.frame.with_keys(grid=tuple(grid))


def _with_random_regions(random: Random, keys: Mapping[str, Any], monitor: Monitor) -> Sudoku:
    """Not every jigsaw can be filled. Each failure brings the regions closer to plain boxes or rows."""
    size = size_of(keys)
    for swaps in range(4 * size**2, -1, -size):
        puzzle = Sudoku(**keys, regions=random_regions(random, size, swaps))
        oracle = Oracle(puzzle, monitor, puzzle.grid)
        if oracle.verdict(oracle.cages_and_rules(puzzle), _FILL_CONFLICTS):
            break
    return puzzle


# Random regions and cages, and the symmetries that a setter gives a puzzle.

_CAGE_SIZES = (2, 2, 2, 3, 3, 3, 4, 4, 5)

SYMMETRIES: dict[str, Callable[[int, int, int], tuple[int, int]]] = {
    "rotational": lambda row, column, last: (last - row, last - column),
    "mirror": lambda row, column, last: (row, last - column),
    "diagonal": lambda row, column, _: (column, row),
}


def images(symmetry: str | None, size: int) -> list[int]:
    """The cell that each is paired with. With no symmetry, that is itself."""
    places = [divmod(cell, size) for cell in range(size * size)]
    moved = [SYMMETRIES[symmetry](*place, size - 1) for place in places] if symmetry else places
    return [row * size + column for row, column in moved]


def random_regions(random: Random, size: int, swaps: int) -> list[int]:
    """Start from boxes, or from rows. Neighbours trade a cell each, wherever both stay in one piece."""
    labels = box_labels(size, usual_box(size) or (1, size))

    def border(region: int, other: int) -> list[int]:
        cells = (cell for cell, label in enumerate(labels) if label == region)
        return [cell for cell in cells if any(labels[near] == other for near in neighbours(cell, size))]

    for _ in range(swaps):
        given = random.randrange(size * size)
        giver, taker = labels[given], labels[random.choice(list(neighbours(given, size)))]
        if giver != taker:
            returned = random.choice(border(taker, giver))
            labels[given], labels[returned] = taker, giver
            if len(_piece(labels, given, size)) < size or len(_piece(labels, returned, size)) < size:
                labels[given], labels[returned] = giver, taker
    return labels


def random_cages(random: Random, solution: Grid, size: int) -> list[Cage]:
    """Small cages that cover the grid and fit this solution."""
    cages = []
    free = set(range(size * size))
    for start in random.sample(sorted(free), len(free)):
        cells, frontier = list[int](), [start] if start in free else []
        wanted = random.choice(_CAGE_SIZES)
        while frontier and len(cells) < wanted:
            cells.append(random.choice(frontier))
            free.remove(cells[-1])
            digits = {solution[cell] for cell in cells}
            around = (near for cell in cells for near in neighbours(cell, size))
            frontier = [near for near in around if near in free and solution[near] not in digits]
        if cells:
            cages.append(Cage(sum(solution[cell] for cell in cells), tuple(cells)))
    return cages


def neighbours(cell: int, size: int) -> Iterator[int]:
    row, column = divmod(cell, size)
    for near_row, near_column in ((row - 1, column), (row, column - 1), (row, column + 1), (row + 1, column)):
        if 0 <= near_row < size and 0 <= near_column < size:
            yield near_row * size + near_column


def _piece(labels: list[int], start: int, size: int) -> list[int]:
    """The cells that can be reached from `start` without leaving its region."""
    piece = [start]
    for cell in piece:
        piece += [
            near for near in neighbours(cell, size) if labels[near] == labels[start] and near not in piece
        ]
    return piece


# Steps towards a smallest puzzle. The boxes and regions never change, as a solver may know no others.

T = TypeVar("T")

_MOST_CLASHES = 12


def simpler(puzzle: Sudoku) -> Iterator[Sudoku]:
    def keeping(cells: Sequence[int]) -> Sudoku:
        return puzzle.with_keys(
            grid=[digit if cell in cells else 0 for cell, digit in enumerate(puzzle.grid)]
        )

    clues = list(puzzle.clues)
    if len(clues) > 2:
        yield from (keeping((first, second)) for first, second, _ in islice(clashes(puzzle), _MOST_CLASHES))
    yield from map(keeping, _with_a_run_left_out(clues))
    # One cage and one rule stay, so that a solver for variants still gets the line that it expects.
    yield from (puzzle.with_keys(cages=cages) for cages in _with_a_run_left_out(puzzle.cages) if cages)
    yield from (puzzle.with_keys(rules=rules) for rules in _with_a_run_left_out(puzzle.rules) if rules)
    for at, rule in enumerate(puzzle.rules):
        for shorter in _shortened(rule):
            yield puzzle.with_keys(rules=[*puzzle.rules[:at], shorter, *puzzle.rules[at + 1 :]])


def _shortened(rule: Rule) -> Iterator[Rule]:
    """With fewer cells, or fewer of a list of numbers, wherever that leaves a rule of the kind."""
    half = len(rule.cells) // 2
    fewer = [replace(rule, cells=tuple(cells)) for cells in _with_a_run_left_out(rule.cells)]
    # Palindromes and zippers pair their cells from the ends, and clones from the starts of their halves.
    fewer += [
        replace(rule, cells=cells)
        for cells in (rule.cells[1:-1], rule.cells[1:half] + rule.cells[half + 1 :])
    ]
    fewer += [
        replace(rule, numbers=tuple(numbers)) for numbers in _with_a_run_left_out(rule.numbers) if numbers
    ]
    for candidate in fewer:
        with suppress(PuzzleError):
            shorter = candidate.completed()
            if len(shorter.cells + shorter.numbers) < len(rule.cells + rule.numbers):
                yield shorter


def _with_a_run_left_out(items: Sequence[T]) -> Iterator[list[T]]:
    """Without all of them, then without each half, each quarter, and so on down to each one."""
    run = len(items)
    while run:
        yield from ([*items[:start], *items[start + run :]] for start in range(0, len(items), run))
        run //= 2

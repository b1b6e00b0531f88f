"""Puzzles of the kinds that break solvers. Each kind is made from a solved grid, and they take turns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random
from typing import Any

from puzzlelab.core.monitor import Monitor
from puzzlelab.families.sudoku.houses import clashes, named_groups
from puzzlelab.families.sudoku.making.workshop import RANDOM, Workshop
from puzzlelab.families.sudoku.rules import Grid, Sudoku

Kind = Callable[[Workshop, Grid], list[int]]

_MOST_SOLUTIONS = 24
_ATTEMPTS = 8
_MOST_WRONG_CLUES = 100
_MOST_TRIALS = 25_000


def cases(random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[Sudoku]:
    while "grid" in keys:
        yield Sudoku(**keys)
    while True:
        yield from _round(Workshop(random, keys, Monitor()), _KINDS, few_solutions=few_solutions)


def cross_check_cases(random: Random, keys: Mapping[str, Any]) -> Iterator[Sudoku]:
    """Every variant, in any combination that the keys leave open."""
    if "grid" in keys:
        yield from cases(random, keys, few_solutions=True)
    while True:
        variant = random_variant(random, keys)
        workshop = Workshop(random, variant, Monitor())
        # A large killer with hardly a clue is too much for the searches that only try digits.
        too_hard = _THIN_KINDS if "cages" in variant and workshop.frame.size > 6 else ()
        kinds = random.sample([kind for kind in _KINDS if kind not in too_hard], 2)
        for puzzle in _round(workshop, kinds, few_solutions=True):
            yield _with_cages_disturbed(workshop, puzzle) if puzzle.cages and "cages" not in keys else puzzle


def open_case(workshop: Workshop, solution: Grid, *, few_solutions: bool) -> Sudoku:
    """A case with blanks enough for the frame's rules to matter."""
    if workshop.frame.size > 6:
        kind = workshop.random.choice(
            [_easy, _easy, _too_few_clues, _two_digits_missing, _plainly_unsolvable]
        )
        return _gentle_case(workshop, kind, solution, few_solutions=few_solutions)
    grid = workshop.random.choice([*_THIN_KINDS, _empty, _sparse, _too_few_clues])(workshop, solution)
    # A few clues keep a 5x5 or 6x6 grid within reach of the searches that only try digits.
    for cell in workshop.random.sample(range(len(grid)), 2 * (workshop.frame.size - 4)):
        grid[cell] = grid[cell] or solution[cell]
    if few_solutions:
        _narrow(workshop, grid, solution)
    return workshop.puzzle(grid)


def _round(workshop: Workshop, kinds: list[Kind], *, few_solutions: bool) -> Iterator[Sudoku]:
    for kind in kinds:
        if (solution := workshop.new_solution()) is None:
            yield workshop.frame
            continue
        yield (puzzle := _gentle_case(workshop, kind, solution, few_solutions=few_solutions))
        if kind in (_hard, _deeply_unsolvable) and _is_gentle(
            twin := _twin(workshop, puzzle.grid), every_solution=True
        ):
            yield twin


def _gentle_case(workshop: Workshop, kind: Kind, solution: Grid, *, few_solutions: bool) -> Sudoku:
    for _ in range(_ATTEMPTS):
        grid = kind(workshop, solution)
        if few_solutions:
            _narrow(workshop, grid, solution)
        if _is_gentle(puzzle := workshop.puzzle(grid), every_solution=few_solutions):
            break
    while not _is_gentle(puzzle, every_solution=few_solutions):
        for cell in [cell for cell, digit in enumerate(grid) if not digit][: puzzle.size // 3]:
            grid[cell] = solution[cell]
        puzzle = workshop.puzzle(grid)
    return puzzle


def _is_gentle(puzzle: Sudoku, *, every_solution: bool) -> bool:
    """Whether filling the blanks in reading order ends soon. Sums are ignored, so any killer passes."""
    if puzzle.cages or any(clashes(puzzle)):
        return True
    groups = list(named_groups(puzzle).values())
    used = [sum(1 << puzzle.grid[cell] for cell in cells if puzzle.grid[cell]) for cells in groups]
    blanks = [
        [index for index, cells in enumerate(groups) if cell in cells]
        for cell, digit in enumerate(puzzle.grid)
        if not digit
    ]
    digits = (2 << puzzle.size) - 2
    trials = 0

    def ends_early(depth: int) -> bool:
        nonlocal trials
        if depth == len(blanks):
            return not every_solution
        free = digits
        for group in blanks[depth]:
            free &= ~used[group]
        while free:
            bit = free & -free
            free ^= bit
            trials += 1
            for group in blanks[depth]:
                used[group] ^= bit
            if trials > _MOST_TRIALS or ends_early(depth + 1):
                return True
            for group in blanks[depth]:
                used[group] ^= bit
        return False

    ends_early(0)
    return trials <= _MOST_TRIALS


def _narrow(workshop: Workshop, grid: list[int], solution: Grid) -> None:
    """Put digits of the solution back until few solutions are left."""
    while workshop.count(grid, _MOST_SOLUTIONS + 1) > _MOST_SOLUTIONS:
        blanks = [cell for cell, digit in enumerate(grid) if not digit]
        for cell in workshop.random.sample(blanks, 1 + len(blanks) // 12):
            grid[cell] = solution[cell]


def _twin(workshop: Workshop, grid: Grid) -> Sudoku:
    """The same puzzle, turned and relabelled as far as its houses, cages and rules allow."""
    frame, random = workshop.frame, workshop.random
    digits = range(1, frame.size + 1)
    values_matter = frame.cages or not all(rule.blind_to_values for rule in frame.rules)
    labels = [0, *(digits if values_matter else random.sample(digits, frame.size))]
    return workshop.puzzle(labels[digit] for digit in random.choice(frame.symmetries())(grid))


def _only(grid: Sequence[int], keep: Callable[[int], bool]) -> list[int]:
    return [digit if keep(cell) else 0 for cell, digit in enumerate(grid)]


def _unique(workshop: Workshop, solution: Grid, share: float) -> list[int]:
    """One solution, and at least this share of clues. Large grids keep more, to stay quick."""
    floor = 0.0 if workshop.frame.size <= 9 else 0.6
    return workshop.thinned(solution, int(max(share, floor) * len(solution)))


# Grids with one solution


def _full(workshop: Workshop, solution: Grid) -> list[int]:
    return list(solution)


def _one_blank(workshop: Workshop, solution: Grid) -> list[int]:
    blank = workshop.random.choice([0, len(solution) - 1, workshop.random.randrange(len(solution))])
    return _only(solution, lambda cell: cell != blank)


def _easy(workshop: Workshop, solution: Grid) -> list[int]:
    return _unique(workshop, solution, workshop.random.uniform(0.4, 0.7))


def _hard(workshop: Workshop, solution: Grid) -> list[int]:
    return _unique(workshop, solution, 0)


# Grids with several


def _two_digits_missing(workshop: Workshop, solution: Grid) -> list[int]:
    missing = workshop.random.sample(range(1, workshop.frame.size + 1), 2)
    return _only(solution, lambda cell: solution[cell] not in missing)


def _three_digits_missing(workshop: Workshop, solution: Grid) -> list[int]:
    """Every blank has three candidates. Three digits that leave few solutions need no clue put back."""
    for _ in range(_ATTEMPTS * 4 if workshop.frame.size <= 9 else 1):
        missing = workshop.random.sample(range(1, workshop.frame.size + 1), 3)
        grid = [0 if digit in missing else digit for digit in solution]
        if workshop.count(grid, _MOST_SOLUTIONS + 1) <= _MOST_SOLUTIONS:
            break
    return grid


def _too_few_clues(workshop: Workshop, solution: Grid) -> list[int]:
    return _only(_unique(workshop, solution, 0.35), lambda cell: workshop.random.random() < 0.9)


def _empty_lines(workshop: Workshop, solution: Grid) -> list[int]:
    size, random = workshop.frame.size, workshop.random
    lines, axis = random.choice([(0, 1), (0, 1, 2), (size - 2, size - 1)]), random.randrange(2)
    return _only(solution, lambda cell: divmod(cell, size)[axis] not in lines and random.random() < 0.8)


def _sparse(workshop: Workshop, solution: Grid) -> list[int]:
    share = workshop.random.uniform(0.02, 0.25) if workshop.frame.size <= 9 else 0.6
    return _only(solution, lambda cell: workshop.random.random() < share)


def _empty(workshop: Workshop, solution: Grid) -> list[int]:
    return [0] * len(solution) if workshop.frame.size <= 9 else _sparse(workshop, solution)


# Grids with none


def _deeply_unsolvable(workshop: Workshop, solution: Grid) -> list[int]:
    """A wrong clue beside those that fix the solution: if possible, one that singles do not expose."""
    grid, oracle = _hard(workshop, solution), workshop.oracle
    premises = [*workshop.rules, *oracle.clues(grid)]
    wrong = _wrong_clues(workshop, grid, solution)
    subtle = (
        clue
        for clue in wrong[:_MOST_WRONG_CLUES]
        if not oracle.singles_refute([*premises, oracle.clue(*clue)])
    )
    for cell, digit in [*islice(subtle, 1), *wrong][:1]:
        grid[cell] = digit
    return grid


def _plainly_unsolvable(workshop: Workshop, solution: Grid) -> list[int]:
    grid = _easy(workshop, solution)
    for cell, digit in _wrong_clues(workshop, grid, solution)[:1]:
        grid[cell] = digit
    return grid


def _wrong_clues(workshop: Workshop, grid: list[int], solution: Grid) -> list[tuple[int, int]]:
    """The clues that would clash with none and yet are not in the solution, in random order."""
    groups = named_groups(workshop.frame).values()
    taken = {(cell, grid[other]) for cells in groups for cell in cells for other in cells}
    blanks = [cell for cell, digit in enumerate(grid) if not digit]
    wrong = [
        (cell, digit)
        for cell in blanks
        for digit in range(1, workshop.frame.size + 1)
        if digit != solution[cell]
    ]
    return [clue for clue in workshop.random.sample(wrong, len(wrong)) if clue not in taken]


def _clash(swap: Callable[[Random, int], list[tuple[int, int]]], *, share: float) -> Kind:
    """Swapped cells break one kind of house, so a solver that does not check that kind fills the rest."""

    def kind(workshop: Workshop, solution: Grid) -> list[int]:
        grid, found = list(solution), []
        for _ in range(_ATTEMPTS * 4):
            grid = list(solution)
            for one, other in swap(workshop.random, workshop.frame.size):
                grid[one], grid[other] = grid[other], grid[one]
            found = list(clashes(workshop.puzzle(grid)))
            if len({name.split()[0] for _, _, name in found}) == 1:
                break
        clashing = {cell for *cells, _ in found for cell in cells}
        if not share and found:
            clashing = set(workshop.random.choice(found)[:2])
        return _only(grid, lambda cell: cell in clashing or workshop.random.random() < share)

    return kind


def _side_by_side(random: Random, size: int) -> list[tuple[int, int]]:
    left = random.randrange(size) * size + random.randrange(size - 1)
    return [(left, left + 1)]


def _one_above_another(random: Random, size: int) -> list[tuple[int, int]]:
    upper = random.randrange(size * size - size)
    return [(upper, upper + size)]


def _two_rows(random: Random, size: int) -> list[tuple[int, int]]:
    one, other = random.sample(range(0, size * size, size), 2)
    return [(one + column, other + column) for column in range(size)]


def _any_swap(random: Random, size: int) -> list[tuple[int, int]]:
    return random.choice([_side_by_side, _one_above_another, _two_rows])(random, size)


_KINDS: list[Kind] = [
    _one_blank,
    _full,
    _easy,
    _clash(_one_above_another, share=0.7),
    _hard,
    _two_digits_missing,
    _deeply_unsolvable,
    _clash(_two_rows, share=0.7),
    _empty,
    _clash(_side_by_side, share=0.7),
    _too_few_clues,
    _plainly_unsolvable,
    _sparse,
    _clash(_any_swap, share=1),
    _empty_lines,
    _clash(_two_rows, share=0),
    _three_digits_missing,
    _clash(_one_above_another, share=0),
    _clash(_side_by_side, share=0),
]
_THIN_KINDS = (_hard, _deeply_unsolvable, _sparse, _empty)


def random_variant(random: Random, keys: Mapping[str, Any]) -> dict[str, Any]:
    variant: dict[str, Any] = {"diagonals": random.random() < 0.25}
    if not keys.keys() & {"size", "box", "regions", "cages", "rules"}:
        variant |= random.choice(_SHAPES)
    if random.random() < 0.35:
        variant["cages"] = RANDOM
    return variant | dict(keys)


_SHAPES: list[dict[str, Any]] = [
    *({"box": box} for box in ("2x2", "2x2", "1x4", "5x1", "2x3", "3x2", "2x4", "3x3", "3x3", "3x3")),
    *({"size": size, "regions": RANDOM} for size in (4, 5, 6, 7)),
    {"box": "2x2", "regions": RANDOM},
]


def _with_cages_disturbed(workshop: Workshop, puzzle: Sudoku) -> Sudoku:
    """Sometimes a sum is off, or two cages are one, or some are gone, if that leaves few solutions."""
    random, cages = workshop.random, list(puzzle.cages)
    random.shuffle(cages)
    first, second, *rest = cages
    changed = puzzle.with_keys(
        cages=random.choice([
            cages,
            [(first.sum + 1, first.cells), second, *rest],
            [(first.sum + 1, first.cells), (max(1, second.sum - 1), second.cells), *rest],
            [(first.sum + second.sum, first.cells + second.cells), *rest],
            cages[: 2 * len(cages) // 3],
        ])
    )  # fmt: skip
    few = Workshop(random, changed.to_keys(), Monitor()).count((), _MOST_SOLUTIONS + 1) <= _MOST_SOLUTIONS
    return changed if few else puzzle

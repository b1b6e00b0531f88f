"""`explain`, `hint` and `rate` for a sudoku."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import inf
from typing import Any

from puzzlelab.core.family import Explanation
from puzzlelab.core.monitor import Monitor, Stopped
from puzzlelab.families.sudoku.explaining.board import GUESS, Candidate, Marks, Step, candidate_text
from puzzlelab.families.sudoku.explaining.steps import named_steps, steps
from puzzlelab.families.sudoku.houses import clashes
from puzzlelab.families.sudoku.notation import cell_name, cell_names, grid_text, symbol
from puzzlelab.families.sudoku.oracle import Oracle
from puzzlelab.families.sudoku.rules import Grid, Sudoku
from puzzlelab.families.sudoku.search.singles import Singles


def minimal_conflict(puzzle: Sudoku, monitor: Monitor) -> list[str]:
    """Clues and rules that cannot all hold, of which none can be spared.

    The puzzle must have no solution. The list is empty if its houses alone cannot be filled.
    """
    size = puzzle.size
    oracle = Oracle(puzzle, monitor)
    clues = {oracle.clue(cell, digit): (cell, digit) for cell, digit in puzzle.clues.items()}
    cages = {oracle.cage(cage): cage for cage in puzzle.cages}
    names = {premise: candidate_text(clue, size) for premise, clue in clues.items()}
    names |= {
        premise: f"cage {cell_names(cage.cells, size, '+')}={cage.sum}" for premise, cage in cages.items()
    }
    names |= {oracle.rule(rule): str(rule) for rule in puzzle.rules}

    # The fault that is plainest to see makes the best start: a clash, or one cage with the clues in it.
    starts = [[oracle.clue(cell, puzzle.grid[cell]) for cell in pair] for *pair, _ in clashes(puzzle)]
    starts += [
        [premise, *(clue for clue, (cell, _) in clues.items() if cell in cage.cells)]
        for premise, cage in cages.items()
    ]
    suspects = next((start for start in starts if oracle.singles_refute(start)), list(names))
    needed, _ = oracle.irreducible(suspects)
    return [name for premise, name in names.items() if premise in needed]


_QUICK_GUESSES = 2000


def some_solutions(puzzle: Sudoku, most: int, monitor: Monitor) -> list[Grid]:
    if puzzle.obstacle():
        return []
    if puzzle.cages or puzzle.rules:  # here search beats SAT by enough to pay for loading Numba
        from puzzlelab.families.sudoku.search.deduce import Deduce

        if puzzle.features() <= Deduce.handles:
            return _checked(puzzle, list(islice(Deduce(puzzle, monitor).solutions(None), most)))
    return _checked(puzzle, Oracle.of(puzzle, monitor).solutions([], most))


def two_solutions(puzzle: Sudoku, monitor: Monitor) -> list[Grid]:
    """Or as many as there are. Setting up SAT takes longer than rating an ordinary grid."""
    if puzzle.size <= 9 and puzzle.features() <= {"regions", "diagonals"}:
        trial = Monitor()
        trial.node_budget = _QUICK_GUESSES
        try:
            return _checked(puzzle, list(islice(Singles(puzzle, trial).solutions(None), 2)))
        except Stopped:
            monitor.check()
    return some_solutions(puzzle, 2, monitor)


def verdict(solutions: list[Grid]) -> str:
    return ("none", "unique", "several")[min(len(solutions), 2)]


def _checked(puzzle: Sudoku, solutions: list[Grid]) -> list[Grid]:
    for solution in solutions:
        puzzle.check(solution)
    return solutions


_SAMPLE_CELLS = 5000
"""Of a puzzle with several solutions, as many are looked at as have this many cells in all."""
_UNUSED: dict[str, Any] = dict.fromkeys(
    ["reason", "conflict", "differing", "helpful_clue", "makes_unique", "steps", "first_guess"]
)


def explain(puzzle: Sudoku, monitor: Monitor) -> Explanation:
    most = _SAMPLE_CELLS // len(puzzle.grid)
    solutions = some_solutions(puzzle, most, monitor)
    whole = len(solutions) < most
    if not solutions:
        verdict, part = "none", _why_none(puzzle, monitor)
    elif len(solutions) == 1:
        verdict, part = "unique", _how_to_solve(puzzle, solutions[0], monitor)
    else:
        verdict, part = "several", _where_they_differ(puzzle, solutions, monitor, whole=whole)
    fields = {
        "status": "complete" if whole else "limit",
        "count": len(solutions) if whole else None,
        "found": len(solutions),
        "verdict": verdict,
        "solutions": [grid_text(solution) for solution in solutions[:2]],
    }
    return Explanation(part.lines, {**fields, **_UNUSED, **part.fields})


def _why_none(puzzle: Sudoku, monitor: Monitor) -> Explanation:
    reason, conflict = puzzle.obstacle(), minimal_conflict(puzzle, monitor)
    lines = [f"No solution: {reason}." if reason else "No solution."]
    if len(conflict) > 1:
        lines.append(f"These {len(conflict)} cannot all hold, though without any one of them the others can:")
    else:
        lines.append(
            "This cannot hold:" if conflict else "Even with no clues, these houses cannot be filled."
        )
    width = 1 if puzzle.cages or puzzle.rules else 10
    lines += ["  " + " ".join(conflict[start : start + width]) for start in range(0, len(conflict), width)]
    return Explanation(lines, {"reason": reason, "conflict": conflict})


def _where_they_differ(
    puzzle: Sudoku, solutions: list[Grid], monitor: Monitor, *, whole: bool
) -> Explanation:
    size = puzzle.size
    cells = [cell for cell, digits in enumerate(zip(*solutions, strict=True)) if len(set(digits)) > 1]
    # The clue that fewest of these solutions have is the likeliest to single one out.
    votes = Counter((cell, solution[cell]) for solution in solutions for cell in cells)
    cell, digit = clue = min(votes, key=votes.__getitem__)
    helped = puzzle.with_keys(grid=(*puzzle.grid[:cell], digit, *puzzle.grid[cell + 1 :]))
    unique = votes[clue] == 1 and (whole or len(some_solutions(helped, 2, monitor)) == 1)
    if unique:
        effect = "would make the solution unique"
    elif whole:
        effect = f"would leave {votes[clue]} of them; no one clue leaves fewer"
    else:
        effect = "would rule out some of them, though several would remain"
    lines = [
        f"Several solutions: {'' if whole else 'at least '}{len(solutions)}. Here are two:",
        *(f"  {grid_text(solution)}" for solution in solutions[:2]),
        f"{'They' if whole else 'Those found'} differ in {len(cells)} cells:",
        *(f"  {cell_names(cells[start : start + 16], size)}" for start in range(0, len(cells), 16)),
        f"The clue {candidate_text(clue, size)} {effect}.",
    ]
    differing = [cell_name(cell, size) for cell in cells]
    return Explanation(
        lines, {"differing": differing, "helpful_clue": candidate_text(clue, size), "makes_unique": unique}
    )


def _how_to_solve(puzzle: Sudoku, solution: Grid, monitor: Monitor) -> Explanation:
    size = puzzle.size
    path = list(steps(puzzle, solution, monitor))
    first_guess = next((number for number, step in enumerate(path, 1) if step.technique == GUESS), None)
    if first_guess:
        blanks = sum(step.placed is not None for step in path[first_guess - 1 :])
        outcome = f"A guess is first needed at step {first_guess}, with {blanks} cells blank."
    else:
        outcome = "No guess is needed."
    tally = ", ".join(f"{name} {times}" for name, times in Counter(s.technique for s in path).most_common())
    lines = [
        f"One solution: {grid_text(solution)}",
        *(f"{number:4}. {step.sentence(size)}" for number, step in enumerate(path, 1)),
        f"{outcome} Steps: {tally}." if path else "The grid is already full.",
    ]
    return Explanation(lines, {"steps": [step.to_json(size) for step in path], "first_guess": first_guess})


# The way to the next digit, and which digits each blank has in some solution: its true candidates.

_LISTED_SOLUTIONS = 200
_WITHOUT_CHAINS = 6.6


def hint(puzzle: Sudoku, monitor: Monitor) -> Explanation:
    size, solutions = puzzle.size, two_solutions(puzzle, monitor)
    candidates: list[Candidate] = []
    path: list[Step] = []
    if not solutions:
        reason = puzzle.obstacle()
        lines = [f"No hint: there is no solution{f', as {reason}' if reason else ''}."]
    elif len(solutions) == 1:
        candidates = sorted(_entries(puzzle, solutions[0]))
        path = _up_to_a_digit(steps(puzzle, solutions[0], monitor))
        lines = [step.sentence(size) for step in path] or ["No hint: the grid is already full."]
    else:
        candidates = _true_candidates(puzzle, monitor)
        path = _up_to_a_digit(named_steps(Marks(puzzle, monitor), unique=False, below=_WITHOUT_CHAINS))
        lines = [step.sentence(size) for step in path]
        lines.append("There are several solutions. In them, the cells hold these digits and no others:")
        lines += _table(puzzle, candidates)
    fields: dict[str, Any] = {
        "verdict": verdict(solutions),
        "hints": [candidate_text(candidate, size) for candidate in candidates],
        "steps": [step.to_json(size) for step in path],
    }
    return Explanation(lines, fields)


def _up_to_a_digit(path: Iterator[Step]) -> list[Step]:
    """The steps up to the first that places a digit. If none does, they are no help."""
    taken = []
    for step in path:
        taken.append(step)
        if step.placed:
            return taken
    return []


def _entries(puzzle: Sudoku, solution: Grid) -> set[Candidate]:
    return {(cell, digit) for cell, digit in enumerate(solution) if not puzzle.grid[cell]}


def _true_candidates(puzzle: Sudoku, monitor: Monitor) -> list[Candidate]:
    """Each is borne out by a checked solution, and each other candidate is refuted."""
    solutions = some_solutions(puzzle, _LISTED_SOLUTIONS if puzzle.cages or puzzle.rules else 2, monitor)
    found = set[Candidate]().union(*(_entries(puzzle, solution) for solution in solutions))
    if (puzzle.cages or puzzle.rules) and len(solutions) < _LISTED_SOLUTIONS:
        return sorted(found)
    oracle = Oracle.of(puzzle, monitor)
    marks = Marks(puzzle, monitor)
    doubtful = [each for each in marks.among(marks.blanks, (2 << puzzle.size) - 2) if each not in found]
    while doubtful:
        clue = oracle.clue(*doubtful.pop())
        oracle.prefer([oracle.clue(*each) for each in doubtful])  # so that one solution settles many
        if oracle.allows([clue]):
            puzzle.check(solution := oracle.grid())
            found |= _entries(puzzle, solution)
            doubtful = [each for each in doubtful if each not in found]
        else:
            oracle.insist([-clue])
    return sorted(found)


def _table(puzzle: Sudoku, candidates: list[Candidate]) -> list[str]:
    size = puzzle.size
    texts = [symbol(digit) if digit else "" for digit in puzzle.grid]
    for cell, digit in candidates:
        texts[cell] += symbol(digit)
    widths = [max(map(len, texts[column::size])) for column in range(size)]
    rows = (map(str.ljust, texts[start : start + size], widths) for start in range(0, len(texts), size))
    return [f"  {'  '.join(row)}".rstrip() for row in rows]


DIFFICULTIES = {"easy": (0.0, 1.5), "medium": (1.5, 2.5), "hard": (2.5, 5.0), "diabolical": (5.0, inf)}
"""The lowest rating of each, and the rating that it stays under."""


def rate(puzzle: Sudoku, monitor: Monitor) -> Explanation:
    solutions = two_solutions(puzzle, monitor)
    fields = {"verdict": verdict(solutions), "rating": None, "technique": None, "difficulty": None}
    if len(solutions) != 1:
        return Explanation(
            [f"No rating: it has {'several solutions' if solutions else 'no solution'}."], fields
        )
    hardest = max(
        steps(puzzle, solutions[0], monitor, hurry=True), key=lambda step: round(step.rating, 1), default=None
    )
    rating, technique = (round(hardest.rating, 1), hardest.technique) if hardest else (0.0, None)
    difficulty = next(name for name, (_, limit) in DIFFICULTIES.items() if rating < limit)
    line = f"{rating:.1f} {difficulty}: {technique or 'the grid is already full'}"
    return Explanation([line], {**fields, "rating": rating, "technique": technique, "difficulty": difficulty})

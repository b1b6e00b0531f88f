"""Sudokus that take a long search, also from a solver that propagates."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from random import Random
from typing import Any

from puzzlelab.core.monitor import Monitor
from puzzlelab.families.sudoku.making.rule_cases import asks_for_drawn_rules, rule_cases
from puzzlelab.families.sudoku.making.workshop import Workshop
from puzzlelab.families.sudoku.rules import Sudoku

# Random puzzles are almost never this hard, and to search for such takes hours. These are well-known ones.
_HARDEST = (
    "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..",  # Arto Inkala
    "1.......2.9.4...5...6...7...5.9.3.......7.......85..4.7.....6...3...9.8...2.....1",  # Easter Monster
    ".......39.....1..5..3.5.8....8.9...6.7...2...1..4.......9.8..5..2....6..4..7.....",  # Golden Nugget
    ".......12........3..23..4....18....5.6..7.8.......9.....85.....9...4.5..47...6...",  # Platinum Blonde
)
_SEVENTEEN_CLUES = (
    ".......1.4.........2...........5.4.7..8...3....1.9....3..4..2...5.1........8.6...",
    "4.....8.5.3..........7......2.....6.....8.4......1.......6.3.7.5..2.....1.4......",
    "..............3.85..1.2.......5.7.....4...1...9.......5......73..2.1........4...9",
)
_TRAPS = (
    "..................5..2.39..4..8..59...9...3........24..4.7.2..9.6....12....5...3.",
    "..38................2.........6..5.3..9........6.....4.9.36217.....98.26......9..",
    "..58........4................4...7.5..9...4....2.......8.524.3....9.854.......9..",
    "..1....8....61...............65....1..4........5.........156.92....73.5.......4..",
    "..4....9....2................26..9.4..3........6.........462.8......5.2.......35.",
    ".....3....48.....57....5....64........2........3..2.46...274..3..................",
)
"""They have many solutions, but the lowest digit in the cell with the fewest leads into a vast dead end.

Hill climbing found them, from a puzzle of Peter Norvig's. With naked and hidden singles they take from
thousands to hundreds of thousands of guesses.
"""
_TWINS = 3
_MINIMAL_PUZZLES = 6


def hard_cases(random: Random, keys: Mapping[str, Any], prints: str) -> dict[str, Iterable[Sudoku]]:
    if "grid" in keys:
        return {}
    if asks_for_drawn_rules(keys):
        cases = rule_cases(random, keys, few_solutions=False)
        blank = (case.to_keys() | {"grid": None, "size": case.size} for case in cases)
        return {"few clues": _minimal(Workshop(random, each, Monitor()) for each in blank)}
    workshop = Workshop(random, keys, Monitor())
    ladders: dict[str, Iterable[Sudoku]] = {}
    if workshop.frame.is_classic and "cages" not in keys:
        twins = [_twin(random, grid) for grid in _HARDEST for _ in range(_TWINS)]
        ladders["deep search"] = map(Sudoku, [*_HARDEST, *twins, *_SEVENTEEN_CLUES])
        ladders["dead ends"] = map(Sudoku, _TRAPS if prints == "one" else ())
    else:
        ladders["few clues"] = _minimal([workshop] * _MINIMAL_PUZZLES)
    if prints != "one":
        ladders["many solutions"] = _emptying(workshop)
    return ladders


def _twin(random: Random, grid: str) -> str:
    """The same puzzle with its lines and digits in another order, which changes a search's luck."""
    rows, columns = (
        [3 * band + line for band in random.sample(range(3), 3) for line in random.sample(range(3), 3)]
        for _ in range(2)
    )
    cells = "".join(grid[9 * row + column] for row in rows for column in columns)
    return cells.translate(str.maketrans("123456789", "".join(random.sample("123456789", 9))))


def _minimal(workshops: Iterable[Workshop]) -> Iterator[Sudoku]:
    """Large grids and variants keep some clues, since uniqueness is slow to prove without."""
    for workshop in islice(workshops, _MINIMAL_PUZZLES):
        if solution := workshop.new_solution():
            frame = workshop.frame
            share = 0.5 if frame.size > 9 else 0.15 if frame.size > 6 and (frame.cages or frame.rules) else 0
            yield workshop.puzzle(workshop.thinned(solution, int(share * len(solution))))


def _emptying(workshop: Workshop) -> Iterator[Sudoku]:
    """Blanks spread from the last cell, so that even a solver with no deduction meets few dead ends."""
    size = workshop.frame.size
    blank_rows = (3, 4, 5) if size <= 6 else (3, 4, 4.5, 4.8, 5) if size <= 9 else (2, 2.5, 3)
    if solution := workshop.new_solution():
        for rows in blank_rows:
            blanks = min(round(rows * size), len(solution))
            yield workshop.puzzle(solution[: len(solution) - blanks] + (0,) * blanks)

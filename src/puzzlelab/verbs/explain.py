"""`hint`, `explain`, `rate` and `generate`: the verbs for people who solve and set puzzles by hand."""

from collections.abc import Mapping
from functools import partial
from random import Random
from typing import Annotated, Any, Unpack

from puzzlelab.core.discovery import family_of
from puzzlelab.core.family import Explanation, Style
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Result
from puzzlelab.errors import PuzzleError
from puzzlelab.runtime.jobs import supervise
from puzzlelab.system import usable_cores
from puzzlelab.verbs.calling import QUIET, Observer, open_puzzles, verb
from puzzlelab.verbs.cases import seed_or_new
from puzzlelab.verbs.loading import open_family
from puzzlelab.verbs.options import (
    FAMILY,
    Described,
    Keys,
    LimitOptions,
    Option,
    PuzzleArgument,
    PuzzleOptions,
    Seed,
    limits_of,
)

_TRIES_FOR_A_NEW_ONE = 20


@verb
def hint(
    puzzle: PuzzleArgument, *, observer: Observer = QUIET, **options: Unpack[PuzzleOptions]
) -> Explanation:
    """Show a next step, without giving the solution away.

    The exit status is 1 if there is none.
    """
    return _explained("hint", puzzle, options, observer)


@verb
def explain(
    puzzle: PuzzleArgument, *, observer: Observer = QUIET, **options: Unpack[PuzzleOptions]
) -> Explanation:
    """Say why a puzzle has no solution or several, or list the deductions that solve a sudoku."""
    return _explained("explain", puzzle, options, observer)


@verb
def rate(
    puzzle: PuzzleArgument, *, observer: Observer = QUIET, **options: Unpack[PuzzleOptions]
) -> Explanation:
    """Say how hard a sudoku is for a person, on Sudoku Explainer's scale.

    The exit status is 1 if it has no solution or several, and so no rating.
    """
    return _explained("rate", puzzle, options, observer)


def _explained(name: str, puzzle: Described, options: Mapping[str, Any], observer: Observer) -> Explanation:
    puzzles, limits, explanation = open_puzzles(puzzle, options), limits_of(options), Explanation((), {})
    observer.opened(puzzles)
    for entry in observer.entries(puzzles, name):
        monitor = Monitor()
        monitor.cores = usable_cores()
        made = supervise(partial(_explain, name, entry.puzzle), monitor, limits, in_worker=True)
        if monitor.status or made is None:
            stopped = Result(status=monitor.status or "interrupted", found=0, reason=entry.puzzle.obstacle())
            observer.report(entry.place, stopped)
            observer.ended(stopped.status, f"running {name}")
        else:
            observer.report(entry.place, explanation := made)
    return explanation


def _explain(name: str, puzzle: Puzzle[Any], monitor: Monitor) -> Explanation:
    explanation: Explanation = getattr(family_of(puzzle), name)(puzzle, monitor)
    return explanation


@verb
def generate(
    family: Annotated[Described, FAMILY] = "sudoku",
    *,
    keys: Keys = None,
    number: Annotated[int, Option("How many to make.", "N", ("--number", "-n"))] = 1,
    difficulty: Annotated[str | None, Option("easy, medium, hard or diabolical, as by rate.", "NAME")] = None,
    symmetry: Annotated[str | None, Option("Of the clues: rotational, mirror or diagonal.", "NAME")] = None,
    seed: Seed = None,
    observer: Observer = QUIET,
    **options: Unpack[LimitOptions],
) -> list[Puzzle[Any]]:
    """Make new puzzles with one solution, and print one a line.

    \b
    puzzlelab generate sudoku --number 10 --seed 1
    puzzlelab generate sudoku --difficulty hard --symmetry rotational
    puzzlelab generate sudoku size=7 regions=random cages=random
    """
    if number < 1:
        raise PuzzleError(f"the number must be 1 or more, not {number}")
    limits, random = limits_of(options), Random(seed_or_new(seed))
    make = partial(_generate, open_family(family, limits).puzzle, keys or {}, Style(difficulty, symmetry))
    puzzles: list[Puzzle[Any]] = []
    seen: set[str] = set()
    while len(puzzles) < number:
        for _ in range(_TRIES_FOR_A_NEW_ONE):  # one is repeated only where the keys leave hardly any others
            observer.progress(f"making puzzle {len(puzzles) + 1} of {number}", len(puzzles) / number or None)
            made = supervise(partial(make, random), monitor := Monitor(), limits, in_worker=True)
            if monitor.status or made is None:
                observer.report(f"puzzle {len(puzzles) + 1} of {number}", monitor.status)
                observer.ended(monitor.status, f"making puzzle {len(puzzles) + 1} of {number}")
                return puzzles
            puzzle, random = made
            if puzzle.to_line() not in seen:
                break
        seen.add(puzzle.to_line())
        puzzles.append(puzzle)
        observer.report(None, puzzle)
    return puzzles


def _generate(
    puzzle_class: type[Puzzle[Any]], keys: Mapping[str, Any], style: Style, random: Random, monitor: Monitor
) -> tuple[Puzzle[Any], Random]:
    """The generator of random numbers goes back too, since this is another process."""
    return family_of(puzzle_class).generate(random, keys, monitor, style), random

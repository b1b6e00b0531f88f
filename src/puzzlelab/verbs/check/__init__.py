"""`check`: a search and some models answer the same puzzle, and their answers are compared.

The evidence is the best that can be had in the time: equal sets of solutions, or else equal counts, or else
equal counts on samples, which are parts of the puzzle and settle nothing.
"""

from typing import Annotated, Any, Unpack

from puzzlelab.catalogue import CLASSICS
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.families import FAMILY_NAMES, names_a_family
from puzzlelab.io.text import plural
from puzzlelab.verbs.calling import QUIET, Observer, open_puzzles, verb
from puzzlelab.verbs.cases import seed_or_new
from puzzlelab.verbs.check.generated import RandomCheck, check_puzzle, random_check
from puzzlelab.verbs.loading import open_family
from puzzlelab.verbs.options import PUZZLE, Described, Random, RunOptions, Seed, settings_of


@verb
def check(
    puzzle: Annotated[Described | None, PUZZLE] = None,
    *,
    random: Random = None,
    seed: Seed = None,
    observer: Observer = QUIET,
    **options: Unpack[RunOptions],
) -> Any:
    """Solve with models and with hand-written search, and compare.

    The sets of solutions are compared where they can be listed, and otherwise the counts. It takes at most 90
    seconds, unless you name a method or a time limit. With no puzzle, it checks five classics.
    A family with only a model has its engines compared, which cannot show that the model is right.
    """
    if puzzle is None and not observer.shows_reports:
        raise PuzzleError("check takes a puzzle")
    if random is not None:
        return _check_generated(puzzle, random, seed_or_new(seed), options, observer)
    if seed is not None:
        raise PuzzleError("--seed goes with --random")
    settings, report = settings_of(options, on_progress=observer.found_so_far), None
    for puzzles in [open_puzzles(each, options) for each in (CLASSICS if puzzle is None else [puzzle])]:
        for entry in observer.entries(puzzles, "check"):
            observer.report(entry.place, report := check_puzzle(entry.puzzle, settings, entry.published))
            observer.ended("interrupted" if report.interrupted else None)
    return report


def _check_generated(
    name: Described | None, number: int, seed: int, options: RunOptions, observer: Observer
) -> RandomCheck:
    settings = settings_of(options)
    if number < 1:
        raise PuzzleError(f"--random takes 1 or more cases, not {number}")
    if file := options.get("file"):
        raise PuzzleError(f"--random makes its own puzzles, so it takes no file such as {file}")
    if name is None and settings.names_formulation:
        raise PuzzleError(
            "a model or a strategy belongs to one family: name it, as in `check sudoku --random 100`"
        )
    if isinstance(name, str) and not names_a_family(name):
        raise PuzzleError(f"--random takes a family: {', '.join(FAMILY_NAMES)}, or FILE.py")

    def on_case(tally: RandomCheck) -> None:
        observer.progress(f"{tally.family}: {plural(tally.cases, 'case')} checked", tally.cases / number)

    for each in FAMILY_NAMES if name is None else [name]:
        family = open_family(each, settings.limits)
        tally = random_check(family, options.get("keys") or {}, number, seed, settings, on_case)
        if name and tally.refusal and tally.refused == tally.cases:
            raise Unsupported(tally.refusal)
        observer.report(None, tally)
        observer.ended("interrupted" if tally.interrupted else None)
    return tally

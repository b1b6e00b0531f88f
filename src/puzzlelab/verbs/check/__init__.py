"""`check`: a search and some models answer the same puzzle, and their answers are compared.

The evidence is the best that can be had in the time: equal sets of solutions, or else equal counts, or else
equal counts on samples, which are parts of the puzzle and settle nothing.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from random import Random
from typing import Annotated, Any, Unpack

from puzzlelab.catalogue import CLASSICS
from puzzlelab.core.discovery import family_of
from puzzlelab.core.family import Family
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.families import FAMILY_NAMES, names_a_family
from puzzlelab.io.text import html_report as html_report
from puzzlelab.io.text import plural
from puzzlelab.runtime.answer import answer
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.calling import QUIET, Observer, open_puzzles, verb
from puzzlelab.verbs.cases import Shrunk, different_cases, in_time, require_known_keys, seed_or_new, shrink
from puzzlelab.verbs.check.plans import IndependentMethods, thorough_plan, what_is_missing
from puzzlelab.verbs.check.report import CheckReport, RandomCheck
from puzzlelab.verbs.check.runs import CrossCheck, Plan
from puzzlelab.verbs.check.samples import take_samples
from puzzlelab.verbs.loading import open_family
from puzzlelab.verbs.options import PUZZLE, RANDOM, Described, RunOptions, Seed, settings_of


@verb
def check(
    puzzle: Annotated[Described | None, PUZZLE] = None,
    *,
    random: Annotated[int | None, RANDOM] = None,
    seed: Seed = None,
    observer: Observer = QUIET,
    **options: Unpack[RunOptions],
) -> Any:
    """Answer a puzzle by independent methods, and see if they agree.

    A hand-written search and one or more models each list the solutions, or count them if there are too many.
    This takes at most 90 seconds, unless you name a method or a time limit. With no puzzle, it checks five
    classic ones. The exit status is 1 if the methods disagree, and 3 if too few of them finish.

    \b
    puzzlelab check queens n=8
    puzzlelab check queens n=8 --model my_model.py
    puzzlelab check queens --random 100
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


def check_puzzle(
    puzzle: Puzzle[Any],
    settings: Settings,
    published: Mapping[str, Any] | None = None,
    plan: Plan | None = None,
) -> CheckReport:
    """With a `plan`, just those runs are made. Otherwise each is picked in the light of the earlier ones."""
    cross_check = CrossCheck(puzzle, settings, published or {})
    cross_check.ask_the_family()
    if plan is None:
        methods = IndependentMethods(puzzle, settings, up_to_symmetry="distinct" in cross_check.published)
        methods.call(cross_check)
        if not (cross_check.evidence() or cross_check.differences() or cross_check.is_interrupted):
            take_samples(cross_check, methods)
    else:
        cross_check.follow(plan)
    return cross_check.report(what_is_missing(family_of(puzzle), settings))


# Generated puzzles

_FEW_SOLUTIONS = 100
_STEP_SECONDS = 5.0
"""For each method, on each step of shrinking."""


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


def random_check(
    family: Family[Any, Any],
    keys: Mapping[str, Any],
    number: int,
    seed: int,
    settings: Settings,
    on_case: Callable[[RandomCheck], None] = lambda _: None,
) -> RandomCheck:
    """Check up to `number` different cases. The first disagreement ends the run, and is shrunk."""
    require_known_keys(family, keys)
    if missing := what_is_missing(family, settings):
        raise Unsupported(missing)
    settings = replace(settings, jobs=settings.jobs or 1)
    tally = RandomCheck(family.name, seed)

    try:
        cases = family.cross_check_cases(Random(seed), keys)
        for puzzle in different_cases(in_time(family, cases, settings.limits), number):
            try:
                report = _check_one(puzzle, settings)
            except Unsupported as refusal:
                report, tally.refusal = CheckReport(None, (), ()), str(refusal)
            tally.cases += 1
            tally.caveat = tally.caveat or report.caveat
            if report.agree is False:
                tally.disagreement = _shrunk(puzzle, report, keys, settings)
                tally.interrupted = tally.disagreement.status == "interrupted"
                break
            if any(result.status in ("timeout", "memory") for result in report.runs):
                tally.open += 1
            elif report.agree:
                tally.agreed += 1
            else:
                tally.refused += 1
            on_case(tally)
    except KeyboardInterrupt:
        tally.interrupted = True
    return tally


def _shrunk(
    puzzle: Puzzle[Any], report: CheckReport, keys: Mapping[str, Any], settings: Settings
) -> Shrunk[CheckReport]:
    """A simpler puzzle, such as one with a clue less, may have far more solutions. Those are passed over."""
    most = max([_FEW_SOLUTIONS, *(result.found for result in report.runs)])
    seconds = min(settings.limits.seconds or _STEP_SECONDS, _STEP_SECONDS)
    settings = settings.within(seconds)

    def has_few_solutions(simpler: Puzzle[Any]) -> bool:
        try:
            result = answer(simpler, Question(limit=most + 1), Settings(limits=settings.limits, jobs=1))
        except Exception:
            return True  # this may be the very fault, and the check will report it
        return result.unless_interrupted().count is not None

    def disagrees(simpler: Puzzle[Any], _: Puzzle[Any]) -> CheckReport | None:
        try:
            found = _check_one(simpler, settings) if has_few_solutions(simpler) else None
        except PuzzleError:
            return None
        return found if found and found.agree is False else None

    return shrink(puzzle, report, disagrees, keys)


def _check_one(puzzle: Puzzle[Any], settings: Settings) -> CheckReport:
    if not settings.is_auto:
        IndependentMethods(puzzle, settings)  # a mistyped name is the user's to mend, and no finding
    try:
        report = check_puzzle(puzzle, settings, plan=thorough_plan(puzzle) if settings.is_auto else None)
    except Unsupported:
        raise
    except Exception as error:
        if isinstance(error, PuzzleError) and not (settings.is_auto and family_of(puzzle).code.is_trusted):
            raise PuzzleError(f"{error}\n  on the puzzle {puzzle.to_line()}") from None
        # A method that breaks on a legal puzzle is as much a finding as one that miscounts.
        return CheckReport(False, (), (f"a method fails with {type(error).__name__}: {error}",))
    if report.interrupted:
        raise KeyboardInterrupt
    return report

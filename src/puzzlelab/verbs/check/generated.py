"""Cross-checking our own models and searches, or a user's model, on generated puzzles."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from puzzlelab.core.discovery import family_of
from puzzlelab.core.family import Family
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.io.text import html_report
from puzzlelab.runtime.answer import answer
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.cases import Shrunk, different_cases, in_time, require_known_keys, shrink
from puzzlelab.verbs.check.plans import IndependentMethods, thorough_plan, what_is_missing
from puzzlelab.verbs.check.report import CheckReport
from puzzlelab.verbs.check.runs import CrossCheck, Plan
from puzzlelab.verbs.check.samples import take_samples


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


# Cross-checking our own models and searches, or a user's model, on generated puzzles.

_FEW_SOLUTIONS = 100
_STEP_SECONDS = 5.0
"""For each method, on each step of shrinking."""


@dataclass
class RandomCheck:
    family: str
    seed: int
    cases: int = 0
    agreed: int = 0
    open: int = 0
    """Cases in which a limit stopped a method, be it only one of many."""
    refused: int = 0
    """Cases that no model, or no search, could answer in full."""
    refusal: str | None = None
    interrupted: bool = False
    disagreement: Shrunk[CheckReport] | None = None
    caveat: str | None = None

    @property
    def agree(self) -> bool | None:
        if self.disagreement:
            return False
        return True if self.agreed and not (self.open or self.interrupted) else None

    @property
    def verdict(self) -> str:
        return {True: "agree", False: "DISAGREE", None: "open"}[self.agree]

    def _repr_html_(self) -> str:
        found = self.disagreement
        row = {name: getattr(self, name) for name in ("cases", "agreed", "open", "refused", "seed")}
        notes = [found.puzzle.to_line(), *found.failure.differences] if found else []
        notes += [self.caveat] if self.caveat else []
        return html_report(f"{self.family}: {self.verdict}", [row], notes)

    def to_json(self) -> dict[str, Any]:
        found = self.disagreement
        return {
            "family": self.family,
            "status": "interrupted" if self.interrupted else "timeout" if self.open else "complete",
            "agree": self.agree,
            "caveat": self.caveat,
            "counterexample": found.puzzle.to_line() if found else None,
            "keys": found.puzzle.to_keys() if found else None,
            "differences": found.failure.differences if found else [],
            "runs": [result.to_json() for result in found.failure.runs] if found else [],
            **{name: getattr(self, name) for name in ("cases", "agreed", "open", "refused", "seed")},
        }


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

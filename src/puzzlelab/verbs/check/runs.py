"""The runs of one check, the clock that they share, and what they add up to."""

import math
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import PUBLISHED
from puzzlelab.core.family import Family
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.engines.choice import Choice, ModelChoice
from puzzlelab.errors import Unsupported, WrongSolution
from puzzlelab.runtime.cross_check import differences
from puzzlelab.runtime.jobs import supervise
from puzzlelab.runtime.run import run
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.check.report import ENGINES_ONLY, CheckReport, Evidence, Sample

MOST_SOLUTIONS = 1_000_000
LISTING = Question(listing=True, limit=MOST_SOLUTIONS)
ONE = Question(listing=True, limit=1)

Step = tuple[Choice, Question]
Plan = list[Step]

WHOLE_SECONDS = 82.0
"""For a puzzle, when the user names no method and no time limit. With start-up it stays under 90."""
METHOD_SECONDS = 60.0
"""For each method, when the user names one but no time limit."""
_BLAME_SECONDS = 5.0
_FAMILY_SECONDS = 20.0


class Attempt(NamedTuple):
    choice: Choice
    question: Question
    result: Result | None
    """None if it ended in a solution that the rules reject."""


class CrossCheck:
    def __init__(self, puzzle: Puzzle[Any], settings: Settings, published: Mapping[str, Any]) -> None:
        self.puzzle, self.settings, self.published = puzzle, settings, published
        self.attempts: list[Attempt] = []
        self.samples: list[Sample] = []
        self.faults: list[str] = []
        """Differences that do not show in the results."""
        self.is_interrupted = False
        self.is_refuted = False
        """Whether the family has found a fault, which makes further runs pointless."""
        self.is_rationed = settings.is_auto and settings.limits.seconds is None
        """Whether the time is ours to share out."""
        self.deadline = time.monotonic() + (WHOLE_SECONDS if self.is_rationed else math.inf)

    @property
    def runs(self) -> list[Result]:
        return [each.result for each in self.attempts if each.result]

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def attempt(
        self,
        choice: Choice,
        question: Question,
        *,
        ration: float = math.inf,
        keeping: float = 0,
        until_found: bool = False,
    ) -> Result | None:
        """Make a run. If the time is rationed, it may work for `ration` seconds and must leave `keeping`.

        `until_found` lets it overrun its ration as long as it has no solution.
        None means that there is no time for it, or that it offered an illegal solution.
        """
        seconds = min(self.settings.limits.seconds or METHOD_SECONDS, self.seconds_left - keeping)
        if self.is_interrupted or self.is_refuted or seconds <= 0:
            return None

        def poll(monitor: Monitor) -> None:
            if self.is_rationed and monitor.worked > ration and (monitor.found or not until_found):
                monitor.stop("timeout")
            elif self.settings.on_progress:
                self.settings.on_progress(monitor)

        result = None
        try:
            result = run(
                self.puzzle, choice, question, replace(self.settings.within(seconds), on_progress=poll)
            )
            self.is_interrupted = result.status == "interrupted"
        except WrongSolution as wrong:
            self.faults.append(f"{choice.label} wrongly allows {wrong.solution}: {wrong.cause}")
        self.attempts.append(Attempt(choice, question, result))
        return result

    def follow(self, plan: Plan) -> None:
        self.is_rationed, self.deadline = False, math.inf
        for choice, question in plan:
            try:
                result = self.attempt(choice, question)
                # A model with cases counts by another path than it lists.
                if result and question is LISTING and result.stats.get("has_cases"):
                    self.attempt(choice, Question(up_to_symmetry=True))
            except Unsupported:
                continue

    def differences(self) -> list[str]:
        return [*self.faults, *differences(self.runs, self.puzzle.obstacle(), self.published)]

    def evidence(self) -> Evidence | None:
        """From a search and a model that both finished, or with no search two engines, if nothing differs."""
        finished = [result for result in self.runs if result.status == "complete"]
        # Our search agreeing with our model says nothing of a user's search that did not finish.
        named = self.settings.strategy and str(self.settings.strategy)
        searches = [r for r in finished if r.engine == "backtrack" and named in (None, r.strategy)]
        pairs = [
            (search, model)
            for search in (searches if has_search(self.puzzle, self.settings) else finished)
            for model in finished
            if model.engine != "backtrack" and not shares_code(search, model.engine)
        ]
        if any(not (search.stats.get("counted") or model.stats.get("counted")) for search, model in pairs):
            return "solutions"
        return "counts" if pairs else None

    def _among_searches(self) -> Evidence | None:
        """Rival searches that agree say nothing of a method that the user named and that did not finish."""
        finished = {result.strategy for result in self.runs if result.status == "complete"}
        named = {str(self.settings.strategy)} if self.settings.strategy else set()
        names_a_model = self.settings.model or self.settings.engine not in ("auto", "backtrack")
        rivals = finished & {*family_of(self.puzzle).rival_strategies(self.puzzle), *named}
        return "searches" if len(rivals) > 1 and named <= rivals and not names_a_model else None

    def ask_the_family(self) -> None:
        if type(family_of(self.puzzle)).faults is not Family.faults:
            limits = self.settings.within(self.settings.limits.seconds or _FAMILY_SECONDS).limits
            found = supervise(partial(_faults, self.puzzle), monitor := Monitor(), limits, in_worker=True)
            self.faults += found or []
            self.is_refuted, self.is_interrupted = bool(found), monitor.status == "interrupted"

    def report(self, missing: str | None) -> CheckReport:
        found = self.differences()
        evidence = None if found else self.evidence() or self._among_searches()
        agree = False if found else True if evidence else None
        if agree is None and self.samples:
            evidence = "samples"
        found += self._blame(found)
        runs = tuple(replace(result, solutions=()) for result in self.runs)
        return CheckReport(
            agree,
            runs,
            tuple(found),
            missing,
            evidence,
            tuple(self.samples),
            self.is_interrupted,
            any(name in self.published for name in PUBLISHED),
            None if has_search(self.puzzle, self.settings) else ENGINES_ONLY,
        )

    def _blame(self, found: list[str]) -> list[str]:
        """Where CP-SAT is in dispute, whether the model or the solver is at fault."""
        verdicts = []
        for choice, question, result in self.attempts:
            if result is None or (
                result.status == "complete" and any(result.method in text for text in found)
            ):
                seconds = min(
                    self.settings.limits.seconds or METHOD_SECONDS, max(self.seconds_left, _BLAME_SECONDS)
                )
                verdicts.append(
                    whose_fault(self.puzzle, choice, question, self.settings.within(seconds), result)
                )
        return list(dict.fromkeys(filter(None, verdicts)))


def has_search(puzzle: Puzzle[Any], settings: Settings) -> bool:
    return bool(family_of(puzzle).strategies or settings.strategy)


def _faults(puzzle: Puzzle[Any], monitor: Monitor) -> list[str]:
    return family_of(puzzle).faults(puzzle, monitor)


def shares_code(search: Result, engine: str | None) -> bool:
    """The engines that lower a model are not independent, nor is `cover` of a search on the same kernels."""
    if search.engine != "backtrack":
        return search.engine == engine or not {search.engine, engine} & {"cpsat", "propagate"}
    return engine == "cover" and bool(search.stats.get("cover_kernels"))


_PLAINEST = (
    ("cp_model_presolve", "false"),
    ("cp_model_probing_level", "0"),
    ("symmetry_level", "0"),
    ("use_sat_inprocessing", "false"),
    ("random_seed", "2"),
)


def whose_fault(
    puzzle: Puzzle[Any], choice: Choice, question: Question, settings: Settings, disputed: Result | None
) -> str | None:
    """Run the model again on CP-SAT at its plainest, and say what that shows. None for another engine.

    `disputed` still has its solutions. It is None if the run ended in a solution that the rules reject.
    """
    if not isinstance(choice, ModelChoice) or choice.engine != "cpsat":
        return None
    model = f"the model {choice.model.name}"
    plainest = replace(choice, solver_options=replace(choice.solver_options, params=_PLAINEST))
    try:
        again = run(puzzle, plainest, question, settings).unless_interrupted()
    except WrongSolution:
        return f"{model} is at fault, not the solver: without presolve CP-SAT finds an illegal solution in it"
    if again.status != "complete":
        return f"without presolve CP-SAT did not finish, so the fault may be its own or that of {model}"
    if disputed and _answer(again) == _answer(disputed):
        return f"without presolve CP-SAT says the same: if that is wrong, {model} is at fault, not the solver"
    return f"the solver is at fault, not {model}: without presolve and parameters CP-SAT finds {again.found}"


def _answer(result: Result) -> tuple[object, ...]:
    return result.found, result.best, result.distinct, set(result.solutions)

"""Which methods a check calls, in what order, and for how long.

The search goes first, since its count shows who can follow: `cpsat` and `sat` must list every solution,
`cover` and `propagate` must visit each, and only `sweep` does not mind their number. Each model gets a short
turn, until one finishes. A family with only a model has `propagate` in the place of a search.
"""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from puzzlelab.core.code import is_python_file
from puzzlelab.core.discovery import family_of
from puzzlelab.core.family import REFERENCE_SEARCH, Family
from puzzlelab.core.model import SolverOptions
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.engines.choice import Choice, ModelChoice, SearchChoice
from puzzlelab.errors import Unsupported
from puzzlelab.runtime.choose import choose, valid_engine
from puzzlelab.runtime.cross_check import listing_by_parts
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.check.runs import (
    LISTING,
    METHOD_SECONDS,
    MOST_SOLUTIONS,
    ONE,
    CrossCheck,
    Plan,
    Step,
    has_search,
    shares_code,
)


def what_is_missing(family: Family[Any, Any], settings: Settings) -> str | None:
    place = family.code.path
    if not (family.models or settings.model or family.strategies or settings.strategy):
        return f"{place} has no search and no model; write search(puzzle) and cpsat(puzzle, model)"
    has_rivals = type(family).rival_strategies is not Family.rival_strategies
    if not (family.models or settings.model or has_rivals):
        return f"{place} has no model to hold its search against; write cpsat(puzzle, model) or cnf(...)"
    return None


def thorough_plan(puzzle: Puzzle[Any]) -> Plan:
    """Every strategy and model that the family has, for small puzzles."""
    family = family_of(puzzle)
    plan: Plan = []
    for strategy in sorted(family.strategies, key=lambda name: name != REFERENCE_SEARCH):
        runs = search_runs(puzzle, Settings(strategy=strategy), [Question(up_to_symmetry=True), Question()])
        plan += runs + runs_by_parts(puzzle, runs[0][0])
    for name in family.models:
        with suppress(Unsupported):
            plan.append(model_run(puzzle, Settings(model=name)))
            if not family.strategies:
                plan.append(model_run(puzzle, Settings(model=name, engine="propagate")))
    return plan


def search_runs(puzzle: Puzzle[Any], settings: Settings, counts: list[Question]) -> Plan:
    listing = choose(puzzle, LISTING, settings)
    # A search function counts only by listing.
    if isinstance(listing, SearchChoice) and not listing.strategy.load().polls:
        counts = [question for question in counts if question.up_to_symmetry]
    return [(listing, LISTING), *((choose(puzzle, question, settings), question) for question in counts)]


def runs_by_parts(puzzle: Puzzle[Any], choice: Choice) -> Plan:
    return [(by_parts, LISTING)] if (by_parts := listing_by_parts(puzzle, choice)) else []


def model_run(puzzle: Puzzle[Any], settings: Settings) -> Step:
    try:
        return choose(puzzle, LISTING, settings), LISTING
    except Unsupported:
        return choose(puzzle, ONE, settings), ONE  # a model that only finds: its one solution is compared


COUNTING_ENGINES = ("cover", "sweep", "propagate")

_SOME = Question(listing=True, limit=2000)
_QUICK_TO_LIST = 100_000
_QUICK_FOR_SOLVERS = 20_000
_QUICK_TO_VISIT = 10**8
_LISTING_OVER_COUNTING = 12
"""A listing uses no cases, and checks each solution."""

# Seconds, when the time is rationed
_LISTING_TURN = 4.0
_COUNTING_TURN = 10.0
_KEPT_FOR_MODELS = 35.0
_KEPT_FOR_SAMPLES = 20.0


class IndependentMethods:
    """The default search and models, or those that the user names. A name that will not do is raised here."""

    def __init__(self, puzzle: Puzzle[Any], settings: Settings, *, up_to_symmetry: bool = False) -> None:
        self.puzzle, self.settings = puzzle, settings
        self.has_search = has_search(puzzle, settings)
        references = ("backtrack",) if self.has_search else ("backtrack", "propagate")
        self.names_engine = valid_engine(settings.engine) not in ("auto", *references)
        self.searches = self._searches(Question(up_to_symmetry=up_to_symmetry))
        self.models = self._models()

    def _searches(self, count: Question) -> list[Plan]:
        """Each lists, with no symmetry and no memo, and then counts, which takes a faster path of its own."""
        if not self.has_search:
            return self._propagation(count)
        named = self.settings.strategy
        strategies: list[str | Path | None] = [named] if named else []
        if family_of(self.puzzle).strategies and (not named or is_python_file(named)):
            strategies.append(None)  # a user's search runs beside ours
        searching = Settings(engine="backtrack", limits=self.settings.limits)
        return [search_runs(self.puzzle, replace(searching, strategy=each), [count]) for each in strategies]

    def _propagation(self, count: Question) -> list[Plan]:
        own = self.settings.solver_options if self.settings.engine == "propagate" else SolverOptions()
        settings = replace(self.settings, engine="propagate", solver_options=own)
        try:
            return [search_runs(self.puzzle, settings, [count])]
        except Unsupported:
            return []

    def _models(self) -> list[Step]:
        settings = replace(self.settings, strategy=None)
        if not self.has_search and settings.engine == "propagate":
            settings = replace(settings, solver_options=SolverOptions())
        if self.names_engine:
            return [model_run(self.puzzle, settings)]
        models = [model_run(self.puzzle, replace(settings, engine="auto"))] if settings.model else []
        # Parameters suit one kind of solver, and with no engine named they go to SAT, as in `count`.
        solvers = [] if settings.model else ["sat"] if settings.solver_options.params else ["cpsat", "sat"]
        for engine in [
            *solvers,
            *(each for each in COUNTING_ENGINES if self.has_search or each != "propagate"),
        ]:
            with suppress(Unsupported):
                models.append(model_run(self.puzzle, replace(settings, engine=engine)))
        return models

    def call(self, cross_check: CrossCheck) -> None:
        for plan in self.searches:
            self._search(cross_check, plan)
        self._call_rivals(cross_check)
        searched = cross_check.runs
        expected = max((result.found for result in searched), default=0)
        is_counted = not searched or any(result.status == "complete" for result in searched)
        has_solutions = any(result.solutions for result in searched)
        if cross_check.is_rationed and self.has_search and not is_counted and has_solutions:
            return  # there is no count to agree with, so the time is better spent on samples
        for choice, question in self.models:
            assert isinstance(choice, ModelChoice)
            if self._is_wanted(cross_check, choice, expected, searched):
                try:
                    if choice.engine in COUNTING_ENGINES and question is LISTING:
                        self._count_then_list(
                            cross_check, choice, keeping=0 if is_counted else _KEPT_FOR_SAMPLES
                        )
                    else:
                        self._list(cross_check, choice, question, expected)
                except Unsupported:
                    if self._is_named(choice):
                        raise
        if cross_check.is_rationed and is_counted and not self._has_answer(cross_check):
            self._give_second_turn(cross_check, expected)
        self._list_parts(cross_check)

    def _call_rivals(self, cross_check: CrossCheck) -> None:
        """Each is asked what the first search has answered, since a long list would take all its turn."""
        answered = [each for each in cross_check.attempts if each.result and each.result.count is not None]
        question = answered[0].question if answered else Question()
        for name in family_of(self.puzzle).rival_strategies(self.puzzle):
            if all(result.strategy != name for result in cross_check.runs):
                with suppress(Unsupported):
                    choice = choose(self.puzzle, question, Settings(strategy=name))
                    cross_check.attempt(choice, question, ration=_LISTING_TURN, keeping=_KEPT_FOR_MODELS)

    def _list_parts(self, cross_check: CrossCheck) -> None:
        """They come last, since they test only the sharing out of a count, and add no evidence."""
        for choice, question, result in cross_check.attempts.copy():
            if question.listing and result and result.status == "complete":
                for run in runs_by_parts(self.puzzle, choice):
                    cross_check.attempt(*run)

    def _search(self, cross_check: CrossCheck, plan: Plan) -> None:
        (choice, _), *counts = plan
        try:
            question, ration = (_SOME, _LISTING_TURN) if counts else (LISTING, math.inf)
            first = cross_check.attempt(
                choice, question, ration=ration, keeping=_KEPT_FOR_MODELS, until_found=self.has_search
            )
            place, counted = len(cross_check.attempts) - 1, None
            for counting, question in counts:
                ration = math.inf if self.has_search else _COUNTING_TURN  # two other engines may agree
                counted = cross_check.attempt(counting, question, ration=ration, keeping=_KEPT_FOR_MODELS)
            if not (first and first.found and first.count is None and counted and counted.count is not None):
                return
            if first.status == "timeout" and first.seconds * counted.count / first.found > METHOD_SECONDS:
                return
            most = _QUICK_TO_LIST if cross_check.is_rationed else MOST_SOLUTIONS
            if counted.count <= most and cross_check.attempt(choice, LISTING, keeping=_KEPT_FOR_MODELS):
                # The whole list takes the place of its beginning.
                cross_check.attempts[place] = cross_check.attempts.pop()
        except Unsupported:
            if choice.names.get("strategy") == str(self.settings.strategy):
                raise

    def _is_named(self, choice: ModelChoice) -> bool:
        return choice is self.models[0][0] and (self.names_engine or bool(self.settings.model))

    def _is_wanted(
        self, cross_check: CrossCheck, choice: ModelChoice, expected: int, searched: list[Result]
    ) -> bool:
        if self._is_named(choice):
            return True
        if choice.engine in COUNTING_ENGINES:
            is_useless = any(shares_code(result, choice.engine) for result in searched)
            is_hopeless = choice.engine != "sweep" and expected > _QUICK_TO_VISIT
            return not (is_useless or is_hopeless or self._has_answer(cross_check))
        if expected > (_QUICK_FOR_SOLVERS if cross_check.is_rationed else MOST_SOLUTIONS):
            return False
        # A CNF model is a second formulation, and worth running anyway. A lowered one is the first again.
        return choice.engine == "cpsat" or choice.model.is_cnf or not self._has_answer(cross_check)

    def _has_answer(self, cross_check: CrossCheck) -> bool:
        if not self.has_search:
            return bool(cross_check.faults or cross_check.evidence())
        finished = (result.engine for result in cross_check.runs if result.status == "complete")
        return bool(cross_check.faults) or any(engine != "backtrack" for engine in finished)

    def _list(self, cross_check: CrossCheck, choice: ModelChoice, question: Question, expected: int) -> None:
        if question is LISTING and expected > MOST_SOLUTIONS:
            question = _SOME  # it cannot finish, but what it does list must be legal
        result = cross_check.attempt(choice, question, ration=_LISTING_TURN, keeping=_KEPT_FOR_SAMPLES)
        # A model with cases counts by another path than it lists. A default one is spared that, if it can be.
        has_cases = result and question is LISTING and result.stats.get("has_cases")
        if (
            has_cases
            and not cross_check.is_rationed
            and (self.settings.model or not self._has_answer(cross_check))
        ):
            cross_check.attempt(choice, Question())

    def _count_then_list(self, cross_check: CrossCheck, choice: Choice, keeping: float) -> None:
        has_list = any(each.question.listing and each.result and each.result.status == "complete"
                       for each in cross_check.attempts)  # fmt: skip
        counted = cross_check.attempt(choice, Question(), ration=_COUNTING_TURN, keeping=keeping)
        if not (has_list and counted and counted.count is not None):
            return
        has_time = _LISTING_OVER_COUNTING * counted.seconds < cross_check.seconds_left
        if has_time or not counted.stats.get("has_cases"):
            cross_check.attempt(choice, LISTING)

    def _give_second_turn(self, cross_check: CrossCheck, expected: int) -> None:
        """The rest of the time goes to the model that came nearest, unless it is too slow even for that."""
        stopped = [
            (result.seconds * expected / result.found if result.found else math.inf, choice, question)
            for choice, question, result in cross_check.attempts
            if result
            and result.status == "timeout"
            and result.engine not in ("backtrack", "sweep")
            and (self.has_search or result.engine != "propagate")
        ]
        if stopped:
            needed, choice, question = min(stopped, key=lambda each: each[0])
            # One that has found nothing may be proving an optimum, or that there is no solution.
            keeping = _KEPT_FOR_SAMPLES if expected else 0
            if needed < cross_check.seconds_left - keeping or (needed == math.inf and question.listing):
                cross_check.attempt(choice, question, keeping=keeping)

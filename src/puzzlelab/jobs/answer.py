"""Answering a question on one puzzle, by the method that the user named or that `auto` picks."""

import math
import time
import warnings
from dataclasses import replace
from typing import Any

from puzzlelab.core.errors import OutOfLimits, PuzzleError
from puzzlelab.core.meter import Meter
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.engines.choice import Choice, SearchChoice
from puzzlelab.families import family_of
from puzzlelab.jobs.choose import choose
from puzzlelab.jobs.parallel.checkpoint import Checkpoint
from puzzlelab.jobs.run import Emit, run
from puzzlelab.jobs.settings import Settings
from puzzlelab.jobs.supervise import within

_LONGEST_HELD_LIST = 20


def solve_question(puzzle: Puzzle[Any], limit: int | None, every: bool) -> Question:
    """By default `solve` wants one solution, and looks for a second where that would be a flaw."""
    if every or limit is not None:
        return Question(listing=True, limit=valid_limit(limit))
    return Question(listing=True, limit=2 if puzzle.expects_unique else 1, shown=1)


def valid_limit(limit: int | None) -> int | None:
    if limit is not None and limit < 1:
        raise PuzzleError(f"the limit must be 1 or more, not {limit}")
    return limit


def answer(
    puzzle: Puzzle[Any],
    question: Question,
    settings: Settings,
    emit: Emit | None = None,
    *,
    cold: bool = False,
) -> Result:
    """Choose a method and run it. `cold` says that this process would load Numba for this puzzle alone."""
    if question.listing and (settings.checkpoint or settings.cluster):
        raise PuzzleError("--checkpoint and --cluster are for a count, or for a file of many puzzles")
    family = family_of(puzzle)
    warn_of_unknown_symmetry(puzzle, question)
    checkpoint = (
        Checkpoint.for_count(settings.checkpoint, puzzle, question, family.code)
        if settings.checkpoint
        else None
    )
    if checkpoint and settings.is_auto and (begun := checkpoint.method) and "source" not in begun:
        # What `auto` picks may change between releases; the count goes on as it began.
        settings = replace(
            settings, engine=begun["engine"], model=begun.get("model"), strategy=begun.get("strategy")
        )
    start = time.monotonic()
    try:
        choice = choose(puzzle, question, settings)
        reason = (
            None
            if settings.names_formulation
            else within(settings.limits, puzzle.obstacle, "looking for an obstacle")
        )
    except OutOfLimits as stop:
        return Result(status=stop.status, found=0)
    if reason:
        return refuted(puzzle, reason, question)
    settings = _less_time(settings, time.monotonic() - start)

    may_try = cold and settings.is_auto and not (settings.asks_for_parts or settings.watcher)
    if may_try and (quick_try := family.defaults.quick_try(puzzle, question)):
        meter = Meter(question.limit)
        strategy, meter.node_budget = quick_try
        result = run(puzzle, SearchChoice(family.strategies[strategy]), question, settings, meter=meter)
        if meter.nodes != meter.node_budget:
            return _emitted(result, emit)
        settings = _less_time(settings, result.seconds)
    if settings.asks_for_parts and not question.listing:
        _test_the_parts(puzzle, choice, question, settings)
    if not (checkpoint or settings.cluster):
        return run_or_take_turns(puzzle, choice, question, settings, emit)
    meter = Meter(question.limit)
    meter.cores, meter.snapshots = settings.cores, checkpoint.snapshots if checkpoint else None
    result = run(puzzle, choice, question, settings, emit, meter=meter, checkpoint=checkpoint)
    if checkpoint:
        checkpoint.snapshots.close(is_finished=result.status == "complete")
    return result


def run_or_take_turns(
    puzzle: Puzzle[Any],
    choice: Choice,
    question: Question,
    settings: Settings,
    emit: Emit | None = None,
    meter: Meter | None = None,
) -> Result:
    """Run the chosen method. Under `auto`, rivals may answer in its place. `meter` is for stopping it."""
    is_long_list = question.listing and (question.limit or math.inf) > _LONGEST_HELD_LIST
    is_open = settings.is_auto and not settings.watcher and not (is_long_list and puzzle.goal)
    if is_open and (rivals := family_of(puzzle).defaults.rivals(puzzle, question)):
        from puzzlelab.jobs.turns import take_turns

        # A long list is streamed, by the method that finds a first solution soonest.
        asked = Question(listing=True, limit=1) if is_long_list else question
        search = choice
        choice, result = take_turns(puzzle, search, rivals, asked, settings, meter)
        claims_all = result.status == "complete" or (result.status == "limit" and result.best is not None)
        if _stands_in(puzzle, search, choice) and (claims_all or (is_long_list and result.found)):
            from puzzlelab.jobs.stand_in import confirmed

            result = confirmed(puzzle, search, choice, result, settings.limits.less(result.seconds))
        if not is_long_list:
            return _emitted(result, emit)
        if result.status != "limit":
            return replace(result, distinct=0 if question.up_to_symmetry and result.count == 0 else None)
        settings = _less_time(settings, result.seconds)
    meter = meter or Meter(question.limit)
    meter.cores = settings.cores
    return run(puzzle, choice, question, settings, emit, meter=meter)


def _stands_in(puzzle: Puzzle[Any], search: Choice, other: Choice) -> bool:
    code = family_of(puzzle).code
    return bool(code and not code.is_builtin) and isinstance(search, SearchChoice) and other != search


def _test_the_parts(puzzle: Puzzle[Any], choice: Choice, question: Question, settings: Settings) -> None:
    """A count in parts takes a user's `parts` on trust, or their model where the search has none."""
    from puzzlelab.jobs.check.plans import runs_by_parts
    from puzzlelab.jobs.stand_in import cross_check

    family = family_of(puzzle)
    for by_parts, _ in runs_by_parts(puzzle, choice):
        cross_check(puzzle, choice, by_parts, settings.limits)
    name = family.defaults.strategy(puzzle, question) if settings.is_auto else None
    if name and _stands_in(puzzle, search := SearchChoice(family.strategies[name]), choice):
        cross_check(puzzle, search, choice, settings.limits)


def _emitted(result: Result, emit: Emit | None) -> Result:
    if emit is None:
        return result
    for text in result.solutions:
        emit(text)
    return replace(result, solutions=())


def _less_time(settings: Settings, spent: float) -> Settings:
    return replace(settings, limits=settings.limits.less(spent))


def warn_of_unknown_symmetry(puzzle: Puzzle[Any], question: Question) -> None:
    if question.up_to_symmetry and type(puzzle).symmetries is Puzzle.symmetries:
        advice = "" if puzzle.is_builtin() else "; give its class a method symmetries(self)"
        message = (
            f"the {puzzle.family} family does not know this puzzle's symmetry, so no classes are counted"
        )
        warnings.warn(message + advice, stacklevel=2)


def refuted(puzzle: Puzzle[Any], reason: str, question: Question) -> Result:
    has_classes = question.up_to_symmetry and type(puzzle).symmetries is not Puzzle.symmetries
    return Result(status="complete", found=0, distinct=0 if has_classes else None, reason=reason)

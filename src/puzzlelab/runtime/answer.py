"""Answering a question on one puzzle, by the method that the user named or that `auto` picks."""

import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from puzzlelab.core.discovery import family_of
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.core.symmetry import knows_symmetry
from puzzlelab.engines.choice import Choice, ModelChoice, SearchChoice
from puzzlelab.errors import OutOfLimits, PuzzleError
from puzzlelab.runtime.checkpoint import Checkpoint
from puzzlelab.runtime.choose import first_choice, is_long_list
from puzzlelab.runtime.cross_check import UNTESTED, confirmed, cross_check, listing_by_parts
from puzzlelab.runtime.jobs import within
from puzzlelab.runtime.portfolio import Race
from puzzlelab.runtime.run import run
from puzzlelab.runtime.settings import Settings

Emit = Callable[[str], None]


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
    if settings.checkpoint:
        begun = Checkpoint.for_count(settings.checkpoint, puzzle, question, family.code).method
        settings = replace(settings, checkpoint=settings.checkpoint.absolute())  # a worker has its own folder
        if settings.is_auto and begun and "source" not in begun:
            # What `auto` picks may change between releases; the count goes on as it began.
            settings = replace(
                settings, engine=begun["engine"], model=begun.get("model"), strategy=begun.get("strategy")
            )
        elif settings.is_auto and begun and begun["engine"] != "backtrack":
            settings = replace(settings, engine=begun["engine"])

    start = time.monotonic()
    try:
        choice = first_choice(puzzle, question, settings)
        may_refute = not settings.names_formulation and type(puzzle).obstacle is not Puzzle.obstacle
        reason = within(settings.limits, puzzle.obstacle, "looking for an obstacle") if may_refute else None
    except OutOfLimits as stop:
        return Result(status=stop.status, found=0)
    if reason:
        return refuted(puzzle, reason, question)
    settings = settings.less(time.monotonic() - start)

    may_try = cold and settings.is_auto and not (settings.asks_for_parts or settings.watcher)
    if may_try and (quick_try := family.quick_try(puzzle, question)):
        monitor = Monitor(question.limit)
        strategy, monitor.node_budget = quick_try
        result = run(puzzle, SearchChoice(family.strategies[strategy]), question, settings, monitor)
        if monitor.nodes != monitor.node_budget:
            return _emitted(result, emit)
        settings = settings.less(result.seconds)
    note = _test_the_parts(puzzle, choice, question, settings) if settings.asks_for_parts else None
    monitor = Monitor(question.limit)
    monitor.emit = emit
    if settings.checkpoint or settings.cluster:
        result = run(puzzle, choice, question, settings, monitor)
        return replace(result, note=note or result.note)
    return run_or_race(puzzle, choice, question, settings, monitor)


def run_or_race(
    puzzle: Puzzle[Any], choice: Choice, question: Question, settings: Settings, monitor: Monitor
) -> Result:
    """As `run`, but under `auto` another method may answer in the place of the chosen one."""
    is_long = is_long_list(question)
    is_open = settings.is_auto and not settings.watcher and not (is_long and puzzle.goal)
    if not (is_open and (others := family_of(puzzle).portfolio(puzzle, question))):
        return run(puzzle, choice, question, settings, monitor)

    # A long list is streamed, by the method that finds a first solution soonest.
    asked, start = Question(listing=True, limit=1) if is_long else question, time.monotonic()
    winner, result = Race(puzzle, asked, settings, monitor).winner(choice, others)
    # The checker vouches for each solution, but not for there being no more, or none better.
    claims_all = result.status == "complete" or (result.status == "limit" and (puzzle.goal or is_long))
    if claims_all and _stands_in(puzzle, choice, winner):
        result = confirmed(puzzle, choice, winner, result, settings.less(time.monotonic() - start).limits)
    if not is_long:
        return _emitted(result, monitor.emit)
    if result.status != "limit":
        return replace(result, distinct=0 if question.up_to_symmetry and result.count == 0 else None)
    listed = run(puzzle, winner, question, settings.less(time.monotonic() - start), monitor)
    return replace(listed, note=result.note)


def _stands_in(puzzle: Puzzle[Any], search: Choice, other: Choice) -> bool:
    return isinstance(search, SearchChoice) and other is not search and not family_of(puzzle).code.is_trusted


def _test_the_parts(
    puzzle: Puzzle[Any], choice: Choice, question: Question, settings: Settings
) -> str | None:
    """A count in parts relies on a file's `parts`, or on its model where the search has none."""
    family = family_of(puzzle)
    if question.listing or (isinstance(choice, SearchChoice) and choice.strategy.code.is_trusted):
        return None
    if by_parts := listing_by_parts(puzzle, choice):
        cross_check(puzzle, choice, by_parts, settings.limits)
    name = family.default_strategy(puzzle, question) if settings.is_auto else None
    if name and isinstance(choice, ModelChoice) and not family.code.is_trusted:
        is_tested = cross_check(puzzle, SearchChoice(family.strategies[name]), choice, settings.limits)
        return None if is_tested else UNTESTED
    return None


def _emitted(result: Result, emit: Emit | None) -> Result:
    if emit is None:
        return result
    for text in result.solutions:
        emit(text)
    return replace(result, solutions=())


def warn_of_unknown_symmetry(puzzle: Puzzle[Any], question: Question) -> None:
    if question.up_to_symmetry and not knows_symmetry(puzzle):
        message = (
            f"the {puzzle.family} family does not know this puzzle's symmetry, so no classes are counted"
        )
        warnings.warn(f"{message}; that takes a method symmetries(self)", stacklevel=2)


def refuted(puzzle: Puzzle[Any], reason: str, question: Question) -> Result:
    has_classes = question.up_to_symmetry and knows_symmetry(puzzle)
    return Result(status="complete", found=0, distinct=0 if has_classes else None, reason=reason)

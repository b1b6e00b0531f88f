"""Testing a method that is about to answer in place of a user's search.

A checker rejects what is illegal, but cannot see a solution that is lost. So the two methods first answer
smaller puzzles of the family, where the search is quick.
"""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any

from puzzlelab.core.errors import PuzzleError, Unsupported, WrongSolution
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.engines.choice import Choice
from puzzlelab.families import family_of
from puzzlelab.jobs.check.differences import differences
from puzzlelab.jobs.run import run
from puzzlelab.jobs.settings import Limits, Settings

_LISTING = Question(listing=True, limit=2000)
_MOST_PUZZLES = 40
_ENOUGH_PUZZLES = 4
_USUAL_SECONDS, _MOST_SECONDS = 0.5, 10.0
_SEARCH_SECONDS = 0.15
_LAST_SEARCH_SECONDS = 5.0


def cross_check(puzzle: Puzzle[Any], search: Choice, other: Choice, limits: Limits) -> bool:
    """Raise if the two differ on a smaller puzzle. False means that no solvable one could be compared."""
    start, agreed = time.monotonic(), 0
    allowed = min(_MOST_SECONDS, limits.seconds or _MOST_SECONDS)
    for smaller in islice(_smaller_puzzles(puzzle), _MOST_PUZZLES):
        spent = time.monotonic() - start
        if spent > (_USUAL_SECONDS if agreed >= _ENOUGH_PUZZLES else allowed):
            break
        agreed += _agree(smaller, search, other, replace(limits, seconds=max(allowed - spent, 1e-3)))
    return agreed > 0


def confirmed(puzzle: Puzzle[Any], search: Choice, other: Choice, answer: Result, limits: Limits) -> Result:
    """The other method's answer, once tested. With no smaller puzzle, the search tries this one again."""
    if cross_check(puzzle, search, other, limits):
        return answer
    seconds = min(_LAST_SEARCH_SECONDS, limits.seconds or _LAST_SEARCH_SECONDS)
    searched = _run(puzzle, search, Question(), replace(limits, seconds=seconds))
    _require_agreement(puzzle, searched, replace(answer, solutions=()))
    if searched.count is not None:
        return answer
    return replace(answer, note="this rests on the model alone: the search finished no puzzle to test it on")


def _agree(puzzle: Puzzle[Any], search: Choice, other: Choice, limits: Limits) -> bool:
    try:
        searched = _run(puzzle, search, _LISTING, replace(limits, seconds=_SEARCH_SECONDS))
        if searched.count is None:
            return False
        results = [_run(puzzle, other, _LISTING, limits)]
        if results[0].stats.get("has_cases"):  # it counts by another path than it lists
            results.append(_run(puzzle, other, Question(), limits))
    except WrongSolution as wrong:
        raise PuzzleError(f"on the smaller puzzle {puzzle.to_line()}, {wrong}") from None
    except PuzzleError:  # a file need not expect keys that were made smaller for it
        return False
    _require_agreement(puzzle, searched, *results)
    return bool(searched.count) and results[0].count is not None


def _run(puzzle: Puzzle[Any], choice: Choice, question: Question, limits: Limits) -> Result:
    result = run(puzzle, choice, question, Settings(limits=limits, jobs=1))
    if result.status == "interrupted":
        raise KeyboardInterrupt
    return result


def _require_agreement(puzzle: Puzzle[Any], *results: Result) -> None:
    if found := differences(results, None, {}):
        raise PuzzleError(
            f"the methods disagree on {puzzle.to_line()}, so there is no answer: {found[0]}; "
            "`check` on that puzzle shows more"
        )


def _smaller_puzzles(puzzle: Puzzle[Any]) -> Iterator[Puzzle[Any]]:
    """The family's generated cases, in turn with this puzzle made simpler step by step."""
    cases = family_of(puzzle).cases
    generated: Iterator[Puzzle[Any]] = iter(())
    with suppress(Unsupported):
        generated = cases.for_cross_check(Random(0), {})
    seen, pending = {puzzle.to_line()}, deque(islice(cases.simpler(puzzle), _MOST_PUZZLES))
    for _ in range(_MOST_PUZZLES):
        simpler = [pending.popleft()] if pending else []
        for each in [*simpler, *islice(generated, 1)]:
            if each.to_line() not in seen:
                seen.add(each.to_line())
                pending.extend(islice(cases.simpler(each), _MOST_PUZZLES))
                yield each

"""Testing a method that is about to answer in place of a user's search.

A checker rejects what is illegal, but cannot see a solution that is lost. So the two methods first answer
smaller puzzles of the family, where the search is quick.
"""

import math
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise, permutations
from random import Random
from typing import Any, cast

from puzzlelab.core.discovery import family_of
from puzzlelab.core.family import Strategy
from puzzlelab.core.method import FunctionSearch
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.engines.choice import Choice, ModelChoice, SearchChoice
from puzzlelab.errors import PuzzleError, Unsupported, WrongSolution
from puzzlelab.runtime.run import run
from puzzlelab.runtime.settings import Limits, Settings


def differences(runs: Sequence[Result], obstacle: str | None, published: Mapping[str, Any]) -> list[str]:
    """Where the runs contradict one another, the rules, or the published answer."""
    found: list[str] = []
    for result in runs:
        found += _own_faults(result, obstacle, published)
    for whole, other in permutations(runs, 2):
        if whole.status == "complete":
            found += _lacks(whole, other)
    return list(dict.fromkeys(found))


def _own_faults(result: Result, obstacle: str | None, published: Mapping[str, Any]) -> Iterator[str]:
    if len(set(result.solutions)) < len(result.solutions):
        ordered = sorted(result.solutions)
        repeated = next(text for text, following in pairwise(ordered) if text == following)
        yield f"{result.method} lists {repeated} twice"
    if obstacle and result.found:
        yield f"{result.method} finds a solution, though the rules say that {obstacle}"
    for field in ("count", "distinct", "best"):
        value = getattr(result, field)
        if value is not None and field in published and str(value) != str(published[field]):
            yield f"{result.method} gives {field} {value}, but the published value is {published[field]}"
    if (
        "solution" in published
        and result.count
        and result.solutions
        and published["solution"] not in result.solutions
    ):
        yield f"{result.method} lacks the published solution {published['solution']}"


def _name(result: Result) -> str:
    if result.stats.get("by_parts"):
        return f"{result.method} (by its parts)"
    is_weighed = result.stats.get("counted") and result.stats.get("has_cases")
    return result.method + (" (by its cases)" if is_weighed else "")


def _lacks(whole: Result, other: Result) -> Iterator[str]:
    """What `other` has seen that the finished run `whole` has not."""
    has_list = bool(whole.solutions) or not whole.found
    if has_list and (extra := set(other.solutions) - set(whole.solutions)):
        yield f"{_name(whole)} lacks {min(extra)}, which {other.method} has"
    elif other.found > whole.found:
        yield f"{_name(whole)} counts {whole.found}, but {_name(other)} finds {other.found}"
    if whole.best is not None and other.best is not None and whole.best < other.best:
        yield f"the optimum is {whole.best} by {whole.method}, but {other.best} by {other.method}"
    if whole.distinct is not None and other.distinct is not None and whole.distinct < other.distinct:
        yield f"{whole.method} counts {whole.distinct} classes, but {other.method} {other.distinct}"


# Trying two methods on smaller puzzles

UNTESTED = "this rests on the model alone: the search finished no puzzle to test it on"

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
    return replace(answer, note=UNTESTED) if isinstance(other, ModelChoice) else answer


def listing_by_parts(puzzle: Puzzle[Any], choice: Choice) -> Choice | None:
    """A search function that lists its `parts` one by one, to be held against the whole."""
    if isinstance(choice, SearchChoice) and not puzzle.goal:
        search = choice.strategy.load()
        if issubclass(search, FunctionSearch) and search.has_parts():
            return SearchChoice(replace(choice.strategy, load=partial(_by_parts, choice.strategy)))
    return None


def _by_parts(strategy: Strategy) -> Any:
    return cast(type[FunctionSearch], strategy.load()).by_parts()


def _agree(puzzle: Puzzle[Any], search: Choice, other: Choice, limits: Limits) -> bool:
    try:
        searched = _run(puzzle, search, _LISTING, limits, _SEARCH_SECONDS)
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


def _run(
    puzzle: Puzzle[Any], choice: Choice, question: Question, limits: Limits, work: float = math.inf
) -> Result:
    """`work` is a limit that compiling and a busy machine do not eat into."""

    def ration(monitor: Monitor) -> None:
        if monitor.worked > work or time.monotonic() > start + 8 * work:
            monitor.stop("timeout")

    start = time.monotonic()
    return run(
        puzzle, choice, question, Settings(limits=limits, jobs=1, on_progress=ration)
    ).unless_interrupted()


def _require_agreement(puzzle: Puzzle[Any], *results: Result) -> None:
    if found := differences(results, None, {}):
        raise PuzzleError(
            f"the methods disagree on {puzzle.to_line()}, so there is no answer: {found[0]}; "
            "`check` on that puzzle shows more"
        )


def _smaller_puzzles(puzzle: Puzzle[Any]) -> Iterator[Puzzle[Any]]:
    """The family's generated cases, in turn with this puzzle made simpler step by step."""
    family = family_of(puzzle)
    generated: Iterator[Puzzle[Any]] = iter(())
    with suppress(Unsupported):
        generated = family.cross_check_cases(Random(0), {})
    seen, pending = {puzzle.to_line()}, deque(islice(family.simpler(puzzle), _MOST_PUZZLES))
    for _ in range(_MOST_PUZZLES):
        simpler = [pending.popleft()] if pending else []
        for each in [*simpler, *islice(generated, 1)]:
            if each.to_line() not in seen:
                seen.add(each.to_line())
                pending.extend(islice(family.simpler(each), _MOST_PUZZLES))
                yield each

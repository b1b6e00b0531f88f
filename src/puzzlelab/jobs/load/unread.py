"""The one place that refuses a puzzle whose file shows a rule that was not read."""

import warnings
from dataclasses import replace
from typing import Any

from puzzlelab.core.entries import Entry
from puzzlelab.core.errors import PuzzleError
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question
from puzzlelab.jobs.settings import Limits, Settings


def judged(entry: Entry, limits: Limits) -> Entry:
    """The entry itself, or one with an error in place of its puzzle."""
    if not entry.unread or isinstance(entry.content, PuzzleError):
        return entry
    features = entry.content.features()
    unread = [sign for sign in entry.unread if features.isdisjoint(sign.supplied_by)]
    if not unread:
        return entry
    certain = [sign for sign in unread if not sign.may_be_harmless]
    cause = "; ".join(dict.fromkeys(sign.cause for sign in certain or unread))
    if not certain:
        stored = next((sign.solution for sign in unread if sign.solution), None)
        if not (doubt := _doubt(entry.content, stored, limits)):
            warnings.warn(
                f"{entry.place}: {cause}; the rules that were read leave one solution", stacklevel=2
            )
            return entry
        cause = f"{cause}; {doubt}"
    return replace(entry, content=PuzzleError(f"{cause}; --ignore-unread answers for what was read"))


def _doubt(puzzle: Puzzle[Any], stored: str | None, limits: Limits) -> str | None:
    """Why the rules that were read may not be all, or None if they settle the solution."""
    from puzzlelab.jobs.answer import answer

    result = answer(puzzle, Question(listing=True, limit=2), Settings(limits=limits), cold=True)
    if result.status == "interrupted":
        raise KeyboardInterrupt
    if result.count is None and result.found < 2:
        return f"the search for a single solution is unfinished ({result.status})"
    if result.found != 1:
        return f"the rules that were read leave {'several solutions' if result.found else 'no solution'}"
    (found,) = result.solutions
    if stored and (
        len(stored) != len(found) or any(a not in (".", b) for a, b in zip(stored, found, strict=True))
    ):
        return "the rules that were read lead to another solution than the stored one"
    return None

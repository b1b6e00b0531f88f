"""Results and numbers in words, the same on the command line and in a notebook."""

import re
from typing import Any

from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_STOPPED_BY = {
    "limit": "stopped at the limit",
    "timeout": "stopped by the time limit",
    "memory": "stopped by the memory limit",
    "interrupted": "interrupted",
}


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def verdict(puzzle: Puzzle[Any], question: Question, result: Result) -> str:
    """What is now known. A partial count always reads "at least"."""
    if result.count == 0:
        return "no solution" + (f": {result.reason}" if result.reason else "")
    if result.count is not None:
        text = (
            "the only solution" if question.shown and result.count == 1 else plural(result.count, "solution")
        )
    elif question.shown and result.status == "limit":
        text = "a solution" if result.found == 1 else "not unique: there is a second solution"
    elif result.found:
        text = f"at least {plural(result.found, 'solution')} ({_STOPPED_BY[result.status]})"
    else:
        text = f"no answer yet ({_STOPPED_BY[result.status]})"
    if result.distinct is not None:
        text += f", {result.distinct:,} up to {'rotation' if question.rotations_only else 'symmetry'}"
    if result.best is not None and puzzle.goal:
        text += f"; {'maximum' if puzzle.goal.maximise else 'minimum'} {puzzle.goal.unit}: {result.best:,}"
    if result.checked == "sample":
        text += "; only a sample of them was checked against the rules"
    return text + (f"; {result.note}" if result.note else "")


def summary(puzzle: Puzzle[Any], question: Question, result: Result) -> str:
    text = verdict(puzzle, question, result)
    if result.engine is None:
        return text
    nodes = f", {plural(result.nodes, 'node')}" if result.nodes else ""
    return f"{text}  [{result.method}, {result.seconds:.3f} s{nodes}]"


def printable(text: str) -> str:
    """Text from a user's file or program must not drive the terminal."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)

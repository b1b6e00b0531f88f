"""The ways a job can fail, and help for mistyped names."""

import difflib
from collections.abc import Iterable
from typing import Literal


class PuzzleError(ValueError):
    """Bad input or usage. The message names the place and the cause."""


class Unsupported(PuzzleError):
    """This method cannot take this puzzle or question; another may."""


class BrokenRule(ValueError):
    """A would-be solution is illegal. The message names the jump or cell, and the rule."""


class WrongSolution(PuzzleError):
    """A model or search offered something that the rules reject."""

    def __init__(self, solution: str, cause: str) -> None:
        super().__init__(solution, cause)
        self.solution = solution
        self.cause = cause

    def __str__(self) -> str:
        return f"the method wrongly allows {self.solution}: {self.cause}"


class OutOfLimits(PuzzleError):
    """A limit stopped work that has no partial result, such as running the top level of a user's file."""

    def __init__(self, status: Literal["timeout", "memory"], work: str) -> None:
        super().__init__(status, work)
        self.status = status
        self.work = work

    def __str__(self) -> str:
        return f"the {'time' if self.status == 'timeout' else 'memory'} limit was reached while {self.work}"


def excerpt(text: object, width: int = 60) -> str:
    """Quote a user's text for a message, escaped and cut to a readable length."""
    whole = str(text)
    return repr(whole if len(whole) <= width else whole[: width - 3] + "...")


def unknown(kind: str, name: str, known: Iterable[str]) -> PuzzleError:
    """The error for a name that is not among `known`, with the nearest right one."""
    by_lower_case = {option.lower(): option for option in known}
    message = f"unknown {kind} {excerpt(name)}"
    if near := difflib.get_close_matches(name[:100].lower(), by_lower_case, n=1):
        message += f"; did you mean {by_lower_case[near[0]]!r}?"
    elif 0 < len(by_lower_case) <= 40:
        message += f"; choose from {', '.join(by_lower_case.values())}"
    return PuzzleError(message)


class Crash(RuntimeError):
    """A solver or a user's code ended its worker process, as by an abort or a segmentation fault."""

"""Solutions as values: any nest of tuples, numbers and strings, with JSON for its default text."""

from __future__ import annotations

import json
import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from hashlib import blake2b
from numbers import Integral
from typing import Any, Protocol

from puzzlelab.core.code import fault_in
from puzzlelab.errors import BrokenRule, PuzzleError, WrongSolution, excerpt

_SOLUTION_BYTES, _ORIGIN_BYTES = 10, 5


class Rules(Protocol):
    """The part of `Puzzle` that is needed here."""

    def check(self, solution: Any, /) -> object: ...
    def format_solution(self, solution: Any, /) -> str: ...
    def parse_solution(self, text: str) -> Any: ...
    @classmethod
    def reads_own_text(cls) -> bool: ...


class SolutionText(str):
    """A text that remembers its solution, for a puzzle that can write its solutions but not read them."""

    solution: Hashable


class Origins:
    """Where each solution of a user's code came from. It outlives a part, and so shows one that is in two.

    It holds digests, which are the same in every process, and which a checkpoint keeps.
    """

    def __init__(self) -> None:
        self._known: dict[bytes, bytes] = {}
        self._new = bytearray()

    def is_repeat(self, solution: Hashable, origin: Hashable) -> bool:
        """Whether the solution has already come from somewhere else."""
        key, place = _digest(solution, _SOLUTION_BYTES), _digest(origin, _ORIGIN_BYTES)
        if key not in self._known:
            self._new += key + place
        return self._known.setdefault(key, place) != place

    def hand_over(self) -> bytes:
        """What has been met since the last call, for `take_over` in another process."""
        new, self._new = self._new, bytearray()
        return bytes(new)

    def take_over(self, met: bytes) -> None:
        for at in range(0, len(met), _SOLUTION_BYTES + _ORIGIN_BYTES):
            middle = at + _SOLUTION_BYTES
            place = met[middle : middle + _ORIGIN_BYTES]
            if self._known.setdefault(met[at:middle], place) != place:
                raise PuzzleError("a solution is in two parts of the count; `check` shows which")


def _digest(value: Hashable, size: int) -> bytes:
    return blake2b(repr(value).encode(), digest_size=size).digest()


def frozen(value: Any) -> Any:
    """The same value with tuples for lists, and plain numbers, so that equal solutions have equal texts."""
    if type(value) in (int, str):
        return value
    if isinstance(value, tuple | list | range):
        items = [item if type(item) is int else frozen(item) for item in value]
        return value._make(items) if hasattr(value, "_make") else tuple(items)
    if isinstance(value, Integral) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return frozen(value.tolist()) if hasattr(value, "tolist") else value


def to_json_text(solution: Hashable) -> str:
    return json.dumps(solution, separators=(",", ":"), ensure_ascii=False)


def from_json_text(text: str) -> Any:
    """None if the text is no attempt at a solution. Python's spelling is read too, and a row of numbers."""
    import ast

    if re.fullmatch(r"\s*-?[0-9]{1,18}(\s+-?[0-9]{1,18})+\s*", text):
        return tuple(map(int, text.split()))
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            hash(solution := frozen(read(text.strip())))
            return solution
    if text.lstrip().startswith(("[", "(")) and not any(map(str.isalpha, text)):
        raise BrokenRule("it is not well-formed JSON")
    return None


def text_of(puzzle: Rules, solution: Hashable) -> str:
    if puzzle.reads_own_text():
        return puzzle.format_solution(solution)
    text = SolutionText(puzzle.format_solution(solution))
    text.solution = solution
    return text


def solution_of(puzzle: Rules, text: str) -> Any:
    """The solution whose text a job has given."""
    if isinstance(text, SolutionText):
        return text.solution
    return frozen(puzzle.parse_solution(text))


def require_legal(puzzle: Rules, solution: Hashable) -> None:
    """Raise `BrokenRule` unless the checker accepts. A user's checker may also assert, or return False."""
    try:
        verdict = puzzle.check(solution)
    except AssertionError as failure:
        raise BrokenRule(str(failure) or "an assertion in check fails") from None
    if verdict is None:
        return
    # Reasons that are returned or yielded would be true, and so pass for approval.
    if isinstance(verdict, BaseException | Iterator | str | tuple | list | set | dict):
        raise fault_in(
            puzzle.check, f"check returns {excerpt(verdict)}; to reject a solution, raise BrokenRule"
        )
    if not verdict:
        raise BrokenRule("check returns False")


def standard_form(puzzle: Rules, offered: Any, source: str) -> Hashable:
    """A user's code may give lists, or pieces in any order, and so hide that two solutions are one."""
    solution = frozen(offered)
    try:
        text = puzzle.format_solution(solution)
        if not puzzle.reads_own_text():
            hash(solution)
    except (TypeError, ValueError):
        if is_plain(solution):
            raise  # the fault is in format_solution, and gets its line
        solution = None
    if solution is not None:
        if not puzzle.reads_own_text():
            return solution  # type: ignore[no-any-return]
        with suppress(BrokenRule):
            standard: Hashable = solution_of(puzzle, text)
            if standard is not None:
                return standard
        try:
            require_legal(puzzle, solution)  # the rules name the fault best
        except BrokenRule as cause:
            raise WrongSolution(text, str(cause)) from None
        if is_plain(solution):
            raise fault_in(
                puzzle.parse_solution,
                f"parse_solution does not read {excerpt(text)}, which format_solution writes",
            )
    raise PuzzleError(
        f"{source} {excerpt(repr(offered))}, which is no solution: one is made of tuples, numbers and strings"
    )


def is_plain(value: Any) -> bool:
    return all(map(is_plain, value)) if isinstance(value, tuple) else isinstance(value, int | float | str)

"""The part of a family that generates and shrinks puzzles."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from math import prod
from typing import TYPE_CHECKING, Any, Generic

from puzzlelab.core.errors import Unsupported
from puzzlelab.core.method import P

if TYPE_CHECKING:
    from random import Random


class Cases(Generic[P]):
    """Generated puzzles, for `verify` and `check`."""

    hard_count_engine: str = "auto"
    """The engine that counts the hard cases, if `auto` would go through their solutions one by one."""

    def for_solvers(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[P]:
        """Endless small puzzles that have these keys, of the kinds that break solvers, the simplest first."""
        raise Unsupported("this family generates no cases")

    def hard(self, random: Random, keys: Mapping[str, Any], prints: str) -> Mapping[str, Iterable[P]]:
        """For each kind of hardness, ever harder puzzles that we can answer in seconds.

        `prints` is `one`, `all` or `count`. `verify` adds the keys, and drops a puzzle that contradicts them.
        If there are none, it raises the keys that are numbers.
        """
        return {}

    def sizes(self, puzzle: P) -> Mapping[str, int]:
        """Measures of the puzzle, by which a report says what it has covered."""
        sizes = {}
        for key, value in puzzle.model_dump(mode="json").items():
            if type(value) is int:
                sizes[key] = value
            elif isinstance(value, str) and re.fullmatch(r"\d+(x\d+)+", value):
                sizes[f"{key} cells"] = prod(map(int, value.split("x")))
            elif isinstance(value, str | list | dict):
                sizes[f"length of {key}"] = len(value)
        return sizes

    def for_cross_check(self, random: Random, keys: Mapping[str, Any]) -> Iterator[P]:
        """Cases for our own methods, which may use variants that a user's solver need not know."""
        return self.for_solvers(random, keys, few_solutions=True)

    def simpler(self, puzzle: P) -> Iterator[P]:
        """Puzzles that are strictly smaller than this one, the boldest steps first."""
        return iter(())

    def remainder(self, puzzle: P, solution: Any, share: float, random: Random) -> P | None:
        """The puzzle that is left when all but about `share` of the solution is fixed, for `check` to sample.

        None means that the family cannot state such a puzzle.
        """
        return None

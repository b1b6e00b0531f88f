"""The tuned search for classic 9x9 sudoku: band bitboards, sixteen positions to a vector instruction.

`layout` says how a position is held, `deduce` plays a round, `moves` guesses, and `lockstep` drives them.
The word for each band and digit goes back to the solvers of zhouyundong_2012 and JCZSolve.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from puzzlelab.core.method import CompiledSearch
from puzzlelab.core.monitor import Monitor
from puzzlelab.families.sudoku.rules import Grid, Sudoku
from puzzlelab.families.sudoku.search.bands.deduce import LINE_BYTES
from puzzlelab.families.sudoku.search.bands.lockstep import WRITTEN, Searches, advance

_NO_LIMIT = 1 << 62
_LISTED_A_CALL = 256
_FEWEST_CLUES_TO_COUNT_WHOLE = 22
_PARTS_WANTED = 256
_TO_VALUES = bytes.maketrans(b"123456789", bytes(range(1, 10)))

Part = tuple[tuple[int, int], ...]
"""More clues, as (cell, digit)."""


def solve_lines(lines: bytes, limit: int, monitor: Monitor) -> tuple[Any, Any, Any]:
    """For a grid on each line: the solutions seen, the guesses made, and the first solutions as text."""
    searches = Searches.of(lines)
    solutions = np.frombuffer(bytearray(lines), np.uint8)
    while not advance(searches, limit, solutions, False):
        monitor.check()
    return searches.found, searches.guesses, solutions


class Bands(CompiledSearch[Sudoku, Grid]):
    """`nodes` counts guesses."""

    @classmethod
    def refusal(cls, puzzle: Sudoku) -> str | None:
        return None if puzzle.is_classic else "it is for classic 9x9 sudoku only"

    def solutions(self, best: int | None) -> Iterator[Grid]:
        text = np.zeros(_LISTED_A_CALL * LINE_BYTES, np.uint8)
        for searches in self._steps((), text, listing=True):
            values = text[: searches.progress[WRITTEN] * LINE_BYTES].tobytes().translate(_TO_VALUES)
            yield from (tuple(values[start : start + 81]) for start in range(0, len(values), LINE_BYTES))

    def count(self, best: int | None, part: Part | None) -> None:
        counted = 0
        for searches in self._steps(part or (), np.zeros(LINE_BYTES, np.uint8), listing=False):
            self.monitor.add(int(searches.found[0]) - counted)
            counted = int(searches.found[0])

    def parts(self, best: int | None) -> list[Any]:
        """Fill the tightest cells every way that clashes with nothing. Only sparse grids are worth it."""
        parts: list[Part] = [()]
        if len(self.puzzle.clues) >= _FEWEST_CLUES_TO_COUNT_WHOLE or self._has_few_solutions():
            return [None]
        blanks = [cell for cell in range(81) if cell not in self.puzzle.clues]
        for cell in sorted(blanks, key=lambda cell: len(self._digits_for(cell, ()))):
            parts = [(*part, (cell, digit)) for part in parts for digit in self._digits_for(cell, part)]
            if len(parts) >= _PARTS_WANTED:
                break
        return parts

    def _has_few_solutions(self) -> bool:
        found, _, _ = solve_lines(self._line(()), 10_000, self.monitor)
        return bool(found[0] < 10_000)

    def _digits_for(self, cell: int, part: Part) -> list[int]:
        def sees(other: int) -> bool:
            same_box = (cell // 27, cell % 9 // 3) == (other // 27, other % 9 // 3)
            return cell // 9 == other // 9 or cell % 9 == other % 9 or same_box

        taken = {digit for other, digit in (*self.puzzle.clues.items(), *part) if sees(other)}
        return [digit for digit in range(1, 10) if digit not in taken]

    def _line(self, part: Part) -> bytes:
        clues = self.puzzle.clues | dict(part)
        return bytes(ord("0") + clues.get(cell, 0) for cell in range(81)) + b"\n"

    def _steps(self, part: Part, text: Any, *, listing: bool) -> Iterator[Searches]:
        searches = Searches.of(self._line(part))
        limit = min(self.monitor.limit or _NO_LIMIT, _NO_LIMIT)
        nodes_before, done = self.monitor.nodes, False
        while not done:
            self.monitor.check()
            done = advance(searches, limit, text, listing)
            self.monitor.nodes = nodes_before + int(searches.guesses[0])
            yield searches

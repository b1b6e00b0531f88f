"""Every position that a game can reach, for `explore`. A jump takes a peg, so none is on two levels."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from puzzlelab.core.family import Level
from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import Unsupported
from puzzlelab.families.peg.rules import Peg
from puzzlelab.families.peg.search.plain import jump_table


def positions_by_level(puzzle: Peg, monitor: Monitor) -> Iterator[Level]:
    if puzzle.max_moves is not None:
        raise Unsupported("explore counts single jumps, so it does not take max_moves")
    kind: Any = np.uint64 if puzzle.holes <= 64 else int

    def bits(holes: Iterable[int]) -> Any:
        return kind(sum(1 << hole for hole in holes))

    level = np.array([bits(puzzle.start)], dtype=object if kind is int else kind)
    every_jump, pegs = jump_table(puzzle), len(puzzle.start)
    jumps = [jump for jump in every_jump if puzzle.first in (None, jump[::2])]
    while len(level):
        solved = (
            (level == bits(puzzle.finish)).sum() if puzzle.finish else len(level) * (pegs == puzzle.pegs_left)
        )
        yield Level(level, int(solved))  # type: ignore[arg-type]
        runs = [level[:0]]
        for jump in jumps:
            monitor.reserve(3 * sum(run.nbytes for run in runs))
            runs.append(level[level & bits(jump) == bits(jump[:2])] ^ bits(jump))
            if sum(map(len, runs)) > 3 * len(level):
                runs = [_merged(runs)]
        level, jumps, pegs = _merged(runs), every_jump, pegs - 1


def _merged(runs: list[Any]) -> Any:
    """A jump adds a constant, so each run is in order already, which a stable sort exploits."""
    both = np.concatenate(runs)
    both.sort(kind="stable")
    return both[np.append(both[1:] != both[:-1], True)] if len(both) else both

"""What a cubes model imports."""

from collections.abc import Iterator
from itertools import count

from puzzlelab.families.cubes import Cubes

__all__ = ["Cubes", "pairs_within", "stage_range"]


def stage_range(stage: int) -> range:
    """The values of X for this stage. The stages cover 1, 2, 3, ... in order, so the first feasible one
    holds the least X."""
    return range(4096 * 4 ** (stage - 1) if stage else 1, 4096 * 4**stage)


def pairs_within(puzzle: Cubes, values: range) -> Iterator[tuple[int, int, int]]:
    """Every (X, A, B) with A > B > 0 and X among `values`."""
    for a in count(2):
        # In this order X rises, and each A starts higher than the one before.
        for rank, b in enumerate(range(1, a) if puzzle.sums else range(a - 1, 0, -1)):
            x = a**3 + b**3 if puzzle.sums else a**3 - b**3
            if x >= values.stop and rank == 0:
                return
            if x >= values.stop:
                break
            if x >= values.start:
                yield x, a, b

"""A beam search for one game: from each level, only the most promising positions go on.

It proves nothing, but it finds games on boards where a complete search would be lost for days.
A whole level is one NumPy operation, and a position is a row of pegs, so any size of board will do.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.families.peg.notation import Game
from puzzlelab.families.peg.search.problem import Problem
from puzzlelab.kernels.kernel import Array

_FIRST_WIDTH = 64
_MOST_CELLS = 1 << 22
"""The most positions times jumps in a level, which keeps each step short enough to stop."""


class _Level(NamedTuple):
    """Each array has an entry for each position."""

    hashes: Array
    costs: Array
    moves: Array
    landed: Array


class Beam:
    """A position costs more the longer its outline is, and the farther its pegs are from the finish."""

    def __init__(self, problem: Problem, monitor: Monitor) -> None:
        self.problem, self.monitor = problem, monitor

    def attempts(self, limit: int) -> Iterator[Game | None]:
        """Look for a game of up to `limit` moves. Each attempt is wider, and weighs the holes afresh."""
        return (self._attempt(number, limit) for number in count())

    def _attempt(self, number: int, limit: int) -> Game | None:
        problem, random = self.problem, np.random.default_rng(number)
        width = min(_FIRST_WIDTH << number // 2, _MOST_CELLS // len(problem.jumps))
        sources, overs, targets = np.array(problem.jumps).T
        effects, finishes = problem.effects(), problem.as_pegs(problem.finishes)
        hash_changes = effects @ random.integers(1 << 60, size=problem.holes)
        own_costs, peg_costs = self._jump_costs(effects, self._hole_costs(finishes, random, number))

        pegs, history = problem.as_pegs(problem.starts), []
        first = (0, 0, len(problem.opening), problem.opening[0][1] if problem.opening else -1)
        level = _Level._make(np.array([value]) for value in first)
        for _ in range(problem.length):
            self.monitor.check()
            parents, jumps = np.nonzero(pegs[:, sources] & pegs[:, overs] & ~pegs[:, targets])
            self.monitor.nodes += len(jumps)
            children = _Level(
                level.hashes[parents] - hash_changes[jumps],
                level.costs[parents] + own_costs[jumps] + (pegs @ peg_costs)[parents, jumps],
                level.moves[parents] + (level.landed[parents] != sources[jumps]),
                targets[jumps],
            )
            kept = _cheapest(children, width, limit)
            level, parents, jumps = _Level._make(each[kept] for each in children), parents[kept], jumps[kept]
            pegs = pegs[parents] - effects[jumps]
            history.append((parents, jumps))
        arrived = np.flatnonzero((pegs <= finishes.max(axis=0)).all(axis=1))
        return self._traced(history, arrived[0]) if len(arrived) else None

    def _traced(self, history: list[tuple[Array, Array]], index: int) -> Game:
        backwards = []
        for parents, jumps in reversed(history):
            backwards.append(self.problem.jumps[jumps[index]][::2])
            index = parents[index]
        return (*self.problem.opening, *reversed(backwards))

    def _hole_costs(self, finishes: Array, random: np.random.Generator, attempt: int) -> Array:
        """Whole numbers, so that every machine finds the same game."""
        remoteness = finishes @ self._distances.sum(axis=1)
        finish = finishes[random.integers(len(finishes)) if attempt % 3 == 2 else remoteness.argmin()]
        far = self._distances[finish > 0].min(axis=0)
        pull = random.integers(2, 8) * far**2 // max(1, far.max())
        return pull + random.integers(4, size=len(far)) - 10 * finish * (finish.sum() > 1)

    def _jump_costs(self, effects: Array, hole_costs: Array) -> tuple[Array, Array]:
        """What each jump adds to the cost: a part of its own, and a part for each peg on the board."""
        neighbours = (self._distances == 1).astype(np.float32)
        outline = 5 * (np.diag(neighbours.sum(axis=0)) - neighbours)  # a quadratic form in the pegs
        changes = effects @ outline
        return (changes * effects).sum(axis=1) - effects @ hole_costs, -2 * changes.T

    @cached_property
    def _distances(self) -> Array:
        holes = self.problem.holes
        distances = np.where(np.eye(holes), 0, holes)
        for source, over, _ in self.problem.jumps:
            distances[source, over] = distances[over, source] = 1
        for hole in range(holes):
            self.monitor.check()
            np.minimum(distances, distances[:, hole, None] + distances[hole], out=distances)
        return distances


def _cheapest(level: _Level, width: int, limit: int) -> Array:
    """The indices of the cheapest positions, each by its fewest moves."""
    order = np.lexsort((level.moves, level.costs))
    order = order[level.moves[order] <= limit][: 4 * width]
    _, firsts = np.unique(level.hashes[order], return_index=True)
    return order[np.sort(firsts)[:width]]

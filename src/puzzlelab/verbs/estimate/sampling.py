"""Two ways to sample a count: random paths down a tree, and levels that are thinned out."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from random import Random
from statistics import fmean
from typing import Any

import numpy as np
from pysat.solvers import Solver

from puzzlelab.kernels.levels import Level
from puzzlelab.kernels.state_table import LIMB_BITS, rows_in_use, table_of
from puzzlelab.verbs.estimate.figures import Figure, Trial

# Knuth's estimator (Estimating the efficiency of backtrack programs, 1975), on a model's clauses.
#
# A random path that reaches a solution stands for the product of the numbers of branches along it.

_MET = 1 << 32
"""Added to the size of a clause that has a true literal."""


def descents(method: Any, best: int | None, random: Random) -> Iterator[int]:
    """Endless weights whose mean is the number of solutions. `method` is a model on the SAT engine."""
    formula, decisions = method.built(best)
    variables, guard = np.array(decisions.variables, np.int64), formula.pool.top + 1
    is_decision = set(decisions.variables)
    # A clause of decisions, such as "this cell has some digit", gives branches of like size.
    choices = [clause for clause in formula.clauses if len(clause) > 1 and is_decision.issuperset(clause)]
    members = np.array([variable for clause in choices for variable in clause], np.int64)
    starts = np.cumsum([0, *map(len, choices)])[:-1]

    with Solver(name="minisat22") as solver:
        # Guarded by an assumption, unit clauses show up among the propagated literals.
        solver.append_formula([*clause, -guard] if len(clause) < 2 else clause for clause in formula.clauses)

        def descend() -> int:
            path, weight = [guard], 1
            while True:
                method.monitor.check()
                is_consistent, implied = solver.propagate(path)
                if not is_consistent:
                    return 0
                literals, value = np.array([*path, *implied], np.int64), np.zeros(guard + 1, np.int8)
                value[abs(literals)] = np.sign(literals)
                if (undecided := variables[value[variables] == 0]).size == 0:
                    return weight if solver.solve(path) else 0
                branches = [int(undecided[0]), -int(undecided[0])]
                if choices:
                    sizes = np.add.reduceat((value[members] == 0) + (value[members] > 0) * _MET, starts)
                    if 0 < sizes[shortest := int(sizes.argmin())] < _MET:
                        branches = [variable for variable in choices[shortest] if not value[variable]]
                # Branch k makes the kth literal true and the earlier ones false, so no solution is in two.
                chosen = random.randrange(len(branches))
                path += [*(-literal for literal in branches[:chosen]), branches[chosen]]
                weight *= len(branches)

        while True:
            yield descend()


# Estimates for a level-by-level count.
#
# A level is thinned out by priority sampling: a state whose count is below a threshold survives with the
# chance count / threshold, and then has the threshold for its count. So every expected count stays as it was.


class ThinnedTrial(Trial):
    def __init__(self, states: int, seed: int) -> None:
        super().__init__()
        self._states, self._random = states, np.random.default_rng(seed)

    def after_level(self, level: Level, seconds: float) -> Level:
        super().after_level(level, seconds)
        if level.size <= self._states:
            return level
        rows, first = rows_in_use(level.table, level.key_words), level.key_words + level.cost_words
        limbs = rows.shape[1] - first
        # In units of the top limb, so that no count is too large for a float.
        counts = rows[:, first:] @ 2.0 ** (LIMB_BITS * np.arange(1.0 - limbs, 1))
        priorities = counts / (1 - self._random.random(len(counts)))
        unit = 1 << LIMB_BITS * (limbs - 1)
        least = math.ceil(Fraction(np.partition(priorities, -self._states - 1)[-self._states - 1]) * unit)
        threshold = least / unit
        rows, counts = rows[priorities > threshold], counts[priorities > threshold]
        limbs = max(limbs, -(-least.bit_length() // LIMB_BITS))
        rows = np.pad(rows, ((0, 0), (0, first + limbs - rows.shape[1])))
        rows[counts < threshold, first:] = [
            least >> LIMB_BITS * at & (1 << LIMB_BITS) - 1 for at in range(limbs)
        ]
        return Level(table_of(rows, level.key_words, self), len(rows), level.key_words, level.cost_words)


def projected_seconds(seen: Sequence[float], steps: int) -> Figure | None:
    """Levels grow ever more slowly and then stay level. This carries on the trend of those that were seen."""
    span, left = len(seen) // 4, steps - len(seen)
    if span < 2 or left <= 0:
        return None
    early, middle, late = (fmean(seen[len(seen) - n * span :][:span]) + 1e-9 for n in (3, 2, 1))
    growth = max(0.0, math.log(late / middle) / span)
    slowing = max((math.log(middle / early) / span - growth) / span, growth / left)
    cost, total = max(late, min(seen[-1], late * math.exp(growth * span / 2))), sum(seen)
    low = total + left * late / 2
    for _ in range(left):
        growth = max(0.0, growth - slowing)
        cost = min(cost * math.exp(growth), 1e200)
        total += cost
    return Figure(total, min(low, total), 3 * total if total < 10 * low else None)

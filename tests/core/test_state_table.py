"""The state table, level-by-level counting and the depth-first driver, away from any puzzle."""

from math import comb

import numpy as np
import pytest

from puzzlelab.core.monitor import Monitor, Stopped
from puzzlelab.core.symmetry import automorphisms
from puzzlelab.kernels.depth_first import Walk
from puzzlelab.kernels.kernel import kernel
from puzzlelab.kernels.levels import Level
from puzzlelab.kernels.state_table import accumulate, count_of, rows_in_use, table_of, total_of
from puzzlelab.modelling import Unsupported


@kernel
def pascal(batch, table, row, following, room, shared):
    """Key k leads to k and to k + 1, so the counts are a row of Pascal's triangle."""
    added, overflow = 0, False
    while row < len(table) and added + len(batch) <= room:
        for step in range(2 if table[row, 0] else 0):
            batch[step, 0] = table[row, 0] + step
            is_new, is_full = accumulate(following, batch, step, 1, 0, table, row, shared)
            added += is_new
            overflow |= is_full
        row += 1
    return row, added, 0, overflow


@pytest.mark.parametrize("cores", [1, 3])
def test_tables_grow_and_counts_widen(cores, monkeypatch):
    monkeypatch.setattr("puzzlelab.kernels.levels.ROWS_A_THREAD", 20)
    monitor = Monitor()
    monitor.cores = cores
    level = Level(table_of(np.array([[1, 1]]), 1, monitor), 1, 1)
    for _ in range(200):
        level = level.following(pascal, 0.1, (2, 1), monitor)
    rows = rows_in_use(level.table, 1)
    assert {row[0] - 1: count_of(row[1:]) for row in rows} == {k: comb(200, k) for k in range(201)}
    assert (level.size, total_of(rows[:, 1:])) == (201, 2**200)


class Upwards(Walk):
    """Finds the numbers below 10, up to three in a call."""

    @property
    def is_done(self):
        return self.nodes == 10

    def advance(self, wanted):
        found = min(wanted, 3, 10 - self.nodes)
        self.nodes += found
        return found

    def just_found(self, number):
        return range(self.nodes - number, self.nodes)


def test_the_driver_lists_counts_and_stops():
    assert list(Upwards().listed(Monitor())) == list(range(10))
    Upwards().count_into(whole := Monitor(), weight=2)
    assert (whole.found, whole.nodes, whole.status) == (20, 10, None)
    with pytest.raises(Stopped):
        Upwards().count_into(limited := Monitor(limit=4))
    assert (limited.found, limited.nodes, limited.status) == (4, 4, "limit")


def test_automorphisms_keep_colours_and_middles():
    cross = [(0, 1, 2), (3, 1, 4)]
    assert len(set(automorphisms("aaaaaaa", cross, 1000))) == 8  # the two points on no line stay
    assert sorted(automorphisms("baaaa", cross, 1000)) == [(0, 1, 2, 3, 4), (0, 1, 2, 4, 3)]
    with pytest.raises(Unsupported):
        list(automorphisms("aaaaa", cross, 3))

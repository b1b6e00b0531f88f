"""Counting level by level from both ends, until they meet in the middle.

A *level* is a table of the positions after some number of jumps. Each end keeps only its latest.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.families.peg.search.lookup import (
    SAMPLE_SIZE,
    Lookup,
    Pagodas,
    images_of,
    learn,
    matches,
    slack_of,
)
from puzzlelab.families.peg.search.problem import WORD, Image, Problem, moved, symmetry_group
from puzzlelab.io.snapshots import Snapshot, name_of
from puzzlelab.kernels.bits import lowest_bit, popcount
from puzzlelab.kernels.kernel import Array, helper, kernel
from puzzlelab.kernels.lanes import every_wide_lane, least_lane, load, negative_lanes, prefetch, zero_lanes
from puzzlelab.kernels.levels import ROWS_A_THREAD, Level
from puzzlelab.kernels.state_table import LIMB_BITS, accumulate, evenly_sampled, find_row, home_row, new_table

# The kernels of `levels`.
#
# A row of a level holds the least image of a position, and the number of ways to reach any of its images.

BATCH = 256
_ROWS_A_CALL = 1 << 17
_CHILD, _PARENT = 0, 1
_FILTER_SCRAMBLE = 0x2545F4914F6CDD1D

# The join multiplies counts in pieces, and returns before a sum of their products could pass 63 bits.
PIECE_BITS = 20
PIECES_A_LIMB = LIMB_BITS // PIECE_BITS
_MATCHES_A_CALL = 1 << 12


@helper
def _fill_batch(
    level: Array, row: int, end: int, lookup: Lookup, reverse: bool, target: Array, batch: Array
) -> tuple[int, int]:
    """List the children of the rows from `row` on, and have their rows of `target` fetched meanwhile.

    With `reverse`, pegs and empty holes are exchanged, which is how the other end sees a position.
    """
    size = 0
    while row < end and size < BATCH:
        if level[row, 0]:
            images, slack = images_of(lookup, level, row), slack_of(lookup, level, row)
            if reverse:
                for byte in range(len(lookup.images) >> 8):
                    images ^= load(lookup.images, 256 * byte + 255)
            for word in range(lookup.playable.shape[1]):
                playable = matches(lookup.playable, word, level, row)
                while playable:
                    jump = WORD * word + lowest_bit(playable)
                    playable &= playable - 1
                    child = least_lane(images ^ load(lookup.jump_images, jump))
                    kept = not negative_lanes(slack + load(lookup.jump_slack, jump))
                    prefetch(target, kept * home_row(target, child) * target.shape[1])
                    batch[size, _CHILD], batch[size, _PARENT] = child, row
                    size += kept  # with no branch: which children are lost is too hard to predict
        row += 1
    return row, size


@kernel
def push(
    lookup: Lookup, batch: Array, level: Array, row: int, following: Array, room: int, shared: bool
) -> tuple[int, int, int, bool]:
    """A `levels.Push`: add some rows' counts to their children."""
    end = min(len(level), row + _ROWS_A_CALL)
    added = jumps = 0
    overflow = False
    while row < end and added + len(batch) <= room:
        row, size = _fill_batch(level, row, end, lookup, False, following, batch)
        jumps += size
        for index in range(size):
            is_new, is_full = accumulate(following, batch, index, 1, 0, level, batch[index, _PARENT], shared)
            added += is_new
            overflow |= is_full
    return row, added, jumps, overflow


@helper
def _piece(level: Array, row: int, piece: int) -> int:
    limb = int(level[row, 1 + piece // PIECES_A_LIMB])
    return limb >> piece % PIECES_A_LIMB * PIECE_BITS & (1 << PIECE_BITS) - 1


@helper
def _filter_bits(position: int) -> int:
    mixed = position * _FILTER_SCRAMBLE
    return 1 << (mixed >> 58 & 63) | 1 << (mixed >> 52 & 63)


@kernel
def fill_filter(level: Array, bloom: Array) -> None:
    """A Bloom filter of the level's positions: two bits for each, in one word. It fits a cache far longer."""
    for row in range(len(level)):
        bloom[home_row(bloom, level[row, 0]), 0] |= _filter_bits(level[row, 0])


@helper
def _filtered(batch: Array, size: int, bloom: Array, other: Array) -> int:
    """Keep the children that may be in `other`, with no branch, and have their rows fetched."""
    kept = 0
    for index in range(size):
        child, bits = batch[index, _CHILD], _filter_bits(batch[index, _CHILD])
        passes = bloom[home_row(bloom, child), 0] & bits == bits
        batch[kept, _CHILD], batch[kept, _PARENT] = child, batch[index, _PARENT]
        prefetch(other, passes * home_row(other, child) * other.shape[1])
        kept += passes
    return kept


@kernel
def join(
    level: Array, row: int, lookup: Lookup, other: Array, bloom: Array, order: int, sums: Array, batch: Array
) -> tuple[int, int]:
    """Add to `sums` the games that cross from some rows to `other`, each `order` times over.

    A row of `other` stands for `order / fixing` positions, where `fixing` symmetries leave each one as it is.
    """
    end = min(len(level), row + _ROWS_A_CALL)
    matched = jumps = 0
    while row < end and matched < _MATCHES_A_CALL:
        row, size = _fill_batch(level, row, end, lookup, True, bloom, batch)
        jumps += size
        for index in range(_filtered(batch, size, bloom, other)):
            place, known = find_row(other, batch, index, 1)
            if known:
                matched += 1
                differences = images_of(lookup, batch, index) ^ every_wide_lane(batch[index, _CHILD])
                fixing = popcount(zero_lanes(differences) & (1 << order) - 1)
                for i in range(PIECES_A_LIMB * (level.shape[1] - 1)):
                    piece = fixing * _piece(level, batch[index, _PARENT], i)
                    for j in range(PIECES_A_LIMB * (other.shape[1] - 1) if piece else 0):
                        sums[i + j] += piece * _piece(other, place, j)
    return row, jumps


@kernel
def seed(starts: Array, lookup: Lookup, level: Array) -> None:
    for index in range(len(starts)):
        starts[index, 0] = least_lane(images_of(lookup, starts, index))
        place, _ = find_row(level, starts, index, 1)
        level[place, 0] = starts[index, 0]
        level[place, 1] += 1


# The two ends

FIRST_PAGODAS_AT = 8_000
"""The size of level from which pagoda functions repay the cost of learning them."""

_GROWTH_BETWEEN_PAGODAS = 8


@dataclass
class _End:
    """One end of the search."""

    problem: Problem
    group: list[Image]
    lookup: Lookup
    monitor: Monitor
    level: Level
    depth: int = 0
    growth: float = 4.0
    learnt: Pagodas | None = None
    learnt_at: int = 0

    @classmethod
    def at_start(cls, problem: Problem, group: list[Image], lookup: Lookup, monitor: Monitor) -> "_End":
        level = new_table(2 * len(problem.starts), 2, monitor)
        seed(problem.as_words(problem.starts), lookup, level)
        return cls(problem, group, lookup, monitor, Level(level, len(problem.starts), 1))

    def advance(self) -> None:
        self._learn()
        before = self.level.size
        self.level = self.level.following(
            partial(push, self.lookup), self.growth, self._batch_shape, self.monitor
        )
        self.growth, self.depth = self.level.size / max(before, 1), self.depth + 1

    def games_to(self, other: "_End") -> int:
        """The games that are one jump from this level to the other."""
        bloom = new_table(other.level.size // 6 + 1, 1, self.monitor)
        fill_filter(other.level.table, bloom)
        threads = max(1, min(self.monitor.cores, self.level.size // ROWS_A_THREAD))
        with ThreadPoolExecutor(threads) as pool:
            shares = pool.map(
                partial(self._joined, other.level.table, bloom), np.array_split(self.level.table, threads)
            )
            return sum(shares) // len(self.group)

    def _joined(self, others: Array, bloom: Array, table: Array) -> int:
        batch, total, row = np.empty(self._batch_shape, np.int64), 0, 0
        while row < len(table):
            sums = np.zeros(PIECES_A_LIMB * (table.shape[1] + others.shape[1]), np.int64)
            row, jumps = join(table, row, self.lookup, others, bloom, len(self.group), sums, batch)
            total += sum(part << PIECE_BITS * place for place, part in enumerate(sums.tolist()))
            self.monitor.nodes += jumps
            self.monitor.check()
        return total

    def _learn(self) -> None:
        level = self.level
        if level.size >= max(FIRST_PAGODAS_AT, _GROWTH_BETWEEN_PAGODAS * self.learnt_at, 1):
            sample = self.problem.unpack(evenly_sampled(level.table, level.size, SAMPLE_SIZE))
            self.learnt = learn(self.problem, self.group, sample, self.learnt, self.monitor)
            self.lookup, self.learnt_at = self.lookup.with_pagodas(self.problem, self.learnt), level.size

    @property
    def _batch_shape(self) -> tuple[int, int]:
        return BATCH + len(self.problem.jumps), 2


def count_by_levels(problem: Problem, monitor: Monitor) -> int:
    """The number of games, on a board of one word and with no limit on moves."""
    if not problem.finishes or not problem.length:
        return int(problem.starts[0] in problem.finishes)
    # Only one end needs to be symmetric, and it is called the finish.
    choices = [(symmetry_group(each), each) for each in (problem, problem.backwards())]
    group, problem = max(choices, key=lambda choice: len(choice[0]))
    return _meet([problem], group, monitor)[0]


def count_from_each(problem: Problem, monitor: Monitor) -> list[int]:
    """The number of games from each of the starts. They share the half that begins at the finish."""
    if not problem.finishes or not problem.length:
        return [int(start in problem.finishes) for start in problem.starts]
    group = symmetry_group(problem)
    least = [min(moved(start, image) for image in group) for start in problem.starts]
    different = sorted(set(least))
    counts = _meet([replace(problem, starts=(start,)) for start in different], group, monitor)
    return [counts[different.index(start)] for start in least]


def _meet(problems: Sequence[Problem], group: list[Image], monitor: Monitor) -> list[int]:
    """The counts of problems that differ only in their starts."""
    problem = problems[0]
    lookup = Lookup.of(problem).with_symmetry(problem, group).with_pagodas(problem, None)
    images = {moved(problem.full ^ s, image) for each in problems for s in each.starts for image in group}
    undoing = replace(problem.backwards(), finishes=tuple(sorted(images)))
    *aheads, behind = (_End.at_start(each, group, lookup, monitor) for each in (*problems, undoing))
    name = name_of("levels 1", problems, group) if monitor.snapshots else ""
    _resume(name, [*aheads, behind], monitor)

    # In a game such as the central one, the finish is the start reversed, and both ends are the same search.
    mirrored = len(problems) == 1 and set(problem.starts) == set(undoing.starts)
    while aheads[0].depth + behind.depth + 1 < problem.length:
        size_ahead = sum(end.level.size for end in aheads)
        if not (size_ahead and behind.level.size):
            return [0] * len(problems)
        if mirrored and behind.depth < aheads[0].depth:
            behind = replace(aheads[0])
            continue
        for end in aheads if mirrored or size_ahead <= behind.level.size else [behind]:
            end.advance()
        _offer(name, [*aheads, behind], monitor)
    pairs = [sorted([ahead, behind], key=lambda end: end.level.size) for ahead in aheads]
    return [smaller.games_to(larger) for smaller, larger in pairs]


def _offer(name: str, ends: Sequence[_End], monitor: Monitor) -> None:
    if monitor.snapshots:
        notes = {"ends": [[end.level.size, end.depth, end.growth] for end in ends]}
        monitor.snapshots.offer(name, Snapshot(notes, [end.level.table for end in ends]))


def _resume(name: str, ends: Sequence[_End], monitor: Monitor) -> None:
    if monitor.snapshots and (saved := monitor.snapshots.latest(name)):
        for end, table, (size, depth, growth) in zip(ends, saved.arrays, saved.notes["ends"], strict=True):
            end.level, end.depth, end.growth = Level(table, size, 1), depth, growth

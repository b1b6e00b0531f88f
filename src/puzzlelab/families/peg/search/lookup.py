"""All that a search asks of a position: its jumps, its images, its pagoda weights and its full regions.

They are looked up a byte at a time, so that no board needs a grid.
Each table has 256 rows for each byte of a position. The answer is the AND, XOR or sum of a row a byte.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.families.peg.search.problem import WORD, Image, Problem
from puzzlelab.kernels.bits import lowest_bit
from puzzlelab.kernels.kernel import Array, helper, kernel
from puzzlelab.kernels.lanes import BYTE_LANES, WIDE_LANES, Lanes, aligned_zeros, load

# Pagoda functions, learnt from positions that a search has met.
#
# A pagoda function weighs the holes so that no jump raises the total weight of the pegs. A position that
# weighs less than every finish is lost. Linear programming proposes the weights, and whole numbers check
# them: a rounding error can lose a function, but never a solution.

SAMPLE_SIZE = 2_000

_MOST_PROGRAMS = 200
_MOST_CELLS = 40_000  # holes times jumps; beyond this the programs cost more than they save
_MOST_SLACK = 127  # a signed byte
_SCALES = np.arange(1, 25)
_TOLERANCE = 1e-7


class Pagodas(NamedTuple):
    weights: Array
    """A row for each function."""
    floors: Array
    """For each function, the weight of the lightest finish."""

    @classmethod
    def of(cls, weights: Array, finishes: Array) -> "Pagodas":
        return cls(weights, (weights @ finishes.T).min(axis=1))

    def refute(self, pegs: Array) -> Array:
        """Which positions are lost."""
        totals = np.einsum("fh,ph->fp", self.weights.astype(np.int16), pegs.astype(np.int16))
        return (totals < self.floors[:, None]).any(axis=0)


def learn(
    problem: Problem, group: Sequence[Image], sample: Array, known: Pagodas | None, monitor: Monitor
) -> Pagodas:
    """Add to the known functions, up to 64 in all, those that refute most of the sampled positions."""
    finishes = problem.as_pegs(problem.finishes).astype(np.int64)
    chosen = known.weights if known else np.zeros((0, problem.holes), np.int64)
    if problem.holes * len(problem.jumps) > _MOST_CELLS:
        return Pagodas.of(chosen, finishes)
    effects = problem.effects().astype(np.int64)
    tableau = _tableau(effects, finishes)
    sample = sample[~Pagodas.of(chosen, finishes).refute(sample)]

    candidates: list[tuple[Array, Array]] = []
    refuted = np.zeros(len(sample), np.bool_)
    for index in range(min(len(sample), _MOST_PROGRAMS)):
        monitor.check()
        _separate(solved := tableau.copy(), sample[index])
        weights = _whole(solved[-1, : sample.shape[1]] - 1)
        if weights is None or weights @ sample[index] >= (finishes @ weights).min():
            continue
        # A search sees one image of each position, so a function is only of use with all its images.
        images = Pagodas.of(np.array(sorted({tuple(weights[list(image)]) for image in group})), finishes)
        slack = images.weights.clip(0).sum(axis=1) - images.floors
        if (effects @ images.weights.T >= 0).all() and slack.max() <= _MOST_SLACK:
            candidates.append((images.weights, images.refute(sample)))

    while candidates := [each for each in candidates if len(chosen) + len(each[0]) <= BYTE_LANES]:
        weights, lost = max(candidates, key=lambda each: (each[1] & ~refuted).sum() / len(each[0]))
        if not (lost & ~refuted).any():
            break
        chosen, refuted = np.vstack([chosen, weights]), refuted | lost
    return Pagodas.of(chosen, finishes)


def _whole(weights: Array) -> Array | None:
    """The least multiple of the weights that is whole, if there is a small one."""
    multiples = np.outer(_SCALES, weights)
    whole = np.abs(multiples - multiples.round()).max(axis=1) < 1e-4
    return multiples[whole.argmax()].round().astype(np.int64) if whole.any() else None


def _tableau(effects: Array, finishes: Array) -> Array:
    """Write a position as a mean of finishes, plus jumps in any amounts, plus as small an error as can be.

    Rows: the holes, the sum of the finishes' shares, and the reduced costs. Columns: the errors upward,
    which are the first basis, the errors downward, the jumps, the finishes, and the right-hand side.
    """
    errors = np.eye(effects.shape[1] + 1)
    jumps = np.pad(effects.T, ((0, 1), (0, 0)))
    ends = np.pad(finishes.T, ((0, 1), (0, 0)), constant_values=1)
    body = np.hstack([errors, -errors, jumps, ends, errors[:, -1:]])
    costs = np.arange(body.shape[1]) < 2 * len(errors)
    return np.ascontiguousarray(np.vstack([body, costs - body.sum(axis=0)]))


@kernel
def _separate(tableau: Array, pegs: Array) -> None:
    """Run the simplex method. If an error remains, the last row gives a pagoda that refutes `pegs`."""
    costs, side = tableau.shape[0] - 1, tableau.shape[1] - 1
    for hole in range(len(pegs)):
        tableau[hole, side] = pegs[hole] + 1e-5 * (1 + hole * 0.618 % 1)  # uneven, so that ties cannot cycle
    for _ in range(10 * costs):
        entering, leaving, least = 0, -1, np.inf
        for column in range(side):
            if tableau[costs, column] < tableau[costs, entering]:
                entering = column
        for row in range(costs):
            if tableau[row, entering] > _TOLERANCE and tableau[row, side] / tableau[row, entering] < least:
                leaving, least = row, tableau[row, side] / tableau[row, entering]
        if tableau[costs, entering] > -_TOLERANCE or leaving < 0:
            break
        pivot = tableau[leaving, entering]
        for row in range(costs + 1):
            factor = tableau[row, entering] / pivot
            if row != leaving and abs(factor) > _TOLERANCE:
                for column in range(side + 1):
                    tableau[row, column] -= factor * tableau[leaving, column]
        for column in range(side + 1):
            tableau[leaving, column] /= pivot


# The tables

_NO_WORDS = np.zeros((0, WIDE_LANES), np.int64)
_NO_BYTES = np.zeros((0, BYTE_LANES), np.int8)


class Lookup(NamedTuple):
    playable: Array
    """A bit for each jump that this byte allows."""
    images: Array = _NO_WORDS
    """This byte's pegs under each symmetry. Spare lanes repeat the identity."""
    jump_images: Array = _NO_WORDS
    """For each jump, the bits that it flips in each image."""
    slack: Array = _NO_BYTES
    """This byte's share of how far the position outweighs the finish, for each pagoda function."""
    jump_slack: Array = _NO_BYTES
    """For each jump, the change in the slack."""

    @classmethod
    def of(cls, problem: Problem) -> "Lookup":
        return cls(matching(problem.effects()))

    def with_symmetry(self, problem: Problem, group: Sequence[Image]) -> "Lookup":
        """For boards of one word."""
        bits = 1 << np.array([*group, *[group[0]] * (WIDE_LANES - len(group))], np.int64).T
        return self._replace(images=_sums_by_byte(bits), jump_images=_aligned(abs(problem.effects()) @ bits))

    def with_pagodas(self, problem: Problem, pagodas: Pagodas | None) -> "Lookup":
        weights = np.zeros((problem.holes, BYTE_LANES), np.int8)
        floors = np.zeros(BYTE_LANES, np.int8)
        if pagodas:
            weights[:, : len(pagodas.floors)], floors[: len(pagodas.floors)] = (
                pagodas.weights.T,
                pagodas.floors,
            )
        slack = _sums_by_byte(weights)
        slack[:256] -= floors  # bytes may wrap on the way, but a slack of 0 or more comes out right
        return self._replace(slack=slack, jump_slack=_aligned(-problem.effects() @ weights))


def matching(patterns: Array) -> Array:
    """A table with a bit for each pattern: a row of 1 where it needs a peg, and -1 for an empty hole."""
    table = np.zeros((256 * -(-patterns.shape[1] // 8), max(1, -(-len(patterns) // WORD))), np.int64)
    _mark_matches(patterns, table)
    return table


@kernel
def _mark_matches(patterns: Array, table: Array) -> None:
    for pattern in range(len(patterns)):
        word, bit = pattern // WORD, 1 << pattern % WORD
        for row in range(len(table)):
            table[row, word] |= bit
        for hole in range(patterns.shape[1]):
            if patterns[pattern, hole]:
                for byte in range(256):
                    if (byte >> hole % 8 & 1) != (patterns[pattern, hole] > 0):
                        table[hole // 8 * 256 + byte, word] &= ~bit


def _sums_by_byte(by_hole: Array) -> Array:
    lanes = by_hole.shape[1]
    by_bit = np.pad(by_hole, ((0, -len(by_hole) % 8), (0, 0))).reshape(-1, 8, 1, lanes)
    sums = np.zeros_like(by_bit[:, 0])
    for bit in range(8):
        sums = np.concatenate([sums, sums + by_bit[:, bit]], axis=1)
    return _aligned(sums.reshape(-1, lanes))


def _aligned(table: Array) -> Array:
    """A copy in which each row is one cache line."""
    copy = aligned_zeros(table.shape, table.dtype)
    copy[:] = table
    return copy


@helper
def _row(positions: Array, index: int, byte: int) -> int:
    return 256 * byte + (int(positions[index, byte >> 3]) >> 8 * (byte & 7) & 255)


@helper
def matches(table: Array, word: int, positions: Array, index: int) -> int:
    """One word of the bits for the patterns that `positions[index]` matches."""
    bits = -1
    for byte in range(len(table) >> 8):
        bits &= table[_row(positions, index, byte), word]
    return bits


@helper
def images_of(lookup: Lookup, positions: Array, index: int) -> Lanes:
    images = load(lookup.images, _row(positions, index, 0))
    for byte in range(1, len(lookup.images) >> 8):
        images ^= load(lookup.images, _row(positions, index, byte))
    return images


@helper
def slack_of(lookup: Lookup, positions: Array, index: int) -> Lanes:
    slack = load(lookup.slack, _row(positions, index, 0))
    for byte in range(1, len(lookup.slack) >> 8):
        slack += load(lookup.slack, _row(positions, index, byte))
    return slack


# Merson regions, which bound the moves that remain.
#
# A region is a set of holes such that every line whose middle is in it has an end in it too. While it is
# full, no jump from outside can take one of its pegs. So each full region needs a move that starts there,
# and regions that share no hole need different moves.

_LARGEST = 7
_MOST = WORD - 1


class Regions(NamedTuple):
    full: Array = np.zeros((0, 1), np.int64)
    """A byte table with a bit for each region that is full."""
    apart: Array = np.zeros(0, np.int64)
    """For each region, a bit for each that shares no hole with it."""
    without: Array = np.zeros(0, np.int64)
    """For each hole, a bit for each region that it is not in."""

    @classmethod
    def of(cls, problem: Problem) -> "Regions":
        regions = _smallest_regions(problem)
        patterns = np.array(
            [[hole in region for hole in range(problem.holes)] for region in regions], np.int8
        )
        apart = [sum(a.isdisjoint(b) << bit for bit, b in enumerate(regions)) for a in regions]
        without = [
            sum((hole not in a) << bit for bit, a in enumerate(regions)) for hole in range(problem.holes)
        ]
        return cls(matching(patterns), np.array(apart), np.array(without)) if regions else cls()


@helper
def moves_forced(regions: Regions, positions: Array, index: int, moving: int) -> int:
    """The size of a greedy choice of full regions that share no hole.

    `moving` is the hole of a peg in the middle of its move, or -1. That move can open only its own region.
    """
    full, moves = matches(regions.full, 0, positions, index) if len(regions.apart) else 0, 0
    if full and moving >= 0:
        full &= regions.without[moving]
    while full:
        full &= regions.apart[lowest_bit(full)]
        moves += 1
    return moves


def _smallest_regions(problem: Problem) -> list[frozenset[int]]:
    """Regions with no smaller one inside, leaving out any that is full in a finish."""
    lines_over: list[list[tuple[int, int]]] = [[] for _ in range(problem.holes)]
    for source, over, target in problem.jumps:
        lines_over[over].append((source, target))
    found: list[frozenset[int]] = []

    def completions(holes: frozenset[int], size: int) -> Iterator[frozenset[int]]:
        if any(region <= holes for region in found):
            return
        crossing = next((ends for hole in holes for ends in lines_over[hole] if holes.isdisjoint(ends)), None)
        if crossing and len(holes) < size:
            for end in crossing:
                yield from completions(holes | {end}, size)
        elif not crossing and not any(all(f >> hole & 1 for hole in holes) for f in problem.finishes):
            yield holes

    for size in range(1, _LARGEST + 1):
        for hole in range(problem.holes):
            for region in completions(frozenset([hole]), size):
                found.append(region)
                if len(found) == _MOST:
                    return found
    return found

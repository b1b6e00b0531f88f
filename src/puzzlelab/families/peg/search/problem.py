"""A puzzle as the tuned searches see it. A *position* is an integer with a bit for each peg."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice
from math import comb
from typing import Self

import numpy as np

from puzzlelab.core.symmetry import automorphisms
from puzzlelab.errors import Unsupported
from puzzlelab.families.peg.notation import Game, Jump
from puzzlelab.families.peg.rules import Peg
from puzzlelab.families.peg.search.plain import Triple
from puzzlelab.kernels.kernel import Array
from puzzlelab.kernels.lanes import WIDE_LANES

WORD = 64
_MOST_FINISHES = 10_000


@dataclass(frozen=True)
class Problem:
    """Get from one of the starts to one of the finishes, in `length` jumps."""

    holes: int
    jumps: list[Triple]
    starts: tuple[int, ...]
    finishes: tuple[int, ...]
    length: int
    opening: Game = ()
    """The puzzle's first jump, if it names one. It has been played already."""
    ends_anywhere: bool = False
    """Whether the finishes are too many to list. Then any pegs will do, and the one finish is every hole."""

    @classmethod
    def of(cls, puzzle: Peg, jumps: list[Triple]) -> Self:
        """The puzzle with only these jumps allowed. It has one start, and no finish that is out of reach."""
        start = position_of(puzzle.start)
        opening = [jump for jump in jumps if jump[::2] == puzzle.first]
        start ^= position_of(opening[0]) if opening else 0
        length = puzzle.length - len(opening)
        problem = cls(puzzle.holes, jumps, (start,), (), length, tuple(jump[::2] for jump in opening))
        if length < 0 or (puzzle.first and not opening) or start.bit_count() < puzzle.pegs_left:
            return problem
        if not puzzle.finish and comb(puzzle.holes, puzzle.pegs_left) > _MOST_FINISHES:
            return replace(problem, finishes=(problem.full,), ends_anywhere=True)
        finishes = [puzzle.finish] if puzzle.finish else combinations(range(puzzle.holes), puzzle.pegs_left)
        return replace(problem, finishes=_in_class(start, list(map(position_of, finishes)), jumps))

    @property
    def full(self) -> int:
        return (1 << self.holes) - 1

    @cached_property
    def jump_between(self) -> dict[Jump, Triple]:
        return {(jump[0], jump[2]): jump for jump in self.jumps}

    def backwards(self) -> Self:
        """With pegs and empty holes exchanged, undoing a jump is playing it: the same games, reversed."""
        starts, finishes = (tuple(self.full ^ p for p in side) for side in (self.finishes, self.starts))
        return replace(self, starts=starts, finishes=finishes)

    def effects(self) -> Array:
        """A row for each jump: 1 where it takes a peg away, and -1 where it puts one."""
        effects = np.zeros((len(self.jumps), self.holes), np.int8)
        holes = np.array(self.jumps, np.int64).reshape(-1, 3)
        effects[np.arange(len(holes))[:, None], holes] = (1, 1, -1)
        return effects

    def as_words(self, positions: Iterable[int]) -> Array:
        """A row of 64-bit words for each position."""
        words = -(-self.holes // WORD)
        packed = bytearray().join(position.to_bytes(8 * words, "little") for position in positions)
        return np.frombuffer(packed, "<i8").reshape(-1, words)

    def as_pegs(self, positions: Iterable[int]) -> Array:
        """A row of 0 and 1 for each position."""
        return self.unpack(self.as_words(positions))

    def unpack(self, words: Array) -> Array:
        octets = np.ascontiguousarray(words, "<i8").view(np.uint8)
        return np.unpackbits(octets, axis=1, count=self.holes, bitorder="little").view(np.int8)


def position_of(holes: Iterable[int]) -> int:
    return sum(1 << hole for hole in holes)


def _in_class(start: int, finishes: list[int], jumps: list[Triple]) -> tuple[int, ...]:
    """The finishes that differ from the start by a sum of jumps, mod 2."""
    by_top_bit: dict[int, int] = {}

    def reduced(vector: int) -> int:
        while vector.bit_length() in by_top_bit:
            vector ^= by_top_bit[vector.bit_length()]
        return vector

    for flips in {1 << source | 1 << over | 1 << target for source, over, target in jumps}:
        if rest := reduced(flips):
            by_top_bit[rest.bit_length()] = rest
    return tuple(finish for finish in finishes if not reduced(start ^ finish))


Image = tuple[int, ...]
"""The hole that each hole goes to."""

_MOST_TRIALS = 50_000
_MOST_CANDIDATES = 48


def identity(problem: Problem) -> Image:
    return tuple(range(problem.holes))


def symmetry_group(problem: Problem) -> list[Image]:
    """A group of at most 8 relabellings that keep the jumps and the finishes, the identity first.

    Any group will do, so the hunt is cut short where there are very many. The starts need not be kept:
    positions that are images of one another have the same future, however they were reached.
    """
    group = {identity(problem)}
    for image in _relabellings(problem):
        larger = group | {image}
        while len(larger) <= WIDE_LANES:
            products = {tuple(a[hole] for hole in b) for a in larger for b in larger}
            if products == larger:
                group = larger
                break
            larger = products
    return sorted(group)


def moved(position: int, image: Image) -> int:
    return sum(1 << place for hole, place in enumerate(image) if position >> hole & 1)


def _relabellings(problem: Problem) -> Iterator[Image]:
    jumps, finishes = set(problem.jumps), set(problem.finishes)
    may_end_on = [any(finish >> hole & 1 for finish in finishes) for hole in range(problem.holes)]
    with suppress(Unsupported):
        for image in islice(automorphisms(may_end_on, jumps, _MOST_TRIALS), _MOST_CANDIDATES):
            keeps_jumps = all((image[a], image[b], image[c]) in jumps for a, b, c in jumps)
            if keeps_jumps and {moved(finish, image) for finish in finishes} == finishes:
                yield image

"""Chains: assume that a candidate is right or wrong, and follow what that forces. See `chain_kernel`."""

from bisect import bisect_left
from functools import lru_cache
from itertools import pairwise

import numpy as np

from puzzlelab.families.sudoku.explaining.board import (
    Candidate,
    CandidateGrid,
    Marks,
    Step,
    candidate_text,
    denial_text,
    members,
)
from puzzlelab.families.sudoku.explaining.techniques import chain_kernel as kernel
from puzzlelab.families.sudoku.explaining.techniques.chain_kernel import (
    CASES,
    CELLS,
    DYNAMIC,
    HOUSES,
    NO_PROOF,
    PATTERNS,
)
from puzzlelab.families.sudoku.notation import symbol
from puzzlelab.kernels.kernel import Array

_LENGTH_RUNGS = [(4 + 2 * (rung % 2)) << rung // 2 for rung in range(40)]
"""4, 6, 8, 12, 16, 24 and so on. Each that a chain's length, less its two ends, exceeds adds a tenth."""

# A name, the rating of the shortest, and what they may use.
_ALTERNATING_CHAIN = ("alternating chain", 7.0, CELLS | HOUSES)
_FORCING_CHAINS = (
    ("Nishio chain", 7.5, HOUSES | DYNAMIC),
    ("forcing chains", 8.0, CELLS | HOUSES | CASES),
    ("dynamic chain", 8.5, CELLS | HOUSES | CASES | DYNAMIC),
    ("dynamic chain with patterns", 9.0, CELLS | HOUSES | CASES | DYNAMIC | PATTERNS),
)


def alternating_chain(marks: Marks) -> Step | None:
    """One line of inferences, each of which needs only the one before."""
    net = _Net(marks)
    mixed = net.shortest_proof(*_ALTERNATING_CHAIN)
    if mixed is None:
        return None  # the others are special cases of it
    steps = [mixed, net.shortest_loop("alternating loop", 7.0, CELLS | HOUSES)]
    steps += [net.shortest_proof("X-chain", 6.6, HOUSES), net.shortest_loop("X-cycle", 6.5, HOUSES)]
    steps += [net.shortest_loop("XY-cycle", 6.5, CELLS)]
    return min(filter(None, steps), key=lambda step: round(step.rating, 1))


def forcing_chain(marks: Marks) -> Step | None:
    net = _Net(marks)
    return next(filter(None, (net.shortest_proof(*kind) for kind in _FORCING_CHAINS)), None)


def all_chains(highest: float, marks: Marks) -> Step | None:
    """In one step, what all chains of the strongest kind that is rated no higher than this can strike."""
    name, base_rating, allowed = max(
        (kind for kind in (_ALTERNATING_CHAIN, *_FORCING_CHAINS[1:]) if kind[1] < highest),
        key=lambda kind: kind[1],
    )
    longest = 2 + _LENGTH_RUNGS[round(10 * (highest - base_rating))]
    removed = _Net(marks).refuted(allowed, longest)
    return Step(name, highest, "each has a chain of its own", removed=removed) if removed else None


def _length_rating(length: int) -> float:
    return bisect_left(_LENGTH_RUNGS, length - 2) / 10


class _Net:
    """The candidates that are left, and their links."""

    def __init__(self, marks: Marks) -> None:
        self._board, self._monitor = marks.board, marks.monitor
        self._candidates = [
            (c, digit) for c, digits in enumerate(marks.candidates) for digit in members(digits)
        ]
        count = len(self._candidates)
        if count > 1000:
            self._monitor.reserve(16 * count**2)
        cells, digits = np.array(self._candidates).T.copy()
        sees, in_house = _geometry(marks.board)
        are_rivals = sees[cells][:, cells] & (digits[:, None] == digits) | (cells[:, None] == cells)
        np.fill_diagonal(are_rivals, False)
        candidates, rivals = np.nonzero(are_rivals)

        # A unit's key is its cell, or a number past the cells for a house and a digit.
        houses, housed = np.nonzero(in_house[:, cells])
        keys = np.concatenate([cells, len(sees) + houses * self._board.size + digits[housed] - 1])
        holders = np.concatenate([np.arange(count), housed])
        self._unit_keys, units = np.unique(keys, return_inverse=True)
        self._links = kernel.Links(
            digits,
            np.ascontiguousarray(are_rivals),
            *_lists(candidates, rivals, count),
            *_lists(units, holders, len(self._unit_keys)),
            *_lists(holders, units, count),
            cell_units=marks.blanks.bit_count(),
        )
        self._trail = kernel.Trail(
            facts=np.zeros(2 * count, np.int64),
            grounds=np.zeros((2 * count, count // 32 + 1), np.int64),
            struck=np.zeros(count, np.uint8),
            left=np.zeros(len(self._unit_keys), np.int64),
        )
        self._lengths = np.zeros((2 * count, 2 * count), np.int16)
        self._proofs = np.zeros((2 * count, 3), np.int64)
        self._surveyed = 0

    def shortest_proof(self, name: str, base_rating: float, allowed: int) -> Step | None:
        self._survey(allowed)
        fact = int(self._proofs[:, 0].argmin())
        length, kind, number = self._proofs[fact].tolist()
        if length == NO_PROOF:
            return None
        if kind == kernel.REVERSAL:
            reason = self._story(fact ^ 1, fact)
        elif kind == kernel.CONTRADICTION:
            reason = self._story(fact ^ 1, 2 * number, 2 * number + 1) + ", which cannot all be"
        elif kind == kernel.EITHER_WAY:
            reason = f"{self._story(2 * number + 1, fact)}; {self._story(2 * number, fact)}"
        else:
            start, end = self._links.members_start[number : number + 2]
            cases = [self._story(2 * case + 1, fact) for case in self._links.members[start:end].tolist()]
            reason = f"take each {self._unit_name(number)}: {'; '.join(cases)}"
        rating, candidate = base_rating + _length_rating(length), self._candidates[fact >> 1]
        return (
            Step(name, rating, reason, candidate)
            if fact & 1
            else Step(name, rating, reason, None, (candidate,))
        )

    def refuted(self, allowed: int, longest: int) -> tuple[Candidate, ...]:
        self._survey(allowed)
        proved = self._proofs[:, 0] <= longest
        wrong = proved[::2] | self._links.are_rivals[proved[1::2]].any(axis=0)
        return tuple(self._candidates[index] for index in np.flatnonzero(wrong))

    def shortest_loop(self, name: str, base_rating: float, allowed: int) -> Step | None:
        """Round a loop each fact implies all the others, so one of each two neighbouring rivals is right."""
        self._survey(allowed)
        length, one, other = kernel.shortest_loop(self._links, self._lengths)
        if length == NO_PROOF:
            return None
        loop = [fact >> 1 for fact in self._grounds(2 * one, 2 * other + 1)]
        are_rivals, digits = self._links.are_rivals, self._links.digits
        removed: set[Candidate] = set()
        for right, wrong in list(pairwise([*loop, one]))[1::2]:
            if digits[right] == digits[wrong]:
                removed.update(
                    self._candidates[c] for c in np.flatnonzero(are_rivals[right] & are_rivals[wrong])
                )
        reason = f"{self._story(2 * one, 2 * other + 1)}, and round again; either all of that holds or none"
        return Step(name, base_rating + _length_rating(length), reason, removed=tuple(sorted(removed)))

    def _survey(self, allowed: int) -> None:
        if self._surveyed != allowed:
            kernel.survey(self._links, self._trail, self._lengths, allowed, self._proofs, self._monitor.flag)
            self._monitor.check()
            self._surveyed = allowed

    def _grounds(self, assumption: int, *conclusions: int) -> list[int]:
        """The facts that lead from the assumption to the conclusions, in order."""
        lengths = self._lengths[assumption]
        kernel.follow(self._links, self._trail, lengths, assumption, self._surveyed)
        words = np.bitwise_or.reduce(self._trail.grounds[list(conclusions)]).tolist()
        facts = self._trail.facts[: np.count_nonzero(lengths)].tolist()
        return [fact for fact in facts if words[fact >> 6] >> (fact & 63) & 1]

    def _story(self, assumption: int, *conclusions: int) -> str:
        first, *rest = map(self._fact_text, self._grounds(assumption, *conclusions))
        return f"if {first} then {', '.join(rest) or first}"

    def _fact_text(self, fact: int) -> str:
        return (candidate_text if fact & 1 else denial_text)(self._candidates[fact >> 1], self._board.size)

    def _unit_name(self, unit: int) -> str:
        board, key = self._board, int(self._unit_keys[unit])
        if key < board.size**2:
            return f"candidate of {board.name(key)}"
        house, digit = divmod(key - board.size**2, board.size)
        return f"place for {symbol(digit + 1)} in {board.houses[house].name}"


@lru_cache(maxsize=2)
def _geometry(board: CandidateGrid) -> tuple[Array, Array]:
    """Tables of which cells are peers, and of which cells each house has."""

    def table(masks: list[int]) -> Array:
        rows = np.zeros((len(masks), board.size**2), np.bool_)
        for row, mask in zip(rows, masks, strict=True):
            row[list(members(mask))] = True
        return rows

    return table(board.peers), table([house.mask for house in board.houses])


def _lists(owners: Array, items: Array, count: int) -> tuple[Array, Array]:
    """The items of each owner in turn, and where each owner's start."""
    order = np.argsort(owners, kind="stable")
    return np.searchsorted(owners[order], np.arange(count + 1)), items[order]

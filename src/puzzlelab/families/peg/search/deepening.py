"""Depth first over a jump table, raising the limit on moves until a solution appears. Nothing is remembered.

`deepening` scans the holes for pegs to move. `linked` walks a doubly linked list of the pegs instead.
Both keep their stack in arrays, so the kernel can return with a game, or for a look at the clock, and go on.
"""

from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np

from puzzlelab.core.method import CompiledSearch
from puzzlelab.core.monitor import Monitor
from puzzlelab.families.peg.notation import Game, moves_of
from puzzlelab.families.peg.rules import Peg
from puzzlelab.families.peg.search.plain import jump_table, move_limit
from puzzlelab.kernels.kernel import Array, helper, kernel

_JUMPS_A_CALL = 200_000
_PARTS_WANTED = 256
_LONGEST_IN_ONE_PART = 14
_SOURCE, _OVER, _TARGET = range(3)


class _State(NamedTuple):
    jumps: Array
    first_jump: Array
    """The jumps from hole h are rows `first_jump[h]` up to `first_jump[h + 1]`."""
    is_end: Array
    """Whether the game may end with a peg in this hole."""
    pegs: Array
    after: Array
    before: Array
    """With `after`, a ring through the pegs, whose head is one past the last hole."""
    played: Array
    """At each depth, the jump last tried, or -1."""
    moves: Array
    landed: Array
    was_before: Array
    """At each depth, where in the ring the peg that was taken belongs."""


@helper
def _next_peg(state: _State, hole: int, linked: bool) -> int:
    """The next hole with a peg. The head stands both before the first and after the last."""
    if linked:
        return int(state.after[hole])
    head = len(state.pegs)
    hole = 0 if hole == head else hole + 1
    while hole < head and not state.pegs[hole]:
        hole += 1
    return hole


@helper
def _next_jump(state: _State, jump: int, linked: bool) -> int:
    """The playable jump that follows this one, or -1."""
    head = len(state.pegs)
    hole = head if jump < 0 else state.jumps[jump, _SOURCE]
    jump, end = jump + 1, 0 if jump < 0 else state.first_jump[hole + 1]
    while True:
        while jump < end:
            if state.pegs[state.jumps[jump, _OVER]] and not state.pegs[state.jumps[jump, _TARGET]]:
                return jump
            jump += 1
        hole = _next_peg(state, hole, linked)
        if hole == head:
            return -1
        jump, end = state.first_jump[hole], state.first_jump[hole + 1]


@helper
def _replace_link(state: _State, old: int, new: int) -> None:
    before, after = state.before[old], state.after[old]
    state.before[new], state.after[new] = before, after
    state.after[before] = state.before[after] = new


@helper
def _play(state: _State, jump: int, depth: int, linked: bool) -> None:
    source, over, target = state.jumps[jump, _SOURCE], state.jumps[jump, _OVER], state.jumps[jump, _TARGET]
    state.pegs[source], state.pegs[over], state.pegs[target] = 0, 0, 1
    if linked:
        before, after = state.before[over], state.after[over]
        state.after[before], state.before[after] = after, before
        state.was_before[depth] = before
        _replace_link(state, source, target)


@helper
def _undo(state: _State, jump: int, depth: int, linked: bool) -> None:
    source, over, target = state.jumps[jump, _SOURCE], state.jumps[jump, _OVER], state.jumps[jump, _TARGET]
    state.pegs[source], state.pegs[over], state.pegs[target] = 1, 1, 0
    if linked:
        _replace_link(state, target, source)
        before = state.was_before[depth]
        state.before[over], state.after[over] = before, state.after[before]
        state.before[state.after[before]] = over
        state.after[before] = over


@helper
def _search(state: _State, depth: int, limit: int, wanted: int, linked: bool) -> tuple[int, int, int]:
    """Go on from `depth` until `wanted` games are found. Returns the depth, the games and the jumps made."""
    found = made = 0
    while depth >= 0 and found < wanted and made < _JUMPS_A_CALL:
        jump = state.played[depth]
        if jump >= 0:
            _undo(state, jump, depth, linked)
        while True:
            jump = _next_jump(state, jump, linked)
            moves = state.moves[depth] + (jump >= 0 and state.jumps[jump, _SOURCE] != state.landed[depth])
            if jump < 0 or moves <= limit:
                break
        state.played[depth] = jump
        if jump < 0:
            depth -= 1
            continue
        made += 1
        _play(state, jump, depth, linked)
        if depth + 1 < len(state.played):
            depth += 1
            state.moves[depth], state.landed[depth] = moves, state.jumps[jump, _TARGET]
        else:
            hole = _next_peg(state, len(state.pegs), linked)
            while hole < len(state.pegs) and state.is_end[hole]:
                hole = _next_peg(state, hole, linked)
            found += hole == len(state.pegs)
    return depth, found, made


@kernel
def _scanning(state: _State, depth: int, limit: int, wanted: int) -> tuple[int, int, int]:
    return _search(state, depth, limit, wanted, False)


@kernel
def _linking(state: _State, depth: int, limit: int, wanted: int) -> tuple[int, int, int]:
    return _search(state, depth, limit, wanted, True)


class Deepening(CompiledSearch[Peg, Game]):
    advance: ClassVar[Any] = staticmethod(_scanning)

    def __init__(self, puzzle: Peg, monitor: Monitor) -> None:
        super().__init__(puzzle, monitor)
        self._jumps = jump_table(puzzle)
        self._opening: Game = (puzzle.first,) if puzzle.first else ()

    def optimum(self) -> int | None:
        for limit in range(move_limit(self.puzzle, None) + 1):
            if next(self.solutions(limit), None) is not None:
                return limit
        return None

    def solutions(self, best: int | None) -> Iterator[Game]:
        for found, played in self._rounds(self._opening, best, wanted=1):
            if found:
                yield (*self._opening, *(self._jumps[jump][::2] for jump in played))

    def parts(self, best: int | None) -> list[Any]:
        """The ways to begin a game."""
        if self.puzzle.length <= _LONGEST_IN_ONE_PART:
            return [None]
        openings = [self._opening]
        while 0 < len(openings) < _PARTS_WANTED and len(openings[0]) < _LONGEST_IN_ONE_PART:
            openings = [
                (*opening, (source, target))
                for opening in openings
                for pegs in [self._pegs_after(opening)]
                for source, over, target in self._jumps
                if source in pegs and over in pegs and target not in pegs
            ]
        return openings or [None]

    def count(self, best: int | None, part: Game | None) -> None:
        opening = tuple((source, target) for source, target in part or self._opening)
        for found, _ in self._rounds(opening, best, wanted=_JUMPS_A_CALL):
            self.monitor.add(found)

    def _pegs_after(self, opening: Game) -> frozenset[int]:
        pegs = self.puzzle.start
        for ends in opening:
            pegs = pegs.symmetric_difference(next(jump for jump in self._jumps if jump[::2] == ends))
        return pegs

    def _rounds(self, opening: Game, best: int | None, wanted: int) -> Iterator[tuple[int, Array]]:
        puzzle, pegs = self.puzzle, self._pegs_after(opening)
        limit, moves = move_limit(puzzle, best), len(moves_of(opening))
        if moves > limit:
            return
        if len(opening) >= puzzle.length:
            yield int(pegs == set(puzzle.finish) if puzzle.finish else len(pegs) == 1), ()
            return
        state, depth = self._state(pegs, puzzle.length - len(opening)), 0
        state.moves[0], state.landed[0] = moves, opening[-1][1] if opening else -1
        while depth >= 0:
            self.monitor.check()
            depth, found, made = self.advance(state, depth, limit, wanted)
            self.monitor.nodes += made
            yield found, state.played

    def _state(self, pegs: frozenset[int], depths: int) -> _State:
        holes = self.puzzle.holes
        jumps = np.array(self._jumps, np.int64).reshape(-1, 3)
        first_jump = np.searchsorted(jumps[:, _SOURCE], np.arange(holes + 1))
        is_end = np.array([hole in (self.puzzle.finish or [hole]) for hole in range(holes)])
        ring = [*sorted(pegs), holes]
        after, before = np.zeros((2, holes + 1), np.int64)
        after[ring], before[ring] = ring[1:] + ring[:1], ring[-1:] + ring[:-1]
        filled = np.array([hole in pegs for hole in range(holes)], np.int8)
        played, moves, landed, was_before = np.full((4, depths), -1, np.int64)
        return _State(jumps, first_jump, is_end, filled, after, before, played, moves, landed, was_before)


class Linked(Deepening):
    advance = staticmethod(_linking)

"""Drives the kernel in `descent`: it owns the tables, grows them, and adds pruning once a search is long."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.families.peg.notation import Game, moves_of
from puzzlelab.families.peg.search import descent
from puzzlelab.families.peg.search import lookup as pagodas
from puzzlelab.families.peg.search.lookup import Lookup, Regions
from puzzlelab.families.peg.search.problem import WORD, Problem, identity, position_of, symmetry_group
from puzzlelab.kernels.kernel import Array
from puzzlelab.kernels.state_table import MOST_LOAD, count_of, enlarged, new_table, sample_keys

FIRST_PAGODAS_AT = 10_000
"""The rows in use from which symmetry, regions and pagoda functions repay the cost of finding them."""
FRAMES_A_CALL = 200_000

_GROWTH_BETWEEN_PAGODAS = 8
_SHORT_GAME = 14
_FIRST_ROWS = 2_048
_NOTHING = np.zeros((0, 1), np.int64)


class Searcher:
    """Searches the games that begin with given jumps. What it learns serves every later search."""

    def __init__(self, problem: Problem, monitor: Monitor, *, use_symmetry: bool) -> None:
        self.problem, self.monitor = problem, monitor
        self._use_symmetry = use_symmetry and problem.holes <= WORD
        self._lookup = Lookup.of(problem)
        self._group = [identity(problem)]
        self._learnt: pagodas.Pagodas | None = None
        self._learnt_at = 0

        jumps = np.array(problem.jumps, np.int64).reshape(-1, 3)
        leaving = np.zeros((problem.holes + 1, self._lookup.playable.shape[1]), np.int64)
        numbers = np.arange(len(jumps))
        np.add.at(leaving, (jumps[:, 0], numbers // WORD), 1 << numbers % WORD)
        # A position that is reached is in the start's class, so within these holes it is a finish.
        ends = problem.as_words([reduce(or_, problem.finishes, 0)])
        self._board = descent.JumpTables(jumps, leaving, ends, Regions(), _NOTHING)
        self._words = ends.shape[1]
        self._bounds = new_table(_FIRST_ROWS, self._words + 1, monitor)
        self._counts, self._limbs = _NOTHING, 1
        self._status = np.zeros(3, np.int64)

    def games(self, opening: Game, limit: int) -> Iterator[Game | None]:
        """The games of up to `limit` moves that begin so. None is a pause, in which to do other work."""
        stack = self._stack(opening)
        for outcome in self._run(stack, limit - len(moves_of(opening)), counting=False):
            if outcome == descent.AT_FINISH:
                yield self._game(opening, stack)
            elif outcome == descent.PAUSED:
                yield None

    def shortest_game(self, most: int) -> Game | None:
        """Close in on the fewest moves. The bounds that one round proves make the next round short.

        The limit rises from below, where it prunes hardest. In a short game it falls, for fewer rounds.
        """
        opening, best = self.problem.opening, None
        stack, least = self._stack(opening), len(opening)
        while least <= most:
            limit = most if self.problem.length <= _SHORT_GAME else least
            if descent.AT_FINISH in self._run(stack, limit - len(opening), counting=False):
                best = self._game(opening, stack)
                most = len(moves_of(best)) - 1
            else:
                least = max(limit + 1, len(opening) + int(stack.frames[0, descent.NEEDS]))
        return best

    def running_counts(self, opening: Game, limit: int) -> Iterator[int]:
        """Lower bounds on the number of the same games as `games` gives. The last one is exact."""
        while True:
            if not len(self._counts):
                self._counts = new_table(_FIRST_ROWS, self._words + 1 + self._limbs, self.monitor)
                self._status[descent.COUNTS_USED] = 0
            stack = self._stack(opening)
            for outcome in self._run(stack, limit - len(moves_of(opening)), counting=True):
                if outcome == descent.OVERFLOW:
                    self._counts, self._limbs = _NOTHING, self._limbs + 1
                    break
                frames = 1 if outcome == descent.DONE else stack.status[descent.DEPTH]
                yield sum(map(count_of, stack.ways[:frames, self._words + 1 :]))
            else:
                return

    def _game(self, opening: Game, stack: descent.Stack) -> Game:
        played = stack.frames[:-1, descent.JUMP].tolist()
        return (*opening, *(self.problem.jumps[jump][::2] for jump in played))

    def _stack(self, opening: Game) -> descent.Stack:
        problem, later = self.problem, opening[len(self.problem.opening) :]
        depths = problem.length - len(later) + 1
        widths = (self._words, self._board.leaving.shape[1], self._words + 1, self._words + 1 + self._limbs)
        arrays = [np.zeros((depths, width), np.int64) for width in (*widths, descent.FRAME_WIDTH)]
        stack = descent.Stack._make([*arrays, self._status])
        position = problem.starts[0]
        for ends in later:
            position ^= position_of(problem.jump_between[ends])
        stack.positions[0] = problem.as_words([position])
        stack.frames[0, descent.LANDED] = opening[-1][1] if opening else -1
        return stack

    def _run(self, stack: descent.Stack, left: int, *, counting: bool) -> Iterator[int]:
        stack.frames[0, descent.LEFT], stack.status[descent.DEPTH] = left, 0
        outcome = descent.PAUSED
        while outcome != descent.DONE:
            self._learn()
            self._bounds, room = self._with_room(self._bounds, self._words, descent.BOUNDS_USED)
            if counting:
                self._counts, other_room = self._with_room(self._counts, self._words + 1, descent.COUNTS_USED)
                room = min(room, other_room)
            counts, budget = self._counts if counting else _NOTHING, min(room, FRAMES_A_CALL)
            outcome, opened = descent.descend(self._board, self._lookup, stack, self._bounds, counts, budget)
            self.monitor.nodes += opened
            yield outcome
            self.monitor.check()

    def _with_room(self, table: Array, key_words: int, used: int) -> tuple[Array, int]:
        """The table, doubled if it is nearly full, and how many more frames it has room for."""
        taken = int(self._status[used]) + self.problem.length
        if taken > (MOST_LOAD - 0.1) * len(table):
            table = enlarged(table, key_words, 2 * len(table), self.monitor)
        return table, int(MOST_LOAD * len(table)) - taken

    def _learn(self) -> None:
        used = int(self._status[descent.BOUNDS_USED] + self._status[descent.COUNTS_USED])
        if used < max(FIRST_PAGODAS_AT, _GROWTH_BETWEEN_PAGODAS * self._learnt_at, 1):
            return
        problem = self.problem
        if not self._learnt_at:
            self._board = self._board._replace(regions=Regions.of(problem))
            if self._use_symmetry:  # older rows stay true: their keys are positions too
                self._group = symmetry_group(problem)
                self._board = self._board._replace(hole_images=np.array(self._group, np.int64))
                self._lookup = self._lookup.with_symmetry(problem, self._group)
        if problem.ends_anywhere:  # no finish has a known weight
            self._learnt_at = used
            return
        sample = problem.unpack(sample_keys(self._bounds, self._words, pagodas.SAMPLE_SIZE))
        self._learnt = pagodas.learn(problem, self._group, sample, self._learnt, self.monitor)
        self._lookup, self._learnt_at = self._lookup.with_pagodas(problem, self._learnt), used

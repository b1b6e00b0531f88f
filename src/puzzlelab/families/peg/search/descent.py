"""The search of `memo`: depth first, remembering what each position needs and how many games it has.

A frame is a position, the hole where the last jump landed, and the moves left. It always learns a lower
bound on the moves that it *needs*, and when it has no game that bound is more than the moves left. A bound
for a *fresh* start belongs to the position alone; the peg that has just landed can save one move, no more.

`bounds` has rows (position, fresh bound). `counts` has rows (position, tag, count), where the tag holds the
moves left and the landing hole, if they matter. The stack is in arrays, so the kernel can pause anywhere.
"""

from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.families.peg.notation import Game, moves_of
from puzzlelab.families.peg.search.lookup import (
    SAMPLE_SIZE,
    Lookup,
    Pagodas,
    Regions,
    images_of,
    learn,
    matches,
    moves_forced,
    slack_of,
)
from puzzlelab.families.peg.search.problem import WORD, Problem, identity, position_of, symmetry_group
from puzzlelab.kernels.bits import lowest_bit
from puzzlelab.kernels.kernel import Array, helper, kernel
from puzzlelab.kernels.lanes import lane_at, least_lane, negative_lanes
from puzzlelab.kernels.state_table import (
    MOST_LOAD,
    add_count,
    count_of,
    enlarged,
    find_row,
    new_table,
    sample_keys,
)

NEVER = 1 << 20
"""The bound of a position that has no game at all."""

# The columns of `Stack.frames`.
LANDED, LEFT, JUMP, NEEDS, _FRESH, _KNOWN = range(6)
FRAME_WIDTH = 6

# The entries of `Stack.status`.
DEPTH, BOUNDS_USED, COUNTS_USED = range(3)

# Why the kernel returned.
DONE, PAUSED, AT_FINISH, OVERFLOW = range(4)

_TAG_SPACING = 1 << 12


class JumpTables(NamedTuple):
    jumps: Array
    """Rows of source, over and target."""
    leaving: Array
    """For each hole, a bit for each jump from it. The last row, for no hole, is empty."""
    ends: Array
    """One row: the holes that some finish has."""
    regions: Regions
    hole_images: Array
    """A row for each symmetry in use."""


class Stack(NamedTuple):
    positions: Array
    untried: Array
    """A bit for each jump still to try."""
    keys: Array
    """The least image of the position, and the tag."""
    ways: Array
    """The count so far, laid out like a row of `counts`."""
    frames: Array
    status: Array


@helper
def _set_key(board: JumpTables, lookup: Lookup, stack: Stack, depth: int, landed: int, left: int) -> None:
    words = stack.positions.shape[1]
    for word in range(words):
        stack.keys[depth, word] = stack.positions[depth, word]
    if len(lookup.images):
        images = images_of(lookup, stack.positions, depth)
        stack.keys[depth, 0] = least_lane(images)
        if landed >= 0:
            lane = 0
            while lane_at(images, lane) != stack.keys[depth, 0]:
                lane += 1
            landed = board.hole_images[lane, landed]
    stack.keys[depth, words] = left * _TAG_SPACING + landed


@helper
def _open(board: JumpTables, lookup: Lookup, stack: Stack, depth: int, bounds: Array, counts: Array) -> bool:
    """Set a frame up. False means that it is settled already, with no jump to try."""
    frames, positions, untried = stack.frames, stack.positions, stack.untried
    words, jumps_left = positions.shape[1], len(frames) - 1 - depth
    landed, left = frames[depth, LANDED], min(frames[depth, LEFT], jumps_left)
    for limb in range(words + 1, stack.ways.shape[1]):
        stack.ways[depth, limb] = 0
    frames[depth, NEEDS] = NEVER
    if jumps_left == 0:
        strays = 0
        for word in range(words):
            strays |= positions[depth, word] & ~board.ends[0, word]
        if not strays:
            frames[depth, NEEDS], stack.ways[depth, words + 1] = 0, left >= 0
        return False
    if len(lookup.slack) and negative_lanes(slack_of(lookup, positions, depth)):
        return False

    playable = onward = 0
    for word in range(untried.shape[1]):
        untried[depth, word] = matches(lookup.playable, word, positions, depth)
        playable |= untried[depth, word]
        onward |= untried[depth, word] & board.leaving[landed, word]
    if not playable:
        return False
    moving = landed if onward else -1
    forced = moves_forced(board.regions, positions, depth, moving)
    if forced > left:
        frames[depth, NEEDS] = forced
        return False
    _set_key(board, lookup, stack, depth, moving if left < jumps_left else -1, left)
    row, is_known = find_row(bounds, stack.keys, depth, words)
    known = max(1, forced, moves_forced(board.regions, positions, depth, -1) if onward else 0)
    if is_known:
        known = max(known, bounds[row, words])
    if known <= jumps_left:
        frames[depth, NEEDS] = known - (moving >= 0)
    if frames[depth, NEEDS] > left:
        return False
    if len(counts):
        row, is_known = find_row(counts, stack.keys, depth, words + 1)
        if is_known:
            add_count(stack.ways, depth, counts, row, words + 1)
            return False

    # If a fresh start is known to be too late, only the peg that has just landed need be tried.
    if known > left:
        for word in range(untried.shape[1]):
            untried[depth, word] &= board.leaving[landed, word]
    frames[depth, NEEDS] = frames[depth, _FRESH] = known if known > left else NEVER
    frames[depth, LEFT], frames[depth, _KNOWN] = left, known
    return True


@helper
def _play_next(board: JumpTables, stack: Stack, depth: int) -> bool:
    """Put the next untried jump's result in the frame below, if there is one."""
    frames, positions = stack.frames, stack.positions
    for word in range(stack.untried.shape[1]):
        untried = stack.untried[depth, word]
        if untried:
            stack.untried[depth, word] = untried & untried - 1
            frames[depth, JUMP] = jump = WORD * word + lowest_bit(untried)
            for each in range(positions.shape[1]):
                positions[depth + 1, each] = positions[depth, each]
            for role in range(3):
                hole = board.jumps[jump, role]
                positions[depth + 1, hole >> 6] ^= 1 << (hole & 63)
            frames[depth + 1, LANDED] = board.jumps[jump, 2]
            frames[depth + 1, LEFT] = frames[depth, LEFT] - (board.jumps[jump, 0] != frames[depth, LANDED])
            return True
    return False


@helper
def _remember(stack: Stack, depth: int, bounds: Array, counts: Array) -> None:
    words, fresh = stack.positions.shape[1], stack.frames[depth, _FRESH]
    if fresh > stack.frames[depth, _KNOWN]:
        row, is_known = find_row(bounds, stack.keys, depth, words)
        stack.status[BOUNDS_USED] += not is_known
        for word in range(words):
            bounds[row, word] = stack.keys[depth, word]
        bounds[row, words] = min(fresh, NEVER)
    if len(counts) and stack.frames[depth, NEEDS] <= stack.frames[depth, LEFT]:
        row, _ = find_row(counts, stack.keys, depth, words + 1)
        stack.status[COUNTS_USED] += 1
        for column in range(counts.shape[1]):
            counts[row, column] = stack.keys[depth, column] if column <= words else stack.ways[depth, column]


@helper
def _walk(
    board: JumpTables, lookup: Lookup, stack: Stack, bounds: Array, counts: Array, budget: int
) -> tuple[int, int]:
    frames, first_limb = stack.frames, stack.positions.shape[1] + 1
    depth, opened = stack.status[DEPTH], 0
    resumed = depth < 0  # from a finish, which is still on the stack
    depth = len(frames) - 1 if resumed else depth
    while opened < budget:
        if resumed:
            searching = resumed = False
        else:
            opened += 1
            searching = _open(board, lookup, stack, depth, bounds, counts)
            if depth == len(frames) - 1 and stack.ways[depth, first_limb] and not len(counts):
                stack.status[DEPTH] = -1
                return AT_FINISH, opened
        while not (searching and _play_next(board, stack, depth)):
            if searching:
                _remember(stack, depth, bounds, counts)
            if depth == 0:
                return DONE, opened
            depth, searching = depth - 1, True
            needs = frames[depth + 1, NEEDS]
            if needs > len(frames) - 2 - depth:  # more moves than there are jumps left
                needs = NEVER
            is_new_move = board.jumps[frames[depth, JUMP], 0] != frames[depth, LANDED]
            frames[depth, NEEDS] = min(frames[depth, NEEDS], needs + is_new_move)
            frames[depth, _FRESH] = min(frames[depth, _FRESH], needs + 1)
            if len(counts) and add_count(stack.ways, depth, stack.ways, depth + 1, first_limb):
                return OVERFLOW, opened
        depth += 1
    stack.status[DEPTH] = depth
    return PAUSED, opened


@kernel
def descend(
    board: JumpTables, lookup: Lookup, stack: Stack, bounds: Array, counts: Array, budget: int
) -> tuple[int, int]:
    """Open up to `budget` frames, from the one at `DEPTH`. Returns why it stopped, and how many it opened.

    Each frame adds at most a row to each table. If `counts` has no rows, it stops at every finish instead.
    """
    return _walk(board, lookup, stack, bounds, counts, budget)  # as a helper, it counts no references


# The Python side owns the tables, grows them, and adds pruning once a search is long.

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
        self._learnt: Pagodas | None = None
        self._learnt_at = 0

        jumps = np.array(problem.jumps, np.int64).reshape(-1, 3)
        leaving = np.zeros((problem.holes + 1, self._lookup.playable.shape[1]), np.int64)
        numbers = np.arange(len(jumps))
        np.add.at(leaving, (jumps[:, 0], numbers // WORD), 1 << numbers % WORD)
        # A position that is reached is in the start's class, so within these holes it is a finish.
        ends = problem.as_words([reduce(or_, problem.finishes, 0)])
        self._board = JumpTables(jumps, leaving, ends, Regions(), _NOTHING)
        self._words = ends.shape[1]
        self._bounds = new_table(_FIRST_ROWS, self._words + 1, monitor)
        self._counts, self._limbs = _NOTHING, 1
        self._status = np.zeros(3, np.int64)

    def games(self, opening: Game, limit: int) -> Iterator[Game | None]:
        """The games of up to `limit` moves that begin so. None is a pause, in which to do other work."""
        stack = self._stack(opening)
        for outcome in self._run(stack, limit - len(moves_of(opening)), counting=False):
            if outcome == AT_FINISH:
                yield self._game(opening, stack)
            elif outcome == PAUSED:
                yield None

    def shortest_game(self, most: int) -> Game | None:
        """Close in on the fewest moves. The bounds that one round proves make the next round short.

        The limit rises from below, where it prunes hardest. In a short game it falls, for fewer rounds.
        """
        opening, best = self.problem.opening, None
        stack, least = self._stack(opening), len(opening)
        while least <= most:
            limit = most if self.problem.length <= _SHORT_GAME else least
            if AT_FINISH in self._run(stack, limit - len(opening), counting=False):
                best = self._game(opening, stack)
                most = len(moves_of(best)) - 1
            else:
                least = max(limit + 1, len(opening) + int(stack.frames[0, NEEDS]))
        return best

    def running_counts(self, opening: Game, limit: int) -> Iterator[int]:
        """Lower bounds on the number of the same games as `games` gives. The last one is exact."""
        while True:
            if not len(self._counts):
                self._counts = new_table(_FIRST_ROWS, self._words + 1 + self._limbs, self.monitor)
                self._status[COUNTS_USED] = 0
            stack = self._stack(opening)
            for outcome in self._run(stack, limit - len(moves_of(opening)), counting=True):
                if outcome == OVERFLOW:
                    self._counts, self._limbs = _NOTHING, self._limbs + 1
                    break
                frames = 1 if outcome == DONE else stack.status[DEPTH]
                yield sum(map(count_of, stack.ways[:frames, self._words + 1 :]))
            else:
                return

    def _game(self, opening: Game, stack: Stack) -> Game:
        played = stack.frames[:-1, JUMP].tolist()
        return (*opening, *(self.problem.jumps[jump][::2] for jump in played))

    def _stack(self, opening: Game) -> Stack:
        problem, later = self.problem, opening[len(self.problem.opening) :]
        depths = problem.length - len(later) + 1
        widths = (self._words, self._board.leaving.shape[1], self._words + 1, self._words + 1 + self._limbs)
        arrays = [np.zeros((depths, width), np.int64) for width in (*widths, FRAME_WIDTH)]
        stack = Stack._make([*arrays, self._status])
        position = problem.starts[0]
        for ends in later:
            position ^= position_of(problem.jump_between[ends])
        stack.positions[0] = problem.as_words([position])
        stack.frames[0, LANDED] = opening[-1][1] if opening else -1
        return stack

    def _run(self, stack: Stack, left: int, *, counting: bool) -> Iterator[int]:
        stack.frames[0, LEFT], stack.status[DEPTH] = left, 0
        outcome = PAUSED
        while outcome != DONE:
            self._learn()
            self._bounds, room = self._with_room(self._bounds, self._words, BOUNDS_USED)
            if counting:
                self._counts, other_room = self._with_room(self._counts, self._words + 1, COUNTS_USED)
                room = min(room, other_room)
            counts, budget = self._counts if counting else _NOTHING, min(room, FRAMES_A_CALL)
            outcome, opened = descend(self._board, self._lookup, stack, self._bounds, counts, budget)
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
        used = int(self._status[BOUNDS_USED] + self._status[COUNTS_USED])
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
        sample = problem.unpack(sample_keys(self._bounds, self._words, SAMPLE_SIZE))
        self._learnt = learn(problem, self._group, sample, self._learnt, self.monitor)
        self._lookup, self._learnt_at = self._lookup.with_pagodas(problem, self._learnt), used

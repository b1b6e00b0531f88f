"""One step of a sweep, on a whole level of states. `plan.py` says what the bits of a state mean.

A choice is open to a state whose `TESTED` bits equal the `WANTED` ones, and whose counters stay in range.
The state that follows has the `CLEARED` bits off, then the `ADDED` ones on, the moved ones copied, and the
counters' new values. Graph constraints come last: see `joins.py`.
"""

from typing import NamedTuple

from puzzlelab.engines.sweep.joins import Joins, follow_graphs
from puzzlelab.kernels.bits import pointer_to
from puzzlelab.kernels.kernel import Array, helper, kernel
from puzzlelab.kernels.lanes import prefetch
from puzzlelab.kernels.state_table import accumulate, find_row, first_row

TESTED, WANTED, CLEARED, ADDED = range(4)
COUNTER_FIELDS = 6
_WORD, _SHIFT, _MASK, _SPAN, _SAFE_FROM, _SAFE_TO = range(COUNTER_FIELDS)

BATCH = 128
NO_STATE = -1
_WORK_A_CALL = 1 << 22


class Tables(NamedTuple):
    masks: Array
    """[choice, kind of mask, word]"""
    counters: Array
    """[counter, field]: where it lies in a state, its greatest value, and the values that are all as good."""
    changes: Array
    """[counter, choice]"""
    moves: Array
    """[move, from or to]: bit numbers. If the one is set in a state, the other is set in the next."""
    move_starts: Array
    """The moves of a choice run from its entry to the next."""


@helper
def _follow(tables: Tables, choice: int, states: Array, row: int, results: Array, index: int) -> bool:
    """Write the key that follows the choice in `results[index]`. False means that the choice is not open."""
    masks, counters = tables.masks, tables.counters
    for word in range(masks.shape[2]):
        if states[row, word] & masks[choice, TESTED, word] != masks[choice, WANTED, word]:
            return False
    for word in range(masks.shape[2]):
        results[index, word] = states[row, word] & ~masks[choice, CLEARED, word] | masks[choice, ADDED, word]
    for move in range(tables.move_starts[choice], tables.move_starts[choice + 1]):
        source, target = tables.moves[move, 0], tables.moves[move, 1]
        results[index, target >> 6] |= (states[row, source >> 6] >> (source & 63) & 1) << (target & 63)
    for counter in range(len(counters)):
        word, shift = counters[counter, _WORD], counters[counter, _SHIFT]
        value = (states[row, word] >> shift & counters[counter, _MASK]) + tables.changes[counter, choice]
        if value < 0 or value > counters[counter, _SPAN]:
            return False
        if counters[counter, _SAFE_FROM] <= value <= counters[counter, _SAFE_TO]:
            value = counters[counter, _SAFE_FROM]
        results[index, word] |= value << shift
    return True


@helper
def _add_batch(
    batch: Array, size: int, words: int, states: Array, following: Array, shared: bool
) -> tuple[int, bool]:
    added, overflow = 0, False
    for index in range(size):
        is_new, is_too_large = accumulate(
            following, batch, index, words, 0, states, batch[index, words], shared
        )
        added += is_new
        overflow |= is_too_large
    return added, overflow


@kernel
def push(
    tables: Tables, batch: Array, states: Array, row: int, following: Array, room: int, shared: bool
) -> tuple[int, int, int, bool]:
    """A `levels.Push`. A row of `batch` is a key and then the row that it came from, fetched ahead of use."""
    choices, _, words = tables.masks.shape
    end = min(len(states), row + 1 + _WORK_A_CALL // (choices * (words + len(tables.counters))))
    added = nodes = 0
    overflow = False
    while row < end and added + len(batch) <= room:
        size = 0
        while row < end and size < BATCH:
            for choice in range(choices if states[row, 0] else 0):
                if _follow(tables, choice, states, row, batch, size):
                    batch[size, words] = row
                    prefetch(following, first_row(following, batch, size, words) * following.shape[1])
                    size += 1
            row += 1
        nodes += size
        fresh, is_too_large = _add_batch(batch, size, words, states, following, shared)
        added, overflow = added + fresh, overflow | is_too_large
    return row, added, nodes, overflow


@kernel
def push_and_join(
    tables: Tables, joins: Joins,
    batch: Array, states: Array, row: int, following: Array, room: int, shared: bool,
) -> tuple[int, int, int, bool]:  # fmt: skip
    """`push` for a step with graph operations. It takes a few states at a time through each choice.

    `batch` has one more column, which lists the rows of those states.
    """
    choices, _, words = tables.masks.shape
    work = choices * (words + len(tables.counters)) + len(joins.operations) * (1 + len(joins.places) // 8)
    end = min(len(states), row + 1 + _WORK_A_CALL // work)
    has_sums = len(tables.counters) + len(tables.moves) > 0
    for mask in tables.masks.flat:
        has_sums |= mask != 0
    new, old, width, old_width = pointer_to(batch), pointer_to(states), batch.shape[1], states.shape[1]
    added = nodes = 0
    overflow = False
    while row < end and added + len(batch) <= room:
        taken = made = size = 0
        while row < end and (taken + 1) * choices <= len(batch):
            new[taken * width + words + 1] = row
            taken += old[row * old_width] & 1
            row += 1
        for choice in range(choices):
            start = made
            for index in range(taken):
                new[made * width + words] = source = new[index * width + words + 1]
                made += not has_sums or _follow(tables, choice, states, source, batch, made)
            for word in range(0 if has_sums else words):
                for at in range(start * width, made * width, width):
                    new[at + word] = old[new[at + words] * old_width + word]
            follow_graphs(joins, choice, batch, start, made)
        for word in range(words, -1, -1):  # drop the keys that failed, by a bit of the word that moves last
            size = 0
            for at in range(0, made * width, width):
                new[size * width + word] = new[at + word]
                size += new[at] & 1
        for index in range(size):
            prefetch(following, first_row(following, batch, index, words) * following.shape[1])
        nodes += size
        fresh, is_too_large = _add_batch(batch, size, words, states, following, shared)
        added, overflow = added + fresh, overflow | is_too_large
    return row, added, nodes, overflow


@kernel
def link(tables: Tables, joins: Joins, states: Array, numbered: Array, key: Array, links: Array) -> None:
    """Fill `links[state, choice]` with the number that the table `numbered` has for the following state."""
    choices, _, words = tables.masks.shape
    for row in range(len(states)):
        for choice in range(choices):
            links[row, choice] = NO_STATE
            if _follow(tables, choice, states, row, key, 0):
                if len(joins.operations):
                    follow_graphs(joins, choice, key, 0, 1)
                place, known = find_row(numbered, key, 0, words)
                if known and key[0, 0] & 1:
                    links[row, choice] = numbered[place, words]

"""Hash tables of search states, and counts of any size.

A table is an array of rows: the words of a key, then those of a value. A row is free while its key is all
zero, which no state may be. Keys that collide take the next free row, and a table always has one.

A count is a run of *limbs* of 60 bits, the lowest first. An addition says when it needs one more.
"""

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.kernels.bits import lock_word, stop_requested, unlock_word
from puzzlelab.kernels.kernel import Array, helper, kernel

LIMB_BITS = 60
MOST_LOAD = 0.8

_LIMB = 1 << LIMB_BITS
_MOST_ROWS = 1 << 32
_SCRAMBLE = 0x9E3779B97F4A7C15 - (1 << 64)
_WORTH_ASKING = 1 << 20


def new_table(rows: int, width: int, monitor: Monitor) -> Array:
    if rows >= _MOST_ROWS:
        raise MemoryError
    if 8 * rows * width >= _WORTH_ASKING:
        monitor.reserve(8 * rows * width)
    return np.zeros((rows, width), np.int64)


def enlarged(table: Array, key_words: int, rows: int, monitor: Monitor) -> Array:
    larger = new_table(rows, table.shape[1], monitor)
    copy_rows(table, larger, key_words, False, monitor.flag)
    monitor.check()
    return larger


def table_of(rows: Array, key_words: int, monitor: Monitor) -> Array:
    """A table of these rows, whose keys differ."""
    return enlarged(rows, key_words, 2 * len(rows) + 1, monitor)


def rows_in_use(table: Array, key_words: int) -> Array:
    return table[table[:, :key_words].any(axis=1)]


def total_of(limbs: Array) -> int:
    """The sum of many counts, one to a row. It is taken in halves of limbs, so that none overflows."""
    half = LIMB_BITS // 2
    sums = zip(
        (limbs & (1 << half) - 1).sum(axis=0).tolist(), (limbs >> half).sum(axis=0).tolist(), strict=True
    )
    return sum(low + (high << half) << LIMB_BITS * place for place, (low, high) in enumerate(sums))


def sample_keys(table: Array, key_words: int, size: int) -> Array:
    """Up to `size` keys. Hashing has shuffled them already."""
    return rows_in_use(table[: 8 * size], key_words)[:size, :key_words]


def evenly_sampled(table: Array, used: int, size: int) -> Array:
    """The same for keys of one word, whatever order the rows were filled in: those with the lowest hashes."""
    keys = rows_in_use(table[: 4 * size * len(table) // max(used, 1) + 1], 1)[:, 0]
    hashes = (keys ^ keys >> 29) * _SCRAMBLE >> 33 & 0x7FFFFFFF
    return keys[np.lexsort((keys, hashes))[:size], None]


def count_of(limbs: Array) -> int:
    return sum(limb << LIMB_BITS * place for place, limb in enumerate(limbs.tolist()))


@helper
def home_row(table: Array, key: int) -> int:
    """`first_row` for a key of one word."""
    mixed = (key ^ key >> 29) * _SCRAMBLE
    return (mixed >> 33 & 0x7FFFFFFF) * len(table) >> 31


@helper
def first_row(table: Array, keys: Array, index: int, key_words: int) -> int:
    """Where the search for the key in `keys[index]` begins: the row to prefetch."""
    folded = 0
    for word in range(key_words):
        folded = folded * _SCRAMBLE + keys[index, word]
    return home_row(table, folded)


@helper
def find_row(table: Array, keys: Array, index: int, key_words: int) -> tuple[int, bool]:
    """The row whose key is the first words of `keys[index]` and True, or the free row for it and False."""
    row = first_row(table, keys, index, key_words)
    while True:
        held = differences = 0
        for word in range(key_words):
            held |= table[row, word]
            differences |= table[row, word] ^ keys[index, word]
        if not (held and differences):
            return row, held != 0
        row = row + 1 if row + 1 < len(table) else 0


@helper
def add_count(sums: Array, row: int, terms: Array, index: int, first: int) -> bool:
    """Add the limbs from column `first` on. True means that the sum does not fit."""
    carry = 0
    for limb in range(first, sums.shape[1]):
        total = sums[row, limb] + terms[index, limb] + carry
        sums[row, limb], carry = total & _LIMB - 1, total >> LIMB_BITS
    return carry != 0


@helper
def accumulate(
    table: Array,
    keys: Array,
    index: int,
    key_words: int,
    cost_words: int,
    terms: Array,
    row: int,
    shared: bool,
) -> tuple[bool, bool]:
    """Add the count in `terms[row]` to the key in `keys[index]`. Returns whether it is new, and overflow.

    With `cost_words` 1, the word after the key is a cost, and only the ways of least cost are counted.
    With `shared`, other threads may be doing the same: a row is locked while its top limb is negative.
    """
    first, top = key_words + cost_words, table.shape[1] - 1
    place = first_row(table, keys, index, key_words)
    while True:
        # A key never changes, so a row whose first word is another's needs no lock. That word is read once,
        # since another thread may be writing this very key there.
        word_there = table[place, 0]
        if shared and word_there and word_there != keys[index, 0]:
            place = place + 1 if place + 1 < len(table) else 0
            continue
        highest = lock_word(table, place * table.shape[1] + top) if shared else table[place, top]
        held = differences = 0
        for word in range(key_words):
            held |= table[place, word]
            differences |= table[place, word] ^ keys[index, word]
        if not (held and differences):
            break
        if shared:
            unlock_word(table, place * table.shape[1] + top, highest)
        place = place + 1 if place + 1 < len(table) else 0

    keeps_old = keeps_new = 1
    if cost_words and held:
        keeps_old = int(table[place, key_words] <= keys[index, key_words])
        keeps_new = int(keys[index, key_words] <= table[place, key_words])
    if keeps_new:
        for word in range(first):
            table[place, word] = keys[index, word]
    carry = 0
    for limb in range(first, top):
        total = keeps_old * table[place, limb] + keeps_new * terms[row, limb] + carry
        table[place, limb], carry = total & _LIMB - 1, total >> LIMB_BITS
    total = keeps_old * highest + keeps_new * terms[row, top] + carry
    unlock_word(table, place * table.shape[1] + top, total & _LIMB - 1)
    return held == 0, total >= _LIMB


@kernel
def copy_rows(table: Array, larger: Array, key_words: int, shared: bool, flag: Array) -> None:
    """The keys all differ, so each takes the first free row. `shared` needs a count as the last word."""
    width = table.shape[1]
    for index in range(len(table)):
        if stop_requested(flag):
            return
        held = 0
        for word in range(key_words):
            held |= table[index, word]
        place = first_row(larger, table, index, key_words)
        while held:
            last = lock_word(larger, place * width + width - 1) if shared else larger[place, -1]
            held = 0
            for word in range(key_words):
                held |= larger[place, word]
            if not held:
                for column in range(width - 1):
                    larger[place, column] = table[index, column]
            unlock_word(larger, place * width + width - 1, last if held else table[index, -1])
            place = place + 1 if place + 1 < len(larger) else 0

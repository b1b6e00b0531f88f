"""The part of a state that says which frontier nodes of a graph are joined, and the operations on it.

This is frontier-based search: Knuth's Simpath for a loop, and Sekine, Imai and Tani's (1995) partitions for a
connected set. Each frontier node has a *slot*, a field of the state. In a loop it holds `_UNUSED`, `_FULL`,
or `_MATE` plus the slot at the other end of the node's path. In a connected set it holds 0 for a node that is
off, and otherwise 1 plus the lowest slot of its group. One more bit says that the loop or the group is
*complete*: then every slot is 0, and nothing more may be added. `frontier.py` schedules the operations.
"""

from typing import NamedTuple

from puzzlelab.kernels.bits import pointer_to
from puzzlelab.kernels.kernel import Array, helper

EXTEND, SEAL, PASS, CLOSE, ENTER, JOIN, LEAVE, REMEMBER, JOIN_IF_REMEMBERED, RELEASE = range(10)
OPERATION_FIELDS = 7
_KIND, _ONE, _OTHER, _BIT, _FIRST, _SLOTS, _MASK = range(OPERATION_FIELDS)
_UNUSED, _FULL, _MATE = range(3)

Words = list[int]
"""In truth a pointer to int64."""


class Joins(NamedTuple):
    operations: Array
    """[operation, field]: as in `frontier.Operation`, then the graph's `_Layout`."""
    starts: Array
    """The operations of a choice run from its entry to the next."""
    places: Array
    """Bit numbers in a state. A graph has its slots, then the bit for "complete", then remembered edges."""


class _Layout(NamedTuple):
    """Where one graph lies in a state."""

    places: Words
    first: int
    slots: int
    mask: int


@helper
def _read(words: Words, key: int, place: int, mask: int) -> int:
    return words[key + (place >> 6)] >> (place & 63) & mask


@helper
def _write(words: Words, key: int, place: int, mask: int, value: int) -> None:
    at = key + (place >> 6)
    words[at] = words[at] & ~(mask << (place & 63)) | value << (place & 63)


@helper
def _require(words: Words, key: int, condition: bool) -> None:
    """A key that fails loses bit 0, and is dropped later. A branch here would be hard to predict."""
    words[key] &= -2 | condition


@helper
def _extend(words: Words, keys: range, graph: _Layout, a: int, b: int) -> None:
    """Add an edge to the loop."""
    places, first, slots, mask = graph
    place_a, place_b, complete = places[first + a], places[first + b], places[first + slots]
    for key in keys:
        at_a, at_b = _read(words, key, place_a, mask), _read(words, key, place_b, mask)
        _require(words, key, (at_a != _FULL) & (at_b != _FULL) & (_read(words, key, complete, 1) == 0))
        far_a, far_b = a if at_a < _MATE else at_a - _MATE, b if at_b < _MATE else at_b - _MATE
        _write(words, key, place_a, mask, _FULL)
        _write(words, key, place_b, mask, _FULL)
        if far_a != b:
            _write(words, key, places[first + far_a], mask, _MATE + far_b)
            _write(words, key, places[first + far_b], mask, _MATE + far_a)
            continue
        _write(words, key, complete, 1, 1)
        for slot in range(slots):
            if _read(words, key, places[first + slot], mask) >= _MATE:
                _require(words, key, False)
                break
            _write(words, key, places[first + slot], mask, _UNUSED)


@helper
def _join(words: Words, key: int, graph: _Layout, a: int, b: int) -> None:
    places, first, slots, mask = graph
    at_a, at_b = _read(words, key, places[first + a], mask), _read(words, key, places[first + b], mask)
    kept, dropped = min(at_a, at_b), max(at_a, at_b)
    if kept and kept != dropped:
        for slot in range(dropped - 1, slots):
            held = _read(words, key, places[first + slot], mask)
            _write(words, key, places[first + slot], mask, kept if held == dropped else held)


@helper
def _leave(words: Words, key: int, graph: _Layout, a: int) -> None:
    """If the node is the last of its group on the frontier, that group must be the only one."""
    places, first, slots, mask = graph
    group = _read(words, key, places[first + a], mask)
    _write(words, key, places[first + a], mask, 0)
    if group != a + 1:
        return
    renamed = others = 0
    for slot in range(slots):
        held = _read(words, key, places[first + slot], mask)
        others |= held
        renamed = slot + 1 if (held == group) & (renamed == 0) else renamed
        _write(words, key, places[first + slot], mask, renamed if held == group else held)
    if not others:
        _write(words, key, places[first + slots], 1, 1)
    _require(words, key, (renamed != 0) | (others == 0))


@helper
def follow_graphs(joins: Joins, choice: int, batch: Array, start: int, end: int) -> None:
    """Apply a choice to the keys in these rows. One that breaks a graph constraint loses its bit 0.

    Each operation takes all the keys in turn, so that it is decoded only once.
    """
    words, places, width = pointer_to(batch), pointer_to(joins.places), batch.shape[1]
    operations, keys = joins.operations, range(start * width, end * width, width)
    for at in range(joins.starts[choice], joins.starts[choice + 1]):
        kind, a, b = operations[at, _KIND], operations[at, _ONE], operations[at, _OTHER]
        first, slots, mask = operations[at, _FIRST], operations[at, _SLOTS], operations[at, _MASK]
        graph, place, complete = _Layout(places, first, slots, mask), places[first + a], places[first + slots]
        if kind == EXTEND:
            _extend(words, keys, graph, a, b)
        elif kind == SEAL:  # with one edge to come, an unused node can no more take it than a full one
            for key in keys:
                is_unused = _read(words, key, place, mask) | _read(words, key, complete, 1) == 0
                _write(words, key, place, 0, _FULL * is_unused)
        elif kind == PASS:  # a node of a loop leaves the frontier
            for key in keys:
                _require(words, key, _read(words, key, place, mask) < _MATE)
                _write(words, key, place, mask, _UNUSED)
        elif kind == ENTER:
            for key in keys:
                _require(words, key, _read(words, key, complete, 1) == 0)
                _write(words, key, place, mask, a + 1)
        elif kind == JOIN:
            for key in keys:
                _join(words, key, graph, a, b)
        elif kind == LEAVE:
            for key in keys:
                _leave(words, key, graph, a)
        elif REMEMBER <= kind <= JOIN_IF_REMEMBERED:
            bit = places[first + slots + 1 + operations[at, _BIT]]
            for key in keys:
                if _read(words, key, bit, 1):
                    _join(words, key, graph, a, b)
                _write(words, key, bit, 1, int(kind == REMEMBER))
        else:  # the graph's last operation, which frees its bits. A loop may not be empty.
            for key in keys:
                _require(words, key, (kind == RELEASE) | (_read(words, key, complete, 1) != 0))
                _write(words, key, complete, 1, 0)

"""The part of a state that says which frontier nodes of a graph are joined, and the operations on it.

This is frontier-based search: Knuth's Simpath for a loop, and Sekine, Imai and Tani's (1995) partitions for a
connected set. Each frontier node has a *slot*, a field of the state. In a loop it holds `_UNUSED`, `_FULL`,
or `_MATE` plus the slot at the other end of the node's path. In a connected set it holds 0 for a node that is
off, and otherwise 1 plus the lowest slot of its group. One more bit says that the loop or the group is
*complete*: then every slot is 0, and nothing more may be added. `frontier.py` schedules the operations.
"""

from typing import NamedTuple

from puzzlelab.kernels.kernel import Array, helper

EXTEND, SEAL, PASS, CLOSE, ENTER, JOIN, LEAVE, REMEMBER, RECALL, RELEASE = range(10)
OPERATION_FIELDS = 6
_KIND, _ONE, _OTHER, _FIRST, _SLOTS, _MASK = range(OPERATION_FIELDS)
_UNUSED, _FULL, _MATE = range(3)


class Joins(NamedTuple):
    operations: Array
    """[operation, field]: its kind, two operands, and its graph's first place, slots and mask of a slot."""
    starts: Array
    """The operations of a choice run from its entry to the next."""
    places: Array
    """Bit numbers in a state. A graph has its slots, then the bit for "complete", then remembered edges."""


@helper
def _read(keys: Array, index: int, place: int, mask: int) -> int:
    return int(keys[index, place >> 6] >> (place & 63) & mask)


@helper
def _write(keys: Array, index: int, place: int, mask: int, value: int) -> None:
    keys[index, place >> 6] = keys[index, place >> 6] & ~(mask << (place & 63)) | value << (place & 63)


@helper
def _extend(
    keys: Array, index: int, places: Array, a: int, b: int, first: int, slots: int, mask: int
) -> bool:
    """Add an edge to the loop."""
    at_a, at_b = _read(keys, index, places[first + a], mask), _read(keys, index, places[first + b], mask)
    if (at_a == _FULL) | (at_b == _FULL) | (_read(keys, index, places[first + slots], 1) != 0):
        return False
    far_a, far_b = a if at_a == _UNUSED else at_a - _MATE, b if at_b == _UNUSED else at_b - _MATE
    _write(keys, index, places[first + a], mask, _FULL)
    _write(keys, index, places[first + b], mask, _FULL)
    if far_a != b:
        _write(keys, index, places[first + far_a], mask, _MATE + far_b)
        _write(keys, index, places[first + far_b], mask, _MATE + far_a)
        return True
    for slot in range(slots):
        if _read(keys, index, places[first + slot], mask) >= _MATE:
            return False
        _write(keys, index, places[first + slot], mask, _UNUSED)
    _write(keys, index, places[first + slots], 1, 1)
    return True


@helper
def _join(keys: Array, index: int, places: Array, a: int, b: int, first: int, slots: int, mask: int) -> None:
    at_a, at_b = _read(keys, index, places[first + a], mask), _read(keys, index, places[first + b], mask)
    kept, dropped = min(at_a, at_b), max(at_a, at_b)
    if kept and kept != dropped:
        for slot in range(dropped - 1, slots):
            if _read(keys, index, places[first + slot], mask) == dropped:
                _write(keys, index, places[first + slot], mask, kept)


@helper
def _leave(keys: Array, index: int, places: Array, a: int, first: int, slots: int, mask: int) -> bool:
    """If the node is the last of its group on the frontier, that group must be the only one."""
    group = _read(keys, index, places[first + a], mask)
    _write(keys, index, places[first + a], mask, 0)
    if group != a + 1:
        return True
    renamed = others = 0
    for slot in range(slots):
        held = _read(keys, index, places[first + slot], mask)
        others |= held
        if held == group:
            renamed = renamed if renamed else slot + 1
            _write(keys, index, places[first + slot], mask, renamed)
    if not others:
        _write(keys, index, places[first + slots], 1, 1)
    return renamed != 0 or others == 0


@helper
def follow_graphs(joins: Joins, choice: int, keys: Array, index: int) -> bool:
    """Apply a choice to the key in `keys[index]`. False means that it breaks a graph constraint."""
    operations, places = joins.operations, joins.places
    if not len(operations):
        return True
    at, end = joins.starts[choice], joins.starts[choice + 1]
    while at < end:
        kind, a, b = operations[at, _KIND], operations[at, _ONE], operations[at, _OTHER]
        first, slots, mask = operations[at, _FIRST], operations[at, _SLOTS], operations[at, _MASK]
        place, complete = places[first + a], places[first + slots]
        at += 1
        if kind == EXTEND:
            if not _extend(keys, index, places, a, b, first, slots, mask):
                return False
        elif kind == SEAL:  # with one edge to come, an unused node can no more take it than a full one
            is_unused = _read(keys, index, place, mask) | _read(keys, index, complete, 1) == 0
            keys[index, place >> 6] |= _FULL * is_unused << (place & 63)
        elif kind == PASS:  # a node of a loop leaves the frontier
            if _read(keys, index, place, mask) >= _MATE:
                return False
            _write(keys, index, place, mask, _UNUSED)
        elif kind == ENTER:
            if _read(keys, index, complete, 1):
                return False
            _write(keys, index, place, mask, a + 1)
        elif kind == JOIN:
            _join(keys, index, places, a, b, first, slots, mask)
        elif kind == LEAVE:
            if not _leave(keys, index, places, a, first, slots, mask):
                return False
        elif kind == REMEMBER:
            _write(keys, index, place, 1, 1)
        elif kind == RECALL:  # the next operation is for an edge that was remembered as true
            at += 1 - _read(keys, index, place, 1)
            _write(keys, index, place, 1, 0)
        elif kind == CLOSE and not _read(keys, index, complete, 1):
            return False
        else:
            _write(keys, index, complete, 1, 0)
    return True

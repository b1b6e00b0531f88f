"""The propagator for a connected set, and for a loop, which is one whose nodes have two edges each.

A depth-first search from a node that must be on finds what it can still reach, and by Tarjan's low points the
nodes and edges that every way to another such node must use.

Its arguments are whether it is a loop, and then a record for each node. Where records lie is given by their
offsets from the first argument. The fields from `_ORDER` to `_MATE` are scratch space, and hold addresses.
"""

from collections.abc import Sequence

from puzzlelab.engines.propagate.store import Memory, keep
from puzzlelab.kernels.kernel import helper, subroutine

# A node's record begins with its literal, and ends with its edges.
_NEXT = 2  # the following record
_ORDER, _LOW_POINT = 3, 4  # when the search came here, from 1; the earliest node that its subtree touches
_CURSOR, _PARENT, _WAY_IN = 5, 6, 7  # the next edge to try; the node and the edge that led here
_IS_NEEDED = 8  # whether some node of its subtree must be on
_MATE = 9  # in a loop, the other end of the path that ends here: itself with no edge, and 0 with two
_EDGES = 10

# An edge's record begins with its literal too. An edge has one at each end, with the same number.
_OTHER, _NUMBER = 2, 3
_EDGE_WORDS = 4

Words = tuple[int, int]
"""A literal: the address of a variable, and a mask."""


def arguments_for(on: Sequence[Words], edges: Sequence[tuple[int, int, Words]], is_loop: bool) -> list[int]:
    around: list[list[tuple[Words, int, int]]] = [[] for _ in on]
    for number, (a, b, used) in enumerate(edges):
        around[a].append((used, b, number))
        around[b].append((used, a, number))
    offsets = [1]
    for near in around:
        offsets.append(offsets[-1] + _EDGES + _EDGE_WORDS * len(near))
    arguments = [int(is_loop)]
    for literal, near, following in zip(on, around, offsets[1:], strict=True):
        arguments += [*literal, following, *[0] * (_EDGES - _ORDER)]
        arguments += [word for used, other, number in near for word in (*used, offsets[other], number)]
    return arguments


@helper
def _may_hold(m: Memory, literal: int) -> bool:
    return m[m[literal]] & m[literal + 1] != 0


@helper
def _holds(m: Memory, literal: int) -> bool:
    return m[m[literal]] & ~m[literal + 1] == 0


@helper
def _make_true(m: Memory, literal: int) -> bool:
    return keep(m, m[literal], m[literal + 1])


@helper
def _make_false(m: Memory, literal: int) -> bool:
    return keep(m, m[literal], ~m[literal + 1])


@helper
def _forbid_short_loops(m: Memory, start: int, end: int) -> None:
    """While the true edges make several paths, no edge may close one of them."""
    paths, node = 0, start + 1
    while node < end:
        for edge in range(node + _EDGES, start + m[node + _NEXT], _EDGE_WORDS):
            other = start + m[edge + _OTHER]
            if node < other and _holds(m, edge):
                one_end, other_end = m[node + _MATE], m[other + _MATE]
                paths += 1 - (one_end != node) - (other_end != other)
                m[node + _MATE] = m[other + _MATE] = 0
                if one_end and other_end and one_end != other:
                    m[one_end + _MATE], m[other_end + _MATE] = other_end, one_end
        node = start + m[node + _NEXT]
    node = start + 1 if paths > 1 else end
    while node < end:
        for edge in range(node + _EDGES, start + m[node + _NEXT], _EDGE_WORDS):
            if start + m[edge + _OTHER] == m[node + _MATE] and not _holds(m, edge):
                _make_false(m, edge)
        node = start + m[node + _NEXT]


@helper
def _search_from(m: Memory, start: int, root: int) -> bool:
    node, visited, is_loop = root, 1, m[start] != 0
    m[root + _ORDER], m[root + _LOW_POINT] = 1, 1
    while True:
        edge = m[node + _CURSOR]
        if edge < start + m[node + _NEXT]:
            m[node + _CURSOR] = edge + _EDGE_WORDS
            other = start + m[edge + _OTHER]
            if not (_may_hold(m, edge) and _may_hold(m, other)):
                continue
            if m[other + _ORDER] == 0:
                visited += 1
                m[other + _ORDER], m[other + _LOW_POINT] = visited, visited
                m[other + _PARENT], m[other + _WAY_IN] = node, edge
                node = other
            elif node != root and m[edge + _NUMBER] != m[m[node + _WAY_IN] + _NUMBER]:
                m[node + _LOW_POINT] = min(m[node + _LOW_POINT], m[other + _ORDER])
            continue
        if node == root:
            return True
        parent, edge, is_needed = m[node + _PARENT], m[node + _WAY_IN], m[node + _IS_NEEDED]
        if m[node + _LOW_POINT] >= m[parent + _ORDER]:  # every way from here to the root passes the parent
            is_bridge = m[node + _LOW_POINT] > m[parent + _ORDER]
            if is_loop:  # which a loop would have to pass twice
                if (is_bridge or parent != root) and not _make_false(m, edge):
                    return False
            elif is_needed and not (_make_true(m, parent) and (not is_bridge or _make_true(m, edge))):
                return False
        m[parent + _LOW_POINT] = min(m[parent + _LOW_POINT], m[node + _LOW_POINT])
        m[parent + _IS_NEEDED] |= is_needed
        node = parent


@subroutine
def connectivity(m: Memory, start: int, end: int) -> bool:
    root, node = 0, start + 1
    while node < end:
        m[node + _ORDER], m[node + _CURSOR], m[node + _MATE] = 0, node + _EDGES, node
        m[node + _IS_NEEDED] = _holds(m, node)
        root = node if m[node + _IS_NEEDED] else root
        node = start + m[node + _NEXT]
    if root == 0:
        return True
    if m[start]:
        _forbid_short_loops(m, start, end)
    if not _search_from(m, start, root):
        return False
    node = start + 1
    while node < end:
        if m[node + _ORDER] == 0 and not _make_false(m, node):
            return False
        node = start + m[node + _NEXT]
    return True

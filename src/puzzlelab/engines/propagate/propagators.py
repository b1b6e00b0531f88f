"""The propagators. Each takes the memory, and its record or its arguments, and returns False on failure.

One may prune as little as it likes, but must fail if all its variables are fixed and break the constraint.
To add a kind: write it here, give it a number and a line in `run`, and post it with `Network.post`.
"""

from puzzlelab.engines.propagate.connectivity import connectivity
from puzzlelab.engines.propagate.store import (
    ARGUMENTS,
    BASE,
    END,
    GUARD,
    GUARD_MASK,
    HUGE,
    KIND,
    Memory,
    contains,
    high,
    keep,
    low,
    narrow,
    remove,
    retire,
    save,
    shifted,
)  # fmt: skip
from puzzlelab.kernels.bits import highest_bit, lowest_bit, popcount, reversed_bits
from puzzlelab.kernels.kernel import helper, subroutine

TRIPLE, PAIR, CLAUSE, UNIT_SUM, PERMUTATION, LINEAR, GAP = range(7)
EXCLUDE, MAXIMUM, PRODUCT, ELEMENT, TABLE, CIRCUIT, CONNECTIVITY = range(7, 14)
LAST_IDEMPOTENT = CLAUSE
"""Up to this kind, a propagator need not hear of its own changes."""
SLOW_KINDS = (PERMUTATION, TABLE, CIRCUIT, CONNECTIVITY)
"""These wait until the others have nothing left to do."""


@helper
def triple(m: Memory, at: int) -> bool:
    """x + y = z on small variables, domain consistent. Arguments: x, y, z, and the shift between bits."""
    x, y, z = m[at], m[at + 1], m[at + 2]
    if popcount(m[x]) > popcount(m[y]):
        x, y = y, x
    xs, ys, zs, offset = m[x], m[y], m[z], m[at + 3]
    new_x = new_y = new_z = 0
    while xs:
        places = lowest_bit(xs) + offset
        sums = shifted(ys, places) & zs
        new_x |= xs & -xs if sums else 0
        new_y |= shifted(sums, -places)
        new_z |= sums
        xs &= xs - 1
    retire(m, at - ARGUMENTS, new_x & (new_x - 1) | new_y & (new_y - 1) == 0)
    return keep(m, x, new_x) & keep(m, y, new_y) & keep(m, z, new_z)


@helper
def pair(m: Memory, at: int) -> bool:
    """Any relation on two small variables. Arguments: x, y, and for each bit of x its supports in y."""
    x, y = m[at], m[at + 1]
    xs, ys = m[x], m[y]
    new_x = new_y = 0
    while xs:
        supports = m[at + 2 + lowest_bit(xs)] & ys
        new_x |= xs & -xs if supports else 0
        new_y |= supports
        xs &= xs - 1
    retire(m, at - ARGUMENTS, (new_x & (new_x - 1) == 0) | (new_y & (new_y - 1) == 0))
    return keep(m, x, new_x) & keep(m, y, new_y)


@helper
def clause(m: Memory, p: int) -> bool:
    """Arguments: literals, on different variables."""
    at, end, unit = p + ARGUMENTS, m[p + END], 0
    while at < end:
        if m[m[at]] & m[at + 1]:
            is_true = m[m[at]] & ~m[at + 1] == 0
            if unit or is_true:
                retire(m, p, is_true)
                return True
            unit = at
        at += 2
    return unit != 0 and keep(m, m[unit], m[unit + 1])


@helper
def _mirror(m: Memory, x: int, y: int, places: int) -> bool:
    """Where x + y is fixed, each domain is a mirror image of the other."""
    is_alive = keep(m, x, shifted(reversed_bits(m[y]), places))
    return is_alive & keep(m, y, shifted(reversed_bits(m[x]), places))


@helper
def unit_sum(m: Memory, p: int) -> bool:
    """An equation on small variables with factors of 1. Arguments: the total of their bits, and them."""
    start, end = p + ARGUMENTS + 1, m[p + END]
    total = m[start - 1]
    rise, fall, widest, unfixed, x, y = total, -total, 0, 0, 0, 0
    at = start
    while at < end:
        first, last = lowest_bit(m[m[at]]), highest_bit(m[m[at]])
        rise, fall, widest = rise - first, fall + last, max(widest, last - first)
        unfixed += first != last
        y = x if first != last else y
        x = m[at] if first != last else x
        at += 1
    if rise < 0 or fall < 0:
        return False
    if unfixed == 2:
        return _mirror(m, x, y, rise + lowest_bit(m[x]) + lowest_bit(m[y]) - 63)
    if unfixed < 2:
        retire(m, p, True)
        return unfixed == 0 or keep(m, x, (m[x] & -m[x]) << rise)
    is_alive, at = True, start if widest > min(rise, fall) else end
    while at < end:
        bits = m[m[at]]
        most, least = min(lowest_bit(bits) + rise, 63), max(highest_bit(bits) - fall, 0)
        is_alive &= keep(m, m[at], (-1 << least) & ~(-2 << most))
        at += 1
    return is_alive


@helper
def permutation(m: Memory, start: int, end: int) -> bool:
    """What all-different adds to its pairs: enough values must be left, and if none is spare, each is used.

    Arguments: for each term, a small variable and the shift of its bits.
    """
    once = twice = fixed = 0
    at = start
    while at < end:
        bits = m[m[at]] << m[at + 1]
        twice |= once & bits
        once |= bits
        fixed |= 0 if bits & (bits - 1) else bits
        at += 2
    spare = popcount(once) - ((end - start) >> 1)
    lone = once & ~twice & ~fixed
    if spare or not lone:
        return bool(spare >= 0)
    at = start
    while at < end:
        bits = shifted(lone, -m[at + 1]) & m[m[at]]
        if bits and (bits & (bits - 1) or not keep(m, m[at], bits)):
            return False
        at += 2
    return True


@subroutine
def linear(m: Memory, p: int, is_enforced: bool) -> bool:
    """A sum lies in a range or, for a GAP, outside it. Arguments: the range, then (variable, factor) pairs.

    If the sum cannot, the enforcement literal is made false.
    """
    start, end = p + ARGUMENTS + 2, m[p + END]
    least, most = m[start - 2], m[start - 1]
    bottom = top = widest = unfixed = last = previous = 0
    at = start
    while at < end:
        a, b = low(m, m[at]) * m[at + 1], high(m, m[at]) * m[at + 1]
        bottom += min(a, b)
        top += max(a, b)
        widest = max(widest, abs(a - b))
        unfixed += a != b
        previous = last if a != b else previous
        last = at if a != b else last
        at += 2

    is_possible, is_gap = True, m[p + KIND] == GAP
    if unfixed == 1 and least == most and bottom < least < top:  # one value of one variable decides
        x, factor = m[last], m[last + 1]
        steps = (least - bottom) // abs(factor)
        value = low(m, x) + steps if factor > 0 else high(m, x) - steps
        is_hit = steps * abs(factor) == least - bottom and contains(m, x, value)
        if is_gap:
            return remove(m, x, value) if is_hit and is_enforced else True
        is_possible = is_hit
    elif is_gap:
        if bottom >= least:
            least, most = most + 1, top
        elif top <= most:
            least, most = bottom, least - 1
        else:
            return True
    if not is_possible or bottom > most or top < least or least > most:
        return keep(m, m[p + GUARD], ~m[p + GUARD_MASK]) if not is_enforced else False
    rise, fall = min(most, top) - bottom, top - max(least, bottom)
    if bottom >= least and top <= most:
        retire(m, p, True)
        return True
    if not is_enforced:
        return True

    if unfixed == 2 and least == most and m[m[last]] and m[m[previous]]:
        x, y, a, b = m[last], m[previous], m[last + 1], m[previous + 1]
        if abs(a) == 1 and abs(b) == 1:  # each domain is a shifted copy of the other, or a mirror image
            total = (rise + min(a * low(m, x), a * high(m, x)) + min(b * low(m, y), b * high(m, y))) * a
            if a == b:
                return _mirror(m, x, y, total - m[x + BASE] - m[y + BASE] - 63)
            places = total - m[x + BASE] + m[y + BASE]
            return keep(m, x, shifted(m[y], places)) and keep(m, y, shifted(m[x], -places))

    at = start if widest > min(rise, fall) else end
    while at < end:
        x, factor = m[at], m[at + 1]
        first, final = low(m, x), high(m, x)
        up, down = (rise, fall) if factor > 0 else (fall, rise)
        if (final - first) * abs(factor) > min(up, down):
            if abs(factor) != 1:
                up, down = up // abs(factor), down // abs(factor)
            if not narrow(m, x, final - min(down, final - first), first + min(up, final - first)):
                return False
        at += 2
    return True


@subroutine
def exclude(m: Memory, at: int, end: int) -> bool:
    """One term of an all-different, once it is fixed. Arguments: its place, then (variable, offset) pairs."""
    own = at + 1 + 2 * m[at]
    if low(m, m[own]) != high(m, m[own]):
        return True
    value = low(m, m[own]) + m[own + 1]
    at += 1
    while at < end:
        if at != own and not remove(m, m[at], value - m[at + 1]):
            return False
        at += 2
    return True


@subroutine
def maximum(m: Memory, start: int, end: int) -> bool:
    """Arguments: the target, then the operands."""
    target = m[start]
    least = most = -HUGE
    floor, ceiling = low(m, target), high(m, target)
    reaching = last = 0
    for at in range(start + 1, end):
        if not narrow(m, m[at], low(m, m[at]), ceiling):
            return False
        least, most = max(least, low(m, m[at])), max(most, high(m, m[at]))
        if high(m, m[at]) >= floor:
            reaching, last = reaching + 1, m[at]
    return narrow(m, target, least, most) and (reaching != 1 or narrow(m, last, floor, ceiling))


@subroutine
def product(m: Memory, at: int) -> bool:
    """x * y = z, on bounds. Arguments: x, y, z."""
    x, y, z = m[at], m[at + 1], m[at + 2]
    for _ in range(2):
        a, b, c, d = low(m, x), high(m, x), low(m, y), high(m, y)
        least, most = min(a * c, a * d, b * c, b * d), max(a * c, a * d, b * c, b * d)
        if not narrow(m, z, least, most):
            return False
        e, f = low(m, z), high(m, z)
        if d < 0:
            c, d, e, f = -d, -c, -f, -e
        if c == 0 and (e > 0 or f < 0):
            c = 1
        if 0 < c <= d and not narrow(m, x, -(-e // (d if e > 0 else c)), f // (c if f > 0 else d)):
            return False
        x, y = y, x
    return True


@subroutine
def element(m: Memory, at: int) -> bool:
    """Arguments: the index, the target, the index's first value, and a variable for each value from there."""
    index, target, entries = m[at], m[at + 1], at + 3 - m[at + 2]
    floor, ceiling = low(m, target), high(m, target)
    least, most, supports = HUGE, -HUGE, 0
    for place in range(low(m, index), high(m, index) + 1):
        if contains(m, index, place):
            x = m[entries + place]
            first, last = max(low(m, x), floor), min(high(m, x), ceiling)
            bits = shifted(m[x], m[x + BASE] - m[target + BASE]) & m[target] if m[x] and m[target] else -1
            if bits and (first < last or (first == last and contains(m, target, first))):
                least, most, supports = min(least, first), max(most, last), supports | bits
            elif not remove(m, index, place):
                return False
    if not narrow(m, target, least, most) or (m[target] and not keep(m, target, supports)):
        return False
    if low(m, index) != high(m, index):
        return True
    x = m[entries + low(m, index)]
    if m[x] and m[target]:
        return keep(m, x, shifted(m[target], m[target + BASE] - m[x + BASE]))
    return narrow(m, x, low(m, target), high(m, target))


@subroutine
def table(m: Memory, at: int) -> bool:
    """Simple tabular reduction (Ullmann, 2007): rows that no longer fit are swapped past the live ones.

    Arguments: the width, the number of live rows, the variables, and the rows.
    """
    width, live, columns = m[at], m[at + 1], at + 2
    rows = columns + width
    row, end = rows, rows + live * width
    while row < end:
        column = 0
        while column < width and contains(m, m[columns + column], m[row + column]):
            column += 1
        if column == width:
            row += width
        else:
            end, live = end - width, live - 1
            for column in range(width):
                m[row + column], m[end + column] = m[end + column], m[row + column]
    if live == 0:
        return False
    if live != m[at + 1]:
        save(m, at + 1)
        m[at + 1] = live
    for column in range(width):
        x, row = m[columns + column], rows + column
        least, most, bits = HUGE, -HUGE, 0
        while row < end and (m[x] == 0 or bits != m[x]):
            least, most = min(least, m[row]), max(most, m[row])
            bits |= 1 << ((m[row] - m[x + BASE]) & 63)
            row += width
        if not (keep(m, x, bits) if m[x] else narrow(m, x, least, most)):
            return False
    return True


@subroutine
def circuit(m: Memory, at: int, end: int) -> bool:
    """No cycle leaves out a node that must be visited. Other constraints see to the degrees.

    Arguments: the number of nodes; whether every cycle must pass through a depot, whose arcs are left out;
    three words of scratch for each node; and (tail, head, literal) for each arc.
    """
    nodes, has_depot = m[at], m[at + 1]
    after = at + 2
    origin, length, arcs = after + nodes, after + 2 * nodes, after + 3 * nodes
    for node in range(nodes):
        m[after + node], m[origin + node], m[length + node] = -1, node, 1
    needed = nodes  # the nodes that cannot be skipped by a loop
    at = arcs
    while at < end:
        if m[at] == m[at + 1] and not has_depot:
            needed -= m[m[at + 2]] & m[at + 3] != 0
        elif m[m[at + 2]] & ~m[at + 3] == 0:
            # Join two paths. `origin` is kept at a path's last node, and `after` has its last at its first.
            tail, head = m[at], m[at + 1]
            first, last = m[origin + tail], m[after + head] if m[after + head] >= 0 else head
            if first == head:
                m[length + first] = -m[length + first]
            else:
                m[origin + last], m[after + first] = first, last
                m[length + first] += m[length + head]
        at += 4
    cycles = 0
    for node in range(nodes):
        if m[length + node] < 0:
            cycles += 1
            if has_depot or cycles > 1 or -m[length + node] < needed:
                return False
    at = arcs
    while at < end:
        tail, head, x = m[at], m[at + 1], m[at + 2]
        is_open = tail != head and m[x] & ~m[at + 3] != 0
        is_short = m[origin + tail] == head and (has_depot != 0 or 0 < m[length + head] < needed)
        if is_open and is_short:
            keep(m, x, ~m[at + 3])
        at += 4
    return True


@helper
def run(m: Memory, p: int) -> bool:
    """Compiled code has no table of functions, so the kinds are tried in turn, the commonest first."""
    kind, at, end = m[p + KIND], p + ARGUMENTS, m[p + END]
    guard = m[m[p + GUARD]]
    is_enforced = guard & ~m[p + GUARD_MASK] == 0
    if LINEAR <= kind <= GAP:
        return guard & m[p + GUARD_MASK] == 0 or linear(m, p, is_enforced)
    if not is_enforced:
        return True
    if kind == TRIPLE:
        return triple(m, at)
    if kind == PAIR:
        return pair(m, at)
    if kind == CLAUSE:
        return clause(m, p)
    if kind == UNIT_SUM:
        return unit_sum(m, p)
    if kind == PERMUTATION:
        return permutation(m, at, end)
    if kind == EXCLUDE:
        return exclude(m, at, end)
    if kind == MAXIMUM:
        return maximum(m, at, end)
    if kind == PRODUCT:
        return product(m, at)
    if kind == ELEMENT:
        return element(m, at)
    if kind == TABLE:
        return table(m, at)
    if kind == CIRCUIT:
        return circuit(m, at, end)
    return connectivity(m, at, end)

"""Follow the consequences of every assumption, and find the shortest proof of each conclusion.

The candidates that are left are numbered from 0. The fact 2c + 1 says that candidate c is right, and 2c that
it is wrong, so `fact ^ 1` is the opposite. Rivals cannot both be right. A unit is a set of candidates with
exactly one right: those of a cell, or a digit's places in a house. A fact's length is the number of facts
that it rests on, itself and the assumption included; 0 means that it does not follow.
"""

from typing import NamedTuple

from puzzlelab.kernels.bits import popcount, stop_requested
from puzzlelab.kernels.kernel import Array, helper, kernel

# What a chain may use.
CELLS = 1  # the units of cells, and rivals with different digits
HOUSES = 2  # the units of houses
DYNAMIC = 4  # units that the assumption itself has cut down to one candidate
PATTERNS = 8  # locked candidates, pairs and X-wings that the assumption brings about
CASES = 16  # conclusions that follow from each candidate of a unit

# How a conclusion is proved. Each comes with a number.
REVERSAL = 0  # its opposite leads to it
CONTRADICTION = 1  # its opposite makes this candidate both right and wrong
EITHER_WAY = 2  # it follows whether this candidate is right or wrong
EACH_CASE = 3  # it follows from each candidate of this unit

NO_PROOF = 1 << 30


class Links(NamedTuple):
    """In a pair of arrays `x_start` and `x`, the list for i is x[x_start[i] : x_start[i + 1]]."""

    digits: Array
    are_rivals: Array
    rivals_start: Array
    rivals: Array
    members_start: Array
    members: Array
    units_start: Array
    units: Array
    cell_units: int
    """So many units, the first ones, are cells."""


class Trail(NamedTuple):
    """What follows from one assumption."""

    facts: Array
    """In the order of discovery."""
    grounds: Array
    """For each fact, a bit set of those that it rests on."""
    struck: Array
    """For each candidate, whether its units have been told that it is wrong."""
    left: Array
    """For each unit, how many members are not struck."""


@helper
def _begin(trail: Trail, fact: int) -> None:
    for word in range(trail.grounds.shape[1]):
        trail.grounds[fact, word] = 0
    trail.grounds[fact, fact >> 6] = 1 << (fact & 63)


@helper
def _rest_on(trail: Trail, fact: int, ground: int) -> None:
    for word in range(trail.grounds.shape[1]):
        trail.grounds[fact, word] |= trail.grounds[ground, word]


@helper
def _rest_on_unit(links: Links, trail: Trail, fact: int, unit: int) -> None:
    for index in range(links.members_start[unit], links.members_start[unit + 1]):
        if trail.struck[links.members[index]]:
            _rest_on(trail, fact, 2 * links.members[index])


@helper
def _record(trail: Trail, lengths: Array, fact: int, count: int) -> int:
    length = 0
    for word in range(trail.grounds.shape[1]):
        length += popcount(trail.grounds[fact, word])
    lengths[fact] = length
    trail.facts[count] = fact
    return count + 1


@helper
def _survivor(links: Links, trail: Trail, unit: int, besides: int) -> int:
    for index in range(links.members_start[unit], links.members_start[unit + 1]):
        member: int = links.members[index]
        if member != besides and not trail.struck[member]:
            return member
    return -1


@helper
def _size(links: Links, unit: int) -> int:
    size: int = links.members_start[unit + 1] - links.members_start[unit]
    return size


@helper
def _strike_locked(links: Links, trail: Trail, lengths: Array, count: int) -> int:
    """Strike the candidates that are rivals of all that is left of a unit."""
    for unit in range(len(trail.left)):
        if 2 <= trail.left[unit] < _size(links, unit):
            first = _survivor(links, trail, unit, -1)
            for index in range(links.rivals_start[first], links.rivals_start[first + 1]):
                rival = links.rivals[index]
                doomed = lengths[2 * rival] == 0
                for place in range(links.members_start[unit], links.members_start[unit + 1]):
                    member = links.members[place]
                    doomed = doomed and (trail.struck[member] or links.are_rivals[member, rival])
                if doomed:
                    _begin(trail, 2 * rival)
                    _rest_on_unit(links, trail, 2 * rival, unit)
                    count = _record(trail, lengths, 2 * rival, count)
    return count


@helper
def _strike_by_pairs(links: Links, trail: Trail, lengths: Array, count: int) -> int:
    """Two units are down to a, b and c, d. If a, c are rivals and so are b, d, then a or c is right.

    Naked pairs, hidden pairs and X-wings are all this.
    """
    for place in range(2 * len(trail.left)):
        unit = place >> 1
        if trail.left[unit] != 2 or _size(links, unit) == 2:
            continue
        a = _survivor(links, trail, unit, -1)
        b = _survivor(links, trail, unit, a)
        if place & 1:
            a, b = b, a
        for index in range(links.rivals_start[a], links.rivals_start[a + 1]):
            c = links.rivals[index]
            for slot in range(links.units_start[c], links.units_start[c + 1]):
                other = links.units[slot]
                if trail.left[other] != 2 or trail.struck[c] or c == b:
                    continue
                d = _survivor(links, trail, other, c)
                if d == a or not links.are_rivals[b, d]:
                    continue
                for second in range(links.rivals_start[a], links.rivals_start[a + 1]):
                    rival = links.rivals[second]
                    if links.are_rivals[c, rival] and lengths[2 * rival] == 0:
                        _begin(trail, 2 * rival)
                        _rest_on_unit(links, trail, 2 * rival, unit)
                        _rest_on_unit(links, trail, 2 * rival, other)
                        count = _record(trail, lengths, 2 * rival, count)
    return count


@kernel
def follow(links: Links, trail: Trail, lengths: Array, assumption: int, allowed: int) -> int:
    """Fill `lengths`, breadth first. A dynamic chain ends at a contradiction, and returns its candidate."""
    for fact in range(len(lengths)):
        lengths[fact] = trail.struck[fact >> 1] = 0
    for unit in range(len(trail.left)):
        trail.left[unit] = _size(links, unit)
    _begin(trail, assumption)
    count = _record(trail, lengths, assumption, 0)
    next_right = next_wrong = 0
    while True:
        if next_right < count:
            fact = trail.facts[next_right]
            next_right += 1
            if fact & 1:
                right = fact >> 1
                for index in range(links.rivals_start[right], links.rivals_start[right + 1]):
                    rival: int = links.rivals[index]
                    if lengths[2 * rival] == 0 and (
                        allowed & CELLS or links.digits[rival] == links.digits[right]
                    ):
                        _begin(trail, 2 * rival)
                        _rest_on(trail, 2 * rival, fact)
                        count = _record(trail, lengths, 2 * rival, count)
                        if allowed & DYNAMIC and lengths[2 * rival + 1]:
                            return rival
        elif next_wrong < count:
            fact = trail.facts[next_wrong]
            next_wrong += 1
            if fact & 1:
                continue
            wrong = fact >> 1
            trail.struck[wrong] = 1
            for index in range(links.units_start[wrong], links.units_start[wrong + 1]):
                unit = links.units[index]
                trail.left[unit] -= 1
                usable = allowed & (CELLS if unit < links.cell_units else HOUSES)
                if usable and trail.left[unit] == 1 and (allowed & DYNAMIC or _size(links, unit) == 2):
                    last = _survivor(links, trail, unit, -1)
                    if lengths[2 * last + 1] == 0:
                        _begin(trail, 2 * last + 1)
                        _rest_on_unit(links, trail, 2 * last + 1, unit)
                        count = _record(trail, lengths, 2 * last + 1, count)
                        if allowed & DYNAMIC and lengths[2 * last]:
                            return last
            if not allowed & DYNAMIC:  # a static chain remembers nothing
                trail.struck[wrong] = 0
                for index in range(links.units_start[wrong], links.units_start[wrong + 1]):
                    trail.left[links.units[index]] += 1
        else:
            if allowed & PATTERNS:
                count = _strike_locked(links, trail, lengths, count)
                if count == next_wrong:
                    count = _strike_by_pairs(links, trail, lengths, count)
            if count == next_wrong:
                return -1


@helper
def _offer(proofs: Array, fact: int, length: int, kind: int, number: int) -> None:
    if length < proofs[fact, 0]:
        proofs[fact, 0], proofs[fact, 1], proofs[fact, 2] = length, kind, number


@kernel
def survey(links: Links, trail: Trail, lengths: Array, allowed: int, proofs: Array, flag: Array) -> None:
    """Fill `lengths[assumption, fact]`, and give each fact its shortest proof: length, kind and number."""
    facts = len(lengths)
    for fact in range(facts):
        proofs[fact, 0] = NO_PROOF
    for fact in range(facts):
        if stop_requested(flag):
            return
        both = follow(links, trail, lengths[fact], fact, allowed)
        if both >= 0:
            _offer(
                proofs, fact ^ 1, lengths[fact, 2 * both] + lengths[fact, 2 * both + 1], CONTRADICTION, both
            )
        elif lengths[fact, fact ^ 1]:
            _offer(proofs, fact ^ 1, lengths[fact, fact ^ 1], REVERSAL, 0)
    if not allowed & CASES:
        return
    for candidate in range(facts // 2 if allowed & DYNAMIC else 0):
        for fact in range(facts):
            if_wrong, if_right = lengths[2 * candidate, fact], lengths[2 * candidate + 1, fact]
            if if_wrong and if_right:
                _offer(proofs, fact, if_wrong + if_right, EITHER_WAY, candidate)
    for unit in range(len(trail.left)):
        for fact in range(facts):
            total = 0
            for index in range(links.members_start[unit], links.members_start[unit + 1]):
                length = lengths[2 * links.members[index] + 1, fact]
                if length == 0:
                    break
                total += length
            else:
                _offer(proofs, fact, total, EACH_CASE, unit)


@kernel
def shortest_loop(links: Links, lengths: Array) -> tuple[int, int, int]:
    """From a static survey: a length, and two rivals of one digit that cannot both be wrong.

    Only a loop that strikes something counts: the two have a rival in common.
    """
    best = (NO_PROOF, 0, 0)
    for one in range(len(links.digits)):
        for index in range(links.rivals_start[one], links.rivals_start[one + 1]):
            other = links.rivals[index]
            length = lengths[2 * one, 2 * other + 1]
            if 4 <= length < best[0] and links.digits[one] == links.digits[other]:
                for second in range(links.rivals_start[one], links.rivals_start[one + 1]):
                    if links.are_rivals[other, links.rivals[second]]:
                        best = (int(length), one, int(other))
    return best

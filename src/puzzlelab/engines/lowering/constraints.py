"""Global and arithmetic constraints as sums of Booleans."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import reduce
from itertools import combinations, product
from math import prod

from puzzlelab.engines.lowering.builder import FALSE, MOST_VALUES, TRUE, Builder, Linear, When

# CP-SAT's global constraints, stated on a literal for each value.

Arc = tuple[int, int, int]
"""Its tail, its head, and a literal or a label."""


def odd_parity(builder: Builder, literals: Sequence[int], when: When) -> None:
    parity = FALSE
    for literal in literals:
        before, parity = parity, builder.new()
        for a, b in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
            builder.clause([-a * b * parity], [a * before, b * literal])
    builder.clause([parity], when)


def all_different(builder: Builder, expressions: Sequence[Linear], when: When) -> None:
    if not all(map(builder.is_small, expressions)):
        for a, b in combinations(expressions, 2):
            builder.clause([builder.at_most(a - b, -1), builder.at_most(b - a, -1)], when)
        return
    takers = defaultdict(list)
    for expression in expressions:
        for value, literal in builder.values(expression).items():
            takers[value].append(literal)
    least = 1 if len(takers) == len(expressions) else 0  # with no value to spare, each is taken
    for value in sorted(takers):
        builder.count(takers[value], least, 1, when)


def element(builder: Builder, index: Linear, array: Sequence[Linear], target: Linear, when: When) -> None:
    builder.require(index, [(0, len(array) - 1)] if array else [], when)
    if not any(entry.factors for entry in array):
        table(builder, [index, target], [(place, entry.constant) for place, entry in enumerate(array)], when)
        return
    for place, entry in enumerate(array):
        builder.require(target - entry, [(0, 0)], [*when, builder.equals(index, place)])


def table(builder: Builder, columns: Sequence[Linear], rows: Collection[Sequence[int]], when: When) -> None:
    spelt = dict.fromkeys(tuple(map(builder.equals, columns, row)) for row in rows)
    possible = [row for row in spelt if FALSE not in row]
    are_small = all(map(builder.is_small, columns))
    if len(columns) == 2 and are_small:
        # A value of one column is supported by values of the other, with no variable for a row.
        supporters = [[row[1] for row in possible], [row[0] for row in possible]]
    else:
        chosen = [builder.all_of(row) for row in possible]
        builder.count(chosen, 1, 1, when)
        supporters = [chosen] * len(columns)
    for place, column in enumerate(columns if are_small else ()):
        support = defaultdict(list)
        for row, supporter in zip(possible, supporters[place], strict=True):
            support[row[place]].append(supporter)
        for literal in builder.values(column).values():
            builder.clause(support[literal], [*when, literal])


def forbidden(
    builder: Builder, columns: Sequence[Linear], rows: Collection[Sequence[int]], when: When
) -> None:
    for row in rows:
        builder.clause([], [*when, *map(builder.equals, columns, row)])


def inverse(builder: Builder, forward: Sequence[Linear], backward: Sequence[Linear], when: When) -> None:
    for side, other in ((forward, backward), (backward, forward)):
        for place, entry in enumerate(side):
            builder.require(entry, [(0, len(other) - 1)], when)
            for value, partner in enumerate(other):
                builder.clause([builder.equals(partner, place)], [*when, builder.equals(entry, value)])


def automaton(
    builder: Builder,
    word: Sequence[Linear],
    start: int,
    finals: Collection[int],
    moves: Sequence[Arc],
    when: When,
) -> None:
    """A Boolean for each time and each state that can be reached by then and can still end well."""
    usable: list[list[Arc]] = []
    states = {start}
    for letter in word:
        usable.append([(a, b, read) for a, b, label in moves
                       if a in states and (read := builder.equals(letter, label)) != FALSE])  # fmt: skip
        states = {head for _, head, _ in usable[-1]}
    states &= set(finals)
    for time in reversed(range(len(word))):
        usable[time] = [arc for arc in usable[time] if arc[1] in states]
        states = {tail for tail, _, _ in usable[time]}
    if not states:
        builder.clause([], when)
        return

    now = {start: TRUE}
    for arcs in usable:
        then = {state: builder.new() for state in sorted({head for _, head, _ in arcs})}
        builder.count(then.values(), 1, 1)
        for tail, head, read in arcs:
            builder.clause([then[head]], [*when, now[tail], read])
        for state, literal in now.items():
            builder.clause([read for tail, _, read in arcs if tail == state], [*when, literal])
        # Implied, so that propagation also runs backward.
        for state, literal in then.items():
            builder.clause([now[tail] for tail, head, _ in arcs if head == state], [*when, literal])
            builder.clause([read for _, head, read in arcs if head == state], [*when, literal])
        now = then


def circuit(builder: Builder, arcs: Sequence[Arc], when: When) -> None:
    """Each node on the circuit has a place, one more than the node before it. A loop leaves its node out."""
    leaving, entering = defaultdict(list), defaultdict(list)
    for tail, head, literal in arcs:
        leaving[tail].append((head, literal))
        entering[head].append((tail, literal))
    nodes = sorted(leaving.keys() | entering.keys())
    is_on = {
        node: builder.all_of(-literal for head, literal in leaving[node] if head == node) for node in nodes
    }
    # The first node that is on has place 0. It is known if some node must be, and the busiest serves best.
    nodes.sort(key=lambda node: (is_on[node] != TRUE, -len(leaving[node])))
    places = [
        {n: builder.all_of([is_on[n], *(-is_on[m] for m in nodes[:rank])]) for rank, n in enumerate(nodes)}
    ]
    are_all_on = set(is_on.values()) == {TRUE}
    for _ in nodes[1:]:
        places.append({node: builder.new() for node in nodes})
        builder.count(places[-1].values(), int(are_all_on), 1, when)
    nowhere = dict.fromkeys(nodes, FALSE)
    for now, then in zip(places, [*places[1:], nowhere], strict=False):
        home = places[0] if then is nowhere or not are_all_on else nowhere  # where the circuit may close
        for node in nodes:
            onward = [(head, literal) for head, literal in leaving[node] if head != node]
            for head, literal in onward:
                builder.clause([then[head], home[head]], [*when, now[node], literal])
            # Implied: the next place goes to a neighbour, by one of the arcs to it.
            builder.clause([p[head] for head, _ in onward for p in (then, home)], [*when, now[node]])
            for head in dict(onward):
                builder.clause([arc for to, arc in onward if to == head], [*when, now[node], then[head]])
    for node in nodes:
        builder.count([-is_on[node], *(place[node] for place in places)], 1, 1, when)
        builder.count((literal for _, literal in leaving[node]), 1, 1, when)
        builder.count((literal for _, literal in entering[node]), 1, 1, when)


# CP-SAT's constraints that make a target the result of an operation.

_ZERO = [(0, 0)]


def maximum(builder: Builder, target: Linear, operands: Sequence[Linear], when: When) -> None:
    """CP-SAT states a minimum and an absolute value as this too."""
    for operand in operands:
        excess = target - operand
        builder.require(excess, [(0, max(excess.bounds[1], 0))], when)
    builder.clause([builder.at_most(target - operand, 0) for operand in operands], when)


def multiplication(builder: Builder, target: Linear, operands: Sequence[Linear], when: When) -> None:
    if not _tabulated(builder, target, operands, prod, when):
        builder.require(target - reduce(builder.times, operands, Linear({}, 1)), _ZERO, when)


def division(builder: Builder, target: Linear, operands: Sequence[Linear], when: When) -> None:
    if not _tabulated(builder, target, operands, lambda pair: _truncated(*pair), when):
        builder.require(target - _divided(builder, *operands)[0], _ZERO, when)


def modulo(builder: Builder, target: Linear, operands: Sequence[Linear], when: When) -> None:
    if not _tabulated(builder, target, operands, lambda pair: pair[0] - pair[1] * _truncated(*pair), when):
        builder.require(target - _divided(builder, *operands)[1], _ZERO, when)


def _truncated(dividend: int, divisor: int) -> int:
    """CP-SAT rounds toward zero, where Python rounds down."""
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)


def _tabulated(
    builder: Builder,
    target: Linear,
    operands: Sequence[Linear],
    operation: Callable[[list[int]], int],
    when: When,
) -> bool:
    """State the result for each combination of values, unless they are too many."""
    integers = list(dict.fromkeys(integer for operand in operands for integer in operand.factors))
    if prod(integer.size for integer in integers) > MOST_VALUES:
        return False
    for combination in product(*(builder.values(Linear({integer: 1})).items() for integer in integers)):
        values = {integer: value for integer, (value, _) in zip(integers, combination, strict=True)}
        result = operation([operand.at(values) for operand in operands])
        builder.clause([builder.equals(target, result)], [*when, *(literal for _, literal in combination)])
    return True


def _divided(builder: Builder, dividend: Linear, divisor: Linear) -> tuple[Linear, Linear]:
    """The quotient and the remainder. CP-SAT has made sure that the divisor is never 0."""
    largest, widest = (max(map(abs, each.bounds)) for each in (dividend, divisor))
    quotient = Linear.of([(builder.integer([(-largest, largest)]), 1)])
    remainder = Linear.of([(builder.integer([(1 - widest, widest - 1)]), 1)])
    builder.require(builder.times(quotient, divisor) + remainder - dividend, _ZERO)
    # The remainder has the dividend's sign, and is smaller in size than the divisor.
    is_negative, is_divisor_negative = builder.at_most(dividend, -1), builder.at_most(divisor, -1)
    for sign, has_sign in ((1, -is_negative), (-1, is_negative)):
        builder.require(remainder * sign, [(0, widest)], [has_sign])
        for divisor_sign, divisor_has_sign in ((1, -is_divisor_negative), (-1, is_divisor_negative)):
            room = divisor * divisor_sign - remainder * sign
            builder.require(room, [(1, widest)], [has_sign, divisor_has_sign])
    return quotient, remainder

"""The global, arithmetic and scheduling constraints as sums of Booleans."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import reduce
from itertools import combinations, product
from math import prod

from puzzlelab.engines.lowering.builder import FALSE, MOST_VALUES, TRUE, Builder, Integer, Linear, When
from puzzlelab.engines.protos import Interval

Arc = tuple[int, int, int]
"""Its tail, its head, and its literal."""

_ZERO = [(0, 0)]


class Constraints(Builder):
    """A method for each kind that `protos.Reader` hands over."""

    def odd_parity(self, literals: Sequence[int], when: When) -> None:
        parity = FALSE
        for literal in literals:
            before, parity = parity, self.new()
            for a, b in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
                self.clause([-a * b * parity], [a * before, b * literal])
        self.clause([parity], when)

    def all_different(self, expressions: Sequence[Linear], when: When) -> None:
        if not all(map(self.is_small, expressions)):
            for a, b in combinations(expressions, 2):
                self.clause([self.at_most(a - b, -1), self.at_most(b - a, -1)], when)
            return
        takers = defaultdict(list)
        for expression in expressions:
            for value, literal in self.values(expression).items():
                takers[value].append(literal)
        least = 1 if len(takers) == len(expressions) else 0  # with no value to spare, each is taken
        for value in sorted(takers):
            self.count(takers[value], least, 1, when)

    def element(self, index: Linear, array: Sequence[Linear], target: Linear, when: When) -> None:
        self.require(index, [(0, len(array) - 1)] if array else [], when)
        if not any(entry.factors for entry in array):
            self.table([index, target], [(place, entry.constant) for place, entry in enumerate(array)], when)
            return
        for place, entry in enumerate(array):
            self.require(target - entry, [(0, 0)], [*when, self.equals(index, place)])

    def table(self, columns: Sequence[Linear], rows: Collection[Sequence[int]], when: When) -> None:
        spelt = dict.fromkeys(tuple(map(self.equals, columns, row)) for row in rows)
        possible = [row for row in spelt if FALSE not in row]
        are_small = all(map(self.is_small, columns))
        if len(columns) == 2 and are_small:
            # A value of one column is supported by values of the other, with no variable for a row.
            supporters = [[row[1] for row in possible], [row[0] for row in possible]]
        else:
            chosen = [self.all_of(row) for row in possible]
            self.count(chosen, 1, 1, when)
            supporters = [chosen] * len(columns)
        for place, column in enumerate(columns if are_small else ()):
            support = defaultdict(list)
            for row, supporter in zip(possible, supporters[place], strict=True):
                support[row[place]].append(supporter)
            for literal in self.values(column).values():
                self.clause(support[literal], [*when, literal])

    def forbidden(self, columns: Sequence[Linear], rows: Collection[Sequence[int]], when: When) -> None:
        for row in rows:
            self.clause([], [*when, *map(self.equals, columns, row)])

    def inverse(self, forward: Sequence[Linear], backward: Sequence[Linear], when: When) -> None:
        for side, other in ((forward, backward), (backward, forward)):
            for place, entry in enumerate(side):
                self.require(entry, [(0, len(other) - 1)], when)
                for value, partner in enumerate(other):
                    self.clause([self.equals(partner, place)], [*when, self.equals(entry, value)])

    def automaton(
        self,
        word: Sequence[Linear],
        start: int,
        finals: Collection[int],
        moves: Sequence[tuple[int, int, int]],
        when: When,
    ) -> None:
        """A Boolean for each time and each state that can be reached by then and can still end well.

        A move is (state, letter, next state).
        """
        usable: list[list[Arc]] = []
        states = {start}
        for letter in word:
            usable.append(
                [
                    (a, b, read)
                    for a, label, b in moves
                    if a in states and (read := self.equals(letter, label)) != FALSE
                ]
            )
            states = {head for _, head, _ in usable[-1]}
        states &= set(finals)
        for time in reversed(range(len(word))):
            usable[time] = [arc for arc in usable[time] if arc[1] in states]
            states = {tail for tail, _, _ in usable[time]}
        if not states:
            self.clause([], when)
            return

        now = {start: TRUE}
        for arcs in usable:
            then = {state: self.new() for state in sorted({head for _, head, _ in arcs})}
            self.count(then.values(), 1, 1)
            for tail, head, read in arcs:
                self.clause([then[head]], [*when, now[tail], read])
            for state, literal in now.items():
                self.clause([read for tail, _, read in arcs if tail == state], [*when, literal])
            # Implied, so that propagation also runs backward.
            for state, literal in then.items():
                self.clause([now[tail] for tail, head, _ in arcs if head == state], [*when, literal])
                self.clause([read for _, head, read in arcs if head == state], [*when, literal])
            now = then

    def circuit(self, arcs: Sequence[Arc], when: When) -> None:
        """A node on the circuit has a place, one more than the node before. A loop leaves its node out."""
        leaving, entering = defaultdict(list), defaultdict(list)
        for tail, head, literal in arcs:
            leaving[tail].append((head, literal))
            entering[head].append((tail, literal))
        nodes = sorted(leaving.keys() | entering.keys())
        is_on = {
            node: self.all_of(-literal for head, literal in leaving[node] if head == node) for node in nodes
        }
        # The first node that is on has place 0. It is known if some node must be; the busiest serves best.
        nodes.sort(key=lambda node: (is_on[node] != TRUE, -len(leaving[node])))
        places = [
            {n: self.all_of([is_on[n], *(-is_on[m] for m in nodes[:rank])]) for rank, n in enumerate(nodes)}
        ]
        are_all_on = set(is_on.values()) == {TRUE}
        for _ in nodes[1:]:
            places.append({node: self.new() for node in nodes})
            self.count(places[-1].values(), int(are_all_on), 1, when)
        nowhere = dict.fromkeys(nodes, FALSE)
        for now, then in zip(places, [*places[1:], nowhere], strict=False):
            home = places[0] if then is nowhere or not are_all_on else nowhere  # where the circuit may close
            for node in nodes:
                onward = [(head, literal) for head, literal in leaving[node] if head != node]
                for head, literal in onward:
                    self.clause([then[head], home[head]], [*when, now[node], literal])
                # Implied: the next place goes to a neighbour, by one of the arcs to it.
                self.clause([p[head] for head, _ in onward for p in (then, home)], [*when, now[node]])
                for head in dict(onward):
                    self.clause([arc for to, arc in onward if to == head], [*when, now[node], then[head]])
        for node in nodes:
            self.count([-is_on[node], *(place[node] for place in places)], 1, 1, when)
            self.count((literal for _, literal in leaving[node]), 1, 1, when)
            self.count((literal for _, literal in entering[node]), 1, 1, when)

    def maximum(self, target: Linear, operands: Sequence[Linear], when: When) -> None:
        """CP-SAT states a minimum and an absolute value as this too."""
        for operand in operands:
            excess = target - operand
            self.require(excess, [(0, max(excess.bounds[1], 0))], when)
        self.clause([self.at_most(target - operand, 0) for operand in operands], when)

    def multiplication(self, target: Linear, operands: Sequence[Linear], when: When) -> None:
        if not self._tabulated(target, operands, prod, when):
            self.require(target - reduce(self.times, operands, Linear({}, 1)), _ZERO, when)

    def division(self, target: Linear, operands: Sequence[Linear], when: When) -> None:
        if not self._tabulated(target, operands, lambda pair: _truncated(*pair), when):
            self.require(target - self._divided(*operands)[0], _ZERO, when)

    def modulo(self, target: Linear, operands: Sequence[Linear], when: When) -> None:
        if not self._tabulated(target, operands, lambda pair: pair[0] - pair[1] * _truncated(*pair), when):
            self.require(target - self._divided(*operands)[1], _ZERO, when)

    def _tabulated(
        self,
        target: Linear,
        operands: Sequence[Linear],
        operation: Callable[[list[int]], int],
        when: When,
    ) -> bool:
        """State the result for each combination of values, unless they are too many."""
        integers = list(dict.fromkeys(integer for operand in operands for integer in operand.factors))
        if prod(integer.size for integer in integers) > MOST_VALUES:
            return False
        for combination in product(*(self.values(Linear({integer: 1})).items() for integer in integers)):
            values = {integer: value for integer, (value, _) in zip(integers, combination, strict=True)}
            result = operation([operand.at(values) for operand in operands])
            self.clause([self.equals(target, result)], [*when, *(literal for _, literal in combination)])
        return True

    def _divided(self, dividend: Linear, divisor: Linear) -> tuple[Linear, Linear]:
        """The quotient and the remainder. CP-SAT has made sure that the divisor is never 0."""
        largest, widest = (max(map(abs, each.bounds)) for each in (dividend, divisor))
        quotient = Linear.of([(self.integer([(-largest, largest)]), 1)])
        remainder = Linear.of([(self.integer([(1 - widest, widest - 1)]), 1)])
        self.require(self.times(quotient, divisor) + remainder - dividend, _ZERO)
        # The remainder has the dividend's sign, and is smaller in size than the divisor.
        is_negative, is_divisor_negative = self.at_most(dividend, -1), self.at_most(divisor, -1)
        for sign, has_sign in ((1, -is_negative), (-1, is_negative)):
            self.require(remainder * sign, [(0, widest)], [has_sign])
            for divisor_sign, divisor_has_sign in ((1, -is_divisor_negative), (-1, is_divisor_negative)):
                room = divisor * divisor_sign - remainder * sign
                self.require(room, [(1, widest)], [has_sign, divisor_has_sign])
        return quotient, remainder

    def interval(self, start: Linear, size: Linear, end: Linear, when: When) -> None:
        self.require(start + size - end, _ZERO, when)
        self._require_between(size, 0, size.bounds[1], when)

    def no_overlap(self, boxes: Sequence[Sequence[Interval]], when: When) -> None:
        """A box has an interval on each axis. Of any two, one ends on some axis before the other starts."""
        for first, second in combinations(boxes, 2):
            pairs = zip((*first, *second), (*second, *first), strict=True)
            present = [literal for span in (*first, *second) for literal in span.present]
            self.clause([self.at_most(a.end - b.start, 0) for a, b in pairs], [*when, *present])

    def cumulative(
        self, tasks: Sequence[Interval], demands: Sequence[Linear], capacity: Linear, when: When
    ) -> None:
        """The load rises only where a task starts, so it is bounded there."""
        self._require_between(capacity, 0, capacity.bounds[1], when)
        for now in tasks:
            load = Linear({}, 0)
            for task, demand in zip(tasks, demands, strict=True):
                runs = [self.at_most(task.start - now.start, 0), self.at_most(now.start - task.end, -1)]
                load += self._amount_if(demand, self.all_of([*task.present, *runs]))
            spare = capacity - load
            self._require_between(spare, 0, spare.bounds[1], [*when, *now.present])

    def reservoir(
        self, events: Sequence[tuple[Linear, Linear, When]], least: int, most: int, when: When
    ) -> None:
        """An event is a time, a change of the level, and the condition under which it happens."""
        for now, _, happens in events:
            level = Linear({}, 0)
            for time, change, is_active in events:
                level += self._amount_if(change, self.all_of([*is_active, self.at_most(time - now, 0)]))
            self._require_between(level, least, most, [*when, *happens])

    def routes(self, arcs: Sequence[Arc], when: When) -> None:
        """Node 0 is the depot. Every other node has a loop, or is some number of steps from the depot."""
        leaving, entering = defaultdict(list), defaultdict(list)
        for tail, head, literal in arcs:
            leaving[tail].append(literal)
            entering[head].append((tail, literal))
        nodes = sorted((leaving.keys() | entering.keys()) - {0})
        reached = {0: TRUE} | dict.fromkeys(nodes, FALSE)
        for _ in nodes:
            reached = {0: TRUE} | {
                node: -self.all_of(
                    -self.all_of([reached[tail], arc]) for tail, arc in entering[node] if tail != node
                )
                for node in nodes
            }
        for node in nodes:
            self.count(leaving[node], 1, 1, when)
            self.count((arc for _, arc in entering[node]), 1, 1, when)
            self.clause([reached[node], *(arc for tail, arc in entering[node] if tail == node)], when)

    def _amount_if(self, amount: Linear, literal: int) -> Linear:
        if literal in (TRUE, FALSE):
            return amount * (literal == TRUE)
        switch = Linear.of([(Integer.of_literal(literal), 1)])
        return self.times(amount, switch) if amount.factors else switch * amount.constant

    def _require_between(self, expression: Linear, low: int, high: int, when: When) -> None:
        self.require(expression, [(low, high)] if low <= high else [], when)


def _truncated(dividend: int, divisor: int) -> int:
    """CP-SAT rounds toward zero, where Python rounds down."""
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)

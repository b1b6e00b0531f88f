"""The combinatorial and scheduling constraints. A `guard` is the literal under which one must hold."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

from puzzlelab.core.graphs import Graph, SingleLoop
from puzzlelab.engines.propagate import propagators as kinds
from puzzlelab.engines.propagate.arithmetic import AT_MOST_ZERO, NOT_ZERO, ZERO, Arithmetic
from puzzlelab.engines.propagate.connectivity import arguments_for
from puzzlelab.engines.propagate.network import SMALL_SPAN, TRUE, Linear, Literal, address, as_domain, signed
from puzzlelab.engines.protos import Domain, Interval

_PAIRWISE_UP_TO = 8


class Constraints(Arithmetic):
    """With those of `Arithmetic`, a method for each kind that `protos.Reader` hands over."""

    def count(self, literals: Sequence[Literal], least: int, most: int, guard: Literal) -> None:
        """So many of the literals are true."""
        true = sum(map(self.is_true, literals))
        literals = [each for each in literals if not self.is_true(each) and not self.is_true(~each)]
        least, most = least - true, most - true
        if (least, most) == (1, 1) and self.is_true(guard) and 2 < len(literals) <= SMALL_SPAN:
            self._select_one(literals)
        elif most == 1 and least <= 1 and len(literals) <= _PAIRWISE_UP_TO:
            for one, other in combinations(literals, 2):
                self.clause([~guard, ~one, ~other])
            if least == 1:
                self.clause([~guard, *literals])
        elif most == 1 and least <= 1 and self.is_true(guard) and len(literals) <= SMALL_SPAN**2:
            self._at_most_one(literals)
            if least == 1:
                self.clause(literals)
        else:
            total = Linear.sum((self.as_number(each), 1) for each in literals)
            super().require(total, [(least, most)], guard)

    def require(self, linear: Linear, domain: Domain, guard: Literal = TRUE) -> None:
        """A sum that allows at most one true Boolean is as good as `add_at_most_one`."""
        factors = linear.factors
        is_count = len(factors) > 2 and all(abs(f) == 1 and self.bits[x] == 3 for x, f in factors.items())
        if is_count and len(domain) == 1:
            (bottom, top), ((least, most),) = self.bounds(linear), domain
            literals = [Literal(x, 2 if factor > 0 else 1) for x, factor in factors.items()]
            if most - bottom == 1:
                return self.count(literals, least - bottom, 1, guard)
            if top - least == 1:
                return self.count([~each for each in literals], top - most, 1, guard)
        return super().require(linear, domain, guard)

    def _at_most_one(self, literals: list[Literal]) -> None:
        """A true literal fixes its row and column in a grid, which makes those in any other false."""
        if len(scope := {x for x, _ in literals}) < len(literals):
            self.inexact |= scope
        places = [divmod(place, SMALL_SPAN) for place in range(len(literals))]
        for axis in zip(*places, strict=True):
            if max(axis):
                self.hidden.add(line := self.variable([(0, max(axis))]))
                for place, literal in zip(axis, literals, strict=True):
                    self.rule(~literal, Literal(line, 1 << place))
                    self.rule(Literal(line, 1 << place), ~literal, waits=True)

    def _select_one(self, literals: list[Literal]) -> None:
        """A variable that names the true literal lets the search take the group with the fewest left."""
        selector = self.variable([(0, len(literals) - 1)])
        self.selectors[selector] = literals
        self.inexact.add(selector)  # while it is open, so are its literals
        for place, literal in enumerate(literals):
            chosen = Literal(selector, 1 << place)
            self.rule(literal, ~chosen)
            self.rule(~literal, chosen)
            self.rule(~chosen, literal)
            self.rule(chosen, ~literal, waits=True)

    def odd_parity(self, literals: Sequence[Literal], guard: Literal) -> None:
        total = Linear.sum((self.as_number(each), 1) for each in literals)
        self.require(total, as_domain(range(1, len(literals) + 1, 2)), guard)

    def all_different(self, terms: Sequence[Linear], guard: Literal) -> None:
        terms = list(map(self.affine, terms))
        views = [each.view for each in terms]
        is_plain = all(factor == 1 for _, factor, _ in views)
        if is_plain and self.is_true(guard) and all(self.bits[x] for x, _, _ in views):
            for (x, _, a), (y, _, b) in combinations(views, 2):
                if x != y:
                    self.differ(x, y, a - b)
                self.is_infeasible |= (x, a) == (y, b)
            self._use_every_value([(x, self.bases[x] + constant) for x, _, constant in views])
        elif is_plain:
            arguments = [word for x, _, constant in views for word in (address(x), constant)]
            self.inexact.update(x for x, _, _ in views)
            for place, (x, _, _) in enumerate(views):
                self.post(kinds.EXCLUDE, [place, *arguments], guard=guard, when_fixed=[x])
        elif len(terms) <= _PAIRWISE_UP_TO:
            for one, other in combinations(terms, 2):
                self.require(one - other, NOT_ZERO, guard)
        else:
            self.all_different([Linear({self.named(each): 1}) for each in terms], guard)

    def _use_every_value(self, terms: list[tuple[int, int]]) -> None:
        """Each term is a small variable and the value of its bit 0."""
        least, values = min((first for _, first in terms), default=0), 0
        if len(terms) < 3 or any(
            first - least + self.bits[x].bit_length() > SMALL_SPAN for x, first in terms
        ):
            return
        for x, first in terms:
            values |= self.bits[x] << (first - least)
        if values.bit_count() <= len(terms) + 1:
            arguments = [word for x, first in terms for word in (address(x), first - least)]
            self.post(kinds.PERMUTATION, arguments, [x for x, _ in terms], is_exact=True)

    def inverse(self, forward: Sequence[Linear], backward: Sequence[Linear], guard: Literal) -> None:
        for side in (forward, backward):
            for each in side:
                self.require(each, [(0, len(side) - 1)], guard)
        for i, one in enumerate(forward):
            for j, other in enumerate(backward):
                there, back = self.equals(one, j), self.equals(other, i)
                self.clause([~guard, ~there, back])
                self.clause([~guard, there, ~back])

    def automaton(
        self,
        word: Sequence[Linear],
        start: int,
        finals: Sequence[int],
        moves: Sequence[tuple[int, int, int]],
        guard: Literal,
    ) -> None:
        """A move is (state, letter, next state)."""
        states = dict.fromkeys([start, *(state for tail, _, head in moves for state in (tail, head))])
        number = {state: at for at, state in enumerate(states)}
        rows = [(number[tail], letter, number[head]) for tail, letter, head in moves]
        state = Linear({}, number[start])
        for letter in word:
            before, state = state, self.integer(0, len(states) - 1)
            self.table([before, letter, state], rows, guard)
        self.require(state, as_domain(number[each] for each in finals if each in number), guard)

    def circuit(
        self, arcs: Sequence[tuple[int, int, Literal]], guard: Literal, *, has_depot: bool = False
    ) -> None:
        """One cycle, which skips the nodes with a loop; or with a depot, any cycles through node 0."""
        leaving, entering = defaultdict(list), defaultdict(list)
        for tail, head, literal in arcs:
            leaving[tail].append(literal)
            entering[head].append(literal)
        nodes = sorted((leaving.keys() | entering.keys()) - ({0} if has_depot else set()))
        for node in nodes:
            self.count(leaving[node], 1, 1, guard)
            self.count(entering[node], 1, 1, guard)
        number = {node: at for at, node in enumerate(nodes)}
        arguments, watched = [len(nodes), int(has_depot), *[0] * (3 * len(nodes))], []
        for tail, head, literal in arcs:
            if tail in number and head in number and not (tail == head and has_depot):
                arguments += [number[tail], number[head], address(literal.variable), signed(literal.mask)]
                watched.append(literal if tail == head else ~literal)
        self.post(kinds.CIRCUIT, arguments, guard=guard, when_false=watched)

    def routes(self, arcs: Sequence[tuple[int, int, Literal]], guard: Literal) -> None:
        self.circuit(arcs, guard, has_depot=True)

    def graph(self, graph: Graph, literals: Callable[[Iterable[int]], list[Literal]]) -> None:
        """`literals` translates those of the graph."""
        used = [TRUE] * len(graph.edges) if graph.used is None else literals(graph.used)
        if isinstance(graph, SingleLoop):
            on = [self.boolean() for _ in range(graph.nodes)]
            degrees = [[(self.as_number(literal), -2)] for literal in on]
            for (a, b), number in zip(graph.edges, map(self.as_number, used), strict=True):
                degrees[a].append((number, 1))
                degrees[b].append((number, 1))
            for terms in degrees:
                self.require(Linear.sum(terms), ZERO)
            self.clause(used)
        else:
            on = literals(graph.on)
        arguments = arguments_for(
            [(address(x), signed(mask)) for x, mask in on],
            [(a, b, (address(x), signed(mask))) for (a, b), (x, mask) in zip(graph.edges, used, strict=True)],
            isinstance(graph, SingleLoop),
        )
        self.post(kinds.CONNECTIVITY, arguments, [x for x, _ in (*on, *used)])

    def _precedes(self, one: Linear, other: Linear) -> Literal:
        """That one is at most the other."""
        return self.reified(one - other, AT_MOST_ZERO)

    def interval(self, start: Linear, size: Linear, end: Linear, guard: Literal) -> None:
        self.require(start + size - end, ZERO, guard)
        self.require(size * -1, AT_MOST_ZERO, guard)

    def no_overlap(self, boxes: Sequence[Sequence[Interval]], guard: Literal) -> None:
        """Each box has an interval on each axis. As in CP-SAT, one of size 0 may not lie inside another."""
        for one, other in combinations(boxes, 2):
            ways = [~guard]
            for a, b in zip(one, other, strict=True):
                ways += [~a.present, ~b.present]
                ways += [self._precedes(a.end, b.start), self._precedes(b.end, a.start)]
            self.clause(ways)

    def cumulative(
        self, tasks: Sequence[Interval], demands: Sequence[Linear], capacity: Linear, guard: Literal
    ) -> None:
        """The load is greatest at the start of some task."""
        self.require(capacity * -1, AT_MOST_ZERO, guard)
        for task in tasks:
            loads = []
            for other, demand in zip(tasks, demands, strict=True):
                has_begun, has_ended = (self._precedes(each, task.start) for each in (other.start, other.end))
                is_running = self.conjunction([other.present, has_begun, ~has_ended])
                loads.append((self.times(self.as_number(is_running), demand), 1))
            self.require(Linear.sum(loads) - capacity, AT_MOST_ZERO, guard)

    def reservoir(
        self, events: Sequence[tuple[Linear, Linear, Literal]], least: int, most: int, guard: Literal
    ) -> None:
        """An event is (time, change, whether it happens). The level starts at 0."""
        self.require(Linear({}), [(least, most)], guard)
        for now, _, _ in events:
            level = []
            for time, change, happens in events:
                has_happened = self.conjunction([happens, self._precedes(time, now)])
                level.append((self.times(self.as_number(has_happened), change), 1))
            self.require(Linear.sum(level), [(least, most)], guard)

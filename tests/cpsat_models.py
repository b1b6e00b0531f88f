"""Small CP-SAT models with every kind of constraint, and their answers by brute force or from the OEIS."""

import operator
from collections import Counter
from itertools import accumulate, combinations, permutations, product
from math import prod
from random import Random

from ortools.sat.python import cp_model


def queens(model):
    columns = [model.new_int_var(0, 6, "") for _ in range(7)]
    for slope in (0, 1, -1):
        model.add_all_different(column + slope * row for row, column in enumerate(columns))
    model.add_hint(columns[0], 3)
    model.add_hint(columns[1], 3)
    return columns, 40  # A000170


def langford(model):
    places = {(d, i): model.new_bool_var("") for d in range(1, 8) for i in range(13 - d)}
    for digit in range(1, 8):
        model.add_exactly_one(v for (d, _), v in places.items() if d == digit)
    for slot in range(14):
        model.add_exactly_one(v for (d, i), v in places.items() if slot in (i, i + d + 1))
    return list(places.values()), 52  # twice A014552


def colourings(model):
    """Clauses alone, which presolve treats apart: a ring of five in three colours."""
    has = [[model.new_bool_var("") for _ in range(3)] for _ in range(5)]
    for node, colours in enumerate(has):
        model.add_bool_or(colours)
        for a, b in [*combinations(colours, 2), *zip(colours, has[node - 1], strict=True)]:
            model.add_bool_or([~a, ~b])
    return [v for colours in has for v in colours], 2**5 - 2


def tours(model):
    arcs = [(a, b, model.new_bool_var("")) for a, b in permutations(range(5), 2)]
    model.add_circuit(arcs)
    return [taken for *_, taken in arcs], 24


def schedules(model):
    starts, lanes = ([model.new_int_var(0, top, "") for _ in range(3)] for top in (3, 1))
    times = [model.new_fixed_size_interval_var(start, 2, "") for start in starts]
    model.add_no_overlap(times[:2])
    model.add_cumulative(times, [1, 2, 2], 3)
    model.add_no_overlap_2d(times, [model.new_fixed_size_interval_var(lane, 1, "") for lane in lanes])
    count = sum(
        abs(a - b) > 1 and abs(b - c) > 1 and (abs(a - c) > 1 or x != z)
        for a, b, c, x, _, z in product(*[range(4)] * 3, *[range(2)] * 3)
    )
    return starts + lanes, count


def arithmetic(model):
    a, b, c, d = numbers = [model.new_int_var(0, 5, "") for _ in range(4)]
    times, most, rest, looked_up = (model.new_int_var(0, 25, "") for _ in range(4))
    model.add_multiplication_equality(times, [a, b])
    model.add_max_equality(most, [b, c])
    model.add_modulo_equality(rest, times, 4)
    model.add_element(d, [3, 1, 4, 1, 5, 9], looked_up)
    model.add(rest + 2 * most + looked_up == 13)
    model.add_forbidden_assignments([a, c], [(0, 4), (2, 2)])
    model.add_reservoir_constraint([a, c], [2, -1], 0, 2)
    count = sum(
        a * b % 4 + 2 * max(b, c) + [3, 1, 4, 1, 5, 9][d] == 13 and (a, c) not in [(0, 4), (2, 2)] and a <= c
        for a, b, c, d in product(range(6), repeat=4)
    )
    return numbers, count


def optional(model):
    """A variable that matters only while a literal holds still has all its values."""
    used, size = model.new_bool_var(""), model.new_int_var(0, 5, "")
    model.add(size >= 4).only_enforce_if(used)
    return [used, size], 8


def pigeons(model):
    seats = [[model.new_bool_var("") for _ in range(4)] for _ in range(5)]
    for pigeon in seats:
        model.add_bool_or(pigeon)
    for hole in zip(*seats, strict=True):
        model.add_at_most_one(hole)
    return seats[0], 0


def knapsack(model):
    weights, worths = [12, 7, 11, 8, 9, 6, 14, 5], [24, 13, 23, 15, 16, 11, 29, 8]
    taken = [model.new_bool_var("") for _ in weights]
    model.add(cp_model.LinearExpr.weighted_sum(taken, weights) <= 35)
    model.maximize(cp_model.LinearExpr.weighted_sum(taken, worths))
    for item in taken:
        model.add_hint(item, True)
    choices = (chosen for size in range(9) for chosen in combinations(range(8), size))
    return taken, max(sum(worths[i] for i in c) for c in choices if sum(weights[i] for i in c) <= 35)


def waiting(model):
    lengths = [3, 1, 4, 2]
    starts = [model.new_int_var(0, 10, "") for _ in lengths]
    model.add_no_overlap(
        model.new_fixed_size_interval_var(*job, "") for job in zip(starts, lengths, strict=True)
    )
    model.minimize(sum(starts))
    return starts, sum(accumulate(sorted(lengths)[:-1]))


MODELS = (queens, langford, colourings, tours, schedules, arithmetic, optional, pigeons, knapsack, waiting)


class _Collector(cp_model.CpSolverSolutionCallback):
    def __init__(self, variables):
        super().__init__()
        self.variables, self.seen = variables, set()

    def on_solution_callback(self):
        self.seen.add(tuple(map(self.value, self.variables)))


def wrong_answers(configure):
    """The models on which a solver that says it has finished is wrong, once `configure` has set it up."""
    for build in MODELS:
        model, solver = cp_model.CpModel(), cp_model.CpSolver()
        variables, right = build(model)
        configure(solver.parameters, not model.has_objective())
        collector = _Collector(variables)
        status = solver.solve(model, collector)
        answer = solver.objective_value if model.has_objective() else len(collector.seen)
        if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE) or answer != right:
            yield f"{build.__name__}: {solver.status_name(status)} {answer}, not {right}"


KINDS = (
    "linear", "logic", "xor", "all_different", "element", "table", "forbidden", "product", "inverse",
    "automaton", "circuit", "extreme", "absolute", "division", "modulo", "count",
    "routes", "no_overlap", "no_overlap_2d", "cumulative", "reservoir",
)  # fmt: skip


class Term:
    """An expression for CP-SAT, with its value as a function of all the variables' values."""

    def __init__(self, stated, value):
        self.stated, self.value = stated, value

    def _with(self, operation, other):
        other = other if isinstance(other, Term) else constant(other)
        return Term(
            operation(self.stated, other.stated), lambda at: operation(self.value(at), other.value(at))
        )

    def __add__(self, other):
        return self._with(operator.add, other)

    def __mul__(self, other):
        return self._with(operator.mul, other)

    def __invert__(self):
        return Term(~self.stated, lambda at: 1 - self.value(at))


def constant(number):
    return Term(number, lambda at: number)


def _each(field, given):
    if isinstance(given, Term):
        return field(given)
    return [_each(field, each) for each in given] if isinstance(given, list | tuple) else given


class RandomModel:
    """Each kind of constraint is stated to CP-SAT, and again as a rule in Python for brute force.

    Domains have holes, lists may be empty or repeat a variable, and any constraint may be enforced.
    """

    def __init__(self, model, seed, kinds):
        self.random = random = Random(seed)
        self.model, self.domains, self.rules = model, [], []
        self.booleans = [self.variable(random.choice([[0, 1]] * 12 + [[0], [1]])) for _ in range(4)]
        self.integers = [self.variable(self.domain()) for _ in range(2)]
        self.integers += [self.variable([0, 1, 2]) for _ in range(2)]
        for kind in kinds:
            self.when = self.literals(random.choice([0, 0, 1, 1, 2]))
            getattr(self, kind)()
        self.decisions = random.sample([*self.booleans, *self.integers], random.choice([3, 6, 8, 8]))

    def solutions(self):
        return {
            tuple(decision.value(at) for decision in self.decisions)
            for at in product(*self.domains)
            if all(rule(at) for rule in self.rules)
        }

    def add(self, name, rule, *arguments, when=None):
        when = self.when if when is None else when
        constraint = getattr(self.model, f"add_{name}")(*_each(lambda term: term.stated, arguments))
        constraint.only_enforce_if([literal.stated for literal in when])
        self.rules.append(
            lambda at: (
                not all(literal.value(at) for literal in when)
                or rule(*_each(lambda term: term.value(at), arguments))
            )
        )

    def variable(self, values):
        self.domains.append(values)
        stated = self.model.new_int_var_from_domain(cp_model.Domain.from_values(values), "")
        return Term(stated, operator.itemgetter(len(self.domains) - 1))

    def domain(self):
        size, least = self.random.choice([1, 2, 3, 4, 5]), self.random.randint(-4, 1)
        pool = self.random.choice([range(least, least + size), range(-2, 5), range(-7, 9), range(1, 8)])
        return self.random.sample(pool, size)

    def some(self, most):
        return self.random.choice([0, *range(1, most + 1), *range(1, most + 1), most])

    def literals(self, number):
        return [self.random.choice([b, ~b]) for b in self.random.choices(self.booleans, k=number)]

    def affine(self):
        term = self.random.choice([*self.integers, *self.integers, *self.literals(1), constant(1)])
        return term * self.random.choice([1, 1, 1, 1, -1, 2, -3]) + self.random.choice([0, 0, 1, -1])

    def affines(self, number):
        return [self.affine() for _ in range(number)]

    def expression(self):
        return self.affine() + self.affine() if self.random.random() < 0.25 else self.affine()

    def rows(self, width, number):
        return [[self.random.randint(-1, 2) for _ in range(width)] for _ in range(number)]

    def linear(self):
        total = sum(
            (x * self.random.randint(-3, 3) for x in self.affines(self.some(4))), self.integers[0] * 0
        )
        ends = [sorted(self.random.choices(range(-6, 7), k=2)) for _ in range(self.some(3))]
        if len({total.value(at) for at in product(*self.domains)}) == 1:
            ends.append([0, 0])  # OR-Tools writes nothing for a constant in an empty domain
        domain = cp_model.Domain.from_intervals(ends)
        self.add("linear_expression_in_domain", lambda x, _: any(a <= x <= b for a, b in ends), total, domain)

    def count(self):
        excess = sum(self.literals(3), self.random.choice(self.integers) * -1)
        self.add("linear_constraint", lambda x, *_: x == 0, excess, 0, 0)

    def logic(self):
        rules = {
            "bool_or": any,
            "bool_and": all,
            "exactly_one": lambda xs: sum(xs) == 1,
            "at_most_one": lambda xs: sum(xs) <= 1,
        }
        self.add(*self.random.choice(list(rules.items())), self.literals(self.some(3)))

    def xor(self):
        self.add("bool_xor", lambda xs: sum(xs) % 2, self.literals(self.some(4)))

    def all_different(self):
        self.add("all_different", lambda xs: len(set(xs)) == len(xs), self.affines(self.some(4)))

    def element(self):
        array = self.random.choice([self.affines(self.random.randint(1, 4)), self.rows(3, 1)[0]])
        # OR-Tools looks a constant index up in Python, where -1 is the last entry.
        index = self.random.choice([x for x in self.integers if len(set(x.stated.proto.domain)) > 1])
        index = index * self.random.choice([1, 1, -1, 2]) + self.random.choice([0, 0, 1, -1])
        self.add("element", lambda i, xs, x: 0 <= i < len(xs) and xs[i] == x, index, array, self.affine())

    def table(self):
        width = self.random.randint(1, 3)
        rows = self.rows(width, self.some(3) ** width)
        self.add("allowed_assignments", lambda xs, rows: xs in rows, self.affines(width), rows)

    def forbidden(self):
        width = self.random.randint(1, 3)
        rows = self.rows(width, 2 * self.some(3))
        self.add("forbidden_assignments", lambda xs, rows: xs not in rows, self.affines(width), rows)

    def product(self):
        factors = [self.expression() for _ in range(self.some(3))]
        self.add("multiplication_equality", lambda x, xs: x == prod(xs), self.expression(), factors)

    def inverse(self):
        def rule(forward, backward):
            return all(0 <= x < size and backward[x] == place for place, x in enumerate(forward))

        size, pool = self.random.randint(1, 3), [*self.integers, *self.integers[2:], *self.booleans[:2]]
        self.add("inverse", rule, *(self.random.choices(pool, k=size) for _ in range(2)))

    def automaton(self):
        def rule(word, state, finals, _):
            for letter in word:
                state = moves.get((state, letter))
            return state in finals

        pairs = [pair for pair in product(range(3), repeat=2) if self.random.random() < 0.8]
        moves = {pair: self.random.randrange(3) for pair in pairs or [(0, 0)]}
        word, finals = self.affines(self.random.randint(1, 4)), self.random.sample(range(3), 2)
        self.add("automaton", rule, word, 0, finals, [(*pair, head) for pair, head in moves.items()])

    def arcs(self):
        nodes = range(self.random.randint(2, 4))
        pairs = [(a, (a + 1) % len(nodes)) for a in nodes]
        pairs += self.random.sample(list(product(nodes, nodes)), self.some(4))
        if self.random.random() < 0.5:
            pairs += [(a, a) for a in nodes if (a, a) not in pairs]
        return [(*pair, x) for pair, x in zip(pairs, self.literals(len(pairs)), strict=True)]

    def circuit(self):
        self.add("circuit", _are_tours, self.arcs())

    def routes(self):
        arcs = [arc for arc in self.arcs() if arc[:2] != (0, 0)]
        self.add("multiple_circuit", lambda arcs: _are_tours(arcs, depot=0), arcs)

    def extreme(self):
        pick, operands = self.random.choice([min, max]), [self.expression() for _ in range(self.some(3))]
        name = f"{pick.__name__}_equality"
        self.add(name, lambda x, xs: x == pick(xs, default=None), self.expression(), operands)

    def absolute(self):
        self.add("abs_equality", lambda x, y: x == abs(y), self.expression(), self.expression())

    def divisor(self, is_allowed):
        while True:
            number = constant(self.random.choice([1, -1, 2, -2, 3, 5]))
            term = self.random.choice([number, self.affine(), self.affine() + number])
            if all(is_allowed(term.value(at)) for at in product(*self.domains)):
                return term

    def division(self):
        operands = self.affine(), self.affine(), self.divisor(bool)
        self.add("division_equality", lambda q, a, b: q == int(a / b), *operands)

    def modulo(self):
        operands = self.affine(), self.affine(), self.divisor(lambda value: value > 0)
        self.add("modulo_equality", lambda r, a, b: r == a - b * int(a / b), *operands)

    def intervals(self, number):
        """Intervals for CP-SAT, each with the value (start, end), or None if it is absent."""
        found = []
        for _ in range(number):
            start, size = self.affine(), self.random.choice([constant(1), constant(2), self.integers[2] + 1])
            present = self.random.choice([constant(1), *self.literals(1)])
            end = start + size if isinstance(size.stated, int) else self.affine()
            parts = start, size, end, present
            stated = self.model.new_optional_interval_var(*(part.stated for part in parts), "")
            gap = start + size + end * -1
            self.rules.append(lambda at, gap=gap, present=present: not present.value(at) or not gap.value(at))
            found.append(Term(stated, lambda at, parts=parts: _span(*(part.value(at) for part in parts))))
        return found

    def no_overlap(self):
        self.add("no_overlap", _are_apart, self.intervals(self.some(3)))

    def no_overlap_2d(self):
        number = self.some(3)
        self.add("no_overlap_2d", _are_apart, self.intervals(number), self.intervals(number))

    def cumulative(self):
        def rule(spans, demands, capacity):
            load = Counter()
            for span, demand in zip(spans, demands, strict=True):
                load.update(dict.fromkeys(span or (), demand))
            return max(load.values(), default=0) <= capacity

        amounts, number = [constant(1), constant(2), *self.integers[2:]], self.some(3)
        demands = self.random.choices(amounts, k=number)
        self.add("cumulative", rule, self.intervals(number), demands, self.random.choice(amounts))

    def reservoir(self):
        def rule(times, changes, actives, least, most):
            events = list(zip(times, changes, actives, strict=True))
            return all(least <= sum(c * on for t, c, on in events if t <= now) <= most for now in times)

        number = self.random.randint(1, 3)
        events = self.affines(number), self.random.choices(range(-2, 3), k=number), self.literals(number)
        self.add("reservoir_constraint_with_active", rule, *events, -self.some(1), self.some(2))


def _span(start, _size, end, is_present):
    return set(range(start, end)) if is_present else None


def _are_apart(*axes):
    boxes = [box for box in zip(*axes, strict=True) if None not in box]
    return not any(all(map(operator.and_, a, b)) for a, b in combinations(boxes, 2))


def _are_tours(arcs, depot=None):
    """Each node is left and entered once, and all are joined but those with a loop. A depot may be busier."""
    taken = [(tail, head) for tail, head, is_taken in arcs if is_taken]
    for node in {node for arc in arcs for node in arc[:2]} - {depot}:
        if any([arc[end] for arc in taken].count(node) != 1 for end in (0, 1)):
            return False
    moves = [(tail, head) for tail, head in taken if tail != head]
    reached = {moves[0][0] if moves and depot is None else depot}
    for _ in moves:
        reached |= {head for tail, head in moves if tail in reached}
    return all(tail in reached for tail, _ in moves)

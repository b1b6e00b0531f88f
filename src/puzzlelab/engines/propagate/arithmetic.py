"""Arithmetic constraints as propagators. A `guard` is the literal under which it must hold.

A constraint on few values becomes a table, which prunes the most. Those with no propagator of their own are
decomposed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, product
from math import gcd, prod

from puzzlelab.engines.propagate import propagators as kinds
from puzzlelab.engines.propagate.network import (
    TRUE,
    Linear,
    Literal,
    Network,
    address,
    as_domain,
    holds,
    intersection,
    merged,
    preimage,
    require_fit,
    signed,
)
from puzzlelab.engines.protos import Domain

INFINITY = 1 << 200
ZERO: Domain = [(0, 0)]
NOT_ZERO: Domain = [(-INFINITY, -1), (1, INFINITY)]
AT_MOST_ZERO: Domain = [(-INFINITY, 0)]

_TABULATED_UP_TO = 400
_RULES_UP_TO = 4
"""A relation on two variables that takes more clauses than this gets a propagator."""


def complement(domain: Domain) -> Domain:
    ends = [-INFINITY - 1, *(end for each in domain for end in each), INFINITY + 1]
    return merged((below + 1, above - 1) for below, above in zip(ends[::2], ends[1::2], strict=True))


class Arithmetic(Network):
    """Linear constraints, tables, and functions of integers."""

    def __init__(self) -> None:
        super().__init__()
        self._named: dict[object, int] = {}
        self._reified: dict[object, Literal] = {}

    def conjunction(self, literals: Iterable[Literal]) -> Literal:
        left = [each for each in literals if not self.is_true(each)]
        if len(left) <= 1:
            return left[0] if left else TRUE
        if (key := frozenset(left)) not in self._reified:
            self._reified[key] = both = self.boolean()
            self.clause([both, *(~each for each in left)])
            for each in left:
                self.clause([~both, each])
        return self._reified[key]

    def reified(self, linear: Linear, domain: Domain) -> Literal:
        """A literal that is true just when the expression is in the domain."""
        span = [self.bounds(linear)]
        if (domain := intersection(domain, span)) in ([], span):
            return TRUE if domain else ~TRUE
        if len(linear.factors) == 1 and self.bits[linear.view[0]]:
            x, factor, constant = linear.view
            return self.literal(x, preimage(domain, factor, constant))
        if (key := (*linear.factors.items(), linear.constant, *domain)) not in self._reified:
            self._reified[key] = literal = self.boolean()
            self.require(linear, domain, literal)
            self.require(linear, complement(domain), ~literal)
        return self._reified[key]

    def equals(self, linear: Linear, value: int) -> Literal:
        return self.reified(linear, [(value, value)])

    def as_number(self, literal: Literal) -> Linear:
        x, mask = literal
        if self.is_true(literal) or self.is_true(~literal):
            return Linear({}, int(self.is_true(literal)))
        if self.bits[x] == 3:
            return Linear({x: 1}, -self.bases[x]) if mask & 2 else Linear({x: -1}, self.bases[x] + 1)
        copy = self.boolean()
        self.clause([~copy, literal])
        self.clause([copy, ~literal])
        return self.as_number(copy)

    def named(self, linear: Linear) -> int:
        """A variable that equals the expression."""
        if not linear.constant and list(linear.factors.values()) == [1]:
            return linear.view[0]
        if (key := (*linear.factors.items(), linear.constant)) not in self._named:
            self._named[key] = x = self.variable([self.bounds(linear)])
            if linear.factors:
                self.require(linear - Linear({x: 1}), ZERO)
        return self._named[key]

    def affine(self, linear: Linear) -> Linear:
        """The expression with at most one variable."""
        if len(linear.factors) <= 1:
            return linear
        return Linear({self.named(Linear(linear.factors)): 1}, linear.constant)

    def require(self, linear: Linear, domain: Domain, guard: Literal = TRUE) -> None:
        divisor = gcd(*linear.factors.values()) or 1
        factors = {x: factor // divisor for x, factor in linear.factors.items()}
        least, most = self.bounds(Linear(factors))
        domain = intersection(preimage(domain, divisor, linear.constant), [(least, most)])
        if domain == [(least, most)]:
            return
        is_small = all(self.bits[x] for x in factors)
        if not domain:
            self.clause([~guard])
        elif len(factors) == 1 and is_small:
            self.clause([~guard, self.reified(Linear(factors), domain)])
        elif not (is_small and self.is_true(guard) and self._require_of_few(factors, domain, least, most)):
            extent = sum(abs(f) * max(-self.bases[x], self.domains[x][-1][1]) for x, f in factors.items())
            require_fit(0, extent)
            terms = [word for x, factor in factors.items() for word in (address(x), factor)]
            if (domain[0][0], domain[-1][1]) != (least, most):
                self.post(kinds.LINEAR, [domain[0][0], domain[-1][1], *terms], factors, guard, is_exact=True)
            for (_, below), (above, _) in pairwise(domain):
                self.post(kinds.GAP, [below + 1, above - 1, *terms], factors, guard)

    def _require_of_few(self, factors: dict[int, int], domain: Domain, least: int, most: int) -> bool:
        """Use a special form for these small variables, if there is one."""
        is_equation = domain[0][0] == domain[-1][1]
        if len(factors) == 3 and is_equation and sorted(factors.values()) in ([-1, 1, 1], [-1, -1, 1]):
            sign = sum(factors.values())
            z, x, y = sorted(factors, key=lambda each: factors[each] * sign)
            offset = self.bases[x] + self.bases[y] - self.bases[z] - domain[0][0] * sign
            self.post(kinds.TRIPLE, [*map(address, (x, y, z)), offset], factors, is_exact=True)
            return True
        if len(factors) > 2 and is_equation and set(factors.values()) in ({1}, {-1}):
            total = domain[0][0] * max(factors.values()) - sum(self.bases[x] for x in factors)
            self.post(kinds.UNIT_SUM, [total, *map(address, factors)], factors, is_exact=True)
            return True
        if len(factors) != 2:
            return False
        (x, a), (y, b) = factors.items()
        gaps = intersection(complement(domain), [(least, most)])
        if a == -b and all(first == last for first, last in gaps):
            for value, _ in gaps:
                self.differ(x, y, value * b)
        elif is_equation or len(domain) > 1 or min(self.size(x), self.size(y)) == 2:
            self.relate(x, y, {v: self.literal(y, preimage(domain, b, a * v)).mask for v in self.values(x)})
        else:
            return False
        return True

    def relate(self, x: int, y: int, supports: dict[int, int]) -> None:
        """For two small variables: each value of x allows a mask of y."""
        alike: dict[int, int] = defaultdict(int)
        for value in self.values(x):
            alike[supports.get(value, 0) & self.bits[y]] |= 1 << (value - self.bases[x])
        if len(alike) <= 2 or (len(alike) <= _RULES_UP_TO and self.size(y) == 2):
            for allowed, mask in alike.items():
                self.clause([Literal(x, ~mask), Literal(y, allowed)])
            self.clause(Literal(y, allowed) for allowed in alike)
        else:
            span = range(self.bases[x], self.domains[x][-1][1] + 1)
            masks = [signed(supports.get(value, 0)) for value in span]
            self.post(kinds.PAIR, [address(x), address(y), *masks], (x, y), is_exact=True)

    def table(self, columns: Sequence[Linear], rows: Iterable[Sequence[int]], guard: Literal = TRUE) -> None:
        views = [self.affine(column).view for column in columns]
        scope = list(dict.fromkeys(x for x, _, _ in views if x))
        fitting: dict[tuple[int, ...], None] = {}
        for row in rows:
            values = {0: 0}
            for (x, factor, constant), entry in zip(views, row, strict=True):
                value, rest = divmod(entry - constant, factor)
                if rest or values.setdefault(x, value) != value or not holds(self.domains[x], value):
                    break
            else:
                fitting[tuple(values[x] for x in scope)] = None
        if not fitting:
            self.clause([~guard])
        elif len(scope) == 1:
            self.require(Linear({scope[0]: 1}), as_domain(value for (value,) in fitting), guard)
        elif len(scope) == 2 and self.is_true(guard) and all(self.bits[x] for x in scope):
            supports: dict[int, int] = defaultdict(int)
            for first, second in fitting:
                supports[first] |= 1 << (second - self.bases[scope[1]])
            self.relate(scope[0], scope[1], supports)
        elif scope:
            entries = [value for row in fitting for value in row]
            self.post(kinds.TABLE, [len(scope), len(fitting), *map(address, scope), *entries], scope, guard)

    def forbidden(self, columns: Sequence[Linear], rows: Iterable[Sequence[int]], guard: Literal) -> None:
        for row in rows:
            self.clause([~guard, *(~self.equals(*each) for each in zip(columns, row, strict=True))])

    def _tabulated(
        self, target: Linear, operands: Sequence[Linear], function: Callable[..., int], guard: Literal
    ) -> bool:
        scope = list({x: None for each in operands for x in each.factors})
        if len(scope) > 2 or prod(map(self.size, scope)) > _TABULATED_UP_TO:
            return False
        rows = []
        for values in product(*map(self.values, scope)):
            at = dict(zip(scope, values, strict=True))
            given = [each.constant + sum(at[x] * f for x, f in each.factors.items()) for each in operands]
            rows.append((*values, function(*given)))
        self.table([*(Linear({x: 1}) for x in scope), target], rows, guard)
        return True

    def maximum(self, target: Linear, operands: Sequence[Linear], guard: Literal) -> None:
        if not operands:
            self.clause([~guard])
            return
        if len(operands) == 2 and not (total := operands[0] + operands[1]).factors and not total.constant:
            operands = [size := self.affine(operands[0]), size * -1]  # an absolute value
        is_unary = len({x for each in operands for x in each.factors}) <= 1
        if not (is_unary and self._tabulated(target, operands, lambda *values: max(values), guard)):
            scope = list(map(self.named, [target, *operands]))
            self.post(kinds.MAXIMUM, list(map(address, scope)), scope, guard)

    def times(self, one: Linear, other: Linear) -> Linear:
        if not one.factors or not other.factors:
            return one * other.constant if one.factors else other * one.constant
        corners = [a * b for a in self.bounds(one) for b in self.bounds(other)]
        result = self.integer(max(min(corners), 0) if one == other else min(corners), max(corners))
        scope = list(map(self.named, (one, other, result)))
        self.post(kinds.PRODUCT, list(map(address, scope)), scope)
        return result

    def multiplication(self, target: Linear, operands: Sequence[Linear], guard: Literal) -> None:
        if not self._tabulated(target, operands, lambda *values: prod(values), guard):
            result = Linear({}, 1)
            for each in operands:
                result = self.times(result, each)
            self.require(result - target, ZERO, guard)

    def division(self, target: Linear, operands: Sequence[Linear], guard: Literal) -> None:
        if not self._tabulated(target, operands, _quotient, guard):
            self.require(self._divided(*operands)[0] - target, ZERO, guard)

    def modulo(self, target: Linear, operands: Sequence[Linear], guard: Literal) -> None:
        if not self._tabulated(target, operands, lambda a, b: a - b * _quotient(a, b), guard):
            self.require(self._divided(*operands)[1] - target, ZERO, guard)

    def _divided(self, dividend: Linear, divisor: Linear) -> tuple[Linear, Linear]:
        """The quotient, rounded toward zero, and the remainder. CP-SAT allows no divisor that can be 0."""
        (least, most), (first, last) = self.bounds(dividend), self.bounds(divisor)
        divisors = [each for each in (first, last, -1, 1) if each and first <= each <= last]
        quotients = [_quotient(a, b) for a in (least, most) for b in divisors]
        largest = max(-first, last) - 1
        quotient = self.integer(min(quotients), max(quotients))
        rest = self.integer(-largest if least < 0 else 0, largest if most > 0 else 0)
        self.require(self.times(quotient, divisor) + rest - dividend, ZERO)
        is_negative = self.reified(dividend + 1, AT_MOST_ZERO)
        self.require(rest, AT_MOST_ZERO, is_negative)
        self.require(rest * -1, AT_MOST_ZERO, ~is_negative)
        is_down = self.reified(divisor, AT_MOST_ZERO)
        for sign in (1, -1):
            self.require(rest * sign + divisor + 1, AT_MOST_ZERO, is_down)
            self.require(rest * sign - divisor + 1, AT_MOST_ZERO, ~is_down)
        return quotient, rest

    def element(self, index: Linear, entries: Sequence[Linear], target: Linear, guard: Literal) -> None:
        if not any(each.factors for each in entries):
            self.table([index, target], enumerate(each.constant for each in entries), guard)
            return
        index = self.affine(index)
        x, factor, constant = index.view
        places = intersection(preimage([(0, len(entries) - 1)], factor, constant), self.domains[x])
        if not places:
            self.clause([~guard])
            return
        first, last = places[0][0], places[-1][1]
        if (first, last) != self.bounds(Linear({x: 1})):  # the propagator must never look past the ends
            x = self.variable([(first, last)])
            self.require(Linear({x: factor}, constant) - index, ZERO, guard)
        scope = [self.named(entries[value * factor + constant]) for value in range(first, last + 1)]
        result = self.named(target)
        arguments = [address(x), address(result), first, *map(address, scope)]
        self.post(kinds.ELEMENT, arguments, [x, result, *scope], guard)


def _quotient(dividend: int, divisor: int) -> int:
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)

"""The steps from which every CP-SAT constraint is lowered: gates, integers, and linear constraints.

A method with `when` states a requirement that holds if those literals are all true. The others only define
new variables, always as functions of the old ones, so they rule nothing out and repeat no solution.
"""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from puzzlelab.engines.lowering.sums import Lowered, Sum, Term, clause_of, sum_of
from puzzlelab.engines.protos import Domain
from puzzlelab.errors import Unsupported


def size_of(domain: Domain) -> int:
    return sum(high - low + 1 for low, high in domain)


def contains(domain: Domain, value: int) -> bool:
    return any(low <= value <= high for low, high in domain)


@dataclass(frozen=True, eq=False)
class Integer:
    """Its value is the least of its domain, plus the weights of the true literals.

    `direct` has a variable for each value, `order` one for "at least this" for each but the least, and
    `binary` one for each bit. With two values, any integer is a single literal.
    """

    domain: Domain
    encoding: str
    terms: Sequence[Term]

    @classmethod
    def of_literal(cls, literal: int) -> "Integer":
        return cls([(0, 1)], "order", [(literal, 1)])

    @cached_property
    def size(self) -> int:
        return size_of(self.domain)

    @cached_property
    def values(self) -> list[int]:
        return [value for low, high in self.domain for value in range(low, high + 1)]

    @property
    def has_value_literals(self) -> bool:
        return self.encoding == "direct" or self.size <= 2

    def value_in(self, true: Set[int]) -> int:
        return self.domain[0][0] + sum(weight for literal, weight in self.terms if literal in true)

    def literals_for(self, value: int) -> list[int] | None:
        """Literals that are all true just when it has this value. None means that it cannot."""
        if not contains(self.domain, value):
            return None
        if self.encoding == "binary":
            rest = value - self.domain[0][0]
            return [literal if rest & weight else -literal for literal, weight in self.terms]
        rank = bisect_left(self.values, value)
        if self.encoding == "direct":
            return [self.terms[rank][0]]
        reached, beyond = self.terms[max(rank - 1, 0) : rank], self.terms[rank : rank + 1]
        return [*(literal for literal, _ in reached), *(-literal for literal, _ in beyond)]


@dataclass(frozen=True)
class Linear:
    """A constant plus multiples of integers."""

    factors: Mapping[Integer, int] = field(default_factory=dict)
    constant: int = 0

    @classmethod
    def of(cls, multiples: Iterable[tuple[Integer, int]], constant: int = 0) -> "Linear":
        factors: dict[Integer, int] = {}
        for integer, factor in multiples:
            if integer.terms:
                factors[integer] = factors.get(integer, 0) + factor
            else:
                constant += factor * integer.domain[0][0]
        return cls({integer: factor for integer, factor in factors.items() if factor}, constant)

    def __add__(self, other: "Linear") -> "Linear":
        return Linear.of([*self.factors.items(), *other.factors.items()], self.constant + other.constant)

    def __sub__(self, other: "Linear") -> "Linear":
        return self + other * -1

    def __mul__(self, times: int) -> "Linear":
        multiples = ((integer, factor * times) for integer, factor in self.factors.items())
        return Linear.of(multiples, self.constant * times)

    @property
    def bounds(self) -> tuple[int, int]:
        ends = [
            sorted((x.domain[0][0] * factor, x.domain[-1][1] * factor)) for x, factor in self.factors.items()
        ]
        return self.constant + sum(low for low, _ in ends), self.constant + sum(high for _, high in ends)

    def at(self, values: Mapping[Integer, int]) -> int:
        return self.constant + sum(values[integer] * factor for integer, factor in self.factors.items())

    def in_literals(self) -> tuple[list[Term], int]:
        """The same value, as weighted literals and a constant."""
        terms = [
            (lit, weight * factor) for x, factor in self.factors.items() for lit, weight in x.terms if weight
        ]
        return terms, self.constant + sum(x.domain[0][0] * factor for x, factor in self.factors.items())


TRUE = 1
FALSE = -TRUE
MOST_VALUES = 4096
"""The most values, or combinations of values, that are ever spelt out one by one."""
_DIRECT_UP_TO = 256

When = Sequence[int]


class Builder:
    def __init__(self, encoding: str | None, *, groups_values: bool = False) -> None:
        """`groups_values` also states that an integer has one value, where its encoding only implies that."""
        self._groups_values = groups_values
        self._grouped: set[Integer] = set()
        self.lowered = Lowered(variables=TRUE, sums=[clause_of([TRUE])], names={TRUE: "true"})
        self._encoding = encoding
        self._gates: dict[frozenset[int], int] = {}
        self._named_sums: dict[Hashable, Linear] = {}

    def new(self, name: str = "") -> int:
        self.lowered.variables += 1
        if name:
            self.lowered.names[self.lowered.variables] = name
        return self.lowered.variables

    def clause(self, literals: Iterable[int], when: When = ()) -> None:
        literals = [*(-condition for condition in when), *literals]
        if TRUE not in literals:
            self._add(clause_of(literal for literal in literals if literal != FALSE))

    def count(self, literals: Iterable[int], least: int, most: int, when: When = ()) -> None:
        self._add(sum_of(((literal, 1) for literal in literals), least, most, when).given({TRUE}))

    def all_of(self, literals: Iterable[int]) -> int:
        inputs = frozenset(literals) - {TRUE}
        if FALSE in inputs:
            return FALSE
        if len(inputs) < 2:
            return next(iter(inputs), TRUE)
        if inputs not in self._gates:
            gate = self._gates[inputs] = self.new()
            self.clause([gate], sorted(inputs))
            for literal in sorted(inputs):
                self.clause([literal], [gate])
        return self._gates[inputs]

    def integer(self, domain: Domain, name: str = "") -> Integer:
        size, least = size_of(domain), domain[0][0]
        encoding = self._encoding or ("direct" if size <= _DIRECT_UP_TO else "binary")
        if size <= 2:
            label = name and (name if list(domain) == [(0, 1)] else f"{name}={domain[-1][1]}")
            return Integer(domain, "order", [(self.new(label), domain[-1][1] - least)] if size == 2 else [])
        if encoding == "binary" or size > MOST_VALUES:
            return self._binary(domain, name)
        values = [value for low, high in domain for value in range(low, high + 1)]
        if encoding == "direct":
            one_hot = [self.new(name and f"{name}={value}") for value in values]
            self.count(one_hot, 1, 1)
            self.lowered.one_hots.append(one_hot)
            return Integer(
                domain, encoding, [(v, value - least) for v, value in zip(one_hot, values, strict=True)]
            )
        ladder = [self.new(name and f"{name}>={value}") for value in values[1:]]
        for lower, higher in pairwise(ladder):
            self.clause([lower], [higher])
        self.lowered.ladders.append(ladder)
        rises = [higher - lower for lower, higher in pairwise(values)]
        return Integer(domain, encoding, list(zip(ladder, rises, strict=True)))

    def _binary(self, domain: Domain, name: str) -> Integer:
        least, bits = domain[0][0], (domain[-1][1] - domain[0][0]).bit_length()
        terms = [(self.new(name and f"{name}+{1 << bit}"), 1 << bit) for bit in range(bits)]
        self.require(Linear({Integer([(least, least + (1 << bits) - 1)], "binary", terms): 1}), domain)
        return Integer(domain, "binary", terms)

    def named(self, expression: Linear) -> Linear:
        """The same value, in at most one integer."""
        if len(expression.factors) < 2:
            return expression
        key = (frozenset(expression.factors.items()), expression.constant)
        if key not in self._named_sums:
            self._named_sums[key] = Linear.of([(self.integer([expression.bounds]), 1)])
            self.require(expression - self._named_sums[key], [(0, 0)])
        return self._named_sums[key]

    def equals(self, expression: Linear, value: int) -> int:
        expression = self.named(expression)
        for integer, factor in expression.factors.items():
            own, rest = divmod(value - expression.constant, factor)
            literals = None if rest else integer.literals_for(own)
            return FALSE if literals is None else self.all_of(literals)
        return TRUE if value == expression.constant else FALSE

    def is_small(self, expression: Linear) -> bool:
        return all(integer.size <= MOST_VALUES for integer in self.named(expression).factors)

    def values(self, expression: Linear) -> dict[int, int]:
        """For each value that it may have, the literal that says so."""
        if not self.is_small(expression):
            raise Unsupported(f"it needs a Boolean for each value of an integer with over {MOST_VALUES:,}")
        expression = self.named(expression)
        for integer, factor in expression.factors.items():
            values = [expression.constant + factor * own for own in integer.values]
            literals = {value: self.equals(expression, value) for value in values}
            if self._groups_values and not integer.has_value_literals and integer not in self._grouped:
                self._grouped.add(integer)
                self.count(literals.values(), 1, 1)
            return literals
        return {expression.constant: TRUE}

    def at_most(self, expression: Linear, bound: int) -> int:
        """A literal that is true just when the expression is no more than the bound."""
        low, high = expression.bounds
        if not low <= bound < high:
            return TRUE if high <= bound else FALSE
        literal = self.new()
        self.require(expression, [(low, bound)], [literal])
        self.require(expression, [(bound + 1, high)], [-literal])
        return literal

    def times(self, left: Linear, right: Linear) -> Linear:
        """Long multiplication: a gate for each two literals."""
        if not (left.factors and right.factors):
            return left * right.constant if left.factors else right * left.constant
        left_terms, left_constant = self.named(left).in_literals()
        right_terms, right_constant = self.named(right).in_literals()
        return Linear.of(
            (Integer.of_literal(self.all_of([a, b])), a_weight * b_weight)
            for a, a_weight in [*left_terms, (TRUE, left_constant)]
            for b, b_weight in [*right_terms, (TRUE, right_constant)]
        )

    def require(self, expression: Linear, domain: Domain, when: When = ()) -> None:
        """The expression has a value in the domain."""
        low, high = expression.bounds
        domain = [(max(a, low), min(b, high)) for a, b in domain if a <= high and b >= low]
        integers = list(expression.factors)
        if FALSE in when or domain == [(low, high)]:
            return
        if not domain:
            self.clause([], when)
        elif len(integers) <= 2 and all(integer.has_value_literals for integer in integers):
            self._require_by_values(expression, domain, when)
        elif len(integers) == 1 and size_of(domain) == 1:
            self.clause([self.equals(expression, domain[0][0])], when)
        else:
            terms, constant = expression.in_literals()
            self._add(sum_of(terms, domain[0][0] - constant, domain[-1][1] - constant, when).given({TRUE}))
            for (_, before), (after, _) in pairwise(domain):
                self.require(expression, [(after, high)], [*when, -self.at_most(expression, before)])

    def _require_by_values(self, expression: Linear, domain: Domain, when: When) -> None:
        if len(expression.factors) == 1:
            values = self.values(expression)
            self.choose_among(values.values(), [values[v] for v in values if contains(domain, v)], when)
            return
        # Each value of one integer leaves some to the other. Only an equation gains by saying it both ways.
        for integer, factor in list(expression.factors.items())[: 2 if size_of(domain) == 1 else 1]:
            one = Linear({integer: factor})
            for value, literal in self.values(one).items():
                self.require(expression - one + Linear({}, value), domain, [*when, literal])

    def choose_among(self, options: Iterable[int], allowed: Sequence[int], when: When) -> None:
        """Exactly one of the options is true. Require it to be an allowed one, in the shorter way."""
        kept = set(allowed)
        others = [option for option in options if option not in kept]
        if when and len(others) > 1:
            self.clause(allowed, when)
        else:
            for option in others:
                self.clause([-option], when)

    def _add(self, constraint: Sum) -> None:
        if not constraint.always_holds:
            self.lowered.sums.append(constraint)

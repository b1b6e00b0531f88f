"""A constraint network under construction: variables, and the propagators and watch lists over them.

Variables are numbered here. `walk.py` lays them out in the search's memory.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from puzzlelab.engines.propagate import propagators as kinds
from puzzlelab.engines.propagate.store import HUGE, REGISTERS, VARIABLE_WORDS
from puzzlelab.engines.protos import Domain
from puzzlelab.errors import Unsupported

SMALL_SPAN = 64
BITSET_SPAN = 4096


class Literal(NamedTuple):
    """A small variable has one of the values in a mask."""

    variable: int
    mask: int

    def __invert__(self) -> "Literal":
        return Literal(self.variable, ~self.mask)


TRUE = Literal(0, 1)
"""Variable 0 is the constant 0."""


@dataclass(frozen=True, slots=True)
class Linear:
    factors: dict[int, int]
    constant: int = 0

    @staticmethod
    def sum(multiples: Iterable[tuple["Linear", int]], constant: int = 0) -> "Linear":
        factors: dict[int, int] = {}
        for each, times in multiples:
            constant += each.constant * times
            for x, factor in each.factors.items():
                factors[x] = factors.get(x, 0) + factor * times
        return Linear({x: factor for x, factor in factors.items() if factor}, constant)

    def __add__(self, other: "Linear | int") -> "Linear":
        if isinstance(other, int):
            return Linear(self.factors, self.constant + other)
        return Linear.sum([(self, 1), (other, 1)])

    def __sub__(self, other: "Linear | int") -> "Linear":
        return self + other * -1

    def __mul__(self, times: int) -> "Linear":
        return Linear.sum([(self, times)])

    @property
    def view(self) -> tuple[int, int, int]:
        """As (variable, factor, constant), if it has at most one variable."""
        ((x, factor),) = self.factors.items() or [(0, 1)]
        return x, factor, self.constant


class Posted(NamedTuple):
    kind: int
    guard: Literal
    arguments: Sequence[int]


def address(x: int) -> int:
    return REGISTERS + VARIABLE_WORDS * x


def as_domain(values: Iterable[int]) -> Domain:
    return merged((value, value) for value in values)


def merged(ranges: Iterable[tuple[int, int]]) -> Domain:
    domain: Domain = []
    for least, most in sorted(ranges):
        if domain and least <= domain[-1][1] + 1:
            domain[-1] = domain[-1][0], max(most, domain[-1][1])
        elif least <= most:
            domain.append((least, most))
    return domain


def intersection(one: Domain, other: Domain) -> Domain:
    common, i, j = [], 0, 0
    while i < len(one) and j < len(other):
        (a, b), (c, d) = one[i], other[j]
        if max(a, c) <= min(b, d):
            common.append((max(a, c), min(b, d)))
        i, j = i + (b <= d), j + (d < b)
    return common


def preimage(domain: Domain, factor: int, constant: int) -> Domain:
    """The values of x for which factor * x + constant is in the domain."""
    if factor < 0:
        domain, factor, constant = [(-b, -a) for a, b in domain], -factor, -constant
    return merged((-((constant - a) // factor), (b - constant) // factor) for a, b in domain)


def holds(domain: Domain, value: int) -> bool:
    at = bisect_right(domain, value, key=lambda each: each[0])
    return at > 0 and value <= domain[at - 1][1]


class Network:
    """A variable's domain stays as it was made, so that masks and shifts keep their meaning."""

    def __init__(self) -> None:
        self.domains: list[Domain] = []
        self.bases: list[int] = []
        self.bits: list[int] = []
        """0 for a wide variable."""
        self.is_infeasible = False
        self.units: list[Literal] = []
        self.differences: dict[int, dict[int, int]] = defaultdict(dict)
        """For x and y, a set of bits: 63 + (y's bit - x's bit) for each difference that is forbidden."""
        self.rules: dict[int, dict[tuple[int, int], int]] = defaultdict(dict)
        self.fixed_rules: dict[int, dict[tuple[int, int], int]] = defaultdict(dict)
        """For x, (x's mask, y) and y's mask: one of the two literals holds."""
        self.posted: list[Posted] = []
        self.watchers: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self.fixed_watchers: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self.inexact: set[int] = set()
        """Variables that may keep a wrong value although all others are fixed."""
        self.selectors: dict[int, list[Literal]] = {}
        """Variables that say which one of some literals is true. They are good to branch on."""
        self.hidden: set[int] = set()
        """Variables that only pass news on. The search need not fix them."""
        self.variable([(0, 0)])

    # Variables

    def variable(self, domain: Domain) -> int:
        if not domain:
            self.is_infeasible, domain = True, [(0, 0)]
        x, base, top = len(self.domains), domain[0][0], domain[-1][1]
        require_fit(base, top)
        self.domains.append(domain)
        self.bases.append(base)
        self.bits.append(bits_of(domain, base) if top - base < SMALL_SPAN else 0)
        if not self.may_have_holes(x):
            for (_, below), (above, _) in pairwise(domain):
                self.post(kinds.GAP, [below + 1, above - 1, address(x), 1], [x])
        return x

    def integer(self, least: int, most: int) -> Linear:
        return Linear({self.variable([(least, most)]): 1})

    def boolean(self) -> Literal:
        return Literal(self.variable([(0, 1)]), 2)

    def may_have_holes(self, x: int) -> bool:
        """Whether the search can remove any of its values, and not just move its bounds."""
        return self.domains[x][-1][1] - self.bases[x] < BITSET_SPAN

    def values(self, x: int) -> Iterator[int]:
        return (value for least, most in self.domains[x] for value in range(least, most + 1))

    def size(self, x: int) -> int:
        return sum(most - least + 1 for least, most in self.domains[x])

    def bounds(self, linear: Linear) -> tuple[int, int]:
        least = most = linear.constant
        for x, factor in linear.factors.items():
            a, b = self.bases[x] * factor, self.domains[x][-1][1] * factor
            least, most = (least + a, most + b) if factor > 0 else (least + b, most + a)
        return least, most

    def literal(self, x: int, domain: Domain) -> Literal:
        """That a small variable is in the domain."""
        base = self.bases[x]
        return Literal(x, bits_of(intersection(domain, [(base, base + SMALL_SPAN - 1)]), base))

    def is_true(self, literal: Literal) -> bool:
        return not self.bits[literal.variable] & ~literal.mask

    # Constraints

    def post(
        self,
        kind: int,
        arguments: Sequence[int],
        watched: Iterable[int] = (),
        guard: Literal = TRUE,
        *,
        when_fixed: Iterable[int] = (),
        when_false: Iterable[Literal] = (),
        is_exact: bool = False,
    ) -> None:
        """Add a propagator, which runs at the root and after each of these events, if the guard is true.

        `is_exact` promises that once all its variables but one are fixed, that one has no wrong value.
        """
        if self.is_true(~guard):
            return
        number, scope = len(self.posted), set(watched)
        self.posted.append(Posted(kind, guard, arguments))
        for x in scope:
            self.watchers[x].append((number, 0))
        for x in when_fixed:
            self.fixed_watchers[x].append((number, 0))
            scope.add(x)
        for x, mask in when_false:
            self.watchers[x].append((number, mask))
            scope.add(x)
        if not self.is_true(guard):
            self.watchers[guard.variable].append((number, ~guard.mask))
            self.inexact.add(guard.variable)
        if not is_exact:
            self.inexact |= scope

    def quieten_sums(self, shown: Collection[int]) -> None:
        """Where a TRIPLE defines a variable that matters only once fixed, its operands need not report more.

        Such is a difference in an all-different. What it loses itself is still passed back to them.
        """
        quiet = set()
        for x, watchers in self.watchers.items():
            is_unread = len(watchers) == 1 and x not in shown and not self.rules.get(x)
            if is_unread and self.posted[watchers[0][0]].kind == kinds.TRIPLE:
                quiet.add(watchers[0])
        for x, watchers in self.watchers.items():
            if len(watchers) > 1:
                self.fixed_watchers[x] += [each for each in watchers if each in quiet]
                watchers[:] = [each for each in watchers if each not in quiet]

    def degree(self, x: int) -> int:
        return len(self.watchers.get(x, ())) + len(self.fixed_watchers.get(x, ()))

    def clause(self, literals: Iterable[Literal], guard: Literal = TRUE) -> None:
        masks: dict[int, int] = {}
        for x, mask in literals if guard is TRUE else (~guard, *literals):
            if mask := mask & self.bits[x]:
                masks[x] = masks.get(x, 0) | mask
                if masks[x] == self.bits[x]:
                    return
        left = list(map(Literal._make, masks.items()))
        if len(left) > 2:
            arguments = [word for x, mask in left for word in (address(x), signed(mask))]
            self.post(kinds.CLAUSE, arguments, when_false=left, is_exact=True)
        elif len(left) == 2:
            self.rule(left[0], left[1])
            self.rule(left[1], left[0])
        else:
            self.units += left
            self.is_infeasible |= not left

    def rule(self, watched: Literal, other: Literal, *, waits: bool = False) -> None:
        """Once `watched` is false, make `other` true. If it `waits`, only once the variable is fixed too."""
        x, mask = watched
        waits = waits or (self.bits[x] & ~mask).bit_count() == 1
        rules, key = (self.fixed_rules if waits else self.rules)[x], (mask, other.variable)
        rules[key] = rules.get(key, -1) & other.mask

    def differ(self, x: int, y: int, difference: int) -> None:
        """y - x is not this number, for two small variables."""
        places = difference + self.bases[x] - self.bases[y]
        if abs(places) < SMALL_SPAN:
            self.differences[x][y] = self.differences[x].get(y, 0) | 1 << (63 + places)
            self.differences[y][x] = self.differences[y].get(x, 0) | 1 << (63 - places)


def bits_of(domain: Domain, base: int) -> int:
    return sum((2 << (most - base)) - (1 << (least - base)) for least, most in domain)


def signed(bits: int) -> int:
    """The low 64 bits, as an int64."""
    return (bits + (1 << 63)) % (1 << 64) - (1 << 63)


def require_fit(least: int, most: int) -> None:
    if max(-least, most) >= HUGE:
        raise Unsupported("it needs numbers of 2**62 or more, which only the other engines take")

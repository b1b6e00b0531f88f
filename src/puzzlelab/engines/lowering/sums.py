"""The lowered form of a model. A literal is a variable's number, from 1, negated for "not"."""

from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from math import gcd
from typing import NamedTuple

from puzzlelab.core.graphs import Graph, recorded_graphs
from puzzlelab.engines.modelled import UnencodedFormula

Term = tuple[int, int]
"""A literal and its weight."""


class Sum(NamedTuple):
    """If all of `when` are true, the weights of the true literals add up to between `least` and `most`.

    Make one with `sum_of`: then weights are positive, no variable is in two terms, and the bounds are no
    wider than the weights allow.
    """

    literals: tuple[int, ...]
    weights: tuple[int, ...]
    least: int
    most: int
    when: tuple[int, ...] = ()

    @property
    def terms(self) -> Iterator[Term]:
        return zip(self.literals, self.weights, strict=True)

    @property
    def total(self) -> int:
        return sum(self.weights)

    @property
    def is_cardinality(self) -> bool:
        return self.total == len(self.literals)

    @property
    def is_clause(self) -> bool:
        return self.least == 1 and self.most == len(self.literals) == self.total

    @property
    def is_group(self) -> bool:
        """Whether it says "at most one" or "exactly one"."""
        return self.most == 1 and self.is_cardinality

    @property
    def always_holds(self) -> bool:
        return self.least == 0 and self.most == self.total

    def flipped(self) -> "Sum":
        """The same constraint, on the negated literals."""
        total, negated = self.total, tuple(-literal for literal in self.literals)
        return Sum(negated, self.weights, total - self.most, total - self.least, self.when)

    def given(self, true: Set[int]) -> "Sum":
        """What is left to hold once these literals are true."""
        left = [
            (literal, weight) for literal, weight in self.terms if not (literal in true or -literal in true)
        ]
        if len(left) == len(self.literals):
            return self
        made = sum(weight for literal, weight in self.terms if literal in true)
        return _tidied(left, self.least - made, self.most - made, self.when)

    def unconditional(self) -> list["Sum"]:
        """Without `when`: a false condition weighs enough to reach the bound by itself."""
        if not self.when:
            return [self]
        return [
            sum_of([*side.terms, *((-condition, side.least) for condition in self.when)], side.least, None)
            for side in (self, self.flipped())
            if side.least > 0
        ]


def sum_of(terms: Iterable[Term], least: int | None, most: int | None, when: Sequence[int] = ()) -> Sum:
    """Weights may be negative, and variables may repeat. None is no bound."""
    signed: dict[int, int] = {}
    constant = 0
    for literal, weight in terms:
        if literal < 0:
            literal, weight, constant = -literal, -weight, constant + weight
        signed[literal] = signed.get(literal, 0) + weight
    constant += sum(weight for weight in signed.values() if weight < 0)
    positive = [(v, weight) if weight > 0 else (-v, -weight) for v, weight in signed.items() if weight]
    least = 0 if least is None else least - constant
    most = sum(weight for _, weight in positive) if most is None else most - constant
    return _tidied(positive, least, most, tuple(when))


def clause_of(literals: Iterable[int]) -> Sum:
    distinct = tuple(dict.fromkeys(literals))
    if len(set(map(abs, distinct))) < len(distinct):
        return Sum((), (), 0, 0)  # it has a literal and its negation
    return Sum(distinct, (1,) * len(distinct), 1, len(distinct))


def _tidied(terms: list[Term], least: int, most: int, when: tuple[int, ...]) -> Sum:
    literals, weights = zip(*terms, strict=True) if terms else ((), ())
    total = sum(weights)
    least, most = max(least, 0), min(most, total)
    if least > most:
        return Sum((), (), 1, 0, when)
    if total > len(weights):
        if most == total and least:  # with no upper bound, weight beyond the lower one changes nothing
            weights = tuple(min(weight, least) for weight in weights)
            most = sum(weights)
        divisor = gcd(*weights)
        weights = tuple(weight // divisor for weight in weights)
        least, most = -(-least // divisor), most // divisor
    return Sum(literals, weights, least, most, when) if least <= most else Sum((), (), 1, 0, when)


@dataclass
class Lowered:
    variables: int = 0
    sums: list[Sum] = field(default_factory=list)
    names: dict[int, Hashable] = field(default_factory=dict)
    one_hots: list[Sequence[int]] = field(default_factory=list)
    """The variables of each integer that has one for each value. `sums` says that exactly one is true."""
    ladders: list[Sequence[int]] = field(default_factory=list)
    """The variables of each integer in the order encoding. `sums` says that each implies the one before."""
    graphs: list[Graph] = field(default_factory=list)
    """What must hold beside `sums`. There are none unless the engine's `takes_graph` asks for them."""


def lower_cnf(formula: UnencodedFormula) -> Lowered:
    """In the order in which the model stated them, which is a hint to the sweep."""
    sums: list[Sum] = []
    done = 0
    for place, literals, least, most in formula.counts:
        sums += map(clause_of, formula.clauses[done:place])
        sums.append(sum_of(((literal, 1) for literal in literals), least, most))
        done = place
    sums += map(clause_of, formula.clauses[done:])
    sums = [each for each in sums if not each.always_holds]
    return Lowered(formula.pool.top, sums, dict(formula.pool.id2obj), graphs=recorded_graphs(formula) or [])

"""Sums as clauses. PySAT encodes those with no weights; the rest become decision diagrams or adders.

A weighted sum is first split into *summands*, one for each integer or lone Boolean. Encoding an integer's
literals together is what lets unit propagation reason on its bounds.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import accumulate, combinations, product

from puzzlelab.core.formula import Formula
from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.lowering.sums import Lowered, Sum, Term

_MOST_DIAGRAM_EDGES = 200_000

_Summand = list[Term]
"""It is worth the greatest weight among its true literals, or 0."""


def to_cnf(
    lowered: Lowered, monitor: Monitor, amo: str | None = None, cardinality: str | None = None
) -> Formula:
    """The variables keep their numbers, and those of the encodings come after them."""
    formula = Formula(amo, cardinality)
    formula.pool.top = lowered.variables
    formula.pool.id2obj.update(lowered.names)
    encoder = _Encoder(lowered, formula)
    for constraint in lowered.sums:
        monitor.check()
        encoder.add(constraint)
    return formula


def any_of(formulas: Sequence[Formula]) -> Formula:
    """Clauses that can hold just if those of some formula can. Variable k switches on the kth formula."""
    joined = Formula()
    switches = [joined.var() for _ in formulas]
    joined.add(switches)
    for switch, formula in zip(switches, formulas, strict=True):
        shift = joined.pool.top
        joined.clauses += [
            [-switch, *(v + shift if v > 0 else v - shift for v in c)] for c in formula.clauses
        ]
        joined.pool.top += formula.pool.top
    return joined


class _Encoder:
    def __init__(self, lowered: Lowered, formula: Formula) -> None:
        self.formula = formula
        self._one_hot_of = {variable: each for each in lowered.one_hots for variable in each}
        self._ladder_of = {variable: each for each in lowered.ladders for variable in each}

    def add(self, constraint: Sum) -> None:
        formula, unless = self.formula, [-condition for condition in constraint.when]
        if constraint.is_clause:
            formula.clauses.append([*unless, *constraint.literals])
        elif constraint.is_cardinality and not self._ladder_of.keys() & map(abs, constraint.literals):
            first = len(formula.clauses)
            formula.at_least(constraint.literals, constraint.least)
            formula.at_most(constraint.literals, constraint.most)
            if unless:
                formula.clauses[first:] = [[*unless, *clause] for clause in formula.clauses[first:]]
        else:
            # Each bound is stated as an upper one.
            sides = [side for side in (constraint, constraint.flipped()) if side.most < side.total]
            bounded = [
                (summands, side.most - base) for side in sides for summands, base in [self._split(side)]
            ]
            if all(_diagram_edges(*side) <= _MOST_DIAGRAM_EDGES for side in bounded):
                for summands, bound in bounded:
                    self._add_diagram(summands, bound, unless)
            else:
                self._add_adder(constraint, unless)

    def _split(self, constraint: Sum, *, exclusive: bool = False) -> tuple[list[_Summand], int]:
        """The summands, largest first, and a constant. `exclusive` allows each only one true literal."""
        signed = {abs(literal): weight if literal > 0 else -weight for literal, weight in constraint.terms}
        base = sum(weight for literal, weight in constraint.terms if literal < 0)
        summands = []
        while signed:
            variable = next(iter(signed))
            ladder = [v for v in self._ladder_of.get(variable, ()) if v in signed and not exclusive]
            if variable in self._one_hot_of:
                worths = [(v, signed.pop(v, 0)) for v in self._one_hot_of[variable]]
            elif ladder and all(signed[v] > 0 for v in ladder):
                worths = [(0, 0), *zip(ladder, accumulate(map(signed.pop, ladder)), strict=True)]
            elif ladder and all(signed[v] < 0 for v in ladder):
                reached = list(accumulate(map(signed.pop, ladder), initial=0))
                worths = list(zip([*(-v for v in ladder), 0], reached, strict=True))
            else:
                worths = [(variable, signed.pop(variable)), (-variable, 0)]
            least = min(worth for _, worth in worths)
            base += least
            summands.append([(literal, worth - least) for literal, worth in worths if worth > least])
        return sorted(filter(None, summands), key=_largest, reverse=True), base

    def _add_diagram(self, summands: list[_Summand], bound: int, unless: list[int]) -> None:
        """A node says that the summands from its layer on make at most so much."""
        formula, rest = self.formula, sum(map(_largest, summands))
        if bound < 0:
            formula.add(unless)
        layer = {bound: unless} if 0 <= bound < rest else {}
        for summand in summands:
            rest -= _largest(summand)
            below: dict[int, list[int]] = {}
            for room, is_off in layer.items():
                for literal, weight in [(0, 0), *summand]:
                    if (left := room - weight) >= rest:
                        continue
                    if left >= 0 and left not in below:
                        below[left] = [-formula.var()]
                    follows = [-below[left][0]] if left >= 0 else []
                    formula.clauses.append([*is_off, *([-literal] if literal else []), *follows])
            layer = below

    def _add_adder(self, constraint: Sum, unless: list[int]) -> None:
        summands, base = self._split(constraint, exclusive=True)
        bits = self._binary_sum(summands)
        least, most, full = constraint.least - base, constraint.most - base, (1 << len(bits)) - 1
        # The sum is at least `least` just if its complement is at most that of `least`.
        for number, bound in ((bits, most), ([-bit for bit in bits], full - least)):
            if bound < 0:
                self.formula.add(unless)
            for place in range(len(number) if 0 <= bound < full else 0):
                if not bound >> place & 1:
                    higher = [-number[above] for above in range(place + 1, len(number)) if bound >> above & 1]
                    self.formula.add([*unless, -number[place], *higher])

    def _binary_sum(self, summands: list[_Summand]) -> list[int]:
        columns: defaultdict[int, deque[int]] = defaultdict(deque)
        for summand in summands:
            for place in range(_largest(summand).bit_length()):
                if having := [literal for literal, weight in summand if weight >> place & 1]:
                    columns[place].append(having[0] if len(having) == 1 else self.formula.any_of(having))
        bits: list[int] = []
        while columns:
            column = columns.pop(len(bits), deque())
            while len(column) > 1:
                digit, carry = self._full_adder([column.popleft() for _ in range(min(3, len(column)))])
                column.append(digit)
                columns[len(bits) + 1].append(carry)
            bits.append(column[0] if column else self.formula.any_of([]))
        return bits

    def _full_adder(self, inputs: list[int]) -> tuple[int, int]:
        """The sum bit and the carry of two or three bits."""
        formula = self.formula
        digit, carry = formula.var(), formula.var()
        for signs in product((1, -1), repeat=len(inputs)):
            otherwise = [-sign * bit for sign, bit in zip(signs, inputs, strict=True)]
            formula.add([*otherwise, digit if signs.count(1) % 2 else -digit])
        formula.clauses += [[-a, -b, carry] for a, b in combinations(inputs, 2)]
        formula.clauses += [[*others, -carry] for others in combinations(inputs, len(inputs) - 1)]
        return digit, carry


def _largest(summand: _Summand) -> int:
    return max(weight for _, weight in summand)


def _diagram_edges(summands: list[_Summand], bound: int) -> int:
    """An upper limit."""
    edges, width, rest = 0, 1, sum(map(_largest, summands))
    for summand in summands:
        edges += width * (len(summand) + 1)
        rest -= _largest(summand)
        width = min(width * (len(summand) + 1), max(bound, 0) + 1, rest)
    return edges

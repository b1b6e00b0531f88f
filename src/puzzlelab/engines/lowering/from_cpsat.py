"""Reading a CP-SAT model's proto, one constraint after another."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from puzzlelab.core.graphs import Graph
from puzzlelab.core.model import Case, Decisions
from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.lowering.builder import Integer, Linear
from puzzlelab.engines.lowering.constraints import Constraints
from puzzlelab.engines.lowering.sums import Lowered
from puzzlelab.engines.protos import Reader, Terms, constraints_of, domain_of, terms_of
from puzzlelab.errors import PuzzleError


def lower_cpsat(
    proto: Any,
    decisions: Decisions[Any],
    encoding: str | None,
    monitor: Monitor,
    *,
    inline_counts: bool,
    graphs: Sequence[Graph] = (),
) -> tuple[Lowered, Decisions[Any]]:
    """The model without its objective, and its decisions as Booleans.

    `inline_counts` replaces each auxiliary integer that only names a sum of Booleans by that sum. It is for
    the engines that branch on "exactly one" constraints, so they also get one for each integer's values.
    """
    constraints = constraints_of(proto)
    builder = Constraints(encoding, groups_values=inline_counts)
    reader = _Reader(proto, builder)
    if inline_counts:
        reader.inline_counts(constraints, {variable.index for variable in decisions.variables})
    for kind, constraint in constraints:
        monitor.check()
        reader.read(kind, constraint)
    for graph in graphs:
        builder.lowered.graphs.append(graph.renumbered(lambda v: reader.literals([v - (v > 0)])[0]))
    return builder.lowered, _in_booleans(decisions, reader.integer)


class _Reader(Reader):
    def __init__(self, proto: Any, builder: Constraints) -> None:
        super().__init__(proto, builder)
        self._builder = builder
        self._declared = [(domain_of(variable), variable.name) for variable in proto.variables]
        self._inlined: dict[int, Linear] = {}
        # Each is made when first met, so that its variables lie beside the constraints that use it.
        self.integer: Callable[[int], Integer] = cache(self._new_integer)

    def _new_integer(self, index: int) -> Integer:
        domain, name = self._declared[index]
        return self._builder.integer(domain, name or f"x{index}")

    def literals(self, references: Iterable[int]) -> list[int]:
        return [self._literal(each) if each >= 0 else -self._literal(~each) for each in references]

    condition = literals

    def _literal(self, index: int) -> int:
        integer = self.integer(index)
        return integer.terms[0][0] if integer.terms else self._builder.equals(Linear.of([(integer, 1)]), 1)

    def linear(self, terms: Terms, constant: int = 0) -> Linear:
        multiples: list[tuple[Integer, int]] = []
        for index, factor in terms:
            if inlined := self._inlined.get(index):
                multiples += [(integer, own * factor) for integer, own in inlined.factors.items()]
                constant += inlined.constant * factor
            else:
                multiples.append((self.integer(index), factor))
        return Linear.of(multiples, constant)

    def inline_counts(self, constraints: list[tuple[str, Any]], decisions: set[int]) -> None:
        """A sweep would have to remember such an integer, where the sum may turn out to be implied."""
        definitions: dict[int, tuple[dict[int, int], int]] = {}
        for kind, constraint in constraints:
            if kind != "linear" or constraint.enforcement_literal:
                continue
            if len(domain := domain_of(constraint.linear)) == 1 and domain[0][0] == domain[0][1]:
                factors = dict(terms := terms_of(constraint.linear))
                wide = [index for index in factors if not self._is_boolean(index)]
                if len(wide) == 1 and len(factors) == len(terms) and abs(factors[wide[0]]) == 1:
                    definitions.setdefault(wide[0], (factors, domain[0][0]))
        for index, (factors, constant) in definitions.items():
            if index not in decisions and len(factors) > 1:
                sign = factors.pop(index)
                self._inlined[index] = self.linear(list(factors.items()), -constant) * -sign
                self._builder.require(self._inlined[index], self._declared[index][0])

    def _is_boolean(self, index: int) -> bool:
        domain, _ = self._declared[index]
        return domain[0][0] >= 0 and domain[-1][1] <= 1


def _in_booleans(decisions: Decisions[Any], integer_at: Callable[[int], Integer]) -> Decisions[Any]:
    integers = {variable.index: integer_at(variable.index) for variable in decisions.variables}
    in_order = [integers[variable.index] for variable in decisions.variables]
    booleans = [variable for integer in integers.values() for variable, _ in integer.terms]
    is_plain = len(booleans) == len(in_order) and all(list(x.domain) == [(0, 1)] for x in in_order)

    def decode(values: Sequence[int]) -> Any:
        true = {variable for variable, value in zip(booleans, values, strict=True) if value}
        return decisions.decode([integer.value_in(true) for integer in in_order])

    def lowered(case: Case) -> Case | None:
        literals = []
        for variable, value in [*((each, 1) for each in case.true), *((each, 0) for each in case.false)]:
            if variable.index not in integers:
                raise PuzzleError("a case may fix only decision variables, and takes no negated ones")
            if (fixing := integers[variable.index].literals_for(value)) is None:
                return None
            literals += fixing
        return Case([v for v in literals if v > 0], [-v for v in literals if v < 0], case.weight)

    cases = decisions.cases
    return Decisions(
        booleans,
        decisions.decode if is_plain and len(integers) == len(in_order) else decode,
        cases=(lambda: list(filter(None, map(lowered, cases())))) if cases else None,
        hunch=lowered(decisions.hunch) if decisions.hunch else None,
    )

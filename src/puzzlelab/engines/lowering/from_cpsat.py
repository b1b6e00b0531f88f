"""Reading a CP-SAT model's proto, one constraint after another."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from puzzlelab.core.graphs import Graph
from puzzlelab.core.model import Case, Decisions
from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.lowering import constraints as arithmetic
from puzzlelab.engines.lowering import constraints as combinatorial
from puzzlelab.engines.lowering import scheduling
from puzzlelab.engines.lowering.builder import TRUE, Builder, Domain, Integer, Linear, When
from puzzlelab.engines.lowering.sums import Lowered
from puzzlelab.errors import PuzzleError, Unsupported

_ARITHMETIC = {
    "lin_max": arithmetic.maximum,
    "int_prod": arithmetic.multiplication,
    "int_div": arithmetic.division,
    "int_mod": arithmetic.modulo,
}
_KINDS = (
    "linear", "bool_or", "bool_and", "exactly_one", "at_most_one", "bool_xor", "all_diff", "element", "table",
    "inverse", "automaton", "circuit", *_ARITHMETIC, "interval", "no_overlap", "no_overlap_2d", "cumulative",
    "reservoir", "routes",
)  # fmt: skip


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
    constraints = [(_kind_of(constraint), constraint) for constraint in proto.constraints]
    reader = _Reader(proto, Builder(encoding, groups_values=inline_counts))
    if inline_counts:
        reader.inline_counts(constraints, {variable.index for variable in decisions.variables})
    for kind, constraint in constraints:
        monitor.check()
        if kind:
            reader.read(kind, getattr(constraint, kind), reader.literals(constraint.enforcement_literal))
    if proto.has_objective() and len(proto.objective.domain):
        reader.read("linear", proto.objective, ())
    for literal in reader.literals(proto.assumptions):
        reader.builder.clause([literal])
    for graph in graphs:
        reader.builder.lowered.graphs.append(graph.renumbered(lambda v: reader.literals([v - (v > 0)])[0]))
    return reader.builder.lowered, _in_booleans(decisions, reader.integer)


def _kind_of(constraint: Any) -> str | None:
    kind = next((kind for kind in _KINDS if getattr(constraint, f"has_{kind}")()), None)
    # A blank constraint, such as `all_different` of nothing, may still have a name and be enforced.
    if kind is None and (body := re.search(r"^(\w+) \{", str(constraint), re.MULTILINE)):
        raise Unsupported(f"only the cpsat engine takes the constraint {body[1]}")
    return kind


def _domain(ends: Iterable[int]) -> Domain:
    flat = list(ends)
    return list(zip(flat[::2], flat[1::2], strict=True))


class _Reader:
    def __init__(self, proto: Any, builder: Builder) -> None:
        self.builder, self._constraints = builder, proto.constraints
        self._variables = [(_domain(variable.domain), variable.name) for variable in proto.variables]
        self._inlined: dict[int, Linear] = {}
        # Each is made when first met, so that its variables lie beside the constraints that use it.
        self.integer: Callable[[int], Integer] = cache(self._new_integer)

    def _new_integer(self, index: int) -> Integer:
        domain, name = self._variables[index]
        return self.builder.integer(domain, name or f"x{index}")

    def literals(self, references: Iterable[int]) -> list[int]:
        return [self._literal(each) if each >= 0 else -self._literal(~each) for each in references]

    def _literal(self, index: int) -> int:
        integer = self.integer(index)
        return integer.terms[0][0] if integer.terms else self.builder.equals(Linear.of([(integer, 1)]), 1)

    def _linear(self, indices: Iterable[int], factors: Iterable[int], constant: int = 0) -> Linear:
        multiples: list[tuple[Integer, int]] = []
        for index, factor in zip(indices, factors, strict=True):
            if index < 0:
                index, factor = ~index, -factor
            if inlined := self._inlined.get(index):
                multiples += [(integer, own * factor) for integer, own in inlined.factors.items()]
                constant += inlined.constant * factor
            else:
                multiples.append((self.integer(index), factor))
        return Linear.of(multiples, constant)

    def _expression(self, proto: Any) -> Linear:
        return self._linear(proto.vars, proto.coeffs, proto.offset)

    def _operands(self, body: Any) -> list[Linear]:
        """Some constraints list expressions, and in protos of an older form variables."""
        return [*map(self._expression, body.exprs), *self._plain(getattr(body, "vars", ()))]

    def _plain(self, indices: Iterable[int]) -> list[Linear]:
        return [self._linear([index], [1]) for index in indices]

    def _interval(self, body: Any, present: When) -> scheduling.Interval:
        start, size, end = map(self._expression, (body.start, body.size, body.end))
        return scheduling.Interval(start, size, end, present)

    def _intervals(self, numbers: Iterable[int]) -> list[scheduling.Interval]:
        named = (self._constraints[number] for number in numbers)
        return [self._interval(each.interval, self.literals(each.enforcement_literal)) for each in named]

    def read(self, kind: str, body: Any, when: When) -> None:
        builder = self.builder
        match kind:
            case "linear":
                builder.require(self._linear(body.vars, body.coeffs), _domain(body.domain), when)
            case "bool_or":
                builder.clause(self.literals(body.literals), when)
            case "bool_and":
                for literal in self.literals(body.literals):
                    builder.clause([literal], when)
            case "exactly_one" | "at_most_one":
                builder.count(self.literals(body.literals), int(kind == "exactly_one"), 1, when)
            case "bool_xor":
                combinatorial.odd_parity(builder, self.literals(body.literals), when)
            case "all_diff":
                combinatorial.all_different(builder, self._operands(body), when)
            case "element":
                if body.vars:
                    index, target = self._plain([body.index, body.target])
                else:
                    index, target = map(self._expression, (body.linear_index, body.linear_target))
                combinatorial.element(builder, index, self._operands(body), target, when)
            case "table":
                columns = self._operands(body)
                rows = list(zip(*[iter(body.values)] * len(columns), strict=True))
                (combinatorial.forbidden if body.negated else combinatorial.table)(
                    builder, columns, rows, when
                )
            case "inverse":
                combinatorial.inverse(builder, self._plain(body.f_direct), self._plain(body.f_inverse), when)
            case "automaton":
                moves = list(
                    zip(body.transition_tail, body.transition_head, body.transition_label, strict=True)
                )
                word, finals = self._operands(body), list(body.final_states)
                combinatorial.automaton(builder, word, body.starting_state, finals, moves, when)
            case "circuit":
                arcs = list(zip(body.tails, body.heads, self.literals(body.literals), strict=True))
                combinatorial.circuit(builder, arcs, when)
            case "routes":
                arcs = list(zip(body.tails, body.heads, self.literals(body.literals), strict=True))
                scheduling.multiple_circuit(builder, arcs, when)
            case "interval":
                scheduling.interval(builder, self._interval(body, when))
            case "no_overlap" | "no_overlap_2d":
                axes = [body.intervals] if kind == "no_overlap" else [body.x_intervals, body.y_intervals]
                scheduling.no_overlap(builder, list(zip(*map(self._intervals, axes), strict=True)), when)
            case "cumulative":
                tasks, demands = self._intervals(body.intervals), list(map(self._expression, body.demands))
                scheduling.cumulative(builder, tasks, demands, self._expression(body.capacity), when)
            case "reservoir":
                times, changes = (
                    list(map(self._expression, each)) for each in (body.time_exprs, body.level_changes)
                )
                actives = self.literals(body.active_literals) or [TRUE] * len(times)
                events = list(zip(times, changes, actives, strict=True))
                scheduling.reservoir(builder, events, body.min_level, body.max_level, when)
            case _:
                _ARITHMETIC[kind](builder, self._expression(body.target), self._operands(body), when)

    def inline_counts(self, constraints: list[tuple[str | None, Any]], decisions: set[int]) -> None:
        """A sweep would have to remember such an integer, where the sum may turn out to be implied."""
        definitions = defaultdict(list)
        for kind, constraint in constraints:
            if kind != "linear" or constraint.enforcement_literal:
                continue
            body, domain = constraint.linear, _domain(constraint.linear.domain)
            if len(domain) == 1 and domain[0][0] == domain[0][1]:
                factors = dict(zip(body.vars, body.coeffs, strict=True))
                wide = [index for index in factors if index < 0 or not self._is_boolean(index)]
                if len(wide) == 1 and len(factors) == len(body.vars) and abs(factors[wide[0]]) == 1:
                    definitions[wide[0]].append((factors, domain[0][0]))
        for index, ((factors, constant), *_) in definitions.items():
            if index >= 0 and index not in decisions and len(factors) > 1:
                sign = factors.pop(index)
                self._inlined[index] = (Linear({}, constant) - self._linear(factors, factors.values())) * sign
                self.builder.require(self._inlined[index], self._variables[index][0])

    def _is_boolean(self, index: int) -> bool:
        domain, _ = self._variables[index]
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

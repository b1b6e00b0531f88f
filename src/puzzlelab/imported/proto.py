"""A CP-SAT model in protobuf's text format. Its rules share no parsing with the engines."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from math import prod
from typing import Any

from ortools.sat.python.cp_model import CpModel

from puzzlelab.engines.protos import state_as_constraints
from puzzlelab.imported import meanings
from puzzlelab.imported.statement import (
    Affine,
    Domain,
    Malformed,
    Objective,
    Rule,
    Statement,
    Values,
    contains,
    distinct_names,
)

Getter = Callable[[Values], Any]

_OPERATIONS: dict[str, Callable[[list[int]], int | None]] = {
    "lin_max": lambda operands: max(operands, default=None),
    "int_prod": prod,
    "int_div": lambda operands: meanings.quotient(*operands),
    "int_mod": lambda operands: meanings.remainder(*operands),
}
_ON_LITERALS: dict[str, Callable[[list[int]], bool]] = {
    "bool_or": any,
    "bool_and": all,
    "at_most_one": lambda truths: sum(truths) <= 1,
    "exactly_one": lambda truths: sum(truths) == 1,
    "bool_xor": lambda truths: sum(truths) % 2 == 1,
}
_KINDS = (
    "linear", *_ON_LITERALS, *_OPERATIONS, "all_diff", "element", "table", "inverse", "automaton", "circuit",
    "routes", "interval", "no_overlap", "no_overlap_2d", "cumulative", "reservoir", "dummy_constraint",
)  # fmt: skip


def normal_text(data: bytes | str) -> str:
    """A file's text or bytes, as the text that `Proto` reads."""
    from google.protobuf import message, text_format, unknown_fields
    from ortools.sat.cp_model_pb2 import CpModelProto

    proto = CpModelProto()
    try:
        text_format.Parse(data, proto) if isinstance(data, str) else proto.ParseFromString(data)
    except text_format.ParseError as error:
        raise Malformed(str(error).partition(" : ")[2][:200] or str(error), error.GetLine()) from None
    except message.DecodeError:
        raise Malformed("it is not a CpModelProto, or it is cut short") from None
    if any(len(unknown_fields.UnknownFieldSet(each)) for each in [proto, *proto.constraints]):
        raise Malformed("it has fields that a CpModelProto of this OR-Tools does not")
    if not proto.variables:
        raise Malformed("the model has no variables")
    return str(text_format.MessageToString(proto))


def _domain(ends: Iterable[int]) -> Domain:
    flat = list(ends)
    return tuple(zip(flat[::2], flat[1::2], strict=True))


class Proto(Statement):
    def __init__(self, text: str) -> None:
        self._model = CpModel()
        self._proto = proto = self._model.proto
        if not proto.parse_text_format(text):
            raise Malformed("it is not the text of a CpModelProto")
        proto.clear_solution_hint()
        proto.clear_symmetry()
        if fault := self._model.validate():
            raise Malformed(f"CP-SAT rejects the model: {' '.join(fault.split())[:300]}")
        self.domains = [_domain(variable.domain) for variable in proto.variables]
        written = [variable.name for variable in proto.variables]
        self.names = distinct_names(written)
        # OR-Tools keeps each constant as a variable with no name.
        self.outputs = [at for at, d in enumerate(self.domains) if written[at] or d[0][0] != d[-1][1]]
        self._cost: list[tuple[int, int]] = []
        self._offset = 0
        if proto.has_floating_point_objective():
            goal = proto.floating_point_objective
            self._set_objective(goal.vars, goal.coeffs, goal.offset, goal.maximize)
        elif proto.has_objective():
            scale = proto.objective.scaling_factor or 1
            scale = int(scale) if scale == int(scale) else scale
            factors = [each * scale for each in proto.objective.coeffs]
            self._set_objective(proto.objective.vars, factors, proto.objective.offset * scale, scale < 0)

    def _set_objective(self, variables: Any, factors: Any, offset: float, maximise: bool) -> None:
        if any(number != int(number) for number in [*factors, offset]):
            raise Malformed("the objective has floats, which are not supported; scale it to whole numbers")
        signed = zip(variables, map(int, factors), strict=True)
        self._cost, self._offset = [(v, f) if v >= 0 else (~v, -f) for v, f in signed], int(offset)
        reader = _RuleReader(self._proto)
        value = reader.sum([v for v, _ in self._cost], [f for _, f in self._cost], self._offset)
        self.objective = Objective(maximise, reader.scope, value)

    def rules(self) -> Iterable[Rule]:
        proto = self._proto
        for number, constraint in enumerate(proto.constraints):
            if kind := next((kind for kind in _KINDS if getattr(constraint, f"has_{kind}")()), None):
                name = f"constraint {constraint.name or number} ({kind})"
                yield _RuleReader(proto).rule(name, kind, constraint)
        reader = _RuleReader(proto)
        assumed = reader.literals(proto.assumptions)
        yield Rule("an assumption", reader.scope, lambda values: all(assumed(values)))
        if proto.has_objective() and (allowed := _domain(proto.objective.domain)):
            reader = _RuleReader(proto)
            cost = reader.sum(proto.objective.vars, proto.objective.coeffs)
            yield Rule("the objective's domain", reader.scope, lambda values: contains(allowed, cost(values)))

    def fill(self, model: CpModel, decisions: Collection[int]) -> Sequence[Affine]:
        proto = model.proto
        proto.copy_from(self._proto)
        for constraint in proto.constraints:
            if constraint.has_linear() and not len(constraint.linear.domain):
                constraint.clear_linear()  # with no terms, CP-SAT would take it to hold
                constraint.bool_or.literals.extend([])
        state_as_constraints(proto)
        proto.clear_floating_point_objective()
        proto.clear_objective()
        if self.objective:
            sign = -1 if self.objective.maximise else 1
            proto.objective.vars.extend([variable for variable, _ in self._cost])
            proto.objective.coeffs.extend([sign * factor for _, factor in self._cost])
            proto.objective.offset, proto.objective.scaling_factor = sign * self._offset, sign
        return list(map(Affine, range(len(self.names))))


class _RuleReader:
    """Makes functions of an assignment from the parts of one constraint, and notes their variables."""

    def __init__(self, proto: Any) -> None:
        self._proto = proto
        self.scope: set[int] = set()
        self._suggest: Callable[[Values, int], int | None] = lambda *_: None

    def sum(self, variables: Iterable[int], factors: Iterable[int], offset: int = 0) -> Getter:
        terms = [(v, f) if v >= 0 else (~v, -f) for v, f in zip(variables, factors, strict=True)]
        self.scope.update(variable for variable, _ in terms)
        return lambda values: offset + sum(values[variable] * factor for variable, factor in terms)

    def expression(self, written: Any) -> Getter:
        return self.sum(written.vars, written.coeffs, written.offset)

    def literals(self, references: Iterable[int]) -> Getter:
        listed = list(references)
        self.scope.update(max(each, ~each) for each in listed)
        return lambda values: [values[each] if each >= 0 else 1 - values[~each] for each in listed]

    def expressions(self, written: Iterable[Any], variables: Iterable[int] = ()) -> Getter:
        getters = [*map(self.expression, written), *(self.sum([each], [1]) for each in variables)]
        return lambda values: [getter(values) for getter in getters]

    def spans(self, numbers: Iterable[int]) -> Getter:
        """The start and end of each interval, or None for one that is absent."""
        intervals = [self._proto.constraints[number] for number in numbers]
        present = [self.literals(each.enforcement_literal) for each in intervals]
        ends = [self.expressions([each.interval.start, each.interval.end]) for each in intervals]
        return lambda v: [span(v) if all(when(v)) else None for when, span in zip(present, ends, strict=True)]

    def rule(self, name: str, kind: str, constraint: Any) -> Rule:
        holds = self._meaning(kind, getattr(constraint, kind))
        when = self.literals(constraint.enforcement_literal)
        conditions = {max(each, ~each) for each in constraint.enforcement_literal}

        def suggest(values: Values, unknown: int) -> int | None:
            return self._suggest(values, unknown) if unknown not in conditions and all(when(values)) else None

        return Rule(name, self.scope, lambda values: not all(when(values)) or holds(values), suggest)

    def _equation(self, left: Getter, result: Getter, inputs: Collection[int]) -> Getter:
        """`left` is linear, so two trials give the value of a variable that is not among the inputs."""

        def suggest(values: Values, unknown: int) -> int | None:
            if unknown in inputs or (wanted := result(values)) is None:
                return None
            values[unknown] = 0
            base = left(values)
            values[unknown] = 1
            slope = left(values) - base
            values[unknown] = None
            return (wanted - base) // slope if slope else None

        self._suggest = suggest
        return lambda values: left(values) == result(values)

    def _meaning(self, kind: str, body: Any) -> Getter:
        if kind in _ON_LITERALS:
            return partial(_applied, _ON_LITERALS[kind], self.literals(body.literals))
        if kind in _OPERATIONS:
            result = partial(_applied, _OPERATIONS[kind], self.expressions(body.exprs))
            inputs = set(self.scope)
            return self._equation(self.expression(body.target), result, inputs)
        match kind:
            case "linear":
                total, allowed = self.sum(body.vars, body.coeffs), _domain(body.domain)
                if allowed and allowed[0][0] == allowed[-1][1]:
                    return self._equation(total, lambda _: allowed[0][0], ())
                return lambda values: contains(allowed, total(values))
            case "all_diff":
                return partial(_applied, meanings.are_different, self.expressions(body.exprs))
            case "element":
                is_old = bool(len(body.vars))
                array = self.expressions(body.exprs, body.vars)
                index = self.sum([body.index], [1]) if is_old else self.expression(body.linear_index)
                inputs = set(self.scope)
                target = self.sum([body.target], [1]) if is_old else self.expression(body.linear_target)
                return self._equation(target, lambda v: meanings.entry(array(v), index(v)), inputs)
            case "table":
                row, is_negated = self.expressions(body.exprs, body.vars), body.negated
                width = len(body.exprs) + len(body.vars)
                rows = set(zip(*[iter(body.values)] * width, strict=True))
                return lambda values: not width or (tuple(row(values)) in rows) != is_negated
            case "inverse":
                forward, backward = self.expressions((), body.f_direct), self.expressions((), body.f_inverse)
                return lambda values: meanings.are_inverse(forward(values), backward(values))
            case "automaton":
                word, start = self.expressions(body.exprs, body.vars), body.starting_state
                reads = zip(body.transition_tail, body.transition_label, strict=True)
                moves, finals = dict(zip(reads, body.transition_head, strict=True)), set(body.final_states)
                return lambda values: meanings.is_accepted(word(values), start, moves, finals)
            case "circuit" | "routes":
                arcs, used = list(zip(body.tails, body.heads, strict=True)), self.literals(body.literals)
                nodes, depot = {*body.tails, *body.heads}, 0 if kind == "routes" else None
                return lambda values: meanings.are_tours(
                    nodes, [arc for arc, is_used in zip(arcs, used(values), strict=True) if is_used], depot
                )
            case "interval":
                first, size, last = map(self.expression, (body.start, body.size, body.end))
                adds_up = self._equation(lambda v: first(v) + size(v) - last(v), lambda _: 0, ())
                return lambda values: size(values) >= 0 and adds_up(values)
            case "no_overlap" | "no_overlap_2d":
                lists = [body.intervals] if kind == "no_overlap" else [body.x_intervals, body.y_intervals]
                axes = list(map(self.spans, lists))
                return lambda v: meanings.are_apart(
                    filter(all, zip(*(axis(v) for axis in axes), strict=True))
                )
            case "cumulative":
                spans, demands = self.spans(body.intervals), self.expressions(body.demands)
                capacity = self.expression(body.capacity)
                return lambda v: meanings.fits(
                    [task for task in zip(spans(v), demands(v), strict=True) if task[0]], capacity(v)
                )
            case "reservoir":
                return self._reservoir(body)
        raise Malformed(f"the constraint {kind} is not supported")

    def _reservoir(self, body: Any) -> Getter:
        times, changes = self.expressions(body.time_exprs), self.expressions(body.level_changes)
        actives, least, most = self.literals(body.active_literals), body.min_level, body.max_level

        def holds(values: Values) -> bool:
            when = times(values)
            events = list(zip(when, changes(values), actives(values) or [1] * len(when), strict=True))
            levels = (sum(change for time, change, is_on in events if is_on and time <= now) for now in when)
            return all(least <= level <= most for level in levels)

        return holds


def _applied(function: Callable[[Any], Any], getter: Getter, values: Values) -> Any:
    return function(getter(values))

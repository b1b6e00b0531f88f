"""A CP-SAT model's proto: its objective, and its constraints taken apart for the other engines.

Only the parsing is here. What a constraint means is each engine's own, so that they can check one another.
In a proto, `~index` is the negation of a variable, and the objective is always minimised: a maximum is kept
negated, with a scaling factor of -1.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from puzzlelab.errors import Unsupported

Domain = list[tuple[int, int]]
"""Ranges in ascending order, with both ends included."""
Terms = list[tuple[int, int]]
"""Each is the index of a variable, and its factor."""

_KINDS = (
    "linear", "bool_or", "bool_and", "exactly_one", "at_most_one", "all_diff", "element", "lin_max",
    "int_prod", "int_div", "int_mod", "table", "bool_xor", "inverse", "automaton", "circuit", "routes",
    "interval", "no_overlap", "no_overlap_2d", "cumulative", "reservoir",
)  # fmt: skip
_OPERATIONS = {"lin_max": "maximum", "int_prod": "multiplication", "int_div": "division", "int_mod": "modulo"}


@cache
def keep_empty_ranges() -> None:
    """OR-Tools 9.15 leaves a constraint blank where a sum of no variables must lie in an empty range.

    The model then has solutions, although it should have none. Nothing in the proto shows what was lost, so
    the method itself has to be mended, before a model is built.
    """
    from ortools.sat.python.cp_model import CpModel

    original = CpModel.add_linear_expression_in_domain

    def add(model: CpModel, linear_expr: Any, domain: Any) -> Any:
        return model.add_bool_or([]) if domain.is_empty() else original(model, linear_expr, domain)

    CpModel.add_linear_expression_in_domain = add  # type: ignore[method-assign, assignment]


def state_as_constraints(proto: Any) -> None:
    """Turn the assumptions and the objective's domain into ordinary constraints."""
    if len(proto.assumptions):
        proto.constraints.add().bool_and.literals.extend(list(proto.assumptions))
        proto.assumptions.clear()
    if proto.has_objective() and len(proto.objective.domain):
        _bound_objective(proto, list(proto.objective.domain))
        proto.objective.domain.clear()


def require_score(proto: Any, score: int, *, or_better: bool) -> None:
    """Replace the objective by a constraint."""
    sign, offset = scoring_of(proto.objective)
    total = sign * score - offset
    _bound_objective(proto, [-(2**63) if or_better else total, total])
    proto.clear_objective()


def scoring_of(objective: Any) -> tuple[int, int]:
    """A sign and an offset: the score is sign * (the sum of the objective's terms + offset)."""
    return -1 if objective.scaling_factor < 0 else 1, int(objective.offset)


def _bound_objective(proto: Any, ends: list[int]) -> None:
    bound = proto.constraints.add().linear
    bound.vars.extend(list(proto.objective.vars))
    bound.coeffs.extend(list(proto.objective.coeffs))
    bound.domain.extend(ends)


def domain_of(body: Any) -> Domain:
    ends = list(body.domain)
    return list(zip(ends[::2], ends[1::2], strict=True))


def terms_of(body: Any) -> Terms:
    return [(x, f) if x >= 0 else (~x, -f) for x, f in zip(body.vars, body.coeffs, strict=True)]


def constraints_of(proto: Any) -> list[tuple[str, Any]]:
    """Each constraint with its kind. A blank one, such as `all_different` of nothing, is left out."""
    return [(kind, constraint) for constraint in proto.constraints if (kind := _kind_of(constraint))]


def _kind_of(constraint: Any) -> str | None:
    for kind in _KINDS:
        if getattr(constraint, f"has_{kind}")():
            return kind
    if body := re.search(r"^(\w+) \{", str(constraint), re.MULTILINE):
        raise Unsupported(f"only the cpsat engine takes the constraint {body[1]}")
    return None


class Interval(NamedTuple):
    start: Any
    size: Any
    end: Any
    present: Any
    """A condition."""


class Reader(ABC):
    """Hands each constraint to a method of `engine`, in the engine's own expressions and literals.

    A method's last argument is the condition under which the constraint must hold.
    """

    def __init__(self, proto: Any, engine: Any) -> None:
        self._proto, self._engine = proto, engine

    @abstractmethod
    def linear(self, terms: Terms, constant: int = 0) -> Any: ...

    @abstractmethod
    def literals(self, references: Iterable[int]) -> Sequence[Any]: ...

    @abstractmethod
    def condition(self, references: Iterable[int]) -> Any:
        """That all these literals are true."""

    def read(self, kind: str, constraint: Any) -> None:
        engine, body = self._engine, getattr(constraint, kind)
        when = self.condition(constraint.enforcement_literal)
        match kind:
            case "linear":
                engine.require(self.linear(terms_of(body)), domain_of(body), when)
            case "bool_or":
                engine.clause(self.literals(body.literals), when)
            case "bool_and":
                for literal in self.literals(body.literals):
                    engine.clause([literal], when)
            case "exactly_one" | "at_most_one":
                engine.count(self.literals(body.literals), int(kind == "exactly_one"), 1, when)
            case "bool_xor":
                engine.odd_parity(self.literals(body.literals), when)
            case "all_diff":
                engine.all_different(self._operands(body), when)
            case "element":
                if len(body.vars):
                    index, target = self._variables([body.index, body.target])
                else:
                    index, target = self._expressions([body.linear_index, body.linear_target])
                engine.element(index, self._operands(body), target, when)
            case "table":
                if columns := self._operands(body):  # with none, CP-SAT takes it to hold
                    rows = list(zip(*[iter(body.values)] * len(columns), strict=True))
                    (engine.forbidden if body.negated else engine.table)(columns, rows, when)
            case "inverse":
                engine.inverse(self._variables(body.f_direct), self._variables(body.f_inverse), when)
            case "automaton":
                moves = zip(body.transition_tail, body.transition_label, body.transition_head, strict=True)
                finals = list(body.final_states)
                engine.automaton(self._operands(body), body.starting_state, finals, list(moves), when)
            case "circuit" | "routes":
                arcs = list(zip(body.tails, body.heads, self.literals(body.literals), strict=True))
                getattr(engine, kind)(arcs, when)
            case "interval":
                engine.interval(*self._expressions([body.start, body.size, body.end]), when)
            case "no_overlap" | "no_overlap_2d":
                axes = [body.intervals] if kind == "no_overlap" else [body.x_intervals, body.y_intervals]
                engine.no_overlap(list(zip(*map(self._intervals, axes), strict=True)), when)
            case "cumulative":
                tasks = self._intervals(body.intervals)
                *demands, capacity = self._expressions([*body.demands, body.capacity])
                engine.cumulative(tasks, demands, capacity, when)
            case "reservoir":
                times, changes = self._expressions(body.time_exprs), self._expressions(body.level_changes)
                actives = [[each] for each in body.active_literals] or [[]] * len(times)
                events = list(zip(times, changes, map(self.condition, actives), strict=True))
                engine.reservoir(events, body.min_level, body.max_level, when)
            case _:
                target, *operands = self._expressions([body.target, *body.exprs])
                getattr(engine, _OPERATIONS[kind])(target, operands, when)

    def _expressions(self, bodies: Iterable[Any]) -> list[Any]:
        return [self.linear(terms_of(body), body.offset) for body in bodies]

    def _variables(self, references: Iterable[int]) -> list[Any]:
        return [self.linear([(x, 1) if x >= 0 else (~x, -1)]) for x in references]

    def _operands(self, body: Any) -> list[Any]:
        """Protos of an older form list variables."""
        return self._expressions(body.exprs) + self._variables(getattr(body, "vars", ()))

    def _intervals(self, indices: Iterable[int]) -> list[Interval]:
        intervals = []
        for constraint in (self._proto.constraints[index] for index in indices):
            present, body = self.condition(constraint.enforcement_literal), constraint.interval
            start, size, end = self._expressions([body.start, body.size, body.end])
            intervals.append(Interval(start, size, end, present))
        return intervals

"""Rewrites of a CP-SAT model that work round the solver's faults. Each keeps the model's solutions.

The faults are those of OR-Tools 9.15. The random models of the tests find them again without the rewrites.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

from ortools.sat.python.cp_model import INT_MAX, INT_MIN, CpModel, Domain, IntVar, LinearExpr


def mended(model: CpModel) -> CpModel | None:
    """A copy of a valid model without the constraints that CP-SAT gets wrong, or None if it has none.

    Variables keep their indices, and determine those that are added.
    """
    faulty = [
        (index, mend)
        for index, constraint in enumerate(model.proto.constraints)
        if (mend := _mend_for(constraint))
    ]
    if not faulty:
        return None
    copy = model.clone()
    for index, mend in faulty:
        mend(copy, copy.proto.constraints[index])
    return copy


def _mend_for(constraint: Any) -> Callable[[CpModel, Any], None] | None:
    if constraint.has_int_div() or constraint.has_int_mod():
        return _mend_division
    if constraint.has_lin_max() and not len(constraint.lin_max.exprs):
        return _mend_empty_maximum
    if constraint.has_no_overlap_2d():
        return _mend_boxes
    if constraint.has_circuit():
        variables = [max(each, ~each) for each in constraint.circuit.literals]
        return _mend_circuit if len(set(variables)) < len(variables) else None
    return _mend_reservoir if constraint.has_reservoir() else None


def _mend_empty_maximum(_: CpModel, constraint: Any) -> None:
    """It makes the model infeasible even where it is not enforced. An empty clause does not."""
    constraint.clear_lin_max()
    constraint.bool_or.literals.extend([])


def _mend_division(model: CpModel, constraint: Any) -> None:
    """A division or modulo loses solutions, invents them or aborts, unless it is of the plainest kind.

    That has no enforcement, and a variable of its own, with no holes, for each operand and the result.
    """
    body = constraint.int_div if constraint.has_int_div() else constraint.int_mod
    dividend, divisor = body.exprs
    largest = max(map(abs, _bounds(model, dividend)))
    _detach(model, dividend)
    _detach(model, divisor, may_be_zero=False)
    result = model.new_int_var(-largest, largest, "")
    model.add(result == _expression(model, body.target)).only_enforce_if(_enforcement(model, constraint))
    constraint.enforcement_literal.clear()
    _replace(body.target, result)


def _mend_reservoir(model: CpModel, constraint: Any) -> None:
    """CP-SAT's own expansion can give illegal solutions and abort. This bounds the level at each event."""
    body = constraint.reservoir
    times = [_expression(model, time) for time in body.time_exprs]
    actives = [_literal(model, each) for each in body.active_literals] or [model.new_constant(1)] * len(times)
    for now in times:
        level = []
        for time, change, is_active in zip(times, body.level_changes, actives, strict=True):
            is_past = _is_at_most(model, time, now)
            least, most = _bounds(model, change)
            level.append(amount := model.new_int_var(min(least, 0), max(most, 0), ""))
            model.add(amount == _expression(model, change)).only_enforce_if(is_past, is_active)
            model.add(amount == 0).only_enforce_if(~is_past)
            model.add(amount == 0).only_enforce_if(~is_active)
        within = model.add_linear_constraint(LinearExpr.sum(level), body.min_level, body.max_level)
        within.only_enforce_if(_enforcement(model, constraint))
    constraint.clear_reservoir()
    constraint.enforcement_literal.clear()


def _mend_circuit(model: CpModel, constraint: Any) -> None:
    """Where arcs share a variable, presolve can give a node two arcs and abort. This states the degrees."""
    for ends in (constraint.circuit.tails, constraint.circuit.heads):
        arcs_at = defaultdict(list)
        for node, reference in zip(ends, constraint.circuit.literals, strict=True):
            arcs_at[node].append(_literal(model, reference))
        for arcs in arcs_at.values():
            model.add(LinearExpr.sum(arcs) == 1).only_enforce_if(_enforcement(model, constraint))


def _mend_boxes(model: CpModel, constraint: Any) -> None:
    """`no_overlap_2d` loses solutions. This puts one box of each pair before the other on some axis."""
    body, constraints = constraint.no_overlap_2d, model.proto.constraints
    boxes = [
        (constraints[x], constraints[y]) for x, y in zip(body.x_intervals, body.y_intervals, strict=True)
    ]
    for a, b in combinations(boxes, 2):
        apart = [
            _is_at_most(
                model, _expression(model, first.interval.end), _expression(model, then.interval.start)
            )
            for first, then in zip((*a, *b), (*b, *a), strict=True)
        ]
        when = [literal for each in (constraint, *a, *b) for literal in _enforcement(model, each)]
        model.add_bool_or(apart).only_enforce_if(when)
    constraint.clear_no_overlap_2d()
    constraint.enforcement_literal.clear()


def _is_at_most(model: CpModel, left: Any, right: Any) -> IntVar:
    holds = model.new_bool_var("")
    model.add_linear_constraint(left - right, INT_MIN, 0).only_enforce_if(holds)
    model.add_linear_constraint(left - right, 1, INT_MAX).only_enforce_if(~holds)
    return holds


def _detach(model: CpModel, expression: Any, *, may_be_zero: bool = True) -> None:
    """Replace an expression by a new variable that equals it and has the whole interval for its domain."""
    if len(expression.vars):
        domain = Domain(*_bounds(model, expression))
        domain = domain if may_be_zero else domain.intersection_with(Domain(0, 0).complement())
        variable = model.new_int_var_from_domain(domain, "")
        model.add(variable == _expression(model, expression))
        _replace(expression, variable)


def _replace(expression: Any, variable: IntVar) -> None:
    expression.vars.clear()
    expression.coeffs.clear()
    expression.vars.append(variable.index)
    expression.coeffs.append(1)
    expression.offset = 0


def _bounds(model: CpModel, expression: Any) -> tuple[int, int]:
    ends = [
        [factor * end for end in model.proto.variables[index].domain]
        for index, factor in zip(expression.vars, expression.coeffs, strict=True)
    ]
    return expression.offset + sum(map(min, ends)), expression.offset + sum(map(max, ends))


def _enforcement(model: CpModel, constraint: Any) -> list[Any]:
    return [_literal(model, reference) for reference in constraint.enforcement_literal]


def _literal(model: CpModel, reference: int) -> Any:
    variable = model.get_bool_var_from_proto_index(max(reference, ~reference))
    return variable if reference >= 0 else ~variable


def _expression(model: CpModel, expression: Any) -> Any:
    terms = [model.get_int_var_from_proto_index(index) for index in expression.vars]
    return LinearExpr.weighted_sum(terms, list(expression.coeffs)) + expression.offset


def forbid(model: CpModel, variables: Sequence[IntVar], values: Sequence[int]) -> None:
    if all(variable.is_boolean for variable in variables):
        model.add_bool_or([~v if value else v for v, value in zip(variables, values, strict=True)])
    else:
        model.add_forbidden_assignments(variables, [values])


def spell_out_automata(model: CpModel) -> None:
    """Replace each automaton by clauses whose Booleans its word determines.

    CP-SAT's own expansion leaves some free, and then lists a word once for each of their values.
    """
    for index in range(len(model.proto.constraints)):
        constraint = model.proto.constraints[index]
        if constraint.has_automaton() and not len(constraint.enforcement_literal):
            _add_run(model, constraint.automaton)
            model.proto.constraints[index].clear_automaton()


def _add_run(model: CpModel, automaton: Any) -> None:
    arcs = list(
        zip(automaton.transition_tail, automaton.transition_label, automaton.transition_head, strict=True)
    )
    now = {automaton.starting_state: model.new_constant(1)}
    for letter in automaton.exprs:
        value = _expression(model, letter)
        usable = [arc for arc in arcs if arc[0] in now]
        reads = {label: model.new_bool_var("") for label in sorted({label for _, label, _ in usable})}
        then = {head: model.new_bool_var("") for head in sorted({head for _, _, head in usable})}
        for label, is_read in reads.items():
            model.add(value == label).only_enforce_if(is_read)
            model.add(value != label).only_enforce_if(~is_read)
        model.add_exactly_one(then.values())
        for tail, label, head in usable:
            model.add_bool_or([~now[tail], ~reads[label], then[head]])
        for state, is_now in now.items():
            model.add_bool_or([~is_now, *(reads[label] for tail, label, _ in usable if tail == state)])
        now = then
    model.add_bool_or([now[state] for state in automaton.final_states if state in now])

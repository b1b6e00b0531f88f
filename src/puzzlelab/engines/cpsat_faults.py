"""Changes to a CP-SAT model that stop a listing from reporting the same decisions again and again."""

from collections.abc import Sequence
from typing import Any

from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr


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
        terms = [model.get_int_var_from_proto_index(index) for index in letter.vars]
        value = LinearExpr.weighted_sum(terms, list(letter.coeffs)) + letter.offset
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

"""FlatZinc as a CP-SAT proto, with its global constraints whole and few variables.

The proto is written directly, because OR-Tools' own methods pass over some constraints that cannot hold.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import INT_MAX, INT_MIN, Domain

from puzzlelab.imported.flatzinc_rules import REIFIABLE, Call, Program, Variable
from puzzlelab.imported.statement import LARGEST, Affine, Malformed, values_in

Term = Variable | Affine | int

_ALLOWED = {
    "eq": [(0, 0)],
    "ne": [(INT_MIN, -1), (1, INT_MAX)],
    "le": [(INT_MIN, 0)],
    "lt": [(INT_MIN, -1)],
    "ge": [(0, INT_MAX)],
    "gt": [(1, INT_MAX)],
}
_VARIABLE_ORDERS = {
    "input_order": cp_model.CHOOSE_FIRST,
    "smallest": cp_model.CHOOSE_LOWEST_MIN,
    "largest": cp_model.CHOOSE_HIGHEST_MAX,
    "anti_first_fail": cp_model.CHOOSE_MAX_DOMAIN_SIZE,
}
_VALUE_ORDERS = {
    "indomain_max": cp_model.SELECT_MAX_VALUE,
    "indomain_split": cp_model.SELECT_LOWER_HALF,
    "indomain_reverse_split": cp_model.SELECT_UPPER_HALF,
}
_MOST_POWERS = 100_000


def _domain(ranges: Iterable[Sequence[int]]) -> Domain:
    return Domain.from_intervals([list(each) for each in ranges])


class Translation:
    def __init__(self, source: Program, proto: Any, decisions: Collection[int]) -> None:
        self._proto, self._line = proto, 0
        self._constants: dict[int, int] = {}
        self._bounds: list[tuple[int, int]] = []
        self._arcs: dict[int, dict[int, Affine]] = {}
        """For each successor in a circuit, a Boolean for each of its values."""
        views, constraints = _views(source, decisions)
        domains = list(map(_domain, source.domains))
        for variable, (base, factor, offset) in views.items():
            # The values of the base for which the view is within its own domain.
            ends = ((low - offset, high - offset) for low, high in source.domains[variable])
            ranges = ((a, b) if factor > 0 else (b, a) for a, b in ends)
            allowed = [(-(-a // factor), b // factor) for a, b in ranges]
            domains[base] = domains[base].intersection_with(_domain((a, b) for a, b in allowed if a <= b))
        own = {at: self._new(domains[at], name) for at, name in enumerate(source.names) if at not in views}
        self.became = [
            own[at] if at in own else views[at]._replace(variable=own[views[at].variable].variable)
            for at in range(len(domains))
        ]
        for constraint in constraints:
            self._line = constraint.line
            self._post(constraint)
        self._search(source.search)
        if source.objective and source.objective_variable:
            for constraint in constraints:
                if constraint.name == "array_int_element":
                    self._price_arcs(*constraint.arguments)
            variable, factor, offset = self.became[source.objective_variable.index]
            sign = -1 if source.objective.maximise else 1
            proto.objective.vars.append(variable)
            proto.objective.coeffs.append(sign * factor)
            proto.objective.offset, proto.objective.scaling_factor = sign * offset, sign

    # Variables and expressions

    def _new(self, domain: Domain, name: str = "") -> Affine:
        if domain.is_empty():
            self._clause([])
            domain = Domain(0, 0)
        variable = self._proto.variables.add()
        variable.name = name
        variable.domain.extend(domain.flattened_intervals())
        self._bounds.append((domain.min(), domain.max()))
        return Affine(len(self._bounds) - 1)

    def _affine(self, term: Term, times: int = 1, plus: int = 0) -> Affine:
        """A constant has the factor 0."""
        if isinstance(term, int):
            return Affine(0, 0, term * times + plus)
        variable, factor, offset = self.became[term.index] if isinstance(term, Variable) else term
        return Affine(variable, factor * times, offset * times + plus)

    def _range(self, term: Term) -> tuple[int, int]:
        variable, factor, offset = self._affine(term)
        ends = [end * factor + offset for end in self._bounds[variable]] if factor else [offset]
        return min(ends), max(ends)

    def _plain(self, term: Term, domain: Domain | None = None) -> int:
        """A variable that equals the term, for a place that takes no expression or only a certain domain."""
        variable, factor, offset = self._affine(term)
        if domain is None and (factor, offset) == (1, 0):
            return variable
        if domain is None and not factor:
            if offset not in self._constants:
                self._constants[offset] = self._new(Domain(offset, offset)).variable
            return self._constants[offset]
        whole = Domain(*self._range(term))
        copy = self._new(whole if domain is None else whole.intersection_with(domain))
        self._linear([1, -1], [copy, term], _ALLOWED["eq"])
        return copy.variable

    def _write(self, expression: Any, term: Term) -> None:
        variable, factor, expression.offset = self._affine(term)
        if factor:
            expression.vars.append(variable)
            expression.coeffs.append(factor)

    def _write_all(self, expressions: Any, terms: Iterable[Term]) -> None:
        for term in terms:
            self._write(expressions.add(), term)

    def _add(self, kind: str, when: Sequence[int] = ()) -> Any:
        constraint = self._proto.constraints.add()
        constraint.enforcement_literal.extend(when)
        return getattr(constraint, kind)

    # Constraints

    def _clause(self, literals: Sequence[int], when: Sequence[int] = ()) -> None:
        self._add("bool_or", when).literals.extend(literals)

    def _linear(
        self,
        factors: Iterable[int],
        terms: Iterable[Term],
        ranges: Iterable[Sequence[int]],
        when: Sequence[int] = (),
    ) -> None:
        merged, constant = defaultdict[int, int](int), 0
        for variable, factor, offset in map(self._affine, terms, factors):
            merged[variable] += factor
            constant += offset
        used = {variable: factor for variable, factor in merged.items() if factor}
        if abs(constant) + sum(abs(f) * max(map(abs, self._bounds[v])) for v, f in used.items()) > LARGEST:
            raise Malformed("a sum may pass 62 bits; give its variables tighter bounds", self._line)
        allowed = _domain([end if end in (INT_MIN, INT_MAX) else end - constant for end in r] for r in ranges)
        if used and not allowed.is_empty():
            body = self._add("linear", when)
            body.vars.extend(list(used))
            body.coeffs.extend(list(used.values()))
            body.domain.extend(allowed.flattened_intervals())
        elif not allowed.contains(0):
            self._clause([], when)

    def _operation(self, kind: str, target: Term, operands: Iterable[Term]) -> None:
        body = self._add(kind)
        self._write(body.target, target)
        self._write_all(body.exprs, operands)

    def _post(self, call: Call) -> None:
        name, arguments, mode, control = call.parts
        if name in REIFIABLE:
            when = [self._plain(control)] if mode and control != 1 else []
            self._relation(name, arguments, when, holds=True)
            if mode == "reif" and when:
                self._relation(name, arguments, [~when[0]], holds=False)
        elif "bool" in name and "element" not in name:
            self._logic(name, arguments)
        elif name.startswith(("int_", "array_")):
            self._arithmetic(name, arguments)
        else:
            self._global(name.removeprefix("puzzlelab_"), arguments)

    def _relation(self, name: str, arguments: list[Any], when: list[int], *, holds: bool) -> None:
        if name == "bool_clause":
            literals = [*map(self._plain, arguments[0]), *(~self._plain(each) for each in arguments[1])]
            self._disjunction(literals, when, holds=holds)
            return
        if name == "set_in":
            factors, terms, ranges = [1], arguments[:1], arguments[1].domain
        elif "_lin_" in name:
            factors, terms, ranges = [*arguments[0], -1], [*arguments[1], arguments[2]], _ALLOWED[name[-2:]]
        else:
            factors, terms, ranges = [1, -1], arguments, _ALLOWED[name[-2:]]
        if not holds:
            ends = _domain(ranges).complement().flattened_intervals()
            ranges = list(zip(ends[::2], ends[1::2], strict=True))
        self._linear(factors, terms, ranges, when)

    def _disjunction(self, literals: list[int], when: list[int], *, holds: bool) -> None:
        if holds:
            self._clause(literals, when)
        else:
            self._add("bool_and", when).literals.extend([~each for each in literals])

    def _logic(self, name: str, arguments: list[Any]) -> None:
        *inputs, result = arguments
        if name == "bool2int":
            self._linear([1, -1], arguments, _ALLOWED["eq"])
        elif name == "bool_lin_eq":
            self._relation("int_lin_eq", arguments, [], holds=True)
        elif name == "bool_xor":
            self._post(Call("bool_ne_reif", arguments, self._line))
        elif name == "array_bool_xor":
            literals = list(map(self._plain, result))
            self._add("bool_xor" if literals else "bool_or").literals.extend(literals)
        else:
            literals = list(map(self._plain, inputs[0] if name.startswith("array") else inputs))
            if name.endswith("and"):  # by De Morgan's law
                literals, result = [~each for each in literals], self._affine(result, -1, 1)
            variable, factor, offset = self._affine(result)
            if not factor:
                self._disjunction(literals, [], holds=bool(offset))
                return
            control = variable if factor > 0 else ~variable
            self._disjunction(literals, [control], holds=True)
            self._disjunction(literals, [~control], holds=False)

    def _arithmetic(self, name: str, arguments: list[Any]) -> None:
        *operands, result = arguments
        if name in ("array_int_maximum", "array_int_minimum"):
            name, (result, operands) = f"int_{name[10:13]}", arguments
        match name:
            case "int_plus" | "int_minus":
                self._linear([1, 1 if name == "int_plus" else -1, -1], arguments, _ALLOWED["eq"])
            case "int_abs":
                self._operation("lin_max", result, [operands[0], self._affine(operands[0], -1)])
            case "int_max":
                self._operation("lin_max", result, operands)
            case "int_min":
                self._operation("lin_max", self._affine(result, -1), [self._affine(x, -1) for x in operands])
            case "int_times":
                self._operation("int_prod", result, operands)
            case "int_div" | "int_mod":
                self._operation(name, result, [operands[0], self._divisor(operands[1], name == "int_mod")])
            case "int_pow" | "int_pow_fixed":
                self._power(*arguments)
            case _:
                body = self._add("element")
                self._write(body.linear_index, self._affine(operands[0], plus=-1))
                self._write(body.linear_target, result)
                self._write_all(body.exprs, operands[1] or [0])
                if not operands[1]:
                    self._clause([])

    def _divisor(self, term: Term, needs_size: bool) -> Term:
        """CP-SAT takes no divisor that may be 0, and no negative modulus. The sign of that has no effect."""
        low, high = self._range(term)
        if low > 0 or (high < 0 and not needs_size):
            return term
        widest = max(-low, high, 1)
        divisor = self._new(_domain([(1, widest)] if needs_size else [(-widest, -1), (1, widest)]))
        self._operation("lin_max", divisor, [term, self._affine(term, -1)] if needs_size else [term])
        return divisor

    def _power(self, base: Term, exponent: Term, result: Term) -> None:
        (least, most), (low, high) = self._range(exponent), self._range(base)
        if 0 < least == most < 64:
            self._operation("int_prod", result, [base] * most)
            return
        if (most - least + 1) * (high - low + 1) > _MOST_POWERS:
            raise Malformed(f"int_pow has over {_MOST_POWERS:,} pairs of base and exponent", self._line)
        rows = []
        for x in range(low, high + 1):
            for y in range(least, most + 1):
                if y < 0 and x:
                    rows += [x, y, x**-y if abs(x) == 1 else 0]
                elif y >= 0 and (abs(x) < 2 or y < 63) and abs(x**y) <= max(map(abs, self._range(result))):
                    rows += [x, y, x**y]
        self._global("table", [[base, exponent, result], rows])

    def _global(self, name: str, arguments: list[Any]) -> None:
        first, *rest = arguments
        match name:
            case "all_different_int":
                self._write_all(self._add("all_diff").exprs, first)
            case "table" if not rest[0]:
                self._clause([])
            case "table":
                body = self._add("table")
                self._write_all(body.exprs, first)
                body.values.extend(rest[0])
            case "inverse":
                forward = [self._plain(self._affine(each, plus=-rest[2])) for each in first]
                backward = [self._plain(self._affine(each, plus=-rest[0])) for each in rest[1]]
                body = self._add("inverse")
                body.f_direct.extend(forward)
                body.f_inverse.extend(backward)
            case "subcircuit":
                self._circuit(first, rest[0])
            case "regular":
                letters, table, start, finals = rest
                body = self._add("automaton")
                self._write_all(body.exprs, first)
                body.starting_state = start
                body.final_states.extend(list(values_in(finals.domain)))
                moves = [at for at, state in enumerate(table) if state]
                body.transition_tail.extend([at // letters + 1 for at in moves])
                body.transition_label.extend([at % letters + 1 for at in moves])
                body.transition_head.extend([table[at] for at in moves])
            case "disjunctive":
                intervals = self._intervals(first, rest[0])
                self._add("no_overlap").intervals.extend(intervals)
            case "diffn":
                across, down = self._intervals(first, rest[1]), self._intervals(rest[0], rest[2])
                body = self._add("no_overlap_2d")
                body.x_intervals.extend(across)
                body.y_intervals.extend(down)
            case "cumulative":
                intervals = self._intervals(first, rest[0])
                self._linear([1], [rest[2]], _ALLOWED["ge"])
                body = self._add("cumulative")
                body.intervals.extend(intervals)
                self._write_all(body.demands, rest[1])
                self._write(body.capacity, rest[2])

    def _circuit(self, after: list[Term], first: int) -> None:
        arcs = []
        for tail, term in enumerate(after):
            self._linear([1], [term], [(first, first + len(after) - 1)])
            for head in range(len(after)):
                used = self._new(Domain(0, 1))
                self._post(Call("int_eq_reif", [term, head + first, used], self._line))
                arcs.append((tail, head, used.variable))
                variable, factor, offset = self._affine(term)
                if factor == 1:
                    self._arcs.setdefault(variable, {})[head + first - offset] = used
        if arcs:
            body = self._add("circuit")
            for field, column in zip(("tails", "heads", "literals"), zip(*arcs, strict=True), strict=True):
                getattr(body, field).extend(column)

    def _price_arcs(self, index: Term, costs: list[int], cost: Term) -> None:
        """`distance[i, next[i]]` again, as a sum over arcs. Only then can the LP bound a tour."""
        variable, factor, offset = self._affine(index, plus=-1)
        if factor and variable in self._arcs and all(isinstance(each, int) for each in costs):
            arcs = {value * factor + offset: used for value, used in self._arcs[variable].items()}
            places = [at for at in arcs if 0 <= at < len(costs)]
            self._linear(
                [-1, *(costs[at] for at in places)], [cost, *(arcs[at] for at in places)], _ALLOWED["eq"]
            )

    def _intervals(self, starts: list[Term], sizes: list[Term]) -> list[int]:
        numbers = []
        for start, size in zip(starts, sizes, strict=True):
            (earliest, latest), (least, most) = self._range(start), self._range(size)
            if least < 0:
                raise Malformed("a duration or a side may be negative", self._line)
            end = self._affine(start, plus=least)
            if least < most:
                end = self._new(Domain(earliest + least, latest + most))
                self._linear([1, 1, -1], [start, size, end], _ALLOWED["eq"])
            numbers.append(len(self._proto.constraints))
            body = self._add("interval")
            self._write(body.start, start)
            self._write(body.size, size if least < most else least)
            self._write(body.end, end)
        return numbers

    def _search(self, annotations: Iterable[Any]) -> None:
        """A search annotation never changes the answer, so one that is not understood is passed over."""
        for call in annotations:
            if not (isinstance(call, Call) and call.arguments and isinstance(call.arguments[0], list)):
                continue
            if call.name == "seq_search":
                self._search(call.arguments[0])
            elif call.name in ("int_search", "bool_search") and len(call.arguments) > 2:
                order, values = (getattr(each, "name", "") for each in call.arguments[1:3])
                strategy = self._proto.search_strategy.add()
                self._write_all(strategy.exprs, [x for x in call.arguments[0] if isinstance(x, Variable)])
                strategy.variable_selection_strategy = _VARIABLE_ORDERS.get(
                    order, cp_model.CHOOSE_MIN_DOMAIN_SIZE
                )
                strategy.domain_reduction_strategy = _VALUE_ORDERS.get(values, cp_model.SELECT_MIN_VALUE)


def _views(source: Program, decisions: Collection[int]) -> tuple[dict[int, Affine], list[Call]]:
    """The variables that only name `a * x + c`, and the constraints other than their definitions."""
    views: dict[int, Affine] = {}

    def resolved(view: Affine) -> Affine:
        while view.variable in views:
            base, factor, offset = views[view.variable]
            view = Affine(base, factor * view.factor, offset * view.factor + view.offset)
        return view

    def defines_a_view(call: Call) -> bool:
        if call.name not in ("int_lin_eq", "bool2int"):
            return False
        factors, terms, total = call.arguments if call.name == "int_lin_eq" else ([1, -1], call.arguments, 0)
        if len(terms) != 2 or not all(factors) or not all(isinstance(each, Variable) for each in terms):
            return False
        defined = [each.arguments for each in call.annotations if getattr(each, "name", "") == "defines_var"]
        for at in (0, 1) if defined == [terms[:1]] else (1, 0):
            named, sign = terms[at].index, factors[at]
            view = resolved(Affine(terms[1 - at].index, -factors[1 - at] * sign, total * sign))
            is_kept = named in decisions or named in source.booleans or named in views
            if abs(sign) == 1 and not is_kept and view.variable != named:
                views[named] = view
                return True
        return False

    constraints = [call for call in source.constraints if not defines_a_view(call)]
    return {variable: resolved(view) for variable, view in views.items()}, constraints

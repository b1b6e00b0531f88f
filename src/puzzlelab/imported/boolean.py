"""DIMACS CNF, and the OPB format of the pseudo-Boolean competitions."""

from __future__ import annotations

import operator
import re
import threading
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from puzzlelab.errors import excerpt
from puzzlelab.imported.statement import (
    BOOLEAN,
    LARGEST,
    MOST_VARIABLES,
    Affine,
    Malformed,
    Objective,
    Rule,
    Statement,
    Values,
)

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

_SOLVING = threading.Lock()
_EXTENSIONS = {"x": "XOR clauses", "w": "weights", "a": "quantifiers", "e": "quantifiers"}
"""By the letter that begins the line."""


def _lines(text: str) -> Iterator[tuple[int, str]]:
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")
    return ((number, line.strip()) for number, line in enumerate(plain.split("\n"), 1) if line.strip())


def _numbers(words: Sequence[str], line: int) -> list[int]:
    for word in words:
        if not re.fullmatch(r"[-+]?[0-9]{1,18}", word):
            raise Malformed(f"{excerpt(word)} should be a whole number of at most 18 digits", line)
    return list(map(int, words))


def _shown(lines: Mapping[int, list[int]], variables: int) -> Sequence[int]:
    """The variables on the `show` or `ind` lines, or else all of them."""
    for line, numbers in lines.items():
        for number in numbers[:-1] if numbers[-1:] == [0] else numbers:
            if not 0 < number <= variables:
                raise Malformed(f"there is no variable {number} to count over", line)
    listed = (number - 1 for numbers in lines.values() for number in numbers if number)
    return list(dict.fromkeys(listed)) if lines else range(variables)


def _require_few(variables: int, line: int) -> None:
    if not 0 <= variables <= MOST_VARIABLES:
        raise Malformed(f"the number of variables should be from 0 to {MOST_VARIABLES:,}", line)


def _is_true(literal: int, values: Values) -> bool:
    return bool(values[abs(literal) - 1] == (literal > 0))


def _new_booleans(model: CpModel, names: Sequence[str]) -> list[Affine]:
    return [Affine(model.new_bool_var(name).index) for name in names]


class Dimacs(Statement):
    def __init__(self, text: str) -> None:
        self.clauses: list[list[int]] = []
        self._lines: list[int] = []
        header, variables, promised, shown, clause, line = 0, 0, 0, {}, list[int](), 0
        independent: dict[int, list[int]] = {}
        for line, content in _lines(text):
            words = content.split()
            if content[0] in "cC":
                if words[1:3] == ["p", "weight"]:
                    raise Malformed("weighted counting is not supported", line)
                if words[1:3] == ["p", "show"]:
                    shown[line] = _numbers(words[3:], line)
                elif words[1:2] == ["ind"] and not any(word.isalpha() for word in words[2:3]):
                    independent[line] = _numbers(words[2:], line)
            elif content[0] in "pP":
                if header or len(words) != 4 or words[1].lower() != "cnf":
                    raise Malformed("there should be one header, as in `p cnf VARIABLES CLAUSES`", line)
                header, (variables, promised) = line, _numbers(words[2:], line)
                _require_few(variables, line)
            elif not header:
                raise Malformed("the header `p cnf VARIABLES CLAUSES` should come first", line)
            elif content == "%":  # SATLIB's files end so
                break
            elif content[0] in _EXTENSIONS:
                raise Malformed(f"{_EXTENSIONS[content[0]]} are not supported", line)
            else:
                for literal in _numbers(words, line):
                    if abs(literal) > variables:
                        raise Malformed(
                            f"the literal {literal} is past the header's {variables} variables", line
                        )
                    if literal:
                        clause.append(literal)
                    else:
                        self.clauses.append(clause)
                        self._lines.append(line)
                        clause = []
        if not header:
            raise Malformed("it has no header `p cnf VARIABLES CLAUSES`")
        if clause:
            raise Malformed("the last clause does not end with 0, so the file may be cut short", line)
        if len(self.clauses) != promised:
            raise Malformed(
                f"the header says {promised:,} clauses, but there are {len(self.clauses):,}", header
            )
        self.domains = [BOOLEAN] * variables
        self.names = list(map(str, range(1, variables + 1)))
        self.outputs = _shown(shown or independent, variables)
        if independent and set(self.outputs) != set(_shown(independent, variables)):
            raise Malformed("`c ind` and `c p show` name different variables; keep one", min(independent))

    def rules(self) -> Iterable[Rule]:
        def holds(clause: list[int], values: Values) -> bool:
            return any(_is_true(literal, values) for literal in clause)

        for clause, line in zip(self.clauses, self._lines, strict=True):
            yield Rule(
                f"the clause on line {line}", {abs(each) - 1 for each in clause}, partial(holds, clause)
            )

    def fill(self, model: CpModel, decisions: Collection[int]) -> Sequence[Affine]:
        variables = _new_booleans(model, self.names)
        for clause in self.clauses:  # CP-SAT numbers its variables from 0, and negates one with `~`
            model.proto.constraints.add().bool_or.literals.extend([v - (v > 0) for v in clause])
        return variables

    def witness(self, given: Mapping[int, int], *, optimal: bool) -> Values | None:
        with _SOLVING:
            if not self._solver.solve([at + 1 if value else -at - 1 for at, value in given.items()]):
                return None
            true = set(self._solver.get_model())
        return [int(at + 1 in true) for at in range(len(self.names))]

    @cached_property
    def _solver(self) -> Any:
        from pysat.solvers import Glucose4

        return Glucose4(bootstrap_with=self.clauses)


Terms = list[tuple[int, list[int]]]
"""Each is a coefficient, and the literals whose product it multiplies."""


class _Row(NamedTuple):
    terms: Terms
    relation: str
    bound: int
    line: int


_RELATIONS = {">=": operator.ge, "<=": operator.le, "=": operator.eq, ">": operator.gt, "<": operator.lt}
_OPB_WORD = re.compile(r"m(?:in|ax)\s*:|[<>]=?|=|;|[-+]?\s*\d+|~?\s*x\d+|[^\s;]+")


class Opb(Statement):
    def __init__(self, text: str) -> None:
        self._rows: list[_Row] = []
        self._cost: Terms = []
        self._variables, self._declared = 0, None
        promised, shown, words, line = None, {}, list[str](), 0
        for line, content in _lines(text):
            if re.match(r"\*\s*#", content):
                header = dict(re.findall(r"#(variable|constraint)s?\s*=\s*(\d{1,18})", content))
                if "variable" in header:
                    self._declared = int(header["variable"])
                    _require_few(self._declared, line)
                promised = (int(header["constraint"]), line) if "constraint" in header else promised
            elif listed := re.fullmatch(r"\*\s*(?:ind|p show)((?:\s+x?\d.*)?)", content):
                shown[line] = _numbers(listed[1].replace("x", "").split(), line)
            elif content[0] != "*":
                # A comment may follow a constraint, and the format's first version wrote `+2*x1`.
                content = re.sub(r"(?<=;)\s*\*.*|(?<=\d)\s*\*(?=\s*~?x)", " ", content)
                for word in _OPB_WORD.findall(content.replace("≥", ">=").replace("≤", "<=")):
                    if word == ";":
                        self._read(words, line)
                        words = []
                    else:
                        words.append("".join(word.split()))
        if words:
            raise Malformed("the last constraint does not end with ;", line)
        if promised and promised[0] != len(self._rows):
            cause = f"the header says {promised[0]:,} constraints, but there are {len(self._rows):,}"
            raise Malformed(cause, promised[1])
        if not (promised or self._rows or self.objective):
            raise Malformed("it holds no constraint")
        variables = self._declared or self._variables
        self.domains = [BOOLEAN] * variables
        self.names = [f"x{number}" for number in range(1, variables + 1)]
        self.outputs = _shown(shown, variables)

    def _read(self, words: list[str], line: int) -> None:
        if words[:1] in (["min:"], ["max:"]):
            if self.objective:
                raise Malformed("there is a second objective", line)
            self._cost = self._terms(words[1:], line)
            self.objective = Objective(words[0] == "max:", _scope(self._cost), partial(_total, self._cost))
        elif len(words) < 2 or words[-2] not in _RELATIONS:
            raise Malformed("a constraint should end with >=, = or <=, a whole number and ;", line)
        else:
            (bound,) = _numbers(words[-1:], line)
            self._rows.append(_Row(self._terms(words[:-2], line), words[-2], bound, line))

    def _terms(self, words: list[str], line: int) -> Terms:
        terms: Terms = []
        for word in words:
            if literal := re.fullmatch(r"(~?)x(\d{1,18})", word):
                if not terms:
                    raise Malformed(f"{word} needs a coefficient, as in +1 {word}", line)
                number = int(literal[2])
                most = MOST_VARIABLES if self._declared is None else self._declared
                if not 0 < number <= most:
                    raise Malformed(f"the variables are x1 to x{most}, so there is no x{number}", line)
                self._variables = max(self._variables, number)
                terms[-1][1].append(-number if literal[1] else number)
            elif re.fullmatch(r"[-+]?\d+", word):
                terms.append((_numbers([word], line)[0], []))
            else:
                raise Malformed(f"{excerpt(word)} should be a coefficient, or a variable such as x1", line)
        if not all(literals for _, literals in terms):
            raise Malformed("a coefficient has no variable", line)
        if sum(abs(factor) for factor, _ in terms) > LARGEST // 2:
            raise Malformed("the coefficients add up to more than 61 bits", line)
        return terms

    def rules(self) -> Iterable[Rule]:
        def holds(row: _Row, values: Values) -> bool:
            return bool(_RELATIONS[row.relation](_total(row.terms, values), row.bound))

        for row in self._rows:
            yield Rule(f"the constraint on line {row.line}", _scope(row.terms), partial(holds, row))

    def fill(self, model: CpModel, decisions: Collection[int]) -> Sequence[Affine]:
        from ortools.sat.python.cp_model import LinearExpr

        variables = _new_booleans(model, self.names)

        def conjunction(literals: list[int]) -> Any:
            own = [model.get_bool_var_from_proto_index(abs(each) - 1) for each in literals]
            factors = [x if each > 0 else ~x for x, each in zip(own, literals, strict=True)]
            if len(factors) == 1:
                return factors[0]
            model.add_bool_and(factors).only_enforce_if(whole := model.new_bool_var(""))
            model.add_bool_or([whole, *(~each for each in factors)])
            return whole

        def total(terms: Terms) -> Any:
            return LinearExpr.weighted_sum([conjunction(each) for _, each in terms], [f for f, _ in terms])

        for terms, relation, bound, _ in self._rows:
            low = -LARGEST if "<" in relation else bound + (relation == ">")
            high = LARGEST if ">" in relation else bound - (relation == "<")
            model.add_linear_constraint(total(terms), low, high)
        if self.objective:
            (model.maximize if self.objective.maximise else model.minimize)(total(self._cost))
        return variables


def _scope(terms: Terms) -> set[int]:
    return {abs(literal) - 1 for _, literals in terms for literal in literals}


def _total(terms: Terms, values: Values) -> int:
    return sum(factor for factor, literals in terms if all(_is_true(each, values) for each in literals))

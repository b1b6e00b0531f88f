"""Reading FlatZinc."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

from puzzlelab.errors import excerpt
from puzzlelab.imported.flatzinc_rules import Call, Program, Ranges, Variable, require_signature, rule_of
from puzzlelab.imported.statement import (
    BOOLEAN,
    LARGEST,
    Affine,
    Array,
    Domain,
    Malformed,
    Objective,
    Rule,
)

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

WIDEST = 2**31 - 1
"""The range of a `var int` that has no bounds, as in other FlatZinc solvers."""
_TOKEN = re.compile(
    r'%[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|-?\d+(?:\.\d+)?[eE][-+]?\d+|-?\d+\.\d+|-?\w+|\.\.|::|\n|\S',
    re.DOTALL,
)


class FlatZinc(Program):
    def __init__(self, text: str) -> None:
        self.domains, self.names = [], []
        self.constraints, self.search, self.booleans = [], [], set()
        self.shown: list[tuple[Array, list[Domain]]] = []
        """Each output, with its index sets."""
        self.unbounded: list[int] = []
        self._aliases: list[tuple[str, int]] = []
        _Parser(text, self).read()
        self.outputs = list(dict.fromkeys(each for array, _ in self.shown for each in array.members))
        for array, axes in reversed(self.shown):
            places = product(*(range(axis[0][0], axis[0][1] + 1) if axis else () for axis in axes))
            for variable, place in zip(array.members, places, strict=True):
                self.names[variable] = array.name + (f"[{','.join(map(str, place))}]" if place else "")
                self._aliases.append((self.names[variable], variable))
        if self.unbounded:
            first, self.assumed_bound = self.names[self.unbounded[0]], WIDEST
            self.caveat = (
                f"integers with no bounds, such as {first}, were kept between -{WIDEST} and {WIDEST}"
            )

    def new_variable(self, name: str, domain: Domain) -> Variable:
        self.domains.append(domain)
        self.names.append(name)
        return Variable(len(self.names) - 1)

    def named(self) -> Iterable[tuple[str, int]]:
        own = [(name, at) for name, at in super().named() if not name.startswith("X_INTRODUCED")]
        return [*own, *self._aliases]

    def arrays(self, chosen: Sequence[int]) -> list[Array]:
        wanted = set(chosen)
        whole = [array for array, _ in self.shown if wanted.issuperset(array.members)]
        covered = {each for array in whole for each in array.members}
        return whole + [Array(self.names[each], (), (each,)) for each in chosen if each not in covered]

    def rules(self) -> Iterable[Rule]:
        return (rule_of(constraint, self.names) for constraint in self.constraints)

    def fill(self, model: CpModel, decisions: Collection[int]) -> Sequence[Affine]:
        from puzzlelab.imported.flatzinc_model import Translation

        return Translation(self, model.proto, set(decisions)).became


class _Parser:
    def __init__(self, text: str, statement: FlatZinc) -> None:
        self._statement, self._line = statement, 1
        self._tokens = self._tokens_in(text)
        self._next, self._next_line = next(self._tokens)
        self._declared: dict[str, Any] = {"true": 1, "false": 0}

    @staticmethod
    def _tokens_in(text: str) -> Iterator[tuple[str, int]]:
        line = last = 1
        for token in _TOKEN.findall(text):
            if token[0] in "\n%" or token.startswith("/*"):
                line += token.count("\n")
            else:
                yield token, (last := line)
        while True:
            yield "", last

    def _take(self) -> str:
        token, self._line = self._next, self._next_line
        if not token:
            raise self._fault("the file ends too soon, before its solve item is complete")
        self._next, self._next_line = next(self._tokens)
        return token

    def _skip(self, token: str) -> bool:
        return self._next == token and bool(self._take())

    def _expect(self, *tokens: str) -> None:
        for token in tokens:
            if (found := self._take()) != token:
                raise self._fault(f"{token!r} should stand where {excerpt(found)} does")

    def _fault(self, cause: str) -> Malformed:
        return Malformed(cause, self._line)

    def read(self) -> None:
        while not self._skip("solve"):
            if self._skip("predicate"):
                while self._take() != ";":
                    pass
            elif self._skip("constraint"):
                self._constraint()
            else:
                self._declaration()
        self._statement.search = self._annotations()
        if (goal := self._take()) in ("minimize", "maximize"):
            index = (variable := self._as_variable(self._expression(), "objective")).index
            self._statement.objective_variable = variable
            self._statement.objective = Objective(goal == "maximize", [index], lambda values: values[index])
        elif goal != "satisfy":
            raise self._fault(f"satisfy, minimize or maximize should stand where {excerpt(goal)} does")
        self._expect(";")
        if self._next:
            raise Malformed("nothing may follow the solve item", self._next_line)

    def _constraint(self) -> None:
        name, line = self._take(), self._line
        if "float" in name:
            raise self._fault(f"floats are not supported, and the constraint {name} has them")
        self._expect("(")
        is_output = name in ("puzzlelab_show_int", "puzzlelab_show_bool")  # see minizinc_output.py
        call = Call(name, self._listed(")", is_annotation=is_output), line, self._annotations())
        self._expect(";")
        if is_output and len(call.arguments) == 3:
            label, axes, members = call.arguments
            self._show(str(label).strip('"'), members, axes, is_boolean=name.endswith("bool"))
            return
        require_signature(call, self._statement.booleans)
        self._statement.constraints.append(call)

    def _declaration(self) -> None:
        length = None
        if self._skip("array"):
            self._expect("[", "1", "..")
            length = self._number(self._take())
            self._expect("]", "of")
        is_variable, is_set = self._skip("var"), self._skip("set")
        if is_set:
            self._expect("of")
        kind = self._take() if self._next in ("int", "bool", "float") else self._expression()
        if not isinstance(kind, str | Ranges | float):
            raise self._fault("a declaration, a constraint or the solve item should begin here")
        self._expect(":")
        name, annotations = self._take(), self._annotations()
        if is_variable and (is_set or kind == "float" or isinstance(kind, float)):
            raise self._fault(f"{name} is a {'set' if is_set else 'float'} variable, which is not supported")
        if name in self._declared:
            raise self._fault(f"{name} is declared twice")
        value = self._expression() if self._skip("=") else None
        self._expect(";")
        if length is not None and not (isinstance(value, list) and len(value) == length):
            raise self._fault(f"{name} should be given {length} elements")
        if value is None and not is_variable:
            raise self._fault(f"the parameter {name} has no value")
        if value is None:
            value = self._new_variable(name, kind)
        elif is_variable and isinstance(kind, Ranges):
            for each in value if isinstance(value, list) else [value]:
                self._statement.constraints.append(Call("set_in", [each, kind], self._line))
        self._declared[name] = value
        for annotation in annotations:
            if isinstance(annotation, Call) and annotation.name in ("output_var", "output_array"):
                sets = annotation.arguments[0] if annotation.arguments else []
                self._show(name, value, sets, is_boolean=kind == "bool")

    def _new_variable(self, name: str, kind: Any) -> Variable:
        if kind == "int":
            self._statement.unbounded.append(len(self._statement.names))
        domain = BOOLEAN if kind == "bool" else ((-WIDEST, WIDEST),) if kind == "int" else kind.domain
        variable = self._statement.new_variable(name, domain)
        if kind == "bool":
            self._statement.booleans.add(variable.index)
        return variable

    def _show(self, name: str, value: Any, sets: Any, *, is_boolean: bool) -> None:
        if not isinstance(sets, list) or not all(isinstance(each, Ranges) for each in sets):
            raise self._fault("output_array takes a list of ranges")
        axes = [each.domain for each in sets]
        shape = tuple(axis[0][1] - axis[0][0] + 1 if axis else 0 for axis in axes)
        members = [
            self._as_variable(each, name).index for each in (value if isinstance(value, list) else [value])
        ]
        if prod(shape) != len(members):
            raise self._fault(f"the ranges of output_array do not fit the length of {name}")
        if is_boolean:
            self._statement.booleans.update(members)
        self._statement.shown.append((Array(name, shape, tuple(members)), axes))

    def _as_variable(self, value: Any, name: str) -> Variable:
        if not isinstance(value, Variable | int):
            raise self._fault(f"{name} should be an integer or a Boolean; floats and sets are not supported")
        return value if isinstance(value, Variable) else self._statement.new_variable(name, ((value, value),))

    def _annotations(self) -> list[Any]:
        annotations = []
        while self._skip("::"):
            annotations.append(self._expression(is_annotation=True))
        return annotations

    def _listed(self, closer: str, is_annotation: bool = False) -> list[Any]:
        items = []
        while not self._skip(closer):
            items.append(self._expression(is_annotation))
            if self._next != closer:
                self._expect(",")
        return items

    def _expression(self, is_annotation: bool = False) -> Any:
        token = self._take()
        if token in self._declared and not (is_annotation and self._next == "("):
            value = self._declared[token]
            if not self._skip("["):
                return value
            place = self._number(self._take())
            self._expect("]")
            if not isinstance(value, list) or not 0 < place <= len(value):
                raise self._fault(f"there is no {token}[{place}]")
            return value[place - 1]
        if token == "[":
            return self._listed("]", is_annotation)
        if token == "{":
            members = self._listed("}")
            if any(isinstance(each, float) for each in members):
                return 0.0
            if not all(isinstance(each, int) for each in members):
                raise self._fault("a set should hold whole numbers")
            return Ranges.of(members)
        if re.fullmatch(r"-?\d+(\.\d+|(\.\d+)?[eE][-+]?\d+)", token):
            if self._skip(".."):
                self._take()
            return float(token)  # it stands for a range too, since either is refused where it is used
        if token.lstrip("-")[:1].isdigit():
            low = self._number(token)
            if not self._skip(".."):
                return low
            high = self._number(self._take())
            return Ranges(((low, high),) if low <= high else ())
        if is_annotation and token[0] == '"':
            return token
        if is_annotation and token.isidentifier():
            return Call(token, self._listed(")", True) if self._skip("(") else [], self._line)
        raise self._fault(
            f"{excerpt(token)} is not {'declared' if token.isidentifier() else 'expected here'}"
        )

    def _number(self, token: str) -> int:
        try:
            number = int(token, 0 if token.lstrip("-")[:2] in ("0x", "0o") else 10)
        except ValueError:
            raise self._fault(f"{excerpt(token)} should be a whole number") from None
        if abs(number) > LARGEST:
            raise self._fault(f"{excerpt(token)} has more than 62 bits")
        return number

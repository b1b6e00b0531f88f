"""The FlatZinc predicates that are understood: their arguments, and what they mean on plain numbers."""

import operator
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from puzzlelab.imported import meanings
from puzzlelab.imported.statement import Domain, Malformed, Rule, Statement, Values, contains, values_in


@dataclass(frozen=True)
class Variable:
    index: int


@dataclass(frozen=True)
class Ranges:
    """A set of integers."""

    domain: Domain

    @classmethod
    def of(cls, members: Iterable[int]) -> "Ranges":
        ranges: list[tuple[int, int]] = []
        for member in sorted(set(members)):
            ranges.append((ranges.pop()[0] if ranges and ranges[-1][1] == member - 1 else member, member))
        return cls(tuple(ranges))


@dataclass(frozen=True)
class Call:
    """A constraint or an annotation. A Boolean among its arguments is 0 or 1."""

    name: str
    arguments: list[Any]
    line: int
    annotations: Sequence[Any] = ()

    @property
    def parts(self) -> tuple[str, list[Any], str, Any]:
        """The plain predicate and its arguments; then `reif`, `imp` or nothing, and the Boolean for that."""
        stem, _, mode = self.name.rpartition("_")
        if mode in ("reif", "imp") and self.arguments:
            return stem, self.arguments[:-1], mode, self.arguments[-1]
        if self.name in ("bool_xor", "bool_not") and len(self.arguments) == 2:
            return "bool_ne", self.arguments, "", None
        return self.name.removesuffix("_nonshifted").removeprefix("fzn_"), self.arguments, "", None


class Program(Statement):
    """What a FlatZinc file declares, beside its variables."""

    constraints: list[Call]
    booleans: set[int]
    search: list[Any]
    """The annotations of the solve item."""
    objective_variable: Variable | None = None


def _dot(factors: list[int], values: list[int]) -> int:
    return sum(map(operator.mul, factors, values))


def _power(base: int, exponent: int) -> int | None:
    if abs(base) > 1 and abs(exponent) > 64:
        return None if exponent > 0 else 0
    return base**exponent if exponent >= 0 else meanings.quotient(1, base**-exponent)


def _is_circuit(after: list[int], first: int) -> bool:
    return meanings.are_tours(range(first, first + len(after)), list(enumerate(after, first)))


def _is_regular(word: list[int], letters: int, table: list[int], start: int, finals: Ranges) -> bool:
    moves = {(at // letters + 1, at % letters + 1): state for at, state in enumerate(table) if state}
    return meanings.is_accepted(word, start, moves, set(values_in(finals.domain)))


def _spans(starts: list[int], sizes: list[int]) -> list[meanings.Span]:
    return [(start, start + size) for start, size in zip(starts, sizes, strict=True)]


def _are_apart(*arrays: list[int]) -> bool:
    """The starts on each axis, and then the sizes on each."""
    axes = len(arrays) // 2
    return meanings.are_apart(zip(*map(_spans, arrays[:axes], arrays[axes:]), strict=True))


def _fits(starts: list[int], sizes: list[int], demands: list[int], capacity: int) -> bool:
    return meanings.fits(list(zip(_spans(starts, sizes), demands, strict=True)), capacity)


def _are_inverse(f: list[int], f_first: int, g: list[int], g_first: int) -> bool:
    return meanings.are_inverse([x - g_first for x in f], [x - f_first for x in g])


# In a signature, i is an integer, b a Boolean, n a fixed number and s a fixed set. A capital is an array.

_COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "le", "lt", "ge", "gt")}
_FUNCTIONS: dict[str, tuple[str, Callable[..., Any]]] = {
    "int_abs": ("ii", abs),
    "int_plus": ("iii", operator.add),
    "int_minus": ("iii", operator.sub),
    "int_times": ("iii", operator.mul),
    "int_div": ("iii", meanings.quotient),
    "int_mod": ("iii", meanings.remainder),
    "int_max": ("iii", max),
    "int_min": ("iii", min),
    "int_pow": ("iii", _power),
    "int_pow_fixed": ("ini", _power),
    "bool2int": ("bi", int),
    "bool_and": ("bbb", operator.and_),
    "bool_or": ("bbb", operator.or_),
    "bool_xor": ("bbb", operator.xor),
    "array_bool_and": ("Bb", all),
    "array_bool_or": ("Bb", any),
    "bool_lin_eq": ("NBi", _dot),
    **dict.fromkeys(
        (f"array_{kind}_element" for kind in ("int", "bool", "var_int", "var_bool")),
        ("iIi", lambda index, array: meanings.entry(array, index - 1)),
    ),
}
"""Their last argument is the result."""
REIFIABLE: dict[str, tuple[str, Callable[..., Any]]] = {
    **{f"int_{name}": ("ii", compare) for name, compare in _COMPARISONS.items()},
    **{f"bool_{name}": ("bb", compare) for name, compare in _COMPARISONS.items()},
    **{
        f"int_lin_{name}": ("NIn", lambda a, x, c, compare=compare: compare(_dot(a, x), c))
        for name, compare in _COMPARISONS.items()
    },
    "bool_lin_le": ("NBn", lambda a, x, c: _dot(a, x) <= c),
    "bool_clause": ("BB", lambda true, false: any(true) or not all(false)),
    "set_in": ("is", lambda x, members: contains(members.domain, x)),
}
_RELATIONS: dict[str, tuple[str, Callable[..., Any]]] = {
    **REIFIABLE,
    "array_bool_xor": ("B", lambda x: sum(x) % 2 == 1),
    "array_int_maximum": ("iI", lambda most, x: most == max(x, default=None)),
    "array_int_minimum": ("iI", lambda least, x: least == min(x, default=None)),
    "all_different_int": ("I", meanings.are_different),
    "puzzlelab_table": ("IN", lambda x, t: any(x == t[at : at + len(x)] for at in range(0, len(t), len(x)))),
    "puzzlelab_inverse": ("InIn", _are_inverse),
    "puzzlelab_subcircuit": ("In", _is_circuit),
    "puzzlelab_regular": ("InNns", _is_regular),
    "puzzlelab_disjunctive": ("II", _are_apart),
    "puzzlelab_diffn": ("IIII", _are_apart),
    "puzzlelab_cumulative": ("IIIi", _fits),
}
_ARRAYS_OF_ONE_LENGTH = ("_lin_", "disjunctive", "diffn", "cumulative", "inverse")
_KINDS = {"i": "an integer", "b": "a Boolean", "n": "a fixed number", "s": "a fixed set"}


def require_signature(call: Call, booleans: Collection[int]) -> None:
    def is_a(kind: str, value: Any) -> bool:
        if kind.isupper():
            return isinstance(value, list) and all(is_a(kind.lower(), each) for each in value)
        if isinstance(value, Variable):
            return kind == "i" or (kind == "b" and value.index in booleans)
        if kind == "s":
            return isinstance(value, Ranges)
        return isinstance(value, int) and (kind != "b" or value in (0, 1))

    name, arguments, mode, _ = call.parts
    if name not in (REIFIABLE if mode else _FUNCTIONS.keys() | _RELATIONS.keys()):
        advice = "if it is another solver's own, give puzzlelab the .mzn file"
        raise Malformed(f"the constraint {call.name} is not supported; {advice}", call.line)
    signature = (_FUNCTIONS.get(name) or _RELATIONS[name])[0] + "b" * bool(mode)
    if len(signature) != len(call.arguments):
        raise Malformed(f"{call.name} takes {len(signature)} arguments, not {len(call.arguments)}", call.line)
    for number, (kind, value) in enumerate(zip(signature, call.arguments, strict=True), 1):
        if not is_a(kind, value):
            wanted = "an array, each element " * kind.isupper() + _KINDS[kind.lower()]
            raise Malformed(f"argument {number} of {call.name} should be {wanted}", call.line)
    lengths = {len(each) for each in arguments if isinstance(each, list)}
    if len(lengths) > 1 and any(word in name for word in _ARRAYS_OF_ONE_LENGTH):
        raise Malformed(f"the arrays of {call.name} differ in length", call.line)


def _evaluated(argument: Any, values: Values) -> Any:
    if isinstance(argument, list):
        return [values[each.index] if isinstance(each, Variable) else each for each in argument]
    return values[argument.index] if isinstance(argument, Variable) else argument


def _variables_in(arguments: list[Any]) -> list[int]:
    arrays = (each if isinstance(each, list) else [each] for each in arguments)
    return [each.index for array in arrays for each in array if isinstance(each, Variable)]


def rule_of(call: Call, names: Sequence[str]) -> Rule:
    name, arguments, mode, control = call.parts
    is_function = name in _FUNCTIONS
    meaning, scope = (_FUNCTIONS if is_function else _RELATIONS)[name][1], _variables_in(call.arguments)

    def holds(values: Values) -> bool:
        given = [_evaluated(each, values) for each in arguments]
        is_true = bool(meaning(*given[:-1]) == given[-1] if is_function else meaning(*given))
        if not mode:
            return is_true
        return bool((operator.eq if mode == "reif" else operator.le)(_evaluated(control, values), is_true))

    def suggest(values: Values, unknown: int) -> int | None:
        if mode or scope.count(unknown) > 1:
            return None
        given = [_evaluated(each, values) for each in arguments]
        if is_function and given[-1] is None:
            return None if (result := meaning(*given[:-1])) is None else int(result)
        if name in ("array_int_maximum", "array_int_minimum") and given[0] is None and given[1]:
            return int((max if name == "array_int_maximum" else min)(given[1]))
        if name == "int_eq":
            return int(given[given[0] is None])
        if name == "int_lin_eq" and (factor := given[0][given[1].index(None)]):
            return int((given[2] - _dot(given[0], [each or 0 for each in given[1]])) // factor)
        return None

    shown = ", ".join(names[each] for each in scope[:4]) + ", ..." * (len(scope) > 4)
    return Rule(f"{call.name}({shown})", set(scope), holds, suggest)

"""What a model states, in any language, and how an assignment is held against it."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

from puzzlelab.errors import BrokenRule, PuzzleError

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

Domain = tuple[tuple[int, int], ...]
"""Closed ranges, in rising order."""
Values = list[Any]
"""For each variable its value, or None while that is unknown."""

BOOLEAN: Domain = ((0, 1),)
LARGEST = 2**62 - 1
MOST_VARIABLES = 5_000_000
_MOST_TRIED = 64


class Malformed(PuzzleError):
    """A fault in a model's text. Whoever knows the file puts its name before the line."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(f"line {line}: {cause}" if line else cause)


def contains(domain: Domain, value: int) -> bool:
    return any(low <= value <= high for low, high in domain)


def values_in(domain: Domain) -> Iterable[int]:
    return (value for low, high in domain for value in range(low, high + 1))


class Affine(NamedTuple):
    """`factor * variable + offset`, where the variable is a position in a CP-SAT proto."""

    variable: int
    factor: int = 1
    offset: int = 0


class Array(NamedTuple):
    """Variables under the user's name for them, row after row. A single variable has the shape ()."""

    name: str
    shape: tuple[int, ...]
    members: tuple[int, ...]


@dataclass(frozen=True)
class Rule:
    """One of the original constraints."""

    name: str
    scope: Collection[int]
    holds: Callable[[Values], bool]
    suggest: Callable[[Values, int], int | None] = lambda *_: None
    """The only value that the one unknown variable could have, where that can be worked out directly."""


class Objective(NamedTuple):
    maximise: bool
    scope: Collection[int]
    value: Callable[[Values], int]


class Statement(ABC):
    """Variables are numbered from 0."""

    domains: list[Domain]
    names: list[str]
    outputs: Sequence[int]
    """The variables that make up a solution, unless the user chooses others."""
    objective: Objective | None = None
    caveat: str | None = None
    """What a reader must know of how the text was taken."""
    assumed_bound: int | None = None
    """The largest value that was allowed for variables with no bounds, if there are any."""

    @abstractmethod
    def rules(self) -> Iterable[Rule]: ...

    @abstractmethod
    def fill(self, model: CpModel, decisions: Collection[int]) -> Sequence[Affine]:
        """State it to CP-SAT, and say what each variable became. A decision stays a plain variable."""

    def arrays(self, chosen: Sequence[int]) -> list[Array]:
        """Names such as `x[0,1]` make one array where they fill a box."""
        by_stem: dict[str, dict[tuple[int, ...], int]] = defaultdict(dict)
        for variable in chosen:
            name = self.names[variable]
            match = re.fullmatch(r"([^\[(]+)([\[(][-\d,\[\]()]*\d[\])]+)", name)
            place = tuple(map(int, re.findall(r"-?\d+", match[2]))) if match else ()
            stem = match[1] if match and place not in by_stem.get(match[1], ()) else name
            by_stem[stem][place if stem != name else ()] = variable
        arrays = []
        for stem, cells in by_stem.items():
            axes = [range(min(axis), max(axis) + 1) for axis in zip(*cells, strict=False)]
            shape = tuple(map(len, axes))
            if set(map(len, cells)) == {len(axes)} and prod(shape) == len(cells) > 1:
                arrays.append(Array(stem, shape, tuple(cells[place] for place in product(*axes))))
            else:
                arrays += [Array(self.names[variable], (), (variable,)) for variable in cells.values()]
        return arrays

    def named(self) -> Iterable[tuple[str, int]]:
        """Each name by which a variable can be chosen."""
        return zip(self.names, range(len(self.names)), strict=True)

    def witness(self, given: Mapping[int, int], *, optimal: bool) -> Values | None:
        """A solver's proposal for all the variables. The rules judge it."""
        from ortools.sat.python import cp_model

        whole, became = self._for_witnesses
        model = whole.clone()
        if not optimal:
            model.clear_objective()  # type: ignore[no-untyped-call]
        for variable, value in given.items():
            index, factor, offset = became[variable]
            fixing = model.proto.constraints.add().linear
            fixing.vars.append(index)
            fixing.coeffs.append(factor)
            fixing.domain.extend([value - offset] * 2)
        for presolve in (False,) if optimal else (True, False):  # presolve has lost solutions
            solver = cp_model.CpSolver()
            solver.parameters.num_workers = 1
            solver.parameters.catch_sigint_signal = False
            solver.parameters.cp_model_presolve = presolve
            if solver.solve(model) == cp_model.OPTIMAL:
                found = list(solver.response_proto.solution)
                return [found[index] * factor + offset for index, factor, offset in became]
        return None

    @cached_property
    def _for_witnesses(self) -> tuple[CpModel, Sequence[Affine]]:
        from ortools.sat.python.cp_model import CpModel

        from puzzlelab.engines.cpsat.faults import mended

        became = self.fill(model := CpModel(), range(len(self.names)))
        return mended(model) or model, became

    @cached_property
    def checker(self) -> Checker:
        return Checker(self)


def distinct_names(written: Sequence[str]) -> list[str]:
    """Names that can stand before `=` on a line. One that is blank or shared gets the variable's number."""
    names = [re.sub(r'[\s=;"{}\x00-\x1f\x7f]+', "_", re.sub(r",\s+", ",", n).strip()) for n in written]
    times = Counter(names)
    return [name if name and times[name] == 1 else f"{name}#{at}" for at, name in enumerate(names)]


class Checker:
    """Accepts values of the decision variables only once it has seen every original constraint hold.

    That takes values for the other variables. Most follow from the constraints, and the rest are guessed.
    Where a guess fails, a solver proposes them, and they are evaluated like any others.
    """

    def __init__(self, statement: Statement) -> None:
        self.statement, self.rules = statement, list(statement.rules())
        self.rules_of: list[list[int]] = [[] for _ in statement.domains]
        for number, rule in enumerate(self.rules):
            for variable in rule.scope:
                self.rules_of[variable].append(number)

    def complete(self, given: Mapping[int, int], *, optimal: bool = False) -> Values:
        """Values for all variables that satisfy all rules; if `optimal`, with the best objective."""
        attempt, objective = _Attempt(self, given), self.statement.objective
        attempt.deduce()
        if not (optimal and objective and any(attempt.values[each] is None for each in objective.scope)):
            optimal = False
            try:
                return attempt.guess()
            except BrokenRule:
                pass
        if (proposed := self.statement.witness(given, optimal=optimal)) is None:
            raise BrokenRule("no values of the other variables satisfy the constraints")
        judged = _Attempt(self, dict(enumerate(proposed)) | dict(given))
        judged.deduce()
        return judged.values


class _Attempt:
    def __init__(self, checker: Checker, given: Mapping[int, int]) -> None:
        self._checker, self._statement = checker, checker.statement
        self.values: Values = [None] * len(checker.rules_of)
        self._unknown = [len(rule.scope) for rule in checker.rules]
        self._pending = [number for number, unknown in enumerate(self._unknown) if unknown < 2]
        self._evaluated = [False] * len(checker.rules)
        self._left: dict[int, list[int]] = {}
        for variable, value in given.items():
            if not contains(self._statement.domains[variable], value):
                raise BrokenRule(f"{self._statement.names[variable]} cannot be {value}")
            self._assign(variable, value)
        for variable, domain in enumerate(self._statement.domains):
            if not domain:
                raise BrokenRule(f"{self._statement.names[variable]} has an empty domain")
            if domain[0][0] == domain[-1][1] and self.values[variable] is None:
                self._assign(variable, domain[0][0])

    def _assign(self, variable: int, value: int) -> None:
        self.values[variable] = value
        for number in self._checker.rules_of[variable]:
            self._unknown[number] -= 1
            if self._unknown[number] < 2:
                self._pending.append(number)

    def deduce(self) -> None:
        """Evaluate each rule whose variables are known, and set each variable that has one value left."""
        while self._pending:
            number = self._pending.pop()
            rule = self._checker.rules[number]
            if self._unknown[number]:
                self._narrow(rule, next(each for each in rule.scope if self.values[each] is None))
            elif not self._evaluated[number]:
                self._evaluated[number] = True
                if not rule.holds(self.values):
                    raise BrokenRule(f"it breaks {rule.name}")

    def _narrow(self, rule: Rule, variable: int) -> None:
        domain, values = self._statement.domains[variable], self.values
        candidates: Iterable[int]
        if (suggested := rule.suggest(values, variable)) is not None:
            candidates = [suggested] if contains(domain, suggested) else []
        elif sum(high - low + 1 for low, high in domain) <= _MOST_TRIED:
            candidates = self._left.get(variable) or values_in(domain)
        else:
            return
        left = self._left[variable] = []
        for values[variable] in candidates:
            if rule.holds(values):
                left.append(values[variable])
        values[variable] = None
        if not left:
            raise BrokenRule(f"it breaks {rule.name}")
        if len(left) == 1:
            self._assign(variable, left[0])

    def guess(self) -> Values:
        for variable, domain in enumerate(self._statement.domains):
            if self.values[variable] is None:
                self._assign(variable, self._left.get(variable, domain[0])[0])
                self.deduce()
        return self.values

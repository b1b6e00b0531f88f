"""Models from other tools: DIMACS, OPB, CP-SAT protos, FlatZinc, MiniZinc, and OR-Tools and CPMpy scripts."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from puzzlelab.core.family import Candidate, Family
from puzzlelab.core.model import Decisions
from puzzlelab.core.puzzle import Goal, Puzzle
from puzzlelab.errors import BrokenRule, PuzzleError, Unsupported, excerpt, unknown
from puzzlelab.imported import FAMILY_NAME
from puzzlelab.imported.boolean import Dimacs
from puzzlelab.imported.statement import Array, Statement
from puzzlelab.io.text import plural

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel
    from rich.text import Text

    from puzzlelab.core.formula import Formula
    from puzzlelab.core.result import Question

_MOST_NAMES = 6


Solution = tuple[int, ...]

_STATEMENTS = {"dimacs": "boolean:Dimacs", "opb": "boolean:Opb", "cpsat": "proto:Proto",
               "flatzinc": "flatzinc:FlatZinc"}  # fmt: skip
_VALUE = r"-?\d{1,30}|true|false"
_ASSIGNMENT = re.compile(
    rf'(?<![^\s=;"{{,])([^\s=;"{{}},][^\s=;"{{}}]*)(?:\s*=|"\s*:)\s*(?:array\dd\([^\[]*)?'
    rf"({_VALUE}|\[(?:[-\d\s,\[\]|]|true|false)*\])"
)


@lru_cache(maxsize=4)
def _statement(language: str, text: str) -> Statement:
    statement: Statement = resolve_name(f"puzzlelab.imported.{_STATEMENTS[language]}")(text)
    return statement


class ImportedModel(Puzzle[Solution]):
    """A model that was written for another tool. A solution is the values of its decision variables."""

    family = FAMILY_NAME

    language: Literal["dimacs", "opb", "cpsat", "flatzinc"]
    text: str = Field(repr=False)
    outputs: tuple[int, ...] | None = Field(None, repr=False)
    """The variables that a script made or read, by their positions in the proto."""
    reads_vary: bool = False
    """Whether the script would read other variables in another solution. Then none is known to count."""
    decisions: str | None = None
    """Names with `*` and `?`, between commas. They choose the variables that make up a solution."""

    @cached_property
    def statement(self) -> Statement:
        return _statement(self.language, self.text)

    @cached_property
    def arrays(self) -> list[Array]:
        """The decision variables, as they are shown."""
        statement = self.statement
        if self.decisions is not None:
            return statement.arrays(_matching(self.decisions, statement))
        if not all(0 <= each < len(statement.names) for each in self.outputs or ()):
            raise PuzzleError("outputs has a number that is no variable's")
        return statement.arrays(statement.outputs if self.outputs is None else self.outputs)

    @cached_property
    def variables(self) -> list[int]:
        """The decision variables, in the order of a solution's values."""
        return list(dict.fromkeys(each for array in self.arrays for each in array.members))

    @property
    def goal(self) -> Goal | None:
        return Goal("objective", objective.maximise) if (objective := self.statement.objective) else None

    def check(self, solution: Solution) -> None:
        self.statement.checker.complete(self._given(solution))

    def score(self, solution: Solution) -> int:
        """The best that the other variables can make of the objective."""
        assert self.statement.objective
        return self.statement.objective.value(
            self.statement.checker.complete(self._given(solution), optimal=True)
        )

    def _given(self, solution: Solution) -> dict[int, int]:
        if len(solution) != len(self.variables):
            raise BrokenRule(f"it has {len(solution)} values, for {len(self.variables)} variables")
        return dict(zip(self.variables, solution, strict=True))

    def named_values(self, solution: Solution) -> dict[str, Any]:
        """A number or nested lists for each of the user's names."""
        values = self._given(solution)
        return {a.name: _nested(map(values.__getitem__, a.members), a.shape) for a in self.arrays}

    @property
    def is_in_literals(self) -> bool:
        return self.language in ("dimacs", "opb")

    def format_solution(self, solution: Solution) -> str:
        if len(solution) != len(self.variables) or not solution:
            return json.dumps(solution)
        named = self.named_values(solution).items()
        if self.is_in_literals and set(solution) <= {0, 1}:
            return " ".join(name if value else f"-{name}" for name, value in named)
        return " ".join(f"{name}={json.dumps(value, separators=(',', ':'))}" for name, value in named)

    def parse_solution(self, text: str) -> Solution | None:
        """Our own text, MiniZinc's `x = [1, 2];`, a JSON object, a SAT solver's `v` line, or bare values."""
        if self.is_in_literals and re.fullmatch(r"\s*v?(\s*[-~]?x?\d+\b)+\s*", text):
            literals = [(name, [int(not sign)]) for sign, name in re.findall(r"([-~]?)(x?\d+)", text)]
            return self._from_names(literals)
        if assigned := _ASSIGNMENT.findall(text):
            named = [(name, _numbers(value)) for name, value in assigned]
            is_an_attempt = not {array.name for array in self.arrays}.isdisjoint(name for name, _ in named)
            return self._from_names(named) if is_an_attempt else None
        if re.fullmatch(r"[-\d\s,\[\]()]+", text) and (re.search(r"\d", text) or text.strip() == "[]"):
            return tuple(_numbers(text))
        return None

    def _from_names(self, named: Sequence[tuple[str, list[int]]]) -> Solution:
        given, values = dict(named), dict[int, int]()
        if any(given[name] != numbers for name, numbers in named):
            raise BrokenRule("it gives a variable two values")
        for name, _, members in self.arrays:
            if len(given.get(name, ())) != len(members):
                raise BrokenRule(f"it should give {name} {plural(len(members), 'value')}")
            for variable, value in zip(members, given.get(name, ()), strict=True):
                if values.setdefault(variable, value) != value:
                    raise BrokenRule(f"it gives {self.statement.names[variable]} two values")
        return tuple(values[each] for each in self.variables)

    def solution_layout(self, solution: Solution) -> Any:
        return self.named_values(solution)


def _numbers(text: str) -> list[int]:
    return [int({"true": 1, "false": 0}.get(word, word)) for word in re.findall(_VALUE, text)]


def _nested(values: Iterator[int], shape: Sequence[int]) -> Any:
    return [_nested(values, shape[1:]) for _ in range(shape[0])] if shape else next(values)


def _matching(patterns: str, statement: Statement) -> list[int]:
    """An array's name stands for all its elements. A comma between brackets is part of a name."""
    # Each also answers to its name without indices, and without the number that tells namesakes apart.
    named = [
        ({name, re.split(r"[\[(#]", name)[0], name.partition("#")[0]}, at) for name, at in statement.named()
    ]
    chosen: set[int] = set()
    for written in re.split(r",(?![^\[(]*[\])])", patterns):
        if not (pattern := re.sub(r"\s+", "_", re.sub(r",\s+", ",", written.strip()))):
            raise PuzzleError(f"--decisions takes names between commas, not {excerpt(patterns)}")
        glob = re.compile(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."))
        if not (found := [at for names, at in named if any(map(glob.fullmatch, names))]):
            raise unknown("variable", pattern, dict.fromkeys(min(names, key=len) for names, _ in named[:40]))
        chosen.update(found)
    return sorted(chosen)


def cpsat_original(puzzle: ImportedModel, model: CpModel) -> Decisions[Solution]:
    """The model as it was written, with its global constraints whole."""
    became = puzzle.statement.fill(model, puzzle.variables)
    return Decisions(
        [model.get_int_var_from_proto_index(became[at].variable) for at in puzzle.variables], tuple
    )


def cnf_clauses(puzzle: ImportedModel, formula: Formula) -> Decisions[Solution]:
    """The clauses of a DIMACS file, under their own numbers."""
    if not isinstance(statement := puzzle.statement, Dimacs):
        raise Unsupported("it is not a DIMACS file")
    formula.pool.top = len(statement.names)
    for clause in statement.clauses:
        formula.add(clause)
    return Decisions([variable + 1 for variable in puzzle.variables], tuple)


class Imported(Family[ImportedModel, Solution]):
    def models_for(self, puzzle: ImportedModel) -> Sequence[str]:
        return ["clauses" if puzzle.language == "dimacs" else "original"]

    def default_model(self, puzzle: ImportedModel, question: Question, engine: str) -> str:
        return self.models_for(puzzle)[0]

    def require(self, puzzle: ImportedModel, question: Question) -> None:
        if puzzle.reads_vary and puzzle.decisions is None and not (question.wants_one and question.listing):
            raise PuzzleError(
                "which variables the script reads depends on the solution, so one run does not show what to "
                "count over; name them with --decisions, such as --decisions '*' for all"
            )

    def require_optimum(self, puzzle: ImportedModel, best: int) -> None:
        if (bound := puzzle.statement.assumed_bound) and 2 * abs(best) > bound:
            raise PuzzleError(
                f"the objective reaches {best:,} and may have no optimum: {puzzle.statement.caveat}; "
                "give them bounds"
            )

    def portfolio(self, puzzle: ImportedModel, question: Question) -> Sequence[Candidate]:
        """Propagation counts fastest. A solver that learns is the better start for clauses or an optimum."""
        engines = ["propagate", "cpsat", "sat", *([] if question.listing else ["sweep"])]
        first = "sat" if puzzle.language == "dimacs" else "cpsat" if puzzle.goal else "propagate"
        return [Candidate(engine=engine) for engine in dict.fromkeys([first, *engines])]

    def note(self, puzzle: ImportedModel) -> str:
        names = [
            name + (f"[{'x'.join(map(str, shape))}]" if shape else "") for name, shape, _ in puzzle.arrays
        ]
        names = names if len(names) <= _MOST_NAMES else [*names[:3], "...", names[-1]]
        over = f"over {plural(len(puzzle.variables), 'variable')}{': ' * bool(names)}{', '.join(names)}"
        return "; ".join(filter(None, [over, puzzle.statement.caveat]))

    def sizes(self, puzzle: ImportedModel) -> Mapping[str, int]:
        return {"variables": len(puzzle.statement.names)}

    def simpler(self, puzzle: ImportedModel) -> Iterator[ImportedModel]:
        return iter(())

    def draw(self, puzzle: ImportedModel, solution: Solution) -> Text:
        from rich.text import Text

        grids = [array.name for array in puzzle.arrays if len(array.shape) == 2 and array.members]
        named, lines = puzzle.named_values(solution), []
        for name in grids:
            width = max(len(str(value)) for row in named[name] for value in row)
            lines.append(f"{name} =")
            lines += ["  " + " ".join(f"{value:{width}}" for value in row) for row in named[name]]
        return Text("\n".join(lines) or puzzle.format_solution(solution))

    def draw_unsolved(self, puzzle: ImportedModel) -> Text:
        from rich.text import Text

        return Text(f"a {puzzle.language} model {self.note(puzzle)}")

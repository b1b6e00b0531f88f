"""Models from other tools: DIMACS, OPB, CP-SAT protos, FlatZinc, MiniZinc, and OR-Tools and CPMpy scripts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from puzzlelab.core.family import Candidate, Family
from puzzlelab.core.model import Decisions
from puzzlelab.errors import Unsupported
from puzzlelab.imported.boolean import Dimacs
from puzzlelab.imported.rules import ImportedModel, Solution
from puzzlelab.io.text import plural

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel
    from rich.text import Text

    from puzzlelab.core.formula import Formula
    from puzzlelab.core.result import Question

LINEAR_RELAXATION = True
"""Many such models are integer programs, whose optimum CP-SAT can prove only with its LP."""
_MOST_NAMES = 6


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
        over = f"over {plural(len(puzzle.variables), 'variable')}" + (
            f": {', '.join(names)}" if names else ""
        )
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
            lines += [
                f"{name} =",
                *("  " + " ".join(f"{value:{width}}" for value in row) for row in named[name]),
            ]
        return Text("\n".join(lines) or puzzle.format_solution(solution))

    def draw_unsolved(self, puzzle: ImportedModel) -> Text:
        from rich.text import Text

        return Text(f"a {puzzle.language} model {self.note(puzzle)}")

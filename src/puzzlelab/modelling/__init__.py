"""What a model file imports. `puzzlelab.modelling.<family>` adds the puzzle class and its geometry.

That geometry serves models only: searches and checkers derive their own, so one slip cannot fool them all.
"""

from typing import Any

from puzzlelab.core.discovery import family_of
from puzzlelab.core.extension import Extension
from puzzlelab.core.formula import Formula
from puzzlelab.core.grid import STEPS, Cell, Edge, Grid, cell_name, edge_between, rows_of
from puzzlelab.core.model import Case, Decisions, unhandled
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import Unsupported, unknown
from puzzlelab.modelling.graphs import connected, region, single_loop, single_path
from puzzlelab.modelling.plans import Action, plan


def build_on(name: str, puzzle: Puzzle[Any], target: Any, **stage: int) -> Decisions[Any]:
    """State the family's model `name` in `target`, a `CpModel` or a `Formula`, for the caller to add to."""
    family = family_of(puzzle)
    while isinstance(family, Extension) and name in family.parent.models:
        puzzle, family = family.without_the_rule(puzzle), family.parent
    if name not in family.models:
        known = [*family.models, *(family.parent.models if isinstance(family, Extension) else ())]
        raise unknown(f"{family.name} model", name, known)
    model = family.models[name]
    if model.is_cnf != isinstance(target, Formula):
        raise TypeError(f"the model {name} is {'CNF' if model.is_cnf else 'for CP-SAT'}, and this one is not")
    if cause := unhandled(puzzle, model.code):
        raise Unsupported(cause)
    decisions: Decisions[Any] = model.function(puzzle, target, **stage)
    return decisions


__all__ = [
    "STEPS",
    "Action",
    "Case",
    "Cell",
    "Decisions",
    "Edge",
    "Formula",
    "Grid",
    "Unsupported",
    "build_on",
    "cell_name",
    "connected",
    "edge_between",
    "plan",
    "region",
    "rows_of",
    "single_loop",
    "single_path",
]

"""The time-indexed model, told by the position class where the game can end."""

from ortools.sat.python.cp_model import CpModel

from puzzlelab.modelling import Decisions, build_on
from puzzlelab.modelling.peg import Game, Peg, holes_in_class

LINEAR_RELAXATION = False  # CP-SAT's LP would give no useful bound here


def cpsat(puzzle: Peg, model: CpModel) -> Decisions[Game]:
    decisions = build_on("time-indexed", puzzle, model)

    # Implied: no jump changes the position class.
    for hole in set(range(puzzle.holes)) - holes_in_class(puzzle):
        model.add(decisions.named["peg"][-1][hole] == 0)

    return decisions

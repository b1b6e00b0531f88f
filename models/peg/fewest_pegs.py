"""For left=fewest: the time-indexed model, with one more peg left at each stage."""

from ortools.sat.python.cp_model import CpModel

from puzzlelab.modelling import Decisions, Unsupported, build_on
from puzzlelab.modelling.peg import Game, Peg

HANDLES = ("left=fewest",)


def cpsat(puzzle: Peg, model: CpModel, stage: int) -> Decisions[Game] | None:
    if puzzle.left != "fewest":
        raise Unsupported("it is for left=fewest")
    left = stage + 1
    if left > len(puzzle.start):
        return None
    model.minimize(model.new_int_var(left, left, "pegs left"))
    return build_on("time-indexed", puzzle.with_keys(left=left), model)

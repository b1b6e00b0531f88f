"""A table look-up: Python groups the pairs by value, and a Boolean for each pair picks a large enough group.

The solver has nothing left to search. `integers` is the model that leaves the arithmetic to it.
"""

from collections import defaultdict

from ortools.sat.python.cp_model import CpModel, LinearExpr

from puzzlelab.modelling import Decisions, Unsupported
from puzzlelab.modelling.cubes import Cubes, pairs_within, stage_range


def cpsat(puzzle: Cubes, model: CpModel, stage: int) -> Decisions[int]:
    values = stage_range(stage)
    if values.stop > 2**28:
        raise Unsupported(f"X is at least {values.start:,}, where the pairs become too many")
    pairs, worths, equals = [], [], defaultdict(list)
    for value, a, b in pairs_within(puzzle, values):
        pairs.append(model.new_bool_var(f"pair{a},{b}"))
        worths.append(value)
        equals[value].append(pairs[-1])

    # `ways` pairs are chosen. Pairs of one value never share an integer.
    model.add(LinearExpr.sum(pairs) == puzzle.ways)
    # A chosen pair has the same value as all the others.
    for pair, value in zip(pairs, worths, strict=True):
        model.add_linear_constraint(LinearExpr.sum(equals[value]), puzzle.ways, puzzle.ways).only_enforce_if(
            pair
        )
    # That value is X.
    x = model.new_int_var(values.start, values.stop - 1, "x")
    model.add(LinearExpr.weighted_sum(pairs, worths) == puzzle.ways * x)

    model.minimize(x)
    return Decisions([x], lambda values: values[0])

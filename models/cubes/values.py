"""The same table look-up as `pairs`, with a Boolean for each value of X and one equation for each value."""

from collections import defaultdict

from ortools.sat.python.cp_model import CpModel, LinearExpr

from puzzlelab.modelling import Decisions, Unsupported
from puzzlelab.modelling.cubes import Cubes, pairs_within, stage_range


def cpsat(puzzle: Cubes, model: CpModel, stage: int) -> Decisions[int]:
    values = stage_range(stage)
    if values.stop > 2**28:
        raise Unsupported(f"X is at least {values.start:,}, where the pairs become too many")
    pairs = defaultdict(list)
    for value, a, b in pairs_within(puzzle, values):
        pairs[value].append(model.new_bool_var(f"pair{a},{b}"))
    is_x = {value: model.new_bool_var(f"x={value}") for value in pairs}

    # X has one value.
    x = model.new_int_var(values.start, values.stop - 1, "x")
    model.add_exactly_one(is_x.values())
    model.add(x == LinearExpr.weighted_sum(list(is_x.values()), list(is_x)))
    # That value uses `ways` of its pairs, and the others use none. Pairs of one value share no integer.
    for value, chosen in is_x.items():
        model.add(LinearExpr.sum(pairs[value]) == puzzle.ways * chosen)

    model.minimize(x)
    return Decisions([x], lambda values: values[0])

"""The integers A and B of each way as variables, with their cubes left to the solver."""

from itertools import count, pairwise

from ortools.sat.python.cp_model import CpModel, IntVar

from puzzlelab.modelling import Decisions, Unsupported
from puzzlelab.modelling.cubes import Cubes, stage_range


def cpsat(puzzle: Cubes, model: CpModel, stage: int) -> Decisions[int]:
    values = stage_range(stage)
    if values.stop > 2**36:
        raise Unsupported(f"X is at least {values.start:,}, where the cubes would pass 64 bits")
    # From this A on, even the B that makes X least makes it too large.
    too_large = next(a for a in count(3) if (a**3 + 1 if puzzle.sums else a**3 - (a - 1) ** 3) >= values.stop)
    x = model.new_int_var(values.start, values.stop - 1, "x")
    larger = [model.new_int_var(2, too_large - 1, f"a{way}") for way in range(puzzle.ways)]
    smaller = [model.new_int_var(1, too_large - 2, f"b{way}") for way in range(puzzle.ways)]

    def cubed(root: IntVar) -> IntVar:
        cube = model.new_int_var(1, too_large**3, f"{root.name}^3")
        model.add_multiplication_equality(cube, [root, root, root])
        return cube

    # Each way makes X.
    for a, b in zip(larger, smaller, strict=True):
        model.add(a > b)
        model.add(x == cubed(a) + (1 if puzzle.sums else -1) * cubed(b))
    # No integer is used twice, and the ways come in one order.
    model.add_all_different(larger + smaller)
    for a, next_a in pairwise(larger):
        model.add(a < next_a)

    model.minimize(x)
    return Decisions([x], lambda values: values[0])

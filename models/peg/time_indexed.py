"""A Boolean for each hole at each time, and one jump between each time and the next."""

from itertools import pairwise

from ortools.sat.python.cp_model import CpModel

from puzzlelab.modelling import Decisions
from puzzlelab.modelling.peg import Game, Peg, decoder, jumps

HANDLES = ("left",)
LINEAR_RELAXATION = False  # CP-SAT's LP would give no useful bound here


def cpsat(puzzle: Peg, model: CpModel) -> Decisions[Game]:
    table, holes, steps = jumps(puzzle), range(puzzle.holes), range(puzzle.length)
    peg = [[model.new_bool_var(f"peg{hole}@{t}") for hole in holes] for t in range(puzzle.length + 1)]
    plays = [{jump: model.new_bool_var(f"jump{jump}@{t}") for jump in table} for t in steps]

    # The game runs from the start to the finish.
    for hole in holes:
        model.add(peg[0][hole] == (hole in puzzle.start))
    for hole in puzzle.finish or ():
        model.add(peg[-1][hole] == 1)
    model.add(sum(peg[-1]) == puzzle.pegs_left)
    if puzzle.first:
        model.add_bool_or(step[jump] for step in plays[:1] for jump in table if jump[::2] == puzzle.first)

    for step, (before, after) in zip(plays, pairwise(peg), strict=True):
        # Each step plays one jump.
        model.add_exactly_one(step.values())
        # A jump turns peg, peg, empty into empty, empty, peg.
        for (source, over, target), played in step.items():
            model.add_bool_and(before[source], before[over], ~before[target]).only_enforce_if(played)
            model.add_bool_and(~after[source], ~after[over], after[target]).only_enforce_if(played)
        # Nothing else empties or fills a hole.
        for hole in holes:
            model.add_bool_or(~before[hole], after[hole], *(step[j] for j in table if hole in j[:2]))
            model.add_bool_or(before[hole], ~after[hole], *(step[j] for j in table if hole == j.target))

    if puzzle.shortest or puzzle.max_moves is not None:
        # A jump carries a move on exactly when it leaves the hole where the last one landed.
        carries_on = [model.new_bool_var(f"carries_on@{t}") for t in steps[1:]]
        for carries, (last, step) in zip(carries_on, pairwise(plays), strict=True):
            for jump, played in last.items():
                onward = [step[j] for j in table if j.source == jump.target]
                model.add_bool_or(~played, ~carries, *onward)
                for following in onward:
                    model.add_bool_or(~played, ~following, carries)
        moves = puzzle.length - sum(carries_on)
        if puzzle.max_moves is not None:
            model.add(moves <= min(puzzle.max_moves, puzzle.length))
        if puzzle.shortest:
            model.minimize(moves)

    return Decisions(
        [played for step in plays for played in step.values()], decoder(table), named={"peg": peg}
    )

"""A family for the `graphs` group: loops, paths and connected sets on a square grid of points."""

from collections import Counter
from itertools import compress
from typing import Any, Literal

from puzzlelab import BrokenRule, Puzzle
from puzzlelab.modelling import Decisions, Grid, connected, single_loop, single_path


class GridGraphs(Puzzle[Any]):
    shape: Literal["loops", "paths", "groups"]
    side: int

    def check(self, chosen: Any) -> None:
        if self.shape == "groups":
            points = set(chosen)
            edges = [edge for edge in Grid(self.side, self.side).edges if points.issuperset(edge)]
        else:
            edges, corners = chosen, [(0, 0), (self.side - 1, self.side - 1)] * (self.shape == "paths")
            degrees = Counter([*corners, *(end for edge in edges for end in edge)])
            if set(degrees.values()) != {2}:
                raise BrokenRule("the line is missing, ends or branches")
            points = set(degrees)
        reached, size = set(sorted(points)[:1]), 0
        while size < (size := len(reached)):
            reached.update(*(edge for edge in edges if not reached.isdisjoint(edge)))
        if reached != points:
            raise BrokenRule("it is in several parts")


def cpsat(puzzle: GridGraphs, model: Any) -> Decisions[Any]:
    grid, last = Grid(puzzle.side, puzzle.side), puzzle.side - 1
    things = grid.cells if puzzle.shape == "groups" else grid.edges
    chosen: dict[Any, Any] = {each: model.new_bool_var(str(each)) for each in things}
    if puzzle.shape == "groups":
        connected(model, chosen, grid.edges)
    elif puzzle.shape == "paths":
        single_path(model, chosen, (0, 0), (last, last))
    else:
        single_loop(model, chosen)
    return Decisions(list(chosen.values()), lambda values: tuple(compress(chosen, values)))

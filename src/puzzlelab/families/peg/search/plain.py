"""The reference search: try every jump, and remember only the dead ends."""

from collections.abc import Iterator

from puzzlelab.core.method import Search
from puzzlelab.core.monitor import Monitor
from puzzlelab.families.peg.notation import Game
from puzzlelab.families.peg.rules import Peg

Triple = tuple[int, int, int]
"""A jump's source, the hole that it passes over, and its target."""


def jump_table(puzzle: Peg) -> list[Triple]:
    """Every jump, in order of source. A hole with a neighbour on either side is the middle of a line."""
    hole_at = {point: hole for hole, point in enumerate(puzzle.points)}
    lines = list(puzzle.lines or ())
    for (row, column), middle in hole_at.items():
        for down, across in puzzle.steps:
            before, after = (row - down, column - across), (row + down, column + across)
            if before in hole_at and after in hole_at:
                lines.append((hole_at[before], middle, hole_at[after]))
    return sorted(lines + [(c, b, a) for a, b, c in lines])


def move_limit(puzzle: Peg, best: int | None) -> int:
    """The most moves that a solution may take. No game has more moves than jumps."""
    return min(limit for limit in (puzzle.length, puzzle.max_moves, best) if limit is not None)


class Plain(Search[Peg, Game]):
    handles = frozenset({"left"})

    def __init__(self, puzzle: Peg, monitor: Monitor) -> None:
        super().__init__(puzzle, monitor)
        self._jumps = jump_table(puzzle)
        self._dead_ends: set[tuple[frozenset[int], int | None, int]] = set()

    def optimum(self) -> int | None:
        best, limit = None, move_limit(self.puzzle, None)
        while (game := next(self._extend((), self.puzzle.start, limit), None)) is not None:
            best = self.puzzle.score(game)
            limit = best - 1
        return best

    def solutions(self, best: int | None) -> Iterator[Game]:
        return self._extend((), self.puzzle.start, move_limit(self.puzzle, best))

    def _extend(self, game: Game, pegs: frozenset[int], moves_left: int) -> Iterator[Game]:
        puzzle, jumps_left = self.puzzle, self.puzzle.length - len(game)
        landed = game[-1][1] if game else None
        state = (pegs, None, jumps_left) if moves_left >= jumps_left else (pegs, landed, moves_left)
        if moves_left < 0 or state in self._dead_ends:
            return
        if jumps_left == 0:
            finished = pegs == set(puzzle.finish) if puzzle.finish else len(pegs) == puzzle.pegs_left
            if finished and (game or not puzzle.first):
                yield game
            return
        solved = False
        for source, over, target in self._jumps:
            allowed = game or puzzle.first in (None, (source, target))
            if allowed and source in pegs and over in pegs and target not in pegs:
                longer = (*game, (source, target))
                self.monitor.tick()
                if self.monitor.watcher:
                    self.monitor.watcher(longer)
                after = pegs ^ {source, over, target}
                for solution in self._extend(longer, after, moves_left - (source != landed)):
                    solved = True
                    yield solution
        if not solved:
            self._dead_ends.add(state)

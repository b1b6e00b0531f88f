"""What a peg model imports: the puzzle, its lines of three, and the position class."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from puzzlelab.errors import Unsupported
from puzzlelab.families.peg.notation import Game
from puzzlelab.families.peg.rules import Peg

__all__ = ["Game", "Jump", "Peg", "decoder", "holes_in_class", "jumps"]

_MOST_CHOICES = 200_000


class Jump(NamedTuple):
    source: int
    over: int
    target: int

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"


def jumps(puzzle: Peg) -> list[Jump]:
    """Every jump on the board: from each hole, two steps in each direction."""
    found = [Jump(*line) for line in puzzle.lines or ()]
    number = {point: hole for hole, point in enumerate(puzzle.points)}
    for row, column in puzzle.points:
        for down, across in puzzle.steps:
            walk = [(row + down * step, column + across * step) for step in range(3)]
            if all(point in number for point in walk):
                found.append(Jump(*(number[point] for point in walk)))
    found += [Jump(*reversed(jump)) for jump in found]
    if len(found) * puzzle.length > _MOST_CHOICES:
        raise Unsupported(f"{len(found):,} jumps at each of {puzzle.length} steps are too many to state")
    return found


def decoder(table: Sequence[Jump]) -> Callable[[Sequence[int]], Game]:
    """Reads a game from one Boolean for each step and jump, step by step in the order of `table`."""

    def decode(values: Sequence[int]) -> Game:
        played = [table[index % len(table)] for index, value in enumerate(values) if value]
        return tuple((jump.source, jump.target) for jump in played)

    return decode


def holes_in_class(puzzle: Peg) -> set[int]:
    """The holes on which the position class lets the game end.

    A set of holes that meets every line in 0 or 2 holes keeps the parity of its pegs for ever. Such sets
    form a vector space over GF(2), and the finish must match the start on each set of a basis.
    """
    invariants = [{hole} for hole in range(puzzle.holes)]
    for jump in jumps(puzzle):
        odd = [holes for holes in invariants if len(holes.intersection(jump)) % 2]
        even = [holes for holes in invariants if len(holes.intersection(jump)) % 2 == 0]
        invariants = even + [holes ^ odd[0] for holes in odd[1:]]
    finishes = [set(puzzle.finish)] if puzzle.finish else [{hole} for hole in range(puzzle.holes)]
    return {
        hole
        for finish in finishes
        if all(len(holes & finish) % 2 == len(holes & puzzle.start) % 2 for holes in invariants)
        for hole in finish
    }

"""Give each row and column towers of every height once. A clue counts those seen from its side."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from pydantic import field_validator

from puzzlelab import PuzzleError
from puzzlelab.modelling import Decisions, Formula, Grid
from puzzlelab.pencil import Draft, Numbers, Side, Solution, State, clauses, game_ids, planting, urls

_SIDES = ("top", "bottom", "left", "right")


def _from_game_id(board: Grid, text: str) -> dict[str, Any]:
    outside, _, inside = text.partition(",")
    clues, size = outside.split("/"), board.width
    if len(clues) != 4 * size:
        raise PuzzleError(f"the game ID has {len(clues)} places for clues, and its size says {4 * size}")
    keys: dict[str, Any] = {side: clues[at * size : (at + 1) * size] for at, side in enumerate(_SIDES)}
    return keys | {"grid": game_ids.spaced(board, inside) if inside else ["." * size] * size}


class Skyscrapers(Numbers):
    link = urls.Link("skyscrapers", urls.Outside(*_SIDES), urls.Cells(optional=True))
    game_id = game_ids.GameId("Towers", _from_game_id)
    is_square = True

    top: Side = ()
    bottom: Side = ()
    left: Side = ()
    right: Side = ()

    @field_validator(*_SIDES)
    @classmethod
    def _zero_is_no_clue(cls, side: Sequence[str]) -> tuple[str, ...]:
        return tuple(clue if clue.strip("0") else "." for clue in side)

    def faults(self, state: State) -> Iterator[str]:
        yield from state.repeats(self.board.rows, "row")
        yield from state.repeats(self.board.columns, "column")
        for name, number, line in self.outside:
            heights = [state[cell] for cell in line]
            known = heights[: heights.index(None)] if None in heights else heights
            seen, tallest = _seen(known), max(filter(None, known), default=0)
            if not seen + (tallest < len(line)) <= number <= seen + len(line) - tallest:
                yield f"{name} sees another number of towers"

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        heights = planting.latin_square(random, board)
        bare = cls.of(board, heights)
        sides = {
            side: [_seen([heights[cell] for cell in line]) for line in bare.lines_from(side)]
            for side in _SIDES
        }
        return bare.with_keys(**sides), heights


def _seen(heights: Sequence[Any]) -> int:
    return sum(height == max(heights[: at + 1]) for at, height in enumerate(heights))


def cnf(puzzle: Skyscrapers, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each height in each cell, and one for whether a clue sees that tower."""
    board, heights = puzzle.board, range(1, puzzle.board.width + 1)
    tower = puzzle.digits(formula, dict.fromkeys(board.cells, heights))
    clauses.each_once(formula, tower, [*board.rows, *board.columns])
    for _, number, line in puzzle.outside:
        # Going along the line, `reached` says for each height whether a tower so far is that tall.
        # After k towers the heights up to k are sure to be reached, and need no variable.
        reached, seen = dict.fromkeys(heights, formula.any_of([])), []
        for at, cell in enumerate(line):
            seen.append(is_seen := formula.var())
            for height, is_here in tower[cell].items():
                if height > len(line) - number + at + 1:  # implied: too few would be left to see
                    formula.clauses.append([-is_here])
                elif height <= at:
                    formula.clauses.append([-is_here, -is_seen])
                else:
                    is_hidden = reached[height]
                    formula.clauses += [[-is_here, is_hidden, is_seen], [-is_here, -is_hidden, -is_seen]]
            taller: list[int] = []
            for height in reversed(heights[at + 1 :]):
                here = [tower[cell][height]] if height in tower[cell] else []
                reached[height] = formula.any_of([reached[height], *here, *taller])
                taller = [reached[height]]
        clauses.count(formula, seen, number)
    return puzzle.decisions(tower)

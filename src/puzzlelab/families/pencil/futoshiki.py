"""Fill each row and column with 1 to its length, so that every sign between two cells is true."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from random import Random
from typing import Any

from puzzlelab import PuzzleError
from puzzlelab.modelling import STEPS, Cell, Decisions, Formula, Grid, cell_name, edge_between
from puzzlelab.pencil import Draft, Drawing, Numbers, Solution, State, clauses, game_ids, planting

_SIGNS = {">": (0, 1), "<": (0, 1), "v": (1, 0), "^": (1, 0)}
"""A cell's sign stands between it and the cell on its right, or below it. It points at the smaller."""
_LETTERS = dict(zip("URDL", STEPS, strict=True))
"""In a game ID, where a cell's smaller neighbours are."""


def _written(board: Grid, givens: Mapping[Cell, int], pairs: Iterable[tuple[Cell, Cell]]) -> dict[Cell, str]:
    """Each pair has the greater cell first."""
    clues = {cell: str(givens.get(cell) or "") for cell in board.cells}
    for high, low in sorted(pairs, key=lambda pair: pair[0][1] == pair[1][1]):
        clues[min(high, low)] += ("><" if high[0] == low[0] else "v^")[high > low]
    return clues


def _from_game_id(board: Grid, text: str) -> dict[str, Any]:
    items = game_ids.items("[0-9]{1,3}[URDL]*,", text.removesuffix(",") + ",")
    game_ids.filled(board, items)
    givens = {cell: int(item.rstrip("URDL,")) for cell, item in zip(board.cells, items, strict=True)}
    pairs = [
        ((r, c), (r + down, c + across))
        for (r, c), item in zip(board.cells, items, strict=True)
        for letter, (down, across) in _LETTERS.items()
        if letter in item
    ]
    if not all(low in board for _, low in pairs):
        raise PuzzleError("the game ID has a sign that points off the board")
    return {"grid": game_ids.filled(board, list(_written(board, givens, pairs).values()))}


class Futoshiki(Numbers):
    game_id = game_ids.GameId("Unequal", _from_game_id, variants={"a": "the mode Adjacent"})
    marks = (
        r"([1-9][0-9]{0,2})?[<>]?[v^]?",
        "a number, then < or > for its right side, then ^ or v for its foot",
    )
    removal = (r"\d+|[<>v^]", "")
    is_square = True

    @cached_property
    def givens(self) -> Mapping[Cell, int]:
        return {cell: int(digits) for cell, clue in self.clues.items() if (digits := clue.rstrip("<>v^"))}

    @cached_property
    def pairs(self) -> list[tuple[Cell, Cell]]:
        """The greater and the smaller cell of each sign."""
        return [
            ((r, c), (r + down, c + across)) if sign in ">v" else ((r + down, c + across), (r, c))
            for (r, c), clue in self.clues.items()
            for sign, (down, across) in _SIGNS.items()
            if sign in clue
        ]

    def flaws(self) -> Iterator[str]:
        yield from super().flaws()
        for pair in self.pairs:
            if max(pair) not in self.board:
                yield f"the sign at {cell_name(min(pair))} has no cell on its other side"

    def faults(self, state: State) -> Iterator[str]:
        yield from state.repeats(self.board.rows, "row")
        yield from state.repeats(self.board.columns, "column")
        for high, low in self.pairs:
            if (state[high] or self.board.width) <= (state[low] or 1):
                yield f"{cell_name(high)} is not greater than {cell_name(low)}"

    def clue_name(self, cell: Cell, clue: re.Match[str]) -> str:
        if clue[0] not in _SIGNS:
            return super().clue_name(cell, clue)
        (r, c), (down, across) = cell, _SIGNS[clue[0]]
        sign = ">" if clue[0] in ">v" else "<"
        return f"the sign {cell_name(cell)} {sign} {cell_name((r + down, c + across))}"

    def drawing(self, state: State) -> Drawing:
        drawing = super().drawing(state)
        drawing.clues = {cell: str(number) for cell, number in self.givens.items()}
        drawing.signs = {edge_between(high, low): "><"[high > low] for high, low in self.pairs}
        return drawing

    def to_link(self) -> str:
        pairs, items = set(self.pairs), []
        for r, c in self.board.cells:
            signs = (letter for letter, (y, x) in _LETTERS.items() if ((r, c), (r + y, c + x)) in pairs)
            items.append(f"{self.givens.get((r, c), 0)}{''.join(signs)},")
        return f"{self.board.width}:{''.join(items)}"

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        square = planting.latin_square(random, board)
        pairs = [(a, b) if square[a] > square[b] else (b, a) for a, b in board.edges]
        return cls.of(board, _written(board, square, pairs)), square


def cnf(puzzle: Futoshiki, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each digit in each cell."""
    board = puzzle.board
    digit = puzzle.digits(formula, dict.fromkeys(board.cells, range(1, board.width + 1)))
    clauses.each_once(formula, digit, [*board.rows, *board.columns])
    # If the smaller cell has n, the greater has more; and the other way round.
    for high, low in puzzle.pairs:
        for n, is_here in digit[low].items():
            formula.add([-is_here, *(is_there for m, is_there in digit[high].items() if m > n)])
        for n, is_here in digit[high].items():
            formula.add([-is_here, *(is_there for m, is_there in digit[low].items() if m < n)])
    return puzzle.decisions(digit)

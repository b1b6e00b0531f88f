"""Shade cells so that no line repeats a number. Shaded cells never touch, and the rest are joined."""

from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import Any

from puzzlelab.modelling import STEPS, Cell, Decisions, Formula, Grid, connected
from puzzlelab.pencil import Draft, Shading, Solution, State, clauses, game_ids, planting, urls


class _Digits(urls.Code):
    """One character for each cell, in base 36."""

    def read_some(self, reader: urls.Reader) -> list[str]:
        code = reader.take("[1-9a-z.%@]|-[0-9a-z]{2}")
        return ["." if code == "." else "?" if code in "%@" else str(int(code.lstrip("-"), 36))]

    def write(self, tokens: Sequence[str]) -> str:
        def code(token: str) -> str:
            high, low = divmod(int(token), 36)
            return f"-{urls.BASE_36[high]}" * bool(high) + urls.BASE_36[low]

        return "".join({".": ".", "?": "@"}.get(token) or code(token) for token in tokens)


def _from_game_id(board: Grid, text: str) -> dict[str, Any]:
    return {"grid": game_ids.filled(board, [str(int(item, 36)) for item in game_ids.items("[0-9a-z]", text)])}


class Hitori(Shading):
    link = urls.Link("hitori", urls.Cells(_Digits()))
    game_id = game_ids.GameId("Singles", _from_game_id)
    marks = (r"[1-9][0-9]{0,2}|\?", "a number from 1, or ?")
    keeps_clues = True

    def faults(self, state: State) -> Iterator[str]:
        yield from state.touching(self.board, "shaded cells")
        showing = State({cell: number for cell, number in self.numbers.items() if state[cell] == 0})
        yield from showing.repeats(self.board.rows, "row")
        yield from showing.repeats(self.board.columns, "column")
        yield from state.apart(self.board, 0, "unshaded cells")

    def shown(self) -> dict[Cell, int]:
        return {}

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        """A Latin square, in which each shaded cell repeats an unshaded one's number."""
        numbers, shaded = planting.latin_square(random, board), planting.scattered(random, board)
        for cell in sorted(shaded):
            numbers[cell] = numbers[random.choice(_unshaded_in_line(board, shaded, cell))]
        return cls.of(board, numbers), dict.fromkeys(shaded, 1)

    def altered(self, random: Random, state: State, cell: Cell) -> Draft:
        twin = random.choice(_unshaded_in_line(self.board, state.having(1), cell) or [cell])
        return self.of(self.board, self.numbers | {cell: self.numbers[twin]}), state


def _unshaded_in_line(board: Grid, shaded: Collection[Cell], cell: Cell) -> list[Cell]:
    return [other for step in STEPS for other in board.ray(cell, step) if other not in shaded]


def cnf(puzzle: Hitori, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each cell."""
    board, shaded = puzzle.board, puzzle.variables(formula)
    # Of the cells in a line that have one number, at most one is unshaded.
    for line in [*board.rows, *board.columns]:
        twins: dict[int, list[int]] = {}
        for cell in filter(puzzle.numbers.__contains__, line):
            twins.setdefault(puzzle.numbers[cell], []).append(-shaded[cell])
        for showing in twins.values():
            formula.at_most(showing, 1)
    clauses.never_all(formula, shaded, board.edges)
    connected(formula, clauses.negated(shaded), board.edges)
    return puzzle.decisions(shaded)

"""Fill each row and column with 1 to its length, so that each cage makes its number by its operation."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from math import prod
from random import Random
from typing import Any

from puzzlelab import PuzzleError
from puzzlelab.modelling import Cell, Decisions, Formula, Grid, Unsupported, cell_name
from puzzlelab.pencil import Draft, Drawing, Numbers, Regions, Solution, State, clauses, game_ids, planting

_OPERATIONS = {"a": "+", "s": "-", "m": "x", "d": "÷"}
"""By their letters in a game ID."""


def _from_game_id(board: Grid, text: str) -> dict[str, Any]:
    walls, _, rest = text.partition(",")
    regions, clues = game_ids.regions(board, walls), game_ids.items("[asmd][0-9]{1,18}", rest)
    if len(cages := board.regions(regions)) != len(clues):
        raise PuzzleError(f"the game ID has {len(clues)} clues for {len(cages)} cages")
    written = {
        cage[0]: clue[1:] + _OPERATIONS[clue[0]] * (len(cage) > 1)
        for cage, clue in zip(cages, clues, strict=True)
    }
    return {"regions": regions, "grid": [[written.get(cell) for cell in row] for row in board.rows]}


class Kenken(Numbers):
    game_id = game_ids.GameId("Keen", _from_game_id, usual="m")
    marks = ("[0-9]{1,18}[-+x÷]?", "its cage's clue, such as 7+, 2-, 12x or 3÷, which may be typed 3:")
    spellings = {"*": "x", "×": "x", "/": "÷", ":": "÷", "−": "-", "–": "-"}
    is_square = has_room_clues = keeps_clues = True

    regions: Regions

    @cached_property
    def givens(self) -> Mapping[Cell, int]:
        return {}

    @cached_property
    def cages(self) -> list[tuple[int, str, list[Cell]]]:
        """The number, the operation and the cells of each cage that has a clue."""
        return [
            (int(clue.rstrip("-+x÷")), clue.lstrip("0123456789"), self.room_of[cell])
            for cell, clue in self.clues.items()
        ]

    def flaws(self) -> Iterator[str]:
        yield from super().flaws()
        for _, operation, cells in self.cages:
            if not operation and len(cells) > 1:
                yield f"the clue of the cage at {cell_name(cells[0])} needs an operation"
            if operation in ("-", "÷") and len(cells) != 2:
                yield f"the cage at {cell_name(cells[0])} has {operation}, which takes two cells"

    def faults(self, state: State) -> Iterator[str]:
        yield from state.repeats(self.board.rows, "row")
        yield from state.repeats(self.board.columns, "column")
        for number, operation, cells in self.cages:
            digits = [digit for cell in cells if (digit := state[cell])]
            if len(digits) == len(cells) and _result(operation, digits) != number:
                yield f"the cage at {cell_name(cells[0])} does not make {number}{operation}"

    def drawing(self, state: State) -> Drawing:
        drawing = super().drawing(state)
        drawing.notes = {
            cell: note.replace("x", "×").replace("-", "−") for cell, note in drawing.notes.items()
        }
        return drawing

    def to_link(self) -> str:
        if len(self.cages) < len(self.rooms):
            raise Unsupported("a game ID needs a clue in every cage; give -o FILE.toml")
        letters = {sign: letter for letter, sign in _OPERATIONS.items()}
        in_order = sorted(self.cages, key=lambda cage: cage[2])
        clues = "".join(f"{letters[operation or '+']}{number}" for number, operation, _ in in_order)
        return f"{self.board.width}:{game_ids.regions_text(self.board, self.walls)},{clues}"

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        square = planting.latin_square(random, board)
        return cls._caged(random, board, square, planting.rooms(random, board, (2, 2, 3, 3, 4)), {})

    def altered(self, random: Random, state: State, cell: Cell) -> Draft | None:
        rooms = planting.moved(random, self.board, self.rooms, cell) or self.rooms
        if max(map(len, rooms)) > 5:
            return None
        old = {
            (*cells,): f"{number}{operation}" for number, operation, cells in self.cages if cell not in cells
        }
        return self._caged(random, self.board, state, rooms, old)

    @classmethod
    def _caged(
        cls, random: Random, board: Grid, square: Mapping[Cell, Any], rooms: list[list[Cell]], old: Any
    ) -> Draft:
        """A cage keeps the clue that `old` has for its cells."""
        clues = {}
        for room in map(sorted, rooms):
            digits = [square[cell] for cell in room]
            operations = {1: [""], 2: "+x--÷÷÷"}.get(len(room), "+x")
            operation = random.choice([each for each in operations if _result(each, digits)])
            clues[room[0]] = old.get(tuple(room), f"{_result(operation, digits)}{operation}")
        return cls.of(board, clues, rooms), square


def _result(operation: str, digits: list[int]) -> int | None:
    low, high = min(digits), max(digits)
    if operation == "÷":
        return None if high % low else high // low
    return high - low if operation == "-" else prod(digits) if operation == "x" else sum(digits)


def cnf(puzzle: Kenken, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each digit in each cell, and for each step of a cage's running total."""
    board, every = puzzle.board, range(1, puzzle.board.width + 1)
    digit = puzzle.digits(formula, dict.fromkeys(board.cells, every))
    clauses.each_once(formula, digit, [*board.rows, *board.columns])
    for number, operation, cells in puzzle.cages:
        clauses.automaton(formula, [digit[cell] for cell in cells], partial(_step, operation, number), number)
    return puzzle.decisions(digit)


def _step(operation: str, target: int, total: int | None, n: int) -> int | None:
    """The running total after the digit n, or None if that cannot lead to the target."""
    if total is None:
        return n
    if operation == "-":
        return abs(total - n)
    if operation == "÷":
        return target if total * target == n or n * target == total else None
    if operation == "x":
        return total * n if target % (total * n) == 0 and target else None
    return total + n if total + n <= target else None

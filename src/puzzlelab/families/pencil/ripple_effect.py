"""Fill each region with 1 to its size. Two equal numbers in a line have at least that many cells between."""

from collections.abc import Iterator, Mapping
from random import Random

from puzzlelab.modelling import STEPS, Cell, Decisions, Formula, Grid, cell_name
from puzzlelab.pencil import Draft, InnerBorders, Numbers, Regions, Solution, State, clauses, planting, urls


class RippleEffect(Numbers):
    link = urls.Link("ripple", urls.Borders(), urls.Cells(), urls.Refused("cells cut out of the board"))

    regions: Regions
    borders: InnerBorders = ()

    def largest(self, cell: Cell) -> int:
        return len(self.room_of[cell])

    def faults(self, state: State) -> Iterator[str]:
        yield from state.repeats(self.rooms, "region")
        for (r, c), number in state.items():
            for gap in range(1, (number or 0) + 1):
                for other in (r + gap, c), (r, c + gap):
                    if state[other] == number:
                        yield f"the {number} at {cell_name((r, c))} is too near that at {cell_name(other)}"

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft | None:
        """Lay down numbered regions. Where none fits, take up those nearby and go on."""
        numbers: dict[Cell, int] = {}
        room_of: dict[Cell, list[Cell]] = {}
        for _ in range(40 * len(board.cells)):
            if (start := next((cell for cell in board.cells if cell not in numbers), None)) is None:
                return cls.of(board, numbers, {tuple(room) for room in room_of.values()}), numbers
            for _ in range(8):
                room = planting.patch(random, board, start, random.randint(2, 6), numbers)
                if filling := _filling(numbers, planting.shuffled(random, room)):
                    numbers |= filling
                    room_of |= dict.fromkeys(room, room)
                    break
            else:
                for cell in room_of.get(random.choice(board.neighbours(start)), ()):
                    del numbers[cell], room_of[cell]
        return None


def _filling(numbers: Mapping[Cell, int], room: list[Cell]) -> dict[Cell, int] | None:
    filling: dict[Cell, int] = {}
    for number in range(len(room), 0, -1):
        reach = [(down * gap, across * gap) for down, across in STEPS for gap in range(1, number + 1)]
        clear = ((r, c) for r, c in room if all(numbers.get((r + y, c + x)) != number for y, x in reach))
        if (cell := next((cell for cell in clear if cell not in filling), None)) is None:
            return None
        filling[cell] = number
    return filling


def cnf(puzzle: RippleEffect, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each number in each cell."""
    board = puzzle.board
    digit = puzzle.digits(formula, {cell: range(1, len(room) + 1) for room in puzzle.rooms for cell in room})
    clauses.each_once(formula, digit, puzzle.rooms)
    for line in [*board.rows, *board.columns]:
        for at, cell in enumerate(line):
            for number, is_here in digit[cell].items():
                near = [digit[other] for other in line[at + 1 : at + 1 + number]]
                formula.clauses += [[-is_here, -other[number]] for other in near if number in other]
    return puzzle.decisions(digit)

"""Draw a single loop and shade the blank cells that it misses, which never touch. An arrow counts the shaded
cells that it points at.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from random import Random

from puzzlelab.modelling import STEPS, Cell, Decisions, Edge, Formula, Grid, cell_name, single_loop
from puzzlelab.pencil import Drawing, Loop, Solution, State, clauses, planting, urls

_ARROWS = dict(zip("^>v<", STEPS, strict=True))
_IN_A_URL = ("", "^", "v", "<", ">")


def _clue(code: str) -> str:
    if code == "+":
        return "?"
    code = code.removeprefix("-")
    return ("?" if code[1] == "." else str(int(code[1:], 16))) + _IN_A_URL[int(code[0]) % 5]


def _code(clue: str) -> str:
    number = clue.rstrip("^>v<")
    way = _IN_A_URL.index(clue[len(number) :])
    return f"{way}." if number == "?" else f"{way + 5 * (int(number) > 15)}{int(number):x}"


_CODE = urls.Spaced(r"\+|[0-4][0-9a-f.]|[5-9][0-9a-f]{2}|-[0-4][0-9a-f]{3}", _clue, _code, gap="a")


class Yajilin(Loop):
    link = urls.Link(
        "yajilin", urls.Cells(_CODE), variants={"b": "", "o": "shaded cells outside the loop only"}
    )
    marks = (r"[0-9]{1,3}[\^>v<]|\?[\^>v<]?", "a number and an arrow, such as 2> or 0v, or ? for a block")
    spellings = {"#": "?", "x": "?", "n": "^", "e": ">", "s": "v", "w": "<"}
    removal = (r"\d+", "?")
    keeps_clues = True
    small_sizes = range(3, 6)

    @cached_property
    def arrows(self) -> dict[Cell, tuple[int, list[Cell]]]:
        """Each arrow's number, and the blank cells that it points at."""
        arrows = {}
        for cell, clue in self.clues.items():
            if clue[0] != "?":
                ray = self.board.ray(cell, _ARROWS[clue[-1]])
                arrows[cell] = int(clue[:-1]), [seen for seen in ray if seen not in self.clues]
        return arrows

    def shading(self, state: State) -> State:
        visits = {cell: self.visits(state, cell) for cell in self.board.cells if cell not in self.clues}
        return State({cell: None if visit is None else 1 - visit for cell, visit in visits.items()})

    def faults(self, state: State) -> Iterator[str]:
        for cell in self.clues:
            if self.visits(state, cell):
                yield f"the loop passes through the clue at {cell_name(cell)}"
        yield from state.not_one_loop(self.board)
        shaded = self.shading(state)
        yield from shaded.touching(self.board, "shaded cells")
        for cell, (number, seen) in self.arrows.items():
            if number not in shaded.possible(seen):
                yield f"the {number} at {cell_name(cell)} points at another number of shaded cells"

    def drawing(self, state: State) -> Drawing:
        drawing = super().drawing(state)
        drawing.symbols = dict.fromkeys(self.shading(state).having(1) if state else (), "shade")
        return drawing

    @classmethod
    def around(cls, random: Random, board: Grid, loop: Mapping[Edge, int], old: Loop | None) -> "Yajilin":
        """Shade what can be shaded of the cells off the loop. The rest get arrows."""
        passed, clued = {cell for edge in loop for cell in edge}, old.clues if old else {}
        off = [cell for cell in planting.shuffled(random, board.cells) if cell not in passed]
        shaded: set[Cell] = set()
        for cell in sorted(off, key=clued.__contains__):
            if shaded.isdisjoint(board.neighbours(cell)) and (cell not in clued or random.random() < 0.02):
                shaded.add(cell)
        clues = {}
        for cell in (cell for cell in off if cell not in shaded):
            arrow = random.choice([arrow for arrow, step in _ARROWS.items() if board.ray(cell, step)])
            arrow = clued[cell][-1] if cell in clued and random.random() < 0.9 else arrow
            clues[cell] = f"{len(shaded.intersection(board.ray(cell, _ARROWS[arrow])))}{arrow}"
        return cls.of(board, clues)


def cnf(puzzle: Yajilin, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each edge between two cells, and one for each blank cell."""
    board, line = puzzle.board, puzzle.variables(formula)
    shaded = {
        cell: formula.var(f"{cell_name(cell)} shaded") for cell in board.cells if cell not in puzzle.clues
    }
    single_loop(formula, line, visited=clauses.negated(shaded) | dict.fromkeys(puzzle.clues, False))
    clauses.never_all(formula, shaded, board.edges_within(shaded))
    for number, seen in puzzle.arrows.values():
        clauses.count(formula, [shaded[cell] for cell in seen], number)
    clauses.two_sides(formula, line, board)
    return puzzle.decisions(line)

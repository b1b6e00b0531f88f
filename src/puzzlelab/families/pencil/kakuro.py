"""Fill the white cells with 1 to 9, so that each run makes the sum before it, with no digit twice."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import combinations
from random import Random
from typing import Any

from puzzlelab.modelling import STEPS, Cell, Decisions, Formula, Grid, cell_name
from puzzlelab.pencil import Draft, Drawing, Numbers, Solution, State, clauses, planting, urls

_WEIGHTS = (30, 15, 4, 1, 1, 1, 4, 15, 30)
"""For a new puzzle: very low and very high digits make sums that few sets of digits have."""
_SUMS = "0123456789abcdefghijABCDEFGHIJKLMNOPQRSTUVWXYZ"


def _sum_of(code: str) -> str:
    return "" if code in "-0" else str(_SUMS.index(code))


def _clue(code: str) -> str:
    return "#" if code == "." else f"{_sum_of(code[0])}\\{_sum_of(code[1])}"


def _code(clue: str) -> str:
    return "." if clue == "#" else "".join(_SUMS[int(total)] if total else "-" for total in clue.split("\\"))


class _Sums(urls.Part):
    """The URL leaves out the first row and column, and ends with the sums there."""

    code = urls.Spaced(r"\.|[-0-9a-jA-Z]{2}", _clue, _code, gap="k")

    def read(self, reader: urls.Reader, board: Grid, keys: dict[str, Any]) -> None:
        inner = dict(zip(board.cells, self.code.read(reader, len(board.cells)), strict=True))
        top, left = (
            [_sum_of(reader.take("[-0-9a-jA-Z]")) if inner[cell] == "." else "" for cell in line]
            for line in (board.rows[0], board.columns[0])
        )
        rows = ([f"\\{total}", *map(inner.get, row)] for total, row in zip(left, board.rows, strict=True))
        keys["grid"] = [["#", *(f"{total}\\" for total in top)], *rows]

    def write(self, puzzle: "Kakuro") -> str:
        grid = puzzle.grid
        top = [
            _code(clue).replace(".", "-")[0] for clue, below in zip(*grid[:2], strict=True) if below == "."
        ]
        left = [_code(row[0]).replace(".", "-")[-1] for row in grid if row[1] == "."]
        return self.code.write([token for row in grid[1:] for token in row[1:]]) + "".join(top + left)


class Kakuro(Numbers):
    link = urls.Link("kakuro", _Sums())
    marks = (
        r"#|([1-3]?[1-9]|[1-4]0|4[1-5])?\\([1-3]?[1-9]|[1-4]0|4[1-5])?",
        "# for a block, or sums up to 45 down and across, as in 16\\7, 16\\ or \\7",
    )
    spellings = {"x": "#"}
    removal = (r"\d+", "")
    keeps_clues = True
    small_sizes = range(2, 4)

    @classmethod
    def standard(cls, token: str) -> str:
        return "#" if token == "\\" else super().standard(token)

    def flaws(self) -> Iterator[str]:
        yield from super().flaws()
        if not self.board.squares or not self.clues.keys() >= {*self.board.rows[0], *self.board.columns[0]}:
            yield "the first row and column hold the sums, so they are all blocks, and others follow"
        for (r, c), clue in self.clues.items():
            for total, cell in zip(clue.partition("\\")[::2], ((r + 1, c), (r, c + 1)), strict=True):
                if total.isdigit() and (cell in self.clues or cell not in self.board):
                    yield f"the sum {total} at {cell_name((r, c))} has no cells after it"

    @cached_property
    def runs(self) -> list[tuple[str, int | None, list[Cell]]]:
        """Each run's name, its sum if that is given, and its cells."""
        runs = []
        for block, clue in self.clues.items():
            down, _, across = clue.partition("\\")
            for way, total, step in ("down", down, (1, 0)), ("across", across, (0, 1)):
                if cells := self.board.ray(block, step, self.clues):
                    name = f"{way} from {cell_name(block)}"
                    runs.append((name, int(total) if total.isdigit() else None, cells))
        return runs

    def options(self, place: Cell) -> Sequence[int]:
        return (0,) if place in self.clues else range(1, 10)

    def faults(self, state: State) -> Iterator[str]:
        for name, total, cells in self.runs:
            yield from state.repeats([cells], "run")
            digits = [state[cell] for cell in cells]
            if total and not 0 <= total - sum(digit or 1 for digit in digits) <= 8 * digits.count(None):
                yield f"the run {name} does not make {total}"

    def clue_name(self, cell: Cell, clue: re.Match[str]) -> str:
        return f"the {clue[0]} {'across' if clue.start() else 'down'} from {cell_name(cell)}"

    def drawing(self, state: State) -> Drawing:
        drawing = super().drawing(state)
        drawing.symbols = dict.fromkeys(self.clues, "block")
        drawing.clues = {cell: clue for cell, clue in self.clues.items() if clue != "#"}
        return drawing

    def to_link(self) -> str:
        return self.link.write(self, Grid(self.board.height - 1, self.board.width - 1))

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft | None:
        """As in the URL, the size leaves out the first row and column. Runs have two to four cells."""
        board = board.corners
        blocks = {*board.rows[0], *board.columns[0]}
        while runs := [run for run in board.runs(blocks) if not 1 < len(run) < 5]:
            run = min(planting.shuffled(random, runs), key=len)
            blocks.add(min(planting.shuffled(random, run), key=partial(_stranded, board, blocks)))
        digits: dict[Cell, int] = {}
        for cell in (cell for cell in board.cells if cell not in blocks):
            seen = {digits.get(other) for step in STEPS for other in board.ray(cell, step, blocks)}
            weights = [weight * (digit not in seen) for digit, weight in enumerate(_WEIGHTS, 1)]
            digits[cell] = random.choices(range(1, 10), weights)[0]
        is_full_enough = 2 * len(digits) >= (board.height - 1) * (board.width - 1)
        return cls._summed(board, digits) if is_full_enough else None

    def altered(self, random: Random, state: State, cell: Cell) -> Draft | None:
        digits = {place: digit for place, digit in state.items() if digit}
        if random.random() < 0.02 and not _stranded(self.board, self.clues, cell):
            return self._summed(self.board, {place: digits[place] for place in digits if place != cell})
        new = random.choices(range(1, 10), _WEIGHTS)[0]
        return self._summed(self.board, digits | {cell: new}) if cell in digits else None

    @classmethod
    def _summed(cls, board: Grid, digits: dict[Cell, int]) -> Draft:
        blocks = {cell for cell in board.cells if cell not in digits}
        clues = {}
        for block in blocks:
            down, across = (board.ray(block, step, blocks) for step in ((1, 0), (0, 1)))
            clues[block] = "\\".join(str(sum(digits[cell] for cell in run) or "") for run in (down, across))
        return cls.of(board, clues), digits


def _stranded(board: Grid, blocks: Collection[Cell], cell: Cell) -> int:
    """How many runs of one cell a block here would leave."""
    return sum(len(board.ray(cell, step, blocks)) == 1 for step in STEPS)


@cache
def _sets(size: int, total: int | None) -> list[tuple[int, ...]]:
    return [digits for digits in combinations(range(1, 10), size) if total in (None, sum(digits))]


def cnf(puzzle: Kakuro, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each digit in each cell, and one for each set of digits that makes a run's sum."""
    candidates = {cell: set(range(1, 10)) for cell in puzzle.board.cells if cell not in puzzle.clues}
    for _, total, cells in puzzle.runs:
        usable = set().union(*_sets(len(cells), total))
        for cell in cells:
            candidates[cell] &= usable
    digit = puzzle.digits(formula, {cell: sorted(digits) for cell, digits in candidates.items()})
    for _, total, cells in puzzle.runs:
        # The run has each digit at most once, and the digits that it has are one of the sets.
        has = {}
        for n in sorted(set().union(*map(digit.__getitem__, cells))):
            places = [digit[cell][n] for cell in cells if n in digit[cell]]
            formula.at_most_one(places)
            has[n] = formula.any_of(places)
        if total is not None:
            sets = [digits for digits in _sets(len(cells), total) if has.keys() >= set(digits)]
            clauses.one_of(formula, list(has.values()), [[n in digits for n in has] for digits in sets])
    return puzzle.decisions(digit)

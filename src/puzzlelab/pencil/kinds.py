"""The kinds of genre, by what a solver writes on the board: shade or objects, numbers, or lines."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, pairwise
from random import Random
from typing import Any, ClassVar

from puzzlelab.core.formula import Formula
from puzzlelab.core.grid import Cell, Edge, Grid, cell_name
from puzzlelab.core.model import Decisions
from puzzlelab.errors import BrokenRule, Unsupported
from puzzlelab.pencil import planting
from puzzlelab.pencil.drawing import Drawing
from puzzlelab.pencil.genre import Draft, Genre, Solution
from puzzlelab.pencil.state import State


class Shading(Genre):
    """Each cell is 1 or 0: shaded or not, or with an object or without."""

    symbol: ClassVar[str] = "shade"
    """How a cell of the value 1 is drawn and named: one of `drawing.SYMBOLS`."""

    @property
    def layout(self) -> Sequence[Sequence[Cell]]:
        return self.board.rows

    def alphabet(self, place: Cell) -> str:
        return ".#"

    def variable_name(self, place: Cell) -> str:
        return (
            f"{cell_name(place)} shaded" if self.symbol == "shade" else f"{self.symbol} at {cell_name(place)}"
        )

    def shown(self) -> Mapping[Cell, int]:
        """As a rule, a cell with a clue of its own is unshaded."""
        return {} if self.has_room_clues else dict.fromkeys(self.clues, 0)

    def drawing(self, state: State) -> Drawing:
        drawing = super().drawing(state)
        drawing.symbols |= dict.fromkeys(state.having(1), self.symbol)
        return drawing


class Numbers(Genre):
    """Each cell gets a number. By default a clue that is a plain number gives the cell's own."""

    spellings = {"0": ".", "?": "."}
    small_sizes = range(2, 5)

    @property
    def layout(self) -> Sequence[Sequence[Cell]]:
        return self.board.rows

    @cached_property
    def givens(self) -> Mapping[Cell, int]:
        return self.numbers

    def shown(self) -> Mapping[Cell, int]:
        return self.givens

    def largest(self, cell: Cell) -> int:
        return self.board.width

    def options(self, place: Cell) -> Sequence[int]:
        every = range(1, self.largest(place) + 1)
        return every if (given := self.givens.get(place)) is None else [given] if given in every else []

    def alphabet(self, place: Cell) -> str:
        return ""

    def variable_name(self, place: tuple[Cell, int]) -> str:
        return f"{place[1]} in {cell_name(place[0])}"

    def digits(
        self, formula: Formula, candidates: Mapping[Cell, Iterable[int]]
    ) -> dict[Cell, dict[int, int]]:
        """For each cell, a Boolean for each of its candidates that fits the givens. Exactly one is true."""
        digits = {}
        for cell, numbers in candidates.items():
            given = self.givens.get(cell)
            digits[cell] = {
                n: formula.var(self.variable_name((cell, n))) for n in numbers if given in (None, n)
            }
            formula.exactly_one(digits[cell].values())
        return digits

    def decisions(self, variables: Mapping[Cell, Mapping[int, int]]) -> Decisions[Solution]:
        meanings = [(cell, number) for cell, numbers in variables.items() for number in numbers]

        def decode(values: Sequence[int]) -> Solution:
            chosen = dict(compress(meanings, values))
            return tuple(chosen.get(cell, 0) for cell in self.places)

        return Decisions([variables[cell][number] for cell, number in meanings], decode)

    def named_values(self, state: State) -> Iterator[tuple[str, int]]:
        for cell, value in state.items():
            if value is not None and value not in self.options(cell):
                raise BrokenRule(f"{cell_name(cell)} cannot be {value}")
            for number in self.options(cell) if value else ():
                yield self.variable_name((cell, number)), int(number == value)

    def drawing(self, state: State) -> Drawing:
        drawing = super().drawing(state)
        drawing.answers = {cell: str(n) for cell, n in state.items() if n and cell not in self.givens}
        return drawing


class Lines(Genre):
    """Each edge between two points has a line or not. The text has a row for each row of edges."""

    small_sizes = range(2, 5)

    @property
    def points(self) -> Grid:
        """By default lines join the middles of cells."""
        return self.board

    @cached_property
    def layout(self) -> Sequence[Sequence[Edge]]:
        rows: list[list[Edge]] = []
        for row, below in pairwise([*self.points.rows, []]):
            rows += [list(pairwise(row)), list(zip(row, below, strict=False))]
        return [row for row in rows if row]

    def alphabet(self, place: Edge) -> str:
        return ".-" if place[0][0] == place[1][0] else ".|"

    def name_of(self, place: Edge) -> str:
        return f"{cell_name(place[0])}-{cell_name(place[1])}"

    def variable_name(self, place: Any) -> str:
        return f"line {self.name_of(place)}"

    def drawing(self, state: State) -> Drawing:
        drawing = super().drawing(state)
        drawing.grid_lines = "dashed"
        drawing.lines = {edge: value for edge, value in state.items() if value}
        return drawing


class Loop(Lines):
    """The lines form a single loop."""

    def visits(self, state: State, point: Cell) -> int | None:
        """Whether the loop passes this point, or None if that is still open."""
        possible = state.possible(self.points.edges_at(point))
        return 1 if 0 not in possible else 0 if 2 not in possible else None

    @classmethod
    def around(cls, random: Random, board: Grid, loop: Mapping[Edge, int], old: "Loop | None") -> "Loop":
        """The puzzle with every clue that this loop gives, as like `old` as it can be, for `planted`."""
        raise Unsupported(f"to make {cls.family} puzzles, the class needs a classmethod planted or around")

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft | None:
        loop = planting.loop(random, board)
        return cls.around(random, board, loop, None), loop

    def altered(self, random: Random, state: State, cell: Cell) -> Draft | None:
        loop = planting.rerouted(random, self.board, state, cell)
        return self.around(random, self.board, loop, self), loop

"""Switch every light off. Pressing one toggles it and the lights above, below and beside it.

The order of presses makes no difference, and two of one light cancel. So a solution is a set of lights,
written as their numbers, rising, from 0 in reading order.

    puzzlelab count lights-out size=5 shortest=true
    puzzlelab solve lights-out board=.#./###/.#.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from random import Random
from typing import TYPE_CHECKING, Self

from pydantic import Field, field_validator, model_validator

from puzzlelab import Board, BrokenRule, Goal, Puzzle
from puzzlelab.modelling import Decisions, Formula, Grid, cell_name

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

LINEAR_RELAXATION = False  # CP-SAT's LP would give no useful bound here

Presses = tuple[int, ...]


class LightsOut(Puzzle[Presses]):
    size: int | None = Field(
        default=None, ge=1, le=60, description="The side of a square board that is all lit."
    )
    board: str | None = Field(
        default=None, max_length=4000, description="Or a drawing: # lit, . dark, / between rows."
    )
    shortest: bool = Field(default=False, description="true: only solutions with the fewest presses count.")

    @field_validator("board")
    @classmethod
    def _tidy(cls, text: str | None) -> str | None:
        if text is None:
            return None
        lines = filter(str.strip, re.split(r" / |[/\n]", text))
        if len({re.sub(r"\S", "#", line.rstrip()) for line in lines}) > 1 and re.search(r"[ \t]", text):
            raise ValueError("the rows do not line up, and a space holds no place; write . for a dark light")
        rows = re.split(r"\s*[/\n]\s*", text.strip().translate(str.maketrans("1*xX0", "####.", " \t")))
        if len(set(map(len, rows))) > 1 or not all(re.fullmatch("[#.]+", row) for row in rows):
            raise ValueError("draw rows of one length in # (lit) and . (dark), such as .#./###/.#.")
        return "/".join(rows)

    @model_validator(mode="after")
    def _has_one_board(self) -> Self:
        if self.size is None and self.board is None:
            raise ValueError("give the key size, or a drawing as board")
        if self.size and not len(self.rows) == self.width == self.size:
            raise ValueError(f"the board is not {self.size} by {self.size}, as size says")
        return self

    @property
    def rows(self) -> list[str]:
        return self.board.split("/") if self.board else ["#" * (self.size or 0)] * (self.size or 0)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def lit(self) -> list[bool]:
        return [light == "#" for row in self.rows for light in row]

    @property
    def goal(self) -> Goal | None:
        return Goal("presses") if self.shortest else None

    def score(self, presses: Presses) -> int:
        return len(presses)

    def check(self, presses: Presses) -> None:
        lit, width = self.lit, self.width
        if list(presses) != sorted(set(presses) & set(range(len(lit)))):
            raise BrokenRule(f"the presses are not different lights from 0 to {len(lit) - 1}, rising")
        pressed = {divmod(press, width) for press in presses}
        for light, was_lit in enumerate(lit):
            r, c = divmod(light, width)
            if (was_lit + len(pressed & {(r, c), (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)})) % 2:
                raise BrokenRule(f"light {light} is on at the end")

    def parse_solution(self, text: str) -> Presses | None:
        """Presses may come in any order."""
        is_a_list = re.fullmatch(r"\[[\d,\s]*\]|\([\d,\s]*\)|\d[\d,\s]*", text.strip())
        return tuple(sorted(map(int, re.findall(r"\d{1,9}", text)))) if is_a_list else None

    def symmetries(self) -> list[Callable[[Presses], Presses]]:
        """The rotations and reflections that leave the lights as they are."""
        lit, width = self.lit, self.width
        grid = [list(range(start, start + width)) for start in range(0, len(lit), width)]
        turns = [grid, [list(column) for column in zip(*grid, strict=True)]][: 1 + (len(grid) == width)]
        images = [
            [light for row in rows[::down] for light in row[::across]]
            for rows, down, across in product(turns, (1, -1), (1, -1))
        ]

        def moving(image: list[int]) -> Callable[[Presses], Presses]:
            return lambda presses: tuple(sorted(image[light] for light in presses))

        return [moving(image) for image in images if [lit[light] for light in image] == lit]

    def draw(self, presses: Presses) -> Board:
        """The board as it starts, with the dark lights shaded and a ring on each one to press."""
        width, pressed = self.width, set(presses)
        marks = [
            ["O" if r * width + c in pressed else "" for c in range(width)] for r in range(len(self.rows))
        ]
        return Board(marks, shaded=[divmod(light, width) for light, on in enumerate(self.lit) if not on])

    def draw_unsolved(self) -> Board:
        return self.draw(())


def search(puzzle: LightsOut) -> Iterator[Presses]:
    """Gaussian elimination: the lights are equations modulo 2, and each free press doubles the solutions."""
    width, size = puzzle.width, len(puzzle.lit)
    # An effect is the lights that some presses toggle, as bits. Each is filed under its highest light.
    effects: dict[int, tuple[int, int]] = {}

    def reduced(lights: int, presses: int) -> tuple[int, int]:
        while known := effects.get(lights.bit_length()):
            lights, presses = lights ^ known[0], presses ^ known[1]
        return lights, presses

    quiet = []  # sets of presses that change nothing
    for press in range(size):
        near = [press, press - width, press + width]
        near += [press + step for step in (-1, 1) if 0 <= press % width + step < width]
        lights, presses = reduced(sum(1 << light for light in near if 0 <= light < size), 1 << press)
        if lights:
            effects[lights.bit_length()] = lights, presses
        else:
            quiet.append(presses)

    left_on, presses = reduced(sum(on << light for light, on in enumerate(puzzle.lit)), 0)
    for number in range(0 if left_on else 1 << len(quiet)):
        if number:  # a Gray code: each solution is the last one and one quiet set
            presses ^= quiet[(number & -number).bit_length() - 1]
        yield tuple(press for press in range(size) if presses >> press & 1)


def search_chase(puzzle: LightsOut) -> Iterator[Presses]:
    """Try every top row of presses. Each light that stays on can then only be put out from below."""
    width, whole = puzzle.width, (1 << puzzle.width) - 1
    lit = [sum(1 << c for c, light in enumerate(row) if light == "#") for row in puzzle.rows]
    for top in range(1 << width):
        pressed = [0, top]
        for lights in lit:
            above, here = pressed[-2:]
            pressed.append((lights ^ above ^ here ^ here << 1 ^ here >> 1) & whole)
        if pressed.pop() == 0:
            yield tuple(
                r * width + c for r, row in enumerate(pressed[1:]) for c in range(width) if row >> c & 1
            )


def cpsat(puzzle: LightsOut, model: "CpModel") -> Decisions[Presses]:
    """A Boolean for each press. A light is toggled an odd number of times just if it is lit."""
    pressed = [model.new_bool_var(name) for name in _names(puzzle)]
    for light, (on, around) in enumerate(zip(puzzle.lit, _neighbourhoods(puzzle), strict=True)):
        model.add(
            sum(pressed[press] for press in around) == on + 2 * model.new_int_var(0, 2, f"pairs{light}")
        )
    if puzzle.shortest:
        model.minimize(sum(pressed))
    return Decisions(pressed, _decode)


def cnf(puzzle: LightsOut, formula: Formula) -> Decisions[Presses]:
    """A Boolean for each press, and a clause against each way of leaving a light on."""
    pressed = [formula.var(name) for name in _names(puzzle)]
    for on, around in zip(puzzle.lit, _neighbourhoods(puzzle), strict=True):
        for way in product((False, True), repeat=len(around)):
            if (on + sum(way)) % 2:
                formula.add(
                    -pressed[p] if is_pressed else pressed[p]
                    for p, is_pressed in zip(around, way, strict=True)
                )
    return Decisions(pressed, _decode, require_score=lambda most: formula.at_most(pressed, most))


def _neighbourhoods(puzzle: LightsOut) -> list[list[int]]:
    """For each light, the presses that toggle it."""
    board = Grid(len(puzzle.rows), puzzle.width)
    return [[r * board.width + c for r, c in sorted([cell, *board.neighbours(cell)])] for cell in board.cells]


def _names(puzzle: LightsOut) -> list[str]:
    return [f"press {cell_name(cell)}" for cell in Grid(len(puzzle.rows), puzzle.width).cells]


def _decode(values: Sequence[int]) -> Presses:
    return tuple(press for press, value in enumerate(values) if value)


def cases(random: Random) -> Iterator[LightsOut]:
    yield from (LightsOut(size=size) for size in range(1, 6))
    while True:
        width = random.randint(1, 5)
        rows = ["".join(random.choices("#.", k=width)) for _ in range(random.randint(1, 5))]
        yield LightsOut(board="/".join(rows), shortest=random.random() < 0.5)


def hard_cases(random: Random, prints: str) -> Iterator[LightsOut]:
    return (LightsOut(size=size) for size in (6, 7, 9, 11, 12, 17))

"""Fill 9x9 sudokus that overlap, such as the five of a samurai, so that they agree where they meet.

A solution is the digit of every cell, row by row, on one line.

    puzzlelab solve samurai.txt -o samurai.svg
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import product
from random import Random
from typing import TYPE_CHECKING, Any

from pydantic import Field, model_validator

from puzzlelab.core.entries import Entry
from puzzlelab.core.family import Candidate, Family
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question
from puzzlelab.errors import BrokenRule, PuzzleError, excerpt
from puzzlelab.families.sudoku.files import overlapping
from puzzlelab.families.sudoku.files.overlapping import SAMURAI, Clues, Place, cells_of
from puzzlelab.families.sudoku.files.variants import named_in
from puzzlelab.io.picture import BLUE, INK, Picture
from puzzlelab.io.source import Source
from puzzlelab.modelling import Decisions, Formula

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

Digits = tuple[int, ...]


class Samurai(Puzzle[Digits]):
    expects_unique = True

    grid: str = Field(
        description="The rows, with / between them, . for a blank and - where there is no cell."
    )
    corners: str = Field(
        default="", description="Each grid's first cell, as in r1c1,r7c7, if the shape does not show them."
    )

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, keys: dict[str, Any]) -> dict[str, Any]:
        grid, corners = (keys.get(key, "") for key in ("grid", "corners"))
        grid = "\n".join(map(str, grid)) if isinstance(grid, list | tuple) else grid
        corners = ",".join(map(str, corners)) if isinstance(corners, list | tuple) else corners
        if "grid" not in keys or not (isinstance(grid, str) and isinstance(corners, str)):
            return keys
        rows, remarks = overlapping.rows_and_remarks(grid.replace("/", "\n"))
        if remarks:
            raise PuzzleError(f"grid: {excerpt(remarks[0])} is not a row of cells")
        clues = overlapping.clues_in(rows, may_be_samurai=not corners)
        _require_joined(_corners(clues, corners))
        return {**keys, "grid": _text(clues), "corners": corners}

    @cached_property
    def clues(self) -> Clues:
        """Every cell in reading order, with 0 for a blank."""
        rows = enumerate(self.grid.split("/"))
        return {(y, x): int(it.replace(".", "0")) for y, row in rows for x, it in enumerate(row) if it != "-"}

    @cached_property
    def grids(self) -> list[Place]:
        return _corners(self.clues, self.corners)

    def check(self, solution: Digits) -> None:
        if len(solution) != len(self.clues):
            raise BrokenRule(f"it has {len(solution)} digits, not {len(self.clues)}")
        digit = dict(zip(self.clues, solution, strict=True))
        for place, clue in self.clues.items():
            if clue not in (0, digit[place]):
                raise BrokenRule(f"{_name(place)} holds {digit[place]}, but its clue is {clue}")
        for (top, left), i in product(self.grids, range(9)):
            houses = {
                "row": [digit[top + i, left + j] for j in range(9)],
                "column": [digit[top + j, left + i] for j in range(9)],
                "box": [digit[top + i // 3 * 3 + j // 3, left + i % 3 * 3 + j % 3] for j in range(9)],
            }
            for kind, house in houses.items():
                if lacking := set(range(1, 10)).difference(house):
                    grid = _name((top, left))
                    raise BrokenRule(f"{kind} {i + 1} of the grid at {grid} has no {min(lacking)}")

    def format_solution(self, solution: Digits) -> str:
        return "".join(map(str, solution))

    def parse_solution(self, text: str) -> Digits | None:
        digits = re.sub(r"[-\s/,|]", "", text)
        return tuple(map(int, digits)) if re.fullmatch("[0-9]{22,}", digits) else None

    def remainder(self, solution: Digits, share: float, random: Random) -> "Samurai":
        cells = zip(self.clues.items(), solution, strict=True)
        kept = {place: digit if clue or random.random() >= share else 0 for (place, clue), digit in cells}
        return self.with_keys(grid=_text(kept))

    def clue_list(self) -> dict[str, Place]:
        return {f"the {clue} at {_name(place)}": place for place, clue in self.clues.items() if clue}

    def with_clues(self, names: Collection[str]) -> "Samurai":
        kept = set(map(self.clue_list().get, names))
        return self.with_keys(grid=_text({at: clue * (at in kept) for at, clue in self.clues.items()}))

    def given_values(self) -> dict[str, int]:
        givens = product(self.clue_list().values(), range(1, 10))
        return {f"{_name(place)}={digit}": int(digit == self.clues[place]) for place, digit in givens}

    def draw(self, solution: Digits) -> str:
        rows = _text(self.clues | dict(zip(self.clues, solution, strict=False))).replace("-", " ").split("/")
        lines = ["  ".join(map(" ".join, re.findall("...", row))).rstrip() for row in rows]
        return "\n\n".join("\n".join(lines[top : top + 3]) for top in range(0, len(lines), 3))

    def draw_unsolved(self) -> str:
        return self.draw(())


def _name(place: Place) -> str:
    return f"r{place[0] + 1}c{place[1] + 1}"


def _text(clues: Clues) -> str:
    height, width = (max(axis) + 1 for axis in zip(*clues, strict=True))
    rows = ("".join(str(clues.get((y, x), "-") or ".") for x in range(width)) for y in range(height))
    return "/".join(rows)


def _corners(clues: Clues, stated: str) -> list[Place]:
    needed, doubtful = overlapping.grids_among(clues)
    known = {_name(corner): corner for corner in sorted(needed + doubtful)}
    if not (names := stated.lower().replace(",", " ").split()):
        if doubtful:
            raise PuzzleError(
                f"the shape does not show whether the square at {_name(doubtful[0])} is a grid; list the"
                f" grids' first cells, choosing from corners={','.join(known)}"
            )
        return needed
    if strangers := [name for name in names if name not in known]:
        raise PuzzleError(f"corners: no grid starts at {excerpt(strangers[0])}; some of {','.join(known)} do")
    corners = sorted({known[name] for name in names})
    if loose := clues.keys() - {cell for corner in corners for cell in cells_of(corner)}:
        raise PuzzleError(f"corners: {_name(min(loose))} is in none of these grids")
    return corners


def _require_joined(corners: list[Place]) -> None:
    """Two puzzles in one file would be answered as one, with the product of their counts."""
    joined, apart = corners[:1], corners[1:]
    for top, left in joined:
        joined += [(y, x) for y, x in apart if abs(y - top) < 9 and abs(x - left) < 9]
        apart = [corner for corner in apart if corner not in joined]
    if apart:
        grids = f"the grids at {_name(joined[0])} and {_name(apart[0])}"
        raise PuzzleError(f"no overlaps join {grids}; give each puzzle a file of its own")


class SamuraiFamily(Family[Samurai, Digits]):
    def portfolio(self, puzzle: Samurai, question: Question) -> list[Candidate]:
        return [Candidate(engine="sat"), Candidate(engine="propagate")]

    def read(self, source: Source, keys: Mapping[str, Any]) -> Iterator[Entry]:
        rows, remarks = overlapping.rows_and_remarks(source.text())
        titles = (re.sub("(?i)samurai|twin|butterfly", "sudoku", remark) for remark in remarks)
        signs = (sign for title in titles for sign in named_in(title))
        unread = tuple(replace(sign, cause=sign.cause.partition(";")[0]) for sign in signs)  # no key helps
        try:
            yield Entry(source.name, Samurai(**{"grid": rows, **keys}), unread=unread)
        except PuzzleError as error:
            yield Entry(source.name, error)

    def sizes(self, puzzle: Samurai) -> Mapping[str, int]:
        return {"grids": len(puzzle.grids), "clues": sum(map(bool, puzzle.clues.values()))}

    def table(self, puzzle: Samurai, solution: Digits) -> list[list[int | str]]:
        rows = _text(dict(zip(puzzle.clues, solution, strict=True))).split("/")
        return [[int(mark) if mark != "-" else "" for mark in row] for row in rows]

    def picture(self, puzzle: Samurai, solution: Digits) -> Picture:
        side, margin = 30, 8
        height, width = (side * (max(axis) + 1) + 2 * margin for axis in zip(*puzzle.clues, strict=True))
        picture = Picture(width, height)
        boxes = [(y, x) for y, x in puzzle.clues if y % 3 == x % 3 == 0]
        for corners, span, pen in (puzzle.clues, 1, 0.4), (boxes, 3, 1.2), (puzzle.grids, 9, 2.6):
            for y, x in corners:
                at = {"x": margin + side * x, "y": margin + side * y}
                size, fill = side * span, "white" if span == 1 else "none"
                picture.add(
                    "rect", "", **at, width=size, height=size, fill=fill, stroke=INK, stroke_width=pen
                )
        for (y, x), digit in (puzzle.clues | dict(zip(puzzle.clues, solution, strict=False))).items():
            if digit:
                middle = margin + side * (x + 0.5), margin + side * (y + 0.5)
                picture.label(str(digit), *middle, 18, fill=INK if puzzle.clues[y, x] else BLUE)
        return picture

    def picture_unsolved(self, puzzle: Samurai) -> Picture:
        return self.picture(puzzle, ())


def search_plain(puzzle: Samurai) -> Iterator[Digits]:
    """Plain Python: try each digit in the blank that has the fewest, unless a digit has only one place."""
    houses: set[frozenset[Place]] = set()
    for cells in map(cells_of, puzzle.grids):
        for y, x in cells:
            houses.add(frozenset(cell for cell in cells if cell[0] == y))
            houses.add(frozenset(cell for cell in cells if cell[1] == x))
            houses.add(frozenset(cells_of((y - y % 3, x - x % 3), 3)))
    ordered = sorted(map(sorted, houses))
    peers = {
        cell: {it for house in houses if cell in house for it in house} - {cell} for cell in puzzle.clues
    }

    def choices(blanks: dict[Place, str]) -> list[tuple[Place, str]]:
        cell = min(blanks, key=lambda cell: len(blanks[cell]))
        for house in ordered if len(blanks[cell]) > 1 else ():
            offered = "".join(blanks.get(each, "") for each in house)
            if lone := next((digit for digit in offered if offered.count(digit) == 1), None):
                return [(each, lone) for each in house if lone in blanks.get(each, "")]
        return [(cell, digit) for digit in blanks[cell]]

    # The candidates of the cells that are not yet filled, and the digits of those that are.
    start = {cell: str(clue or 123456789) for cell, clue in puzzle.clues.items()}
    stack: list[tuple[dict[Place, str], dict[Place, int]]] = [(start, {})]
    while stack:
        blanks, filled = stack.pop()
        if not blanks:
            yield tuple(filled[cell] for cell in puzzle.clues)
            continue
        for cell, digit in choices(blanks):
            left = blanks | {peer: blanks[peer].replace(digit, "") for peer in peers[cell] if peer in blanks}
            del left[cell]
            stack.append((left, filled | {cell: int(digit)}))


def _houses(puzzle: Samurai) -> list[tuple[Place, ...]]:
    """For the models. A box that two grids share is listed once."""
    houses = []
    for cells in map(cells_of, puzzle.grids):
        houses += [cells[9 * row : 9 * row + 9] for row in range(9)]
        houses += [cells[column::9] for column in range(9)]
        houses += [cells_of((y, x), 3) for y, x in cells if y % 3 == x % 3 == 0]
    return list(dict.fromkeys(map(tuple, houses)))


def cpsat(puzzle: Samurai, model: "CpModel") -> Decisions[Digits]:
    """An integer for each cell, and an all-different constraint for each row, column and box."""
    digit = {
        cell: model.new_int_var(clue or 1, clue or 9, _name(cell)) for cell, clue in puzzle.clues.items()
    }
    for house in _houses(puzzle):
        model.add_all_different(digit[cell] for cell in house)
    return Decisions(list(digit.values()), tuple)


def cnf(puzzle: Samurai, formula: Formula) -> Decisions[Digits]:
    """A Boolean for each cell and digit. A cell has one digit, and a digit has one place in each house."""
    holds = {cell: [formula.var(f"{_name(cell)}={d}") for d in range(1, 10)] for cell in puzzle.clues}
    for cell, clue in puzzle.clues.items():
        formula.exactly_one(holds[cell])
        if clue:
            formula.add([holds[cell][clue - 1]])
    for house, index in product(_houses(puzzle), range(9)):
        formula.exactly_one([holds[cell][index] for cell in house])
    booleans = [boolean for digits in holds.values() for boolean in digits]
    return Decisions(booleans, lambda values: tuple(at % 9 + 1 for at, is_set in enumerate(values) if is_set))


_LAYOUTS = (((0, 0), (6, 6)), ((0, 0), (3, 3)), ((0, 6), (6, 0), (12, 6)), SAMURAI)


def cases(random: Random) -> Iterator[Samurai]:
    """Two to five grids. Some have a wrong clue, and so often no solution."""
    while True:
        yield _planted(
            random, random.choice(_LAYOUTS), random.uniform(0.1, 0.5), is_spoilt=random.random() < 0.2
        )


def hard_cases(random: Random, prints: str) -> dict[str, Iterator[Samurai]]:
    shares = (0.6, 0.7, 0.8) if prints == "one" else (0.45, 0.5, 0.55)
    return {"few clues": (_planted(random, SAMURAI, share, is_spoilt=False) for share in shares)}


def _planted(random: Random, corners: tuple[Place, ...], blank_share: float, *, is_spoilt: bool) -> Samurai:
    """The pattern is a sudoku in every square of nine boxes, however the lines within a box are ordered."""
    digits = random.sample(range(1, 10), 9)
    rows, columns = ([3 * box + i for box in range(7) for i in random.sample(range(3), 3)] for _ in range(2))
    clues = {
        (y, x): digits[(3 * rows[y] + y // 3 + columns[x]) % 9] * (random.random() >= blank_share)
        for corner in corners
        for y, x in cells_of(corner)
    }
    if is_spoilt:
        clues[random.choice(list(clues))] = random.randint(1, 9)
    return Samurai(grid=_text(clues))

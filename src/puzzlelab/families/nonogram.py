"""Shade squares so that each row and column has runs of the lengths that its clue gives, in that order.

A solution is the picture: a string for each row, with # for a shaded square and . for a blank one.

    puzzlelab solve nonogram rows=1,1/5/5/3/1 columns=2/4/4/4/2
    puzzlelab solve picture.non -o picture.svg
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from random import Random
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, Field, NonNegativeInt

from puzzlelab import Board, BrokenRule, Puzzle, PuzzleError
from puzzlelab.modelling import Cell, Decisions, Formula, Grid, cell_name

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

Picture = tuple[str, ...]
Clue = Annotated[tuple[NonNegativeInt, ...], AfterValidator(lambda runs: tuple(filter(None, runs)))]

_REMARKS = {
    "catalogue", "title", "by", "author", "copyright", "license", "licence", "source", "url", "id", "date",
    "description", "comment", "note", "difficulty", "maxrule", "goal", "color", "colour",
}  # fmt: skip
"""The words of a `.non` file that state no rule. The goal is the answer, which no solver may read.
A colour is a rule only once a clue uses it.
"""


class Nonogram(Puzzle[Picture]):
    expects_unique = True
    family_base = "puzzlelab.pencil.nonograms:NonogramFamily"  # links, XML and bundles

    rows: tuple[Clue, ...] = Field(min_length=1, max_length=200, description="From the top: 1,1/2/0.")
    columns: tuple[Clue, ...] = Field(min_length=1, max_length=200, description="From the left, likewise.")

    def check(self, picture: Picture) -> None:
        has_shape = [len(row) for row in picture] == [len(self.columns)] * len(self.rows)
        if not has_shape or "".join(picture).strip("#."):
            raise BrokenRule(f"it is not {len(self.rows)} rows of {len(self.columns)} squares, each # or .")
        for kind, lines, clues in ("row", picture, self.rows), ("column", _turned(picture), self.columns):
            for number, (line, clue) in enumerate(zip(lines, clues, strict=True), 1):
                if _runs(line) != clue:
                    raise BrokenRule(f"{kind} {number} has runs of {list(_runs(line))}, not {list(clue)}")

    def obstacle(self) -> str | None:
        by_rows, by_columns = (sum(map(sum, clues)) for clues in (self.rows, self.columns))
        if by_rows == by_columns:
            return None
        return f"the rows shade {by_rows} squares, and the columns {by_columns}"

    def symmetries(self) -> list[Callable[[Picture], Picture]]:
        """Those of the eight symmetries of a square that leave the clues as they are."""

        def moving(turn: bool, down: int, across: int) -> Callable[[Picture], Picture]:
            return lambda picture: tuple(
                row[::across] for row in (_turned(picture) if turn else picture)[::down]
            )

        def keeps_clues(turn: bool, down: int, across: int) -> bool:
            rows, columns = (self.columns, self.rows) if turn else (self.rows, self.columns)
            rows_moved = tuple(clue[::across] for clue in rows[::down])
            columns_moved = tuple(clue[::down] for clue in columns[::across])
            return (rows_moved, columns_moved) == (self.rows, self.columns)

        ways = [(turn, down, across) for turn in (False, True) for down in (1, -1) for across in (1, -1)]
        return [moving(*way) for way in ways if keeps_clues(*way)]

    def draw(self, picture: Picture) -> Board:
        shaded = [(r, c) for r, row in enumerate(picture) for c, square in enumerate(row) if square == "#"]
        left, top = ([clue or 0 for clue in clues] for clues in (self.rows, self.columns))
        return Board([[""] * len(top)] * len(left), shaded=shaded, left=left, top=top)

    def draw_unsolved(self) -> Board:
        return self.draw(())

    def parse_progress(self, text: str) -> Mapping[str, int]:
        rows, board = re.findall(r"[^\s/,\"\[\]]+", text), Grid(len(self.rows), len(self.columns))
        if list(map(len, rows)) != [board.width] * board.height or "".join(rows).strip("#.?"):
            raise PuzzleError(
                f"--progress is {board.height} rows of {board.width} squares, each #, . or ? for open"
            )
        marks = zip(board.cells, "".join(rows), strict=True)
        return {_name(cell): ".#".index(mark) for cell, mark in marks if mark != "?"}

    def objection(self, known: Mapping[str, int], values: Mapping[str, int]) -> tuple[str, str] | None:
        """A square that one line settles."""
        board = Grid(len(self.rows), len(self.columns))
        for kind, lines, clues in ("row", board.rows, self.rows), ("column", board.columns, self.columns):
            for number, (line, clue) in enumerate(zip(lines, clues, strict=True), 1):
                names = list(map(_name, line))
                marks = _solved_line(clue, "".join(".#?"[known.get(name, 2)] for name in names)) or ""
                for name, mark in zip(names, marks, strict=True):
                    if mark != "?" and name in values:
                        return name, f"{kind} {number} cannot have runs of {list(clue)}"
        return None


def _name(cell: Cell) -> str:
    return f"{cell_name(cell)} shaded"


def _runs(line: str) -> tuple[int, ...]:
    return tuple(len(list(run)) for square, run in groupby(line) if square == "#")


def _turned(picture: Picture) -> Picture:
    return tuple(map("".join, zip(*picture, strict=True)))


def search(puzzle: Nonogram) -> Iterator[Picture]:
    """Settle what each line forces; then try each open square both ways, and guess where that tells most."""
    width, size = len(puzzle.columns), len(puzzle.columns) * len(puzzle.rows)
    lines = [slice(start, start + width) for start in range(0, size, width)]
    lines += [slice(column, size, width) for column in range(width)]
    clues = [*puzzle.rows, *puzzle.columns]
    solved_line = lru_cache(maxsize=200_000)(_solved_line)

    def crossing(square: int) -> set[int]:
        return {square // width, len(puzzle.rows) + square % width}

    def settled(grid: list[str], changed: set[int]) -> list[str] | None:
        """The grid once no line tells any more, or None if one cannot be filled. An open square is `?`."""
        while changed:
            line = changed.pop()
            before = "".join(grid[lines[line]])
            if (after := solved_line(clues[line], before)) is None:
                return None
            if after != before:
                for square, old, new in zip(range(size)[lines[line]], before, after, strict=True):
                    if old != new:
                        grid[square] = new
                        changed |= crossing(square) - {line}
        return grid

    stack = [settled(["?"] * size, set(range(len(lines))))]
    start = 0  # each round of trials goes on from where the last one ended
    while stack:
        if (grid := stack.pop()) is None:
            continue
        best: tuple[int, list[list[str] | None]] | None = None
        for square in (s % size for s in range(start, start + size) if grid[s % size] == "?"):
            outcomes = [
                settled([*grid[:square], mark, *grid[square + 1 :]], crossing(square)) for mark in ".#"
            ]
            if None in outcomes:
                best, start = (0, outcomes), square
                break
            still_open = max(outcome.count("?") for outcome in outcomes if outcome)
            if best is None or still_open < best[0]:
                best = still_open, outcomes
        if best is None:
            yield tuple("".join(grid[row]) for row in lines[: len(puzzle.rows)])
        else:
            stack += best[1]


def _solved_line(clue: tuple[int, ...], line: str) -> str | None:
    """The line with all that every way of fitting the clue has in common, or None if there is no way.

    The clue 2,1 is the pattern `.##.#.`, in which each dot may repeat. A set of places in the pattern is an
    integer. Going forwards finds the places that each square can have, and going back those that lead on.
    """
    if sum(clue) > len(line):
        return None
    pattern = "." + "".join("#" * run + "." for run in clue)
    shaded = sum(1 << place for place, mark in enumerate(pattern) if mark == "#")
    blank = (1 << len(pattern)) - 1 - shaded
    allowed = {"#": shaded, ".": blank, "?": shaded | blank}
    reached = [1]
    for mark in line + ".":
        reached.append((reached[-1] << 1 | reached[-1] & blank) & allowed[mark])
    places, marks = reached.pop() & 1 << len(pattern) - 1, []
    if not places:
        return None
    for before in reversed(reached[1:]):
        places = (places >> 1 | places & blank) & before
        marks.append("." if not places & shaded else "#" if not places & blank else "?")
    return "".join(reversed(marks))


def cpsat(puzzle: Nonogram, model: "CpModel") -> Decisions[Picture]:
    """A Boolean for each square, and for each line an automaton that accepts its clue."""
    shaded, lines = _squares(puzzle, model.new_bool_var)
    for clue, line in lines:
        if sum(clue) > len(line):
            model.add_bool_or([])
            continue
        # State k has read k marks of the shortest line that fits, such as 1, 1, 0, 1 for the clue 2,1.
        shortest = [mark for run in clue for mark in [1] * run + [0]][:-1]
        steps = [(state, mark, state + 1) for state, mark in enumerate(shortest)]
        waits = {0, len(shortest), *(state for _, mark, state in steps if not mark)}
        model.add_automaton(line, 0, [len(shortest)], steps + [(state, 0, state) for state in sorted(waits)])
    return Decisions(shaded, _decoder(puzzle))


def cnf(puzzle: Nonogram, formula: Formula) -> Decisions[Picture]:
    """A Boolean for each square, and one for each place where a run may start."""
    shaded, lines = _squares(puzzle, formula.var)
    for clue, line in lines:
        starts = [{at: formula.var() for at in range(len(line) - run + 1)} for run in clue]
        covering: list[list[int]] = [[] for _ in line]
        for run, places in zip(clue, starts, strict=True):
            formula.exactly_one(places.values())
            for at, starts_here in places.items():
                for square in range(at, at + run):
                    formula.add([-starts_here, line[square]])
                    covering[square].append(starts_here)
        # Each run begins after a gap, and no square is shaded but by a run.
        for (run, places), (_, later) in pairwise(zip(clue, starts, strict=True)):
            for at, starts_here in places.items():
                formula.add([-starts_here, *(later[place] for place in later if place > at + run)])
            for at, starts_here in later.items():
                formula.add([-starts_here, *(places[place] for place in places if place + run < at)])
        for square, runs in zip(line, covering, strict=True):
            formula.add([-square, *runs])
    return Decisions(shaded, _decoder(puzzle))


def _squares(puzzle: Nonogram, new_boolean: Callable[[str], Any]) -> tuple[list[Any], list[tuple[Clue, Any]]]:
    """A variable for each square, and each line's clue and variables."""
    rows = [
        [new_boolean(_name(cell)) for cell in row] for row in Grid(len(puzzle.rows), len(puzzle.columns)).rows
    ]
    lines = zip([*puzzle.rows, *puzzle.columns], [*rows, *zip(*rows, strict=True)], strict=True)
    return [square for row in rows for square in row], list(lines)


def _decoder(puzzle: Nonogram) -> Callable[[Sequence[int]], Picture]:
    return lambda values: tuple(
        re.findall("." * len(puzzle.columns), "".join(".#"[value] for value in values))
    )


def read(text: str, first_line: int = 1) -> Nonogram:
    """A `.non` file: `width` and `height`, then `rows` and `columns`, each with a line for every clue."""
    sizes: dict[str, int] = {}
    clues: dict[str, list[Clue]] = {}
    section = None
    for number, line in enumerate(map(str.strip, text.splitlines()), first_line):
        word, _, rest = " ".join(line.lower().replace(":", " ").split()).partition(" ")
        kind = {"height": "rows", "width": "columns"}.get(word, word)
        if section and re.fullmatch(r"[0-9,;\s]*", line) and not re.search("[0-9]{10}", line):
            clues[section].append(tuple(map(int, re.findall("[0-9]+", line))))
        elif kind in ("rows", "columns") and word not in clues and re.fullmatch("[0-9]{0,9}", rest):
            if (rest or word != kind) and not (rest and sizes.setdefault(kind, int(rest)) == int(rest)):
                raise PuzzleError(f"line {number}: {line[:40]!r} does not give one number of {kind}")
            if section := kind if word == kind else None:
                clues[section] = []
        elif re.fullmatch(r"[0-9,; ]*[0-9][a-z]\b[0-9a-z,; ]*", line.lower()):
            raise PuzzleError(f"line {number}: it has colours, and only black and white is supported")
        elif word in _REMARKS:
            section = None
        elif section and re.match(r"[-+.?]?[0-9?]", line):
            raise PuzzleError(f"line {number}: {line[:40]!r} is no clue; a run's length is a whole number")
        elif line and not line.startswith("#"):
            raise PuzzleError(
                f"line {number}: {line[:40]!r} is repeated, misplaced or unknown; a comment starts with #"
            )
    for kind in ("rows", "columns"):
        if not any(clues.get(kind, ())) and kind not in (sizes.keys() & clues.keys()):
            raise PuzzleError(f"it has no section called {kind}, with a line for each clue")
    return Nonogram(**{kind: _without_spacing(lines, sizes.get(kind), kind) for kind, lines in clues.items()})


def _without_spacing(lines: list[Clue], size: int | None, kind: str) -> tuple[Clue, ...]:
    """A section's clues. A blank line is an empty clue or mere spacing, and only the size can tell which."""
    written = [at for at, clue in enumerate(lines) if clue]
    first, end = (written[0], written[-1] + 1) if written else (0, 0)
    if size == len(written) or (size is None and end - first == len(written)):
        return tuple(filter(None, lines))
    if size is not None:
        if not len(written) < size <= len(lines):
            raise PuzzleError(f"it has {len(written)} clues for its {size} {kind}")
        starts = range(max(end - size, 0), min(first, len(lines) - size) + 1)
        if len(starts) == 1:
            return tuple(lines[starts[0] : starts[0] + size])
    raise PuzzleError(
        f"a blank line among the {kind} may be an empty clue or only spacing; write 0 for an empty clue,"
        " and delete the other blank lines"
    )


def cases(random: Random) -> Iterator[Nonogram]:
    """The clues of random pictures. Some have their rows in another order, and then often no solution."""
    while True:
        height, width = random.randint(1, 6), random.randint(1, 6)
        picture = tuple("".join(random.choices("#.", k=width)) for _ in range(height))
        rows = random.sample(picture, height) if random.random() < 0.3 else picture
        yield Nonogram(rows=tuple(map(_runs, rows)), columns=tuple(map(_runs, _turned(picture))))


def hard_cases(random: Random, prints: str) -> dict[str, Iterator[Nonogram]]:
    """Dense pictures are long but need little search. With every clue 1 there are n! solutions."""

    def dense(height: int, width: int) -> Nonogram:
        picture = tuple("".join(random.choices("#.", (3, 1), k=width)) for _ in range(height))
        return Nonogram(rows=tuple(map(_runs, picture)), columns=tuple(map(_runs, _turned(picture))))

    return {
        "large pictures": (dense(*shape) for shape in ((10, 10), (17, 17), (4, 33), (33, 4), (3, 70))),
        "many solutions": (Nonogram(rows=((1,),) * n, columns=((1,),) * n) for n in (6, 7, 9, 13)),
    }

"""Shade a connected wall with no 2x2 square. A clue gives the lengths of the shaded runs around its cell."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, product
from random import Random

from puzzlelab.modelling import Cell, Decisions, Formula, Grid, cell_name, connected
from puzzlelab.pencil import Draft, Drawing, Shading, Solution, State, clauses, planting, urls

_RING = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))


def _codes() -> dict[str, str]:
    """A clue of several runs is numbered from 360 on, and written in base 36."""
    several = [*product("?12345", repeat=2), *product("?123", repeat=3), *product("?1", repeat=4)]
    codes = {
        urls.BASE_36[number // 36] + urls.BASE_36[number % 36]: "".join(runs)
        for number, runs in enumerate(several, 360)
    }
    return codes | {str(run): str(run) for run in range(9)} | {"9": "1111", ".": "?"}


_CLUE_OF = _codes()
_CODE_OF = {clue: code for code, clue in _CLUE_OF.items()}
_CODE = urls.Spaced("[0-9.]|[a-c][0-9a-z]|d[0-7]", _CLUE_OF.__getitem__, lambda clue: _CODE_OF.get(clue, ""))


class Tapa(Shading):
    link = urls.Link("tapa", urls.Cells(_CODE))
    marks = ("0|[1-8?]{1,4}", "a digit or ? for each run, such as 13")

    def faults(self, state: State) -> Iterator[str]:
        for (r, c), clue in self.clues.items():
            if state[r, c] == 1:
                yield f"the clue at {cell_name((r, c))} is shaded"
            if not _may_fit(clue, tuple([state[r + down, c + across] for down, across in _RING])):
                yield f"the runs around {cell_name((r, c))} are not {' '.join(clue)}"
        yield from state.squares(self.board, 1, "shaded")
        yield from state.apart(self.board, 1, "shaded cells")

    def clue_name(self, cell: Cell, clue: re.Match[str]) -> str:
        return f"the {' '.join(clue[0])} at {cell_name(cell)}"

    def drawing(self, state: State) -> Drawing:
        drawing = super().drawing(state)
        drawing.clues = {cell: " ".join(clue) for cell, clue in self.clues.items()}
        return drawing

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        wall = planting.wall(random, board, 0.6)
        clues = {
            (r, c): _runs([(r + down, c + across) in wall for down, across in _RING])
            for r, c in board.cells
            if (r, c) not in wall
        }
        return cls.of(board, clues), dict.fromkeys(wall, 1)


def _runs(ring: Sequence[int | None]) -> str:
    start = 0 if all(ring) else ring.index(0)
    runs = [len(list(run)) for is_shaded, run in groupby([*ring[start:], *ring[:start]]) if is_shaded]
    return "".join(map(str, sorted(runs))) or "0"


@cache
def _may_fit(clue: str, ring: tuple[int | None, ...]) -> bool:
    if None in ring:
        at = ring.index(None)
        return any(_may_fit(clue, (*ring[:at], value, *ring[at + 1 :])) for value in (0, 1))
    runs = _runs(ring)  # a lone ? may stand for 0, as at puzz.link
    return len(runs) == len(clue) and Counter(clue.replace("?", "")) <= Counter(runs)


@cache
def _patterns(clue: str) -> list[str]:
    """Each way to shade a ring of eight cells that the clue allows."""
    patterns = []
    for pattern in map("{:08b}".format, range(256)):
        first, _, rest = pattern.partition("0")
        lengths = [str(len(run)) for run in (rest + first).split("0") if run] or ["0"]
        if len(lengths) == len(clue) and all(lengths.count(n) >= clue.count(n) for n in clue if n != "?"):
            patterns.append(pattern)
    return patterns


def cnf(puzzle: Tapa, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each cell, and one for each way to shade the ring around a clue."""
    board, shaded = puzzle.board, puzzle.variables(formula)
    for (r, c), clue in puzzle.clues.items():
        formula.add([-shaded[r, c]])
        ring = [(r + down, c + across) for down, across in _RING]
        free = [at for at, cell in enumerate(ring) if cell in shaded and cell not in puzzle.clues]
        rows = [[int(pattern[at]) for at in free] for pattern in _patterns(clue)]
        counts = [pattern.count("1") for pattern in _patterns(clue)]
        fitting = [row for row, count in zip(rows, counts, strict=True) if sum(row) == count]
        clauses.one_of(formula, [shaded[ring[at]] for at in free], fitting)
    clauses.never_all(formula, shaded, board.squares)
    connected(formula, shaded, board.edges)
    return puzzle.decisions(shaded)

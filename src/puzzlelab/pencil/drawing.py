"""A pencil puzzle, described once and drawn as a book would print it, or for the terminal."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from puzzlelab.core.grid import Cell, Edge, Grid
from puzzlelab.io.picture import BLUE, INK, Picture

if TYPE_CHECKING:
    from rich.text import Text

SYMBOLS = {
    "block": "▓", "shade": "█", "white": "○", "black": "●", "bulb": "☼", "star": "★", "tent": "▲",
    "tree": "♣", "island": "",
}  # fmt: skip
"""What a cell may show, and its character in a terminal. A block is given, and shade is part of an answer."""
_ARROWS = {"^": "↑", ">": "→", "v": "↓", "<": "←"}


@dataclass
class Drawing:
    board: Grid
    grid_lines: str = "solid"
    """`solid`, `dashed`, `dots` at the corners, or `none`."""
    clues: dict[Cell, str] = field(default_factory=dict)
    """Row or column -1 is outside. Numbers with spaces share a cell, 2> has an arrow, and 4\\7 a diagonal."""
    notes: dict[Cell, str] = field(default_factory=dict)
    """Small clues, in a cell's corner."""
    answers: dict[Cell, str] = field(default_factory=dict)
    symbols: dict[Cell, str] = field(default_factory=dict)
    walls: set[Edge] = field(default_factory=set)
    """Pairs of cells with a border between them."""
    signs: dict[Edge, str] = field(default_factory=dict)
    """< or >, between two cells."""
    lines: dict[Edge, int] = field(default_factory=dict)
    """One or two lines, from the middle of a cell to its neighbour's."""
    fence: set[Edge] = field(default_factory=set)
    """Lines of the answer along the sides of cells, as edges of `board.corners`."""

    def picture(self) -> Picture:
        return _Painter(self).picture

    def text(self) -> Text:
        return _Typist(self).text()

    def walls_along_sides(self) -> set[Edge]:
        """The walls and the frame, as edges of `board.corners`."""
        frame = self.board.corners.edges_within(set(self.board.corners.rim))
        height, width = self.board.height, self.board.width
        sides = {(a, b) for a, b in frame if a[0] == b[0] in (0, height) or a[1] == b[1] in (0, width)}
        return sides | set(map(side_between, self.walls))


def side_between(cells: Edge) -> Edge:
    """The side that two cells share, as an edge between corners."""
    (r, c), second = cells
    return second, (r + 1, c + 1)


_SIDE = 36
_MARGIN = 10
_GREY = "#9aa5b1"
_SHADE = "#727f8d"


class _Painter:
    def __init__(self, drawing: Drawing) -> None:
        self.drawing, board = drawing, drawing.board
        rows, columns = zip(*[*drawing.clues, (0, 0), (board.height - 1, board.width - 1)], strict=True)
        self.top, self.left = min(rows), min(columns)
        across, down = max(columns) + 1 - self.left, max(rows) + 1 - self.top
        self.picture = Picture(across * _SIDE + 2 * _MARGIN, down * _SIDE + 2 * _MARGIN)
        dark = {cell: kind for cell, kind in drawing.symbols.items() if kind in ("block", "shade")}
        for cell, kind in dark.items():
            self._square(cell, 0, fill=INK if kind == "block" else _SHADE)
        self._grid()
        for a, b in sorted(drawing.fence):
            self._line(a, b, stroke=BLUE, stroke_width=4, stroke_linecap="round")
        for ((r, c), (to_r, to_c)), count in drawing.lines.items():
            for shift in (0.5,) if count == 1 else (0.39, 0.61):
                down_by, right_by = (shift, 0.5) if r == to_r else (0.5, shift)
                ends = (r + down_by, c + right_by), (to_r + down_by, to_c + right_by)
                width = 2.5 if "island" in drawing.symbols.values() else 4
                self._line(*ends, stroke=BLUE, stroke_width=width, stroke_linecap="round")
        for cell, kind in drawing.symbols.items():
            self._symbol(cell, kind)
        for cell, clue in drawing.clues.items():
            self._clue(cell, clue, "white" if cell in dark else INK)
        for (r, c), note in drawing.notes.items():
            colour, size = "white" if (r, c) in dark else INK, min(11, 50 / len(note))
            self._label(note, r + 0.22, c + 0.09, size, fill=colour, text_anchor="start")
        for (r, c), answer in drawing.answers.items():
            self._label(answer, r + (0.62 if drawing.notes else 0.5), c + 0.5, 19, fill=BLUE)
        for ((r, c), (to_r, to_c)), sign in drawing.signs.items():
            tip = 0.07 if sign == ">" else -0.07
            points = [(-0.12, -tip), (0, tip), (0.12, -tip)]
            turned = points if r == to_r else [(along, aside) for aside, along in points]
            middle = ((r + to_r) / 2, (c + to_c) / 2)
            self._shape("polyline", middle, turned, fill="none", stroke=INK, stroke_width=1.8)

    def _at(self, row: float, column: float) -> tuple[float, float]:
        return _MARGIN + (column - self.left) * _SIDE, _MARGIN + (row - self.top) * _SIDE

    def _line(self, a: tuple[float, float], b: tuple[float, float], **style: str | float) -> None:
        (x1, y1), (x2, y2) = self._at(*a), self._at(*b)
        self.picture.add("line", "", x1=x1, y1=y1, x2=x2, y2=y2, **style)

    def _square(self, cell: Cell, inset: float, **style: str | float) -> None:
        (x, y), side = self._at(cell[0] + inset, cell[1] + inset), _SIDE * (1 - 2 * inset)
        self.picture.add("rect", "", x=x, y=y, width=side, height=side, **style)

    def _disc(self, row: float, column: float, radius: float, **style: str | float) -> None:
        x, y = self._at(row, column)
        self.picture.add("circle", "", cx=x, cy=y, r=radius * _SIDE, **style)

    def _label(self, text: str, row: float, column: float, size: float, **style: str | float) -> None:
        x, y = self._at(row, column)
        self.picture.label(text, x, y, size, **style)

    def _shape(
        self, tag: str, cell: tuple[float, float], points: list[tuple[float, float]], **style: str | float
    ) -> None:
        """The points are measured down and across from the cell's middle."""
        placed = (self._at(cell[0] + 0.5 + down, cell[1] + 0.5 + across) for down, across in points)
        self.picture.add(tag, "", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in placed), **style)

    def _grid(self) -> None:
        board, style = self.drawing.board, self.drawing.grid_lines
        if style == "dots":
            for point in board.corners.cells:
                self._disc(*point, 0.06, fill=INK)
        elif self.drawing.signs:
            for cell in board.cells:
                self._square(cell, 0.15, fill="none", stroke=INK, stroke_width=1.3)
        elif style != "none":
            dashes = {"stroke_dasharray": "3 3"} if style == "dashed" else {}
            for line in [*board.corners.rows, *board.corners.columns]:
                self._line(line[0], line[-1], stroke=_GREY, **dashes)
            for a, b in sorted(self.drawing.walls_along_sides()):
                self._line(a, b, stroke=INK, stroke_width=2.6, stroke_linecap="square")

    def _symbol(self, cell: Cell, kind: str) -> None:
        r, c = cell[0] + 0.5, cell[1] + 0.5
        if kind in ("white", "black", "island"):
            radius, fill = 0.43 if kind == "island" else 0.33, INK if kind == "black" else "white"
            self._disc(r, c, radius, fill=fill, stroke=INK, stroke_width=1.6)
        elif kind == "bulb":
            self._disc(r, c, 0.3, fill="#fcd34d", stroke=INK, stroke_width=1.4)
        elif kind == "star":
            turns = [(step * math.pi / 5, 0.16 if step % 2 else 0.38) for step in range(10)]
            points = [(0.03 - reach * math.cos(turn), reach * math.sin(turn)) for turn, reach in turns]
            self._shape("polygon", cell, points, fill=BLUE)
        elif kind == "tent":
            self._shape("polygon", cell, [(-0.3, 0), (0.3, 0.34), (0.3, -0.34)], fill=BLUE)
            self._shape("polygon", cell, [(0.02, 0), (0.3, 0.1), (0.3, -0.1)], fill="white")
        elif kind == "tree":
            self._line((r, c), (r + 0.36, c), stroke="#7c4a21", stroke_width=4)
            for down, across in ((-0.19, 0), (0.01, -0.14), (0.01, 0.14)):
                self._disc(r + down, c + across, 0.18, fill="#3f8f4f")

    def _clue(self, cell: Cell, clue: str, colour: str) -> None:
        r, c = cell
        if "\\" in clue:
            self._line(cell, (r + 1, c + 1), stroke=colour)
            for number, row, column in zip(clue.split("\\"), (0.73, 0.29), (0.3, 0.7), strict=True):
                self._label(number, r + row, c + column, 12, fill=colour)
        elif len(clue) > 1 and clue[-1] in _ARROWS:
            is_upright, way = clue[-1] in "^v", 1 if clue[-1] in ">v" else -1
            points = [(0, -0.3), (0, 0.3), (-0.08, 0.17), (0, 0.3), (0.08, 0.17)]
            turned = [(b * way, a + 0.29) if is_upright else (a - 0.29, b * way) for a, b in points]
            self._shape(
                "polyline",
                cell,
                turned,
                fill="none",
                stroke=colour,
                stroke_width=1.4,
                stroke_linejoin="round",
            )
            place = (r + 0.5, c + 0.4) if is_upright else (r + 0.61, c + 0.5)
            self._label(clue[:-1], *place, 17, fill=colour)
        elif len(numbers := clue.split()) > 1:
            for at, number in enumerate(numbers):
                turn = 2 * math.pi * at / len(numbers) - math.pi / (3 if len(numbers) == 3 else 4)
                self._label(
                    number, r + 0.5 - 0.26 * math.cos(turn), c + 0.5 + 0.26 * math.sin(turn), 13, fill=colour
                )
        else:
            self._label(
                clue, r + 0.5, c + 0.5, min(17 if self.drawing.signs else 20, 48 / len(clue)), fill=colour
            )


# By which of up (1), right (2), down (4) and left (8) have a line.
_THIN = " ╵╶└╷│┌├╴┘─┴┐┤┬┼"
_HEAVY = " ╹╺┗╻┃┏┣╸┛━┻┓┫┳╋"
_DOWN, _ACROSS = 1 | 4, 2 | 8


class _Typist:
    """Cells lie at odd rows and columns of a lattice, with sides and corners between them."""

    def __init__(self, drawing: Drawing) -> None:
        self.drawing = drawing
        self.marks: dict[Cell, tuple[str, str]] = {}
        self.is_ruled = bool(drawing.walls or drawing.fence or drawing.lines or drawing.signs)
        self.is_ruled |= drawing.grid_lines != "solid" or not all(
            cell in drawing.board for cell in drawing.clues
        )
        clues = {
            cell: re.sub(r"(?<=.)[\^>v<]", lambda sign: _ARROWS[sign[0]], clue).replace(" ", ",")
            for cell, clue in drawing.clues.items()
        }
        self.indent = max((len(note) + bool(drawing.answers) for note in drawing.notes.values()), default=0)
        longest = max(map(len, [*clues.values(), *drawing.answers.values()]), default=1)
        self.width = max(3, longest + self.indent + 1 if self.indent else longest)
        self.middle = max(self.indent, (self.width - 1) // 2)
        if self.is_ruled:
            self._sides()
        self._lines()
        for cell in {*drawing.board.cells, *clues}:
            self._cell(cell, clues.get(cell, ""))

    def _sides(self) -> None:
        drawing, corners = self.drawing, self.drawing.board.corners
        walls = drawing.walls_along_sides() if drawing.grid_lines in ("solid", "dashed") else set()
        for r, c in corners.cells:
            self.marks[2 * r, 2 * c] = " " if drawing.grid_lines == "none" or drawing.signs else "·", "dim"
        for edges, characters, style in ((walls, _THIN, ""), (drawing.fence, _HEAVY, "blue")):
            for (r, c), (to_r, to_c) in edges:
                mark = characters[_ACROSS] * self.width if r == to_r else characters[_DOWN]
                self.marks[r + to_r, c + to_c] = mark, style
            for r, c in {point for edge in edges for point in edge}:
                self.marks[2 * r, 2 * c] = characters[_ways((r, c), edges)], style
        for ((r, c), (to_r, to_c)), sign in drawing.signs.items():
            mark = sign if r == to_r else {"<": "^", ">": "v"}[sign].rjust(self.middle + 1)
            self.marks[r + to_r + 1, c + to_c + 1] = mark, "bold"

    def _lines(self) -> None:
        for ((r, c), (to_r, to_c)), count in self.drawing.lines.items():
            place = r + to_r + 1, c + to_c + 1
            if r == to_r:
                self.marks[place] = "━═"[count - 1], "blue"
            else:
                under = self.marks.get(place, (" " * self.width, ""))[0]
                self.marks[place] = under[: self.middle] + "┃║"[count - 1] + under[self.middle + 1 :], ""

    def _cell(self, cell: Cell, clue: str) -> None:
        drawing, (r, c) = self.drawing, cell
        kind, ways = drawing.symbols.get(cell, ""), _ways(cell, drawing.lines)
        left, right = (" ━═"[drawing.lines.get(edge, 0)] for edge in (((r, c - 1), cell), (cell, (r, c + 1))))
        if kind in ("block", "shade"):
            left = right = SYMBOLS[kind]
        line = "═" if right == "═" else "║" if drawing.lines.get((cell, (r + 1, c))) == 2 else _HEAVY[ways]
        blank = " " if self.is_ruled and not drawing.signs else "·"
        core = clue or drawing.answers.get(cell) or SYMBOLS.get(kind) or (line if ways else blank)
        before = max(self.indent, min(self.middle - (len(core) - 1) // 2, self.width - len(core)))
        text = drawing.notes.get(cell, "").ljust(before, left) + core
        is_given = clue or cell in drawing.notes or kind in ("block", "white", "black", "tree")
        style = "bold" if is_given else "dim" if core == blank else "blue"
        self.marks[2 * r + 1, 2 * c + 1] = text.ljust(self.width, right), style

    def text(self) -> Text:
        from rich.text import Text

        rows, columns = (range(min(each), max(each) + 1) for each in zip(*self.marks, strict=True))
        is_narrow = not self.is_ruled and all(len(clue) < self.width for clue in self.drawing.clues.values())
        lines = []
        for r in rows[:: 1 if self.is_ruled else 2]:
            lines.append(line := Text())
            for c in columns[:: 2 if is_narrow else 1]:
                mark, style = self.marks.get((r, c), ("", ""))
                line.append(mark.ljust(self.width if c % 2 else 1), style)
            line.rstrip()
        return Text("\n").join(line for at, line in enumerate(lines) if line or 0 < at < len(lines) - 1)


def _ways(point: Cell, edges: set[Edge] | dict[Edge, int]) -> int:
    r, c = point
    near = (((r - 1, c), point), (point, (r, c + 1)), (point, (r + 1, c)), ((r, c - 1), point))
    return sum(1 << way for way, edge in enumerate(near) if edge in edges)

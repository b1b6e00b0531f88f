"""A board of squares, described once and drawn for the terminal, as SVG and as a spreadsheet."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from typing import TYPE_CHECKING

from puzzlelab.io.picture import BLUE, INK, PALETTE, Picture, captioned, sheet, text_picture

if TYPE_CHECKING:
    from rich.text import Text

Square = tuple[int, int]
"""(row, column), from 0."""

_MARGIN = 8
_CLUE = 16
_DARK_SQUARE = "#dfe5ec"
_GRID_LINE = "#8795a1"


class Board:
    """What a puzzle's `draw` may return.

    `rows` has what is written in each square, with None or "" for nothing. `shaded` squares are filled,
    `path` is a line through squares, and `left` and `top` have a clue, or a list of them, for each row and
    column. With `pieces`, squares that have the same text are coloured as one piece.
    """

    def __init__(
        self,
        rows: Iterable[Iterable[object]],
        *,
        shaded: Iterable[Square] = (),
        path: Iterable[Square] = (),
        left: Iterable[object] = (),
        top: Iterable[object] = (),
        chequered: bool = False,
        pieces: bool = False,
    ) -> None:
        written = [["" if value is None else value for value in row] for row in rows]
        self._width = max(map(len, written), default=0)
        self._rows = [row + [""] * (self._width - len(row)) for row in written]
        self._shaded = {(row, column) for row, column in shaded}
        self._path = [(row, column) for row, column in path]
        self._left, self._top = _clues(left, len(self._rows), "left"), _clues(top, self._width, "top")
        self._chequered, self._has_pieces, self._caption = chequered, pieces, ""
        for row, column in (*self._shaded, *self._path):
            if not (0 <= row < len(self._rows) and 0 <= column < self._width):
                raise ValueError(f"the square {(row, column)} is not on the board")

    def captioned(self, caption: str) -> Board:
        board = copy(self)
        board._caption = caption
        return board

    def _repr_svg_(self) -> str:
        return self.picture().to_svg()

    def table(self) -> list[list[int | str]]:
        return [
            [
                value if isinstance(value, int) else self._mark((row, column), "#", "")
                for column, value in enumerate(values)
            ]
            for row, values in enumerate(self._rows)
        ]

    def lines(self) -> list[Text]:
        """Shading is a character as well as a style, so that it shows in a pipe."""
        from rich.text import Text

        written: list[Sequence[object]] = [*self._rows, *self._top, ["."]]
        width = max(len(str(value)) for row in written for value in row)
        beside = [" ".join(clues) for clues in self._left]
        indent = max(map(len, beside), default=0)
        depth = max(map(len, self._top), default=0)
        above = zip(*([""] * (depth - len(clues)) + clues for clues in self._top), strict=True)
        gap = "  " if indent else ""
        lines = [
            Text((" " * indent + gap + " ".join(clue.rjust(width) for clue in clues)).rstrip(), "cyan")
            for clues in above
        ]
        for row in range(len(self._rows)):
            squares = [
                Text(
                    self._mark((row, column), "█" * width, ".").rjust(width),
                    self._style((row, column)),
                )
                for column in range(self._width)
            ]
            lines.append(Text.assemble((beside[row].rjust(indent) + gap, "cyan"), Text(" ").join(squares)))
        return [Text(self._caption, "cyan")] * bool(self._caption) + (lines or [Text()])

    def picture(self) -> Picture:
        longest = max((len(str(value)) for row in self._rows for value in row), default=0)
        side = max(40, 12 * longest + 8) if longest or max(len(self._rows), self._width) <= 10 else 20
        x0 = _MARGIN + (_CLUE + 2) * max(map(len, self._left), default=0)
        y0 = _MARGIN + _CLUE * max(map(len, self._top), default=0)
        picture = Picture(x0 + side * self._width + _MARGIN, y0 + side * len(self._rows) + _MARGIN)

        def middle(square: Square) -> tuple[float, float]:
            return x0 + side * (square[1] + 0.5), y0 + side * (square[0] + 0.5)

        squares = [(row, column) for row in range(len(self._rows)) for column in range(self._width)]
        names = sorted({str(value) for row in self._rows for value in row} - {""})
        for row, column in squares:
            is_dark = self._chequered and (row + column) % 2
            fill = INK if (row, column) in self._shaded else _DARK_SQUARE if is_dark else "white"
            if self._has_pieces and (piece := str(self._rows[row][column])):
                fill = PALETTE[names.index(piece) % len(PALETTE)]
            corner = {"x": x0 + side * column, "y": y0 + side * row}
            picture.add("rect", "", **corner, width=side, height=side, fill=fill, stroke=_GRID_LINE)
        if self._path:
            points = " ".join("{:g},{:g}".format(*middle(square)) for square in self._path)
            picture.add("polyline", points=points, fill="none", stroke=BLUE, stroke_width=2, opacity=0.45)
        for square in squares:
            if text := str(self._rows[square[0]][square[1]]):
                size = 20 if text.isascii() else 28
                picture.label(text, *middle(square), size, fill="white" if square in self._shaded else INK)
        for row, clues in enumerate(self._left):
            for place, clue in enumerate(reversed(clues)):
                picture.label(clue, x0 - (_CLUE + 2) * (place + 0.6), middle((row, 0))[1], 12)
        for column, clues in enumerate(self._top):
            for place, clue in enumerate(reversed(clues)):
                picture.label(clue, middle((0, column))[0], y0 - _CLUE * (place + 0.6), 12)
        return captioned(picture, self._caption) if self._caption else picture

    def _mark(self, square: Square, shade: str, blank: str) -> str:
        return str(self._rows[square[0]][square[1]]) or (shade if square in self._shaded else blank)

    def _style(self, square: Square) -> str:
        is_written = self._rows[square[0]][square[1]] != ""
        if square in self._shaded:
            return "reverse" if is_written else ""
        return "bold" if is_written else "dim"


def _clues(given: Iterable[object], lines: int, side: str) -> list[list[str]]:
    clues = [
        [str(each) for each in (clue if isinstance(clue, Sequence) and not isinstance(clue, str) else [clue])]
        for clue in given
    ]
    if clues and len(clues) != lines:
        raise ValueError(f"{side} has {len(clues)} clues, and the board {lines} lines for them")
    return clues or [[] for _ in range(lines)]


_TERMINAL_WIDTH = 100


def as_text(drawn: str | list[Board]) -> Text:
    from rich.text import Text

    if isinstance(drawn, str):
        return Text(drawn)
    blocks = [board.lines() for board in drawn]
    width = max(line.cell_len for block in blocks for line in block) + 3
    across = max(1, _TERMINAL_WIDTH // width)
    bands = [_side_by_side(blocks[at : at + across], width) for at in range(0, len(blocks), across)]
    return Text("\n\n").join(bands)


def as_picture(drawn: str | list[Board]) -> Picture:
    if isinstance(drawn, str):
        return text_picture(drawn)
    return drawn[0].picture() if len(drawn) == 1 else sheet([board.picture() for board in drawn])


def _side_by_side(blocks: list[list[Text]], width: int) -> Text:
    from rich.text import Text

    lines = []
    for row in range(max(map(len, blocks))):
        line = Text()
        for number, block in enumerate(blocks):
            line.pad_right(number * width - line.cell_len)
            line.append_text(block[row] if row < len(block) else Text())
        lines.append(line)
    return Text("\n").join(lines)

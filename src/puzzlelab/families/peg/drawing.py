"""A game drawn move by move, for the terminal and as SVG."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rich.text import Text

from puzzlelab.families.peg.boards import LATTICES
from puzzlelab.families.peg.notation import Game, moves_of
from puzzlelab.families.peg.rules import Peg
from puzzlelab.io.picture import BLUE, INK, Picture, sheet
from puzzlelab.io.text import plural

_TERMINAL_WIDTH = 80
_GUTTER = 4

_PITCH = 34
_RADIUS = 11.5
_MARGIN = 22
_CAPTION = 24
_BOARD, _GROOVE, _PEG, _TAKEN = "#f7f1e5", "#ddd0b8", "#52606d", "#e76f6f"


@dataclass(frozen=True)
class _Frame:
    """The pegs before a move, with the holes that the move visits and those whose pegs it takes."""

    title: str
    pegs: frozenset[int]
    path: Sequence[int] = ()
    taken: frozenset[int] = frozenset()


def _frames(puzzle: Peg, game: Game) -> Iterator[_Frame]:
    pegs, spoken = puzzle.start, puzzle.as_spoken()
    for number, path in enumerate(moves_of(game), 1):
        taken = frozenset(puzzle._jumped[jump] for jump in pairwise(path))
        yield _Frame(f"{number}. {spoken.jump_text(path)}", pegs, path, taken)
        pegs = (pegs - taken - {path[0]}) | {path[-1]}
    yield _Frame("end" if len(game) == puzzle.length else plural(len(pegs), "peg"), pegs)


def draw(puzzle: Peg, game: Game) -> Text:
    """Boards side by side: `@` moves, and takes each `x`. An unfinished game shows its last move alone."""
    frames = list(_frames(puzzle, game))
    if len(game) < puzzle.length and puzzle.left != "fewest":
        frames = frames[-2:]
    places = _text_places(puzzle)
    width = max(12, max(column for _, column in places) + 1) + _GUTTER
    bands: list[list[Text]] = []
    for frame in frames:
        block = _text_block(frame, places)
        if not bands or len(bands[-1][0]) + max(map(len, block)) > _TERMINAL_WIDTH:
            bands.append([Text() for _ in block])
        for row, piece in zip(bands[-1], block, strict=True):
            row.append(piece)
            row.pad_right(width * math.ceil((len(frame.title) + 2) / width) - len(piece))
    for row in (row for band in bands for row in band):
        row.rstrip()
    return Text("\n\n").join(Text("\n").join(band) for band in bands)


def _text_places(puzzle: Peg) -> list[tuple[int, int]]:
    lean = puzzle.steps == LATTICES["triangular"]
    points = puzzle.points or [divmod(hole, 10) for hole in range(puzzle.holes)]
    places = [(row, 2 * column - lean * row) for row, column in points]
    top, left = (min(axis) for axis in zip(*places, strict=True))
    return [(row - top, column - left) for row, column in places]


def _text_block(frame: _Frame, places: Sequence[tuple[int, int]]) -> list[Text]:
    rows = [Text() for _ in range(places[-1][0] + 1)]
    for hole, (row, column) in enumerate(places):
        rows[row].pad_right(column - len(rows[row]))
        if hole in frame.path[:1]:
            rows[row].append("@", "bold blue")
        elif hole in frame.taken:
            rows[row].append("x", "red")
        elif hole in frame.pegs:
            rows[row].append("#")
        else:
            rows[row].append(".", "bold blue" if hole in frame.path else "dim")
    return [Text.assemble((frame.title, "bold")), *rows]


def picture(puzzle: Peg, game: Game) -> Picture:
    centres = _centres(puzzle)
    panels = [_panel(puzzle, frame, centres) for frame in _frames(puzzle, game)]
    return sheet(panels)


def unsolved_picture(puzzle: Peg) -> Picture:
    """The start, and beside it the finish if the puzzle names one."""
    return sheet([_panel(puzzle, frame, _centres(puzzle)) for frame in _ends(puzzle)], columns=2)


def unsolved_text(puzzle: Peg) -> Text:
    return Text("\n\n").join(Text("\n").join(_text_block(end, _text_places(puzzle))) for end in _ends(puzzle))


def _ends(puzzle: Peg) -> list[_Frame]:
    finish = [_Frame("finish", frozenset(puzzle.finish))] if puzzle.finish else []
    return [_Frame("start", puzzle.start), *finish]


def _centres(puzzle: Peg) -> list[complex]:
    """Where each hole is drawn, as x + iy. A board given as lines has no shape, so it becomes a ring."""
    if not puzzle.points:
        radius, turn = max(1.2, puzzle.holes / 5), 2 * math.pi / puzzle.holes
        spots = [radius * complex(math.sin(turn * h), -math.cos(turn * h)) for h in range(puzzle.holes)]
    else:
        down = complex(-0.5, math.sqrt(0.75)) if puzzle.steps == LATTICES["triangular"] else 1j
        spots = [column + row * down for row, column in puzzle.points]
    corner = complex(min(spot.real for spot in spots), min(spot.imag for spot in spots))
    return [(spot - corner) * _PITCH + complex(_MARGIN, _MARGIN) for spot in spots]


def _panel(puzzle: Peg, frame: _Frame, centres: Sequence[complex]) -> Picture:
    width, height = max(c.real for c in centres) + _MARGIN, max(c.imag for c in centres) + _MARGIN
    panel = Picture(width, height + _CAPTION)
    panel.add("rect", width=width, height=height, rx=12, fill=_BOARD)
    grooves = "".join(_polyline([centres[hole] for hole in line]) for line in puzzle._lines)
    panel.add("path", d=grooves, fill="none", stroke=_GROOVE, stroke_width=1.5)
    for source, target in pairwise(frame.path):
        _arrow(panel, centres[source], centres[puzzle._jumped[source, target]], centres[target])
    spoken = puzzle.as_spoken()
    for hole, centre in enumerate(centres):
        fill = _PEG if hole in frame.pegs else "white"
        fill = BLUE if hole in frame.path[:1] else _TAKEN if hole in frame.taken else fill
        rim = BLUE if hole in frame.path else _GROOVE if fill == "white" else fill
        panel.add(
            "circle", cx=centre.real, cy=centre.imag, r=_RADIUS - 1, fill=fill, stroke=rim, stroke_width=1.5
        )
        panel.label(
            spoken.jump_text([hole]),
            centre.real,
            centre.imag,
            10,
            fill="#7b8794" if fill == "white" else "white",
        )
    size = min(13, 1.8 * width / len(frame.title))
    panel.label(frame.title, width / 2, height + _CAPTION / 2, size, fill=INK)
    return panel


def _arrow(panel: Picture, source: complex, over: complex, target: complex) -> None:
    heading = (target - over) / abs(target - over)
    tip = target - heading * _RADIUS
    base = tip - heading * 9
    panel.add("path", d=_polyline([source, over, base]), fill="none", stroke=BLUE, stroke_width=3)
    panel.add("path", d=_polyline([tip, base + 5.5j * heading, base - 5.5j * heading]) + "Z", fill=BLUE)


def _polyline(corners: Sequence[complex]) -> str:
    return "M" + "L".join(f"{corner.real:.1f} {corner.imag:.1f}" for corner in corners)

"""A grid as SVG: clues in black, new digits in blue, heavy lines round boxes or regions, and the rules."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from math import ceil, sqrt

from puzzlelab.families.sudoku.notation import cells_by_label, symbol
from puzzlelab.families.sudoku.pictures.canvas import CELL, Canvas, path_through
from puzzlelab.families.sudoku.pictures.terminal import blocks_of, on_diagonal
from puzzlelab.families.sudoku.rules import Grid, Rule, Sudoku
from puzzlelab.io.picture import BLUE, INK, PALETTE, Picture

_GRID_GREY = "#9aa5b1"
_CAGE_SUM_HEIGHT = 10


def picture(puzzle: Sudoku, solution: Grid) -> Picture:
    canvas = Canvas(puzzle.size)
    _draw_houses(canvas, puzzle)
    for cage in puzzle.cages:
        canvas.cage(cage.cells, str(cage.sum))
    _draw_rules(canvas, puzzle.rules)
    for cell, (clue, digit) in enumerate(zip(puzzle.grid, solution, strict=False)):
        (at,) = canvas.centres([cell])
        style = {"font_weight": "bold"} if clue else {"fill": BLUE}
        if digit:
            canvas.digits.label(symbol(digit), at.real, at.imag + 1, 24 if canvas.has_cages else 28, **style)
        elif cell in canvas.pencil_marks:
            _draw_pencil_marks(canvas, at, canvas.pencil_marks[cell])
    return canvas.finished()


def _draw_houses(canvas: Canvas, puzzle: Sudoku) -> None:
    size, side = puzzle.size, canvas.side
    blocks = cells_by_label(blocks_of(puzzle))
    # Where there are rules, a tint is one of them.
    for number, cells in enumerate(blocks.values()) if puzzle.regions and not puzzle.rules else ():
        canvas.shade(cells, PALETTE[number * 7 % len(PALETTE)], 0.2)
    if puzzle.diagonals and puzzle.rules:
        canvas.lines.add("path", d=f"M0 0L{side} {side}M0 {side}L{side} 0", stroke=_DIAGONAL, stroke_width=2)
    else:
        canvas.shade((cell for cell in range(size * size) if on_diagonal(puzzle, cell)), _GRID_GREY, 0.25)
    lines = "".join(f"M0 {at}h{side}M{at} 0v{side}" for at in range(CELL, side, CELL))
    canvas.grid.add("path", d=lines, stroke=_GRID_GREY)
    if puzzle.regions and puzzle.box:
        rules = [f"M0 {row * CELL}h{side}" for row in range(0, size, puzzle.box[0])]
        rules += [f"M{column * CELL} 0v{side}" for column in range(0, size, puzzle.box[1])]
        canvas.grid.add("path", d="".join(rules), stroke=_GRID_GREY, stroke_width=5)
    for cells in blocks.values():
        outline = "".join(canvas.outline(cells, 0))
        canvas.grid.add("path", d=outline, stroke=INK, stroke_width=3, stroke_linecap="square")


def _draw_pencil_marks(canvas: Canvas, centre: complex, digits: set[int]) -> None:
    """Each digit has its own place in the cell, as on a keypad."""
    across = ceil(sqrt(canvas.size))
    step = (CELL - 10 - _CAGE_SUM_HEIGHT * canvas.has_cages) / max(across, 3)
    centre += 0.5j * _CAGE_SUM_HEIGHT * canvas.has_cages
    for digit in sorted(digits):
        row, column = divmod(digit - 1, across)
        at = centre + complex(column - (across - 1) / 2, row - (across - 1) / 2) * step
        canvas.digits.label(symbol(digit), at.real, at.imag, step * 0.9)


# Each kind of rule as setters draw it. A kind that has no mark on the grid is named beneath it.

_GREY = "#cfd3d8"
_GREY_TINT = 0.4
"""Faint enough for a grey thermo or circle to show on it."""
_DARK_GREY = "#8a929b"
_DIAGONAL = "#5ab0e8"
_RADIUS = 0.39 * CELL
_LINE_COLOURS = {
    "whisper": "#7fdc8a", "renban": "#eba6ee", "palindrome": "#bfc4ca", "zipper": "#bba4ee",
    "region-sum": "#82d2f7", "entropic": "#ffc694", "modular": "#5fcbbd",
}  # fmt: skip
_NUMBERED_LINES = ("whisper", "modular", "lockout")
_DUTCH_WHISPER = "#ffb04f"
_CLONE = "#d9e2fa"
_TINTS = ("#bfe0f7", "#f9d9b8", "#cdeec4", "#f5c9dc", "#ddd0f5", "#f5efb0")
_KEYS = {
    "slow-thermo": "hollow bulb: slow thermo",
    "whisper": "{colour} line: whisper, difference {number} or more",
    "renban": "pink line: renban",
    "palindrome": "grey line: palindrome",
    "zipper": "violet line: zipper",
    "region-sum": "blue line: region sum",
    "entropic": "peach line: entropic",
    "modular": "teal line: modular {number}",
    "between": "blue circles: between",
    "double-arrow": "grey circles: double arrow",
    "lockout": "diamonds: lockout, difference {number} or more",
    "windoku": "grey windows: no digit repeats",
    "clone": "matching letters: clones",
    "extra-region": "tinted cells: extra region",
    "sum": "blue cage: digits may repeat",
    "row-indexer": "green cells: row indexers",
    "column-indexer": "red cells: column indexers",
    "sandwich": "plain number outside: sandwich",
    "skyscraper": "boxed number: skyscraper",
    "x-sum": "circled number: X-sum",
}
"""For marks that do not speak for themselves."""


def _draw_rules(canvas: Canvas, rules: Sequence[Rule]) -> None:
    for rule in rules:
        if not _can_be_marked(rule):
            canvas.notes.append(str(rule))
            continue
        _PAINTERS[rule.kind](canvas, rule)
        if rule.kind in _KEYS:
            colour = "orange" if _is_dutch(rule) else "green"
            canvas.notes.append(_KEYS[rule.kind].format(number=rule.numbers and rule.number, colour=colour))
        if rule.kind in _NUMBERED_LINES and len({r.numbers for r in rules if r.kind == rule.kind}) > 1:
            _number_on_line(canvas, rule)
    _letter_clones(canvas)


def _can_be_marked(rule: Rule) -> bool:
    """A mark between two cells needs a side that they share. A line that jumps would seem to hold others."""
    if rule.kind not in _PAINTERS:
        return False
    spots = [complex(*divmod(cell, rule.size)) for cell in rule.cells]
    steps = [abs(first - second) for first, second in pairwise(spots)]
    if rule.cell_count == (2, 2):
        return steps == [1]
    if rule.kind == "pill-arrow":  # the arrow may leave any cell of the pill
        steps[rule.number - 1] = min(abs(spot - spots[rule.number]) for spot in spots[: rule.number])
    return rule.kind not in _LINE_PAINTERS or max(steps) < 2


def _is_dutch(rule: Rule) -> bool:
    return rule.kind == "whisper" and rule.numbers != rule.default_numbers()


def _stroke(layer: Picture, points: Sequence[complex], colour: str, width: float) -> None:
    ends = {"stroke_linecap": "round", "stroke_linejoin": "round"}
    layer.add("path", d=path_through(points), fill="none", stroke=colour, stroke_width=width, **ends)


def _circle(
    layer: Picture, at: complex, radius: float, fill: str, rim: str = "none", width: float = 2
) -> None:
    layer.add("circle", cx=at.real, cy=at.imag, r=radius, fill=fill, stroke=rim, stroke_width=width)


def _square(layer: Picture, at: complex, half: float, fill: str, rim: str = "none") -> None:
    layer.add(
        "rect", x=at.real - half, y=at.imag - half, width=2 * half, height=2 * half, fill=fill, stroke=rim
    )


def _heading(start: complex, end: complex) -> complex:
    return (end - start) / abs(end - start)


def _chevron(tip: complex, heading: complex, length: float) -> list[complex]:
    return [tip - heading * (1 + 1j) * length, tip, tip - heading * (1 - 1j) * length]


# The whole grid, areas and cells


def _diagonal(canvas: Canvas, rule: Rule) -> None:
    side = rule.size * CELL
    ends = [0, side + side * 1j] if rule.kind == "falling-diagonal" else [side * 1j, side]
    _stroke(canvas.lines, ends, _DIAGONAL, 2)


def _windoku(canvas: Canvas, rule: Rule) -> None:
    for cells in rule.groups().values():
        canvas.shade(cells, _GREY, _GREY_TINT)


def _extra_region(canvas: Canvas, rule: Rule) -> None:
    canvas.shade(rule.cells, _TINTS[canvas.next_number("tint") % len(_TINTS)], 0.8)


def _clone(canvas: Canvas, rule: Rule) -> None:
    half = len(rule.cells) // 2
    for pair in zip(rule.cells[:half], rule.cells[half:], strict=True):
        joined = set(pair).union(*(cells for cells in canvas.clones if not cells.isdisjoint(pair)))
        canvas.clones = [*(cells for cells in canvas.clones if cells.isdisjoint(pair)), joined]


def _letter_clones(canvas: Canvas) -> None:
    for number, cells in enumerate(sorted(canvas.clones, key=min)):
        canvas.shade(cells, _CLONE, 0.8)
        laps, letter = divmod(number, 26)
        for at in canvas.centres(sorted(cells)):
            canvas.marks.label(f"{chr(ord('a') + letter)}{laps or ''}", at.real + 16, at.imag + 16, 10)


def _cage(canvas: Canvas, rule: Rule) -> None:
    canvas.cage(rule.cells, "".join(map(str, rule.numbers)), "#2b7fc4" if rule.kind == "sum" else INK)


def _tinted(colour: str, canvas: Canvas, rule: Rule) -> None:
    canvas.shade(rule.cells, colour, 0.6)


def _parity(canvas: Canvas, rule: Rule) -> None:
    for at in canvas.centres(rule.cells):
        if rule.kind == "odd":
            _circle(canvas.shapes, at, _RADIUS, _GREY)
        else:
            _square(canvas.shapes, at, _RADIUS - 1, _GREY)


def _candidates(canvas: Canvas, rule: Rule) -> None:
    for cell in rule.cells:
        canvas.pencil_marks[cell] = canvas.pencil_marks.get(cell, set(rule.digits)) & set(rule.numbers)


def _fortress(canvas: Canvas, rule: Rule) -> None:
    """Each chevron points to the smaller digit."""
    canvas.shade(rule.cells, _GREY, _GREY_TINT)
    centres, outwards = canvas.centres(rule.cells), rule.kind == "maximum"
    for at in centres:
        for out in (1, -1, 1j, -1j):
            if canvas.has(at + out * CELL) and at + out * CELL not in centres:
                tip = at + out * (CELL / 2 - (3 if outwards else 7.5))
                _stroke(canvas.marks, _chevron(tip, out if outwards else -out, 4.5), INK, 1.3)


def _quadruple(canvas: Canvas, rule: Rule) -> None:
    at = sum(canvas.centres(rule.cells)) / 4
    _circle(canvas.marks, at, 13, "white", INK, 1.2)
    rows = [" ".join(map(symbol, part)) for part in (rule.numbers[:2], rule.numbers[2:]) if part]
    for index, row in enumerate(rows):
        canvas.marks.label(row, at.real, at.imag + 10 * index - 5 * (len(rows) - 1), 10)


# Pairs


def _dot(canvas: Canvas, rule: Rule) -> None:
    at = sum(canvas.centres(rule.cells)) / 2
    fill, ink = ("white", INK) if rule.kind == "white-dot" else (INK, "white")
    is_usual = rule.numbers == rule.default_numbers()
    _circle(canvas.marks, at, 5.5 if is_usual else 7.5, fill, INK, 1.2)
    if not is_usual:
        canvas.marks.label(str(rule.number), at.real, at.imag, 10, fill=ink)


def _numeral(canvas: Canvas, rule: Rule) -> None:
    at = sum(canvas.centres(rule.cells)) / 2
    _circle(canvas.marks, at, 7.5, "white")
    canvas.marks.label(rule.kind.upper(), at.real, at.imag, 15, font_weight="bold")


def _greater_than(canvas: Canvas, rule: Rule) -> None:
    high, low = canvas.centres(rule.cells)
    at, heading = (high + low) / 2, _heading(high, low)
    _circle(canvas.marks, at, 7, "white")
    _stroke(canvas.marks, _chevron(at + 3 * heading, heading, 5.5), INK, 1.8)


# Lines


def _thermo(canvas: Canvas, rule: Rule) -> None:
    points = canvas.centres(rule.cells)
    _stroke(canvas.shapes, points, _GREY, 15)
    _circle(canvas.shapes, points[0], _RADIUS, _GREY)
    if rule.kind == "slow-thermo":
        _stroke(canvas.shapes, points, "white", 5)
        _circle(canvas.shapes, points[0], _RADIUS - 5, "white")


def _coloured_line(canvas: Canvas, rule: Rule) -> None:
    """A line that runs along an earlier one is thinner, so that both show."""
    steps = [frozenset(step) for step in pairwise(rule.cells)]
    depth = max(canvas.next_number(step) for step in set(steps))
    colour = _DUTCH_WHISPER if _is_dutch(rule) else _LINE_COLOURS[rule.kind]
    points = canvas.centres(rule.cells)
    _stroke(canvas.lines, points, colour, max(10 - 4.5 * depth, 2))
    if rule.kind == "zipper":
        middle = (points[len(points) // 2] + points[(len(points) - 1) // 2]) / 2
        _circle(canvas.lines, middle, 9, colour)


def _number_on_line(canvas: Canvas, rule: Rule) -> None:
    """For lines that look alike and have different numbers."""
    at = sum(canvas.centres(rule.cells[:2])) / 2
    _square(canvas.marks, at, 6.5, "white", _DARK_GREY)
    canvas.marks.label(str(rule.number), at.real, at.imag, 10)


def _from_the_rim(points: list[complex], radius: float) -> list[complex]:
    """A circle is left unfilled, so that it hides no other mark. Its line starts at its rim."""
    return [points[0] + radius * _heading(*points[:2]), *points[1:]]


def _arrow(canvas: Canvas, rule: Rule) -> None:
    points = canvas.centres(rule.cells)
    length = rule.number if rule.numbers else 1
    bulb, shaft = points[:length], points[length:]
    shaft.insert(0, min(bulb, key=lambda point: abs(point - shaft[0]) or CELL**2))
    heading = _heading(*shaft[-2:])
    shaft = _from_the_rim([*shaft[:-1], shaft[-1] + 8 * heading], _RADIUS)
    _stroke(canvas.lines, shaft, _DARK_GREY, 2.2)
    _stroke(canvas.lines, _chevron(shaft[-1], heading, 7), _DARK_GREY, 2.2)
    if length == 1:
        _circle(canvas.bulbs, bulb[0], _RADIUS, "none", _DARK_GREY, 2.2)
    else:
        _stroke(canvas.bulbs, bulb, _DARK_GREY, 2 * _RADIUS + 2.2)
        _stroke(canvas.bulbs, bulb, "white", 2 * _RADIUS - 2.2)
        if list(rule.cells[:length]) != sorted(rule.cells[:length]):
            canvas.notes.append(str(rule))  # the pill does not read in the usual direction


def _line_with_ends(colour: str, canvas: Canvas, rule: Rule) -> None:
    points = canvas.centres(rule.cells)
    _stroke(canvas.lines, _from_the_rim(_from_the_rim(points, _RADIUS)[::-1], _RADIUS), colour, 3)
    for at in (points[0], points[-1]):
        if rule.kind == "lockout":
            corners = path_through([at + (CELL / 2 - 2) * 1j**turn for turn in range(4)])
            canvas.bulbs.add("path", d=f"{corners}Z", fill="none", stroke=colour, stroke_width=2.2)
        else:
            _circle(canvas.bulbs, at, _RADIUS, "none", colour, 2.2)


# Outside the grid


def _outside(canvas: Canvas, rule: Rule) -> None:
    first, second = canvas.centres(rule.cells[:2])
    at = canvas.place_outside(first, first - second)
    if rule.kind == "skyscraper":
        _square(canvas.marks, at, 12, "none", INK)
    elif rule.kind == "x-sum":
        _circle(canvas.marks, at, 14, "none", INK, 1)
    canvas.marks.label(str(rule.number), at.real, at.imag, 17)


def _little_killer(canvas: Canvas, rule: Rule) -> None:
    first, *rest = canvas.centres(rule.cells[:2])
    # A corner's diagonal has one cell, and runs across the corner.
    step = (
        rest[0] - first
        if rest
        else CELL * complex(-1 if first.real < CELL else 1, 1 if first.imag < CELL else -1)
    )
    at, heading = canvas.place_outside(first, -step), step / abs(step)
    tip = at + 27 * heading
    _stroke(canvas.marks, [at + 14 * heading, tip], INK, 1.3)
    _stroke(canvas.marks, _chevron(tip, heading, 3.5), INK, 1.3)
    canvas.marks.label(str(rule.number), at.real, at.imag, 17)


_LINE_PAINTERS: dict[str, Callable[[Canvas, Rule], None]] = {
    **dict.fromkeys(("thermo", "slow-thermo"), _thermo),
    **dict.fromkeys(_LINE_COLOURS, _coloured_line),
    **dict.fromkeys(("arrow", "pill-arrow"), _arrow),
    "between": partial(_line_with_ends, "#6fa8dc"),
    "double-arrow": partial(_line_with_ends, _DARK_GREY),
    "lockout": partial(_line_with_ends, "#7c8ce0"),
}
_PAINTERS: dict[str, Callable[[Canvas, Rule], None]] = {
    **dict.fromkeys(("falling-diagonal", "rising-diagonal"), _diagonal),
    "windoku": _windoku,
    "extra-region": _extra_region,
    "clone": _clone,
    **dict.fromkeys(("cage", "sum"), _cage),
    "row-indexer": partial(_tinted, "#b5e3b0"),
    "column-indexer": partial(_tinted, "#f5b5b5"),
    **dict.fromkeys(("odd", "even"), _parity),
    "candidates": _candidates,
    **dict.fromkeys(("minimum", "maximum"), _fortress),
    "quadruple": _quadruple,
    **dict.fromkeys(("white-dot", "black-dot"), _dot),
    **dict.fromkeys(("x", "v"), _numeral),
    "greater-than": _greater_than,
    **_LINE_PAINTERS,
    **dict.fromkeys(("sandwich", "skyscraper", "x-sum"), _outside),
    "little-killer": _little_killer,
}

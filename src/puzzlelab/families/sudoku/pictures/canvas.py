"""The layers of a grid's picture, and the room on them that marks share. A point is a complex number."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence

from puzzlelab.families.sudoku.pictures.terminal import wrap_notes
from puzzlelab.io.picture import INK, Picture

CELL = 48
_MARGIN = 4
_CAGE_INSET = 4.5
_NOTE_SIZE = 13
_NOTE_LINE = 18


class Canvas:
    def __init__(self, size: int) -> None:
        self.size = size
        self.side = size * CELL
        self._layers = [Picture(self.side, self.side) for _ in range(7)]
        self._tints, self.shapes, self.lines, self.bulbs, self.grid, self.marks, self.digits = self._layers
        self.pencil_marks: dict[int, set[int]] = {}
        self.clones: list[set[int]] = []
        """Sets of cells that hold the same digit."""
        self._taken: Counter[Hashable] = Counter()
        self._cages: list[tuple[Collection[int], int]] = []
        self._outside: list[complex] = []
        self.notes: list[str] = []

    @property
    def has_cages(self) -> bool:
        return bool(self._cages)

    def centres(self, cells: Iterable[int]) -> list[complex]:
        return [complex(cell % self.size + 0.5, cell // self.size + 0.5) * CELL for cell in cells]

    def has(self, point: complex) -> bool:
        return 0 < point.real < self.side and 0 < point.imag < self.side

    def next_number(self, of: Hashable) -> int:
        """0 at the first call for each thing, then 1, and so on."""
        self._taken[of] += 1
        return self._taken[of] - 1

    def shade(self, cells: Iterable[int], colour: str, opacity: float) -> None:
        for at in self.centres(cells):
            x, y = at.real - CELL / 2, at.imag - CELL / 2
            self._tints.add("rect", x=x, y=y, width=CELL, height=CELL, fill=colour, fill_opacity=opacity)

    def cage(self, cells: Sequence[int], total: str, colour: str = INK) -> None:
        """A cage that overlaps others lies further in, and its sum goes beside theirs."""
        depths = {depth for others, depth in self._cages if not set(others).isdisjoint(cells)}
        depth = min(set(range(len(depths) + 1)) - depths)
        self._cages.append((cells, depth))
        inset = _CAGE_INSET + 3 * min(depth, 4)
        self.grid.add("path", d="".join(self.outline(cells, inset)), stroke=colour, stroke_dasharray="3 2.5")
        if total:
            (centre,) = self.centres([min(cells)])
            x, y = centre.real - CELL / 2 + inset - 2, centre.imag - CELL / 2 + inset - 2
            x += 12 * self.next_number(("sum", centre))
            width = 3 + 6.5 * len(total)
            self.marks.add("rect", x=x, y=y, width=width, height=12, rx=2, fill="white")
            self.marks.label(total, x + width / 2, y + 6, 11, fill=colour)

    def place_outside(self, first: complex, step: complex) -> complex:
        """Room for a clue, one step out from the first cell that it is about, or more if that is taken."""
        at = first + step * (1 if step.real and step.imag else 0.9)
        while any(abs(at - other) < 28 for other in self._outside):
            at += step * 0.65
        self._outside.append(at)
        return at

    def outline(self, cells: Iterable[int], inset: float) -> Iterator[str]:
        """Path segments just inside the edge of an area."""
        area = self.centres(cells)
        for centre in area:
            for out in (1, -1, 1j, -1j):
                if centre + out * CELL in area:
                    continue
                ends = []
                for along in (out * 1j, out * -1j):
                    # An edge stops short at an outer corner, and runs over at an inner one.
                    beside = centre + along * CELL
                    overrun = -inset if beside not in area else inset if beside + out * CELL in area else 0
                    ends.append(centre + out * (CELL / 2 - inset) + along * (CELL / 2 + overrun))
                yield path_through(ends)

    def finished(self) -> Picture:
        """The layers in order, with margins for the clues outside, and the notes beneath."""
        xs = [0, self.side, *(at.real + reach for at in self._outside for reach in (-16, 16))]
        ys = [0, self.side, *(at.imag + reach for at in self._outside for reach in (-16, 16))]
        width, height = max(xs) - min(xs) + 2 * _MARGIN, max(ys) - min(ys) + 2 * _MARGIN
        lines = wrap_notes(self.notes, int(width / (0.58 * _NOTE_SIZE)))
        page = Picture(width, height + _NOTE_LINE * len(lines) + _MARGIN * bool(lines))
        for layer in self._layers:
            page.place(layer, _MARGIN - min(xs), _MARGIN - min(ys))
        for index, line in enumerate(lines):
            y = height + _NOTE_LINE * (index + 0.6)
            page.label(line, _MARGIN, y, _NOTE_SIZE, text_anchor="start")
        return page


def path_through(points: Iterable[complex]) -> str:
    return "M" + "L".join(f"{point.real:g} {point.imag:g}" for point in points)

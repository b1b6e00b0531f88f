"""Reasons for having no solution that need no search."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from math import gcd
from operator import itemgetter, or_

from puzzlelab.families.pack.lattices import SQUARE, TRIANGLE
from puzzlelab.families.pack.setting import Setting
from puzzlelab.families.pack.shapes import Cell, Piece, Shape, components, extent, stock_without

_HINT = "gaps=true lets cells stay empty"
_SLOPES = ((1, 1, 1), (1, 1, -1), (1, -1, 1), (1, -1, -1))
_MOST_COLOURS = 30


def find(puzzle: Setting, stock: Sequence[Piece], *, gaps: bool) -> str | None:
    """Why this stock cannot go on the puzzle's board. Pieces already placed are taken out of both."""
    if not puzzle.already_placed:
        return _reason(puzzle, puzzle.cells, stock, gaps)
    covered = {cell for placed in puzzle.already_placed for cell in placed.cells}
    left = stock_without(stock, (placed.piece for placed in puzzle.already_placed))
    board = tuple(cell for number, cell in enumerate(puzzle.cells) if number not in covered)
    reason = _reason(puzzle, board, left, gaps)
    return reason and f"apart from the placed pieces, {reason}"


def _reason(puzzle: Setting, board: Shape, stock: Sequence[Piece], gaps: bool) -> str | None:
    needed = sum(piece.least * piece.size for piece in stock)
    if needed > len(board):
        return (
            f"the pieces cover {needed} cells, but the board has only {len(board)}"
            " (copies such as 0-1 or any make a piece optional)"
        )
    if not board:
        return None
    if not gaps and (reason := _areas_differ(len(board), needed, stock)):
        return reason
    if reason := _misfit(puzzle, board, stock):
        return reason
    if gaps:
        required = [piece for piece in stock if piece.least]
        return _too_few_pieces(puzzle, board, stock) or _stripes_run_out(puzzle, board, required, needed)
    if len(stock) == 1:  # the area settles its copies
        stock = [
            replace(piece, least=len(board) // piece.size, most=len(board) // piece.size) for piece in stock
        ]
    return (
        _bad_island(puzzle, board, stock)
        or _colours_differ(puzzle, board, stock)
        or _stripes_run_out(puzzle, board, stock, len(board))
        or _unreachable_cell(puzzle, board, stock)
    )


def _sums(choices: Iterable[tuple[int, int]], limit: int) -> int:
    """The totals up to `limit` that (value, most copies) can make, as the bits of a number."""
    totals, mask = 1, (2 << limit) - 1
    for value, copies in choices:
        batch = 1
        while copies > 0:  # batches of 1, 2, 4... make every number of copies
            totals = (totals | totals << value * min(batch, copies)) & mask
            copies, batch = copies - batch, 2 * batch
    return totals


def _areas_differ(area: int, needed: int, stock: Sequence[Piece]) -> str | None:
    optional = [(piece.size, piece.most_within(area) - piece.least) for piece in stock]
    totals = _sums(optional, area - needed)
    if totals >> (area - needed):
        return None
    if all(piece.least == piece.most for piece in stock):
        return f"the pieces cover {needed} cells, but the board has {area}; {_HINT}"
    nearest = needed + totals.bit_length() - 1
    return f"no choice of pieces covers the board's {area} cells: the nearest below is {nearest}; {_HINT}"


def _too_few_pieces(puzzle: Setting, board: Shape, stock: Sequence[Piece]) -> str | None:
    required = len(board) - len(puzzle.optional_cells)
    possible = sum(piece.size * piece.most_within(len(board)) for piece in stock)
    if possible < required:
        return f"the pieces cover at most {possible} cells, but {required} may not stay empty"
    return None


class _Room:
    """Some cells as the bits of a number, so that a shape is tried at all of them at once."""

    def __init__(self, puzzle: Setting, board: Shape) -> None:
        self._puzzle, self._sides = puzzle, extent(board)
        self._by_site = [0] * puzzle.geometry.sites
        for cell in board:
            self._by_site[puzzle.geometry.site(cell)] |= 1 << self.bit(cell)
        self._cells = sum(self._by_site)

    def bit(self, cell: Cell) -> int:
        """The sides are doubled, so that nothing wraps."""
        return (cell[0] * 2 * self._sides[1] + cell[1]) * 2 * self._sides[2] + cell[2]

    def reached_by(self, piece: Piece) -> Iterator[int]:
        """The cells that the piece can cover, for each way that it lies, and first as it was drawn."""
        yield self._reached(piece.cells)
        yield from map(self._reached, self._puzzle.ways_to_lie(piece))

    def _reached(self, shape: Shape) -> int:
        if any(side > limit for side, limit in zip(extent(shape), self._sides, strict=True)):
            return 0
        places, first = self._by_site[self._puzzle.geometry.site(shape[0])], self.bit(shape[0])
        for cell in shape:
            places &= self._cells >> self.bit(cell) - first
            if not places:
                return 0
        return reduce(or_, (places << self.bit(cell) - first for cell in shape))


def _misfit(puzzle: Setting, board: Shape, stock: Sequence[Piece]) -> str | None:
    room = _Room(puzzle, board)
    for piece in stock:
        if piece.least and puzzle.is_flat and not puzzle.geometry.is_flat(piece.cells):
            return (
                f"the piece {piece.name} is solid, and fits nowhere on a flat board"
                " (in a drawing, a blank line starts a layer and a comma starts a piece)"
            )
        if piece.least and not any(room.reached_by(piece)):
            return f"the piece {piece.name} fits nowhere on the board"
    return None


def _unreachable_cell(puzzle: Setting, board: Shape, stock: Sequence[Piece]) -> str | None:
    """It is worth the time only where placed pieces may have left a nook."""
    if not puzzle.already_placed:
        return None
    room = _Room(puzzle, board)
    unreached = sum(1 << room.bit(cell) for cell in board)
    for reached in (reached for piece in stock for reached in room.reached_by(piece)):
        if not (unreached := unreached & ~reached):
            return None
    cell = next(cell for cell in board if unreached >> room.bit(cell) & 1)
    return f"no piece can cover cell {puzzle.cells.index(cell)}; {_HINT}"


def _bad_island(puzzle: Setting, board: Shape, stock: Sequence[Piece]) -> str | None:
    islands = list(components(board, puzzle.geometry))
    if len(islands) == 1 or any(len(list(components(p.cells, puzzle.geometry))) > 1 for p in stock):
        return None
    totals = _sums(((piece.size, piece.most_within(len(board))) for piece in stock), len(board))
    for island in islands:
        if not totals >> len(island) & 1:
            return (
                f"the separate part of the board that holds cell {puzzle.cells.index(island[0])} has an"
                f" area of {len(island)}, which no choice of pieces covers; {_HINT}"
            )
    return None


def _colours_differ(puzzle: Setting, board: Shape, stock: Sequence[Piece]) -> str | None:
    """Two colours say something where a piece covers the same excess of one or the other however it lies."""

    def excess(shape: Shape, shade: Callable[[Cell], int]) -> int:
        return abs(sum(1 if shade(cell) % 2 else -1 for cell in shape))

    colourings: dict[str, Callable[[Cell], int]] = {}
    stripes: dict[str, Callable[[Cell], int]] = {}
    if puzzle.geometry is TRIANGLE:
        colourings["by the way that the triangles point"] = TRIANGLE.site
    elif puzzle.geometry is SQUARE:
        colourings["like a chessboard"] = sum
        axes = {"rows": 1, "columns": 2} if puzzle.is_flat else {"layers": 0, "rows": 1, "columns": 2}
        stripes = {f"in alternate {name}": itemgetter(axis) for name, axis in axes.items()}
    if all(len({excess(piece.cells, shade) for shade in stripes.values()}) == 1 for piece in stock):
        colourings |= stripes
    for name, shade in colourings.items():
        wanted = excess(board, shade)
        if not _can_balance(wanted, [(excess(piece.cells, shade), piece) for piece in stock], len(board)):
            dark = (len(board) + wanted) // 2
            return (
                f"coloured {name}, the board has {dark} cells of one colour and {len(board) - dark}"
                " of the other, which the pieces cannot match"
            )
    return None


def _can_balance(wanted: int, excesses: Sequence[tuple[int, Piece]], area: int) -> bool:
    most = sum(excess * piece.most_within(area) for excess, piece in excesses)
    if wanted > most or any(piece.least != piece.most for _, piece in excesses):
        return wanted <= most
    # Those that favour the board's rarer colour must make up half of the difference.
    half, odd = divmod(most - wanted, 2)
    return not odd and _sums(((excess, piece.least) for excess, piece in excesses), half) >> half > 0


def _stripes_run_out(puzzle: Setting, board: Shape, stock: Sequence[Piece], area: int) -> str | None:
    """A bar takes equally from diagonal stripes of several colours, and so does any piece made of bars."""

    def rarest(shape: Shape, colours: int) -> int:
        tallies = (Counter((a * z + b * y + c * x) % colours for z, y, x in shape) for a, b, c in _SLOPES)
        return min(tally[colour] for tally in tallies for colour in range(colours))

    if puzzle.geometry is not SQUARE:
        return None
    common = gcd(*(piece.size for piece in stock))
    for colours in range(2, min(common, _MOST_COLOURS) + 1):
        is_even = common % colours == 0 and all(rarest(p.cells, colours) * colours == p.size for p in stock)
        if is_even and (cells := rarest(board, colours)) * colours < area:
            return (
                f"in diagonal stripes of {colours} colours, the pieces cover {area // colours} cells of each,"
                f" but the board has only {cells} of one"
            )
    return None

"""The reference search: cover the first open cell in every way, or leave it empty."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from puzzlelab.core.method import Search
from puzzlelab.families.pack.rules import FEATURES, Pack, Packing, Placement
from puzzlelab.families.pack.search.turning import Frame, frame_of, turned
from puzzlelab.families.pack.shapes import Cell, Piece

Move = tuple[Piece | None, Placement]
"""A piece and its cells, or None and one cell for a gap."""


class Plain(Search[Pack, Packing]):
    handles = FEATURES

    def optimum(self) -> int | None:
        area = len(self.puzzle.cells)
        for wanted in range(area // min(piece.size for piece in self.puzzle.stock), -1, -1):
            if next(self.solutions(wanted), None) is not None:
                return wanted
        return None

    def solutions(self, best: int | None) -> Iterator[Packing]:
        """The stack holds the untried moves of each depth: recursion would overflow on a large board."""
        moves: list[Move] = []
        stack = [iter(self._next_moves(moves))]
        while stack:
            del moves[len(stack) - 1 :]
            if (move := next(stack[-1], None)) is None:
                stack.pop()
                continue
            self.monitor.tick()
            moves.append(move)
            packing = [cells for piece, cells in moves if piece]
            if self.monitor.watcher:
                self.monitor.watcher(tuple(packing))
            room = len(self.puzzle.cells) - sum(len(cells) for _, cells in moves)
            if self._area_owed(moves, best or 0) > room:
                continue
            if room:
                stack.append(iter(self._next_moves(moves)))
            else:
                yield tuple(sorted(packing))

    def _area_owed(self, moves: list[Move], wanted: int) -> int:
        """The fewest cells that the pieces still to be placed will take."""
        stock, used = self.puzzle.stock, Counter(piece.name for piece, _ in moves if piece)
        required = sum(piece.size * max(0, piece.least - used[piece.name]) for piece in stock)
        return max(required, (wanted - used.total()) * min(piece.size for piece in stock))

    def _next_moves(self, moves: list[Move]) -> list[Move]:
        covered = {cell for _, cells in moves for cell in cells}
        used = Counter(piece.name for piece, _ in moves if piece)
        for placed in self.puzzle.already_placed:
            if placed.cells[0] not in covered:
                return [(placed.piece, placed.cells)]
        cell, first = next(item for item in self._numbers.items() if item[1] not in covered)
        z, y, x = self.puzzle.geometry.slide_to(cell)
        following: list[Move] = []
        for piece, steps in self._orientations:
            if used[piece.name] != piece.most:
                cells = [self._numbers.get((z + dz, y + dy, x + dx), -1) for dz, dy, dx in steps]
                if cells[0] == first and -1 not in cells and covered.isdisjoint(cells):
                    following.append((piece, tuple(sorted(cells))))
        return [*following, (None, (first,))] if first in self.puzzle.optional_cells else following

    @cached_property
    def _frame(self) -> Frame:
        return frame_of(self.puzzle)

    @cached_property
    def _numbers(self) -> dict[Cell, int]:
        """Each cell's number, in the order of the search."""
        axes = self._frame.axes
        numbered = [(cell, number) for number, cell in enumerate(self._frame.cells)]
        return dict(sorted(numbered, key=lambda item: [item[0][axis] for axis in axes]))

    @cached_property
    def _orientations(self) -> list[tuple[Piece, tuple[Cell, ...]]]:
        puzzle, axes = self.puzzle, self._frame.axes
        return [(piece, steps) for piece in puzzle.stock for steps in turned(puzzle, piece.cells, axes)]

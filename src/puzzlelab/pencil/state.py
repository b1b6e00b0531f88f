"""A partly filled board, and the rules that many genres check on one.

Each rule yields only the faults that no way of filling the rest could mend.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from puzzlelab.core.grid import STEPS, Cell, Edge, Grid, cell_name, edge_between


class State(dict[Any, int | None]):
    """The value of each cell or edge. It is None where that is still open, and 0 off the board."""

    def __missing__(self, place: Any) -> int:
        return 0

    def having(self, value: int | None) -> list[Any]:
        return [place for place, own in self.items() if own == value]

    def allowing(self, value: int) -> list[Any]:
        return [place for place, own in self.items() if own is None or own == value]

    def possible(self, places: Iterable[Any]) -> range:
        """How many of these places may come to have the value 1."""
        values = [self[place] for place in places]
        return range(values.count(1), values.count(1) + values.count(None) + 1)

    def lines_at(self, point: Cell) -> list[int | None]:
        """The values of its four edges: up, right, down and left."""
        r, c = point
        return [self[edge_between(point, (r + down, c + across))] for down, across in STEPS]

    def wrong_views(self, board: Grid, clues: Mapping[Cell, str]) -> Iterator[str]:
        """A clue is unshaded. A number counts the cells that it sees up to the shaded ones, and its own."""
        for cell, clue in clues.items():
            if self[cell] == 1:
                yield f"the clue at {cell_name(cell)} is shaded"
            least = most = 1
            for step in STEPS:
                values = [*(self[seen] for seen in board.ray(cell, step)), 1]
                most += values.index(1)
                least += next(at for at, value in enumerate(values) if value != 0)
            if clue.isdigit() and not least <= int(clue) <= most:
                amount = "many" if int(clue) < least else "few"
                yield f"the {clue} at {cell_name(cell)} sees too {amount} cells"

    def apart(self, board: Grid, value: int, what: str) -> Iterator[str]:
        """The cells of this value must be joined."""
        groups = board.groups(self.allowing(value))
        firsts = [next((cell for cell in group if self[cell] == value), None) for group in groups]
        if len(sure := list(filter(None, firsts))) > 1:
            yield f"the {what} at {cell_name(sure[0])} and {cell_name(sure[1])} are not joined"

    def squares(self, board: Grid, value: int, what: str) -> Iterator[str]:
        """No 2x2 square may have this value all over."""
        for a, b, c, d in board.squares:
            if self[a] == value and self[b] == self[c] == self[d] == value:
                yield f"the 2x2 square at {cell_name(a)} is all {what}"

    def touching(self, board: Grid, what: str, *, at_corners: bool = False) -> Iterator[str]:
        """Cells of the value 1 must keep apart."""
        for cell in self.having(1):
            for other in board.around(cell) if at_corners else board.neighbours(cell):
                if self[other] == 1:
                    yield f"the {what} at {cell_name(cell)} and {cell_name(other)} touch"

    def repeats(self, groups: Iterable[Iterable[Cell]], kind: str) -> Iterator[str]:
        """No number may come twice in a group."""
        for group in groups:
            seen: dict[int, Cell] = {}
            for cell in group:
                if (value := self[cell]) and (first := seen.setdefault(value, cell)) != cell:
                    yield f"{cell_name(first)} and {cell_name(cell)} are both {value}, in one {kind}"

    def not_one_loop(self, points: Grid) -> Iterator[str]:
        """The edges of the value 1 must form a single loop."""
        lines: list[Edge] = self.having(1)
        near: dict[Cell, list[Cell]] = {}
        for a, b in lines:
            near.setdefault(a, []).append(b)
            near.setdefault(b, []).append(a)
        for point, others in near.items():
            if len(others) > 2:
                yield f"the line branches at {cell_name(point)}"
            elif len(others) == 1 and 2 not in self.possible(points.edges_at(point)):
                yield f"the line ends at {cell_name(point)}"
        if not lines and None not in self.values():
            yield "there is no loop"
        pieces = points.groups(near, {edge for edge, value in self.items() if value != 1})
        for piece in pieces if len(pieces) > 1 else ():
            if all(len(near[point]) == 2 for point in piece):
                yield f"the loop through {cell_name(piece[0])} leaves out other lines"

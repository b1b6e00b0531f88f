"""Pieces that are already on the board: letters in the drawing, and the key `placed`."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from puzzlelab.errors import PuzzleError, excerpt, unknown
from puzzlelab.families.pack.keys.drawings import BoardCells, Mark
from puzzlelab.families.pack.keys.tidying import NAME
from puzzlelab.families.pack.lattices import Lattice
from puzzlelab.families.pack.shapes import Piece, Shape, mirrored, shape_of, slid

Placement = tuple[int, ...]
"""The numbers of the cells that one piece covers, rising."""

_ITEM = re.compile(rf"({NAME})?\(([0-9]{{1,9}}(?:,[0-9]{{1,9}})*),?\)")
_MOST_TRIALS = 20_000


class Placed(NamedTuple):
    cells: Placement
    piece: Piece
    name: str
    """Which of the piece's labels this copy has."""

    def __str__(self) -> str:
        return f"{self.name}({','.join(map(str, self.cells))})"


class PlacedReader:
    def __init__(self, board: BoardCells, lattice: Lattice, by_shape: Mapping[Shape, Piece]) -> None:
        self._board, self._lattice, self._by_shape = board, lattice, by_shape
        stock = dict.fromkeys(by_shape.values())
        self._by_name = {label.name: piece for piece in stock for label in piece.labels}

    def from_letters(self) -> list[Placed]:
        cells_of: dict[str, list[int]] = {}
        for number, mark in self._board.marks.items():
            if mark.character != "+":
                cells_of.setdefault(mark.character, []).append(number)
        placed = []
        for cells in cells_of.values():
            mark = self._board.marks[cells[0]]
            name = self._name_for(mark)
            piece = self._by_name[name]
            try:
                placed += [Placed(copy, piece, name) for copy in self._copies(cells, piece, name)]
            except PuzzleError as error:
                raise PuzzleError(f"{mark.where}, but {error}") from None
        return self._within_stock(placed)

    def from_key(self, text: str, earlier: Sequence[Placed]) -> list[Placed]:
        """Those that the text lists, after the earlier ones."""
        if rest := _ITEM.sub("", text):
            raise PuzzleError(f"{excerpt(rest)} is not a piece with its cells, such as F(1,2,10,11,21)")
        placed, area = list(earlier), len(self._board.cells)
        covered = {cell for each in earlier for cell in each.cells}
        for item in _ITEM.finditer(text):
            cells = tuple(sorted(map(int, item[2].split(","))))
            for cell in cells:
                if cell >= area:
                    raise PuzzleError(f"{excerpt(item[0])}: there is no cell {cell}; the last is {area - 1}")
                if cell in covered:
                    raise PuzzleError(f"{excerpt(item[0])}: cell {cell} is covered twice")
                covered.add(cell)
            piece = self._piece_on(cells)
            name = self._spelt(item[1]) if item[1] else piece and piece.name
            if not name:
                raise PuzzleError(f"{excerpt(item[0])} is not the shape of any piece")
            if piece is not self._by_name[name] or piece is None:
                raise PuzzleError(f"{excerpt(item[0])}: {self._misfit(cells, self._by_name[name], name)}")
            placed.append(Placed(cells, piece, name))
        return self._within_stock(placed)

    def _spelt(self, word: str) -> str:
        names = [name for name in self._by_name if name.lower() == word.lower()]
        if word not in names and len(names) != 1:
            raise unknown("piece", word, self._by_name)
        return word if word in names else names[0]

    def _name_for(self, mark: Mark) -> str:
        """A letter is the piece of that name, or else the only one whose name starts with it."""
        letter = mark.character
        if letter in self._by_name:
            return letter
        for ending in ("", r"\d+", ".+"):
            names = [name for name in self._by_name if re.fullmatch(f"(?i){letter}{ending}", name)]
            if len(names) > 1:
                raise PuzzleError(
                    f"{mark.where}, which could be {names[0]} or {names[1]}; name the piece with one letter,"
                    f" or give its cells in the key placed, as in placed={names[0]}(0,1,2)"
                )
            if names:
                return names[0]
        advice = "triangles need lattice=triangle" if letter == "v" else "write . where there is no cell"
        raise PuzzleError(f"{mark.where}, and no piece has that name; {advice}")

    def _copies(self, cells: list[int], piece: Piece, name: str) -> list[Placement]:
        """One letter may stand for several copies, if there is just one way to cut its cells into them."""
        ways = [] if len(cells) % piece.size else list(islice(self._cuts(cells, piece), 2))
        if not ways:
            raise PuzzleError(self._misfit(cells, piece, name))
        if len(ways) > 1:
            raise _unclear(name)
        return ways[0]

    def _cuts(self, numbers: list[int], piece: Piece) -> Iterator[list[Placement]]:
        number = {self._board.cells[each]: each for each in numbers}
        starting_at: dict[int, list[Placement]] = {each: [] for each in numbers}
        for shape in (shape for shape, owner in self._by_shape.items() if owner is piece):
            for moved in slid(shape, islice(number, len(numbers) - piece.size + 1), self._lattice):
                if -1 not in (cells := tuple(number.get(cell, -1) for cell in moved)):
                    starting_at[cells[0]].append(cells)
        stack: list[tuple[frozenset[int], list[Placement]]] = [(frozenset(numbers), [])]
        for _ in range(_MOST_TRIALS):
            if not stack:
                return
            left, cut = stack.pop()
            if left:
                fitting = filter(left.issuperset, starting_at[min(left)])
                stack += [(left.difference(cells), [*cut, cells]) for cells in fitting]
            else:
                yield cut
        raise _unclear(piece.name)

    def _piece_on(self, cells: Sequence[int]) -> Piece | None:
        return self._by_shape.get(shape_of((self._board.cells[cell] for cell in cells), self._lattice))

    def _misfit(self, cells: Sequence[int], piece: Piece, name: str) -> str:
        wrong = f"these cells are not the shape of the piece {name}"
        if self._by_shape.get(mirrored((self._board.cells[cell] for cell in cells), self._lattice)) is piece:
            return f"these cells are the mirror image of the piece {name}, which cannot lie that way"
        if other := self._piece_on(cells):
            return f"{wrong}: they are that of {other.name}"
        return f"{wrong}: it has {piece.size}, not {len(cells)}" if len(cells) % piece.size else wrong

    @staticmethod
    def _within_stock(placed: list[Placed]) -> list[Placed]:
        for piece, copies in Counter(each.piece for each in placed).items():
            if piece.most is not None and copies > piece.most:
                raise PuzzleError(
                    f"the piece {piece.name} is placed {copies} times, but the stock has {piece.most}"
                )
        return placed


def _unclear(name: str) -> PuzzleError:
    return PuzzleError(
        f"the letters do not show where one copy of {name} ends and the next begins; give each copy a name"
        f" of its own, or its cells in the key placed, as in placed={name}(0,1){name}(2,3)"
    )

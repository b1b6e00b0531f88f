"""A solution's text, the checker, and the symmetries."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from puzzlelab.core.puzzle import Goal, Group
from puzzlelab.errors import BrokenRule, excerpt
from puzzlelab.families.pack import keys, obstacles, shapes
from puzzlelab.families.pack.keys.placed import Placement as Placement
from puzzlelab.families.pack.setting import FEATURES as FEATURES
from puzzlelab.families.pack.setting import Packing as Packing
from puzzlelab.families.pack.setting import Setting, layout_of
from puzzlelab.families.pack.shapes import Piece

_BRACKETS = re.compile(r"(\((\d{1,9}(,\d{1,9})*,?)?\),?)+", re.ASCII)


class Pack(Setting):
    """Pieces on a board. A solution is one bracket of cell numbers for each piece: `(0,1,3)(2,4,5)`."""

    family_module = "puzzlelab.families.pack.family"

    def check(self, solution: Packing) -> None:
        covered: set[int] = set()
        copies: Counter[str] = Counter()
        for placement in solution:
            for cell in placement:
                if not 0 <= cell < len(self.cells):
                    raise BrokenRule(f"there is no cell {cell}: they run from 0 to {len(self.cells) - 1}")
                if cell in covered:
                    raise BrokenRule(f"cell {cell} is covered twice")
                covered.add(cell)
            copies[self._identify(placement).name] += 1
        for piece in self.stock:
            used = copies[piece.name]
            if used < piece.least or (piece.most is not None and used > piece.most):
                raise BrokenRule(f"it has {used} of the piece {piece.name}, not {keys.copies_of(piece)}")
        for placed in self.already_placed:
            if placed.cells not in map(tuple, map(sorted, solution)):
                raise BrokenRule(f"the placed piece {placed} is not there")
        if len(covered) < len(self.cells) and (
            empty := set(range(len(self.cells))) - covered - self.optional_cells
        ):
            raise BrokenRule(
                f"cell {min(empty)} is empty, and gaps are not allowed{' there' * self.allows_gaps}"
            )

    def format_solution(self, solution: Packing) -> str:
        return "".join(f"({','.join(map(str, cells))})" for cells in sorted(map(sorted, solution))) or "()"

    def parse_solution(self, text: str) -> Packing | None:
        text = "".join(text.split())
        if not re.match(r"\([-\d)]", text):
            return None
        if not _BRACKETS.fullmatch(text):
            if re.search(r"[^\W\d]{3}", text):
                return None  # words: a message such as "(3 left)"
            raise BrokenRule(f"{excerpt(text)} is not brackets of cell numbers, such as (0,1,3)(2,4,5)")
        brackets = re.findall(r"\(([\d,]+)\)", text)
        return tuple(sorted(tuple(sorted(map(int, each.strip(",").split(",")))) for each in brackets))

    @property
    def goal(self) -> Goal | None:
        return Goal("pieces", maximise=True) if self.most else None

    def score(self, solution: Packing) -> int:
        return len(solution)

    def solution_layout(self, solution: Packing) -> Any:
        return layout_of(self, solution)

    def obstacle(self) -> str | None:
        return obstacles.find(self, self.stock, gaps=self.allows_gaps)

    def symmetries(self) -> Sequence[Callable[[Packing], Packing]]:
        return Group(self._moves(may_mirror=all(map(self._has_mirror_twin, self.stock))))

    def rotational_symmetries(self) -> Sequence[Callable[[Packing], Packing]]:
        return Group(self._moves(may_mirror=False))

    def to_line(self) -> str:
        """Every shape is drawn, so that a solver needs no table of names. Features add their own keys."""
        lattice, gaps = self.geometry, self.gaps or self.most
        pieces = [
            f"{keys.drawing_of(piece.cells, lattice)}:{piece.least}-{self._stated_limit(piece)}"
            for piece in self.stock
        ]
        marks = {} if gaps else {self.cells[cell]: "+" for cell in self.optional_cells}
        line = {"family": self.family, "board": keys.drawing_of(self.cells, lattice, marks)}
        line |= {"pieces": ",".join(pieces)}
        features = {"lattice": self.lattice} if "lattice" in self.features() else {}
        if self.already_placed:
            features["placed"] = self.format_solution(tuple(placed.cells for placed in self.already_placed))
        return json.dumps({**line, "flips": self.flips, "gaps": gaps, "most": self.most, **features})

    def _stated_limit(self, piece: Piece) -> int:
        return max(piece.least, len(self.cells)) if piece.most is None else piece.most

    def _identify(self, placement: Placement) -> Piece:
        if not placement:
            raise BrokenRule("a piece has no cells")
        if piece := self.piece_at(placement):
            return piece
        place = f"the cells {self.format_solution((placement,))}"
        if twin := self._mirror_twin([self.cells[cell] for cell in placement]):
            rule = "flips are not allowed" if self.is_flat else "a solid piece only rotates"
            raise BrokenRule(f"{place} are the mirror image of {twin.name}, and {rule}")
        raise BrokenRule(f"{place} are not the shape of any piece")

    def _mirror_twin(self, cells: Sequence[shapes.Cell]) -> Piece | None:
        return self._pieces_by_shape.get(shapes.mirrored(cells, self.geometry))

    def _has_mirror_twin(self, piece: Piece) -> bool:
        if self.is_flat and not self.geometry.is_flat(piece.cells):
            return True  # it is never placed
        twin = self._mirror_twin(piece.cells)
        return twin is not None and (twin.least, twin.most) == (piece.least, piece.most)

    def _moves(self, *, may_mirror: bool) -> list["_Move"]:
        """The motions that keep the board, its optional cells and its placed pieces."""
        number = {cell: index for index, cell in enumerate(self.cells)}
        images = []
        for motion in shapes.motions(self.geometry, flat=self.is_flat):
            moved = motion(self.cells)
            if (may_mirror or not motion.mirrors) and number.keys() == set(moved):
                images.append(tuple(number[cell] for cell in moved))
        placed, optional = tuple(each.cells for each in self.already_placed), self.optional_cells
        moves = (
            _Move(image) for image in dict.fromkeys(images) if {image[at] for at in optional} == optional
        )
        return [move for move in moves if move(placed) == placed]


class _Move:
    """A symmetry, from where each cell goes. Images share their placements, which saves time and memory."""

    def __init__(self, image: Sequence[int]) -> None:
        self._image = image
        self._moved: dict[Placement, Placement] = {}

    def __call__(self, packing: Packing) -> Packing:
        for placement in packing:
            if placement not in self._moved:
                self._moved[placement] = tuple(sorted(self._image[cell] for cell in placement))
        return tuple(sorted(map(self._moved.__getitem__, packing)))

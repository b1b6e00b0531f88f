"""Lines that add their digits. A cell that a line names twice counts twice."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations, groupby, pairwise
from typing import Self

from puzzlelab.errors import PuzzleError
from puzzlelab.families.sudoku.kinds.rule import MANY, Order, Propagation, Rule, Statement, moved


def _equal_sums(model: Statement, left: Iterable[int], right: Iterable[int]) -> None:
    model.linear([(1, cell) for cell in left] + [(-1, cell) for cell in right], 0)


class Arrow(Rule):
    """The first cell, the circle, is the sum of the others."""

    kind = "arrow"

    def holds(self, digits: list[int]) -> bool:
        return digits[0] == sum(digits[1:])

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        return [(self.kind, move[self.cells[0]], moved(move, self.cells[1:]))]

    def state(self, model: Statement) -> None:
        _equal_sums(model, self.cells[:1], self.cells[1:])

    def propagate(self, search: Propagation) -> None:
        circle, *shaft = self.cells
        search.balance(shaft, [circle])


class PillArrow(Rule):
    """The first N cells, by default 2, are the decimal digits of the sum of the others.

    So in a large grid, only the first cell of the pill may exceed 9.
    """

    kind = "pill-arrow"
    number_count = (0, 1)

    def default_numbers(self) -> tuple[int, ...]:
        return (2,)

    def number_range(self) -> range:
        return range(2, 4)

    def completed(self) -> Self:
        rule = super().completed()
        if len(rule.cells) <= rule.number:
            raise PuzzleError(f"it takes the {rule.number} cells of the pill, and then those of the arrow")
        return rule

    def holds(self, digits: list[int]) -> bool:
        pill, shaft = digits[: self.number], digits[self.number :]
        return max(pill[1:]) <= 9 and "".join(map(str, pill)) == str(sum(shaft))

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        pill, shaft = self.cells[: self.number], self.cells[self.number :]
        return [(self.kind, tuple(move[cell] for cell in pill), moved(move, shaft))]

    def state(self, model: Statement) -> None:
        pill, shaft = self.cells[: self.number], self.cells[self.number :]
        places = [(10**power, cell) for power, cell in enumerate(reversed(pill))]
        model.linear(places + [(-1, cell) for cell in shaft], 0)
        for cell in pill[1:]:
            model.table([cell], lambda digit: digit < 10)

    def propagate(self, search: Propagation) -> None:
        pill = [self.cells[0]]
        for cell in self.cells[1 : self.number]:
            pill = pill * 10 + [cell]
            search.restrict(cell, range(1, 10))
        search.balance(self.cells[self.number :], pill)


class DoubleArrow(Rule):
    """The two ends add up to the same as the cells between them."""

    kind = "double-arrow"
    cell_count = (3, MANY)
    order = Order.REVERSIBLE

    def holds(self, digits: list[int]) -> bool:
        return digits[0] + digits[-1] == sum(digits[1:-1])

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        first, *inner, last = self.cells
        return [(self.kind, moved(move, (first, last)), moved(move, inner))]

    def state(self, model: Statement) -> None:
        _equal_sums(model, (self.cells[0], self.cells[-1]), self.cells[1:-1])

    def propagate(self, search: Propagation) -> None:
        first, *inner, last = self.cells
        search.balance(inner, [first, last])


class Zipper(Rule):
    """All pairs of cells equally far from the middle have one sum. A middle cell holds that sum."""

    kind = "zipper"
    order = Order.REVERSIBLE

    def holds(self, digits: list[int]) -> bool:
        half = len(digits) // 2
        sums = {digits[at] + digits[-1 - at] for at in range(half)}
        return len(sums | set(digits[half:-half])) == 1

    def state(self, model: Statement) -> None:
        cells, parts = self.cells, []
        while cells:
            parts.append(cells if len(cells) == 1 else (cells[0], cells[-1]))
            cells = cells[1:-1]
        for part in parts[:-1]:
            _equal_sums(model, part, parts[-1])

    def propagate(self, search: Propagation) -> None:
        middle, is_odd = divmod(len(self.cells), 2)
        pairs = list(zip(self.cells[:middle], reversed(self.cells), strict=False))
        if is_odd:
            for pair in pairs:
                search.balance(pair, [self.cells[middle]])
        else:
            for one, other in combinations(pairs, 2):
                search.balance(one, other)


class RegionSum(Rule):
    """The borders of boxes, or of a jigsaw's regions if it has no boxes, cut the line into equal sums."""

    kind = "region-sum"
    order = Order.REVERSIBLE

    def completed(self) -> Self:
        if not self.frame.box and not self.frame.regions:
            raise PuzzleError("it needs boxes or regions")
        return super().completed()

    def _block(self, cell: int) -> Hashable:
        size, box, regions, _ = self.frame
        return (cell // size // box[0], cell % size // box[1]) if box else regions and regions[cell]

    def holds(self, digits: list[int]) -> bool:
        runs = groupby(zip(self.cells, digits, strict=True), lambda item: self._block(item[0]))
        return len({sum(digit for _, digit in run) for _, run in runs}) == 1

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        runs = (moved(move, run) for _, run in groupby(self.cells, self._block))
        return [(self.kind, frozenset(runs))]

    def state(self, model: Statement) -> None:
        size, box, regions, _ = self.frame

        def crosses(a: int, b: int) -> bool:
            if box:
                return any(
                    p // side != q // side
                    for p, q, side in zip(divmod(a, size), divmod(b, size), box, strict=True)
                )
            return regions is not None and regions[a] != regions[b]

        cuts = [at for at, step in enumerate(pairwise(self.cells), 1) if crosses(*step)]
        segments = [self.cells[start:end] for start, end in pairwise([0, *cuts, len(self.cells)])]
        for one, other in pairwise(segments):
            _equal_sums(model, one, other)

    def propagate(self, search: Propagation) -> None:
        size, box, labels, _ = self.frame
        if box:  # a box is known by its top left cell
            labels = tuple(c - c // size % box[0] * size - c % box[1] for c in range(size * size))
        assert labels
        segments = [list(run) for _, run in groupby(self.cells, labels.__getitem__)]
        for one, other in combinations(segments, 2):
            search.balance(one, other)

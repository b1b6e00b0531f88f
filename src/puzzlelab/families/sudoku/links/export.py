"""Writing a puzzle as an f-puzzles link. A rule that the link could not hold exactly is refused."""

import json
from collections.abc import Sequence
from itertools import combinations, product
from typing import Any

from puzzlelab.errors import Unsupported
from puzzlelab.families.sudoku.keys import usual_box
from puzzlelab.families.sudoku.kinds import LARGEST_SIZE, Rule
from puzzlelab.families.sudoku.links import fpuzzles
from puzzlelab.families.sudoku.links.forms import compress
from puzzlelab.families.sudoku.notation import box_labels, cells_by_label
from puzzlelab.families.sudoku.rules import Sudoku

_ADDRESS = "https://www.f-puzzles.com/?load="
_NAMES = {
    kind: name
    for table in (fpuzzles.SWITCHES, fpuzzles.LINES, fpuzzles.INDEXERS, fpuzzles.DOTS, fpuzzles.OUTSIDE)
    for name, kind in table.items()
}
_ADDED_LINES = {
    "slow-thermo": "#6495ED", "renban": "#C060C0", "whisper": "#60C060", "region-sum": "#2ECBFF",
    "entropic": "#FFCCAA", "modular": "#33BBAA", "double-arrow": "#A0A0A0", "zipper": "#CDB1EC",
    "lockout": "#AABEEF",
}  # fmt: skip
"""f-puzzles shows these only with an add-on, so each gets a cosmetic line too."""


def to_link(puzzle: Sudoku) -> str:
    if puzzle.size > LARGEST_SIZE:
        raise Unsupported(f"f-puzzles takes grids up to {LARGEST_SIZE}x{LARGEST_SIZE}")
    return _ADDRESS + compress(json.dumps(_Writer(puzzle).content, separators=(",", ":")))


class _Writer:
    def __init__(self, puzzle: Sudoku) -> None:
        self.puzzle, self.size = puzzle, puzzle.size
        self.cells: list[dict[str, Any]] = [{"value": n, "given": True} if n else {} for n in puzzle.grid]
        rows = [self.cells[start : start + self.size] for start in range(0, self.size**2, self.size)]
        self.content: dict[str, Any] = {"size": self.size, "grid": rows}
        self.has_boxes = bool(puzzle.box and 1 not in puzzle.box)
        self._write_regions()
        if puzzle.diagonals:
            self.content |= {"diagonal+": True, "diagonal-": True}
        for cage in puzzle.cages:
            self._add("killercage", cells=self._names(cage.cells), value=str(cage.sum))
        for rule in puzzle.rules:
            if not self._write(rule):
                raise Unsupported(f"an f-puzzles link cannot hold the rule '{rule}' of this puzzle")
            if rule.kind in _ADDED_LINES:
                style = {"outlineC": _ADDED_LINES[rule.kind], "width": 0.25, "fromConstraint": rule.kind}
                self._add("line", lines=[self._names(rule.cells)], **style)

    def _write_regions(self) -> None:
        """A cell has one region. Boxes come first, as they do for a region sum line."""
        puzzle, size = self.puzzle, self.size
        labels: Sequence[int | None] = puzzle.regions or [None] * size**2
        if puzzle.box and self.has_boxes:
            labels = box_labels(size, puzzle.box)
            for cells in cells_by_label(puzzle.regions or ()).values():
                self._add("extraregion", cells=self._names(cells))
        for cell, label, usual in zip(
            self.cells, labels, box_labels(size, usual_box(size) or (1, size)), strict=True
        ):
            if label != usual:
                cell["region"] = label

    def _write(self, rule: Rule) -> bool:
        """False if f-puzzles has nothing that means the same."""
        kind, names = rule.kind, self._names(rule.cells)
        value = {"value": str(rule.number)} if rule.numbers else {}
        match kind:
            case _ if kind in fpuzzles.SWITCHES.values():
                self.content[_NAMES[kind]] = True
            case "disjoint" if self.has_boxes:
                self.content["disjointgroups"] = True
            case "disjoint" | "windoku" | "extra-region":
                for cells in rule.groups().values():
                    self._add(
                        "extraregion" if len(cells) == self.size else "killercage", cells=self._names(cells)
                    )
            case "non-consecutive" | "all-white-dots-given" | "all-black-dots-given" | "all-dots-given":
                return self._write_negative(rule)
            case "all-xv-given":
                self._add_negative("xv")
            case "candidates":
                for cell in (self.cells[index] for index in rule.cells):
                    cell["givenPencilMarks"] = [
                        n for n in cell.get("givenPencilMarks", rule.digits) if n in rule.numbers
                    ]
                return all(self.cells[index]["givenPencilMarks"] for index in rule.cells)
            case "odd" | "even" | "minimum" | "maximum":
                for name in names:
                    self._add(kind, cell=name)
                return kind in ("odd", "even") or not self._touches_its_like(rule)
            case "row-indexer" | "column-indexer":
                self._add(_NAMES[kind], cells=names)
            case "quadruple":
                self._add("quadruple", cells=names, values=list(rule.numbers))
            case "clone":
                self._add("clone", cells=names[: len(names) // 2], cloneCells=names[len(names) // 2 :])
            case "white-dot" | "black-dot" if self._share_a_side(*rule.cells):
                self._add(
                    _NAMES[kind], cells=names, **({} if rule.numbers == rule.default_numbers() else value)
                )
            case "x" | "v" if self._share_a_side(*rule.cells):
                self._add("xv", cells=names, value=kind.upper())
            case "greater-than":
                self._add("thermometer", lines=[names[::-1]])
            case "cage":
                self._add("killercage", cells=names, **value)
            case "whisper":
                self._add("whispers", lines=[names], **value)
            case "lockout" if (self.size, rule.number) == (9, fpuzzles.LOCKOUT_DIFFERENCE):
                self._add("lockout", lines=[names])
            case _ if kind in fpuzzles.LINES.values() and rule.numbers == rule.default_numbers():
                self._add(_NAMES[kind], lines=[names])
            case "arrow":
                self._add("arrow", cells=names[:1], lines=[names])
            case "pill-arrow" if fpuzzles.pill_is_decimal(self.size, rule.number, len(names) - rule.number):
                return self._write_pill(rule)
            case "little-killer" | "sandwich" | "skyscraper" | "x-sum":
                self._write_outside(rule)
            case _:
                return False
        return True

    def _write_pill(self, rule: Rule) -> bool:
        pill, shaft = rule.cells[: rule.number], rule.cells[rule.number :]
        start = min(pill, key=lambda cell: self._distance(cell, shaft[0]))
        self._add("arrow", cells=self._names(pill), lines=[self._names([start, *shaft])])
        return list(pill) == sorted(pill)  # as f-puzzles reads a pill

    def _write_negative(self, rule: Rule) -> bool:
        """In f-puzzles any dot is an exemption, and the ratios ruled out are those that some dot has."""
        if rule.kind != "all-black-dots-given":
            self.content["nonconsecutive"] = True
        if rule.kind == "non-consecutive":
            return not self._all("white-dot", "black-dot")
        if rule.kind == "all-white-dots-given":
            return rule.number == 1
        self._add_negative("ratio")
        ruled_out = {
            each.number if each.numbers else 2 for each in self._all("all-black-dots-given", "all-dots-given")
        }
        return ruled_out == ({dot.number for dot in self._all("black-dot")} or {2})

    def _write_outside(self, rule: Rule) -> None:
        row, column = divmod(rule.cells[0], self.size)
        if len(rule.cells) > 1:
            down, right = rule.cells[1] // self.size - row, rule.cells[1] % self.size - column
        else:  # a corner, whose diagonal leaves the grid at once
            down, right = (1 if row == 0 else -1), (-1 if column == 0 else 1)
        place, value = f"R{row + 1 - down}C{column + 1 - right}", str(rule.number)
        if rule.kind == "little-killer":
            direction = next(name for name, step in fpuzzles.DIRECTIONS.items() if step == (down, right))
            self._add(
                "littlekillersum", cell=place, cells=self._names(rule.cells), direction=direction, value=value
            )
            return
        self._add(_NAMES[rule.kind], cell=place, value=value)
        if rule.kind != "sandwich":
            self._add("text", cells=[place], value=value, fontC="#000000", size=0.7, fromConstraint=rule.kind)

    def _touches_its_like(self, rule: Rule) -> bool:
        """f-puzzles has one set of maximum cells, and compares none of them with another."""
        return any(
            self._distance(a, b) <= 1
            for one, other in combinations(self._all(rule.kind), 2)
            for a, b in product(one.cells, other.cells)
        )

    def _all(self, *kinds: str) -> list[Rule]:
        return [rule for rule in self.puzzle.rules if rule.kind in kinds]

    def _distance(self, a: int, b: int) -> int:
        return abs(a // self.size - b // self.size) + abs(a % self.size - b % self.size)

    def _share_a_side(self, *pair: int) -> bool:
        return self._distance(*pair) == 1

    def _names(self, cells: Sequence[int]) -> list[str]:
        return [f"R{cell // self.size + 1}C{cell % self.size + 1}" for cell in cells]

    def _add(self, name: str, /, **item: Any) -> None:
        self.content.setdefault(name, []).append(item)

    def _add_negative(self, name: str) -> None:
        self.content["negative"] = sorted({name, *self.content.get("negative", [])})

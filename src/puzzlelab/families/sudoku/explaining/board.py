"""What the techniques know of a puzzle apart from its clues: the groups of cells, and who sees whom.

A set of cells or of digits is an integer, with bit n for cell n or for digit n.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from puzzlelab.core.monitor import Monitor
from puzzlelab.families.sudoku.houses import named_groups, named_houses
from puzzlelab.families.sudoku.notation import cell_name, cell_names, symbol
from puzzlelab.families.sudoku.rules import Grid, Sudoku

Candidate = tuple[int, int]
"""A cell and a digit."""

BOX, ROW, COLUMN, CAGE = "box", "row", "column", "cage"


class Group(NamedTuple):
    """Cells in which no digit repeats."""

    name: str
    kind: str
    """Any house that is no row or column counts as a box."""
    cells: tuple[int, ...]
    mask: int


class CandidateGrid:
    def __init__(self, frame: Sudoku) -> None:
        self.frame = frame
        """The puzzle without its clues."""
        self.size = frame.size
        self.digits = range(1, frame.size + 1)
        houses = named_houses(frame)
        groups = [
            Group(name, _kind_of_house(name) if name in houses else CAGE, cells, mask_of(cells))
            for name, cells in named_groups(frame).items()
        ]
        # Boxes come first, because that is where people look first.
        groups.sort(key=lambda group: (BOX, COLUMN, ROW, CAGE).index(group.kind))
        self.groups = [group for group in groups if len(group.cells) > 1]
        self.houses = [group for group in self.groups if group.kind != CAGE]
        self.peers = [0] * frame.size**2
        for group in groups:
            for cell in group.cells:
                self.peers[cell] |= group.mask & ~(1 << cell)
        self.seeing = lru_cache(maxsize=1 << 15)(self._seeing)

    @cached_property
    def large_groups(self) -> list[Group]:
        """Without the pairs, of which a rule such as anti-knight makes hundreds."""
        return [group for group in self.groups if len(group.cells) > 2]

    @cached_property
    def crossing(self) -> dict[str, list[Group]]:
        """For each house, the other groups with which it shares two cells or more."""
        return {
            house.name: [g for g in self.groups if g is not house and (g.mask & house.mask).bit_count() > 1]
            for house in self.houses
        }

    def _seeing(self, cells: int) -> int:
        """The cells that are peers of all of these."""
        common = -1
        while cells:
            cell = cells.bit_length() - 1
            common &= self.peers[cell]
            cells ^= 1 << cell
        return common

    def name(self, cell: int) -> str:
        return cell_name(cell, self.size)

    def names(self, cells: int, separator: str = ", ") -> str:
        return cell_names(members(cells), self.size, separator)


def board_of(puzzle: Sudoku) -> CandidateGrid:
    """The puzzles of a file usually share one."""
    keys = {key: getattr(puzzle, key) for key in Sudoku.model_fields} | {"grid": (0,) * len(puzzle.grid)}
    return _board(tuple(keys.items()))


@lru_cache(maxsize=4)
def _board(keys: tuple[tuple[str, object], ...]) -> CandidateGrid:
    return CandidateGrid(Sudoku.model_construct(None, **dict(keys)))


def _kind_of_house(name: str) -> str:
    first_word = name.split()[0]
    return first_word if first_word in (ROW, COLUMN) else BOX


@lru_cache(maxsize=1 << 14)
def members(mask: int) -> tuple[int, ...]:
    found = []
    while mask:
        found.append(mask.bit_length() - 1)
        mask ^= 1 << found[-1]
    return tuple(reversed(found))


def only(mask: int) -> int:
    """The member of a set that has just one."""
    return mask.bit_length() - 1


def mask_of(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in set(numbers))


def symbols(digits: int, separator: str = ", ") -> str:
    return separator.join(map(symbol, members(digits)))


def candidate_text(candidate: Candidate, size: int) -> str:
    return f"{cell_name(candidate[0], size)}={symbol(candidate[1])}"


def denial_text(candidate: Candidate, size: int) -> str:
    return f"{cell_name(candidate[0], size)}<>{symbol(candidate[1])}"


# A grid with its pencil marks, and the steps that change it.

GUESS = "guess"


@dataclass(frozen=True)
class Premises:
    """What forces a step that has no named technique."""

    rules: tuple[str, ...]
    """Houses, cages and variant rules, by name."""
    digits: tuple[Candidate, ...]
    struck: tuple[Candidate, ...]
    """Candidates that earlier steps removed."""
    minimal: bool
    """Whether each was shown to be needed. The search for a counterexample is limited."""

    def to_json(self, size: int) -> dict[str, Any]:
        return {
            "rules": list(self.rules),
            "digits": [candidate_text(candidate, size) for candidate in self.digits],
            "struck": [candidate_text(candidate, size) for candidate in self.struck],
            "minimal": self.minimal,
        }


@dataclass(frozen=True)
class Step:
    technique: str
    rating: float
    reason: str
    placed: Candidate | None = None
    removed: tuple[Candidate, ...] = ()
    premises: Premises | None = None

    def agrees_with(self, solution: Grid) -> bool:
        if self.placed:
            return solution[self.placed[0]] == self.placed[1]
        return all(solution[cell] != digit for cell, digit in self.removed)

    def sentence(self, size: int) -> str:
        if self.placed:
            link = "; the right one is" if self.technique == GUESS else ", so"
            return f"{self.technique}: {self.reason}{link} {candidate_text(self.placed, size)}"
        digits_of = defaultdict(list)
        for cell, digit in self.removed:
            digits_of[cell].append(symbol(digit))
        cells_of = defaultdict(list)
        for cell, digits in digits_of.items():
            cells_of[", ".join(digits)].append(cell)
        struck = [f"{digits} from {cell_names(cells, size, ', ')}" for digits, cells in cells_of.items()]
        return f"{self.technique}: {self.reason}, so strike {'; '.join(struck)}"

    def to_json(self, size: int) -> dict[str, Any]:
        return {
            "technique": self.technique,
            "reason": self.reason,
            "placed": candidate_text(self.placed, size) if self.placed else None,
            "removed": [candidate_text(candidate, size) for candidate in self.removed],
            "rating": round(self.rating, 1),
            "premises": self.premises and self.premises.to_json(size),
        }


class Marks:
    """The candidates of the blanks, by cell and by digit. A filled cell has none."""

    def __init__(self, puzzle: Sudoku, monitor: Monitor) -> None:
        self.board = board = board_of(puzzle)
        self.monitor = monitor
        self.grid = list(puzzle.grid)
        self.blanks = mask_of(cell for cell, digit in enumerate(puzzle.grid) if not digit)
        self.places = [0] + [self.blanks] * board.size
        """For each digit, the cells where it is a candidate."""
        for cell, digit in puzzle.clues.items():
            self.places[digit] &= ~board.peers[cell]
        self.struck: list[Candidate] = []
        """What steps have removed, as opposed to what a placed digit rules out."""
        self.candidates = [0] * len(self.grid)
        """For each cell, its digits."""
        for digit in board.digits:
            for cell in members(self.places[digit]):
                self.candidates[cell] |= 1 << digit

    def apply(self, step: Step) -> None:
        removed = step.removed
        self.struck += removed
        if step.placed:
            cell, digit = step.placed
            self.grid[cell] = digit
            self.blanks ^= 1 << cell
            removed = self.among(1 << cell, self.candidates[cell])
            removed += self.among(self.board.peers[cell], 1 << digit)
        for cell, digit in removed:
            self.candidates[cell] &= ~(1 << digit)
            self.places[digit] &= ~(1 << cell)

    def among(self, cells: int, digits: int) -> tuple[Candidate, ...]:
        """The candidates of these cells that are one of these digits."""
        found = [(cell, digit) for digit in members(digits) for cell in members(self.places[digit] & cells)]
        return tuple(sorted(found))

    def bivalue_cells(self) -> int:
        once = twice = thrice = 0
        for places in self.places:
            once, twice, thrice = once | places, twice | once & places, thrice | twice & places
        return twice & ~thrice

"""What every kind of rule has, and the words in which it is told to the models and to the searches."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import pairwise
from typing import ClassVar, NamedTuple, Protocol, Self, TypeVar

from puzzlelab.errors import BrokenRule, PuzzleError, Unsupported
from puzzlelab.families.sudoku.notation import Grid, cell_name, cell_names, symbol

# Wherever cells are listed, one may come twice: a line can cross itself.

State = TypeVar("State", bound=Hashable)


class Statement(Protocol):
    """Constraints of a model. CP-SAT and CNF each have an implementation."""

    def all_different(self, cells: Sequence[int]) -> None: ...

    def table(self, cells: Sequence[int], allows: Callable[..., bool]) -> None:
        """The digits of one to three cells are arguments for which `allows` is true."""

    def linear(self, terms: Iterable[tuple[int, int]], total: int) -> None:
        """The terms, each a weight and a cell, add up to the total."""

    def automaton(
        self,
        cells: Sequence[int],
        start: State,
        step: Callable[[State, int], State | None],
        accepts: Callable[[State], bool],
    ) -> None:
        """Reading the cells' digits in order leads to an accepted state. A step to None rejects."""


class Propagation(Protocol):
    """Propagators of a search."""

    def restrict(self, cell: int, digits: Iterable[int]) -> None: ...

    def distinct(self, cells: Iterable[int]) -> None: ...

    def relate(self, first: int, second: int, partners: Callable[[int], Iterable[int]]) -> None:
        """The second cell holds a partner of the first one's digit. Partners out of range are ignored."""

    def balance(self, left: Iterable[int], right: Iterable[int] = (), excess: int = 0) -> None:
        """The left cells add up to the right ones plus the excess."""

    def one_of(self, cells: Sequence[int], patterns: Iterable[Sequence[Iterable[int]]]) -> None:
        """Some pattern fits. A pattern gives each of the cells the digits that it may hold."""

    def records(self, cells: Sequence[int], count: int) -> None:
        """So many cells of a row or column are larger than all before them."""


MANY = 256
"""The most cells or numbers in a rule."""
SUMS = range(10_000)

Groups = Mapping[str, tuple[int, ...]]
"""Cells, by the name that messages use for them."""


class Frame(NamedTuple):
    """The grid that a rule is drawn on."""

    size: int
    box: tuple[int, int] | None
    """The puzzle's boxes; None for a plain jigsaw or a Latin square."""
    regions: tuple[int, ...] | None
    usual_box: tuple[int, int] | None


class Order(Enum):
    """What the order of a rule's cells means."""

    FIXED = "the first cell differs from the last, as on a thermo"
    REVERSIBLE = "a line that reads the same from either end"
    NONE = "a set of cells"
    SEPARATE = "the rule is about each cell by itself"


@dataclass(frozen=True)
class Rule:
    """One rule of a puzzle. A subclass with a `kind` is a kind, and its docstring is its definition."""

    frame: Frame
    cells: tuple[int, ...] = ()
    numbers: tuple[int, ...] = ()

    kind: ClassVar[str]
    cell_count: ClassVar[tuple[int, int]] = (2, MANY)
    """The fewest and the most."""
    number_count: ClassVar[tuple[int, int]] = (0, 0)
    order: ClassVar[Order] = Order.FIXED
    blind_to_values: ClassVar[bool] = False
    """Whether it stays true when digits are relabelled, which lets a count take a shortcut."""

    @property
    def size(self) -> int:
        return self.frame.size

    @property
    def digits(self) -> range:
        return range(1, self.size + 1)

    @property
    def number(self) -> int:
        return self.numbers[0]

    # Reading and writing

    def default_numbers(self) -> tuple[int, ...]:
        return ()

    def number_range(self) -> range:
        return self.digits

    def completed(self) -> Self:
        """The rule in its standard form, with shorthand written out. Raises `PuzzleError` if malformed."""
        _require_count(len(self.cells), self.cell_count, "cell")
        _require_count(len(self.numbers), self.number_count, "number")
        allowed = self.number_range()
        for number in self.numbers:
            if number not in allowed:
                raise PuzzleError(f"{number} should be from {allowed[0]} to {allowed[-1]}")
        cells = self.cells
        if self.order in (Order.NONE, Order.SEPARATE):
            cells = tuple(sorted(cells))
        for cell, following in pairwise(cells):
            if cell == following:
                raise PuzzleError(f"it names {cell_name(cell, self.size)} twice")
        return replace(self, cells=cells, numbers=self.numbers or self.default_numbers())

    def among(self, rules: Sequence[Rule]) -> Self:
        """For a kind whose meaning depends on the puzzle's other rules."""
        return self

    def written_cells(self) -> tuple[int, ...]:
        return self.cells

    def __str__(self) -> str:
        numbers = () if self.numbers == self.default_numbers() else self.numbers
        return " ".join([self.kind, *map(str, numbers), cell_names(self.written_cells(), self.size)]).strip()

    # The checker

    def holds(self, digits: list[int]) -> bool:
        """Whether the rule is kept when its cells hold these digits."""
        raise NotImplementedError

    def check(self, grid: Grid) -> None:
        """Raise `BrokenRule` if the full grid breaks the rule."""
        if not self.holds([grid[cell] for cell in self.cells]):
            raise self.broken(grid, self.cells)

    def broken(self, grid: Grid, cells: Iterable[int]) -> BrokenRule:
        found = " ".join(f"{cell_name(cell, self.size)}={symbol(grid[cell])}" for cell in cells)
        return BrokenRule(f"the rule '{self}' is broken by {found}")

    def groups(self) -> Groups:
        """Cells in which the rule lets no digit repeat."""
        return {}

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        """What the rule says once each cell is moved. A symmetry leaves the set of all these as it is.

        Rules that say the same should give the same, wherever a loop starts or a line is cut in two.
        """
        cells = tuple(move[cell] for cell in self.cells)
        match self.order:
            case Order.SEPARATE:
                return [(self.kind, self.numbers, cell) for cell in cells]
            case Order.NONE:
                cells = tuple(sorted(cells))
            case Order.REVERSIBLE:
                cells = min(cells, cells[::-1])
        return [(self.kind, self.numbers, cells)]

    # The methods. One that a kind leaves out makes those methods refuse the kind.

    def state(self, model: Statement) -> None:
        raise Unsupported(f"no model handles {self.kind}")

    def propagate(self, search: Propagation) -> None:
        raise Unsupported(f"no search handles {self.kind}")


class NoRepeats(Rule):
    """A kind that says no more than its `groups` do."""

    blind_to_values = True

    def check(self, grid: Grid) -> None:
        for cells in self.groups().values():
            digits = [grid[cell] for cell in cells]
            if len(set(digits)) < len(digits):
                raise self.broken(grid, [cell for cell in cells if digits.count(grid[cell]) > 1])

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        return [frozenset(move[cell] for cell in cells) for cells in self.groups().values()]


def moved(move: Sequence[int], cells: Iterable[int]) -> tuple[int, ...]:
    """Where the cells go, as a bag: their order is dropped, and a cell that comes twice is kept twice."""
    return tuple(sorted(move[cell] for cell in cells))


def _require_count(count: int, limits: tuple[int, int], noun: str) -> None:
    fewest, most = limits
    if fewest <= count <= most:
        return
    if most == 0:
        raise PuzzleError(f"it takes no {noun}s")
    limit = fewest if count < fewest else most
    bound = "" if fewest == most else "at least " if count < fewest else "at most "
    raise PuzzleError(f"it takes {bound}{limit} {noun}{'s' * (limit != 1)}, not {count}")

"""The constraints of Interactive Sudoku Solver that our kinds can state, as that solver defines them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations, pairwise, product
from string import ascii_lowercase, ascii_uppercase, digits

from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.families.sudoku.kinds import KINDS
from puzzlelab.families.sudoku.kinds.rule import Frame
from puzzlelab.families.sudoku.links.draft import Draft

_GERMAN_WHISPER = 5
_BASE_64 = ascii_uppercase + ascii_lowercase + digits + "-_"
CELL = re.compile("[Rr]([1-9a-gA-G])[Cc]([1-9a-gA-G])")


@dataclass
class Arguments:
    """The words after a constraint's name, which its reader takes from the front."""

    draft: Draft
    words: list[str]
    shift: tuple[int, int] = (0, 0)
    others: Collection[str] = ()
    """The names of all the puzzle's constraints."""

    def word(self) -> str:
        if not self.words:
            raise PuzzleError("an argument is missing")
        first, *self.words = self.words
        return first

    def number(self) -> int:
        return whole_number(self.word())

    def cell(self, name: str) -> int:
        """Rows and columns above 9 are the letters a to g."""
        if not (match := CELL.fullmatch(name)):
            raise PuzzleError(f"{excerpt(name)} is not a cell such as R1C2")
        return self.draft.cell(int(match[1], 17) + self.shift[0], int(match[2], 17) + self.shift[1])

    def cells(self) -> list[int]:
        if not self.words:
            raise PuzzleError("it has no cells")
        return [self.cell(name) for name in self.words]

    def groups(self, is_separator: Callable[[str], bool]) -> list[list[int]]:
        found: list[list[int]] = [[]]
        for word in self.words:
            if is_separator(word):
                found.append([])
            else:
                found[-1].append(self.cell(word))
        return [cells for cells in found if cells]


def set_bits(text: str) -> list[int]:
    """Bits are packed six to a character, the lowest first."""
    if text.strip(_BASE_64) or len(text) > 200:
        raise PuzzleError(f"{excerpt(text)} is not a set of bits in base 64")
    return [bit for bit in range(6 * len(text)) if _BASE_64.index(text[bit // 6]) >> bit % 6 & 1]


def whole_number(word: str) -> int:
    if not re.fullmatch("-?[0-9]{1,6}", word):
        raise PuzzleError(f"{excerpt(word)} is not a whole number")
    return int(word)


def _cannot_state(what: str) -> PuzzleError:
    return PuzzleError(f"puzzlelab can state this constraint only {what}")


# The whole grid


def _switch(kind: str, given: Arguments) -> None:
    if any(given.words):
        raise PuzzleError("it takes no arguments")
    if kind not in ("windoku", "disjoint") or Draft(given.draft.size).box:  # idle if the size has no boxes
        given.draft.add(kind)


def _diagonal(given: Arguments) -> None:
    if (direction := given.number()) not in (1, -1):
        raise PuzzleError("the direction is 1 or -1")
    given.draft.add("rising-diagonal" if direction == 1 else "falling-diagonal")


def _region_size(given: Arguments) -> None:
    if given.number() != given.draft.size:
        raise _cannot_state("for regions as large as a row")


# Cells and pairs


def _given(given: Arguments) -> None:
    for name, *values in (word.split("_") for word in given.words):
        given.draft.allow(given.cell(name), map(whole_number, filter(None, values)))


def _quad(given: Arguments) -> None:
    corner = given.cell(given.word())
    if given.words:
        given.draft.add("quadruple", [corner], *map(whole_number, given.words))


def _contain_at_least(given: Arguments) -> None:
    values, cells = [*map(whole_number, given.word().split("_"))], sorted(given.cells())
    if [cell - cells[0] for cell in cells] != [0, 1, given.draft.size, given.draft.size + 1]:
        raise _cannot_state("on a 2x2 square")
    given.draft.add("quadruple", cells, *values)


def _same_values(given: Arguments) -> None:
    if given.number() < len(cells := given.cells()):
        raise _cannot_state("for sets of one cell")
    for pair in pairwise(cells):
        given.draft.add("clone", pair)


def _indexing(given: Arguments) -> None:
    if (axis := given.word()) not in ("R", "C"):
        raise PuzzleError("it begins with R or C")
    given.draft.add("row-indexer" if axis == "R" else "column-indexer", sorted(set(given.cells())))


def _between_neighbours(kind: str, given: Arguments) -> None:
    """The mark is between each two of the cells that share a side, wherever they are in the list."""
    size, cells = given.draft.size, dict.fromkeys(given.cells())
    pairs = [
        (a, b)
        for a, b in combinations(cells, 2)
        if abs(a // size - b // size) + abs(a % size - b % size) == 1
    ]
    if not pairs:
        raise PuzzleError("no two of its cells share a side")
    for pair in pairs:
        given.draft.add(kind, pair)


def _relation(given: Arguments, *, all_pairs: bool = False, is_legacy: bool = False) -> None:
    """A table of the pairs of digits that two cells may hold. It is read if some kind has the same table."""
    size, key = given.draft.size, given.word()
    bits = set_bits(key.translate(str.maketrans("-_", "_-")) if is_legacy else key)
    table = {(bit // size + 1, bit % size + 1) for bit in bits if bit < size * size}
    match = next((each for each in _two_cell_rules(given) if each[-1] == table), None)
    if match is None:
        raise _cannot_state("if it means the same as one of its own rules on two cells")
    kind, numbers, step, _ = match
    for cells in given.groups(lambda word: word[:1] in ("", "_")):  # a word with _ names the lines after it
        for pair in combinations(cells, 2) if all_pairs else pairwise(cells):
            given.draft.add(kind, pair[::step], *numbers)


def _two_cell_rules(given: Arguments) -> Iterator[tuple[str, tuple[int, ...], int, set[tuple[int, int]]]]:
    size = given.draft.size
    plain = ["thermo", "slow-thermo", "clone", "cage", "renban", "entropic"]
    # A dot would exempt its cells from StrictKropki, which the table does not.
    numbered = ["whisper", "modular", *([] if "StrictKropki" in given.others else ["white-dot", "black-dot"])]
    rules: list[tuple[str, tuple[int, ...]]] = [(kind, ()) for kind in plain]
    rules += [(kind, (number,)) for kind in numbered for number in range(1, size + 1)]
    rules += [("sum", (total,)) for total in range(2, 2 * size + 1)]
    for (kind, numbers), step in product(rules, (1, -1)):
        rule = KINDS[kind](Frame(size, None, None, None), (0, 1), numbers)
        yield (
            kind,
            numbers,
            step,
            {(a, b) for a, b in product(rule.digits, repeat=2) if rule.holds([a, b][::step])},
        )


# Areas and sums


def _cage(given: Arguments) -> None:
    total = whole_number(given.word() or "0")
    given.draft.add_cage(given.cells(), total)


def _sum(given: Arguments) -> None:
    """The sum may be followed by `_=_` and a weight for each cell."""
    total, _, listed = given.word().partition("_=_")
    cells = given.cells()
    weights = [*map(whole_number, listed.split("_"))] if listed else [1] * len(cells)
    if len(weights) != len(cells):
        raise PuzzleError("it needs one weight for each cell")
    if set(weights) == {1}:
        given.draft.add("sum", cells, whole_number(total))
    elif set(weights) == {1, -1} and whole_number(total) == 0:
        _equal(
            given.draft, *([c for c, w in zip(cells, weights, strict=True) if w == sign] for sign in (1, -1))
        )
    else:
        raise _cannot_state("with no weights, or as an arrow")


def _equal_sum(given: Arguments) -> None:
    segments = sorted(given.groups(lambda word: word == "-"), key=len)
    for segment in segments[1:]:
        _equal(given.draft, segments[0], segment)


def _equal(draft: Draft, *sides: list[int]) -> None:
    one, other = map(Counter, sides)
    short, long = sorted(([*(one - other).elements()], [*(other - one).elements()]), key=len)
    if len(short) > 2:
        raise _cannot_state("if one of the equal sums has one or two cells")
    if short:
        draft.add("arrow" if len(short) == 1 else "double-arrow", [short[0], *long, *short[1:]])
    elif long:
        draft.add("sum", long, 0)


# Lines


def _line(kind: str, given: Arguments) -> None:
    given.draft.add(kind, given.cells())


def _whisper(given: Arguments) -> None:
    difference = _GERMAN_WHISPER if CELL.fullmatch("".join(given.words[:1])) else given.number()
    given.draft.add_whisper(given.cells(), difference)


def _renban(given: Arguments) -> None:
    if len(set(cells := given.cells())) < len(cells):
        raise PuzzleError("it names a cell twice")
    given.draft.add("renban", cells)


def _modular(given: Arguments) -> None:
    modulus, cells = given.number(), given.cells()
    if modulus > given.draft.size:  # each digit is its own remainder
        given.draft.add_cage(cells[:modulus])
    else:
        given.draft.add("modular", cells, modulus)


def _entropic(given: Arguments) -> None:
    if given.draft.size != 9:
        raise PuzzleError("it is defined only for the digits 1 to 9")
    _line("entropic", given)


def _lockout(given: Arguments) -> None:
    # The ends always differ, and never by the size.
    difference = min(max(given.number(), 1), given.draft.size)
    given.draft.add("lockout", given.cells(), difference)


def _region_sum(given: Arguments) -> None:
    if given.draft.box or given.draft.regions:
        _line("region-sum", given)


def _pill_arrow(given: Arguments) -> None:
    length, cells = given.number(), given.cells()
    given.draft.add("pill-arrow", sorted(cells[:length]) + cells[length:], length)


# Clues outside the grid


def _row_or_column(given: Arguments) -> list[int]:
    if not (match := re.fullmatch("([RC])([0-9]{1,2})", name := given.word())):
        raise PuzzleError(f"{excerpt(name)} is not a row or column such as R1 or C2")
    at = int(match[2])
    return given.draft.ray(at, 1, 0, 1) if match[1] == "R" else given.draft.ray(1, at, 1, 0)


def _from_both_ends(kind: str, given: Arguments) -> None:
    cells = _row_or_column(given)
    if len(given.words) > 2:
        raise PuzzleError("it takes a clue for each end, and no more")
    for word, step in zip(given.words, (1, -1), strict=False):
        if word:
            given.draft.add(kind, cells[::step], whole_number(word))


def _sandwich(given: Arguments) -> None:
    total = given.number()
    given.draft.add("sandwich", _row_or_column(given), total)


def _lunchbox(given: Arguments) -> None:
    total, cells, size = given.number(), given.cells(), given.draft.size
    if len(cells) != size or {abs(a - b) for a, b in pairwise(cells)} not in ({1}, {size}):
        raise _cannot_state("on a whole row or column")
    given.draft.add("sandwich", cells, total)


def _little_killer(given: Arguments) -> None:
    """The first cell stands for the diagonal, which runs anticlockwise from its side of the grid."""
    total, size = given.number(), given.draft.size
    row, column = (at + 1 for at in divmod(given.cell(given.word()), size))
    if column == 1 and row < size:
        direction = 1, 1
    elif row == 1:
        direction = 1, -1
    elif column == size and row < size:
        direction = -1, -1
    elif row == size and 1 < column < size:
        direction = -1, 1
    else:
        raise PuzzleError("no diagonal starts at that cell")
    given.draft.add("little-killer", given.draft.ray(row, column, *direction), total)


_SWITCHES = {
    "AntiKnight": "anti-knight", "AntiKing": "anti-king", "AntiConsecutive": "non-consecutive",
    "Windoku": "windoku", "DisjointSets": "disjoint",
    "StrictKropki": "all-dots-given", "StrictXV": "all-xv-given",
}  # fmt: skip
_MARKS = {"WhiteDot": "white-dot", "BlackDot": "black-dot", "X": "x", "V": "v", "GreaterThan": "greater-than"}
_LINES = {
    "Thermo": "thermo", "Palindrome": "palindrome", "Between": "between", "Zipper": "zipper",
    "Arrow": "arrow", "DoubleArrow": "double-arrow",
}  # fmt: skip

READERS: dict[str, Callable[[Arguments], None]] = {
    **{name: partial(_switch, kind) for name, kind in _SWITCHES.items()},
    **{name: partial(_between_neighbours, kind) for name, kind in _MARKS.items()},
    **{name: partial(_line, kind) for name, kind in _LINES.items()},
    "Diagonal": _diagonal,
    "RegionSize": _region_size,
    "RegionSameValues": lambda given: None,  # true of any grid whose houses hold every digit
    "SearchPriority": lambda given: None,
    "Given": _given,
    "Quad": _quad,
    "ContainAtLeast": _contain_at_least,
    "SameValues": _same_values,
    "Indexing": _indexing,
    "Pair": _relation,
    "PairX": partial(_relation, all_pairs=True),
    "Binary": partial(_relation, is_legacy=True),
    "BinaryX": partial(_relation, all_pairs=True, is_legacy=True),
    "AllDifferent": lambda given: given.draft.add_region(given.cells()),
    "Cage": _cage,
    "Sum": _sum,
    "EqualSum": _equal_sum,
    "Whisper": _whisper,
    "Renban": _renban,
    "Modular": _modular,
    "Entropic": _entropic,
    "Lockout": _lockout,
    "RegionSumLine": _region_sum,
    "PillArrow": _pill_arrow,
    "Skyscraper": partial(_from_both_ends, "skyscraper"),
    "XSum": partial(_from_both_ends, "x-sum"),
    "Sandwich": _sandwich,
    "Lunchbox": _lunchbox,
    "LittleKiller": _little_killer,
}

"""The basic techniques: singles, locked candidates, subsets and fish."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from puzzlelab.families.sudoku.explaining.board import (
    BOX,
    CAGE,
    COLUMN,
    ROW,
    CandidateGrid,
    Group,
    Marks,
    Step,
    mask_of,
    members,
    only,
    symbols,
)
from puzzlelab.families.sudoku.notation import symbol

_MOST_TRIALS = 400


@lru_cache(maxsize=1024)
def may_strike(board: CandidateGrid, places: int) -> bool:
    """A template gives the digit one place in each house that lacks it.

    No argument about this digit alone can strike a place that is in some template, and usually all are.
    """
    trials = 0

    def template(free: int, houses: list[int]) -> int | None:
        nonlocal trials
        if not houses:
            return 0
        options = min([free & house for house in houses], key=int.bit_count)
        while options and trials < _MOST_TRIALS:
            trials += 1
            fresh = options & unseen or options
            place = fresh & -fresh
            if (found := through(place, free, houses)) is not None:
                return found
            options ^= place
        return None

    def through(place: int, free: int, houses: list[int]) -> int | None:
        rest = template(free & ~board.peers[place.bit_length() - 1], [h for h in houses if not h & place])
        return None if rest is None else rest | place

    lacking = [house.mask for house in board.houses if house.mask & places]
    unseen = places
    while unseen:
        if (found := through(unseen & -unseen, places, lacking)) is None:
            return True
        unseen &= ~found
    return False


# So many cells with only that many digits, or digits with only that many cells, or lines likewise (fish).
#
# In a house, a subset of one kind leaves a subset of the other. Only the smaller of the two is looked for.

_NAKED = {2: ("naked pair", 3.0), 3: ("naked triple", 3.6), 4: ("naked quad", 5.0)}
_HIDDEN = {2: ("hidden pair", 3.4), 3: ("hidden triple", 4.0), 4: ("hidden quad", 5.4)}
_DIRECT = {2: ("direct hidden pair", 2.0), 3: ("direct hidden triple", 2.5)}
_FISH = {2: ("X-wing", 3.2), 3: ("swordfish", 3.8), 4: ("jellyfish", 5.2)}


def naked_subset(count: int, marks: Marks) -> Step | None:
    board = marks.board
    for group in board.groups:
        if (marks.blanks & group.mask).bit_count() < (count if group.kind == CAGE else 2 * count):
            continue
        candidates = tuple([marks.candidates[cell] for cell in group.cells])
        for cells, digits in cell_sets(group.cells, candidates, count, count):
            if removed := marks.among(board.seeing(cells), digits):
                reason = f"in {group.name}, {board.names(cells)} can only hold {symbols(digits)}"
                return Step(*_NAKED[count], reason, removed=removed)
    return None


def hidden_subset(count: int, marks: Marks) -> Step | None:
    for house, digits, cells in _hidden_subsets(count, marks, 2 * count + 1):
        if removed := marks.among(cells, mask_of(marks.board.digits) & ~digits):
            return Step(*_HIDDEN[count], _hidden_reason(marks, house, digits, cells), removed=removed)
    return None


def direct_hidden_subset(count: int, marks: Marks) -> Step | None:
    """The subset leaves another digit one place in the same house, so it needs no pencil marks."""
    for house, digits, cells in _hidden_subsets(count, marks, count + 1):
        for digit in marks.board.digits:
            if (left := marks.places[digit] & house.mask & ~cells).bit_count() == 1:
                reason = _hidden_reason(marks, house, digits, cells)
                reason += f", which leaves {symbol(digit)} one place"
                return Step(*_DIRECT[count], reason, placed=(only(left), digit))
    return None


def fish(count: int, marks: Marks) -> Step | None:
    size = marks.board.size
    lines = {
        kind: [house.mask for house in marks.board.houses if house.kind == kind] for kind in (ROW, COLUMN)
    }
    first_row, first_column = lines[ROW][0], lines[COLUMN][0]
    for base, cover, first, stride in ((COLUMN, ROW, first_column, 1), (ROW, COLUMN, first_row, size)):
        for digit in marks.board.digits:
            places = marks.places[digit]
            if not may_strike(marks.board, places):
                continue
            # Each line's places, slid onto the first line of its kind.
            slid = tuple([places >> stride * line & first for line in range(size)])
            for bases, crossings in closed_sets(slid, count, count):
                covers = [index for index, line in enumerate(lines[cover]) if line & crossings]
                struck = sum(lines[cover][i] for i in covers) & ~sum(lines[base][i] for i in members(bases))
                if struck & places:
                    where, within = _lines(base, members(bases)), _lines(cover, covers)
                    reason = f"in {where}, {symbol(digit)} can only be in {within}"
                    return Step(*_FISH[count], reason, removed=marks.among(struck, 1 << digit))
    return None


@lru_cache(maxsize=4096)
def cell_sets(
    cells: tuple[int, ...], candidates: tuple[int, ...], count: int, digits: int
) -> tuple[tuple[int, int], ...]:
    """Each set of so many of these cells that has so many candidates in all, and those candidates."""
    found = closed_sets(candidates, count, digits)
    return tuple((sum([1 << cells[index] for index in members(chosen)]), union) for chosen, union in found)


@lru_cache(maxsize=4096)
def closed_sets(options: tuple[int, ...], count: int, between: int) -> tuple[tuple[int, int], ...]:
    """Each choice of `count` non-empty options with `between` members in all: their indices, and the union.

    It is cached because a step changes few of the houses and digits.
    """
    small = [(1 << index, each) for index, each in enumerate(options) if 0 < each.bit_count() <= between]
    if len(small) < count:
        return ()
    chosen = [(0, 0, 0)]
    for lacking in reversed(range(count)):
        chosen = [
            (position + 1, indices | small[position][0], joined)
            for start, indices, union in chosen
            for position in range(start, len(small) - lacking)
            if (joined := union | small[position][1]).bit_count() <= between
        ]
    return tuple((indices, union) for _, indices, union in chosen if union.bit_count() == between)


def _hidden_subsets(count: int, marks: Marks, fewest_blanks: int) -> Iterator[tuple[Group, int, int]]:
    for house in marks.board.houses:
        if (marks.blanks & house.mask).bit_count() >= fewest_blanks:
            places = tuple([each & house.mask for each in marks.places])
            for digits, cells in closed_sets(places, count, count):
                yield house, digits, cells


def _hidden_reason(marks: Marks, house: Group, digits: int, cells: int) -> str:
    return f"in {house.name}, {symbols(digits)} can only be at {marks.board.names(cells)}"


def _lines(kind: str, indices: Sequence[int]) -> str:
    *others, last = (str(index + 1) for index in indices)
    return f"{kind}s {', '.join(others)} and {last}"


def last_blank(marks: Marks) -> Step | None:
    for house in marks.board.houses:
        if (blanks := marks.blanks & house.mask).bit_count() == 1:
            cell = only(blanks)
            reason = f"{house.name} has one blank left"
            return Step("hidden single", 1.0, reason, placed=(cell, only(marks.candidates[cell])))
    return None


def hidden_single(marks: Marks, *, in_boxes: bool) -> Step | None:
    candidates = marks.candidates
    for house in marks.board.houses:
        if (house.kind == BOX) != in_boxes:
            continue
        once = twice = 0
        for cell in house.cells:
            twice |= once & candidates[cell]
            once |= candidates[cell]
        if lone := once & ~twice:
            digit = only(lone & -lone)
            reason = f"{symbol(digit)} has one place in {house.name}"
            placed = only(marks.places[digit] & house.mask), digit
            return Step("hidden single", 1.2 if in_boxes else 1.5, reason, placed)
    return None


def naked_single(marks: Marks) -> Step | None:
    for cell, digits in enumerate(marks.candidates):
        if digits.bit_count() == 1:
            reason = f"{marks.board.name(cell)} has one candidate"
            return Step("naked single", 2.3, reason, placed=(cell, only(digits)))
    return None


def direct_locking(marks: Marks) -> Step | None:
    """The lock leaves the digit one place in another house of the same kind, so it needs no pencil marks."""
    for house, digit, struck in _locks(marks):
        for other in marks.board.houses:
            left = marks.places[digit] & other.mask & ~struck
            if other.kind == house.kind and left.bit_count() == 1:
                name, rating = ("direct pointing", 1.7) if house.kind == BOX else ("direct claiming", 1.9)
                reason = f"{_reason(marks, house, digit, struck)}, which leaves it one place in {other.name}"
                return Step(name, rating, reason, placed=(only(left), digit))
    return None


def locked_candidates(marks: Marks) -> Step | None:
    for house, digit, struck in _locks(marks):
        rating, reason = 2.6 if house.kind == BOX else 2.8, _reason(marks, house, digit, struck)
        return Step("locked candidates", rating, reason, removed=marks.among(struck, 1 << digit))
    return None


def _locks(marks: Marks) -> list[tuple[Group, int, int]]:
    """A house, a digit, and the cells outside that lose it. Those of boxes come first."""
    board = marks.board
    locks = [
        (h, digit, struck) for digit in board.digits for h, struck in _locks_of(board, marks.places[digit])
    ]
    return sorted(locks, key=lambda lock: lock[0].kind != BOX)


@lru_cache(maxsize=256)
def _locks_of(board: CandidateGrid, places: int) -> list[tuple[Group, int]]:
    seen = ((house, board.seeing(places & house.mask)) for house in board.houses if places & house.mask)
    return [(house, cells & places) for house, cells in seen if cells & places]


def _reason(marks: Marks, house: Group, digit: int, struck: int) -> str:
    inside = marks.places[digit] & house.mask
    shared = (group.name for group in marks.board.crossing[house.name] if not (inside | struck) & ~group.mask)
    return f"the {symbol(digit)} of {house.name} is in {next(shared, marks.board.names(inside, ' or '))}"

"""Wings, and patterns of strong links."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from puzzlelab.families.sudoku.explaining.board import (
    BOX,
    CAGE,
    COLUMN,
    ROW,
    CandidateGrid,
    Group,
    Marks,
    Step,
    members,
    only,
    symbols,
)
from puzzlelab.families.sudoku.explaining.techniques.subsets import cell_sets, may_strike
from puzzlelab.families.sudoku.notation import symbol

# Wings: a few cells of which one is bound to hold a certain digit.

_LETTERS = "TUVWXYZ"
_RATINGS = {4: (5.5, 5.6, 5.5), 5: (6.3, 6.4, 6.3, 6.2), 6: (6.6,) * 5, 7: (7.5,) * 6}
"""By the number of cells, and then by the most candidates in one of them, from 2 up."""


def pivot_wing(pivot_digits: int, marks: Marks) -> Step | None:
    """A pivot that sees the pincers XZ and YZ. It has XY in an XY-wing, and XYZ in an XYZ-wing."""
    board, candidates, bivalue = marks.board, marks.candidates, marks.bivalue_cells()
    for pivot, digits in enumerate(candidates):
        if digits.bit_count() != pivot_digits:
            continue
        for one, other in combinations(members(board.peers[pivot] & bivalue), 2):
            shared, union = candidates[one] & candidates[other], candidates[one] | candidates[other]
            if union.bit_count() != 3 or digits | shared != union:
                continue
            holders = 1 << one | 1 << other | (1 << pivot if digits & shared else 0)
            if removed := marks.among(board.seeing(holders), shared):
                reason = (
                    f"{_options(marks, pivot)} sees {_options(marks, one)} and {_options(marks, other)}, "
                    f"and whichever it holds, {board.names(holders, ' or ')} is {symbols(shared)}"
                )
                name, rating = ("XY-wing", 4.2) if pivot_digits == 2 else ("XYZ-wing", 4.4)
                return Step(name, rating, reason, removed=removed)
    return None


def large_wing(count: int, marks: Marks) -> Step | None:
    """A cell XZ, and an almost locked set (one digit more than cells) whose every X it sees.

    If the cell is X, the set loses X and needs all its other digits. So Z is in the cell or in the set.
    """
    steps = _large_wings(count, marks)
    return min(steps, key=lambda step: (step.rating, -len(step.removed)), default=None)


def _large_wings(count: int, marks: Marks) -> Iterator[Step]:
    board, candidates, places, bivalue = marks.board, marks.candidates, marks.places, marks.bivalue_cells()
    for group in board.large_groups:
        marks.monitor.check()
        # With fewer blanks, all that is left of a house would be a locked set.
        if (marks.blanks & group.mask).bit_count() < count - (group.kind == CAGE):
            continue
        in_group = tuple([candidates[cell] for cell in group.cells])
        for cells, digits, x, outside in _almost_locked_sets(board, group, in_group, count - 1):
            if wings := outside & bivalue & places[x]:
                for wing in members(wings):
                    if not candidates[wing] & ~digits and (
                        step := _large_wing(marks, cells, digits, wing, x)
                    ):
                        yield step


@lru_cache(maxsize=1024)
def _almost_locked_sets(
    board: CandidateGrid, group: Group, candidates: tuple[int, ...], count: int
) -> list[tuple[int, int, int, int]]:
    """Their cells and digits, once for each digit whose every place there is seen by some cells outside."""
    places = [0] * (board.size + 1)
    for cell, digits in zip(group.cells, candidates, strict=True):
        for digit in members(digits):
            places[digit] |= 1 << cell
    return [
        (cells, digits, digit, outside)
        for cells, digits in cell_sets(group.cells, candidates, count, count + 1)
        for digit in members(digits)
        if (outside := board.seeing(cells & places[digit]) & ~group.mask)
    ]


def _large_wing(marks: Marks, cells: int, digits: int, wing: int, x: int) -> Step | None:
    board, places = marks.board, marks.places
    z = only(marks.candidates[wing] ^ 1 << x)
    # If the cell sees every Z of the set too, no digit can repeat in the pattern, so each is in it.
    certain = 1 << z if cells & places[z] & ~board.peers[wing] else digits
    pattern = cells | 1 << wing
    removed = [
        (cell, digit)
        for digit in members(certain)
        for cell in members(board.seeing(pattern & places[digit]) & places[digit] & ~pattern)
    ]
    if not removed:
        return None
    count = digits.bit_count()
    widest = max(marks.candidates[cell].bit_count() for cell in members(cells))
    reason = (
        f"{board.names(cells)} hold all but one of {symbols(digits)}, and {_options(marks, wing)} sees "
        f"each {symbol(x)}{f' and {symbol(z)}' if certain == digits else ''} of theirs; "
        f"together they must hold {symbols(certain)}"
    )
    return Step(
        f"{_LETTERS[-count:]}-wing", _RATINGS[count][widest - 2], reason, None, tuple(sorted(removed))
    )


def _options(marks: Marks, cell: int) -> str:
    return f"{marks.board.name(cell)} ({symbols(marks.candidates[cell], ' or ')})"


# Short chains on one digit: skyscrapers, kites, turbot fish, empty rectangles and their longer kin.
#
# A strong link splits a digit's places in a house into two ends, one of which holds it. If the far end of
# each link sees the near end of the next, then the first or the last end of the chain holds the digit.

_BASE_RATINGS = {2: 4.0, 3: 5.4, 4: 5.8}


class Link(NamedTuple):
    house: Group
    near: int
    far: int
    seeing_near: int
    seeing_far: int


Chain = tuple[Link, ...]


def strong_links(count: int, marks: Marks) -> Step | None:
    board = marks.board
    found = [
        (*best, digit) for digit in board.digits if (best := _best_chain(board, marks.places[digit], count))
    ]
    if not found:
        return None
    chain, struck, digit = min(found, key=_preference)
    links = [
        f"{board.names(link.near, '/')} or {board.names(link.far, '/')} in {link.house.name}"
        for link in chain
    ]
    reason = f"{symbol(digit)} is at {', and at '.join(links)}; each pair's end sees the next one's start"
    if _is_loop(chain):
        reason += ", in a loop"
    return Step(*_name_and_rating(chain), reason, removed=marks.among(struck, 1 << digit))


def _name_and_rating(chain: Chain) -> tuple[str, float]:
    kinds = {link.house.kind for link in chain}
    if any((link.near | link.far).bit_count() > 2 for link in chain):
        name, extra = "grouped turbot fish", 0.3
    elif BOX in kinds:
        name, extra = "turbot fish", 0.2 if len(kinds) == 3 else 0.1
    else:
        name, extra = ("two-string kite", 0.1) if kinds == {ROW, COLUMN} else ("skyscraper", 0.0)
    return name if len(chain) == 2 else "X-chain", _BASE_RATINGS[len(chain)] + extra


def _preference(found: tuple[Chain, int] | tuple[Chain, int, int]) -> tuple[float, int]:
    return _name_and_rating(found[0])[1], -found[1].bit_count()


@lru_cache(maxsize=256)
def _best_chain(board: CandidateGrid, places: int, count: int) -> tuple[Chain, int] | None:
    if not may_strike(board, places):
        return None
    return min(_chains(_links(board, places), count), key=_preference, default=None)


def _chains(links: dict[Link, list[Link]], count: int) -> Iterator[tuple[Chain, int]]:
    """Those that strike the digit somewhere, and the cells that lose it."""
    chains: list[tuple[Chain, int]] = [((link,), link.near | link.far) for link in links]
    for _ in range(count - 1):
        chains = [
            ((*chain, link), used | link.near | link.far)
            for chain, used in chains
            for link in links[chain[-1]]
            if not used & (link.near | link.far)
        ]
    for chain, used in chains:
        struck = chain[0].seeing_near & chain[-1].seeing_far
        if _is_loop(chain):
            for link, following in pairwise(chain):
                struck |= link.seeing_far & following.seeing_near
        if struck & ~used:
            yield chain, struck & ~used


def _is_loop(chain: Chain) -> bool:
    return not chain[0].near & ~chain[-1].seeing_far


@lru_cache(maxsize=64)
def _links(board: CandidateGrid, places: int) -> dict[Link, list[Link]]:
    """Each strong link, in both directions, and the links that may follow it."""
    links = []
    for house in board.houses:
        inside = places & house.mask
        if inside.bit_count() == 2:
            ends = {inside & -inside}
        else:
            ends = {inside & other.mask for other in board.crossing[house.name]} - {0, inside}
        for near in sorted(ends | {inside ^ end for end in ends}):
            far = inside ^ near
            seeing = [board.seeing(end) & places for end in (near, far)]
            if all(each & ~inside for each in seeing):
                links.append(Link(house, near, far, *seeing))
    return {link: [other for other in links if not other.near & ~link.seeing_far] for link in links}

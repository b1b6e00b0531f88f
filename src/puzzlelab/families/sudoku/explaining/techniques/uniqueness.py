"""Deadly patterns: pencil marks that would allow two solutions, and so cannot be all that is left.

They hold only if the puzzle is known to have one solution, and has no rule but its houses.
"""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from puzzlelab.families.sudoku.explaining.board import Candidate, Marks, Step, mask_of, members, only, symbols
from puzzlelab.families.sudoku.explaining.techniques.subsets import closed_sets

_LONGEST_LOOP = 12
_LOOP_RATINGS = {4: 4.5, 6: 4.6, 8: 4.7}

Escape = tuple[float, str, tuple[Candidate, ...]]
"""What avoiding a pattern adds to its rating, the argument, and the candidates that it strikes."""


def unique_loop(marks: Marks) -> Step | None:
    """Cells that all have the same two digits, and of which every house has two or none."""
    steps = []
    for pair in sorted({marks.candidates[cell] for cell in members(marks.bivalue_cells())}):
        for loop in _loops(marks, pair):
            name = "unique rectangle" if loop.bit_count() == 4 else "unique loop"
            for extra, argument, removed in _loop_escapes(marks, loop, pair):
                if removed:
                    pattern = f"with only {symbols(pair, ' and ')} in {marks.board.names(loop)}"
                    reason = f"{pattern} there would be two solutions{argument}"
                    rating = _LOOP_RATINGS.get(loop.bit_count(), 5.0) + extra
                    steps.append(Step(name, rating, reason, removed=removed))
    return min(steps, key=lambda step: step.rating, default=None)


def _loops(marks: Marks, pair: int) -> list[int]:
    """Grow two sets of cells, which would swap the digits, until each house meets both or neither."""
    board, candidates = marks.board, marks.candidates
    first, second = members(pair)
    holders = marks.places[first] & marks.places[second]
    houses = [house.mask for house in board.houses]
    while lonely := [house for house in houses if (house & holders).bit_count() == 1]:
        holders &= ~reduce(or_, lonely)
    houses = [house for house in houses if house & holders]
    loops: set[int] = set()

    def grow(one: int, other: int, free: int, extras: int, roofs: int) -> None:
        unmet = next((house for house in houses if bool(house & one) != bool(house & other)), None)
        if unmet is None:
            loops.add(one | other)
        elif (one | other).bit_count() < _LONGEST_LOOP:
            if unmet & one:
                one, other = other, one
            for cell in members(unmet & free):
                extra = candidates[cell] & ~pair
                usable = roofs + bool(extra) <= 2 or (extras | extra).bit_count() == 1
                if usable and not board.peers[cell] & one:
                    grow(one | 1 << cell, other, free ^ 1 << cell, extras | extra, roofs + bool(extra))

    free = holders
    for start in members(holders):
        if candidates[start] == pair:
            marks.monitor.check()
            free ^= 1 << start
            grow(1 << start, 0, free, 0, 0)
    return sorted(loops)


def _loop_escapes(marks: Marks, loop: int, pair: int) -> Iterator[Escape]:
    """The roof is the cells that have other candidates too. One of those must be right."""
    roof = mask_of(cell for cell in members(loop) if marks.candidates[cell] != pair)
    extras = reduce(or_, (marks.candidates[cell] for cell in members(roof)), 0) & ~pair
    if roof.bit_count() == 1:
        yield 0, "", marks.among(roof, pair)
    elif roof:
        yield from _roof_escapes(marks, roof, extras)
        for house in marks.board.houses:
            for digit in members(0 if roof & ~house.mask else pair):
                if marks.places[digit] & house.mask == roof:
                    argument = f", and the {symbols(1 << digit)} of {house.name} is in one of them"
                    yield 0, argument, marks.among(roof, pair ^ 1 << digit)


def _roof_escapes(marks: Marks, roof: int, extras: int) -> Iterator[Escape]:
    """Some cell of the roof holds one of the extras, so the roof acts as one cell with those candidates."""
    board = marks.board
    argument = f"; hence {board.names(roof, ' or ')} holds {symbols(extras, ' or ')}"
    if extras.bit_count() == 1:
        yield 0, argument, marks.among(board.seeing(roof), extras)
        return
    for house in board.houses:
        if not roof & ~house.mask:
            others = list(members(marks.blanks & house.mask & ~roof))
            options = (extras, *(marks.candidates[cell] for cell in others))
            for count in range(2, len(others) + 1)[:6]:
                for chosen, digits in closed_sets(options, count, count):
                    if chosen & 1:
                        partners = mask_of(others[index] for index in members(chosen >> 1))
                        subset = f", and with {board.names(partners)} takes {symbols(digits)} in {house.name}"
                        # A large subset is seen as the small hidden one that it leaves.
                        seen = min(count - 1, len(others) + 1 - count)
                        yield (
                            seen / 10,
                            argument + subset,
                            marks.among(house.mask & ~roof & ~partners, digits),
                        )


def bivalue_grave(marks: Marks) -> Step | None:
    """A few candidates are all that keep each blank from having two, and each digit two places a house."""
    board = marks.board
    roof = marks.blanks & ~marks.bivalue_cells()
    if not 0 < roof.bit_count() <= board.size // 2:
        return None
    spare = {cell: _spare_digits(marks, cell, roof) for cell in members(roof)}
    if not _is_grave_without(marks, spare):
        return None
    extras = reduce(or_, spare.values())
    listed = " or ".join(f"{symbols(digits, '/')} in {board.name(cell)}" for cell, digits in spare.items())
    reason = f"without {listed}, each blank would have two candidates and each digit two places a house, "
    reason += "which allows two solutions or none"
    escapes: list[Escape] = []
    if len(spare) == 1:
        escapes.append((-0.1, "", marks.among(roof, marks.candidates[only(roof)] & ~extras)))
    escapes += _roof_escapes(marks, roof, extras)
    if len(spare) == 2 and board.seeing(roof & -roof) & roof:
        one, other = (marks.candidates[cell] & ~digits for cell, digits in spare.items())
        for digit in members(one & other & ~extras):
            if any(marks.places[digit] & house.mask == roof for house in board.houses):
                struck = [
                    (c, d) for c in spare for d in members(marks.candidates[c] & ~spare[c] ^ 1 << digit)
                ]
                escapes.append((0, f", and one of the two cells is {symbols(1 << digit)}", tuple(struck)))
    steps = [
        Step("bivalue universal grave", 5.7 + extra, reason + argument, removed=removed)
        for extra, argument, removed in escapes
        if removed
    ]
    return min(steps, key=lambda step: step.rating, default=None)


def _spare_digits(marks: Marks, cell: int, roof: int) -> int:
    """The cell's candidates that have over two places in each of its houses, and surely in one."""
    houses = [house.mask for house in marks.board.houses if house.mask >> cell & 1]
    return mask_of(
        digit
        for digit in members(marks.candidates[cell])
        if all((marks.places[digit] & house).bit_count() > 2 for house in houses)
        and any(marks.places[digit] & house & roof == 1 << cell for house in houses)
    )


def _is_grave_without(marks: Marks, spare: dict[int, int]) -> bool:
    if any((marks.candidates[cell] & ~digits).bit_count() != 2 for cell, digits in spare.items()):
        return False
    for digit in marks.board.digits:
        places = marks.places[digit] & ~mask_of(cell for cell in spare if spare[cell] >> digit & 1)
        for house in marks.board.houses:
            if marks.places[digit] & house.mask and (places & house.mask).bit_count() != 2:
                return False
    return True

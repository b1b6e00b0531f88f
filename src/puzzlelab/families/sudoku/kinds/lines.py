"""Lines that compare their digits. `sum_lines` has those that add them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import combinations, pairwise, permutations
from operator import eq, le, lt

from puzzlelab.families.sudoku.kinds.rule import Groups, Order, Propagation, Rule, Statement, moved


class Thermo(Rule):
    """Digits rise from the first cell."""

    kind = "thermo"

    def holds(self, digits: list[int]) -> bool:
        return digits == sorted(set(digits))

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        return [("greater-than", (), (move[high], move[low])) for low, high in pairwise(self.cells)]

    def state(self, model: Statement) -> None:
        for pair in pairwise(self.cells):
            model.table(pair, lt)

    def propagate(self, search: Propagation) -> None:
        search.distinct(self.cells)
        for low, high in pairwise(self.cells):
            search.relate(high, low, range)


class SlowThermo(Rule):
    """Digits rise or stay the same from the first cell."""

    kind = "slow-thermo"

    def holds(self, digits: list[int]) -> bool:
        return digits == sorted(digits)

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        return [(self.kind, move[low], move[high]) for low, high in pairwise(self.cells)]

    def state(self, model: Statement) -> None:
        for pair in pairwise(self.cells):
            model.table(pair, le)

    def propagate(self, search: Propagation) -> None:
        for low, high in pairwise(self.cells):
            search.relate(high, low, lambda digit: range(digit + 1))


class Whisper(Rule):
    """Neighbours on the line differ by the number or more; by default half the size, rounded up."""

    kind = "whisper"
    number_count = (0, 1)
    order = Order.REVERSIBLE

    def default_numbers(self) -> tuple[int, ...]:
        return ((self.size + 1) // 2,)

    def holds(self, digits: list[int]) -> bool:
        return all(abs(a - b) >= self.number for a, b in pairwise(digits))

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        return _pairs_seen(self, move, 2)

    def state(self, model: Statement) -> None:
        for pair in pairwise(self.cells):
            model.table(pair, lambda a, b: a >= b + self.number or b >= a + self.number)

    def propagate(self, search: Propagation) -> None:
        def far_from(digit: int) -> list[int]:
            return [*range(digit - self.number + 1), *range(digit + self.number, self.size + 1)]

        for first, second in pairwise(self.cells):
            search.relate(first, second, far_from)


class Renban(Rule):
    """The cells hold a run of consecutive digits, in any order. A closed line may name a cell again."""

    kind = "renban"
    order = Order.REVERSIBLE

    def holds(self, digits: list[int]) -> bool:
        lowest = min(digits)
        return set(digits) == set(range(lowest, lowest + len(set(self.cells))))

    def groups(self) -> Groups:
        return {f"'{self}'": tuple(sorted(set(self.cells)))}

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        return [(self.kind, moved(move, set(self.cells)))]

    def state(self, model: Statement) -> None:
        cells = sorted(set(self.cells))
        model.all_different(cells)
        for pair in combinations(cells, 2):
            model.table(pair, lambda a, b: abs(a - b) < len(cells))

    def propagate(self, search: Propagation) -> None:
        cells = list(dict.fromkeys(self.cells))
        search.distinct(cells)
        runs = [self.digits[start : start + len(cells)] for start in range(self.size - len(cells) + 1)]
        search.one_of(cells, [[run] * len(cells) for run in runs])


class Palindrome(Rule):
    """The line reads the same from either end."""

    kind = "palindrome"
    order = Order.REVERSIBLE
    blind_to_values = True

    def holds(self, digits: list[int]) -> bool:
        return digits == digits[::-1]

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        pairs = zip(self.cells, reversed(self.cells), strict=True)
        return [("clone", *moved(move, pair)) for pair in pairs if pair[0] != pair[1]]

    def state(self, model: Statement) -> None:
        for at in range(len(self.cells) // 2):
            model.table([self.cells[at], self.cells[-1 - at]], eq)

    def propagate(self, search: Propagation) -> None:
        for first, second in zip(self.cells, reversed(self.cells), strict=True):
            if first < second:
                search.relate(first, second, lambda digit: [digit])


class Between(Rule):
    """The cells between the ends hold digits strictly between those of the ends."""

    kind = "between"
    order = Order.REVERSIBLE

    def holds(self, digits: list[int]) -> bool:
        low, high = sorted((digits[0], digits[-1]))
        return all(low < digit < high for digit in digits[1:-1])

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        ends = moved(move, (self.cells[0], self.cells[-1]))
        return [(self.kind, ends, move[cell]) for cell in self.cells[1:-1]]

    def state(self, model: Statement) -> None:
        for cell in self.cells[1:-1]:
            model.table([self.cells[0], self.cells[-1], cell], lambda a, b, c: (c - a) * (b - c) > 0)

    def propagate(self, search: Propagation) -> None:
        if inner := len(self.cells) - 2:
            ends = permutations(self.digits, 2)
            patterns = [[[a], *[range(min(a, b) + 1, max(a, b))] * inner, [b]] for a, b in ends]
            search.one_of(self.cells, patterns)


class Lockout(Rule):
    """The ends differ by the number or more, and the other cells lie strictly outside the ends' range.

    The number is by default half the size, rounded down.
    """

    kind = "lockout"
    number_count = (0, 1)
    order = Order.REVERSIBLE

    def default_numbers(self) -> tuple[int, ...]:
        return (self.size // 2,)

    def holds(self, digits: list[int]) -> bool:
        low, high = sorted((digits[0], digits[-1]))
        return high - low >= self.number and not any(low <= digit <= high for digit in digits[1:-1])

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        first, *inner, last = self.cells
        return [(self.kind, self.numbers, moved(move, (first, last)), moved(move, set(inner)))]

    def state(self, model: Statement) -> None:
        ends = [self.cells[0], self.cells[-1]]
        model.table(ends, lambda a, b: abs(a - b) >= self.number)
        for cell in self.cells[1:-1]:
            model.table([*ends, cell], lambda a, b, c: (c - a) * (c - b) > 0)

    def propagate(self, search: Propagation) -> None:
        patterns = []
        for low in self.digits:
            for high in range(low + self.number, self.size + 1):
                inner = [[*range(1, low), *range(high + 1, self.size + 1)]] * (len(self.cells) - 2)
                patterns += [[[low], *inner, [high]], [[high], *inner, [low]]]
        search.one_of(self.cells, patterns)


class Entropic(Rule):
    """Any three cells in a row on the line hold a low, a middle and a high digit.

    There are as many low digits as high ones: a third of the size, to the nearest whole number.
    """

    kind = "entropic"
    order = Order.REVERSIBLE

    def holds(self, digits: list[int]) -> bool:
        third = round(self.size / 3)
        levels = [(digit > third) + (digit > self.size - third) for digit in digits]
        return _windows_differ(levels, 3)

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        return _pairs_seen(self, move, 3)

    def state(self, model: Statement) -> None:
        _state_classes(model, self.cells, 3, lambda digit: (6 * digit - 3) // (2 * self.size))

    def propagate(self, search: Propagation) -> None:
        outer = (self.size + 1) // 3
        levels = self.digits[:outer], self.digits[outer:-outer], self.digits[-outer:]
        places = range(len(self.cells))
        search.one_of(self.cells, [[cycle[at % 3] for at in places] for cycle in permutations(levels)])


class Modular(Rule):
    """Any N cells in a row on the line leave different remainders when divided by N, by default 3."""

    kind = "modular"
    number_count = (0, 1)
    order = Order.REVERSIBLE

    def default_numbers(self) -> tuple[int, ...]:
        return (3,)

    def holds(self, digits: list[int]) -> bool:
        return _windows_differ([digit % self.number for digit in digits], self.number)

    def seen_through(self, move: Sequence[int]) -> Iterable[Hashable]:
        return _pairs_seen(self, move, self.number)

    def state(self, model: Statement) -> None:
        _state_classes(model, self.cells, self.number, lambda digit: digit % self.number)

    def propagate(self, search: Propagation) -> None:
        modulus = self.number

        def alike(digit: int) -> range:
            return range(digit % modulus, self.size + 1, modulus)

        def unlike(digit: int) -> set[int]:
            return set(self.digits).difference(alike(digit))

        if modulus <= 4:  # few enough orders of the remainders to list
            cycles = permutations(map(alike, range(modulus)))
            search.one_of(self.cells, [[c[at % modulus] for at in range(len(self.cells))] for c in cycles])
            return
        for first, second in combinations(self.cells[:modulus], 2):
            search.relate(first, second, unlike)
        for first, second in zip(self.cells, self.cells[modulus:], strict=False):
            search.relate(first, second, alike)


def _windows_differ(classes: list[int], width: int) -> bool:
    windows = (classes[start : start + width] for start in range(len(classes)))
    return all(len(set(window)) == len(window) for window in windows)


def _pairs_seen(rule: Rule, move: Sequence[int], width: int) -> list[Hashable]:
    """For a rule about every two cells that lie within a window of this width on its line."""
    pairs = (pair for gap in range(1, width) for pair in zip(rule.cells, rule.cells[gap:], strict=False))
    return [(rule.kind, rule.numbers, moved(move, pair)) for pair in pairs]


def _state_classes(model: Statement, cells: tuple[int, ...], width: int, of: Callable[[int], int]) -> None:
    for gap in range(1, width):
        for pair in zip(cells, cells[gap:], strict=False):
            model.table(pair, lambda a, b: of(a) != of(b))

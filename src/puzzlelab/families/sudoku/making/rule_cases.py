"""Cases whose rules are drawn at random.

In the key `rules`, a kind without its cells, such as `thermo`, asks for new rules of that kind in each case.
The word `random` asks for any kinds. They take turns to lead, alone or with up to three others.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, product, repeat
from random import Random
from typing import Any

from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import BrokenRule, PuzzleError
from puzzlelab.families.sudoku.keys import CLASSIC_SIZE, size_of, usual_box
from puzzlelab.families.sudoku.kinds import KINDS, LARGEST_SIZE, rule_texts
from puzzlelab.families.sudoku.kinds.rule import SUMS, Frame, Order, Rule
from puzzlelab.families.sudoku.making.cases import cross_check_cases, open_case, random_variant
from puzzlelab.families.sudoku.making.workshop import RANDOM, Workshop
from puzzlelab.families.sudoku.rules import Grid, Sudoku

_ATTEMPTS = 6
_SHARE_WITH_A_MISFIT = 0.15


def asks_for_drawn_rules(keys: Mapping[str, Any]) -> bool:
    return "grid" not in keys and any(map(_is_drawn, _texts(keys)))


def cases_with_and_without_rules(random: Random, keys: Mapping[str, Any]) -> Iterator[Sudoku]:
    """For our own methods: unless the keys settle the rules, half of the cases have some."""
    if asks_for_drawn_rules(keys):
        return rule_cases(random, keys, few_solutions=True, any_shape=True)
    without = cross_check_cases(random, keys)
    if keys.keys() & {"rules", "grid"} or _size(keys) > LARGEST_SIZE:
        return without
    with_rules = rule_cases(random, {**keys, "rules": RANDOM}, few_solutions=True, any_shape=True)
    return (next(cases) for _ in count() for cases in (without, without, with_rules, with_rules))


def rule_cases(
    random: Random, keys: Mapping[str, Any], *, few_solutions: bool, any_shape: bool = False
) -> Iterator[Sudoku]:
    texts = _texts(keys)
    fixed = [" ".join(words) for words in texts if not _is_drawn(words)]
    named = [words[0] for words in texts if _is_drawn(words) and words != [RANDOM]]
    others = {key: value for key, value in keys.items() if key != "rules"}
    if _size(keys) > LARGEST_SIZE:
        raise PuzzleError(f"rules are for grids up to {LARGEST_SIZE}x{LARGEST_SIZE}")
    for drawn in _combinations(random, _size(keys)) if [RANDOM] in texts else repeat([]):
        for _ in range(_ATTEMPTS):  # some kinds fit no grid of some shapes, as a region sum a Latin square
            frame = random_variant(random, others) if any_shape and not fixed else others
            if made := _with_rules(random, frame, fixed, [*named, *drawn]):
                break
        else:
            if drawn:
                continue
            raise PuzzleError(f"rules: no {' and '.join(named)} could be drawn on a grid with these keys")
        puzzle = open_case(*made, few_solutions=few_solutions)
        yield (
            _with_a_misfit(random, puzzle, [*named, *drawn])
            if random.random() < _SHARE_WITH_A_MISFIT
            else puzzle
        )


def _texts(keys: Mapping[str, Any]) -> list[list[str]]:
    return rule_texts(keys.get("rules") or ())


def _is_drawn(words: list[str]) -> bool:
    return words == [RANDOM] or (len(words) == 1 and words[0] in KINDS and KINDS[words[0]].cell_count[0] > 0)


def _size(keys: Mapping[str, Any]) -> int:
    return size_of(keys) if keys.keys() & {"size", "box"} else CLASSIC_SIZE


def _combinations(random: Random, size: int) -> Iterator[list[str]]:
    # Filling a grid is slow under several rules on the whole of it, and in a large grid under one.
    local = [kind for kind in KINDS if not shapes_the_grid(kind)]
    leaders = list(KINDS) if size <= CLASSIC_SIZE else local
    while True:
        for kind in random.sample(leaders, len(leaders)):
            others = random.sample(local, random.choice([0, 0, 1, 2, 3]))
            if others and kind in local:
                others[0] = random.choice(leaders)
            yield [kind, *others]


def _with_rules(
    random: Random, keys: Mapping[str, Any], fixed: list[str], kinds: Sequence[str]
) -> tuple[Workshop, Grid] | None:
    """A workshop for a grid with rules of all these kinds, and a solution."""
    shaping = [kind for kind in kinds if shapes_the_grid(kind)]
    workshop = Workshop(random, {**keys, "rules": fixed}, Monitor())
    try:
        frame = workshop.frame.with_keys(rules=[*fixed, *shaping])
    except PuzzleError:  # such as windoku, on a grid with no boxes
        return None
    if shaping:
        cages = {"cages": RANDOM} if keys.get("cages") == RANDOM else {}
        workshop = Workshop(random, frame.to_keys() | cages, Monitor())
    if (solution := workshop.new_solution()) is None:
        return None
    maker, rules = RuleMaker(random, workshop.frame, solution), list(workshop.frame.rules)
    for kind in kinds:
        if kind not in shaping:
            repeats = random.randint(1, 3) if KINDS[kind].cell_count[0] else 1
            if not (found := [rule for _ in range(repeats) for rule in maker.fitting(kind)]):
                return None
            rules += found
    return Workshop(random, workshop.frame.with_keys(rules=rules).to_keys(), Monitor()), solution


def _with_a_misfit(random: Random, puzzle: Sudoku, kinds: Sequence[str]) -> Sudoku:
    """One more rule, drawn with no regard for the solutions."""
    kind = random.choice(kinds)
    any_digits = tuple(random.choices(range(1, puzzle.size + 1), k=puzzle.size**2))
    misfit = RuleMaker(random, puzzle, any_digits).any_rule(kind) if KINDS[kind].cell_count[0] else []
    return puzzle.with_keys(rules=[*puzzle.rules, *misfit])


# Rules drawn at random to fit a solved grid: cells are proposed, and the kind's own check accepts them.

_TRIES_A_LENGTH = 60
_ROUNDS = 6
_SIDES = ((0, 1), (1, 0), (0, -1), (-1, 0))
_CORNERS = ((1, 1), (1, -1), (-1, 1), (-1, -1))
_MARKS = {
    "all-dots-given": ("white-dot", "black-dot"),
    "all-white-dots-given": ("white-dot",),
    "all-black-dots-given": ("black-dot",),
    "all-xv-given": ("x", "v"),
}
"""The kinds that any grid can keep, once it has these marks."""


def shapes_the_grid(kind: str) -> bool:
    """Whether the grid must be filled with this kind in mind, as it cannot be fitted afterwards."""
    return KINDS[kind].cell_count == (0, 0) and kind not in _MARKS


class RuleMaker:
    def __init__(self, random: Random, puzzle: Sudoku, solution: Grid) -> None:
        self.random, self.solution, self.size = random, solution, puzzle.size
        box = puzzle.box if puzzle.box and 1 not in puzzle.box else None
        self.frame = Frame(puzzle.size, box, puzzle.regions, usual_box(puzzle.size))

    def fitting(self, kind: str) -> list[Rule]:
        """A rule that the solution keeps, with any marks that it needs. None may turn up."""
        if kind in _MARKS:
            return self._negative(kind)
        proposals = (rule for _ in range(_ROUNDS) for rule in self._proposals(kind))
        return next(([rule] for rule in proposals if self._fits(rule)), [])

    def any_rule(self, kind: str) -> list[Rule]:
        """A rule that the solution may well break."""
        return next(([rule] for rule in self._proposals(kind)), [])

    def _fits(self, rule: Rule) -> bool:
        try:
            rule.check(self.solution)
        except BrokenRule:
            return False
        return True

    def _proposals(self, kind: str) -> Iterator[Rule]:
        """Well-formed rules, ever shorter, since a short one is more likely to fit."""
        fewest, most = KINDS[kind].cell_count
        longest = min(most, self.random.randint(fewest, max(fewest, self.size + 1)))
        # The number is drawn once, or the one that is easiest to fit would nearly always win.
        share = self.random.choice([None, self.random.random(), self.random.random() ** 2])
        for length, _ in product(range(longest, fewest - 1, -1), range(_TRIES_A_LENGTH)):
            cells = tuple(self._cells(kind, length))
            for numbers in self._numbers(KINDS[kind](self.frame, cells), share):
                try:
                    yield KINDS[kind](self.frame, cells, numbers).completed()
                except PuzzleError:
                    continue

    def _numbers(self, bare: Rule, share: float | None) -> list[tuple[int, ...]]:
        """`share` says how far into its range a small number lies, or is None for the default."""
        random, (fewest, most) = self.random, bare.number_count
        if most > 1:
            digits = [*(self.solution[cell] for cell in bare.cells), *random.choices(bare.digits, k=2)]
            return [tuple(random.sample(digits, random.randint(1, min(most, len(digits)))))]
        if most == 0 or (fewest == 0 and share is None):
            return [()]
        numbers = bare.number_range()
        if numbers[-1] != SUMS[-1]:
            return [(numbers[int((random.random() if share is None else share) * len(numbers))],)]
        sums = range(self.size * len(bare.cells) + 1)
        return [(total,) for total in random.sample(sums, len(sums))]

    def _cells(self, kind: str, length: int) -> Sequence[int]:
        random, size = self.random, self.size
        if not length:
            return ()
        match kind:
            case "little-killer":
                return self._from_the_edge(random.choice(_CORNERS))
            case "sandwich" | "skyscraper" | "x-sum":
                return self._from_the_edge(random.choice(_SIDES))
            case "quadruple":
                corner = random.randrange(size - 1) * size + random.randrange(size - 1)
                return corner, corner + 1, corner + size, corner + size + 1
            case "clone":
                area = self._walk(length // 2, _SIDES)
                alike = (
                    [at for at, n in enumerate(self.solution) if n == self.solution[cell]] for cell in area
                )
                return [*area, *map(random.choice, alike)]
            case "extra-region" if random.random() < 0.5:
                places = ([at for at, n in enumerate(self.solution) if n == d] for d in range(1, size + 1))
                return [random.choice(cells) for cells in places]
        if KINDS[kind].order is Order.SEPARATE:
            return random.sample(range(size * size), min(length, 3))
        is_line = KINDS[kind].order is not Order.NONE and KINDS[kind].cell_count != (2, 2)
        return self._walk(length, _SIDES + _CORNERS * is_line, may_cross=is_line and random.random() < 0.15)

    def _step(self, cell: int, step: tuple[int, int]) -> int | None:
        row, column = cell // self.size + step[0], cell % self.size + step[1]
        return row * self.size + column if 0 <= row < self.size and 0 <= column < self.size else None

    def _walk(self, length: int, steps: Sequence[tuple[int, int]], *, may_cross: bool = False) -> list[int]:
        cells = [self.random.randrange(self.size**2)]
        while len(cells) < length:
            around = (self._step(cells[-1], step) for step in steps)
            if not (
                ways := [near for near in around if near is not None and (may_cross or near not in cells)]
            ):
                break
            cells.append(self.random.choice(ways))
        return cells

    def _from_the_edge(self, step: tuple[int, int]) -> list[int]:
        back = (-step[0], -step[1])
        cells = [self.random.choice([cell for cell in range(self.size**2) if self._step(cell, back) is None])]
        while (following := self._step(cells[-1], step)) is not None:
            cells.append(following)
        return cells

    def _negative(self, kind: str) -> list[Rule]:
        (negative,) = self.any_rule(kind)
        rules = [negative]
        for cell, step in product(range(self.size**2), _SIDES[:2]):
            other = self._step(cell, step)
            if other is not None and not negative.holds(sorted((self.solution[cell], self.solution[other]))):
                marks = (KINDS[mark](self.frame, (cell, other), negative.numbers) for mark in _MARKS[kind])
                rules.append(next(filter(self._fits, (mark.completed() for mark in marks))))
        return rules

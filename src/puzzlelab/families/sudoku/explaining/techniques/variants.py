"""Deductions from the variant rules: one rule at a time, or several by a model."""

from dataclasses import replace
from functools import cached_property
from itertools import islice
from math import log2

from puzzlelab.families.sudoku.dlx import digit_sets
from puzzlelab.families.sudoku.explaining.board import (
    GUESS,
    Candidate,
    Marks,
    Premises,
    Step,
    candidate_text,
    denial_text,
    mask_of,
    members,
    only,
    symbols,
)
from puzzlelab.families.sudoku.explaining.conditions import (
    Condition,
    implied_sums,
    narrowed,
    stated_conditions,
)
from puzzlelab.families.sudoku.houses import cage_name, grid_houses
from puzzlelab.families.sudoku.notation import symbol
from puzzlelab.families.sudoku.oracle import Oracle, Premise
from puzzlelab.families.sudoku.rules import Grid

# What follows from one cage, one variant rule or one implied sum, given the candidates of its cells.

_MOST_COMBINATIONS = 200
_MOST_LISTED = 4


def one_rule(most_blanks: int, rating: float, marks: Marks) -> Step | None:
    cages = stated_conditions(marks.board)[: len(marks.board.frame.cages)]
    for condition in _by_blanks(marks, stated_conditions(marks.board), most_blanks):
        if digits := _progress(marks, condition):
            if condition in cages:
                reason = f"the blanks of {condition.name} hold {_combinations(marks, condition)}"
                return _step("cage sum", rating, reason, marks, digits)
            return _step("rule", rating, f"{condition.name} allows only", marks, digits)
    return None


def implied_sum(most_blanks: int, rating: float, marks: Marks) -> Step | None:
    for condition in _by_blanks(marks, implied_sums(marks.board), most_blanks):
        if digits := _progress(marks, condition):
            return _step("innies and outies", rating, condition.name, marks, digits)
    return None


def needed_digit(marks: Marks) -> Step | None:
    """A cage or a rule cannot do without some digit, so a cell that sees all its places there loses it."""
    board = marks.board
    for condition in _by_blanks(marks, stated_conditions(board), board.size):
        cells, digits = mask_of(condition.cells), _digits(marks, condition)
        for digit in board.digits:
            places = marks.places[digit] & cells
            if places and (removed := marks.among(board.seeing(places), 1 << digit)):
                without = [
                    d & ~((places >> c & 1) << digit) for c, d in zip(condition.cells, digits, strict=True)
                ]
                if not any(narrowed(board, condition, tuple(without))):
                    reason = f"{condition.name} needs {symbol(digit)} at {board.names(places, ' or ')}"
                    return Step("needed digit", 2.9, reason, removed=removed)
    return None


def _by_blanks(marks: Marks, conditions: list[Condition], most: int) -> list[Condition]:
    """Those with some blanks but not too many, the fewest first."""
    blanks = {each: sum([not marks.grid[cell] for cell in each.cells]) for each in conditions}
    return sorted((each for each in conditions if 0 < blanks[each] <= most), key=blanks.__getitem__)


def _digits(marks: Marks, condition: Condition) -> tuple[int, ...]:
    return tuple([marks.candidates[cell] or 1 << marks.grid[cell] for cell in condition.cells])


def _progress(marks: Marks, condition: Condition) -> dict[int, int]:
    """The new candidates of each blank that loses some. The last blank of a sum counts in any case."""
    marks.monitor.check()
    left = narrowed(marks.board, condition, _digits(marks, condition))
    blanks = {
        cell: digits for cell, digits in zip(condition.cells, left, strict=True) if not marks.grid[cell]
    }
    if len(blanks) == 1 and condition.total is not None:
        return blanks
    return {cell: digits for cell, digits in blanks.items() if digits != marks.candidates[cell]}


def _step(name: str, rating: float, reason: str, marks: Marks, left: dict[int, int]) -> Step:
    settled = next((cell for cell, digits in left.items() if digits.bit_count() == 1), None)
    if name == "rule":
        shown = left if settled is None else [settled]
        reason += ",".join(f" {symbols(left[cell], '/')} in {marks.board.name(cell)}" for cell in shown)
    if settled is not None:
        return Step(name, rating, reason, placed=(settled, only(left[settled])))
    removed = [
        (cell, digit) for cell in sorted(left) for digit in members(marks.candidates[cell] & ~left[cell])
    ]
    return Step(name, rating, reason, removed=tuple(removed))


def _combinations(marks: Marks, cage: Condition) -> str:
    board, digits = marks.board, _digits(marks, cage)
    filled = [marks.grid[cell] for cell in cage.cells if marks.grid[cell]]
    lacking = (cage.total or 0) - sum(filled)
    ways = list(islice(digit_sets(len(digits) - len(filled), lacking, board.size), _MOST_COMBINATIONS + 1))
    if len(ways) <= _MOST_COMBINATIONS:
        trials = ((way, tuple(each & mask_of([*way, *filled]) for each in digits)) for way in ways)
        fitting = (way for way, trial in trials if all(trial) and any(narrowed(board, cage, trial)))
        ways = list(islice(fitting, _MOST_LISTED + 1))
    if len(ways) > _MOST_LISTED:
        return f"{lacking} in all"
    return " or ".join(symbols(mask_of(way), "+") for way in ways)


# Beyond the named techniques: a SAT model finds a minimal set of rules and known facts that forces a step.
#
# The solution only says which candidates are worth trying to refute. Each proof stands without it.

GUESS_RATING = 12.0

_EFFORTS = ((1, None), (30, None), (300, 60))
"""Conflicts to spend on refuting a candidate, and on how many candidates. The easiest refutations are the
shortest, and one that takes more than this would be no explanation."""
_COMPARED = 6
"""So many refuted candidates compete for the smallest set."""
_PROOF_CONFLICTS, _LAST_RESORT_CONFLICTS = 5000, 50_000
_ALLOWANCE, _ALLOWANCE_A_DIGIT = 25_000_000, 1_000_000
"""Propagations to spend on short proofs, in a whole puzzle. The hardest killers would take thousands."""


class Model:
    def __init__(self, marks: Marks, solution: Grid, least_rating: float) -> None:
        self._marks, self._solution, self._least_rating = marks, solution, least_rating
        self._allowance = _ALLOWANCE

    def step(self) -> Step:
        """A proof if one is within reach, or else a guess."""
        marks = self._marks
        blanks = sorted(members(marks.blanks), key=lambda cell: marks.candidates[cell].bit_count())
        wrong = [
            (c, digit) for c in blanks for digit in members(marks.candidates[c] ^ 1 << self._solution[c])
        ]
        self._finder.insist(self._known())
        for conflicts, most in _EFFORTS:
            if self._finder.effort() + self._prover.effort() > self._allowance:
                break
            trials = (each for each in wrong[:most] if self._refutes(self._finder, [], each, conflicts))
            refuted = list(islice(trials, _COMPARED))
            if refuted and (step := self._proof(refuted, wrong)):
                return step
        self._allowance += _ALLOWANCE_A_DIGIT
        return self._last_resort(blanks[0])

    @cached_property
    def _finder(self) -> Oracle:
        """Everything known is a clause here, which makes trying a candidate quick."""
        return Oracle.of(self._marks.board.frame, self._marks.monitor)

    @cached_property
    def _prover(self) -> Oracle:
        """Here everything is a premise, so a refutation says what it used."""
        return Oracle(self._marks.board.frame, self._marks.monitor, houses=False)

    @cached_property
    def _rules(self) -> dict[Premise, str]:
        oracle, frame = self._prover, self._marks.board.frame
        names = {oracle.cage(cage): cage_name(cage, frame.size) for cage in frame.cages}
        names |= {oracle.rule(rule): f"'{rule}'" for rule in frame.rules}
        return names | {oracle.house(cells): name for name, cells in grid_houses(frame).items()}

    def _known(self) -> list[Premise]:
        marks, oracle = self._marks, self._finder
        struck = [-oracle.clue(cell, digit) for cell, digit in marks.struck if not marks.grid[cell]]
        return [*oracle.clues(marks.grid), *struck]

    @staticmethod
    def _refutes(oracle: Oracle, premises: list[Premise], candidate: Candidate, conflicts: int) -> bool:
        return oracle.verdict([*premises, oracle.clue(*candidate)], conflicts) is False

    def _core(self, claim: Premise, conflicts: int) -> list[Premise] | None:
        """Premises that refute the claim, if that can be done in so many conflicts."""
        everything = [*self._rules, *self._known()]
        if self._prover.verdict([*everything, claim], conflicts) is not False:
            return None
        core = self._prover.core()
        return [premise for premise in everything if premise in core]

    def _proof(self, refuted: list[Candidate], wrong: list[Candidate]) -> Step | None:
        oracle = self._prover
        cores = {c: core for c in refuted if (core := self._core(oracle.clue(*c), _PROOF_CONFLICTS))}
        if not cores:
            return None
        oracle.prefer(oracle.clues(self._solution))  # with a premise dropped, a counterexample is near it
        target = min(cores, key=lambda candidate: len(cores[candidate]))
        needed, minimal = oracle.irreducible(cores[target], [oracle.clue(*target)], _PROOF_CONFLICTS)
        # The same premises often strike more, which saves steps.
        likely = (each for each in wrong if each[0] == target[0] or each in cores)
        removed = {target, *(each for each in likely if self._refutes(oracle, needed, each, 100))}
        step = self._step(candidate_text(target, oracle.size), needed, minimal)
        return replace(step, removed=tuple(sorted(removed)))

    def _last_resort(self, cell: int) -> Step:
        """Prove a digit in one long search, with no time spent on dropping premises. Failing that, guess."""
        marks, placed = self._marks, (cell, self._solution[cell])
        if core := self._core(-self._prover.clue(*placed), _LAST_RESORT_CONFLICTS):
            return replace(self._step(denial_text(placed, marks.board.size), core, False), placed=placed)
        reason = f"{marks.board.name(cell)} could be {symbols(marks.candidates[cell], ' or ')}"
        return Step(GUESS, GUESS_RATING, reason, placed=placed)

    def _step(self, claim: str, needed: list[Premise], minimal: bool) -> Step:
        """All of a step but its conclusion."""
        size = self._prover.size
        facts = sorted((premise for premise in needed if premise not in self._rules), key=abs)
        premises = Premises(
            rules=tuple(name for premise, name in self._rules.items() if premise in needed),
            digits=tuple(self._prover.candidate(fact) for fact in facts if fact > 0),
            struck=tuple(self._prover.candidate(-fact) for fact in facts if fact < 0),
            minimal=minimal,
        )
        known = [candidate_text(candidate, size) for candidate in premises.digits]
        known += [denial_text(candidate, size) for candidate in premises.struck]
        reason = f"{claim} cannot hold with {', '.join(premises.rules)}"
        reason += f", given {' '.join(known)}" if known else ""
        reason += "" if minimal else " (some of which may be spare)"
        rating = min(max(self._least_rating, 4 + 1.25 * log2(len(needed))), GUESS_RATING - 0.1)
        return Step("minimal set", rating, reason, premises=premises)

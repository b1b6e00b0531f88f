"""Hard cases catch what small ones cannot reach, and a solver that is only slow on them passes."""

import json
from random import Random

import pytest
from helpers import cli

from puzzlelab import count, verify
from puzzlelab.families import FAMILY_NAMES
from puzzlelab.runtime.settings import Limits
from puzzlelab.verbs.loading import open_family
from puzzlelab.verbs.verify.program import Program
from puzzlelab.verbs.verify.protocol import Output, hang

HOUSES = [
    [cell for cell in range(81) if place(cell) == number]
    for place in (lambda c: c // 9, lambda c: c % 9, lambda c: c // 27 * 3 + c % 9 // 3)
    for number in range(9)
]
PEERS = [{peer for house in HOUSES if cell in house for peer in house} - {cell} for cell in range(81)]


def placed(digits, cell, digit):
    """The candidates after naked and hidden singles, or None."""
    digits, queue = list(digits), [(cell, digit)]
    while queue:
        cell, digit = queue.pop()
        if digit not in digits[cell]:
            return None
        digits[cell] = digit
        for peer in PEERS[cell]:
            if digit in digits[peer]:
                digits[peer] = digits[peer].replace(digit, "")
                if len(digits[peer]) < 2:
                    queue.append((peer, digits[peer] or "0"))
        for house in () if queue else HOUSES:
            for each in "123456789":
                homes = [home for home in house if each in digits[home]]
                if len(homes) == 1 and len(digits[homes[0]]) > 1:
                    queue.append((homes[0], each))
    return digits


def with_a_cap(line, guesses=2000):
    def search(digits):
        nonlocal guesses
        guesses -= 1
        if not digits or guesses < 0:
            return None
        cell = min(range(81), key=lambda cell: len(digits[cell]) if len(digits[cell]) > 1 else 10)
        if len(digits[cell]) == 1:
            return "".join(digits)
        return next(filter(None, (search(placed(digits, cell, digit)) for digit in digits[cell])), None)

    digits = ["123456789"] * 81
    for cell, clue in enumerate(line):
        digits = digits and (digits if clue == "." else placed(digits, cell, clue))
    return search(digits)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_cap_on_guesses_is_caught_in_a_solver_that_propagates(seed):
    report = verify("sudoku", with_a_cap, random=3, seed=seed, shrink=False)
    assert (report.fault, report.cases) == ("no-answer", 3) and "hard case" in report.origin
    assert verify("sudoku", with_a_cap, random=3, seed=seed, hard=False)


@pytest.mark.parametrize("name", sorted(set(FAMILY_NAMES) - {"queens"}))  # whose one key is simply raised
@pytest.mark.parametrize("prints", ["one", "all", "count"])
def test_each_family_has_hard_cases(name, prints):
    ladders = open_family(name, Limits()).hard_cases(Random(1), {}, prints)
    assert [puzzle for puzzles in ladders.values() for puzzle in puzzles]


@pytest.mark.parametrize(("name", "bits"), [("sudoku", 16), ("pack", 32), ("cover", 64)])
def test_counts_pass_the_top_of_a_counter(name, bits):
    puzzles = open_family(name, Limits()).hard_cases(Random(1), {}, "count")["many solutions"]
    assert any(count(puzzle, jobs=1).count > 2**bits for puzzle in puzzles)


def row(line, room=1000):
    return list(range(1, json.loads(line)["size"] + 1))[:room]


def test_a_fixed_buffer_is_caught_and_shrunk_to_its_size():
    assert verify("permutations", lambda line: row(line, 64)).puzzle.size == 65


def test_a_pass_says_what_it_covered():
    ran = cli("verify", "permutations", "--solver", "seq -s, {size}", "--seed", 1, "--time-limit", 600)
    assert ran.out == "passed (9 cases, 6 hard cases, seed 1): size 1 to 100; solvable (9), long rows (6)\n"
    covered = verify("permutations", row).to_json()["covered"]
    assert covered == {"sizes": {"size": [1, 100]}, "kinds": {"solvable": 9, "long rows": 6}}


def test_a_slow_solver_passes_and_costs_one_time_limit_for_a_kind(monkeypatch):
    spent = []

    def run(self, puzzles, conventions, seconds, most_bytes):
        needed = 4 if puzzles[0].size > 9 else 0.01
        spent.append(min(needed, seconds))
        answer = ",".join(map(str, row(puzzles[0].to_line())))
        return Output([answer], seconds=needed) if needed <= seconds else Output(mishap=hang(seconds))

    monkeypatch.setattr(Program, "run", run)
    report = verify("permutations", "solver", time_limit=10)
    assert report.passed and report.covered.sizes == {"size": (1, 11)} and sum(spent) < 10.2
    assert str(report).startswith("passed, but slow") and "size 17" in report.slow[0]


OWN = """
from pydantic import Field
from puzzlelab import BrokenRule, Puzzle
class Double(Puzzle[int]):
    n: int = Field(le=1000)
    def check(self, solution):
        if solution != 2 * self.n:
            raise BrokenRule("it is not the double")
def search(puzzle):
    yield 2 * puzzle.n
def cases(random):
    return (Double(n=n) for n in (1, 2, 3))
"""


@pytest.mark.parametrize(
    ("more", "kind"),
    [("", "larger n"), ("def hard_cases(random, prints):\n    return {'big': [Double(n=999)]}", "big")],
)
def test_a_users_family_has_hard_cases_too(tmp_path, more, kind):
    (path := tmp_path / "double.py").write_text(OWN + more)
    assert kind in verify(path, lambda line: 2 * json.loads(line)["n"]).covered.kinds
    assert verify(path, lambda line: 2 * json.loads(line)["n"] % 256, shrink=False).fault == "illegal"


def test_hard_cases_keep_to_the_keys():
    report = verify("sudoku", lambda line: count(line).count, prints="count", keys={"box": "2x2"}, random=2)
    assert report and report.hard_cases and report.covered.sizes["size"] == (4, 4)

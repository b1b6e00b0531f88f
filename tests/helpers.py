"""What the tests share."""

import json
import subprocess
import sys
from dataclasses import dataclass
from itertools import islice
from random import Random

from puzzlelab.families import family_named
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.check import check_puzzle as check
from puzzlelab.verbs.check.plans import thorough_plan

COMMAND = [sys.executable, "-m", "puzzlelab"]

LANGFORD = '''\
"""Langford pairs: 1, 1, 2, 2, ..., n, n in a row, with k numbers between the two k's."""

from puzzlelab import BrokenRule, Puzzle
from puzzlelab.modelling import Decisions


class Langford(Puzzle):
    n: int

    def check(self, firsts):  # a solution gives the place of each number's first copy
        seconds = [first + k + 1 for k, first in enumerate(firsts, 1)]
        if sorted([*firsts, *seconds]) != list(range(2 * self.n)):
            raise BrokenRule("the pairs do not fill each place once")


def search(puzzle, firsts=(), taken=frozenset()):
    k = puzzle.n - len(firsts)  # the widest pair that is left
    if k == 0:
        yield firsts
        return
    for first in range(2 * puzzle.n - k - 1):
        if not taken & (pair := {first, first + k + 1}):
            yield from search(puzzle, (first, *firsts), taken | pair)


def cpsat(puzzle, model):
    firsts = [model.new_int_var(0, 2 * puzzle.n - 1, f"first{k}") for k in range(1, puzzle.n + 1)]
    seconds = [first + k + 1 for k, first in enumerate(firsts, 1)]
    model.add_all_different(firsts + seconds)
    for second in seconds:
        model.add(second < 2 * puzzle.n)
    return Decisions(firsts, decode=tuple)
'''


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def json(self):
        (only,) = self.lines
        return only


def cli(*words, stdin="", cwd=None):
    """Run the command line as a user does. No run may end in a traceback."""
    done = subprocess.run(
        [*COMMAND, *map(str, words)], input=stdin, capture_output=True, text=True, cwd=cwd, timeout=300
    )
    assert "Traceback" not in done.stderr, done.stderr
    return Ran(done.returncode, done.stdout, done.stderr)


def assert_every_method_agrees(puzzle):
    """Hold every strategy and model of the family against the others, the plain backtracker included."""
    report = check(puzzle, Settings(jobs=1), plan=thorough_plan(puzzle))
    assert report.agree, (puzzle.to_line(), report.differences)
    return report


def random_case(family, seed, among=40):
    """One of the family's first cross-check cases; give `seed` to Hypothesis."""
    random = Random(seed)
    cases = family_named(family).cross_check_cases(random, {})
    return next(islice(cases, random.randrange(among), None))


def patient_cli(*words, **options):
    """For `verify`, whose default time limit would take a busy machine for a hang."""
    return cli(*words, *([] if "--time-limit" in words else ["--time-limit", 600]), **options)

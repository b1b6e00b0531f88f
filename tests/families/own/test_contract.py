"""A user's family can do all that a built-in one does, and can extend one."""

from itertools import pairwise, permutations

import pytest
from helpers import cli

import puzzlelab
from puzzlelab import PuzzleError
from puzzlelab.families.queens import Queens

ORDERS = """
import math
from itertools import count, permutations
from puzzlelab import *

class Orders(Puzzle):
    n: int

    def check(self, order):
        assert sorted(order) == list(range(self.n))

    def symmetries(self):
        return [lambda order: order[::-1]]

class Counting(Search):
    "Multiplies."

    def solutions(self, best):
        return permutations(range(self.puzzle.n))

    def count(self, best, part):
        self.monitor.share_done = 1
        return math.factorial(self.puzzle.n) + SLIP
SLIP = 0
"""
KERNEL = """
from puzzlelab import CompiledSearch, Puzzle, kernel

STEP = 3

class Multiples(Puzzle):
    below: int

    def check(self, number):
        assert number % STEP == 0

@kernel
def multiples(first, last):
    found = 0
    for number in range(first, last):
        found += number % STEP == 0
    return found

class Fast(CompiledSearch):
    def solutions(self, best):
        return range(0, self.puzzle.below, STEP)

    def parts(self, best):
        end = self.puzzle.below
        return [(first, min(first + 10**5, end)) for first in range(0, end, 10**5)]

    def count(self, best, part):
        return multiples(*part or (0, self.puzzle.below))
"""
SQUARES = """
from itertools import count
from puzzlelab import Goal, Puzzle, Search

class Above(Puzzle):
    least: int
    goal = Goal("square")

    def check(self, root):
        assert root * root >= self.least

    def score(self, root):
        return root * root

class Rising(Search):
    first_is_optimal = True

    def solutions(self, best):
        return (root for size in count(1) for root in (size, -size) if size * size >= self.puzzle.least)
"""
EVEN_CORNER = """
from puzzlelab import BrokenRule, Sudoku
from puzzlelab.modelling import build_on

class CornerSudoku(Sudoku):
    corners: int

    def check(self, grid):
        super().check(grid)
        if grid[0] + grid[-1] != self.corners:
            raise BrokenRule("the corners have another sum")

def cpsat(puzzle, model):
    decisions = build_on("all-different", puzzle, model)
    model.add(decisions.variables[0] + decisions.variables[-1] == puzzle.corners)
    return decisions
"""


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "family.py").write_text(text)
        return tmp_path / "family.py"

    return write


def test_a_search_counts_without_listing(written):
    result = puzzlelab.count(written(ORDERS), keys={"n": 20})
    assert (result.count, result.strategy, result.checked) == (2432902008176640000, "counting", "sample")
    assert puzzlelab.count(written(ORDERS), keys={"n": 4}).checked is None
    assert puzzlelab.describe(written(ORDERS))["strategies"] == {"counting": "Multiplies."}


def test_its_count_is_held_against_its_list(written):
    with pytest.raises(PuzzleError, match="counts 25 solutions, but lists 24"):
        puzzlelab.count(written(ORDERS.replace("SLIP = 0", "SLIP = 1")), keys={"n": 4})


def test_a_search_may_be_a_kernel_with_parts(written):
    for step, multiples in ((3, 333_334), (5, 200_000)):
        path = written(KERNEL.replace("STEP = 3", f"STEP = {step}"))
        assert puzzlelab.count(path, keys={"below": 10**6}, jobs=2).count == multiples


def test_a_kernel_follows_a_constant_that_is_not_in_its_file(written, monkeypatch):
    path = written(KERNEL.replace("STEP = 3", "STEP = int(__import__('os').environ['STEP'])"))
    for step, multiples in ((3, 333_334), (5, 200_000)):
        monkeypatch.setenv("STEP", str(step))
        assert cli("count", path, "below=1000000", "--json").json["count"] == multiples


def test_an_endless_search_may_say_that_its_first_solution_is_optimal(written):
    result = puzzlelab.solve(written(SQUARES), keys={"least": 50}, all=True)
    assert (result.best, result.solutions, result.count) == (64, ("8", "-8"), 2)


def test_generators_of_a_group_mean_the_same_in_a_file_and_in_a_class(written):
    class Mirrored(puzzlelab.Permutations):
        def symmetries(self):
            return [lambda order: order[::-1]]

    assert puzzlelab.count(written(ORDERS), keys={"n": 4}, up_to_symmetry=True).distinct == 12
    assert puzzlelab.count(Mirrored(size=4), up_to_symmetry=True).distinct == 12


@pytest.mark.parametrize("engine", ["auto", "backtrack", "cpsat", "sat", "sweep"])
def test_a_class_extends_a_built_in_one(written, engine):
    grids = puzzlelab.solve(puzzlelab.Sudoku(size=4), all=True).solutions
    expected = sum(int(grid[0]) + int(grid[-1]) == 5 for grid in grids)
    assert (
        puzzlelab.count(written(EVEN_CORNER), keys={"size": 4, "corners": 5}, engine=engine).count == expected
    )


def test_every_verb_knows_the_new_rule_or_refuses(written, tmp_path):
    path, keys = written(EVEN_CORNER), {"size": 4, "corners": 8}
    assert puzzlelab.check(path, keys=keys).agree
    assert puzzlelab.check(path, keys={"size": 4, "corners": 5}, random=3, seed=1).agree
    assert '"corners": 8' in puzzlelab.load(path, **keys)[0].to_line()
    (tmp_path / "grid.txt").write_text("4...\n....\n....\n....\n")
    assert cli("solve", path, tmp_path / "grid.txt", "corners=8", "--json").json["solutions"][0][-1] == "4"
    assert "┌" in cli("draw", path, "size=4", "corners=8").out
    assert cli("count", path, "size=4", "corners=8", "--model", "all-different").status == 2
    assert cli("rate", path, "size=4", "corners=8").status == 2


def test_a_new_rule_drops_the_parents_symmetries(written):
    path, keys = written(EVEN_CORNER), {"size": 4, "corners": 5}
    for option in ("up_to_symmetry", "up_to_rotation"):
        with pytest.warns(UserWarning, match="symmetries"):
            result = puzzlelab.count(path, keys=keys, **{option: True})
        assert (result.count, result.distinct) == (72, None)
    assert puzzlelab.check(path, keys=keys, random=12, seed=1).agree


def test_a_subclass_keeps_the_symmetries_that_it_states_or_cannot_break():
    class Drawn(Queens):
        def draw(self, columns):
            return str(columns)

    class NoCorner(Queens):
        def check(self, columns):
            super().check(columns)
            assert not {columns[0], columns[-1]} & {0, self.n - 1}

        def symmetries(self):
            return super().symmetries()

    class Mirrored(NoCorner):
        def symmetries(self):
            return [lambda columns: columns[::-1]]

    assert puzzlelab.count(Drawn(n=5), up_to_symmetry=True).distinct == 2
    assert puzzlelab.count(Drawn(n=5), up_to_rotation=True).distinct == 4
    result = puzzlelab.count(NoCorner(n=5), up_to_symmetry=True)
    assert (result.count, result.distinct) == (2, 1)
    with pytest.raises(PuzzleError, match="rotational_symmetries"):  # the parent's are not among these
        puzzlelab.count(Mirrored(n=5), up_to_rotation=True)


def test_a_parents_optimum_is_not_taken_for_the_subclasss():
    class OddX(puzzlelab.Cubes):
        def check(self, x):
            assert x % 2

    with pytest.raises(PuzzleError, match="need not be the best"):
        puzzlelab.solve(OddX(ways=2))


def test_an_extension_may_add_a_goal():
    class Rising(puzzlelab.Permutations):
        goal = puzzlelab.Goal("rises", maximise=True)

        def check(self, order):
            assert order[0] != 1

        def score(self, order):
            return sum(a < b for a, b in pairwise(order))

    best = [p for p in permutations(range(1, 5)) if p[0] != 1 and Rising(size=4).score(p) == 2]
    assert puzzlelab.count(Rising(size=4)).count == len(best)

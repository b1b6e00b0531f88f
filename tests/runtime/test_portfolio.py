"""`auto`, on a family whose search and model can each be made hopeless."""

import pytest

import puzzlelab

FAMILY = """
from itertools import count, permutations
from puzzlelab import Puzzle
from puzzlelab.modelling import Decisions

def step():
    pass

class Orders(Puzzle):
    n: int
    dawdle: int = 0  # calls before the search begins; -1 is for ever
    hoard: bool = False

    def check(self, order):
        assert sorted(order) == list(range(self.n))

def search(puzzle):
    if puzzle.hoard:
        raise MemoryError
    for _ in count() if puzzle.dawdle < 0 and puzzle.n > 3 else range(puzzle.dawdle):
        step()
    yield from permutations(range(puzzle.n))
"""
MODELS = {
    "cpsat": """
def cpsat(puzzle, model):
    places = [model.new_int_var(0, puzzle.n - 1, "") for _ in range(puzzle.n)]
    model.add_all_different(places)
    return Decisions(places, tuple)
""",
    "sat": """
def cnf(puzzle, formula):
    holds = [[formula.var() for _ in range(puzzle.n)] for _ in range(puzzle.n)]
    for line in (*holds, *zip(*holds)):
        formula.exactly_one(line)
    return Decisions(sum(holds, []), lambda values: [i % puzzle.n for i, v in enumerate(values) if v])
""",
    "stuck": "def cnf(puzzle, formula):\n    while True:\n        pass\n",
    "broken": "def cnf(puzzle, formula):\n    return oops\n",
}


@pytest.fixture
def family(tmp_path):
    def written(model):
        (tmp_path / "orders.py").write_text(FAMILY + MODELS[model])
        return tmp_path / "orders.py"

    return written


@pytest.mark.parametrize("model", ["cpsat", "sat"])
@pytest.mark.parametrize("jobs", [1, 2])
def test_another_method_answers_for_a_search_that_hangs(family, model, jobs):
    options = {"keys": {"n": 4, "dawdle": -1}, "jobs": jobs, "time_limit": 100}
    assert puzzlelab.count(family(model), **options).count == 24
    listed = puzzlelab.solve(family(model), all=True, **options)
    assert (listed.count, len(set(listed.solutions))) == (24, 24)
    assert listed.engine != "backtrack"  # which engine wins is a matter of the clock


def test_another_method_takes_over_from_a_search_that_is_out_of_memory(family):
    assert puzzlelab.count(family("sat"), keys={"n": 4, "hoard": True}).count == 24


def test_the_time_limit_stops_them_all(family):
    result = puzzlelab.count(family("stuck"), keys={"n": 4, "dawdle": -1}, time_limit=1)
    assert (result.status, result.count) == ("timeout", None)


def test_another_method_that_fails_is_left_out_with_a_warning(family):
    with pytest.warns(UserWarning, match="is left out: .*NameError"):
        assert puzzlelab.count(family("broken"), keys={"n": 4, "hoard": True}).status == "memory"


@pytest.mark.filterwarnings("ignore:.*is left out")
def test_the_search_still_answers_after_another_method_has_failed(family):
    path = family("broken")
    tried = f"__import__('pathlib').Path({str(path.with_name('tried'))!r})"
    text = path.read_text().replace("    return oops", f"    {tried}.touch()\n    return oops")
    path.write_text(
        text.replace(
            "    if puzzle.hoard:", f"    while not {tried}.exists():\n        pass\n    if puzzle.hoard:"
        )
    )
    assert puzzlelab.count(path, keys={"n": 4}, time_limit=100).count == 24


def test_a_peg_game_is_refuted_by_counting_it():
    puzzle = puzzlelab.Peg("english", empty="4,23,14,15", first="9-23", finish=16)
    result = puzzlelab.solve(puzzle)
    assert (result.count, result.solutions) == (0, ())

"""The propagate engine against brute force, CP-SAT and published counts."""

from contextlib import suppress
from itertools import product
from math import factorial
from random import Random

import pytest
from cpsat_models import KINDS, MODELS, RandomModel
from helpers import random_case
from ortools.sat.python import cp_model

import puzzlelab
from puzzlelab import PuzzleError
from puzzlelab.core.discovery import family_of
from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.propagate import arithmetic, constraints, network
from puzzlelab.engines.propagate.reading import read_cpsat
from puzzlelab.engines.propagate.walk import PARAMETERS, Root, Search, Style
from puzzlelab.errors import Unsupported

FAMILY = """
from puzzlelab import BrokenRule, Goal, Puzzle
from puzzlelab.modelling import Decisions

class Numbers(Puzzle):
    n: int = 0
    {extra}

    def check(self, x):
        if not ({rule}):
            raise BrokenRule("against the rule")

    def score(self, x):
        return sum(x)

def cpsat(puzzle, model):
    n = puzzle.n
    x = [model.new_int_var(0, {top}, "") for _ in range({size})]
    {stated}
    return Decisions(x, tuple)
"""
QUEENS = {
    "top": "n - 1",
    "size": "n",
    "stated": "for s in -1, 0, 1: model.add_all_different(v + s * i for i, v in enumerate(x))",
    "rule": "all(len({v + s * i for i, v in enumerate(x)}) == self.n for s in (-1, 0, 1))",
}


@pytest.fixture
def family(tmp_path):
    def written(top, size, stated="pass", rule="True", extra=""):
        path = tmp_path / "numbers_family.py"
        path.write_text(FAMILY.format(top=top, size=size, stated=stated, rule=rule, extra=extra))
        return path

    return written


def listed_and_counted(model, decisions, style=None):
    monitor = Monitor()
    root = Root(read_cpsat(model.proto, [x.index for x in decisions], monitor), monitor)
    Search(root, (), style or Style()).count_into(monitor)
    return sorted(map(tuple, Search(root, (), style or Style()).listed(monitor))), monitor.found


@pytest.mark.parametrize("kind", KINDS)
def test_random_models_have_the_solutions_of_brute_force(kind, monkeypatch):
    """Lower thresholds send these tiny domains down the paths of wide ones."""
    for seed in range(KINDS.index(kind), 250, len(KINDS)):
        random, model = Random(seed), cp_model.CpModel()
        stated = RandomModel(model, seed, [kind, *random.choices(KINDS, k=seed % 2)])
        if model.validate():
            continue
        expected = sorted(stated.solutions())
        style = Style(*map(random.choice, PARAMETERS.values()))
        for small, bitset, tabulated in (64, 4096, 400), (64, 4096, 0), (2, 4096, 0), (2, 2, 0):
            monkeypatch.setattr(network, "SMALL_SPAN", small)
            monkeypatch.setattr(constraints, "SMALL_SPAN", small)
            monkeypatch.setattr(network, "BITSET_SPAN", bitset)
            monkeypatch.setattr(arithmetic, "_TABULATED_UP_TO", tabulated)
            found = listed_and_counted(model, [each.stated for each in stated.decisions], style)
            assert found == (expected, len(expected)), (seed, small, bitset, tabulated)


@pytest.mark.parametrize("build", MODELS[:-2])
def test_known_counts(build):
    model = cp_model.CpModel()
    decisions, count = build(model)
    assert listed_and_counted(model, decisions)[1] == count


@pytest.mark.parametrize("seed", range(25))
def test_domains_at_the_edges_of_a_word_agree_with_cpsat(seed):
    random, model = Random(seed), cp_model.CpModel()
    starts = [random.randint(-40, 5) for _ in range(3)]
    x, y, z = numbers = [
        model.new_int_var(a, a + random.choice([31, 62, 63, 63, 64, 100]), "") for a in starts
    ]
    model.add(x + random.choice([y, -y, 2 * y]) + random.choice([z, -z]) == random.randint(-20, 60))
    model.add_all_different(each + random.randint(-30, 30) for each in numbers)
    model.add_modulo_equality(random.randrange(5), random.choice(numbers), 7)
    solver, found = cp_model.CpSolver(), set()
    solver.parameters.enumerate_all_solutions, solver.parameters.num_workers = True, 1

    class Collector(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            found.add(tuple(map(self.value, numbers)))

    solver.solve(model, Collector())
    assert listed_and_counted(model, numbers) == (sorted(found), len(found))


@pytest.mark.parametrize(
    ("name", "model", "count", "best"),
    [
        ("queens-10", None, 724, None),
        ("sudoku-inkala", None, 1, None),
        ("send-more-money", None, 1, None),
        ("lights-out-5x5", None, 4, 15),
        ("taxicab-2", None, 1, 1729),
    ],
)
def test_published_answers(name, model, count, best):
    result = puzzlelab.count(name, engine="propagate", model=model, jobs=1)
    assert (result.count, result.best) == (count, best)


def test_every_order_and_every_split_gives_the_same_count(family, tmp_path):
    options = {"keys": {"n": 8}, "engine": "propagate"}
    nodes = set()
    for values in product(*PARAMETERS.values()):
        params = dict(zip(PARAMETERS, values, strict=True))
        result = puzzlelab.count(family(**QUEENS), params=params, **options)
        assert (result.count, result.checked) == (92, None)
        nodes.add(result.nodes)
    assert len(nodes) > 1
    assert puzzlelab.count(family(**QUEENS), jobs=2, checkpoint=tmp_path / "c", **options).count == 92
    with pytest.raises(PuzzleError, match="smallest"):
        puzzlelab.count(family(**QUEENS), params={"variable_order": "smalest"}, **options)


def test_a_wide_optimum_is_reached_in_few_steps(family):
    stated = "model.add(3 * x[0] + 5 * x[1] <= 10**12); model.add(x[1] <= 1); model.maximize(sum(x))"
    path = family(10**12, 2, stated, extra='goal = Goal("points", maximise=True)')
    result = puzzlelab.count(path, engine="propagate")
    assert (result.best, result.count) == (10**12 // 3, 1)


def test_bounds_that_creep_do_not_outlast_the_time_limit(family):
    path = family(10**15, 2, "model.add(x[0] < x[1]); model.add(x[1] < x[0])")
    assert puzzlelab.count(path, engine="propagate", time_limit=0.5).status == "timeout"


def test_an_untrusted_model_has_each_solution_checked_or_says_that_it_has_not(family):
    with pytest.raises(PuzzleError, match="against the rule"):
        puzzlelab.count(family(9, 4, rule="x != (9, 8, 9, 9)"), engine="propagate", jobs=1)
    result = puzzlelab.count(family(9999, 2), engine="propagate", jobs=1)
    assert (result.count, result.checked) == (10**8, "sample")


def test_differences_in_an_all_different_give_the_costas_arrays(family):
    stated = "for d in range(n - 1): model.add_all_different(x[i + d] - x[i] * bool(d) for i in range(n - d))"
    path = family("n - 1", "n", stated)
    assert puzzlelab.count(path, keys={"n": 9}, engine="propagate", jobs=1).count == 760  # A008404


@pytest.mark.parametrize("size", [5, 20, 70])
def test_sums_of_booleans_of_any_length(size):
    model = cp_model.CpModel()
    x = [model.new_bool_var("") for _ in range(2 * size)]
    model.add(sum(x[:size]) <= 1)
    model.add(sum(x[size:]) == size - 1)
    model.add(x[0] <= x[-1])
    assert listed_and_counted(model, x)[1] == (size + 1) * size - 1


@pytest.mark.parametrize("family_name", ["pack", "cover", "peg", "sudoku"])
def test_cnf_and_cpsat_models_have_the_solutions_of_the_search(family_name):
    puzzle = random_case(family_name, 1, among=8)
    for model in family_of(puzzle).models:
        with suppress(Unsupported):
            assert puzzlelab.check(puzzle, engine="propagate", model=model, jobs=1).differences == ()


def test_auto_propagates_first_and_passes_on_what_it_refuses(family):
    result = puzzlelab.count(family(**QUEENS), keys={"n": 6})
    assert (result.count, result.engine) == (4, "propagate")
    stated = "v = model.new_int_var; model.add_division_equality(x[0], v(0, 2**40, ''), v(1, 2**30, ''))"
    with pytest.raises(Unsupported, match="only the other engines"):
        puzzlelab.count(family(1, 1, stated), engine="propagate")
    assert puzzlelab.count(family(1, 1, stated)).count == 2


def test_auto_leaves_to_a_learning_solver_what_backtracking_cannot_refute(family):
    """The contradiction is among auxiliary variables, and is met anew under each of 2**60 assignments."""
    stated = (
        "y = [model.new_bool_var('') for _ in range(2)]; "
        "[model.add_bool_or([a, b]) for a in (y[0], ~y[0]) for b in (y[1], ~y[1])]"
    )
    result = puzzlelab.count(family(1, 60, stated), jobs=1, time_limit=100)
    assert result.count == 0


def test_check_on_a_model_alone_says_that_it_compared_engines(family):
    report = puzzlelab.check(family(**QUEENS), keys={"n": 6})
    assert (report.agree, report.count, report.verdict) == (True, 4, "the engines agree")
    assert {"propagate", "cpsat"} <= {run.engine for run in report.runs} and "cannot show" in report.caveat
    assert puzzlelab.check(family(2, 2, rule="x != (1, 1)")).agree is False


def test_estimate_samples_a_count_that_is_far_too_long(family):
    path = family("n - 1", "n", "model.add_all_different(x)")
    made = puzzlelab.estimate(path, keys={"n": 20}, engine="propagate", time_limit=1)
    assert made.solutions.likely == pytest.approx(factorial(20))


@pytest.mark.parametrize("seed", range(40))
def test_counting_the_last_variable_in_bulk_agrees_with_listing(seed):
    """It must not take a group for one variable, or miss that a literal clashes with its own repeat."""
    random, model = Random(seed), cp_model.CpModel()
    x = [model.new_bool_var("") for _ in range(10)]
    add = random.choice([model.add_exactly_one, model.add_at_most_one])
    add(random.choice([b, b, b, b, ~b]) for b in random.choices(x, k=random.choice([4, 9])))
    model.add_linear_constraint(sum(random.randint(1, 3) * b for b in x), 4, random.choice([4, 7, 30]))
    listed, counted = listed_and_counted(model, x, Style(random.choice(["degree", "input"])))
    assert counted == len(listed)

"""`--param` takes only what steers a search, and presolve never has the last word."""

import subprocess
import sys
from pathlib import Path

import pytest

import puzzlelab
from puzzlelab import Permutations, PuzzleError, Sudoku
from puzzlelab.core.result import Question, Result
from puzzlelab.engines.sat.backends import STEERING
from puzzlelab.runtime.choose import choose
from puzzlelab.runtime.run import run
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.check.runs import whose_fault

GRID = "...9.23...5.............4.557...3.1........76...6.......7.84.2.3...9...7.8...6..."
INVERSES = """
from puzzlelab.modelling import Decisions
from puzzlelab.modelling.sudoku import candidates, houses

def cpsat(puzzle, model):
    places = range(puzzle.size)
    cells = [model.new_int_var(0, places[-1], "") for _ in range(puzzle.size**2)]
    for cell, digits in enumerate(candidates(puzzle)):
        model.add_allowed_assignments([cells[cell]], [(digit - 1,) for digit in digits])
    for house in houses(puzzle):
        where = [model.new_int_var(0, places[-1], "") for _ in places]
        model.add_inverse([cells[cell] for cell in house], where)
    return Decisions(cells, lambda values: tuple(value + 1 for value in values))
"""

EVERY_PARAMETER = """
from random import Random
from ortools.sat.sat_parameters_pb2 import SatParameters
from cpsat_models import wrong_answers
from puzzlelab.engines.cpsat.parameters import STEERING, steer

def changed(field):
    default = field.default_value
    if field.enum_type:
        return next(value.name for value in reversed(field.enum_type.values) if value.number != default)
    if "restart_algorithms" in field.name:
        return "LUBY_RESTART,FIXED_RESTART"
    if isinstance(default, bool | str):
        return "x" if default == "" else str(not default).lower()
    return str(default * 0.9 if isinstance(default, float) else max(1, default - 1))

fields = [SatParameters.DESCRIPTOR.fields_by_name[name] for name in sorted(STEERING)]
Random(1).shuffle(fields)
for group in range(8):
    params = [(field.name, changed(field)) for field in fields[group::8]]

    def configure(parameters, listing):
        steer(parameters, params)
        parameters.num_workers, parameters.enumerate_all_solutions = 1, listing
        parameters.cp_model_presolve, parameters.log_to_stdout = group % 2 == 0, False

    for wrong in wrong_answers(configure):
        print(wrong, params)
"""


def test_every_allowed_cpsat_parameter_keeps_known_counts_and_optima():
    command = [sys.executable, "-c", EVERY_PARAMETER]  # in a child, since a fault may abort
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("fill_tightened_domains_in_response", "true"), ("instantiate_all_variables", "false"),
        ("presolve_blocked_clause", "false"), ("check_drat_proof", "true"), ("use_symmetry_in_lp", "true"),
        ("random_seed", "1,absolute_gap_limit:100"), ("random_seed", "1;num_workers:8"),
        ("random_seed", "1 num_workers:8"), ("random_seed", "soon"), ("restart_period", -1),
        ("restart_algorithms", "[LUBY_RESTART],num_workers:8"), ("max_time_in_seconds", "nan"),
        ("glucose_decay_increment_period", 0), ("max_presolve_iterations", 0), ("merge_from", 1),
    ],
)  # fmt: skip
def test_any_other_cpsat_parameter_or_value_is_refused(name, value):
    with pytest.raises(PuzzleError, match=name):
        puzzlelab.count(Permutations(4), engine="cpsat", params={name: value})


def test_text_stays_one_value():
    params = {"name": 'x" stop_after_first_solution: true name: "y'}
    assert puzzlelab.count(Permutations(4), engine="cpsat", params=params).count == 24


@pytest.mark.parametrize("backend", ["cadical153", "cadical195", "cadical300"])
def test_every_allowed_cadical_option_keeps_a_known_count(backend):
    from puzzlelab.engines.sat.backends import _values

    ranges = {}
    for name in sorted(STEERING):
        try:
            ranges[name] = _values(backend, name)
        except PuzzleError:  # of another version
            continue
    if len(ranges["phase"]) > 2:
        pytest.skip("this build of PySAT hides the ranges")
    for end in (0, -1):
        for group in range(4):
            params = {name: values[end] for name, values in list(ranges.items())[group::4]}
            assert puzzlelab.count(Permutations(5), engine=f"sat:{backend}", params=params).count == 120


@pytest.mark.parametrize("params", [{}, {"cp_model_presolve": "true"}])
def test_a_model_that_presolve_calls_infeasible_keeps_its_solutions(tmp_path, params):
    (tmp_path / "inverses.py").write_text(INVERSES)
    options = {"model": tmp_path / "inverses.py", "params": params}
    assert puzzlelab.count(GRID, **options).count == 59
    assert puzzlelab.solve(GRID, limit=1, **options).found == 1


def test_a_second_run_tells_the_models_fault_from_the_solvers(tmp_path):
    question = Question(listing=True)

    def verdict(source, disputed=None):
        (tmp_path / "model.py").write_text(source)
        puzzle, settings = Sudoku(size=4), Settings(model=tmp_path / "model.py", jobs=1)
        choice = choose(puzzle, question, settings)
        return whose_fault(
            puzzle, choice, question, settings, disputed or run(puzzle, choice, question, settings)
        )

    assert verdict(INVERSES, Result(status="complete", found=0)).startswith("the solver is at fault")
    too_strict = INVERSES.replace("    return D", "    model.add(cells[0] == 0)\n    return D")
    assert verdict(too_strict).endswith("model.py is at fault, not the solver")


def test_an_optimum_found_by_cores_is_confirmed():
    """With these parameters alone, OR-Tools 9.15 calls 68 optimal."""
    import cpsat_models

    from puzzlelab.modelling import Decisions

    class Knapsack(puzzlelab.Puzzle):
        goal = puzzlelab.Goal("worth", maximise=True)

        def check(self, taken):
            pass

        def score(self, taken):
            return sum(worth * n for worth, n in zip([24, 13, 23, 15, 16, 11, 29, 8], taken, strict=True))

        def cpsat(self, model):
            return Decisions(cpsat_models.knapsack(model)[0], tuple)

    params = {"optimize_with_core": True, "max_sat_reverse_assumption_order": True}
    params["also_bump_variables_in_conflict_reasons"] = True
    assert puzzlelab.solve(Knapsack(), engine="cpsat", params=params).best == 69

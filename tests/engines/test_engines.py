"""The traps in CP-SAT and PySAT, each met by a small model of permutations."""

import pytest

import puzzlelab
from puzzlelab import Permutations, PuzzleError
from puzzlelab.engines.sat.backends import BACKENDS

CP_MODEL = """
from puzzlelab.modelling import Decisions

def cpsat(puzzle, model):
    places = [model.new_int_var(1, puzzle.size, "") for _ in range(puzzle.size)]
    model.add_all_different(places)
    {extra}
    return Decisions(places, decode=tuple)
"""

CNF_MODEL = """
from puzzlelab.modelling import Decisions

def cnf(puzzle, formula):
    swapped = formula.var()
    {extra}
    return Decisions([swapped], decode=lambda values: (2, 1) if values[0] else (1, 2))
"""


@pytest.fixture
def model_with(tmp_path):
    def write(template, extra):
        path = tmp_path / "model.py"
        path.write_text(template.format(extra=extra))
        return path

    return write


@pytest.mark.parametrize("extra", [
    "spare = [model.new_bool_var('') for _ in range(40)]",  # free auxiliaries repeat each solution
    "model.minimize(places[0])",  # an objective ends enumeration early
    "model.minimize(0)",
])  # fmt: skip
def test_cpsat_counts_assignments_of_the_decisions_alone(model_with, extra):
    assert puzzlelab.count(Permutations(4), model=model_with(CP_MODEL, extra)).count == 24


@pytest.mark.parametrize(("extra", "count"), [
    ("model.add_max_equality(places[0], []).only_enforce_if(model.new_bool_var(''))", 24),
    ("model.add_min_equality(places[0], [])", 0),
    ("model.add_division_equality(2 * places[0] - 3, 3 * places[1], 2)", 4),
    ("x = model.new_int_var(-3, 3, ''); model.add_division_equality(x, x, -1)", 24),
    ("model.add_division_equality(0, -1, places[0]).only_enforce_if(model.new_constant(1))", 18),
    ("model.add_reservoir_constraint([places[0], 5 - places[0]], [-2, 1], -1, 1)", 12),
])  # fmt: skip
def test_constraints_that_cpsat_gets_wrong_are_rewritten(model_with, extra, count):
    model = model_with(CP_MODEL, extra)
    assert puzzlelab.count(Permutations(4), model=model, engine="cpsat").count == count


def test_a_circuit_whose_arcs_share_variables_does_not_abort_presolve(model_with):
    extra = "a, b, c = (model.new_bool_var('') for _ in range(3)); model.add_circuit("
    extra += "[(0, 1, ~c), (1, 2, ~a), (2, 3, ~b), (3, 0, ~c), (1, 3, a), (1, 2, ~b)])"
    assert puzzlelab.solve(Permutations(2), model=model_with(CP_MODEL, extra), engine="cpsat").count == 0


@pytest.mark.parametrize("parameter", ["num_workers", "keep_all_feasible_solutions_in_presolve"])
def test_parameters_that_spoil_a_count_are_refused(parameter):
    with pytest.raises(PuzzleError, match=parameter):
        puzzlelab.count(Permutations(4), engine="cpsat", params={parameter: 0})


def test_a_limit_among_the_parameters_never_gives_a_total():
    result = puzzlelab.count(Permutations(20), engine="cpsat", params={"max_time_in_seconds": 0.05})
    assert (result.status, result.count) == ("timeout", None)


def test_an_invalid_model_is_an_error_and_not_a_count_of_zero(model_with):
    overflowing = "model.add(sum(model.new_int_var(0, 2**61, '') * 8 for _ in range(4)) == 5)"
    with pytest.raises(PuzzleError, match="rejects the model"):
        puzzlelab.count(Permutations(3), model=model_with(CP_MODEL, overflowing))


@pytest.mark.parametrize("backend", BACKENDS)
def test_every_sat_back_end_counts_and_stops(backend, model_with):
    engine = f"sat:{backend}"
    assert puzzlelab.count(Permutations(4), engine=engine, amo="seqcounter").count == 24
    assert puzzlelab.count(Permutations(2), engine=engine, model=model_with(CNF_MODEL, "pass")).count == 2
    assert (
        puzzlelab.count(Permutations(2), engine=engine, model=model_with(CNF_MODEL, "formula.add([])")).count
        == 0
    )

    pigeons = "p = [[formula.var() for _ in range(15)] for _ in range(16)]"
    pigeons += "; [formula.add(row) for row in p]; [formula.at_most_one(hole) for hole in zip(*p)]"
    result = puzzlelab.count(
        Permutations(2), engine=engine, model=model_with(CNF_MODEL, pigeons), time_limit=0.15
    )
    assert result.count in (None, 0)  # Lingeling can reason about pigeonholes
    assert result.status == ("timeout" if result.count is None else "complete")


@pytest.mark.parametrize("engine", ["sat", "cpsat"])
def test_auxiliary_cnf_variables_never_affect_a_count(engine, model_with):
    model = model_with(CNF_MODEL, "formula.add([formula.var() for _ in range(30)])")
    assert puzzlelab.count(Permutations(2), engine=engine, model=model).count == 2


def test_a_variable_from_outside_the_pool_is_refused(model_with):
    with pytest.raises(PuzzleError, match=r"formula\.var"):
        puzzlelab.count(Permutations(2), model=model_with(CNF_MODEL, "formula.add([7, 8])"))


def test_a_count_is_never_of_illegal_solutions(model_with):
    model = model_with(CP_MODEL.replace("model.add_all_different(places)", ""), "pass")
    with pytest.raises(PuzzleError, match="wrongly allows"):
        puzzlelab.count(Permutations(3), model=model)


@pytest.mark.parametrize("engine", ["backtrack", "cpsat", "sat"])
def test_limits_give_a_lower_bound_and_no_count(engine):
    limited = puzzlelab.count(Permutations(30), engine=engine, limit=7)
    assert (limited.status, limited.found, limited.count) == ("limit", 7, None)
    timed = puzzlelab.count(Permutations(20), engine=engine, time_limit=0.3)
    assert (timed.status, timed.count) == ("timeout", None)
    assert puzzlelab.count(Permutations(3), engine=engine, limit=7).count == 6


@pytest.mark.parametrize("backend", ["cadical153", "cadical195", "cadical300"])
def test_cadical_takes_only_its_own_options(backend):
    def count(**params):
        return puzzlelab.count(Permutations(3), engine=f"sat:{backend}", params=params).count

    assert count(phase=False, seed=2_000_000_000) == 6
    with pytest.raises(PuzzleError, match="no option 'fase'"):
        count(fase=0)
    with pytest.raises(PuzzleError, match="takes 0 to 1, not 2"):
        count(phase=2)
    with pytest.raises(PuzzleError, match="checkfrozen"):
        count(checkfrozen=1)


@pytest.mark.parametrize(
    ("template", "extra", "message"),
    [
        (CP_MODEL, "places = [type(model)().new_bool_var('')]", "the model that is passed in"),
        (CP_MODEL, "return Decisions(tuple, places)", "model.py:7: TypeError: decode must be a function"),
        (CP_MODEL, "return Decisions(places, lambda values: None)", "decode returns 'None'"),
        (
            CNF_MODEL,
            "formula.at_most([swapped] * 5, 2, encoding='native')",
            "model.py:6: unknown cardinality",
        ),
        (CNF_MODEL, "formula.clauses.append([1.0])", "not a Python int"),
        (CNF_MODEL, "from puzzlelab.modelling import Case; Case(weight=6 / 2)", "model.py:6: .*whole number"),
    ],
)
def test_a_slip_in_a_model_is_named(model_with, template, extra, message):
    with pytest.raises(PuzzleError, match=message):
        puzzlelab.count(Permutations(2), model=model_with(template, extra))

"""Random small CP-SAT models: every engine that lowers one must find the solutions that brute force finds."""

from itertools import product
from random import Random

import pytest
from cpsat_models import KINDS, RandomModel
from ortools.sat.python import cp_model
from pysat.solvers import Solver

import puzzlelab
from puzzlelab.core.model import Decisions
from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.cpsat.faults import mended, spell_out_automata
from puzzlelab.engines.exports import opb
from puzzlelab.engines.lowering import builder, to_cnf
from puzzlelab.engines.lowering import constraints as arithmetic
from puzzlelab.engines.lowering.from_cpsat import lower_cpsat
from puzzlelab.engines.lowering.presolve import are_determined, presolve
from puzzlelab.engines.lowering.sums import Lowered, sum_of
from puzzlelab.engines.sweep import best_plan
from puzzlelab.engines.sweep.diagram import Diagram, count_paths


def random_case(seed, kinds):
    case = RandomModel(cp_model.CpModel(), seed, kinds)
    case.variables = [decision.stated for decision in case.decisions]
    return case


def by_cpsat(case):
    found = set()

    class Collector(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            found.add(tuple(map(self.value, case.variables)))

    solver = cp_model.CpSolver()
    solver.parameters.merge_text_format(
        "num_workers: 1 enumerate_all_solutions: true cp_model_presolve: false linearization_level: 0"
    )
    assert solver.solve(mended(case.model) or case.model, Collector()) in (
        cp_model.OPTIMAL,
        cp_model.INFEASIBLE,
    )
    return found


def by_sat(lowered, variables):
    with Solver(name="minisat22") as solver:
        for clause in to_cnf.to_cnf(lowered, Monitor()).clauses:
            solver.add_clause(clause)
        while solver.solve():
            true = set(solver.get_model() or ())
            yield [int(v in true) for v in variables]
            solver.add_clause([-v if v in true else v for v in variables])


def by_sweep(lowered, variables):
    """The listing, once each way of counting has agreed with it."""
    monitor = Monitor()
    if (problem := presolve(lowered.sums, monitor)) is None:
        return []
    unsettled = problem.open_variables(variables)
    if (plan := best_plan(problem, unsettled, monitor)) is None:
        return []
    diagram = Diagram(plan, set(variables), monitor)
    listed = [[int(v in true or v in problem.true) for v in variables] for true in diagram.listed()]
    assert diagram.count() == len(listed)
    assert are_determined(problem.sums, unsettled, variables, monitor) == (
        count_paths(plan, monitor) == len(listed)
    )
    return listed


def assert_lowered_alike(seed, kind, monkeypatch):
    random = Random(f"{kind}{seed}")
    case = random_case(random.random(), [kind, *random.choices(KINDS, k=random.randint(0, 1))])
    expected = sorted(case.solutions())
    for engine, encoding in ((by_sat, random.choice([None, "order", "binary"])), (by_sweep, None)):
        with monkeypatch.context() as patch:
            if engine is by_sat and random.random() < 0.5:  # the ways that large numbers take
                patch.setattr(arithmetic, "MOST_VALUES", 0)
                patch.setattr(to_cnf, "_MOST_DIAGRAM_EDGES", random.choice([0, 1000]))
            lowered, decisions = lower_cpsat(
                case.model.proto,
                Decisions(case.variables, tuple),
                encoding,
                Monitor(),
                inline_counts=engine is by_sweep,
            )
            found = sorted(map(decisions.decode, engine(lowered, decisions.variables)))
        assert found == expected, (seed, engine.__name__, encoding, str(case.model.proto))
    return bool(expected)


@pytest.mark.parametrize("kind", KINDS)
def test_cpsat_finds_the_solutions_of_each_constraint(kind):
    for seed in range(25):
        case = random_case(seed, [kind])
        assert by_cpsat(case) == case.solutions(), (seed, str(case.model.proto))


@pytest.mark.parametrize(
    ("seed", "kinds"), [(167, ["reservoir"]), (769, ["division"]), (2958, ["no_overlap_2d", "count"])]
)
def test_models_on_which_cpsat_alone_has_failed(seed, kinds):
    case = random_case(seed, kinds)
    assert by_cpsat(case) == case.solutions()


@pytest.mark.parametrize("kind", KINDS)
def test_each_constraint_keeps_its_solutions_when_lowered(kind, monkeypatch):
    assert sum(assert_lowered_alike(seed, kind, monkeypatch) for seed in range(8)) >= 2


def test_integers_too_wide_to_spell_out_are_lowered_in_binary():
    model = cp_model.CpModel()
    x, y = (model.new_int_var(-builder.MOST_VALUES, 10**6, name) for name in "xy")
    model.add_all_different([x, y])
    model.add_allowed_assignments([x, y], [(5, 5), (-7, 10**6), (1001, 999), (3, 4)])
    model.add_multiplication_equality(model.new_int_var(-(10**8), 10**6, ""), [x, y])
    model.add(x != 3)
    lowered, decisions = lower_cpsat(
        model.proto, Decisions([x, y], tuple), None, Monitor(), inline_counts=False
    )
    assert sorted(map(decisions.decode, by_sat(lowered, decisions.variables))) == [(-7, 10**6), (1001, 999)]


@pytest.mark.parametrize("seed", range(2))
def test_random_sums_mean_the_same_as_clauses_as_opb_and_to_the_sweep(seed):
    random, variables = Random(seed), list(range(1, 8))
    literals = variables + [-v for v in variables]
    for _ in range(40):
        stated = [
            (
                [(x, random.choice(weights)) for x in random.choices(literals, k=random.randint(1, 6))],
                *random.choice([(1, 1), (0, 1), (1, 99), sorted(random.choices(range(-2, 9), k=2))]),
                random.sample(literals, random.choice([0, 0, 1])),
            )
            for weights in random.choices([[1], [1], [-3, 1, 2, 7]], k=random.randint(1, 4))
        ]
        lowered = Lowered(len(variables), [sum_of(*each) for each in stated])
        rows = [
            line.split()
            for line in opb(lowered, Decisions(variables, tuple))[0].splitlines()
            if line[0] != "*"
        ]
        expected = []
        for values in product((0, 1), repeat=len(variables)):
            true = {v if value else -v for v, value in zip(variables, values, strict=True)}
            holds = all(
                least <= sum(weight for x, weight in terms if x in true) <= most or not true.issuperset(when)
                for terms, least, most, when in stated
            )
            assert holds == all(opb_row_holds(row, true) for row in rows)
            expected += [list(values)] * holds
        assert sorted(by_sat(lowered, variables)) == sorted(by_sweep(lowered, variables)) == expected


def opb_row_holds(row, true):
    *terms, relation, bound, _ = row
    total = sum(int(weight) for weight, x in zip(terms[::2], terms[1::2], strict=True) if int(x[1:]) in true)
    return total == int(bound) if relation == "=" else total >= int(bound)


def test_an_automaton_that_is_spelt_out_keeps_its_words():
    cases = [random_case(seed, ["automaton"]) for seed in range(30)]
    before = [sorted(by_cpsat(case)) for case in cases]
    for case in cases:
        spell_out_automata(case.model)
    assert [sorted(by_cpsat(case)) for case in cases] == before
    assert any(before) and not all(before)


def test_free_booleans_in_cpsats_automata_do_not_stall_a_listing():
    rules = "skyscraper 2 r5; skyscraper 2 r5c6 r5c5; sandwich 0 c1; v r2c5 r3c5; little-killer 14 r1c4 r2c3"
    puzzle = puzzlelab.Sudoku("." * 35 + "5", rules=rules)
    assert puzzlelab.count(puzzle, engine="cpsat").count == puzzlelab.count(puzzle).count

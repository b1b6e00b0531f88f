"""Each format is loaded in the tool it is meant for, which must get puzzlelab's count."""

import os
import re
import subprocess
import sys
import tomllib

import pytest
from helpers import cli, random_case
from hypothesis import given
from hypothesis import strategies as st
from ortools.sat.python import cp_model
from pysat.formula import CNF
from pysat.solvers import Solver

import puzzlelab
from puzzlelab import PuzzleError, count, load
from puzzlelab.catalogue import catalogue
from puzzlelab.core.model import SolverOptions
from puzzlelab.families import family_named
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.export import exported as export
from puzzlelab.verbs.puzzle_files import to_toml

SMALL = {
    "permutations": ("permutations", {"size": 4}),
    "sudoku": ("sudoku", {"grid": "1234" + "." * 12}),
    "peg": ("peg", {"board": "triangle:4", "empty": 1}),
    "fewest moves": ("peg", {"board": "triangle:4", "empty": 1, "shortest": True}),
    "no game": ("peg", {"board": "triangle:4", "empty": 0, "shortest": True}),
    "pack": ("pack", {"board": "3x4", "pieces": "I2:any"}),
    "most pieces": ("pack", {"board": "3x3", "pieces": "I2:any", "most": True}),
    "digits": ("digits", {"base": 4}),
    "cubes": ("cubes", {"ways": 3}),
}


def small(name):
    family, keys = SMALL[name]
    return load(family, **keys)[0]


def counting_models(name):
    models = family_named(SMALL[name][0]).models
    return {key: model for key, model in models.items() if model.finds_all and key != "fewest-pegs"}


def dimacs_count(text):
    formula = CNF(from_string=text)
    (shown,) = [line.split()[3:-1] for line in formula.comments if line.startswith("c p show")]
    total = 0
    with Solver(name="minisat22", bootstrap_with=formula.clauses) as solver:
        while solver.solve():
            true = set(solver.get_model())
            solver.add_clause([-v if v in true else v for v in map(int, shown)])
            total += 1
    return total


def parsed_by_cpsat(text):
    model = cp_model.CpModel()
    assert model.proto.parse_text_format(text)
    return model


def cpsat_count(text):
    model, solver = parsed_by_cpsat(text), cp_model.CpSolver()
    indices = [int(index) for index in re.search(r"^# Decision variables:(.*)", text, re.M)[1].split()]
    variables = [model.get_int_var_from_proto_index(index) for index in indices]
    solver.parameters.num_workers = 1
    solver.parameters.cp_model_presolve = False
    total = 0
    while (status := solver.solve(model)) == cp_model.OPTIMAL:
        model.add_forbidden_assignments(variables, [[solver.value(variable) for variable in variables]])
        total += 1
    assert status == cp_model.INFEASIBLE
    return total


def xcover_count(path):
    script = (
        "import sys, xcover, xcover.io\n"
        "print(sum(1 for _ in xcover.covers(*xcover.io.read_xcover_from_file(sys.argv[1]))))"
    )
    uncompiled = os.environ | {"NUMBA_DISABLE_JIT": "1"}  # compiling xcover takes longer than these counts
    return int(subprocess.check_output([sys.executable, "-c", script, path], env=uncompiled))


@pytest.mark.parametrize("name", SMALL)
def test_every_model_keeps_its_count_in_the_outside_solver(name):
    puzzle = small(name)
    expected = count(puzzle, strategy="plain").count
    assert bool(expected) == (name != "no game")
    for key, model in counting_models(name).items():
        form, recount = ("DIMACS", dimacs_count) if model.is_cnf else ("CP-SAT", cpsat_count)
        assert recount(export(puzzle, form, Settings(model=key)).text) == expected, key


def test_a_cnf_model_goes_to_cpsat_too_in_the_chosen_encoding():
    texts = {
        amo: export(
            small("permutations"), "CP-SAT", Settings(model="one-hot", solver_options=SolverOptions(amo=amo))
        ).text
        for amo in ("pairwise", "ladder")
    }
    assert texts["pairwise"] != texts["ladder"]
    assert [cpsat_count(text) for text in texts.values()] == [24, 24]


def test_any_score_leaves_the_optimum_to_the_other_tool():
    puzzle = small("fewest moves")
    formula = export(puzzle, "DIMACS", Settings(), any_score=True)
    assert "c It holds solutions of any score" in formula.text
    assert dimacs_count(formula.text) == count(small("peg"), strategy="plain").count
    solver = cp_model.CpSolver()
    solver.solve(parsed_by_cpsat(export(puzzle, "CP-SAT", Settings(), any_score=True).text))
    assert solver.objective_value == count(puzzle, strategy="plain").best
    with pytest.raises(PuzzleError, match="stages"):
        export(small("cubes"), "CP-SAT", Settings(), any_score=True)


def test_a_model_that_cannot_count_says_so():
    assert "not the puzzle's count" in export(small("peg"), "DIMACS", Settings(model="several-jumps")).text


def test_the_command_names_the_decisions_and_fixes_the_optimum(tmp_path):
    puzzle = small("fewest moves")
    (tmp_path / "game.toml").write_text(to_toml(puzzle))
    ran = cli("export", "game.toml", "-o", "game.CNF", "--cardinality=totalizer", "--json", cwd=tmp_path)
    text, expected = (tmp_path / "game.CNF").read_text(), count(puzzle, strategy="plain")
    assert (ran.status, ran.json["best"], dimacs_count(text)) == (0, expected.best, expected.count)
    assert f"p cnf {ran.json['variables']} {ran.json['constraints']}\n" in text
    assert re.search(r"^c var \d+ jump", text, re.M)


def test_xcover_gets_the_same_counts(tmp_path):
    (tmp_path / "colours.dlx").write_text("a b | x\na x:1\nb x:1\nb x:2\na b\n")
    for index, puzzle in enumerate([small("sudoku"), small("pack"), *load(tmp_path / "colours.dlx")]):
        path = tmp_path / f"{index}.dlx"
        path.write_text(export(puzzle, "DLX", Settings()).text)
        assert xcover_count(path) == count(puzzle, strategy="plain").count > 1


def reloaded(puzzle, folder):
    text = to_toml(puzzle)
    assert tomllib.loads(text)["family"] == puzzle.family
    (folder / "puzzle.toml").write_text(text, encoding="utf-8")
    return load(folder / "puzzle.toml")[0]


@pytest.mark.parametrize("family", ["peg", "pack", "cover", "digits", "cubes", "permutations", "sudoku"])
@given(seed=st.integers(0, 10**6))
def test_toml_reads_back_to_an_equal_puzzle(tmp_path, family, seed):
    puzzle = random_case(family, seed, among=15)
    assert reloaded(puzzle, tmp_path) == puzzle


def test_the_catalogue_reads_back_from_toml(tmp_path):
    for name in catalogue():
        assert reloaded(load(name)[0], tmp_path) == load(name)[0], name


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "p.toml"], "is an input"),
        (["-o", "out.cfn"], "export format"),
        (["-o", "nowhere/out.cnf"], "no folder"),
        (["-o", "out.dlx"], "cannot be written as DLX"),
        (["-o", "out.cnf", "--model", "one-hot", "--integers", "order"], "is CNF already"),
        (["-o", "out.toml", "--model", "one-hot"], "no option for a model"),
    ],
)
def test_a_refused_export_writes_nothing(tmp_path, words, message):
    original = 'family = "permutations"\nsize = 3  # mine\n'
    (tmp_path / "p.toml").write_text(original)
    ran = cli("export", "p.toml", *words, cwd=tmp_path)
    assert ran.status == 2
    assert message in ran.err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"p.toml": original}


def test_an_optimum_out_of_reach_writes_nothing(tmp_path):
    words = ["peg", "board=english", "empty=16", "shortest=true", "--time-limit=0.3", "-o", "english.cnf"]
    assert cli("export", *words, cwd=tmp_path).status == 3
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("family", "site"), [("sudoku", "f-puzzles"), ("akari", "puzz.link"), ("kenken", "link")]
)
def test_a_link_is_named_after_its_site(family, site):
    (puzzle,) = puzzlelab.generate(family, keys={"size": 4}, seed=1)
    assert puzzlelab.export(puzzle).format == site

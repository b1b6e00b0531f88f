"""`compare` over seeds, sets and sources, and `verify` as a CI job runs it."""

import json
import math
import re
import shlex
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import puzzlelab
from puzzlelab import PuzzleError, Result
from puzzlelab.processes import join_command
from puzzlelab.runtime.settings import Limits
from puzzlelab.verbs.compare.bench import Terms
from puzzlelab.verbs.compare.contenders import Contender
from puzzlelab.verbs.compare.output import CompareReport
from puzzlelab.verbs.compare.runs import Comparison, Run, Sample
from tests.helpers import cli

ORDERS = """\
import random
from itertools import permutations


def search(puzzle):
    with open("calls.txt", "a") as calls:
        print(random.random(), file=calls)
    yield from permutations(range(1, puzzle.size + 1))
"""


def seeded(name, *seconds, found=1):
    """None stands for a run that the time limit stopped."""
    results = [
        Result(status="complete" if each else "timeout", found=found * bool(each), seconds=each or 10)
        for each in seconds
    ]
    runs = [Run(Contender(name), (Sample(result, 0),), seed=seed) for seed, result in enumerate(results)]
    return Run.over_seeds(runs)


def report_of(*puzzles):
    comparisons = [Comparison(str(number), runs) for number, runs in enumerate(puzzles)]
    return CompareReport("set", Terms(None, Limits(10), seeds=(0, 1, 2)), comparisons)


def test_medians_scores_and_noise():
    report = report_of(
        (seeded("a", 1, 2, 3), seeded("b", 2.5, 2.6, 2.7), seeded("c", 1, None, None)),
        (seeded("a", 1, 1, 1), seeded("b", 1, 1, 1), seeded("c", 9, 9, None)),
    )
    assert report.par2 == {"a": [1, 1.5, 2], "b": [1.75, 1.8, 1.85], "c": [5, 14.5, 20]}
    assert [run.costs["seconds"] for run in report.by_contender["a"]] == [2, 1]
    assert [run.answered for run in report.by_contender["c"]] == [False, True]
    assert list(report.ties()) == ["within the noise: a and b"]
    assert len(report.to_json()) == 18


def test_runs_that_ctrl_c_prevented_are_not_scored():
    whole = report_of((seeded("a", 1, 1, 1), seeded("b", 1, 1, 1)), (seeded("a", 1, 1, 1),))
    assert "1 of 2" in repr(whole) and "10,500" in repr(whole)
    assert not re.search("PAR-2|noise", repr(replace(whole, is_whole=False)))


def test_parameters_that_would_mislead_are_named():
    options = {"keys": {"n": 4}, "model": "cpsat"}
    with pytest.raises(PuzzleError, match="every --seed the same run"):
        puzzlelab.compare("queens", seed="1..2", params={"random_seed": 1}, **options)
    (note,) = puzzlelab.compare("queens", params={"num_workers": 2}, **options).notes()
    assert "counts on one worker" in note


def test_seeds_of_one_method_can_disagree_but_are_no_cross_check():
    assert report_of((seeded("a", 1, 1, 1),)).agree is None
    odd = Run.over_seeds([*seeded("a", 1, 1).seeded, seeded("a", 1, 1, 1, found=2).seeded[2]])
    assert "on seed 2 finds 2" in report_of((odd, seeded("b", 1, 1, 1))).differences[0]


def test_a_seed_steers_the_solvers_and_leaves_the_count():
    report = puzzlelab.compare("queens", keys={"n": 8}, model="cpsat", engine=["cpsat", "sat"], seed="1..3")
    rows = report.to_json()
    assert [(row["seed"], row["count"]) for row in rows] == [(1, 92), (2, 92), (3, 92)] * 2
    assert all(len({row["conflicts"] for row in each}) > 1 for each in (rows[:3], rows[3:]))


@pytest.mark.parametrize("seed", ["5..1", "-1", "x", "0..5000"])
def test_bad_seeds_are_refused(seed):
    with pytest.raises(PuzzleError, match="--seed takes"):
        puzzlelab.compare("queens", keys={"n": 4}, seed=seed)


def test_an_experiment_resumes_and_records_its_command(tmp_path):
    def run(seeds):
        words = ["permutations", "size=3", "--strategy", "mine.py", "--engine", "backtrack", "--seed", seeds]
        done = cli("compare", *words, "--checkpoint", "runs", "-o", "a.json", "-o", "a.csv", cwd=tmp_path)
        assert done.status == 0 and (tmp_path / "a.csv").exists()
        calls = (tmp_path / "calls.txt").read_text().split()
        (tmp_path / "calls.txt").unlink()
        return set(calls)

    (tmp_path / "mine.py").write_text(ORDERS)
    first = run("1..2")
    later = run("1..3")
    assert len(first) == 2 and len(later) == 1 and not first & later
    rows = json.loads((tmp_path / "a.json").read_text())
    assert len(rows) == 3 and "ortools" in rows[0]["versions"]
    assert len(cli(*shlex.split(rows[0]["command"])[1:], "--json", cwd=tmp_path).lines) == 3
    (tmp_path / "calls.txt").unlink()
    (tmp_path / "mine.py").write_text(ORDERS + "# edited\n")
    assert len(run("1..3")) == 3


def test_whole_models_must_agree(tmp_path):
    (tmp_path / "a.cnf").write_text("p cnf 2 1\n1 2 0\n")
    (tmp_path / "b.cnf").write_text("p cnf 2 2\n1 2 0\n-1 -2 0\n")
    differing = cli("compare", "a.cnf", "b.cnf", "--engine", "sat", cwd=tmp_path)
    assert differing.status == 1 and "b.cnf: sat" in differing.out
    words = ["queens", "n=4", "--beside", "b.cnf", "--engine", "sat", "--json"]
    rows = cli("compare", *words, cwd=tmp_path).lines
    assert {(row["source"], row["agree"]) for row in rows} == {("queens", True), ("b.cnf", True)}


def test_several_workers_find_an_optimum_and_never_list():
    keys, params = {"size": 3, "shortest": True}, {"num_workers": 2}
    ours = puzzlelab.count("lights-out", keys=keys, engine="cpsat", params=params)
    assert (ours.count, ours.best) == (1, 5)
    assert puzzlelab.count("queens", keys={"n": 7}, engine="cpsat", params=params).count == 40


def test_verify_takes_a_range_and_writes_junit(tmp_path):
    script = "import sys; print('\\x01<', file=sys.stderr); print([1, 2, 7, 24][int(sys.argv[1]) - 1])"
    solver = join_command([sys.executable, "-c", script, "{size}"])
    words = ["permutations", "size=1..4", "--solver", solver, "--prints", "count", "--time-limit", 60]
    assert cli("verify", *words, "--no-shrink", "--junit", "out.xml", cwd=tmp_path).status == 1
    suite = ElementTree.parse(tmp_path / "out.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("4", "1", "0")
    assert [case.get("name") for case in suite if len(case)] == ["size=3"]


def test_generated_cases_are_made_for_each_size():
    def solver(line):
        return puzzlelab.solve(puzzlelab.Sudoku(line.strip()), strategy="plain").solutions[:1]

    report = puzzlelab.verify("sudoku", solver, keys={"size": range(4, 7, 2)}, random=3, seed=1, hard=False)
    assert report.passed and report.cases == 6 and report.covered.sizes["size"] == (4, 6)


def test_a_published_count_is_used_and_named(tmp_path):
    (tmp_path / "big.toml").write_text('family = "queens"\nn = 19\n[published]\ncount = 4968057848\n')
    for printed, passed in (("4 968 057 848", True), ("4968057849", False)):
        (tmp_path / "out.txt").write_text(printed)
        report = puzzlelab.verify(tmp_path / "big.toml", answers=tmp_path / "out.txt", prints="count")
        assert report.passed is passed and "puzzle's file" in str(report)


@pytest.mark.parametrize("name", ["case.toml", "case.json"])
def test_a_saved_case_keeps_the_published_count_that_failed_it(name, tmp_path):
    (tmp_path / "six.toml").write_text('family = "queens"\nn = 6\n[published]\ncount = 5\n')
    (tmp_path / "out.txt").write_text("4")
    options = {"answers": tmp_path / "out.txt", "prints": "count"}
    puzzlelab.verify(tmp_path / "six.toml", output=tmp_path / name, **options)
    assert puzzlelab.verify(tmp_path / name, **options).expected == "5 solutions, as the puzzle's file says"


@pytest.mark.parametrize(
    ("printed", "says"),
    [("more than 1 solution", "no number"), ("not 1 solution", "no number"), ("1.0", "a whole number")],
)
def test_a_bound_or_a_fraction_is_no_count(printed, says, tmp_path):
    (tmp_path / "out.txt").write_text(printed)
    report = puzzlelab.verify("queens", keys={"n": 1}, answers=tmp_path / "out.txt", prints="count")
    assert report.passed is None and says in str(report)


def test_an_import_from_beside_a_model_is_explained(tmp_path):
    (tmp_path / "my_slopes.py").write_text("")
    (tmp_path / "model.py").write_text("import my_slopes\ndef search(puzzle): ...")
    with pytest.raises(PuzzleError, match=r"model.py:1: .*PYTHONPATH"):
        puzzlelab.count("queens", keys={"n": 4}, strategy=str(tmp_path / "model.py"))


def test_keys_go_to_the_models_that_take_them_and_are_never_dropped(tmp_path):
    (four := tmp_path / "four.cnf").write_text("p cnf 2 0\n")
    (six := tmp_path / "six.toml").write_text('family = "queens"\nn = 6\n')
    assert puzzlelab.compare(four, beside="queens", keys={"n": 6}, engine="sat").agree
    for first, beside, keys, says in [
        (four, "queens", {"m": 6}, "'m'"),
        ("permutations", six, {"size": 3}, "'size'"),
        (four, four, {}, "compared with itself"),
    ]:
        with pytest.raises(PuzzleError, match=says):
            puzzlelab.compare(first, beside=beside, keys=keys, engine="sat")


def test_a_report_never_replaces_its_checkpoint(tmp_path):
    with pytest.raises(PuzzleError, match="choose another name"):
        puzzlelab.compare("queens", keys={"n": 4}, checkpoint=tmp_path / "a.json", output=tmp_path / "a.json")


def test_par2_without_a_time_limit():
    report = replace(report_of((seeded("a", 1, 2, 3),)), terms=Terms(None, Limits(math.inf), seeds=(0, 1, 2)))
    assert report.par2 == {"a": [1, 2, 3]}


def test_only_a_published_answer_that_was_compared_is_claimed(tmp_path):
    def check(field):
        (tmp_path / "a.toml").write_text(f'family = "permutations"\nsize = 3\n[published]\n{field}\n')
        return puzzlelab.check(tmp_path / "a.toml")

    assert check("Count = 5").agree is False
    assert not check('source = "a book"').has_published
    for field, says in (("cuont = 5", "did you mean 'count'"), ('count = "six"', "a whole number")):
        with pytest.raises(PuzzleError, match=says):
            check(field)


def test_a_misspelt_key_in_the_command_is_named():
    report = puzzlelab.verify("queens", "echo {m}", keys={"n": 4}, prints="count", time_limit=60)
    assert "{m} is passed as it is" in str(report)

"""`check --random`, and the shrinker that it shares with `verify`."""

from dataclasses import replace
from pathlib import Path

import pytest
from helpers import cli

from puzzlelab import Permutations
from puzzlelab.families import family_named
from puzzlelab.families.permutations import Plain
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs import check as job
from puzzlelab.verbs.cases import shrink

FAMILY = family_named("permutations")


def model_with(tmp_path, statement):
    source = Path(family_named("permutations").models["one-hot"].path).read_text()
    path = tmp_path / "mine.py"
    path.write_text(source.replace("    return Decisions(", f"    {statement}\n    return Decisions("))
    return path


def test_every_method_agrees_on_each_different_case():
    ran = cli("check", "permutations", "--random", 100, "--json")
    assert (ran.status, ran.json["agree"], ran.json["counterexample"]) == (0, True, None)
    assert ran.json["cases"] == ran.json["agreed"] == 5
    assert isinstance(ran.json["seed"], int)


def test_a_model_with_a_constraint_too_many_is_caught(tmp_path):
    model = model_with(tmp_path, "formula.add([-holds[2][0]] if size > 2 else holds[0])")
    ran = cli("check", "permutations", "--random", 10, "--seed", 1, "--model", model, "--json")
    assert (ran.status, ran.json["agree"]) == (1, False)
    assert ran.json["counterexample"] == Permutations(size=3).to_line()
    assert "lacks 2,3,1" in ran.json["differences"][0]


def test_a_disagreement_is_shrunk(tmp_path, monkeypatch):
    monkeypatch.setattr(FAMILY, "cross_check_cases", lambda *_: iter([Permutations(size=5)]))
    model = model_with(tmp_path, "formula.add([holds[0][0]])")
    tally = job.random_check(FAMILY, {}, 5, 1, Settings(model=model))
    assert (tally.agree, tally.disagreement.puzzle.size) == (False, 2)


def test_shrinking_passes_over_puzzles_with_many_solutions(tmp_path, monkeypatch):
    monkeypatch.setattr(FAMILY, "cross_check_cases", lambda *_: iter([Permutations(size=4)]))
    monkeypatch.setattr(FAMILY, "simpler", lambda _: iter([Permutations(size=6), Permutations(size=3)]))
    sizes = []
    check = job.check_puzzle
    monkeypatch.setattr(job, "check_puzzle", lambda *a, **k: sizes.append(a[0].size) or check(*a, **k))
    job.random_check(FAMILY, {}, 1, 1, Settings(model=model_with(tmp_path, "formula.add([holds[0][0]])")))
    assert sizes == [4, 3]


def test_a_search_that_raises_is_a_finding(monkeypatch):
    monkeypatch.setattr(Plain, "solutions", lambda self, best: [][0])
    tally = job.random_check(FAMILY, {}, 5, 1, Settings())
    assert tally.agree is False and "IndexError" in tally.disagreement.failure.differences[0]


def test_one_method_stopped_by_the_time_limit_leaves_its_case_open(monkeypatch):
    def last_times_out(*arguments, **options):
        report = check(*arguments, **options)
        return replace(report, runs=(*report.runs[:-1], replace(report.runs[-1], status="timeout")))

    check = job.check_puzzle
    monkeypatch.setattr(job, "check_puzzle", last_times_out)
    tally = job.random_check(FAMILY, {}, 2, 1, Settings())
    assert (tally.agree, tally.agreed, tally.open) == (None, 0, 2)


def test_open_cases_exit_with_status_3():
    ran = cli("check", "permutations", "size=30", "--random", 1, "--strategy", "plain", "--time-limit", 0.1)
    assert ran.status == 3 and "1 left open" in ran.out


def test_cases_that_a_model_refuses_are_counted_apart(tmp_path):
    refuse = "from puzzlelab.modelling import Unsupported\n    if size > 2: raise Unsupported('too large')"
    tally = job.random_check(FAMILY, {}, 5, 1, Settings(model=model_with(tmp_path, refuse)))
    assert (tally.agree, tally.agreed, tally.refused) == (True, 2, 3)


@pytest.mark.parametrize(
    ("words", "says"),
    [(["permutations-7"], "takes a family"), (["--strategy", "plain"], "one family"),
     (["permutations", "--strategy", "linkd"], "'linked'"),
     (["digits", "--engine", "sweep", "--amo", "ladder"], "are for CNF")],
)  # fmt: skip
def test_bad_usage(words, says):
    ran = cli("check", *words, "--random", 3)
    assert ran.status == 2 and says in ran.err


def test_shrinking_keeps_the_keys_given():
    assert shrink(Permutations(size=6), "fails", lambda *_: "fails", {"size": "6"}).puzzle.size == 6


def test_shrinking_that_is_cut_short_keeps_the_failure():
    def interrupt(*_):
        raise KeyboardInterrupt

    assert shrink(Permutations(size=6), "fails", interrupt, {}).status == "interrupted"
    out_of_time = shrink(Permutations(size=6), "fails", lambda *_: "fails", {}, seconds=0)
    assert (out_of_time.status, out_of_time.puzzle.size) == ("timeout", 6)

"""Each way of estimating, against a known count. None of this depends on the machine's speed."""

import time
from itertools import islice
from random import Random
from types import SimpleNamespace

import pytest
from helpers import cli

import puzzlelab
from puzzlelab import Pack, Peg, Sudoku
from puzzlelab.cli import console as forecast
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.result import Question
from puzzlelab.runtime.choose import choose
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.estimate import _Sampler
from puzzlelab.verbs.estimate.figures import Estimate, Figure, mean_of
from puzzlelab.verbs.estimate.sampling import ThinnedTrial, descents, projected_seconds


def method_for(puzzle, monitor, **settings):
    return choose(puzzle, Question(), Settings(**settings)).opener(puzzle)(monitor)


def assert_close(samples, count):
    figure = mean_of(samples)
    assert count / 2 < figure.likely < 2 * count and figure.low < count < figure.high


@pytest.mark.parametrize(
    ("puzzle", "count"),
    [(Sudoku(box="2x3"), 28_200_960), (puzzlelab.load("queens", n=10)[0], 724)],
    ids=["6x6", "queens"],
)
def test_random_paths(puzzle, count):
    assert_close(
        list(islice(descents(method_for(puzzle, Monitor(), engine="sat"), None, Random(1)), 400)), count
    )


@pytest.mark.parametrize(
    ("puzzle", "strategy"),
    [(Pack(board="14x14", pieces="I2:any"), "frontier"), (Peg("triangle:6", empty=0), "levels")],
)
def test_thinned_levels(puzzle, strategy):
    trials = [ThinnedTrial(600, seed) for seed in range(12)]
    for trial in trials:
        method_for(puzzle, trial, strategy=strategy).count(None, None)
    assert len({trial.found for trial in trials}) > 1
    assert_close([trial.found for trial in trials], puzzlelab.count(puzzle, strategy=strategy).count)


def test_the_time_of_levels_is_carried_on():
    assert projected_seconds([0.5] * 20, 100).likely == pytest.approx(50)
    assert projected_seconds([2.0**step for step in range(20)], 100).high is None


def test_an_estimate_is_never_a_count():
    ran = cli("estimate", "permutations", "size=6", "--time-limit", 60, "--json")
    assert (ran.json["count"], ran.json["estimate"], ran.json["estimate_range"]) == (None, 720, [720, 720])
    assert "This is an estimate, and no count" in cli("estimate", "peg-french").out


def test_parts_are_sampled():
    made = puzzlelab.estimate(puzzlelab.Permutations(12), time_limit=3)
    assert (made.estimate, made.count) == (480_000_000, None) and made.estimate_seconds > 0


def test_samples_that_meet_no_solution_are_no_estimate_of_zero(monkeypatch):
    monkeypatch.setattr(
        _Sampler, "estimate", lambda *_: Estimate(solutions=mean_of([0, 0]), seconds=Figure(9, 5, 20))
    )
    made = puzzlelab.estimate(puzzlelab.Permutations(6))
    assert (made.status, made.estimate, made.estimate_seconds) == ("timeout", None, 9)


def test_a_count_shows_an_estimated_time_until_that_has_passed(monkeypatch):
    monkeypatch.setattr(forecast, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(
        "puzzlelab.verbs.estimate.estimated", lambda *_: Estimate(seconds=Figure(600, 300, 900))
    )
    shown = [""]
    progress = SimpleNamespace(update=lambda text, share: shown.append(text))
    show, deadline = forecast.Forecast(progress, puzzlelab.Permutations(6), Settings()), time.monotonic() + 30
    while "about 10 minutes" not in shown[-1]:
        assert time.monotonic() < deadline
        show(Monitor())
        time.sleep(0.01)
    show._start -= 601
    show(Monitor())
    assert shown[-1] == "0 solutions so far"

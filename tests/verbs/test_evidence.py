"""Each kind of evidence, and a planted fault that it shows although small puzzles do not."""

import json
from random import Random

import pytest
from helpers import random_case

import puzzlelab
from puzzlelab import Pack, Peg, Permutations
from puzzlelab.core.discovery import family_of
from puzzlelab.engines.lowered import PresolvedMethod
from puzzlelab.errors import Unsupported
from puzzlelab.families import permutations as compiled
from puzzlelab.verbs.check import samples
from puzzlelab.verbs.check.runs import CrossCheck

SEARCH = """
from itertools import permutations

def search(puzzle):
    for order in permutations(range(1, puzzle.size + 1)):
        if order != {lost}:
            yield order
"""


def miscount_from(size, monkeypatch):
    """The compiled count takes a short cut to the right answer, but is one too high from this size on."""
    (search,) = {family_of(Permutations(3)).strategies[name].load() for name in ["linked"]}
    assert search.__module__ == compiled.__name__

    def count(self, best, part):
        from math import factorial

        self.monitor.add(factorial(self.puzzle.size) + (self.puzzle.size >= size))

    monkeypatch.setattr(search, "count", count)
    monkeypatch.setattr(search, "parts", lambda self, best: [None])


def refuse_models_above(size, monkeypatch):
    """In place of a time limit, which would make the test depend on speed."""
    lower = PresolvedMethod.lower

    def refusing(self, *arguments, **options):
        if self.puzzle.size > size:
            raise Unsupported("too large")
        return lower(self, *arguments, **options)

    monkeypatch.setattr(PresolvedMethod, "lower", refusing)
    monkeypatch.setattr(samples, "_SECONDS", 600)


def test_sets_show_a_lost_solution(tmp_path):
    (path := tmp_path / "lossy.py").write_text(SEARCH.format(lost=(5, 1, 4, 2, 3)))
    assert puzzlelab.check(Permutations(4), strategy=path, jobs=1).evidence == "solutions"
    report = puzzlelab.check(Permutations(5), strategy=path, jobs=1)
    assert (report.agree, report.evidence) == (False, None)
    assert "lacks 5,1,4,2,3" in report.differences[0]


def test_counts_show_a_miscount_that_no_listing_reaches(monkeypatch):
    miscount_from(14, monkeypatch)
    report = puzzlelab.check(Permutations(13), jobs=1)
    assert (report.agree, report.evidence, report.count) == (True, "counts", 6227020800)
    assert {run.engine for run in report.runs} == {"backtrack", "sweep"}  # no model is asked to list them
    report = puzzlelab.check(Permutations(14), jobs=1)
    assert (report.agree, report.evidence) == (False, None)


@pytest.mark.parametrize("faulty_from", [15, 99])
def test_samples_show_a_miscount_where_no_model_finishes_and_are_never_agreement(faulty_from, monkeypatch):
    miscount_from(faulty_from, monkeypatch)
    refuse_models_above(16, monkeypatch)
    monkeypatch.setattr(
        samples.IndependentMethods, "__init__", with_only_the_sweep(samples.IndependentMethods.__init__)
    )
    report = puzzlelab.check(Permutations(20), jobs=1)
    if faulty_from == 99:
        assert (report.agree, report.evidence, report.count) == (None, "samples", None)
        assert max(sample.keys["size"] for sample in report.samples) == 16
        assert json.loads(json.dumps(report.to_json()))["samples"][0]["count"] == 2
    else:
        assert (report.agree, report.evidence) == (False, None)
        assert report.differences[0].startswith('on the sample {"size": 16}')


def with_only_the_sweep(set_up):
    def patched(self, *arguments, **options):
        set_up(self, *arguments, **options)
        self.models = [run for run in self.models if run[0].engine == "sweep"]

    return patched


def test_the_cover_engine_is_no_witness_for_the_cover_kernels():
    report = puzzlelab.check("eight-queens", engine="cover", jobs=1)
    assert (report.agree, report.evidence, report.differences) == (None, None, ())
    assert puzzlelab.check("eight-queens", engine="cover", strategy="plain", jobs=1).agree


def test_no_run_starts_after_the_deadline(monkeypatch):
    monkeypatch.setattr(CrossCheck, "seconds_left", 0)
    report = puzzlelab.check(Permutations(3))
    assert (report.agree, report.runs) == (None, ())


@pytest.mark.parametrize("family", ["pack", "peg", "sudoku", "cover"])
def test_a_remainder_is_solvable_and_no_larger(family):
    drawn = {"peg": [Peg(board="#o##/####/####/####")], "pack": [Pack(board="2x3x3", pieces="V3:any")]}
    tried = 0
    for puzzle in [*drawn.get(family, []), *(random_case(family, seed, among=12) for seed in range(10))]:
        found = puzzlelab.solve(puzzle, limit=200)
        if found.solutions:
            solution = puzzle.parse_solution(found.solutions[-1])
            if part := family_of(puzzle).remainder(puzzle, solution, 0.5, Random(0)):
                may_grow = puzzle.goal or getattr(puzzle, "max_moves", None) is not None
                assert 1 <= puzzlelab.solve(part, limit=200).found <= (200 if may_grow else found.found)
                tried += 1
    assert tried >= 3

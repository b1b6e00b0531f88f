"""A rule that a method has not declared stops that method."""

import pytest

import puzzlelab
from puzzlelab import BrokenRule, Permutations, PuzzleError, Sudoku
from puzzlelab.families import family_named
from puzzlelab.modelling import Unsupported

SUDOKU = family_named("sudoku")


@pytest.mark.parametrize(
    "method",
    [*({"strategy": s} for s in SUDOKU.strategies), *({"model": m} for m in SUDOKU.models), {}],
    ids=str,
)
def test_a_feature_that_only_the_checker_knows_is_refused(monkeypatch, method):
    monkeypatch.setattr(Sudoku, "features", lambda _: frozenset({"a new rule"}))
    with pytest.raises(Unsupported, match="does not handle a new rule"):
        puzzlelab.count(Sudoku(size=4), **method)


def test_a_new_key_is_a_feature(monkeypatch):
    monkeypatch.setattr(Permutations, "plain_keys", frozenset())
    with pytest.raises(Unsupported, match="does not handle size"):
        puzzlelab.count(Permutations(3))


def test_a_subclass_with_another_rule_gets_no_built_in_model():
    class Rising(Permutations):
        def check(self, order):
            super().check(order)
            if order[0] > order[1]:
                raise BrokenRule("it falls")

    class Renamed(Permutations):
        pass

    assert puzzlelab.count(Rising(4)).count == 12
    with pytest.raises(PuzzleError, match="no model"):
        puzzlelab.count(Rising(4), engine="cpsat")
    assert puzzlelab.count(Renamed(4), engine="cpsat").count == 24

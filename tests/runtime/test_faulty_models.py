"""A user's faulty model or parts must not pass for the puzzle."""

import json

import pytest
from helpers import cli

import puzzlelab
from puzzlelab import Puzzle, PuzzleError

RULES = """
import time
from itertools import product
from puzzlelab import Puzzle
from puzzlelab.modelling import Decisions

class NoTwoOnes(Puzzle):
    n: int

    def check(self, bits):
        assert not any(a and b for a, b in zip(bits, bits[1:]))

def search(puzzle):
    while puzzle.n > 11:
        time.sleep(0.01)
    return (bits for bits in product((0, 1), repeat=puzzle.n) if (1, 1) not in zip(bits, bits[1:]))

def cpsat(puzzle, model):
    bits = [model.new_bool_var("") for _ in range(puzzle.n)]
    for pair in zip(bits, bits[1:]):
        model.add_at_most_one(pair)
    EXTRA
    return Decisions(bits, tuple)
"""
LOOSE = """
from puzzlelab import Puzzle
from puzzlelab.modelling import Decisions

class NotThisOne(Puzzle):
    n: int

    def check(self, bits):
        assert bits != (1, 0, 1, 1, 0, 0, 1, 0, 1, 0, 0, 1)

def cpsat(puzzle, model):
    return Decisions([model.new_bool_var("") for _ in range(puzzle.n)], tuple)
"""
OVERLAPPING = """
import os
from puzzlelab import Puzzle

class Numbers(Puzzle):
    def check(self, number):
        assert 0 <= number < 8

def parts(puzzle):
    return [0, 4]

def search(puzzle, part=None):
    if part == 4 and os.path.exists("full"):
        raise MemoryError
    yield from range(8) if part is None else range(part, min(part + 5, 8))
"""


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "family.py").write_text(text)
        return tmp_path / "family.py"

    return write


def test_a_right_model_answers_for_a_slow_search(written):
    result = puzzlelab.count(written(RULES.replace("EXTRA", "")), keys={"n": 12})
    assert (result.count, result.note, result.checked) == (377, None, None)


@pytest.mark.parametrize("how", ["count", "list", "checkpoint"])
def test_a_model_with_a_constraint_too_many_is_held_against_the_search(written, tmp_path, how):
    path = written(RULES.replace("EXTRA", "model.add(bits[0] == 0)"))
    options = {"list": {"all": True}, "checkpoint": {"checkpoint": tmp_path / "c"}}.get(how, {})
    with pytest.raises(PuzzleError, match=r"disagree on .*lacks \[1"):
        (puzzlelab.solve if how == "list" else puzzlelab.count)(path, keys={"n": 12}, **options)


def test_a_model_that_could_not_be_tested_says_so(written):
    text = RULES.replace("EXTRA", "").replace("while puzzle.n > 11", "while True")
    assert "rests on the model alone" in puzzlelab.count(written(text), keys={"n": 2}).note


@pytest.mark.parametrize("engine", ["sweep", "cover"])
def test_every_solution_is_checked_where_that_is_quick(written, engine):
    ran = cli("count", written(LOOSE), "n=12", "--engine", engine)
    assert ran.status == 2 and "wrongly allows [1,0,1,1,0,0,1,0,1,0,0,1]" in ran.err


def test_a_sample_is_called_one(written):
    ran = cli("count", written(LOOSE), "n=50", "--engine", "sweep", "--json")
    assert (ran.json["count"], ran.json["checked"]) == (2**50, "sample")
    assert "only a sample" in cli("count", written(LOOSE), "n=50", "--engine", "sweep").out


def test_a_repeat_is_noticed_across_a_resumed_checkpoint(written, tmp_path):
    words = ["count", written(OVERLAPPING), "--checkpoint", "c", "--jobs", 1]
    (tmp_path / "full").touch()
    assert cli(*words, cwd=tmp_path).status == 3
    assert list(json.loads((tmp_path / "c").read_text())["state"]["finished"]) == ["0"]
    (tmp_path / "full").unlink()
    ran = cli(*words, cwd=tmp_path)
    assert ran.status == 2 and "wrongly allows 4" in ran.err


def test_parts_that_lose_a_solution_give_no_count(written):
    text = OVERLAPPING.replace("def check", "n: int = 2\n    def check").replace("part + 5", "part + 3")
    with pytest.raises(PuzzleError, match="lacks 3"):
        puzzlelab.count(written(text), jobs=2)


class Pair(Puzzle[tuple[int, int]]):
    total: int

    def check(self, pair):
        assert sum(pair) == self.total

    def search(self):
        return ((a, self.total - a) for a in range(self.total + 1))


def test_a_class_may_name_the_type_of_its_solutions():
    assert puzzlelab.count(Pair(total=3)).count == 4

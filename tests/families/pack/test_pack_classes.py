"""One solution of each class, and classes under rotation alone."""

from itertools import islice, product
from random import Random

import pytest
from helpers import cli

import puzzlelab
from puzzlelab import Pack, Puzzle
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.families import family_named

FAMILY = family_named("pack")


def test_the_240_somas():
    puzzle = Pack(board="3x3x3", pieces="soma")
    result, moves = puzzlelab.solve(puzzle, all=True, up_to_symmetry=True), puzzle.symmetries()
    assert (result.count, result.distinct, len(result.solutions)) == (11520, 240, 240)
    assert len({move(puzzle.parse_solution(text)) for text in result.solutions for move in moves}) == 11520


def test_a_limit_counts_classes_and_gives_no_total():
    result = puzzlelab.solve("soma", limit=5, up_to_rotation=True)
    assert (result.status, result.count, result.distinct, len(result.solutions)) == ("limit", None, None, 5)


@pytest.mark.parametrize("jobs", [1, 2])
def test_rotations_alone(jobs):
    assert puzzlelab.count("soma", up_to_rotation=True, jobs=jobs).distinct == 480
    assert puzzlelab.count("kanoodle-pyramid", up_to_rotation=True, jobs=jobs).distinct == 2448 // 4


def test_every_search_counts_the_classes_that_are_listed():
    for puzzle in islice(FAMILY.cross_check_cases(Random(6), {}), 40):
        for option in ("up_to_symmetry", "up_to_rotation"):
            listed = puzzlelab.solve(puzzle, all=True, strategy="plain", **{option: True})
            for strategy in ("plain", "bitboard", "frontier", "fewest"):
                if not FAMILY.strategies[strategy].load().refusal(puzzle):
                    counted = puzzlelab.count(puzzle, strategy=strategy, jobs=1, **{option: True})
                    assert (counted.count, counted.distinct) == (listed.count, len(listed.solutions))


def test_a_checkpoint_is_for_one_kind_of_class(tmp_path):
    puzzlelab.count("soma", up_to_symmetry=True, checkpoint=tmp_path / "soma")
    with pytest.raises(PuzzleError, match="another puzzle or question"):
        puzzlelab.count("soma", up_to_rotation=True, checkpoint=tmp_path / "soma")


class Necklace(Puzzle):
    """Beads of two colours."""

    beads: int

    def check(self, solution):
        return len(solution) == self.beads

    def symmetries(self):
        return [lambda beads: beads[1:] + beads[:1], lambda beads: beads[::-1]]

    def search(self):
        return product((0, 1), repeat=self.beads)


class TurningNecklace(Necklace):
    def rotational_symmetries(self):
        return self.symmetries()[:1]


def test_a_family_of_ones_own_has_classes_too():
    assert len(puzzlelab.solve(Necklace(beads=6), all=True, up_to_symmetry=True).solutions) == 13
    assert puzzlelab.count(TurningNecklace(beads=6), up_to_rotation=True).distinct == 14
    with pytest.raises(Unsupported, match="rotational_symmetries"):
        puzzlelab.count(Necklace(beads=6), up_to_rotation=True)


def test_the_command_line_says_which_classes_it_counts():
    words = ("count", "pack", "board=2x3", "pieces=V3:2", "--up-to-rotation")
    assert "2 solutions, 2 up to rotation" in cli(*words).out
    assert cli(*words, "--up-to-symmetry").status == 2

"""Hints, named holes, and games that leave more than one peg."""

from functools import cache
from itertools import islice
from random import Random

import pytest
from helpers import assert_every_method_agrees, cli

import puzzlelab
from puzzlelab import BrokenRule, Peg, PuzzleError
from puzzlelab.families import family_named

FAMILY = family_named("peg")


def games_by_pegs_left(puzzle):
    """By plain recursion, from the checker's jumps."""

    @cache
    def ends(pegs):
        counts = {len(pegs): 1}
        for (source, target), over in puzzle._jumped.items():
            if source in pegs and over in pegs and target not in pegs:
                for left, games in ends(pegs ^ {source, over, target}).items():
                    counts[left] = counts.get(left, 0) + games
        return counts

    return ends(puzzle.start)


def test_holes_by_name():
    named = Peg("english", empty="D4", finish=["d4"], first="d2-d4")
    assert named == Peg("english", empty=16, finish=16, first="4-16")
    assert named.parse_solution("Solution 1: d2-d4, f3-d3-b3") == ((4, 16), (11, 9), (9, 7))
    assert named.with_keys(notation="letters").format_solution(((4, 16), (11, 9), (9, 7))) == "d2-d4,f3-d3-b3"
    with pytest.raises(BrokenRule, match="no hole a1"):
        named.parse_solution("d2-d4, a1-c1")


def test_one_who_types_names_is_answered_in_names():
    assert "1. a1-c1" in cli("solve", "peg", "board=****", "empty=c1").out
    assert "Play a1-c1" in cli("hint", "peg", "board=****", "empty=c1").out
    assert cli("solve", "peg", "board=**o*", "notation=letters", "--json").json["solutions"] == [
        "a1-c1,d1-b1"
    ]


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"board": "english", "empty": "a1"}, "empty: there is no hole a1"),
        ({"board": "triangle:5", "empty": "a1"}, "square lattice"),
        ({"board": "triangle:5", "empty": 0, "notation": "letters"}, "square lattice"),
        ({"board": "##o", "left": 2, "finish": 0}, "one or the other"),
        ({"board": "##o", "left": "fewest", "shortest": True}, "two goals"),
        ({"board": "##o", "left": "few"}, "not a number of pegs"),
    ],
)
def test_bad_keys(keys, says):
    with pytest.raises(PuzzleError, match=says):
        Peg(**keys)


@pytest.mark.parametrize(("board", "holes", "centre"), [("wiegleb", 45, 22), ("diamond", 41, 20)])
def test_the_larger_boards(board, holes, centre):
    puzzle = Peg(board, empty="e5")
    assert (puzzle.holes, puzzle.empty, len(puzzle.symmetries())) == (holes, (centre,), 8)


def test_the_french_central_game_leaves_two():
    assert puzzlelab.solve(Peg("french", empty="d4", left="fewest")).best == 2


@pytest.mark.parametrize("most_finishes", [0, 10_000])
def test_any_number_of_pegs_left(monkeypatch, most_finishes):
    monkeypatch.setattr("puzzlelab.families.peg.search.problem._MOST_FINISHES", most_finishes)
    for puzzle in Peg("triangle:5", empty=4), Peg("####/#o##/####/###."):
        expected = games_by_pegs_left(puzzle)
        for left in range(2, 16):
            for strategy in ("memo", "levels"):
                counted = puzzlelab.count(puzzle.with_keys(left=left), strategy=strategy)
                assert counted.count == expected.get(left, 0)
        fewest = puzzlelab.count(puzzle.with_keys(left="fewest"))
        assert (fewest.best, fewest.count) == min(expected.items())


@pytest.mark.parametrize("left", [2, "fewest"])
def test_every_method_agrees_on_pegs_left(left):
    for puzzle in islice(FAMILY.cross_check_cases(Random(3), {"left": left}), 10, 20):
        assert_every_method_agrees(puzzle)


def test_each_hint_has_the_games_that_begin_with_it():
    for puzzle in islice(FAMILY.cross_check_cases(Random(2), {}), 70):
        strategy = "fewest-pegs" if puzzle.left == "fewest" else "plain"
        games = map(puzzle.parse_solution, puzzlelab.solve(puzzle, all=True, strategy=strategy).solutions)
        firsts = [puzzle.jump_text(game[0]) for game in games if game]
        fields = puzzlelab.hint(puzzle).fields
        assert {jump: fields["games"][jump] for jump in fields["hints"]} == {
            j: firsts.count(j) for j in firsts
        }


def test_a_lost_game_has_no_hint():
    ran = cli("hint", "peg", "board=triangle:5", "empty=0,1,3")
    assert ran.status == 1 and "fewest pegs that can be left is 2" in ran.out


def test_rotations_alone():
    puzzle = Peg("triangle:5", empty=0)
    assert puzzlelab.count(puzzle, up_to_symmetry=True).distinct == 14_880
    assert len(puzzle.rotational_symmetries()) == 1
    assert len(Peg("english", empty=16).rotational_symmetries()) == 4

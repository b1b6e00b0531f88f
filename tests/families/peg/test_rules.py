"""Keys, solution text, the checker, symmetries, cases and drawings."""

import json
import tomllib
from contextlib import suppress
from itertools import islice
from random import Random
from xml.etree import ElementTree

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from puzzlelab import BrokenRule, Peg, PuzzleError
from puzzlelab.families import family_named
from puzzlelab.modelling.peg import jumps

FAMILY = family_named("peg")

TRIANGLE = Peg("triangle:5", empty=4, first="11-4", shortest=True)
GAME = "(11,4)(9,7)(1,8)(2,9)(6,1)(13,11)(0,3,12)(11,13)(14,5,12)(13,11)(10,12)"
HOPPERS = "0-1-2,5-6-7,10-11-12,0-5-10,1-6-11,2-7-12,0-3-6,3-6-9,6-9-12,2-4-6,4-6-8,6-8-10,"
HOPPERS += "1-3-5,1-4-7,5-8-11,7-9-11"
CASES = list(islice(FAMILY.cross_check_cases(Random(0), {}), 60))


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({}, "give a board"),
        ({"board": "englsh", "empty": 1}, "did you mean 'english'"),
        ({"board": "triangle:0", "empty": 1}, "triangle:5"),
        ({"board": "triangle:999999999", "empty": 1}, "the limit is 500"),
        ({"board": "#" * 200_000}, "the limit is 100,000"),
        ({"board": "##o//###"}, "flat"),
        ({"board": "##o/#x#"}, "row 2 has 'x'"),
        ({"board": "  #\n##o##\n  #"}, "spaces do not hold a place"),
        ({"board": ["###", "# o", "###"]}, "spaces do not hold a place"),
        ({"board": " # #\n# o #\n # #", "lattice": "triangular"}, "spaces do not hold a place"),
        ({"board": "  o\n # #\n# # #"}, "add lattice=triangular"),
        ({"board": "..."}, "no holes"),
        ({"board": "english"}, "no hole starts empty"),
        ({"board": "triangle:5", "empty": 15}, "empty: there is no hole 15"),
        ({"board": "triangle:5", "empty": "-1"}, "not a hole's number"),
        ({"board": "triangle:5", "empty": "4,4"}, "named twice"),
        ({"board": "triangle:5", "emtpy": 4}, "did you mean 'empty'"),
        ({"board": "triangle:5", "empty": 4, "first": "0-4"}, "first: 0-4 cannot be played"),
        ({"board": "triangle:5", "empty": 4, "finish": ""}, "finish: it names no hole"),
        ({"board": "triangle:5", "empty": 4, "max_moves": -1}, "max_moves"),
        ({"board": "english", "empty": 4, "lattice": "diagonal"}, "for a drawing"),
        ({"board": "##o", "lattice": "diagnal"}, "did you mean 'diagonal'"),
        ({"board": "###o", "lines": "0-1-2"}, "not both"),
        ({"lines": "", "empty": 0}, "give a board"),
        ({"lines": "0-1-1", "empty": 0}, "three different holes"),
        ({"lines": "0-1-2,2-3-0", "empty": 0}, "the same ends"),
    ],
)
def test_bad_keys_are_named(keys, says):
    with pytest.raises(PuzzleError, match=says):
        Peg(**keys)


@settings(max_examples=200)
@given(
    st.dictionaries(
        st.sampled_from(list(Peg.model_fields)),
        st.recursive(
            st.text("#o./\n -,0123") | st.text() | st.integers(-1, 9) | st.floats() | st.booleans(), st.lists
        ),
        max_size=2,
    )
)
def test_any_keys_end_in_a_puzzle_or_a_clear_error(keys):
    try:
        puzzle = Peg(**{"board": "triangle:4", "empty": 1} | keys)
    except PuzzleError as error:
        assert any(key in str(error) for key in Peg.model_fields)
    else:
        assert puzzle.with_keys() == puzzle


def test_a_drawing_is_the_same_however_it_is_laid_out():
    for text in ["\n  # # o\r\n  # # #\n", "##O/###/", "##o / ###", "\t##o /\n\t###", ["##o", "###"]]:
        assert Peg(text) == Peg("##o/###")
    assert Peg("\n . o\n# # #", lattice="triangular") == Peg(".o/###", lattice="triangular")


def test_hoppers_has_its_sixteen_lines():
    assert sorted(jumps(Peg("hoppers", empty=6))) == sorted(jumps(Peg(lines=HOPPERS, empty=6)))


def test_a_solver_gets_lines_even_where_there_are_none():
    line = Peg("#o/##").to_line()
    assert json.loads(line)["lines"] == []
    assert Peg("#o/##", lines=[]) == Peg("#o/##")


def test_keys_survive_toml_and_the_line_for_a_solver():
    for puzzle in CASES:
        assert Peg(**tomllib.loads(tomli_w.dumps(puzzle.to_keys()))) == puzzle
        keys = json.loads(puzzle.to_line())
        assert keys.pop("family") == "peg"
        assert Peg(**keys).to_line() == puzzle.to_line()


@pytest.mark.parametrize(
    "text",
    [
        GAME,
        "(11, 4)( 9, 7)( 1, 8)( 2, 9)( 6, 1)(13,11)( 0, 3,12)(11,13)(14, 5,12)(13,11)(10,12)",
        GAME.replace("(0,3,12)", "(0,3)(3,12)"),
        "Solution 7: " + GAME.replace("(", "[").replace(")", "] "),
    ],
)
def test_a_game_is_read_however_it_is_written(text):
    game = TRIANGLE.parse_solution(text)
    TRIANGLE.check(game)
    assert (TRIANGLE.format_solution(game), TRIANGLE.score(game)) == (GAME, 11)


@pytest.mark.parametrize(
    "text", ["", "・・・手数 9 を探索中・・・", "154 solutions (11 moves)", "(3 left)", "[1/9]"]
)
def test_progress_lines_are_no_attempt(text):
    assert TRIANGLE.parse_solution(text) is None


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("(11,4)(9,", "not a move"),
        ("(11,4)(9,8)", "jump 2, 9 to 8: these holes are not the ends"),
        ("(11,4)(9,77)", "no hole 77"),
        ("(11,4)(11,13)", "hole 11 has no peg to move"),
        ("(11,4)(4,11)", "hole 7 has no peg to jump over"),
        ("(0,3)", "hole 3 is not empty"),
        ("(13,4)", "the first jump must be 11 to 4"),
        ("(11,4)", "leaves 13 pegs"),
    ],
)
def test_the_checker_names_the_jump_and_the_rule(text, says):
    with pytest.raises(BrokenRule, match=says):
        TRIANGLE.check(TRIANGLE.parse_solution(text))


@pytest.mark.parametrize(
    ("keys", "says"), [({"finish": 4}, "on 12, not on 4"), ({"max_moves": 10}, "11 moves")]
)
def test_the_checker_holds_a_game_to_its_finish_and_limit(keys, says):
    with pytest.raises(BrokenRule, match=says):
        TRIANGLE.with_keys(**keys).check(TRIANGLE.parse_solution(GAME))


@given(st.text("()[],0123 x"))
def test_any_text_is_a_game_or_no_attempt_or_a_broken_rule(text):
    with suppress(BrokenRule):
        game = TRIANGLE.parse_solution(text)
        assert game is None or TRIANGLE.parse_solution(TRIANGLE.format_solution(game)) == game


@pytest.mark.parametrize(
    ("puzzle", "order"),
    [
        (Peg("english", empty=16), 8),
        (Peg("english", empty=16, first="4-16"), 2),
        (Peg("english", empty=16, finish=0), 1),
        (Peg("triangle:7", empty=12), 6),
        (Peg("##./#o#/.##", lattice="triangular"), 12),
        (Peg("##o##"), 2),
        (Peg(lines=HOPPERS, empty=6), 8),
    ],
)
def test_symmetries_keep_the_whole_puzzle(puzzle, order):
    assert len(puzzle.symmetries()) == order


@pytest.mark.parametrize(
    ("puzzle", "says"),
    [
        (Peg("french", empty=18), "position class"),
        (Peg("english", empty=16, finish=0), "position class"),
        (Peg("#o#"), "no jump is possible"),
        (Peg("##o.#"), "hole 3 is on no line"),
        (Peg("##o", finish="1,2"), "every jump takes a peg"),
    ],
)
def test_obstacles_say_why(puzzle, says):
    assert says in puzzle.obstacle()


def test_shrinking_comes_to_an_end():
    for puzzle in CASES[-10:]:
        seen = {puzzle}
        while puzzle := next(FAMILY.simpler(puzzle), None):
            assert puzzle not in seen
            seen.add(puzzle)


def test_cases_keep_the_keys_that_are_given():
    cases = islice(FAMILY.cases(Random(0), {"board": "hoppers", "shortest": "true"}, few_solutions=True), 20)
    assert {(case.board, case.shortest) for case in cases} == {("hoppers", True)}


def test_a_picture_has_a_board_for_each_move_and_the_end():
    svg = ElementTree.fromstring(FAMILY.picture(TRIANGLE, TRIANGLE.parse_solution(GAME)).to_svg())
    assert len(svg.findall(".//{*}circle")) == 12 * 15
    assert "7. 0-3-12" in [text.text for text in svg.findall(".//{*}text")]


def test_an_unfinished_game_is_drawn_by_its_last_move():
    assert FAMILY.draw(Peg("##o#o#"), ((0, 2),)).plain.splitlines()[1].split() == list("@x.#.#..##.#")

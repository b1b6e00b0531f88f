"""Names, colours, placed pieces, optional cells, layouts and hints."""

import json
import tomllib
from itertools import islice
from random import Random

import pytest
from helpers import assert_every_method_agrees, cli

import puzzlelab
from puzzlelab import Pack
from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import BrokenRule, PuzzleError
from puzzlelab.families import family_named

FAMILY = family_named("pack")


def hint(**keys):
    return FAMILY.hint(Pack(**keys), Monitor())


@pytest.mark.parametrize(
    "toml",
    [
        'pieces = "Bar=###:2@teal, Dot=#@#F00"',
        'pieces = [{name="Bar", drawing="###", copies=2, colour="Teal"},'
        ' {name="Dot", shape="#", color="#ff0000"}]',
        '[pieces.Bar]\ndrawing = """\n  ###\n"""\ncopies = 2\ncolour = "teal"\n'
        '[pieces.Dot]\ndrawing = "I1"\ncolour = "red"',
    ],
    ids=["text", "list", "tables"],
)
def test_pieces_have_names_and_colours(toml):
    puzzle = Pack(board="1x7", **tomllib.loads(toml))
    assert [label for piece in puzzle.stock for label in piece.labels] == [
        ("Bar", "#008080", 2),
        ("Dot", "#ff0000", 1),
    ]
    assert Pack(**puzzle.to_keys()) == puzzle
    assert 'fill="#008080"' in FAMILY.picture(puzzle, ((0, 1, 2), (3,), (4, 5, 6))).to_svg()


def test_pieces_that_lie_alike_are_copies_and_keep_their_names():
    ran = cli("solve", "pack", "board=2x3", "pieces=A=##/#.,B=.#/##", "--all", "--json")
    assert ran.json["count"] == 2
    assert sorted(ran.json["layouts"]) == [
        [["A", "A", "B"], ["A", "B", "B"]],
        [["A", "B", "B"], ["A", "A", "B"]],
    ]


def test_layouts_show_gaps_holes_and_layers():
    assert puzzlelab.solve(Pack(board="B.+/B#+", pieces="A=##,B=##")).layouts == [
        [["B", None, "."], ["B", "A", "A"]]
    ]
    solid = puzzlelab.solve(Pack(lattice="ball", board="pyramid:2", pieces="O4,I1"))
    assert solid.to_json()["layouts"] == [[[["O4", "O4"], ["O4", "O4"]], [["I1", None], [None, None]]]]
    assert "layouts" not in puzzlelab.solve("sudoku-4x4").to_json()


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ({"board": "UU###/U####/UU###", "pieces": "U:2,X"}, 1),
        ({"board": "uu#UU/u###U/uu#UU", "pieces": "U:2,X"}, 1),
        ({"board": "UU#UU/U###U/UU#UU", "pieces": "U:2,X"}, 1),
        ({"board": "UUXUU/UXXXU/UUXUU", "pieces": "U:2,X"}, 1),
        ({"board": "II##/####", "pieces": "I2:any"}, 2),
        ({"board": "2x4", "pieces": "I2:any", "placed": "I2(1,2)"}, 1),
        ({"board": "2x3", "pieces": "I2:any,I1:any", "placed": ["(0)", "i2(1, 4)"], "gaps": True}, 10),
        ({"board": "#I#/#I#", "pieces": "I2:3,A=#:any", "most": True}, 1),
        ({"board": "+#+/+#+", "pieces": "I2:any"}, 10),
        ({"board": "##/##//VV/V#", "pieces": "V3,I1,O4"}, 1),
        ({"lattice": "triangle", "board": "VV^/v^v", "pieces": "V=^v:any"}, 1),
        ({"lattice": "hex", "board": "A.A/.#.#", "pieces": "A=#.#:2"}, 1),
    ],
)
def test_every_method_keeps_placed_pieces_and_fills_required_cells(keys, count, tmp_path):
    puzzle = Pack(**keys)
    assert assert_every_method_agrees(puzzle).count == count
    spelt_out = json.loads(puzzle.to_line())
    del spelt_out["family"]
    assert puzzlelab.count(Pack(**spelt_out), strategy="plain").count == count
    if not puzzle.most:
        (path := tmp_path / "packing.dlx").write_text(FAMILY.to_dlx(puzzle))
        assert puzzlelab.count(path, strategy="plain").count == count


def test_the_checker_misses_a_placed_piece_and_a_required_cell():
    with pytest.raises(BrokenRule, match=r"placed piece I2\(0,1\)"):
        Pack(board="II/##", pieces="I2:2").check(((0, 2), (1, 3)))
    with pytest.raises(BrokenRule, match="cell 0 is empty"):
        Pack(board="##+", pieces="I2").check(((1, 2),))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"board": "XXXXX/#####"},
            "board: row 1 .* 'X' in column 1, .* not the shape of the piece X: .* that of I",
        ),
        ({"board": "#####/#LLL#"}, "row 2 .* piece L: it has 5, not 3"),
        ({"board": "#####/###Q#"}, "row 2 .* 'Q' in column 4, and no piece has that name"),
        ({"board": "IIIII/#####/IIIII"}, "I is placed 2 times, but the stock has 1"),
        ({"board": "LLLL/###L", "flips": False}, "mirror image of the piece L"),
        ({"board": "II/II", "pieces": "I2:2"}, "where one copy of I2 ends"),
        ({"board": "II#", "pieces": "I1,I2"}, "could be I1 or I2"),
        ({"placed": "X(0,1,2,3,4)"}, "placed: .* not the shape of the piece X"),
        ({"placed": "I(0,1,2,3,4)L(4,5,6,7,8)"}, "cell 4 is covered twice"),
        ({"placed": "I(0,1,2,3,60)"}, "no cell 60"),
        ({"placed": "I 0 1"}, "not a piece with its cells"),
        ({"pieces": "A=##,A=###"}, "two different pieces are called A"),
        ({"pieces": "<b>=##"}, "cannot be the name"),
        ({"pieces": "A=##@url(x)"}, "colour of 'A'"),
        ({"pieces": [{"name": "A", "drawing": "##", "colur": "red"}]}, "did you mean 'colour'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_piece_is_named(keys, message):
    with pytest.raises(PuzzleError, match=message):
        Pack(**{"board": "6x10", "pieces": "pentominoes"} | keys)


def test_hints_are_the_placements_of_all_solutions():
    puzzles = [
        *islice(FAMILY.cross_check_cases(Random(5), {}), 60),
        Pack(board="3x20", pieces="pentominoes"),
    ]
    for puzzle in puzzles:
        texts = puzzlelab.solve(
            puzzle, all=True, strategy="plain" if len(puzzle.cells) < 60 else None
        ).solutions
        expected = {cells for text in texts for cells in puzzle.parse_solution(text)}
        expected -= {placed.cells for placed in puzzle.already_placed}
        hints = FAMILY.hint(puzzle, Monitor()).fields["hints"]
        assert sorted(puzzle.parse_solution(each[each.index("(") :])[0] for each in hints) == sorted(expected)


def test_hints_need_no_listing():
    assert len(hint(board="10x10", pieces="I2:any").fields["hints"]) == 180


def test_following_hints_solves_the_puzzle():
    keys, placed = {"board": "calendar:10-06", "pieces": "calendar"}, ""
    while hints := (told := hint(**keys, placed=placed)).fields["hints"]:
        assert sum(each in str(told) for each in hints) == 1
        placed += hints[-1]
    assert placed.count("(") == 8
    assert "solved" in str(told)


def test_a_hint_says_which_piece_must_move():
    ran = cli("hint", "pack", "board=UUX##/UXXX#/UUX##/##AA#", "pieces=U:2,X,A=##,I3", "--json")
    assert (ran.status, ran.json["hints"], ran.json["move"]) == (1, [], [["A(17,18)"]])
    assert "A(17,18) must move" in str(hint(board="UUX##/UXXX#/UUX##/##AA#", pieces="U:2,X,A=##,I3"))
    assert hint(board="#AA##BB#", pieces="A=##,B=##,I4").fields["move"] == [["A(1,2)", "B(5,6)"]]
    assert "wherever the placed pieces go" in str(hint(board="II#", pieces="I2:any"))


def test_placed_copies_take_each_name_only_as_often_as_it_is_listed():
    puzzle = Pack(board="2x3", pieces="A=##,B=##,C=##", placed="(0,1)(3,4)")
    assert puzzlelab.solve(puzzle).layouts[0] == [["A", "A", "C"], ["B", "B", "C"]]

"""Drawings, DLX text and the command line."""

from itertools import chain, islice
from random import Random
from xml.etree import ElementTree

import pytest
from helpers import cli

import puzzlelab
from puzzlelab import Pack
from puzzlelab.errors import Unsupported
from puzzlelab.families import family_named

FAMILY = family_named("pack")

TWO_V = Pack(board="####/###.", pieces="V3:2", gaps=True)
PACKING = ((0, 1, 4), (2, 5, 6))


def test_outlines_tell_copies_apart_without_colour():
    assert FAMILY.draw(TWO_V, PACKING).plain.splitlines() == [
        "┌───────┬───┬───┐",
        "│ V3  V3│ V3│ · │",
        "│   ┌───┘   ├───┘",
        "│ V3│ V3  V3│    ",
        "└───┴───────┘    ",
    ]


def test_a_table_numbers_the_copies():
    assert FAMILY.table(TWO_V, PACKING) == [
        ["V3.1", "V3.1", "V3.2", "."],
        ["V3.1", "V3.2", "V3.2", ""],
    ]


def test_a_solid_is_drawn_layer_by_layer_with_a_colour_for_each_piece():
    puzzle = Pack(board="2x2x2", pieces="P4:2")
    svg = ElementTree.fromstring(FAMILY.picture(puzzle, ((0, 1, 2, 4), (3, 5, 6, 7))).to_svg())
    assert {"layer 1", "layer 2", "P4.1", "P4.2"} <= {element.text for element in svg.iter()}
    assert len({path.get("fill") for path in svg.findall(".//{*}path")} - {"none"}) == 2


@pytest.mark.parametrize(
    "keys",
    [
        {"board": "4x4", "pieces": "tetrominoes:any"},
        {"board": "3x5", "pieces": "pentominoes:0-1"},
        {"board": "3x4", "pieces": "V3:2,I2:1-2,T4:any", "gaps": True},
        {"board": "3x4", "pieces": "V3,T4", "gaps": True},
        {"board": "3x4", "pieces": "V3:4", "gaps": True},
        {"board": "2x2x3", "pieces": "A4:any,B4:1-2,O4"},
    ],
)
def test_dlx_text_has_the_same_count(keys, tmp_path):
    puzzle, path = Pack(**keys), tmp_path / "packing.dlx"
    path.write_text(FAMILY.to_dlx(puzzle))
    assert puzzlelab.count(path, strategy="plain").count == puzzlelab.count(puzzle).count > 0


def test_dlx_text_counts_its_gaps_where_it_has_bounds_anyway():
    def items(pieces):
        return FAMILY.to_dlx(Pack(board="8x8", pieces=pieces, gaps=True)).splitlines()[1]

    assert items("F:11").startswith("11|F 9|gap c0 ")
    assert items("F,L").startswith("F L | c0 ")


def test_dlx_text_cannot_hold_a_goal():
    with pytest.raises(Unsupported, match="most pieces"):
        FAMILY.to_dlx(TWO_V.with_keys(most=True))


def test_solve_draws_a_packing():
    ran = cli("solve", "pack", "board=3x5", "pieces=U:2,X")
    assert ran.status == 0
    assert "(0,1,5,10,11)(2,6,7,8,12)(3,4,9,13,14)" in ran.out
    assert "│ X   X   X │" in ran.out


def test_solve_says_that_the_areas_differ():
    ran = cli("solve", "pack", "board=8x8", "pieces=F:11", "--json")
    assert ran.status == 1
    assert "gaps=true" in ran.json["reason"]


def test_an_unknown_piece_is_bad_input():
    ran = cli("count", "pack", "board=6x10", "pieces=Q")
    assert ran.status == 2
    assert "'Q'" in ran.err


@pytest.mark.parametrize(
    ("keys", "packing", "lines"),
    [
        (
            {"lattice": "hex", "board": "triangle:2", "pieces": "A=#.#,B=#"},
            ((0,), (1, 2)),
            ["   ╱ ╲", "  │ B │", " ╱ ╲ ╱ ╲", "│ A   A │", " ╲ ╱ ╲ ╱"],
        ),
        (
            {"lattice": "triangle", "board": "^v^", "pieces": "A=^v,B=^"},
            ((0, 1), (2,)),
            ["   ______", "  ╱     ╱╲", " ╱A  A ╱B ╲", "╱_____╱____╲"],
        ),
        (
            {"lattice": "ball", "board": "pyramid:2", "pieces": "A=##/#.,B=##"},
            ((0, 1, 2), (3, 4)),
            ["(A)─(A)", " │       (B)", "(A) (B)"],
        ),
    ],
)
def test_other_lattices_in_a_terminal(keys, packing, lines):
    assert [line.rstrip() for line in FAMILY.draw(Pack(**keys), packing).plain.splitlines()] == lines


def texts_in(picture):
    return [element.text for element in ElementTree.fromstring(picture.to_svg()).findall(".//{*}text")]


def test_a_solid_is_built_from_the_bottom_up():
    puzzle = Pack(board="3x2x2", pieces="Top=##/##,Middle=##/##,Bottom=##/##")
    puzzle = puzzle.with_keys(placed="Top(8,9,10,11)Middle(4,5,6,7)Bottom(0,1,2,3)")
    captions = texts_in(FAMILY.picture(puzzle, ((0, 1, 2, 3), (4, 5, 6, 7), (8, 9, 10, 11))))
    assert captions[-4:] == ["1. Bottom (placed)", "2. Middle (placed)", "3. Top (placed)", "finished"]


def test_the_unsolved_picture_has_the_placed_pieces_and_those_that_are_left():
    puzzle = Pack(board="#X###/XXX##/#X###", pieces="X,U:2,I2:any")
    assert texts_in(FAMILY.picture_unsolved(puzzle)) == ["X", "U ×2", "I2, any"]


def test_every_random_puzzle_can_be_drawn():
    for puzzle in islice(FAMILY.cross_check_cases(Random(7), {}), 50):
        assert ElementTree.fromstring(FAMILY.picture_unsolved(puzzle).to_svg()).findall(".//{*}path")
        assert FAMILY.draw_unsolved(puzzle).plain.strip()
        for packing in map(puzzle.parse_solution, puzzlelab.solve(puzzle, strategy="plain").solutions):
            assert ElementTree.fromstring(FAMILY.picture(puzzle, packing).to_svg()).findall(".//{*}path")
            assert FAMILY.draw(puzzle, packing).plain.strip()
            assert sum(map(bool, chain(*FAMILY.table(puzzle, packing)))) == len(puzzle.cells)

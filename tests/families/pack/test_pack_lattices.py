"""Hexagons, triangles and balls: their geometry, their drawings, and published counts."""

import json
import math
import tomllib
from itertools import combinations, islice
from pathlib import Path
from random import Random

import pytest
from helpers import assert_every_method_agrees

import puzzlelab
from puzzlelab import Pack
from puzzlelab.catalogue import catalogue
from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.families import family_named
from puzzlelab.families.pack.lattices import BALL, HEX, LATTICES, SQUARE, TRIANGLE
from puzzlelab.families.pack.search.budget import Budget
from puzzlelab.families.pack.search.fewest_bitsets import BitsetWalk
from puzzlelab.families.pack.search.fewest_counts import CountingWalk
from puzzlelab.families.pack.search.layout import Layout
from puzzlelab.families.pack.search.stepping import NO_CEILING
from puzzlelab.families.pack.shapes import motions, orientations

FAMILY = family_named("pack")


@pytest.mark.parametrize(("lattice", "order"), [(SQUARE, 48), (HEX, 12), (TRIANGLE, 12), (BALL, 48)], ids=str)
def test_every_motion_keeps_distances(lattice, order):
    cells = [(0, 0, 0), *lattice.neighbours((0, 0, 0))]
    cells += lattice.neighbours(cells[-1])

    def distances(cells):
        return [math.dist(lattice.centre(*a), lattice.centre(*b)) for a, b in combinations(cells, 2)]

    group = motions(lattice, flat=False)
    assert (len(group), sum(motion.mirrors for motion in group)) == (order, order // 2)
    assert all(distances(motion(cells)) == pytest.approx(distances(cells)) for motion in group)
    assert len({round(each, 6) for each in distances(cells)[: len(lattice.steps[0])]}) == 1


@pytest.mark.parametrize(
    ("lattice", "name", "free", "one_sided"),
    [("square", "hexominoes", 35, 60), ("hex", "trihexes", 3, 3), ("hex", "tetrahexes", 7, 10),
     ("hex", "pentahexes", 22, 33), ("triangle", "hexiamonds", 12, 19), ("triangle", "heptiamonds", 24, 43)],
)  # fmt: skip
def test_published_numbers_of_polyforms(lattice, name, free, one_sided):
    """From Polyform Puzzler's introductions."""
    stock = Pack(lattice=lattice, board="9x9", pieces=name).stock

    def ways(piece, flips):
        return len(orientations(piece.cells, LATTICES[lattice], on_flat_board=True, flips=flips))

    assert (len(stock), sum(ways(piece, True) // ways(piece, False) for piece in stock)) == (free, one_sided)


@pytest.mark.parametrize(
    "name",
    ["tetrahexes-4x7", "polyhexes-hexagon", "hexiamonds-6x6", "lozenges-3", "ball-room", "kanoodle",
     "kanoodle-pyramid", "calendar-may-1"],
)  # fmt: skip
def test_published_counts(name):
    published = tomllib.loads(catalogue()[name].read_text())["published"]
    result = puzzlelab.count(name, up_to_symmetry="distinct" in published, jobs=1)
    assert (result.distinct or result.count) == (published.get("distinct") or published["count"])


def test_bedlam_has_thirteen_pieces_and_no_mirror_image():
    puzzle = puzzlelab.Pack(board="4x4x4", pieces="bedlam")
    assert sorted(piece.size for piece in puzzle.stock) == [4] + [5] * 12
    assert len(puzzle.symmetries()) == 24


def test_balls_in_a_triangular_layer_can_be_turned_over():
    """In each of four layers it lies in twelve ways, of which the stack's rotations give six."""
    (piece,) = Pack(lattice="ball", board="pyramid:3", pieces="..#//###").stock
    assert len(orientations(piece.cells, BALL, on_flat_board=False, flips=True)) == 48


@pytest.mark.parametrize(
    ("lattice", "board", "cells", "symmetries"),
    [("hex", "triangle:7", 28, 6), ("hex", "hexagon:4", 37, 12), ("hex", "4x7", 28, 2), ("hex", "3x3", 9, 4),
     ("triangle", "6x6", 72, 4), ("triangle", "triangle:3", 9, 6), ("triangle", "hexagon:2", 24, 12),
     ("ball", "pyramid:5", 55, 8), ("ball", "tetrahedron:4", 20, 24), ("square", "calendar:2-29", 41, 1)],
)  # fmt: skip
def test_named_boards(lattice, board, cells, symmetries):
    puzzle = Pack(lattice=lattice, board=board, pieces="^:any" if lattice == "triangle" else "#:any")
    assert (len(puzzle.cells), len(puzzle.symmetries())) == (cells, symmetries)
    spelt_out = json.loads(puzzle.to_line())
    del spelt_out["family"]
    assert Pack(**spelt_out).cells == puzzle.cells
    assert puzzlelab.count(puzzle, strategy="plain").count == 1


@pytest.mark.parametrize(
    ("lattice", "named", "drawings"),
    [
        (
            "hex",
            "hexagon:2",
            [".#.#/#.#.#/.#.#", " # #\n# # #\n # #", "\n    # #\r\n   # # #\r\n    # #\r\n"],
        ),
        ("hex", "2x2", ["#.#/.#.#", "#.# / .#.#", ["# #", " # #"], "..#.#/...#.#"]),
        ("triangle", "triangle:2", [".^/^v^", " ^\n^v^", "/..^./.^v^", ".+/+++"]),
        ("triangle", "2x1", ["v^/.v^", "v^\n v^", "++/.++"]),
        ("ball", "pyramid:2", ["##/##//#", "##\n##\n\n#"]),
    ],
)
def test_a_drawing_is_the_named_board(lattice, named, drawings):
    piece = "^" if lattice == "triangle" else "#"
    assert len({Pack(lattice=lattice, board=each, pieces=piece).cells for each in [named, *drawings]}) == 1


@pytest.mark.parametrize(
    "pieces",
    ["A=v^/.v:2,B=^v", "A = v^/.v:2  B = ^v", "A=\nv^\n v\n:2\nB=\n^v",
     {"A": {"shape": ["v^", " v"], "copies": 2}, "B": "^v"}],
)  # fmt: skip
def test_a_v_in_a_piece_is_a_triangle(pieces):
    stock = Pack(lattice="triangle", board="3x3", pieces=pieces).stock
    assert [(piece.name, piece.size, piece.most) for piece in stock] == [("A", 3, 2), ("B", 2, 1)]


@pytest.mark.parametrize(
    ("lattice", "board", "pieces", "message"),
    [
        ("hex", "#.#/#", "#", "board: row 2 .* column 1, which is between two hexagons"),
        ("hex", "3x3", "A=##", "pieces: the piece A: row 1 .* column 2, which is between"),
        ("hex", "#.#//#", "#", "row 1 of layer 2 .* one layer"),
        ("triangle", "^v^/^v", "^", r"board: row 2 .* '\^' in column 1, where the triangle is 'v'"),
        ("triangle", "^v^/v#", "^", "row 2 .* column 2; use \\^ or v"),
        ("square", "^v^", "#", "column 1; .* lattice=triangle"),
        ("square", "hexagon:3", "#", "needs lattice=hex or lattice=triangle"),
        ("square", "4x7", "tetrahexes", "needs lattice=hex"),
        ("hex", "4x7", "pentominoes", "needs lattice=square"),
        ("ball", "pyramid:3", "soma", "needs lattice=square"),
        ("hex", "2x3x4", "#", "box of cubes"),
        ("ball", "pyramid:99999999999", "#", "over the limit"),
        ("ball", "pyramid:0", "#", "length of its side"),
        ("square", "calendar:13-01", "calendar", "a month and then a day"),
        ("hexx", "3x3", "#", "lattice: unknown lattice 'hexx'; did you mean 'hex'"),
    ],
)
def test_what_does_not_fit_its_lattice_gets_the_place_and_the_cause(lattice, board, pieces, message):
    with pytest.raises(PuzzleError, match=message):
        Pack(lattice=lattice, board=board, pieces=pieces)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"lattice": "triangle", "board": "triangle:4", "pieces": "^v:any"}, "10 cells of one colour and 6"),
        ({"lattice": "hex", "board": "triangle:3", "pieces": "A4,#.#"}, "A4 fits nowhere"),
        ({"lattice": "hex", "board": "#.#.#...#", "pieces": "#.#:2"}, "has an area of 3"),
        ({"board": "#A##/AA##", "pieces": "A=##/#.,P"}, "apart from the placed pieces"),
        ({"board": "####+", "pieces": "I3"}, "4 may not stay empty"),
    ],
)
def test_obstacles_say_why(keys, words):
    assert words in Pack(**keys).obstacle()


@pytest.mark.parametrize("lattice", ["hex", "triangle", "ball"])
def test_every_method_on_random_puzzles(lattice):
    for puzzle in islice(FAMILY.cross_check_cases(Random(3), {"lattice": lattice}), 5):
        assert_every_method_agrees(puzzle)


def test_a_triangle_does_not_slide_onto_one_that_points_the_other_way():
    """Three that point one way fit the outer corners, and no such three are among the rest."""
    report = assert_every_method_agrees(
        Pack(lattice="triangle", board="triangle:3", pieces=".^/^.^", gaps=True)
    )
    assert report.count == 3


def test_both_kernels_of_fewest_walk_the_same_tree():
    puzzles = [
        *islice(FAMILY.cross_check_cases(Random(4), {}), 40),
        Pack(board="4x10", pieces="F,I,L,N,P,T,U,Y"),
    ]
    for puzzle in puzzles:
        if budget := Budget.of(puzzle, None):
            layout, walked = Layout(puzzle), []
            order = FAMILY.strategies["fewest"].load()(puzzle, Monitor())._order(budget, 1)
            for kernel in (BitsetWalk, CountingWalk):
                walk = kernel(layout, budget, order, (), NO_CEILING)
                walked.append((list(walk.listed(Monitor())), walk.nodes))
            assert walked[0] == walked[1], puzzle.to_line()


@pytest.mark.parametrize(
    ("keys", "feature"),
    [({"lattice": "hex", "board": "2x2", "pieces": "#.#:2"}, "lattice"),
     ({"board": "II/##", "pieces": "I2:2"}, "placed"), ({"board": "##+", "pieces": "I2"}, "optional-cells")],
)  # fmt: skip
def test_a_model_that_does_not_declare_a_feature_refuses_it(keys, feature, tmp_path):
    text = FAMILY.models["exact-cover"].code.path
    old = tmp_path / "old.py"
    old.write_text("".join(line for line in Path(text).read_text().splitlines(True) if "HANDLES" not in line))
    assert puzzlelab.count(Pack(board="2x2", pieces="A=##:2@red"), model=old).count == 2
    with pytest.raises(Unsupported, match=feature):
        puzzlelab.count(Pack(**keys), model=old)


@pytest.mark.parametrize("board", ["2x4", "####//####"])
def test_one_layer_of_balls_cannot_keep_its_pieces_one_side_up(board):
    with pytest.raises(puzzlelab.PuzzleError, match="flips: pieces of balls turn in space"):
        Pack(lattice="ball", board=board, pieces="L4,J4", flips=False)
    assert not Pack(lattice="ball", board="pyramid:2", pieces="L4,I1", flips=False).flips

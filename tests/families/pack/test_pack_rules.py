"""Keys, solution texts, the checker and obstacles."""

import json
import pickle
import tomllib
from itertools import product
from operator import add, lt
from random import Random

import pytest
import tomli_w
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from puzzlelab import Pack
from puzzlelab.errors import BrokenRule, PuzzleError
from puzzlelab.families.pack.keys import drawing_of
from puzzlelab.families.pack.shapes import orientations, shape_of


def copies(puzzle):
    return {piece.name: (piece.least, piece.most) for piece in puzzle.stock}


@pytest.mark.parametrize(
    "board",
    ["2x3", "2 X 3", "１x2×3", "2x1x3", "###/###", "###\r\n###\r\n", "\n  ###\n  ###\n", "# # #\n# # #",
     "### / ###", ".../\n###/\n###", "..../.###/.###", "###//###", ["###", "###"], [["###", "###"]], [2, 3]],
)  # fmt: skip
def test_a_board_is_the_same_however_it_is_written(board):
    assert Pack(board=board, pieces="I2").cells == tuple((0, y, x) for y in range(2) for x in range(3))


def test_a_blank_line_starts_a_layer():
    assert Pack(board="##\n##\n\n##\n##", pieces="I2").cells == Pack(board="2x2x2", pieces="I2").cells


@pytest.mark.parametrize(
    "pieces",
    ["F:2, L:0-1", "f, l:0-1, F", "F F L: 0-1", "F:2\r\nL:0-1\r\n", "F\n  .##\n  ##.\n  .#.\nL:0-1",
     ["F:2", "L:0-1"], ["F", [".##", "##.", ".#."], "L:0-1"], {"F": 2, "L": "0-1"}],
)  # fmt: skip
def test_pieces_are_the_same_however_they_are_written(pieces):
    assert copies(Pack(board="5x5", pieces=pieces)) == {"F": (2, 2), "L": (0, 1)}


@pytest.mark.parametrize(
    ("board", "pieces", "flips", "expected"),
    [
        ("4x4", "L4,J4", True, {"L4": (2, 2)}),
        ("4x4", "L4,J4", False, {"L4": (1, 1), "J4": (1, 1)}),
        ("2x2x4", "L4,J4", False, {"L4": (2, 2)}),
        ("2x2x4", "A4,B4", True, {"A4": (1, 1), "B4": (1, 1)}),
        ("4x4", "V3:1-2,.#/##:any,I2:0", True, {"V3": (1, None)}),
        ("4x4", "##//#.,V3", True, {"D1": (2, 2)}),
    ],
)
def test_pieces_that_can_lie_alike_are_copies(board, pieces, flips, expected):
    assert copies(Pack(board=board, pieces=pieces, flips=flips)) == expected


@pytest.mark.parametrize(
    ("name", "board", "pieces", "cells"),
    [("trominoes", "4x4", 2, 6), ("tetrominoes", "4x4", 5, 20), ("pentominoes", "4x4", 12, 60),
     ("one-sided-pentominoes", "4x4", 18, 90), ("soma", "3x3x3", 7, 27), ("tetracubes", "3x3x3", 8, 32)],
)  # fmt: skip
def test_a_set_holds_different_pieces(name, board, pieces, cells):
    stock = Pack(board=board, pieces=name, flips=False).stock
    assert (len(stock), sum(piece.size for piece in stock)) == (pieces, cells)


@pytest.mark.parametrize(
    ("board", "pieces", "message"),
    [
        ("6x10", "heptominoes", "draw each piece"),
        ("6x10", "1x2:30", "draw each piece"),
        ("6x10", "Q", "pieces: unknown piece 'Q'"),
        ("6x10", "pentominos", "did you mean 'pentominoes'"),
        ("6x10", "F:many", "pieces: the copies of 'F'"),
        ("6x10", "F:3-1", "backwards"),
        ("6x10", "F:0", "no piece"),
        ("6x10", "F," * 2000, "limit"),
        ("100000x100000", "I2", "board: .* limit"),
        ("9" * 5000 + "x2", "I2", "board: .* limit"),
        ("#" + "." * 999 + "#" + "/." * 999 + "/#", "I2", "board: .* limit"),
        ("0x3", "I2", "board: .* no cells"),
        ("six", "I2", "board: .* neither"),
        ("##/#o", "I2", "board: row 2 .* 'o'"),
        ("###\n# #\n###", "I2", "board: .*spaces"),
        (" #\n###", "I2", "board: .*spaces"),
        ("###\n #\n #", "I2", "board: .*spaces"),
        (["## ", " ##"], "I2", "board: .*spaces"),
        ("##. .##\n##. .##", "I2", "board: .*spaces"),
        ("4x4", ["I2", "###\n #\n #"], "pieces: .*spaces"),
        ("4x4", "##/#. ##/##", "pieces: .* comma"),
        (6, "I2", "board: .* int"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_keys_name_the_key_and_the_cause(board, pieces, message):
    with pytest.raises(PuzzleError, match=message):
        Pack(board=board, pieces=pieces)


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        ("F:12,L", {"F": (0, 12), "L": (0, 1)}),
        ("X,I2:any", {"X": (1, 1), "I2": (0, None)}),
        ("F:2-2", {"F": (2, 2)}),
    ],
)
def test_most_chooses_among_fixed_copies(pieces, expected):
    assert copies(Pack(board="8x8", pieces=pieces, most=True)) == expected


def test_a_one_sided_set_is_never_turned_over():
    puzzle = Pack(board="3x30", pieces="one-sided-pentominoes")
    assert (puzzle.flips, len(puzzle.stock)) == (False, 18)
    for keys in ({"flips": True}, {"pieces": "one-sided-pentominoes,L4"}):
        with pytest.raises(PuzzleError, match="needs flips=false"):
            Pack(**{"board": "3x30", "pieces": "one-sided-pentominoes", **keys})


@pytest.mark.parametrize("keys", [{"board": "3x5x6"}, {"board": "9x10", "lattice": "ball"}])
def test_a_one_sided_set_is_refused_where_pieces_turn_in_space(keys):
    with pytest.raises(PuzzleError, match="needs a flat board"):
        Pack(pieces="one-sided-pentominoes", **keys)


def test_two_drawings_without_a_comma_get_a_hint():
    assert "a comma starts a piece" in Pack(board="3x4", pieces="##\n#.\n\n###\n.#.", gaps=True).obstacle()


WORDS = st.lists(st.sampled_from([*"##../,:-x 123\n", "//", "F", "any", "soma", "２", "\x00"]), max_size=12)


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(st.one_of(WORDS.map("".join), st.just("3x3")), st.one_of(WORDS.map("".join), st.just("V3")))
def test_any_text_ends_in_an_error_or_a_puzzle_that_round_trips(board, pieces):
    try:
        puzzle = Pack(board=board, pieces=pieces)
    except PuzzleError:
        return
    assert Pack(**tomllib.loads(tomli_w.dumps(puzzle.to_keys()))) == puzzle
    assert pickle.loads(pickle.dumps(puzzle)).stock == puzzle.stock
    spelt_out = json.loads(puzzle.to_line())
    assert spelt_out.pop("family") == "pack"
    assert Pack(**spelt_out).cells == puzzle.cells


@pytest.mark.parametrize(
    ("keys", "text", "message"),
    [
        ({}, "(0,1,2,4)(3,5,6,8)", "there is no cell 8"),
        ({}, "(0,1,2,4)(3,4,5,6)", "cell 4 is covered twice"),
        ({}, "(0,1,2,3)(4,5,6,7)", r"\(0,1,2,3\) are not the shape"),
        ({}, "(0,1,2,4)", "1 of the piece L4, not 2"),
        ({"pieces": "L4:any"}, "(0,1,2,4)", "cell 3 is empty"),
        ({"flips": False}, "(0,4,5,6)(1,2,3,7)", "mirror image of L4"),
        ({}, "(0,1,2,4)(3,5,", "not brackets"),
    ],
)
def test_the_checker_names_the_broken_rule(keys, text, message):
    puzzle = Pack(**{"board": "2x4", "pieces": "L4:2"} | keys)
    with pytest.raises(BrokenRule, match=message):
        puzzle.check(puzzle.parse_solution(text))


def test_order_and_spaces_do_not_matter_in_a_solution():
    puzzle = Pack(board="2x4", pieces="L4:2")
    solution = puzzle.parse_solution(" (7, 6, 5, 3,) ( 0,1,2,4 ) ")
    puzzle.check(solution)
    assert puzzle.format_solution(solution) == "(0,1,2,4)(3,5,6,7)"
    assert puzzle.parse_solution("()") == ()
    assert [puzzle.parse_solution(line) for line in ("searching", "(3 left)", "0")] == [None] * 3


@pytest.mark.parametrize(
    ("board", "pieces", "words"),
    [
        ("8x8", "F:11", "cover 55 cells, but the board has 64; gaps=true"),
        ("8x8", "F:13", "cover 65 cells, but the board has only 64"),
        ("4x4", "V3:any", "the nearest below is 15; gaps=true"),
        ("2x5", "X,P", "X fits nowhere"),
        ("###.###", "I2:any", "holds cell 0 has an area of 3"),
        (".###/####/####/###.", "I2:any", "8 cells of one colour and 6"),
        ("4x5", "tetrominoes", "chessboard"),
        ("30x30", "T4:any", "chessboard"),
        ("30x30", "L4:any", "in alternate rows"),
        ("10x10", "I4:25", "25 cells of each, but the board has only 24 of one"),
        ("6x6x6", "####/####:27", "stripes of 4 colours"),
    ],
)
def test_obstacles_say_why(board, pieces, words):
    assert words in Pack(board=board, pieces=pieces).obstacle()


@pytest.mark.parametrize(
    ("board", "pieces", "flips", "size"),
    [("8x8", "F", True, 8), ("8x8", "F", False, 4), ("8x8", "F,F'", False, 8), ("8x8", "F,F':2", False, 4),
     ("3x3x3", "soma", True, 48), ("3x3x3", "A4", True, 24), ("3x4x5", "F", False, 8),
     ("1x5", "I2", True, 2)],
)  # fmt: skip
def test_symmetries_map_the_pieces_onto_themselves_too(board, pieces, flips, size):
    assert len(Pack(board=board, pieces=pieces, flips=flips).symmetries()) == size


@seed(1)
@settings(max_examples=300, deadline=None)
@given(st.integers(0, 2**32))
def test_a_board_that_was_built_from_the_pieces_has_no_obstacle(number):
    """`count` answers 0 on an obstacle's word alone, and colourings bite only on boards too big to search."""
    random = Random(number)
    is_flat = random.random() < 0.5
    room = (1 if is_flat else 4, 8, 8)
    board, pieces = set(), []
    for _ in range(random.randint(1, 2)):
        brick = list(
            product(range(1 if is_flat else 2), range(random.randint(1, 2)), range(random.randint(1, 5)))
        )
        shape = shape_of(random.sample(brick, random.choice([len(brick), random.randint(1, len(brick))])))
        ways, before = sorted(orientations(shape, on_flat_board=is_flat, flips=True)), len(board)
        for _ in range(100):
            corner = [random.randrange(side) for side in room]
            cells = {tuple(map(add, cell, corner)) for cell in random.choice(ways)}
            if board.isdisjoint(cells) and all(all(map(lt, cell, room)) for cell in cells):
                board |= cells
        if used := (len(board) - before) // len(shape):
            pieces.append(f"{drawing_of(shape)}:{random.choice([used, used, 'any'])}")
    puzzle = Pack(board=drawing_of(shape_of(board)), pieces=",".join(pieces), gaps=random.random() < 0.3)
    assert puzzle.obstacle() is None, puzzle.to_line()

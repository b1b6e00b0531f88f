import json
import pickle
import tomllib
from math import isqrt

import numpy as np
import pytest
import tomli_w
from helpers import random_case
from hypothesis import given, settings
from hypothesis import strategies as st

from puzzlelab import BrokenRule, PuzzleError, Sudoku
from puzzlelab.families import family_named

FAMILY = family_named("sudoku")

LINE = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
SOLVED = "812753649943682175675491283154237896369845721287169534521974368438526917796318452"
DIGITS = [int(symbol) for symbol in LINE.replace(".", "0")]
ROWS = [LINE[start : start + 9] for start in range(0, 81, 9)]


def ruled(row_form, rule, blank="."):
    rows = [row_form.format(*row.replace(".", blank)) for row in ROWS]
    return "\r\n".join([rule, *rows[:3], rule, *rows[3:6], rule, *rows[6:], rule])


@pytest.mark.parametrize(
    "grid",
    [
        *(LINE.replace(".", blank) for blank in "0_-*x"),
        "/".join(ROWS),
        "".join(chr(ord(symbol) + 0xFEE0) for symbol in LINE),
        ruled("|{}{}{}|{}{}{}|{}{}{}|", "*-----------*"),
        ruled("{} {} {} | {} {} {} | {} {} {}", "------+-------+------", blank="0"),
        ruled("{}{}{}|{}{}{}|{}{}{}", "-----------", blank="-"),
        ruled("│{} {} {}│{} {} {}│{} {} {}│", "├─────┼─────┼─────┤"),
        ruled("| {}{}{} | {}{}{} | {}{}{} |", ".-----.-----.-----."),
        "\n".join(",".join(symbol.strip(".") for symbol in row) for row in ROWS),
        str(np.reshape(DIGITS, (9, 9)).tolist()),
        DIGITS,
        [digit or None for digit in DIGITS],
        ROWS,
        list(LINE),
        np.reshape(DIGITS, (9, 9)),
    ],
)
def test_a_grid_reads_the_same_however_it_is_written(grid):
    puzzle = Sudoku(grid)
    assert puzzle.to_line() == LINE
    assert puzzle.is_classic


def test_large_digits_are_letters_in_either_case_or_numbers():
    numbers = [16, 0, 10, 1] + [0] * 252
    forms = [
        "G.A1" + "." * 252,
        "g.a1" + "." * 252,
        " ".join(map(str, numbers)),
        ",".join(f"{n:02}" for n in numbers),
    ]
    assert {Sudoku(form).grid for form in forms} == {tuple(numbers)}


def test_pairs_of_symbols_are_rows_of_boxes_and_not_numbers():
    assert Sudoku("12 34\n34 12\n\n21 43\n43 ..").to_line() == "12343412214343.."


@pytest.mark.parametrize(
    ("keys", "size", "box"),
    [
        ({"size": "16"}, 16, (4, 4)),
        ({"size": 12}, 12, (3, 4)),
        ({"box": "3x2"}, 6, (3, 2)),
        ({"regions": "aabb/aabb/ccdd/ccdd"}, 4, None),
        ({"regions": [[row] * 5 for row in range(5)]}, 5, None),
        ({"regions": " ".join(str(cell // 12 + 1) for cell in range(144))}, 12, None),
        ({"regions": "\n".join(label * 16 for label in "abcdefghijklmnop")}, 16, None),
        ({"cages": '[{sum = 9, cells = "r1c1 r1c2"}]'}, 9, (3, 3)),
        ({"cages": '[{"sum": 9, "cells": ["R1C1", "r1c2"]}]', "size": 6}, 6, (2, 3)),
    ],
)
def test_other_keys_can_fix_the_size(keys, size, box):
    puzzle = Sudoku(**keys)
    assert (puzzle.size, puzzle.box, puzzle.clues, puzzle.is_classic) == (size, box, {}, False)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "'grid' is missing"),
        ({"grid": LINE[:80]}, "grid: it has 80 cells"),
        ({"grid": "Z" + LINE[1:]}, "'Z' is not a digit"),
        ({"grid": "A" + LINE[1:]}, r"r1c1 holds A \(10\)"),
        ({"grid": "0F" + "." * 254}, "write G or . for each 0"),
        ({"grid": [[1, 2, 3, 4]] * 3 + [[1, 2]]}, "row 4 has 2 cells"),
        ({"grid": "." * 10**6}, "over the limit"),
        ({"grid": "." * 49}, "has no boxes"),
        ({"grid": LINE, "box": "2x3"}, "box: it is for a 6x6 grid"),
        ({"size": 26}, "size: .* 4 to 25"),
        ({"box": "3"}, "box: should be rows x columns"),
        ({"regions": "aaab/aabb/ccdd/ccdd"}, "'a' has 5 cells, not 4"),
        ({"size": 4, "diagonals": "maybe"}, "diagonals"),
        ({"size": 4, "diagonal": True}, "did you mean 'diagonals'"),
        ({"size": 4, "cages": [{"sum": 3, "cells": "r1c1 r5c1"}]}, "cage 1: r5c1 is outside the 4x4"),
        ({"size": 4, "cages": [{"sum": 3, "cell": "r1c1"}]}, "did you mean 'cells'"),
        ({"size": 4, "cages": [(3, "r1c1 r1c2"), (4, "r1c2")]}, "r1c2 is in cage 2 and in cage 1"),
        ({"size": 4, "cages": "[" * 50_000}, "cages: should be a list"),
    ],
)
def test_bad_keys_name_the_key_and_the_cause(keys, message):
    with pytest.raises(PuzzleError, match=message):
        Sudoku(**keys)


TEXTS = st.text('0123456789.-,; |\n+xArc[]{}="１') | st.text()
VALUES = st.recursive(
    TEXTS | st.integers() | st.floats() | st.booleans() | st.none(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["sum", "cells"]), inner),
    max_leaves=8,
)


@settings(max_examples=200)
@given(st.sampled_from(list(Sudoku.model_fields)), VALUES)
def test_any_value_gives_a_puzzle_or_a_clear_error(key, value):
    try:
        puzzle = Sudoku(**{"size": 4, key: value})
    except PuzzleError as error:
        assert key in str(error) or "boxes" in str(error)
    else:
        assert puzzle.size == isqrt(len(puzzle.grid))


@given(st.integers())
def test_keys_survive_json_toml_and_pickle(seed):
    puzzle = random_case("sudoku", seed, among=2)
    keys = puzzle.to_keys()
    assert Sudoku(**json.loads(json.dumps(keys))) == puzzle
    assert Sudoku(**tomllib.loads(tomli_w.dumps(keys))) == puzzle
    assert pickle.loads(pickle.dumps(puzzle)) == puzzle


def test_the_line_for_a_solver_is_json_only_where_the_grid_would_lose_rules():
    assert Sudoku(size=4, diagonals=True).to_line() == "." * 16
    assert json.loads(Sudoku(size=4, cages=[(3, "r1c1r1c2")]).to_line()) == {
        "family": "sudoku",
        "grid": "." * 16,
        "cages": [{"sum": 3, "cells": "r1c1 r1c2"}],
    }


@pytest.mark.parametrize(
    ("keys", "text", "message"),
    [
        ({}, "123434122143432", "15 cells, not 16"),
        ({}, "123434122143432.", "r4c4 is blank"),
        ({}, "1234341221434325", "r4c4 holds 5"),
        ({"grid": "2" + "." * 15}, "1234341221434321", "r1c1 holds 1, but its clue is 2"),
        ({}, "1234341221434312", "1 repeats in column 3, at r2c3 and r4c3"),
        ({}, "1234234134124123", "2 repeats in box 1"),
        ({"diagonals": True}, "1234341221434321", "repeats in the falling diagonal"),
        ({"regions": "aaab/cbab/ccdb/cddd"}, "1234341221434321", "repeats in the region at"),
        ({"cages": [(4, "r1c1 r1c2")]}, "1234341221434321", "the cage of 4 at r1c1 adds up to 3"),
        ({"cages": [(2, "r1c1 r2c3")]}, "1234341221434321", "1 repeats in the cage of 2"),
    ],
)
def test_the_checker_names_the_cell_and_the_rule(keys, text, message):
    puzzle = Sudoku(size=4, **keys)
    with pytest.raises(BrokenRule, match=message):
        puzzle.check(puzzle.parse_solution(text))


def test_answers_are_told_from_messages():
    puzzle = Sudoku(LINE)
    assert puzzle.format_solution(puzzle.parse_solution(" ".join(SOLVED))) == SOLVED
    for message in ["", "0", "no solution", "tried 123456 placements", "." * 81, "-" * 81, f"solving {LINE}"]:
        assert puzzle.parse_solution(message) is None
    with pytest.raises(BrokenRule, match="'#'"):
        puzzle.parse_solution("#" + SOLVED[1:])


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"grid": "1....1.........."}, "the clues r1c1=1 and r2c2=1 clash in box 1"),
        ({"grid": ".12.3...4......."}, "the clues leave no digit for r1c1"),
        ({"grid": "23........1....1"}, "the clues r3c3=1 and r4c4=1 clash in box 4"),
        ({"grid": "2......1.1......"}, "the clues leave no place for 1 in row 1"),
        ({"cages": [(8, "r1c1 r1c2")]}, "2 different digits add up to between 3 and 7"),
        ({"cages": [(11, "r1c1 r1c2 r1c3 r1c4 r2c1")]}, "has 5 cells, but there are only 4 digits"),
        (
            {"grid": "2" + "." * 15, "cages": [(4, "r1c1 r1c2")]},
            "cannot make its sum with the clues in it (2)",
        ),
        ({"cages": [(4, "r1c1 r1c2"), (7, "r1c3 r1c4")]}, "the cages of row 1 add up to 11"),
    ],
)
def test_obstacles_say_why(keys, reason):
    assert reason in Sudoku(size=4, **keys).obstacle()


@pytest.mark.parametrize(
    ("keys", "order"),
    [({"size": 4}, 8), ({"size": 6}, 4), ({"grid": "1" + "." * 15}, 2), ({"grid": LINE}, 1),
     ({"size": 4, "cages": [(5, "r1c2 r1c3")]}, 2)],
)  # fmt: skip
def test_symmetries_respect_boxes_clues_and_cages(keys, order):
    assert len(Sudoku(**keys).symmetries()) == order


def test_a_word_is_a_grid_only_if_it_looks_like_one():
    for attempt in [LINE, LINE[:80], "Z" + LINE[1:], "." * 16, "G" * 256]:
        assert _is_attempted(attempt)
    for name in ["no-such-file.sdk", "20260101120000000000000000000000.txt", "sudoku-inkal", "peg-triangle"]:
        assert FAMILY.inline(name, {}) is None


def _is_attempted(text):
    try:
        return FAMILY.inline(text, {}) is not None
    except PuzzleError as error:
        return str(error).startswith("grid: ")

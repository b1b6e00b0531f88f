"""Long files: blocks, line numbers, bad lines, memory and limits."""

import io
import json
import subprocess
import sys
from itertools import chain, islice

import pytest
from helpers import cli
from hypothesis import given, settings
from hypothesis import strategies as st
from sudoku_files import (
    INKALA,
    SOLVED,
    grids_in,
    joined,
    made,
    numbers_of,
    reading,
    rows_of,
    source_of,
    unread_in,
)

from puzzlelab.core.entries import Block, one_by_one
from puzzlelab.errors import PuzzleError
from puzzlelab.families.sudoku.files.puzzles import read
from puzzlelab.families.sudoku.notation import grid_text
from puzzlelab.families.sudoku.rules import Sudoku
from puzzlelab.io.source import Source


@pytest.mark.parametrize(
    "line", ["{}\n", "{}\r\n", "a1 {}  7.2\n", '"{}",' + SOLVED + "\n", "{}:1:" + SOLVED + "\n"]
)
def test_plain_and_annotated_lines_come_as_whole_blocks(line):
    blocks = list(read(source_of("# a comment\n#\n" + line.format(INKALA) * 4000), {}))
    assert all(isinstance(block.line_numbers, range) for block in blocks)
    assert [number for block in blocks for number in block.line_numbers] == list(range(3, 4003))
    assert b"".join(block.rows for block in blocks) == f"{INKALA}\n".encode() * 4000


def test_keys_make_single_entries():
    assert not any(
        isinstance(item, Block) for item in read(source_of(f"{INKALA}\n" * 3), {"diagonals": "true"})
    )


@pytest.mark.parametrize(
    "bad", [INKALA[:80], INKALA + "1", INKALA[:20], "z" * 81, "not a puzzle", "12345", "1,2,3"]
)
@pytest.mark.parametrize("number", [2, 1599, 1600])
def test_a_bad_line_is_reported_and_the_rest_go_on(bad, number):
    items = list(read(source_of(f"{INKALA}\n" * (number - 1) + f"{bad}\n{INKALA}\n"), {}))
    (error,) = (item for item in items if not isinstance(item, Block))
    assert (error.place, type(error.content)) == (f"f:{number}", PuzzleError)
    assert sum(len(item) for item in items if isinstance(item, Block)) == number
    assert list(items[-1].places()) == [f"f:{number + 1}"]


@pytest.mark.parametrize(
    "bad",
    [
        "123",
        "0",
        "53.",
        "???",
        "foo123",
        "not a puzzle",
        "[1,2]",
        "abc,def",
        "a1,,easy",
        "easy,53..7",
        "foo,bar,baz,qux",
    ],
)
@pytest.mark.parametrize("index", [0, 1, 3])
def test_a_short_bad_line_is_reported_anywhere(bad, index):
    lines = [INKALA] * 3
    lines.insert(index, bad)
    grids = grids_in("\n".join(lines))
    assert grids.pop(index).startswith(f"f:{index + 1}: {bad!r} is not a puzzle")
    assert grids == [INKALA] * 3


@pytest.mark.parametrize("bad", ["foo,bar,baz,qux", "2,,easy,1,2", "puzzle missing", ",".join(INKALA[:80])])
def test_a_bad_row_of_fields_is_reported_but_a_second_header_is_not(bad):
    first, fault, last = grids_in(f"{INKALA}\n{bad}\nid,puzzle,level,note\n{INKALA}\n")
    assert first == last == INKALA and fault.startswith("f:2: ")


@pytest.mark.parametrize("bad", ["a1,,easy", "1,53..7,easy", "1,,", "abc,def,ghi", "初級,,3"])
def test_the_first_row_below_a_header_is_no_header(bad):
    result = reading(f"exported,2024-01-05\n番号,問題,難易度\n{bad}\n2,{INKALA},hard\n")
    fault, good = result.grids
    assert (fault.startswith("f:3: "), good, result.notes) == (True, INKALA, [])


@pytest.mark.parametrize("blank", ["", 0])
@pytest.mark.parametrize("header", [[], ["", *range(81)], ["id", *(f"c{n}" for n in range(81))]])
def test_the_number_before_a_row_of_cells_is_no_clue(header, blank):
    grids = [INKALA, made(9), INKALA]
    rows = [[number, *chain(*numbers_of(grid, blank))] for number, grid in enumerate(grids, 1)]
    result = reading(joined([header, *rows], ","))
    assert (result.grids, result.notes) == (grids, [])


@pytest.mark.parametrize("count", [1, 2])
def test_a_first_field_that_may_be_a_number_or_a_clue_is_not_guessed(count):
    rows = [[number + 1, *chain(*numbers_of(INKALA, ""))] for number in range(count)]
    outcomes = grids_in(joined(rows, ","))
    assert ["clue or the row's number" in outcome for outcome in outcomes] == [True] * count


def test_a_grid_in_letters_alone_is_told_which_symbols_to_use():
    (outcome,) = grids_in(INKALA.translate(str.maketrans("123456789", "ABCDEFGHI")))
    assert "write its letters as the digits 123456789" in outcome


def test_first_clues_that_count_up_are_no_numbers():
    grids = [f"{digit}{INKALA[1:]}" for digit in "123"]
    assert grids_in(joined(grids, ",", ",\n")) == grids
    assert grids_in(joined(grids, ",").replace(".", "")) == grids


def test_a_bad_key_is_refused_once():
    with pytest.raises(PuzzleError, match="diagonals"):
        reading(f"{INKALA}\n" * 2, diagonals="maybe")


@pytest.mark.parametrize("bad", ["123", None, 5])
def test_a_bad_item_in_a_json_list_is_reported(bad):
    assert "is not a puzzle" in grids_in(json.dumps([INKALA, bad, INKALA]))[-1]
    assert grids_in(json.dumps([[bad, INKALA, SOLVED]]))[0] == INKALA


def test_json_never_drops_a_missing_puzzle_or_a_mistyped_rule():
    assert "is not a puzzle" in grids_in(json.dumps({"puzzle": None, "solution": SOLVED}))[0]
    assert "did you mean 'diagonals'" in grids_in(json.dumps({"grid": INKALA, "diagonal": True}))[0]


@pytest.mark.parametrize("opening", ["id,grid", "my hard sudokus", "初級", "From Ann", "2"])
def test_a_list_may_have_a_title_or_its_length_above_it(opening):
    assert grids_in(f"{opening}\n{INKALA}\n{INKALA}\n") == [INKALA] * 2


def test_a_header_may_be_in_any_words():
    assert grids_in(f"nr;rätsel\n1;{INKALA}\n2;{INKALA}\n") == [INKALA] * 2


@pytest.mark.parametrize("damaged", [INKALA[:60], INKALA[:30], "123", ""])
def test_a_solution_never_stands_in_for_its_damaged_puzzle(damaged):
    good, bad, full = reading(f"{INKALA},{SOLVED}\n{damaged},{SOLVED}\n{SOLVED},{SOLVED}\n").entries
    assert (bad.place, type(bad.content)) == ("f:2", PuzzleError)
    assert [grid_text(entry.puzzle.grid) for entry in (good, full)] == [INKALA, SOLVED]


def test_a_line_cut_to_the_length_of_a_smaller_grid_is_pointed_out():
    assert unread_in(f"{INKALA}\n{'1..2..' * 6}\n") == ["", "it may be a 9x9 grid cut short"]


def test_titles_between_lines_are_not_faults():
    result = reading(f"Easy\n{INKALA}\n{INKALA}\n\nHard ones:\n{INKALA}\nPuzzle 4\n{INKALA}\n")
    assert (result.grids, result.notes) == ([INKALA] * 4, [])
    result = reading(f"The first\n{INKALA}\nPlatinum Blonde\n{INKALA}\n")
    assert (result.grids, result.notes) == ([INKALA] * 2, [])


class Endless(io.RawIOBase):
    def __init__(self, opening, text):
        self.pending, self.text, self.given = opening.encode(), text.encode(), 0

    def read(self, size):
        self.pending += self.text * (size // len(self.text) + 1 if len(self.pending) < size else 0)
        chunk, self.pending = self.pending[:size], self.pending[size:]
        self.given += size
        return chunk


@pytest.mark.parametrize(
    ("opening", "text"),
    [
        ("", f"{INKALA}\n"),
        ("", joined(rows_of(INKALA))),
        ("", joined(rows_of(INKALA)) + "\n"),
        ("", joined(numbers_of(INKALA, ""), ",")),
        ("", joined(numbers_of(INKALA, ""), ",") + ",,,,,,,,\n"),
        ("", json.dumps({"puzzle": INKALA}) + "\n"),
        ("[", json.dumps(numbers_of(INKALA)) + ",\n"),
        ("<opensudoku>\n", f'<game data="{INKALA}"/>\n'),
    ],
    ids=range(8),
)
def test_every_text_format_streams(opening, text, monkeypatch):
    monkeypatch.setattr("puzzlelab.families.sudoku.files.puzzles.BLOCK_PUZZLES", 500)
    stream = Endless(opening, text)
    block = next(read(Source("f", stream), {}))
    assert set(block.rows.split()) == {INKALA.encode()}
    assert stream.given < 17 << 20


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1" * (5 << 20), "f:1: the line is over the limit of 4 MB"),
        ("[" * 100_000, "nested over 50 deep"),
        ("[" + "1,\n" * 10_000, "is no grid"),
        ("<a>" * 1000, "nested over 50 deep"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        ('{"box": ' + "[" * 100_000, "nested too deeply"),
        (bytes(range(256)) * 9, "neither text nor"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "save it as .xlsx"),
    ],
    ids=range(8),
)
def test_limits(content, message):
    with pytest.raises(PuzzleError, match=message):
        reading(content)


def test_a_long_line_is_one_bad_line():
    assert grids_in("1 " * 60_000 + f"\n{INKALA}") == [
        "f:1: the line is over the limit of 100,000 characters",
        INKALA,
    ]


SAMPLES = [
    f"{INKALA}\n{made(4)} easy\n",
    "Grid 1\n" + joined(rows_of(INKALA), " "),
    joined(numbers_of(INKALA, ""), ",") * 2,
    joined(numbers_of(made(6), ""), "\t"),
    json.dumps({"puzzle": numbers_of(made(4))}),
    json.dumps({"grid": made(4), "box": "2x2", "cages": [{"sum": 3, "cells": "r1c1 r1c2"}]}),
    f'<a><game data="{INKALA}"/><r><c>1</c><c/><c/><c/></r></a>',
    "2x2::k:" + "2560:" * 4 + "0:" * 12,
]
PIECES = st.sampled_from([*'0123456789.,;|-+ \t\n\r"[]{}<>#:=AGx\0８²', "\n\n", ",,,,", "1,2,3,4", "Total"])


def ends_well(content):
    try:
        entries = reading(content).entries
    except PuzzleError as error:
        return str(error).startswith("f:")
    return all(
        isinstance(entry.content, Sudoku | PuzzleError) and entry.place.startswith("f:") for entry in entries
    )


@settings(max_examples=200)
@given(st.binary(max_size=200) | st.text() | st.lists(PIECES, max_size=200).map("".join))
def test_any_input_ends_in_puzzles_or_errors(content):
    assert ends_well(content)


@settings(max_examples=300)
@given(
    st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 200), st.integers(0, 20), PIECES), max_size=5)
)
def test_any_damage_ends_in_puzzles_or_errors(text, edits):
    for start, length, piece in edits:
        text = text[:start] + piece + text[start + length :]
    assert ends_well(text)


@settings(max_examples=100)
@given(
    st.lists(st.text("123456789.", min_size=79, max_size=82), min_size=1, max_size=6), st.sampled_from(".0")
)
def test_each_line_gives_one_entry(lines, blank):
    lines = [line.replace(".", blank) for line in lines]
    entries = list(islice(one_by_one(read(source_of("\n".join(lines)), {})), 9))
    assert [entry.place for entry in entries] == [f"f:{number}" for number in range(1, len(lines) + 1)]
    for line, entry in zip(lines, entries, strict=True):
        if len(line) == 81:
            assert grid_text(entry.puzzle.grid) == line.replace("0", ".")
        else:
            assert f"it has {len(line)} cells" in str(entry.content)


def test_text_needs_no_heavy_library(tmp_path):
    (tmp_path / "p.csv").write_text(joined(numbers_of(INKALA, ""), ","))
    script = (
        "import sys; from puzzlelab.verbs.loading import open_input; open_input('p.csv', {}).single.puzzle;"
        "print({'numpy', 'numba', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "set()\n"


def test_the_command_answers_around_a_bad_line():
    ran = cli("solve", "-", stdin=f"{INKALA}\n{INKALA[:80]}\n{INKALA}\n")
    assert (ran.status, ran.out.splitlines()) == (2, [SOLVED, "not a puzzle", SOLVED])
    assert "standard input:2: it has 80 cells" in ran.err

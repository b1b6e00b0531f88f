"""Exact cover as a matrix of 0 and 1, in keys and in files."""

import gzip
import io
import json

import numpy as np
import openpyxl
import pytest
from helpers import cli

from puzzlelab import Cover, PuzzleError, count
from puzzlelab.verbs.loading import open_input

ROWS = [[1, 0, 0], [0, 1, 1], [1, 1, 0], [0, 0, 1], [0, 1, 0]]
PUZZLE = Cover("1 2 3", options="1; 2 3; 1 2; 3; 2")


def table(rows, between=","):
    return "".join(between.join(map(str, row)) + "\n" for row in rows)


def saved(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return saved(book.save)


@pytest.fixture
def path_of(tmp_path):
    def write(content):
        (tmp_path / "m").write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / "m")

    return write


@pytest.mark.parametrize(
    "matrix",
    [
        "100/011/110/001/010",
        "1 0 0;0 1 1;1 1 0;0 0 1;0 1 0",
        table(ROWS),
        str(ROWS),
        ROWS,
        np.array(ROWS, bool),
    ],
)
def test_the_key_matrix_gives_the_options(matrix):
    puzzle = Cover(matrix=matrix)
    assert (puzzle, puzzle.to_keys(), puzzle.to_line()) == (PUZZLE, PUZZLE.to_keys(), PUZZLE.to_line())
    assert "matrix" not in puzzle.to_line()
    assert count(puzzle, strategy="plain").count == 3


def test_columns_may_be_named_bounded_or_secondary():
    assert Cover("a 1:2|b | c", matrix="110/011") == Cover("a 1:2|b | c", options="a b; b c")
    assert Cover("a b", secondary="c", matrix="110/011") == Cover("a b | c", options="a b; b c")
    assert Cover(matrix="110/011", secondary="1") == Cover("2 3 | 1", options="1 2; 2 3")


FILES = {
    "csv": table(ROWS),
    "semicolons": table(ROWS, ";"),
    "spaces": "# a matrix\n" + table(ROWS, " "),
    "bare": table(ROWS, ""),
    "empty for 0": table(ROWS).replace("0", ""),
    "closing separators": table(ROWS).replace("\n", ",\n"),
    "size line": "5 3\n" + table(ROWS, " "),
    "numbered columns": "1,2,3\n" + table(ROWS),
    "named rows": table([[f"r{y}:", *row] for y, row in enumerate(ROWS)], " "),
    "json": json.dumps(ROWS),
    "json indented": json.dumps(ROWS, indent=1),
    "json booleans": json.dumps(np.array(ROWS, bool).tolist()),
    "json strings": json.dumps(table(ROWS, "").split()),
    "json object": json.dumps({"matrix": ROWS}),
    "printed": str(np.array(ROWS, float)),
    "pasted": "m = np." + repr(np.array(ROWS)),
    "savetxt": saved(lambda stream: np.savetxt(stream, ROWS)),
    "npy": saved(lambda stream: np.save(stream, np.asfortranarray(ROWS, "u1"))),
    "gzip": gzip.compress(table(ROWS).encode()),
    "workbook": workbook(ROWS),
}


@pytest.mark.parametrize("way", FILES)
def test_a_matrix_file_is_read_once_its_family_is_named(path_of, way):
    path = path_of(FILES[way])
    assert open_input("cover", {}, path).single.puzzle == PUZZLE
    with pytest.raises(PuzzleError, match="matrix of 0 and 1; put the word cover"):
        open_input(path, {})


@pytest.mark.parametrize(
    "text", [",a,b,c\n0,1,1,0\n1,0,0,1\n", "set,a,b,c\nP,1,1,0\nQ,0,0,1\n", "a b c\nP 1 1 0\nQ 0 0 1\n"]
)
def test_a_header_names_the_items(path_of, text):
    assert open_input("cover", {}, path_of(text)).single.puzzle == Cover("a b c", options="a b; c")


def test_where_0_is_written_as_nothing_an_empty_last_column_is_an_item(path_of):
    assert open_input("cover", {}, path_of("1,,\n,1,\n")).single.puzzle == Cover("1 2 3", options="1; 2")


def test_a_wide_matrix_may_have_a_line_for_each_value(path_of):
    rows = np.eye(6, 64, dtype=int).tolist()
    assert open_input("cover", {}, path_of(json.dumps(rows, indent=1))).single.puzzle == Cover(matrix=rows)


@pytest.mark.parametrize("text", ["0 1\n0\n1\n", "00 01 10\n00 01\n10\n", "0 1 2\n0 1\n2\n"])
def test_dlx_text_with_names_of_0_and_1_is_no_matrix(path_of, text):
    for puzzles in open_input(path_of(text), {}), open_input("cover", {}, path_of(text)):
        assert puzzles.single.puzzle.options == tuple(text.splitlines()[1:])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,0,2\n0,1,1\n", "m:1: column 3 holds '2'"),
        ("1,0,0\n0,x,1\n", "m:2: column 2 holds 'x'"),
        ("1,0,0\nx,1,1\n", "m:1: the row starts with no name, but the second row does"),
        ("#N/A,0,0\n0,1,1\n", "m:1: column 1 holds '#N/A'"),
        ("1,0,0\n0,1\n", "m:2: the row has 2 columns, but the matrix has 3"),
        ("4 3\n1 0 0\n0 1 1\n", "promises 4 rows, but 2 follow"),
        (json.dumps(ROWS)[:-9], "never closed"),
        (str(np.eye(50, dtype=int)), "left rows or columns out"),
        (saved(lambda stream: np.save(stream, np.array([[{}]]))), "not a two-dimensional array of numbers"),
        (FILES["npy"][:-4], "not a two-dimensional array of numbers"),
        (saved(lambda stream: np.save(stream, 2 * np.array(ROWS))), "row 1: column 1 holds 2"),
    ],
    ids=range(11),
)
def test_a_fault_is_named(path_of, content, message):
    with pytest.raises(PuzzleError, match=message):
        open_input("cover", {}, path_of(content))


def test_rows_given_as_options_are_refused_unless_they_are_declared_as_names():
    with pytest.raises(PuzzleError, match="use the key matrix"):
        Cover(options="100;011")
    assert Cover(items="100 011", options="100;011").options == ("100", "011")


@pytest.mark.parametrize(
    "text",
    ["A = [[1,0],[0,1]]\nsecondary = [0,1]", "[[[1,0],[0,1]],[[1,1],[0,1]]]", "[[1,0],[0,1],1,1]",
     "np.array([[1,0],[1,1]]).T"],
)  # fmt: skip
def test_nothing_beside_an_array_is_left_unread(path_of, text):
    with pytest.raises(PuzzleError, match="beside the rows"):
        open_input("cover", {}, path_of(text))


def test_a_row_of_zeros_is_refused():
    with pytest.raises(PuzzleError, match="row 2: this option has no primary item"):
        Cover(matrix="10/00/01")


def test_a_matrix_of_64_columns_is_no_list_of_sudokus(path_of):
    ran = cli("count", path_of(table([[1] * 32 + [0] * 32, [0] * 32 + [1] * 32])))
    assert (ran.status, ran.out, "cover" in ran.err) == (2, "", True)

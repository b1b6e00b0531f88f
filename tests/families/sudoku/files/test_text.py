"""The same puzzle, however a text file holds it."""

import json

import pytest
from sudoku_files import (
    INKALA,
    SOLVED,
    blanked,
    grids_in,
    joined,
    made,
    numbers_of,
    reading,
    rows_of,
    unread_in,
)

from puzzlelab.families.sudoku.keys import usual_box
from puzzlelab.families.sudoku.rules import Sudoku


def boxed(grid, bar=" | ", between=" ", rule=None, blank=".", edges=("", "")):
    rows = rows_of(grid, blank)
    high, wide = usual_box(len(rows))
    lines = []
    for y, row in enumerate(rows):
        if rule is not None and y % high == 0 and (y or edges[0]):
            lines.append(rule)
        boxes = (between.join(row[x : x + wide]) for x in range(0, len(row), wide))
        lines.append(edges[0] + bar.join(boxes) + edges[1])
    return "\n".join(lines + [rule] * bool(edges[0])) + "\n"


def wide(text):
    return "".join("　" if c == " " else c if c == "\n" else chr(ord(c) + 0xFEE0) for c in text)


def from_zero(grid):
    return grid.translate(str.maketrans("123456789ABCDEFG", "0123456789ABCDEF"))


def with_labels(rows, top, left):
    return [["", *top[: len(rows)]]] * bool(top) + [
        [label, *row] for label, row in zip(left, rows, strict=False)
    ]


def csv(grid, between=","):
    return joined(numbers_of(grid, ""), between)


LETTERS, NUMBERS = "ABCDEFGHIJKLMNOPQRSTUVWXY", range(1, 26)
ANY_SIZE = {
    "one line": lambda g: g,
    "lower case": lambda g: g.lower() + "\n",
    "zeros": lambda g: g.replace(".", "0") + "\n",
    "with a remark": lambda g: f"{g} # from the paper\n",
    "with a name and rating": lambda g: f'Monday,"{g}",7.2\n',
    "rows": lambda g: joined(rows_of(g)),
    "spaced rows": lambda g: joined(rows_of(g), " "),
    "double spaced": lambda g: joined(rows_of(g), end="\n\n"),
    "underscores": lambda g: joined(rows_of(g, "_"), " "),
    "crosses": lambda g: joined(rows_of(g, "x")),
    "stars": lambda g: joined(rows_of(g, "*")),
    "dashes": lambda g: joined(rows_of(g, "-"), " "),
    "numbers": lambda g: joined([[f"{n:2}" for n in row] for row in numbers_of(g)], " "),
    "floats": lambda g: joined([[f"{n:.18e}" for n in row] for row in numbers_of(g)], " "),
    "rules": lambda g: boxed(g, rule="------+-------+------"),
    "plain rules": lambda g: boxed(g, rule="-" * 21),
    "bands apart": lambda g: boxed(g, bar="  ", rule=""),
    "simple sudoku": lambda g: boxed(g, "|", "", "|---+---+---|", edges=(" |", "|")),
    "box drawing": lambda g: boxed(g, " ┃ ", " │ ", "┣━━━┿━━━╋━━━┫", "·", ("┃ ", " ┃")),
    "box drawing, empty cells": lambda g: boxed(g, " ┃ ", " │ ", "┣━━━┿━━━╋━━━┫", " ", ("┃ ", " ┃")),
    "markdown": lambda g: boxed(g, " | ", " | ", "|---|---|---|---|", " ", ("| ", " |")),
    "markdown, short rule": lambda g: boxed(g, " | ", " | ", "|-" * len(rows_of(g)) + "|", " ", ("| ", " |")),
    "full width": lambda g: "問題１\n" + wide(joined(rows_of(g), " ")),
    "full stops": lambda g: joined(rows_of(g, "。")),
    "squares": lambda g: joined(rows_of(g, "□")),
    "titled": lambda g: "Sudoku No. 12 (hard)\n2024-01-05\n=====\n\n" + joined(rows_of(g)) + "\nGood luck!\n",
    "dated": lambda g: "Sudoku 2024-01-05\nStand: 05.01.2024 12:30\n" + joined(rows_of(g)),
    "numbered": lambda g: "1.\n" + joined(rows_of(g)),
    "fenced": lambda g: "```text\n" + joined(rows_of(g)) + "```\n",
    "commas": csv,
    "semicolons": lambda g: csv(g, ";"),
    "tabs": lambda g: csv(g, "\t"),
    "bars": lambda g: csv(g, "|"),
    "padded": lambda g: csv(g, ", "),
    "quoted": lambda g: joined([[f'"{cell}"' for cell in row] for row in numbers_of(g, "")], ","),
    "decimal commas": lambda g: joined([[c and f"{c},0" for c in row] for row in numbers_of(g, "")], ";"),
    "trailing separator": lambda g: joined(numbers_of(g, ""), ",", ",\n"),
    "csv zeros": lambda g: joined(numbers_of(g), ","),
    "csv header": lambda g: ",".join(f"c{n}" for n in range(len(rows_of(g)))) + "\n" + csv(g),
    "csv title": lambda g: "sep=,\nMy puzzle,,,,\nLevel,3,,,\n,,,,\n" + csv(g) + ",,,,\n,,,,\n",
    "csv labels": lambda g: joined(with_labels(numbers_of(g, ""), NUMBERS, NUMBERS), ","),
    "pandas": lambda g: joined(with_labels(numbers_of(g), range(25), range(25)), ","),
    "json rows": lambda g: json.dumps(numbers_of(g)),
    "json indented": lambda g: json.dumps({"id": 7, "board": numbers_of(g, None), "size": [9, 9]}, indent=2),
    "json flat": lambda g: json.dumps([n for row in numbers_of(g) for n in row]),
    "json string": lambda g: json.dumps({"date": "2024-01-05", "puzzle": g}),
    "json row strings": lambda g: json.dumps(["".join(row) for row in rows_of(g)]),
    "json characters": lambda g: json.dumps(rows_of(g)),
    "python": lambda g: "grid = [\n" + "".join(f"    {row},  # a row\n" for row in numbers_of(g)) + "]\n",
    "c": lambda g: "int g[9][9] = " + str(numbers_of(g)).replace("[", "{").replace("]", "}") + ";\n",
    "numpy": lambda g: (
        "array([" + joined([["[", *(f"{n}." for n in r), "]"] for r in numbers_of(g)], " ") + "])"
    ),
    "xml attribute": lambda g: f'<?xml version="1.0"?>\n<opensudoku><game data="{g}"/></opensudoku>',
    "xml rows": lambda g: "<s>" + joined([["<row>", *row, "</row>"] for row in rows_of(g)]) + "</s>",
    "xml cells": lambda g: (
        "<table>"
        + joined([["<tr>", *(f"<td>{c}</td>" for c in row), "</tr>"] for row in numbers_of(g, "")])
        + "</table>"
    ),
}
CLASSIC_ONLY = {
    "rows on one line": lambda g: joined(rows_of(g), end=" "),
    "a space in the line": lambda g: f"{g[:40]} {g[40:]}\n",
    "after a uuid": lambda g: f"550e8400-e29b-41d4-a716-446655440000,{g}\n",
    "slashes": lambda g: joined(rows_of(g), end="/"),
    "81 fields": lambda g: ",".join(g.replace(".", "0")) + "\n",
    "81 fields, some empty": lambda g: ",".join(g).replace(".", "") + "\n",
    "81 named fields": lambda g: joined([[f"c{n}" for n in range(81)], g], ","),
    "81 numbered fields": lambda g: joined([range(81), g], ","),
    "angled title": lambda g: "<Puzzle 1>\n20240105\n" + joined(rows_of(g)) + "<End>\n",
    "three lines": lambda g: f"{g[:27]}\n{g[27:54]}\n{g[54:]}\n",
    "address": lambda g: f"https://example.org/play?bd={g.replace('.', '0')}&x=1\n",
    "triples": lambda g: boxed(g, ",", "", blank="0"),
    "dashes and rules": lambda g: boxed(g, "|", "", "-----------", "-"),
    "spaces for blanks": lambda g: joined(rows_of(g, " ")),
    "wide spaces for blanks": lambda g: wide(joined(rows_of(g, " "))),
    "drawn, with spaces": lambda g: boxed(g, rule="+-------+-------+-------+", blank=" ", edges=("| ", " |")),
    "hodoku": lambda g: boxed(g, rule=":-------+-------+-------:", edges=("| ", " |")),
    "labels": lambda g: joined(with_labels(rows_of(g), NUMBERS, LETTERS), " "),
    "column labels": lambda g: "1 2 3 4 5 6 7 8 9\n" + joined(rows_of(g), " "),
    "row labels": lambda g: joined(with_labels(rows_of(g), "", NUMBERS), " "),
    "named rows": lambda g: joined([[f"Row {n}: ", *row] for n, row in enumerate(rows_of(g), 1)]),
    "short named rows": lambda g: joined([[f"r{n}", *row] for n, row in enumerate(rows_of(g), 1)], " "),
    "csv letters": lambda g: ",".join(LETTERS[:9]) + "\n" + csv(g),
    "one wide digit": lambda g: joined(numbers_of(g), ",").replace("7", "７", 1),
    "solution as a number": lambda g: f"{g},{SOLVED}.0,8.1E+80\n",
    "csv numbers": lambda g: "1,2,3,4,5,6,7,8,9\n" + csv(g),
    "csv offset": lambda g: ",,,,,,,,,,\n" * 2 + joined([["", "", *row] for row in numbers_of(g, "")], ","),
    "csv numbered": lambda g: "7,,,,,,,,\n" + csv(g),
    "csv totals": lambda g: csv(g) + "Total,21,9,6,13,12,13,10,8\n",
    "csv notes": lambda g: joined([[*row, "", "a note"] for row in numbers_of(g, "")], ","),
    "csv with an empty line": lambda g: csv(g).replace("\n", "\n\n", 3),
    "stripped tabs": lambda g: "".join(line.rstrip("\t") + "\n" for line in csv(g, "\t").splitlines()),
    "sdk": lambda g: (
        "[Properties]\nAuthor=Ann\n[Puzzle]\n" + joined(rows_of(g)) + "[State]\n" + joined(rows_of(INKALA))
    ),
    "solution after": lambda g: f"{g},{SOLVED}\n",
    "solution before": lambda g: f"solution;puzzle\n{SOLVED};{g}\n",
    "solution below": lambda g: "Puzzle\n" + joined(rows_of(g)) + "Solution:\n" + joined(rows_of(SOLVED)),
    "solution beside": lambda g: joined(
        [[*a, "   ", *b] for a, b in zip(rows_of(g), rows_of(SOLVED), strict=True)]
    ),
    "csv solution beside": lambda g: joined(
        [[*a, "", *b] for a, b in zip(numbers_of(g, ""), numbers_of(SOLVED), strict=True)], ","
    ),
    "json solution": lambda g: json.dumps({"answer": numbers_of(SOLVED), "value": numbers_of(g)}),
}
WITH_MARGINS = {
    "trailing separator",
    "csv title",
    "csv offset",
    "csv numbered",
    "csv totals",
    "csv notes",
    "stripped tabs",
    "csv solution beside",
}
"""In these, a blank outer row or column looks like the space around the grid."""
JIGSAW = "122222333111122333111122333" + "444555666" * 3 + "777888999" * 3
EDGES = [blanked([0]), blanked([8]), blanked([4]), blanked(columns=[0]), blanked([0, 8], [8])]


@pytest.mark.parametrize("way", ANY_SIZE)
def test_every_size_reads_back(way):
    for grid in (made(size) for size in (4, 6, 9, 12, 16, 25)):
        assert grids_in(ANY_SIZE[way](grid)) == [grid]


@pytest.mark.parametrize("way", ANY_SIZE | CLASSIC_ONLY)
def test_blank_rows_and_columns_read_back(way):
    write = (ANY_SIZE | CLASSIC_ONLY)[way]
    assert (grids_in(write(INKALA)), unread_in(write(INKALA))) == ([INKALA], [""])
    for grid in EDGES:
        if way in WITH_MARGINS:
            assert grids_in(write(grid)) == [grid] or "nothing shows the edges" in grids_in(write(grid))[0]
        else:
            assert grids_in(write(grid)) == [grid]


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "euc_jp", "iso2022_jp"]
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_japanese_files(encoding, end):
    text = "ナンプレ　第１問\n" + wide(joined(rows_of(INKALA))).replace("．", "・")
    assert grids_in(text.replace("\n", end).encode(encoding)) == [INKALA]


@pytest.mark.parametrize("blank", "･ｰ")
def test_half_width_blanks_in_shift_jis(blank):
    assert grids_in(joined(rows_of(INKALA, blank)).encode("cp932")) == [INKALA]


@pytest.mark.parametrize(
    "title", ["", "\n", ",,,,,,,,\n", "Grid {}\n", "{}\n", "{},,,,,,,,\n", "問題{},,,,,,,,\n"]
)
@pytest.mark.parametrize("save", [csv, lambda g: joined(numbers_of(g), ","), lambda g: joined(rows_of(g))])
def test_several_grids(title, save):
    grids = [INKALA, *EDGES]
    assert grids_in("".join(title.format(n) + save(grid) for n, grid in enumerate(grids, 1))) == grids


@pytest.mark.parametrize("gap", ["", "\n", ",,,,,,,,\n", "Next,,,,,,,,\n"])
def test_a_long_run_of_rows_is_cut_between_grids(gap, monkeypatch):
    monkeypatch.setattr("puzzlelab.families.sudoku.files.tables.MOST_HELD_CELLS", 777)
    grids = [made(9, seed) if seed % 4 else EDGES[seed % 5] for seed in range(40)]
    assert grids_in("".join(gap + csv(grid) for grid in grids)) == grids


def test_rows_padded_to_a_sheets_last_column():
    padded = joined(numbers_of(INKALA, ""), ",", "," * 16375 + "\n") + ("," * 16383 + "\n") * 3
    assert grids_in(padded * 4) == [INKALA] * 4


@pytest.mark.parametrize("size", [4, 6, 9])
@pytest.mark.parametrize("between", ["", " "])
def test_a_page_of_four_grids_is_not_one_large_grid(size, between):
    grids = [made(size, seed) for seed in range(4)]
    bands = [zip(rows_of(left), rows_of(right), strict=True) for left, right in (grids[:2], grids[2:])]
    text = "\n".join(joined([[*left, "   ", *right] for left, right in band], between) for band in bands)
    assert grids_in(text) == grids


def test_sizes_may_be_mixed():
    grids = [made(size) for size in (4, 9, 16, 6)]
    assert grids_in("\n".join(grids)) == grids
    assert grids_in("\n".join(joined(rows_of(grid)) for grid in grids)) == grids
    assert grids_in("\n".join(map(csv, grids))) == grids


def test_a_first_row_that_counts_is_no_label():
    grid = "123456789" + "." * 9 + "4.......1" + "." * 45 + "2.......3"
    assert grids_in(csv(grid)) == grids_in(joined(rows_of(grid)) * 2)[:1] == [grid]


def test_labels_above_a_grid_whose_last_row_is_blank():
    grid = "2" + "." * 70 + "1" + "." * 9
    assert grids_in("1,2,3,4,5,6,7,8,9\n" + csv(grid)) == [grid]


def test_a_missing_last_row_is_reported():
    result = reading(csv(blanked([8])).removesuffix(",,,,,,,,\n"))
    assert result.grids == [blanked([8])]
    assert "the file ends before the grid's last row" in result.entries[0].unread[0].cause


def test_a_sparse_grid_is_placed_by_its_separators():
    grid = "." * 30 + "12" + "." * 49
    result = reading(csv(grid))
    assert (result.grids, result.notes) == ([grid], [])
    assert grids_in("My puzzle,,,,,,,,\n" + csv(grid), at="A2", size=9) == [grid]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (INKALA[:80], "f:1: it has 80 cells, but a 9x9 grid has 81"),
        (INKALA.replace("3", "z", 1), "f:1: r2c3 holds 'z'"),
        (joined(rows_of(INKALA)[:8]), "f:1: it has 8 rows of 9 cells"),
        (joined(rows_of(INKALA)).replace("..36.", "..36"), "f:2: the row has 8 cells, but the others have 9"),
        (csv(INKALA).replace(",,3,6,", ",3,6,"), "f:2: the row has 8 cells, but the others have 9"),
        (csv(INKALA).replace("7", "n/a", 1), "f:3: r3c2 holds 'n/a'"),
        (csv(INKALA, ";").replace("7", "NaN", 1), "f:3: r3c2 holds 'NaN'"),
        (csv(INKALA).replace("8", "z", 1), "f:1: r1c1 holds 'z'"),
        (csv(INKALA).replace("7", "12", 1), "r3c2 holds '12'"),
        (csv(INKALA).replace("7", "7.5", 1), "f:3: r3c2 holds '7.5'"),
        (csv(INKALA).replace("8", "#N/A", 1), "f:1: r1c1 holds '#N/A'"),
        (csv(INKALA).replace("8", "#", 1).replace("#,", "#,2", 1), "f:1: r1c1 holds '#'"),
        (csv(INKALA, ", ").replace("7", "#", 1), "f:3: r3c2 holds '#'"),
        (csv(INKALA).replace("5", "about 5", 1), "f:4: r4c2 holds 'about 5'"),
        (joined(numbers_of(INKALA, "")[:6], ","), "write 0 in its blank corners"),
        ("8.00000000003600E+80\n", "store it as text"),
        (("." * 26 + "\n") * 26, "a square from 4x4 to 25x25"),
        ("00" + made(16).replace("G", ".")[2:], "0 may be a digit or a blank here: write G or . for each 0"),
        (from_zero(INKALA), "write 9 or . for each 0"),
        (json.dumps(numbers_of(from_zero(INKALA), -1)), "write 9 or . for each 0"),
        (("1" + "." * 15 + "\n") * 16, "size=4 or size=16"),
        ("8 1246 24569 2347 12357 1234 13569 4579 1345679\n" * 8, "a grid of candidates has 9"),
        (f"{INKALA} {JIGSAW[:-1]}8", "the region '8' has 10 cells"),
        (f"{INKALA} {JIGSAW[:-1]}", "regions: it has 80 labels"),
        (joined(rows_of(JIGSAW)), "f:1: these seem to be a jigsaw's regions"),
        (joined(rows_of(INKALA) + rows_of(JIGSAW[:-1] + "8")), "the region '8' has 10 cells"),
        ("[[1,2,3,4],[3,4,1", "never closed"),
        (json.dumps(numbers_of(INKALA)).replace("7", '"seven"', 1), "r3c2 holds 'seven'"),
        ('<opensudoku><game data="123"/></opensudoku>', "it has 3 cells"),
        (json.dumps([INKALA, "oops"]), "'oops' is not a puzzle"),
        (json.dumps([{"puzzle": INKALA}, {"puzzle": "123"}]), "'123' is not a puzzle"),
        (f"<a><puzzle>{INKALA}</puzzle><puzzle>oops</puzzle></a>", "'oops' is not a puzzle"),
        ("<a><b></a>", "not valid XML: mismatched tag"),
    ],
)
def test_a_fault_is_named(text, message):
    assert message in grids_in(text)[-1]


@pytest.mark.parametrize("way", ["one line", "rows", "rules", "commas", "json indented", "xml attribute"])
def test_a_grid_in_0_to_f_has_g_for_its_0(way):
    text = ANY_SIZE[way](made(16).replace("G", "0"))
    result = reading(text)
    assert result.grids == [made(16)]
    assert "0 is read as the digit 16, which is shown as G" in result.notes[0]


def test_zeros_that_mark_the_corners_are_blanks():
    grid = "." + INKALA[1:].replace("9", ".")
    assert grids_in(joined(rows_of("0" + grid[1:-1] + "0", ""), ",")) == [grid]


def test_a_bad_grid_does_not_spoil_the_next():
    text = joined(rows_of(INKALA)[:8]) + "\n" + joined(rows_of(INKALA))
    assert grids_in(text)[1:] == [INKALA]


def test_keys_apply_to_every_puzzle_and_settle_the_size():
    assert all(entry.puzzle.diagonals for entry in reading(f"{INKALA}\n{INKALA}\n", diagonals="true").entries)
    lines = ("1" + "." * 15 + "\n") * 16
    assert (len(grids_in(lines, size="4")), len(grids_in(lines, box="4x4"))) == (16, 1)


@pytest.mark.parametrize("labels", ["123456789", "012345678", "abcdefghi"])
def test_regions_beside_a_puzzle_are_kept(labels):
    (entry,) = reading(f"{INKALA} {''.join(label * 9 for label in labels)}\n").entries
    assert entry.puzzle.regions == tuple(cell // 9 for cell in range(81))


@pytest.mark.parametrize("line", ["{grid} {regions}", "{regions},{grid}", "7,{grid},{solution},{regions}"])
def test_regions_are_told_from_a_solution(line):
    (entry,) = reading(line.format(grid=INKALA, regions=JIGSAW, solution=SOLVED) + "\n").entries
    assert entry.puzzle == Sudoku(INKALA, regions=JIGSAW)


@pytest.mark.parametrize(("size", "width"), [(6, 2), (12, 3), (12, 6), (16, 8)])
@pytest.mark.parametrize(("bar", "between"), [("|", ""), (" | ", " "), ("  ", " ")])
def test_bars_show_the_shape_of_the_boxes(size, width, bar, between):
    rows = [[between.join(row[x : x + width]) for x in range(0, size, width)] for row in rows_of(made(size))]
    result = reading(joined(rows, bar))
    assert [entry.puzzle for entry in result.entries] == [Sudoku(made(size), box=(size // width, width))]
    assert result.notes == [f"f:1: its lines are taken as boxes of {size // width}x{width}"]


@pytest.mark.parametrize("around", ["{}", "```json\n{}\n```", "// from Ann\n{}"])
def test_json_keeps_a_variants_rules(around):
    keys = {"diagonals": True, "cages": [{"sum": 9.0, "cells": "r1c1 r1c2"}]}
    (entry,) = reading(around.format(json.dumps({"question": INKALA, **keys}))).entries
    assert (entry.puzzle.diagonals, entry.puzzle.cages) == (True, ((9, (0, 1)),))


def test_a_saved_opensudoku_game_gives_its_clues_alone():
    cells = "".join(f"{d}|1,2,|{int(clue == '.')}|" for clue, d in zip(INKALA, SOLVED, strict=True))
    assert grids_in(f'<opensudoku><game data="version: 1&#10;{cells}"/></opensudoku>') == [INKALA]


def test_a_killer_line():
    codes = [3 * 256, 3 * 256, 7 * 256 + 1, 7 * 256 + 1] + [0] * 12
    line = "2x2:d:k:" + "".join(f"{code}:" for code in codes)
    good, bad = reading(f"Killers\n{line}  easy\n{line[:-2]}\n").entries
    assert good.puzzle.diagonals
    assert good.puzzle.cages == ((3, (0, 1)), (7, (2, 3)))
    assert str(bad.content) == "it has 15 numbers, but a 4x4 killer has 16"

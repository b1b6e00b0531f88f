"""A rule that a file names or draws is read, or the puzzle is refused. An unclear grid is never guessed."""

import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pytest
from helpers import cli
from openpyxl.styles import Border, PatternFill, Side
from sudoku_files import INKALA, grids_in, joined, made, numbers_of, reading, rows_of, source_of, unread_in

import puzzlelab
from puzzlelab import PuzzleError, Sudoku
from puzzlelab.families.sudoku.files.puzzles import read
from puzzlelab.io.source import Source

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = joined(rows_of(INKALA), " ")
EMPTY = "." * 16
OPEN = "12.." + "." * 11 + "3"
UNIQUE, ITS_SOLUTION = "1234341221434...", "1234341221434321"
REGIONS = "aaabcabbccdbcddd"


@pytest.fixture
def load(tmp_path):
    def load_file(content, **options):
        (tmp_path / "p").write_bytes(content.encode() if isinstance(content, str) else content)
        return puzzlelab.load(tmp_path / "p", **options)

    return load_file


@pytest.mark.parametrize(
    ("title", "keys"),
    [
        ("Sudoku X", {"diagonals": True}),
        ("X-Sudoku 9x9", {"rules": "falling-diagonal; rising-diagonal"}),
        ("対角線ナンプレ", {"diagonals": True}),
        ("Hyper sudoku", {"rules": "windoku"}),
        ("# Sandwich Sudoku 3", {"rules": "sandwich 0 r1"}),
        ("Killer", {"cages": [(9, "r1c1 r1c2")]}),
        ("Little killer", {"rules": "little-killer 8 r1c1"}),
        ("Sudoku XV", {"rules": "x r1c1 r1c2"}),
        ("Sudoku with arrows", {"rules": "arrow r1c1 r1c2 r1c3"}),
        ("Non-consecutive", {"rules": "non-consecutive"}),
        ("Knight's move", {"rules": "anti-knight"}),
    ],
)
@pytest.mark.parametrize("page", ["{title}\n{rows}", "{rows}\n{title}\n", "{line} # {title}\n"])
def test_only_the_key_of_a_named_rule_lets_its_puzzle_through(load, page, title, keys):
    text = page.format(title=title, rows=ROWS, line=INKALA)
    for others in ({}, {"box": "3x3"}, {"rules": "disjoint"}):
        with pytest.raises(PuzzleError, match="give the key"):
            load(text, **others)
    assert load(text, **keys) == [Sudoku(INKALA, **keys)]
    assert load(text, ignore_unread=True) == [Sudoku(INKALA)]


@pytest.mark.parametrize(
    "title", ["Sudoku 9x9", "Sudoku X-wing practice", "Not even hard", "Hyperlink", "9x9"]
)
def test_an_ordinary_title_names_no_rule(load, title):
    assert load(f"{title}\n{ROWS}") == [Sudoku(INKALA)]


def test_a_name_is_for_every_puzzle_below_it_or_for_the_one_beside_it():
    line = f"{INKALA}\n"
    assert list(map(bool, unread_in(f"{line}# Sudoku X\n{line * 2}"))) == [False, True, True]
    assert list(map(bool, unread_in(f"{line}{INKALA} windoku\n{line}"))) == [False, True, False]
    assert all(unread_in(f"# Sudoku X\n{line * 2000}"))
    assert all(unread_in(json.dumps([{"puzzle": INKALA, "type": "diagonal"}] * 2, indent=1)))


@pytest.mark.parametrize(
    "text",
    [
        f"id,puzzle,diagonal\n1,{EMPTY},true\n",
        f"{EMPTY},easy,diagonal\n",
        f"Sudoku X,easy\n{EMPTY}\n",
        f"Vol.Diagonal\n{EMPTY}\n",
        f"# X\n{EMPTY}\n",
        f"# Sudoku X, made from {EMPTY}\n{EMPTY}\n",
        json.dumps({"puzzle": EMPTY, "hasDiagonals": True}),
        json.dumps({"puzzle": EMPTY, "box": "2x2", "level": "Sudoku X"}),
        "# Sudoku X\n" + json.dumps({"puzzle": EMPTY, "box": "2x2"}),
    ],
)
def test_a_name_is_found_in_any_field(load, text):
    with pytest.raises(PuzzleError, match="diagonals=true"):
        load(text)
    assert load(text, diagonals=True) == [Sudoku(EMPTY, diagonals=True)]


def test_a_json_field_of_constraints_is_not_passed_over(load):
    with pytest.raises(PuzzleError, match="written rules are not read"):
        load(json.dumps({"puzzle": EMPTY, "constraints": [{"cells": "r1c1 r1c2"}]}))
    assert load(json.dumps({"puzzle": EMPTY, "constraints": []})) == [Sudoku(EMPTY)]


def test_a_caption_is_for_the_grid_above_it_too():
    assert list(map(bool, unread_in(f"{ROWS}\n{ROWS}Sudoku X\n\n{ROWS}Easy\n"))) == [False, True, True]
    assert list(map(bool, unread_in(f"{ROWS}\nSudoku X\n\n{ROWS}\nSudoku X\n"))) == [True, True]


@pytest.mark.parametrize(
    "text",
    [
        f"{INKALA}\n" * 2000 + "# Sudoku X\n",
        f"{ROWS}\n" * 1000 + "Sudoku X\n",
        json.dumps({"puzzles": [INKALA] * 2000, "variant": "diagonal"}, indent=1),
    ],
    ids=["lines", "grids", "json"],
)
def test_the_footer_of_a_long_file_comes_before_any_answer(tmp_path, text):
    (tmp_path / "p.txt").write_text(text)
    for source in (Source.open(tmp_path / "p.txt"), source_of(text)):
        assert "diagonals=true" in next(read(source, {})).unread[0].cause


def test_a_footer_past_what_is_read_ahead_of_a_pipe_is_an_error(monkeypatch):
    monkeypatch.setattr("puzzlelab.families.sudoku.files.puzzles._CHUNKS_AHEAD", 1)
    with pytest.raises(PuzzleError, match="at its end"):
        reading(f"{INKALA}\n" * 2000 + "# Sudoku X\n")


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("1 < . . .\n. . . .\n. . . .\n. . . 2\n", "greater-than"),
        ("1 . .|.\n.|.|. .\n. .|.|.\n.|. . 2\n", "regions"),
    ],
)
def test_signs_between_the_cells_of_a_text_are_not_dropped(load, text, key):
    with pytest.raises(PuzzleError, match=key):
        load(text)


@pytest.mark.parametrize("labels", ["wxyz", "OPQR", "aAzZ", "@$&~"])
@pytest.mark.parametrize("between", ["", " ", ","])
def test_regions_may_have_any_labels(load, labels, between):
    regions = REGIONS.translate(str.maketrans("abcd", labels))
    text = f"{joined(rows_of(OPEN), between)}\n{joined(rows_of(regions), between)}"
    assert load(text) == [Sudoku(OPEN, regions=REGIONS)]


@pytest.mark.parametrize("title", ["", "Grid 1\n"])
def test_candidates_that_could_be_a_large_grids_digits_are_candidates_in_a_whole_square(load, title):
    (puzzle,) = load(f"{title}12 12 3 4\n3 4 12 12\n12 12 4 3\n4 3 12 12\n")
    cells = ["r1c1", "r1c2", "r2c3", "r2c4", "r3c1", "r3c2", "r4c3", "r4c4"]
    assert puzzle == Sudoku("..3434....4343..", rules=[f"candidates 1 2 {cell}" for cell in cells])


def test_a_hodoku_line_keeps_its_removed_candidates(load):
    line = f":0100:1:+{INKALA}:112 212 913::"
    wanted = Sudoku(INKALA, rules="candidates 3 4 5 6 7 8 9 r1c2; candidates 1 2 3 4 5 6 7 8 r1c3")
    assert load(line) == puzzlelab.load(line) == [wanted]


@pytest.mark.parametrize(
    "keys", [{"cages": [(9, "r1c1 r1c2")]}, {"rules": "thermo r1c1 r1c2"}, {"rules": "odd r1c2"}]
)
def test_a_grid_that_counts_from_0_takes_no_rule_on_values(load, keys):
    grid = made(16).replace("G", "0")
    for make in (Sudoku, load):
        with pytest.raises(PuzzleError, match="counts from 0"):
            make(grid, **keys)
    assert load(grid, rules="anti-king") == [Sudoku(made(16), rules="anti-king")]


def link(grid, **fields):
    cells = [[{"value": n, "given": True} if n else {} for n in row] for row in numbers_of(grid)]
    return json.dumps({"size": 4, "grid": cells, "ruleset": "Normal rules apply.", **fields})


def test_written_rules_pass_only_with_one_solution_that_is_the_stored_one(load):
    assert load(link(UNIQUE)) == load(link(UNIQUE, solution=list(map(int, ITS_SOLUTION)))) == [Sudoku(UNIQUE)]
    for text, cause in (
        (link(EMPTY), "several solutions"),
        (link("11" + "." * 14), "no solution"),
        (link(UNIQUE, metadata={"solution": ITS_SOLUTION[::-1][1:] + "1"}), "another solution"),
        (link(UNIQUE, sumline=[1]), "does not know"),
    ):
        with pytest.raises(PuzzleError, match=cause):
            load(text)
        assert load(text, ignore_unread=True)


def walls_of(regions, cell):
    """Left, right, top and bottom."""
    y, x = divmod(cell, 4)
    others = ((y, x - 1), (y, x + 1), (y - 1, x), (y + 1, x))
    return [not (0 <= b < 4 and 0 <= a < 4) or regions[4 * b + a] != regions[cell] for b, a in others]


def xlsx(grid, regions="aabbaabbccddccdd", shades=EMPTY, pens=("thin", "thick"), top=1):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for index, clue in enumerate(grid):
        if clue != "." or regions:
            cell = book.active.cell(top + index // 4, 1 + index % 4, None if clue == "." else int(clue))
        if regions:
            cell.border = Border(*(Side(pens[wall]) for wall in walls_of(regions, index)))
        if shades[index] != ".":
            cell.fill = PatternFill("solid", fgColor=f"CCCCC{shades[index]}")
    book.save(stream)
    return stream.getvalue()


def ods(grid, regions):
    names = {"office": "office", "table": "table", "style": "style", "fo": "xsl-fo-compatible"}
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{it}:1.0"' for n, it in names.items()
    )
    styles = rows = ""
    for cell, clue in enumerate(grid):
        sides = zip(("left", "right", "top", "bottom"), walls_of(regions, cell), strict=True)
        pens = " ".join(
            f'fo:border-{side}="{0.09 if wall else 0.02}cm solid #000000"' for side, wall in sides
        )
        styles += f'<style:style style:name="c{cell}" style:family="table-cell">'
        styles += f"<style:table-cell-properties {pens}/></style:style>"
        value = f' office:value-type="float" office:value="{clue}"' * (clue != ".")
        rows += (
            "<table:table-row>" * (cell % 4 == 0) + f'<table:table-cell table:style-name="c{cell}"{value}/>'
        )
        rows += "</table:table-row>" * (cell % 4 == 3)
    body = f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    parts = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>{body}</office:body>"
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml", f"<office:document-content {spaces}>{parts}</office:document-content>"
        )
    return stream.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        xlsx(OPEN, REGIONS),
        xlsx(OPEN, REGIONS, pens=(None, "thin")),
        xlsx(OPEN, REGIONS, pens=("hair", "thin")),
        xlsx(OPEN, "a" * 16, shades=REGIONS),
        ods(OPEN, REGIONS),
        Path(__file__).with_name("jigsaw.xls").read_bytes(),
    ],
    ids=["heavy", "thin", "hair", "colours", "ods", "xls"],
)
def test_a_drawn_jigsaw_is_read(load, content):
    assert load(content) == [Sudoku(OPEN, regions=REGIONS)]
    with pytest.raises(PuzzleError, match="drawn as a jigsaw"):
        load(content, box="2x2")


def test_a_jigsaw_with_a_wall_missing_is_refused(load):
    with pytest.raises(PuzzleError, match="neither boxes nor a jigsaw"):
        load(xlsx(UNIQUE, REGIONS.replace("b", "a")))


def test_shading_that_may_be_a_rule_is_not_dropped(load):
    crossed = xlsx(UNIQUE, shades="a..a.aa..aa.a..a")
    with pytest.raises(PuzzleError, match="diagonals=true"):
        load(crossed)
    assert load(crossed, diagonals=True) == [Sudoku(UNIQUE, diagonals=True)]
    with pytest.raises(PuzzleError, match="shading"):
        load(xlsx(OPEN, shades="......a.a......."))
    assert load(xlsx(UNIQUE, shades="......a.a.......")) == [Sudoku(UNIQUE)]


@pytest.mark.parametrize("shades", ["aa..aa....aa..aa", "aa.............a", "aaaa....aaaa....", "a" * 16])
def test_shaded_boxes_clues_and_stripes_are_decoration(load, shades):
    assert load(xlsx(OPEN, shades=shades)) == [Sudoku(OPEN)]


def test_a_grid_that_could_lie_in_two_places_is_placed_by_the_user(load):
    clues = "2..1.3....4."
    for content in (xlsx(clues, None, top=2), ",,,\n" + joined(numbers_of(clues + "....", ""), ",")):
        with pytest.raises(PuzzleError, match="--at A1 or --at A2"):
            load(content)
        assert load(content, at="A1") == [Sudoku("...." + clues)]
        assert load(content, at="a2") == [Sudoku(clues + "....")]


def test_a_blank_first_column_that_may_be_a_margin_is_not_guessed(load):
    text = ",4,,\n,,2,4\n,,,\n,,4,\n"
    with pytest.raises(PuzzleError, match="--at A1 or --at B1"):
        load(text)
    assert load(text, at="B1") == [Sudoku("4....24......4..")]


def test_at_picks_one_of_several_grids():
    text = joined(numbers_of(INKALA, ""), ",") + ",,,,,,,,\n" + joined(numbers_of(made(9), ""), ",")
    assert grids_in(text, at="A11") == [made(9)]


@pytest.mark.parametrize(("content", "at"), [(ROWS, "B"), (ROWS, "A99"), (INKALA, "A1")])
def test_an_at_that_names_no_grid_is_refused(load, content, at):
    with pytest.raises(PuzzleError, match=at):
        load(content, at=at)


def test_the_command_refuses_and_then_answers(tmp_path):
    (tmp_path / "x.txt").write_text(f"Sudoku X\n{EMPTY}\n")
    assert cli("count", tmp_path / "x.txt").status == 2
    assert cli("count", tmp_path / "x.txt", "--ignore-unread", "--json").json["count"] == 288


def test_a_lone_x_is_a_variant_only_under_such_a_heading(load):
    assert list(map(bool, unread_in(f"puzzle,variant\n{INKALA},classic\n{INKALA},X\n"))) == [False, True]
    assert load(f"puzzle,done\n{INKALA},X\n") == [Sudoku(INKALA)]


def test_crosses_among_dots_are_not_dropped_from_a_typed_grid():
    with pytest.raises(PuzzleError, match=r"both \. and x"):
        puzzlelab.count("12x.x..........3")
    assert puzzlelab.count("12xxxxxxxxxxxxx3").count == puzzlelab.count(OPEN).count

"""Puzzles as people write them, and the messages for what cannot be read."""

import re
from itertools import islice
from random import Random
from xml.etree import ElementTree

import pytest
from helpers import assert_every_method_agrees

import puzzlelab
from puzzlelab import BrokenRule, PuzzleError
from puzzlelab.cli.main import split_words
from puzzlelab.families import family_named
from puzzlelab.families.sudoku.samurai import Samurai
from puzzlelab.verbs.loading import open_input

pytestmark = pytest.mark.filterwarnings("ignore:these are assemblies")


@pytest.fixture
def load(tmp_path):
    def load(family, text, name="puzzle.txt", **keys):
        (path := tmp_path / name).write_text(text, encoding="utf-8")
        opened = open_input(family, keys, str(path)) if family else open_input(str(path), keys)
        return [entry.puzzle for entry in opened.entries()]

    return load


def count(puzzle):
    return puzzlelab.count(puzzle, engine="backtrack", strategy="plain").count


ROWS = "1,0,0\n0,1,1\n1,1,0\n0,0,1\n0,1,0\n"


@pytest.mark.parametrize(
    "above", ["3", "3,,", "Shift plan,,\n,,", "Shift plan\n3", "Week 2, late\n5 3", "My plan\n======="]
)
def test_a_matrix_below_a_title_or_its_width(above, load):
    assert load("cover", f"{above}\n{ROWS}") == load("cover", ROWS)


@pytest.mark.parametrize("above", ["4", "x,0,1", "one,0,1", "a,b", "011 note"])
def test_a_doubtful_line_above_a_matrix_is_refused(above, load):
    with pytest.raises(PuzzleError, match="txt:1: "):
        load("cover", f"{above}\n{ROWS}")


@pytest.mark.parametrize(
    "above", ["the last column is optional", "# 3 is secondary", "Column 3 at most once", "# 2 primary"]
)
def test_a_rule_above_a_matrix_needs_its_key(above, load):
    rows = "1,0,0\n0,1,1\n1,1,0\n"
    with pytest.raises(PuzzleError, match="that rule is not read"):
        load("cover", f"{above}\n{rows}")
    assert count(*load("cover", f"{above}\n{rows}", secondary="3")) == 2


NON = "width 2\nheight 2\nrows\n2\n1\ncolumns\n2\n1\n"
LINES = "<line><count>2</count></line><line><count>1</count></line>"
PBN = (
    '<!DOCTYPE pbn SYSTEM "pbn.dtd"><puzzleset><puzzle><copyright>&copy; me</copyright>'
    f'<clues type="rows">{LINES}</clues><clues type="columns">{LINES}</clues></puzzle></puzzleset>'
)


def test_nonograms_in_xml_in_bundles_and_with_an_unused_colour(load):
    (plain,) = load(None, NON, "a.non")
    assert load(None, PBN, "a.xml") == load(None, f"color a #ff0000\n{NON}", "a.non") == [plain]
    assert load(None, f"{NON}====\n{NON}====\n", "a.nonpack") == [plain, plain]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (PBN.replace("<count>", '<count color="red">', 1), "colours, 'black' and 'red'"),
        (PBN.replace(">1<", ">0<"), "unknown length"),
        (PBN.replace('SYSTEM "pbn.dtd"', '[<!ENTITY a "2">]'), "declares entities"),
        (PBN[:-3], "damaged at line 1"),
        (NON.replace("\n1\n", "\n1,1a\n"), "line 5: it has colours"),
        (NON.replace("\n1\n", "\n-1\n"), "line 5: '-1' is no clue"),
        (f"{NON}====\nwidth x\n", f"line {len(NON.splitlines()) + 2}: "),
        ("rows\ncolumns\n", "no section called rows"),
    ],
)
def test_a_nonogram_is_refused_by_name(text, says, load):
    with pytest.raises(PuzzleError, match=says):
        load("nonogram", text)


CANDIDATES = (
    ".-----------.\n| 1 2 | 3 4 |\n| 3 4 | 1 2 |\n:-----+-----:\n| 24 13 | 24 13 |\n| 24 1 | 24 1234 |\n"
)


def test_candidates_are_rules_and_the_users_rules_add_to_them(load):
    (puzzle,) = load(None, CANDIDATES)
    assert count(puzzle) == 2
    narrower = CANDIDATES.replace("| 24 13 | 24", "| 12 13 | 24")
    assert count(*load(None, narrower)) == 1
    assert count(*load(None, narrower, rules="candidates 3 4 r3c1")) == 0
    with pytest.raises(PuzzleError, match="r3c2 holds '15'"):
        load("sudoku", CANDIDATES.replace("13", "15", 1))


CASES = list(islice(family_named("samurai").cases(Random(1), {}, few_solutions=True), 12))
FIVE = next(case for case in CASES if len(case.grids) == 5)
DRAWN = FIVE.grid.replace("/", "\n") + "\n"


@pytest.mark.parametrize(
    "text",
    [
        DRAWN,
        DRAWN.replace("-", " "),
        DRAWN.replace("-", "."),
        DRAWN.replace("-", ""),
        DRAWN.replace(".", "0").replace("-", "."),
        "Samurai sudoku 12\n\n" + FIVE.draw_unsolved(),
        re.sub("[-.]", "", "\n".join(map(",".join, FIVE.grid.split("/")))),
    ],
    ids=["dashes", "spaces", "dots", "no gaps", "zeros", "spaced", "csv"],
)
def test_a_samurai_however_it_is_drawn(text, load):
    assert load(None, text) == load("sudoku", text) == load("samurai", text) == [FIVE]


@pytest.mark.parametrize(
    ("text", "says"),
    [("Killer samurai\n" + DRAWN, "'killer'"), (DRAWN.replace("-", " ")[1:], "row 1 has 17 cells")],
    ids=["variant", "slip"],
)
def test_a_samurai_with_a_slip_or_another_rule_is_refused(text, says, load):
    with pytest.raises(PuzzleError, match=says):
        load("sudoku", text)


def drawn(corners, gap):
    """A solved layout."""
    cells = {(top + y, left + x) for top, left in corners for y in range(9) for x in range(9)}
    height, width = (max(axis) + 1 for axis in zip(*cells, strict=True))
    return "".join(
        "".join(str((3 * y + y // 3 + x) % 9 + 1) if (y, x) in cells else gap for x in range(width)) + "\n"
        for y in range(height)
    )


def test_overlapping_grids_are_not_taken_for_one_large_sudoku(load):
    butterfly = drawn([(0, 0), (0, 3), (3, 0), (3, 3)], "")
    for text in (butterfly, drawn([(0, 0), (6, 6)], "."), DRAWN.replace("-", ".").replace("\n", "")):
        with pytest.raises(PuzzleError, match="put the word samurai before"):
            load(None, text)
    assert count(*load("samurai", butterfly)) == 1
    assert load(None, butterfly, size=12)[0].size == 12
    windmill = drawn([(0, 3), (3, 12), (6, 6), (9, 0), (12, 9)], "-")
    assert count(*load(None, windmill, corners="r1c4,r4c13,r7c7,r10c1,r13c10")) == 1


def test_two_layouts_in_one_file_are_not_one_puzzle(load):
    with pytest.raises(PuzzleError, match="no overlaps join the grids at r1c7 and r16c7"):
        load(None, "\n".join([drawn([(0, 6), (6, 0)], " ")] * 2))


def test_a_square_within_others_must_be_named():
    rows = ["---.........---"] * 3 + ["." * 15] * 9 + ["---.........---"] * 3
    with pytest.raises(PuzzleError, match="r4c4 is a grid"):
        Samurai(grid=rows)
    assert len(Samurai(grid=rows, corners="r1c4,r4c1,r4c7,r7c4").grids) == 4


def test_a_samurai_hint_is_no_given_and_a_conflict_is_named():
    rows = ["-" * 6 * (r > 8) + "." * (15 if 6 <= r < 9 else 9) + "-" * 6 * (r < 6) for r in range(15)]
    grid = "/".join(rows)
    assert puzzlelab.hint(Samurai(grid="12345678" + grid[8:])).fields["hints"][0] == "r1c9=9"
    conflict = puzzlelab.explain(Samurai(grid="121" + grid[3:])).fields["conflict"]
    assert conflict == ["the 1 at r1c1", "the 1 at r1c3"]


def test_samurai_methods_agree_and_the_checker_and_picture_see_every_cell():
    for case in CASES[:6]:
        assert_every_method_agrees(case)
    solution = FIVE.parse_solution(puzzlelab.solve(FIVE, strategy="plain").solutions[0])
    with pytest.raises(BrokenRule, match="row 9 of the grid at r13c13"):
        FIVE.with_keys(grid=re.sub("[1-9]", ".", FIVE.grid)).check((*solution[:-1], solution[-2]))
    svg = family_named("samurai").picture(FIVE, solution).to_svg()
    assert len(ElementTree.fromstring(svg).findall(".//{*}text")) == 369


def burr(piece, result, shapes, pairs=((0, 0), (1, 1))):
    bitmap = "".join(f'<pair piece="{a}" result="{b}"/>' for a, b in pairs)
    return (
        '<puzzle version="2"><gridType type="0"/><colors><color/><color/></colors><shapes>'
        f'<voxel x="2" y="2" z="1">{result}</voxel><voxel x="2" y="1" z="1">{piece}</voxel>'
        f'<voxel x="1" y="2" z="1">##</voxel></shapes><problems><problem><shapes>{shapes}</shapes>'
        f'<result id="0"/><bitmap>{bitmap}</bitmap></problem></problems></puzzle>'
    )


@pytest.mark.parametrize(
    ("text", "ways"),
    [
        (burr("#1#2", "#1#1#2#2", '<shape id="1" count="2"/>'), 1),
        (burr("#1#2", "#1#2#2#1", '<shape id="1" count="2"/>'), 2),
        (burr("#1#1", "#1#2#2#1", '<shape id="1" count="2"/>'), 0),
        (burr("#1#1", "#1#1#2#2", '<shape id="1" count="2"/>', [(0, 0)]), 0),
        (burr("#1#1", "#1#1#2#2", '<shape id="1"/><shape id="2"/>'), 1),
        (burr("#1#2", "#1#1#2#2", '<shape id="1"/><shape id="2"/>'), 2),
        (burr("#1#2", "+1+1+2+2", '<shape id="1" min="0" max="2"/>'), 4),
        (burr("##", "####", '<shape id="1"/><shape id="2"/>'), 2),
    ],
    ids=range(8),
)
def test_burrtools_colours_and_shapes_without_a_count(text, ways, load):
    assert count(*load(None, text, "a.xmpuzzle")) == ways


def test_a_link_after_its_familys_name():
    (puzzle,) = puzzlelab.load("sudoku", grid="1" + "." * 80, diagonals=True)
    keys, link = split_words([family_named("sudoku").to_link(puzzle)])
    assert open_input("sudoku", keys, link).only("test").puzzle == puzzle
    for family in ("nonogram", "cover", "sudoku"):
        with pytest.raises(PuzzleError, match="holds no puzzle that can be read"):
            open_input(family, *split_words(["https://example.org/play?id=7"]))


@pytest.mark.parametrize(
    ("family", "keys", "says"),
    [
        ("nonogram", {"rows": [], "columns": "1"}, "rows: should be a list of 1 or more, but it is empty"),
        ("nonogram", {"rows": 5, "columns": "1"}, "rows: should be a list, not '5'"),
        ("nonogram", {"rows": "1/x", "columns": "1"}, "rows #2 #1: should be a whole number, not 'x'"),
        ("magic-square", {"size": 0}, "size: should be at least 1, not '0'"),
        ("lights-out", {"size": 2, "shortest": "7"}, "shortest: should be true or false, not '7'"),
    ],
)
def test_a_bad_key_is_told_in_plain_words(family, keys, says):
    with pytest.raises(PuzzleError, match=f"^{says}$"):
        puzzlelab.load(family, **keys)


def test_a_jigsaws_bars_among_candidates_are_not_dropped(load):
    with pytest.raises(PuzzleError, match="bars differ from row to row"):
        load(None, "12 34 12 | 34\n12 | 34 | 12 34\n12 34 | 12 | 34\n12 | 34 12 34\n")

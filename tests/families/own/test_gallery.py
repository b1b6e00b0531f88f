import ast
from itertools import islice
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pytest
from helpers import assert_every_method_agrees, cli

import puzzlelab
import puzzlelab.modelling
from puzzlelab import BrokenRule, PuzzleError
from puzzlelab.catalogue import catalogue
from puzzlelab.families import family_named
from puzzlelab.verbs.loading import open_input

NAMES = ("alphametic", "knights-tour", "lights-out", "magic-square", "nonogram", "queens")
GALLERY = {name: Path(family_named(name).code.path) for name in NAMES}
ENTRIES = {name: open_input(name, {}).only("test") for name in catalogue()}
PUBLISHED = {entry.puzzle.family: entry for entry in ENTRIES.values() if entry.puzzle.family in GALLERY}


def puzzle(family, **keys):
    return puzzlelab.load(family, **keys)[0]


@pytest.mark.parametrize("name", GALLERY)
def test_only_public_names_are_imported(name):
    public = {"puzzlelab": puzzlelab.__all__, "puzzlelab.modelling": puzzlelab.modelling.__all__}
    imports = [
        n for n in ast.walk(ast.parse(GALLERY[name].read_text("utf-8"))) if isinstance(n, ast.ImportFrom)
    ]
    ours = [
        (node.module, alias.name) for node in imports for alias in node.names if "puzzlelab" in node.module
    ]
    assert ours and all(imported in public[module] for module, imported in ours)


@pytest.mark.parametrize("name", GALLERY)
def test_the_published_answer_and_its_pictures(name):
    entry, drawing = PUBLISHED[name], family_named(name)
    engine = "cpsat" if name == "knights-tour" else "backtrack"
    result = puzzlelab.count(
        entry.puzzle, up_to_symmetry="distinct" in entry.published, engine=engine, jobs=1
    )
    known = {
        field: entry.published[field] for field in ("count", "distinct", "best") if field in entry.published
    }
    assert known and {field: getattr(result, field) for field in known} == known
    solution = entry.puzzle.parse_solution(puzzlelab.solve(entry.puzzle).solutions[0])
    assert drawing.draw(entry.puzzle, solution).plain.count("\n") >= 2
    for picture in drawing.picture(entry.puzzle, solution), drawing.picture_unsolved(entry.puzzle):
        assert len(ElementTree.fromstring(picture.to_svg()).findall(".//{*}rect")) > 9


@pytest.mark.parametrize("name", GALLERY)
def test_every_method_agrees(name):
    for case in islice(family_named(name).cross_check_cases(Random(1), {}), 12):
        assert_every_method_agrees(case)


@pytest.mark.parametrize(
    ("family", "keys", "text", "says"),
    [
        ("queens", {"n": 4}, "[0,1,3,2]", "diagonal"),
        ("magic-square", {"size": 3}, "[[1,2,3],[4,5,6],[7,8,9]]", "different sums"),
        ("alphametic", {"sum": "A+A=BC"}, "2+2=04", "starts with 0"),
        ("alphametic", {"sum": "A+B=C"}, "2+2=4", "one to one"),
        ("knights-tour", {"board": "3x4", "closed": True}, "[0,6,8,1,7,9,2,11,5,3,10,4]", "4 to 0"),
        ("nonogram", {"rows": "1/1", "columns": "2/0"}, '["#.",".#"]', "column 1"),
        ("lights-out", {"size": 2}, "0 1 2", "is on"),
    ],
)
def test_the_checker_names_the_fault(family, keys, text, says):
    case = puzzle(family, **keys)
    with pytest.raises(BrokenRule, match=says):
        case.check(case.parse_solution(text))


def test_no_closed_tour_has_a_side_of_four():
    assert puzzlelab.count("knights-tour", keys={"board": "30x4", "closed": True}).count == 0


@pytest.mark.parametrize(
    ("family", "keys"),
    [
        ("alphametic", {"sum": "I + BB == ILL"}),
        ("lights-out", {"size": 3, "board": None}),
    ],
)
def test_other_spellings_of_keys(family, keys):
    assert puzzlelab.count(family, keys=keys, engine="backtrack").count == 1


@pytest.mark.parametrize(
    ("family", "keys", "says"),
    [
        ("lights-out", {"board": "## /# #/ ##"}, "a space holds no place"),
    ],
)
def test_the_layout_of_a_drawing_is_not_ignored(family, keys, says):
    with pytest.raises(PuzzleError, match=says):
        puzzle(family, **keys)


def test_a_large_closed_tour_is_found():
    assert puzzlelab.solve(puzzle("knights-tour", board="20x20", closed=True)).found == 1


NON = 'title "A heart: 5 by 5"\nwidth 5\nheight 6\n\n'
NON += 'rows\n1,1\n5\n5\n3\n1\n0\n\ncolumns\n2\n4\n4\n4\n2\n\ngoal "1"\n'


@pytest.mark.parametrize(
    "text",
    [NON, NON.replace("\n", "\r\n"), NON.replace("1,1", "1 1"), NON.replace("\n0\n", "\n\n"),
     NON.replace("rows", "Rows:"), NON.replace("width 5\nheight 6\n", ""),
     NON.replace("width 5\nheight 6\n", "").replace("s\n", "s\n\n"), NON.replace("\n", "\n\n"),
     NON.replace("rows", "rows 6")],
)  # fmt: skip
def test_a_non_file(tmp_path, text):
    (tmp_path / "heart.non").write_bytes(text.encode())
    assert puzzlelab.load(tmp_path / "heart.non") == [
        puzzle("nonogram", rows="1,1/5/5/3/1/0", columns="2/4/4/4/2")
    ]


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [("5\n3", "5a\n3", "line 8: it has colours"), ("width 5", "width 8", "clues for its 8"),
     ("columns", "cols", "line 13"), ("1,1", "1,?", "line 6"), ("goal", "wraps around\ngoal", "line 20"),
     ("height 6", "height 6\nheight 5", "line 4"), ("rows\n", "rows ", "line 5"),
     ("height 6\n\nrows\n1,1\n", "rows\n1,1\n\n", "may be an empty clue"),
     ("rows\n1,1\n5\n5\n3\n1\n0\n", "rows\n\n1,1\n5\n5\n3\n1\n", "may be an empty clue")],
)  # fmt: skip
def test_a_bad_non_file(tmp_path, old, new, says):
    (tmp_path / "heart.non").write_text(NON.replace(old, new))
    with pytest.raises(PuzzleError, match=says):
        puzzlelab.load(tmp_path / "heart.non")


def test_a_25x25_nonogram_is_solved_and_shown_unique(tmp_path):
    random = Random(5)
    picture = ["".join(random.choices("#.", (7, 3), k=25)) for _ in range(25)]

    def clues(lines):
        return "".join(
            ",".join(str(len(run)) for run in "".join(line).split(".") if run) + "\n" for line in lines
        )

    path = tmp_path / "random.non"
    path.write_text(
        f"width 25\nheight 25\nrows\n{clues(picture)}columns\n{clues(zip(*picture, strict=True))}"
    )
    answer = cli("solve", path, "--json").json
    assert answer["count"] == 1 and ast.literal_eval(answer["solutions"][0]) == picture


@pytest.mark.parametrize(
    ("written", "count"),
    [
        ("MONEY − MORE = SEND", 1),
        ("ABCD x 4 = DCBA", 1),
        ("ABCDx4=DCBA", 1),
        ("abcd×9=dcba", 1),
        ("A*A*A=B", 1),
        ("A+1=B", 9),
        ("2*3=7", 0),
    ],
)
def test_alphametics_beyond_addition(written, count):
    assert assert_every_method_agrees(puzzle("alphametic", sum=written)).count == count


@pytest.mark.parametrize(("written", "says"), [("AB²=CAB", "power"), ("SEND MORE=MONEY", "SEND and MORE")])
def test_an_alphametic_is_not_read_as_another_sum(written, says):
    with pytest.raises(PuzzleError, match=says):
        puzzle("alphametic", sum=written)


def test_a_tour_from_a_given_square():
    tours = [puzzle("knights-tour", board="5x5", start=start) for start in ("A1", "c3", "b1")]
    counts = [puzzlelab.count(each, up_to_symmetry=True) for each in tours]
    assert [(each.count, each.distinct) for each in counts] == [(304, 152), (64, 8), (0, 0)]
    assert assert_every_method_agrees(puzzle("knights-tour", board="3x4", start="a1")).count == 2
    assert puzzle("knights-tour", board="3x4", start="a1").first_square == 8
    with pytest.raises(PuzzleError, match="no square e1"):
        puzzle("knights-tour", board="3x4", start="e1")

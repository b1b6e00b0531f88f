"""Pencil puzzles as people bring them: URLs, game IDs and text grids; and what is refused."""

import subprocess
import sys

import pytest
from helpers import cli

import puzzlelab
from puzzlelab import PuzzleError
from puzzlelab.core.monitor import Monitor
from puzzlelab.families import family_named
from puzzlelab.families.pencil.heyawake import Heyawake
from puzzlelab.families.pencil.kakuro import Kakuro
from puzzlelab.families.pencil.nurikabe import Nurikabe
from puzzlelab.verbs import clues

NURIKABE = "https://puzz.link/p?nurikabe/4/3/2k-10j1"


def loaded(*words):
    (puzzle,) = puzzlelab.load(*words)
    return puzzle


@pytest.mark.parametrize(
    "url",
    [
        NURIKABE,
        f" <{NURIKABE}/> ",
        "http://pzv.jp/p.html?nurikabe_edit/4/3/2k%2D10j1",
        "puzz.link/p?type=editor&nurikabe/4/3/2k-10j1",
    ],
)
def test_a_url_as_it_is_pasted(url):
    assert loaded(url) == Nurikabe("2,.,.,./.,.,16,./.,.,.,1")


@pytest.mark.parametrize(
    ("name", "line", "keys"),
    [
        ("slitherlink", "3x2t0dh:3b0a2", {"grid": "3../0.2"}),
        ("masyu", "3x2:BcWa", {"grid": "b../.w."}),
        ("hashi", "3x3m2:2a1c1b", {"grid": "2.1/.../1.."}),
        ("akari", "3x2:Bb1b", {"grid": "#../1.."}),
        ("hitori", "2x2:1a21", {"grid": "1,10/2,1"}),
        ("kurodoko", "3x2:12_3d", {"grid": "12,3,./.,.,."}),
        ("fillomino", "3x2:12c3", {"grid": "12./..3"}),
        ("shikaku", "3x2:2_4d", {"grid": "24./..."}),
        ("tents", "3x2:_ca,1,0,1,1,1", {"grid": "t../.t.", "top": "101", "left": "11"}),
        (
            "skyscrapers",
            "2:1///2//1//,c2",
            {"grid": "../.2", "top": "1.", "bottom": ".2", "left": ".1", "right": ".."},
        ),
        ("futoshiki", "2:0R,0,0U,1,", {"grid": ">^,./.,1"}),
        ("kenken", "2:b__,a3d2", {"regions": "aa/bb", "grid": "3+,./2:,."}),
        ("nonogram", "2x3:2/1.1/1//2", {"columns": "2/1,1", "rows": "1/0/2"}),
        ("nonogram", "https://puzz.link/p?nonogram/2/3/2g121g2", {"columns": "2/2,1", "rows": "1/0/2"}),
        ("sudoku", "2x2x:1n4", {"grid": "1..............4", "diagonals": True}),
        ("sudoku", "https://puzz.link/p?sudoku/4/4/1t4", {"grid": "1..............4"}),
        ("sudoku", "4j:1o,l_12", {"grid": "1...............", "regions": "aaaabbbbccccdddd"}),
        ("yajilin", "https://puzz.link/p?yajilin/b/3/2/41b0.a20", {"grid": "1>,.,./?,.,0↓"}),
        ("tapa", "https://puzz.link/p?tapa/3/2/a8h9.g", {"grid": "12,.,./1111,?,."}),
        ("kakuro", "https://puzz.link/p?kakuro/2/2/n3443", {"grid": r"#,3\,4\/\4,.,./\3,.,."}),
    ],
)
def test_each_format(name, line, keys):
    assert loaded(name, line) == family_named(name).puzzle(**keys)


def test_a_killer_from_solo():
    puzzle = loaded("sudoku", "2x2k:p,l_12,10c10c10c10c")
    assert [cage.sum for cage in puzzle.cages] == [10] * 4


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["https://puzz.link/p?shakashaka/2/2/j"], "'shakashaka' is not known"),
        (["https://puzz.link/p?slither/f/2/2/j"], "a loop through every point"),
        (["https://puzz.link/p?slither/v:/2/2/j"], "variant rules"),
        (["https://puzz.link/p?fillomino/2/2/jg0"], "given borders"),
        (["https://puzz.link/p?nurikabe/4/3/2k"], "cut short"),
        (["https://puzz.link/p?nurikabe/2/2/j1"], "goes on with '1'"),
        (["https://puzz.link/p?nurikabe/2/2/1!"], "from '!' on"),
        (["https://puzz.link/p?nurikabe/9999/9999/"], "1 to 200"),
        (["masyu", NURIKABE], "'nurikabe', not masyu"),
        (["sudoku", NURIKABE], "'nurikabe', not sudoku"),
        (["3x2:BcWa"], "family's name goes before it"),
        (["slitherlink", "3x2t1:3b0a2"], "not of squares"),
        (["slitherlink", "7x7t0#12345"], "not the seed"),
        (["hashi", "3x3m4:2a1c1b"], "another limit on bridges"),
        (["futoshiki", "2a:0R,0,0U,1,"], "Adjacent"),
        (["masyu", "3x2:BcW"], "5 cells"),
        (["tapa", "3x2:f"], "has no game ID"),
    ],
)
def test_what_is_not_known_is_refused_by_name(words, cause):
    with pytest.raises(PuzzleError, match=cause):
        loaded(*words)


@pytest.mark.parametrize(
    "text",
    [
        "aabb\naabb\nccdd\n\n2...\n....\n..0.\n",
        "# Mine\nGrid:\r\n2 - - -\r\n- - - -\r\n- - 0 -\r\nRegions:\r\n7 7 10 10\n7 7 10 10\n1 1 2 2",
        "\ufeffx,x,y,y\nx,x,y,y\ny,y,x,x\n\n２,,,\n,,,\n,,0,\n",
        "sep=;\na;a;b;b\na;a;b;b\nc;c;d;d\n\n2.0;.;.;.;\n.;.;.;.;\n.;.;0;.;\n;;;;\n",
        "regions = aabb/aabb/ccdd\n3 4\n2 . . .\n. . . .\n. . 0 .",
    ],
)
def test_a_grid_as_people_type_it(text, tmp_path):
    (path := tmp_path / "rooms.txt").write_bytes(text.encode())
    assert loaded("heyawake", path) == Heyawake("2.../..../..0.", regions="aabb/aabb/ccdd")


@pytest.mark.parametrize(
    ("kind", "keys", "cause"),
    [
        (Nurikabe, {"grid": "2../.x."}, "r2c2 has 'x'"),
        (Nurikabe, {"grid": "2../.."}, "row 2 has 2 cells"),
        (Nurikabe, {}, "'grid' is missing"),
        (Heyawake, {"grid": "11/..", "regions": "aa/bb"}, "both r1c1 and r1c2"),
        (Heyawake, {"grid": "1../...", "regions": "aa/bb"}, "another size"),
        (Heyawake, {"regions": "aa/bb", "borders": "r1c1-r2c1"}, "r1c1-r2c1 is not inside a region"),
        (Heyawake, {"regions": "aa/aa", "borders": "r1c1-r2c2"}, "side by side"),
        (Kakuro, {"grid": "../.."}, "first row and column"),
        (Kakuro, {"grid": r"#,3\/\4,#"}, "no cells"),
    ],
)
def test_a_slip_is_named_with_its_place(kind, keys, cause):
    with pytest.raises(PuzzleError, match=cause):
        kind(**keys)


def test_a_file_of_links_is_a_batch(tmp_path):
    (path := tmp_path / "links.txt").write_text(
        "\nhttps://puzz.link/p?".join(["# mixed", "nurikabe/3/3/2m1", "nope/1/1/", "slither/2/1/33"])
    )
    ran = cli("count", path, "--json")
    assert [line["count"] for line in ran.lines if "count" in line][-1] == 1
    assert "links.txt:3" in ran.err + ran.out and ran.status == 2


def test_a_new_puzzle_is_unique_and_takes_hints():
    (puzzle,) = puzzlelab.generate("tapa", keys={"size": "5x4"}, seed=1)
    (text,) = (result := puzzlelab.solve(puzzle.to_link())).solutions
    assert result.count == 1 and (puzzle.board.width, puzzle.board.height) == (5, 4)
    at = text.index("#")
    assert len(puzzlelab.hint(puzzle, progress=f"{text[:at]}?{text[at + 1 :]}").fields["hints"]) == 1
    assert puzzlelab.hint(puzzle, progress=f"{text[:at]}.{text[at + 1 :]}").fields["wrong"]


def test_0_beside_skyscrapers_is_no_clue():
    result = puzzlelab.solve("skyscrapers", keys={"top": "3,0,0", "left": [3, 0, 0]})
    assert result.solutions == ("1,2,3/2,3,1/3,1,2",)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("nurikabe grid=2.1/...", "r1c2 shaded. Otherwise one island has the clues at r1c1 and r1c3."),
        ("simple-loop grid=../..", "line r1c1-r1c2. Otherwise the loop misses r1c1."),
        ("fillomino grid=2.1", "2 in r1c2. Otherwise the group of 2 at r1c1 is too small."),
        ("nonogram rows=1,1/2 columns=2/1/1", "r1c1 shaded. Otherwise row 1 cannot have runs of [1, 1]."),
        ("nonogram rows=1/1 columns=1/1 --progress .?/??", "r1c2 shaded. Otherwise row 1 cannot"),
        ("lights-out board=.#./###/.#.", "press r2c2. "),
    ],
)
def test_a_hint_names_its_cell_from_1_and_the_rule(words, said):
    assert cli("hint", *words.split()).out.startswith(said)


def test_a_hint_on_a_large_board_names_the_few_clues_of_its_reason(monkeypatch):
    monkeypatch.setattr(clues, "_SECONDS_FOR_A_REASON", 600)
    monkeypatch.setattr(clues, "_SECONDS_FOR_THE_FEWEST", 0)
    rows = [["."] * 30 for _ in range(30)]
    for r, c in [(r, c) for r in range(12, 30, 3) for c in range(0, 30, 3)]:
        rows[r][c] = "0"
    rows[4][4:6] = "03"
    fields = clues.hint(family_named("slitherlink").puzzle(grid=rows), Monitor()).fields
    assert fields["clues"] == ["the 0 at r5c5", "the 3 at r5c6"]


def test_a_typing_error_on_a_large_board_is_found(monkeypatch):
    monkeypatch.setattr(clues, "_SECONDS_FOR_A_REASON", 600)
    rows = [["." if r % 3 or c % 3 else "1" for c in range(24)] for r in range(24)]
    rows[22][23], rows[23][23] = "0", "3"
    fields = clues.explain(family_named("slitherlink").puzzle(grid=rows), Monitor()).fields
    assert fields["conflict"] == ["the 0 at r23c24", "the 3 at r24c24"] and fields["minimal"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("slitherlink", "3 2  \n 1  2\n2   3\n", "a space holds no place"),
        ("slitherlink", "3  \n 2 \n  1\n", "a space holds no place"),
        ("skyscrapers", ". 1 2 3 .\n1 . . . 3\n2 . . . 2\n3 . . . 1\n. 3 2 1 .\n", "may be givens or clues"),
        ("lits", "1 1 2 2\n1 1 2 @\n1 2 2 @\n", "@ may be a hole"),
        ("star-battle", "stars: 1\nabbb\nbbba\nccdd\nccdd\n", "r1c1 and r2c4 have one label"),
    ],
)
def test_a_grid_that_could_be_another_puzzle_is_refused(name, text, cause, tmp_path):
    (path := tmp_path / "grid.txt").write_text(text)
    with pytest.raises(PuzzleError, match=cause):
        loaded(name, path)


def test_uneven_spaces_and_a_stated_rim_are_read(tmp_path):
    (path := tmp_path / "grid.txt").write_text("  1 2 3\n  2  2 1\n  3 1 2\n")
    assert loaded("hitori", path) == family_named("hitori").puzzle(grid="123/221/312")
    path.write_text("top: . . .\n. 1 .\n. . .\n. . .\n")
    assert loaded("skyscrapers", path).givens == {(0, 1): 1}


def test_a_given_is_no_hint():
    hints = puzzlelab.hint("futoshiki", keys={"grid": "1./.."}).fields["hints"]
    assert "2 in r1c2" in hints and "1 in r1c1" not in hints


def test_a_sudoku_does_not_import_the_genres():
    code = "import puzzlelab as p, sys; p.load('1..............4'); print('puzzlelab.pencil' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"

"""BurrTools' files."""

import gzip

import pytest
from helpers import cli

import puzzlelab
from puzzlelab.errors import PuzzleError

pytestmark = pytest.mark.filterwarnings("ignore:these are assemblies")

DOMINO, SQUARE = (
    '<voxel x="2" y="1" z="1" type="0">##</voxel>',
    '<voxel x="2" y="2" z="1" type="0">####</voxel>',
)


def xmpuzzle(piece=DOMINO, result=SQUARE, copies='count="2"', grid=0, options="", bitmap="", problems=1):
    problem = (
        f'<problem state="0" {options}><shapes><shape id="0" {copies}/></shapes><result id="1"/>'
        f"<bitmap>{bitmap}</bitmap></problem>"
    )
    return (
        f'<?xml version="1.0"?>\n<puzzle version="2"><gridType type="{grid}"/><colors/>'
        f"<shapes>{piece}{result}</shapes><problems>{problem * problems}</problems>"
        "<comment>Götz</comment></puzzle>"
    )


@pytest.mark.parametrize(
    ("changes", "count"),
    [
        ({}, 2),
        ({"result": SQUARE.replace("####", "##++"), "copies": 'min="1" max="2"'}, 3),
        ({"result": SQUARE.replace("####", "##++"), "copies": 'min="1" max="2"',
          "options": 'maxHoles="2"'}, 3),
        ({"result": '<voxel x="2" y="2" z="3" type="0">____########</voxel>', "copies": 'count="4"'}, 9),
        ({"piece": DOMINO.replace("##", "#1#")}, 2),
        ({"piece": DOMINO.replace("##", "#1#"), "result": SQUARE.replace("####", "#2###"),
          "bitmap": '<pair piece="0" result="1"/>'}, 2),
    ],
)  # fmt: skip
def test_ranges_variable_cells_and_harmless_colours(changes, count, tmp_path):
    (path := tmp_path / "puzzle.xmpuzzle").write_bytes(gzip.compress(xmpuzzle(**changes).encode("latin-1")))
    assert puzzlelab.count(path, strategy="plain").count == count


def test_a_screw_keeps_its_hand(tmp_path):
    """Seen from above, with y up the page, the arm to the right carries the top cube."""
    screw = '<voxel x="2" y="2" z="2" type="0" name="Left screw">#_##___#</voxel>'
    (path := tmp_path / "screw.xmpuzzle").write_text(xmpuzzle(screw, screw, 'count="1"'), encoding="utf-8")
    assert puzzlelab.count(path, keys={"pieces": "A4"}).count == 1
    assert puzzlelab.count(path, keys={"pieces": "B4"}).count == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (xmpuzzle(grid=2), "grid is of spheres"),
        (xmpuzzle(DOMINO.replace("##", "#1#"), SQUARE.replace("####", "#2###")), "S1 has colour constraints"),
        (xmpuzzle(DOMINO.replace("##", "#+")), "S1 has variable cells"),
        (
            xmpuzzle(result=SQUARE.replace("#", "+"), copies='min="1" max="2"', options='maxHoles="0"'),
            "maxHoles",
        ),
        (xmpuzzle(DOMINO.replace("##", "###")), "2x1x1, but 3 cells"),
        (xmpuzzle(result=""), "uses shape S2"),
        (xmpuzzle(copies='count="-1"'), "whole number for count"),
        (xmpuzzle(problems=0), "no problem"),
        (xmpuzzle()[:150], "not a BurrTools file"),
        (xmpuzzle().replace("\n", '<!DOCTYPE a [<!ENTITY b "c">]>'), "not a BurrTools file"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_honoured_is_refused_by_name(text, message, tmp_path):
    (path := tmp_path / "puzzle.xmpuzzle").write_text(text, encoding="utf-8")
    with pytest.raises(PuzzleError, match=message):
        puzzlelab.count(path)


def test_each_problem_is_answered_and_the_user_is_told_what_is_not():
    ran = cli("count", "-", "--json", stdin=xmpuzzle(problems=2).replace("ö", "o"))
    assert [line["count"] for line in ran.lines] == [2, 2]
    assert "come apart" in ran.err

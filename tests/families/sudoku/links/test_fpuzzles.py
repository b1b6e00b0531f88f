"""f-puzzles links and JSON, read and written."""

import json
import warnings
from urllib.parse import quote

import pytest
from helpers import cli
from hypothesis import given
from hypothesis import strategies as st

from puzzlelab import Sudoku
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.families.sudoku.links import is_link, read_link
from puzzlelab.families.sudoku.links.export import to_link
from puzzlelab.families.sudoku.links.forms import compress, decompress

pytestmark = pytest.mark.filterwarnings("error")

LINE = [{"lines": [["R1C1", "R1C2", "R2C3"]]}]
PAIR = ["R1C1", "R1C2"]


def content(size=4, cells=None, **constraints):
    grid = [[(cells or {}).get(row * size + column, {}) for column in range(size)] for row in range(size)]
    return json.dumps({"size": size, "grid": grid, **constraints})


def keys_of(text):
    return (read_link(text) or [None])[0]


def unread(*arguments, **constraints):
    return "; ".join(sign.cause for sign in read_link(content(*arguments, **constraints))[1])


def read(*arguments, **constraints):
    return Sudoku(**keys_of(content(*arguments, **constraints)))


def test_packing_matches_the_javascript_library():
    assert compress("Hello, world") == "BIUwNmD2A0AEDukBOYAmQ==="
    assert decompress("BIUwNmD2A0AEDukBOYAmQ===", 100) == "Hello, world"


@given(st.text() | st.text("ab"))
def test_packing_loses_nothing(text):
    assert decompress(compress(text), 10_000) == text


@pytest.mark.parametrize(
    "address",
    [
        "https://www.f-puzzles.com/?load={}",
        "f-puzzles.com/?load={}",
        "https://sudokupad.app/fpuzzles{}?setting-nogrid=0",
        "https://sudokupad.app/fpuz{}",
        "https://app.crackingthecryptic.com/sudoku/?puzzleid=fpuzzles{}",
        "{}",
    ],
)
def test_each_kind_of_address(address):
    packed = compress(content(9, {0: {"value": 2, "given": True}}, antiknight=True, title="ÿ€ ~~~ þ" * 9))
    assert "+" in packed
    for written in (packed, quote(packed, safe=""), packed.replace("+", " ")):
        assert Sudoku(**keys_of(address.format(written))) == Sudoku("2" + "." * 80, rules="anti-knight")


@pytest.mark.parametrize(
    ("constraints", "rules"),
    [
        ({"diagonal+": True, "antiking": False}, "rising-diagonal"),
        ({"thermometer": LINE, "zipperline": LINE}, "thermo r1c1 r1c2 r2c3; zipper r1c1 r1c2 r2c3"),
        ({"whispers": [{**LINE[0], "value": "3"}]}, "whisper 3 r1c1 r1c2 r2c3"),
        ({"nabner": LINE}, "whisper 2 r1c1 r1c2; whisper 2 r1c1 r2c3; whisper 2 r1c2 r2c3"),
        ({"arrow": [{"cells": PAIR, "lines": [["R1C2", "R2C3"]]}]}, "pill-arrow r1c1 r1c2 r2c3"),
        ({"maximum": [{"cell": "R1C1"}, {"cell": "R1C2"}]}, "maximum r1c1 r1c2"),
        ({"nonconsecutive": True}, "non-consecutive"),
        ({"nonconsecutive": True, "ratio": [{"cells": PAIR}]}, "black-dot r1c1 r1c2; all-white-dots-given"),
        ({"nonconsecutive": True, "negative": ["ratio", "xv"]}, "all-xv-given; all-dots-given"),
        (
            {"negative": ["ratio"], "ratio": [{"cells": PAIR, "value": "3"}]},
            "black-dot 3 r1c1 r1c2; all-black-dots-given 3",
        ),
        ({"skyscraper": [{"cell": "R5C2", "value": "2"}]}, "skyscraper 2 r4c2 r3c2"),
        ({"sandwichsum": [{"cell": "R2C0", "value": "0"}]}, "sandwich 0 r2"),
        (
            {"littlekillersum": [{"cell": "R3C5", "direction": "UL", "value": "5"}]},
            "little-killer 5 r2c4 r1c3",
        ),
        ({"cells": {0: {"parity": "Odd"}, 1: {"parity": "Even"}}}, "odd r1c1; even r1c2"),
        ({"littlekillersum": [{"cell": "R3C5", "direction": "UL", "value": "0"}]}, ""),
        ({"killercage": [{"cells": PAIR}]}, "cage r1c1 r1c2"),
        ({"metadata": {"antiking": True, "title": "Kings"}}, "anti-king"),
    ],
)
def test_constraints(constraints, rules):
    assert read(**constraints) == Sudoku(size=4, rules=rules)


def test_disjoint_groups_follow_a_jigsaws_regions():
    puzzle = read(4, {2: {"region": 0}, 5: {"region": 1}}, disjointgroups=True)
    assert puzzle.to_keys()["regions"] == "aaababbbccddccdd"
    assert str(puzzle.rules[0]) == "extra-region r1c1 r1c4 r3c1 r3c3"


def test_only_the_setters_digits_are_read():
    cells = {0: {"value": 1}, 1: {"givenPencilMarks": [2, 3]}, 2: {"centerPencilMarks": [4]}}
    assert "not marked as given" in unread(4, cells)
    assert read(4, cells, solution=[1] * 16) == Sudoku(size=4, rules="candidates 2 3 r1c2")


@pytest.mark.parametrize(
    ("constraints", "words"),
    [
        ({"line": LINE}, "1 line"),
        ({"line": [{**LINE[0], "fromConstraint": "Renban"}]}, "1 line"),
        ({"circle": [{"cells": PAIR}] * 2}, "2 circles"),
        ({"cells": {0: {"c": "#FF0000"}}}, "1 coloured cell"),
        ({"xv": [{"cells": PAIR}]}, "1 blank xv"),
        ({"ruleset": "Digits in a\ncorner are odd."}, "a corner are odd"),
        ({"sumline": LINE}, "does not know the constraint 'sumline'"),
        ({"negative": ["quadruple"]}, "negative constraint 'quadruple'"),
        ({"cage": [{"cells": PAIR, "value": "DR5"}]}, "digital root"),
        ({"cells": {0: {"shape": "star"}}}, "'shape' of a cell"),
    ],
)
def test_what_may_stand_for_a_rule_is_reported(constraints, words):
    assert words in unread(**constraints)
    assert read(**constraints) == Sudoku(size=4)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (content(nonconsecutive="false"), "should be true or false"),
        (content(killercage=[{"cells": PAIR, "value": "<9"}]), "'<9' is not a whole number"),
        (content(thermometer=[{"lines": [["R1C4", "R1C5"]]}]), "r1c5 is outside"),
        (content(thermometer=[7]), "'thermometer' is not in the form"),
        (content(4, {0: {"region": 1}}), "region 2 has 5 cells"),
        ("https://www.f-puzzles.com/?load=" + compress(content())[:-9], "cut short"),
        ("https://www.f-puzzles.com/?id=yh2kq9pz", "offline"),
        ("https://sudokupad.app/sclN4IgJgxgFgpiBcIDCB7AdmmEAuB", "offline"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusals(text, words):
    with pytest.raises(PuzzleError, match=words):
        keys_of(text)


def test_a_link_unpacks_only_so_far():
    with pytest.raises(PuzzleError, match="unpacks to more than 1,000 characters"):
        decompress(compress("a" * 1001), 1000)


@given(st.data())
def test_damaged_json_gives_a_clear_error(data):
    names = "grid size arrow clone xv negative cage line quadruple lockout odd littlekillersum xsum metadata"
    fields = st.sampled_from(["cells", "cell", "lines", "value", "values", "cloneCells", "direction"])
    leaves = st.sampled_from([None, True, 0, 3, -1, 1.5, "", "R1C1", "R0C1", "x", PAIR, [PAIR]])
    junk = st.recursive(leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(fields, inner))
    text = json.dumps(json.loads(content()) | {data.draw(st.sampled_from(names.split())): data.draw(junk)})
    with warnings.catch_warnings(action="ignore"):
        try:
            assert not is_link(text) or Sudoku(**keys_of(text)).size == 4
        except PuzzleError as error:
            assert "f-puzzles" in str(error) or "rules" in str(error)


@pytest.mark.parametrize(
    "keys",
    [
        {"grid": "1..4" + "." * 12, "diagonals": True, "cages": [(3, "r4c1 r4c2")]},
        {"regions": "aaababbbccddccdd", "rules": "region-sum r1c1 r1c2 r2c2"},
        {"box": "3x2", "rules": "disjoint; anti-king; falling-diagonal"},
        {"box": "1x4"},
        {"box": "1x5"},
        {"size": 16, "rules": "x-sum 20 r16c10 r15c10; little-killer 3 r1c16; candidates 2 12 r11c1"},
        {"rules": "all-dots-given; white-dot 3 r1c1 r1c2; black-dot r2c1 r2c2; all-xv-given; v r3c1 r4c1"},
        {"rules": "odd r1c1; even r1c2; minimum r2c2 r2c3; maximum r5c5; quadruple 1 1 2 r6c6"},
        {"rules": "clone r1c1 r1c2 r5c5 r5c6; row-indexer r1; column-indexer c5; extra-region r3"},
        {"rules": "arrow r1c1 r1c2; pill-arrow r2c1 r2c2 r3c3 r3c4; sandwich 0 c2; skyscraper 3 r1c9 r1c8"},
        *(
            {"rules": f"{kind} r1c1 r2c2 r2c3"}
            for kind in [
                "thermo",
                "slow-thermo",
                "double-arrow",
                "whisper",
                "renban",
                "palindrome",
                "between",
                "lockout",
                "zipper",
                "entropic",
                "modular",
                "cage",
            ]
        ),
    ],
    ids=str,
)
def test_a_written_link_reads_back(keys):
    puzzle = Sudoku(**keys)
    again = Sudoku(**keys_of(to_link(puzzle)))
    assert read_link(to_link(puzzle))[1] == ()
    assert set(again.rules) == set(puzzle.rules)
    assert again.to_keys() | {"rules": None} == puzzle.to_keys() | {"rules": None}


@pytest.mark.parametrize(
    "rules",
    [
        "sum 9 r1c1 r2c2",
        "modular 2 r1c1 r1c2",
        "non-consecutive; black-dot r1c1 r1c2",
        "all-black-dots-given; black-dot 3 r1c1 r1c2",
        "maximum r1c1; maximum r1c2",
        "pill-arrow r1c2 r1c1 r2c1",
    ],
)
def test_a_rule_that_would_change_its_meaning_is_refused(rules):
    with pytest.raises(Unsupported, match=rules.split()[0].strip(";")):
        to_link(Sudoku(rules=rules))


def test_the_command_line_writes_and_reads_a_link(tmp_path):
    link = cli("export", "sudoku", "size=4", "rules=greater-than r1c2 r1c1").out.strip()
    assert cli("count", link, "--strategy", "plain", "--json").json["count"] == 144
    (tmp_path / "puzzle.json").write_text(
        json.dumps(json.loads(content(thermometer=LINE, line=LINE)), indent=2)
    )
    assert "cosmetic marks" in cli("draw", tmp_path / "puzzle.json").err
    assert "thermo r1c1 r1c2 r2c3" in cli("draw", tmp_path / "puzzle.json", "--ignore-unread").out


def test_an_unknown_field_of_a_constraint_is_reported_and_its_colour_is_not():
    cage = {"cells": PAIR, "value": "5", "outlineC": "#000000"}
    assert "'unique' of killercage" in unread(killercage=[cage | {"unique": False}])
    assert not unread(killercage=[cage])


def test_where_the_size_is_prime_the_rows_cut_a_region_sum_line():
    (rule,) = read(5, regionsumline=LINE).rules
    assert (rule.holds([1, 2, 3]), rule.holds([1, 2, 4])) == (True, False)

import io
import json
import pickle
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from helpers import cli, random_case
from hypothesis import given, settings
from hypothesis import strategies as st

from puzzlelab import BrokenRule, Cover, PuzzleError
from puzzlelab.families import family_named
from puzzlelab.families.cover import dlx
from puzzlelab.io.source import Source

FAMILY = family_named("cover")

TEXT = """\
| A rota: two shifts, and one or two people on call
early late 1:2|call | van key
early van:red call
late van:red key
// the blue van does not go with the red one
late van:blue

call key
"""
ROTA = Cover(
    "early late 1:2|call",
    secondary="van key",
    options=["early van:red call", "late van:red key", "late van:blue", "call key"],
)

GRID = ["".join(str((3 * r + r // 3 + c) % 9 + 1) for c in range(9)) for r in range(9)]
CLUES = [row.translate(str.maketrans("2468", "....")) for row in GRID]


def source(content):
    return Source("in.dlx", io.BytesIO(content.encode() if isinstance(content, str) else content))


def read(content):
    (entry,) = FAMILY.read(source(content), {})
    return entry.puzzle


def spaced(rows, gap=" "):
    return "\n".join(gap.join(row) for row in rows)


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.rstrip(),
        TEXT.replace("\n", "\r\n") + "\x1a",
        TEXT.replace("\n", "\r"),
        TEXT.replace(" ", "\t"),
        TEXT.replace("\n", " \n  "),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace(" ", "\u3000").encode("cp932"),
    ],
)
def test_a_file_is_the_same_however_it_was_saved(content):
    assert FAMILY.recognises(source(content))
    assert read(content) == ROTA


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("| only a comment\n", "in.dlx: it holds no line of items"),
        ("A B A\n", "in.dlx:1: the item 'A' is named twice"),
        ("A | X | Y\n", r"in.dlx:1: only one '\|'"),
        ("A B|X\n", "in.dlx:1: .* stands alone"),
        ("3:2|A\n", "in.dlx:1: .* lower bound is above"),
        ("A | 2|X\n", "in.dlx:1: .* only a primary item can have bounds"),
        ("A:1 B\n", "in.dlx:1: .* with no ':'"),
        ("A B // items\n", "in.dlx:1: .* comment needs a line of its own"),
        (
            "\n| note\nearly late\n\nearly\nlate\nerly\n",
            "in.dlx:7: unknown item 'erly'; did you mean 'early'",
        ),
        ("A B\nA B A\n", "in.dlx:2: the item 'A' is in this option twice"),
        ("A | X\nA X:1 X:2\n", "in.dlx:2: the item 'X' is in this option twice"),
        ("A | X\nA:1\n", "in.dlx:2: .* only a secondary item can have a colour"),
        ("A | X\nA X:\n", "in.dlx:2: .* a colour must follow"),
        ("A | X\nA | X\n", "in.dlx:2: .* belongs among the items"),
    ],
)
def test_an_error_names_the_line_and_the_cause(text, message):
    with pytest.raises(PuzzleError, match=message):
        read(text)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(dlx, "MOST_CHARACTERS", 1000)
    with pytest.raises(PuzzleError, match="over the limit"):
        read("A\n" * 600)


@pytest.mark.filterwarnings("ignore:.*no primary item")
@settings(max_examples=300)
@given(st.binary(max_size=60) | st.text("AB X|:/012\n\n\t", max_size=40).map(lambda text: f"A B{text}"))
def test_any_input_ends_in_a_puzzle_or_a_clear_error(content):
    with suppress(PuzzleError):  # such as damaged gzip data
        assert FAMILY.recognises(source(content)) in (True, False)
    with suppress(PuzzleError):
        puzzle = read(content)
        assert read(FAMILY.to_dlx(puzzle)) == puzzle


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("AB X|:;,2\n", max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=6,
)


@pytest.mark.filterwarnings("ignore:.*no primary item")
@settings(max_examples=200)
@given(st.fixed_dictionaries({"options": values}, optional={"items": values, "secondary": values}))
def test_any_keys_end_in_a_puzzle_or_a_clear_error(keys):
    with suppress(PuzzleError):
        puzzle = Cover(**keys)
        assert Cover(**puzzle.to_keys()) == puzzle


@given(st.integers(0, 10**9))
def test_a_puzzle_survives_text_json_and_pickling(seed):
    puzzle = random_case("cover", seed, among=80)
    keys = json.loads(puzzle.to_line())
    assert keys.pop("family") == "cover"
    for copy in read(FAMILY.to_dlx(puzzle)), Cover(**keys), pickle.loads(pickle.dumps(puzzle)):
        assert (copy, copy.obstacle()) == (puzzle, puzzle.obstacle())


def test_keys_take_text_and_lists():
    puzzle = Cover(items=["1", "2"], secondary=["X"], options=["1 X", "2"])
    assert Cover("1 2 | X", options="1 X; 2") == puzzle
    assert Cover("1,2", secondary="X", options="\n1  X\n2\n") == puzzle
    assert Cover(secondary=["X"], options=[[1, "X"], {2}]) == puzzle


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"items": "A"}, "'options' is missing"),
        ({"option": "A"}, "did you mean 'options'"),
        ({"options": "A B, C"}, "put ';' between options"),
        ({"items": "A", "options": ["A", "B"]}, "options #2: unknown item 'B'"),
        ({"options": [["A B"]]}, "options #1: a name in a list is one word"),
    ],
)
def test_bad_keys_are_named(keys, message):
    with pytest.raises(PuzzleError, match=message):
        Cover(**keys)


@pytest.mark.parametrize(
    "text",
    [
        "A B C\nA B\nC\n",
        "1 2 3 4 5 6 7\n1 4 7\n1 4\n4 5 7\n3 5 6\n2 3 6 7\n2 7\n",
        "2|A\nA\nA\n",
        "A B\nA\nB\nA mistake\n",
        " ".join(f"item{n}" for n in range(30_000)) + "\nitem1\n",
    ],
    ids=["letters", "numbers", "bounds", "with a mistake", "a long first line"],
)
def test_dlx_text_is_recognised(text):
    assert FAMILY.recognises(source(text))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "".join(CLUES),
        ("".join(CLUES) + "\n") * 3,
        "\n".join(GRID),
        "\n".join(CLUES),
        "\n".join(["." * 9] * 9),
        spaced(GRID),
        spaced(CLUES),
        spaced(GRID, ","),
        spaced(GRID, "\t"),
        spaced([GRID[0], *GRID]),
        spaced([GRID[0], *CLUES[1:]]).replace(".", " "),
        spaced([GRID[0], *CLUES[1:]], "\t").replace(".", ""),
        spaced([row[:3], "|", row[3:6], "|", row[6:]] for row in GRID),
        spaced([row[:3], row[3:6], row[6:]] for row in GRID),
        "+---+\n" + "".join(f"|{row}|\n+---+\n" for row in CLUES),
        "Grid 01\n" + "\n".join(CLUES),
        "# hard ones\n" + "".join(CLUES),
        "A B C D E F G H I\n" + spaced(CLUES),
        "1 2 | 3 4\n3 4 | 1 2\n2 1 | 4 3\n4 3 | 2 1",
    ],
)
def test_no_sudoku_is_taken_for_dlx_text(text):
    assert not FAMILY.recognises(source(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1", "late is in no chosen option, but must be in 1"),
        ("1 2 3", "late is in options 2, 3, but must be in 1"),
        ("[1, 3]", "van is in options 1, 3, which do not give it one colour"),
        ("1,2,4", "key is in options 2, 4"),
        ("1,1,2", "option 1 is chosen twice"),
        ("0,1", "no option 0: they are numbered 1 to 4"),
    ],
)
def test_the_checker_names_the_item_and_the_rule(text, message):
    with pytest.raises(BrokenRule, match=message):
        ROTA.check(ROTA.parse_solution(text))


def test_solution_text():
    assert ROTA.format_solution(ROTA.parse_solution("2 1")) == "1,2"
    assert ROTA.parse_solution(ROTA.format_solution(())) == ()
    assert ROTA.parse_solution("found 2 so far") is None


def test_an_item_with_too_few_options_is_the_reason():
    assert Cover("A B", options="A").obstacle() == "the item B is in no option"
    assert "needs 3 options" in Cover("3|A", options="A; A").obstacle()


def test_drawings_show_the_chosen_options():
    assert FAMILY.draw(ROTA, (0, 1)).plain == "1: early van:red call\n2: late van:red key"
    words = list(ElementTree.fromstring(FAMILY.picture(ROTA, (0, 1)).to_svg()).itertext())
    assert words.count("red") == 2
    assert "blue" not in words


def test_standard_input_is_recognised_and_a_line_with_no_primary_item_is_skipped_as_by_knuth():
    assert cli("solve", "-", "--all", "--json", stdin=TEXT).json["solutions"] == ["1,2"]
    ran = cli("solve", "-", "--all", "--json", stdin=TEXT + "van:red\n")
    assert ran.json["solutions"] == ["1,2"]
    assert "standard input:9: this line has no primary item" in ran.err


def test_a_bad_file_exits_with_its_place(tmp_path):
    (tmp_path / "bad.dlx").write_text("A B\nA C\n")
    ran = cli("count", "bad.dlx", cwd=tmp_path)
    assert ran.status == 2
    assert "bad.dlx:2: unknown item 'C'" in ran.err

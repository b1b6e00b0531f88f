import json

import pytest
from helpers import cli
from hypothesis import given, settings
from hypothesis import strategies as st

from puzzlelab.cli.main import split_words
from puzzlelab.errors import PuzzleError
from puzzlelab.verbs.loading import open_input

TOML = 'family = "permutations"\nsize = 4\n'
OBJECT = {"family": "permutations", "size": 4}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("load")

    def load(content, name="p.toml", **keys):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return open_input(str(folder / name), keys)

    return load


@pytest.mark.parametrize(
    "content",
    [
        TOML,
        TOML.replace("\n", "\r\n").encode("utf-8-sig"),
        TOML.replace("\n", "\r").encode("utf-16"),
        f"# 順列\n{TOML}".encode("cp932"),
        TOML.title(),
        TOML.replace(" = ", "\xa0＝　"),
        f"```toml\n{TOML}```\n",
        json.dumps(OBJECT),
        json.dumps(dict(reversed(OBJECT.items())), indent=2),
        json.dumps([OBJECT]),
    ],
)
@pytest.mark.parametrize("name", ["p.TOML", "p.txt"])
def test_a_puzzle_file_however_it_is_saved(load, content, name):
    assert load(content, name).single.puzzle.size == 4


@pytest.mark.parametrize("name", ["case.cnf", "case.opb", "case.mzn", "case.pb"])
@pytest.mark.parametrize("content", ['family = "queens"\nn = 4\n', '{"family": "queens", "n": 4}\n'])
def test_a_saved_case_is_a_puzzle_under_the_name_of_a_model(load, content, name):
    assert load(content, name).single.puzzle.n == 4


def test_keys_override_the_file_and_void_its_published_answer(load):
    text = TOML + "[published]\ncount = 24\n"
    assert load(text).single.published == {"count": 24}
    changed = load(text, size="5").single
    assert (changed.puzzle.size, changed.published) == (5, {})


def test_json_lines_are_a_batch_that_goes_on_after_a_bad_one(load):
    lines = [json.dumps(OBJECT), "{", json.dumps(OBJECT | {"sise": 1}), "", json.dumps(OBJECT)]
    entries = list(load("\n".join(lines), "p.jsonl").entries())
    assert [entry.place[-2:] for entry in entries] == [":1", ":2", ":3", ":5"]
    assert [isinstance(entry.content, PuzzleError) for entry in entries] == [False, True, True, False]


def test_a_grid_of_dots_is_not_a_dotted_key(load):
    grid = "1.2.3.4." * 10 + "."
    assert load(f'family = "sudoku"\ngrid = """\n{grid}\n"""\n').single.puzzle.size == 9


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("size = 4", "it needs a line such as family"),
        ('family = "permutation"', "did you mean 'permutations'"),
        (TOML + "sise = 4", "did you mean 'size'"),
        (TOML + "Size = 5", "given twice"),
        ('family = "sudoku"\nsize = 4\n[published]\ncount = 48\ndiagonals = true', "move it above"),
        (TOML + "format = 2", "later puzzlelab"),
        ("family = peg\n", 'line 1.*write family = "peg"'),
        ("family = “peg”\n", "straight quotes"),
        (TOML + "a = " + "[" * 5000, "nested too deeply"),
        (TOML + "a." * 50_000 + "a = 1", "nested too deeply"),
        (TOML + "a = {" + "a." * 50_000 + "a = 1}", "nested too deeply"),
        (TOML + "#" * (2 << 20), "over the limit"),
        ('{"family": "permutations", "size": 4, "size": 5}', "given twice"),
        ('{"family": ' + "[" * 100_000, "(nested too deeply|not valid JSON)"),  # by Python's version
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_names_the_file_and_the_cause(load, content, message):
    with pytest.raises(PuzzleError, match=rf"p\.toml: .*{message}"):
        _ = load(content).single.puzzle


def test_a_file_of_another_family_is_refused(load):
    with pytest.raises(PuzzleError, match="its family is permutations, not sudoku"):
        open_input("sudoku", {}, str(load(TOML).path))


def test_a_mistyped_name_gets_the_nearest(load):
    with pytest.raises(PuzzleError, match=r"no such file; did you mean .*monday\.toml"):
        open_input(str(load(TOML, "monday.toml").path.with_name("mondy.toml")), {})
    with pytest.raises(PuzzleError, match="did you mean 'permutations-7'"):
        open_input("permutation-7", {})


def test_words():
    assert split_words(["a=1=2", "-"]) == ({"a": "1=2"}, "-")
    with pytest.raises(PuzzleError, match="twice"):
        split_words(["a=1", "a=2"])


@settings(max_examples=150)
@given(
    st.sampled_from([TOML, json.dumps(OBJECT)]),
    st.integers(0, 40),
    st.text('[]{}"=.,:\n 19ae\0é', max_size=6),
)
def test_any_damage_ends_in_a_puzzle_or_an_error(load, text, at, piece):
    try:
        puzzles = [entry.puzzle for entry in load(text[:at] + piece + text[at + 1 :]).entries()]
    except PuzzleError as error:
        assert "p.toml" in str(error)
    else:
        assert [puzzle.family for puzzle in puzzles] == ["permutations"]


@pytest.mark.parametrize("first", ["oops", '{"family": "permutations", "size": 2'])
def test_a_damaged_first_line_of_json_is_one_bad_line(tmp_path, first):
    good = '{"family": "permutations", "size": 3}\n'
    (tmp_path / "batch").write_text(f"{first}\n# a comment\n{good}{good}")
    ran = cli("count", tmp_path / "batch")
    assert (ran.status, ran.out.splitlines()) == (2, ["not a puzzle", "6", "6"])
    assert ran.err.count("not valid JSON") == ran.err.count("batch:1:") == 1

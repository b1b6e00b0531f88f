"""Ranges of sizes, a user's program, and the batch kernel in `compare`."""

import shlex

import pytest
from helpers import cli
from sudoku_files import INKALA, SOLVED
from verbs.test_compare import Page

from puzzlelab import Permutations, PuzzleError, Result, compare
from puzzlelab.verbs.cases import keys_of_each_size, sizes_in
from puzzlelab.verbs.loading import open_input
from puzzlelab.verbs.verify import reference

COUNTS = "sh -c 'case $0 in 1|2) echo $0;; 3) echo 6 solutions;; *) sleep 300;; esac' {size}"


def places(family, **keys):
    sizes = sizes_in(keys, lambda each: open_input(family, each))
    return sizes and [entry.place for entry in sizes.entries]


def test_a_range_may_be_part_of_a_value_but_blanks_are_no_range():
    assert places("permutations", size=range(2, 7, 2)) == ["size=2", "size=4", "size=6"]
    assert places("pack", board="2..3x2..3", pieces="I2:any") == ["board=2x2", "board=3x3"]
    assert places("sudoku", grid="123434..21434321") is None


@pytest.mark.parametrize(
    ("value", "values"), [("-1..1", ["-1", "0", "1"]), ("-3..-2", ["-3", "-2"]), ("a-1..2", ["a-1", "a-2"])]
)
def test_a_range_may_start_below_zero(value, values):
    def refuse(keys):
        raise PuzzleError("the dots are no part of a puzzle")

    assert keys_of_each_size({"key": value}, refuse)[2] == [{"key": each} for each in values]


@pytest.mark.parametrize(
    ("family", "keys", "message"),
    [("permutations", {"size": "5..3"}, "rises"), ("permutations", {"size": "0..3"}, "with size=0"),
     ("digits", {"digit": "1..2", "base": "3..4"}, "one range")],
)  # fmt: skip
def test_a_bad_range_is_refused(family, keys, message):
    with pytest.raises(PuzzleError, match=message):
        places(family, **keys)


def test_a_method_is_dropped_once_it_has_passed_the_limit(tmp_path):
    words = ["permutations", "size=2..5", "--strategy=plain", "--solver", COUNTS, "--time-limit=2"]
    ran = cli("compare", *words, "--json", "-o", tmp_path / "report.html")
    rows = [(row["keys"]["size"], row["status"], row["count"]) for row in ran.lines if row["solver"]]
    assert (ran.status, rows) == (0, [(2, "complete", 2), (3, "complete", 6), (4, "timeout", None)])
    assert ran.lines[-1]["count"] == 120
    texts = set(Page(tmp_path / "report.html").texts)
    assert {
        ("h2", "Time against size"),
        ("text", "size"),
        ("text", "backtrack plain"),
        ("th", "size=5"),
    } <= texts


def test_a_program_is_judged_whatever_it_prints():
    expected = {
        "echo 6": "complete",
        "printf '%s\\n' 123 132 213 231 312 321": "complete",
        "echo 1,2,3": "limit",
        "echo 5": "wrong",
        "printf '%s\\n' 1,2,3 6": "complete",
        "printf '%s\\n' 1,2,3 1,1,2 '6 solutions'": "wrong",
        "echo 1,1,2": "wrong",
        "printf '%s\\n' 1,2,3 1,3,2": "wrong",
        "false": "crashed",
    }
    report = compare(Permutations(3), strategy="plain", solver=list(expected))
    rows = {row["solver"]: row for row in report.to_json() if row["solver"]}
    assert {command: row["status"] for command, row in rows.items()} == expected
    assert report.agree is False and "it counts 5" in rows["echo 5"]["message"]
    assert (rows["echo 1,2,3"]["count"], rows["echo 1,2,3"]["finds_one"]) == (None, True)


def test_an_illegal_grid_is_not_taken_for_silence():
    rows = [" ".join(SOLVED[at : at + 9]) for at in range(0, 81, 9)]
    report = compare("88" + INKALA[2:], strategy="plain", solver=shlex.join(["printf", "%s\n", *rows]))
    assert report.to_json()[0]["status"] == "wrong"


def test_a_count_that_cannot_be_checked_is_timed_but_is_no_count(monkeypatch):
    monkeypatch.setattr(reference, "answer", lambda *_: Result(status="timeout", found=2))
    row = compare(Permutations(3), strategy="plain", solver="echo 6").to_json()[0]
    assert (row["status"], row["count"], row["agree"]) == ("unjudged", None, None) and row["seconds"] > 0


def test_a_file_of_classic_sudokus_goes_through_the_batch_kernel_too(tmp_path):
    (tmp_path / "grids.txt").write_text(f"{INKALA}\n88{INKALA[2:]}\n.{INKALA[1:]}\n")
    solver = f"printf '%s\\n' {SOLVED} none {SOLVED}"
    rows = compare(tmp_path / "grids.txt", strategy="bands", solver=solver, batch=True, limit=1).to_json()
    assert [(row["found"], row["agree"]) for row in rows] == [(1, True)] * 3 + [(0, True)] * 3 + [
        (1, True)
    ] * 3
    rows = compare(tmp_path / "grids.txt", strategy="bands").to_json()
    assert [row["count"] for row in rows if row["method"] == "backtrack bands (batch)"] == [1, 0]


def test_a_program_s_option_needs_a_program():
    with pytest.raises(PuzzleError, match=r"--rows .* --solver"):
        compare(INKALA, rows=True)

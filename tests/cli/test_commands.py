"""solve, count, check and list, as a user runs them."""

import csv
import json
import os
import pty
import re
import subprocess

import openpyxl
import pytest
from defusedxml import ElementTree
from helpers import COMMAND, cli

from puzzlelab.runtime.checkpoint import digest

INKALA = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
SOLVED = "812753649943682175675491283154237896369845721287169534521974368438526917796318452"
TWO_WAYS = INKALA.replace("8", ".", 1)
CLASHING = "11" + "." * 79


def in_a_terminal(*words):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "NO_COLOR": ""}
    with subprocess.Popen([*COMMAND, *words], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 1 << 16):
                shown += chunk
        except OSError:  # the end of a terminal's output
            pass
    os.close(ours)
    return shown.decode()


def test_the_main_job_checks_the_five_classics():
    ran = cli("check", "--json")
    assert ran.status == 0
    assert [(line["agree"], line["count"], line["best"]) for line in ran.lines] == [
        (True, 154, 11), (True, 1, None), (True, 8, None), (True, 83, None), (True, 1, 4118877),
    ]  # fmt: skip
    assert {run["engine"] for run in ran.lines[0]["runs"]} == {"backtrack", "cpsat", "sat"}


def test_check_is_open_and_not_agreed_when_a_limit_stops_the_models():
    ran = cli("check", "permutations", "size=30", "--time-limit", "0.3", "--json")
    assert (ran.status, ran.json["agree"], ran.json["count"]) == (3, None, None)


def test_check_compares_with_the_published_answer(tmp_path):
    path = tmp_path / "wrong.toml"
    path.write_text('family = "permutations"\nsize = 3\n[published]\ncount = 7\n')
    ran = cli("check", path)
    assert (ran.status, "published value is 7" in ran.out) == (1, True)
    assert cli("check", path, "size=2").status == 0


@pytest.mark.parametrize(("words", "hint"), [
    ("count peg-triangel", "'peg-triangle'"),
    ("count permutations sise=3", "'size'"),
    ("count permutations size=3 --engine cpsta", "'cpsat'"),
    ("count permutations size=3 --strategy linkd", "'linked'"),
    ("count permutations size=3 --model onehot", "'one-hot'"),
    ("count permutations size=3 --model one-hot --strategy scan", "do not go with"),
    ("count permutations size=3 --limit 0", "1 or more"),
    ("check permutations size=3 --engine sat --engine cpsat", "--engine is given 2 times"),
    ("count permutations size=3 --engine cpsat --param random_seed=1 --param random_seed=2", "two values"),
    ("solve permutations size=3 -o a.txt -o b.txt", "--output is given 2 times"),
    ("count permutations size=3 --time-limit -1", "more than 0"),
    ("count permutations", "'size' is missing"),
    ("solve permutations size=3 -o out.gif", "output format"),
])  # fmt: skip
def test_a_mistake_gets_status_2_and_a_hint(words, hint, tmp_path):
    ran = cli(*words.split(), cwd=tmp_path)
    assert (ran.status, ran.out, hint in ran.err) == (2, "", True), ran.err


def test_solve_says_whether_a_sudoku_has_a_second_solution():
    assert "the only solution" in cli("solve", INKALA).out
    assert "second solution" in cli("solve", TWO_WAYS).out
    assert cli("solve", CLASHING).status == 1


def test_one_sudoku_loads_no_heavy_library():
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = subprocess.run(
        [*COMMAND, "solve", INKALA], env=environment, capture_output=True, text=True
    ).stderr
    assert "puzzlelab" in imports
    assert not [name for name in ("numba", "numpy", "ortools", "openpyxl") if name in imports]


@pytest.mark.parametrize("options", [[], ["--jobs", "3"], ["--engine", "sat", "--jobs", "2"]])
def test_a_batch_keeps_its_order_and_goes_on_past_a_bad_line(options):
    lines = [INKALA, TWO_WAYS, INKALA[:-1], CLASHING, SOLVED]
    ran = cli("count", "-", "--limit", 3, "--json", *options, stdin="\n".join(lines))
    assert (ran.status, ":3" in ran.err) == (2, True)
    assert [(line["puzzle"][-1], line["count"], line["found"]) for line in ran.lines] == [
        ("1", 1, 1), ("2", None, 3), ("4", 0, 0), ("5", 1, 1),
    ]  # fmt: skip
    assert ran.lines[2]["reason"]


def test_a_saved_batch_has_a_line_for_each_and_names_the_unsolved(tmp_path):
    path = tmp_path / "out.txt"
    ran = cli("solve", "-", "-o", path, stdin="\n".join([CLASHING, INKALA[:-1], INKALA]))
    assert [line[:11] for line in path.read_text().splitlines()] == [
        "no solution",
        "not a puzzl",
        SOLVED[:11],
    ]
    assert (ran.status, ":1: no solution" in ran.err) == (2, True)


def test_a_long_batch_comes_out_line_for_line(tmp_path):
    grids = [
        SOLVED.translate(str.maketrans("123456789", ("123456789" * 2)[n % 9 :][:9])) for n in range(5000)
    ]
    (tmp_path / "in.txt").write_text("".join(f"....{grid[4:]}\n" for grid in grids))
    ran = cli("solve", "in.txt", "-o", "out.txt", "--json", "--jobs", 2, cwd=tmp_path)
    assert (tmp_path / "out.txt").read_text().split() == grids
    assert [(line["solutions"], line["count"]) for line in ran.lines] == [([grid], 1) for grid in grids]


def test_a_batch_resumes_from_its_checkpoint(tmp_path):
    (tmp_path / "in.txt").write_text(f"{TWO_WAYS}\n{INKALA}\n{TWO_WAYS}\n")
    words = ["count", "in.txt", "--checkpoint", "ckpt", "--json"]
    first, again = (cli(*words, cwd=tmp_path).lines for _ in range(2))
    assert first[0]["count"] > 2
    assert (first[0], first[2]) == (again[0], again[2])  # even `seconds`, so they were not counted again


@pytest.mark.parametrize(
    ("line", "numbers", "kept"),
    [("# a comment", (0, 1, 2), 3), ("More of them", (0, 2, 3), 1), ("oops", (0, 1, 2), 1)],
)
def test_results_stored_by_number_go_to_their_own_puzzles(tmp_path, line, numbers, kept):
    """Release 0.1 numbered the bad lines too, and had other ideas of which lines are bad."""
    (tmp_path / "in.txt").write_text(f"{'1':.<16}\n{line}\n{'12':.<16}\n{'123':.<16}\n")
    words = ["count", "in.txt", "--checkpoint", "ckpt", "--json"]
    cli(*words, cwd=tmp_path)
    content = json.loads((tmp_path / "ckpt").read_text())
    state = content["state"]
    results = [result | {"seconds": 99} for result in state["finished"].values()]
    state["finished"] = dict(zip(map(str, numbers), results, strict=True))
    (tmp_path / "ckpt").write_text(json.dumps(content | {"sha256": digest(state)}))
    for _ in range(2):
        lines = cli(*words, cwd=tmp_path).lines
        assert [each["count"] for each in lines] == [72, 24, 12]
        assert sum(each["seconds"] == 99 for each in lines) == kept


def test_each_output_format(tmp_path):
    for suffix in ("txt", "csv", "json", "xlsx", "svg"):
        assert cli("solve", "permutations", "size=3", "--all", "-o", tmp_path / f"all.{suffix}").status == 0
    orders = (tmp_path / "all.txt").read_text().split()
    assert len(set(orders)) == 6
    assert [
        row["solution"] for row in csv.DictReader((tmp_path / "all.csv").read_text().splitlines())
    ] == orders
    assert json.loads((tmp_path / "all.json").read_text())["solutions"] == orders
    assert [row[0] for row in openpyxl.load_workbook(tmp_path / "all.xlsx").active.values if row[0]] == orders
    assert "".join(ElementTree.parse(tmp_path / "all.svg").getroot().itertext()).split() == orders


def test_nothing_is_overwritten_by_mistake(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text(INKALA)
    assert cli("solve", path, "-o", path).status == 2
    assert cli("solve", CLASHING, "-o", path).status == 1
    assert path.read_text() == INKALA


def test_a_terminal_gets_colour_progress_and_watch():
    assert re.search(r"\x1b\[[\d;]*[39]4m", in_a_terminal("solve", INKALA))  # new digits in blue
    assert "trial 3" in in_a_terminal("solve", "permutations", "size=3", "--watch")
    slow = ["count", "permutations", "size=20", "--strategy", "plain", "--time-limit", "1.5"]
    assert "solutions so far" in in_a_terminal(*slow)


def test_list_shows_the_catalogue_and_each_family():
    catalogue = cli("list", "--json").lines
    assert len(catalogue) >= 20
    assert all(entry["published"]["source"] and entry["published"]["title"] for entry in catalogue)
    assert all(word in cli("list", "peg").out for word in ("max_moves", "deepening"))


def test_the_columns_of_check_stay_in_line_with_long_names(tmp_path):
    (tmp_path / "one-move-from-the-goal.toml").write_text('family = "sliding"\nstart = "123456708"')
    heading, *rows = cli("check", "one-move-from-the-goal.toml", cwd=tmp_path).out.splitlines()
    end = heading.index("solutions") + len("solutions")
    assert rows and all(row[end - 2 : end + 1] == " 1 " for row in rows)


def test_help_puts_the_options_in_sections():
    text = cli("verify", "--help").out
    assert text.startswith("Usage: puzzlelab verify PUZZLE [KEY=VALUE]... [OPTIONS]")
    assert "\n  --no-shrink " in text and "--rows" in text.partition("How your program reads and prints:")[2]
    assert "your program" not in cli("count", "--help").out

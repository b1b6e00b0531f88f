"""A family in one file, through every verb. Slips are put into the file."""

import json
import re
import sys
import threading
import time
from xml.etree import ElementTree

import pytest
from helpers import LANGFORD, cli

import puzzlelab
from puzzlelab import PuzzleError

CASES = "\ndef cases(random):\n    while True:\n        yield Langford(n=random.randint(1, 7))\n"
MIRROR = """
    def symmetries(self):
        return [lambda firsts: [2 * self.n - 2 - first - k for k, first in enumerate(firsts, 1)]]
"""
GOAL = """
    goal = Goal("places")

    def score(self, firsts):
        return firsts[0]
"""
YIELD, RETURN = "yield firsts", "    return Decisions("


def with_methods(text):
    return LANGFORD.replace("\n\ndef search", f"{text}\n\ndef search").replace(
        "BrokenRule,", "BrokenRule, Goal,"
    )


@pytest.fixture
def write(tmp_path):
    def written(text=LANGFORD, old="", new="", name="langford.py"):
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new) if old else text)
        return tmp_path / name

    return written


def count(path, n, **options):
    return puzzlelab.count(path, keys={"n": n}, **options)


def line_of(path, text):
    return next(number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)


@pytest.mark.parametrize("engine", ["auto", "backtrack", "cpsat"])
def test_the_published_counts(write, engine):
    result = count(write(with_methods(MIRROR)), 7, engine=engine, up_to_symmetry=True)
    assert (result.count, result.distinct) == (52, 26)  # OEIS A014552


def test_solve_check_and_list(write, tmp_path):
    path = write()
    solved = cli("solve", path, "n=3", "--all", "--json", "-o", tmp_path / "all.svg")
    assert sorted(map(json.loads, solved.json["solutions"])) == [[1, 2, 0], [2, 0, 1]]
    assert "[1,2,0]" in ElementTree.parse(tmp_path / "all.svg").getroot().itertext()
    assert cli("solve", path, "n=5").status == 1
    checked = cli("check", path, "n=7", "--json").json
    assert (checked["agree"], checked["count"]) == (True, 52)
    listed = cli("list", path, "--json").json
    assert (listed["keys"], [*listed["models"]], [*listed["strategies"]]) == (
        {"n": "int"},
        ["cpsat"],
        ["search"],
    )


def test_a_lost_solution_is_found_and_shrunk(write):
    path = write(LANGFORD + CASES, YIELD, "yield from [firsts][: firsts[0] != 2]")
    report = puzzlelab.check(path, random=7, seed=1)
    assert (report.agree, report.disagreement.puzzle.n) == (False, 3)
    assert "lacks [2,0,1]" in report.disagreement.failure.differences[0]


@pytest.mark.parametrize(
    ("slip", "says"),
    [
        ("yield firsts; yield list(firsts)", "yields it twice"),
        ("yield firsts[::-1]", "wrongly allows"),
        ("yield set(firsts)", "which is no solution"),
    ],
)
def test_a_bad_search_gives_no_count(write, slip, says):
    with pytest.raises(PuzzleError, match=says):
        count(write(old=YIELD, new=slip), 7)


@pytest.mark.parametrize("rejection", ["return False", "assert False"])
def test_a_checker_may_return_or_assert(write, rejection):
    text = re.sub(r"raise BrokenRule.*", rejection, LANGFORD)
    with pytest.raises(PuzzleError, match="wrongly allows"):
        count(write(text, YIELD, "yield firsts[::-1]"), 7)


@pytest.mark.parametrize(
    ("old", "new", "says", "options"),
    [
        (YIELD, "yield frists", "NameError", []),
        ("sorted(", "sortd(", "NameError", []),
        ("sorted(", "sortd(", "NameError", ["--engine", "cpsat", "--jobs", 2]),
        ("add_all_different", "add_all_diferent", "AttributeError", ["--engine", "cpsat"]),
        ("def cpsat(puzzle, model):", "def cpsat(puzzle, model)", "SyntaxError", []),
        ("def cpsat(puzzle, model):", "def cpsat(model):", "should be cpsat(puzzle, model)", []),
        (YIELD, "raise SystemExit(1)", "SystemExit", []),
    ],
)
def test_a_mistake_gets_its_file_and_line(write, old, new, says, options):
    path = write(old=old, new=new)
    ran = cli("count", path, "n=4", *options)
    assert (ran.status, ran.out) == (2, "")
    assert f"{path}:{line_of(path, new)}: " in ran.err and says in ran.err


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("x = 1", "one subclass of puzzlelab.Puzzle"),
        (LANGFORD.replace("def check", "def chek"), "needs a method check"),
        (LANGFORD.partition("def search")[0], "nothing solves Langford"),
        (LANGFORD.replace("n: int", "n: int\n    goal: int = 1"), "'goal' cannot be the name of a key"),
        (LANGFORD + "\nclass Other(Puzzle):\n    pass\n", "Langford and Other"),
    ],
)
def test_a_file_that_is_no_family(write, text, says):
    with pytest.raises(PuzzleError, match=says):
        count(write(text), 3)


@pytest.mark.parametrize("before", [YIELD, RETURN.strip(), "raise BrokenRule", "class Langford"])
def test_an_endless_loop_ends_at_the_time_limit(write, before):
    text = LANGFORD.replace("if sorted(", "if before_check() or sorted(") if "raise" in before else LANGFORD
    indent = re.search(f"( *){re.escape(before)}", text)[1]
    path = write(
        text + "\ndef before_check():\n    return True\n", before, f"while True: pass\n{indent}{before}"
    )
    threads = threading.active_count()
    try:
        result = count(path, 3, time_limit=0.3, engine="cpsat" if "Decisions" in before else "auto")
        assert (result.status, result.count) == ("timeout", None)
    except PuzzleError as error:
        assert before.startswith("class") and "time limit" in str(error)
    deadline = time.monotonic() + 20
    while threading.active_count() > threads and time.monotonic() < deadline:
        time.sleep(0.05)
    assert threading.active_count() <= threads


def test_what_the_file_prints_is_no_result(write):
    ran = cli(
        "count",
        write(old="        if sorted", new="        print('here')\n        if sorted"),
        "n=3",
        "--json",
    )
    assert ran.json["count"] == 2 and "here" in ran.err


@pytest.mark.parametrize(("gone", "verdict"), [("search", (0, True)), ("cpsat", (3, None))])
def test_half_a_family_counts_and_check_says_what_is_missing(write, gone, verdict):
    path = write(old=f"def {gone}", new="def unused")
    assert count(path, 7).count == 52
    ran = cli("check", path, "n=3", "--json")
    assert (ran.status, ran.json["agree"]) == verdict
    assert ran.json["caveat"] if gone == "search" else "no model" in ran.err


def test_a_goal(write):
    path = write(with_methods(GOAL), RETURN, f"    model.minimize(firsts[0])\n{RETURN}")
    report = puzzlelab.check(path, keys={"n": 7})
    every = [
        json.loads(text) for text in puzzlelab.solve(write(name="all.py"), keys={"n": 7}, all=True).solutions
    ]
    assert (report.agree, report.best, report.count) == (True, 0, sum(firsts[0] == 0 for firsts in every))


def test_a_false_or_unknown_symmetry_gives_no_classes(write):
    with pytest.raises(PuzzleError, match="a symmetry turns"):
        count(write(with_methods(MIRROR), "- 2 - first", "- 1 - first"), 4, up_to_symmetry=True)
    with pytest.warns(UserWarning, match="symmetry"):
        assert count(write(), 4, up_to_symmetry=True).distinct is None


def test_a_text_that_cannot_be_read_back_is_still_drawn(write):
    methods = "\n    def format_solution(self, f):\n        return '-'.join(map(str, f))\n"
    methods += "\n    def draw(self, f):\n        return f'total {sum(f)}'\n"
    assert cli("solve", write(with_methods(methods)), "n=3").out.startswith("total 3\n")


def test_workers_and_checkpoints_need_only_the_text(write, tmp_path):
    path, record = write(), tmp_path / "count.ckpt"
    assert count(path, 7, jobs=2, checkpoint=record).count == 52
    assert len(json.loads(record.read_text())["state"]["parts"]) > 1
    assert count(path, 7, checkpoint=record).count == 52
    with pytest.raises(PuzzleError, match="another puzzle"):
        count(write(LANGFORD + "# changed\n"), 7, checkpoint=record)


def test_a_cluster(write):
    assert cli("count", write(), "n=7", "--cluster", "local", "--jobs", 1, "--json").json["count"] == 52


def test_verify_saves_a_case_that_replays_with_the_file(write, tmp_path):
    path, case = write(LANGFORD + CASES), tmp_path / "case.toml"
    solver = f'"{sys.executable}" -c "print(0)"'
    ran = cli("verify", path, "--solver", solver, "--prints", "count", "--seed", 1, "-o", case)
    assert ran.status == 1
    assert cli("count", path, case, "--json").json["count"] > 0
    assert puzzlelab.verify(path, lambda _: "[1, 2]", keys={"n": 3}).fault == "illegal"
    assert puzzlelab.verify(path, lambda _: (2, 0, 1), keys={"n": 3}).passed


@pytest.mark.parametrize("name", ["langford", "langford.py", "{folder}/langford.py"])
def test_a_puzzle_file_runs_no_code(write, tmp_path, name):
    write(LANGFORD + "\nopen('ran', 'w')\n")
    (tmp_path / "puzzle.json").write_text(json.dumps({"family": name.format(folder=tmp_path), "n": 3}))
    ran = cli("count", "puzzle.json", cwd=tmp_path)
    assert (ran.status, (tmp_path / "ran").exists()) == (2, False) and "FILE.py" in ran.err


def test_the_file_is_never_overwritten(write):
    path = write()
    assert cli("verify", path, "n=3", "--solver", "x", "-o", path).status == 2
    assert path.read_text() == LANGFORD


def test_a_strategy_file_runs_beside_ours(write):
    text = "from itertools import *\ndef search(p):\n    return permutations(range(1, p.size + 1))\n"
    mine, puzzle = write(text, name="mine.py"), puzzlelab.Permutations(4)
    report = puzzlelab.check(puzzle, strategy=mine, engine="sat")
    assert report.agree and {str(mine), "linked"} <= {run.strategy for run in report.runs}
    rows = puzzlelab.compare(puzzle, strategy=mine).to_json()
    assert [(row["strategy"], row["count"]) for row in rows] == [(str(mine), 24), ("linked", 24)]
    lossy = write(text, "return permutations(range(1, p.size + 1))", "yield 1, 2, 3, 4", "lossy.py")
    assert puzzlelab.check(puzzle, strategy=lossy, engine="sat").agree is False

import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
from html.parser import HTMLParser

import psutil
import pytest
from helpers import COMMAND, cli

import puzzlelab
from puzzlelab import Permutations, PuzzleError, load
from puzzlelab.core.entries import Entry
from puzzlelab.core.result import Question, Result
from puzzlelab.families import family_named
from puzzlelab.runtime.settings import Limits
from puzzlelab.verbs.compare.bench import Terms
from puzzlelab.verbs.compare.contenders import Contender, Selection, contenders
from puzzlelab.verbs.compare.rounds import comparisons_of as compare
from puzzlelab.verbs.compare.runs import Comparison, Run, Sample

THREE = ("permutations", "size=3")
LAST_LINE = "    return Decisions("


def one_hot_with(path, statement):
    """A copy of a built-in model that does one more thing before it returns."""
    source = family_named("permutations").models["one-hot"].source
    path.write_text(source.replace(LAST_LINE, f"    {statement}\n{LAST_LINE}"), encoding="utf-8")
    return str(path)


def labels(puzzle=None, **options):
    chosen = contenders(puzzle or Permutations(size=3), Question(), Selection(**options))
    return [contender.label for contender in chosen]


def runs_of(puzzles, *chosen, seconds=60, memory=None, repeats=1):
    entries = [Entry(str(index), puzzle) for index, puzzle in enumerate(puzzles)]
    return list(compare(entries, chosen, Terms(None, Limits.of(seconds, memory), repeats)))


# Choosing what runs


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "backtrack plain, backtrack scan, backtrack linked, cpsat all-different, sat one-hot"),
        ({"engines": ["cpsat"]}, "cpsat all-different, cpsat one-hot"),
        ({"engines": ["sat", "auto"], "strategies": ["scan"]}, "auto, backtrack scan, sat one-hot"),
        ({"models": ["one-hot"], "engines": ["sat", "sat:glucose4"]}, "sat one-hot, sat:glucose4 one-hot"),
        ({"models": ["all", "one-hot"]}, "cpsat all-different, sat one-hot"),
        ({"integers": ["order"]}, "sat all-different integers=order"),
        (
            {"models": ["all-different"], "engines": ["sat"], "amos": ["ladder"]},
            "sat all-different amo=ladder",
        ),
        ({"engines": ["sweep"]}, "sweep all-different, sweep one-hot"),
        ({"amos": ["ladder", "bitwise"]}, "sat one-hot amo=ladder, sat one-hot amo=bitwise"),
        (
            {"engines": ["sat"], "params": [("phase", "0"), ("seed", "7"), ("phase", "1")]},
            "sat one-hot phase=0 seed=7, sat one-hot phase=1 seed=7",
        ),
    ],
)
def test_options_combine(options, expected):
    assert ", ".join(labels(**options)) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["one-hit"]}, "did you mean 'one-hot'"),
        ({"strategies": ["linkd"]}, "did you mean 'linked'"),
        ({"engines": ["sat:glucos4"]}, "did you mean 'glucose4'"),
        ({"amos": ["pairwize"]}, "did you mean 'pairwise'"),
        ({"models": ["missing.py"]}, "missing.py: No such file"),
        ({"models": ["all-different"], "amos": ["ladder"]}, "for CNF models"),
        ({"params": [("seed", "1")]}, "one kind of solver"),
    ],
)
def test_bad_options_are_refused_before_any_run(options, message):
    with pytest.raises(PuzzleError, match=message):
        labels(**options)


# The verdict


def run(name, status, found, best=None, finds_one=False):
    sample = Sample(Result(status=status, found=found, best=best), peak_memory=1)
    return Run(Contender("sat", name, finds_one=finds_one), (sample,))


@pytest.mark.parametrize(
    ("other", "agree"),
    [
        (run("b", "complete", 6, 2), True),
        (run("b", "complete", 5, 2), False),
        (run("b", "complete", 6, 3), False),
        (run("b", "timeout", 6, 2), None),
        (run("b", "timeout", 7, 2), False),
        (run("b", "timeout", 0, 1), False),
        (run("b", "limit", 1, finds_one=True), None),
        (run("b", "complete", 0, finds_one=True), False),
        (Run(Contender("sat", "b"), fault="crashed"), None),
        (Run(Contender("sat", "b"), fault="wrong", message="wrongly allows 1,1"), False),
    ],
)
def test_agreement_needs_two_answers_and_no_contradiction(other, agree):
    assert Comparison("p", (run("a", "complete", 6, 2), other)).agree is agree


def test_an_unfinished_run_has_no_count_and_no_share_in_agreement():
    runs = (run("a", "complete", 6), run("b", "complete", 6), run("c", "timeout", 4))
    rows = Comparison("p", runs).to_json()
    assert [(row["count"], row["agree"]) for row in rows] == [(6, True), (6, True), (None, None)]


# Running


def test_every_method_runs_by_default(tmp_path):
    ran = cli("compare", "permutations", "size=4", "--repeat", 3, "--json", "-o", tmp_path / "runs.json")
    assert ran.status == 0
    saved = json.loads((tmp_path / "runs.json").read_text())
    assert [row | line for row, line in zip(saved, ran.lines, strict=True)] == saved
    assert [row["method"] for row in ran.lines] == labels()
    for row in ran.lines:
        assert (row["status"], row["count"], row["agree"], row["repeats"]) == ("complete", 24, True, 3)
        assert 0 < row["min_seconds"] <= row["seconds"] <= row["max_seconds"]
        assert row["build_seconds"] >= 0 and row["solve_seconds"] > 0 and row["peak_memory"] > 10**7
        assert row["nodes"] if row["strategy"] else row["variables"] and row["constraints"]


def test_a_crash_or_a_refusal_is_a_row(tmp_path):
    crashes = one_hot_with(tmp_path / "crashes.py", "import os; os._exit(9)")
    (tmp_path / "at_import.py").write_text("import os\nos._exit(7)\n")
    refuses = one_hot_with(
        tmp_path / "refuses.py", "import puzzlelab.modelling as m; raise m.Unsupported('no')"
    )
    models = [crashes, tmp_path / "at_import.py", refuses, "one-hot"]
    ran = cli("compare", *THREE, "--engine=sat", *(f"--model={model}" for model in models), "--json")
    assert ran.status == 0
    assert [row["status"] for row in ran.lines] == ["crashed", "crashed", "refused", "complete"]
    assert [row["count"] for row in ran.lines] == [None, None, None, 6]
    assert "status 9" in ran.lines[0]["message"]
    assert {row["agree"] for row in ran.lines} == {None}


def test_when_no_run_finishes_the_question_is_open():
    ran = cli("compare", "permutations", "size=14", "--strategy=plain", "--time-limit=0.1", "--repeat=50")
    assert ran.status == 3
    assert "timeout, >= " in ran.out
    assert "agree" not in ran.out


def test_a_run_that_cannot_be_stopped_is_killed_and_the_next_puzzle_still_runs(tmp_path):
    # The power never lets go of the interpreter, so nothing inside the process can end it.
    stuck = one_hot_with(tmp_path / "stuck.py", "size == 4 and pow(3, 2**10**7, 7**10**4)")
    puzzles = [Permutations(size=4), Permutations(size=2)]
    first, second = runs_of(puzzles, Contender("sat", stuck), seconds=1)
    assert first.runs[0].status == "timeout"
    assert "killed" in first.runs[0].message
    assert second.runs[0].result.count == 2


def test_memory_is_limited_and_measured_for_each_puzzle(tmp_path):
    hold = "kept = b'x' * 300_000_000 if size == 4 else b''; import time; time.sleep(len(kept) / 5e8)"
    greedy = Contender("sat", one_hot_with(tmp_path / "greedy.py", hold))
    big, small = runs_of([Permutations(size=4), Permutations(size=2)], greedy, memory="200M")
    assert big.runs[0].status == "memory"
    assert small.runs[0].status == "complete"
    assert small.runs[0].costs["peak_memory"] < 200 << 20 < big.runs[0].costs["peak_memory"]


def test_a_cold_cache_is_no_time_out(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    (comparison,) = runs_of([Permutations(size=4)], Contender("backtrack", strategy="scan"), seconds=0.2)
    assert comparison.runs[0].result.count == 24
    assert list(tmp_path.rglob("*.nbc")) or list(tmp_path.rglob("*.code"))


def test_puzzles_and_repeats_share_a_process(tmp_path):
    log = tmp_path / "processes"
    logs = one_hot_with(tmp_path / "logs.py", f"import os; print(os.getpid(), file=open({str(log)!r}, 'a'))")
    sizes = [1, 2, 3] * 10
    comparisons = runs_of([Permutations(size=size) for size in sizes], Contender("sat", logs), repeats=2)
    assert [each.runs[0].result.count for each in comparisons] == [1, 2, 6] * 10
    processes = log.read_text().split()
    assert len(processes) >= 60
    assert len(set(processes)) == 2
    assert str(os.getpid()) not in processes


def test_a_model_that_only_finds_is_asked_for_one_solution():
    (puzzle,) = load("peg", board="triangle:4", empty=1)
    selection = Selection(models=["several-jumps"], strategies=["plain"])
    (comparison,) = runs_of([puzzle], *contenders(puzzle, Question(), selection))
    counted, found = comparison.to_json()
    assert counted["count"] > 1
    assert (found["method"], found["found"], found["count"]) == ("sat several-jumps (finds one)", 1, None)
    assert comparison.agree is None


def test_ctrl_c_keeps_the_finished_runs_and_leaves_no_child(tmp_path):
    started = tmp_path / "started"
    sleeps = one_hot_with(tmp_path / "sleeps.py", f"open({str(started)!r}, 'w'); import time; time.sleep(99)")
    words = ["compare", *THREE, "--strategy=plain", "--model", sleeps, "--time-limit=99", "--json"]
    with subprocess.Popen([*COMMAND, *words], stdout=subprocess.PIPE, text=True) as command:
        while not started.exists():
            assert command.poll() is None
            time.sleep(0.05)
        children = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(signal.SIGINT)
        out, _ = command.communicate(timeout=60)
    assert command.returncode == 130
    assert json.loads(out)["count"] == 6
    assert children
    assert not any(child.is_running() for child in children)


# Reports


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links |= {value for name, value in attributes if name.endswith(("href", "src"))}

    def handle_data(self, data):
        self.texts.append((self.lasttag, data))


def test_the_html_report_stands_alone_and_keeps_names_as_text(tmp_path):
    name = r"<script>$\x$ 解.py"
    one_hot_with(tmp_path / name, "pass")
    ran = cli("compare", *THREE, "--strategy=plain", "--model", name, "-o", "report.html", cwd=tmp_path)
    assert (ran.status, ran.err) == (0, "")
    page = Page(tmp_path / "report.html")
    assert {"table", "svg"} <= page.tags
    assert "script" not in page.tags
    assert all(link.startswith("#") for link in page.links)
    assert {("td", f"sat {name}"), ("text", f"sat {name}")} <= set(page.texts)
    assert any(re.search(r"Python 3.*ortools \d", text) for _, text in page.texts)


def test_a_file_gets_a_cactus_plot_and_its_bad_line_is_reported(tmp_path):
    (tmp_path / "grids.txt").write_text(
        "1234341221434...\n12343412........\n123434122143432\n12343..2....4...\n"
    )
    words = ["grids.txt", "--strategy=plain", "--model=minimal-cnf", "-o", "report.html"]
    ran = cli("compare", *words, cwd=tmp_path)
    assert ran.status == 2
    assert "grids.txt:3" in ran.err
    assert "3 puzzles: agree on 3" in ran.out
    assert {("text", "puzzles answered"), ("td", "grids.txt:4")} <= set(Page(tmp_path / "report.html").texts)


def test_csv_cells_are_no_formulas(tmp_path):
    one_hot_with(tmp_path / "=1+1.py", "pass")
    ran = cli("compare", *THREE, "--engine=sat", "--model", "=1+1.py", "-o", "runs.csv", cwd=tmp_path)
    assert ran.status == 0
    (row,) = csv.DictReader((tmp_path / "runs.csv").read_text().splitlines())
    assert (row["model"], row["count"], row["variables"], row["agree"]) == ("'=1+1.py", "6", "9", "")


def test_a_missing_matplotlib_is_named_before_any_run(tmp_path):
    script = "import sys; sys.modules['matplotlib'] = None; from puzzlelab.__main__ import main; main()"
    words = ["compare", *THREE, "-o", tmp_path / "report.html"]
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "plot extra" in done.stderr


@pytest.mark.parametrize(("output", "message"), [("runs.htlm", "'.html'"), ("p.json", "is an input")])
def test_a_bad_output_is_refused_before_any_run(tmp_path, output, message):
    (tmp_path / "p.json").write_text(Permutations(size=3).to_line())
    ran = cli("compare", "p.json", "-o", output, cwd=tmp_path)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_all_models_run_on_each_named_engine():
    rows = puzzlelab.compare(puzzlelab.Permutations(3), model="all", engine=["cpsat", "sat"]).to_json()
    assert sorted(row["method"] for row in rows) == [
        "cpsat all-different", "cpsat one-hot", "sat all-different", "sat one-hot",
    ]  # fmt: skip


def test_an_import_is_not_part_of_a_models_time(tmp_path):
    marks = tmp_path / "marks"
    code = f"import sys, time; open({str(marks)!r}, 'a').write(f'{{\"wave\" in sys.modules}} '); import wave"
    code += "; time.sleep(0.6)"
    puzzlelab.compare(puzzlelab.Permutations(3), model=one_hot_with(tmp_path / "m.py", code), engine="sat")
    assert marks.read_text().split()[-1] == "True"

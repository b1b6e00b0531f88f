"""Limits, Ctrl-C, crashes and closed streams, as a user of the command line meets them."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from helpers import COMMAND, cli

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals or a POSIX shell")

FAMILY = """
import ctypes, itertools, os, pathlib, sys
from puzzlelab import Puzzle

class Trouble(Puzzle):
    n: int = 1
    def check(self, solution):
        pass

def swallow():
    while True:
        try:
            while True:
                sum(range(1000))
        except BaseException:
            pass

def search(puzzle):
    yield 1
    if puzzle.n == 1:
        pathlib.Path(__file__).with_suffix(".pid").write_text(str(os.getpid()))
        {trouble}
"""
STUCK_IN_C = "sum(itertools.count())"


@pytest.fixture
def family(tmp_path):
    def write(trouble):
        (tmp_path / "trouble.py").write_text(FAMILY.format(trouble=trouble))
        return tmp_path / "trouble.py"

    return write


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process_id):
    try:
        return psutil.Process(process_id).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("trouble", [STUCK_IN_C, "swallow()"])
def test_the_time_limit_ends_code_that_cannot_be_interrupted(family, trouble):
    ran = cli("count", family(trouble), "--time-limit", 1, "--json")
    assert (ran.status, ran.json["status"], ran.json["count"]) == (3, "timeout", None)


def test_the_memory_limit_ends_code_that_holds_the_gil(family):
    trouble = "sum(itertools.chain(list(range(5_000_000)), itertools.count()))"
    ran = cli("count", family(trouble), "--memory", "120M", "--json")
    assert (ran.status, ran.json["status"]) == (3, "memory")


def test_a_worker_that_is_stuck_in_c_is_ended_too(family, tmp_path):
    (tmp_path / "two.jsonl").write_text('{"n": 2}\n{"n": 1}\n')
    ran = cli("count", family(STUCK_IN_C), tmp_path / "two.jsonl", "--jobs", 2, "--time-limit", 1, "--json")
    assert (ran.status, ran.lines[-1]["status"]) == (3, "timeout")


@posix_only
@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_signal_ends_code_that_holds_the_gil(family, sent, status, tmp_path):
    if sent == "SIGKILL" and sys.platform != "linux":
        pytest.skip("only Linux kills a child with its parent")
    path = family(STUCK_IN_C)
    with subprocess.Popen(
        [*COMMAND, "count", path],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_for(lambda: path.with_suffix(".pid").exists() and path.with_suffix(".pid").read_text())
        process.send_signal(getattr(signal, sent))
        assert process.wait(60) == status
    wait_for(lambda: is_gone(int(path.with_suffix(".pid").read_text())))


@pytest.mark.parametrize("trouble", ["os._exit(0)", "os._exit(1)", "ctypes.string_at(1)", "sys.exit(0)"])
def test_a_crash_in_a_users_file_is_no_answer(family, trouble):
    ran = cli("count", family(trouble))
    assert ran.status in (2, 70)
    assert ran.err.startswith("puzzlelab: ")
    assert not ran.out


@pytest.mark.parametrize(
    "fault",
    [
        "sys.modules['typer'] = None",
        "answering.answer = lambda *_, **__: 1 / 0",
        "answering.answer = lambda *_, **__: sys.exit(0)",
        "answering.answer = lambda *_, **__: input()",
        pytest.param("answering.answer = lambda *_, **__: ctypes.CDLL(None).exit(1)", marks=posix_only),
    ],
)
def test_a_crash_of_our_own_has_a_status_of_its_own(fault):
    setting = f"import ctypes, sys; import puzzlelab.verbs.solve as answering; {fault}"
    script = f"{setting}; from puzzlelab.__main__ import main; main()"
    command = [sys.executable, "-c", script, "count", "permutations", "size=3"]
    assert subprocess.run(command, input="", capture_output=True, timeout=120).returncode == 70


def in_shell(words, redirection):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *COMMAND, *words.split()]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@posix_only
@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_leave_the_exit_status_right(closed):
    done = in_shell("solve permutations size=3", closed)
    assert (done.returncode, done.stderr) == (0, "")
    assert in_shell("solve nothing-of-the-kind", closed).returncode == 2


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
def test_a_full_disk_is_an_error_for_answers_and_none_for_remarks():
    assert in_shell("count permutations size=3", ">/dev/full").returncode == 2
    done = in_shell("count eight-queens --up-to-symmetry --strategy plain --json", "2>/dev/full")
    assert (done.returncode, json.loads(done.stdout)["count"]) == (0, 92)


@pytest.mark.parametrize("verb", ["count", "check"])
def test_limits_hold_while_a_file_is_read(tmp_path, verb):
    lines = (f"i{k % 997} j{k % 991} k{k % 983}" for k in range(1_000_000))
    items = [f"{letter}{k}" for letter in "ijk" for k in range(997)]
    (tmp_path / "large.dlx").write_text("\n".join([" ".join(items), *lines]))
    ran = cli(verb, tmp_path / "large.dlx", "--memory", "50M", "--json")
    assert (ran.status, ran.json["status"], ran.json["count"]) == (3, "memory", None)
    assert "while reading" in ran.err

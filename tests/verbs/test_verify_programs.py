"""Solvers that are programs, the ill-behaved ones above all."""

import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest
from helpers import COMMAND, patient_cli

from puzzlelab import Cover, Peg, Permutations, PuzzleError, verify
from puzzlelab.verbs.verify import program
from puzzlelab.verbs.verify.protocol import Output, hang

ONE = Permutations(size=1)
WRONG_FROM_THREE = shlex.join(["sed", 's/.*: 1}/1/; s/.*: 2}/1,2/; s/.*"size".*/1,1,1/'])


def shell(script):
    return ["sh", "-c", script]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("script", "fault", "says"),
    [("echo 1; echo 'bad luck' >&2; exit 3", "crash", "bad luck"),
     ("kill -KILL $$", "crash", "signal 9"),
     ("yes", "flood", "standard output"),
     ("yes >&2", "flood", "standard error"),
     ("head -c 6000000 /dev/zero | tr '\\0' x", "flood", "one line"),
     ("printf '\\377\\376\\375'", "no-answer", "no solution")],
)  # fmt: skip
def test_a_bad_ending_is_a_fault(script, fault, says):
    report = verify(ONE, shell(script))
    assert report.fault == fault and says in str(report)


@pytest.mark.parametrize(
    "script", ["sleep 300", "echo 1; exec >&- 2>&-; sleep 300", "trap '' TERM; sleep 300"]
)
def test_a_hang_is_a_fault(script):
    assert verify(ONE, shell(script), time_limit=0.2).fault == "hang"


def test_a_hang_is_shrunk_and_a_slow_answer_is_not_taken_for_one(monkeypatch):
    def run(self, puzzles, conventions, seconds, most_bytes):
        """No clock is read: the answer to size 1 takes 7 s, and the others never come."""
        return (
            Output(["1"], seconds=7) if puzzles[0].size == 1 and seconds > 7 else Output(mishap=hang(seconds))
        )

    monkeypatch.setattr(program.Program, "run", run)
    monkeypatch.setattr("puzzlelab.verbs.verify.trial._LEAST_PATIENCE", 0.5)
    report = verify(Permutations(size=3), "solver", time_limit=20)
    assert (report.fault, report.puzzle.size) == ("hang", 2)


def test_a_non_zero_status_is_a_crash_unless_it_is_declared_to_mean_no_solution():
    unsolvable = Peg(board="#o#")
    report = verify(unsolvable, "false")
    assert report.fault == "crash"
    assert verify(unsolvable, "false", no_solution_status=1).passed
    assert verify(ONE, "false", no_solution_status=1).fault == "no-answer"


def test_a_solver_need_not_read_its_input():
    names = " ".join(f"item{number}" for number in range(9000))
    puzzle = Cover(options=[names])
    assert len(puzzle.to_line()) > 1 << 17
    assert verify(puzzle, "echo 1").passed


def test_children_are_ended_with_the_solver(tmp_path):
    pid = tmp_path / "pid"
    assert verify(ONE, shell(f"sleep 300 & echo $! > {pid}; echo 1"))
    wait_until(lambda: has_ended(pid))


def test_children_are_ended_with_a_solver_that_hangs(tmp_path):
    pid, seconds = tmp_path / "pid", 0.2
    while not (pid.exists() and pid.read_text()):  # until it has had the time to start one
        seconds *= 2
        assert verify(ONE, shell(f"sleep 3000 & echo $! > {pid}; wait"), time_limit=seconds).fault == "hang"
    wait_until(lambda: has_ended(pid))


def test_ctrl_c_ends_the_solver_and_its_children(tmp_path):
    pid = tmp_path / "pid"
    solver = shlex.join(shell(f"sleep 300 & echo $! > {pid}; wait"))
    words = [*COMMAND, "verify", "permutations", "--solver", solver, "--time-limit", "200"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        wait_until(lambda: pid.exists() and pid.read_text().strip())
        process.send_signal(signal.SIGTERM)  # handled as Ctrl-C, which a background test run may ignore
        assert process.communicate()[0].startswith("open")
    assert process.returncode == 130
    wait_until(lambda: has_ended(pid))


def test_ctrl_c_while_the_solver_starts_ends_it_too(monkeypatch):
    start, started = program.ProcessTree, []

    def interrupted(*words, **options):
        started.append(start(*words, **options))
        signal.raise_signal(signal.SIGINT)
        return started[0]

    monkeypatch.setattr(program, "ProcessTree", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            verify(ONE, "sleep 30")
    finally:
        signal.signal(signal.SIGINT, before)
    assert started[0].wait(600) == -signal.SIGKILL


def test_there_is_no_shell(tmp_path):
    verify(ONE, f"echo 1; touch {tmp_path}/made")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["./absent", "", "echo 'open", "/"])
def test_a_command_that_cannot_run_is_bad_usage(command):
    with pytest.raises(PuzzleError, match="solver"):
        verify(ONE, command)


@pytest.mark.parametrize("name", ["case.json", "permutations"])
def test_the_saved_puzzle_replays(tmp_path, name):
    first = patient_cli(
        "verify", "permutations", "size=6", "--solver", WRONG_FROM_THREE, "-o", name, cwd=tmp_path
    )
    assert first.status == 1
    replay = shlex.split(first.out.partition("to replay it: puzzlelab")[2])
    again = patient_cli(*replay, "--json", cwd=tmp_path)
    assert (again.status, again.json["fault"]) == (1, "illegal")
    assert again.json["counterexample"] in {Permutations(size).to_line() for size in (3, 4, 5, 6)}


def test_no_input_is_overwritten(tmp_path):
    texts = {
        "puzzle.toml": 'family = "permutations"\nsize = 2\n',
        "solver.py": "print(1)\n",
        "out.txt": "1\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    for name in texts:
        way = ["--answers", name] if name == "out.txt" else ["--solver", f"{sys.executable} solver.py"]
        assert patient_cli("verify", "puzzle.toml", *way, "-o", name, cwd=tmp_path).status == 2
    assert texts == {path.name: path.read_text() for path in tmp_path.iterdir()}


def test_a_seed_is_chosen_and_shown_and_a_pass_saves_nothing(tmp_path):
    words = ["permutations", "--solver", WRONG_FROM_THREE, "--random", "2", "--no-hard", "-o", "case.toml"]
    ran = patient_cli("verify", *words, cwd=tmp_path)
    assert ran.status == 0 and ran.out.startswith("passed (2 cases, seed ")
    assert not list(tmp_path.iterdir())


def test_a_solver_cannot_drive_the_terminal():
    ran = patient_cli(
        "verify", "permutations", "--solver", shlex.join(shell("printf '\\033[2J' >&2; exit 1"))
    )
    assert "[2J" in ran.out and "\033" not in ran.out


@pytest.mark.parametrize(
    ("text", "mode", "advice"),
    [
        ("#!/bin/sh\n", 0o644, "chmod"),
        ("echo 1\n", 0o755, "no #! line"),
        ("#!/bin/sh\r\n", 0o755, "line end"),
    ],
)
def test_a_script_that_cannot_start_says_why(tmp_path, text, mode, advice):
    (script := tmp_path / "solver").write_bytes(text.encode())
    script.chmod(mode)
    with pytest.raises(PuzzleError, match=advice):
        verify("permutations", script)


def test_a_pipe_is_refused_unless_a_shell_is_named():
    for command in ("echo 1 | cat", "echo 1 2>/dev/null", "cat <{file}"):
        with pytest.raises(PuzzleError, match="no shell"):
            verify(ONE, command)
    assert verify(ONE, "sed 's/.*/1/' /dev/stdin") and verify(ONE, "expr 1 '|' 2")
    ran = patient_cli("verify", "permutations", "size=1", "--solver", "sh -c 'echo 1 | cat'")
    assert (ran.status, "no shell" in ran.err) == (0, False)

"""Limits and crashes, from Python: they reach any code, and never end the caller."""

import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

import puzzlelab
from puzzlelab import Crash, Puzzle, PuzzleError, processes, system
from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import OutOfLimits
from puzzlelab.runtime import worker
from puzzlelab.runtime.settings import Limits
from puzzlelab.runtime.worker import Worker
from puzzlelab.verbs import loading

FAMILY = """
import ctypes, itertools, os, pathlib, time
from puzzlelab import Puzzle
from puzzlelab.modelling import Decisions

def trouble(place):
    if place == {place!r}:
        pathlib.Path(__file__).with_suffix(".pid").write_text(str(os.getpid()))
        {trouble}

trouble("top")

class Trouble(Puzzle):
    def check(self, solution):
        trouble("check")

    def draw(self, solution):
        trouble("draw")
        return "x"

def search(puzzle):
    yield 1
    trouble("search")

def cnf(puzzle, formula):
    trouble("model")
    return Decisions([], lambda _: 1)
"""
ENDLESS = {"python": "while True: pass", "c": "sum(itertools.count())", "asleep": "time.sleep(999)"}


@pytest.fixture(params=[True, False], ids=["fork", "spawn"])
def any_worker(request, monkeypatch):
    monkeypatch.setattr(processes, "CAN_FORK", request.param and processes.CAN_FORK)
    worker.retire_idle_workers()


def written(tmp_path, place, trouble):
    (tmp_path / "trouble.py").write_text(FAMILY.format(place=place, trouble=trouble))
    return tmp_path / "trouble.py"


def machine_lag():
    """How much longer than a second a second's work takes now. It is about 0 on a quiet machine."""
    start, processor = time.monotonic(), time.process_time()
    while time.process_time() < processor + 0.05:
        pass
    return 20 * (time.monotonic() - start - 0.05)


@pytest.mark.parametrize("kind", ENDLESS)
@pytest.mark.parametrize("place", ["top", "search", "model"])
def test_a_time_limit_holds_within_a_second(tmp_path, place, kind):
    path, engine = written(tmp_path, place, ENDLESS[kind]), "sat" if place == "model" else "backtrack"
    puzzlelab.count(written(tmp_path / "..", None, ""), engine=engine)  # the imports
    for _ in range(5):  # a busy machine may make any one try late
        start = time.monotonic()
        try:
            assert puzzlelab.count(path, engine=engine, time_limit=0.3).status == "timeout"
        except OutOfLimits:
            assert place == "top"
        if (late := time.monotonic() - start - 0.3) < 1 + machine_lag():
            break
    else:
        pytest.fail(f"it was {late:.1f} s late")
    if (mark := path.with_suffix(".pid")).exists():
        assert not psutil.pid_exists(int(mark.read_text()))


@pytest.mark.parametrize("trouble", ["os.abort()", "os._exit(0)"])
@pytest.mark.parametrize("place", ["top", "check", "draw", "search", "model"])
def test_a_crash_in_a_file_is_an_exception(tmp_path, place, trouble):
    engine = "sat" if place == "model" else "backtrack"
    with pytest.raises(Crash, match="ended with"):
        puzzlelab.solve(written(tmp_path, place, trouble), all=True, engine=engine, output=tmp_path / "x.svg")


class Live(Puzzle):
    aborts: bool = False

    def check(self, solution):
        print("checking")

    def search(self):
        yield 1
        if self.aborts:
            os.abort()


def test_a_class_of_the_callers_runs_apart_from_it(any_worker, capsys):
    assert puzzlelab.count(Live()).count == 1
    assert capsys.readouterr() == ("", "checking\n")
    with pytest.raises(Crash):
        puzzlelab.count(Live(aborts=True))


def test_a_file_and_a_model_run_in_either_kind_of_worker(any_worker, tmp_path):
    assert puzzlelab.check(written(tmp_path, None, ""), engine="sat").agree
    with pytest.raises(PuzzleError, match=r"trouble.py:9: ZeroDivisionError"):
        puzzlelab.count(written(tmp_path, "search", "1 / 0"))


def test_a_solvers_abort_is_an_exception(monkeypatch):
    monkeypatch.setattr("puzzlelab.engines.sat.Sat.assignments", lambda *_: os.abort())
    worker.retire_idle_workers()
    if not worker.can_fork():
        pytest.skip("only a fork sees the planted fault")
    with pytest.raises(Crash):
        puzzlelab.count(puzzlelab.Permutations(3), engine="sat")
    monkeypatch.undo()
    assert puzzlelab.count(puzzlelab.Permutations(3), engine="sat").count == 6


def test_the_time_limit_ends_the_wait_for_a_reader(monkeypatch, tmp_path):
    is_over = threading.Event()

    def spin(*_):
        while not is_over.is_set():
            pass

    monkeypatch.setattr(loading, "items_in", spin)
    (tmp_path / "endless.txt").write_text("1")
    with pytest.raises(OutOfLimits, match="while reading"):
        loading.open_input(str(tmp_path / "endless.txt"), {}, limits=Limits(0.1))
    is_over.set()


def test_what_a_stopped_run_left_behind_does_not_count_against_the_next():
    monitor = Monitor()
    with monitor.catching_stops():
        circle = [b"x" * (100 << 20)]
        circle.append(circle)
        monitor.stop("memory")
    limit = system.memory_in_use() - (50 << 20)
    del circle
    assert not system.exceeds(limit)


@pytest.mark.skipif(not processes.CAN_FORK, reason="only a fork inherits pipes")
def test_a_worker_that_left_by_itself_does_not_harm_the_next():
    gone = Worker()
    gone.call(os.getpid)
    number, taken = gone._process.replies.fileno(), []
    os.kill(gone.pid, signal.SIGKILL)  # as when it has idled for long
    while not gone._process.replies.closed:
        time.sleep(0.01)
    while (lowest := os.open(os.devnull, os.O_RDONLY)) < number:  # the next pipe is to get that number
        taken.append(lowest)
    os.close(lowest)
    later = Worker()
    assert [later.call(time.sleep, 0.05), later.call(abs, -1)] == [None, 1]
    gone.kill()
    later.kill()
    for each in taken:
        os.close(each)


def test_a_worker_can_start_while_another_thread_imports(tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text("import time\ntime.sleep(0.3)\nanswer = 42\n")
    monkeypatch.syspath_prepend(tmp_path)
    threading.Thread(target=__import__, args=("slow_to_import",)).start()
    while "slow_to_import" not in sys.modules:
        time.sleep(0.001)
    worker = Worker()
    assert worker.call(eval, "__import__('slow_to_import').answer", seconds=20) == 42
    worker.kill()


INTERRUPTED_FORK = """
import os, signal, psutil, puzzlelab
signal.signal(signal.SIGINT, signal.default_int_handler)
os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGINT))
try:
    puzzlelab.count("queens", keys={"n": 4}, engine="sat")
except KeyboardInterrupt:
    print("interrupted, leaving", psutil.Process().children())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_ctrl_c_during_a_fork_is_not_lost():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_FORK], capture_output=True, text=True)
    assert done.stdout == "interrupted, leaving []\n", done.stderr

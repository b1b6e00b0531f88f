"""Kills, Ctrl-C, more cores and Dask all give the same exact count."""

import json
import resource
import signal
import subprocess
import sys
import time
import tomllib
from contextlib import ExitStack
from math import factorial
from pathlib import Path

import psutil
import pytest
from helpers import COMMAND, cli

import puzzlelab
from puzzlelab import Permutations

LONG = ["count", "permutations", "size=12", "--json"]
TOTAL = factorial(12)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.02)


def finished_parts(path):
    return len(json.loads(path.read_text())["state"]["finished"]) if path.exists() else 0


@pytest.fixture
def start():
    with ExitStack() as stack:

        def launch(*command, **options):
            process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True, **options)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield launch


@pytest.mark.parametrize(("engine", "size"), [("backtrack", 11), ("sat", 5), ("cpsat", 5)])
def test_the_count_does_not_depend_on_jobs(engine, size):
    counts = {puzzlelab.count(Permutations(size), engine=engine, jobs=jobs).count for jobs in (1, 3)}
    assert counts == {factorial(size)}


@pytest.mark.parametrize("seconds", [0, 0.003, 60])
def test_each_part_counts_once_however_soon_a_task_hands_its_bundle_back(seconds, monkeypatch, tmp_path):
    monkeypatch.setattr("puzzlelab.runtime.parts._SECONDS_A_TASK", seconds)
    path = tmp_path / "count.ckpt"
    assert puzzlelab.count(Permutations(10), jobs=3, checkpoint=path).count == factorial(10)
    assert finished_parts(path) == len(json.loads(path.read_text())["state"]["parts"]) > 50


def test_a_count_survives_kill_and_ctrl_c(tmp_path, start):
    path = tmp_path / "count.ckpt"
    slow = [*LONG, "--checkpoint", path]
    for stop in (signal.SIGKILL, signal.SIGINT):
        before = finished_parts(path)
        process = start(*COMMAND, *slow, "--jobs", 1)
        wait_for(lambda before=before: finished_parts(path) > before)
        process.send_signal(stop)
        output = process.communicate()[0]
    stopped = json.loads(output)
    assert (process.returncode, stopped["status"], stopped["count"]) == (130, "interrupted", None)
    assert 0 < stopped["found"] < TOTAL

    assert cli(*slow, "--jobs", 2).json["count"] == TOTAL
    saved = path.read_bytes()
    assert cli(*slow).json["count"] == TOTAL
    assert path.read_bytes() == saved


def test_a_staged_model_resumes_at_the_right_stage(tmp_path):
    puzzle, path = puzzlelab.Cubes(ways=4), tmp_path / "count.ckpt"
    assert puzzlelab.count(puzzle, engine="cpsat", checkpoint=path, limit=1, jobs=1).best == 4118877
    assert puzzlelab.count(puzzle, engine="cpsat", checkpoint=path, jobs=1).count == 1


def test_a_long_count_in_one_part_warns_that_its_checkpoint_saves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("puzzlelab.runtime.checkpoint._WARN_OF_ONE_PART_SECONDS", 0)
    with pytest.warns(UserWarning, match="does not split") as caught:
        puzzlelab.count(Permutations(14), strategy="plain", checkpoint=tmp_path / "count.ckpt", time_limit=1)
    assert len(caught) == 1


def test_a_foreign_or_damaged_checkpoint_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "count.ckpt"
    puzzlelab.count(Permutations(4), checkpoint=path)
    good = path.read_text()
    for size, engine, text, cause in [
        (5, "auto", good, "another puzzle"),
        (4, "sat", good, "another method"),
        (4, "auto", good.replace("[24,", "[25,"), "damaged"),
        (4, "auto", good[:-20], "damaged"),
        (4, "auto", "[]", "damaged"),
        (4, "auto", good.replace('"version": 1', '"version": 9'), "later puzzlelab"),
    ]:
        path.write_text(text)
        with pytest.raises(puzzlelab.PuzzleError, match=cause):
            puzzlelab.count(Permutations(size), engine=engine, checkpoint=path)
        assert path.read_text() == text


@pytest.mark.parametrize(
    "stored", sorted((Path(__file__).parent / "checkpoints").glob("*.ckpt")), ids=lambda p: p.stem
)
def test_a_stored_half_finished_checkpoint_still_resumes(stored, tmp_path):
    """If this fails, a method's parts have changed their meaning, and users' checkpoints would miscount."""
    name = stored.with_suffix(".toml")
    published = tomllib.loads(name.read_text())["published"]
    total, distinct = published["count"], published.get("distinct")  # not every family knows its symmetry
    copy = tmp_path / stored.name
    copy.write_bytes(stored.read_bytes())
    assert finished_parts(copy) > 0
    result = puzzlelab.count(name, up_to_symmetry=True, checkpoint=copy, jobs=1)
    assert (result.count, result.distinct) == (total, distinct)


def test_a_full_disk_is_a_clear_error_and_keeps_the_last_checkpoint(tmp_path, start):
    path = tmp_path / "count.ckpt"
    words = ["count", "permutations", "size=10", "--checkpoint", path]
    cli(*words, "--limit", 100_000)
    good = path.read_bytes()
    cramped = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(good), len(good)))  # noqa: E731
    process = start(*COMMAND, *words, stderr=subprocess.PIPE, preexec_fn=cramped)
    assert "cannot write" in process.communicate()[1]
    assert (process.returncode, path.read_bytes(), len(list(tmp_path.iterdir()))) == (2, good, 1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_child_outlives_the_command(stop, start):
    process = start(*COMMAND, *LONG, "--engine", "sat", "--jobs", 2)
    wait_for(lambda: len(psutil.Process(process.pid).children(recursive=True)) == 3)
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(stop)
    process.wait()
    wait_for(lambda: all(not child.is_running() or child.status() == "zombie" for child in children), 20)


def test_stopped_workers_add_what_they_found_to_the_lower_bound():
    result = puzzlelab.count(Permutations(12), engine="sat", jobs=2, time_limit=5)
    assert (result.status, result.count) == ("timeout", None)
    assert result.found > 0  # though no part is small enough to have finished


def test_a_closed_pipe_ends_the_command_quietly(start):
    process = start(
        *COMMAND, "solve", "permutations", "size=12", "--all", "--strategy", "plain", stderr=subprocess.PIPE
    )
    assert process.stdout.readline() == "1,2,3,4,5,6,7,8,9,10,11,12\n"
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (0, "")


def test_a_count_on_two_cores_that_stops_at_the_limit_has_found_that_many():
    for _ in range(20):
        result = puzzlelab.count(Permutations(size=11), limit=100, jobs=2, strategy="linked")
        assert (result.status, result.found) == ("limit", 100)


def test_the_memory_limit_gives_a_status_and_no_count():
    ran = cli("count", "peg", "board=french", "empty=0", "--memory", "300M", "--json")
    assert (ran.status, ran.json["status"], ran.json["count"]) == (3, "memory", None)


def test_a_local_cluster_runs_a_users_model(tmp_path):
    model = tmp_path / "mine.py"
    model.write_text(
        Path(cli("list", "permutations", "--json").json["models"]["one-hot"]["file"]).read_text()
    )
    assert (
        cli("count", "permutations", "size=5", "--model", model, "--cluster", "local", "--json").json["count"]
        == 120
    )


def test_a_real_cluster_loses_a_worker_and_keeps_the_count(tmp_path, start):
    quiet = {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
    dask = [sys.executable, "-m", "dask"]
    loopback = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
    note = tmp_path / "scheduler.json"
    scheduler = start(*dask, "scheduler", *loopback, "--port", 0, "--scheduler-file", note, **quiet)
    wait_for(lambda: note.exists() and note.read_text().endswith("}"))
    address = json.loads(note.read_text())["address"]
    words = [*LONG, "--cluster", address]

    idle = cli(*words)
    assert (idle.status, "no workers" in idle.err) == (2, True)

    worker = [*dask, "worker", address, *loopback, "--no-nanny", "--nthreads", 1]
    workers = [start(*worker, **quiet) for _ in range(2)]
    path = tmp_path / "count.ckpt"
    count = start(*COMMAND, *words, "--checkpoint", path)
    wait_for(lambda: finished_parts(path) > 4)
    assert count.poll() is None
    workers[0].kill()
    assert json.loads(count.communicate()[0])["count"] == TOTAL

    workers[1].kill()
    (tmp_path / "puzzlelab" / "jobs").mkdir(parents=True)  # in the next worker's folder, this hides ours
    (tmp_path / "puzzlelab" / "jobs" / "__init__.py").touch()
    (tmp_path / "puzzlelab" / "__init__.py").write_text("__version__ = '0.0.1'\n")
    start(*worker, **quiet)
    mismatched = cli(*words)
    assert (mismatched.status, "version" in mismatched.err) == (2, True)

    scheduler.kill()
    unreachable = cli(*words)
    assert (unreachable.status, address in unreachable.err) == (2, True)

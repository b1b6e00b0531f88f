"""Clocks, and the rows of the tables."""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from puzzlelab import system
from puzzlelab.runtime import worker

PUZZLELAB = [sys.executable, "-m", "puzzlelab"]

Row = tuple[str, ...]
HEADER = ("Job", "Peer", "Peer's time", "Ours, warm", "Ratio", "Ours, whole command", "Ratio", "Target, warm")

# A child's peak memory starts at its parent's, so programs are started from a small process of their own.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
print(f"\\n{status} {wall} {cpu} {usage.ru_maxrss}", file=sys.stderr)
"""
_WITHOUT_A_WORKER = """import json, sys, puzzlelab
from puzzlelab.core.result import Question
from puzzlelab.runtime.answer import answer
from puzzlelab.runtime.settings import Settings
(puzzle,) = puzzlelab.load(sys.argv[1], **json.loads(sys.argv[3]))
answer(puzzle, Question(), Settings(engine=sys.argv[2], jobs=1, uses_workers=False))
"""


@dataclass
class Bench:
    """Where the peers and the puzzle sets are. A row whose peer is missing says so."""

    scratch: Path
    sets: Path | None
    variants: Path | None
    tdoku: Path | None
    schoku: Path | None
    iss: Path | None
    explainer: Path | None
    polycube: Path | None
    boards: Path | None
    noqx: list[str] | None
    choco: Path | None
    graphillion: Path | None
    peg_peer: list[str] | None
    korf: Path | None
    ida: Path | None
    yardsticks: dict[str, float | None] = field(default_factory=dict)
    """Peer times that several groups divide by, measured once."""


@dataclass(frozen=True)
class Process:
    wall: float
    cpu: float
    megabytes: float
    output: str
    errors: str


def _cpu_clock() -> float:
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    children = {*system.counted_children, *(each.pid for each in worker._idle)}
    # A process's clock on Linux, to the nanosecond: MAKE_PROCESS_CPUCLOCK in the kernel's posix-timers.h.
    living = sum(time.clock_gettime(~pid << 3 | 2) for pid in children)
    return time.process_time() + ended.ru_utime + ended.ru_stime + living


def cpu_seconds(work: Callable[[], object], repeat: int = 5, *, warm_up: bool = True) -> float:
    """The median CPU time of a call. A worker can escape the clocks, so it is at least the wall time."""
    if warm_up:
        work()
    times = []
    for _ in range(repeat):
        start, began = _cpu_clock(), time.perf_counter()
        work()
        times.append(max(_cpu_clock() - start, time.perf_counter() - began))
    return statistics.median(times)


def process(
    command: Sequence[object], repeat: int = 1, stdin: Path | None = None, env: dict[str, str] | None = None
) -> Process:
    """Run a whole program, and return the run with the median wall time."""
    runs = []
    for _ in range(repeat):
        with Path(stdin or os.devnull).open("rb") as source:
            words = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
            done = subprocess.run(
                words, stdin=source, capture_output=True, text=True, env=os.environ | (env or {})
            )
        errors, _, figures = done.stderr.rstrip().rpartition("\n")
        status, wall, cpu, kilobytes = map(float, figures.split())
        require(status == 0, f"{command} failed: {errors}")
        runs.append(Process(wall, cpu, kilobytes / 1024, done.stdout, errors))
    return sorted(runs, key=lambda run: run.wall)[repeat // 2]


def count_alone(path: Path, engine: str, **keys: object) -> Process:
    """A count in a single process, since a command's peak memory leaves out that of its worker."""
    return process([sys.executable, "-c", _WITHOUT_A_WORKER, path, engine, json.dumps(keys)])


def require(condition: bool, complaint: str) -> None:
    """A time counts only if the answer was right."""
    if not condition:
        raise SystemExit(f"benchmark: {complaint}")


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def whole_command(words: Sequence[object], expected: str = "", repeat: int = 5) -> float:
    """The CPU time of our command as a user runs it, on one core, with its kernels already compiled."""
    command = [*PUZZLELAB, *words, "--jobs", 1]
    run = process(command, repeat)
    run = process(command, repeat) if "compiling" in run.errors else run
    require(expected in run.output, f"{words} does not print {expected}")
    return max(run.cpu, run.wall)


def versus(
    job: str,
    ours: float,
    peer: str,
    theirs: float | None,
    target: float | None,
    whole: float | None = None,
    peer_start_up: float = 0.0,
) -> Row:
    """A row under `HEADER`. `ours` is warm, in this process, as the target is. `whole` is a command.

    `peer_start_up` is what the peer's own process would add, where `theirs` leaves it out.
    """
    warm, command = duration(ours), "" if whole is None else duration(whole)
    if theirs is None:
        return job, peer, "not found", warm, "", command, "", ""
    goal = "" if target is None else f"{target:.3g}{'' if ours / theirs <= target else ' (missed)'}"
    as_commands = "" if whole is None else _ratio(whole / (theirs + peer_start_up))
    return job, peer, duration(theirs), warm, _ratio(ours / theirs), command, as_commands, goal


def _ratio(ratio: float) -> str:
    return f"{ratio:.2g}" if ratio < 10 else f"{ratio:.0f}"

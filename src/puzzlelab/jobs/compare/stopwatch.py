"""The side of a run that is inside its process."""

import gc
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from puzzlelab.core import compiling
from puzzlelab.core.memory import memory_in_use
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.core.system import peak_memory, reset_peak_memory
from puzzlelab.engines.choice import ModelChoice
from puzzlelab.jobs.answer import answer
from puzzlelab.jobs.choose import choose
from puzzlelab.jobs.compare.runs import Sample
from puzzlelab.jobs.run import run
from puzzlelab.jobs.settings import Settings

_WARM_UP_SECONDS = 0.2
_WIND_DOWN_SECONDS = 0.2
_LEFTOVER_BYTES = 32 << 20


@dataclass(frozen=True)
class Task:
    puzzle: Puzzle[Any]
    question: Question
    settings: Settings


@dataclass(frozen=True)
class Attempt:
    sample: Sample
    compiled: bool
    """Whether a kernel had to be compiled, which ate into the time limit."""
    imported: bool
    """Whether the time includes importing a module, as a model's function may do."""
    left_running: bool
    """Whether work that could not be stopped still takes up the process."""
    resident: int

    def bloats(self, resident_at_first: int) -> bool:
        """Whether so much memory stays taken that a later puzzle's peak would be this one's."""
        return self.resident > resident_at_first + _LEFTOVER_BYTES


def load(task: Task) -> bool:
    """Import the method. True means that it has kernels, which need a warm-up."""
    choice = choose(task.puzzle, task.question, task.settings)
    choice.opener(task.puzzle)
    if isinstance(choice, ModelChoice) and not choice.model.is_cnf:
        import_module("ortools.sat.python.cp_model")  # every engine builds such a model with it
    return choice.compiled


def warm_up(task: Task) -> bool:
    """Run briefly, and let any compiling end, until no more kernels are needed. True if some were."""
    brief = replace(task.settings, limits=replace(task.settings.limits, seconds=_WARM_UP_SECONDS))
    compiled = False
    while True:
        _wait_for_work(None)
        with _CompileWatch() as watch:
            _run(replace(task, settings=brief))
            _wait_for_work(None)
        if not watch.is_set():
            return compiled
        compiled = True


def settle() -> int:
    """Spare the timed runs the cost of collecting all that was imported. Returns the resident size."""
    gc.collect()
    gc.freeze()
    return memory_in_use()


def attempt(task: Task) -> Attempt:
    reset_peak_memory()
    modules = len(sys.modules)
    with _CompileWatch() as watch:
        result = _run(task)
        ended = _wait_for_work(_WIND_DOWN_SECONDS)
    # Only a user's model pays for this, and a copy of a built-in one must not seem slower for it.
    seconds = max(0.0, round(result.seconds - result.stats.get("standardising_seconds", 0), 6))
    sample = Sample(replace(result, solutions=(), seconds=seconds), peak_memory())
    gc.collect()
    return Attempt(sample, watch.is_set(), len(sys.modules) > modules, not ended, memory_in_use())


def _run(task: Task) -> Result:
    """`auto` is timed as `count` runs it. A named method gets no short cut."""
    if task.settings.is_auto:
        return answer(task.puzzle, task.question, task.settings)
    return run(task.puzzle, choose(task.puzzle, task.question, task.settings), task.question, task.settings)


class _CompileWatch(threading.Event):
    def __enter__(self) -> "_CompileWatch":
        compiling.listeners.append(self.set)
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(ValueError):
            compiling.listeners.remove(self.set)


_IDLE_THREADS = set(threading.enumerate())


def _wait_for_work(seconds: float | None) -> bool:
    """Wait for the threads that a run has left behind. False if some go on."""
    deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
    # Threads that a solver made, and that Python only knows of, never leave the list.
    while any(type(each) is threading.Thread for each in set(threading.enumerate()) - _IDLE_THREADS):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.001)
    return True

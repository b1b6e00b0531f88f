"""One contender's process: warmed up, timed, and replaced whenever a run has spoilt it."""

import gc
import random
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, TypeVar

from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import Block, BlockAnswers, Entry
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.engines.choice import ModelChoice
from puzzlelab.errors import Crash, OutOfLimits, PuzzleError, Unsupported, WrongSolution
from puzzlelab.kernels import compiling
from puzzlelab.runtime.answer import answer
from puzzlelab.runtime.choose import choose
from puzzlelab.runtime.run import run
from puzzlelab.runtime.settings import Limits, Settings
from puzzlelab.runtime.worker import Overran, Worker, is_any_thread_at_work
from puzzlelab.system import memory_in_use, peak_memory, reset_peak_memory
from puzzlelab.verbs.compare.contenders import Contender, fits_a_block
from puzzlelab.verbs.compare.runs import Fault, Run, Sample

T = TypeVar("T")

_LOAD_SECONDS = 60.0
"""Allowed for starting Python and importing, even on a busy machine."""
_COMPILE_SECONDS = 600.0
_MOST_ATTEMPTS = 20
_GRACE_SECONDS = 3.0
"""Beyond the time limit, before a process that does not stop by itself is killed."""
_SHORT_SECONDS = 0.5
"""The first run in a process is slower by a little, which only matters if it is shorter than this."""


@dataclass(frozen=True)
class Terms:
    """What every contender is asked, within what limits, and how often."""

    limit: int | None
    limits: Limits
    repeats: int = 1
    seeds: tuple[int | None, ...] = (None,)

    def __post_init__(self) -> None:
        if self.repeats < 1:
            raise PuzzleError(f"repeat must be 1 or more, not {self.repeats}")

    @property
    def penalty(self) -> float:
        """What PAR-2 charges for a run without an answer."""
        return 2 * (self.limits.seconds or 0)

    @property
    def question(self) -> Question:
        return Question(listing=self.limit == 1, limit=self.limit)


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


def _new_worker() -> Worker:
    """Never a fork, whose peak memory would include ours."""
    return Worker(may_fork=False)


class Bench:
    def __init__(self, contender: Contender, terms: Terms, on_wait: Callable[[str], None]) -> None:
        self._contender, self._terms, self._on_wait = contender, terms, on_wait
        self._question = Question(listing=True, limit=1) if contender.finds_one else terms.question
        self._settings = Settings(
            engine=contender.engine,
            model=contender.model,
            strategy=contender.strategy,
            solver_options=contender.solver_options,
            limits=terms.limits,
            jobs=1,
            uses_workers=False,
        )
        self._process: Worker | None = None
        self._place = ""
        self._is_warm = False
        self._may_restart = True
        self._resident_at_first = 0

    def runs(self, entries: Sequence[Entry], seed: int | None) -> Iterator[Run]:
        return (self._run(entry, seed) for entry in entries)

    def _run(self, entry: Entry, seed: int | None) -> Run:
        task = Task(entry.puzzle, self._question, replace(self._settings, seed=seed))
        self._place, self._may_restart = entry.place, True
        self._report_waiting()
        try:
            return self._repeat(task)
        except Unsupported as cause:
            return self._fault("refused", str(cause))
        except WrongSolution as wrong:
            return self._fault("wrong", f"wrongly allows {wrong.solution}: {wrong.cause}")
        except OutOfLimits as stop:
            return self._fault("timeout", str(stop))
        except PuzzleError as error:
            return self._fault("failed", str(error))
        except Overran:
            self.close()
            return self._fault("timeout", "it did not stop at the time limit, and was killed")
        except Exception as error:
            self.close()
            lost = isinstance(error, Crash)
            return self._fault("crashed", str(error) if lost else f"{type(error).__name__}: {error}")

    def close(self) -> None:
        if self._process:
            self._process.kill()
        self._process, self._is_warm = None, False

    def _repeat(self, task: Task) -> Run:
        samples: list[Sample] = []
        for _ in range(self._terms.repeats):
            attempt = self._warm_attempt(task)
            samples = [*samples, attempt.sample] if attempt.sample.answered else [attempt.sample]
            if attempt.left_running or not attempt.sample.answered:
                break
        if attempt.left_running or attempt.bloats(self._resident_at_first):
            self.close()
        if len({(sample.result.found, sample.result.best) for sample in samples}) > 1:
            return self._fault("wrong", "gives different answers when it is repeated")
        return Run(self._contender, tuple(samples))

    def _warm_attempt(self, task: Task) -> Attempt:
        """Attempts that compiled a kernel, imported a module or paid for being the first, do not count."""
        allowed = (self._terms.limits.seconds or float("inf")) + _GRACE_SECONDS
        for _ in range(_MOST_ATTEMPTS):
            was_new = not self._is_warm
            self._warm_up(task)
            attempt = self._call(_timed_attempt, allowed, task)
            if attempt.compiled:
                self._call(_run_briefly, _COMPILE_SECONDS, task)
                self._after_compiling()
            elif attempt.imported and attempt.sample.answered and not attempt.left_running:
                continue
            elif attempt.left_running or not was_new or attempt.sample.result.seconds > _SHORT_SECONDS:
                break
        return attempt

    def _warm_up(self, task: Task) -> None:
        if self._is_warm:
            return
        has_kernels = self._call(_load, _LOAD_SECONDS, task)
        if has_kernels and self._call(_run_briefly, _COMPILE_SECONDS, task):
            self._after_compiling()
            self._warm_up(task)
        else:
            self._resident_at_first, self._is_warm = self._call(_settle, _LOAD_SECONDS), True

    def _call(self, function: Callable[..., T], seconds: float, *arguments: Any) -> T:
        self._process = self._process or _new_worker()
        return self._process.call(function, *arguments, seconds=seconds, on_wait=self._report_waiting)

    def _after_compiling(self) -> None:
        """The compiler's memory is not the method's, so start anew: only once, as there may be no cache."""
        compiling.announce()
        if self._may_restart:
            self._may_restart = False
            self.close()

    def _fault(self, fault: Fault, message: str) -> Run:
        return Run(self._contender, fault=fault, message=message)

    def _report_waiting(self) -> None:
        self._on_wait(f"{self._place}: {self._contender.label}")


Timing = tuple[BlockAnswers, float, int]
"""The answers, the seconds and the peak memory of one call."""


class KernelBench:
    """A family's batch kernel as a contender: one call for many puzzles, as `solve FILE` makes it."""

    def __init__(self, contender: Contender, terms: Terms, on_wait: Callable[[str], None]) -> None:
        self._contender, self._terms = contender, terms
        self._process = _new_worker()
        self._on_wait = lambda: on_wait(contender.label)
        self._limit = 1 if terms.question.wants_one else 2

    def runs(self, entries: Sequence[Entry], seed: int | None) -> Iterator[Run]:
        """Each puzzle gets an equal share of the call's time."""
        fits = [fits_a_block(entry) for entry in entries]
        runs = iter(self._timed([entry for entry, fit in zip(entries, fits, strict=True) if fit]))
        return (next(runs) if fit else self._fault("refused", "it takes only plain puzzles") for fit in fits)

    def close(self) -> None:
        self._process.kill()

    def _timed(self, entries: Sequence[Entry]) -> list[Run]:
        if not entries:
            return []
        block = family_of(entries[0].puzzle).answers.block(entries)
        allowed = (self._terms.limits.seconds or float("inf")) * len(entries) + _GRACE_SECONDS
        try:
            self._process.call(
                _timed_block, block, self._limit, seconds=_COMPILE_SECONDS + allowed
            )  # to warm up
            timings = [
                self._process.call(_timed_block, block, self._limit, seconds=allowed, on_wait=self._on_wait)
                for _ in range(self._terms.repeats)
            ]
        except WrongSolution as wrong:
            return [self._fault("wrong", f"wrongly allows {wrong.solution}: {wrong.cause}")] * len(entries)
        except Overran:
            return [self._fault("timeout", "the batch did not end in time, and was killed")] * len(entries)
        except Crash as error:
            return [self._fault("crashed", str(error))] * len(entries)
        return [self._run(timings, index) for index in range(len(entries))]

    def _run(self, timings: Sequence[Timing], index: int) -> Run:
        samples = []
        for answers, seconds, peak in timings:
            is_cut = answers.found[index] == self._limit
            if is_cut and self._limit != self._terms.limit:
                return self._fault("refused", "the batch kernel counts only to two")
            result = Result(
                status="limit" if is_cut else "complete",
                found=answers.found[index],
                engine=self._contender.engine,
                strategy=answers.strategy,
                seconds=round(seconds / len(answers.found), 9),
                nodes=int(answers.nodes[index]),
            )
            samples.append(Sample(result, peak))
        return Run(self._contender, tuple(samples))

    def _fault(self, fault: Fault, message: str) -> Run:
        return Run(self._contender, fault=fault, message=message)


# In the contender's process

_WARM_UP_SECONDS = 0.2
_WIND_DOWN_SECONDS = 0.2
_LEFTOVER_BYTES = 32 << 20


def _load(task: Task) -> bool:
    """Import the method. True means that it has kernels, which need a warm-up."""
    choice = choose(task.puzzle, task.question, task.settings)
    choice.opener(task.puzzle)
    if isinstance(choice, ModelChoice) and not choice.model.is_cnf:
        import_module("ortools.sat.python.cp_model")  # every engine builds such a model with it
    return choice.compiled


def _run_briefly(task: Task) -> bool:
    """Run briefly, and let any compiling end, until no more kernels are needed. True if some were."""
    brief = task.settings.within(_WARM_UP_SECONDS)
    compiled = False
    while True:
        with _CompileWatch() as watch:
            _run(replace(task, settings=brief))
            while not _wait_for_work(_GRACE_SECONDS) and compiling.is_busy():
                pass
        if not watch.is_set():
            return compiled
        compiled = True


def _settle() -> int:
    """Spare the timed runs the cost of collecting all that was imported. Returns the resident size."""
    gc.collect()
    gc.freeze()
    return memory_in_use()


def _timed_attempt(task: Task) -> Attempt:
    if task.settings.seed is not None:
        random.seed(task.settings.seed)  # for a user's search or model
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


def _wait_for_work(seconds: float) -> bool:
    """Wait for the threads that a run has left behind. False if some go on."""
    deadline = time.monotonic() + seconds
    while is_any_thread_at_work():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.001)
    return True


def _timed_block(block: Block, limit: int) -> Timing:
    reset_peak_memory()
    start = time.perf_counter()
    answers = block.answer(limit, Monitor())
    return answers, time.perf_counter() - start, peak_memory()

"""Running a task under limits and Ctrl-C, which are enforced from outside it.

A *task* is a function of a `Monitor`, and a *job* is a task that has been started. Our own searches poll
their monitor, and run in a thread. Users' code and native solvers may never poll, and may crash, so they run
in a worker process, which is killed if it has to be.
"""

import math
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, Generic, TypeVar, cast

from puzzlelab.core.monitor import Monitor
from puzzlelab.core.result import Status
from puzzlelab.errors import OutOfLimits, Unsupported, WrongSolution
from puzzlelab.kernels import compiling
from puzzlelab.runtime import guard, worker
from puzzlelab.runtime.settings import Limits
from puzzlelab.system import exceeds, start_deep_thread

T = TypeVar("T")
Task = Callable[[Monitor], T]

POLL_SECONDS = 0.04
_GRACE_SECONDS = 0.3
"""How long a stopped thread is given to return."""
_SILENCE_SECONDS = 0.5
"""How long a stopped worker may go without a heartbeat."""
_names = count()
_OPTIONS = ("limit", "node_budget", "cores")


class Job(ABC, Generic[T]):
    def __init__(self, monitor: Monitor) -> None:
        self.monitor = monitor

    @abstractmethod
    def wait(self, seconds: float) -> bool:
        """Whether the task has ended, waiting so long for that. It brings the monitor up to date."""

    @abstractmethod
    def pause(self, is_paused: bool) -> None: ...

    @abstractmethod
    def finish(self) -> T | None:
        """The task's value, or what it raised. One that is still running is stopped, and gives None."""

    def discard(self) -> None:
        """Stop it without waiting for its partial result."""
        self.monitor.stop("interrupted")

    @property
    def memory(self) -> int:
        """Its bytes, where they are apart from this process's."""
        return 0


def start(task: Task[T], monitor: Monitor, *, in_worker: bool) -> Job[T]:
    """A task for a worker must be picklable."""
    return _InWorker(task, monitor) if in_worker else _InThread(task, monitor)


def supervise(
    task: Task[T],
    monitor: Monitor,
    limits: Limits,
    on_poll: Callable[[Monitor], None] | None = None,
    *,
    in_worker: bool = False,
    by_work: bool = False,
) -> T | None:
    """Run the task until it ends or is stopped. It is complete only if `monitor.status` is None.

    With `by_work`, the time limit is for `monitor.worked`, so that imports and waiting do not count.
    """
    monitor.memory, began, seconds = limits.memory, time.monotonic(), limits.seconds or math.inf
    job = start(task, monitor, in_worker=in_worker)
    try:
        left = seconds
        while not job.wait(min(POLL_SECONDS, max(left, 0))) and not monitor.status:
            if (left := seconds - (monitor.worked if by_work else time.monotonic() - began)) <= 0:
                monitor.stop("timeout")
            elif exceeds(limits.memory):
                monitor.stop("memory")
            elif on_poll:
                on_poll(monitor)
    except KeyboardInterrupt:
        monitor.stop("interrupted")
    except BaseException:
        job.discard()
        raise
    return job.finish()


def within(limits: Limits, work: Callable[[], T], description: str, *, by_work: Monitor | None = None) -> T:
    """The value of work that has no partial result, such as reading a file. A limit raises `OutOfLimits`.

    The limit is for the work of the monitor `by_work`, if there is one.
    """
    monitor = by_work or Monitor()
    monitor.is_polled = False
    with guard.watching(limits, description):
        values = supervise(lambda _: [work()], monitor, limits, by_work=bool(by_work))
    raise_if_stopped(monitor.status, description)
    assert values
    return values[0]


def raise_if_stopped(status: Status | None, description: str) -> None:
    if status == "timeout" or status == "memory":
        raise OutOfLimits(status, description)
    if status == "interrupted":
        raise KeyboardInterrupt


class _InThread(Job[T]):
    """An import, a compilation or a file's reader does not poll. It is left to end by itself."""

    def __init__(self, task: Task[T], monitor: Monitor) -> None:
        super().__init__(monitor)
        self._ended, self._is_paused = threading.Event(), False
        self._value: T | None = None
        self._failure: Exception | None = None
        self._clocks = time.monotonic(), time.process_time(), len(sys.modules)
        has_begun = threading.Event()

        def work() -> None:
            try:
                with worker.at_work(), monitor.catching_stops():
                    has_begun.set()
                    self._value = task(monitor)
            except Exception as error:
                self._failure = error
                monitor.stop("interrupted")
            except BaseException:
                monitor.stop("interrupted")
            finally:
                self._ended.set()

        start_deep_thread(work)
        has_begun.wait()

    @property
    def has_ended(self) -> bool:
        return self._ended.is_set()

    def wait(self, seconds: float) -> bool:
        has_ended, monitor = self._ended.wait(seconds), self.monitor
        wall, processor, modules = self._clocks
        now = self._clocks = time.monotonic(), time.process_time(), len(sys.modules)
        monitor.is_compiling = compiling.is_busy()
        if modules == now[2] and not (monitor.is_compiling or self._is_paused):
            monitor.worked += min(now[0] - wall, now[1] - processor)
        if monitor.save and not has_ended:
            monitor.save(False)
        return has_ended

    def pause(self, is_paused: bool) -> None:
        self._is_paused = is_paused
        self.monitor.pause() if is_paused else self.monitor.resume()

    def finish(self) -> T | None:
        if not self._ended.is_set():
            self.monitor.stop("interrupted")  # an earlier status stays
            self._ended.wait(_GRACE_SECONDS if self.monitor.is_polled else 0.02)
        if self.monitor.save:
            self.monitor.save(True)
        if self._failure:
            raise self._failure
        return self._value


class _InWorker(Job[T]):
    """The worker runs the task in a thread of its own, and reports its monitor to this one."""

    def __init__(self, task: Task[T], monitor: Monitor) -> None:
        super().__init__(monitor)
        self._worker, self._is_paused = worker.borrow(), False
        self._has_begun, self._name = False, next(_names)
        self._worker.on_event = self._receive
        options = {name: getattr(monitor, name) for name in _OPTIONS}
        try:
            self._worker.start(_serve, self._name, task, options, monitor.memory, bool(monitor.watcher))
        except BaseException:
            self._worker.kill()
            raise

    def _receive(self, kind: str, *content: Any) -> None:
        if kind == "statistics" and content[0] == self._name:  # and not a late one of an earlier job
            self._has_begun = True
            vars(self.monitor).update(content[1])
        elif kind == "solution" and self.monitor.emit:
            self.monitor.emit(*content)
        elif kind == "trial" and self.monitor.watcher:
            self.monitor.watcher(*content)

    def wait(self, seconds: float) -> bool:
        return self._worker.wait(seconds)

    def pause(self, is_paused: bool) -> None:
        if is_paused != self._is_paused:
            self._is_paused = is_paused
            self._worker.pause(is_paused)

    @property
    def memory(self) -> int:
        return self._worker.memory

    def discard(self) -> None:
        super().discard()
        self._worker.kill()

    def finish(self) -> T | None:
        is_reusable = False
        try:
            if not self._worker.wait(0) and not self._stops_when_asked():
                return None
            value, status, statistics, is_reusable = self._worker.result()
        except (Unsupported, WrongSolution):
            is_reusable = True
            raise
        finally:
            worker.give_back(self._worker) if is_reusable else self._worker.kill()
        vars(self.monitor).update(statistics)
        if status:
            self.monitor.stop(status)
        return cast(T, value)

    def _stops_when_asked(self) -> bool:
        """It may take its time, to save a checkpoint, for as long as its heart beats."""
        self.monitor.stop("interrupted")
        self.pause(False)
        asked = time.monotonic()
        self._worker.interject(_stop, self._name, self.monitor.status)
        while not self._worker.wait(POLL_SECONDS):
            if time.monotonic() > max(asked, self._worker.heard_at) + _SILENCE_SECONDS:
                return False
            if not self._has_begun and time.monotonic() > asked + _SILENCE_SECONDS:
                return False
        return True


# In the worker

_monitors: dict[int, Monitor] = {}
"""By the job's name, since a stop may come before its job has begun or after it has ended."""


def _serve(name: int, task: Task[T], options: dict[str, Any], memory: int | None, is_watched: bool) -> Any:
    monitor = _monitors.setdefault(name, Monitor())
    vars(monitor).update(options, memory=memory)
    monitor.emit = partial(worker.notify, "solution")
    monitor.watcher = partial(worker.notify, "trial") if is_watched else None
    worker.heartbeat = lambda: worker.notify("statistics", name, monitor.statistics())
    worker.leaves_when_idle = True
    job = _InThread(task, monitor)
    while not job.wait(POLL_SECONDS / 2) and not monitor.status:
        if memory and exceeds(memory):  # only this process knows of its own workers
            monitor.stop("memory")
    del _monitors[name]
    return job.finish(), monitor.status, monitor.statistics(), job.has_ended


def _stop(name: int, status: Status) -> None:
    _monitors.setdefault(name, Monitor()).stop(status)

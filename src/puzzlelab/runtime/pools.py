"""Places where tasks run. A task is a function whose first argument is the job's name."""

import hashlib
import threading
import uuid
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from puzzlelab import __version__
from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import Crash
from puzzlelab.runtime.worker import Worker, at_work

_lock = threading.Lock()
_running: defaultdict[str, set[Monitor]] = defaultdict(set)
_stopped: set[str] = set()
_kept: defaultdict[str, dict[int, Any]] = defaultdict(dict)


@cache
def build_name() -> str:
    """The version and a digest of the source, since two commits can share a version and still differ."""
    root = Path(__file__).parents[1]
    folders = ("core", "engines", "families", "kernels", "modelling", "runtime")
    sources = [path.read_bytes() for folder in folders for path in sorted((root / folder).rglob("*.py"))]
    return f"{__version__}+{hashlib.sha256(b''.join(sources)).hexdigest()[:8]}"


@contextmanager
def stoppable(job: str, monitor: Monitor) -> Iterator[None]:
    """Within the block, `stop_job` reaches this monitor."""
    with _lock:
        _running[job].add(monitor)
        if job in _stopped:
            monitor.stop("interrupted")
    try:
        yield
    finally:
        with _lock:
            _running[job].discard(monitor)


def kept_for(job: str) -> dict[int, Any]:
    """Room for each thread's set-up, to be reused by the job's later parts and dropped when it ends."""
    with _lock:
        return {} if job in _stopped else _kept[job]


def stop_job(job: str) -> None:
    """Stop the job's running tasks in this process, and any that start later."""
    with _lock:
        _stopped.add(job)
        _kept.pop(job, None)
        monitors = list(_running.pop(job, ()))
    for monitor in monitors:
        monitor.stop("interrupted")


T = TypeVar("T")

_ATTEMPTS = 3
_GRACE_SECONDS = 0.4


class Pool(ABC):
    def __init__(self, size: int) -> None:
        self.size = size
        self.job = uuid.uuid4().hex

    @abstractmethod
    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]: ...

    def check_health(self) -> None:  # noqa: B027
        """Raise if waiting longer would be waiting for ever."""

    @abstractmethod
    def stop(self) -> None:
        """Ask the tasks to return soon with what they have. Any thread may call this."""

    @abstractmethod
    def close(self) -> None: ...


class ThreadPool(Pool):
    """Threads of this process: free to start, and enough for kernels, which release the GIL."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._threads = ThreadPoolExecutor(size)
        self._unfinished: set[Future[Any]] = set()

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        future = self._threads.submit(self._work, task, arguments)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def _work(self, task: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        with at_work():
            return task(self.job, *arguments)

    def stop(self) -> None:
        stop_job(self.job)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.stop()
        wait(self._unfinished.copy(), _GRACE_SECONDS)  # so that none runs on after the job


class ProcessPool(ThreadPool):
    """A child process behind each thread, for work that holds the GIL."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._lock = threading.Lock()
        self._workers: dict[int, Worker] = {}
        self._closed = False

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._threads.submit(self._call, task, arguments)

    def stop(self) -> None:
        for worker in list(self._workers.values()):
            worker.interject(stop_job, self.job)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.kill()

    def _call(self, task: Callable[..., T], arguments: tuple[Any, ...], attempts: int = _ATTEMPTS) -> T:
        thread = threading.get_ident()
        with self._lock:
            if self._closed:
                raise Crash("the job has ended")
            if thread not in self._workers:
                self._workers[thread] = Worker()
        try:
            return self._workers[thread].call(task, self.job, *arguments)
        except Crash:
            if attempts == 1:
                raise
            with self._lock:
                del self._workers[thread]
            return self._call(task, arguments, attempts - 1)

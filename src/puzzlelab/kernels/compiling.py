"""News of Numba at work, for code that must not import it."""

import threading
import time
from collections.abc import Callable

listeners: list[Callable[[], None]] = []
"""Each is called once, when a kernel is first compiled rather than loaded from the cache."""


def announce() -> None:
    while listeners:
        listeners.pop()()


_busy_threads: set[int] = set()


def is_busy(thread: int | None = None) -> bool:
    """Whether this thread, or by default any, is compiling or loading a kernel."""
    return bool(_busy_threads) if thread is None else thread in _busy_threads


class _Clock(threading.local):
    """The time this thread has spent compiling and loading kernels, which timings leave out."""

    seconds = 0.0
    _depth = 0
    _since = 0.0

    def enter(self) -> None:
        if self._depth == 0:
            self._since = time.perf_counter()
            _busy_threads.add(threading.get_ident())
        self._depth += 1

    def leave(self) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.seconds += time.perf_counter() - self._since
            _busy_threads.discard(threading.get_ident())

    def __enter__(self) -> None:
        self.enter()

    def __exit__(self, *_: object) -> None:
        self.leave()


clock = _Clock()


def working_seconds() -> float:
    """A clock for this thread that stands still while Numba compiles or loads a kernel."""
    return time.perf_counter() - clock.seconds

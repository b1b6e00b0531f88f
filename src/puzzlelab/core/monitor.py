"""The link between a running method and whoever waits for it: statistics one way, cancellation the other."""

import threading
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from puzzlelab.core.code import located
from puzzlelab.core.result import Status
from puzzlelab.io.snapshots import Snapshots
from puzzlelab.system import exceeds, expect_garbage

_STATISTICS = (
    "found", "classes", "nodes", "best", "is_sampled", "stats", "share_done", "seconds", "worked",
    "is_compiling", "note",
)  # fmt: skip


class Stopped(BaseException):
    """Unwinds a method that has to stop; `Monitor.status` says why. No `except Exception` swallows it."""


class Monitor:
    """A method counts into its monitor and polls it. Another thread may read, pause or stop it."""

    def __init__(self, limit: int | None = None, memory: int | None = None) -> None:
        # What the method is told
        self.limit = limit
        self.memory = memory
        self.node_budget: int | None = None
        self.wants_classes = False
        """Whether `add` must be told the classes under symmetry too."""
        self.rotations_only = False
        """Whether those classes leave reflections out."""
        self.seed: int | None = None
        """For a method that makes random choices. They may change its time, and never its answer."""
        self.cores = 1
        """How many threads a level-by-level count may use."""
        self.snapshots: Snapshots | None = None
        """Where such a count keeps its latest level, under `--checkpoint`."""
        self.watcher: Callable[[Any], None] | None = None
        """For `--watch`: a search may call it with its partial solution at each trial."""
        self.emit: Callable[[str], None] | None = None
        """Takes the text of each solution that is to be shown."""
        self.save: Callable[[bool], None] | None = None
        """Saves a checkpoint. It is called now and then with False, and once with True at the end."""

        # What it reports
        self.found = 0
        self.classes = Fraction(0)
        self.nodes = 0
        self.best: int | None = None
        self.is_sampled = False
        """Whether untrusted code has counted solutions that the checker has not seen."""
        self.note: str | None = None
        """What is known so far, or what the answer rests on. It goes into the result."""
        self.stats: dict[str, float] = {}
        self.share_done: float | None = None
        """From 0 to 1, where that is known."""
        self.seconds: float | None = None
        """The time of the whole run, without imports and compiling."""
        self.worked = 0.0
        """The same so far, and without waiting for a busy processor."""
        self.is_compiling = False

        self.status: Status | None = None
        self.flag = array("q", [0])
        """Non-zero once stopped. A kernel takes it as an argument and polls it with `stop_requested`."""
        self.is_polled = True
        """False while code runs that will not notice a stop, and so is not worth waiting for."""
        self._is_signalled = False
        self._may_run = threading.Event()
        self._may_run.set()
        self._on_stop: list[Callable[[], None]] = []

    def add(self, solutions: int, classes: Fraction | int = 0) -> None:
        """Count solutions that are known to exist, so that `found` is always a lower bound.

        A solution is worth 1/n of a class when its orbit has n members, so shares add up across parts.
        """
        if self.limit is not None and self.found + solutions >= self.limit:
            self.found = self.limit
            self.stop("limit")
        else:
            self.found += solutions
            if classes:
                self.classes += classes
        self.check()

    def tick(self) -> None:
        """Count one node of a search written in plain Python."""
        self.nodes += 1
        if self.nodes == self.node_budget:
            self.stop("timeout")
        if self._is_signalled:
            self.check()

    def check(self) -> None:
        """Raise `Stopped` if the run is over. Call it after each kernel call and in long set-up loops."""
        if self._is_signalled:
            self._may_run.wait()
            if self.status:
                raise Stopped

    def reserve(self, size: int) -> None:
        """Stop with the status `memory`, unless `size` more bytes fit. Call it before a large allocation."""
        if self.memory is not None and exceeds(self.memory - size):
            self.stop("memory")
        self.check()

    def stop(self, status: Status) -> None:
        self.status = self.status or status
        self.flag[0], self._is_signalled = 1, True
        self._may_run.set()
        for action in self._on_stop.copy():
            action()

    def pause(self) -> None:
        """Have the method wait at its next poll."""
        self._is_signalled = True
        self._may_run.clear()
        if self.status:
            self._may_run.set()

    def resume(self) -> None:
        self._may_run.set()

    @contextmanager
    def catching_stops(self) -> Iterator[None]:
        """Wrap a method's whole work: if it ends early, `status` is sure to say so.

        A failure in a user's code gets its file and line.
        """
        try:
            yield
        except Stopped:
            self.stop("interrupted")  # an earlier status stays
        except MemoryError:
            self.stop("memory")
        except (Exception, SystemExit) as error:
            if placed := located(error):
                raise placed from None
            raise
        finally:
            if self.status in ("timeout", "memory", "interrupted"):
                expect_garbage()

    @contextmanager
    def on_stop(self, action: Callable[[], None]) -> Iterator[None]:
        """Within the block, a stop also calls `action`: for work that cannot poll."""
        self._on_stop.append(action)
        try:
            self.check()
            yield
        finally:
            self._on_stop.remove(action)

    def statistics(self) -> dict[str, Any]:
        """What a worker process sends back to the monitor of its parent."""
        return {name: getattr(self, name) for name in _STATISTICS} | {"stats": self.stats.copy()}

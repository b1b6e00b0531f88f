"""The link between a running method and whoever waits for it: counters one way, a stop flag the other."""

from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from puzzlelab.core.code import located
from puzzlelab.core.interrupting import Interrupter
from puzzlelab.core.memory import exceeds, expect_garbage
from puzzlelab.core.result import Status

if TYPE_CHECKING:
    from puzzlelab.core.snapshots import Snapshots


class Stopped(BaseException):
    """Unwinds a method that has to stop; `Meter.status` says why. No `except Exception` swallows it."""


class Meter:
    """A method counts into its meter and polls it. Another thread may read it or stop it at any time."""

    def __init__(self, limit: int | None = None, memory: int | None = None) -> None:
        self.limit = limit
        self.memory = memory
        self.node_budget: int | None = None
        self.wants_classes = False
        """Whether `add` must be told the classes under symmetry too."""
        self.rotations_only = False
        """Whether those classes leave reflections out."""
        self.cores = 1
        """How many threads a level-by-level count may use."""
        self.snapshots: Snapshots | None = None
        """Where such a count keeps its latest level, under `--checkpoint`."""
        self.watcher: Callable[[Any], None] | None = None
        """For `--watch`: a plain search calls it with its partial solution at each trial."""

        self.found = 0
        self.classes = Fraction(0)
        self.nodes = 0
        self.is_sampled = False
        """Whether solutions of a user's model were counted that the checker has not seen."""
        self.stats: dict[str, float] = {}
        self.share_done: float | None = None
        """From 0 to 1, where that is known."""

        self.status: Status | None = None
        self.flag = array("q", [0])
        """Non-zero once stopped. A kernel takes it as an argument and polls it with `stop_requested`."""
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
        """Count one trial of a search written in plain Python."""
        self.nodes += 1
        if self.nodes == self.node_budget:
            self.stop("timeout")
        if self.status:
            raise Stopped

    def check(self) -> None:
        """Raise `Stopped` if the run is over. Call it after each kernel call and in long set-up loops."""
        if self.status:
            raise Stopped

    def reserve(self, size: int) -> None:
        """Stop with the status `memory`, unless `size` more bytes fit. Call it before a large allocation."""
        if self.memory is not None and exceeds(self.memory - size):
            self.stop("memory")
        self.check()

    def stop(self, status: Status) -> None:
        self.status = self.status or status
        self.flag[0] = 1
        for action in self._on_stop.copy():
            action()

    @contextmanager
    def catching_stops(self) -> Iterator[None]:
        """Wrap a method's whole work: if it ends early, `status` is sure to say so.

        A stop also reaches code that never polls, and a failure in a user's code gets its file and line.
        """
        interrupter = Interrupter(Stopped)
        self._on_stop.append(interrupter.start)
        try:
            try:
                yield
            finally:
                interrupter.end()
        except Stopped:
            self.stop("interrupted")  # an earlier status stays
        except MemoryError:
            self.stop("memory")
        except (Exception, SystemExit) as error:
            if placed := located(error):
                raise placed from None
            raise
        finally:
            interrupter.end()
            self._on_stop.remove(interrupter.start)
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

"""A count in parts: here at first, then on a pool if it proves long. Each part is added exactly once."""

import threading
import time
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from puzzlelab.core.method import Method
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Status
from puzzlelab.engines.choice import Choice
from puzzlelab.kernels import compiling
from puzzlelab.runtime.checkpoint import Checkpoint
from puzzlelab.runtime.pools import Pool, ProcessPool, ThreadPool, kept_for, stoppable
from puzzlelab.runtime.settings import Settings


def open_pool(size: int, cluster: str | None, *, compiled: bool) -> Pool:
    if cluster:
        from puzzlelab.runtime.cluster import ClusterPool

        return ClusterPool(cluster, size)
    return ThreadPool(size) if compiled else ProcessPool(size)


# How long a count runs alone before more cores are worth their start-up.
THREAD_PATIENCE = 0.01
PROCESS_PATIENCE = 3.0

_TASKS_A_CORE = 3
_SECONDS_A_TASK = 0.25


@dataclass(frozen=True)
class Tally:
    found: int
    classes: Fraction
    nodes: int
    status: Status | None = None
    """Set if the part was cut short."""
    origins: bytes = b""
    is_sampled: bool = False

    def to_record(self) -> list[Any]:
        """As a checkpoint holds it."""
        extras = (
            [b64encode(self.origins).decode(), self.is_sampled] if self.origins or self.is_sampled else []
        )
        return [self.found, str(self.classes), self.nodes, *extras]

    @classmethod
    def from_record(
        cls, found: int, classes: str, nodes: int, origins: str = "", sampled: bool = False
    ) -> "Tally":
        return cls(found, Fraction(classes), nodes, None, b64decode(origins), sampled)

    @classmethod
    def of(cls, monitor: Monitor) -> "Tally":
        return cls(monitor.found, monitor.classes, monitor.nodes)

    def until_now(self, monitor: Monitor) -> "Tally":
        return Tally(
            monitor.found - self.found,
            monitor.classes - self.classes,
            monitor.nodes - self.nodes,
            monitor.status,
        )


@dataclass(frozen=True)
class _Work:
    """All that a worker needs, apart from the part."""

    puzzle: Puzzle[Any]
    choice: Choice
    best: int | None
    limit: int | None
    wants_classes: bool
    rotations_only: bool
    memory: int


class _Reply(NamedTuple):
    tallies: list[Tally]
    had_time_left: bool


def count_in_parts(
    method: Method[Any, Any],
    choice: Choice,
    best: int | None,
    settings: Settings,
    checkpoint: Checkpoint | None,
) -> None:
    monitor = method.monitor
    split = partial(method.parts_to_count, best)
    parts, finished = checkpoint.begin(choice.identity, split, best) if checkpoint else (list(split()), {})
    ledger = _Ledger(method, len(parts), checkpoint)
    ledger.restore(finished)

    patience = 0 if settings.jobs else THREAD_PATIENCE if method.compiled else PROCESS_PATIENCE
    until = compiling.working_seconds() + patience
    while ledger.pending and not settings.cluster:
        if settings.cores > 1 and len(ledger.pending) > 1 and compiling.working_seconds() >= until:
            break
        index, before = ledger.pending.popleft(), Tally.of(monitor)
        method.count_part(best, parts[index])
        monitor.check()
        tally = replace(
            before.until_now(monitor), origins=method.origins.hand_over(), is_sampled=monitor.is_sampled
        )
        ledger.note_finished(index, tally)

    if ledger.pending:
        work = _Work(
            method.puzzle,
            choice,
            best,
            monitor.limit,
            monitor.wants_classes,
            monitor.rotations_only,
            settings.limits.memory,
        )
        size = settings.cores if settings.cluster else min(settings.cores, len(ledger.pending))
        with (
            closing(open_pool(size, settings.cluster, compiled=method.compiled)) as pool,
            monitor.on_stop(pool.stop),
        ):
            _share_out(pool, work, parts, ledger)


class _Ledger:
    def __init__(self, method: Method[Any, Any], size: int, checkpoint: Checkpoint | None) -> None:
        self.monitor, self._origins = method.monitor, method.origins
        self.pending = deque(range(size))
        self._size = size
        self._finished = 0
        self._checkpoint = checkpoint

    def restore(self, finished: dict[int, Any]) -> None:
        self.pending = deque(index for index in self.pending if index not in finished)
        self._finished = len(finished)
        self._add([Tally.from_record(*record) for record in finished.values()])

    def enter(self, results: Iterable[tuple[int, Tally]]) -> None:
        """Take the tallies of parts that ran elsewhere. One that was cut short stops the whole count."""
        tallies = dict(results)
        for index, tally in tallies.items():
            if tally.status == "limit":  # this reply may have overtaken the one with the solutions
                self.monitor.add(self.monitor.limit or 0)
            elif tally.status:
                self.monitor.stop(tally.status)
            else:
                self.note_finished(index, tally)
        self._add(list(tallies.values()))

    def note_finished(self, index: int, tally: Tally) -> None:
        self._finished += 1
        self.monitor.share_done = self._finished / self._size
        if self._checkpoint:
            self._checkpoint.record(index, tally.to_record())

    def _add(self, tallies: list[Tally]) -> None:
        for tally in tallies:
            self._origins.take_over(tally.origins)
            self.monitor.is_sampled |= tally.is_sampled
        self.monitor.nodes += sum(tally.nodes for tally in tallies)
        self.monitor.add(sum(tally.found for tally in tallies), sum(tally.classes for tally in tallies))


def _share_out(pool: Pool, work: _Work, parts: list[Any], ledger: _Ledger) -> None:
    """Send the parts in bundles, which grow while parts prove quick, since each task has its own cost."""
    monitor, pending = ledger.monitor, ledger.pending
    running: dict[Future[_Reply], list[int]] = {}
    bundle_size = 1
    while pending or running:
        while pending and len(running) < _TASKS_A_CORE * pool.size and not monitor.status:
            # Small at the end, for a level finish.
            fair_share = len(pending) // (_TASKS_A_CORE * pool.size) + 1
            bundle = [pending.popleft() for _ in range(min(bundle_size, fair_share))]
            running[pool.submit(_count_bundle, work, [parts[index] for index in bundle])] = bundle
        done, _ = wait(running, timeout=0.1, return_when=FIRST_COMPLETED)
        if monitor.status:
            _salvage(running, ledger)
        monitor.check()
        pool.check_health()
        for future in done:
            bundle, (tallies, had_time_left) = running.pop(future), future.result()
            pending.extendleft(reversed(bundle[len(tallies) :]))
            bundle_size = len(tallies) * (2 if had_time_left else 1)
            ledger.enter(zip(bundle, tallies, strict=False))


def _salvage(running: dict[Future[_Reply], list[int]], ledger: _Ledger) -> None:
    """Enter what the stopped tasks had done, for the checkpoint and for a better lower bound."""
    returned = [future for future in wait(running, timeout=0.25).done if not future.exception()]
    ledger.enter(
        pair for future in returned for pair in zip(running[future], future.result().tallies, strict=False)
    )


def _count_bundle(job: str, work: _Work, parts: list[Any]) -> _Reply:
    """Count the first parts. Any left when the time is up go back, so that none waits long behind another."""
    tallies, until = [], time.monotonic() + _SECONDS_A_TASK
    for part in parts:
        tallies.append(_count_part(job, work, part))
        if tallies[-1].status or time.monotonic() > until:
            return _Reply(tallies, had_time_left=False)
    return _Reply(tallies, had_time_left=True)


def _count_part(job: str, work: _Work, part: Any) -> Tally:
    kept, thread = kept_for(job), threading.get_ident()
    monitor: Monitor = kept[thread].monitor if thread in kept else Monitor(work.limit, work.memory)
    monitor.wants_classes, monitor.rotations_only = work.wants_classes, work.rotations_only
    monitor.found, monitor.classes, monitor.nodes = 0, Fraction(0), 0
    with stoppable(job, monitor), monitor.catching_stops():
        if thread not in kept:
            kept[thread] = work.choice.opener(work.puzzle)(monitor)
        monitor.check()
        kept[thread].count_part(work.best, part)
    origins = kept[thread].origins.hand_over() if thread in kept else b""
    return Tally(monitor.found, monitor.classes, monitor.nodes, monitor.status, origins, monitor.is_sampled)

"""A whole verb that runs a user's code runs in a worker, so that nothing in that code can end the caller.

Searches and models get workers of their own. This covers the rest: a file's top level, its validators,
`read`, `cases` and `draw`. The guarded process enforces its own limits. But code that is stuck in C while it
holds the GIL stops every thread there. The caller then misses the heartbeat, and kills the process.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from puzzlelab import system
from puzzlelab.errors import OutOfLimits
from puzzlelab.runtime import worker

T = TypeVar("T")

_SILENCE_SECONDS = 0.6
_MOST_INTERRUPTS = 3

is_guarded = False


class _Limits(Protocol):
    @property
    def seconds(self) -> float | None: ...
    @property
    def memory(self) -> int: ...


class _Watch(NamedTuple):
    deadline: float = math.inf
    """By `time.monotonic`, which all processes share."""
    memory: float = math.inf
    description: str = ""


_watches = [_Watch()]


def guarded(function: Callable[..., T], *arguments: Any, keeps_streams: bool = False) -> T:
    """Return or raise what the function does, or raise `Crash` if its process dies."""
    if is_guarded:
        return function(*arguments)
    child, watch, interrupts = worker.Worker(keeps_streams=keeps_streams), _Watch(), 0

    def on_event(kind: str, *content: Any) -> None:
        nonlocal watch
        if kind == "watch":
            watch = _Watch(*content)

    child.on_event = on_event
    try:
        child.start(_serve, function, arguments)
        while True:
            try:
                if child.wait(worker.BEAT_SECONDS):
                    break
            except KeyboardInterrupt:
                interrupts += 1
                child.interject(system.interrupt_main_thread)
            silence = time.monotonic() - child.heard_at
            if interrupts >= _MOST_INTERRUPTS or (interrupts and silence > _SILENCE_SECONDS):
                raise KeyboardInterrupt
            if silence > _SILENCE_SECONDS / 4 and child.memory > watch.memory:
                raise OutOfLimits("memory", watch.description)
            if silence > _SILENCE_SECONDS and time.monotonic() > watch.deadline + _SILENCE_SECONDS / 2:
                raise OutOfLimits("timeout", watch.description)
        value = child.result()
        if interrupts and not keeps_streams:
            raise KeyboardInterrupt
        return cast(T, value)
    finally:
        child.kill()


def _serve(function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    global is_guarded
    is_guarded = True
    return function(*arguments)


@contextmanager
def watching(limits: _Limits, description: str) -> Iterator[None]:
    """Within the block, a guarded process is killed if it passes these limits and falls silent."""
    if not is_guarded:
        yield
        return
    _watches.append(
        watch := _Watch(time.monotonic() + (limits.seconds or math.inf), limits.memory, description)
    )
    try:
        worker.notify("watch", *min(_watches))
        yield
    finally:
        _watches.remove(watch)
        worker.notify("watch", *min(_watches))

"""Writing to standard output and standard error: answers, remarks, progress and `--watch`."""

from __future__ import annotations

import json
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, Any

from puzzlelab.cli.streams import Exit as Exit
from puzzlelab.core.discovery import family_of
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.errors import PuzzleError
from puzzlelab.io.text import printable
from puzzlelab.runtime.settings import Settings

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

# Bound now, because `sys.stdout` points at standard error while a user's model runs.
STDOUT = sys.stdout
ERASE_LINE = "\r\x1b[K"


def exit_status(question: Question, result: Result) -> Exit:
    if result.status == "interrupted":
        return Exit.INTERRUPTED
    if result.status in ("timeout", "memory"):
        return Exit.OPEN
    return Exit.FAILED if question.listing and not result.found else Exit.ANSWERED


def say(text: str = "") -> None:
    STDOUT.write(_erasure(STDOUT) + printable(text) + "\n")


def say_json(fields: dict[str, Any]) -> None:
    say(json.dumps(fields))


def warn(text: str) -> None:
    sys.stderr.write(f"{_erasure(sys.stderr)}puzzlelab: {printable(text)}\n")


def show(drawing: Text) -> None:
    """Print a drawing, in colour if there is a terminal."""
    if STDOUT.isatty():
        STDOUT.write(ERASE_LINE)
        rich_console().print(drawing, soft_wrap=True)
    else:
        say(drawing.plain)


@cache
def rich_console() -> Console:
    """For tables and drawings. It reads no markup, so users' text stays text."""
    from rich.console import Console

    width = None if STDOUT.isatty() else 200
    return Console(file=STDOUT, markup=False, highlight=False, emoji=False, width=width)


@cache
def _erasure(stream: Any) -> str:
    """In a terminal, a line of progress may be standing where the next line goes."""
    return ERASE_LINE if stream.isatty() else ""


# One line of progress on standard error: in a terminal only, and only once the work proves long

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.2


class Progress:
    def __init__(self) -> None:
        self._enabled = sys.stderr.isatty()
        self._start = time.monotonic()
        self._due = self._start + _QUIET_SECONDS
        self._first_share: tuple[float, float] | None = None

    def erase(self) -> None:
        if self._enabled:
            sys.stderr.write(ERASE_LINE)
            sys.stderr.flush()

    def update(self, text: str, share: float | None = None) -> None:
        now = time.monotonic()
        if not self._enabled or now < self._due:
            return
        self._due = now + _REDRAW_SECONDS
        words = [_clock(now - self._start), text]
        if share is not None:
            # The rate is taken from this run alone, since a resumed count starts part of the way along.
            since, share_then = self._first_share = self._first_share or (now, share)
            words.insert(1, f"[{'#' * round(10 * share):-<10}] {share:.1%} done")
            if share > share_then:
                words.append(f"about {_clock((1 - share) * (now - since) / (share - share_then))} left")
        sys.stderr.write(ERASE_LINE + "  ".join(words))
        sys.stderr.flush()


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


_PATIENCE_SECONDS = 2.0
_SAMPLING_SECONDS = (2.0, 6.0, 18.0)
_SHARE_OF_MEMORY = 0.5


class Forecast:
    """Shows a count's progress. If no share is known after a while, an estimate runs beside the count.

    One that gives no time, or a time that has passed, is made again with more samples.
    """

    def __init__(self, progress: Progress, puzzle: Puzzle[Any], settings: Settings) -> None:
        self._progress, self._puzzle, self._settings = progress, puzzle, settings
        self._start = time.monotonic()
        self._due = self._start + _PATIENCE_SECONDS
        self._budgets = iter(_SAMPLING_SECONDS)
        self._seconds, self._words = 0.0, ""

    def __call__(self, monitor: Monitor) -> None:
        now = time.monotonic()
        if monitor.is_compiling:
            self._due = max(self._due, now + _PATIENCE_SECONDS)
        words = "" if monitor.share_done or now - self._start > self._seconds else self._words
        if not (monitor.share_done or words) and now >= self._due:
            self._due = math.inf
            if budget := next(self._budgets, None):
                threading.Thread(target=self._sample, args=(budget,), daemon=True).start()
        self._progress.update(f"{monitor.found:,} solutions so far{words}", monitor.share_done)

    def _sample(self, budget: float) -> None:
        from puzzlelab.verbs.estimate import estimated
        from puzzlelab.verbs.estimate.figures import duration

        memory = int(_SHARE_OF_MEMORY * self._settings.limits.memory)
        limits = replace(self._settings.limits, seconds=budget, memory=memory)
        with suppress(PuzzleError):  # the count itself reports it
            if seconds := estimated(self._puzzle, replace(self._settings, limits=limits)).estimate_seconds:
                self._seconds = seconds
                self._words = f"  about {duration(seconds)} in all on one core, by an estimate"
            self._due = time.monotonic() + budget


_FRAME_SECONDS = 0.04
_TRIALS_SHOWN_SINGLY = 120
"""After these, the search runs at full speed and is sampled, or a hard puzzle would take hours."""


@contextmanager
def watching(puzzle: Puzzle[Any]) -> Iterator[Callable[[Any], None] | None]:
    from rich.console import Console, Group
    from rich.live import Live
    from rich.text import Text

    console = Console(stderr=True)
    if not console.is_terminal:
        warn("--watch shows nothing, as standard error is not a terminal")
        yield None
        return
    family = family_of(puzzle)
    trials, due = 0, 0.0

    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:

        def show_trial(partial: Any) -> None:
            nonlocal trials, due
            trials += 1
            if trials <= _TRIALS_SHOWN_SINGLY:
                time.sleep(max(0, due - time.monotonic()))
            elif time.monotonic() < due:
                return
            live.update(Group(family.draw(puzzle, partial), Text(f"trial {trials:,}")), refresh=True)
            due = time.monotonic() + _FRAME_SECONDS

        yield show_trial

"""Estimating a count from samples, in one of three ways.

- The method splits the count into many quick parts: count some of them, at random.
- It counts level by level: count again with each level thinned out (`sampling`).
- Otherwise: follow random paths down the tree of a model, and time the method's first solutions.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Any, Unpack

from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question
from puzzlelab.errors import Unsupported
from puzzlelab.io.text import plural
from puzzlelab.kernels import compiling
from puzzlelab.runtime.choose import choose, first_choice
from puzzlelab.runtime.jobs import supervise
from puzzlelab.runtime.run import optimum_of
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.calling import QUIET, Observer, open_puzzles, verb
from puzzlelab.verbs.estimate.figures import Estimate, Figure, Trial, mean_of
from puzzlelab.verbs.options import MethodOptions, PuzzleArgument, PuzzleOptions, Seed, settings_of

DEFAULT_SECONDS = 4.0
_FEWEST_PARTS = 6
_FIRST_SHARE = 0.4
"""Of the time, for finding out how the method counts and how fast."""
_NONE_MET = "no sample reached a solution; --time-limit allows more"


class EstimateOptions(PuzzleOptions, MethodOptions, total=False):
    pass


@verb
def estimate(
    puzzle: PuzzleArgument,
    *,
    seed: Seed = None,
    observer: Observer = QUIET,
    **options: Unpack[EstimateOptions],
) -> Estimate:
    """Estimate the number of solutions, and the time to count them.

    It takes random samples for 4 seconds, or for --time-limit. More time gives a narrower range.
    """
    entry = open_puzzles(puzzle, options).only("estimate")
    observer.report(entry.place, made := estimated(entry.puzzle, settings_of(options), seed or 0))
    observer.ended(made.status)
    return made


def estimated(puzzle: Puzzle[Any], settings: Settings, seed: int = 0) -> Estimate:
    """`settings.limits.seconds` is the time to spend on sampling, compiling aside."""
    if not settings.names_formulation and (reason := puzzle.obstacle()):
        nothing = Figure(0, 0, 0)
        return Estimate(solutions=nothing, seconds=nothing, basis=f"the rules: {reason}", method="the rules")
    settings = replace(settings, on_progress=None)
    seconds, monitor = settings.limits.seconds or DEFAULT_SECONDS, Monitor()
    sampler = _Sampler(puzzle, settings, Random(seed))
    idle_since = time.monotonic()

    def end_if_stuck(_: Monitor) -> None:
        nonlocal idle_since
        idle_since = time.monotonic() if monitor.is_compiling else idle_since
        if monitor.worked > 1.2 * seconds + 1 or time.monotonic() > idle_since + 10 * seconds + 10:
            monitor.stop("timeout")

    made = supervise(
        sampler.estimate, monitor, replace(settings.limits, seconds=None), end_if_stuck, in_worker=True
    )
    if monitor.status or made is None:
        return Estimate(
            status=monitor.status or "interrupted", basis="the method did not return from a sample"
        )
    if (found := made.solutions) and not found.likely and found.high is None:
        return replace(made, status="timeout", solutions=None, basis=_NONE_MET)  # and not "about 0"
    return made


class _Sampler:
    def __init__(self, puzzle: Puzzle[Any], settings: Settings, random: Random) -> None:
        self._puzzle, self._settings, self._random = puzzle, settings, random
        self._choice = (choose if puzzle.goal else first_choice)(puzzle, Question(), settings)
        self._seconds = settings.limits.seconds or DEFAULT_SECONDS
        self._start = 0.0
        self._best: int | None = None

    def estimate(self, whole: Monitor) -> Estimate:
        self._whole = whole
        opener = self._choice.opener(self._puzzle)
        self._start = compiling.working_seconds()
        trial, size = Trial(), 0
        done: list[tuple[int, float]] = []
        with self._for_a_while(trial, _FIRST_SHARE if not self._puzzle.goal else 1):
            method = opener(trial)
            if self._puzzle.goal:
                self._best = optimum_of(method)
            splits = method.splits_freely(self._best) and not (self._puzzle.goal and self._best is None)
            parts = list(method.parts(self._best)) if splits else [None]
            size, set_up = len(parts), self._spent
            for part in self._random.sample(parts, size):
                found, began = trial.found, self._spent
                if self._best is not None or not self._puzzle.goal:
                    method.count_part(self._best, part)
                trial.check()
                done.append((trial.found - found, self._spent - began))
                if len(done) == _FEWEST_PARTS:
                    trial.allowed = self._seconds
        if not size:
            cause = "the optimum was not proved" if self._puzzle.goal else "the method did not start"
            return Estimate(status=trial.status or "timeout", basis=f"{cause} within the limits")
        if len(done) >= min(size, _FEWEST_PARTS):
            return self._from_parts(done, size, set_up)
        if trial.level_seconds:
            return self._from_thinned_levels(trial)
        return self._from_descents(Fraction(trial.found) / Fraction(self._spent - set_up))

    def _from_parts(self, done: Sequence[tuple[int, float]], size: int, set_up: float) -> Estimate:
        found, seconds = (mean_of(column, len(done) / size).times(size) for column in zip(*done, strict=True))
        found = found._replace(low=max(found.low, sum(number for number, _ in done)))
        high = seconds.high and 1.3 * (set_up + seconds.high)  # a machine's own times vary too
        seconds = Figure(set_up + seconds.likely, 0.8 * (set_up + seconds.low), high)
        whole = "the whole search, which is quick: `count` gives the exact number"
        basis = whole if len(done) == size else f"{len(done):,} of the search's {size:,} parts"
        return Estimate(solutions=found, seconds=seconds, basis=basis, method=self._method)

    def _from_thinned_levels(self, first: Trial) -> Estimate:
        from puzzlelab.verbs.estimate.sampling import ThinnedTrial, projected_seconds

        counts, states, steps = [], 2_000, 0
        while self._spent < self._seconds:
            trial, began = ThinnedTrial(states, self._random.getrandbits(32)), self._spent
            with self._for_a_while(trial, 1):
                self._choice.opener(self._puzzle)(trial).count_part(self._best, None)
                counts.append(trial.found)
                steps = max(steps, len(trial.level_seconds))
            if self._spent - began < self._seconds / 40:  # there is time for larger levels, which vary less
                counts, states = counts[-1:] if self._spent >= self._seconds else [], 3 * states
        if not counts:
            return Estimate(status="timeout", basis="not even a thinned count finished in time")
        return Estimate(
            solutions=mean_of(counts),
            seconds=projected_seconds(first.level_seconds, steps),
            basis=f"{plural(len(counts), 'count')} with each level thinned out to {states:,} states",
            method=self._method,
        )

    def _from_descents(self, solutions_a_second: Fraction) -> Estimate:
        from puzzlelab.verbs.estimate.sampling import descents

        trial, weights = Trial(), []
        with suppress(Unsupported), self._for_a_while(trial, 1.2):
            engine = "propagate" if self._choice.engine == "propagate" else "sat"
            choice = choose(self._puzzle, Question(), Settings(engine=engine, model=self._settings.model))
            method = choice.opener(self._puzzle)(trial)
            descend = getattr(type(method), "descents", descents)
            for weight in descend(method, self._best, self._random):
                weights.append(weight)
                trial.check()
        if not any(weights):
            return Estimate(status="timeout", basis=_NONE_MET)
        found = mean_of(weights)
        seconds = found.times(1 / solutions_a_second) if solutions_a_second else None  # type: ignore[arg-type]
        # The first solutions of a search need not come at the rate of the rest.
        seconds = seconds and Figure(seconds.likely, seconds.low / 3, seconds.high and seconds.high * 3)
        basis = f"{len(weights):,} random paths through a model, and the pace of the search at its start"
        return Estimate(solutions=found, seconds=seconds, basis=basis, method=self._method)

    @property
    def _spent(self) -> float:
        return compiling.working_seconds() - self._start

    @property
    def _method(self) -> str:
        return self._choice.label

    @contextmanager
    def _for_a_while(self, trial: Trial, share: float) -> Iterator[None]:
        """Stop the trial once this share of the time is spent, unless it is given more meanwhile."""
        trial.allowed, trial.memory = share * self._seconds, self._whole.memory
        ended, spent = threading.Event(), self._spent

        def watch(spent: float) -> None:
            for step in _steps_of_time(ended):
                if (spent := spent + step) >= trial.allowed:
                    trial.stop("timeout")
                    return

        threading.Thread(target=watch, args=(spent,), daemon=True).start()
        try:
            with self._whole.on_stop(lambda: trial.stop("interrupted")), trial.catching_stops():
                yield
        finally:
            ended.set()
        self._whole.check()


def _steps_of_time(ended: threading.Event) -> Iterator[float]:
    """The time that passes, bit by bit, while no kernel is being compiled."""
    last = compiling.working_seconds()
    while not ended.wait(0.02):
        before, last = last, compiling.working_seconds()
        yield 0.0 if compiling.is_busy() else last - before

"""`auto`, where the best method is not known: a race on the clock.

The first choice has a head start. Then each other method gets a short trial, and the two that look best share
the processor, so the race takes about twice the winner's time. The rest keep a small share, in case the trial
misled.
"""

import math
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from puzzlelab.core.family import Candidate
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result, Status
from puzzlelab.engines.choice import Choice
from puzzlelab.errors import Unsupported
from puzzlelab.runtime.choose import choose
from puzzlelab.runtime.jobs import POLL_SECONDS
from puzzlelab.runtime.run import Run, Task
from puzzlelab.runtime.settings import Settings
from puzzlelab.system import exceeds

HEAD_START = 0.3
_SHORT_COUNT_SECONDS = 2.0
"""A count that is on course to end in this time is not worth the start-up of another method."""
_TRIAL_SECONDS = 0.15
_SMALL_SHARE = 1 / 16
_SOLVERS_RATE = 1000
"""About how many solutions a second CP-SAT or a SAT solver can list."""


@dataclass(eq=False)
class _Entrant:
    run: Run
    share: float = 1.0
    """The family's own weight for it."""
    seconds: float = 0.0
    """The time that it has had."""
    charged: float = 0.0
    """The same, divided by its shares. Whoever has the least runs next."""
    is_running: bool = False

    @property
    def projected_seconds(self) -> float:
        monitor = self.run.monitor
        return max(monitor.worked, POLL_SECONDS) / monitor.share_done if monitor.share_done else math.inf

    @property
    def is_on_trial(self) -> bool:
        """Whether its time has gone on starting up, so that it has shown nothing yet."""
        return self.run.monitor.worked < _TRIAL_SECONDS and self.seconds < 2

    @property
    def learns(self) -> bool:
        return self.run.choice.engine.startswith(("cpsat", "sat"))

    @property
    def rate(self) -> float:
        """Solutions a second."""
        return self.run.monitor.found / max(self.run.monitor.worked, POLL_SECONDS)


class Race:
    def __init__(self, puzzle: Puzzle[Any], question: Question, settings: Settings, whole: Monitor) -> None:
        """Stopping the monitor `whole` stops the race."""
        self._puzzle, self._question, self._settings, self._whole = puzzle, question, settings, whole
        self._began = time.monotonic()
        self._entrants: list[_Entrant] = []
        self._partial: list[Result] = []
        self._refusal: Unsupported | None = None

    def winner(self, first: Choice, others: Sequence[Candidate]) -> tuple[Choice, Result]:
        """The method that answers first, and its result."""
        self._first = _Entrant(Run(Task(self._puzzle, first, self._question, self._settings)))
        self._entrants.append(self._first)
        waiting = list(others)
        status: Status = "memory"
        try:
            while self._entrants or waiting:
                if waiting and self._needs_others():
                    self._enter(waiting)
                    waiting = []
                if answered := self._step():
                    return answered
                if stopped := self._whole.status or ("timeout" if self._share_of_time_spent() >= 1 else None):
                    status = stopped
                    break
                self._keep_within_memory()
            if self._refusal and not (self._entrants or self._partial):
                raise self._refusal
        except KeyboardInterrupt:
            status = "interrupted"
        finally:
            seen = [each.run.result_so_far(status) for each in self._entrants]
            for each in self._entrants:
                each.run.discard()
        best = max([*self._partial, *seen], key=lambda result: (result.found, result.best is not None))
        return first, replace(best, status=status, distinct=None)

    def _needs_others(self) -> bool:
        first = self._first
        if first not in self._entrants:
            return True
        if first.run.monitor.is_compiling:  # a first run should fill the cache
            return self._share_of_time_spent() > 0.5
        has_had_start = first.seconds >= HEAD_START and not first.is_on_trial
        return has_had_start and first.projected_seconds > _SHORT_COUNT_SECONDS

    def _enter(self, candidates: Sequence[Candidate]) -> None:
        alone = Settings(limits=self._settings.limits, jobs=1)
        for candidate in candidates:
            question = Question() if candidate.refutes_only else self._question
            with suppress(Unsupported):
                named = replace(alone, engine=candidate.engine, strategy=candidate.strategy)
                choice = choose(self._puzzle, question, named)
                if choice.names != self._first.run.choice.names:
                    run = Run(Task(self._puzzle, choice, question, alone))
                    self._entrants.append(_Entrant(run, candidate.share, charged=self._first.charged))

    def _step(self) -> tuple[Choice, Result] | None:
        """Let those run whose turn it is, for a moment."""
        if not self._entrants:
            return None
        shares = self._shares()
        due = sorted(self._entrants, key=lambda each: each.charged)
        turn = [each for each in due[: self._settings.cores] if each.charged < due[0].charged + 0.5]
        for each in due[::-1]:
            each.is_running = each in turn
            each.run.go_on() if each.is_running else each.run.pause()
        start = time.monotonic()
        ended = [each for each in turn if each.run.wait(POLL_SECONDS / len(turn))]
        for each in turn:
            if not each.run.monitor.is_compiling or self._share_of_time_spent() > 0.5:
                each.seconds += time.monotonic() - start
                each.charged += (time.monotonic() - start) / shares[each]
        if self._settings.on_progress:
            self._settings.on_progress(next(iter(shares)).run.monitor)
        for each in ended:
            if result := self._answer_of(each):
                return each.run.choice, result
        return None

    def _shares(self) -> dict[_Entrant, float]:
        """The most promising comes first. Where nothing tells them apart, the family's order stands."""
        counts = not self._question.listing
        ranked = sorted(self._entrants, key=lambda each: (each.projected_seconds, -each.rate * counts))
        leader, shares = ranked[0], dict.fromkeys(ranked, _SMALL_SHARE)
        # A solver that learns has no projection. Where solutions are rare, it may beat any that has one.
        is_sparse = self._first.run.choice.engine == "propagate" and all(
            each.rate < _SOLVERS_RATE for each in ranked
        )
        solver = next((each for each in ranked if is_sparse and each.learns), None)
        if solver and solver is not leader:
            ranked.insert(1, ranked.pop(ranked.index(solver)))
        for place, each in enumerate(ranked):
            # The first choice's projection is believed. Another's may only be the first levels of a sweep.
            is_beaten = leader is self._first and leader.projected_seconds < each.projected_seconds
            is_slower = counts and leader.projected_seconds == math.inf and 0 < 2 * each.rate < leader.rate
            is_second = place == 1 and not (is_beaten or is_slower)
            if place == 0 or is_second or each.is_on_trial or each is solver:
                shares[each] = each.share
        return shares

    def _answer_of(self, entrant: _Entrant) -> Result | None:
        """Take out an entrant that has ended, or has been stopped."""
        self._entrants.remove(entrant)
        try:
            result = entrant.run.finish()
        except Exception as error:
            if entrant is self._first:
                if entrant.run.choice.engine == "backtrack" or not isinstance(error, Unsupported):
                    raise
                self._refusal = error  # another engine may take the model
            elif not isinstance(error, Unsupported):
                warnings.warn(f"{entrant.run.choice.label} is left out: {error}", stacklevel=1)
            return None
        if entrant is not self._first:
            result = replace(result, seconds=round(time.monotonic() - self._began, 6))
        if entrant.run.question != self._question:
            distinct = 0 if self._question.up_to_symmetry else None
            return replace(result, distinct=distinct) if result.count == 0 else None
        self._partial.append(result)
        return result if result.is_answered else None

    def _keep_within_memory(self) -> None:
        """The largest drops out. Of those in this process, that is taken to be the latest."""
        if self._entrants and exceeds(self._settings.limits.memory):
            largest = max(reversed(self._entrants), key=lambda each: each.run.memory)
            largest.run.monitor.stop("memory")
            self._answer_of(largest)

    def _share_of_time_spent(self) -> float:
        return (time.monotonic() - self._began) / (self._settings.limits.seconds or math.inf)

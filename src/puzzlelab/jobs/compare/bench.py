"""One contender's process: warmed up, timed, and replaced whenever a run has spoilt it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from puzzlelab.core import compiling
from puzzlelab.core.entries import Entry
from puzzlelab.core.errors import OutOfLimits, PuzzleError, Unsupported, WrongSolution
from puzzlelab.core.result import Question
from puzzlelab.core.worker import WorkerLost
from puzzlelab.jobs.compare import stopwatch
from puzzlelab.jobs.compare.contenders import Contender
from puzzlelab.jobs.compare.process import LOAD_SECONDS, Overran, Process
from puzzlelab.jobs.compare.runs import Fault, Run, Sample
from puzzlelab.jobs.compare.stopwatch import Attempt, Task
from puzzlelab.jobs.settings import Limits, Settings

COMPILE_SECONDS = 600.0
_MOST_ATTEMPTS = 20
GRACE_SECONDS = 3.0
"""Beyond the time limit, before a process that does not stop by itself is killed."""
_SHORT_SECONDS = 0.5
"""The first run in a process is slower by a little, which only matters if it is shorter than this."""


@dataclass(frozen=True)
class Terms:
    """What every contender is asked, within what limits, and how often."""

    limit: int | None
    limits: Limits
    repeats: int = 1

    def __post_init__(self) -> None:
        if self.repeats < 1:
            raise PuzzleError(f"repeat must be 1 or more, not {self.repeats}")

    @property
    def question(self) -> Question:
        return Question(listing=self.limit == 1, limit=self.limit)


class Bench:
    def __init__(self, contender: Contender, terms: Terms, on_wait: Callable[[str], None]) -> None:
        self._contender, self._terms, self._on_wait = contender, terms, on_wait
        self._question = Question(listing=True, limit=1) if contender.finds_one else terms.question
        self._settings = Settings(
            engine=contender.engine,
            model=contender.model,
            strategy=contender.strategy,
            tuning=contender.tuning,
            limits=terms.limits,
            jobs=1,
        )
        self._process: Process | None = None
        self._place = ""
        self._is_warm = False
        self._may_restart = True
        self._resident_at_first = 0

    def runs(self, entries: Sequence[Entry]) -> Iterator[Run]:
        return map(self._run, entries)

    def _run(self, entry: Entry) -> Run:
        task = Task(entry.puzzle, self._question, self._settings)
        self._place, self._may_restart = entry.place, True
        self._report_waiting()
        try:
            return self._repeat(task)
        except Unsupported as cause:
            return self._fault("refused", str(cause))
        except WrongSolution as wrong:
            return self._fault("wrong", f"wrongly allows {wrong.solution}: {wrong.cause}")
        except OutOfLimits as stop:
            return self._fault("timeout", str(stop))
        except PuzzleError as error:
            return self._fault("failed", str(error))
        except Overran:
            self.close()
            return self._fault("timeout", "it did not stop at the time limit, and was killed")
        except Exception as error:
            self.close()
            lost = isinstance(error, WorkerLost)
            return self._fault("crashed", str(error) if lost else f"{type(error).__name__}: {error}")

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process, self._is_warm = None, False

    def _repeat(self, task: Task) -> Run:
        samples: list[Sample] = []
        for _ in range(self._terms.repeats):
            attempt = self._warm_attempt(task)
            samples = [*samples, attempt.sample] if attempt.sample.answered else [attempt.sample]
            if attempt.left_running or not attempt.sample.answered:
                break
        if attempt.left_running or attempt.bloats(self._resident_at_first):
            self.close()
        if len({(sample.result.found, sample.result.best) for sample in samples}) > 1:
            return self._fault("wrong", "gives different answers when it is repeated")
        return Run(self._contender, tuple(samples))

    def _warm_attempt(self, task: Task) -> Attempt:
        """Attempts that compiled a kernel, imported a module or paid for being the first, do not count."""
        allowed = (self._terms.limits.seconds or float("inf")) + GRACE_SECONDS
        for _ in range(_MOST_ATTEMPTS):
            was_new = not self._is_warm
            attempt = self._warm_process(task).call(allowed, stopwatch.attempt, task)
            if attempt.compiled:
                self._warm_process(task).call(COMPILE_SECONDS, stopwatch.warm_up, task)
                self._after_compiling()
            elif attempt.imported and attempt.sample.answered and not attempt.left_running:
                continue
            elif attempt.left_running or not was_new or attempt.sample.result.seconds > _SHORT_SECONDS:
                break
        return attempt

    def _warm_process(self, task: Task) -> Process:
        process = self._process = self._process or Process(self._report_waiting)
        if not self._is_warm:
            has_kernels = process.call(LOAD_SECONDS, stopwatch.load, task)
            if has_kernels and process.call(COMPILE_SECONDS, stopwatch.warm_up, task):
                self._after_compiling()
                return self._warm_process(task)
            self._resident_at_first = process.call(LOAD_SECONDS, stopwatch.settle)
            self._is_warm = True
        return process

    def _after_compiling(self) -> None:
        """The compiler's memory is not the method's, so start anew: only once, as there may be no cache."""
        compiling.announce()
        if self._may_restart:
            self._may_restart = False
            self.close()

    def _fault(self, fault: Fault, message: str) -> Run:
        return Run(self._contender, fault=fault, message=message)

    def _report_waiting(self) -> None:
        self._on_wait(f"{self._place}: {self._contender.label}")

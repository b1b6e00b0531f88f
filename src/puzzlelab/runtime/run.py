"""Running one method on one puzzle."""

import time
from dataclasses import dataclass, replace
from typing import Any

from puzzlelab.core.discovery import family_of
from puzzlelab.core.method import Method
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result, Status
from puzzlelab.core.solutions import text_of
from puzzlelab.core.symmetry import has_images, symmetries_of
from puzzlelab.engines.choice import Choice
from puzzlelab.errors import PuzzleError
from puzzlelab.kernels import compiling
from puzzlelab.runtime import jobs
from puzzlelab.runtime.checkpoint import Checkpoint
from puzzlelab.runtime.settings import Settings

_NOT_CLOSED = "the method's solutions are not closed under symmetry; `check` shows a lost one"


def optimum_of(method: Method[Any, Any]) -> int | None:
    """None if there is no goal, or no solution. The family may refuse it."""
    best = method.optimum() if method.puzzle.goal else None
    if best is not None and not method.monitor.status:
        family_of(method.puzzle).require_optimum(method.puzzle, best)
    return best


def run(
    puzzle: Puzzle[Any],
    choice: Choice,
    question: Question,
    settings: Settings,
    monitor: Monitor | None = None,
) -> Result:
    """Run this very method, with no short cut. Solutions go to `monitor.emit` if set, or into the result."""
    return Run(Task(puzzle, choice, question, settings), monitor).to_the_end()


class Run:
    """The waiting side of a run. A portfolio drives it step by step."""

    def __init__(self, task: "Task", monitor: Monitor | None = None) -> None:
        self.choice, self.question, self._settings = task.choice, task.question, task.settings
        settings = task.settings
        self._task = replace(task, settings=replace(settings, on_progress=None, watcher=None))
        self._in_worker = settings.uses_workers and not task.choice.stops_when_told
        self._job: jobs.Job[_Ending] | None = None
        self._solutions: list[str] = []
        self._began = time.perf_counter()
        self.monitor = monitor = monitor or Monitor(task.question.limit)
        monitor.emit, monitor.watcher = monitor.emit or self._solutions.append, settings.watcher
        monitor.memory, monitor.cores = settings.limits.memory, settings.cores

    def to_the_end(self) -> Result:
        limits, on_progress = self._settings.limits, self._settings.on_progress
        return self._result(
            jobs.supervise(self._task, self.monitor, limits, on_progress, in_worker=self._in_worker)
        )

    def go_on(self) -> None:
        self._job = self._job or jobs.start(self._task, self.monitor, in_worker=self._in_worker)
        self._job.pause(False)

    def pause(self) -> None:
        if self._job:
            self._job.pause(True)

    def wait(self, seconds: float) -> bool:
        assert self._job
        return self._job.wait(seconds)

    @property
    def memory(self) -> int:
        return self._job.memory if self._job else 0

    def finish(self) -> Result:
        return self._result(self._job.finish() if self._job else None)

    def discard(self) -> None:
        if self._job:
            self._job.discard()

    def result_so_far(self, status: Status) -> Result:
        return replace(self._result(None), status=status)

    def _result(self, ending: "_Ending | None") -> Result:
        monitor, solutions = self.monitor, tuple(self._solutions)
        ending = None if monitor.status else ending
        return Result(
            status=monitor.status or ("complete" if ending else "interrupted"),
            found=max(monitor.found, len(solutions)),
            distinct=ending.distinct if ending else None,
            best=monitor.best,
            solutions=solutions,
            reason=ending.reason if ending else None,
            note=monitor.note,
            checked="sample" if monitor.is_sampled else None,
            seconds=round(monitor.seconds or time.perf_counter() - self._began, 6),
            nodes=monitor.nodes if self.choice.counts_nodes else None,
            stats=dict(monitor.stats),
            **self.choice.names,
        )


@dataclass(frozen=True)
class _Ending:
    """What only a complete run knows."""

    distinct: int | None
    reason: str | None


@dataclass(frozen=True)
class Task:
    """The working side of a run, which may be in another process."""

    puzzle: Puzzle[Any]
    choice: Choice
    question: Question
    settings: Settings

    def __call__(self, monitor: Monitor) -> _Ending:
        puzzle, question = self.puzzle, self.question
        moves = (
            symmetries_of(puzzle, rotations_only=question.rotations_only) if question.up_to_symmetry else []
        )
        monitor.rotations_only, monitor.wants_classes = question.rotations_only, has_images(moves)
        monitor.seed = self.settings.seed
        checkpoint = self._checkpoint(monitor)
        opener = self.choice.opener(puzzle)  # imports happen here, before the clock starts
        start = compiling.working_seconds()
        try:
            method = opener(monitor)
            if self.choice.engine == "backtrack":
                monitor.stats["build_seconds"] = compiling.working_seconds() - start
            if puzzle.goal:
                best = checkpoint.best if checkpoint and checkpoint.best is not None else optimum_of(method)
                monitor.check()
                monitor.best = best
            if not puzzle.goal or monitor.best is not None:
                self._list(method) if question.listing else self._count(method, checkpoint)
        finally:
            monitor.seconds = compiling.working_seconds() - start
        knows_symmetry = question.up_to_symmetry and bool(moves or symmetries_of(puzzle))
        return _Ending(
            _classes(monitor) if knows_symmetry else None, None if monitor.found else puzzle.obstacle()
        )

    def _checkpoint(self, monitor: Monitor) -> Checkpoint | None:
        if not self.settings.checkpoint:
            return None
        code = family_of(self.puzzle).code
        checkpoint = Checkpoint.for_count(self.settings.checkpoint, self.puzzle, self.question, code)

        def save(is_over: bool) -> None:
            checkpoint.close(is_finished=not monitor.status) if is_over else checkpoint.save_if_due()

        monitor.snapshots, monitor.save = checkpoint.snapshots, save
        return checkpoint

    def _list(self, method: Method[Any, Any]) -> None:
        if method.monitor.wants_classes:
            self._list_classes(method)
            return
        for solution in method.listed(method.monitor.best):
            self._show(method, solution)

    def _list_classes(self, method: Method[Any, Any]) -> None:
        """Show the first solution of each class. Its images are awaited, and must all turn up."""
        monitor, images = method.monitor, 0
        awaited: set[Any] = set()
        for solution in method.listed(monitor.best):
            if solution in awaited:
                awaited.remove(solution)
                images += 1
                monitor.check()
            else:
                self._show(method, solution)
                awaited |= method.class_of(solution) - {solution}
        monitor.check()
        if awaited:
            raise PuzzleError(_NOT_CLOSED)
        monitor.classes += monitor.found
        monitor.found += images

    def _show(self, method: Method[Any, Any], solution: Any) -> None:
        monitor = method.monitor
        method.require_legal(solution, monitor.best)
        monitor.check()
        if monitor.emit and (self.question.shown is None or monitor.found < self.question.shown):
            monitor.emit(text_of(self.puzzle, solution))
        monitor.add(1)

    def _count(self, method: Method[Any, Any], checkpoint: Checkpoint | None) -> None:
        best = method.monitor.best
        method.monitor.stats["counted"] = True
        if self.settings.asks_for_parts or (self.question.limit is None and method.splits_freely(best)):
            from puzzlelab.runtime.parts import count_in_parts

            count_in_parts(method, self.choice, best, self.settings, checkpoint)
        else:
            method.count_part(best, None)


def _classes(monitor: Monitor) -> int:
    if not monitor.wants_classes:
        return monitor.found
    if monitor.classes.denominator != 1:
        raise PuzzleError(_NOT_CLOSED)
    return int(monitor.classes)

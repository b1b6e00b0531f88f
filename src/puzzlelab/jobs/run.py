"""Running one method on one puzzle."""

import time
from collections.abc import Callable
from typing import Any

from puzzlelab.core import compiling
from puzzlelab.core.errors import PuzzleError
from puzzlelab.core.meter import Meter
from puzzlelab.core.method import Method, moves_of
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.core.solutions import text_of
from puzzlelab.engines.choice import Choice, SearchChoice
from puzzlelab.jobs.parallel.checkpoint import Checkpoint
from puzzlelab.jobs.settings import Settings
from puzzlelab.jobs.supervise import supervise

Emit = Callable[[str], None]

_NOT_CLOSED = "the method's solutions are not closed under symmetry; `check` shows a lost one"


def run(
    puzzle: Puzzle[Any],
    choice: Choice,
    question: Question,
    settings: Settings,
    emit: Emit | None = None,
    *,
    meter: Meter | None = None,
    checkpoint: Checkpoint | None = None,
) -> Result:
    """Run this very method, with no short cut. Solutions go to `emit` if given, or else into the result."""
    return _Run(puzzle, choice, question, settings, emit, meter or Meter(question.limit), checkpoint).result()


class _Run:
    def __init__(
        self,
        puzzle: Puzzle[Any],
        choice: Choice,
        question: Question,
        settings: Settings,
        emit: Emit | None,
        meter: Meter,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.puzzle, self.choice, self.question, self.settings = puzzle, choice, question, settings
        self.meter, self.checkpoint = meter, checkpoint
        self.solutions: list[str] = []
        self.emit = emit or self.solutions.append
        self.best: int | None = None
        self.seconds: float | None = None
        self.knows_symmetry = False
        meter.watcher = settings.watcher

    def result(self) -> Result:
        meter, start = self.meter, time.perf_counter()
        supervise(self._work, meter, self.settings.limits, self._poll)
        if self.checkpoint:
            self.checkpoint.save()
        complete = meter.status is None
        return Result(
            status=meter.status or "complete",
            found=meter.found,
            distinct=self._distinct() if complete and self.question.up_to_symmetry else None,
            best=self.best,
            solutions=tuple(self.solutions),
            reason=self.puzzle.obstacle() if complete and not meter.found else None,
            checked="sample" if meter.is_sampled else None,
            seconds=round(self.seconds or time.perf_counter() - start, 6),
            nodes=meter.nodes if self._counts_nodes else None,
            stats=dict(meter.stats),
            **self.choice.names,
        )

    @property
    def _counts_nodes(self) -> bool:
        return isinstance(self.choice, SearchChoice) or self.choice.engine in ("sweep", "cover")

    def _work(self) -> None:
        self.meter.rotations_only = self.question.rotations_only
        self.meter.wants_classes = self.question.up_to_symmetry and self._has_symmetry()
        opener = self.choice.opener(self.puzzle)  # imports happen here, before the clock starts
        start = compiling.working_seconds()
        try:
            method = opener(self.meter)
            if isinstance(self.choice, SearchChoice):
                self.meter.stats["build_seconds"] = compiling.working_seconds() - start
            if self._settle_optimum(method):
                (self._list if self.question.listing else self._count)(method)
        finally:
            self.seconds = compiling.working_seconds() - start

    def _settle_optimum(self, method: Method[Any, Any]) -> bool:
        """Find `best` where the puzzle has a goal. False means that there is no solution."""
        if not self.puzzle.goal:
            return True
        best = self.checkpoint.best if self.checkpoint else None
        if best is None:
            best = method.optimum()
        self.meter.check()
        self.best = best
        return best is not None

    def _list(self, method: Method[Any, Any]) -> None:
        if self.meter.wants_classes:
            self._list_classes(method)
            return
        for solution in method.solutions(self.best):
            self._show(method, solution)

    def _list_classes(self, method: Method[Any, Any]) -> None:
        """Show the first solution of each class. Its images are awaited, and must all turn up."""
        awaited: set[Any] = set()
        images = 0
        for solution in method.solutions(self.best):
            if solution in awaited:
                awaited.remove(solution)
                images += 1
                self.meter.check()
            else:
                self._show(method, solution)
                awaited |= method.class_of(solution) - {solution}
        self.meter.check()
        if awaited:
            raise PuzzleError(_NOT_CLOSED)
        self.meter.classes += self.meter.found
        self.meter.found += images

    def _show(self, method: Method[Any, Any], solution: Any) -> None:
        method.require_legal(solution, self.best)
        self.meter.check()
        if self.question.shown is None or self.meter.found < self.question.shown:
            self.emit(text_of(self.puzzle, solution))
        self.meter.add(1)

    def _count(self, method: Method[Any, Any]) -> None:
        self.meter.stats["counted"] = True
        if self.settings.asks_for_parts or (self.question.limit is None and method.splits_freely(self.best)):
            from puzzlelab.jobs.parallel.count import count_in_parts

            count_in_parts(method, self.choice, self.best, self.settings, self.checkpoint)
        else:
            method.count_part(self.best, None)

    def _has_symmetry(self) -> bool:
        """Whether any solution may differ from one of its images."""
        moves = moves_of(self.puzzle, rotations_only=self.question.rotations_only)
        self.knows_symmetry = bool(moves or moves_of(self.puzzle))
        # A built-in family lists the identity too, but a user's one function may be a mirror.
        return len(moves) > (1 if self.puzzle.is_builtin() else 0)

    def _distinct(self) -> int | None:
        if not self.knows_symmetry:
            return None
        if not self.meter.wants_classes:
            return self.meter.found
        if self.meter.classes.denominator != 1:
            raise PuzzleError(_NOT_CLOSED)
        return int(self.meter.classes)

    def _poll(self) -> None:
        if self.checkpoint:
            self.checkpoint.save_if_due()
        if self.settings.on_progress:
            self.settings.on_progress(self.meter)

"""`puzzlelab.verify`."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

from puzzlelab.api.arguments import Described
from puzzlelab.core.errors import PuzzleError
from puzzlelab.core.family.answers import Layout
from puzzlelab.jobs.settings import Limits, Settings
from puzzlelab.jobs.verify.conventions import Conventions
from puzzlelab.jobs.verify.job import Verification
from puzzlelab.jobs.verify.report import VerifyReport, combined
from puzzlelab.jobs.verify.request import Request


def verify(
    puzzle: Described,
    solver: Callable[[str], object] | str | Path | Sequence[str | Path] | None = None,
    *,
    answers: str | Path | None = None,
    prints: Literal["one", "all", "count"] = "one",
    keys: Mapping[str, Any] | None = None,
    random: int | None = None,
    seed: int | None = None,
    only: Literal["solvable", "unique"] | None = None,
    keep_going: bool = False,
    shrink: bool = True,
    hard: bool = True,
    rows: bool = False,
    blank: str | int | None = None,
    separator: str | None = None,
    header: str | None = None,
    dlx: bool = False,
    batch: bool = False,
    any_status: bool = False,
    no_solution_status: int | None = None,
    up_to_symmetry: bool = False,
    shift: int = 0,
    engine: str = "auto",
    model: str | Path | None = None,
    strategy: str | Path | None = None,
    jobs: int | None = None,
    time_limit: float | None = None,
    memory: str | int | None = None,
) -> VerifyReport:
    """Test a solver on a puzzle, a file of puzzles or a family's generated cases, up to its first fault.

    `solver` is a command, or a function that takes the line that a program would read. The function
    returns what the program would print: a text, a number, several of them, or None for no solution.
    It runs in a worker process, so it changes none of the caller's variables.
    `answers` names a file of saved output instead. The other arguments are the verb's options. In a test:

        puzzlelab.verify("sudoku", my_solver, seed=1).assert_passed()
    """
    request = Request(
        puzzle=puzzle,
        keys=keys or {},
        solver=solver,
        answers=answers,
        conventions=Conventions(
            prints=prints,
            layout=Layout(
                rows=rows,
                blank=None if blank is None else str(blank),
                separator=separator,
                header=header,
                dlx=dlx,
            ),
            batch=batch,
            any_status=any_status,
            no_solution_status=no_solution_status,
            up_to_symmetry=up_to_symmetry,
            shift=shift,
        ),
        random=random,
        seed=seed,
        only=only,
        keep_going=keep_going,
        shrink=shrink,
        hard=hard,
        settings=Settings(
            engine=engine, model=model, strategy=strategy, jobs=jobs, limits=Limits.of(time_limit, memory)
        ),
    )
    with closing(Verification(request)) as verification:
        total = VerifyReport(passed=True, seed=verification.seed)
        for _, report in verification.reports():
            if isinstance(report, PuzzleError):
                raise report
            total = combined(total, report, each_kind=keep_going)
            if total.status == "interrupted":
                raise KeyboardInterrupt(str(total))
            if total.fault and not keep_going:
                break
        return verification.concluded(total)

"""`verify`: testing a solver that the user wrote."""

import json
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Unpack

from puzzlelab.errors import PuzzleError
from puzzlelab.io.files import protect_inputs, write_atomically
from puzzlelab.io.text import plural
from puzzlelab.verbs import options as shared
from puzzlelab.verbs.calling import QUIET, Observer, files_read, verb
from puzzlelab.verbs.cases import seed_or_new
from puzzlelab.verbs.loading import read_as as read_as
from puzzlelab.verbs.options import File, Option, output_option
from puzzlelab.verbs.options import settings_of as settings_of
from puzzlelab.verbs.puzzle_files import to_toml
from puzzlelab.verbs.verify.job import Verification
from puzzlelab.verbs.verify.program import Program
from puzzlelab.verbs.verify.protocol import conventions_of as conventions_of
from puzzlelab.verbs.verify.report import JUnit, VerifyReport, combined
from puzzlelab.verbs.verify.request import Request

_MOST_HANGS = 3


class VerifyOptions(shared.ProgramOptions, shared.PuzzleOptions, shared.MethodOptions, total=False):
    jobs: shared.Jobs


@verb
def verify(
    puzzle: shared.PuzzleArgument,
    solver: Annotated[Callable[[str], object] | File | Sequence[File] | None, shared.SOLVER] = None,
    *,
    answers: Annotated[
        File | None, Option("Judge this saved output, in place of running a solver.", "FILE")
    ] = None,
    random: Annotated[int | None, shared.RANDOM] = None,
    seed: shared.Seed = None,
    output: Annotated[File | None, output_option("Save the puzzle that fails, to try it again.")] = None,
    junit: Annotated[File | None, Option("Write a report in JUnit XML, for CI.", "FILE")] = None,
    only: Annotated[
        Literal["solvable", "unique"] | None,
        Option("Try only puzzles with a solution, or with exactly one.", "solvable|unique"),
    ] = None,
    keep_going: Annotated[bool, Option("Go on after a failure, and show each kind of fault once.")] = False,
    shrink: Annotated[bool, Option("Do not shrink a puzzle that fails.")] = True,
    hard: Annotated[bool, Option("Do not try the hard puzzles.")] = True,
    observer: Observer = QUIET,
    **options: Unpack[VerifyOptions],
) -> VerifyReport:
    """Test a solver that you wrote.

    Your program reads one puzzle on standard input: a sudoku as one line with . for blanks, or any other
    puzzle as one line of JSON. It prints a solution, or "none", and exits with status 0. The options below
    describe a program that works in another way.

    Name a family to try up to 200 generated puzzles and then some hard ones, with 10 seconds for each. A
    puzzle that fails is shrunk to a small one. The exit status is then 1.

    The options that choose a method, and --memory, are for working out the right answers.

    \b
    puzzlelab verify sudoku --solver ./my_solver
    puzzlelab verify queens n=1..9 --solver "./queens {n}" --prints count
    puzzlelab verify puzzles.txt --answers output.txt
    """
    request = Request(
        puzzle=puzzle, options=options, solver=solver, answers=answers, random=random, seed=seed, only=only,
        keep_going=keep_going, shrink=shrink, hard=hard,
    )  # fmt: skip
    log, total = JUnit(str(puzzle) if isinstance(puzzle, str | Path) else puzzle.family), None
    # Generated cases are made, and shrunk, for one size at a time.
    sizes = request.each_size if request.wants_cases else []
    seed = seed_or_new(seed) if sizes else seed
    for each in [replace(size, seed=seed) for size in sizes] or [request]:
        with closing(Verification(each)) as verification:
            program = verification.solver.files() if isinstance(verification.solver, Program) else []
            inputs = [*files_read(puzzle, None, {**options, "answers": answers}), *program]
            for path, other in ((output, None), (junit, output)):
                if path:
                    protect_inputs(Path(path), *inputs, other)
            label = "".join(
                f"{key}={value}: " for key, value in each.keys.items() if value != request.keys[key]
            )
            report = verification.concluded(_tried(verification, observer, log, label))
        total = report if total is None else combined(total, report, each_kind=keep_going)
        if report.status == "interrupted" or (report.fault and not keep_going):
            break
    assert total is not None
    observer.report(None, total)
    if junit:
        write_atomically(Path(junit), log.to_xml())
    if output and total.to_replay:
        write_atomically(Path(output), _puzzle_file(total, Path(output)))
        observer.remark(f"saved; to replay it: {request.replay_command(Path(output))}")
    elif output and total.fault:
        observer.remark("no case is saved, since the solver would fail this one even when mended")
    observer.ended(total.status)
    return total


def _tried(verification: Verification, observer: Observer, log: JUnit, label: str) -> VerifyReport:
    """Generated cases make one report. Each puzzle of a file also has its own."""
    keep_going, is_generated = verification.request.keep_going, verification.seed is not None
    total, hangs = VerifyReport(passed=True, seed=verification.seed), 0
    try:
        for place, report in verification.reports(observer.progress):
            log.add(label + place, report)
            if isinstance(report, PuzzleError):
                observer.bad_entry(report)
                continue
            total = combined(total, report, each_kind=keep_going)
            if not is_generated:
                observer.report(place, report)
            observer.progress(f"{plural(total.cases, 'case')} tried")
            if (hangs := hangs + (report.fault == "hang")) == _MOST_HANGS and not keep_going:
                observer.remark(
                    f"the solver has hung {_MOST_HANGS} times, so no puzzle after {place} is tried"
                )
                break
            stops_at_a_fault = not keep_going and (is_generated or not observer.shows_reports)
            if report.status == "interrupted" or (report.fault and stops_at_a_fault):
                break
    except KeyboardInterrupt:
        log.add("the other cases", unfinished := VerifyReport(passed=None, status="interrupted"))
        total = combined(total, unfinished, each_kind=keep_going)
    return total


def _puzzle_file(report: VerifyReport, path: Path) -> str:
    """Either form names its family, so it is read rightly under any file name."""
    puzzles, more = report.to_replay, {"published": report.published} if report.published else {}
    if len(puzzles) == 1 and path.suffix.lower() not in (".json", ".jsonl"):
        return to_toml(puzzles[0], **more)
    return "".join(json.dumps({"family": each.family, **each.to_keys(), **more}) + "\n" for each in puzzles)

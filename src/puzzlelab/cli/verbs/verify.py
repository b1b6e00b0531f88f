import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Option

from puzzlelab.cli import options, solver_options
from puzzlelab.cli.console import STDOUT, Exit, finish, say, say_json, warn
from puzzlelab.cli.progress import Progress
from puzzlelab.core.errors import PuzzleError
from puzzlelab.core.family.answers import Layout
from puzzlelab.core.files import protect_inputs, write_atomically
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.wording import plural
from puzzlelab.jobs.export import to_toml
from puzzlelab.jobs.load import Reading, split_words
from puzzlelab.jobs.settings import Limits, Settings
from puzzlelab.jobs.verify.cases import Only
from puzzlelab.jobs.verify.conventions import Conventions, Prints
from puzzlelab.jobs.verify.job import DEFAULT_CASES, SOLVER_SECONDS, Verification
from puzzlelab.jobs.verify.program import Program
from puzzlelab.jobs.verify.report import VerifyReport, combined
from puzzlelab.jobs.verify.request import Request

_MOST_HANGS = 3
_MOST_FAULTS_LISTED = 20
_EXITS = {True: Exit.ANSWERED, False: Exit.FAILED, None: Exit.OPEN}


def command(
    puzzle: options.PuzzleName,
    keys: options.Keys = None,
    solver: Annotated[
        str | None,
        Option(
            metavar="CMD", help="The program to run, with no shell. It may hold {file}, {puzzle} or {KEY}."
        ),
    ] = None,
    answers: Annotated[str | None, Option(metavar="FILE", help="Judge this saved output instead.")] = None,
    prints: Annotated[str, Option(metavar="one|all|count", help="What the solver prints.")] = "one",
    random: Annotated[
        int | None, Option(metavar="N", help=f"Try N cases before the hard ones. Default: {DEFAULT_CASES}.")
    ] = None,
    seed: options.Seed = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Save the failing puzzle, to replay it.")
    ] = None,
    only: Annotated[
        str | None, Option(metavar="solvable|unique", help="Try only such puzzles, also while shrinking.")
    ] = None,
    keep_going: Annotated[
        bool, Option("--keep-going", help="Go on after a fault, and show each kind once.")
    ] = False,
    no_shrink: Annotated[bool, Option("--no-shrink", help="Show a failing case as it was found.")] = False,
    no_hard: Annotated[bool, Option("--no-hard", help="Leave out the hard cases.")] = False,
    rows: solver_options.Rows = False,
    blank: solver_options.Blank = None,
    separator: solver_options.Separator = None,
    header: solver_options.Header = None,
    dlx: solver_options.Dlx = False,
    batch: solver_options.Batch = False,
    any_status: solver_options.AnyStatus = False,
    no_solution_status: solver_options.NoSolutionStatus = None,
    up_to_symmetry: solver_options.UpToSymmetry = False,
    shift: solver_options.Shift = 0,
    time_limit: Annotated[
        float | None,
        Option(metavar="SECONDS", help=f"The solver's time for each puzzle. Default: {SOLVER_SECONDS:g}."),
    ] = None,
    engine: options.Engine = "auto",
    model: options.Model = None,
    strategy: options.Strategy = None,
    memory: options.Memory = None,
    jobs: options.Jobs = None,
    ignore_unread: options.IgnoreUnread = False,
    at: options.At = None,
    as_json: options.Json = False,
) -> None:
    """Test your own solver.

    It gets one puzzle on standard input: a sudoku as one line with . for blanks, any other as one line of
    JSON. It prints one solution, all of them one a line, or their number, and exits with status 0. With no
    solution it prints none, or 0. A failure is shrunk to a smallest puzzle that fails in the same way.
    If it has other conventions, the usual ones are tried, and the command line that works is printed.

    --engine, --model, --strategy, --memory and --jobs are for working out the right answers.
    """
    overrides, file = split_words(keys or [])
    limits = Limits.of(time_limit, memory)
    request = Request(
        puzzle=puzzle,
        keys=overrides,
        file=file,
        reading=Reading(ignore_unread, at),
        solver=solver,
        answers=answers,
        conventions=Conventions(
            prints=cast(Prints, prints),
            layout=Layout(rows=rows, blank=blank, separator=separator, header=header, dlx=dlx),
            batch=batch,
            any_status=any_status,
            no_solution_status=no_solution_status,
            up_to_symmetry=up_to_symmetry,
            shift=shift,
        ),
        random=random,
        seed=seed,
        only=cast(Only | None, only),
        keep_going=keep_going,
        shrink=not no_shrink,
        hard=not no_hard,
        settings=Settings(engine=engine, model=model, strategy=strategy, limits=limits, jobs=jobs),
    )
    verification = Verification(request)
    words = verification.solver.files() if isinstance(verification.solver, Program) else []
    if output:
        protect_inputs(output, verification.path, puzzle, answers, model, strategy, *words)

    tally = _Tally(verification, as_json)
    tally.run()
    tally.show()
    total = tally.total
    if output and total.to_replay:
        write_atomically(output, _puzzle_file(total.to_replay, output))
        (warn if as_json else say)(f"saved; to replay it: {request.replay_command(output)}")
    elif output and total.fault:
        warn("no case is saved, since the solver would fail this one even when mended")
    finish([*tally.statuses, Exit.INTERRUPTED if total.status == "interrupted" else _EXITS[total.passed]])


class _Tally:
    """Generated cases make one report. Each puzzle of a file has its own."""

    def __init__(self, verification: Verification, as_json: bool) -> None:
        self.verification, self.as_json = verification, as_json
        self.keep_going = verification.request.keep_going
        self.is_generated = verification.seed is not None
        self.total = VerifyReport(passed=True, seed=verification.seed)
        self.statuses: set[Exit] = set()
        self.failures = self.hangs = 0
        self.later_faults: list[str] = []

    def run(self) -> None:
        with Progress() as progress:
            try:
                for place, report in self.verification.reports(progress.update):
                    if isinstance(report, PuzzleError):
                        warn(str(report))
                        self.statuses.add(Exit.BAD_INPUT)
                    elif not self._add(place, report):
                        break
                    progress.update(f"{plural(self.total.cases, 'case')} tried")
            except KeyboardInterrupt:
                self._add(None, VerifyReport(passed=None, status="interrupted"))

    def show(self) -> None:
        self.total = self.verification.concluded(self.total)
        if self.as_json:
            if self.is_generated:
                say_json(self.total.to_json())
        elif self.total.cases or not self.statuses:
            say(str(self.total))
            if self.later_faults:
                say(f"{self.failures:,} puzzles failed in all; the next ones:")
                say("\n".join(self.later_faults))

    def _add(self, place: str | None, report: VerifyReport) -> bool:
        """Take in one report, and say whether to go on."""
        self.total = combined(self.total, report, each_kind=self.keep_going)
        if self.as_json and not self.is_generated:
            say_json({"puzzle": place} | report.to_json())
            STDOUT.flush()
        self.failures += report.passed is False
        self.hangs += report.fault == "hang"
        if report.fault and not self.is_generated and 1 < self.failures <= _MOST_FAULTS_LISTED:
            self.later_faults.append(f"  {place}: {report.details[0]}")
        if self.hangs == _MOST_HANGS and not self.keep_going:
            warn(f"the solver has hung {_MOST_HANGS} times, so no puzzle after {place} is tried")
            return False
        return report.status != "interrupted" and (
            self.keep_going or not (report.fault and self.is_generated)
        )


def _puzzle_file(puzzles: Sequence[Puzzle[Any]], path: Path) -> str:
    """Either form names its family, so it is read rightly under any file name."""
    if len(puzzles) == 1 and path.suffix.lower() not in (".json", ".jsonl"):
        return to_toml(puzzles[0])
    return "".join(json.dumps({"family": puzzle.family, **puzzle.to_keys()}) + "\n" for puzzle in puzzles)

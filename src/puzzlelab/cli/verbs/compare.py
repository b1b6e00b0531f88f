from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, cast

from typer import Option

from puzzlelab.cli import options, solver_options
from puzzlelab.cli.console import STDOUT, Exit, finish, say, say_json, warn
from puzzlelab.cli.progress import Progress
from puzzlelab.core.entries import Entry
from puzzlelab.core.errors import PuzzleError
from puzzlelab.core.family.answers import Layout
from puzzlelab.core.files import protect_inputs, write_atomically
from puzzlelab.jobs.answer import valid_limit
from puzzlelab.jobs.compare import DEFAULT_SECONDS, compare
from puzzlelab.jobs.compare.bench import Terms
from puzzlelab.jobs.compare.contenders import (
    Selection,
    batch_kernels,
    contenders,
    program_contenders,
    program_files,
)
from puzzlelab.jobs.compare.runs import Comparison
from puzzlelab.jobs.compare.sizes import sizes_in
from puzzlelab.jobs.load import Input, Reading, open_input, split_words
from puzzlelab.jobs.settings import Limits
from puzzlelab.jobs.verify.conventions import Conventions, Prints
from puzzlelab.reports.files import renderer
from puzzlelab.reports.summary import Report
from puzzlelab.reports.tables import as_lines, main_table

Names = list[str] | None


def command(
    puzzle: options.PuzzleName,
    keys: options.Keys = None,
    models: Annotated[
        Names, Option("--model", metavar="NAME|FILE.py", help="A built-in model, your own, or all.")
    ] = None,
    engines: Annotated[
        Names,
        Option(
            "--engine", metavar="NAME", help="auto, backtrack, cpsat, sat, sat:NAME, sweep, cover or all."
        ),
    ] = None,
    strategies: Annotated[
        Names, Option("--strategy", metavar="NAME|FILE.py", help="A built-in search, your own, or all.")
    ] = None,
    amos: Annotated[Names, Option("--amo", metavar="NAME", help="An at-most-one encoding, or all.")] = None,
    cardinalities: Annotated[
        Names, Option("--cardinality", metavar="NAME", help="A cardinality encoding, or all.")
    ] = None,
    integers: Annotated[
        Names, Option("--integers", metavar="NAME", help="An encoding of a CP-SAT model's integers, or all.")
    ] = None,
    params: options.Params = None,
    solvers: Annotated[
        Names, Option("--solver", metavar="CMD", help="Also time your program, and judge it as verify does.")
    ] = None,
    prints: Annotated[
        str | None, Option(metavar="one|all|count", help="What it prints. By default its output tells.")
    ] = None,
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
    limit: Annotated[int | None, Option(metavar="N", help="Stop each run at N solutions.")] = None,
    repeat: Annotated[int, Option(metavar="N", min=1, help="Time each run N times.")] = 1,
    time_limit: Annotated[
        float, Option(metavar="SECONDS", help="The time allowed for each run.")
    ] = DEFAULT_SECONDS,
    memory: options.Memory = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Also write .csv, .json or .html.")
    ] = None,
    ignore_unread: options.IgnoreUnread = False,
    at: options.At = None,
    as_json: options.Json = False,
) -> None:
    """Time models, engines and strategies side by side.

    Repeat an option to compare its values; that goes for one --param with several values too. With none,
    every model and strategy of the family runs. Each counts the solutions, and the answers are compared.
    One key may be a range, such as n=4..12: a method that passes the time limit gets no larger size.
    """
    terms = Terms(valid_limit(limit), Limits.of(time_limit, memory), repeat)
    selection = Selection(
        engines=engines or [],
        models=models or [],
        strategies=strategies or [],
        amos=amos or [],
        cardinalities=cardinalities or [],
        integers=integers or [],
        params=options.pairs_of(params),
    )
    conventions = Conventions(
        prints=cast(Prints, prints or "one"),
        layout=Layout(rows=rows, blank=blank, separator=separator, header=header, dlx=dlx),
        batch=batch,
        any_status=any_status,
        no_solution_status=no_solution_status,
        up_to_symmetry=up_to_symmetry,
        shift=shift,
    )
    programs = program_contenders(solvers or [], conventions, guesses_prints=prints is None)
    given, file = split_words(keys or [])
    sizes = sizes_in(
        given, lambda each: open_input(puzzle, each, file, terms.limits, Reading(ignore_unread, at))
    )
    puzzles = (
        Input(iter(sizes.entries), None)
        if sizes
        else open_input(puzzle, given, file, terms.limits, Reading(ignore_unread, at))
    )
    if output:
        render = renderer(output)
        protect_inputs(
            output,
            puzzle,
            file,
            puzzles.path,
            *selection.models,
            *selection.strategies,
            *program_files(programs),
        )

    statuses: set[Exit] = set()
    entries = _readable(puzzles.entries(), statuses)
    if (first := next(entries, None)) is None:
        finish(statuses)
    chosen = contenders(first.puzzle, terms.question, selection)
    chosen = programs + chosen + ([] if sizes or puzzles.single else batch_kernels(first, chosen))
    comparisons: list[Comparison] = []
    try:
        with Progress() as progress:
            every = chain([first], entries)
            for comparison in compare(every, chosen, terms, progress.update, sizes.key if sizes else None):
                comparisons.append(comparison)
                for row in comparison.to_json() if as_json else []:
                    say_json(row)
                STDOUT.flush()
    except KeyboardInterrupt:
        statuses.add(Exit.INTERRUPTED)

    report = Report(" ".join([puzzle, *(keys or [])]), terms, comparisons, sizes)
    if output and Exit.INTERRUPTED not in statuses:
        write_atomically(output, render(report).encode(errors="backslashreplace"))
    if comparisons:
        _print(report, as_json)
    finish([*statuses, *map(_exit_status, comparisons)])


def _readable(entries: Iterable[Entry], statuses: set[Exit]) -> Iterator[Entry]:
    for entry in entries:
        if isinstance(entry.content, PuzzleError):
            warn(f"{entry.place}: {entry.content}")
            statuses.add(Exit.BAD_INPUT)
        else:
            yield entry


def _print(report: Report, as_json: bool) -> None:
    if not as_json:
        for line in [f"{report.title}: {report.question}", "", *as_lines(main_table(report)), ""]:
            say(line)
        say(report.verdict)
    for difference in report.differences:
        warn(difference) if as_json else say(f"  ! {difference}")
    STDOUT.flush()
    for note in report.notes():
        warn(note)


def _exit_status(comparison: Comparison) -> Exit:
    """A run without an answer is only a row, unless the user's input is at fault or no run has one."""
    seen = {run.status for run in comparison.runs}
    if comparison.agree is False:
        return Exit.FAILED
    if "failed" in seen:
        return Exit.BAD_INPUT
    if any(run.answered for run in comparison.runs):
        return Exit.ANSWERED
    return Exit.OPEN if seen & {"timeout", "memory"} else Exit.BAD_INPUT

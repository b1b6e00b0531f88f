from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from puzzlelab.catalogue import CLASSICS
from puzzlelab.cli import options
from puzzlelab.cli.console import STDOUT, Exit, finish, say, say_json, warn
from puzzlelab.cli.progress import Progress
from puzzlelab.core.entries import Entry
from puzzlelab.core.errors import PuzzleError
from puzzlelab.core.result import Result
from puzzlelab.jobs.check import CheckReport, check
from puzzlelab.jobs.load import Reading, open_input, split_words
from puzzlelab.jobs.settings import Limits, Settings

_ROW = "{:<16} {:<30} {:>18} {:>10} {:>9}  {}"


def command(
    puzzle: Annotated[
        str | None, Argument(metavar="[PUZZLE]", help=f"{options.PUZZLE_HELP} Default: the five classics.")
    ] = None,
    keys: options.Keys = None,
    random: Annotated[
        int | None, Option(metavar="N", min=1, help="Check every method of a family on N generated puzzles.")
    ] = None,
    seed: options.Seed = None,
    engine: options.Engine = "auto",
    model: options.Model = None,
    strategy: options.Strategy = None,
    amo: options.Amo = None,
    cardinality: options.Cardinality = None,
    integers: options.Integers = None,
    params: options.Params = None,
    time_limit: options.TimeLimit = None,
    memory: options.Memory = None,
    jobs: options.Jobs = None,
    ignore_unread: options.IgnoreUnread = False,
    at: options.At = None,
    as_json: options.Json = False,
) -> None:
    """Solve with models and with hand-written search, and compare.

    The sets of solutions are compared where they can be listed, and otherwise the counts. If no model
    finishes, parts of the puzzle are sampled. It takes at most 90 seconds, unless you name a method or a
    time limit.
    """
    tuning, limits = options.tuning(amo, cardinality, params, integers), Limits.of(time_limit, memory)
    settings = Settings(
        engine=engine, model=model, strategy=strategy, tuning=tuning, limits=limits, jobs=jobs
    )
    overrides, file = split_words(keys or [])
    if random is not None and file is not None:
        raise PuzzleError(f"--random makes its own puzzles, so it takes no file such as {file}")
    if random is not None:
        from puzzlelab.cli.random_check import check_at_random

        finish([check_at_random(puzzle, overrides, random, seed, settings, as_json)])
    if seed is not None:
        raise PuzzleError("--seed goes with --random")
    inputs = [
        open_input(name, overrides, file, limits, Reading(ignore_unread, at))
        for name in ([puzzle] if puzzle else CLASSICS)
    ]
    finish(_check_each((entry for each in inputs for entry in each.entries()), settings, as_json))


def _check_each(entries: Iterable[Entry], settings: Settings, as_json: bool) -> Iterator[Exit]:
    has_header = as_json
    for entry in entries:
        if isinstance(entry.content, PuzzleError):
            warn(f"{entry.place}: {entry.content}")
            yield Exit.BAD_INPUT
            continue
        with Progress() as progress:
            report = check(entry.puzzle, replace(settings, on_progress=progress.of_meter), entry.published)
        if not has_header:
            say(_ROW.format("puzzle", "method", "solutions", "optimum", "seconds", "verdict"))
            has_header = True
        if as_json:
            say_json({"puzzle": entry.place} | report.to_json())
        else:
            _print_rows(entry, report)
        if report.missing:
            warn(report.missing)
        STDOUT.flush()
        if report.interrupted:
            yield Exit.INTERRUPTED
            return
        yield {True: Exit.ANSWERED, False: Exit.FAILED, None: Exit.OPEN}[report.agree]


def _print_rows(entry: Entry, report: CheckReport) -> None:
    verdict = report.verdict + (", as published" if report.agree and entry.published else "")
    for index, result in enumerate(report.runs):
        place, said = (entry.place, verdict) if index == 0 else ("", "")
        method = result.method + (" (count)" if result.stats.get("counted") else "")
        best = "" if result.best is None else f"{result.best:,}"
        say(_ROW.format(place, method, _solutions(result), best, f"{result.seconds:.3f}", said).rstrip())
    if report.sampling:
        say(f"  {report.sampling}")
    for difference in report.differences:
        say(f"  ! {difference}")


def _solutions(result: Result) -> str:
    if result.count is None:
        return f"{result.status}, >= {result.found:,}"
    return f"{result.count:,}" + ("" if result.distinct is None else f" ({result.distinct:,} distinct)")

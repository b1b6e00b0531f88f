"""`compare`: timing methods side by side.

A *contender* is a model on an engine, a strategy, or a user's program. A *run* is one contender on one
puzzle, repeated for steadier times. A *comparison* is all the runs on one puzzle, and whether they agree.
"""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Unpack

from puzzlelab.errors import PuzzleError
from puzzlelab.io.files import protect_inputs, write_atomically
from puzzlelab.runtime.answer import valid_limit
from puzzlelab.verbs import options as shared
from puzzlelab.verbs.calling import QUIET, Observer, files_read, open_puzzles, verb
from puzzlelab.verbs.compare.bench import Terms
from puzzlelab.verbs.compare.contenders import (
    Selection,
    batch_kernels,
    contenders,
    program_contenders,
    program_files,
)
from puzzlelab.verbs.compare.output import CompareReport, renderer
from puzzlelab.verbs.compare.rounds import comparisons_of
from puzzlelab.verbs.compare.runs import Comparison
from puzzlelab.verbs.loading import Input
from puzzlelab.verbs.options import File, Option, limits_of, output_option, param_pairs
from puzzlelab.verbs.sizes import sizes_in
from puzzlelab.verbs.verify.protocol import conventions_of

DEFAULT_SECONDS = 10.0
"""For each run, unless the user sets a time limit."""

Several = File | Sequence[File] | None
"""One name, or a list where the command line would repeat the option."""


class CompareOptions(shared.PuzzleOptions, shared.ProgramOptions, total=False):
    engine: Annotated[Several, Option(shared.ENGINE.help, "NAME")]
    model: Annotated[Several, shared.MODEL]
    strategy: Annotated[Several, shared.STRATEGY]
    amo: Annotated[Several, shared.AMO]
    cardinality: Annotated[Several, shared.CARDINALITY]
    integers: Annotated[Several, shared.INTEGERS]
    graphs: Annotated[Several, shared.GRAPHS]
    params: shared.Params
    solver: Annotated[Several, shared.SOLVER]
    prints: shared.Prints


@verb
def compare(
    puzzle: shared.PuzzleArgument,
    *,
    limit: shared.Limit = None,
    repeat: Annotated[int, Option("Time each run N times.", "N")] = 1,
    output: Annotated[File | None, output_option("Also write .csv, .json or .html.")] = None,
    observer: Observer = QUIET,
    **options: Unpack[CompareOptions],
) -> CompareReport:
    """Time models, engines and strategies side by side.

    Repeat an option to compare its values, or give it the value `all`. With none, every model and strategy of
    the family runs. Each counts the solutions within 10 seconds, and the answers are compared.

    One key may be a range, such as n=4..12: a method that passes the time limit gets no larger size.
    """
    if options.get("time_limit") is None:
        options["time_limit"] = DEFAULT_SECONDS
    terms = Terms(valid_limit(limit), limits_of(options), repeat)
    selection = Selection(
        engines=_names(options.get("engine")),
        models=_names(options.get("model")),
        strategies=_names(options.get("strategy")),
        amos=_names(options.get("amo")),
        cardinalities=_names(options.get("cardinality")),
        integers=_names(options.get("integers")),
        graphs=_names(options.get("graphs")),
        params=param_pairs(options.get("params")),
    )
    commands = [solver] if isinstance(solver := options.get("solver"), str | Path) else solver or []
    programs = program_contenders(commands, conventions_of(options), guesses_prints=not options.get("prints"))
    keys = options.get("keys") or {}
    sizes = sizes_in(keys, lambda each: open_puzzles(puzzle, {**options, "keys": each}))
    puzzles = Input(iter(sizes.entries), None) if sizes else open_puzzles(puzzle, options)
    if output:
        render = renderer(Path(output))
        protect_inputs(Path(output), *files_read(puzzle, puzzles, options), *program_files(programs))

    entries = observer.readable(puzzles.entries())
    entries = entries if observer.shows_reports else iter(list(entries))  # a bad one raises before any run
    if (first := next(entries, None)) is None:
        raise PuzzleError("there is no puzzle to compare the methods on")
    chosen = contenders(first.puzzle, terms.question, selection)
    chosen = programs + chosen + ([] if sizes or puzzles.single else batch_kernels(first, chosen))
    words = [str(puzzle) if isinstance(puzzle, str | Path) else first.puzzle.family, options.get("file")]
    title = " ".join(map(str, filter(None, [*words, *(f"{key}={value}" for key, value in keys.items())])))
    comparisons: list[Comparison] = []
    try:
        for each in comparisons_of(
            chain([first], entries), chosen, terms, observer.progress, sizes.key if sizes else None
        ):
            comparisons.append(each)
            observer.report(each.place, each)
        if output:
            rendered = render(CompareReport(title, terms, comparisons, sizes))
            write_atomically(Path(output), rendered.encode(errors="backslashreplace"))
    finally:
        report = CompareReport(title, terms, comparisons, sizes)
        if comparisons:
            observer.report(None, report)
    return report


def _names(given: Several) -> list[str]:
    return [] if given is None else [str(given)] if isinstance(given, str | Path) else list(map(str, given))

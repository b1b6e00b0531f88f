"""`compare`: timing methods side by side.

A *contender* is a model on an engine, a strategy, or a user's program. A *run* is one contender on one
puzzle, repeated for steadier times. A *comparison* is all the runs on one puzzle, and whether they agree.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Unpack

from puzzlelab import imported
from puzzlelab.core.entries import Entry
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.io.files import protect_inputs, write_atomically
from puzzlelab.runtime.answer import valid_limit
from puzzlelab.verbs import options as shared
from puzzlelab.verbs.calling import QUIET, Observer, files_read, open_puzzles, verb
from puzzlelab.verbs.cases import Sizes, sizes_in
from puzzlelab.verbs.compare.bench import Terms
from puzzlelab.verbs.compare.contenders import (
    Selection,
    batch_kernels,
    contenders,
    program_contenders,
    program_files,
)
from puzzlelab.verbs.compare.output import CompareReport, renderer
from puzzlelab.verbs.compare.rounds import Journal, comparisons_of
from puzzlelab.verbs.compare.runs import Comparison
from puzzlelab.verbs.loading import Input
from puzzlelab.verbs.options import (
    File,
    Option,
    command_line,
    limits_of,
    output_option,
    param_pairs,
    puzzle_words,
)
from puzzlelab.verbs.verify.protocol import conventions_of

MOST_SEEDS = 1000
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
    seed: Annotated[
        str | int | Sequence[str | int] | None,
        Option("Run every method with each of these random seeds, such as 1..5.", "S"),
    ]
    beside: Annotated[
        Several, Option("Also time this file or family, which states the same puzzle.", "PUZZLE")
    ]


@verb
def compare(
    puzzle: shared.PuzzleArgument,
    *,
    limit: shared.Limit = None,
    repeat: Annotated[int, Option("Time each run N times.", "N")] = 1,
    output: Annotated[
        Several, output_option("Also write the results to a .csv, .json or .html file.")
    ] = None,
    checkpoint: Annotated[
        File | None, Option("Save finished runs in this file, and resume from it.", "FILE")
    ] = None,
    observer: Observer = QUIET,
    **options: Unpack[CompareOptions],
) -> CompareReport:
    """Time several methods on the same puzzles.

    By default, every model and search of the family counts the solutions, with 10 seconds for each. Their
    answers must agree. To choose what runs, repeat an option that chooses a method, or give it the value
    `all`. One key may be a range of sizes.

    \b
    puzzlelab compare queens n=8
    puzzlelab compare queens n=4..12 --engine cpsat --engine sat -o report.html
    puzzlelab compare queens n=8 --amo all --seed 1..5
    """
    if options.get("time_limit") is None:
        options["time_limit"] = DEFAULT_SECONDS
    terms = Terms(valid_limit(limit), limits_of(options), repeat, _seeds(options.get("seed")))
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
    if len(terms.seeds) > 1 and "random_seed" in dict(selection.params):
        raise PuzzleError("--param random_seed would give every --seed the same run; leave one of them out")
    commands = [solver] if isinstance(solver := options.get("solver"), str | Path) else solver or []
    programs = program_contenders(commands, conventions_of(options), guesses_prints=not options.get("prints"))
    keys = options.get("keys") or {}
    sizes = sizes_in(keys, lambda each: open_puzzles(puzzle, {**options, "keys": each}))
    if sizes:
        puzzles = Input(iter(sizes.entries), None)
    else:
        puzzles = _opened(puzzle, options, keys_are_taken=lambda: _any_beside_takes_keys(options))
    beside = {name: _stated_by(name, options, sizes, puzzles) for name in _names(options.get("beside"))}
    if str(puzzle) in beside:
        raise PuzzleError(f"{puzzle} is named twice, and would be compared with itself")
    renderers = {Path(name): renderer(Path(name)) for name in _names(output)}
    inputs = [*files_read(puzzle, puzzles, options), *program_files(programs), *beside]
    for path in renderers:
        protect_inputs(path, *inputs, checkpoint)

    entries = observer.readable(puzzles.entries())
    entries = entries if observer.shows_reports else iter(list(entries))  # a bad one raises before any run
    if (first := next(entries, None)) is None:
        raise PuzzleError("there is no puzzle to compare the methods on")
    chosen = contenders(first.puzzle, terms.question, selection)
    chosen += [] if sizes or puzzles.single else batch_kernels(first, chosen)
    words = puzzle_words(first.puzzle.family if isinstance(puzzle, Puzzle) else puzzle, options)
    if beside:
        chosen = [replace(each, source=words[0]) for each in chosen]
    for name, stated in beside.items():  # a model or a strategy that is named belongs to the first family
        theirs = contenders(stated[0].puzzle, terms.question, replace(selection, models=(), strategies=()))
        chosen += [replace(each, source=name) for each in theirs]

    command = command_line(
        "compare", puzzle, {**options, "limit": limit, "repeat": repeat if repeat > 1 else None}
    )
    journal = Journal(Path(checkpoint), terms) if checkpoint else None
    comparisons, is_whole = list[Comparison](), False
    try:
        for each in comparisons_of(
            chain([first], entries),
            programs + chosen,
            terms,
            observer.progress,
            sizes.key if sizes else None,
            beside=beside,
            journal=journal,
        ):
            comparisons.append(each)
            observer.report(each.place, each)
        is_whole = True
    finally:
        if journal:
            journal.close()
        report = CompareReport(" ".join(words), terms, comparisons, sizes, command, is_whole)
        if comparisons:
            observer.report(None, report)
            for path, render in renderers.items():
                write_atomically(path, render(report).encode(errors="backslashreplace"))
    return report


def _stated_by(name: str, options: CompareOptions, sizes: Sizes | None, first: Input) -> list[Entry]:
    """The same puzzles from another source."""
    given = _options_beside(name, options)
    if sizes:
        stated = sizes_in(options.get("keys") or {}, lambda each: open_puzzles(name, {**given, "keys": each}))
        assert stated
        return stated.entries
    first.only("--beside")
    return [_opened(name, given, keys_are_taken=lambda: True).only("--beside")]


def _options_beside(name: str, options: CompareOptions) -> dict[str, Any]:
    return {**options, "file": None, "data": options.get("data") if name.lower().endswith(".mzn") else None}


def _any_beside_takes_keys(options: CompareOptions) -> bool:
    for name in _names(options.get("beside")):
        with suppress(PuzzleError):
            open_puzzles(name, _options_beside(name, options)).only("--beside")
            return True
    return False


def _opened(
    puzzle: shared.PuzzleArgument, options: Mapping[str, Any], keys_are_taken: Callable[[], bool]
) -> Input:
    """Another tool's model may have its size built in. It then leaves the keys to those that take them."""
    try:
        return open_puzzles(puzzle, options)
    except PuzzleError:
        with suppress(PuzzleError):
            if options.get("keys") and keys_are_taken():
                opened = open_puzzles(puzzle, {**options, "keys": {}})
                if opened.only("--beside").puzzle.family == imported.FAMILY_NAME:
                    return opened
        raise


def _seeds(given: str | int | Sequence[str | int] | None) -> tuple[int | None, ...]:
    seeds: list[int] = []
    for word in [] if given is None else [given] if isinstance(given, str | int) else given:
        for part in str(word).split(","):
            span = re.fullmatch(r"\s*([0-9]{1,9})(?:\.\.([0-9]{1,9}))?\s*", part)
            numbers = range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0)
            if not 0 < len(numbers) <= MOST_SEEDS - len(seeds):
                wanted = f"up to {MOST_SEEDS:,} whole numbers from 0, or a rising range such as 1..5"
                raise PuzzleError(f"--seed takes {wanted}, not {excerpt(word)}")
            seeds += numbers
    return tuple(dict.fromkeys(seeds)) or (None,)


def _names(given: Several) -> list[str]:
    return [] if given is None else [str(given)] if isinstance(given, str | Path) else list(map(str, given))

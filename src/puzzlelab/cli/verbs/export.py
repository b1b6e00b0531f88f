from pathlib import Path
from typing import Annotated

from typer import Option

from puzzlelab.cli import options
from puzzlelab.cli.console import Exit, finish, say, say_json, warn
from puzzlelab.cli.progress import Progress
from puzzlelab.core.files import protect_inputs, write_atomically
from puzzlelab.core.wording import plural
from puzzlelab.jobs.export import FORMATS, Export, export, format_of
from puzzlelab.jobs.load import Reading, open_input, split_words
from puzzlelab.jobs.settings import Limits, Settings


def command(
    puzzle: options.PuzzleName,
    keys: options.Keys = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help=f"{', '.join(FORMATS)}.")
    ] = None,
    model: options.Model = None,
    amo: options.Amo = None,
    cardinality: options.Cardinality = None,
    integers: options.Integers = None,
    any_score: Annotated[
        bool, Option("--any-score", help="Do not find the optimum first: leave that to the other tool.")
    ] = False,
    time_limit: options.TimeLimit = None,
    memory: options.Memory = None,
    ignore_unread: options.IgnoreUnread = False,
    at: options.At = None,
    as_json: options.Json = False,
) -> None:
    """Write the puzzle or its model for other tools.

    The extension picks the format: DIMACS, OPB, CP-SAT's protobuf text, Knuth's DLX text, or TOML. If the
    puzzle asks for an optimum, the model is solved for it first, and then written to allow only that score.
    For a sudoku, .url is an f-puzzles link, which is printed if there is no -o.
    """
    form = format_of(output) if output else "f-puzzles"
    puzzles = open_input(
        puzzle, *split_words(keys or []), Limits.of(time_limit, memory), Reading(ignore_unread, at)
    )
    if output:
        protect_inputs(output, puzzle, puzzles.path, model)
    with Progress() as progress:
        settings = Settings(
            model=model,
            tuning=options.tuning(amo, cardinality, None, integers),
            limits=Limits.of(time_limit, memory),
            on_progress=lambda _: progress.update("exporting"),
        )
        exported = export(puzzles.only("export").puzzle, form, settings, any_score=any_score)
    if output is None:
        link = exported.text.strip()
        say_json({"format": form, "link": link}) if as_json else say(link)
        finish([])
    if exported.status == "complete":
        write_atomically(output, exported.text)
    if as_json:
        say_json({key: value for key, value in vars(exported).items() if key != "text"} | {"format": form})
    if exported.status == "interrupted":
        finish([Exit.INTERRUPTED])
    if exported.status != "complete":
        warn(f"{output} is not written: the {'memory' if exported.status == 'memory' else 'time'} ran out")
        finish([Exit.OPEN])
    if not as_json:
        say(f"{output} holds {exported.holds}  [{form}{_sizes(exported)}]")
    finish([])


def _sizes(exported: Export) -> str:
    if exported.variables is None or exported.constraints is None:
        return ""
    sizes = [plural(exported.variables, "variable"), plural(exported.constraints, "constraint")]
    return ", ".join(["", f"model {exported.model}", *sizes])

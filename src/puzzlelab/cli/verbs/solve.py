from pathlib import Path
from typing import Annotated

from typer import Option

from puzzlelab.cli import options
from puzzlelab.cli.answering import Request, respond
from puzzlelab.core.errors import PuzzleError
from puzzlelab.jobs.answer import solve_question
from puzzlelab.jobs.load import Reading
from puzzlelab.jobs.settings import Limits, Settings


def command(
    puzzle: options.PuzzleName,
    keys: options.Keys = None,
    limit: Annotated[int | None, Option(metavar="N", help="Show up to N solutions.")] = None,
    every: Annotated[bool, Option("--all", help="Show every solution.")] = False,
    up_to_symmetry: Annotated[
        bool, Option("--up-to-symmetry", help="Leave out rotations and reflections of those shown.")
    ] = False,
    up_to_rotation: Annotated[
        bool, Option("--up-to-rotation", help="Leave out rotations of those shown.")
    ] = False,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="Write .txt, .csv, .json, .xlsx, .xlsm or .svg."),
    ] = None,
    watch: Annotated[bool, Option("--watch", help="Show the plain search's trial placements live.")] = False,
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
    checkpoint: options.CheckpointFile = None,
    cluster: options.Cluster = None,
    ignore_unread: options.IgnoreUnread = False,
    at: options.At = None,
    as_json: options.Json = False,
) -> None:
    """Show a solution, and for a sudoku whether there is a second.

    --jobs, --checkpoint and --cluster share out a file of many puzzles.
    """
    if watch and (model or engine not in ("auto", "backtrack")):
        raise PuzzleError("--watch shows a hand-written search, so it does not go with a model engine")
    settings = Settings(
        engine=engine,
        model=model,
        strategy=strategy,
        tuning=options.tuning(amo, cardinality, params, integers),
        limits=Limits.of(time_limit, memory),
        jobs=jobs,
        checkpoint=checkpoint,
        cluster=cluster,
    )
    respond(
        Request(
            puzzle,
            keys or [],
            lambda each: solve_question(each, limit, every).up_to(
                symmetry=up_to_symmetry, rotation=up_to_rotation
            ),
            settings,
            Reading(ignore_unread, at),
            as_json,
            output,
            watch,
        )
    )

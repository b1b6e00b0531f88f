from typing import Annotated

from typer import Option

from puzzlelab.cli import options
from puzzlelab.cli.answering import Request, respond
from puzzlelab.core.result import Question
from puzzlelab.jobs.answer import valid_limit
from puzzlelab.jobs.load import Reading
from puzzlelab.jobs.settings import Limits, Settings


def command(
    puzzle: options.PuzzleName,
    keys: options.Keys = None,
    limit: Annotated[int | None, Option(metavar="N", help="Stop once N solutions are found.")] = None,
    up_to_symmetry: Annotated[
        bool, Option("--up-to-symmetry", help="Also count classes under rotation and reflection.")
    ] = False,
    up_to_rotation: Annotated[
        bool, Option("--up-to-rotation", help="Also count classes under rotation alone.")
    ] = False,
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
    """Count the solutions exactly."""
    question = Question(limit=valid_limit(limit)).up_to(symmetry=up_to_symmetry, rotation=up_to_rotation)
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
    respond(Request(puzzle, keys or [], lambda _: question, settings, Reading(ignore_unread, at), as_json))

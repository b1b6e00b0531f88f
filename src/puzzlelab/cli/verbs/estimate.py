from typing import Annotated

from typer import Option

from puzzlelab.cli import options
from puzzlelab.cli.console import Exit, finish, say, say_json
from puzzlelab.jobs.estimate import DEFAULT_SECONDS, estimate
from puzzlelab.jobs.load import Reading, open_input, split_words
from puzzlelab.jobs.settings import Limits, Settings


def command(
    puzzle: options.PuzzleName,
    keys: options.Keys = None,
    engine: options.Engine = "auto",
    model: options.Model = None,
    strategy: options.Strategy = None,
    time_limit: Annotated[
        float, Option(metavar="SECONDS", help="The time to spend on samples. More gives a narrower range.")
    ] = DEFAULT_SECONDS,
    memory: options.Memory = None,
    seed: Annotated[int, Option(metavar="S", help="Another seed takes other samples.")] = 0,
    ignore_unread: options.IgnoreUnread = False,
    at: options.At = None,
    as_json: options.Json = False,
) -> None:
    """Say about how many solutions there are, and how long a count would take."""
    limits = Limits.of(time_limit, memory)
    entry = open_input(puzzle, *split_words(keys or []), limits, Reading(ignore_unread, at)).only("estimate")
    made = estimate(
        entry.puzzle, Settings(engine=engine, model=model, strategy=strategy, limits=limits), seed
    )
    say_json(made.to_json() | {"puzzle": entry.place}) if as_json else say("\n".join(made.lines()))
    finish([{"complete": Exit.ANSWERED, "interrupted": Exit.INTERRUPTED}.get(made.status, Exit.OPEN)])

from puzzlelab.cli import options
from puzzlelab.cli.explaining import print_explanations
from puzzlelab.jobs.load import Reading
from puzzlelab.jobs.settings import Limits


def command(
    puzzle: options.PuzzleName,
    keys: options.Keys = None,
    time_limit: options.TimeLimit = None,
    memory: options.Memory = None,
    ignore_unread: options.IgnoreUnread = False,
    at: options.At = None,
    as_json: options.Json = False,
) -> None:
    """Say how hard a sudoku is for a person, on Sudoku Explainer's scale.

    The exit status is 1 if it has no solution or several, and so no rating.
    """
    print_explanations(
        "rate", puzzle, keys, Limits.of(time_limit, memory), Reading(ignore_unread, at), as_json
    )

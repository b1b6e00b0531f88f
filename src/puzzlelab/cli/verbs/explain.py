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
    """Say why a sudoku has no solution or several, or list the deductions that solve it."""
    print_explanations(
        "explain", puzzle, keys, Limits.of(time_limit, memory), Reading(ignore_unread, at), as_json
    )

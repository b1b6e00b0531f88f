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
    """Show a next step in a sudoku, a packing or a peg game, without giving the solution away.

    The exit status is 1 if there is none.
    """
    print_explanations(
        "hint", puzzle, keys, Limits.of(time_limit, memory), Reading(ignore_unread, at), as_json
    )

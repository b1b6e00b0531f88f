"""The command line: it parses, calls a verb, and prints."""

import gc

from puzzlelab.cli.streams import prepare_streams


def run_command(words: list[str]) -> int:
    """The exit status. The slow imports wait until here, so that a guard process starts without them."""
    gc.set_threshold(500_000)  # imports make many objects and no garbage
    prepare_streams()
    from puzzlelab.cli.main import run

    return int(run(words))

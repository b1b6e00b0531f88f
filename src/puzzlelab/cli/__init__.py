"""The command line: it parses, calls a verb, and prints."""

import gc

from puzzlelab.cli.streams import prepare_streams


def run_command(words: list[str]) -> int:
    """The exit status. The slow imports wait until here, so that a guard process starts without them."""
    gc.set_threshold(500_000)  # imports make many objects and no garbage
    prepare_streams()
    from puzzlelab.cli.main import run

    return int(run(words))


# CPython keeps frames in chunks of 16 KB, and maps a new one for each call that crosses the end.
# A busy loop there can cost a short command a tenth of its time. A huge frame brings a chunk with room.
run_command.__code__ = run_command.__code__.replace(co_stacksize=1 << 15)

"""The start of a command. It imports little until it can catch a fault, which Python would end with 1."""

import os
import sys
from typing import NoReturn

from puzzlelab import system
from puzzlelab.cli import run_command
from puzzlelab.cli.streams import Exit, prepare_streams
from puzzlelab.errors import Crash, OutOfLimits


def main() -> NoReturn:
    status: int = Exit.CRASHED
    try:
        status = _start(sys.argv[1:])
    except KeyboardInterrupt:
        status = Exit.INTERRUPTED
    except Crash as crash:
        print(f"puzzlelab: crashed: {crash}", file=sys.stderr)
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        print("puzzlelab: crashed, so there is no answer", file=sys.stderr)
    finally:
        try:
            sys.stderr.flush()
        finally:
            # A thread that a limit left behind may be inside LLVM, where a normal exit crashes.
            os._exit(status)


def _start(words: list[str]) -> int:
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them is slow
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread a core, for nothing
    names = (word.rpartition("=")[2] if word.startswith("--") else word for word in words)
    if not any(name.lower().endswith(".py") and os.path.isfile(name) for name in names):  # noqa: PTH113
        return run_command(words)
    from puzzlelab.runtime.guard import guarded

    prepare_streams()
    system.interrupt_on_ending_signals()
    try:
        return guarded(run_command, words, keeps_streams=True)
    except OutOfLimits as stop:
        from puzzlelab.cli.main import report_limit

        return report_limit(stop, "--json" in words)


if __name__ == "__main__":
    main()

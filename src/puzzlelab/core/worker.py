"""A child process that calls functions for its parent, and never outlives it.

multiprocessing is no fit: its spawn runs the caller's main module again, and its fork is unsafe with threads.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from puzzlelab.core.code import located
from puzzlelab.core.system import ProcessTree, fatal_cause

T = TypeVar("T")

living_workers: set[int] = set()
"""Their process ids."""


class WorkerLost(RuntimeError):
    """The process ended before it answered."""


class Worker:
    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        self._process = ProcessTree(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ
            | dict(environment or {})
            | {"PYTHONPATH": os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path)},
        )
        living_workers.add(self._process.pid)

    @property
    def pid(self) -> int:
        return self._process.pid

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Return or raise what the function does. It must be importable, and its arguments picklable."""
        replies = self._process.stdout
        assert replies is not None
        request = pickle.dumps((_pickled((function, arguments)), False))
        try:
            self._send(request)
            succeeded, value = pickle.load(replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.kill()
            code = self._process.returncode
            how = fatal_cause(code) or f"status {code}"
            raise WorkerLost(f"the worker process ended with {how}") from None
        if not succeeded:
            raise value
        return cast(T, value)

    def interject(self, function: Callable[..., object], *arguments: Any) -> None:
        """Have a quick function run at once, beside the call in progress. Nothing comes back."""
        with suppress(OSError, ValueError):
            self._send(pickle.dumps((_pickled((function, arguments)), True)))

    def kill(self) -> None:
        """End the process. Any thread may call this, at any time."""
        self._process.kill()
        self._process.wait()
        living_workers.discard(self._process.pid)
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()

    def _send(self, request: bytes) -> None:
        assert self._process.stdin is not None
        self._process.stdin.write(request)  # a buffered pipe takes one thread's write whole
        self._process.stdin.flush()


def _pickled(request: Any) -> bytes:
    from puzzlelab.core.sending import pickled  # only a command that uses a worker pays for the import

    return pickled(request)


def _answer(request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)  # this may run a user's file, which may fail
        return _pickled((True, function(*arguments)))
    except Exception as error:
        return _pickled((False, located(error) or error))


def _serve() -> None:
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # The work must not read the requests. On Windows, even loading a DLL waits for a read of standard input.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever the work prints must not end up among the replies
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                request, is_urgent = pickle.load(incoming)
                if is_urgent:
                    _answer(request)
                else:
                    requests.put(request)
        finally:
            os._exit(0)  # the pipe closes with the parent, even after kill -9

    threading.Thread(target=listen, daemon=True).start()
    while True:
        reply = _answer(requests.get())
        try:
            replies.write(reply)
            replies.flush()
        except OSError:
            os._exit(0)


if __name__ == "__main__":
    _serve()

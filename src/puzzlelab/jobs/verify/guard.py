"""Killing a solver that takes too long, or so much memory that the machine would suffer."""

import math
import threading
import time
from collections.abc import Callable
from typing import Self

from puzzlelab.core.memory import safe_memory
from puzzlelab.core.system import resident_memory
from puzzlelab.jobs.verify.protocol import Mishap, hang, out_of_memory

_POLL_SECONDS = 0.05


class Guard:
    """Within its block, it watches a process from a thread."""

    def __init__(self, process_id: int, kill: Callable[[], None], seconds: float = math.inf) -> None:
        self._process_id, self._kill, self._seconds = process_id, kill, seconds
        self._is_over = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self.mishap: Mishap | None = None
        """Why the process was killed, if it was."""

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over.set()
        self._thread.join()

    def _watch(self) -> None:
        deadline = time.monotonic() + self._seconds
        while not self._is_over.wait(_POLL_SECONDS):
            if time.monotonic() >= deadline:
                self.mishap = hang(self._seconds)
            elif resident_memory(self._process_id) > (most := safe_memory()):
                self.mishap = out_of_memory(most)
            if self.mishap:
                self._kill()
                return

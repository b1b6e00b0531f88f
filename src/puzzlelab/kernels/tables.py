"""Tables that take long to build and depend on no one puzzle, kept on disk beside the kernels."""

import hashlib
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from puzzlelab.core.monitor import Monitor
from puzzlelab.io.files import atomic_writer
from puzzlelab.kernels.cache import cache_folder

_in_memory: dict[Path, Any] = {}
_MOST_IN_MEMORY = 6


def cached_table(build: Callable[..., Any], monitor: Monitor, *arguments: Any) -> Any:
    """The NumPy array `build(monitor, *arguments)`. The arguments are numbers, text and tuples.

    It is built anew when the file that defines `build` changes, or when the stored copy is damaged.
    """
    import numpy as np

    folder = cache_folder(Path(build.__code__.co_filename))
    if folder is None:
        return build(monitor, *arguments)
    path = folder / f"{hashlib.sha256(repr((build.__qualname__, arguments)).encode()).hexdigest()[:24]}.npz"
    if (table := _in_memory.pop(path, None)) is None:
        try:
            with path.open("rb") as file, np.load(file) as stored:  # a zip file, so it has a checksum
                table = stored["table"]
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
            table = build(monitor, *arguments)
            with suppress(OSError), atomic_writer(path) as draft:
                np.savez(draft, table=table)
    _in_memory[path] = table
    for oldest in list(_in_memory)[:-_MOST_IN_MEMORY]:
        _in_memory.pop(oldest, None)
    return table

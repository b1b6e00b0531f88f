"""Where kernels are kept on disk, and the tables that take long to build and depend on no one puzzle.

Numba's own cache misses edits to callees and constants in other files, and raises when it has nowhere to
write. So each module's kernels go in a folder named by a digest of all the source they can reach, and of the
processor, since unlike machines may share a home folder.
"""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from puzzlelab.io.files import atomic_writer
from puzzlelab.kernels.machine_code import processor
from puzzlelab.system import cache_home

if TYPE_CHECKING:
    from puzzlelab.core.monitor import Monitor

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"\nfrom (puzzlelab[\w.]*) import (\([^)]*\)|.*)")
_COMPILER = ("exporting", "machine_code", "numba_parts")
"""Modules that shape the machine code, though a search does not import them."""


@cache
def cache_folder(module: Path) -> Path | None:
    """None if there is nowhere to write."""
    digest = hashlib.sha256(repr([processor(), numba_settings(), _compiler_versions()]).encode())
    try:
        compiler = {Path(__file__).with_stem(name) for name in _COMPILER}
        for path in sorted(_reachable_sources(module) | compiler):
            digest.update(path.read_bytes())
        home = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_home())
        folder = home / "puzzlelab" / f"{module.stem}-{digest.hexdigest()[:16]}"
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return folder if os.access(folder, os.W_OK) else None


@cache
def _compiler_versions() -> list[str]:
    """From the names of their records, since Numba and `importlib.metadata` are slow to import."""
    folders = {
        Path(spec.origin).parents[1] for spec in map(find_spec, ("numba", "llvmlite")) if spec and spec.origin
    }
    records = (name for folder in folders for name in os.listdir(folder))  # noqa: PTH208
    return sorted(name for name in records if name.lower().startswith(("numba-", "llvmlite-")))


def numba_settings() -> list[tuple[str, str]]:
    """What the user has set that may change how Numba compiles, such as NUMBA_BOUNDSCHECK."""
    harmless = ("NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS")
    return sorted(
        item for item in os.environ.items() if item[0].startswith("NUMBA_") and item[0] not in harmless
    )


def _reachable_sources(start: Path) -> set[Path]:
    reached, pending = {start}, [start]
    while pending:
        fresh = _imported_sources(pending.pop()) - reached
        reached |= fresh
        pending += fresh
    return reached


@cache
def _imported_sources(path: Path) -> set[Path]:
    candidates = set()
    for module, names in _IMPORT.findall("\n" + path.read_text(encoding="utf-8")):
        stem = _SOURCE_ROOT.joinpath(*module.split("."))
        if stem.is_dir():
            candidates |= {stem / f"{name}.py" for name in re.findall(r"\w+", names)}
        else:
            candidates.add(stem.with_suffix(".py"))
    return {candidate for candidate in candidates if candidate.is_file()}


_in_memory: dict[Path, Any] = {}
_MOST_IN_MEMORY = 6


def cached_table(build: Callable[..., Any], monitor: "Monitor", *arguments: Any) -> Any:
    """The NumPy array `build(monitor, *arguments)`. The arguments are numbers, text and tuples.

    It is built anew when the file that defines `build` changes, or when the stored copy is damaged.
    """
    import zipfile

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

"""The file beside a checkpoint in which a level-by-level count keeps its latest level.

It only saves time. A snapshot that is missing, damaged or for other work is passed over, and the count
starts from its first level.
"""

import hashlib
import json
import time
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from puzzlelab.io.files import atomic_writer

_FIRST_SAVE_SECONDS = 1.0
_WORK_TO_SAVING = 24
"""The count runs this many times as long as a save is expected to take, before it pays for one."""
_ASSUMED_BYTES_A_SECOND = 300e6
_DAMAGE = (OSError, ValueError, KeyError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile)
_INDEX = "index.json"


class Snapshot(NamedTuple):
    notes: Mapping[str, Any]
    """What JSON can hold."""
    arrays: Sequence[Any]
    """NumPy arrays, which must not change once they are handed over."""


def name_of(*definition: Any) -> str:
    """A name for a count, from all that decides its levels: numbers, texts and arrays, and a layout."""
    digest = hashlib.sha256()
    for part in definition:
        is_array = hasattr(part, "tobytes")
        digest.update(repr(part.shape if is_array else part).encode() + (part.tobytes() if is_array else b""))
    return digest.hexdigest()[:32]


class Snapshots:
    """One count may sweep several times, as for each symmetry, so each sweep has a name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._latest: dict[str, Snapshot] | None = None
        self._is_saved = True
        self._saved_at = time.monotonic()
        self._bytes_a_second = _ASSUMED_BYTES_A_SECOND

    @property
    def are_in_use(self) -> bool:
        return self._latest is not None

    def latest(self, name: str) -> Snapshot | None:
        if self._latest is None:
            self._latest = self._read()
        return self._latest.get(name)

    def offer(self, name: str, snapshot: Snapshot) -> None:
        """Take a sweep's new level, and save it if the time since the last save has earned that."""
        self.latest(name)
        self._latest, self._is_saved = {**(self._latest or {}), name: snapshot}, False
        if time.monotonic() - self._saved_at >= max(_FIRST_SAVE_SECONDS, _WORK_TO_SAVING * self._cost()):
            self._save()

    def close(self, *, is_finished: bool) -> None:
        """A finished count needs no level. A stopped one saves its latest, unless Ctrl-C comes again."""
        if is_finished and self.are_in_use and self._is_ours():
            self.path.unlink(missing_ok=True)
        elif not (is_finished or self._is_saved):
            with suppress(KeyboardInterrupt):
                self._save()

    def _bytes(self) -> int:
        return sum(array.nbytes for each in (self._latest or {}).values() for array in each.arrays)

    def _cost(self) -> float:
        return self._bytes() / self._bytes_a_second

    def _is_ours(self) -> bool:
        """A file of this name that is no snapshot is someone's own, and is left alone."""
        try:
            with self.path.open("rb") as stream:
                return _INDEX.encode() in stream.read(64) or not stream.tell()
        except OSError:
            return not self.path.exists()

    def _save(self) -> None:
        import numpy as np

        if not self._is_ours():
            return
        start, latest = time.monotonic(), self._latest or {}
        with atomic_writer(self.path) as stream, zipfile.ZipFile(stream, "w") as archive:
            archive.writestr(
                _INDEX, json.dumps({name: [s.notes, len(s.arrays)] for name, s in latest.items()})
            )
            for name, snapshot in latest.items():
                for number, array in enumerate(snapshot.arrays):
                    with archive.open(f"{name}-{number}.npy", "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)
        self._is_saved, self._saved_at = True, time.monotonic()
        if self._bytes() > 1 << 22:  # a small save measures only the disk's delay
            self._bytes_a_second = self._bytes() / (self._saved_at - start)

    def _read(self) -> dict[str, Snapshot]:
        import numpy as np

        with suppress(*_DAMAGE), zipfile.ZipFile(self.path) as archive:
            if archive.testzip() is None:
                return {
                    name: Snapshot(notes, [np.load(archive.open(f"{name}-{n}.npy")) for n in range(arrays)])
                    for name, (notes, arrays) in json.loads(archive.read(_INDEX)).items()
                }
        return {}

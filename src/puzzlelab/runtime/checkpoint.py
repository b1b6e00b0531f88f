"""The record of finished parts. docs/internals/runs.md describes the format."""

import hashlib
import json
import math
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from puzzlelab.core.code import Code
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question
from puzzlelab.errors import PuzzleError
from puzzlelab.io.files import protect_inputs, write_atomically
from puzzlelab.io.snapshots import Snapshots

_KIND = "puzzlelab checkpoint"
_VERSION = 1
_SAVE_EVERY_SECONDS = 1.0
_WARN_OF_ONE_PART_SECONDS = 10.0
_LARGEST_BYTES = 1 << 30


class Checkpoint:
    """Opening one refuses a file that is damaged or is for other work, and leaves that file as it is."""

    def __init__(self, path: Path, fingerprint: str, other: str = "another puzzle or question") -> None:
        protect_inputs(path)
        self._path = path
        self._state: dict[str, Any] = (
            _read(path) if path.exists() else {"fingerprint": fingerprint, "finished": {}}
        )
        if self._state["fingerprint"] != fingerprint:
            raise PuzzleError(f"{path}: this checkpoint is for {other}")
        self.snapshots = Snapshots(path.with_name(f"{path.name}.level"))
        self._lock = threading.Lock()
        self._unsaved = False
        self._due = 0.0
        self._warn_at = math.inf

    @classmethod
    def for_count(cls, path: Path, puzzle: Puzzle[Any], question: Question, code: Code) -> "Checkpoint":
        return cls(
            path,
            digest([puzzle.family, puzzle.to_keys(), question.up_to_symmetry, *later_terms(question, code)]),
        )

    @property
    def best(self) -> int | None:
        best: int | None = self._state.get("best")
        return best

    @property
    def method(self) -> dict[str, str]:
        return dict(self._state.get("method", {}))

    def begin(
        self, method: dict[str, str], split: Callable[[], Sequence[Any]], best: int | None = None
    ) -> tuple[list[Any], dict[int, Any]]:
        """Return the parts, and the results of those that are finished.

        The parts are stored, so that a later release or solver, which might split otherwise, can carry on.
        """
        if "method" not in self._state:
            plan = {"method": method, "best": best, "parts": list(split())}
            with self._lock:
                self._state |= plan
                self._unsaved = True
        elif self.method != method:
            made_by = " ".join(self.method.values()) or "auto"
            raise PuzzleError(
                f"{self._path}: this checkpoint was made by another method or model ({made_by})"
            )
        if len(self._state["parts"]) == 1:
            self._warn_at = time.monotonic() + _WARN_OF_ONE_PART_SECONDS
        finished = {int(key): result for key, result in self._state["finished"].items() if key.isdigit()}
        return [_as_tuples(part) for part in self._state["parts"]], finished

    def recorded(self, index: int | str) -> Any:
        return self._state["finished"].get(str(index))

    def record(self, index: int | str, result: Any) -> None:
        with self._lock:
            self._state["finished"][str(index)] = result
            self._unsaved = True

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()
        if time.monotonic() >= self._warn_at and not self.snapshots.are_in_use:
            self._warn_at = math.inf
            warnings.warn(
                f"this count does not split, so {self._path} saves none of it until it ends", stacklevel=1
            )

    def close(self, *, is_finished: bool) -> None:
        self.save()
        self.snapshots.close(is_finished=is_finished)

    def save(self) -> None:
        with self._lock:
            if not self._unsaved:
                return
            start = time.monotonic()
            content = {
                "kind": _KIND,
                "version": _VERSION,
                "state": self._state,
                "sha256": digest(self._state),
            }
            text = json.dumps(content)
            self._unsaved = False
        write_atomically(self._path, text + "\n")
        # A very large record is saved less often, so that saving never takes over.
        self._due = start + max(_SAVE_EVERY_SECONDS, 10 * (time.monotonic() - start))


def later_terms(question: Question, code: Code) -> list[str]:
    """What a fingerprint has beyond the first release's. An edited family is another puzzle."""
    return ["rotations only"] * question.rotations_only + ([code.fingerprint] if code.fingerprint else [])


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _read(path: Path) -> dict[str, Any]:
    damaged = PuzzleError(f"{path}: this checkpoint is damaged, or is no checkpoint at all")
    try:
        if not path.is_file() or path.stat().st_size > _LARGEST_BYTES:
            raise damaged
        content = json.loads(path.read_bytes())
        kind, version = content["kind"], content["version"]
        intact = version != _VERSION or digest(content["state"]) == content["sha256"]
    except OSError as error:
        raise PuzzleError(f"{path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise damaged from None
    if kind != _KIND or not intact:
        raise damaged
    if version != _VERSION:
        raise PuzzleError(f"{path}: checkpoint format {version} needs a later puzzlelab")
    return dict(content["state"])


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value

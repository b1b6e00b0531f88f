"""What makes an experiment repeatable: its command and machine, and the runs that are already done."""

import hashlib
import json
import os
import platform
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import puzzlelab
from puzzlelab.core.code import is_python_file
from puzzlelab.core.discovery import family_of
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Result
from puzzlelab.processes import join_command
from puzzlelab.runtime.checkpoint import Checkpoint, digest
from puzzlelab.verbs.compare.bench import Terms
from puzzlelab.verbs.compare.contenders import Contender, program_files
from puzzlelab.verbs.compare.runs import Run, Sample
from puzzlelab.verbs.options import Described, param_pairs

_LIBRARIES = ("ortools", "python-sat", "numba", "numpy")


def circumstances(command: str) -> dict[str, str]:
    return {
        "date": datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        **_setting(),
        "command": command,
    }


@cache
def _setting() -> dict[str, str]:
    """Nothing here names the user or the host, since reports get passed on."""
    from importlib.metadata import version

    import psutil

    versions = [f"puzzlelab {puzzlelab.__version__}", f"Python {platform.python_version()}"]
    memory = psutil.virtual_memory().total / 2**30
    return {
        "machine": f"{_processor()}, {os.cpu_count()} CPUs, {memory:.0f} GB of memory",
        "system": f"{platform.system()} {platform.release()} on {platform.machine()}",
        "versions": ", ".join([*versions, *(f"{library} {version(library)}" for library in _LIBRARIES)]),
    }


def _processor() -> str:
    with suppress(OSError):
        if name := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            return name[1]
    return platform.processor() or platform.machine()


def puzzle_words(puzzle: Described, options: Mapping[str, Any]) -> list[str]:
    """The puzzle as it is typed after a verb."""
    keys = {**(puzzle.to_keys() if isinstance(puzzle, Puzzle) else {}), **(options.get("keys") or {})}
    name = puzzle if isinstance(puzzle, str | Path) else puzzle.family
    files = [name, *filter(None, [options.get("file")]), *(options.get("data") or ())]
    return [*map(str, files), *(f"{key}={_typed(value)}" for key, value in keys.items())]


def command_line(puzzle: Described, options: Mapping[str, Any]) -> str:
    words = ["puzzlelab", "compare", *puzzle_words(puzzle, options)]
    words += [word for pair in param_pairs(options.get("params")) for word in ("--param", "=".join(pair))]
    for name, given in options.items():
        if name in ("keys", "file", "data", "params") or given is None or given is False:
            continue
        if name == "shift" and not given:
            continue
        for value in given if isinstance(given, list | tuple) else [given]:
            typed = join_command(value) if name == "solver" and isinstance(value, list) else _typed(value)
            words += [f"--{name.replace('_', '-')}", *[typed] * (value is not True)]
    return join_command(words)


def _typed(value: Any) -> str:
    if isinstance(value, range) and value.step == 1:
        return f"{value.start}..{value.stop - 1}"
    return json.dumps(value, default=list) if isinstance(value, list | tuple | dict | bool) else str(value)


class Journal:
    """Finished runs, each under a digest of its puzzle, method and seed. An edited file runs again."""

    def __init__(self, path: Path, terms: Terms) -> None:
        terms_of_a_run = [terms.limit, terms.limits.seconds, terms.repeats]
        other = "another machine, version, --limit, --time-limit or --repeat"
        self._checkpoint = Checkpoint(path, digest(["compare", terms_of_a_run, _setting()]), other)
        self._files: dict[Contender, list[str]] = {}

    def saved(self, puzzle: Puzzle[Any], contender: Contender, seed: int | None) -> Run | None:
        if (kept := self._checkpoint.recorded(self._key(puzzle, contender, seed))) is None:
            return None
        samples = (Sample(Result(**result | {"solutions": ()}), peak) for result, peak in kept["samples"])
        return Run(contender, **kept | {"samples": tuple(samples)}, seed=seed)

    def record(self, puzzle: Puzzle[Any], run: Run) -> None:
        """A run that failed or ran out of memory may do better next time."""
        if run.status not in ("failed", "crashed", "memory", "interrupted"):
            samples = [(asdict(replace(each.result, solutions=())), each.peak_memory) for each in run.samples]
            kept = {name: getattr(run, name) for name in ("fault", "message", "stops_at_one")}
            self._checkpoint.record(self._key(puzzle, run.contender, run.seed), kept | {"samples": samples})
            self._checkpoint.save_if_due()

    def close(self) -> None:
        self._checkpoint.save()

    def _key(self, puzzle: Puzzle[Any], contender: Contender, seed: int | None) -> str:
        if contender not in self._files:
            files = program_files([contender]) if contender.solver else []
            files += [str(name) for name in (contender.model, contender.strategy) if is_python_file(name)]
            readable = [Path(file) for file in files if Path(file).is_file()]
            self._files[contender] = [hashlib.sha256(file.read_bytes()).hexdigest() for file in readable]
        method = [contender.label, repr(contender.conventions), self._files[contender]]
        return digest([puzzle.family, puzzle.to_keys(), family_of(puzzle).code.fingerprint, method, seed])[
            :24
        ]

"""Opening another tool's model: a file, a script, or an object from Python."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from puzzlelab.core.entries import Entry
from puzzlelab.errors import OutOfLimits, PuzzleError, excerpt
from puzzlelab.imported import LANGUAGES
from puzzlelab.io.source import Source
from puzzlelab.runtime import guard, worker
from puzzlelab.runtime.settings import Limits

_HEADERS = {"dimacs": r"(?m)^\s*p\s+cnf\s+\d", "opb": r"\A\s*\*\s*#variable="}


def language_of(source: Source) -> str | None:
    if source.suffix in LANGUAGES:
        return LANGUAGES[source.suffix]
    # A puzzle file may hold a model's text. The words are far quicker to look for than the patterns.
    if source.suffix == ".toml" or not any(word in source.head for word in (b"cnf", b"#variable")):
        return None
    return next((name for name, header in _HEADERS.items() if re.search(header, source.head_text)), None)


def model_entry(
    source: Source, keys: Mapping[str, Any], data: Sequence[str], decisions: str | None, limits: Limits
) -> Entry:
    from puzzlelab.imported.files import read_minizinc, read_model

    if source.suffix == ".mzn":
        return Entry(source.name, read_minizinc(source, data, keys, decisions, limits.seconds))
    if parameters := [*keys, *data]:
        raise PuzzleError(
            f"{source.name} takes no {excerpt(parameters[0])}: only a .mzn model has parameters"
        )
    return Entry(source.name, read_model(source, language_of(source) or "", decisions))


def script_entries(
    path: str, parameters: Sequence[str], decisions: str | None, limits: Limits
) -> list[Entry]:
    """Run the script once, in a process of its own."""
    from puzzlelab.imported.files import ready
    from puzzlelab.imported.scripts import models_solved_by

    if parameters:
        raise PuzzleError(
            f"{path} is a script, so it takes no {excerpt(parameters[0])}; "
            "a family's file has one subclass of puzzlelab.Puzzle, and this has none"
        )
    child, description = worker.Worker(), f"running {path}"

    def watch_memory() -> None:
        if child.memory > limits.memory:
            raise OutOfLimits("memory", description)

    try:
        with guard.watching(limits, description):
            models = child.call(models_solved_by, path, seconds=limits.seconds, on_wait=watch_memory)
    except worker.Overran:
        raise OutOfLimits("timeout", description) from None
    finally:
        child.kill()
    entries = []
    for number, keys in enumerate(models, 1):
        place = f"{Path(path)}#{number}" if len(models) > 1 else path
        try:
            entries.append(Entry(place, ready(place, **keys, decisions=decisions)))
        except PuzzleError as fault:
            if len(models) == 1:
                raise
            entries.append(Entry(place, PuzzleError(str(fault).removeprefix(f"{place}: "))))
    return entries


def puzzle_from(model: object) -> Any:
    """A model object as a puzzle. Anything else stays as it is."""
    from puzzlelab.imported.objects import keys_of, library_of

    if not library_of(model):
        return model
    from puzzlelab.imported.files import ready

    return ready("the model", **keys_of(model))

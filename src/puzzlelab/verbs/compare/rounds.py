"""Running the contenders on the puzzles, a round of puzzles at a time, and resuming from a checkpoint."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any

from puzzlelab.core.code import is_python_file
from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import Entry
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Result
from puzzlelab.runtime.checkpoint import Checkpoint, digest
from puzzlelab.verbs.compare.bench import (
    Bench,
    KernelBench,
    Terms,
)
from puzzlelab.verbs.compare.contenders import Contender, program_files
from puzzlelab.verbs.compare.output import machine_facts
from puzzlelab.verbs.compare.program_bench import ProgramBench
from puzzlelab.verbs.compare.runs import Comparison, Run, Sample

_FIRST_ROUND, _GROWTH, _LARGEST_ROUND = 10, 10, 10_000


class Journal:
    """Finished runs, each under a digest of its puzzle, method and seed. An edited file runs again."""

    def __init__(self, path: Path, terms: Terms) -> None:
        terms_of_a_run = [terms.limit, terms.limits.seconds, terms.repeats]
        other = "another machine, version, --limit, --time-limit or --repeat"
        self._checkpoint = Checkpoint(path, digest(["compare", terms_of_a_run, machine_facts()]), other)
        self._files: dict[Contender, list[str]] = {}

    def saved(self, key: str, contender: Contender) -> Run | None:
        if (kept := self._checkpoint.recorded(key)) is None:
            return None
        samples = (Sample(Result(**result | {"solutions": ()}), peak) for result, peak in kept["samples"])
        return Run(contender, **kept | {"samples": tuple(samples)})

    def record(self, key: str, run: Run) -> None:
        """A run that failed or ran out of memory may do better next time."""
        if run.status not in ("failed", "crashed", "memory", "interrupted"):
            samples = [(asdict(replace(each.result, solutions=())), each.peak_memory) for each in run.samples]
            kept = {name: getattr(run, name) for name in ("fault", "message", "stops_at_one")}
            self._checkpoint.record(key, kept | {"samples": samples})
            self._checkpoint.save_if_due()

    def close(self) -> None:
        self._checkpoint.save()

    def key(self, puzzle: Puzzle[Any], contender: Contender, seed: int | None) -> str:
        if contender not in self._files:
            files = program_files([contender]) if contender.solver else []
            files += [str(name) for name in (contender.model, contender.strategy) if is_python_file(name)]
            readable = [Path(file) for file in files if Path(file).is_file()]
            self._files[contender] = [hashlib.sha256(file.read_bytes()).hexdigest() for file in readable]
        method = [
            contender.label,
            repr(contender.conventions),
            contender.guesses_prints,
            self._files[contender],
        ]
        stated = [puzzle.family, puzzle.to_keys(), family_of(puzzle).code.fingerprint]
        return digest([*stated, method, seed])[:24]


def comparisons_of(
    entries: Iterable[Entry],
    contenders: Sequence[Contender],
    terms: Terms,
    on_wait: Callable[[str], None] = lambda _: None,
    rising_key: str | None = None,
    *,
    beside: Mapping[str, Sequence[Entry]] | None = None,
    journal: Journal | None = None,
) -> Iterator[Comparison]:
    """One comparison for each puzzle, in order. Only one process works at a time, so that times are fair.

    A contender keeps its process for a round of puzzles. Rounds grow, so first results come soon and
    start-ups stay few. After Ctrl-C, the runs that were done are yielded before it is raised again.
    If the puzzles are the sizes of `rising_key`, a contender that a limit stops gets no larger one.
    `beside` has the same puzzles, which are then one round, as the contenders' other sources state them.
    """
    has_batch = any(each.conventions and each.conventions.batch for each in contenders)
    pending, size = iter(entries), _LARGEST_ROUND if has_batch or rising_key else _FIRST_ROUND
    while round_ := list(islice(pending, size)):
        runs: list[list[Run]] = [[] for _ in round_]
        try:
            for contender in contenders:
                kind = (
                    ProgramBench if contender.solver else KernelBench if contender.is_batch_kernel else Bench
                )
                with closing(kind(contender, terms, on_wait)) as bench:
                    stated = (beside or {}).get(contender.source or "", round_)
                    by_seed = [_resumed(bench, contender, stated, seed, journal) for seed in terms.seeds]
                    for seeded, so_far in zip(zip(*by_seed, strict=True), runs, strict=True):
                        so_far.append(run := Run.over_seeds(seeded))
                        if rising_key and run.status in ("timeout", "memory"):
                            break
        except KeyboardInterrupt:
            yield from _comparisons(round_, runs, rising_key)
            raise
        yield from _comparisons(round_, runs, rising_key)
        size = min(size * _GROWTH, _LARGEST_ROUND)


def _resumed(
    bench: Any, contender: Contender, entries: Sequence[Entry], seed: int | None, journal: Journal | None
) -> Iterator[Run]:
    """Only the runs that the journal lacks are made."""
    keys = [journal.key(entry.puzzle, contender, seed) if journal else "" for entry in entries]
    saved = [journal.saved(key, contender) if journal else None for key in keys]
    left = [entry for entry, run in zip(entries, saved, strict=True) if run is None]
    fresh = bench.runs(left, seed) if left else iter(())
    for key, run in zip(keys, saved, strict=True):
        if run is None:
            run = next(fresh)
            if journal:
                journal.record(key, run)
        yield replace(run, seed=seed)


def _comparisons(
    entries: Sequence[Entry], runs: Sequence[Sequence[Run]], key: str | None
) -> Iterator[Comparison]:
    for entry, each in zip(entries, runs, strict=True):
        bulky = {name for name, field in type(entry.puzzle).model_fields.items() if not field.repr}
        keys = {name: value for name, value in entry.puzzle.to_keys().items() if name not in bulky}
        if key and key not in keys:  # one size of a range may be the key's default, or a model's parameter
            keys[key] = entry.puzzle.model_dump(mode="json").get(key, entry.place.partition("=")[2])
        if each:
            yield Comparison(entry.place, tuple(each), keys)

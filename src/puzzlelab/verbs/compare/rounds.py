"""Running the contenders on the puzzles, a round of puzzles at a time."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import Block, BlockAnswers, Entry
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.result import Result
from puzzlelab.errors import Crash, WrongSolution
from puzzlelab.runtime.worker import Overran
from puzzlelab.system import peak_memory, reset_peak_memory
from puzzlelab.verbs.compare.bench import COMPILE_SECONDS, GRACE_SECONDS, Bench, Terms, new_worker
from puzzlelab.verbs.compare.contenders import Contender, fits_a_block
from puzzlelab.verbs.compare.program_bench import ProgramBench
from puzzlelab.verbs.compare.record import Journal
from puzzlelab.verbs.compare.runs import Comparison, Fault, Run, Sample

# A family's batch kernel as a contender: one call for many puzzles, as `solve FILE` makes it.

Timing = tuple[BlockAnswers, float, int]
"""The answers, the seconds and the peak memory of one call."""


class KernelBench:
    def __init__(self, contender: Contender, terms: Terms, on_wait: Callable[[str], None]) -> None:
        self._contender, self._terms = contender, terms
        self._process = new_worker()
        self._on_wait = lambda: on_wait(contender.label)
        self._limit = 1 if terms.question.wants_one else 2

    def runs(self, entries: Sequence[Entry], seed: int | None) -> Iterator[Run]:
        """Each puzzle gets an equal share of the call's time."""
        fits = [fits_a_block(entry) for entry in entries]
        runs = iter(self._timed([entry for entry, fit in zip(entries, fits, strict=True) if fit]))
        return (next(runs) if fit else self._fault("refused", "it takes only plain puzzles") for fit in fits)

    def close(self) -> None:
        self._process.kill()

    def _timed(self, entries: Sequence[Entry]) -> list[Run]:
        if not entries:
            return []
        block = family_of(entries[0].puzzle).answers.block(entries)
        allowed = (self._terms.limits.seconds or float("inf")) * len(entries) + GRACE_SECONDS
        try:
            self._process.call(_time, block, self._limit, seconds=COMPILE_SECONDS + allowed)  # to warm up
            timings = [
                self._process.call(_time, block, self._limit, seconds=allowed, on_wait=self._on_wait)
                for _ in range(self._terms.repeats)
            ]
        except WrongSolution as wrong:
            return [self._fault("wrong", f"wrongly allows {wrong.solution}: {wrong.cause}")] * len(entries)
        except Overran:
            return [self._fault("timeout", "the batch did not end in time, and was killed")] * len(entries)
        except Crash as error:
            return [self._fault("crashed", str(error))] * len(entries)
        return [self._run(timings, index) for index in range(len(entries))]

    def _run(self, timings: Sequence[Timing], index: int) -> Run:
        samples = []
        for answers, seconds, peak in timings:
            is_cut = answers.found[index] == self._limit
            if is_cut and self._limit != self._terms.limit:
                return self._fault("refused", "the batch kernel counts only to two")
            result = Result(
                status="limit" if is_cut else "complete",
                found=answers.found[index],
                engine=self._contender.engine,
                strategy=answers.strategy,
                seconds=round(seconds / len(answers.found), 9),
                nodes=int(answers.nodes[index]),
            )
            samples.append(Sample(result, peak))
        return Run(self._contender, tuple(samples))

    def _fault(self, fault: Fault, message: str) -> Run:
        return Run(self._contender, fault=fault, message=message)


def _time(block: Block, limit: int) -> Timing:
    reset_peak_memory()
    start = time.perf_counter()
    answers = block.answer(limit, Monitor())
    return answers, time.perf_counter() - start, peak_memory()


# Timing methods side by side.


_FIRST_ROUND, _GROWTH, _LARGEST_ROUND = 10, 10, 10_000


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
    saved = [journal.saved(entry.puzzle, contender, seed) if journal else None for entry in entries]
    left = [entry for entry, run in zip(entries, saved, strict=True) if run is None]
    fresh = bench.runs(left, seed) if left else iter(())
    for entry, run in zip(entries, saved, strict=True):
        if run is None:
            run = replace(next(fresh), seed=seed)
            if journal:
                journal.record(entry.puzzle, run)
        yield run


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

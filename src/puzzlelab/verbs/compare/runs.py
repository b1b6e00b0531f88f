"""What was measured, and whether the answers agree."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import median
from typing import Any, Literal

from puzzlelab.core.result import Result
from puzzlelab.verbs.compare.contenders import Contender

Fault = Literal["refused", "wrong", "failed", "crashed", "timeout", "unjudged"]
"""Why a run has no result: it cannot take the puzzle, offered an illegal solution, raised an error,
lost its process, had to be killed, or is a program whose answer could not be checked."""


@dataclass(frozen=True)
class Sample:
    """One repeat."""

    result: Result
    peak_memory: int

    @property
    def answered(self) -> bool:
        return self.result.is_answered

    @property
    def build_seconds(self) -> float | None:
        return self.result.stats.get("build_seconds")

    @property
    def solve_seconds(self) -> float | None:
        return None if self.build_seconds is None else max(0, self.result.seconds - self.build_seconds)


@dataclass(frozen=True)
class Run:
    contender: Contender
    samples: tuple[Sample, ...] = ()
    """The repeats. If one was cut short it is the only one, and of the faults only `unjudged` has one."""
    fault: Fault | None = None
    message: str | None = None
    stops_at_one: bool = False
    """Whether a program gave one solution, where the others count."""
    seed: int | None = None
    seeded: tuple["Run", ...] = ()
    """The run on each seed, if this one stands for several."""

    @classmethod
    def over_seeds(cls, runs: Sequence["Run"]) -> "Run":
        """It has answered if most seeds have. One that a limit stopped counts with the time that it got."""
        if len(runs) == 1:
            return runs[0]
        ranked = sorted(runs, key=lambda run: (not run.has_ended, run.costs["seconds"] or math.inf))
        faulty = [run for kind in ("wrong", "failed", "crashed") for run in runs if run.fault == kind]
        typical = faulty[0] if faulty else ranked[len(runs) // 2]
        others = [sample for run in runs if run is not typical for sample in run.samples]
        samples = (*typical.samples, *others) if typical.has_ended else typical.samples
        return replace(typical, samples=samples, seed=None, seeded=tuple(runs))

    @property
    def each_seed(self) -> tuple["Run", ...]:
        return self.seeded or (self,)

    @property
    def label(self) -> str:
        return self.contender.label + f" on seed {self.seed}" * (self.seed is not None)

    @property
    def finds_one(self) -> bool:
        return self.stops_at_one or self.contender.finds_one

    @property
    def result(self) -> Result | None:
        return self.samples[0].result if self.samples else None

    @property
    def status(self) -> str:
        return self.fault or self.samples[0].result.status

    @property
    def answered(self) -> bool:
        return bool(self.samples) and self.samples[0].answered

    @property
    def has_ended(self) -> bool:
        """Whether its time is that of the whole work."""
        return self.answered or self.fault == "unjudged"

    @property
    def applies(self) -> bool:
        """A refusal by a method that nobody named only shows that the method does not apply."""
        return self.fault != "refused" or self.contender.named

    @property
    def times(self) -> list[float]:
        return [sample.result.seconds for sample in self.samples]

    @cached_property
    def costs(self) -> dict[str, Any]:
        """Times are medians over the repeats. None stands for what does not apply or is not known."""
        stats, times = self.result.stats if self.result else {}, self.times
        return {
            "seconds": _median(times),
            "build_seconds": _median([sample.build_seconds for sample in self.samples]),
            "solve_seconds": _median([sample.solve_seconds for sample in self.samples]),
            "min_seconds": min(times, default=None),
            "max_seconds": max(times, default=None),
            "spread_seconds": round(max(times) - min(times), 6) if len(times) > 1 else None,
            "repeats": len(times),
            **{size: stats.get(size) for size in ("variables", "constraints", "conflicts")},
            "nodes": self.result.nodes if self.result else None,
            "peak_memory": max((sample.peak_memory for sample in self.samples), default=0) or None,
        }

    def to_json(self) -> dict[str, Any]:
        who = self.contender
        unrun = Result(
            status="interrupted", found=0, engine=who.engine, model=who.model, strategy=who.strategy
        )
        return {
            "method": who.label,
            **(self.result or unrun).to_json(),
            "status": self.status,
            "amo": who.solver_options.amo,
            "cardinality": who.solver_options.cardinality,
            "integers": who.solver_options.integers,
            "graphs": who.solver_options.graphs,
            "params": dict(who.solver_options.params),
            "finds_one": self.finds_one,
            "solver": who.solver,
            "source": who.source,
            "seed": self.seed,
            **self.costs,
            "message": self.message,
        }


@dataclass(frozen=True)
class Comparison:
    place: str
    runs: tuple[Run, ...]
    keys: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def differences(self) -> list[str]:
        runs = [each for run in self.runs for each in run.each_seed]
        wrong = [f"{run.label} {run.message}" for run in runs if run.fault == "wrong"]
        results = {run.label: run.result for run in runs if run.result}
        return [*wrong, *_count_differences(results), *_optimum_differences(results)]

    @cached_property
    def finishers(self) -> list[Run]:
        """The runs that answered the whole question."""
        return [run for run in self.runs if run.answered and not run.finds_one]

    @property
    def agree(self) -> bool | None:
        """True only when two runs or more answered, and no run contradicts them."""
        is_whole = len(self.finishers) > 1 and not self.silent_sources
        return False if self.differences else True if is_whole else None

    @property
    def silent_sources(self) -> list[str]:
        """Those of the files side by side of which no run answered."""
        heard = {run.contender.source for run in self.finishers}
        return sorted(
            {run.contender.source or "" for run in self.runs if run.contender.source not in heard} - {""}
        )

    def agreement_of(self, run: Run) -> bool | None:
        """The verdict, for a run that had a part in it."""
        contradicts = self.differences and (run.result or run.fault == "wrong")
        return self.agree if run.answered or contradicts else None

    def to_json(self) -> list[dict[str, Any]]:
        shown = [each for run in self.runs if run.applies for each in run.each_seed]
        return [
            {"puzzle": self.place, "keys": dict(self.keys), **run.to_json(), "agree": self.agreement_of(run)}
            for run in shown
        ]


def _count_differences(results: dict[str, Result]) -> Iterator[str]:
    """Even an unfinished run contradicts a count that is below what it has found."""
    most = max(results, key=lambda label: results[label].found, default="")
    for label, result in results.items():
        if result.count is not None and result.count < results[most].found:
            yield f"{label} counts {result.count:,}, but {most} finds {results[most].found:,}"


def _optimum_differences(results: dict[str, Result]) -> Iterator[str]:
    proved = [(label, result.best) for label, result in results.items() if result.best is not None]
    for label, result in results.items():
        if proved and (result.best is not None or result.count == 0) and result.best != proved[0][1]:
            own = "there is none" if result.best is None else result.best
            yield f"the optimum is {proved[0][1]} by {proved[0][0]}, but {own} by {label}"


def _median(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(median(known), 9) if known else None

"""A user's program as a contender: timed from start to exit, and judged as `verify` would judge it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from puzzlelab.core.entries import Entry
from puzzlelab.core.result import Result
from puzzlelab.errors import Unsupported
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.compare.bench import Terms
from puzzlelab.verbs.compare.contenders import Contender
from puzzlelab.verbs.compare.runs import Run, Sample
from puzzlelab.verbs.verify.judge import judge_output, mishap_of
from puzzlelab.verbs.verify.printed import is_bare_count
from puzzlelab.verbs.verify.program import Program
from puzzlelab.verbs.verify.protocol import Conventions, Output, Prints, Verdict
from puzzlelab.verbs.verify.reference import Reference
from puzzlelab.verbs.verify.saved import judge_in_turn
from puzzlelab.verbs.verify.trial import MOST_BYTES

_LEAST_REFERENCE_SECONDS = 60.0
"""For our own answer, which may have to compile a search first."""


@dataclass
class ProgramBench:
    contender: Contender
    terms: Terms
    on_wait: Callable[[str], None]
    _patience: float = _LEAST_REFERENCE_SECONDS

    @property
    def _conventions(self) -> Conventions:
        assert self.contender.conventions
        return self.contender.conventions

    def runs(self, entries: Sequence[Entry], seed: int | None) -> Iterator[Run]:
        if self._conventions.batch and (together := self._timed(entries, judged_alone=len(entries) == 1)):
            yield from together
        else:  # also after a batch that was cut short, whose fault belongs to one of its puzzles
            for entry in entries:
                yield from self._timed([entry], judged_alone=True)

    def close(self) -> None:
        """No process outlives its run."""

    def _timed(self, entries: Sequence[Entry], *, judged_alone: bool) -> list[Run]:
        """One process for these puzzles, each of which gets an equal share of its time."""
        self.on_wait(f"{entries[0].place}: {self.contender.label}")
        limit = self.terms.limits.seconds or float("inf")
        settings = Settings(limits=self.terms.limits, jobs=1).within(max(limit, self._patience))
        first = [Reference(entry.puzzle, self._conventions, settings) for entry in entries]
        readings = [[each.under(prints=prints) for each in first] for prints in self._likely_prints()]
        program, puzzles = Program(self.contender.solver or ""), [entry.puzzle for entry in entries]
        repeats: list[list[Run]] = []
        for _ in range(self.terms.repeats):
            try:
                output = program.run(puzzles, self._conventions, limit * len(entries), MOST_BYTES)
            except Unsupported as cause:
                return [Run(self.contender, fault="refused", message=str(cause))] if judged_alone else []
            if mishap := mishap_of(output, first[0]):
                message = " ".join([mishap.message, *mishap.last_words.strip().splitlines()[-1:]])
                run = Run(
                    self.contender, fault="timeout" if mishap.fault == "hang" else "crashed", message=message
                )
                return [run] if judged_alone else []
            seconds = round(output.seconds / len(entries), 9)
            repeats.append([self._run(*pair, seconds) for pair in _best_reading(readings, output)])
        return [_together(runs) for runs in zip(*repeats, strict=True)]

    def _likely_prints(self) -> list[Prints]:
        if not self.contender.guesses_prints:
            return [self._conventions.prints]
        return ["one", "count"] if self.terms.question.wants_one else ["count", "all", "one"]

    def _run(self, reference: Reference, verdict: Verdict, seconds: float) -> Run:
        if verdict.fault:
            return Run(self.contender, fault="wrong", message=f"fails with {verdict.details()[0]}")
        if verdict.doubt:  # only a count that has been checked is shown as one
            self._patience = 0  # the program has outrun us, and probably will again
            unknown = Result(status="timeout", found=0, engine=self.contender.engine, seconds=seconds)
            return Run(self.contender, (Sample(unknown, 0),), fault="unjudged", message=verdict.doubt)
        limit = 1 if reference.prints == "one" else self.terms.limit
        found = verdict.legal if reference.prints == "one" else reference.total.found
        is_cut = limit is not None and found >= limit
        result = Result(
            status="limit" if is_cut else "complete",
            found=min(found, limit or found),
            best=reference.total.best if reference.puzzle.goal else None,
            engine=self.contender.engine,
            seconds=seconds,
        )
        return Run(self.contender, (Sample(result, 0),), stops_at_one=is_cut and limit != self.terms.limit)


def _best_reading(readings: Sequence[Sequence[Reference]], output: Output) -> list[tuple[Reference, Verdict]]:
    """The first reading under which the output is right, or else the one that makes most sense of it."""
    candidates = []
    for references in readings:
        may_list = len(readings) > 1 and len(references) == 1 and references[0].prints == "count"
        if may_list and _lists_wrong_solutions(references[0], output):
            continue
        if len(references) == 1:
            verdicts = [judge_output(references[0], output)]
        else:
            verdicts = list(judge_in_turn(references, output.lines))
        # Some of the solutions are a list with gaps, and not an answer of one.
        is_a_list = references is not readings[0] and references[0].prints == "one"
        if is_a_list and any(verdict.legal > 1 for verdict in verdicts):
            continue
        judged = list(zip(references, verdicts, strict=True))
        if all((each.has_answer or each.denial) and not _is_unfit(each) for each in verdicts):
            return judged
        candidates.append(judged)

    # Where there is no solution, a reading that sees no answer would pass one that is illegal.
    illegal = {at for judged in candidates for at, (_, each) in enumerate(judged) if each.totals["illegal"]}

    def nonsense(judged: Sequence[tuple[Reference, Verdict]]) -> tuple[int, int, int]:
        silent = {at for at, (_, each) in enumerate(judged) if not each.has_answer}
        faulty = {at for at, (_, each) in enumerate(judged) if _is_unfit(each)}
        return len(faulty | (silent & illegal)), len(silent), -sum(each.legal for _, each in judged)

    return min(candidates, key=nonsense)


def _is_unfit(verdict: Verdict) -> bool:
    """Whether the output is wrong or ambiguous under this reading."""
    return bool(verdict.fault or (verdict.doubt and verdict.other_reading))


def _lists_wrong_solutions(reference: Reference, output: Output) -> bool:
    """A right count does not excuse them. A bare count may itself read as an illegal solution."""
    if len(output.lines) < 2:
        return False
    verdict = judge_output(reference.under(prints="one"), output)
    bare_counts = sum(is_bare_count(line.strip(), reference) for line in output.lines)
    return bool(verdict.legal) and verdict.totals["illegal"] > bare_counts


def _together(repeats: Sequence[Run]) -> Run:
    faulty = next((run for run in repeats if run.fault), None)
    return faulty or replace(repeats[0], samples=tuple(run.samples[0] for run in repeats))

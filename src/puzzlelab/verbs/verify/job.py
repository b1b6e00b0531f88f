"""From what the user asks to a report on each case."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from random import Random

from puzzlelab import imported
from puzzlelab.core.code import is_python_file
from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import Entry
from puzzlelab.errors import PuzzleError
from puzzlelab.io.source import Source
from puzzlelab.io.text import plural
from puzzlelab.verbs.cases import different_cases, in_time, seed_or_new
from puzzlelab.verbs.verify.diagnosis import Diagnosis, explained_report, plain_report
from puzzlelab.verbs.verify.function import Function
from puzzlelab.verbs.verify.hard import HardCases
from puzzlelab.verbs.verify.program import Program
from puzzlelab.verbs.verify.protocol import Fault, Solver, Verdict
from puzzlelab.verbs.verify.reference import Reference
from puzzlelab.verbs.verify.report import Coverage, VerifyReport
from puzzlelab.verbs.verify.request import Request
from puzzlelab.verbs.verify.saved import judge_batch, judge_saved
from puzzlelab.verbs.verify.trial import Shrinker, Sieve, Trial

DEFAULT_CASES = 200
SOLVER_SECONDS = 10.0
REFERENCE_SECONDS = 60.0

_EARLY_CASES = 3
"""A solver that misreads its input may pass a case or two by luck."""
_NEARBY_CASES = 12

Judged = tuple[str, Reference, Verdict]
Outcome = tuple[str, VerifyReport | PuzzleError]


class Verification:
    def __init__(self, request: Request) -> None:
        self.request = request
        solver = request.solver
        self.solver: Solver | None = (
            None if solver is None else Function(solver) if callable(solver) else Program(solver)
        )
        given_seconds = request.settings.limits.seconds
        self._seconds = given_seconds or SOLVER_SECONDS
        # A limit that is meant to catch a hang must not leave every case open as well.
        own_seconds = max(self._seconds, REFERENCE_SECONDS) if self.solver else given_seconds
        settings = request.settings.within(own_seconds or REFERENCE_SECONDS)
        self._settings = replace(settings, jobs=settings.jobs or 1)
        self._sieve = Sieve(request.conventions, request.only, self._settings)

        self.seed = seed_or_new(request.seed) if request.wants_cases else None
        """Set if the cases are generated."""
        given = None if request.wants_cases else request.open()
        self._entries = given.entries() if given else self._generated()
        self._is_single = bool(given and given.single)
        self._hard: HardCases | None = None
        self._faults: list[Fault] = []
        self._left_out = 0
        self._has_noted_many = False

    def reports(self, on_progress: Callable[[str], None]) -> Iterator[Outcome]:
        """Each case's place and report, or what is wrong with its text."""
        outcomes = (
            self._of_saved_answers() if self.solver is None else self._of_a_solver(self.solver, on_progress)
        )
        if (first := next(outcomes, None)) is None:
            kind = f"is {self.request.only}" if self.request.only else "can be sent in this layout"
            raise PuzzleError(f"there is nothing to try: no puzzle {kind}")
        return chain([first], outcomes)

    def close(self) -> None:
        if self.solver:
            self.solver.close()

    def concluded(self, total: VerifyReport) -> VerifyReport:
        """The report, with what is only known once the cases have been tried."""
        notes = [*total.notes, *(self._hard.notes if self._hard else ())]
        if self._left_out:
            notes.append(f"--only {self.request.only} left out {plural(self._left_out, 'puzzle')}")
        return replace(total, notes=tuple(notes), slow=tuple(self._hard.slow if self._hard else ()))

    def _of_saved_answers(self) -> Iterator[Outcome]:
        cases = ((entry.place, self._reference(entry)) for entry in self._entries)
        lines = Source.open(str(self.request.answers)).lines()
        for (place, reference), verdict in judge_saved(cases, lines):
            if self._is_wanted(Entry(place, reference.puzzle)):
                report = (explained_report if self._is_new(verdict) else plain_report)(
                    place, reference, verdict
                )
                yield place, self._with_coverage(report, reference, verdict)

    def _of_a_solver(self, solver: Solver, on_progress: Callable[[str], None]) -> Iterator[Outcome]:
        request = self.request
        trial = Trial(solver, request.conventions, self._seconds, self._settings)
        # Keys that narrow the cases say what the solver can read, so shrinking keeps to them.
        shrinker = Shrinker(
            trial, request.keys if request.wants_cases else {}, self._sieve, not request.keep_going
        )
        diagnosis = Diagnosis(request, shrinker, self.seed, self._is_single, on_progress)

        entries = self._entries if request.wants_cases else filter(self._is_wanted, self._entries)
        first = list(islice(entries, _NEARBY_CASES))
        nearby = [self._reference(entry) for entry in first if not isinstance(entry.content, PuzzleError)]
        tried = []
        for number, item in enumerate(self._judged(trial, chain(first, entries))):
            if isinstance(item, Entry):
                yield item.place, PuzzleError(f"{item.place}: {item.content}")
                continue
            place, reference, verdict = item
            if request.wants_cases:
                tried.append(reference.puzzle)
            if not self._is_new(verdict):
                yield place, self._with_coverage(plain_report(*item), reference, verdict)
                continue
            is_early = number < _EARLY_CASES and len(self._faults) == 1
            report = diagnosis.report(place, (reference, verdict), nearby, is_early)
            yield place, report
            if request.wants_cases and (report.command or not report.to_replay):
                return  # it would fail every other case for the same reason
        if not (request.hard and tried) or "hang" in self._faults:
            return

        self._hard = HardCases(trial, self._sieve, request.keys)
        for kind, reference, verdict in self._hard.judged(Random(self.seed), tried, on_progress):
            place = f"a hard case ({kind})"
            if self._is_new(verdict):
                report = diagnosis.report(place, (reference, verdict), nearby, is_early=False)
                note = "if it is not meant for such puzzles, narrow the cases with keys, or pass --no-hard"
                report = replace(report, notes=(*report.notes, note))
            else:
                report = self._with_coverage(
                    plain_report(place, reference, verdict), reference, verdict, kind
                )
            yield place, replace(report, cases=0, hard_cases=1)

    def _judged(self, trial: Trial, entries: Iterable[Entry]) -> Iterator[Judged | Entry]:
        """A verdict on each puzzle. An entry that is no puzzle comes back as it is."""
        cases: list[tuple[str, Reference]] = []
        for entry in entries:
            if isinstance(entry.content, PuzzleError):
                yield entry
            elif trial.conventions.batch:
                cases.append((entry.place, self._reference(entry)))
            else:
                reference = self._reference(entry)
                yield entry.place, reference, self._attempt(trial, reference)
        verdicts = judge_batch(trial, [reference for _, reference in cases])
        yield from ((*case, verdict) for case, verdict in zip(cases, verdicts, strict=True))

    def _attempt(self, trial: Trial, reference: Reference) -> Verdict:
        """Once a solver is known to hang, to wait out each further hang would only cost time."""
        if "hang" not in self._faults or not self.request.wants_cases:
            return trial.attempt(reference)
        verdict = trial.attempt(reference, trial.patience)
        return Verdict(doubt="the solver may have hung again") if verdict.fault == "hang" else verdict

    def _is_new(self, verdict: Verdict) -> bool:
        """Whether this is a fault to look into: the first, or with `keep_going` the first of its kind."""
        if not verdict.fault or verdict.fault in self._faults:
            return False
        self._faults.append(verdict.fault)
        return self.request.keep_going or len(self._faults) == 1

    def _is_wanted(self, entry: Entry) -> bool:
        is_wanted = isinstance(entry.content, PuzzleError) or self._sieve.is_of_the_kind(entry.puzzle)
        self._left_out += not is_wanted
        return is_wanted

    def _with_coverage(
        self, report: VerifyReport, reference: Reference, verdict: Verdict, hard_kind: str | None = None
    ) -> VerifyReport:
        """A pass, with what it shows and what it does not."""
        if not report.passed:
            return report
        notes = []
        if reference.published:
            notes.append("the count was held against the published one in the puzzle's file")
        if reference.prints == "one" and verdict.legal > 1 and not self._has_noted_many:
            self._has_noted_many = True
            notes.append(
                f"it printed {plural(verdict.legal, 'solution')} of one puzzle, and they are legal; "
                "--prints all checks that none is missing"
            )
        if self._is_single and reference.puzzle.family != imported.FAMILY_NAME:  # which has no other cases
            code = family_of(reference.puzzle).code
            family = code.path if is_python_file(self.request.puzzle) else reference.puzzle.family
            notes.append(
                f"one fixed puzzle is weak evidence; if the solver reads its input, "
                f"`puzzlelab verify {family} --solver ...` tries many"
            )
        return replace(report, notes=tuple(notes), covered=Coverage.of(reference, verdict, hard_kind))

    def _reference(self, entry: Entry) -> Reference:
        reference = Reference(entry.puzzle, self.request.conventions, self._settings)
        reference.take_published(entry.published)
        return reference

    def _generated(self) -> Iterator[Entry]:
        request, family = self.request, self.request.family
        few_solutions = request.conventions.prints != "one"
        cases = family.cases(Random(self.seed), request.keys, few_solutions=few_solutions)
        cases = self._sieve.sifted(in_time(family, cases, request.settings.limits))
        numbered = enumerate(different_cases(cases, request.random or DEFAULT_CASES), 1)
        return (Entry(f"case {number}", puzzle) for number, puzzle in numbered)

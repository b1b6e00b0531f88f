"""From a verdict to a report that the user can act on."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, product
from typing import Any

from puzzlelab.core.discovery import family_of
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import PuzzleError
from puzzlelab.io.text import plural
from puzzlelab.verbs.cases import Shrunk
from puzzlelab.verbs.verify.causes import causes
from puzzlelab.verbs.verify.judge import judge_output
from puzzlelab.verbs.verify.program import FILE, PUZZLE, Program
from puzzlelab.verbs.verify.protocol import Conventions, Output, Verdict
from puzzlelab.verbs.verify.reference import Reference
from puzzlelab.verbs.verify.report import VerifyReport
from puzzlelab.verbs.verify.request import Request
from puzzlelab.verbs.verify.trial import FLOOD_BYTES, Failure, Shrinker, Trial, ignores_input

_SHRINKING_ENDED = {"timeout": ", until the time for that ran out", "interrupted": ", until Ctrl-C"}


def plain_report(place: str, reference: Reference, verdict: Verdict) -> VerifyReport:
    """The verdict as it stands, with no further run of the solver."""
    report = VerifyReport(passed=True, cases=1, skipped_lines=verdict.skipped)
    if verdict.fault:
        puzzles = tuple(verdict.batch) or (reference.puzzle,)
        return replace(
            report,
            passed=False,
            fault=verdict.fault,
            puzzle=reference.puzzle,
            counterexample=reference.conventions.written(reference.puzzle),
            to_replay=puzzles,
            published={} if verdict.batch else reference.published,
            details=tuple(verdict.details() + _about_the_status(reference, verdict)),
            expected=reference.in_words(),
            stderr=verdict.mishap.last_words if verdict.mishap else "",
            origin=place,
        )
    if verdict.doubt:
        details = (f"{place}: {verdict.doubt}",)
        return replace(report, passed=None, status=reference.result.status, details=details, open_cases=1)
    return report


def explained_report(place: str, reference: Reference, verdict: Verdict) -> VerifyReport:
    return replace(plain_report(place, reference, verdict), causes=tuple(causes(reference, verdict)))


@dataclass(frozen=True)
class Diagnosis:
    """The further runs that follow a fault."""

    request: Request
    shrinker: Shrinker
    seed: int | None
    is_single: bool
    """Whether the user named one puzzle, which is then the one that the solver is meant for."""
    on_progress: Callable[[str], None]

    def report(
        self, place: str, failure: Failure, nearby: Sequence[Reference], is_early: bool
    ) -> VerifyReport:
        """`nearby` are the run's first cases, and `is_early` says that the solver has hardly passed any."""
        reference, verdict = failure
        trial = self.shrinker.trial
        if verdict.batch:
            return explained_report(place, *failure)
        if is_early and (command := self._working_command(failure, nearby)):
            return replace(explained_report(place, *failure), command=command)
        others = chain((each.puzzle for each in nearby), _simpler(reference.puzzle))
        if ignores_input(trial, failure, others):
            return self._of_a_fixed_puzzle(place, failure)
        report = explained_report(place, *failure)
        if self.request.shrink:
            self.on_progress("shrinking a failure")
            shrunk = self.shrinker.smallest(failure)
            if shrunk.steps and not trial.has_varied and shrunk.status != "interrupted":
                note = "it does the same whatever the puzzle, so this one is not shrunk"
                return replace(report, notes=(note,))
            report = _shrunk_report(report, shrunk)
        if reference.result.count == 0 and not self.is_single and not self.request.only:
            note = "if it may assume that a puzzle has a solution, pass --only solvable"
            return replace(report, notes=(note,))
        return report

    def _working_command(self, failure: Failure, nearby: Sequence[Reference]) -> str | None:
        reference, verdict = failure
        trial = self.shrinker.trial
        if not isinstance(trial.solver, Program) or verdict.legal or not reference.result.found:
            return None
        self.on_progress("trying other conventions")
        others = (each for each in nearby if each.puzzle != reference.puzzle and each.result.found)
        unsolvable = next((each for each in nearby if each.result.count == 0), None)
        found = working_conventions(trial, [reference, *islice(others, PROBE_CASES - 1)], unsolvable)
        return found and self.request.command_line(found[0].command, found[1], self.seed)

    def _of_a_fixed_puzzle(self, place: str, failure: Failure) -> VerifyReport:
        solver, known = self.shrinker.trial.solver, [*type(failure[0].puzzle).model_fields, "file", "puzzle"]
        if isinstance(solver, Program) and (strays := solver.placeholders.difference(known)):
            note = f"{{{min(strays)}}} is passed as it is, since it is none of {', '.join(known)}"
            return replace(plain_report(place, *failure), notes=(note,), to_replay=())
        if self.is_single:
            note = "it ignores its input, so the puzzle is kept as it is and not shrunk"
            return replace(explained_report(place, *failure), notes=(note,))
        verdict = failure[1]
        if not (verdict.claimed or verdict.mishap or verdict.totals["illegal"] or verdict.legal):
            # "No solution" to everything is a stub, and no answer to some other puzzle.
            return replace(plain_report(place, *failure), notes=("it ignores its input",))
        note = "it ignores its input: name the one puzzle that it solves, in place of these"
        report = plain_report(place, *failure)
        # Its answers are to another puzzle, so more of them would only say the same again.
        return replace(report, details=report.details[:1], notes=(note,), to_replay=())


def _simpler(puzzle: Puzzle[Any]) -> Iterator[Puzzle[Any]]:
    yield from family_of(puzzle).simpler(puzzle)


def _shrunk_report(first: VerifyReport, shrunk: Shrunk[Failure]) -> VerifyReport:
    report, origin = first, first.origin or ""
    if shrunk.steps:
        assert first.puzzle
        origin += (
            f": {first.puzzle.to_line()}\n{first.details[0]}\nthen shrunk in {plural(shrunk.steps, 'step')}"
        )
        # On a tiny puzzle numbers agree by chance, so only the causes that the first one showed are named.
        still = causes(*shrunk.failure) if first.causes else []
        named = tuple(cause if cause in still else f"before shrinking: {cause}" for cause in first.causes)
        report = replace(plain_report("", *shrunk.failure), causes=named, skipped_lines=first.skipped_lines)
    elif shrunk.status != "complete":
        origin += ", and no simpler puzzle failed"
    return replace(
        report,
        origin=origin + _SHRINKING_ENDED.get(shrunk.status, ""),
        status="interrupted" if shrunk.status == "interrupted" else "complete",
    )


def _about_the_status(reference: Reference, verdict: Verdict) -> list[str]:
    mishap = verdict.mishap
    if mishap and mishap.cause.isdigit() and reference.result.count == 0:
        return [f'if that status means "no solution", pass --no-solution-status {mishap.cause}']
    return []


# When a program's first answers cannot be read: finding the conventions under which they can.

PROBE_CASES = 5

_PROBING_SECONDS = 45.0
_LEAST_PATIENCE = 1.5
_REFERENCE_SECONDS = 3.0
_MOST_COUNTED = 10_000


def working_conventions(
    trial: Trial, cases: Sequence[Reference], unsolvable: Reference | None
) -> tuple[Program, Conventions] | None:
    """A way to run the program with which it passes the first of the cases, and most of the others.

    The cases have solutions, so that silence passes none. It need not pass all: it may have faults too.
    `unsolvable` shows with which exit status it says that there is no solution.
    """
    assert isinstance(trial.solver, Program)
    deadline = time.monotonic() + _PROBING_SECONDS
    patience = min(trial.seconds, max(_LEAST_PATIENCE, trial.patience))
    settings = trial.settings.within(_REFERENCE_SECONDS)
    counted = [
        Reference(case.puzzle, replace(case.conventions, prints="count"), settings, _MOST_COUNTED)
        for case in cases
    ]

    def run(program: Program, conventions: Conventions, case: Reference) -> Output | None:
        try:
            return program.run([case.puzzle], conventions, patience, FLOOD_BYTES)
        except PuzzleError:  # this puzzle cannot be sent that way
            return None

    def passes(conventions: Conventions, index: int, output: Output | None) -> bool:
        case = cases[index] if conventions.prints == cases[index].prints else counted[index]
        if output is None or output.mishap:
            return False
        verdict = judge_output(case.under(**vars(conventions)), output)
        return not (verdict.fault or verdict.doubt)

    layouts = dict.fromkeys([trial.conventions.layout, *cases[0].answers.usual_layouts()])
    for program, layout in product(_deliveries(trial.solver, cases[0]), layouts):
        sent = replace(trial.conventions, layout=layout)
        if time.monotonic() > deadline:
            break
        outputs = [run(program, sent, cases[0])]
        for reading in _readings(sent, outputs[0]):
            is_as_given = program is trial.solver and reading == trial.conventions
            if is_as_given or not passes(reading, 0, outputs[0]):
                continue
            outputs += [run(program, sent, case) for case in cases[len(outputs) :]]
            others = [
                passes(reading, index, output) for index, output in enumerate(outputs) if index and output
            ]
            if not others or 2 * sum(others) > len(others):
                unsolved = run(program, sent, unsolvable) if unsolvable else None
                return program, _with_status(reading, unsolved)
    return None


def _with_status(conventions: Conventions, unsolved: Output | None) -> Conventions:
    """Its status on a puzzle with no solution means just that, unless it comes with an error's text."""
    if not unsolved or unsolved.mishap or conventions.allows_status(unsolved.status):
        return conventions
    if conventions.no_solution_status is not None or len(unsolved.last_words.strip().splitlines()) > 1:
        return conventions
    return replace(conventions, no_solution_status=unsolved.status)


def _deliveries(program: Program, case: Reference) -> Iterator[Program]:
    yield program
    if program.keys_taken(case.puzzle):
        return
    stem = [word for word in program.words if word not in (FILE, PUZZLE)]
    if program.has(FILE) or program.has(PUZZLE):
        old, new = (FILE, PUZZLE) if program.has(FILE) else (PUZZLE, FILE)
        yield from (
            Program([word.replace(old, new) for word in program.words]),
            Program(stem or program.words),
        )
        return
    keys = list(type(case.puzzle).model_fields)
    only_key = [f"{{{keys[0]}}}"] if len(keys) == 1 else []
    yield from (Program([*stem, placeholder]) for placeholder in (FILE, PUZZLE, *only_key))


def _readings(sent: Conventions, output: Output | None) -> Iterator[Conventions]:
    """Ways to read one run's output, the nearest to what the user said first."""
    if output and not sent.allows_status(output.status):
        sent = replace(sent, any_status=True)
    yield sent
    if sent.prints != "count":
        yield from (replace(sent, shift=shift) for shift in (1, -1, 0) if shift != sent.shift)
        yield replace(sent, prints="count")

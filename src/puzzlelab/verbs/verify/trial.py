"""Running a solver on puzzles, and keeping note of how it behaves."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from puzzlelab.core.discovery import family_of
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import Unsupported
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.cases import SHRINK_SECONDS, Shrunk, has_keys, keys_held, shrink
from puzzlelab.verbs.verify.judge import judge_output
from puzzlelab.verbs.verify.program import FILE, PUZZLE, Program
from puzzlelab.verbs.verify.protocol import Conventions, Output, Solver, Verdict
from puzzlelab.verbs.verify.reference import Reference

FLOOD_BYTES = 16 << 20
"""What a solver may write on top of the right answer."""
MOST_BYTES = 256 << 20

_LEAST_PATIENCE = 0.5
_PATIENCE_FACTOR = 10


class Trial:
    def __init__(self, solver: Solver, conventions: Conventions, seconds: float, settings: Settings) -> None:
        self.solver, self.conventions, self.seconds, self.settings = solver, conventions, seconds, settings
        self.last = Output()
        """What came of the latest run."""
        self.slowest = 0.0
        """The longest run that came to an end."""
        self.quickest = seconds
        """The shortest, which is mostly start-up."""
        self.has_varied = False
        """Whether any two runs have differed, which shows that the solver heeds its input."""
        self._runs = 0

    @property
    def patience(self) -> float:
        """A time limit for runs that are many and only explore: a few times the slowest so far."""
        return min(self.seconds, max(_LEAST_PATIENCE, _PATIENCE_FACTOR * self.slowest))

    def reference(self, puzzle: Puzzle[Any]) -> Reference:
        return Reference(puzzle, self.conventions, self.settings)

    def run(self, references: Sequence[Reference], seconds: float) -> Output:
        most_bytes = min(FLOOD_BYTES + sum(map(_bytes_needed, references)), MOST_BYTES)
        output = self.solver.run([each.puzzle for each in references], self.conventions, seconds, most_bytes)
        self.slowest = max(self.slowest, output.seconds)
        self.quickest = min(self.quickest, output.seconds or self.quickest)
        # A run that is cut short of the time limit says nothing of what it would have printed.
        if seconds >= self.seconds or not (output.mishap and output.mishap.fault == "hang"):
            self.has_varied = self.has_varied or (
                self._runs > 0 and output.fingerprint != self.last.fingerprint
            )
            self.last, self._runs = output, self._runs + 1
        return output

    def attempt(self, reference: Reference, seconds: float | None = None) -> Verdict:
        if reference.prints == "all" and reference.doubt:
            return Verdict(doubt=reference.doubt)  # a right answer could not be told from a flood
        output = self.run([reference], seconds or self.seconds)
        if output.mishap and output.mishap.fault == "hang" and reference.doubt:
            return Verdict(doubt=f"the solver did not finish, and {reference.doubt}")
        return judge_output(reference, output)


def _bytes_needed(reference: Reference) -> int:
    # Threefold, since a solver may pad its numbers with spaces.
    return 3 * reference.total.found * (len(reference.example or "") + 2) if reference.prints == "all" else 0


Only = Literal["solvable", "unique"]

_MOST_REFUSALS = 300


@dataclass(frozen=True)
class Sieve:
    conventions: Conventions
    only: Only | None
    settings: Settings

    def admits(self, puzzle: Puzzle[Any]) -> bool:
        """Whether the puzzle can be written in the solver's layout, and is of the kind asked for."""
        try:
            self.conventions.written(puzzle)
        except Unsupported:
            return False
        return self.is_of_the_kind(puzzle)

    def is_of_the_kind(self, puzzle: Puzzle[Any]) -> bool:
        if self.only is None:
            return True
        result = Reference(puzzle, Conventions(), self.settings).first(2 if self.only == "unique" else 1)
        return result.count == 1 if self.only == "unique" else result.found > 0

    def sifted(self, cases: Iterator[Puzzle[Any]]) -> Iterator[Puzzle[Any]]:
        refusals = 0
        while refusals < _MOST_REFUSALS and (puzzle := next(cases, None)) is not None:
            if self.admits(puzzle):
                refusals = 0
                yield puzzle
            else:
                refusals += 1


# Making a solver's failure smaller, without ever blaming it for a puzzle that it was not told of.

Failure = tuple[Reference, Verdict]

_FEW_SOLUTIONS = 50
_REFERENCE_SECONDS = 10.0


def ignores_input(trial: Trial, failure: Failure, others: Iterable[Puzzle[Any]]) -> bool:
    """Whether the solver leaves its input unread, and does just the same when given another puzzle.

    The first alone would not do: a program that opens `/dev/stdin` by name also seems not to have read.
    """
    reference, verdict = failure
    if trial.has_varied or not (verdict.output and verdict.output.left_input_unread):
        return False
    line = reference.puzzle.to_line()
    other = next((each for each in others if each.to_line() != line), None)
    if other is None:
        return False
    output = trial.run([trial.reference(other)], trial.seconds)
    return output.fingerprint == verdict.output.fingerprint


@dataclass(frozen=True)
class Shrinker:
    trial: Trial
    keys: Mapping[str, Any]
    """These say what the solver can read, so no step changes them."""
    sieve: Sieve
    may_rename: bool
    """Whether the last step may be to a fault of another name."""

    def smallest(self, failure: Failure) -> Shrunk[Failure]:
        """So that this ends soon, a run may take only a few times the slowest so far."""
        reference, verdict = failure
        deadline = time.monotonic() + SHRINK_SECONDS
        while (remaining := deadline - time.monotonic()) > 0:
            patience = self.trial.patience
            shrunk = self._shrink(failure, patience, remaining)
            if verdict.fault != "hang":
                return self._to_the_obstacle(shrunk) if self.may_rename else shrunk
            if patience == self.trial.seconds or not shrunk.steps:
                return shrunk
            # A run that outlasts our patience may be merely slow: only the full limit makes it a hang.
            try:
                if shrunk.status == "interrupted":
                    raise KeyboardInterrupt
                if self.trial.attempt(shrunk.failure[0]).fault == "hang":
                    return replace(shrunk, failure=(shrunk.failure[0], verdict))
            except KeyboardInterrupt:
                return Shrunk(reference.puzzle, failure, status="interrupted")
        return Shrunk(reference.puzzle, failure, status="timeout")

    def _to_the_obstacle(self, shrunk: Shrunk[Failure]) -> Shrunk[Failure]:
        """Two clashing clues alone can make a solver hang where more clues let it print an illegal grid.

        Both times it has overlooked the clash, so this one last step may change the fault's name.
        """
        puzzle, obstacle = shrunk.puzzle, shrunk.puzzle.obstacle()
        if shrunk.status != "complete" or shrunk.failure[1].fault != "illegal" or not obstacle:
            return shrunk
        bare = next(family_of(puzzle).simpler(puzzle), None)
        if bare is None or bare.obstacle() != obstacle or not has_keys(bare, keys_held(puzzle, self.keys)):
            return shrunk
        reference = self.trial.reference(bare)
        try:
            verdict = self.trial.attempt(reference) if self._is_fair(bare, puzzle) else Verdict()
        except KeyboardInterrupt:
            return replace(shrunk, status="interrupted")
        return Shrunk(bare, (reference, verdict), shrunk.steps + 1) if verdict.fault == "hang" else shrunk

    def _shrink(self, failure: Failure, patience: float, seconds: float) -> Shrunk[Failure]:
        original, first = failure
        # A simpler puzzle, such as one with a clue less, may have far more solutions.
        most = None if original.prints == "one" else max(_FEW_SOLUTIONS, original.total.found)
        settings = original.settings.within(_REFERENCE_SECONDS)

        def fails(simpler: Puzzle[Any], current: Puzzle[Any]) -> Failure | None:
            if not self._is_fair(simpler, current):
                return None
            reference = Reference(simpler, original.conventions, settings, most)
            if most is not None and reference.doubt:
                return None
            verdict = self.trial.attempt(reference, patience)
            if verdict.signature != first.signature or _answers_the_old_puzzle(verdict, first):
                return None
            return reference, verdict

        return shrink(original.puzzle, failure, fails, self.keys, seconds)

    def _is_fair(self, simpler: Puzzle[Any], current: Puzzle[Any]) -> bool:
        """Whether the solver is told of the change, and is meant to take such a puzzle."""
        solver = self.trial.solver
        is_told = simpler.to_line() != current.to_line()
        if isinstance(solver, Program) and not (solver.has(FILE) or solver.has(PUZZLE)):
            told, before = solver.keys_taken(simpler), current.model_dump()
            changed = {key for key, value in simpler.model_dump().items() if value != before[key]}
            is_told = is_told and (not told or changed <= told)
        return is_told and self.sieve.admits(simpler)


def _answers_the_old_puzzle(verdict: Verdict, first: Verdict) -> bool:
    """The same solutions as before, of which none is legal now: the solver has not read this change."""
    if not (first.legal and verdict.output and first.output):
        return False
    return not verdict.legal and verdict.output.fingerprint == first.output.fingerprint

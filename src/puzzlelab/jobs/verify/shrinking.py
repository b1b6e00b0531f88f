"""Making a solver's failure smaller, without ever blaming it for a puzzle that it was not told of."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from puzzlelab.core.puzzle import Puzzle
from puzzlelab.families import family_of
from puzzlelab.jobs.shrink import SHRINK_SECONDS, Shrunk, has_keys, keys_held, shrink
from puzzlelab.jobs.verify.cases import Sieve
from puzzlelab.jobs.verify.program import FILE, PUZZLE, Program
from puzzlelab.jobs.verify.protocol import Verdict
from puzzlelab.jobs.verify.reference import Reference, within_seconds
from puzzlelab.jobs.verify.trial import Trial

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
        bare = next(family_of(puzzle).cases.simpler(puzzle), None)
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
        settings = within_seconds(original.settings, _REFERENCE_SECONDS)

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

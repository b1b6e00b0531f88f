"""Hard cases: puzzles that grow until the solver is too slow for them.

Small cases never reach a cap on nodes or depth, the end of a buffer, or the top of a counter. A ladder is a
run of ever harder puzzles of one kind. A wrong answer on it is a fault, and a slow one only ends the ladder.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from puzzlelab.core.discovery import family_of
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import PuzzleError
from puzzlelab.verbs.cases import in_time, keys_held
from puzzlelab.verbs.verify.judge import judge_output
from puzzlelab.verbs.verify.protocol import Verdict
from puzzlelab.verbs.verify.reference import Reference
from puzzlelab.verbs.verify.report import size_in_words
from puzzlelab.verbs.verify.trial import Sieve, Trial

_MOST_LISTED = 50_000
_LARGEST_KEY = 300
"""Past a buffer of 256, and within Python's limit on recursion."""
_SINGLE_STEPS = 5
_SECONDS_FOR_A_GUESS = 5.0
"""Nobody has said that we can solve a puzzle with a raised key, so we do not try for long."""


@dataclass
class HardCases:
    trial: Trial
    sieve: Sieve
    keys: Mapping[str, Any]
    slow: list[str] = field(default_factory=list)
    """Where the solver ran out of time or room, for each ladder on which it did."""
    notes: list[str] = field(default_factory=list)

    def judged(
        self, random: Random, tried: Sequence[Puzzle[Any]], on_progress: Callable[[str], None]
    ) -> Iterator[tuple[str, Reference, Verdict]]:
        """The kind of each hard case, and its verdict. `tried` are the ordinary cases."""
        family, settings = family_of(tried[0]), self.trial.settings
        ladders = family.hard_cases(random, self.keys, self.trial.conventions.prints)
        if not ladders:
            ladders, settings = _raised_keys(tried, self.keys), settings.within(_SECONDS_FOR_A_GUESS)
        if settings.is_auto and self.trial.conventions.prints == "count":
            settings = replace(settings, engine=family.hard_count_engine)
        most = _MOST_LISTED if self.trial.conventions.prints == "all" else None
        keys, seen = keys_held(tried[0], self.keys), {puzzle.to_line() for puzzle in tried}
        ordinary = len(seen)
        for kind, puzzles in ladders.items():
            on_progress(f"trying hard cases: {kind}")
            fitting = self._fitting(in_time(family, iter(puzzles), settings.limits), keys, seen)
            references = (Reference(puzzle, self.trial.conventions, settings, most) for puzzle in fitting)
            yield from ((kind, *judged) for judged in self._climb(kind, references))
        if not ladders:
            self.notes.append("there are no hard cases to try; a family's file gives them in hard_cases")
        elif len(seen) == ordinary:
            self.notes.append("no hard case fits these keys and options")

    def _fitting(
        self, puzzles: Iterable[Puzzle[Any]], keys: Mapping[str, Any], seen: set[str]
    ) -> Iterator[Puzzle[Any]]:
        """The new ones, with the user's keys. A key may add to a puzzle, but not undo what makes it hard."""
        for puzzle in puzzles:
            try:
                keyed = puzzle.with_keys(**keys) if keys else puzzle
            except PuzzleError:
                continue
            is_kept = all(keyed.to_keys().get(key) == value for key, value in puzzle.to_keys().items())
            if is_kept and keyed.to_line() not in seen and self.sieve.admits(keyed):
                seen.add(keyed.to_line())
                yield keyed

    def _climb(self, kind: str, references: Iterable[Reference]) -> Iterator[tuple[Reference, Verdict]]:
        """A whole ladder has one time limit, which bounds what a slow solver costs."""
        trial, left = self.trial, self.trial.seconds
        for reference in references:
            size = size_in_words(reference.puzzle)
            # One legal solution needs no answer of ours, so the solver may go where we cannot.
            needs_ours = reference.prints != "one" or reference.puzzle.goal
            if not (needs_ours and reference.doubt):
                start_up = trial.quickest
                output = trial.run([reference], min(trial.seconds, max(left, 0) + start_up))
                if output.mishap and output.mishap.is_exhaustion:
                    why = output.mishap.shortage or f"its {trial.seconds:g} s for this kind ran out"
                    self.slow.append(f"{kind}: no answer at {size}; {why}")
                    return
                left -= max(output.seconds - start_up, 0)
                verdict = judge_output(reference, output)
                if not (verdict.doubt and verdict.doubt == reference.doubt) or verdict.fault:
                    yield reference, verdict
                    continue
            if reference.result.status != "limit":
                self.notes.append(f"{kind}: not judged from {size} on, since {reference.doubt}")
            return


def _raised_keys(tried: Sequence[Puzzle[Any]], fixed: Mapping[str, Any]) -> dict[str, Iterable[Puzzle[Any]]]:
    """A ladder for each key that is a number, unless the cases keep it the same while others vary."""
    ladders: dict[str, Iterable[Puzzle[Any]]] = {}
    for key in type(tried[0]).model_fields:
        having = [puzzle for puzzle in tried if type(getattr(puzzle, key)) is int]
        values = [getattr(puzzle, key) for puzzle in having]
        if key not in fixed and len(set(values)) >= min(2, len(tried)):
            ladders[f"larger {key}"] = _rising(having[values.index(max(values))], key)
    return ladders


def _rising(puzzle: Puzzle[Any], key: str) -> Iterator[Puzzle[Any]]:
    start = value = getattr(puzzle, key)
    while value < max(_LARGEST_KEY, 16 * start):
        value += 1 if value < start + _SINGLE_STEPS else max(value // 3, 1)
        try:
            yield puzzle.with_keys(**{key: value})
        except PuzzleError:  # the class may take only some numbers, such as even ones
            continue

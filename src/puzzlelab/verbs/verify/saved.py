"""Saved output, or a batch's: telling which of its lines answer which puzzle.

Answers come in the puzzles' order, but one with no solution may have no line, and a faulty answer may
have too few or too many. So a line that does not fit its puzzle is tried on the next solvable one.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import islice
from typing import Any

from puzzlelab.core.answers import Line, says_nothing
from puzzlelab.errors import BrokenRule
from puzzlelab.verbs.verify.judge import failed, judge, mishap_of
from puzzlelab.verbs.verify.printed import (
    Printed,
    bare_answer,
    counts_in_words,
    is_bare_count,
    shows_the_puzzle,
    solution_in,
)
from puzzlelab.verbs.verify.protocol import Verdict
from puzzlelab.verbs.verify.reference import Reference
from puzzlelab.verbs.verify.trial import Trial

Case = tuple[str, Reference]
"""A puzzle's place in its file, and its right answer."""

_ILLEGAL = object()
_TOO_MANY_COUNTS = "the output is ambiguous: it has more counts than there are puzzles"
_SAMPLE_LINES = 1000


class _Form(IntEnum):
    """How clearly a line gives a count."""

    NONE = 0
    VAGUE = 1
    WORDS = 2
    BARE = 3


def judge_saved(cases: Iterable[Case], lines: Iterable[str]) -> Iterator[tuple[Case, Verdict]]:
    reader = _Reader(iter(cases), lines)
    held: list[tuple[Case, Verdict]] = []
    while case := reader.next_case():
        verdict = judge(case[1], reader.lines_for(case[1]))
        # A count does not show whose it is. One that seems wrong waits until we know that none is left over.
        if held or verdict.fault == "wrong-count":
            held.append((case, verdict))
        else:
            yield case, verdict
    is_out_of_step = bool(held and held[-1][1].other_reading)
    for case, verdict in held:
        yield case, Verdict(doubt=_TOO_MANY_COUNTS, has_answer=True) if is_out_of_step else verdict


class _Reader:
    def __init__(self, cases: Iterator[Case], lines: Iterable[str]) -> None:
        self._cases = cases
        self._ahead: deque[Case] = deque()
        self._printed = Printed(lines)
        self._count_form: _Form | None = None

    def next_case(self) -> Case | None:
        return self._ahead.popleft() if self._look_ahead(0) else None

    def lines_for(self, reference: Reference) -> Iterator[Line]:
        # The last puzzle takes all that is left, but not what may be the total of a run of counts.
        if not self._look_ahead(0) and self._count_form is None:
            return self._printed.rest(reference)
        if not self._look_ahead(0) and self._count_form == _Form.BARE:
            return (line for line in self._printed.rest(reference) if "total" not in line[1].lower())
        return self._one_count(reference) if reference.prints == "count" else self._solutions(reference)

    def _one_count(self, reference: Reference) -> Iterator[Line]:
        """Each count in the clearest form that the solver uses is an answer. Others may be progress."""
        if self._count_form is None:
            sample = Printed(islice(self._printed.upcoming(), _SAMPLE_LINES)).rest(reference)
            forms = (_form_of(text, reference) for _, text in sample if not says_nothing(text))
            self._count_form = max(forms, default=_Form.NONE) or _Form.VAGUE
        for line in self._printed.rest(reference):
            yield line
            if _form_of(line[1], reference) >= self._count_form:
                return

    def _solutions(self, reference: Reference) -> Iterator[Line]:
        has_attempt = is_answered = False
        seen = set()
        while line := self._printed.peek(reference):
            text = bare_answer(line[1], reference)
            solution = _attempt(reference, text)
            is_legal = solution not in (None, _ILLEGAL)
            if not is_legal and says_nothing(text):
                if not has_attempt:
                    yield self._printed.take(reference)
                return
            if is_answered and solution is _ILLEGAL:
                return
            is_own = not is_answered and (
                (is_legal and solution not in seen) or shows_the_puzzle(text, reference)
            )
            if not is_own and self._fits_next():
                return
            yield self._printed.take(reference)
            has_attempt |= solution is not None
            if is_legal:
                seen.add(solution)
            is_answered = (
                has_attempt if reference.prints == "one" else 0 < len(seen) == reference.result.count
            )

    def _fits_next(self) -> bool:
        distance = 0
        while (case := self._look_ahead(distance)) and (line := self._printed.peek(case[1])):
            text = bare_answer(line[1], case[1])
            if _attempt(case[1], text) not in (None, _ILLEGAL) or shows_the_puzzle(text, case[1]):
                return True
            if case[1].result.found:
                break
            distance += 1
        return False

    def _look_ahead(self, distance: int) -> Case | None:
        if distance == len(self._ahead) and (case := next(self._cases, None)):
            self._ahead.append(case)
        return self._ahead[distance] if distance < len(self._ahead) else None


def _form_of(text: str, reference: Reference) -> _Form:
    if is_bare_count(text, reference):
        return _Form.BARE
    if words := counts_in_words(text):
        return _Form.VAGUE if words[0].is_vague else _Form.WORDS
    return _Form.NONE


def _attempt(reference: Reference, text: str) -> Any:
    try:
        return solution_in(text, reference)
    except BrokenRule:
        return None if shows_the_puzzle(text, reference) else _ILLEGAL


# Giving all the puzzles to one process, and finding which of them a failure belongs to.

_PUZZLES_A_LIMIT = 200
"""A batch is first given the time limit, and as much again for this many puzzles."""


def judge_batch(trial: Trial, references: Sequence[Reference]) -> Iterator[Verdict]:
    """A verdict on each puzzle in turn."""
    judged = [each for each in references if not (each.prints == "all" and each.doubt)]
    verdicts = _verdicts(trial, judged) if judged else iter(())
    for reference in references:
        is_judged = not (reference.prints == "all" and reference.doubt)
        yield next(verdicts) if is_judged else Verdict(doubt=reference.doubt)


def _verdicts(trial: Trial, references: Sequence[Reference]) -> Iterator[Verdict]:
    seconds = trial.seconds * (1 + len(references) / _PUZZLES_A_LIMIT)
    output = trial.run(references, seconds)
    if not mishap_of(output, references[0]):
        for index, verdict in enumerate(judge_in_turn(references, output.lines)):
            yield _confirmed(trial, references, index, verdict) if verdict.fault else verdict
        return

    # A run that was cut short may have lost its buffered output, so each puzzle gets a run of its own.
    is_explained, alone = False, 0.0
    for reference in references[:-1]:
        yield (verdict := trial.attempt(reference))
        is_explained |= verdict.fault is not None
        alone += trial.last.seconds
    last = trial.attempt(references[-1])
    if is_explained or last.fault:
        yield last
        return
    output = trial.run(references, seconds + 2 * (alone + trial.last.seconds))  # it may only have been slow
    mishap = mishap_of(output, references[0])
    verdicts = [failed(mishap)] if mishap else list(judge_in_turn(references, output.lines))
    verdict = next((each for each in verdicts if each.fault), last)
    if verdict.fault:
        verdict.batch = [each.puzzle for each in references]
    yield verdict


def judge_in_turn(references: Sequence[Reference], lines: Sequence[str]) -> Iterator[Verdict]:
    return (verdict for _, verdict in judge_saved((("", each) for each in references), lines))


def _confirmed(trial: Trial, references: Sequence[Reference], index: int, verdict: Verdict) -> Verdict:
    """The verdict on one puzzle alone. If it passes alone, the case is it and a neighbour, or else all."""
    alone = trial.attempt(references[index])
    if alone.fault or alone.doubt:
        return alone
    pairs = (references[start : start + 2] for start in (index - 1, index) if start >= 0)
    batch = next((pair for pair in pairs if _fails(trial, pair)), references)
    verdict.batch = [each.puzzle for each in batch]
    return verdict


def _fails(trial: Trial, references: Sequence[Reference]) -> bool:
    output = trial.run(references, len(references) * trial.seconds)
    verdicts = judge_in_turn(references, output.lines)
    return bool(mishap_of(output, references[0])) or any(verdict.fault for verdict in verdicts)

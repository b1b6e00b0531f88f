"""Giving all the puzzles to one process, and finding which of them a failure belongs to."""

from collections.abc import Iterator, Sequence

from puzzlelab.jobs.verify.judge import failed, mishap_of
from puzzlelab.jobs.verify.protocol import Verdict
from puzzlelab.jobs.verify.reference import Reference
from puzzlelab.jobs.verify.saved import judge_saved
from puzzlelab.jobs.verify.trial import Trial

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
        for index, verdict in enumerate(_matched(references, output.lines)):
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
    verdicts = [failed(mishap)] if mishap else list(_matched(references, output.lines))
    verdict = next((each for each in verdicts if each.fault), last)
    if verdict.fault:
        verdict.batch = [each.puzzle for each in references]
    yield verdict


def _matched(references: Sequence[Reference], lines: Sequence[str]) -> Iterator[Verdict]:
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
    verdicts = _matched(references, output.lines)
    return bool(mishap_of(output, references[0])) or any(verdict.fault for verdict in verdicts)

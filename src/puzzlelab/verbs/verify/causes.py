"""Naming the usual mistake behind a failure, where the solver's own output shows it.

Most causes are found by judging that output again: under other conventions, or as the answer to another
puzzle. The texts hold no number of the case, so that a cause can be recognised after shrinking.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from puzzlelab.core.answers import Evidence, Line
from puzzlelab.core.solutions import solution_of
from puzzlelab.core.symmetry import knows_symmetry, orbit, symmetries_of
from puzzlelab.errors import BrokenRule, PuzzleError
from puzzlelab.verbs.verify.judge import judge
from puzzlelab.verbs.verify.printed import bare_answer, solution_in
from puzzlelab.verbs.verify.protocol import Verdict
from puzzlelab.verbs.verify.reference import MOST_LISTED, Reference

_SECONDS = 5.0
"""For each answer that is worked out only to test a guess."""
_MISSING_SAMPLE = 200
_USUAL_CAPS = (2, 10, 99, 100, 255, 999, 1000, 10_000, 65_535)


def causes(reference: Reference, verdict: Verdict) -> list[str]:
    if verdict.batch:
        return [
            "it passes this puzzle alone: either it keeps something from one puzzle of a batch to the next, "
            "or it prints no line for one of them"
        ]
    hurried = reference.under()
    hurried.settings = reference.settings.within(_SECONDS)
    found: list[str] = []
    for guesses in (_numbering, _symmetry, _counter, _misreadings, _of_the_family):
        with suppress(PuzzleError):  # a guess may make a puzzle that is malformed, or that no method takes
            found += guesses(hurried, verdict)
    if not found and verdict.claimed in _USUAL_CAPS and reference.result.found > 2 * verdict.claimed:
        return [f"it may stop counting at {verdict.claimed:,}"]
    return list(dict.fromkeys(found))


def _is_right(reference: Reference, lines: list[Line] | None) -> bool:
    if lines is None:
        return False
    verdict = judge(reference, lines)
    return not (verdict.fault or verdict.doubt)


def _numbering(reference: Reference, verdict: Verdict) -> Iterator[str]:
    if reference.prints == "count" or verdict.fault not in ("illegal", "no-answer") or not verdict.lines:
        return
    for shift, start in ((1, 0), (-1, 1)):
        shifted = judge(reference.under(shift=shift), verdict.lines)
        if shifted.legal and not shifted.totals["illegal"]:
            ours = f", but {reference.answers.numbered}" if reference.answers.numbered else ""
            advice = f"if it means to, pass --shift {shift}"
            yield f"its solutions are legal if numbered from {start}{ours}; {advice}"


def _symmetry(reference: Reference, verdict: Verdict) -> Iterator[str]:
    if not knows_symmetry(reference.puzzle) or verdict.fault not in ("wrong-count", "missing", "repeated"):
        return
    if reference.conventions.up_to_symmetry:
        if _is_right(reference.under(up_to_symmetry=False), verdict.lines):
            yield "it gives every solution, and not one of each class: leave out --up-to-symmetry"
    elif verdict.fault != "repeated":
        yield from _symmetry_left_out(reference, verdict)


def _symmetry_left_out(reference: Reference, verdict: Verdict) -> Iterator[str]:
    count, moves = reference.result.count, symmetries_of(reference.puzzle)
    if _is_right(reference.under(up_to_symmetry=True), verdict.lines):
        what = (
            "its count is the number of classes"
            if verdict.claimed
            else "it prints one solution of each class"
        )
        yield f"{what}, with rotations and reflections left out; if it means to, pass --up-to-symmetry"
    elif verdict.claimed and len(moves) > 1 and count == 2 * verdict.claimed:
        yield "its count is just half: reflections may be left out"
    elif verdict.legal and count:
        images = set().union(*(orbit(solution, moves) for solution in _evidence(reference, verdict).legal))
        if len(images) == count:
            yield "reflections or rotations are left out: each missing solution is a printed one, turned"


def _counter(reference: Reference, verdict: Verdict) -> Iterator[str]:
    claimed, count = verdict.claimed, reference.result.count
    if claimed is None or count is None or claimed >= count:
        return
    bits = next((bits for bits in (64, 32, 16, 8) if (count - claimed) % (1 << bits) == 0), None)
    if bits and claimed < 1 << bits:
        yield f"its counter overflows: the count is right in its lowest {bits} bits"


def _misreadings(reference: Reference, verdict: Verdict) -> Iterator[str]:
    if verdict.mishap:
        return
    for cause, puzzle in reference.answers.misreadings(reference.puzzle):
        other = Reference(puzzle, reference.conventions, reference.settings, MOST_LISTED)
        if _is_right(other, verdict.lines):
            yield cause


def _of_the_family(reference: Reference, verdict: Verdict) -> Iterator[str]:
    if verdict.mishap and verdict.mishap.cause.isdigit():
        return iter(())  # an exit status may be how it rejects the puzzle
    return reference.answers.causes(reference.puzzle, _evidence(reference, verdict))


def _evidence(reference: Reference, verdict: Verdict) -> Evidence:
    puzzle = reference.puzzle
    legal: list[Any] = []
    illegal: list[Any] = []
    for _, line in verdict.lines or () if reference.prints != "count" else ():
        text = bare_answer(line, reference)
        try:
            legal.append(solution_in(text, reference))
        except BrokenRule:
            with suppress(BrokenRule):
                illegal.append(puzzle.parse_solution(text))
    legal, illegal = ([each for each in group if each is not None] for group in (legal, illegal))
    missing = []
    if verdict.totals["missing"] and legal and not reference.conventions.up_to_symmetry:
        given = set(map(puzzle.format_solution, legal))
        listed = reference.first(len(given) + _MISSING_SAMPLE).solutions
        missing = [solution_of(puzzle, text) for text in listed if text not in given]
    return Evidence(legal, illegal, missing, verdict.claimed, reference.result.count)

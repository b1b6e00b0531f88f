"""Judging the lines that a solver printed for one puzzle.

The rules alone show that a solution is illegal. Any other fault rests on what the reference has
proved, so a reference that was cut short can leave a doubt, but never a false verdict.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from puzzlelab.core.answers import Line, Uncertain, says_nothing
from puzzlelab.core.symmetry import orbit, symmetries_of
from puzzlelab.errors import BrokenRule, excerpt
from puzzlelab.verbs.verify.printed import (
    Printed,
    bare_answer,
    count_in,
    counts_in_words,
    read_count,
    shows_the_puzzle,
    solution_in,
)
from puzzlelab.verbs.verify.protocol import MOST_EXAMPLES, Mishap, Output, Verdict
from puzzlelab.verbs.verify.reference import MOST_LISTED, Reference

_QUOTE_WIDTH = 700
_MOST_LINES_KEPT = 100_000
_GIVING_UP = re.compile(
    r"\b(?:no|not|none|cannot|unable|fail\w*|error|bad|wrong|false|sorry|conflict\w*|contradict\w*|duplicate\w*"
    r"|in(?:valid|feasible|consistent|soluble)|illegal|impossible|unsol[vu]\w+|unsat\w*|0 sol\w*)\b"
    r"|n't\b|^-1$|なし|ません",
    re.IGNORECASE,
)
"""Too loose to stand for a count of 0, but enough to show that a grid before it was no answer."""


def judge_output(reference: Reference, output: Output) -> Verdict:
    """The verdict on one run of a solver."""
    mishap = mishap_of(output, reference)
    verdict = failed(mishap) if mishap else judge(reference, Printed(output.lines).rest(reference))
    if reference.prints == "count" and not (mishap or verdict.has_answer):
        # Knuth's programs, among others, give their count on standard error.
        lines = enumerate(output.last_words.splitlines(), 1)
        if in_words := [line for line in lines if counts_in_words(line[1])]:
            verdict = judge(reference, in_words)
    verdict.output = output
    return verdict


def mishap_of(output: Output, reference: Reference) -> Mishap | None:
    if output.mishap or reference.conventions.allows_status(output.status):
        return output.mishap
    return Mishap("crash", f"it exited with status {output.status}", str(output.status), output.last_words)


def failed(mishap: Mishap) -> Verdict:
    verdict = Verdict(mishap=mishap)
    verdict.add(mishap.fault, mishap.message)
    return verdict


def judge(reference: Reference, lines: Iterable[Line]) -> Verdict:
    verdict = Verdict(lines=[])
    lines = _kept(lines, verdict)
    if reference.prints == "count":
        _judge_count(reference, lines, verdict)
    else:
        bare = ((number, bare_answer(text, reference)) for number, text in lines)
        _judge_solutions(reference, _without_echo(reference, bare, verdict), verdict)
        if verdict.fault and verdict.other_reading:
            return Verdict(doubt=f"the output is ambiguous: {verdict.other_reading}", has_answer=True)
    return verdict


def _kept(lines: Iterable[Line], verdict: Verdict) -> Iterator[Line]:
    for line in lines:
        if isinstance(line[1], Uncertain):
            verdict.other_reading = verdict.other_reading or f"line {line[0]}: {line[1].why}"
        if verdict.lines is not None and len(verdict.lines) < _MOST_LINES_KEPT:
            verdict.lines.append(line)
        else:
            verdict.lines = None
        yield line


def _judge_count(reference: Reference, lines: Iterable[Line], verdict: Verdict) -> None:
    result = reference.result
    if line := count_in(reference, lines, verdict):
        number, text = line
        verdict.claimed = claimed = read_count(text) or 0
        if claimed < result.found or result.count not in (None, claimed):
            right = f"{'at least ' if result.count is None else ''}{result.found:,}"
            verdict.add(
                "wrong-count",
                f"line {number}: it counts {_quote(text) if claimed else 0}, but the count is {right}",
            )
    elif not verdict.doubt and result.found:
        _add_no_answer(reference, verdict)
    verdict.doubt = verdict.doubt or reference.doubt


def _without_echo(reference: Reference, lines: Iterable[Line], verdict: Verdict) -> Iterator[Line]:
    """A solver may show the puzzle before it answers. If nothing else is said, that was its answer."""
    echo, gives_up = None, False
    for line in lines:
        if not (echo or verdict.has_answer) and shows_the_puzzle(line[1], reference):
            echo = line
        else:
            gives_up = gives_up or bool(echo and not verdict.has_answer and _GIVING_UP.search(line[1]))
            yield line
    if echo and (verdict.has_answer or verdict.denial or gives_up):
        verdict.skipped += 1
    elif echo:
        yield echo


def _judge_solutions(reference: Reference, lines: Iterable[Line], verdict: Verdict) -> None:
    accepted = _read_solutions(reference, lines, verdict)
    if accepted and reference.prints == "one" and not reference.puzzle.goal:
        return
    if verdict.fault and reference.prints == "one":
        return
    result = reference.result
    if result.count is not None and verdict.legal > result.count:
        verdict.doubt = _reference_is_wrong(f"the solver has more legal solutions than {result.count:,}")
    elif not verdict.has_answer and result.found:
        _add_no_answer(reference, verdict)
    elif reference.prints == "all" and verdict.legal < result.found and len(accepted) <= MOST_LISTED:
        _add_missing(reference, accepted, verdict)
    elif not (reference.prints == "one" and accepted and result.best is not None):
        verdict.doubt = verdict.doubt or reference.doubt


def _read_solutions(reference: Reference, lines: Iterable[Line], verdict: Verdict) -> dict[str, int]:
    """The legal solutions that are not known to be suboptimal, each with the line that first gave it.

    Up to symmetry, a line gives all the solutions of its class.
    """
    puzzle = reference.puzzle
    accepted: dict[str, int] = {}
    moves = symmetries_of(puzzle) if reference.conventions.up_to_symmetry else []
    wrong_zero = None
    for number, text in lines:
        try:
            solution = solution_in(text, reference)
        except BrokenRule as cause:
            message = f"line {number}: {_quote(text)}: {cause}"
            if says_nothing(text):
                verdict.denial, wrong_zero = text, message
            else:
                verdict.has_answer = True
                verdict.add("illegal", message)
            continue
        if solution is None:
            if says_nothing(text):
                verdict.denial = text
            else:
                verdict.skip(text)
            continue
        verdict.has_answer = True
        canonical = puzzle.format_solution(solution)
        if canonical in accepted:
            where = f"on line {accepted[canonical]}{', up to symmetry' if moves else ''}"
            verdict.add("repeated", f"line {number}: {_quote(text)} is also {where}")
        elif _may_be_optimal(reference, solution, (number, text), verdict) and len(accepted) <= MOST_LISTED:
            verdict.legal += 1
            images = map(puzzle.format_solution, orbit(solution, moves)) if moves else [canonical]
            accepted.update(dict.fromkeys(images, number))
    if wrong_zero and verdict.has_answer:  # on its own 0 means "none", but among solutions it is a wrong one
        verdict.add("illegal", wrong_zero)
    return accepted


def _may_be_optimal(reference: Reference, solution: Any, line: Line, verdict: Verdict) -> bool:
    goal = reference.puzzle.goal
    if goal is None or (best := reference.result.best) is None:
        return True
    score = reference.puzzle.score(solution)
    if score != best and (score > best) == goal.maximise:
        verdict.doubt = _reference_is_wrong(
            f"the solver beats the optimum of {best:,} with {_quote(line[1])}"
        )
    elif score != best:
        optimum = f"{goal.unit}: {score:,}, where the {'most' if goal.maximise else 'least'} is {best:,}"
        verdict.add("suboptimal", f"line {line[0]}: {_quote(line[1])}: {optimum}")
        return False
    return True


def _add_missing(reference: Reference, accepted: dict[str, int], verdict: Verdict) -> None:
    if verdict.doubt:
        return  # the optimum is in dispute, and with it which solutions count
    left_out = reference.result.found - verdict.legal
    for text in reference.first(len(accepted) + MOST_EXAMPLES).solutions:
        if text not in accepted and verdict.totals["missing"] < left_out:
            verdict.add("missing", _quote(text))
    verdict.totals["missing"] = left_out


def _add_no_answer(reference: Reference, verdict: Verdict) -> None:
    is_count = reference.prints == "count"
    message = f"it gives no {'number' if is_count else 'solution'}, but the puzzle can be solved"
    if verdict.denial:
        message = f"it prints {excerpt(verdict.denial)}, which means no solution, but there is one"
    elif not is_count and verdict.first_skipped and _is_a_count(verdict.first_skipped):
        message += f"; if {excerpt(verdict.first_skipped)} is its whole answer, pass --prints count"
    elif verdict.first_skipped:
        message += f"; lines such as {excerpt(verdict.first_skipped)} were not read as an answer"
        if reference.prints != "one":  # there, the report shows a right answer anyway
            example = reference.result.found if is_count else reference.example
            message += f", which is written like {excerpt(example, 100)}"
    verdict.add("no-answer", message)


def _reference_is_wrong(evidence: str) -> str:
    return f"puzzlelab's own answer is wrong, since {evidence}; `puzzlelab check` on this puzzle shows more"


def _is_a_count(text: str) -> bool:
    return read_count(text) is not None or bool(counts_in_words(text))


def _quote(text: str) -> str:
    return text if len(text) <= _QUOTE_WIDTH else text[: _QUOTE_WIDTH - 3] + "..."

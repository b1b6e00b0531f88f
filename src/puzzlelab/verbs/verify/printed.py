"""Reading the solutions or the count in what a solver prints.

Nothing here chooses between numbers that could each be the count. Such output leaves its case open.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

from puzzlelab.core.answers import Line, says_nothing
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.solutions import require_legal
from puzzlelab.errors import BrokenRule, PuzzleError, excerpt
from puzzlelab.verbs.verify.protocol import TIMING, Verdict
from puzzlelab.verbs.verify.reference import Reference

# Solutions, past colours, labels and each family's own habits

_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_LABEL = re.compile(
    r"(?:(?:the|found) )?(?:(?:solution|answer)(?: ?#?\d+)?(?: is| found)? ?[:=]|(?:solution|answer) is|"
    r"solved in [^:]{1,30}:) *(?=.)",
    re.IGNORECASE,
)
_SMALL_NUMBER = re.compile(r"(?<!\d)\d{1,9}(?!\d)")


class Printed:
    """A solver's lines that are not empty. How many of them make one answer depends on the puzzle."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = ((number, text) for number, line in enumerate(lines, 1) if (text := _tidy(line)))
        self._ahead: deque[Line] = deque()

    def peek(self, reference: Reference) -> Line | None:
        """The next line. A solution that is drawn as a grid comes as one, with the number of its first."""
        return self._next(reference)[0]

    def take(self, reference: Reference) -> Line:
        line, used = self._next(reference)
        assert line
        for _ in range(used):
            self._ahead.popleft()
        return line

    def rest(self, reference: Reference) -> Iterator[Line]:
        while next(self.upcoming(), None):
            yield self.take(reference)

    def upcoming(self) -> Iterator[str]:
        """The lines from here on, without taking them."""
        for index in count():
            if index == len(self._ahead):
                if (line := next(self._lines, None)) is None:
                    return
                self._ahead.append(line)
            yield self._ahead[index][1]

    def _next(self, reference: Reference) -> tuple[Line | None, int]:
        if not next(self.upcoming(), None):
            return None, 0
        grid = reference.answers.gathered(reference.puzzle, self.upcoming())
        # Four counts of four digits also make a grid.
        if grid and (reference.prints != "count" or is_solution_or_puzzle(grid[0], reference)):
            return (self._ahead[0][0], grid[0]), grid[1]
        return self._ahead[0], 1


def bare_answer(text: str, reference: Reference) -> str:
    """The line without what is printed around a solution."""
    if label := _LABEL.match(text):
        text = text[label.end() :]
    return reference.answers.bare(reference.puzzle, text)


def shows_the_puzzle(text: str, reference: Reference) -> bool:
    return reference.answers.is_echo(reference.puzzle, text)


def is_solution_or_puzzle(text: str, reference: Reference) -> bool:
    with suppress(BrokenRule, PuzzleError):
        if solution_in(text, reference) is not None:
            return True
    return shows_the_puzzle(text, reference)


def solution_in(text: str, reference: Reference) -> Any:
    """As `read_solution`, for a solver with the reference's conventions."""
    puzzle, shift = reference.puzzle, reference.conventions.shift
    if shift:
        text = _SMALL_NUMBER.sub(lambda number: str(int(number[0]) + shift), text)
    if not puzzle.reads_own_text() and _SMALL_NUMBER.fullmatch(text):
        with suppress(BrokenRule):  # a row of one number, or else the number itself
            return read_solution(puzzle, f"[{text}]")
    return read_solution(puzzle, text)


def read_solution(puzzle: Puzzle[Any], text: str) -> Any:
    """A legal solution, or None for a line that is no attempt at one. Anything else raises `BrokenRule`."""
    solution = puzzle.parse_solution(text)
    try:
        if solution is not None:
            require_legal(puzzle, solution)
    except (TypeError, IndexError, KeyError, AttributeError, ValueError) as error:
        if isinstance(error, BrokenRule | PuzzleError):
            raise
        # A user's checker is written for solutions of the right shape.
        raise BrokenRule(f"check cannot take it ({type(error).__name__}: {error})") from None
    return solution


def _tidy(line: str) -> str:
    return _TERMINAL_CODE.sub("", line if line.isascii() else line.translate(_FULL_WIDTH)).strip()


# Counts: a bare number, or words such as `46 sol.`

_GROUPING = "[,'’_ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}]"
_DIGITS = rf"[0-9]{{1,3}}(?:{_GROUPING}[0-9]{{3}}){{1,1000}}|[0-9]{{1,4000}}"
_NUMBER = re.compile(rf"[-+]?(?:{_DIGITS})")
_DECIMAL = re.compile(r"[0-9]+\.[0-9]*(?:[eE]\+?[0-9]+)?")
_TIME_UNIT = r" ?(?:[mµun]?s|m?secs?|(?:milli|micro)?seconds?|min(?:ute)?s?)\b"
_NO_SETTING = r"(?<!\b[a-z]=)(?<!\b[a-z] = )"
"""In `n=10 724 solutions`, the 10 belongs to `n`."""
_FIGURE = rf"(?<![\w.,+-])\+?(?P<count>-?(?:{_DIGITS}))(?![\w^]|[.,][0-9]|{_TIME_UNIT})"
_THING = r"(?:solution|soln|sol|tiling|packing|cover|way|answer|arrangement|permutation)"
_KIND = r"(?:(?:total|valid|exact|possible|(?P<distinct>distinct|unique|different|fundamental)) )?"
_IS = r"\"?(?: ?[:=]| is:?)\s*"
_OWN_FIGURE = rf"s(?: found)?{_IS}[0-9]{{1,15}}\b(?!,? [0-9])"
"""In `N = 8 solutions = 92`, the noun belongs to the number after it."""
_PHRASES = [
    re.compile(phrase, re.IGNORECASE)
    for phrase in (
        rf"(?:^\W*(?:the )?{_KIND}(?:count|total)|{_THING}[ _]?count|\"count){_IS}{_FIGURE}",
        rf"^\W*(?P<distinct>distinct|unique){_IS}{_FIGURE}",
        rf"{_KIND}{_THING}s(?: found| (?:for|to) [^:]{{1,30}}(?=:| is))?{_IS}{_FIGURE}",
        rf"^\W*{_KIND}(?:count|total|{_THING}s)\s+{_FIGURE}\W*$",
        rf"(?:{_NO_SETTING}|(?![0-9]+ [0-9])){_FIGURE} {_KIND}{_THING}(?!{_OWN_FIGURE})s?\b",
        rf"{_FIGURE} (?P<distinct>distinct|unique|up to symmetry)\W*$",
        rf"\b(?:found|counted)[\s:=]+{_FIGURE}(?=\s*(?:$|[,;.(])| in\b)",
        r"解の(?:総|個)?数\s*[:=は]\s*(?P<count>[0-9]{1,30})",
        r"(?<![0-9.,])(?P<count>[0-9]{1,30}) ?(?:通り|個の解)",
        r"^[\w.]{16,625}[:,\s]+(?P<count>[0-9]{1,30})(?:,|:[\w.]{16,625})?$",  # after a grid
    )
]
_VAGUE = re.compile(rf"(?:answer|ans|result|found|cnt|nsol)[\s:=]+({_DIGITS})\.?", re.IGNORECASE)
_EFFORT = (
    r"(?:tried|trying|tested|checked|checking|examined|explored|visited|searched|considered|rejected|pruned"
    r"|skipped|printed|shown|showing)"
)
_BOUND = r"(?:(?:more|less|fewer) than|at least|at most|over|about|not)"
_EFFORT_BEFORE = re.compile(rf"\b(?:{_EFFORT}|{_BOUND}|partial|candidate|first|out of):? $", re.IGNORECASE)
_EFFORT_AFTER = re.compile(rf" (?:were )?(?:{_EFFORT}|so far)\b(?![ :=]+[0-9])", re.IGNORECASE)
"""`tried 17 ways` and `17 ways tried` tell of the work done, and `more than 1 solution` is only a bound."""
_NUMERALS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_NUMERAL = re.compile(rf"\b({'|'.join(_NUMERALS)}|zero)(?= {_KIND}solution)", re.IGNORECASE)
_UNIQUE = re.compile(r"\bsolution\b.{0,20} is unique|(?<!\d )\b(?:unique|single) solution\b", re.IGNORECASE)
_INEXACT = re.compile(r"\b(?:not|no unique|non|more than|at least|at most)\b|n't", re.IGNORECASE)
_LONGEST_LINE = 6000
_SHORTEST_GRID = 16
_MOST_SHOWN = 4


class Stated(NamedTuple):
    """A number that is printed as a count may be."""

    figure: str
    wording: str = ""
    """Its line without it; empty for a bare number."""
    is_of_classes: bool = False
    """Whether the words suggest so, as in `2339 distinct solutions`."""
    is_vague: bool = False
    """As in `Result: 3`."""

    @property
    def value(self) -> int:
        return read_count(self.figure) or 0


def read_count(text: str) -> int | None:
    if says_nothing(text):
        return 0
    return int(re.sub(_GROUPING, "", text)) if _NUMBER.fullmatch(text) else None


def is_bare_count(text: str, reference: Reference) -> bool:
    """A solver may print a solution beside its count, and a sudoku's is also a row of digits."""
    is_a_number = read_count(text) is not None
    return is_a_number and not (len(text) >= _SHORTEST_GRID and is_solution_or_puzzle(text, reference))


def counts_in_words(text: str) -> list[Stated]:
    """Each number that the line's words give as a count."""
    text = text[:_LONGEST_LINE]
    if vague := _VAGUE.fullmatch(text):
        return [Stated(vague[1], text[: vague.start(1)], is_vague=True)]
    stated = []
    if not _INEXACT.search(text):
        text = _NUMERAL.sub(lambda word: str(_NUMERALS.index(word[1].lower().replace("zero", "no"))), text)
        stated += [Stated("1", text)] if _UNIQUE.search(text) else []
    read_to = 0
    matches = (match for phrase in _PHRASES for match in phrase.finditer(text))
    for match in sorted(
        matches, key=lambda each: (each.start("count"), not each.groupdict().get("distinct"))
    ):
        start, end = match.span("count")
        is_effort = _EFFORT_BEFORE.search(text, 0, match.start()) or _EFFORT_AFTER.match(text, match.end())
        if not is_effort and match.start() >= read_to:
            read_to = match.end()
            wording = f"{text[:start]}#{text[end:]}"
            stated.append(Stated(match["count"], wording, bool(match.groupdict().get("distinct"))))
    return stated


def count_in(reference: Reference, lines: Iterable[Line], verdict: Verdict) -> Line | None:
    """The count, after the number of its line. If it cannot be told, the verdict gets a doubt."""
    stated: list[tuple[int, Stated]] = []
    unread = None
    for number, text in lines:
        found = [Stated(text)] if is_bare_count(text, reference) else counts_in_words(text)
        stated += [(number, each) for each in found]
        if not found:
            verdict.skip(text)
            unread = unread or (text if _has_a_loose_number(text, reference) else None)
    if not stated:
        if unread and _DECIMAL.fullmatch(unread):
            verdict.doubt = f"{excerpt(unread)} may be rounded, or a time; have it print a whole number"
        elif unread:
            verdict.doubt = _unclear(f"no number in {excerpt(unread)} is marked as the count")
        return None

    # Where words give both the solutions and their classes, the options say which is wanted.
    of_classes = reference.conventions.up_to_symmetry
    if any(each.wording and each.is_of_classes == of_classes for _, each in stated):
        stated = [pair for pair in stated if not pair[1].wording or pair[1].is_of_classes == of_classes]
    verdict.has_answer = True
    number, last = stated[-1]
    values = list(dict.fromkeys(each.value for _, each in stated))
    if len(values) > 1 and not _is_a_tally([each for _, each in stated]):
        shown = [f"{value:,}" for value in values[:_MOST_SHOWN]] + ["..."] * (len(values) > _MOST_SHOWN)
        verdict.other_reading = f"its count could be {' or '.join(shown)}"
        verdict.doubt = _unclear(verdict.other_reading)
    elif last.value != reference.result.count and reference.result.count in _parts(last.figure):
        verdict.doubt = _unclear(f"{excerpt(last.figure)} could be one number or several")
    return None if verdict.doubt else (number, last.figure)


def _is_a_tally(stated: Sequence[Stated]) -> bool:
    """Whether one message is repeated with a rising number, so that the last is the total."""
    wordings, values = {each.wording for each in stated}, [each.value for each in stated]
    return len(wordings) == 1 and "" not in wordings and values == sorted(values)


def _parts(figure: str) -> list[int | None]:
    """`10 724` may be a size and a count, and `92 153` a count and a time."""
    groups = figure.split(" ") if _NUMBER.fullmatch(figure) else []
    cuts = [cut for cut in range(1, len(groups)) if not groups[cut].startswith("0")]
    return [read_count("".join(part)) for cut in cuts for part in (groups[:cut], groups[cut:])]


def _has_a_loose_number(text: str, reference: Reference) -> bool:
    has_number = re.search("[0-9]", TIMING.sub("", text[:_LONGEST_LINE]))
    return bool(has_number) and not is_solution_or_puzzle(text, reference)


def _unclear(why: str) -> str:
    return f"the output is ambiguous: {why}; have it print the count alone, or one line such as `count: 92`"

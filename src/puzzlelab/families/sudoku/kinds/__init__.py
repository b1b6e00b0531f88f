"""The kinds of rule that the key `rules` takes. Each is one subclass of `Rule`, in the file of its group.

A kind says what it means three times, and the three share nothing but its cells and numbers:
`holds` for the checker, `state` for the models, and `propagate` for the searches.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from puzzlelab.errors import PuzzleError, excerpt, unknown
from puzzlelab.families.sudoku.kinds import cells, lines, outside, pairs, sum_lines, whole_grid
from puzzlelab.families.sudoku.kinds.rule import Frame, Rule
from puzzlelab.families.sudoku.notation import as_list, describe, tidy, words_of

__all__ = ["KINDS", "MODELLED", "SEARCHED", "Rule"]

KINDS: dict[str, type[Rule]] = {
    value.kind: value
    for group in (whole_grid, cells, pairs, lines, sum_lines, outside)
    for value in vars(group).values()
    if isinstance(value, type) and issubclass(value, Rule) and "kind" in vars(value)
}
MODELLED = frozenset(name for name, kind in KINDS.items() if kind.state is not Rule.state)
"""The kinds that the built-in models handle."""
SEARCHED = frozenset(name for name, kind in KINDS.items() if kind.propagate is not Rule.propagate)
"""The kinds that the searches for variants handle."""


# Reading the key `rules`. A rule is written as its kind, and then its numbers and cells.

LARGEST_SIZE = 16
NO_BOXES = "no-boxes"
"""Written as a rule, but it takes one away: it is another spelling of `box=1x9`."""

_MOST_RULES = 2000
_PLACE = re.compile("r([0-9]{1,3})c([0-9]{1,3})|r([0-9]{1,3})|c([0-9]{1,3})")
_PLACES = re.compile(f"(?:r[0-9]{{1,3}}c[0-9]{{1,3}})+|{_PLACE.pattern}")


def rule_texts(value: Any) -> list[list[str]]:
    """The words of each rule, from a list of rules or a text with `;` or line breaks between them."""
    texts: list[list[str]] = []
    for item in [value] if isinstance(value, str | Rule) else as_list(value):
        if not isinstance(item, str | Rule):
            raise PuzzleError(f'a rule is a text such as "thermo r1c1 r1c2", not {describe(item)}')
        # Quotes end a rule too, so that a list typed on a command line reads as one.
        texts += filter(None, map(words_of, re.split("[;\n\"']", tidy(str(item)).lower())))
        if len(texts) > _MOST_RULES:
            raise PuzzleError(f"over the limit of {_MOST_RULES:,} rules")
    return texts


def read_rules(texts: Sequence[list[str]], frame: Frame) -> tuple[Rule, ...]:
    """The rules in the order given, each once."""
    rules = []
    for words in texts:
        if words == [NO_BOXES]:
            continue
        if words[0] not in KINDS and words[0] != NO_BOXES:
            raise unknown("kind of rule", words[0], [*KINDS, NO_BOXES])
        try:
            rules.append(_rule(words, frame))
        except PuzzleError as cause:
            raise PuzzleError(f"{excerpt(' '.join(words))}: {cause}") from None
    return tuple(rule.among(rules) for rule in dict.fromkeys(rules))


def _rule(words: list[str], frame: Frame) -> Rule:
    if words[0] == NO_BOXES:
        raise PuzzleError("it takes no cells or numbers")
    if frame.size > LARGEST_SIZE:
        raise PuzzleError(f"rules are for grids up to {LARGEST_SIZE}x{LARGEST_SIZE}")
    cells: list[int] = []
    numbers = []
    for word in words[1:]:
        if re.fullmatch("[0-9]{1,9}", word):
            numbers.append(int(word))
        elif _PLACES.fullmatch(word):
            for place in _PLACE.finditer(word):
                cells += _cells(place, frame.size)
        else:
            advice = "; put ; between rules" if word in KINDS else ""
            raise PuzzleError(f"{excerpt(word)} is not a number or a cell such as r1c2{advice}")
    return KINDS[words[0]](frame, tuple(cells), tuple(numbers)).completed()


def _cells(place: re.Match[str], size: int) -> list[int]:
    """One cell, such as r1c2, or all of a row or a column, such as r1 or c2."""
    row, column = place[1] or place[3], place[2] or place[4]
    if not all(1 <= int(number) <= size for number in (row, column) if number):
        raise PuzzleError(f"{place[0]} is outside the {size}x{size} grid")
    rows, columns = ([int(number) - 1] if number else range(size) for number in (row, column))
    return [y * size + x for y in rows for x in columns]

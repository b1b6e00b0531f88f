"""Knuth's DLX text: a line of items, then a line for each option."""

import re
from collections.abc import Iterable, Iterator

from puzzlelab.errors import PuzzleError
from puzzlelab.families.cover.rules import Cover
from puzzlelab.families.cover.statement import MOST_OPTIONS, Item, divide, parse_items, parse_options
from puzzlelab.io.source import Source

MOST_CHARACTERS = 100_000_000

_MOST_LINES = MOST_OPTIONS + 100_000
_COMMENT_MARKS = ("|", "//")
_SAMPLE_LINES = 200
_BORDER = re.compile("[-=_~*+]{3}|[\u2500-\u257f]")


def read_dlx(source: Source) -> Cover:
    numbers, lines = [], []
    for number, line in _without_comments(_within_limits(source)):
        numbers.append(number)
        lines.append(line)
    if not lines:
        raise PuzzleError(f"{source.name}: it holds no line of items")
    items = parse_items(*divide(lines[0].split()), f"{source.name}:{numbers[0]}")
    return Cover(
        parse_options(items, lines[1:], lambda index: f"{source.name}:{numbers[index + 1]}", is_dlx=True)
    )


def write_dlx(puzzle: Cover) -> str:
    header = [*puzzle.items, "|", *puzzle.secondary] if puzzle.secondary else puzzle.items
    return "\n".join([" ".join(header), *puzzle.options, ""])


def looks_like_dlx(head: str, *, whole: bool) -> bool:
    """Whether the first line declares names that most later lines choose from, unlike the rows of a grid."""
    every = head.split("\n", 50 * _SAMPLE_LINES)[: 50 * _SAMPLE_LINES]
    lines = [line for _, line in _without_comments(every)][:_SAMPLE_LINES]
    if not lines or lines[0].startswith("# "):  # a comment of another format
        return False
    header, rows = lines[0].split(), lines[1:] if whole else lines[1:-1]
    if not rows:  # only a line of items that fills the sample can tell on its own
        return not whole and len(set(header)) >= len(header) - 1 > len(head) // 16
    try:
        items = parse_items(*divide(header), "")
    except PuzzleError:
        return False
    if _could_be_grid_with_blanks(items, lines):
        return False
    # The rows of a drawn grid start with a bar, so they pass for comments between its borders.
    if any(_BORDER.search(item.name) for item in items):
        return False
    names = {item.name for item in items}
    chosen = [[word.partition(":")[0] for word in row.split()] for row in rows]
    options = [row for row in chosen if len(names.intersection(row)) == len(row)]
    # The rows of a full grid also repeat the first row's symbols, but each has all of them.
    telling = "|" in lines[0] or any(len(option) < len(names) for option in options)
    return telling and 3 * len(options) >= 2 * len(rows)


def _could_be_grid_with_blanks(items: tuple[Item, ...], lines: list[str]) -> bool:
    """Whether the names are a grid's symbols, spaced out as if white space stood for empty cells."""
    symbols = all(item.primary and len(item.name) <= 1 + item.name.isdigit() for item in items)
    numeric = any(item.name.isdigit() for item in items)
    spaced = any(gap in line for line in lines[1:] for gap in ("\t", "  ", "\u3000"))
    return symbols and numeric and spaced and 4 <= len(items) <= 25


def _within_limits(source: Source) -> Iterator[str]:
    characters = lines = 0
    for chunk in source.chunks():
        text = chunk.decode()
        characters += len(text)
        lines += text.count("\n")
        if characters > MOST_CHARACTERS or lines > _MOST_LINES:
            raise PuzzleError(
                f"{source.name}: over the limit for DLX text, which is {MOST_OPTIONS:,} options"
                f" and {MOST_CHARACTERS:,} characters"
            )
        yield from text.split("\n")[:-1]


def _without_comments(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith(_COMMENT_MARKS):
            yield number, line

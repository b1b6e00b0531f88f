"""The parsed puzzle, which is all that the rules, models and searches share."""

import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from puzzlelab.errors import PuzzleError, excerpt, unknown
from puzzlelab.kernels.cover import bitsets_are_cheaper

MOST_ITEMS = 500_000
MOST_OPTIONS = 2_000_000

_BOUNDS = re.compile(r"(?:([0-9]{1,9}):)?([0-9]{1,9})")
_MOST_NAMES_COMPARED = 5000


class Item(NamedTuple):
    """A primary item is in `least` to `most` of the chosen options. A secondary one has 0 and 1."""

    name: str
    least: int
    most: int
    primary: bool

    def __str__(self) -> str:
        if not self.primary or self.least == self.most == 1:
            return self.name
        return (
            f"{self.most}|{self.name}" if self.least == self.most else f"{self.least}:{self.most}|{self.name}"
        )


class Use(NamedTuple):
    """An item in an option. Options may share a secondary item only if all give it the same colour."""

    item: int
    """Its position among the items."""
    colour: str | None


Option = tuple[Use, ...]


@dataclass(frozen=True)
class Statement:
    items: tuple[Item, ...]
    """The primary items come first."""
    options: tuple[Option, ...]
    texts: tuple[str, ...]
    """Each option as it is written."""


def divide(words: list[str]) -> tuple[list[str], list[str]]:
    """The primary items, and the secondary ones after a `|`."""
    bar = words.index("|") if "|" in words else len(words)
    return words[:bar], words[bar + 1 :]


def parse_items(primary: Sequence[str], secondary: Sequence[str], place: str) -> tuple[Item, ...]:
    if len(primary) + len(secondary) > MOST_ITEMS:
        raise PuzzleError(f"{place}: there are over {MOST_ITEMS:,} items")
    if not primary:
        raise PuzzleError(f"{place}: there is no primary item")
    try:
        items = (*map(_primary_item, primary), *map(_secondary_item, secondary))
    except PuzzleError as error:
        raise PuzzleError(f"{place}: {error}") from None
    if len({item.name for item in items}) < len(items):
        raise PuzzleError(f"{place}: the item {excerpt(_repeated([it.name for it in items]))} is named twice")
    return items


def parse_options(
    items: tuple[Item, ...], lines: Sequence[str], place: Callable[[int], str], *, is_dlx: bool = False
) -> Statement:
    """`place` says where the line with a given index came from, for messages."""
    if len(lines) > MOST_OPTIONS:
        raise PuzzleError(f"{place(MOST_OPTIONS)}: there are over {MOST_OPTIONS:,} options")
    use_of, item_of = _Uses(items).__getitem__, itemgetter(0)
    options, texts = [], []
    for index, line in enumerate(lines):
        words = line.split()
        try:
            option = tuple(map(use_of, words))
            used = set(map(item_of, option))
            if len(used) < len(option):
                raise PuzzleError(f"the item {excerpt(_repeated(words))} is in this option twice")
            if not (used and items[min(used)].primary):
                if is_dlx:  # Knuth's format defines such a line to be no option
                    warnings.warn(
                        f"{place(index)}: this line has no primary item, so it is no option", stacklevel=2
                    )
                    continue
                raise PuzzleError(
                    "this option has no primary item; delete it, or let it be chosen by giving it"
                    " a primary item with the bounds 0:1"
                )
        except PuzzleError as error:
            raise PuzzleError(f"{place(index)}: {error}") from None
        options.append(option)
        texts.append(" ".join(words))
    return Statement(items, tuple(options), tuple(texts))


class _Uses(dict[str, Use]):
    """From a word of an option to its meaning. Each different word is parsed once."""

    def __init__(self, items: tuple[Item, ...]) -> None:
        super().__init__((item.name, Use(index, None)) for index, item in enumerate(items))
        self._items = items

    def __missing__(self, word: str) -> Use:
        name, _, colour = word.partition(":")
        if "|" in word:
            raise PuzzleError(f"{excerpt(word)}: a '|' belongs among the items, or starts a comment line")
        if name not in self:
            raise unknown("item", name, (item.name for item in self._items[:_MOST_NAMES_COMPARED]))
        item = self[name].item
        if self._items[item].primary:
            raise PuzzleError(f"{excerpt(word)}: only a secondary item can have a colour")
        if not colour or not colour.isprintable():
            raise PuzzleError(f"{excerpt(word)}: a colour must follow the ':'")
        use = self[word] = Use(item, colour)
        return use


def _primary_item(word: str) -> Item:
    bounds, bar, name = word.rpartition("|")
    if not bar:
        return Item(_valid_name(name), 1, 1, primary=True)
    if not name or not (numbers := _BOUNDS.fullmatch(bounds)):
        raise PuzzleError(
            f"{excerpt(word)}: bounds are written 2|name or 1:3|name, with up to 9 digits,"
            " and the '|' before the secondary items stands alone"
        )
    least, most = int(numbers[1] or numbers[2]), int(numbers[2])
    if least > most:
        raise PuzzleError(f"{excerpt(word)}: the lower bound is above the upper one")
    return Item(_valid_name(name), least, most, primary=True)


def _secondary_item(word: str) -> Item:
    if word == "|":
        raise PuzzleError("only one '|' may divide the items")
    if "|" in word:
        raise PuzzleError(f"{excerpt(word)}: only a primary item can have bounds")
    return Item(_valid_name(word), 0, 1, primary=False)


def _valid_name(name: str) -> str:
    if name.startswith("//"):
        raise PuzzleError("a '//' comment needs a line of its own")
    if not name or ":" in name or " " in name or not name.isprintable():
        raise PuzzleError(f"{excerpt(name)}: an item's name is one word of printable text, with no ':'")
    return name


def _repeated(words: Sequence[str]) -> str:
    names = sorted(word.partition(":")[0] for word in words)
    return next(name for index, name in enumerate(names) if name == names[index + 1])


def suits_bitsets(statement: Statement) -> bool:
    items, options = statement.items, statement.options
    columns = len(items) + sum(use.colour is not None for use in set(chain.from_iterable(options)))
    primary = sum(item.primary for item in items)
    deepest = min(sum(item.most for item in items if item.primary), len(options))
    return bitsets_are_cheaper(len(options), sum(map(len, options)), len(items), primary, columns, deepest)

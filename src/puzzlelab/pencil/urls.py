"""puzz.link's URLs. A genre lists the parts of its own in a `Link`, which both reads and writes them.

The formats are those of pzprjs, by Daisuke Kobayashi and Robert Vollmert.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from string import ascii_lowercase, digits
from typing import Any

from puzzlelab.core.grid import Edge, Grid
from puzzlelab.errors import PuzzleError, Unsupported, excerpt
from puzzlelab.pencil.text import BLANK, board_of, edges_text, in_rows, labelled

BASE_36 = digits + ascii_lowercase

Keys = dict[str, Any]


class Reader:
    """What is left of a URL's body."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    @property
    def rest(self) -> str:
        return self.text[self.at :]

    def take(self, pattern: str) -> str:
        if not (match := re.compile(pattern).match(self.text, self.at)):
            if not self.rest:
                raise PuzzleError("the URL ends before the board is full; it may have been cut short")
            raise PuzzleError(f"the URL cannot be read from {excerpt(self.rest, 20)} on")
        self.at = match.end()
        return match[0]


# Codes, which spell a list of tokens.


class Code(ABC):
    def read(self, reader: Reader, count: int) -> list[str]:
        tokens: list[str] = []
        while len(tokens) < count:
            tokens += self.read_some(reader)
        if set(tokens[count:]) - {BLANK}:
            raise PuzzleError("the URL has more cells than its size allows")
        return tokens[:count]

    @abstractmethod
    def read_some(self, reader: Reader) -> list[str]: ...

    @abstractmethod
    def write(self, tokens: Sequence[str]) -> str: ...


@dataclass(frozen=True)
class Spaced(Code):
    """Each token has a spelling that matches `pattern`. Letters from `gap` on are 1, 2, ... blanks."""

    pattern: str
    token: Callable[[str], str]
    spelling: Callable[[str], str]
    gap: str = "g"

    def read_some(self, reader: Reader) -> list[str]:
        code = reader.take(f"[{self.gap}-z]|{self.pattern}")
        if len(code) == 1 and self.gap <= code <= "z":
            return [BLANK] * (ord(code) - ord(self.gap) + 1)
        return [self.token(code)]

    def write(self, tokens: Sequence[str]) -> str:
        text, letters = "", ascii_lowercase[ascii_lowercase.index(self.gap) :]
        for token, run in groupby(tokens):
            length = len(list(run))
            if token == BLANK:
                whole, rest = divmod(length, len(letters))
                text += "z" * whole + letters[rest - 1] * bool(rest)
            else:
                text += self.spelled(token) * length
        return text

    def spelled(self, token: str) -> str:
        if not re.fullmatch(self.pattern, code := self.spelling(token)):
            raise Unsupported(f"a puzz.link URL has no way to write the clue {token}")
        return code


@dataclass(frozen=True)
class Packed(Code):
    """Each character holds `width` cells, as the digits of a number. Digit 0 is a blank."""

    marks: str
    width: int

    def read_some(self, reader: Reader) -> list[str]:
        marks = BLANK + self.marks
        number = int(reader.take(f"[{BASE_36[: len(marks) ** self.width]}]"), 36)
        return [marks[number // len(marks) ** place % len(marks)] for place in reversed(range(self.width))]

    def write(self, tokens: Sequence[str]) -> str:
        marks = BLANK + self.marks
        text = "".join(str(marks.index(token)) for token in tokens)
        groups = (text[at : at + self.width].ljust(self.width, "0") for at in range(0, len(text), self.width))
        return "".join(BASE_36[int(group, len(marks))] for group in groups)


@dataclass(frozen=True)
class UpToFour(Code):
    """Numbers from 0 to 4, each with up to two blanks after it in the same character."""

    unknown: str = "?"
    """The token of a clue with no number."""

    def read_some(self, reader: Reader) -> list[str]:
        if (code := reader.take("[0-9a-eg-z.]")) == ".":
            return [self.unknown]
        blanks, number = divmod(int(code, 36), 5)
        return [str(number), *[BLANK] * blanks] if code < "g" else [BLANK] * (int(code, 36) - 15)

    def write(self, tokens: Sequence[str]) -> str:
        def spelled(match: re.Match[str]) -> str:
            if match[1]:
                return BASE_36[int(match[1]) + 5 * len(match[2])]
            return "." if match[0] == self.unknown else BASE_36[15 + len(match[0])]

        # Past the last cell, all counts as blank.
        padding = 2 if re.search(r"[0-4]\.?$", text := "".join(tokens)) else 0
        return re.sub(
            r"([0-4])(\.{0,2})|\.{1,20}|.", spelled, text + BLANK * (padding - text.endswith(BLANK))
        )


def _number(code: str) -> str:
    return "?" if code == "." else str(int(code.lstrip("-+="), 16) + 4096 * (code[0] == "="))


def _hexadecimal(token: str) -> str:
    if token == "?":
        return "."
    number = int(token)
    return f"={number - 4096:03x}" if number >= 4096 else f"{'-+'[number > 255] * (number > 15)}{number:x}"


NUMBERS = Spaced("[0-9a-f.]|-[0-9a-f]{2}|[+=][0-9a-f]{3}", _number, _hexadecimal)
CIRCLES = Packed("wb", 3)
BLOCKS = Packed("#", 5)


# Parts, which tie a stretch of the URL to the puzzle's keys.


class Part(ABC):
    @abstractmethod
    def read(self, reader: Reader, board: Grid, keys: Keys) -> None:
        """Add to the keys."""

    @abstractmethod
    def write(self, puzzle: Any) -> str: ...


@dataclass(frozen=True)
class Cells(Part):
    """What is written in each cell."""

    code: Code = NUMBERS
    optional: bool = False
    """Whether the URL leaves it out when all are blank."""

    def read(self, reader: Reader, board: Grid, keys: Keys) -> None:
        is_absent = not reader.rest and (self.optional or not reader.text)
        tokens = [] if is_absent else self.code.read(reader, len(board.cells))
        keys["grid"] = in_rows(board, dict(zip(board.cells, tokens, strict=False)))

    def write(self, puzzle: Any) -> str:
        tokens = [puzzle.clues.get(cell, BLANK) for cell in puzzle.board.cells]
        return "" if self.optional and not puzzle.clues else self.code.write(tokens)


class Borders(Part):
    """The walls between regions. Any inside a region go to the key `borders`, if the genre has it."""

    def read(self, reader: Reader, board: Grid, keys: Keys) -> None:
        walls = {
            edge
            for edges in self._edges(board)
            for edge, token in zip(edges, BLOCKS.read(reader, len(edges)), strict=True)
            if token != BLANK
        }
        keys["regions"] = labels = labelled(board, board.groups(board.cells, walls))
        if inner := sorted((a, b) for a, b in walls if labels[a[0]][a[1]] == labels[b[0]][b[1]]):
            keys["borders"] = edges_text(inner)

    def write(self, puzzle: Any) -> str:
        return "".join(
            BLOCKS.write(["#" if edge in puzzle.walls else BLANK for edge in edges])
            for edges in self._edges(puzzle.board)
        )

    def _edges(self, board: Grid) -> list[list[Edge]]:
        return [[(a, b) for a, b in board.edges if a[axis] == b[axis]] for axis in (0, 1)]


class RoomNumbers(Part):
    """A number for each region, which is written in its first cell."""

    def read(self, reader: Reader, board: Grid, keys: Keys) -> None:
        firsts = [room[0] for room in board.regions(keys["regions"])]
        tokens = NUMBERS.read(reader, len(firsts)) if reader.rest else []
        keys["grid"] = in_rows(board, dict(zip(firsts, tokens, strict=False)))

    def write(self, puzzle: Any) -> str:
        return NUMBERS.write([puzzle.clue_in(room) or BLANK for room in puzzle.rooms])


class Outside(Part):
    """Numbers beside the board, on these sides."""

    def __init__(self, *sides: str) -> None:
        self.sides = sides

    def read(self, reader: Reader, board: Grid, keys: Keys) -> None:
        lengths = [board.width if side in ("top", "bottom") else board.height for side in self.sides]
        tokens = NUMBERS.read(reader, sum(lengths))
        for side, length in zip(self.sides, lengths, strict=True):
            keys[side], tokens = tokens[:length], tokens[length:]

    def write(self, puzzle: Any) -> str:
        return NUMBERS.write([token for side in self.sides for token in puzzle.side(side)])


@dataclass(frozen=True)
class Count(Part):
    """A number of the whole puzzle's."""

    key: str

    def read(self, reader: Reader, board: Grid, keys: Keys) -> None:
        keys[self.key] = int(reader.take("[0-9]{1,3}/")[:-1])

    def write(self, puzzle: Any) -> str:
        return f"{getattr(puzzle, self.key)}/"


@dataclass(frozen=True)
class Refused(Part):
    """A last part for a variant that is not known here. It must be empty."""

    variant: str

    def read(self, reader: Reader, board: Grid, keys: Keys) -> None:
        reader.take("0*")
        if reader.rest:
            raise PuzzleError(
                f"the URL goes on with {excerpt(reader.rest, 20)}: {self.variant} are not known"
            )

    def write(self, puzzle: Any) -> str:
        return ""


class Link:
    """A genre's URL: its name at puzz.link, and the parts that follow the size.

    `variants` says what rule each flag before the size stands for, with "" for a matter of looks.
    """

    def __init__(self, name: str, *parts: Part, variants: Mapping[str, str] | None = None) -> None:
        self.name, self.parts, self.variants = name, parts, variants or {}

    def read(self, text: str) -> Keys:
        """The keys, from what follows the genre's name."""
        match = re.fullmatch(
            r"(v:[^/]*/)?([a-zA-Z]*/)?([0-9]{1,9})/([0-9]{1,9})(?:/(.*?))?/?", text, re.DOTALL
        )
        if not match:
            raise PuzzleError(f"the URL should go on with a width and a height, not {excerpt(text, 30)}")
        if match[1]:
            raise PuzzleError(
                f"the URL is marked {excerpt(match[1][:-1])}: it has variant rules, and does not state them"
            )
        for flag in (match[2] or "")[:-1]:
            if rule := self.variants.get(flag, "a variant"):
                raise PuzzleError(
                    f"the URL has the flag {flag}, for {rule}, and only the usual rules are known"
                )
        board, reader, keys = board_of(int(match[4]), int(match[3])), Reader(match[5] or ""), Keys()
        for part in self.parts:
            part.read(reader, board, keys)
        if reader.rest:
            raise PuzzleError(f"the board is full, but the URL goes on with {excerpt(reader.rest, 20)}")
        return keys

    def write(self, puzzle: Any, board: Grid) -> str:
        body = "".join(part.write(puzzle) for part in self.parts)
        return f"https://puzz.link/p?{self.name}/{board.width}/{board.height}/{body}"

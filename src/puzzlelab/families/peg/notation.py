"""Holes and games as text: `d4`, and a bracket for each move, as in `(11,4)(0,3,12)`."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_lowercase
from typing import Any

from puzzlelab.errors import BrokenRule, PuzzleError, excerpt
from puzzlelab.families.peg.boards import Point

NAME = re.compile(r"(?<![A-Za-z0-9])[A-Za-z][0-9]{1,3}(?![A-Za-z0-9])")


def names_of(points: Sequence[Point], steps: Sequence[Point]) -> tuple[str, ...]:
    """There are none unless the holes lie in rows and columns, of which there are at most 26."""
    is_square = (1, 1) not in steps or (1, -1) in steps
    if not points or not is_square or max(column for _, column in points) >= len(ascii_lowercase):
        return ()
    return tuple(f"{ascii_lowercase[column]}{row + 1}" for row, column in points)


def has_names(value: Any) -> bool:
    items = value if isinstance(value, list | tuple | set | frozenset) else [value]
    return any(isinstance(item, str) and NAME.search(item) for item in items)


def numbered(value: Any, names: Sequence[str]) -> Any:
    """A key's value, or a line of text, with each hole's number in place of its name."""

    def number(name: re.Match[str]) -> str:
        if not names:
            raise PuzzleError(f"{name[0]}: only holes on a square lattice have such names; use their numbers")
        if name[0].lower() not in names:
            raise PuzzleError(f"there is no hole {name[0]} on this board")
        return str(names.index(name[0].lower()))

    if isinstance(value, str):
        return NAME.sub(number, value)
    return [numbered(item, names) for item in value] if has_names(value) else value


Jump = tuple[int, int]
"""The hole that a peg leaves, and the hole that it lands in."""

Game = tuple[Jump, ...]

_MOVE = r"\(\d{1,9}(?:,\d{1,9})+\)"
_NAMED_MOVE = r"[A-Za-z][0-9]{1,3}(?:\s*(?:-+>?|–|→)\s*[A-Za-z][0-9]{1,3})+"
_BRACKETS = str.maketrans("[]", "()")


def moves_of(game: Game) -> list[list[int]]:
    """The holes that each move visits. Consecutive jumps by one peg are one move."""
    moves: list[list[int]] = []
    for source, target in game:
        if moves and moves[-1][-1] == source:
            moves[-1].append(target)
        else:
            moves.append([source, target])
    return moves


def format_game(game: Game) -> str:
    return "".join(f"({','.join(map(str, move))})" for move in moves_of(game)) or "()"


def in_brackets(line: str, hole_names: Sequence[str]) -> str:
    """`d2-d4, f3-d3-b3` becomes `(4,16)(11,9,7)`. Other text stays."""
    moves = line.rpartition(":")[2]
    if not hole_names or not re.fullmatch(rf"[\s,;.()\[\]]*+(?:{_NAMED_MOVE}[\s,;.()\[\]]*+)++", moves):
        return line
    try:
        numbers = [re.findall(r"\d+", numbered(move, hole_names)) for move in re.findall(_NAMED_MOVE, moves)]
    except PuzzleError as error:
        raise BrokenRule(str(error)) from None
    return "".join(f"({','.join(move)})" for move in numbers)


def parse_game(line: str) -> Game | None:
    """A move may be split over several brackets, and a label such as `Solution 3:` may come first."""
    text = "".join(unicodedata.normalize("NFKC", line).split()).translate(_BRACKETS).replace("),(", ")(")
    if text == "()":
        return ()
    if text.startswith("((") and text.endswith("))"):  # a printed list of pairs
        text = text[1:-1]
    label, bracket, rest = text.partition("(")
    text = bracket + rest
    if not re.match(rf"{_MOVE}\(" if label else r"\(\d+(?:[-,)]|$)", text):
        return None
    moves = re.match(rf"(?:{_MOVE})*+", text)
    assert moves
    if moves.end() < len(text):
        raise BrokenRule(f"{excerpt(text[moves.end() :], 30)} is not a move such as (11,4) or (0,3,12)")
    return tuple(jump for move in text[1:-1].split(")(") for jump in pairwise(map(int, move.split(","))))

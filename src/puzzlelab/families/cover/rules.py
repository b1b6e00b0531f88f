"""The keys, a solution's text, and the checker."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from pydantic import Field

from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import BrokenRule, PuzzleError, excerpt, unknown
from puzzlelab.families.cover.matrix import Matrix, matrix_of
from puzzlelab.families.cover.statement import Statement, Use, divide, parse_items, parse_options

Chosen = tuple[int, ...]
"""The positions of the chosen options, from 0, in rising order. In text they are numbered from 1."""


class Cover(Puzzle[Chosen]):
    """Choose options so that each primary item is in one of them, or in as many as its bounds allow.

    A secondary item is in at most one chosen option, or has the same colour in all that hold it.
    """

    family = "cover"
    family_module = "puzzlelab.families.cover.family"
    plain_keys = frozenset({"items", "secondary", "options"})

    items: tuple[str, ...] = Field(
        (), description="The primary items, with any bounds: `A B 2:3|C`. By default, all but the secondary."
    )
    secondary: tuple[str, ...] = Field((), description="The items that may stay uncovered: `X Y`.")
    options: tuple[str, ...] = Field(
        description="The sets to choose from, with any colours: a list, or `A B X:red; C Y`."
    )
    matrix: Any = Field(
        None,
        exclude=True,  # another way to write the options, which alone are kept
        repr=False,
        description="In place of options: rows of 0 and 1, one an option, such as `100/011/110`.",
    )

    def __init__(self, main_key: Any = None, /, **keys: Any) -> None:
        if main_key is not None and not isinstance(main_key, Statement):
            keys = {"items": main_key, **keys}
        for key in keys:
            if key not in Cover.model_fields:
                raise unknown("cover key", key, Cover.model_fields)
        statement = main_key if isinstance(main_key, Statement) else _parse_keys(keys)
        super().__init__(
            items=[str(item) for item in statement.items if item.primary],
            secondary=[item.name for item in statement.items if not item.primary],
            options=statement.texts,
        )
        self.__dict__["_statement"] = statement

    @cached_property
    def _statement(self) -> Statement:
        return _parse_keys(self.to_keys())

    def check(self, solution: Chosen) -> None:
        items, options = self._statement.items, self._statement.options
        for option in solution:
            if not 0 <= option < len(options):
                raise BrokenRule(f"there is no option {option + 1}: they are numbered 1 to {len(options)}")
        if len(set(solution)) < len(solution):
            raise BrokenRule(f"option {Counter(solution).most_common(1)[0][0] + 1} is chosen twice")

        # All the options that give an item one colour count as one use of it.
        uses = [use for option in solution for use in options[option]]
        times = dict.fromkeys(range(len(self.items)), 0)
        for item, _ in [use for use in uses if not use.colour] + list({use for use in uses if use.colour}):
            times[item] = times.get(item, 0) + 1
        for item, used in times.items():
            if not items[item].least <= used <= items[item].most:
                raise BrokenRule(self._misuse(item, solution))

    def _misuse(self, index: int, solution: Chosen) -> str:
        item, options = self._statement.items[index], self._statement.options
        holders = [str(option + 1) for option in solution if index in dict(options[option])]
        where = "no chosen option"
        if holders:
            where = f"option{'s' * (len(holders) > 1)} {', '.join(holders[:20])}{'...' * (len(holders) > 20)}"
        if not item.primary:
            return f"the item {item.name} is in {where}, which do not give it one colour"
        wanted = item.least if item.least == item.most else f"{item.least} to {item.most}"
        return f"the item {item.name} is in {where}, but must be in {wanted}"

    def format_solution(self, solution: Chosen) -> str:
        return ",".join(str(option + 1) for option in solution) or "{}"

    def parse_solution(self, text: str) -> Chosen | None:
        if "".join(text.split()) in ("{}", "[]", "()"):
            return ()
        if not re.fullmatch(r"[\d\s,()\[\]{}]+", text) or not (numbers := re.findall(r"\d+", text)):
            return None
        if max(map(len, numbers)) > 18:
            raise BrokenRule("an option's number is far too long")
        return tuple(sorted(int(number) - 1 for number in numbers))

    def obstacle(self) -> str | None:
        supply = Counter(chain.from_iterable(self._statement.options))
        for index, item in enumerate(self._statement.items):
            if (options := supply[Use(index, None)]) < item.least:
                if not options:
                    return f"the item {item.name} is in no option"
                return f"the item {item.name} needs {item.least} options, but is in only {options}"
        return None


def statement_of(puzzle: Cover) -> Statement:
    """The parsed puzzle, which is no part of the public class."""
    return puzzle._statement


# The keys as people write them, on a command line, in TOML or JSON, or in Python.


def _parse_keys(keys: Mapping[str, Any]) -> Statement:
    if keys.get("matrix") is not None:
        if "options" in keys:
            raise PuzzleError("give the key 'options' or the key 'matrix', not both")
        return _from_matrix(matrix_of(keys["matrix"]), keys)
    if "options" not in keys:
        raise PuzzleError("the key 'options' is missing; or give 'matrix', or name a file")
    lines = _option_lines(keys["options"])
    if "items" not in keys and _are_rows_of_a_matrix(lines):
        raise PuzzleError(
            "options: for rows of 0 and 1, use the key matrix; if these are names, list them in the key items"
        )
    primary, secondary = divide(_words("items", keys.get("items", ())))
    secondary += _words("secondary", keys.get("secondary", ()))
    if "items" not in keys:
        named, optional = (word.partition(":")[0] for line in lines for word in line.split()), set(secondary)
        primary = [name for name in dict.fromkeys(named) if name not in optional]
    return parse_options(
        parse_items(primary, secondary, "items"), lines, lambda index: f"options #{index + 1}"
    )


def _from_matrix(matrix: Matrix, keys: Mapping[str, Any]) -> Statement:
    """`items` names the columns in order. Without it, `secondary` picks some of them by name or number."""
    primary, secondary = divide(_words("items", keys.get("items", matrix.names)))
    picked = _words("secondary", keys.get("secondary", ()))
    if "items" in keys and len(primary + secondary + picked) == len(matrix.names):
        secondary, picked = secondary + picked, []
    names = [word.rpartition("|")[2] for word in primary + secondary]
    if len(names) != len(matrix.names):
        raise PuzzleError(f"items: there are {len(names)}, but the matrix has {len(matrix.names)} columns")
    if strangers := [name for name in picked if name not in names]:
        raise unknown("column", strangers[0], names)
    items = parse_items([word for word in primary if word not in picked], secondary + picked, "items")
    lines = [" ".join([names[column] for column in row]) for row in matrix.rows]
    return parse_options(items, lines, matrix.places.__getitem__)


def _are_rows_of_a_matrix(lines: Sequence[str]) -> bool:
    are_bits = all(re.fullmatch(r"\s*[01]+\s*", line) for line in lines)
    return are_bits and len(lines) > 1 and len({len(line.strip()) for line in lines} - {1}) == 1


def _option_lines(value: Any) -> list[str]:
    if isinstance(value, str):
        if "\n" not in value and "," in value:
            raise PuzzleError(
                "options: on one line, put ';' between options and spaces between names, not ','"
            )
        return [line for line in value.split("\n" if "\n" in value else ";") if line.strip()]
    return [
        option if isinstance(option, str) else " ".join(_words(f"options #{number}", option))
        for number, option in enumerate(_in_order("options", value), 1)
    ]


def _words(key: str, value: Any) -> list[str]:
    if isinstance(value, str):
        return value.replace(",", " ").split() if len(value.split()) == 1 else value.split()
    words = _in_order(key, value)
    for word in words:
        if isinstance(word, int) and abs(word) > 2**64:
            raise PuzzleError(f"{key}: a number is too long for a name")
        if isinstance(word, bool) or not (isinstance(word, str) or hasattr(word, "__index__")):
            raise PuzzleError(f"{key}: a name is text or a whole number, not {type(word).__name__}")
        if len(str(word).split()) != 1:
            raise PuzzleError(f"{key}: a name in a list is one word, not {excerpt(word)}")
    return [str(word).strip() for word in words]


def _in_order(key: str, value: Any) -> Sequence[Any]:
    if isinstance(value, Mapping | bytes) or not isinstance(value, Iterable):
        raise PuzzleError(f"{key}: it should be text or a list, not {type(value).__name__}")
    return sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)

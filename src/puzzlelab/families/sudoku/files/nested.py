"""JSON, pasted arrays and XML: each innermost list is a row, and any text may be a puzzle."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn
from xml.parsers import expat

from puzzlelab.core.entries import Unread
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.families.sudoku.files.cells import (
    DIGITS,
    SHORTEST_ROW,
    WIDEST_ROW,
    Found,
    Item,
    Row,
    Title,
    are_mostly_cells,
    bad,
    boundary,
    cell_of,
    plain,
)
from puzzlelab.families.sudoku.files.lines import items_of_text
from puzzlelab.families.sudoku.files.variants import named_in
from puzzlelab.families.sudoku.notation import BLANK_MARKS, MAX_CHARACTERS
from puzzlelab.io.source import MAX_LINE_BYTES, Source

MAX_DEPTH = 50
PUZZLE_NAME = re.compile("(?i)puzzle|grid|board|quiz(?:zes)?|sudoku|mission|question")
_LONGEST_LIST = 1250


@dataclass
class _List:
    line: int
    is_named: bool
    cells: list[str] = field(default_factory=list)
    is_innermost: bool = True
    puzzles: int = 0
    """Of its texts, those with blanks. Two make it a batch, where one may be a record."""


def _may_be_labels(cells: list[str]) -> bool:
    return len(cells) >= SHORTEST_ROW and all(len(cell) == 1 and cell.isalpha() for cell in cells)


class Nesting:
    """A format's reader reports its brackets and values, and takes `items` from time to time."""

    def __init__(self, name: str) -> None:
        self.items: list[Item] = []
        self.lists: list[_List] = []
        self._name = name

    def take(self) -> list[Item]:
        items, self.items = self.items, []
        return items

    def open(self, line: int, key: str | None) -> None:
        if len(self.lists) == MAX_DEPTH:
            raise PuzzleError(f"{self._name}:{line}: values are nested over {MAX_DEPTH} deep")
        self.items += [Title(line, key, expected=True)] if key else []
        self.lists.append(_List(line, bool(key)))

    def close(self, line: int) -> None:
        ended = self.lists.pop()
        cells = ended.cells
        if self.lists:
            self.lists[-1].is_innermost = False
        if ended.puzzles > 1:
            shown = ("an empty item" if cell == "." else excerpt(cell) for cell in cells)
            self.items += [bad(ended.line, f"{cell} in this list is not a puzzle") for cell in shown]
        elif ended.is_innermost and (are_mostly_cells(cells) or _may_be_labels(cells)):
            self.items.append(Found(ended.line, cells) if len(cells) > WIDEST_ROW else Row(ended.line, cells))
        if ended.is_named or not ended.is_innermost or not cells:
            self.items.append(boundary(line))

    def close_as_a_value(self, key: str | None, text: str) -> None:
        """What was opened has turned out to hold a text and no list, as an XML element may."""
        ended = self.lists.pop()
        if key is None:
            self.add(ended.line, text.strip(), is_text=True)
        elif text.strip():
            self.add_named(ended.line, key, text.strip())
        self.items += [boundary(ended.line)] if ended.is_named else []

    def add_named(self, line: int, key: str, text: str) -> None:
        """It is a puzzle if it looks like one or is called one. Other texts are names and dates."""
        items, is_called_one = items_of_text(line, text), PUZZLE_NAME.fullmatch(key)
        if is_called_one and not items:
            self.items.append(bad(line, f"{excerpt(text)} is not a puzzle"))
        elif is_called_one or len(items) >= SHORTEST_ROW or any(isinstance(item, Found) for item in items):
            self.items += [Title(line, key, expected=True), *items, boundary(line)]

    def add(self, line: int, text: str, *, is_text: bool) -> None:
        """A cell, or, if it `is_text` and not a number or a name, perhaps a row or a puzzle."""
        within = self.lists[-1] if self.lists else _List(line, is_named=False)
        if is_text and len(text) >= SHORTEST_ROW and (items := items_of_text(line, text)):
            within.puzzles += isinstance(items[0], Found) and not BLANK_MARKS.isdisjoint(text)
            self.items += items
        elif is_text and len(text) >= SHORTEST_ROW and within.puzzles:
            self.items.append(bad(line, f"{excerpt(text)} is not a puzzle"))
        elif len(within.cells) < _LONGEST_LIST:
            within.cells.append(cell_of(text) or ".")
        elif within.is_innermost and text in DIGITS:
            raise PuzzleError(f"{self._name}:{within.line}: a list of over {_LONGEST_LIST} cells is no grid")


# JSON, and arrays pasted from Python, NumPy, C and the like

_RULE_KEY = re.compile(r"""(?i)["'](?:box|regions?|jigsaw|diagonals?|cages?|rules)["']\s*:""")
_OPENING = (
    r"""[\[{]\s*(?:$|["'\[{])|\w\($|"""
    r"""[\[{(]\s*(?:(?:[0-9.-]{1,4}|None|null|nan)[\s,]+){3}[0-9Nn-]|^\[\s*\w+,$"""
)
_TOKEN = re.compile(
    r"""(?P<remark>//.*|\#.*|/\*.*?(?:\*/|$))
      | (?P<key>"(?:[^"\\]|\\.)*+"|'[^']*+'|\w++)\s*+[:=]
      | (?P<text>"(?:[^"\\]|\\.)*+"?|'[^']*+'?)
      | (?P<word>[^\s\[\]{}(),;:="'\#/]++)
      | (?P<open>[\[{(]) | (?P<close>[\]})])""",
    re.VERBOSE,
)
_NOTHING = ("None", "null", "nan", "NaN", "nil", "NULL", "NA")
_LABELS = ("id", "name", "title", "level", "difficulty", "solution")


def is_array(head: str) -> bool:
    """Whether a list opens before any line that is a row or a puzzle as it stands."""
    for line in head[:20_000].split("\n"):
        line = plain(line[:1000]).strip()
        if not line.startswith(("#", "//")) and re.search(_OPENING, line):
            return not re.match(r"[0-9.]{9}", line)
        if re.match(r"[|\s]*+(?:[0-9.][\s,;|]*+){6}", line):
            return False
    return False


def has_rules(head: str) -> bool:
    return bool(_RULE_KEY.search(head)) and not is_xml(head) and is_array(head)


def items_of_arrays(name: str, chunks: Iterable[bytes]) -> Iterator[Item]:
    nesting, key = Nesting(name), None
    lines = (line for chunk in chunks for line in chunk.decode().split("\n")[:-1])
    for number, line in enumerate(lines, 1):
        for token in _TOKEN.finditer(plain(line)):
            kind, text = token.lastgroup, token[0].strip("\"'")
            is_text = kind == "text" or len(text) > WIDEST_ROW
            if is_text:
                text = text.replace("\\n", "\n").replace("\\r", "").replace("\\t", "\t")
            if kind == "key" and _RULE_KEY.match(token[0]):
                raise PuzzleError(f"{name}:{number}: give {token['key']} in the first puzzle too")
            if kind == "open":
                nesting.open(number, key)
            elif kind == "close" and nesting.lists:
                nesting.close(number)
            elif kind == "remark" or (kind == "word" and key and text.endswith(("array", "matrix"))):
                continue  # the name still waits for its value, as in `grid = np.array(`
            elif kind in ("text", "word") and key is None:
                text = "" if text in _NOTHING else text if is_text else text.removesuffix(".")  # NumPy's 8.
                nesting.add(number, text, is_text=is_text)
            elif kind in ("text", "word") and key and (is_text or text in _NOTHING):
                nesting.add_named(number, key, text)
            key = token["key"].strip("\"'") if kind == "key" else None
            if nesting.items:
                yield from nesting.take()
    if nesting.lists:
        yield bad(nesting.lists[-1].line, "the bracket that opens here is never closed")


def items_of_objects(source: Source) -> Iterator[Item]:
    """JSON with a variant's rules: each object is a sudoku's keys."""
    remark = re.compile(r"(?m)^[ \t]*(?:```|//|#).*")  # code fences and comments
    text = remark.sub("", whole := source.text())
    named = tuple({sign: None for line in remark.findall(whole) for sign in named_in(line)})
    decoder, start, line = json.JSONDecoder(), 0, 1
    while opening := re.compile(r"\S").search(text, start):
        line += text.count("\n", start, opening.start())
        try:
            value, start = decoder.raw_decode(text, opening.start())
        except ValueError as error:
            raise PuzzleError(f"{source.name}: not valid JSON: {error}") from None
        except RecursionError:
            raise PuzzleError(f"{source.name}: values are nested too deeply") from None
        yield from (_object(line, keys, named) for keys in (value if isinstance(value, list) else [value]))
        line += text.count("\n", opening.start(), start)


def _object(line: int, value: Any, named: tuple[Unread, ...]) -> Found:
    if not isinstance(value, dict):
        return bad(line, 'a puzzle with rules of its own is an object, such as {"grid": ..., "box": "2x3"}')
    keys = {"grid" if PUZZLE_NAME.fullmatch(key) else key.lower(): item for key, item in value.items()}
    unread = named + named_in("\n".join(it for it in map(keys.get, _LABELS) if isinstance(it, str)))
    return Found(line, {key: item for key, item in keys.items() if key not in _LABELS}, unread)


# XML: any attribute or text may be a puzzle, and an element of cells is a row

_XML_OPENING = re.compile(
    r"(?:```\w*)?\s*<(?:[?!]|[A-Za-z][\w:.-]*(?:\s[^<>]*=[^<>]*)?(?:/>|>[\s\S]*?(?:</|/>|<[A-Za-z])))"
)
_CELL_TAGS = ("cell", "c", "td", "col", "column", "value", "v", "square", "digit", "int", "row", "r", "line")
"""With those of rows: their text is one of a list's items, and has no name of its own."""


def is_xml(head: str) -> bool:
    return bool(_XML_OPENING.match(head[:20_000]))


def items_of_xml(name: str, chunks: Iterable[bytes]) -> Iterator[Item]:
    nesting = Nesting(name)
    parser = expat.ParserCreate("utf-8")  # the source has decoded it, whatever it declares
    skipped = fed = 0
    text: str | None = None
    """Of the element that is open, unless it has children."""

    def line() -> int:
        return parser.CurrentLineNumber + skipped

    def refuse(cause: str) -> NoReturn:
        raise PuzzleError(f"{name}:{line()}: {cause}")

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal text
        tag, attributes = tag.lower(), {key.lower(): value for key, value in attributes.items()}
        if re.search("cage|region|jigsaw|diagonal", tag):
            refuse(f"<{tag[:40]}> is not read from XML; write the variant as a TOML puzzle file")
        nesting.open(line(), tag if tag in ("solution", "answer") else None)
        text = attributes.pop("value", "") if tag in _CELL_TAGS else ""
        if tag == "game" and (saved := attributes.get("cells_data", attributes.get("data"))) is not None:
            nesting.items.append(Found(line(), _game(saved)))  # its other attributes hold the player's moves
            return
        for key, value in attributes.items():
            if any(isinstance(item, Found) for item in items_of_text(line(), value)):
                nesting.add_named(line(), key, value)

    def characters(more: str) -> None:
        nonlocal text
        text = text + more if text is not None and len(text) <= MAX_CHARACTERS else text

    def end(tag: str) -> None:
        nonlocal text
        if text is None:
            nesting.close(line())
        else:
            nesting.close_as_a_value(None if tag.lower() in _CELL_TAGS else tag.lower(), plain(text))
        text = None

    parser.StartElementHandler, parser.CharacterDataHandler, parser.EndElementHandler = start, characters, end
    parser.EntityDeclHandler = lambda *_: refuse("XML entities are not accepted")
    try:
        for chunk in chunks:
            first = 0 if fed else max(0, chunk.find(b"<"))  # expat allows nothing before the declaration
            skipped, fed = skipped + chunk.count(b"\n", 0, first), fed + len(chunk)
            parser.Parse(re.sub(rb"(?m)^```.*", b"", chunk[first:]), False)
            if fed - parser.CurrentByteIndex > MAX_LINE_BYTES:
                refuse(f"a tag is over the limit of {MAX_LINE_BYTES >> 20} MB")
            yield from nesting.take()
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        nesting.items.append(bad(error.lineno + skipped, f"not valid XML: {expat.ErrorString(error.code)}"))
    yield from nesting.take()


def _game(data: str) -> list[str]:
    """The clues of an OpenSudoku game, which are the cells that are not editable.

    Each cell has its value, then marks and colours that vary with the version, and last that flag.
    """
    data = re.sub(r"^\s*version:\s*\d+(?:\s|\\n)+", "", plain(data))
    if "|" not in data:
        return list("".join(data.split()))
    fields = [field for field in data.strip().split("|") if field]  # version 2 may double a bar
    step, rest = divmod(len(fields), 81)
    if step < 2 or rest:
        return fields
    return [fields[at] if fields[at + step - 1] == "0" else "." for at in range(0, len(fields), step)]

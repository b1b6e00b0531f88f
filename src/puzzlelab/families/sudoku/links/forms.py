"""Telling the forms apart, quickly, and without taking an ordinary grid or a list of puzzles for one."""

import re
import struct
from enum import Enum, auto
from itertools import islice
from string import ascii_lowercase, ascii_uppercase, digits

from puzzlelab.errors import PuzzleError

MOST_CHARACTERS = 1_000_000
"""In a text, and in what a link unpacks to."""

# Any JSON object packs to something that begins with N4I.
_PACKED = (
    r"(?:(?:\S{0,200}?[/=])?(?:fpuz(?:zles)?)?(?=N4I[\w+/% -]{20})|\S{0,30}f-puzzles\.com/?\?load=)"
    r"([\w+/%=$ -]*)(?:[?&#]\S*)?"
)
_ISS_LINK = r"\S{0,200}?(?:(?i:Sudoku-Solver)\S{0,200}?[?&]q=|[?&]q=(?=\.[A-Z~%]))([^&#\s]*+)\S*"
_ADDRESS = r"(?:https?://|[\w.]{0,20}(?:f-puzzles\.com|sudokupad\.app|crackingthecryptic\.com)/)\S+"
_GRID_ONLY = ".0123456789"
_FEWEST_ARGUMENTS = 12
"""Marks with fewer cells and numbers than this are too little for a whole 9x9 puzzle with no givens."""


class Form(Enum):
    FPUZZLES_LINK = auto()
    FPUZZLES_JSON = auto()
    ISS_LINK = auto()
    ISS_TEXT = auto()
    """With the short killer form and pencil marks, which that solver reads too."""


def form_of(text: str) -> tuple[Form, str] | None:
    """The form, and the part of the text that holds the puzzle."""
    text = text.strip().lstrip("\ufeff")
    if len(text) > MOST_CHARACTERS or (len(text) != 729 and not text.strip(_GRID_ONLY)):
        return None
    if text.startswith("{"):
        is_one = re.search(r'"grid"\s*:\s*\[\s*\[\s*\{', text) and not re.search(r"\}\s*\n\{", text)
        return (Form.FPUZZLES_JSON, text) if is_one else None
    if ("N4I" in text or "load=" in text) and (link := re.fullmatch(_PACKED, text)):
        return Form.FPUZZLES_LINK, link[1]
    if "q=" in text and (link := re.fullmatch(_ISS_LINK, text)):
        return Form.ISS_LINK, link[1]
    return (Form.ISS_TEXT, text) if _is_iss_text(text) else None


def is_address(text: str) -> bool:
    return "/" in text and bool(re.fullmatch(_ADDRESS, text.strip()))


def sections(text: str) -> list[list[str]]:
    """The lines between blank lines, without comments or spaces."""
    found: list[list[str]] = [[]]
    for line in text.splitlines():
        if not line.strip():
            found.append([])
        elif not line.lstrip().startswith("#"):
            found[-1].append("".join(line.split()))
    return [section for section in found if section]


def is_constraints(text: str) -> bool:
    return bool(re.match(r"\.+(~[Rr]|[A-Z]{1,2}[a-z][A-Za-z]|[A-Z]+~|Or\.)", text))


def is_short_killer(text: str) -> bool:
    return len(text) == 81 and bool(re.fullmatch(r"(?=.*[<>^])[0-9A-Za-jv<>^`',.]+", text))


def is_plain_grid(text: str) -> bool:
    return len(text) == 81 and not text.strip(_GRID_ONLY)


def is_pencil_marks(lines: list[str]) -> bool:
    """Nine characters a cell. Several lines may be grids, unless each digit is in its own place."""
    text = "".join(lines)
    if len(text) != 729 or text.strip(_GRID_ONLY):
        return False
    cells = [[mark for mark in text[at : at + 9] if mark not in ".0"] for at in range(0, 729, 9)]
    if len(lines) == 1:
        return all(marks == sorted(set(marks)) for marks in cells)
    return all(cells) and all(mark in f".0{at % 9 + 1}" for at, mark in enumerate(text))


def _is_iss_text(text: str) -> bool:
    parts = sections(text)
    listed = [part for part in parts if is_constraints("".join(part))]
    others = [part for part in parts if not is_constraints("".join(part))]
    if len(others) > 1 or not parts:
        return False
    if others:
        whole = "".join(others[0])
        if not (is_short_killer(whole) or is_pencil_marks(others[0]) or (listed and is_plain_grid(whole))):
            return False
    lines = [line for part in listed for line in part]
    is_indented = re.search(r"\n[ \t]+\.", text)
    # A few whole puzzles are one long constraint, and one of those must not turn a list into a puzzle.
    are_puzzles = 10 * sum(map(_could_be_a_puzzle, lines)) >= 9 * len(lines)
    is_a_list = len(lines) > 1 and are_puzzles and not others and not is_indented
    return not is_a_list and all(re.fullmatch(r"[\w.~%=-]+", line) for line in lines)


def may_be_a_list(text: str) -> bool:
    """Whether several lines of constraints could each be a puzzle, though the others could not."""
    lines = [line for part in sections(text) for line in part]
    is_one = re.search(r"\n[ \t]+\.", text) or not all(map(is_constraints, lines))
    return not is_one and sum(map(_could_be_a_puzzle, lines)) > 1


def _could_be_a_puzzle(line: str) -> bool:
    """One puzzle may be wrapped over several lines, and a list has a line for each puzzle."""
    has_only_marks = not re.search(r"\.(Shape|Anti|Strict|Given|~)", line)
    if has_only_marks and line.count("~") < _FEWEST_ARGUMENTS:
        return False
    return is_constraints(line) and ("." in line.strip(".") or (line[:2] == ".~" and line.count("~") > 3))


# Pieroxy's lz-string format, in which f-puzzles packs its JSON. The Python port cannot limit its output.
#
# It is LZW over UTF-16 code units. Codes are written lowest bit first, into base-64 characters that are
# filled highest bit first. Codes 0 and 1 announce a new unit of 8 or 16 bits, and 2 ends the text. Each code
# is just wide enough for the highest one that could come next.

_ALPHABET = ascii_uppercase + ascii_lowercase + digits + "+/"
# Mail and chat programs turn a + into a space, and the format's form for addresses has - in place of /.
_SEXTETS = {character: f"{value:06b}" for value, character in enumerate(_ALPHABET)}
_SEXTETS |= {" ": _SEXTETS["+"], "-": _SEXTETS["/"]}
_NARROW, _WIDE, _END = range(3)
_DAMAGED = "the link is cut short or damaged"


def decompress(packed: str, most: int) -> str:
    """The text, unless it is longer than `most` characters."""
    try:
        bits = iter("".join(_SEXTETS[character] for character in packed.rstrip("=$")))
    except KeyError as stray:
        raise PuzzleError(f"{_DAMAGED}: it has a {stray}") from None

    def take(width: int) -> int:
        if len(taken := "".join(islice(bits, width))) < width:
            raise PuzzleError(_DAMAGED)
        return int(taken[::-1], 2)

    phrases = [b""] * 3
    previous, text = b"", bytearray()
    while (code := take(len(phrases).bit_length())) != _END:
        if code in (_NARROW, _WIDE):
            phrase = take(16 if code == _WIDE else 8).to_bytes(2, "little")
            phrases.append(phrase)
        elif code < len(phrases):
            phrase = phrases[code]
        elif code == len(phrases) and previous:
            phrase = previous + previous[:2]
        else:
            raise PuzzleError(_DAMAGED)
        if previous:
            phrases.append(previous + phrase[:2])
        previous = phrase
        text += phrase
        if len(text) > 2 * most:
            raise PuzzleError(f"the link unpacks to more than {most:,} characters, which no puzzle needs")
    return text.decode("utf-16-le", "replace")


def compress(text: str) -> str:
    units = [unit for (unit,) in struct.iter_unpack("<H", text.encode("utf-16-le"))]
    codes: dict[tuple[int, ...], int] = {}
    announced: set[int] = set()
    known = 3
    """How many codes the reader has when it takes the next one."""
    bits: list[str] = []

    def put(value: int, width: int) -> None:
        bits.append(f"{value:0{width}b}"[::-1])

    def emit(phrase: tuple[int, ...]) -> None:
        nonlocal known
        is_first = not bits
        if phrase[0] in announced:
            put(codes[phrase], known.bit_length())
        else:
            announced.add(phrase[0])
            put(_WIDE if phrase[0] > 255 else _NARROW, known.bit_length())
            put(phrase[0], 16 if phrase[0] > 255 else 8)
            known += 1
        known += not is_first

    phrase: tuple[int, ...] = ()
    for unit in units:
        codes.setdefault((unit,), len(codes) + 3)
        if (*phrase, unit) not in codes:
            emit(phrase)
            codes[(*phrase, unit)] = len(codes) + 3
            phrase = ()
        phrase += (unit,)
    if phrase:
        emit(phrase)
    put(_END, known.bit_length())
    stream = "".join(bits)
    stream += "0" * (6 - len(stream) % 6)
    packed = "".join(_ALPHABET[int(stream[at : at + 6], 2)] for at in range(0, len(stream), 6))
    return packed + "=" * (-len(packed) % 4)

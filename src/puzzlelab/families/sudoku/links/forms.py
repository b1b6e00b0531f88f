"""Telling the forms apart, quickly, and without taking an ordinary grid or a list of puzzles for one."""

import re
from enum import Enum, auto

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

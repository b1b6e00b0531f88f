"""Plain text and CSV: each line as puzzles, a row of a grid, or a title."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.families.sudoku import links
from puzzlelab.families.sudoku.block import ClassicBlock
from puzzlelab.families.sudoku.files.cells import (
    BARS,
    DIGITS,
    SHORTEST_ROW,
    WIDEST_ROW,
    Found,
    Item,
    Row,
    Title,
    bad,
    boundary,
    cell_of,
    fields_of,
    is_count,
    plain,
)
from puzzlelab.families.sudoku.files.variants import are_regions
from puzzlelab.families.sudoku.notation import BLANK_MARKS, MAX_CHARACTERS, SIZES, cell_name, side_of, tidy

OPENING_LINES = 30
MOST_FIELDS = 1300
"""Room for the cells of the largest puzzle and its solution. Empty fields after them are padding."""
_MOST_CELLS = 200
"""In a row of several grids side by side."""

_COMMENT = re.compile(
    r"""\s*"?(?: // | % | ``` | ;\s*[^\W\d]{2}[^;]*$
      | \#(?! N/A | [A-Z/0]+[!?]                     # a spreadsheet's error
            | [0-9]+[\s,;:]+[0-9.]{81}               # a puzzle's number
            | [,;\t]+[0-9][0-9,;\t]*$ ))             # a row's first cell""",
    re.VERBOSE,
)
_REMARK = re.compile(r"\s(?:#(?!N/A|[A-Z/0]+[!?]|\s*(?:[,;|│┃]|$))|//|<-|←).*")
_WORD = re.compile(r"""[^\s,;:|!¦=&#/\\+()\[\]{}<>"'`“”、「」\u2500-\u257f]+""")
_RULE = re.compile(r"""[\s|!+*.:'`,;/\\#oO~=_\-\u2500-\u257f]*""")
_RULE_JOINT = re.compile(r"[=~─━═╌┄]|[-+]\+|\+-|--[.:'*oO]|[.:'*oO]--|[*_]{28}|#{3}")
_REMARKED_RULE = re.compile(r"\W{0,9}(?:(?:[-=─━═]{3,}+[+*.'|\u250c-\u257f]){2}|[-=─━═]{17})\W{0,99}\s\W?\w")
_ROUNDED = re.compile(r"(?<![\w.])[1-9](?:[.,][0-9]+)?[eE]\+(?:[67][0-9]|80)\b")
_SOLUTION_AS_A_NUMBER = re.compile(r"[1-9]{81}\.0+|[1-9]{3}(?:\.[1-9]{3}){26}|[1-9]\.[1-9]+[eE]")
_DAY = r"(?:19|20)\d\d([-/])\d\d?\1\d\d?|\d\d?([-/])\d\d?\2\d{4}|20\d\d\.\d\d?\.\d\d?|\d\d?\.\d\d?\.20\d\d"
DATE = re.compile(rf"\W*(?:{_DAY})[\s\d:T]*+\W*")
"""With dots, only this century's: `1934.5.6` may be a row."""


def items_of_line(number: int, line: str) -> list[Item]:
    if len(line) > MAX_CHARACTERS:
        return [bad(number, f"the line is over the limit of {MAX_CHARACTERS:,} characters")]
    if len(line) in (9, 81) and not line.strip(".0123456789"):  # the usual cases
        return [Found(number, line) if len(line) == 81 else Row(number, list(line), text=line)]
    if _COMMENT.match(line := plain(line)):
        return []
    if link := next(filter(links.is_link, dict.fromkeys([line, *line.split("\t")])), None):
        return [found_in_link(number, link.strip())]
    if hodoku := _HODOKU.search(line):
        return [found_in_link(number, hodoku[0])]
    if start := _KILLER.search(line):
        return [found_in_link(number, re.split(r"""[,;"'\t]|\s+[^0-9\s:]""", line[start.start() :])[0])]
    if len(line) == 81 and "  " in line and line.strip() and not line.strip("123456789 "):
        return [Found(number, line.replace(" ", "."))]
    line = _REMARK.sub("", line)
    if _is_rule(line):
        return []
    fields = _fields(line)
    items = (fields and _items_of_fields(number, fields, line)) or _items_of_words(number, line)
    if isinstance(row := items[0], Row) and sum(map(bool, row.cells)) > _MOST_CELLS:
        return [Found(number, row.cells)]
    return items


def items_of_text(number: int, text: str) -> list[Item]:
    """The puzzles and rows in a string or an element. Any other text is ordinary there, and is left out."""
    items = (item for line in text.strip("\n").split("\n") for item in items_of_line(number, line))
    return [
        item
        for item in items
        if isinstance(item, Found)
        or (isinstance(item, Row) and len(item.cells) >= SHORTEST_ROW and not is_a_word(item))
    ]


def is_a_word(row: Row) -> bool:
    """Letters alone are a row only among others of their width."""
    are_letters = all(map(str.isalpha, row.cells)) and any(map(DIGITS.get, row.cells))
    return are_letters and len(_WORD.findall(row.text)) < len(row.cells)


def found_in_link(number: int, text: str) -> Found:
    """A puzzle in another program's code, or in its link."""
    try:
        if hodoku := _HODOKU.match(text):
            return Found(number, _hodoku_keys(hodoku))
        return Found(number, *links.read_link(text) or (_killer_keys(text), ()))
    except PuzzleError as error:
        return Found(number, error)


def _is_rule(line: str) -> bool:
    """A border, perhaps with a remark beside it. Dashes alone may be blanks, so `tables` judges those."""
    if not _RULE.fullmatch(line):
        return bool(_REMARKED_RULE.match(line))
    is_markdown = (
        "---" in line and line.count("|") >= SHORTEST_ROW - 1 and len(_fields(line) or ()) >= SHORTEST_ROW
    )
    return bool(_RULE_JOINT.search(line)) or is_markdown or ("--" in line and len(line) > 2 * WIDEST_ROW)


def _fields(line: str) -> list[str] | None:
    """The line cut at its separator, if it has one often enough to be a row of a table."""
    line = line if line.isascii() else re.sub(f"[{BARS}]", "|", line.replace("、", ","))
    separator = max("\t;|,", key=line.count)
    if separator == "," and line.count(";") >= SHORTEST_ROW - 1 and re.search("[0-9],0", line):
        separator = ";"  # the commas are decimal
    if line.count(separator) < SHORTEST_ROW - 1:
        return None
    if separator == "|" and (" |" in line or re.fullmatch(r"(?:\|-)+\|", line)):
        fields = re.split(r"\|+", line.strip().strip("|"))  # drawn: the outer and doubled bars are borders
        return fields if len(fields) >= SHORTEST_ROW else None
    try:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return None
    return fields if any(fields[MOST_FIELDS:]) else fields[:MOST_FIELDS]


def _items_of_fields(number: int, fields: Sequence[str], line: str) -> list[Item]:
    """Nothing, if the fields are not single cells but runs of them, as in `530,070,000`."""
    cells = [cell_of(field) for field in fields]
    if others := [cell for cell in cells if len(cell) > 2]:
        texts = ["".join(_WORD.findall(cell)) for cell in others if not DATE.fullmatch(cell)]
        digits, runs = sum(cell in DIGITS for cell in cells), list(filter(_is_run, texts))
        are_boxes = not digits and len(texts) > 2 and _are_boxes(texts)
        if are_boxes or (sum(map(len, runs)) > 5 and 2 * len(runs) > digits):
            return []
        if any(_is_attempt(word) for cell in others for word in _WORD.findall(cell)):
            return []
    if len(cells) > WIDEST_ROW and is_count(cells[not cells[0] :]):
        return [boundary(number)]  # a header above puzzles that take a row each
    grid = _grid_in_a_row(cells)
    return [Found(number, grid) if grid else Row(number, cells, aligned=True, text=line)]


def _grid_in_a_row(cells: list[str]) -> list[str] | None:
    """All the cells of a grid on one line, perhaps with a name, a rating or the solution beside them."""
    if len(cells) <= WIDEST_ROW:
        return None
    cells = cells[
        next((index for index, cell in enumerate(cells) if not cell or cell in DIGITS), len(cells)) :
    ]
    for size in (25, 16, 12, 9, 8, 6):
        grid, rest = cells[: size * size], cells[size * size :]
        written = [index for index, cell in enumerate(grid) if cell] if len(grid) == size * size else []
        if not written or 5 * (written[-1] - written[0]) < 3 * len(grid):
            continue
        is_solved = len(rest) >= len(grid) and all(map(DIGITS.get, rest[: len(grid)]))
        fits = size in (9, 16) or all(DIGITS.get(cell, 0) <= size for cell in grid)
        if fits and DIGITS.keys().isdisjoint(rest[len(grid) * is_solved :]):
            return grid
    return None


def grids_in_link(link: str) -> list[str]:
    parts = re.split(r"[^\w.*-]", unquote(link))
    grids = [
        part for part in parts if side_of(len(part)) and _is_attempt(part) and DIGITS.keys() >= set(part)
    ]
    return grids or re.findall("(?<![0-9])[0-9]{81}(?![0-9])", unquote(link))  # as in a page's name


def _items_of_words(number: int, line: str) -> list[Item]:
    text = re.sub(
        r"(?:https?://|www\.)[^\s,;\"]+", lambda link: " ".join(grids_in_link(link[0])) or link[0], line
    )
    words = _WORD.findall(re.sub(r"(?<=[0-9])[eE]\+(?=0)", "e", text))
    if len(words) == 1 and side_of(len(words[0])) and are_regions(words[0]):
        return [Found(number, words[0])]
    grids = _grids(words)
    for regions in filter(are_regions, words):
        if (others := _grids([word if word != regions else "" for word in words])) and len(regions) > 14:
            return [Found(number, {"grid": grid, "regions": regions}) for grid in others]
    if all(map(BLANK_MARKS.isdisjoint, grids)) and _ROUNDED.search(line):
        return [bad(number, "a spreadsheet has rounded the puzzle as a number; store it as text")]
    if grids:
        is_in_pieces = not any(side_of(len(grid)) for grid in grids)
        return [Found(number, grid) for grid in (["".join(grids)] if is_in_pieces else grids)]
    are_candidates = len(words) == 9 and all(re.fullmatch("1?2?3?4?5?6?7?8?9?", word) for word in words)
    if are_candidates and sum(len(word) > 1 for word in words) > 1 and not all(map(DIGITS.get, words)):
        return [Row(number, ["."] * 9, text=line, fault="it has pencil marks; write . for each open cell")]
    cells = _cells_of_words(words) if words else None if line.strip(f" \t,;{BARS}") else []
    if cells is None or DATE.fullmatch(re.sub(r"[^\W\d]{2,}", "", line)):  # such as `Sudoku 2024-01-05`
        return [Title(number, line.strip())]
    grid = _grid_in_a_row(cells)
    return [Found(number, grid) if grid else Row(number, cells, text=line)]


def _grids(words: list[str]) -> list[str]:
    """The words that are puzzles, or are meant as such. Names, ratings and solutions are left out."""
    grids = [word for word in words if len(word) > WIDEST_ROW and _is_attempt(word)]
    if not grids and len(words) > 1:  # sixteen cells alone may be a row of a large grid
        grids = [word for word in words if len(word) == 16 and all(DIGITS.get(c, 5) <= 4 for c in word)]
    open_ones = [word for word in grids if not BLANK_MARKS.isdisjoint(word)]
    if any(len(word) == 81 for word in open_ones):
        open_ones = [word for word in open_ones if not _SOLUTION_AS_A_NUMBER.fullmatch(word)]
    # However short it is, a damaged puzzle is never replaced by its solution.
    longest = max(map(len, open_ones or grids), default=0)
    grids = [word for word in open_ones or grids if 5 * len(word) > 4 * longest]
    return grids if open_ones else grids[:1]


def _is_attempt(word: str) -> bool:
    """Whether a long word is a grid or a row, even with mistakes in it, rather than a name."""
    is_long = len(word) > 64 and (bool(side_of(len(word))) or _is_run(word, 0.5))
    return is_long or (len(word) >= 16 and _is_run(word, 0.8))


def _is_run(text: str, share: float = 0.7) -> bool:
    """Whether the characters are cells. Letters are cells only in a text long enough for a large grid."""
    usual = sum(character.isdigit() or character in BLANK_MARKS or character == "o" for character in text)
    if usual >= share * len(text):
        return bool(text)
    strangers = sum(character not in DIGITS for character in text)
    return len(text) > 9 and (4 * usual >= len(text) or _is_lettered(text)) and strangers <= len(text) // 50


def _is_lettered(text: str) -> bool:
    """Whether it may be a row in A-P, or of a jigsaw's regions."""
    return (text.isupper() or text.islower()) and DIGITS.keys() >= set(text) and not re.search("[1-9]", text)


def _are_boxes(words: list[str]) -> bool:
    """Whether the words are a large grid's row, a box at a time, rather than names such as `c1 c2 c3`."""
    are_names = all(re.fullmatch("[A-Za-z]+_?[0-9]+", word) for word in words)
    return len(set(map(len, words))) == 1 and not are_names and _is_run("".join(words))


def _cells_of_words(words: list[str]) -> list[str] | None:
    """The cells of a grid's row, without any words beside them, or None for a line that is no row."""

    def is_prose(word: str) -> bool:
        return word not in DIGITS and sum(map(str.isalpha, word)) * 3 > len(word) and not _is_run(word)

    whole = "".join(words)
    if len(words) >= SHORTEST_ROW and all(cell_of(word) in DIGITS for word in words):
        return [cell_of(word) for word in words]
    is_even = len(set(map(len, words))) == 1
    if _is_run(whole, 1.0) or (is_even and (_is_lettered(whole) or (len(whole) > 9 and _is_run(whole)))):
        return list(whole)
    is_named = len(words) > 2 and words[0].lower() == "row"  # as in `Row 1: ...`
    start = 2 if is_named else int(is_prose(words[0]))
    ends = (index for index, word in enumerate(words) if index >= start and len(word) > 2 and is_prose(word))
    kept = words[start : next(ends, None)]
    if len(kept) >= SHORTEST_ROW and 4 * sum(word in DIGITS for word in kept) >= 3 * len(kept):
        return kept
    cells = list("".join(kept))
    fewest = SHORTEST_ROW if len(kept) == len(words) else 9  # a number within a title is no row
    return cells if len(cells) >= fewest and (_is_run("".join(cells)) or is_count(cells)) else None


# Other programs' lines

_KILLER = re.compile(r"(?i)\b([0-9]{1,2})x([0-9]{1,2}):([a-z]*):k:")
_HODOKU = re.compile(r":[0-9]{4}(?:-[0-9x]+)?:[^:]*:((?:\+?[0-9.]){81}):([^:]*)")


def _hodoku_keys(line: re.Match[str]) -> dict[str, Any]:
    """A line of HoDoKu's library. After the grid come the removed candidates: a digit, a row and a column."""
    removed: dict[str, set[str]] = {}
    for word in line[2].split():
        if not re.fullmatch("[1-9]{3}", word):
            raise PuzzleError(f"{excerpt(word)} is not a removed candidate, such as 712 for 7 in r1c2")
        removed.setdefault(f"r{word[1]}c{word[2]}", set()).add(word[0])
    rules = [
        f"candidates {' '.join(sorted(set('123456789') - gone))} {cell}" for cell, gone in removed.items()
    ]
    return {"grid": line[1].replace("+", ""), "rules": rules}


def _killer_keys(text: str) -> dict[str, Any]:
    """The form of SumoCue and JSudoku: `3x3::k:`, or `3x3:d:k:` with diagonals, and a number for each cell.

    That is 256 times its cage's sum plus the cage's own number. A cell in no cage has the sum 0.
    """
    text = tidy(text).strip()
    if not (start := _KILLER.match(text)):
        raise PuzzleError(f"a killer sudoku starts like 3x3::k:, not {excerpt(text)}")
    rows, columns, options = int(start[1]), int(start[2]), start[3].lower()
    if (size := rows * columns) not in SIZES:
        raise PuzzleError(f"a box of {rows}x{columns} has {size} cells, but a box has 4 to 25")
    if options not in ("", "d"):
        raise PuzzleError(f"unknown option {excerpt(options)}; there is only d, for the diagonals")
    codes = "".join(text[start.end() :].split()).removesuffix(":").split(":")
    if len(codes) != size * size:
        raise PuzzleError(f"it has {len(codes)} numbers, but a {size}x{size} killer has {size * size}")

    cages: dict[int, list[str]] = {}
    for cell, code in enumerate(codes):
        if not re.fullmatch("[0-9]{1,6}", code):
            raise PuzzleError(
                f"{cell_name(cell, size)} has {excerpt(code)}, not 256 times a cage's sum plus its number"
            )
        if int(code) >= 256:
            cages.setdefault(int(code), []).append(cell_name(cell, size))
    return {
        "box": f"{rows}x{columns}",
        "diagonals": bool(options),
        "cages": [{"sum": code // 256, "cells": " ".join(cells)} for code, cells in cages.items()],
    }


# A whole file. A chunk of 9x9 puzzles, one a line, becomes a block with no Python work for each.

_SAMPLE_LINES = 20
_LINE_BYTES = 82
_ANNOTATED = re.compile(
    rb"""(?m)^(?:[\w.-]{1,15}+[\t ,;]++)?"?((?=[1-9]*+[0.])[0-9.]{81})"""
    rb"""(?:[\t ,;:|"]++(?:(?!11)[1-9]{81}|[^\s,;:|"]{0,27}+))*+$"""
)
"""A puzzle with a blank, and beside it only short words and a solution (most regions start 11)."""


class Listing:
    """Reads lines with what the file's first lines show of its columns, which one line cannot tell."""

    def __init__(self, head: str) -> None:
        lines = head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
        grids = [re.findall("[0-9.]{81}", line) for line in lines]
        self.has_regions = any(are_regions(grid) for some in grids for grid in some)
        self._has_solutions = any([min(grid) > "0" for grid in some] == [False, True] for some in grids)
        rows = [row for row in map(fields_of, lines) if len(row) > 81 and len(row) % 81]
        self._is_numbered = _are_numbered(rows)
        starts_differ = 0 < len(rows) == len({row[0] for row in rows})
        self._may_be_numbered = not self._is_numbered and starts_differ and all(map(_reads_two_ways, rows))

    def items(self, number: int, line: str) -> list[Item]:
        if len(line) > 81 and not self.has_regions and (usual := _ANNOTATED.fullmatch(line.encode())):
            return [Found(number, usual[1].decode())]
        if len(line) == 161 and line[1::2] == "," * 80 and not line[::2].strip(".0123456789"):
            return [Found(number, line[::2])]
        if self._may_be_numbered and _reads_two_ways(fields_of(line)):
            cause = "the first of its 82 fields may be a clue or the row's number; give just the 81 cells"
            return [bad(number, cause)]
        if self._has_solutions:
            grids = re.findall(rf'[^\s,;:|"]{{{WIDEST_ROW + 1},}}', line)
            if re.fullmatch("[1-9]{81}", " ".join(grids)) and not line.lstrip('" ').startswith(grids[0]):
                return [bad(number, "it has a solution, but no puzzle beside it")]
        return items_of_line(number, re.sub(r'^"?[0-9]+"?[,;\t]', "", line) if self._is_numbered else line)


def _reads_two_ways(row: list[str]) -> bool:
    """As a number and 81 cells that end in a blank, or as 81 cells and a closing separator."""
    return len(row) == 82 and len(row[0]) == 1 and row[0].isdigit() and not row[81] and not all(row[:81])


def _are_numbered(rows: list[list[str]]) -> bool:
    """Whether a header says that the first field is no clue, or those fields count up from line to line."""
    if rows and all(rows[0][1:82]) and len(set(rows[0][1:82])) == 81:
        return rows[0][0].lower() in ("", "id", "no", "no.", "number", "index", "番号")
    # Where the blanks are written, an empty field after the 81st is only a closing separator.
    firsts = [row[0] for row in rows if row[81] or not all(row[:81])]
    if len(firsts) < 2 or not re.fullmatch("[0-9]{1,2}", firsts[0]):
        return False
    # Two clues may well be one apart, so two lines must also have a last cell to show for it.
    counts = firsts == [str(int(firsts[0]) + step) for step in range(len(firsts))]
    return counts and (len(firsts) > 2 or any(row[81] for row in rows))


def items_of_chunks(name: str, head: str, chunks: Iterable[bytes]) -> Iterator[Item | ClassicBlock]:
    listing, number = Listing(head), 1
    for chunk in chunks:
        start, tries = 0, 0 if listing.has_regions else _SAMPLE_LINES  # a header or comments may come first
        while start < len(chunk):
            is_usual = tries > 0 and (not start or _ANNOTATED.match(chunk, start))
            if is_usual and (rows := _classic_rows(chunk[start:])):
                yield ClassicBlock(name, range(number, number := number + len(rows) // _LINE_BYTES), rows)
                break
            end = chunk.index(b"\n", start)
            yield from listing.items(number, chunk[start:end].decode())
            start, number, tries = end + 1, number + 1, 0 if is_usual and start else tries - 1


def _classic_rows(lines: bytes) -> bytes | None:
    """The puzzles alone, if every line has one."""
    ends = b"\n" * (len(lines) // _LINE_BYTES)
    if lines[_LINE_BYTES - 1 :: _LINE_BYTES] != ends or lines.translate(None, b".0123456789") != ends:
        puzzles = _ANNOTATED.findall(lines) if _ANNOTATED.match(lines) else []
        if len(puzzles) != lines.count(b"\n"):
            return None
        lines = b"\n".join([*puzzles, b""])
    may_count_from_zero = b"9" not in lines and b"0" in lines and b"." in lines
    return None if may_count_from_zero else lines

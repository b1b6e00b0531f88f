"""Signs that a grid has other rules than the plain ones. Each is read as a key, or reported as unread."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import cache
from itertools import pairwise, product
from math import sqrt
from typing import Any

from puzzlelab.core.entries import Unread
from puzzlelab.core.grid import Edge, Grid
from puzzlelab.families.sudoku import links
from puzzlelab.families.sudoku.files.cells import BARS, DIGITS, Place, Row, Table, Window, plain
from puzzlelab.families.sudoku.keys import usual_box
from puzzlelab.families.sudoku.notation import box_labels
from puzzlelab.io.workbook.formats import MEDIUM, Format, Pen

Drawn = tuple[dict[str, Any], tuple[Unread, ...]]
"""The keys that a grid's drawing shows, and what else it may show."""

# Names

_VARIANTS = {
    "diagonals=true": r"(?<!anti-)diagonal|{x}|対角線|(?:variant|type)\W{1,5}x\b|^\W*x\W*$",
    "regions": r"jigsaw|nonomino|irregular|squiggly|^\W*regions\W*$|{geometric|chaos|toroidal}"
    "|ジグソー|幾何学",
    "cages": "(?<!little )killer|cages|sumdoku|{sums?}|キラー|サムナンプレ",
    "rules=windoku": "windoku|hyper(?!link|text)|{nrc|window}|ハイパー",
    "rules=anti-knight": r"anti-? ?knight|knight\W?s move|{knights?|miracle}",
    "rules=anti-king": r"anti-? ?king|king\W?s move|{kings?|miracle}",
    "rules=non-consecutive": "non-? ?consecutive|{miracle}",
    "rules with white-dot and black-dot": "(?<!non-)(?<!non )consecutive|kropki|{dots?}",
    "rules=disjoint": "disjoint|{offset|colou?r}",
    "rules with extra-region": "girandola|asterisk|cent(?:re|er)[ -]dot|extra[ -]region",
    "rules with odd and even": "odd[ /-]even|even[ /-]odd|{odd|even}|偶奇",
    "rules with greater-than": "greater[ -]than|futoshiki|{inequality|comparison}|不等号",
    "rules with x and v": "{xv}",
    "rules with thermo": "thermo|サーモ",
    "rules with arrow": "arrow|アロー",
    "rules with whisper": "(?:german|dutch) whisper|{whispers?}",
    "rules with palindrome": "palindrom",
    "rules with between": "between line",
    "rules with maximum": "{fortress}",
    "rules with quadruple": "{quad(?:ruple)?}",
    "rules with cage": "argyle",
    "rules with sum": "{frame}",
    **{
        f"rules with {kind}": kind.replace("-", "[ -]")
        for kind in ("renban", "sandwich", "skyscraper", "x-sum", "little-killer", "region-sum")
    },
    **{f"rules with {kind}": f"{{{kind}}}" for kind in ("clone", "zipper", "entropic", "modular")},
    "": "samurai|kenken|calcudoku|str8?ts|kakuro|anti-? ?(?:queen|diagonal)"
    "|{chess|outside|variant|twin|butterfly|mirror|magic square}",
}
"""The names of each variant, by the key that supplies it, if any does.

Words in braces are ordinary elsewhere, so they count only beside the word sudoku.
"""
_ALSO_SUPPLIED_BY = {
    "falling-diagonal": "diagonals", "rising-diagonal": "diagonals", "cages": "cage",
    "non-consecutive": "all-white-dots-given", "x": "all-xv-given", "thermo": "slow-thermo",
    "white-dot": "all-dots-given all-white-dots-given all-black-dots-given",
    "arrow": "pill-arrow double-arrow", "maximum": "minimum",
}  # fmt: skip
_WRITTEN_RULES = r'(?:^\W*|")(?:(?:extra[ _]?|special[ _]?)?rules?|constraints?|ルール)\W{0,2}:(?! ?\[\])'
_VARIANT_COLUMN = re.compile(r"(?i)\b(?:variant|type|kind)\b")
_LONE_X = re.compile(r'(?i)(?:^|[,;\s])"?x"?(?:[,;\s]|$)')
_NOT_DENIED = r"""(?![a-z]*["']?\s*[:=]\s*["']?(?:false|no|none|null)\b)"""


@cache
def _pattern(names: str, *, whole_words: bool = True) -> re.Pattern[str]:
    start, end = ("(?<![a-z])", "(?![a-z]|[ -](?:wing|chain|cycle|sum))") if whole_words else ("", "")

    def beside_sudoku(words: re.Match[str]) -> str:
        after = f"sudokus?[ _:,(–—-]{{0,3}}(?:with )?(?:{words[1]}){end}"
        return f"(?:{words[1]})[ _-]?(?:sudoku|doku)|{after}"

    return re.compile(f"(?m){start}(?:{re.sub('{([a-z][^{}]*)}', beside_sudoku, names)}){_NOT_DENIED}")


_ANY_NAME = "|".join([*_VARIANTS.values(), _WRITTEN_RULES])


def _may_name(text: str) -> bool:
    """A quick test, which still holds once digits and dots are taken from between the words."""
    text = plain(text[:4000]).lower()
    has_words = re.search(r"[^\W\da-fx]|^[# ]*x\s*$", text)  # unlike the hexadecimal ids of many collections
    return bool(has_words and _pattern(_ANY_NAME, whole_words=False).search(text))


def named_in(text: str) -> tuple[Unread, ...]:
    """The variants that a title or a remark names."""
    if not _may_name(text):
        return ()
    text = re.sub(r"\b(is|has|use|with)(?=[A-Z])", r"\1 ", plain(text[:4000])).lower()  # as in hasDiagonals
    unread: list[Unread] = []
    for key, names in _VARIANTS.items():
        if name := _pattern(names).search(text):
            advice = f"give the key {key}" if key else "no key states that variant"
            unread += _lacking(f"it says {name[0].strip()!r}, but that rule is not read; {advice}", key)
    if not unread and re.search(_WRITTEN_RULES, text):
        return (Unread("its written rules are not read", may_be_harmless=True),)
    return tuple(unread)


def _lacking(cause: str, key: str) -> tuple[Unread, ...]:
    """The signs of a rule that this key would supply. Each diagonal has one, since both are needed."""
    if key == "diagonals=true":
        return (*_lacking(cause, "rules=falling-diagonal"), *_lacking(cause, "rules=rising-diagonal"))
    kinds = re.sub("^rules(?:=| with )", "", key).replace(" and ", " ").split()
    others = (other for kind in kinds for other in _ALSO_SUPPLIED_BY.get(kind, "").split())
    return (Unread(cause, frozenset([*kinds, *others])),)


class Names:
    """The variants that a file names. One on a puzzle's line is for it alone, any other for all below."""

    def __init__(self) -> None:
        self._first_line: dict[Unread, int] = {}
        self._last_line: dict[Unread, int] = {}
        self._on_line: dict[int, tuple[Unread, ...]] = {}
        self._lines_noted = 0
        self._has_variant_column = False

    def note(self, number: int, line: str, *, is_above_a_gap: bool = False) -> None:
        self._has_variant_column |= bool(_VARIANT_COLUMN.search(line))
        unread = named_in(line) + (named_in("x") if self._is_marked_x(line) else ())
        if not unread or any(map(links.is_link, [line, *line.split("\t")])):
            return
        if re.search("[0-9.]{16}", line) and not re.match(r"\s*(?:#\s|//|%)", line):
            self._on_line[number] = unread
            return
        for name in unread:
            self._first_line.setdefault(name, number - is_above_a_gap)  # a caption, if a grid ends there
            self._last_line[name] = number

    def note_chunk(self, chunk: bytes) -> bytes:
        """Note the next lines of the file, and pass them on."""
        words = chunk.translate(None, b"0123456789.").split(b"\n")  # little is left of a list of puzzles
        texts = {text: text.decode() for text in set(words)}
        self._has_variant_column |= any(map(_VARIANT_COLUMN.search, texts.values()))
        if telling := {raw for raw, text in texts.items() if self._is_marked_x(text) or _may_name(text)}:
            for index, (line, below) in enumerate(pairwise(chunk.split(b"\n"))):
                if words[index] in telling:
                    is_gap = not below.strip(b" \t,;")
                    self.note(self._lines_noted + index + 1, line.decode(), is_above_a_gap=is_gap)
        self._lines_noted += len(words) - 1
        return chunk

    def _is_marked_x(self, line: str) -> bool:
        """Under another heading, a lone X is more likely to be a tick."""
        return self._has_variant_column and bool(_LONE_X.search(line))

    def apply_to_all(self, after: int = 0) -> list[Unread]:
        """Names after this line are for every puzzle, as a footer is. Return those that were not yet."""
        footers = [
            name for name, line in self._last_line.items() if line > after and self._first_line[name] > 1
        ]
        self._first_line |= dict.fromkeys(footers, 0)
        return footers

    @property
    def has_titles(self) -> bool:
        return bool(self._first_line)

    def are_any_in(self, lines: Sequence[int]) -> bool:
        return self.has_titles or (bool(self._on_line) and not self._on_line.keys().isdisjoint(lines))

    def of_lines(self, lines: Sequence[int]) -> tuple[Unread, ...]:
        own = [name for line in lines for name in self._on_line.get(line, ())] if self._on_line else []
        return (*own, *(name for name, line in self._first_line.items() if line <= lines[-1]))


# Regions, bars, borders and shading


def are_regions(cells: Sequence[str]) -> bool:
    """A jigsaw's labels, perhaps with a slip: they are used as digits are, but stand next to their like."""
    size = round(sqrt(len(cells)))
    if (
        size < 4
        or "." in cells
        or not all(cells)
        or max(len(areas := Counter(cells)), *areas.values()) > size + 2
    ):
        return False
    alike = sum(one == other for step in (1, size) for one, other in zip(cells, cells[step:], strict=False))
    return 3 * alike >= 2 * size * (size - 1)


def drawn_in(table: Table, window: Window, cells: Sequence[str]) -> Drawn:
    grid = Grid(size := len(window.rows), size)
    if not table.is_sheet:
        return drawn_in_text([table.rows[y] for y in window.rows if y in table.rows], size)
    styles = dict(zip(grid.cells, map(table.formats.get, window.places()), strict=True))
    # Beside a spacer or within a merged cell, a border parts no two cells.
    is_spaced = any(lines[-1] - lines[0] >= size for lines in window)
    pens = {} if is_spaced else _pens(styles, grid)
    keys, unread = _bordered(pens, grid)
    looks = [(style.fill, style.is_crossed) if style else ("", False) for style in styles.values()]
    heavy = {wall for wall, pen in pens.items() if pen.weight >= MEDIUM}
    has_boxes = bool(heavy) and heavy == _between(_houses({}, size), grid)
    keys, shaded = _shaded(looks, [bool(DIGITS.get(cell)) for cell in cells], keys, has_boxes)
    shapes = [Unread("the shapes drawn on the sheet are not read", may_be_harmless=True)] * table.has_drawings
    return keys, (*unread, *shaded, *shapes)


def drawn_in_text(rows: Sequence[Row], size: int) -> Drawn:
    """The box, where bars or gaps part every row alike."""
    if any(re.search(r"[\w.]\s*[<>]\s*[0-9._]", row.text) for row in rows):
        cause = "the signs < and > between its cells are not read; give the key rules with greater-than"
        return {}, (Unread(cause, frozenset({"greater-than"})),)
    if any(row.aligned for row in rows):
        return {}, ()
    # Where a jigsaw's walls are typed as bars, different numbers of cells lie between them.
    counts = ([len(re.findall("[0-9.]", part)) for part in re.split(f"[{BARS}]", row.text)] for row in rows)
    if size <= 9 and len({tuple(filter(None, row)) for row in counts if sum(row) == size}) > 1:
        cause = "its bars differ from row to row, and are not read; for a jigsaw, give the key regions"
        return {}, (Unread(cause, frozenset({"regions"})),)
    if size in (4, 9, 25) or any(len(row.cells) != size for row in rows):
        return {}, ()
    height, *others = {_boxes_in(row.text) for row in rows}  # a box is as high as a row has boxes
    return {} if others or not height else _box_keys(height, size), ()


def _boxes_in(text: str) -> int:
    parts = [part for part in re.split(f"[{BARS}]|  ", text) if part.strip()]
    return len(parts if len(parts) > 1 else text.split())


def _box_keys(height: int, size: int) -> dict[str, Any]:
    """Nothing for the usual box, or for lines that part only the rows or the columns."""
    width, rest = divmod(size, height)
    return (
        {}
        if rest or 1 in (height, width) or (height, width) == usual_box(size)
        else {"box": f"{height}x{width}"}
    )


def _between(labels: Sequence[Hashable], grid: Grid) -> set[Edge]:
    label = dict(zip(grid.cells, labels, strict=True))
    return {(one, other) for one, other in grid.edges if label[one] != label[other]}


def _houses(keys: Mapping[str, Any], size: int) -> Sequence[int]:
    """Each cell's region or box."""
    height = int(keys["box"].split("x")[0]) if "box" in keys else (usual_box(size) or (1, size))[0]
    return keys.get("regions") or box_labels(size, (height, size // height))


def _keys_of_walls(walls: Collection[Edge], grid: Grid) -> dict[str, Any]:
    """The box or the regions, where the walls part the grid into houses other than the usual boxes."""
    size, groups = grid.width, grid.groups(grid.cells, walls)
    if set(map(len, groups)) != {size}:
        return {}
    label = {cell: number for number, group in enumerate(groups) for cell in group}
    areas, height = [label[cell] for cell in grid.cells], max(groups[0])[0] + 1
    is_boxed = size % height == 0 and areas == box_labels(size, (height, size // height))
    return _box_keys(height, size) if is_boxed else {"regions": areas}


def _pens(styles: Mapping[Place, Format | None], grid: Grid) -> dict[Edge, Pen]:
    """Either of two cells may hold the border between them."""
    sides = {cell: style.borders if style else (None,) * 4 for cell, style in styles.items()}
    pens = {}
    for one, other in grid.edges:
        facing = (sides[one][3], sides[other][2]) if one[0] == other[0] else (sides[one][1], sides[other][0])
        if drawn := [pen for pen in facing if pen]:
            pens[one, other] = max(drawn)
    return pens


def _bordered(pens: Mapping[Edge, Pen], grid: Grid) -> Drawn:
    heaviest_first = sorted(set(pens.values()), reverse=True)
    by_pen = {pen: {wall for wall in pens if pens[wall] == pen} for pen in heaviest_first}
    by_weight = [{wall for wall in pens if pens[wall].weight >= pen.weight} for pen in heaviest_first]
    keys = next(filter(None, (_keys_of_walls(walls, grid) for walls in [*by_weight, *by_pen.values()])), {})
    around = _between(_houses(keys, grid.width), grid)

    def is_regular(walls: set[Edge]) -> bool:
        """Whether they are the houses' borders or all the others, or else lines right across the grid."""
        lines = Counter(("column", x) if y == below else ("row", y) for (y, x), (below, _) in walls)
        return walls <= around or walls >= set(grid.edges) - around or set(lines.values()) == {grid.width}

    odd = [pen for pen, walls in by_pen.items() if not is_regular(walls)]
    if not odd:
        return keys, ()
    # Cells that were pasted bring stray borders with them, but leave those of the boxes.
    is_jigsaw = odd[0].weight >= MEDIUM and not any(walls >= around for walls in by_weight[:1])
    cause = "its borders show neither boxes nor a jigsaw, and are not read; give the key regions or cages"
    supplied_by = frozenset({"cages"} if keys else {"regions", "cages"})
    return keys, (Unread(cause, supplied_by, may_be_harmless=not is_jigsaw),)


def _shaded(
    looks: Sequence[Hashable], is_clue: Sequence[bool], keys: dict[str, Any], has_boxes: bool
) -> Drawn:
    """`keys` are those that the borders show."""
    if len(set(looks)) == 1:
        return keys, ()
    size = round(sqrt(len(looks)))
    cells, houses = range(size * size), _houses(keys, size)

    def follows(group: Callable[[int], Hashable]) -> bool:
        """Whether the cells of each group look alike, apart from clues being set off."""
        seen = {(group(cell), is_clue[cell], looks[cell]) for cell in cells}
        return len(seen) == len({(part, clue) for part, clue, _ in seen})

    def stand_out(marked: set[int]) -> bool:
        """Whether these blanks look like no other blanks, and the rest look alike."""
        own, rest = (
            {looks[cell] for cell in part if not is_clue[cell]} for part in (marked, set(cells) - marked)
        )
        is_exact = {looks[cell] for cell in marked}.isdisjoint(
            looks[cell] for cell in cells if cell not in marked
        )
        return is_exact or (bool(own) and len(rest) == 1 and own.isdisjoint(rest))

    falling, rising = set(cells[:: size + 1]), set(cells[size - 1 : -1 : size - 1])
    panes = {y * size + x for y, x in product((1, 2, 3, 5, 6, 7), repeat=2)}
    for marked, what, key in (
        (falling | rising, "diagonals", "diagonals=true"),
        (falling, "diagonal", "rules=falling-diagonal"),
        (rising, "diagonal", "rules=rising-diagonal"),
        *[(panes, "windows", "rules=windoku")] * (size == 9),
    ):
        if stand_out(marked):
            return keys, _lacking(f"the shading of its {what} is not read; give the key {key}", key)
    grid = Grid(size, size)
    walls = _between(looks, grid)
    if not keys and not has_boxes and (coloured := _keys_of_walls(walls, grid)):
        return coloured, ()
    stripes = (lambda cell: cell // size, lambda cell: cell % size, lambda cell: sum(divmod(cell, size)) % 2)
    if any(map(follows, (houses.__getitem__, *stripes))):
        return keys, ()
    whole = [area for area in grid.groups(grid.cells, walls) if len(area) == size]
    has_a_house = any(len({houses[y * size + x] for y, x in area}) > 1 for area in whole)
    supplied_by = frozenset({"regions", "extra-region"} if has_a_house and not keys else ())
    cause = "its shading is not read, and may stand for a rule"
    return keys, (Unread(cause, supplied_by, may_be_harmless=not has_a_house),)

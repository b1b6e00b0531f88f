"""The borders and shading of cells, which calamine does not read."""

import io
import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, fromstring

from puzzlelab.io.workbook.package import Package, Place, placed_cells

_SIDES = ("top", "bottom", "left", "right")
DASHED, THIN, MEDIUM, THICK = range(1, 5)
_XLSX_WEIGHTS = {"thin": THIN, "medium": MEDIUM, "double": THICK, "thick": THICK}
_XLS_WEIGHTS = {1: THIN, 2: MEDIUM, 5: THICK, 6: THICK}
_POINTS = {"pt": 1.0, "px": 0.75, "in": 72.0, "cm": 28.35, "mm": 2.835}


class Pen(NamedTuple):
    """How a border is drawn. Of two, the heavier is the greater."""

    weight: int
    colour: str


class Format(NamedTuple):
    borders: tuple[Pen | None, ...]
    """Above, below, left and right of the cell."""
    fill: str
    """Equal for cells that are shaded alike, and "" for none."""
    is_crossed: bool
    """By a line from corner to corner."""
    is_aligned: bool
    digits: int = 0
    """Of a number that is shown with leading zeros."""

    @property
    def is_plain(self) -> bool:
        return not (any(self.borders) or self.fill or self.is_crossed or self.is_aligned or self.digits)


# .xlsx and .xlsm


def xlsx_formats(xlsx: Package, sheet: str) -> dict[Place, Format]:
    known = _xlsx_styles(xlsx.xml(xlsx.styles)) if xlsx.styles else {}
    cells = placed_cells(xlsx.xml(xlsx.sheets[sheet])) if known else ()
    return {place: known[cell.get("s", "")] for place, cell in cells if cell.get("s") in known}


def _xlsx_styles(styles: Element) -> dict[str, Format]:
    borders = {str(number): it for number, it in enumerate(styles.iterfind("{*}borders/{*}border"))}
    fills = {str(number): _xlsx_fill(it) for number, it in enumerate(styles.iterfind("{*}fills/{*}fill"))}
    zeros = {
        code.get("numFmtId"): len(code.attrib["formatCode"])
        for code in styles.iterfind("{*}numFmts/{*}numFmt")
        if not code.attrib["formatCode"].strip("0")
    }
    formats = {}
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        border = borders.get(style.get("borderId", ""), Element("border"))
        formats[str(number)] = Format(
            tuple(_xlsx_pen(border.find(f"{{*}}{side}")) for side in _SIDES),
            fills.get(style.get("fillId", ""), ""),
            _xlsx_pen(border.find("{*}diagonal")) is not None,
            style.find("{*}alignment[@horizontal]") is not None,
            zeros.get(style.get("numFmtId"), 0),
        )
    return {number: it for number, it in formats.items() if not it.is_plain}


def _xlsx_pen(side: Element | None) -> Pen | None:
    if side is None or (style := side.get("style", "none")) == "none":
        return None
    return Pen(_XLSX_WEIGHTS.get(style, MEDIUM if "medium" in style else DASHED), _xlsx_colours(side))


def _xlsx_fill(fill: Element) -> str:
    pattern = fill.find("{*}patternFill")
    if pattern is None:
        return f"gradient {_xlsx_colours(fill)}" if len(fill) else ""
    kind = pattern.get("patternType")
    return "" if kind in (None, "none") else f"{kind} {_xlsx_colours(fill)}"


def _xlsx_colours(element: Element) -> str:
    """Black and the automatic colour are "". Programs differ in the alpha digits before an RGB value."""
    values = (
        f"{key}={value[-6:] if key == 'rgb' else value}"
        for colour in element.iter()
        for key, value in sorted(colour.items())
        if key in ("rgb", "theme", "tint", "indexed")
    )
    return " ".join(value for value in values if value not in ("rgb=000000", "indexed=64", "theme=1"))


def xlsx_has_drawings(xlsx: Package, sheet: str) -> bool:
    """Whether it has shapes, or conditional shading that depends on where a cell is."""
    part = xlsx.sheets[sheet]
    if re.search(rb"formula>[^<]*\b(?:ROW|COLUMN)\(", xlsx.parts[part]):
        return True
    if not re.search(rb"[<:]drawing ", xlsx.parts[part]):
        return False
    drawings = (xlsx.parts.get(target, b"") for _, kind, target in xlsx.links(part) if kind == "drawing")
    return any(re.search(rb"[<:](?:sp|cxnSp)[ >]", drawing) for drawing in drawings)


# .ods


def ods_formats(parts: Mapping[str, bytes], sheet: str, height: int, width: int) -> dict[Place, Format]:
    """Of the first rows and columns alone, since a style may be repeated to the end of the sheet."""
    content = fromstring(parts["content.xml"])
    known = _ods_styles([fromstring(parts.get("styles.xml", b"<none/>")), content])
    table = _ods_table(content, sheet)
    columns = _repeated(table.iterfind(".//{*}table-column"), "columns", width)
    defaults = {x: column.get("default-cell-style-name") for xs, column, _ in columns for x in xs}
    formats = {}
    for ys, row, cells in _repeated(table.iterfind(".//{*}table-row"), "rows", height) if known else ():
        for xs, cell, _ in _repeated(iter(cells), "columns", width):
            own = cell.get("style-name") or row.get("default-cell-style-name")
            for y, x in product(ys, xs):
                if style := known.get(own or defaults.get(x) or ""):
                    formats[y, x] = style
    return formats


def ods_has_drawings(parts: Mapping[str, bytes], sheet: str) -> bool:
    if not re.search(rb":(?:custom-shape|line|polyline|ellipse|circle|rect|path) ", parts["content.xml"]):
        return False
    tags = {_local(it.tag) for it in _ods_table(fromstring(parts["content.xml"]), sheet).iter()}
    return not tags.isdisjoint(("custom-shape", "line", "polyline", "ellipse", "circle", "rect", "path"))


def _ods_table(content: Element, sheet: str) -> Element:
    return next(it for it in content.iterfind(".//{*}table") if _attributes(it).get("name") == sheet)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attributes(element: Element) -> dict[str, str]:
    return {_local(key): value for key, value in element.items()}


def _repeated(
    elements: Iterator[Element], axis: str, end: int
) -> Iterator[tuple[range, dict[str, str], Element]]:
    """Each element, with the rows or columns that it stands for and its attributes."""
    start = 0
    for element in elements:
        attributes = _attributes(element)
        stop = min(end, start + int(attributes.get(f"number-{axis}-repeated", 1)))
        yield range(start, stop), attributes, element
        if (start := stop) == end:
            return


def _ods_styles(documents: list[Element]) -> dict[str, Format]:
    properties: dict[str, dict[str, str]] = {}
    for style in (it for document in documents for it in document.iterfind(".//{*}style")):
        names = _attributes(style)
        if names.get("family") == "table-cell":
            merged = dict(properties.get(names.get("parent-style-name", ""), {}))
            for own in map(_attributes, style):
                merged |= {f"border-{side}": own["border"] for side in _SIDES if "border" in own} | own
            properties[names["name"]] = merged
    formats = {
        name: Format(
            tuple(_ods_pen(it.get(f"border-{side}", "none")) for side in _SIDES),
            it.get("background-color", "").replace("transparent", ""),
            any(_ods_pen(it.get(line, "none")) for line in ("diagonal-tl-br", "diagonal-bl-tr")),
            "text-align" in it,
        )
        for name, it in properties.items()
    }
    return {name: it for name, it in formats.items() if not it.is_plain}


def _ods_pen(border: str) -> Pen | None:
    """From a text such as `0.75pt solid #000000`."""
    if "none" in border or "hidden" in border:
        return None
    length = re.search(r"([0-9.]+)(pt|px|in|cm|mm)", border)
    points = (
        float(length[1]) * _POINTS[length[2]]
        if length
        else {"thick": 3, "medium": 2}.get(border.split()[0], 1)
    )
    colour = "".join(re.findall(r"#\w+", border))
    if points > 2.2 or "double" in border:
        return Pen(THICK, colour)
    return Pen(MEDIUM if points > 1.2 else THIN if "solid" in border and points > 0.3 else DASHED, colour)


# .xls


def xls_formats(data: bytes, sheet: str) -> dict[Place, Format]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    cells, known = book.sheet_by_name(sheet), list(map(_xls_format, book.xf_list))
    places = ((y, x) for y in range(cells.nrows) for x in range(cells.row_len(y)))
    return {place: style for place in places if not (style := known[cells.cell_xf_index(*place)]).is_plain}


def _xls_format(style: Any) -> Format:
    def pen(side: str) -> Pen | None:
        line, colour = (getattr(style.border, f"{side}_{what}") for what in ("line_style", "colour_index"))
        return (
            Pen(_XLS_WEIGHTS.get(line, DASHED), "" if colour in (0, 8, 64) else str(colour)) if line else None
        )

    fill = style.background
    return Format(
        tuple(map(pen, _SIDES)),
        f"{fill.fill_pattern} {fill.pattern_colour_index}" if fill.fill_pattern else "",
        bool(style.border.diag_line_style),
        bool(style.alignment.hor_align),
    )

"""A workbook's visible sheets. Calamine reads the values, and `formats` how the cells look."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from puzzlelab.errors import PuzzleError
from puzzlelab.io.workbook import formats, package
from puzzlelab.io.workbook.formats import Format
from puzzlelab.io.workbook.package import Package, Place, area_of, place_of, placed_cells, reading

MAX_AREA = 4_000_000
"""Cells from A1 to the last row and column with a value. Calamine holds them all."""
MAX_WRITTEN = 1_000_000
"""Cells with a value or a format, over all sheets."""
NO_SAVED_VALUE = "a formula with no saved value"
_MARGIN = 26
"""How far past the last value a format may matter."""


@dataclass
class Sheet:
    name: str
    rows: list[list[str]]
    """From A1, all of one length. An empty cell is ""."""
    _file: str
    _content: Package | dict[str, bytes] | bytes = field(repr=False)
    """Of an .xlsx, an .ods or an .xls file."""

    @cached_property
    def extent(self) -> tuple[range, range]:
        """The rows and columns that the file says it uses, empty cells included. Only .xlsx says."""
        xlsx = self._content
        xml = xlsx.parts[xlsx.sheets[self.name]] if isinstance(xlsx, Package) else b""
        stated = re.search(rb"""dimension ref=["']([A-Z0-9:]+)""", xml[:4000])
        return area_of(stated[1].decode() if stated else "")

    @cached_property
    def formats(self) -> Mapping[Place, Format]:
        """Of the cells that have any. They take longer to read than the values."""
        with reading(self._file):
            if isinstance(self._content, Package):
                return formats.xlsx_formats(self._content, self.name)
            if isinstance(self._content, bytes):
                return formats.xls_formats(self._content, self.name)
            height, width = len(self.rows), sum(map(len, self.rows[:1]))
            return formats.ods_formats(self._content, self.name, height + _MARGIN, width + _MARGIN)

    @cached_property
    def has_drawings(self) -> bool:
        """Whether something that `formats` does not show may be drawn over the cells."""
        with reading(self._file):
            if isinstance(self._content, Package):
                return formats.xlsx_has_drawings(self._content, self.name)
            return isinstance(self._content, dict) and formats.ods_has_drawings(self._content, self.name)


def read_sheets(name: str, data: bytes) -> list[Sheet]:
    with reading(name):
        parts = package.unpack(data) if data.startswith(b"PK") else {}
        is_xlsx = any(part.endswith("workbook.xml") for part in parts)
        if parts and not is_xlsx and "content.xml" not in parts:
            raise PuzzleError("not a workbook; unpack it, or save it as .xlsx or CSV")
        xlsx = Package(parts) if is_xlsx else None
        if xlsx:
            _check_size([parts.get(part, b"") for part in xlsx.sheets.values()])
        elif parts:
            _check_repeats(parts["content.xml"])
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
        values = {each: _rows(book.get_sheet_by_name(each, load_merged_cells=False), xlsx) for each in names}
        return [Sheet(each, rows, name, xlsx or parts or data) for each, rows in values.items()]


def _check_area(height: int, width: int) -> None:
    if height * width > MAX_AREA:
        raise PuzzleError(f"a sheet's values spread over the limit of {MAX_AREA:,} cells")


def _check_size(sheets: list[bytes]) -> None:
    """Before calamine makes room for a sheet: it would end the process if it found none."""
    if sum(xml.count(tag) for xml in sheets for tag in (b"<c ", b"<c>", b":c ", b":c>")) > MAX_WRITTEN:
        raise PuzzleError(f"over the limit of {MAX_WRITTEN:,} cells; save it as CSV")
    for xml in sheets:
        if not re.search(rb"""r=["'][A-Za-z](?:[A-Za-z]{2}|[A-Za-z]?[0-9]{5})""", xml):
            continue  # within ZZ9999, which there is room for
        names = re.findall(rb"""r=["']([A-Za-z]++)([0-9]++)["'][^<>]*+(?<!/)>""", xml)
        columns, rows = ({name[axis] for name in names} for axis in (0, 1))
        width = max((place_of(f"{column.decode()}1")[1] + 1 for column in columns), default=0)
        _check_area(max(map(int, rows), default=0), width)


def _check_repeats(content: bytes) -> None:
    """An .ods file writes equal neighbours once, so a few bytes can stand for a vast sheet."""
    for table in content.split(b"<table:table ")[1:]:
        height = width = y = x = 0
        for kind, attributes in re.findall(rb"table-(row|cell)\b(?<!</table:table-row)([^<>]*)>", table):
            repeats = re.search(rb"""-repeated=["']([0-9]+)""", attributes)
            step = int(repeats[1]) if repeats else 1
            y, x = (y + step, 0) if kind == b"row" else (y, x + step * bool(attributes))
            if b"value-type" in attributes:
                height, width = y, max(width, x)
        _check_area(height, width)


def _rows(sheet: Any, xlsx: Package | None) -> list[list[str]]:
    _check_area(*(last + 1 for last in sheet.end or (0, 0)))
    rows, characters = [], 0
    for values in sheet.to_python(skip_empty_area=False):
        rows.append([value if type(value) is str else _text(value) for value in values])
        if (characters := characters + sum(map(len, rows[-1]))) > package.MAX_UNPACKED_BYTES:
            raise package.too_large()  # cells can share one long text
    if xlsx and (unread := _unread(xlsx, xlsx.sheets[sheet.name])):
        height = max(len(rows), *(y + 1 for y, _ in unread))
        width = max(sum(map(len, rows[:1])), *(x + 1 for _, x in unread))
        _check_area(height, width)
        rows = [row + [""] * (width - len(row)) for row in rows + [[]] * (height - len(rows))]
        for (y, x), text in unread.items():
            rows[y][x] = text
    return rows


@lru_cache(maxsize=256, typed=True)
def _text(value: object) -> str:
    return f"{value:.15g}" if type(value) is float else str(value)


def _unread(xlsx: Package, part: str) -> dict[Place, str]:
    """The errors, and the formulas that were never calculated. Calamine shows both as empty cells."""
    if not any(mark in xlsx.parts[part] for mark in (b'"e"', b"'e'", b"<f", b":f>", b":f ")):
        return {}
    unread = {}
    for place, cell in placed_cells(xlsx.xml(part)):
        value = cell.findtext("{*}v")
        if cell.get("t") == "e":
            unread[place] = value or "#N/A"
        elif not value and cell.get("t", "n") == "n" and cell.find("{*}f") is not None:
            unread[place] = NO_SAVED_VALUE
    return unread

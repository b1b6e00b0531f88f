"""A copy of an .xlsx or .xlsm file in which only some cells differ.

A library that loads and saves a workbook drops whatever it does not know. So the cells are spliced into
the sheet's XML, and every other part is copied as it is.
"""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Mapping
from html import escape
from typing import TYPE_CHECKING

from puzzlelab.errors import PuzzleError
from puzzlelab.io.workbook.package import (
    Package,
    Place,
    area_of,
    links_part,
    name_of,
    place_of,
    reading,
    unpack,
)
from puzzlelab.io.workbook.splicing import Edit, Node, Styles, edited, element, parse

if TYPE_CHECKING:
    from pathlib import Path


_TYPES = "[Content_Types].xml"
_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_AFTER_CALCULATION = (
    "oleSize", "customWorkbookViews", "pivotCaches", "smartTagPr", "smartTagTypes", "webPublishing",
    "fileRecoveryPr", "webPublishObjects", "extLst",
)  # fmt: skip


def is_editable(data: bytes) -> bool:
    return data.startswith(b"PK") and b"workbook.xml" in data


def check_suffix(path: Path, workbook: bytes) -> None:
    """Excel opens a workbook that may have macros only if it is named .xlsm, and no other by that name.

    `workbook` is the input, or nothing if that is no workbook.
    """
    has_macros = is_editable(workbook) and b"macroEnabled" in unpack(workbook).get(_TYPES, b"")
    if path.suffix.lower() != (suffix := ".xlsm" if has_macros else ".xlsx"):
        reason = "keeps the input's macros" if has_macros else "has no macros"
        raise PuzzleError(f"{path}: the solved workbook {reason}, so its name must end in {suffix}")


class Editor:
    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        with reading(self._name):
            self.parts = unpack(data)
            self._package = Package(self.parts)
            self._styles = Styles(self.parts[self._package.styles]) if self._package.styles else None
            self.parts[_TYPES]

    def fill(self, sheet: str, groups: list[Mapping[Place, int | str]], colour: str) -> list[bool]:
        """Write each group of cells in this colour, unless one of them is computed or merged away."""
        with reading(self._name):
            part = self._package.sheets[sheet]
            root = parse(self.parts[part])
            rows = _numbered(root.all("sheetData")[0].all("row"), lambda name: int(name) - 1)
            cells = {y: _numbered(row.all("c"), lambda name: place_of(name)[1]) for y, row in rows.items()}
            is_taken = _taken(root, cells)
            written = [not any(map(is_taken, group)) for group in groups]
            values: dict[int, dict[int, int | str]] = {}
            for group, is_written in zip(groups, written, strict=True):
                for (y, x), value in group.items() if is_written else ():
                    values.setdefault(y, {})[x] = value
            if values:
                self.parts[part] = edited(self.parts[part], self._edits(root, rows, cells, values, colour))
                self._recalculate_on_opening()
            return written

    def _edits(
        self,
        root: Node,
        rows: dict[int, Node],
        cells: dict[int, dict[int, Node]],
        values: dict[int, dict[int, int | str]],
        colour: str,
    ) -> list[Edit]:
        (data,), prefix = root.all("sheetData"), root.prefix
        columns = [column.attributes for group in root.all("cols") for column in group.children]

        def cell(y: int, x: int) -> bytes:
            old = cells.get(y, {}).get(x)
            # A cell that is not written has the style of its row, or else of its column.
            style = next((c.get("style") for c in columns if int(c["min"]) <= x + 1 <= int(c["max"])), None)
            if y in rows and rows[y].attributes.get("customFormat") in ("1", "true"):
                style = rows[y].attributes.get("s")
            style = old.attributes.get("s") if old else style
            coloured = self._styles and self._styles.coloured(int(style or 0), colour)
            value = escape(str(values[y][x])).encode()
            if isinstance(values[y][x], int):
                return element(f"{prefix}c", element(f"{prefix}v", value), r=name_of((y, x)), s=coloured)
            text = element(f"{prefix}is", element(f"{prefix}t", value))
            return element(f"{prefix}c", text, r=name_of((y, x)), s=coloured, t="inlineStr")

        edits, new_rows = [], []
        for y in sorted(values):
            if y in rows:
                changes = [(*_slot(rows[y], cells[y], x), cell(y, x)) for x in sorted(values[y])]
                edits += rows[y].extended(changes, spans=None)
            else:
                content = b"".join(cell(y, x) for x in sorted(values[y]))
                new_rows.append((*_slot(data, rows, y), element(f"{prefix}row", content, r=y + 1)))
        for stated in root.all("dimension"):
            ys, xs = area_of(stated.attributes["ref"])
            all_ys, all_xs = (
                [*ys[:1], *ys[-1:], *values],
                [*xs[:1], *xs[-1:], *(x for v in values.values() for x in v)],
            )
            area = ":".join(name_of((end(all_ys), end(all_xs))) for end in (min, max))
            edits += stated.extended([], ref=area) if area != stated.attributes["ref"] else []
        return edits + data.extended(new_rows)

    def _recalculate_on_opening(self) -> None:
        """Formulas keep their saved values, but those that add up the grid are out of date."""
        sheets = (self.parts.get(part, b"") for part in self._package.sheets.values())
        if not any(re.search(rb"[<:]f[ >]", xml) for xml in sheets):
            return
        root = parse(self.parts[self._package.book])
        at = next((child.start for child in root.children if child.tag in _AFTER_CALCULATION), root.closing)
        edits = [(at, at, element(f"{root.prefix}calcPr", fullCalcOnLoad=1))]
        for stated in root.all("calcPr"):
            is_set = stated.attributes.get("fullCalcOnLoad") in ("1", "true")
            edits = [] if is_set else stated.extended([], fullCalcOnLoad=1)
        self.parts[self._package.book] = edited(self.parts[self._package.book], edits)

    def add_sheet(self, workbook: bytes) -> None:
        """Copy in the only sheet of a workbook that openpyxl has made, under a name that is free."""
        with reading(self._name):
            other = Package(unpack(workbook))
            ((title, part),) = other.sheets.items()
            names = {name.lower() for name in self._package.sheets}
            title = _free(lambda number: f"{title}{number or ''}", lambda name: name.lower() in names)
            folder = posixpath.dirname(self._package.book)
            target = _free(
                "worksheets/added{}.xml".format, lambda name: posixpath.join(folder, name) in self.parts
            )
            self.parts[posixpath.join(folder, target)] = self._adopted(other, part)
            ids = {link for link, _, _ in self._package.links(self._package.book)}
            link = _free("rIdAdded{}".format, ids.__contains__)
            self._append(
                _TYPES, "Override", PartName=posixpath.join("/", folder, target), ContentType=_SHEET_TYPE
            )
            kind = f"{_RELATIONSHIPS}/worksheet"
            self._append(links_part(self._package.book), "Relationship", Id=link, Type=kind, Target=target)
            (sheets,) = parse(self.parts[self._package.book]).all("sheets")
            number = 1 + max(int(sheet.attributes["sheetId"]) for sheet in sheets.children)
            linked = {"xmlns:r": _RELATIONSHIPS, "r:id": link}
            entry = element(f"{sheets.prefix}sheet", name=title, sheetId=number, **linked)
            self.parts[self._package.book] = edited(self.parts[self._package.book], sheets.appended(entry))

    def _adopted(self, other: Package, part: str) -> bytes:
        """The sheet with its texts in its cells, and with this workbook's numbers for its styles."""
        shared = [target for _, kind, target in other.links(other.book) if kind == "sharedStrings"]
        texts = re.findall(
            rb"<si>(.*?)</si>", b"".join(other.parts.get(name, b"") for name in shared), re.DOTALL
        )
        xml = re.sub(
            rb't="s"><v>(\d+)</v>',
            lambda cell: b't="inlineStr"><is>%s</is>' % texts[int(cell[1])],
            other.parts[part].replace(b' tabSelected="1"', b""),
        )
        styles = self._styles.adopt(other.parts[other.styles]) if self._styles and other.styles else []
        return re.sub(
            rb'(<c r="\w+") s="(\d+)"',
            lambda cell: cell[1] + (b' s="%d"' % styles[int(cell[2])] if styles else b""),
            xml,
        )

    def _append(self, part: str, tag: str, /, **attributes: object) -> None:
        root = parse(self.parts[part])
        self.parts[part] = edited(self.parts[part], root.appended(element(root.prefix + tag, **attributes)))

    def saved(self) -> bytes:
        styles = {self._package.styles: self._styles.saved()} if self._styles else {}
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in self.parts.items():
                archive.writestr(name, styles.get(name, content))
        return stream.getvalue()


def _free(name: Callable[[int], str], is_used: Callable[[str], bool]) -> str:
    return next(name(number) for number in range(1 << 20) if not is_used(name(number)))


def _numbered(nodes: list[Node], number_of: Callable[[str], int]) -> dict[int, Node]:
    """Rows or cells by their numbers from 0. One that does not state it follows the one before."""
    numbered, number = {}, -1
    for node in nodes:
        number = number_of(node.attributes["r"]) if "r" in node.attributes else number + 1
        numbered[number] = node
    return numbered


def _slot(parent: Node, children: dict[int, Node], number: int) -> tuple[int, int]:
    """The offsets of the row or cell with this number, or of the gap where it belongs."""
    if number in children:
        return children[number].start, children[number].end
    before = next((children[other] for other in range(number - 1, -1, -1) if other in children), None)
    at = before.end if before else parent.inside
    return at, at


def _taken(root: Node, cells: dict[int, dict[int, Node]]) -> Callable[[Place], bool]:
    """Whether a cell has a formula or its result, or is under another's merged area."""
    formulas = {(y, x): f for y, row in cells.items() for x, cell in row.items() for f in cell.all("f")}
    spilled = [
        area_of(f.attributes.get("ref", "")) for f in formulas.values() if f.attributes.get("t") == "array"
    ]
    merged = [area_of(area.attributes["ref"]) for group in root.all("mergeCells") for area in group.children]
    return lambda place: (
        place in formulas
        or any(place[0] in ys and place[1] in xs for ys, xs in spilled)
        or any(place[0] in ys and place[1] in xs and place != (ys[0], xs[0]) for ys, xs in merged)
    )

"""The zip archive of an .xlsx or .ods file, and the limits on unpacking it."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element, fromstring

from puzzlelab.errors import PuzzleError

MAX_UNPACKED_BYTES = 50 << 20
_MAX_PARTS = 10_000

Place = tuple[int, int]
"""A cell's row and column, from 0."""


@contextmanager
def reading(name: str) -> Iterator[None]:
    """A damaged file is met with any kind of exception, a Rust panic included."""
    try:
        yield
    except PuzzleError as error:
        raise PuzzleError(f"{name}: {error}") from None
    except BaseException as error:
        is_damage = isinstance(error, Exception) and not isinstance(error, MemoryError)
        if not is_damage and type(error).__name__ != "PanicException":
            raise
        cause = f"not a readable Excel workbook or .ods file ({str(error)[:100]})"
        raise PuzzleError(f"{name}: {cause}; save it as .xlsx or CSV, with no password") from None


def too_large() -> PuzzleError:
    return PuzzleError(f"it unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MB")


def unpack(data: bytes) -> dict[str, bytes]:
    """Each part by its name, in the archive's order."""
    parts = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        listed = archive.infolist()
        if len(listed) > _MAX_PARTS or sum(part.file_size for part in listed) > MAX_UNPACKED_BYTES:
            raise too_large()
        for part in listed:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("an unusual compression")
            # A stated size may be false. Reading no more than it keeps the limit, and fails the checksum.
            with archive.open(part) as stream:
                content = parts[part.filename] = stream.read(part.file_size + 1)
            if part.filename.endswith((".xml", ".rels")) and b"<!ENTITY" in content.replace(b"\0", b""):
                raise PuzzleError("XML entities are not accepted")
    return parts


class Package:
    """The parts of an .xlsx or .xlsm file, and which is which."""

    def __init__(self, parts: dict[str, bytes]) -> None:
        self.parts = parts
        self.book = next(part for _, kind, part in self.links("") if kind == "officeDocument")
        links = self.links(self.book)
        self.styles = next((part for _, kind, part in links if kind == "styles"), None)
        by_id = {link: part for link, _, part in links}
        self.sheets = {
            sheet.attrib["name"]: by_id.get(link, "")
            for sheet in self.xml(self.book).iterfind("{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }

    def xml(self, part: str) -> Element:
        return fromstring(self.parts[part])

    def links(self, part: str) -> list[tuple[str, str, str]]:
        """The id, kind and target of each of a part's relationships."""
        folder = posixpath.join("/", posixpath.dirname(part))
        return [
            (
                link.attrib["Id"],
                posixpath.basename(link.attrib["Type"]),
                posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in self.xml(links_part(part))
        ]


def links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def column_name(index: int) -> str:
    return (column_name(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def name_of(place: Place) -> str:
    return f"{column_name(place[1])}{place[0] + 1}"


def place_of(name: str) -> Place:
    """From a name such as B7."""
    letters = name.rstrip("0123456789")
    column = 0
    for letter in letters.upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(name[len(letters) :]) - 1, column - 1


def area_of(name: str) -> tuple[range, range]:
    """The rows and the columns of a range such as B7:C9. Anything else is empty."""
    if not (corners := re.findall("[A-Z]{1,3}[0-9]{1,7}", name)):
        return range(0), range(0)
    (top, left), (bottom, right) = place_of(corners[0]), place_of(corners[-1])
    return range(top, bottom + 1), range(left, right + 1)


def placed_cells(sheet: Element) -> Iterator[tuple[Place, Element]]:
    """A row or a cell that does not state its place follows the one before."""
    y = -1
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        y, x = int(row.get("r", y + 2)) - 1, -1
        for cell in row:
            x = place_of(cell.attrib["r"])[1] if "r" in cell.attrib else x + 1
            yield (y, x), cell

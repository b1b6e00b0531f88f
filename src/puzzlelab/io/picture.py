"""SVG drawings. Every text and attribute is escaped here, so a user's words stay words."""

import math
import re
from collections.abc import Sequence
from html import escape
from typing import Literal

INK = "#1f2933"
BLUE = "#1d4ed8"
SANS_SERIF = "Helvetica, Arial, sans-serif"
PALETTE = (
    "#e76f6f", "#f2a65a", "#f4d35e", "#8ccf7e", "#4fb3a9", "#6cb4ee", "#8e8ee8", "#c98bdb", "#f29cc0",
    "#b99470", "#a9b8c4", "#c3d96b", "#3f8fc5", "#d9773f", "#5aa469", "#b0609c", "#9fe0dc", "#ead7b0",
)  # fmt: skip

_GAP = 16
_CHARACTER_WIDTH = 9.65
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Picture:
    """A drawing with its origin at the top left. Underscores in attribute names stand for hyphens."""

    def __init__(self, width: float, height: float) -> None:
        self.width = width
        self.height = height
        self._elements: list[str] = []

    def add(self, tag: str, text: str = "", **attributes: str | float) -> None:
        pairs = "".join(f' {key.replace("_", "-")}="{_escaped(value)}"' for key, value in attributes.items())
        self._elements.append(f"<{tag}{pairs}>{_escaped(text)}</{tag}>" if text else f"<{tag}{pairs}/>")

    def label(self, text: str, x: float, y: float, size: float, **attributes: str | float) -> None:
        """Write text whose middle is at (x, y)."""
        style: dict[str, str | float] = {"text_anchor": "middle", "fill": INK, **attributes}
        self.add("text", text, x=x, y=y + size * 0.35, font_size=size, **style)

    def place(self, other: "Picture", x: float, y: float, scale: float = 1) -> None:
        scaling = f" scale({scale:g})" if scale != 1 else ""
        self._elements += [f'<g transform="translate({x:g} {y:g}){scaling}">', *other._elements, "</g>"]

    def to_svg(self) -> str:
        width, height = math.ceil(self.width), math.ceil(self.height)
        return "\n".join([
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
            f' viewBox="0 0 {width} {height}" font-family="{SANS_SERIF}">',
            '<rect width="100%" height="100%" fill="white"/>',
            *self._elements,
            "</svg>\n",
        ])  # fmt: skip


def sheet(pictures: Sequence[Picture], columns: int | None = None) -> Picture:
    """Lay pictures out in reading order, by default on a page a little wider than it is tall."""
    width = max(picture.width for picture in pictures) + _GAP
    height = max(picture.height for picture in pictures) + _GAP
    columns = min(len(pictures), columns or math.ceil(math.sqrt(1.4 * len(pictures) * height / width)))
    page = Picture(columns * width + _GAP, math.ceil(len(pictures) / columns) * height + _GAP)
    for index, picture in enumerate(pictures):
        page.place(picture, _GAP + index % columns * width, _GAP + index // columns * height)
    return page


def text_picture(text: str) -> Picture:
    lines = text.splitlines() or [""]
    picture = Picture(32 + _CHARACTER_WIDTH * max(map(len, lines)), 24 + 24 * len(lines))
    for row, line in enumerate(lines):
        spaced = line.replace(" ", "\N{NO-BREAK SPACE}")  # SVG collapses ordinary spaces
        indent = len(line) - len(line.lstrip(" "))
        picture.label(
            spaced[indent:],
            16 + _CHARACTER_WIDTH * indent,
            24 + 24 * row,
            16,
            text_anchor="start",
            font_family="monospace",
        )
    return picture


def _escaped(value: str | float) -> str:
    return escape(_NOT_IN_XML.sub("\ufffd", value)) if isinstance(value, str) else f"{value:g}"


# Pictures on A4 pages, and as PNG or PDF. Typst renders them, as it brings fonts of its own.

_PAGE_WIDTH, _PAGE_HEIGHT = 595, 842
_MARGIN = 36
_PAGE_GAP = 14
_HEADING = 28
_CAPTION = 30
_SMALLEST_SCALE = 0.44
"""Six 9x9 sudokus fit on a page, with cells of 8 mm."""
_LARGEST_SCALE = 1.2
_MOST_ON_A_PAGE = 12

_PIXELS_A_UNIT = 2
_MOST_PIXELS = 40_000_000

# Typst always has the last of each list, even on a machine with no fonts.
_FONTS = {
    SANS_SERIF: "Helvetica, Arial, Liberation Sans, DejaVu Sans, DejaVu Sans Mono",
    "monospace": "DejaVu Sans Mono",
}
# The pictures come in as data, so no text of a user's is ever read as Typst.
_DOCUMENT = b"""
#set page(width: auto, height: auto, margin: 0pt)
#for number in range(sys.inputs.len() - 1) {
  let picture = image(bytes(sys.inputs.at(str(number))), format: "svg", width: float(sys.inputs.width) * 1pt)
  page(picture)
}
"""


def captioned(picture: Picture, caption: str) -> Picture:
    framed = Picture(max(picture.width, 9.5 * len(caption)), picture.height + _CAPTION)
    framed.label(caption, 4, _CAPTION / 2, 17, text_anchor="start")
    framed.place(picture, 0, _CAPTION)
    return framed


def pages(pictures: Sequence[Picture], heading: str = "", per_page: int | None = None) -> list[Picture]:
    """Lay pictures out in reading order: by default, as many to a page as stay large enough to write in."""
    width = max(picture.width for picture in pictures)
    height = max(picture.height for picture in pictures)
    room_across, room_down = (
        _PAGE_WIDTH - 2 * _MARGIN + _PAGE_GAP,
        _PAGE_HEIGHT - 2 * _MARGIN - _HEADING + _PAGE_GAP,
    )

    def layout(number: int) -> tuple[float, int]:
        """The largest scale at which so many fit, and the columns that allow it."""
        return max(
            (
                min((room_across / columns - _PAGE_GAP) / width, (room_down / rows - _PAGE_GAP) / height),
                columns,
            )
            for columns in range(1, number + 1)
            for rows in [math.ceil(number / columns)]
        )

    legible = [number for number in range(1, _MOST_ON_A_PAGE + 1) if layout(number)[0] >= _SMALLEST_SCALE]
    per_page = min(len(pictures), per_page or max(legible, default=1))
    scale, columns = layout(per_page)
    scale = min(scale, _LARGEST_SCALE)
    across, down = width * scale + _PAGE_GAP, height * scale + _PAGE_GAP
    left = (_PAGE_WIDTH - columns * across + _PAGE_GAP) / 2
    laid_out = []
    for first in range(0, len(pictures), per_page):
        page = Picture(_PAGE_WIDTH, _PAGE_HEIGHT)
        if heading:
            page.label(heading, _PAGE_WIDTH / 2, _MARGIN + 6, 15, font_weight="bold")
        for index, picture in enumerate(pictures[first : first + per_page]):
            row, column = divmod(index, columns)
            page.place(picture, left + column * across, _MARGIN + _HEADING + row * down, scale)
        laid_out.append(page)
    return laid_out


def to_png(picture: Picture) -> bytes:
    density = min(_PIXELS_A_UNIT, math.sqrt(_MOST_PIXELS / (picture.width * picture.height)))
    return _rendered([picture], "png", pixels_an_inch=72 * density)


def to_pdf(laid_out: Sequence[Picture]) -> bytes:
    return _rendered(laid_out, "pdf")


def _rendered(
    pictures: Sequence[Picture], form: Literal["png", "pdf"], pixels_an_inch: float | None = None
) -> bytes:
    import typst

    inputs = {str(number): _with_known_fonts(picture.to_svg()) for number, picture in enumerate(pictures)}
    inputs["width"] = str(math.ceil(pictures[0].width))
    return typst.compile(_DOCUMENT, format=form, ppi=pixels_an_inch, sys_inputs=inputs, pdf_tags=False)


def _with_known_fonts(svg: str) -> str:
    for generic, named in _FONTS.items():
        svg = svg.replace(f'font-family="{generic}"', f'font-family="{named}"')
    return svg


PICTURE_FORMATS = (".svg", ".png", ".pdf")


def rendered(pictures: Sequence[Picture], suffix: str) -> bytes:
    """The pictures as one file in any of `PICTURE_FORMATS`: on pages, or else on one sheet."""
    if suffix == ".pdf":
        return to_pdf(pages(pictures))
    whole = pictures[0] if len(pictures) == 1 else sheet(pictures)
    return to_png(whole) if suffix == ".png" else whole.to_svg().encode()

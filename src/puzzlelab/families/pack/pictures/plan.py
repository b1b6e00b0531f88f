"""A packing from above as SVG, layer by layer."""

import math
from collections.abc import Sequence
from typing import Any

from puzzlelab.families.pack.lattices import BALL, HEX, SQUARE, TRIANGLE
from puzzlelab.families.pack.pictures.scene import GAP, Scene, blended, ink_on
from puzzlelab.io.picture import INK, Picture

XY = tuple[float, float]

GAP_COLOUR = "#f1f3f5"
_PIXELS = {SQUARE: 32, HEX: 34, TRIANGLE: 44, BALL: 34}
"""For a length of 1."""
_CORNERS = {SQUARE: (4, 0.5**0.5, 45), HEX: (6, 3**-0.5, 30), TRIANGLE: (3, 3**-0.5, 90)}
"""How many a cell has, how far they are from its centre, and the angle of the first."""
_MARGIN, _CAPTION, _PAGE_WIDTH = 8, 22, 980


def plan(scene: Scene, *, with_names: bool = True) -> Picture:
    view = _View(scene, with_names=with_names)
    layers: list[list[int]] = [[] for _ in range(scene.size[0])]
    for cell, (layer, _, _) in enumerate(scene.spots):
        layers[layer].append(cell)
    if len(layers) == 1:
        return view.layer(layers[0])
    return flowed([captioned(view.layer(cells), f"layer {number}") for number, cells in enumerate(layers, 1)])


def captioned(picture: Picture, caption: str) -> Picture:
    whole = Picture(max(picture.width, 7.5 * len(caption) + _MARGIN), picture.height + _CAPTION)
    whole.place(picture, (whole.width - picture.width) / 2, 0)
    whole.label(caption, whole.width / 2, picture.height + _CAPTION / 2 - 3, 12)
    return whole


def flowed(pictures: Sequence[Picture]) -> Picture:
    """Pictures in rows, as words are in lines."""
    rows: list[list[Picture]] = [[]]
    for picture in pictures:
        if rows[-1] and sum(each.width for each in rows[-1]) + picture.width > _PAGE_WIDTH:
            rows.append([])
        rows[-1].append(picture)
    page = Picture(0, 0)
    for row in filter(None, rows):
        left = 0.0
        page.height += max(each.height for each in row)
        for picture in row:
            page.place(picture, left, page.height - picture.height)
            left += picture.width
        page.width = max(page.width, left)
    return page


def stacked(*pictures: Picture) -> Picture:
    page = Picture(max(picture.width for picture in pictures), 0)
    for picture in pictures:
        page.place(picture, 0, page.height)
        page.height += picture.height
    return page


def path_through(points: Sequence[XY]) -> str:
    return "M" + "L".join(f"{round(x, 1):g} {round(y, 1):g}" for x, y in points)


class _View:
    """All layers share one frame, so that a cell is drawn where it lies above the others."""

    def __init__(self, scene: Scene, *, with_names: bool) -> None:
        self._scene, self._pixels, self._with_names = scene, _PIXELS[scene.lattice], with_names
        self._centres = [(x * self._pixels, y * self._pixels) for _, y, x in scene.centres]
        xs, ys = zip(
            *(corner for cell in range(len(scene.cells)) for corner in self._corners(cell)), strict=True
        )
        left, top = min(xs) - _MARGIN, min(ys) - _MARGIN
        self._centres = [(x - left, y - top) for x, y in self._centres]
        self._size = round(max(xs) + _MARGIN - left, 1), round(max(ys) + _MARGIN - top, 1)

    def layer(self, cells: list[int]) -> Picture:
        picture = Picture(*self._size)
        areas: dict[int, list[int]] = {}
        for cell in cells:
            areas.setdefault(self._scene.owners[cell], []).append(cell)
        (self._draw_balls if self._scene.lattice is BALL else self._draw_tiles)(picture, areas)
        for owner, area in areas.items():
            self._draw_names(picture, owner, area)
        return picture

    def _corners(self, cell: int) -> list[XY]:
        """For a ball, those of the square around it."""
        lattice, (x, y) = self._scene.lattice, self._centres[cell]
        number, reach, first = _CORNERS.get(lattice, _CORNERS[SQUARE])
        first += 180 * lattice.site(self._scene.cells[cell])
        angles = (math.radians(first + 360 * corner / number) for corner in range(number))
        return [
            (x + self._pixels * reach * math.cos(a), y + self._pixels * reach * math.sin(a)) for a in angles
        ]

    def _draw_tiles(self, picture: Picture, areas: dict[int, list[int]]) -> None:
        seams, outlines = [], []
        for owner, area in areas.items():
            members, tiles = set(area), [self._corners(cell) for cell in area]
            picture.add(
                "path", d="".join(f"{path_through(tile)}z" for tile in tiles), fill=self._colour(owner)
            )
            for cell, tile in zip(area, tiles, strict=True):
                x, y = self._centres[cell]
                joined = [near for near in self._scene.touching[cell] if near in members]
                for start, end in zip(tile, tile[1:] + tile[:1], strict=True):
                    beyond = (start[0] + end[0] - x, start[1] + end[1] - y)
                    across = [near for near in joined if math.dist(self._centres[near], beyond) < 1]
                    if not across:
                        outlines.append(path_through([start, end]))
                    elif cell < across[0]:
                        seams.append(path_through([start, end]))
        if seams:
            picture.add("path", d="".join(seams), stroke=INK, stroke_opacity=0.13, fill="none")
        picture.add(
            "path", d="".join(outlines), stroke=INK, stroke_width=2.2, stroke_linecap="round", fill="none"
        )

    def _draw_balls(self, picture: Picture, areas: dict[int, list[int]]) -> None:
        """Each ball is a dot, and each two of a piece that touch have a bar between them."""
        for owner, area in areas.items():
            members, centres, colour = set(area), self._centres, self._colour(owner)
            dots = "".join(path_through([centres[cell]] * 2) for cell in area)
            pairs = [(a, b) for a in area for b in self._scene.touching[a] if a < b and b in members]
            bars = "".join(path_through([centres[a], centres[b]]) for a, b in pairs if owner != GAP)
            rim = blended(colour, INK, 0.3 if owner == GAP else 0.8)
            for stroke, extra in ((rim, 3), (colour, 0)):
                for path, width in ((bars, 0.32), (dots, 0.8)):
                    if path:
                        thickness = width * self._pixels + extra
                        picture.add(
                            "path",
                            d=path,
                            stroke=stroke,
                            stroke_width=thickness,
                            stroke_linecap="round",
                            fill="none",
                        )

    def _draw_names(self, picture: Picture, owner: int, area: list[int]) -> None:
        scene, is_solid = self._scene, self._scene.size[0] > 1
        if owner == GAP:
            area = [cell for cell in area if cell in scene.optional]
        elif not self._with_names or not (is_solid or len(set(scene.names)) > 1 or owner in scene.given):
            area = []
        elif not is_solid:  # in a solid, one piece can show as several patches of a layer
            x, y = (
                sum(values) / len(area)
                for values in zip(*(self._centres[cell] for cell in area), strict=True)
            )
            area = [min(area, key=lambda cell: math.dist(self._centres[cell], (x, y)))]
        room = 44 if scene.lattice in (SQUARE, HEX) else 30 if scene.lattice is TRIANGLE else 38
        style: dict[str, Any] = (
            {"font_weight": "bold", "text_decoration": "underline"} if owner in scene.given else {}
        )
        for cell in area:
            text = scene.text(cell)
            size = min(14, room / len(text))
            picture.label(text, *self._centres[cell], size, fill=ink_on(self._colour(owner)), **style)

    def _colour(self, owner: int) -> str:
        return GAP_COLOUR if owner == GAP else self._scene.colours[owner]

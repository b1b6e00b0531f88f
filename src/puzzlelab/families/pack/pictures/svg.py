"""A packing as SVG: from above, layer by layer, and a solid in perspective too."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from puzzlelab.families.pack.lattices import BALL, HEX, SQUARE, TRIANGLE, Point
from puzzlelab.families.pack.pictures.scene import (
    GAP,
    Scene,
    blended,
    ink_on,
    loose_pieces,
    scene_of,
    unsolved_scene,
)
from puzzlelab.families.pack.rules import Pack, Packing
from puzzlelab.io.picture import INK, Picture

XY = tuple[float, float]

_GAP_COLOUR = "#f1f3f5"
_PIXELS = {SQUARE: 32, HEX: 34, TRIANGLE: 44, BALL: 34}
"""For a length of 1."""
_CORNERS = {SQUARE: (4, 0.5**0.5, 45), HEX: (6, 3**-0.5, 30), TRIANGLE: (3, 3**-0.5, 90)}
"""How many a cell has, how far they are from its centre, and the angle of the first."""
_MARGIN, _CAPTION, _PAGE_WIDTH = 8, 22, 980
_SCALE_IN_TRAY = 0.65


def solution_picture(puzzle: Pack, packing: Packing) -> Picture:
    scene = scene_of(puzzle, packing)
    return _stacked(_plan(scene), _building_steps(scene)) if scene.size[0] > 1 else _plan(scene)


def unsolved_picture(puzzle: Pack) -> Picture:
    """The board, and under it the pieces that are not on it."""
    tray = [_captioned(_loose(scene), caption) for scene, caption in loose_pieces(puzzle)]
    return _stacked(_plan(unsolved_scene(puzzle)), _flowed(tray))


def _loose(scene: Scene) -> Picture:
    view = _solid_view(scene) if scene.size[0] > 1 else _plan(scene, with_names=False)
    small = Picture(view.width * _SCALE_IN_TRAY + 8, view.height * _SCALE_IN_TRAY)
    small.place(view, 4, 0, _SCALE_IN_TRAY)
    return small


def thumbnail(puzzle: Pack, packing: Packing) -> Picture:
    return _plan(scene_of(puzzle, packing))


# The plan of each layer


def _plan(scene: Scene, *, with_names: bool = True) -> Picture:
    view = _View(scene, with_names=with_names)
    layers: list[list[int]] = [[] for _ in range(scene.size[0])]
    for cell, (layer, _, _) in enumerate(scene.spots):
        layers[layer].append(cell)
    if len(layers) == 1:
        return view.layer(layers[0])
    return _flowed(
        [_captioned(view.layer(cells), f"layer {number}") for number, cells in enumerate(layers, 1)]
    )


def _captioned(picture: Picture, caption: str) -> Picture:
    whole = Picture(max(picture.width, 7.5 * len(caption) + _MARGIN), picture.height + _CAPTION)
    whole.place(picture, (whole.width - picture.width) / 2, 0)
    whole.label(caption, whole.width / 2, picture.height + _CAPTION / 2 - 3, 12)
    return whole


def _flowed(pictures: Sequence[Picture]) -> Picture:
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


def _stacked(*pictures: Picture) -> Picture:
    page = Picture(max(picture.width for picture in pictures), 0)
    for picture in pictures:
        page.place(picture, 0, page.height)
        page.height += picture.height
    return page


def _path_through(points: Sequence[XY]) -> str:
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
                "path", d="".join(f"{_path_through(tile)}z" for tile in tiles), fill=self._colour(owner)
            )
            for cell, tile in zip(area, tiles, strict=True):
                x, y = self._centres[cell]
                joined = [near for near in self._scene.touching[cell] if near in members]
                for start, end in zip(tile, tile[1:] + tile[:1], strict=True):
                    beyond = (start[0] + end[0] - x, start[1] + end[1] - y)
                    across = [near for near in joined if math.dist(self._centres[near], beyond) < 1]
                    if not across:
                        outlines.append(_path_through([start, end]))
                    elif cell < across[0]:
                        seams.append(_path_through([start, end]))
        if seams:
            picture.add("path", d="".join(seams), stroke=INK, stroke_opacity=0.13, fill="none")
        picture.add(
            "path", d="".join(outlines), stroke=INK, stroke_width=2.2, stroke_linecap="round", fill="none"
        )

    def _draw_balls(self, picture: Picture, areas: dict[int, list[int]]) -> None:
        """Each ball is a dot, and each two of a piece that touch have a bar between them."""
        for owner, area in areas.items():
            members, centres, colour = set(area), self._centres, self._colour(owner)
            dots = "".join(_path_through([centres[cell]] * 2) for cell in area)
            pairs = [(a, b) for a in area for b in self._scene.touching[a] if a < b and b in members]
            bars = "".join(_path_through([centres[a], centres[b]]) for a, b in pairs if owner != GAP)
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
        return _GAP_COLOUR if owner == GAP else self._scene.colours[owner]


# A solid in perspective, and the steps that build it piece by piece. Layer 1 is on the table.

_CAMERA_PIXELS = 28
_TURN, _TILT = math.radians(28), math.radians(30)
"""The eye is to the right of the front, and above."""
_DISTANCE = 5
"""Of the eye, in lengths of the solid's diagonal."""
_SHADES = (("#ffffff", 0.25), (INK, 0.04), (INK, 0.24))
"""What is blended into the top, the front and the right of a cube."""
_PALENESS = 0.68
_BALL_RADIUS = 0.46
_MOST_STEPS = 30


def _building_steps(scene: Scene) -> Picture:
    """Each step shows the next piece in its place and, clear of all that could hide it, above."""
    order = _building_order(scene)
    a_step = math.ceil(len(order) / _MOST_STEPS) or 1
    heights = [height for height, _, _ in scene.centres]
    deep = max(math.dist(scene.centres[0][1:], centre[1:]) for centre in scene.centres)
    built: dict[int, str] = {}
    steps: list[Picture] = []
    for first in range(0, len(order), a_step):
        pieces = order[first : first + a_step]
        new = {cell: scene.colours[piece] for piece in pieces for cell in scene.pieces[piece]}
        lift = (
            max(heights[cell] for cell in built | new) - min(heights[cell] for cell in new) + 1.3 + deep / 2
        )
        camera = _Camera(scene)
        camera.draw_floor()
        camera.draw(built | new)
        if a_step == 1:
            camera.draw(new, lift)
        caption = scene.labels[pieces[0]] if a_step == 1 else f"{len(pieces)} more"
        is_given = scene.given.issuperset(pieces)
        steps.append(_captioned(camera.picture(), f"{len(steps) + 1}. {caption}{' (placed)' * is_given}"))
        built |= {cell: blended(colour, "#ffffff", _PALENESS) for cell, colour in new.items()}
    return _flowed([*steps, _captioned(_solid_view(scene), "finished")] if steps else [])


def _solid_view(scene: Scene) -> Picture:
    camera = _Camera(scene)
    camera.draw({cell: scene.colours[owner] for cell, owner in enumerate(scene.owners) if owner >= 0})
    return camera.picture()


def _building_order(scene: Scene) -> list[int]:
    """Placed pieces first. Then always one that rests on no piece still to come, as far back as can be."""
    heights = [height for height, _, _ in scene.centres]
    rests_on = [
        {
            scene.owners[near]
            for cell in cells
            for near in scene.touching[cell]
            if heights[near] < heights[cell] - 0.1
        }
        - {piece}
        for piece, cells in enumerate(scene.pieces)
    ]
    lowness = [
        (min(heights[cell] for cell in cells), sum(sum(scene.centres[cell]) for cell in cells) / len(cells))
        for cells in scene.pieces
    ]
    left, order = set(range(len(scene.pieces))), []
    while left:
        order.append(
            min(left, key=lambda p: (p not in scene.given, not left.isdisjoint(rests_on[p]), lowness[p]))
        )
        left.remove(order[-1])
    return order


class _Camera:
    """Paints from the back to the front, and then crops to what was painted."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._canvas = scene, Picture(0, 0)
        self._painted: list[XY] = []
        low, high = ([end(values) for values in zip(*scene.centres, strict=True)] for end in (min, max))
        self._middle = [(a + b) / 2 for a, b in zip(low, high, strict=True)]
        self._distance = _DISTANCE * (math.dist(low, high) + 3)

    def draw_floor(self) -> None:
        """The outline of layer 1."""
        for (layer, _, _), (z, y, x) in zip(self._scene.spots, self._scene.centres, strict=True):
            if layer == 0 and self._scene.lattice is BALL:
                angles = (step * math.pi / 8 for step in range(16))
                self._polygon(
                    [(z - 0.4, y + 0.4 * math.sin(a), x + 0.4 * math.cos(a)) for a in angles],
                    _GAP_COLOUR,
                    0.3,
                )
            elif layer == 0:
                self._polygon(_face((z - 1, y, x), 0), _GAP_COLOUR, 0.3)

    def draw(self, colours: Mapping[int, str], lift: float = 0) -> None:
        """The cells that have a colour here."""
        scene = self._scene
        centres = {cell: (scene.centres[cell][0] + lift, *scene.centres[cell][1:]) for cell in colours}
        if scene.lattice is BALL:
            for cell in sorted(colours, key=lambda cell: self._project(centres[cell])[2]):
                # A piece in the air has small balls on sticks, which show the way that it lies.
                joined = [centres[near] for near in scene.touching[cell] if lift and near in colours]
                self._ball(centres[cell], colours[cell], joined)
            return
        # The eye is beyond the solid along each axis, so a cube can hide only those before it in this order.
        filled = set(centres.values())
        for cell, axis in product(sorted(colours), range(3)):
            z, y, x = centres[cell]
            if (z + (axis == 0), y + (axis == 1), x + (axis == 2)) not in filled:
                self._polygon(_face(centres[cell], axis), blended(colours[cell], *_SHADES[axis]), 0.75)

    def picture(self) -> Picture:
        xs, ys = zip(*self._painted, strict=True)
        picture = Picture(max(xs) - min(xs) + 2 * _MARGIN, max(ys) - min(ys) + 2 * _MARGIN)
        picture.place(self._canvas, _MARGIN - min(xs), _MARGIN - min(ys))
        return picture

    def _project(self, point: Point) -> Point:
        """Across and down the page, and the pixels for a length of 1 there, which grow towards the eye."""
        up, front, right = (value - middle for value, middle in zip(point, self._middle, strict=True))
        across = right * math.cos(_TURN) - front * math.sin(_TURN)
        near = right * math.sin(_TURN) + front * math.cos(_TURN)
        down, near = (
            near * math.sin(_TILT) - up * math.cos(_TILT),
            near * math.cos(_TILT) + up * math.sin(_TILT),
        )
        scale = _CAMERA_PIXELS * self._distance / (self._distance - near)
        return across * scale, down * scale, scale

    def _polygon(self, corners: Iterable[Point], fill: str, darkness: float) -> None:
        points = [self._project(corner)[:2] for corner in corners]
        self._painted += points
        text = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self._canvas.add(
            "polygon", points=text, fill=fill, stroke=blended(fill, INK, darkness), stroke_linejoin="round"
        )

    def _ball(self, centre: Point, colour: str, joined: Sequence[Point]) -> None:
        x, y, scale = (round(value, 1) for value in self._project(centre))
        radius = _BALL_RADIUS * scale * (0.6 if joined else 1)
        for to_x, to_y, _ in map(self._project, joined):
            stick = _path_through([(x, y), ((x + to_x) / 2, (y + to_y) / 2)])
            self._canvas.add("path", d=stick, stroke=blended(colour, INK, 0.5), stroke_width=4, fill="none")
        self._painted += [(x - radius, y - radius), (x + radius, y + radius)]
        self._canvas.add("circle", cx=x, cy=y, r=radius, fill=colour, stroke=blended(colour, INK, 0.7))
        shine = blended(colour, "#ffffff", 0.45)
        self._canvas.add("circle", cx=x - radius / 3, cy=y - radius / 3, r=radius / 4, fill=shine)


def _face(centre: Point, axis: int) -> Sequence[Point]:
    """The corners of a cube's far face along this axis: its top, its front or its right."""
    corners = []
    for first, second in ((-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5), (0.5, -0.5)):
        steps = [first, second]
        steps.insert(axis, 0.5)
        corners.append((centre[0] + steps[0], centre[1] + steps[1], centre[2] + steps[2]))
    return corners

"""A solid in perspective, and the steps that build it piece by piece. Layer 1 is on the table."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from puzzlelab.families.pack.lattices import BALL, Point
from puzzlelab.families.pack.pictures.plan import (
    GAP_COLOUR,
    XY,
    captioned,
    flowed,
    path_through,
    plan,
    stacked,
)
from puzzlelab.families.pack.pictures.scene import Scene, blended, loose_pieces, scene_of, unsolved_scene
from puzzlelab.families.pack.rules import Pack, Packing
from puzzlelab.io.picture import INK, Picture

_PIXELS, _MARGIN = 28, 10
_TURN, _TILT = math.radians(28), math.radians(30)
"""The eye is to the right of the front, and above."""
_DISTANCE = 5
"""Of the eye, in lengths of the solid's diagonal."""
_SHADES = (("#ffffff", 0.25), (INK, 0.04), (INK, 0.24))
"""What is blended into the top, the front and the right of a cube."""
_PALENESS = 0.68
_BALL_RADIUS = 0.46
_MOST_STEPS = 30


def building_steps(scene: Scene) -> Picture:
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
        steps.append(captioned(camera.picture(), f"{len(steps) + 1}. {caption}{' (placed)' * is_given}"))
        built |= {cell: blended(colour, "#ffffff", _PALENESS) for cell, colour in new.items()}
    return flowed([*steps, captioned(solid_view(scene), "finished")] if steps else [])


def solid_view(scene: Scene) -> Picture:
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
                    [(z - 0.4, y + 0.4 * math.sin(a), x + 0.4 * math.cos(a)) for a in angles], GAP_COLOUR, 0.3
                )
            elif layer == 0:
                self._polygon(_face((z - 1, y, x), 0), GAP_COLOUR, 0.3)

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
        scale = _PIXELS * self._distance / (self._distance - near)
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
            stick = path_through([(x, y), ((x + to_x) / 2, (y + to_y) / 2)])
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


_SCALE_IN_TRAY = 0.65


def solution_picture(puzzle: Pack, packing: Packing) -> Picture:
    scene = scene_of(puzzle, packing)
    return stacked(plan(scene), building_steps(scene)) if scene.size[0] > 1 else plan(scene)


def unsolved_picture(puzzle: Pack) -> Picture:
    """The board, and under it the pieces that are not on it."""
    tray = [captioned(_loose(scene), caption) for scene, caption in loose_pieces(puzzle)]
    return stacked(plan(unsolved_scene(puzzle)), flowed(tray))


def _loose(scene: Scene) -> Picture:
    view = solid_view(scene) if scene.size[0] > 1 else plan(scene, with_names=False)
    small = Picture(view.width * _SCALE_IN_TRAY + 8, view.height * _SCALE_IN_TRAY)
    small.place(view, 4, 0, _SCALE_IN_TRAY)
    return small

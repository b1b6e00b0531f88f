"""BurrTools' `.xmpuzzle` files on the cubic grid. Each problem in a file is a packing."""

import re
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from puzzlelab.core.entries import Entry
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.families import family_named
from puzzlelab.families.pack.keys.drawings import MOST_BOX_CELLS, drawing_of
from puzzlelab.families.pack.keys.tidying import NAME
from puzzlelab.families.pack.lattices import SQUARE
from puzzlelab.families.pack.rules import Pack
from puzzlelab.families.pack.shapes import Cell, motions, pushed, slid
from puzzlelab.io.source import Source, xml_root

_OTHER_GRIDS = {1: "triangular prisms", 2: "spheres", 3: "rhombic tetrahedra", 4: "tetrahedra and octahedra"}
_PARTS_OF_A_FILE = {"gridType", "colors", "shapes", "problems", "comment"}
_PARTS_OF_A_PROBLEM = {"shapes", "result", "bitmap", "assembler", "solutions"}
"""The last two are BurrTools' own progress and answers, which are never read."""
_MOST_CELLS_TRIED = 20_000_000

_Pose = tuple[tuple[Cell, int], ...]
"""One way for a piece to lie: its cells in order, each with its colour."""
_Pairs = Collection[tuple[int, int]]
"""The colours of a piece's cell and of the result's that may lie together."""


class _Voxels(NamedTuple):
    """A shape of the file."""

    name: str
    states: dict[Cell, str]
    """`#` for a fixed cell, `+` for a variable one."""
    colours: dict[Cell, int]
    """Each cell's constraint colour, from 1. A neutral cell has 0."""
    least: int = 1
    most: int = 1

    @property
    def drawing(self) -> str:
        return drawing_of(tuple(self.states), marks=self.states)


def read_xmpuzzle(source: Source, keys: Mapping[str, Any]) -> Iterator[Entry]:
    text = source.text()  # BurrTools writes comments in the system's encoding, whatever its XML declares
    try:
        root = _root(text)
    except PuzzleError as error:
        raise PuzzleError(f"{source.name}: {error}") from None
    warnings.warn("these are assemblies: whether the pieces come apart is not checked", stacklevel=2)
    problems = root.findall("problems/problem")
    for number, problem in enumerate(problems, 1):
        place = source.name if len(problems) == 1 else f"{source.name}#{number}"
        try:
            yield Entry(place, _packing(problem, root, keys))
        except PuzzleError as error:
            yield Entry(place, error)


def _root(text: str) -> Element:
    try:
        root = xml_root(text)
    except PuzzleError as error:
        raise PuzzleError(f"not a BurrTools file: {error}") from None
    if root.tag != "puzzle":
        raise PuzzleError(f"not a BurrTools file: it holds {excerpt(root.tag)}, not a puzzle")
    if (version := _number(root, "version", 2)) > 2:
        raise PuzzleError(f"version {version} of BurrTools' format is later than those that can be read")
    _require_known_parts(root, _PARTS_OF_A_FILE)
    for grid in root.findall("gridType"):
        if kind := _number(grid, "type"):
            raise PuzzleError(
                f"its grid is of {_OTHER_GRIDS.get(kind, f'type {kind}')}; only cubes can be read"
            )
    if root.find("problems/problem") is None:
        raise PuzzleError(
            "it has no problem: in BurrTools, choose the pieces and the result on the Puzzle tab"
        )
    return root


def _require_known_parts(element: Element, known: set[str]) -> None:
    for part in element:
        if part.tag not in known:
            raise PuzzleError(f"the {element.tag} has the part {excerpt(part.tag)}, which is not understood")


def _packing(problem: Element, root: Element, keys: Mapping[str, Any]) -> Puzzle[Any]:
    _require_known_parts(problem, _PARTS_OF_A_PROBLEM)
    shapes, chosen = root.findall("shapes/voxel"), problem.find("result")
    if chosen is None or _number(chosen, "id") == 0xFFFF_FFFF:
        raise PuzzleError("the problem has no result shape")
    result = _voxels(shapes, _number(chosen, "id"))
    allowed = {
        (_number(pair, "piece") + 1, _number(pair, "result") + 1) for pair in problem.findall("bitmap/pair")
    }
    uses = ((use, *_copies(use)) for use in problem.findall("shapes/shape"))
    pieces = [
        _voxels(shapes, _number(use, "id"))._replace(least=least, most=most)
        for use, least, most in uses
        if least or most
    ]
    for piece in pieces:
        if "+" in piece.states.values():
            raise PuzzleError(f"the piece {piece.name} has variable cells, which only the result may have")
    items = (f"{it.name}={it.drawing}:{it.least}" + f"-{it.most}" * (it.most != it.least) for it in pieces)
    puzzle = Pack(**{"board": result.drawing, "pieces": ",".join(items), **keys})
    _refuse_limit_on_holes(problem, puzzle)
    hues = set(result.colours.values()) - {0}
    bound = [it for it in pieces if not allowed.issuperset(product(set(it.colours.values()) - {0}, hues))]
    if not bound:
        return puzzle
    if root.find("colors/color") is None:
        raise PuzzleError(f"the piece {bound[0].name} has colour constraints, but the file lists no colours")
    if keys:
        raise PuzzleError(f"a problem with colour constraints takes no key, such as {next(iter(keys))}")
    cover: Puzzle[Any] = family_named("cover").puzzle(**_cover_keys(result, pieces, allowed))
    return cover


def _copies(use: Element) -> tuple[int, int]:
    """The least and the most. A shape that gives no count is used once."""
    if use.get("count") or not (use.get("min") or use.get("max")):
        return (_number(use, "count", 1),) * 2
    return _number(use, "min"), _number(use, "max")


def _refuse_limit_on_holes(problem: Element, puzzle: Pack) -> None:
    """BurrTools heeds it only where copies are ranges. A limit that no packing can pass is harmless."""
    spare = len(puzzle.cells) - sum(piece.least * piece.size for piece in puzzle.stock)
    possible = min(spare, len(puzzle.optional_cells))
    has_ranges = any(piece.least != piece.most for piece in puzzle.stock)
    if has_ranges and (limit := _number(problem, "maxHoles", possible)) < possible:
        raise PuzzleError(f"the problem allows at most {limit} holes (maxHoles), which cannot be honoured")


def _voxels(shapes: list[Element], index: int) -> _Voxels:
    if index >= len(shapes):
        raise PuzzleError(f"the problem uses shape S{index + 1}, but the file has only {len(shapes)}")
    shape, name = shapes[index], _name(shapes, index)
    columns, rows, layers = (_number(shape, axis) for axis in "xyz")
    if columns * rows * layers > MOST_BOX_CELLS:
        raise PuzzleError(f"the shape {name} is over the limit of {MOST_BOX_CELLS:,} cells")
    text = "".join((shape.text or "").split())
    if _number(shape, "type", 0) or not re.fullmatch(r"([#+_][0-9]{0,2})*", text):
        raise PuzzleError(f"the cells of the shape {name} are not written in #, + and _")
    voxels = re.findall(r"([#+_])([0-9]*)", text)
    if len(voxels) != columns * rows * layers:
        raise PuzzleError(
            f"the shape {name} is {columns}x{rows}x{layers}, but {len(voxels)} cells are written"
        )
    # BurrTools counts rows up the page. Counting them down would give every shape's mirror image.
    every = product(range(layers), reversed(range(rows)), range(columns))
    states = {cell: state for cell, (state, _) in zip(every, voxels, strict=True) if state != "_"}
    if not states:
        raise PuzzleError(f"the shape {name} has no cells")
    cells, colours = pushed(list(states)), (int(colour or 0) for state, colour in voxels if state != "_")
    return _Voxels(
        name, dict(zip(cells, states.values(), strict=True)), dict(zip(cells, colours, strict=True))
    )


def _name(shapes: list[Element], index: int) -> str:
    """Its own name if that can serve, or else its number as BurrTools shows it."""
    names = ["_".join(shape.get("name", "").split()) for shape in shapes]
    name = names[index]
    is_usable = re.fullmatch(NAME, name) and names.count(name) == 1 and not re.fullmatch(r"S\d+", name)
    return name if is_usable else f"S{index + 1}"


def _number(element: Element, attribute: str, default: int | None = None) -> int:
    text = element.get(attribute, "").strip()
    if not text and default is not None:
        return default
    if not re.fullmatch(r"[0-9]{1,10}", text):
        raise PuzzleError(f"<{element.tag}> needs a whole number for {attribute}, not {excerpt(text)}")
    return int(text)


# A problem whose colours forbid some placements is an exact cover of those that are left.


def _cover_keys(result: _Voxels, pieces: Sequence[_Voxels], allowed: _Pairs) -> dict[str, Any]:
    # Pieces that are alike in shape and in colours are copies.
    stock: dict[frozenset[_Pose], _Voxels] = {}
    for piece in pieces:
        if twin := stock.get(poses := _poses(piece)):
            piece = twin._replace(least=twin.least + piece.least, most=twin.most + piece.most)
        stock[poses] = piece
    board = result.colours
    if len(board) * sum(len(pose) for poses in stock for pose in poses) > _MOST_CELLS_TRIED:
        raise PuzzleError("it has too many placements for a puzzle with colour constraints")
    # No piece's name has a dot.
    names = {cell: "{}.{}.{}".format(*(axis + 1 for axis in cell)) for cell in sorted(board)}
    return {
        "items": [
            *(f"{piece.least}:{piece.most}|{piece.name}" for piece in stock.values()),
            *(name for cell, name in names.items() if result.states[cell] == "#"),
        ],
        "secondary": [name for cell, name in names.items() if result.states[cell] == "+"],
        "options": [
            [piece.name, *map(names.__getitem__, cells)]
            for poses, piece in stock.items()
            for cells in sorted({cells for pose in poses for cells in _placements(pose, board, allowed)})
        ],
    }


def _poses(piece: _Voxels) -> frozenset[_Pose]:
    turns = (motion for motion in motions(SQUARE, flat=False) if not motion.mirrors)
    return frozenset(
        tuple(sorted(zip(turn(piece.colours), piece.colours.values(), strict=True))) for turn in turns
    )


def _placements(pose: _Pose, board: Mapping[Cell, int], allowed: _Pairs) -> Iterator[tuple[Cell, ...]]:
    """A piece's cell may lie on a cell if either is neutral, or if their pair of colours is `allowed`."""
    shape, colours = zip(*pose, strict=True)
    for cells in slid(shape, board):
        pairs = zip(colours, map(board.get, cells), strict=True)
        if all(None not in pair and (0 in pair or pair in allowed) for pair in pairs):
            yield tuple(cells)

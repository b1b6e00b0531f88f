"""The key `pieces`: a comma list of `[NAME=]SHAPE[:COPIES][@COLOUR]`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from string import ascii_uppercase

from puzzlelab.errors import PuzzleError, excerpt, unknown
from puzzlelab.families.pack.keys.drawings import MOST_CELLS, drawing_of, read_shape
from puzzlelab.families.pack.keys.tidying import NAME
from puzzlelab.families.pack.lattices import BALL, HEX, SQUARE, TRIANGLE, Lattice
from puzzlelab.families.pack.shapes import Label, Piece, Shape, orientations, polyforms

# The pieces and sets that have names.

_DRAWINGS = {
    "F": ".##/##./.#.", "I": "#####", "L": "#./#./#./##", "N": ".#/.#/##/#.", "P": "##/##/#.",
    "T": "###/.#./.#.", "U": "#.#/###", "V": "#../#../###", "W": "#../##./.##", "X": ".#./###/.#.",
    "Y": ".#/##/.#/.#", "Z": "##./.#./.##",
    "F'": "##./.##/.#.", "L'": ".#/.#/.#/##", "N'": "#./#./##/.#", "P'": "##/##/.#", "Y'": "#./##/#./#.",
    "Z'": ".##/.#./##.",
    "I4": "####", "O4": "##/##", "T4": "###/.#.", "L4": "#./#./##", "J4": ".#/.#/##", "S4": ".##/##.",
    "Z4": "##./.##", "A4": "##/#.//.#/..", "B4": "##/#.//../#.", "P4": "##/#.//#./..",
    "I3": "###", "V3": "##/#.", "I2": "##", "I1": "#",
}  # fmt: skip


def _chosen(names: str) -> dict[str, str]:
    return {name: _DRAWINGS[name] for name in names.split()}


def _lettered(drawings: str) -> dict[str, str]:
    return dict(zip(ascii_uppercase, drawings.split(), strict=False))


_DRAWN_SETS = {
    "dominoes": _chosen("I2"),
    "trominoes": _chosen("I3 V3"),
    "tetrominoes": _chosen("I4 O4 T4 L4 S4"),
    "pentominoes": _chosen("F I L N P T U V W X Y Z"),
    "one-sided-pentominoes": _chosen("F F' I L L' N N' P P' T U V W X Y Y' Z Z'"),
    "soma": _chosen("V3 L4 T4 Z4 A4 B4 P4"),
    "tetracubes": _chosen("I4 O4 T4 L4 S4 A4 B4 P4"),
    "calendar": {"R": "###/###"} | _chosen("L N P U V Y Z"),
    "kanoodle": _lettered(
        "###/#.. ###/##. ####/#... ####/.#.. ###./..## ##/#. ###/#../#.. ##./.##/..# ###/#.# #### ##/##"
        " .#./###/.#."
    ),
    "bedlam": _lettered(
        "##./.##/.#. ##./.##/..# .#./###/.#. ###/#..//#../... ###/#..//.#./... ###/#..//..#/..."
        " ###/.#.//.#./... ###/.#.//.../.#. ###/..#//.../..# .##/##.//.#./... .##/##.//..#/..."
        " .##/.#.//.../##. ##/#.//../#."
    ),
}
_POLYFORMS = {
    "hexominoes": (SQUARE, 6),
    "trihexes": (HEX, 3),
    "tetrahexes": (HEX, 4),
    "pentahexes": (HEX, 5),
    "hexiamonds": (TRIANGLE, 6),
    "heptiamonds": (TRIANGLE, 7),
}
"""Sets of every shape of one size. A member is a letter, in the order of `polyforms`, and the size."""
_LETTERS = [*ascii_uppercase, *(f"A{letter}" for letter in ascii_uppercase)]
_SPELLINGS = {name.lower(): name for name in [*_DRAWINGS, *_DRAWN_SETS, *_POLYFORMS]}
_SETS_TO_DRAW = (
    "heptominoes", "octominoes", "pentacubes", "hexacubes", "hexahexes", "pentiamonds", "tetriamonds",
)  # fmt: skip
"""They have no names here, and the nearest name would mislead."""


def named_shapes(word: str, lattice: Lattice) -> dict[str, Shape]:
    """The piece, or the members of the set, that this word stands for."""
    if member := _polyform_called(word.upper(), lattice):
        return member
    if (name := _SPELLINGS.get(word.lower())) is None:
        if "/" in word or word[:1].isdigit() or word.lower() in _SETS_TO_DRAW:
            example = {HEX: "# and ., as in #.#/.#", TRIANGLE: "^, v and ., as in ^v^"}
            how = example.get(lattice, "# and ., as in ###/.#.")
            raise PuzzleError(f"unknown piece {excerpt(word)}; draw each piece in {how}")
        raise unknown("piece", word, _SPELLINGS.values())
    if name in _POLYFORMS:
        home, shapes = _POLYFORMS[name][0], _members(name)
    else:
        drawings = _DRAWN_SETS.get(name) or _chosen(name)
        home, shapes = SQUARE, {each: read_shape(drawing, SQUARE) for each, drawing in drawings.items()}
    # A flat shape of squares is also one of balls, in a square layer of the stack.
    if home is lattice or (home is SQUARE and lattice is BALL and all(map(SQUARE.is_flat, shapes.values()))):
        return shapes
    raise PuzzleError(f"{excerpt(name)} needs lattice={home.name}, and the lattice is {lattice.name}")


def _members(name: str) -> dict[str, Shape]:
    lattice, size = _POLYFORMS[name]
    return {
        f"{letter}{size}": shape for letter, shape in zip(_LETTERS, polyforms(lattice, size), strict=False)
    }


def _polyform_called(word: str, lattice: Lattice) -> dict[str, Shape]:
    for name, (home, size) in _POLYFORMS.items():
        is_at_home = home is (SQUARE if lattice is BALL else lattice)
        if is_at_home and word.endswith(str(size)) and word in (members := _members(name)):
            return {word: members[word]}
    return {}


# The list

MOST_PIECES = 1_000

_COPIES = re.compile(r"(\d{1,9})(?:-(\d{1,9}|any))?", re.ASCII)


def has_range(pieces: str) -> bool:
    """Whether the copies of some piece are written like `0-1` or `any`."""
    return re.search(r":(\d+-|any)", pieces.lower()) is not None


def one_sided(pieces: str) -> list[bool]:
    """For each item of the list, whether it is a set of pieces that may not be turned over."""
    return [item.lower().startswith("one-sided-") and "=" not in item for item in pieces.split(",")]


def read_pieces(text: str, lattice: Lattice, *, on_flat_board: bool, flips: bool) -> tuple[Piece, ...]:
    """One piece for each shape: those that can lie alike are copies, and keep the first name."""
    by_shape: dict[Shape, Piece] = {}
    by_name: dict[str, Shape] = {}
    for piece in _listed(text, lattice):
        shape = min(orientations(piece.cells, lattice, on_flat_board=on_flat_board, flips=flips))
        if by_name.setdefault(piece.name, shape) != shape:
            raise PuzzleError(f"two different pieces are called {piece.name}")
        if twin := by_shape.get(shape):
            most = None if twin.most is None or piece.most is None else twin.most + piece.most
            piece = replace(
                twin, least=twin.least + piece.least, most=most, labels=twin.labels + piece.labels
            )
        by_shape[shape] = piece
    if not by_shape:
        raise PuzzleError("there is no piece to place")
    return tuple(by_shape.values())


def copies_of(piece: Piece) -> str:
    if piece.most is None:
        return f"{piece.least}-any" if piece.least else "any"
    return str(piece.least) if piece.least == piece.most else f"{piece.least}-{piece.most}"


def write_pieces(pieces: Iterable[Piece], lattice: Lattice = SQUARE) -> str:
    """The key for these pieces, by name where the name stands for the shape."""
    items = []
    for piece in pieces:
        word = drawing_of(piece.cells, lattice)
        with suppress(PuzzleError):
            if named_shapes(piece.name, lattice) == {piece.name: piece.cells}:
                word = piece.name
        items.append(f"{word}:{copies_of(piece)}".removesuffix(":1"))
    return ",".join(items)


def _listed(text: str, lattice: Lattice) -> Iterator[Piece]:
    """The pieces as they are written, but for those with no copies."""
    pieces: list[Piece] = []
    cells, drawn = 0, count(1)
    for item in text.split(",") if text else ():
        item, at, colour_text = item.partition("@")
        name, equals, item = item.rpartition("=")
        word, colon, copies = item.partition(":")
        least, most = _read_copies(copies.lower(), name or word) if colon else (1, 1)
        colour = _read_colour(colour_text, name or word) if at else None
        if equals:
            shapes = {name: _own_shape(name, word, lattice)}
        elif _is_drawing(word, lattice):
            shapes = {f"D{next(drawn)}": read_shape(word, lattice)}
        else:
            shapes = named_shapes(word, lattice)
        pieces += [
            Piece(each, shape, least, most, (Label(each, colour, most),)) for each, shape in shapes.items()
        ]
        cells += sum(map(len, shapes.values()))
        if len(pieces) > MOST_PIECES or cells > MOST_CELLS:
            raise PuzzleError(
                f"the list is over the limit of {MOST_PIECES:,} pieces or {MOST_CELLS:,} cells;"
                " copies written as NAME:COPIES count once"
            )
    return (piece for piece in pieces if piece.most != 0)


def _is_drawing(word: str, lattice: Lattice) -> bool:
    if word.startswith(("#", ".", "^", "v^")):
        return True
    return lattice is TRIANGLE and word[:2] in ("v", "v.", "v/", "vv")


def _own_shape(name: str, word: str, lattice: Lattice) -> Shape:
    if not re.fullmatch(NAME, name):
        raise PuzzleError(
            f"{excerpt(name)} cannot be the name of a piece; a name is a letter, then up to 23 letters,"
            " digits, _ or -, and a comma ends the piece before it"
        )
    try:
        if not word or _is_drawing(word, lattice):
            return read_shape(word, lattice)
        shape, *others = named_shapes(word, lattice).values()
    except PuzzleError as error:
        raise PuzzleError(f"the piece {name}: {error}") from None
    if others:
        raise PuzzleError(f"the piece {name}: {excerpt(word)} is a whole set")
    return shape


def _read_copies(text: str, word: str) -> tuple[int, int | None]:
    match = _COPIES.fullmatch("0-any" if text == "any" else text)
    if not match:
        raise PuzzleError(f"the copies of {excerpt(word)} should be like 3, 0-1 or any, not {excerpt(text)}")
    least, most = int(match[1]), None if match[2] == "any" else int(match[2] or match[1])
    if most is not None and most < least:
        raise PuzzleError(f"the copies of {excerpt(word)} run backwards: {text}")
    return least, most


def _read_colour(text: str, word: str) -> str:
    """As `#rrggbb`."""
    import webcolors  # type: ignore[import-untyped, unused-ignore]

    for read, spelling in ((webcolors.name_to_hex, text), (webcolors.normalize_hex, f"#{text}")):
        with suppress(ValueError):
            return str(read(spelling))
    raise PuzzleError(
        f"the colour of {excerpt(word)} should be a CSS name like teal, or like #e76f6f, not {excerpt(text)}"
    )

"""Small random packings for testing solvers, and the steps that shrink a failing one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, count, product
from math import dist
from random import Random
from typing import Any

from puzzlelab.core.monitor import Monitor, Stopped
from puzzlelab.errors import PuzzleError
from puzzlelab.families.pack.keys import drawing_of, read_board, tidy_board, tidy_lattice, write_pieces
from puzzlelab.families.pack.lattices import BALL, HEX, LATTICES, SQUARE, TRIANGLE, Cell, Lattice
from puzzlelab.families.pack.rules import Pack, Packing, Placement
from puzzlelab.families.pack.search.plain import Plain
from puzzlelab.families.pack.shapes import Piece, Shape, mirrored, motions, shape_of, stock_without

_FIRST: tuple[dict[str, Any], ...] = (
    {"board": "1x2", "pieces": "I2"},
    {"board": "2x2", "pieces": "I2:2"},
    {"board": "2x3", "pieces": "V3:2"},
    {"board": "2x3", "pieces": "I3,V3"},
    {"board": ".##/###/##.", "pieces": "I2:any,I1"},
    {"board": ".##/##.", "pieces": "Z4"},
    {"board": ".##/##.", "pieces": "Z4", "flips": False},
    {"board": "2x4", "pieces": "L4:2"},
    {"board": "2x4", "pieces": "L4:2", "flips": False},
    {"board": "2x3", "pieces": "V3", "gaps": True},
    {"board": "3x4", "pieces": "I4,O4,T4"},
    {"board": "3x5", "pieces": "U:2,X"},
)
_FLAT_BOXES = (
    (1, 1, 5),
    (1, 2, 3),
    (1, 4, 2),
    (1, 3, 3),
    (1, 2, 6),
    (1, 3, 4),
    (1, 4, 4),
    (1, 5, 3),
    (1, 4, 5),
)
_SOLID_BOXES = ((2, 2, 2), (2, 2, 3), (3, 2, 2), (2, 3, 2), (2, 3, 3), (2, 2, 4))
_OTHER_BOARDS = {
    HEX: ("2x3", "3x3", "3x4", "4x4", "triangle:3", "triangle:4", "triangle:5", "hexagon:2", "hexagon:3"),
    TRIANGLE: ("1x3", "2x2", "2x3", "3x3", "triangle:3", "triangle:4", "hexagon:1", "hexagon:2"),
    BALL: (
        "2x3",
        "pyramid:2",
        "pyramid:3",
        "tetrahedron:3",
        "tetrahedron:4",
        "##/##//##/##",
        "../.#//##/##//#",
    ),
}
_MOST_TRIALS = 2_500
_TRIES_FOR_A_SMALL_CASE = 40


def cases(random: Random, keys: Mapping[str, Any], *, few_solutions: bool, variants: bool) -> Iterator[Pack]:
    """Only `variants` or `keys` bring in solid boards, disconnected pieces, `most` and the features."""
    if "board" in keys and "pieces" in keys:
        while True:
            yield Pack(**keys)
    lattice = LATTICES[tidy_lattice(keys.get("lattice", "square"))]
    is_free = variants and not keys.keys() & {"board", "pieces", "placed"}
    first = iter(_FIRST if lattice is SQUARE else ())
    most_solutions = 150 if few_solutions else None
    while True:
        for attempt in count(1):
            if not (made := next(first, None)):
                is_other = is_free and "lattice" not in keys and random.random() < 0.4
                made = _random_keys(
                    random, keys, random.choice(list(_OTHER_BOARDS)) if is_other else lattice, variants
                )
            puzzle = Pack(**made | dict(keys))
            if is_free and made not in _FIRST:
                puzzle = _with_marks(random, puzzle)
            # The user's keys may allow no small case at all.
            if attempt == _TRIES_FOR_A_SMALL_CASE or _is_small(puzzle, most_solutions):
                break
        yield puzzle


def hard_cases(random: Random, prints: str) -> dict[str, Iterable[Pack]]:
    squares = [(board, "I2:any,I1:any") for board in ("3x4", "4x4", "4x5")]
    # The counts of the last three pass 2^32, 2^53 and 2^64.
    dominoes = [(board, "I2:any") for board in ("6x8", "8x8", "10x10", "12x12", "6x40")]
    strips = [(f"2x{length}", "O4:any") for length in (18, 34, 66, 130, 260)]
    narrow = [(random.choice(["3x20", "20x3"]), "pentominoes"), ("15x4", "pentominoes")]
    kinds = {
        "large boards": strips,
        "many solutions": squares + dominoes if prints != "one" else [],
        "deep search": [("5x6", "F,I,L,P,U,Y"), ("8x5", "F,L,N,P,U,V,Y,Z"), *narrow],
    }
    return {
        kind: [Pack(board=board, pieces=pieces) for board, pieces in rungs] for kind, rungs in kinds.items()
    }


def remainder(puzzle: Pack, packing: Packing, share: float, random: Random) -> Pack | None:
    """The pieces that stay loose lie together, since scattered ones could hardly move."""
    spots, placed = puzzle.spots, {each.cells for each in puzzle.already_placed}
    centre = random.choice(spots)
    loose = [cells for cells in packing if cells not in placed]
    if not loose:
        return None
    loose.sort(key=lambda cells: sum(dist(spots[cell], centre) for cell in cells) / len(cells))
    fixed = [*placed, *loose[max(round(share * len(loose)), 1) :]]
    rest = _without(puzzle, fixed)
    # What is left of a solid may be flat, and its pieces may still turn over.
    return _changed(puzzle, *rest, flips=puzzle.flips or not puzzle.is_flat)


def simpler(puzzle: Pack) -> Iterator[Pack]:
    board, stock = puzzle.cells, puzzle.stock
    # Taking a piece away with the cells under it keeps a solvable puzzle solvable.
    changes = [_without(puzzle, [placement]) for placement in _some_packing(puzzle)]
    for axis, end in product(range(3), (max, min)):
        edge = end(cell[axis] for cell in board)
        changes.append(([cell for cell in board if cell[axis] != edge], stock))
    changes += [(board, stock[:at] + stock[at + 1 :]) for at in range(len(stock))]
    changes += [(board, less) for piece in stock if (less := stock_without(stock, [piece])) != list(stock)]
    yield from filter(None, (_changed(puzzle, cells, pieces) for cells, pieces in changes))
    for key, plain in (("most", False), ("gaps", False), ("flips", True)):
        if getattr(puzzle, key) != plain:
            with suppress(PuzzleError):
                yield puzzle.with_keys(**{key: plain})
    smaller = (board[:at] + board[at + 1 :] for at in reversed(range(len(board))))
    yield from filter(None, (_changed(puzzle, cells, stock) for cells in smaller))


def _without(puzzle: Pack, placements: Sequence[Placement]) -> tuple[Sequence[Cell], Sequence[Piece]]:
    covered = set().union(*placements)
    cells = [cell for number, cell in enumerate(puzzle.cells) if number not in covered]
    return cells, stock_without(puzzle.stock, map(puzzle.piece_at, placements))


def _changed(puzzle: Pack, cells: Sequence[Cell], pieces: Sequence[Piece], **keys: Any) -> Pack | None:
    """The cells keep their marks. A placed piece stays if all of its cells do."""
    if not (cells and pieces):
        return None
    lattice, number = puzzle.geometry, {cell: index for index, cell in enumerate(cells)}
    marks = {puzzle.cells[cell]: "+" for cell in puzzle.marked_optional}
    renumbered = (
        tuple(number.get(puzzle.cells[at], -1) for at in each.cells) for each in puzzle.already_placed
    )
    placed = tuple(each for each in renumbered if -1 not in each)
    try:
        return puzzle.with_keys(
            board=drawing_of(tuple(cells), lattice, marks),
            pieces=write_pieces(pieces, lattice),
            placed=puzzle.format_solution(placed) if placed else "",
            **keys,
        )
    except PuzzleError:
        return None


def _with_marks(random: Random, puzzle: Pack) -> Pack:
    """Now and then some cells may stay empty, or pieces are already down, in the right places or not."""
    if random.random() < 0.15:
        start = random.randrange(len(puzzle.cells))
        optional = puzzle.cells[start : start + random.randint(1, 6)]
        marks = dict.fromkeys([*optional, *random.choice([(), puzzle.cells[::-1][start : start + 1]])], "+")
        puzzle = puzzle.with_keys(board=drawing_of(puzzle.cells, puzzle.geometry, marks))
    if random.random() < 0.25:
        loose = puzzle.with_keys(gaps=True) if random.random() < 0.3 else puzzle
        if packing := _some_packing(loose):
            placed = random.sample(packing, random.choice([1, 1, random.randint(1, len(packing))]))
            puzzle = puzzle.with_keys(placed=puzzle.format_solution(tuple(placed)))
    return puzzle


def _some_packing(puzzle: Pack) -> Packing:
    monitor = Monitor()
    monitor.node_budget = _MOST_TRIALS
    try:
        return next(Plain(puzzle, monitor).solutions(None), ())
    except Stopped:
        return ()


def _is_small(puzzle: Pack, most_solutions: int | None) -> bool:
    monitor = Monitor(most_solutions)
    monitor.node_budget = _MOST_TRIALS
    search = Plain(puzzle, monitor)
    try:
        for _ in search.solutions(search.optimum() if puzzle.most else None):
            monitor.add(1)
    except Stopped:
        return False
    return True


def _random_keys(random: Random, keys: Mapping[str, Any], lattice: Lattice, variants: bool) -> dict[str, Any]:
    if "board" in keys:
        board = read_board(tidy_board(keys["board"], lattice), lattice).cells
    elif "pieces" in keys:
        board = _board_for(
            random, Pack(board="2x2", pieces=keys["pieces"], lattice=lattice.name).stock, lattice
        )
    else:
        board = _random_board(random, lattice, solid=variants and random.random() < 0.3)
    shapes = _cut_up(random, board, lattice, connected=not variants or random.random() < 0.85)
    flips, gaps = random.random() < 0.7, random.random() < 0.25
    # Pieces come turned. Now and then one is turned over though it may not be, which can leave no solution.
    turns = [
        each for each in motions(lattice, flat=True) if flips or not each.mirrors or random.random() < 0.1
    ]
    shapes = [shape_of(random.choice(turns)(shape), lattice) for shape in shapes]
    if gaps and len(shapes) > 1:
        shapes.pop()
    if random.random() < 0.4:  # the areas still match, so any failure has a deep reason
        shapes[0] = shape_of(
            _grown(random, set(read_board("5x5", lattice).cells), len(shapes[0]), lattice), lattice
        )
    copies = random.choice([["1"], ["1"], ["1"], ["0-1"], ["any"], ["1", "0-1", "0-2", "1-2", "any"]])
    items = [f"{drawing_of(shape, lattice)}:{random.choice(copies)}" for shape in shapes]
    if variants and random.random() < 0.2:  # with mirror twins, a reflection is a symmetry
        copy = random.choice(["0-1", "any"])
        items = [f"{drawing_of(each, lattice)}:{copy}" for s in shapes for each in (s, mirrored(s, lattice))]
    return {
        "board": drawing_of(board, lattice),
        "lattice": lattice.name,
        "pieces": ",".join(item.removesuffix(":1") for item in items),
        "flips": flips or lattice is BALL,
        "gaps": gaps,
        "most": variants and random.random() < 0.2,
    }


def _random_board(random: Random, lattice: Lattice, *, solid: bool) -> Shape:
    if lattice is SQUARE:
        layers, rows, columns = random.choice(_SOLID_BOXES if solid else _FLAT_BOXES)
        cells = tuple(product(range(layers), range(rows), range(columns)))
    else:
        cells = read_board(random.choice(_OTHER_BOARDS[lattice]), lattice).cells
    holes = random.sample(range(len(cells)), random.choice([0, 0, 0, 1, 2]))
    if random.random() < 0.5:  # opposite holes keep some of the symmetry
        holes += [len(cells) - 1 - hole for hole in holes]
    return shape_of((cell for index, cell in enumerate(cells) if index not in holes), lattice)


def _board_for(random: Random, stock: Sequence[Piece], lattice: Lattice) -> Shape:
    """The pieces pushed together, each where it touches the others most."""
    pieces = [piece for piece in stock for _ in range(min(piece.least, 30))]
    board: set[Cell] = set()
    for piece in pieces or random.choices(stock, k=random.randint(1, 4)):
        shape = random.choice(motions(lattice, flat=True))(piece.cells)
        around = {near for cell in board for near in lattice.neighbours(cell)} - board
        rim = {near for near in around if lattice is not SQUARE or near[0] == 0} or {(0, 0, 0)}
        places = [
            {(z + (layer - a) * (lattice is not SQUARE), y + row - b, x + column - c) for z, y, x in shape}
            for (layer, row, column), (a, b, c) in product(
                *(map(lattice.slide_to, each) for each in (sorted(rim), shape))
            )
        ]
        free = [cells for cells in places if board.isdisjoint(cells)] or places
        board |= max(free, key=lambda cells: len(cells & rim) + random.random())
    return shape_of(board, lattice)


def _cut_up(random: Random, board: Shape, lattice: Lattice, *, connected: bool) -> list[Shape]:
    """Pieces that fill the board."""
    left, groups = set(board), []
    sizes = random.choice([(2,), (3,), (4,), (2, 3, 4), (3, 4, 5), (4, 5)])
    while left:
        groups.append(_grown(random, left, random.choice(sizes), lattice))
    if not connected and len(groups) > 2:
        first, second = random.choice(list(combinations(range(len(groups)), 2)))
        groups[first] += groups.pop(second)
    return [shape_of(group, lattice) for group in groups]


def _grown(random: Random, left: set[Cell], size: int, lattice: Lattice) -> list[Cell]:
    """Take up to `size` joined cells out of `left`, beginning with its first."""
    cells = [min(left)]
    left.remove(cells[0])
    while len(cells) < size and (
        rim := sorted({near for cell in cells for near in lattice.neighbours(cell)} & left)
    ):
        cells.append(random.choice(rim))
        left.remove(cells[-1])
    return cells

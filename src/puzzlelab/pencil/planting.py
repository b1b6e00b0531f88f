"""New puzzles: random shapes and solutions to plant, and repairs that leave a planted puzzle one solution."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple

from puzzlelab.core.discovery import family_of
from puzzlelab.core.grid import STEPS, Cell, Edge, Grid
from puzzlelab.core.model import SolverOptions
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.pencil.state import State

_RING = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))


def solutions(puzzle: Puzzle[Any], phase: Callable[[str], bool]) -> Iterator[Any]:
    """By the puzzle's model. `phase` gives the value to try first for each variable, from its name."""
    from puzzlelab.engines.sat import Sat

    if not (models := list(family_of(puzzle).models.values())):
        raise Unsupported(f"to make {puzzle.family} puzzles, the family needs a model")
    sat = Sat(puzzle, Monitor(2), models[0], SolverOptions(), "sat:glucose")
    sat.phase = phase
    return sat.listed(None)


def some_solution(random: Random, puzzle: Any, share: float = 0.5) -> dict[Any, int] | None:
    """A solution by place, for which the solver first tries about this share of the Booleans true."""
    found = next(solutions(puzzle, lambda _: random.random() < share), None)
    return None if found is None else dict(zip(puzzle.places, found, strict=True))


def shuffled(random: Random, items: Iterable[Any]) -> list[Any]:
    random.shuffle(listed := list(items))
    return listed


def grown(
    random: Random, board: Grid, share: float, may_join: Callable[[Cell, set[Cell]], bool]
) -> set[Cell]:
    """A connected group of about this share of the cells, or as many as `may_join` lets in."""
    cells = {random.choice(board.cells)}
    waiting = list(board.neighbours(*cells))
    while waiting and len(cells) < share * len(board.cells):
        cell = waiting.pop(random.randrange(len(waiting)))
        if cell not in cells and may_join(cell, cells):
            cells.add(cell)
            waiting += board.neighbours(cell)
    return cells


def wall(random: Random, board: Grid, share: float) -> set[Cell]:
    """A connected group with no 2x2 square."""

    def is_thin(cell: Cell, cells: set[Cell]) -> bool:
        ring = _ring(cell, cells) * 2
        return not any(all(ring[side : side + 3]) for side in (0, 2, 4, 6))

    return grown(random, board, share, is_thin)


def blob(random: Random, board: Grid, share: float, plumpness: float = 0.1) -> set[Cell]:
    """A group with no hole, whose outline is one loop. The less plump it is, the more that winds."""

    def keeps_one_outline(cell: Cell, cells: set[Cell]) -> bool:
        ring = _ring(cell, cells)
        changes = sum(ring[at] != ring[at - 1] for at in range(8))
        return changes == 2 and (sum(ring[::2]) == 1 or random.random() < plumpness)

    return grown(random, board, share, keeps_one_outline)


def _ring(cell: Cell, cells: Collection[Cell]) -> list[bool]:
    return [(cell[0] + down, cell[1] + across) in cells for down, across in _RING]


def loop(random: Random, points: Grid, share: float = 0.6) -> dict[Edge, int]:
    return _around(points, {}, blob(random, Grid(points.height - 1, points.width - 1), share))


def rerouted(random: Random, points: Grid, lines: Mapping[Edge, Any], point: Cell) -> dict[Edge, int]:
    """The lines, taken the other way round a square at this point. They may no longer be one loop."""
    r, c = (
        min(max(at - random.randrange(2), 0), size - 2)
        for at, size in zip(point, (points.height, points.width), strict=True)
    )
    return _around(points, lines, [(r, c)])


def _around(points: Grid, lines: Mapping[Edge, Any], faces: Iterable[Cell]) -> dict[Edge, int]:
    drawn = {edge for edge in lines if lines[edge]}
    for face in faces:
        drawn ^= set(points.sides(face))
    return dict.fromkeys(sorted(drawn), 1)


def scattered(random: Random, board: Grid, share: float = 1) -> set[Cell]:
    """Cells that share no side and leave the rest joined, up to this share of the board."""
    cells: set[Cell] = set()
    for cell in shuffled(random, board.cells):
        if len(cells) < share * len(board.cells) and cells.isdisjoint(board.neighbours(cell)):
            rest = [other for other in board.cells if other != cell and other not in cells]
            cells |= {cell} if len(board.groups(rest)) == 1 else set()
    return cells


def views(board: Grid, shaded: Collection[Cell]) -> dict[Cell, int]:
    """How many cells each unshaded one sees, with itself."""
    unshaded = (cell for cell in board.cells if cell not in shaded)
    return {cell: 1 + sum(len(board.ray(cell, step, shaded)) for step in STEPS) for cell in unshaded}


def latin_square(random: Random, board: Grid) -> dict[Cell, int]:
    """Numbers from 1 that repeat in no row or column. Swaps along cycles stir a cyclic square."""
    size = max(board.height, board.width)
    first = shuffled(random, range(1, size + 1))
    rows = [first[shift:] + first[:shift] for shift in shuffled(random, range(size))]
    for _ in range(size * size):
        rows = [list(column) for column in zip(*rows, strict=True)]
        (a, b), at = random.sample(rows, 2), random.randrange(size)
        cycle = [at]
        while (at := a.index(b[at])) != cycle[0]:
            cycle.append(at)
        for at in cycle:
            a[at], b[at] = b[at], a[at]
    return {(r, c): rows[r][c] for r, c in board.cells}


def rooms_around(random: Random, board: Grid, seeds: Iterable[Iterable[Cell]]) -> list[list[Cell]]:
    """Regions that grow from these groups of cells until they fill the board."""
    rooms = [list(seed) for seed in seeds]
    taken = {cell for room in rooms for cell in room}
    waiting = [(other, room) for room in rooms for cell in room for other in board.neighbours(cell)]
    while waiting:
        cell, room = waiting.pop(random.randrange(len(waiting)))
        if cell not in taken:
            taken.add(cell)
            room.append(cell)
            waiting += [(other, room) for other in board.neighbours(cell)]
    return rooms


def patch(random: Random, board: Grid, start: Cell, size: int, taken: Collection[Cell]) -> list[Cell]:
    """Up to so many joined cells that are not taken."""
    cells = [start]
    while len(cells) < size and (
        free := [b for a in cells for b in board.neighbours(a) if b not in taken and b not in cells]
    ):
        cells.append(random.choice(free))
    return cells


def rooms(random: Random, board: Grid, sizes: Sequence[int]) -> list[list[Cell]]:
    """Regions that fill the board. Each has one of these sizes, unless it runs out of space."""
    taken: set[Cell] = set()
    made = []
    for cell in board.cells:
        if cell not in taken:
            made.append(patch(random, board, cell, random.choice(sizes), taken))
            taken.update(made[-1])
    return made


def rectangles(random: Random, board: Grid, longest: int, largest: int) -> list[list[Cell]]:
    """Rectangles that fill the board, with limits on their sides and on their area."""
    free, made = set(board.cells), []
    shapes = [(h, w) for h in range(1, longest + 1) for w in range(1, longest + 1) if h * w <= largest]
    for r, c in board.cells:
        if (r, c) in free:
            boxes = [[(r + down, c + across) for down in range(h) for across in range(w)] for h, w in shapes]
            fitting = [box for box in boxes if free.issuperset(box)]
            made.append(random.choice(fitting[1:] or fitting))
            free.difference_update(made[-1])
    return made


def moved(
    random: Random, board: Grid, regions: Sequence[Sequence[Cell]], cell: Cell
) -> list[list[Cell]] | None:
    """The regions, with the cell given to a neighbouring one. What that cuts off goes with it."""
    own = next(region for region in regions if cell in region)
    others = [near for near in board.neighbours(cell) if near not in own]
    if not others or len(own) == 1:
        return None
    kept, near = random.choice(board.groups(each for each in own if each != cell)), random.choice(others)
    given = [each for each in own if each not in kept]
    return [
        kept if region is own else [*region, *given] if near in region else list(region) for region in regions
    ]


_REPAIRS_A_CELL = 6
_TRIES = 40
_CANDIDATES = 3
_MOST_FAILURES = 5


class _Change(NamedTuple):
    """What turns one solution into another."""

    values: dict[Any, int | None]
    cells: list[Cell]


def made_unique(random: Random, puzzle: Any, state: State) -> Any:
    """While there is a rival solution, alter the puzzle. One may be left, if the repairs run out."""
    broken: list[_Change] = []
    failures = 0
    for _ in range(_REPAIRS_A_CELL * len(puzzle.board.cells)):
        if failures == _MOST_FAILURES or not (change := _nearest_rival(puzzle, state)):
            break
        # Either of the two may stay. The best repair lets the fewest earlier rivals back in.
        back = _Change({place: state[place] for place in change.values}, change.cells)
        candidates = []
        for kept, unwanted in (state, change), (State(state | change.values), back):
            repairs = _repairs(random, puzzle, kept, unwanted, broken)
            for revived, altered, values in islice(repairs, _CANDIDATES):
                candidates.append((revived, unwanted, altered, values))
                if not revived:
                    break
            if candidates and not candidates[-1][0]:
                break
        if not candidates:
            failures, state = failures + 1, State(state | change.values)
            continue
        _, unwanted, puzzle, values = min(candidates, key=itemgetter(0))
        broken.append(unwanted)
        failures, state = 0, State({place: values.get(place) or 0 for place in puzzle.places})
    return puzzle


def _nearest_rival(puzzle: Any, state: State) -> _Change | None:
    planted = dict(puzzle.named_values(state))
    for solution in solutions(puzzle, lambda name: bool(planted.get(name))):
        if values := {place: v for place, v in puzzle.state_of(solution).items() if v != state[place]}:
            ends = (end for place in values for end in (place if isinstance(place[0], tuple) else [place]))
            return _Change(values, [cell for cell in ends if cell in puzzle.board])
    return None


def _repairs(
    random: Random, puzzle: Any, state: State, unwanted: _Change, broken: list[_Change]
) -> Iterator[tuple[int, Any, Mapping[Any, int | None]]]:
    for tried in range(_TRIES if unwanted.cells else 0):
        r, c = cell = random.choice(unwanted.cells)
        cell = random.choice(puzzle.board.around(cell)) if tried % 3 == 2 else cell
        with suppress(PuzzleError):
            if not (draft := puzzle.altered(random, State(state), cell)):
                continue
            altered, values = draft
            if altered.accepts(values) and not altered.accepts({**values, **unwanted.values}):
                near = (each for each in broken if any(abs(r - y) + abs(c - x) < 3 for y, x in each.cells))
                # A change that leaves the solution as it is says nothing.
                others = ({**values, **each.values} for each in near)
                yield sum(other != values and altered.accepts(other) for other in others), altered, values

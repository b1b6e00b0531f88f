"""A hint for a packing: a piece to place next, or the placed pieces that must move."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import comb

import numpy as np

from puzzlelab.core.family import Explanation
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.result import Question
from puzzlelab.families.pack.keys.placed import Placed
from puzzlelab.families.pack.pictures.scene import scene_of
from puzzlelab.families.pack.pictures.terminal import terminal_drawing
from puzzlelab.families.pack.rules import Pack, Placement
from puzzlelab.families.pack.search.budget import Budget
from puzzlelab.families.pack.search.fewest import Fewest
from puzzlelab.families.pack.search.frontier import Frontier, Sweep
from puzzlelab.families.pack.search.turning import default_strategy
from puzzlelab.families.pack.setting import labels_of

_MOST_SETS_TRIED = 300


def hint(puzzle: Pack, monitor: Monitor) -> Explanation:
    placed = [each.cells for each in puzzle.already_placed]
    useful = None if puzzle.obstacle() else _placements_in_solutions(puzzle, monitor)
    if useful is None:
        return _what_must_move(puzzle, monitor)
    steps = [_named(puzzle, cells) for cells in sorted(useful.difference(placed))]
    if not steps:
        return Explanation(
            ["There is nothing left to place: the puzzle is solved."], {"hints": [], "move": []}
        )
    # The most telling step is at the cell that can be covered in the fewest ways.
    ways = Counter(cell for step in steps for cell in step.cells)
    step = min(steps, key=lambda step: min(ways[cell] for cell in step.cells))
    is_forced = any(ways[cell] == 1 and cell not in puzzle.optional_cells for cell in step.cells)
    drawing = terminal_drawing(scene_of(puzzle, (*placed, step.cells))).plain.splitlines()
    lines = [*drawing, f"Place {step}. It is there in {'every' if is_forced else 'at least one'} solution."]
    return Explanation(lines, {"hints": list(map(str, steps)), "move": []})


def _named(puzzle: Pack, cells: Placement) -> Placed:
    """With the name of a copy that is not on the board yet."""
    piece = puzzle.piece_at(cells)
    assert piece
    return Placed(
        cells, piece, labels_of(puzzle, (*(each.cells for each in puzzle.already_placed), cells))[-1].name
    )


def _what_must_move(puzzle: Pack, monitor: Monitor) -> Explanation:
    """`move` has the sets of placed pieces that could be taken off, each of which is enough."""
    bare = puzzle.with_placed(())
    if not puzzle.already_placed or not _is_solvable(bare, monitor):
        reason = bare.obstacle()
        where = ", wherever the placed pieces go" if puzzle.already_placed else ""
        line = f"There is no solution{where}{f': {reason}' if reason else ''}."
        return Explanation([line], {"hints": [], "move": []})
    ways = _fewest_to_lift(puzzle, monitor)
    texts = [" and ".join(map(str, way)) for way in ways]
    lines = ["There is no solution with the pieces as they lie."]
    if len(ways) == 1:
        lines.append(f"{texts[0]} must move. The rest can stay.")
    else:
        lines.append(f"Move {texts[0]}, and the rest can stay. Or else move {', or '.join(texts[1:])}.")
    return Explanation(lines, {"hints": [], "move": [list(map(str, way)) for way in ways]})


def _fewest_to_lift(puzzle: Pack, monitor: Monitor) -> list[Sequence[Placed]]:
    """Every smallest set, while the sets are few. Failing that, one set of which no piece can stay."""
    placed, tried = puzzle.already_placed, 0

    def is_enough(lifted: Sequence[Placed]) -> bool:
        return _is_solvable(puzzle.with_placed(each for each in placed if each not in lifted), monitor)

    for size in range(1, len(placed) + 1):
        if (tried := tried + comb(len(placed), size)) > _MOST_SETS_TRIED and size > 1:
            break
        if ways := list(filter(is_enough, combinations(placed, size))):
            return list(ways)
    lifted = list(placed)
    for piece in placed:
        if is_enough(fewer := [each for each in lifted if each != piece]):
            lifted = fewer
    return [lifted]


# Which placements are in some solution, found without listing every solution.


def _is_solvable(puzzle: Pack, monitor: Monitor) -> bool:
    if puzzle.obstacle():
        return False
    search = _search_for(puzzle, monitor)
    return next(search.solutions(0 if puzzle.most else None), None) is not None


def _placements_in_solutions(puzzle: Pack, monitor: Monitor) -> set[Placement] | None:
    """None if there is no solution. With a goal, only the best packings are solutions."""
    search = _search_for(puzzle, monitor)
    best = search.optimum() if puzzle.most else None
    first = next(search.solutions(best), None) if best is not None or not puzzle.most else None
    if first is None:
        return None
    budget = Budget.of(puzzle, best)
    assert budget
    if isinstance(search, Frontier):
        useful = Sweep(search.layout, budget, monitor).placements_used()
    else:
        useful = _by_trial(search, budget)
    return set(filter(None, map(search.layout.cells, useful)))


def _search_for(puzzle: Pack, monitor: Monitor) -> Frontier | Fewest:
    is_narrow = default_strategy(puzzle, Question(listing=True, limit=1)) == "frontier"
    return Frontier(puzzle, monitor) if is_narrow else Fewest(puzzle, monitor)


def _by_trial(search: Fewest, budget: Budget) -> set[int]:
    """Look for a packing that holds each placement in turn.

    One that is found settles all of its placements and their images. A placement that is refuted is kept out
    of later searches, so that no dead end is explored twice.
    """
    layout = search.layout
    every = np.arange(len(layout.anchors))
    images = np.array([layout.images(symmetry, every) for symmetry in layout.symmetries])
    is_useful, is_refuted = np.zeros(len(every), bool), np.zeros(len(every), bool)
    for placement in np.flatnonzero(layout.placed_kinds != layout.gap).tolist():
        if not (is_useful[placement] or is_refuted[placement]):
            if (path := search.path_with(budget, placement, is_refuted, is_useful)) is None:
                is_refuted[images[:, placement]] = True
            else:
                is_useful[images[:, path]] = True
    return set(np.flatnonzero(is_useful).tolist())

"""Which placements are in some solution, found without listing every solution."""

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.core.result import Question
from puzzlelab.families.pack.rules import Pack, Placement
from puzzlelab.families.pack.search.budget import Budget
from puzzlelab.families.pack.search.fewest import Fewest
from puzzlelab.families.pack.search.frontier import Frontier, Sweep
from puzzlelab.families.pack.search.turning import default_strategy


def is_solvable(puzzle: Pack, monitor: Monitor) -> bool:
    if puzzle.obstacle():
        return False
    search = _search_for(puzzle, monitor)
    return next(search.solutions(0 if puzzle.most else None), None) is not None


def placements_in_solutions(puzzle: Pack, monitor: Monitor) -> set[Placement] | None:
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

"""Solving as a person does: always the simplest technique that makes progress."""

from collections.abc import Callable, Iterator
from functools import partial
from math import inf

from puzzlelab.core.monitor import Monitor
from puzzlelab.families.sudoku.explaining.board import Marks, Step
from puzzlelab.families.sudoku.explaining.conditions import stated_conditions
from puzzlelab.families.sudoku.explaining.techniques.subsets import (
    direct_hidden_subset,
    direct_locking,
    fish,
    hidden_single,
    hidden_subset,
    last_blank,
    locked_candidates,
    naked_single,
    naked_subset,
)
from puzzlelab.families.sudoku.explaining.techniques.uniqueness import bivalue_grave, unique_loop
from puzzlelab.families.sudoku.explaining.techniques.variants import (
    Model,
    implied_sum,
    needed_digit,
    one_rule,
)
from puzzlelab.families.sudoku.explaining.techniques.wings import large_wing, pivot_wing, strong_links
from puzzlelab.families.sudoku.rules import Grid, Sudoku

Technique = Callable[[Marks], Step | None]


def steps(puzzle: Sudoku, solution: Grid, monitor: Monitor, *, hurry: bool = False) -> Iterator[Step]:
    """All the steps, for a puzzle that is known to have this solution and no other.

    `hurry` is for a rating, where only the hardest step matters. Once chains have been needed, all those that
    are no harder are then taken at once, ahead of the patterns that take longer to find.
    """
    marks = Marks(puzzle, monitor)
    model = Model(marks, solution, least_rating=7.5 if stated_conditions(marks.board) else 10.0)
    while marks.blanks:
        for step in named_steps(marks, unique=True, hurry=hurry):
            if not step.agrees_with(solution):
                raise RuntimeError(f"a step contradicts the solution: {step.sentence(puzzle.size)}")
            yield step
        if marks.blanks:
            marks.apply(step := model.step())
            yield step


def named_steps(marks: Marks, *, unique: bool, below: float = inf, hurry: bool = False) -> Iterator[Step]:
    """Apply steps for as long as a named technique has one that is rated below the limit.

    The puzzle must have a solution. Without `unique`, each step holds in all of its solutions.
    """
    ladder = [rung for rung in _ladder(marks, unique) if rung[0] < below]
    techniques, hardest = [technique for _, technique in ladder], 7.0
    while marks.blanks:
        for technique in techniques:
            marks.monitor.check()
            if (step := technique(marks)) and round(step.rating, 1) < below:
                break
        else:
            return
        marks.apply(step)
        yield step
        if hurry and round(step.rating, 1) > hardest:
            hardest = round(step.rating, 1)
            shortcuts: list[Technique] = [naked_single, locked_candidates, partial(_all_chains, hardest)]
            techniques = [technique for least, technique in ladder if least <= 1.5]
            techniques += [*shortcuts, *(technique for least, technique in ladder if least > 1.5)]


def _ladder(marks: Marks, unique: bool) -> list[tuple[float, Technique]]:
    """The techniques in the order in which they are tried, each with the lowest rating that it gives."""
    board = marks.board
    ladder: list[tuple[float, Technique]] = [
        (1.0, last_blank),
        (1.2, partial(hidden_single, in_boxes=True)),
        (1.5, partial(hidden_single, in_boxes=False)),
        (1.7, direct_locking),
        (2.0, partial(direct_hidden_subset, 2)),
        (2.3, naked_single),
        (2.5, partial(direct_hidden_subset, 3)),
        (2.6, locked_candidates),
        (3.0, partial(naked_subset, 2)),
        (3.2, partial(fish, 2)),
        (3.4, partial(hidden_subset, 2)),
        (3.6, partial(naked_subset, 3)),
        (3.8, partial(fish, 3)),
        (4.0, partial(hidden_subset, 3)),
        (4.0, partial(strong_links, 2)),
        (4.2, partial(pivot_wing, 2)),
        (4.4, partial(pivot_wing, 3)),
        (5.0, partial(naked_subset, 4)),
        (5.2, partial(fish, 4)),
        (5.4, partial(hidden_subset, 4)),
        (5.4, partial(strong_links, 3)),
        (5.5, partial(large_wing, 4)),
        (5.8, partial(strong_links, 4)),
        (6.2, partial(large_wing, 5)),
        (6.6, partial(large_wing, 6)),
        (6.6, _alternating_chain),
        (7.5, partial(large_wing, 7)),
    ]
    if stated_conditions(board):
        # Forcing chains know nothing of sums and lines, so here the model has the shorter arguments.
        ladder += [
            (1.1, partial(one_rule, 1, 1.1)),
            (1.3, partial(one_rule, 3, 1.3)),
            (1.4, partial(implied_sum, 1, 1.4)),
            (2.4, partial(one_rule, len(marks.grid), 2.4)),
            (2.4, partial(implied_sum, 2, 2.4)),
            (2.9, needed_digit),
            (3.7, partial(implied_sum, 4, 3.7)),
            (5.1, partial(implied_sum, 6, 5.1)),
        ]
    else:
        ladder.append((7.5, _forcing_chain))
    if unique and not (board.frame.cages or board.frame.rules):
        ladder += [(4.5, unique_loop), (5.6, bivalue_grave)]
    return sorted(ladder, key=lambda rung: rung[0])


# Chains are compiled, and most puzzles are done before Numba could load.


def _alternating_chain(marks: Marks) -> Step | None:
    from puzzlelab.families.sudoku.explaining.techniques.chains import alternating_chain

    return alternating_chain(marks)


def _forcing_chain(marks: Marks) -> Step | None:
    from puzzlelab.families.sudoku.explaining.techniques.chains import forcing_chain

    return forcing_chain(marks)


def _all_chains(highest: float, marks: Marks) -> Step | None:
    from puzzlelab.families.sudoku.explaining.techniques.chains import all_chains

    return all_chains(highest, marks)

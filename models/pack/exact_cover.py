"""Exact cover on CP-SAT, with the gaps counted and implied constraints against walled-off areas."""

from ortools.sat.python.cp_model import CpModel, LinearExpr

from puzzlelab.modelling import Decisions
from puzzlelab.modelling.pack import Pack, Packing, Placements, orbit_cases

HANDLES = ("lattice", "placed", "optional-cells")
LINEAR_RELAXATION = False  # CP-SAT's LP would slow a count of the best packings twentyfold


def cpsat(puzzle: Pack, model: CpModel) -> Decisions[Packing]:
    placements = Placements(puzzle)
    placed = [model.new_bool_var(name) for name in placements.names]
    gaps = [model.new_bool_var(f"gap{cell}") for cell in range(len(puzzle.cells))]

    # Each cell is under one piece, or is a gap.
    for covering, gap in zip(placements.covering, gaps, strict=True):
        model.add_exactly_one([*(placed[i] for i in covering), gap])

    # The gaps leave room for the pieces that are required.
    model.add(LinearExpr.sum(gaps) <= placements.most_gaps())

    # Some cells may not be gaps.
    for cell in placements.never_empty:
        model.add_bool_or([~gaps[cell]])

    # Each piece has the right number of copies.
    areas = []
    for piece, own in placements.of_piece.items():
        copies = model.new_int_var(piece.least, max(piece.least, piece.most_within(len(gaps))), piece.name)
        model.add(LinearExpr.sum([placed[i] for i in own]) == copies)
        areas.append((copies, piece.size))

    # Implied: the pieces and the gaps add up to the board.
    model.add(sum(copies * size for copies, size in areas) + LinearExpr.sum(gaps) == len(gaps))

    # Implied: no piece cuts off an area that cannot be filled.
    model.add_bool_and([~placed[i] for i in placements.walling_off])

    if puzzle.most:
        model.maximize(sum(copies for copies, _ in areas))
    return Decisions(placed, placements.decode, cases=lambda: orbit_cases(placements, placed))

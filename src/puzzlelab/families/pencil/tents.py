"""Pitch a tent beside each tree, one for one. No two tents touch, even at a corner, and a number counts the
tents in its line.
"""

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from puzzlelab import PuzzleError
from puzzlelab.modelling import Cell, Decisions, Formula, Grid, cell_name
from puzzlelab.pencil import Draft, Shading, Side, Solution, State, clauses, game_ids, planting, urls


class _Trees(urls.Code):
    """Each character is a tree or a blank, and up to 17 blanks after it."""

    def read_some(self, reader: urls.Reader) -> list[str]:
        is_blank, blanks = divmod(int(reader.take("[0-9a-z]"), 36), 18)
        return ["t."[is_blank], *"." * blanks]

    def write(self, tokens: Sequence[str]) -> str:
        runs = re.findall(r".\.{0,17}", "".join(tokens))
        return "".join(urls.BASE_36[len(run) - 1 + 18 * (run[0] == ".")] for run in runs)


def _from_game_id(board: Grid, text: str) -> dict[str, Any]:
    """Each letter counts the blanks before a tree, and the last tree is just off the board."""
    trees, *counts = text.split(",")
    runs = (
        "." * 25 if run == "z" else "." * max(ord(run) - 96, 0) + "t"
        for run in game_ids.items("[a-z_]", trees)
    )
    grid = game_ids.filled(board, list("".join(runs)[:-1]))
    if len(counts) != board.width + board.height:
        raise PuzzleError(f"the game ID has {len(counts)} numbers for {board.width + board.height} lines")
    return {"grid": grid, "top": counts[: board.width], "left": counts[board.width :]}


class Tents(Shading):
    link = urls.Link("tents", urls.Outside("top", "left"), urls.Cells(_Trees()))
    game_id = game_ids.GameId("Tents", _from_game_id)
    marks = ("t", "t for a tree")
    spellings = {"x": "t"}
    symbols = {"t": "tree"}
    symbol = "tent"
    removal = None

    top: Side = ()
    left: Side = ()

    def faults(self, state: State) -> Iterator[str]:
        board, trees = self.board, self.clues
        yield from state.touching(board, "tents", at_corners=True)
        for name, number, line in self.outside:
            if number not in state.possible(line):
                yield f"{name} has another number of tents"
        for tree in trees:
            if state[tree] == 1:
                yield f"the tent at {cell_name(tree)} is on a tree"
        # As tents do not touch, those of a camp can be paired with its trees if they are as many.
        unlike = {(a, b) for a, b in board.edges if (a in trees) == (b in trees)}
        for camp in board.groups([*trees, *state.allowing(1)], unlike):
            pitches = [cell for cell in camp if cell not in trees]
            if len(camp) - len(pitches) not in state.possible(pitches):
                yield f"the trees and tents at {cell_name(camp[0])} cannot be paired"

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft:
        tents: set[Cell] = set()
        trees: set[Cell] = set()
        for cell in planting.shuffled(random, board.cells):
            free = [near for near in board.neighbours(cell) if near not in trees]
            if free and cell not in trees and tents.isdisjoint(board.around(cell)):
                tents.add(cell)
                trees.add(random.choice(free))
        top, left = (
            [len(tents.intersection(line)) for line in lines] for lines in (board.columns, board.rows)
        )
        return cls.of(board, dict.fromkeys(trees, "t"), top=top, left=left), dict.fromkeys(tents, 1)


def cnf(puzzle: Tents, formula: Formula) -> Decisions[Solution]:
    """A Boolean for each cell, and one for each side of a tree on which its tent could be."""
    board, tent = puzzle.board, puzzle.variables(formula)
    ties: dict[Cell, list[int]] = {cell: [] for cell in board.cells}
    for tree in puzzle.clues:
        sides = {near: formula.var() for near in board.neighbours(tree) if near not in puzzle.clues}
        formula.exactly_one(sides.values())
        for cell, is_tied in sides.items():
            ties[cell].append(is_tied)
    # A cell has no tent, or a tent that is tied to one tree.
    for cell, own in ties.items():
        formula.exactly_one([-tent[cell], *own])
    possible = {cell: tent[cell] for cell in board.cells if ties[cell]}
    for _, number, line in puzzle.outside:
        clauses.count(formula, [possible[cell] for cell in line if cell in possible], number)
    clauses.never_touch(formula, possible, board)
    return puzzle.decisions(tent)

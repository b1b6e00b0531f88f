"""A packing as it is set: its keys, and the cells and pieces that they stand for."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from pydantic import Field, model_validator

from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import PuzzleError
from puzzlelab.families.pack import keys, shapes
from puzzlelab.families.pack.keys.drawings import BoardCells
from puzzlelab.families.pack.keys.placed import Placed, PlacedReader
from puzzlelab.families.pack.keys.placed import Placement as Placement
from puzzlelab.families.pack.lattices import LATTICES, Lattice, Spot
from puzzlelab.families.pack.shapes import Label, Piece, Shape, extent

Packing = tuple[Placement, ...]
"""Placements, sorted. No two of a puzzle's pieces can lie alike, so the cells say which piece it is."""

FEATURES = frozenset({"lattice", "placed", "optional-cells"})


class Setting(Puzzle[Packing]):
    """All that the rules, the models and the searches share. `Pack` adds the rules."""

    family = "pack"
    plain_keys = frozenset({"board", "pieces", "flips", "gaps", "most"})

    board: str = Field(
        description="6x10, 3x4x5, hexagon:4, pyramid:5, calendar:10-06, or a drawing in # and . with"
        " / between rows, // between layers, + for a cell that may stay empty, and letters for pieces"
        " already there."
    )
    pieces: str = Field(
        description="A comma list of NAME[:COPIES]. A name is a piece (F, T4), a set (pentominoes, soma),"
        " a drawing, or NAME=DRAWING; copies are 3, 0-1 or any."
    )
    flips: bool = Field(default=True, description="Whether a flat piece may be turned over on a flat board.")
    gaps: bool = Field(default=False, description="Whether cells may stay empty.")
    most: bool = Field(
        default=False,
        description="Ask for the most pieces that fit, gaps allowed. If no copies are a range or any,"
        " each piece may be left out.",
    )
    lattice: str = Field(default="square", description="square (with cubes), hex, triangle or ball.")
    placed: str = Field(
        default="", description="Pieces that are already on the board, as hint names them: F(1,2,10,11,21)."
    )

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, given: dict[str, Any]) -> dict[str, Any]:
        with _reading("lattice"):
            lattice = LATTICES[keys.tidy_lattice(given.get("lattice", "square"))]
        tidiers: dict[str, Callable[[Any], str]] = {
            "lattice": keys.tidy_lattice,
            "board": lambda value: keys.tidy_board(value, lattice),
            "pieces": lambda value: keys.tidy_pieces(value, lattice),
            "placed": keys.tidy_placed,
        }
        tidy = dict(given)
        for key in filter(given.__contains__, tidiers):
            with _reading(key):
                tidy[key] = tidiers[key](given[key])
        if tidy.get("pieces") and all(keys.one_sided(tidy["pieces"])):
            tidy.setdefault("flips", False)
        return tidy

    @model_validator(mode="after")
    def _read_keys(self) -> Self:
        for key, parsed in (("board", "cells"), ("pieces", "stock")):
            with _reading(key):
                getattr(self, parsed)
        _ = self.already_placed
        if any(keys.one_sided(self.pieces)):
            if not self.is_flat:
                raise PuzzleError(
                    "pieces: a one-sided set needs a flat board, since in space pieces turn over"
                )
            if self.flips:
                raise PuzzleError("pieces: a one-sided set needs flips=false, which holds for every piece")
        if not self.flips and self.geometry.is_sheet_of_balls(self.cells):
            raise PuzzleError(
                "flips: pieces of balls turn in space, even on a board of one layer; to keep them one side"
                " up, draw the layer with lattice=square, or with lattice=hex if it is triangular"
            )
        return self

    @property
    def geometry(self) -> Lattice:
        return LATTICES[self.lattice]

    @cached_property
    def cells(self) -> Shape:
        """In reading order; for squares, each is a layer, row and column. A cell's number is its index."""
        return self._board.cells

    @cached_property
    def spots(self) -> list[Spot]:
        """The layer, row and column of each cell in the board's drawing."""
        return keys.spots_of(self.cells, self.geometry)

    @cached_property
    def stock(self) -> tuple[Piece, ...]:
        """One entry for each different piece, with the copies that are already placed."""
        stock = keys.read_pieces(self.pieces, self.geometry, on_flat_board=self.is_flat, flips=self.flips)
        if self.most and not keys.has_range(self.pieces):  # fixed copies would leave nothing to maximise
            return tuple(replace(piece, least=0) for piece in stock)
        return stock

    @cached_property
    def already_placed(self) -> tuple[Placed, ...]:
        """The pieces that every solution has at just these cells."""
        if not (self._board.marks or self.placed):
            return ()
        reader = PlacedReader(self._board, self.geometry, self._pieces_by_shape)
        with _reading("board"):
            lettered = reader.from_letters()
        with _reading("placed"):
            return tuple(sorted(reader.from_key(self.placed, lettered), key=lambda each: each.cells))

    @cached_property
    def optional_cells(self) -> frozenset[int]:
        """The cells that may stay empty."""
        allowed = frozenset(range(len(self.cells)) if self.gaps or self.most else self.marked_optional)
        return allowed.difference(*(placed.cells for placed in self.already_placed))

    @property
    def marked_optional(self) -> list[int]:
        """The cells that are drawn as `+`."""
        return [cell for cell, mark in self._board.marks.items() if mark.character == "+"]

    @cached_property
    def is_flat(self) -> bool:
        return self.geometry.is_flat(self.cells)

    @property
    def allows_gaps(self) -> bool:
        return bool(self.optional_cells)

    def features(self) -> frozenset[str]:
        uses = {
            "placed": self.already_placed,
            "optional-cells": self.allows_gaps and not (self.gaps or self.most),
        }
        return super().features().union(feature for feature, is_used in uses.items() if is_used)

    def with_placed(self, placed: Iterable[Placed]) -> Self:
        """The same board and stock, with just these pieces down."""
        marks = {self.cells[cell]: "+" for cell in self.marked_optional}
        has_letters = len(marks) < len(self._board.marks)
        board = keys.drawing_of(self.cells, self.geometry, marks) if has_letters else self.board
        return self.with_keys(board=board, placed="".join(map(str, placed)))

    def ways_to_lie(self, piece: Piece) -> set[Shape]:
        """As the rules have it. Models and searches turn their own pieces."""
        return shapes.orientations(piece.cells, self.geometry, on_flat_board=self.is_flat, flips=self.flips)

    def piece_at(self, placement: Placement) -> Piece | None:
        """The piece that can cover just these cells, if there is one."""
        if (piece := self._pieces_seen.get(key := tuple(placement))) is None:
            piece = self._pieces_by_shape.get(
                shapes.shape_of((self.cells[cell] for cell in key), self.geometry)
            )
            if piece:
                self._pieces_seen[key] = piece
        return piece

    @cached_property
    def _board(self) -> BoardCells:
        return keys.read_board(self.board, self.geometry)

    @cached_property
    def _pieces_by_shape(self) -> dict[Shape, Piece]:
        return {shape: piece for piece in self.stock for shape in self.ways_to_lie(piece)}

    @cached_property
    def _pieces_seen(self) -> dict[Placement, Piece]:
        """A long listing meets the same placements again and again."""
        return {}


@contextmanager
def _reading(key: str) -> Iterator[None]:
    try:
        yield
    except PuzzleError as error:
        raise PuzzleError(f"{key}: {error}") from None


_UNKNOWN = Label("?", None, None)


def labels_of(puzzle: Setting, packing: Packing) -> list[Label]:
    """One for each placement. Placed pieces keep their names while those last; other copies take the rest."""
    given = {placed.cells: placed.name for placed in puzzle.already_placed}
    labels, used = [_UNKNOWN] * len(packing), Counter[int]()
    for index in sorted(range(len(packing)), key=lambda index: packing[index] not in given):
        if piece := puzzle.piece_at(packing[index]):
            name = given.get(packing[index])
            choices = sorted(piece.labels, key=lambda label: label.name != name)
            spare = (label for label in choices if label.copies is None or used[id(label)] < label.copies)
            labels[index] = label = next(spare, choices[0])
            used[id(label)] += 1
    return labels


def layout_of(puzzle: Setting, packing: Packing) -> Any:
    """The board's drawing as rows, or as layers of rows, with a name, `.` for a gap and None for no cell."""
    names = ["."] * len(puzzle.cells)
    for placement, label in zip(packing, labels_of(puzzle, packing), strict=True):
        for cell in placement:
            names[cell] = label.name
    layers, rows, columns = extent(puzzle.spots)
    grid: list[list[list[str | None]]] = [[[None] * columns for _ in range(rows)] for _ in range(layers)]
    for (layer, row, column), name in zip(puzzle.spots, names, strict=True):
        grid[layer][row][column] = name
    return grid[0] if layers == 1 else grid

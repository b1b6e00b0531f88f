"""Reading and writing the keys of a packing."""

from puzzlelab.families.pack.keys.drawings import drawing_of, read_board, spots_of
from puzzlelab.families.pack.keys.pieces import copies_of, has_range, one_sided, read_pieces, write_pieces
from puzzlelab.families.pack.keys.tidying import tidy_board, tidy_lattice, tidy_pieces, tidy_placed

__all__ = [
    "copies_of", "drawing_of", "has_range", "one_sided", "read_board", "read_pieces", "spots_of",
    "tidy_board", "tidy_lattice", "tidy_pieces", "tidy_placed", "write_pieces",
]  # fmt: skip

"""What a packing model imports: the puzzle, its placements, and what follows from their geometry."""

from puzzlelab.families.pack.rules import Pack, Packing
from puzzlelab.families.pack.shapes import Piece
from puzzlelab.modelling.pack.implied import Clashes, orbit_cases
from puzzlelab.modelling.pack.placements import Placements

__all__ = ["Clashes", "Pack", "Packing", "Piece", "Placements", "orbit_cases"]

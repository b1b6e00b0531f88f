"""What a permutations model imports."""

from puzzlelab.families.permutations import Order, Permutations

__all__ = ["Order", "Permutations"]

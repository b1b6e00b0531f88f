"""Solve and count puzzles, and show that the answers are right.

    >>> import puzzlelab
    >>> puzzlelab.count(puzzlelab.Permutations(size=4)).count
    24

Only the names in `__init__.pyi`, and `puzzlelab.modelling`, are public. Each loads on first use, so that a
quick command imports only the family that it needs.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""What a digits model imports."""

from puzzlelab.families.digits import Digits

__all__ = ["Digits", "places_needed"]


def places_needed(puzzle: Digits) -> int:
    """The most digits that a solution can have.

    The base**k numbers of up to k digits write the digit k * base**(k - 1) times. Once that is more than
    once a number, no longer number catches up with the count: docs/internals/numbers.md has why.
    """
    places = 1
    while places * puzzle.base ** (places - 1) <= puzzle.base**places:
        places += 1
    return places

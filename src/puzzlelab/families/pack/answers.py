"""What other people's packing solvers print, and how they usually go wrong."""

from collections.abc import Iterator
from contextlib import suppress
from math import factorial, prod

from puzzlelab.core.errors import PuzzleError
from puzzlelab.core.family.answers import Answers, Evidence
from puzzlelab.families.pack.letters import packing_in_letters
from puzzlelab.families.pack.rules import Pack, Packing

_REFLECTIONS = "reflections are left out: it never turns a piece over"


class PackAnswers(Answers[Pack]):
    numbered = "cells are numbered from 0"

    def gathered(self, puzzle: Pack, lines: Iterator[str]) -> tuple[str, int] | None:
        return packing_in_letters(puzzle, lines)

    def misreadings(self, puzzle: Pack) -> Iterator[tuple[str, Pack]]:
        yield from super().misreadings(puzzle)
        if puzzle.is_flat:
            cause = _REFLECTIONS if puzzle.flips else "it turns pieces over, though flips=false"
            with suppress(PuzzleError):  # a placed piece may lie turned over
                yield cause, puzzle.with_keys(flips=not puzzle.flips)

    def causes(self, puzzle: Pack, evidence: Evidence) -> Iterator[str]:
        orders = prod(factorial(piece.least) for piece in puzzle.stock if piece.least == piece.most)
        if orders > 1 and evidence.count and evidence.claimed == evidence.count * orders:
            yield "it tells the copies of a piece apart, and so counts each packing in every order of them"
        if puzzle.is_flat and puzzle.flips and evidence.legal and evidence.missing:
            # Its pieces may be the mirror images of ours, so ask only that each keeps to one side.
            one_sided = puzzle.with_placed(()).with_keys(flips=False)

            def sides(packing: Packing) -> set[tuple[object, object]]:
                return {(puzzle.piece_at(cells), one_sided.piece_at(cells)) for cells in packing}

            used = set().union(*map(sides, evidence.legal))
            keeps_sides = len(used) == len(dict(used)) and len(evidence.legal) > 1
            if keeps_sides and not any(sides(packing) <= used for packing in evidence.missing):
                yield _REFLECTIONS

"""How other people's peg solvers usually go wrong."""

import json
from collections.abc import Iterator, Sequence

from puzzlelab.core.family.answers import Answers, Evidence
from puzzlelab.families.peg.notation import Game, Jump
from puzzlelab.families.peg.rules import Peg

_MOST_SUSPECTS = 3


class PegAnswers(Answers[Peg]):
    numbered = "holes are numbered from 0"

    def misreadings(self, puzzle: Peg) -> Iterator[tuple[str, Peg]]:
        yield from super().misreadings(puzzle)
        for key in ("first", "finish", "max_moves"):
            if getattr(puzzle, key) is not None:
                yield f"it overlooks the key {key}", puzzle.with_keys(**{key: None})

    def causes(self, puzzle: Peg, evidence: Evidence) -> Iterator[str]:
        if slips := _wrong_middles(puzzle, evidence):
            entries = ", or ".join(f"{source} to {target} over {over}" for (source, target), over in slips)
            yield f"a slip in its table of jumps: all its solutions are legal if it jumps {entries}"
            return
        for kind, games in (("illegal", evidence.illegal), ("missing", evidence.missing)):
            suspects = _suspects(games, evidence.legal)
            suspects = suspects.difference(_jump_table(puzzle)) or suspects  # no such jump exists
            if 0 < len(suspects) <= _MOST_SUSPECTS:
                jumps = " and ".join(f"{source} to {target}" for source, target in sorted(suspects))
                yield f"a slip in its table of jumps: every {kind} solution jumps {jumps}"


def _suspects(faulty: Sequence[Game], legal: Sequence[Game]) -> set[Jump]:
    """The jumps that every faulty game makes, and none of the solver's legal ones."""
    return set(faulty[0]).intersection(*faulty).difference(*legal) if faulty and legal else set()


def _jump_table(puzzle: Peg) -> dict[Jump, int]:
    """The hole that each jump goes over."""
    lines = json.loads(puzzle.to_line())["lines"]
    return {ends: over for a, over, b in lines for ends in ((a, b), (b, a))}


def _wrong_middles(puzzle: Peg, evidence: Evidence) -> list[tuple[Jump, int]]:
    """A jump that takes the wrong peg breaks a rule only some jumps later. So try each such slip in turn."""
    table = _jump_table(puzzle)
    if all(_is_playable(puzzle, game, table) for game in evidence.illegal):
        return []
    games = [*evidence.illegal, *evidence.legal]
    slips = [
        (jump, over)
        for jump in sorted(set(table).intersection(*evidence.illegal))
        for over in set(range(puzzle.holes)).difference(jump)
        if all(_is_playable(puzzle, game, table | {jump: over}) for game in games)
    ]
    return slips if len(slips) <= _MOST_SUSPECTS else []


def _is_playable(puzzle: Peg, game: Game, table: dict[Jump, int]) -> bool:
    pegs = set(puzzle.start)
    for source, target in game:
        over = table.get((source, target))
        if source not in pegs or over not in pegs or target in pegs:
            return False
        pegs ^= {source, table[source, target], target}
    return True

"""The tuned strategies, `memo` and `levels`. They differ only in how they count."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from puzzlelab.core.method import CompiledSearch
from puzzlelab.core.monitor import Monitor
from puzzlelab.families.peg.notation import Game
from puzzlelab.families.peg.rules import Peg
from puzzlelab.families.peg.search.beam import Beam
from puzzlelab.families.peg.search.descent import Searcher
from puzzlelab.families.peg.search.levels import count_by_levels
from puzzlelab.families.peg.search.plain import jump_table, move_limit
from puzzlelab.families.peg.search.problem import WORD, Problem, position_of

BEAM_PATIENCE = 100_000
"""The nodes that the complete search has to itself, before a beam search takes turns with it."""

_LONG_GAME = 20
_HEAD_START = 4
"""In a long game the beam has this many attempts first, which usually spares compiling the kernel."""


class Memo(CompiledSearch[Peg, Game]):
    counts_classes = True
    counts_rotation_classes = True
    handles = frozenset({"left"})

    def __init__(self, puzzle: Peg, monitor: Monitor) -> None:
        super().__init__(puzzle, monitor)
        self.problem = Problem.of(puzzle, jump_table(puzzle))
        self._searcher = Searcher(self.problem, monitor, use_symmetry=True)
        self._shortest: Game | None = None

    def optimum(self) -> int | None:
        if self.problem.finishes:
            self._shortest = self._searcher.shortest_game(move_limit(self.puzzle, None))
        return None if self._shortest is None else self.puzzle.score(self._shortest)

    def solutions(self, best: int | None) -> Iterator[Game]:
        """One game, found by any means. Then all that branch off it, the latest branch first."""
        limit = move_limit(self.puzzle, best)
        searcher = Searcher(self.problem, self.monitor, use_symmetry=False)
        if (trunk := self._any_game(searcher, limit)) is not None:
            yield trunk
            for opening in self._branches(trunk):
                yield from (game for game in searcher.games(opening, limit) if game is not None)

    def _any_game(self, searcher: Searcher, limit: int) -> Game | None:
        """The beam usually finds a game first, but only the complete search can show that there is none.

        Whichever has made the fewest jumps has the next turn.
        """
        if self._shortest is not None or not self.problem.finishes:
            return self._shortest
        beams = [Beam(self.problem, self.monitor).attempts(limit)]
        searches = [searcher.games(self.problem.opening, limit)]
        if self._may_undo(limit):
            undoing = replace(self.problem.backwards(), opening=())
            beams.append(map(self._redone, Beam(undoing, self.monitor).attempts(limit)))
            searches.append(
                map(self._redone, Searcher(undoing, self.monitor, use_symmetry=True).games((), limit))
            )
        for beam in beams * (_HEAD_START if self.problem.length > _LONG_GAME else 0):
            if game := next(beam):
                return game
        spent = dict.fromkeys(searches, 0) | dict.fromkeys(beams, BEAM_PATIENCE)
        while True:
            turn, before = min(spent, key=spent.__getitem__), self.monitor.nodes
            try:
                if (game := next(turn)) is not None:
                    return game
            except StopIteration:
                return None
            spent[turn] += 1 + self.monitor.nodes - before

    def _may_undo(self, limit: int) -> bool:
        """A pattern of many pegs is often quicker to search from. Moves are not the same backwards."""
        problem = self.problem
        is_pattern = len(self.puzzle.finish or ()) > 1
        return is_pattern and limit >= len(problem.opening) + problem.length

    def _redone(self, undoing: Game | None) -> Game | None:
        return None if undoing is None else (*self.problem.opening, *reversed(undoing))

    def _branches(self, trunk: Game) -> Iterator[Game]:
        """Each way to follow the trunk for a while, and then play another jump."""
        problem, played = self.problem, len(self.problem.opening)
        positions = [problem.starts[0]]
        for ends in trunk[played:]:
            positions.append(positions[-1] ^ position_of(problem.jump_between[ends]))
        for depth in reversed(range(played, len(trunk))):
            pegs = positions[depth - played]
            for source, over, target in problem.jumps:
                playable = pegs >> source & pegs >> over & ~pegs >> target & 1
                if playable and (source, target) != trunk[depth]:
                    yield (*trunk[:depth], (source, target))

    def splits_freely(self, best: int | None) -> bool:
        return False

    def count(self, best: int | None, part: None) -> None:
        limit, total = move_limit(self.puzzle, best), 0
        counts = (
            self.running_counts(self._searcher, limit)
            if self.monitor.limit is None
            else self._eager_counts(limit)
        )
        for so_far in counts:
            self.monitor.add(max(0, so_far - total))
            total = max(total, so_far)
        if self.monitor.wants_classes:
            self.monitor.add(0, self._classes(total, limit))

    def running_counts(self, searcher: Searcher, limit: int) -> Iterator[int]:
        """Lower bounds on the count, of which the last is exact."""
        problem = searcher.problem
        return searcher.running_counts(problem.opening, limit) if problem.finishes else iter([0])

    def _eager_counts(self, limit: int) -> Iterator[int]:
        """The same, but rising at once, since the count begins around a game that is known."""
        if (trunk := self._any_game(self._searcher, limit)) is not None:
            yield (total := 1)
            for opening in self._branches(trunk):
                before = total
                for so_far in self._searcher.running_counts(opening, limit):
                    yield (total := before + so_far)

    def _classes(self, total: int, limit: int) -> Fraction:
        """Burnside's lemma. A symmetry leaves a game as it is when it moves none of its jumps."""
        symmetries, ends, unmoved = self.symmetries, tuple(self.problem.jump_between), 0
        for symmetry in symmetries:
            jumps = [j for j, a, b in zip(self.problem.jumps, ends, symmetry(ends), strict=True) if a == b]
            if len(jumps) == len(ends):
                unmoved += total
            else:
                searcher = Searcher(Problem.of(self.puzzle, jumps), self.monitor, use_symmetry=True)
                unmoved += max(self.running_counts(searcher, limit))
        return Fraction(unmoved, len(symmetries))


class Levels(Memo):
    @classmethod
    def refusal(cls, puzzle: Peg) -> str | None:
        if puzzle.holes > WORD:
            return f"it takes up to {WORD} holes, and memo takes any number"
        if puzzle.shortest or move_limit(puzzle, None) < puzzle.length:
            return "it counts jumps and not moves, which memo does"
        return None

    def running_counts(self, searcher: Searcher, limit: int) -> Iterator[int]:
        if searcher.problem.ends_anywhere:  # there is no other end to start from
            yield from super().running_counts(searcher, limit)
        else:
            yield count_by_levels(searcher.problem, self.monitor)


class FewestPegs(CompiledSearch[Peg, Game]):
    counts_classes = True
    counts_rotation_classes = True
    handles = frozenset({"left=fewest"})

    @classmethod
    def refusal(cls, puzzle: Peg) -> str | None:
        return None if puzzle.left == "fewest" else "it is for left=fewest"

    def optimum(self) -> int | None:
        numbers = range(1, len(self.puzzle.start) + 1)
        return next((left for left in numbers if next(self.solutions(left), None) is not None), None)

    def solutions(self, best: int | None) -> Iterator[Game]:
        return self._leaving(best).solutions(None)

    def splits_freely(self, best: int | None) -> bool:
        return False

    def count(self, best: int | None, part: Any) -> None:
        self._leaving(best).count(None, None)

    def _leaving(self, left: int | None) -> Memo:
        puzzle = self.puzzle.with_keys(left=left)
        return (Memo if Levels.refusal(puzzle) else Levels)(puzzle, self.monitor)

"""Peg solitaire: jump pegs over one another until only the finish is left."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from puzzlelab.core.answers import Answers, Evidence
from puzzlelab.core.family import Candidate, Explanation, Family, Level
from puzzlelab.core.model import MODELS_FOLDER
from puzzlelab.core.result import Question
from puzzlelab.families.peg.boards import is_drawing
from puzzlelab.families.peg.notation import Game, Jump, moves_of
from puzzlelab.families.peg.rules import Peg

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text

    from puzzlelab.core.monitor import Monitor
    from puzzlelab.io.picture import Picture

_SEARCH = "puzzlelab.families.peg.search"
_SHORT_GAME = 14
_MOST_HOLES_FOR_LEVELS = 64
_MOST_SUSPECTS = 3


class PegAnswers(Answers[Peg]):
    """How other people's peg solvers usually go wrong."""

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
            suspects = suspects.difference(puzzle._jumped) or suspects  # no such jump exists
            if 0 < len(suspects) <= _MOST_SUSPECTS:
                jumps = " and ".join(f"{source} to {target}" for source, target in sorted(suspects))
                yield f"a slip in its table of jumps: every {kind} solution jumps {jumps}"


def _suspects(faulty: Sequence[Game], legal: Sequence[Game]) -> set[Jump]:
    """The jumps that every faulty game makes, and none of the solver's legal ones."""
    return set(faulty[0]).intersection(*faulty).difference(*legal) if faulty and legal else set()


def _wrong_middles(puzzle: Peg, evidence: Evidence) -> list[tuple[Jump, int]]:
    """A jump that takes the wrong peg breaks a rule only some jumps later. So try each such slip in turn."""
    table = puzzle._jumped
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


class PegFamily(Family[Peg, Game]):
    models_folder = MODELS_FOLDER / "peg"
    answers = PegAnswers()
    searches = {
        "plain": (f"{_SEARCH}.plain:Plain", "Plain Python: try every jump, and remember the dead ends."),
        "deepening": (
            f"{_SEARCH}.deepening:Deepening",
            "Depth first over a jump table, raising the move limit.",
        ),
        "linked": (f"{_SEARCH}.deepening:Linked", "The same, with the pegs in a doubly linked list."),
        "memo": (f"{_SEARCH}.memo:Memo", "Depth first on bitboards, remembering bounds and counts."),
        "levels": (f"{_SEARCH}.memo:Levels", "Count level by level from both ends, and meet in the middle."),
        "fewest-pegs": (
            f"{_SEARCH}.memo:FewestPegs",
            "For left=fewest: try to leave one peg, then two, and so on.",
        ),
    }

    def default_strategy(self, puzzle: Peg, question: Question) -> str:
        if puzzle.left == "fewest":
            return "fewest-pegs"
        counts_moves = puzzle.shortest or (puzzle.max_moves is not None and puzzle.max_moves < puzzle.length)
        is_whole_count = not question.listing and question.limit is None
        suits_levels = is_whole_count and not counts_moves and puzzle.holes <= _MOST_HOLES_FOR_LEVELS
        return "levels" if suits_levels and puzzle.length > _SHORT_GAME else "memo"

    def default_model(self, puzzle: Peg, question: Question, engine: str) -> str:
        if puzzle.left:
            return "fewest-pegs" if puzzle.left == "fewest" else "time-indexed" + "-cnf" * (engine == "sat")
        counts_moves = puzzle.shortest or puzzle.max_moves is not None
        if question.listing and question.wants_one and not counts_moves:
            return "several-jumps"
        return "position-class" if engine == "cpsat" else "position-class-cnf"

    def portfolio(self, puzzle: Peg, question: Question) -> list[Candidate]:
        if puzzle.goal or not question.listing:
            return [Candidate("levels")] if question.limit and not puzzle.goal else []
        return [Candidate("levels", refutes_only=True)]

    def quick_try(self, puzzle: Peg, question: Question) -> tuple[str, int] | None:
        return ("plain", 40_000) if puzzle.length <= _SHORT_GAME and puzzle.left != "fewest" else None

    def cases(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[Peg]:
        from puzzlelab.families.peg.cases import cases

        return cases(random, keys, longest=7 if few_solutions else 11)

    def cross_check_cases(self, random: Random, keys: Mapping[str, Any]) -> Iterator[Peg]:
        from puzzlelab.families.peg.cases import cases, with_other_endings

        return with_other_endings(cases(random, keys, longest=7), keys)

    def remainder(self, puzzle: Peg, solution: Game, share: float, random: Random) -> Peg:
        played = solution[: round(len(solution) * (1 - share))]
        pegs = set(puzzle.start)
        for source, target in played:
            pegs ^= {source, puzzle._jumped[source, target], target}
        changes: dict[str, Any] = {"empty": sorted(set(range(puzzle.holes)) - pegs)}
        if puzzle.board and is_drawing(puzzle.board):
            changes["board"] = puzzle.board.replace(
                "o", "#"
            )  # a hole that starts empty may hold a peg by now
        return puzzle.with_keys(**changes | ({"first": None} if played else {}))

    def hard_cases(self, random: Random, keys: Mapping[str, Any], prints: str) -> Mapping[str, Iterable[Peg]]:
        from puzzlelab.families.peg.cases import hard_cases

        return hard_cases(random, prints)

    def sizes(self, puzzle: Peg) -> Mapping[str, int]:
        return {"holes": puzzle.holes, "pegs": len(puzzle.start)}

    def simpler(self, puzzle: Peg) -> Iterator[Peg]:
        from puzzlelab.families.peg.cases import simpler

        return simpler(puzzle)

    def draw(self, puzzle: Peg, solution: Game) -> Text:
        from puzzlelab.families.peg.drawing import draw

        return draw(puzzle, solution)

    def picture(self, puzzle: Peg, solution: Game) -> Picture:
        from puzzlelab.families.peg.drawing import picture

        return picture(puzzle, solution)

    def picture_unsolved(self, puzzle: Peg) -> Picture:
        from puzzlelab.families.peg.drawing import unsolved_picture

        return unsolved_picture(puzzle)

    def draw_unsolved(self, puzzle: Peg) -> Text:
        from puzzlelab.families.peg.drawing import unsolved_text

        return unsolved_text(puzzle)

    def table(self, puzzle: Peg, solution: Game) -> Sequence[Sequence[int | str]]:
        """A row for each move, with the holes that its peg visits."""
        return moves_of(solution) or [["()"]]

    def levels(self, puzzle: Peg, monitor: Monitor) -> Iterator[Level]:
        from puzzlelab.families.peg.search.positions import positions_by_level

        return positions_by_level(puzzle, monitor)

    def state_text(self, puzzle: Peg, state: int) -> str:
        return "pegs in " + ",".join(str(hole) for hole in range(puzzle.holes) if int(state) >> hole & 1)

    def hint(self, puzzle: Peg, monitor: Monitor) -> Explanation:
        from puzzlelab.families.peg.hint import hint

        return hint(puzzle, monitor)

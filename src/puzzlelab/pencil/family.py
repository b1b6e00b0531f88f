"""What the verbs ask of a genre: the reference search, files, pictures and generated cases."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Any

from puzzlelab.core.entries import Entry
from puzzlelab.core.family import Candidate, Family
from puzzlelab.core.method import Search
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.io.links import shared_puzzle
from puzzlelab.pencil.genre import Genre, Solution
from puzzlelab.pencil.kinds import Loop
from puzzlelab.pencil.state import State
from puzzlelab.pencil.text import SIDES, in_rows, keys_in

if TYPE_CHECKING:
    from random import Random

    from rich.text import Text

    from puzzlelab.core.result import Question
    from puzzlelab.io.picture import Picture
    from puzzlelab.io.source import Source

_MOST_CHARACTERS = 1 << 20
_ENGINE = "sat:glucose"
"""On these models Glucose starts sooner than CaDiCaL, and is no slower on the hard boards."""


class Backtrack(Search[Genre, Solution]):
    """Fill the places in reading order, and go back as soon as the checker finds a fault."""

    def solutions(self, best: int | None) -> Iterator[Solution]:
        puzzle = self.puzzle
        options = {place: puzzle.options(place) for place in puzzle.places}
        state = State({place: own[0] if len(own) == 1 else None for place, own in options.items()})
        open_places = state.having(None)
        untried: list[Iterator[int]] = []
        while True:
            self.monitor.tick()
            if self.monitor.watcher:
                self.monitor.watcher(tuple(state.values()))
            if next(puzzle.faults(state), None) is None:
                if len(untried) == len(open_places):
                    yield tuple(value or 0 for value in state.values())
                else:
                    untried.append(iter(options[open_places[len(untried)]]))
            while untried:
                state[open_places[len(untried) - 1]] = value = next(untried[-1], None)
                if value is not None:
                    break
                untried.pop()
            else:
                return


def _is_framed(puzzle: Genre) -> bool:
    """Whether the grid may include the clues around the board, as a newspaper prints it."""
    last, rim = puzzle.board.cells[-1], puzzle.clues.keys() & puzzle.board.rim
    return bool(rim) and not rim & {(0, 0), (0, last[1]), (last[0], 0), last}


class GenreFamily(Family[Genre, Solution]):
    searches = {
        "plain": (f"{__name__}:Backtrack", "Plain Python: fill in reading order, and ask the checker.")
    }

    def default_engine(self, puzzle: Genre, question: Question) -> str | None:
        return _ENGINE if self.models else None

    def portfolio(self, puzzle: Genre, question: Question) -> Sequence[Candidate]:
        """Only a count has a rival to SAT, which meets the solutions one by one."""
        is_raced = self.models and not question.listing
        return [Candidate(engine=_ENGINE), Candidate(engine="sweep")] if is_raced else []

    def inline(self, text: str, keys: Mapping[str, Any]) -> Entry | None:
        if not (shared := shared_puzzle(text)):
            return None
        return Entry(self.name, self.puzzle(**{**self.puzzle.keys_of(shared), **keys}))

    def read(self, source: Source, keys: Mapping[str, Any]) -> Iterator[Entry]:
        fields, text = self.puzzle.model_fields, source.text()
        grids = ["regions", "grid"] if "regions" in fields else ["grid"]
        try:
            if len(text) > _MOST_CHARACTERS:
                raise PuzzleError(f"it is over the limit of {_MOST_CHARACTERS >> 20} MB for a grid")
            puzzle = self.puzzle(**(given := {**keys_in(text, fields, grids), **keys}))
            if set(SIDES) <= fields.keys() and not given.keys() & SIDES and _is_framed(puzzle):
                raise PuzzleError(
                    "the numbers on its rim may be givens or clues; write the clues as lines "
                    "such as `top: 2 . 1`, with dots alone if there are none"
                )
            yield Entry(source.name, puzzle)
        except PuzzleError as fault:
            yield Entry(source.name, fault)

    def to_link(self, puzzle: Genre) -> str:
        return puzzle.to_link()

    def as_set(self, puzzle: Genre) -> str:
        return puzzle.to_link() if puzzle.link or puzzle.game_id else puzzle.to_line()

    def draw(self, puzzle: Genre, solution: Solution) -> Text:
        return puzzle.drawing(puzzle.state_of(solution)).text()

    def draw_unsolved(self, puzzle: Genre) -> Text:
        return self.draw(puzzle, ())

    def picture(self, puzzle: Genre, solution: Solution) -> Picture:
        return puzzle.drawing(puzzle.state_of(solution)).picture()

    def picture_unsolved(self, puzzle: Genre) -> Picture:
        return self.picture(puzzle, ())

    def table(self, puzzle: Genre, solution: Solution) -> Sequence[Sequence[int | str]]:
        state = puzzle.state_of(solution)
        rows = ([puzzle.written(place, state[place]) for place in row] for row in puzzle.layout)
        return [[int(mark) if mark.isdigit() else mark for mark in row] for row in rows]

    def sizes(self, puzzle: Genre) -> Mapping[str, int]:
        return {"cells": len(puzzle.board.cells), "clues": len(puzzle.clues) + len(puzzle.outside)}

    @property
    def has_cases(self) -> bool:
        makers = (kind for kind in self.puzzle.__mro__ if kind not in (Genre, Loop))
        return any(vars(kind).keys() & {"planted", "around"} for kind in makers)

    def cases(self, random: Random, keys: Mapping[str, Any], *, few_solutions: bool) -> Iterator[Genre]:
        if not self.has_cases:
            raise Unsupported(f"for cases, {self.puzzle.__name__} needs a classmethod planted(random, board)")
        return self._cases(random, keys)

    def _cases(self, random: Random, keys: Mapping[str, Any]) -> Iterator[Genre]:
        """Planted puzzles that lack some clues. In some, two cells swap clues, and then none may be left."""
        sizes, failures = self.puzzle.small_sizes, 0
        for made in count():
            height, width = (random.choice(sizes[: 2 + made // 3]) for _ in range(2))
            size = f"{width}x{width if self.puzzle.is_square else height}"
            try:
                puzzle, _ = self.puzzle.draft(random, {"size": size, **keys})
            except PuzzleError:
                if (failures := failures + 1) > 20:
                    raise
                continue
            failures, clues = 0, list(puzzle.clue_list())
            puzzle = puzzle.with_clues(random.sample(clues, round(len(clues) * random.uniform(0.3, 1))))
            if puzzle.clues and random.random() < 0.3:
                a, b = random.choice(list(puzzle.clues)), random.choice(puzzle.board.cells)
                swapped = puzzle.clues | {a: puzzle.clues.get(b, "."), b: puzzle.clues[a]}
                with suppress(PuzzleError):
                    puzzle = puzzle.with_keys(grid=in_rows(puzzle.board, swapped))
            yield puzzle

    def hard_cases(
        self, random: Random, keys: Mapping[str, Any], prints: str
    ) -> Mapping[str, Iterable[Genre]]:
        sizes = () if "size" in keys or not self.has_cases else (6, 8)
        return {"large boards": (self.puzzle.draft(random, {**keys, "size": size})[0] for size in sizes)}

"""From a planted puzzle to one with a single solution: while there is a rival, alter the puzzle."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple

from puzzlelab.core.grid import Cell
from puzzlelab.errors import PuzzleError
from puzzlelab.pencil import planting
from puzzlelab.pencil.state import State

_REPAIRS_A_CELL = 6
_TRIES = 40
_CANDIDATES = 3
_MOST_FAILURES = 5


class _Change(NamedTuple):
    """What turns one solution into another."""

    values: dict[Any, int | None]
    cells: list[Cell]


def made_unique(random: Random, puzzle: Any, state: State) -> Any:
    """The puzzle may still have several solutions, if the repairs run out."""
    broken: list[_Change] = []
    failures = 0
    for _ in range(_REPAIRS_A_CELL * len(puzzle.board.cells)):
        if failures == _MOST_FAILURES or not (change := _nearest_rival(puzzle, state)):
            break
        # Either of the two may stay. The best repair lets the fewest earlier rivals back in.
        back = _Change({place: state[place] for place in change.values}, change.cells)
        candidates = []
        for kept, unwanted in (state, change), (State(state | change.values), back):
            for revived, altered, values in islice(
                _repairs(random, puzzle, kept, unwanted, broken), _CANDIDATES
            ):
                candidates.append((revived, unwanted, altered, values))
                if not revived:
                    break
            if candidates and not candidates[-1][0]:
                break
        if not candidates:
            failures, state = failures + 1, State(state | change.values)
            continue
        _, unwanted, puzzle, values = min(candidates, key=itemgetter(0))
        broken.append(unwanted)
        failures, state = 0, State({place: values.get(place) or 0 for place in puzzle.places})
    return puzzle


def _nearest_rival(puzzle: Any, state: State) -> _Change | None:
    planted = dict(puzzle.named_values(state))
    for solution in planting.solutions(puzzle, lambda name: bool(planted.get(name))):
        if values := {place: v for place, v in puzzle.state_of(solution).items() if v != state[place]}:
            ends = (end for place in values for end in (place if isinstance(place[0], tuple) else [place]))
            return _Change(values, [cell for cell in ends if cell in puzzle.board])
    return None


def _repairs(
    random: Random, puzzle: Any, state: State, unwanted: _Change, broken: list[_Change]
) -> Iterator[tuple[int, Any, Mapping[Any, int | None]]]:
    for tried in range(_TRIES if unwanted.cells else 0):
        r, c = cell = random.choice(unwanted.cells)
        cell = random.choice(puzzle.board.around(cell)) if tried % 3 == 2 else cell
        with suppress(PuzzleError):
            if not (draft := puzzle.altered(random, State(state), cell)):
                continue
            altered, values = draft
            if altered.accepts(values) and not altered.accepts({**values, **unwanted.values}):
                near = (each for each in broken if any(abs(r - y) + abs(c - x) < 3 for y, x in each.cells))
                # A change that leaves the solution as it is says nothing.
                others = ({**values, **each.values} for each in near)
                yield sum(other != values and altered.accepts(other) for other in others), altered, values

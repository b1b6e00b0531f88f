"""The time-indexed model of a puzzle of moves: planning as satisfiability, after Kautz and Selman, 1992."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from puzzlelab.core.model import Decisions
from puzzlelab.errors import Unsupported

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

Fact = Hashable
"""Something that holds in some states, such as ("tile 3 is at", 5)."""

_MOST_CHOICES = 500_000


@dataclass(frozen=True)
class Action:
    """One way to play the move `name`. It can be played where all that it needs or removes holds."""

    name: Hashable
    removes: Collection[Fact]
    adds: Collection[Fact]
    needs: Collection[Fact] = ()


def plan(
    model: "CpModel", steps: int, start: Iterable[Fact], finish: Iterable[Fact], actions: Iterable[Action]
) -> Decisions[tuple[Any, ...]] | None:
    """State that exactly `steps` actions lead from the facts `start` to a state with all those of `finish`.

    None means that no number of steps will do. `named["holds"][time]` has a Boolean for each fact that
    could hold at that time.
    """
    start, finish, actions = list(dict.fromkeys(start)), list(finish), list(actions)
    earliest = _earliest_times(start, actions)
    if not all(fact in earliest for fact in finish):
        return None
    if len(actions) * steps > _MOST_CHOICES:
        raise Unsupported(f"{len(actions):,} actions at each of {steps} steps are too many to state")
    holds = [
        {fact: model.new_bool_var(f"{fact}@{time}") for fact, first in earliest.items() if first <= time}
        for time in range(steps + 1)
    ]
    model.add_bool_and(holds[0].values())
    for fact in finish:
        model.add_bool_or([holds[-1][fact]] if fact in holds[-1] else [])
    played = [_step(model, time, holds[time], holds[time + 1], actions) for time in range(steps)]
    model.minimize(model.new_int_var(steps, steps, "moves"))
    names = [name for step in played for name in step]

    def decode(values: Sequence[int]) -> tuple[Any, ...]:
        return tuple(name for name, value in zip(names, values, strict=True) if value)

    choices = [choice for step in played for choice in step.values()]
    return Decisions(choices, decode, named={"holds": holds, "played": played})


def _step(
    model: "CpModel", time: int, now: dict[Fact, Any], then: dict[Fact, Any], actions: list[Action]
) -> dict[Hashable, Any]:
    """A Boolean for each move that could be played at this time."""
    ways, adders, removers = (defaultdict[Hashable, list[Any]](list) for _ in range(3))
    for action in actions:
        if all(fact in now for fact in (*action.needs, *action.removes)):
            taken = model.new_bool_var("")
            gone = [fact for fact in action.removes if fact not in action.adds]
            before = [now[fact] for fact in (*action.needs, *action.removes)]
            after = [then[fact] for fact in action.adds] + [~then[fact] for fact in gone]
            model.add_bool_and(before + after).only_enforce_if(taken)
            ways[action.name].append(taken)
            for fact in action.adds:
                adders[fact].append(taken)
            for fact in gone:
                removers[fact].append(taken)
    model.add_exactly_one(taken for each in ways.values() for taken in each)

    # A fact changes only by an action.
    for fact, later in then.items():
        model.add_bool_or([~later, *adders[fact], *([now[fact]] if fact in now else [])])
        if fact in now:
            model.add_bool_or([later, ~now[fact], *removers[fact]])

    played = {name: model.new_bool_var(f"{name}@{time}") for name in ways}
    for name, choice in played.items():
        model.add_exactly_one([~choice, *ways[name]])
    return played


def _earliest_times(start: list[Fact], actions: list[Action]) -> dict[Fact, int]:
    """When each fact could first hold, if no action removed any."""
    earliest, time = dict.fromkeys(start, 0), 1
    while fresh := [
        fact
        for action in actions
        if all(each in earliest for each in (*action.needs, *action.removes))
        for fact in action.adds
        if fact not in earliest
    ]:
        earliest, time = earliest | dict.fromkeys(fresh, time), time + 1
    return earliest

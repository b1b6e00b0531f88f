"""CP-SAT's constraints on intervals and routes, as sums of Booleans."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from puzzlelab.engines.lowering.builder import FALSE, TRUE, Builder, Integer, Linear, When
from puzzlelab.engines.lowering.constraints import Arc


class Interval(NamedTuple):
    start: Linear
    size: Linear
    end: Linear
    present: When


def interval(builder: Builder, span: Interval) -> None:
    builder.require(span.start + span.size - span.end, [(0, 0)], span.present)
    _require_between(builder, span.size, 0, span.size.bounds[1], span.present)


def no_overlap(builder: Builder, boxes: Sequence[Sequence[Interval]], when: When) -> None:
    """Each box has an interval on each axis. Of any two, one ends on some axis before the other starts."""
    for first, second in combinations(boxes, 2):
        pairs = zip((*first, *second), (*second, *first), strict=True)
        present = [literal for span in (*first, *second) for literal in span.present]
        builder.clause([builder.at_most(a.end - b.start, 0) for a, b in pairs], [*when, *present])


def cumulative(
    builder: Builder, tasks: Sequence[Interval], demands: Sequence[Linear], capacity: Linear, when: When
) -> None:
    """The load rises only where a task starts, so it is bounded there."""
    _require_between(builder, capacity, 0, capacity.bounds[1], when)
    for now in tasks:
        load = Linear({}, 0)
        for task, demand in zip(tasks, demands, strict=True):
            runs = [builder.at_most(task.start - now.start, 0), builder.at_most(now.start - task.end, -1)]
            load += _amount_if(builder, demand, builder.all_of([*task.present, *runs]))
        spare = capacity - load
        _require_between(builder, spare, 0, spare.bounds[1], [*when, *now.present])


def reservoir(
    builder: Builder, events: Sequence[tuple[Linear, Linear, int]], least: int, most: int, when: When
) -> None:
    """An event is a time, a change of the level, and the literal that says whether it happens."""
    for now, _, happens in events:
        level = Linear({}, 0)
        for time, change, is_active in events:
            level += _amount_if(builder, change, builder.all_of([is_active, builder.at_most(time - now, 0)]))
        _require_between(builder, level, least, most, [*when, happens])


def multiple_circuit(builder: Builder, arcs: Sequence[Arc], when: When) -> None:
    """Node 0 is the depot. Every other node has a loop, or is some number of steps from the depot."""
    leaving, entering = defaultdict(list), defaultdict(list)
    for tail, head, literal in arcs:
        leaving[tail].append(literal)
        entering[head].append((tail, literal))
    nodes = sorted((leaving.keys() | entering.keys()) - {0})
    reached = {0: TRUE} | dict.fromkeys(nodes, FALSE)
    for _ in nodes:
        reached = {0: TRUE} | {
            node: -builder.all_of(
                -builder.all_of([reached[tail], arc]) for tail, arc in entering[node] if tail != node
            )
            for node in nodes
        }
    for node in nodes:
        builder.count(leaving[node], 1, 1, when)
        builder.count((arc for _, arc in entering[node]), 1, 1, when)
        builder.clause([reached[node], *(arc for tail, arc in entering[node] if tail == node)], when)


def _amount_if(builder: Builder, amount: Linear, literal: int) -> Linear:
    if literal in (TRUE, FALSE):
        return amount * (literal == TRUE)
    switch = Linear.of([(Integer.of_literal(literal), 1)])
    return builder.times(amount, switch) if amount.factors else switch * amount.constant


def _require_between(builder: Builder, expression: Linear, low: int, high: int, when: When) -> None:
    builder.require(expression, [(low, high)] if low <= high else [], when)

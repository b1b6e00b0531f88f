"""The states that lie on some solution, and the choices between them: a decision diagram.

A path is an assignment of all variables. Paths that agree on the decisions are one solution, so both listing
and counting follow the *set* of nodes that a choice of decisions can reach.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import chain, islice
from random import Random

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.sweep.kernel import BATCH, NO_STATE, link, push, push_and_join
from puzzlelab.engines.sweep.plan import Plan, Step
from puzzlelab.io.snapshots import name_of
from puzzlelab.kernels.kernel import Array
from puzzlelab.kernels.levels import Level, swept
from puzzlelab.kernels.state_table import rows_in_use, table_of, total_of

_MOST_GROWTH = 2.0


def count_paths(plan: Plan, monitor: Monitor, *, shows_progress: bool = False) -> int:
    """The assignments of all variables, auxiliary ones included."""
    tables = (
        table for step in plan.steps for table in (*step.tables, *(step.joins if step.has_joins else ()))
    )
    name = name_of("sweep 1", *tables) if monitor.snapshots else ""
    first, advance = first_level(plan), stepper(plan, monitor)
    last = swept(first, len(plan.steps), advance, name, monitor, shows_progress=shows_progress)
    return total_of(last.table[:, plan.key_words :])


def first_level(plan: Plan) -> Level:
    return Level(plan.start(), 1, plan.key_words)


def stepper(plan: Plan, monitor: Monitor) -> Callable[[Level, int], Level]:
    growth = 1.0

    def advance(level: Level, number: int) -> Level:
        nonlocal growth
        step = plan.steps[number]
        batch_shape = BATCH + len(step.choices), plan.key_words + 1 + step.has_joins
        pushing = (
            partial(push_and_join, step.tables, step.joins) if step.has_joins else partial(push, step.tables)
        )
        following = level.following(pushing, growth, batch_shape, monitor)
        growth = min(max(following.size / max(level.size, 1), 1.0), _MOST_GROWTH)
        monitor.stats["peak_states"] = max(monitor.stats.get("peak_states", 0), following.size)
        return following

    return advance


Nodes = frozenset[int]
Label = tuple[int, ...]
"""The decisions that a choice makes true."""

_ROOT = frozenset({0})
_LINKS_A_CALL = 1 << 20


def _levels(plan: Plan, width: int | None, monitor: Monitor) -> Iterator[Level]:
    """The level before each step, and the one after the last."""
    # The nodes of a narrowed sweep are no part of the count.
    level, advance = first_level(plan), stepper(plan, monitor if width is None else Monitor())
    yield level
    for number in range(len(plan.steps)):
        monitor.check()
        level = advance(level, number)
        yield (level := level if width is None else narrowed(level, width))
        if not level.size:
            return


def narrowed(level: Level, width: int) -> Level:
    """At most so many of its states, which hashing has shuffled."""
    if level.size <= width:
        return level
    return Level(rows_in_use(level.table, level.key_words)[:width], width, level.key_words)


class Diagram:
    def __init__(
        self, plan: Plan, decisions: Collection[int], monitor: Monitor, width: int | None = None
    ) -> None:
        """With `width`, each level keeps only so many states, which leaves some of the solutions."""
        self._monitor, words = monitor, plan.key_words
        self._labels = [
            [
                tuple(v for v in step.true_variables(choice) if v in decisions)
                for choice in range(len(step.choices))
            ]
            for step in plan.steps
        ]
        levels = [rows_in_use(each.table, words)[:, :words].copy() for each in _levels(plan, width, monitor)]
        alive = levels.pop()
        self._is_empty = not len(alive)
        self._links: list[Array] = []
        """[step][node, choice]: the node that follows."""
        for step in () if self._is_empty else reversed(plan.steps):
            alive, links = self._leading_to(alive, levels.pop(), step)
            self._links.append(links)
        self._links.reverse()

    def listed(self) -> Iterator[set[int]]:
        """The true decisions of each solution. No branch is a dead end."""
        path: list[Label] = []
        stack: list[Iterator[tuple[Label, Nodes]]] = [] if self._is_empty else [iter([((), _ROOT)])]
        while stack:
            self._monitor.check()
            if (branch := next(stack[-1], None)) is None:
                stack.pop()
                continue
            step = len(stack) - 1
            path[step:] = [branch[0]]
            if step == len(self._links):
                yield set(chain.from_iterable(path))
            else:
                stack.append(iter(self._branches(step, branch[1]).items()))

    def some(self, most: int) -> set[frozenset[int]]:
        """The first solutions, which differ only in late decisions, and as many that are picked at random."""
        some, random = set(map(frozenset, islice(self.listed(), most // 2))), Random(0)
        for _ in range(len(some)):
            self._monitor.check()
            nodes, true = _ROOT, set[int]()
            for step in range(len(self._links)):
                label, nodes = random.choice(list(self._branches(step, nodes).items()))
                true.update(label)
            some.add(frozenset(true))
        return some

    def count(self) -> int:
        counts = Counter() if self._is_empty else Counter([_ROOT])
        for step in range(len(self._links)):
            following: Counter[Nodes] = Counter()
            for nodes, count in counts.items():
                self._monitor.tick()
                for reached in self._branches(step, nodes).values():
                    following[reached] += count
            counts = following
        return counts.total()

    def _branches(self, step: int, nodes: Nodes) -> dict[Label, Nodes]:
        reached = defaultdict(set)
        for node in nodes:
            for label, following in zip(self._labels[step], self._links[step][node].tolist(), strict=True):
                if following != NO_STATE:
                    reached[label].add(following)
        return {label: frozenset(each) for label, each in reached.items()}

    def _leading_to(self, alive: Array, states: Array, step: Step) -> tuple[Array, Array]:
        """Those of the states that have a choice into `alive`, and their links."""
        numbered = table_of(np.column_stack([alive, np.arange(len(alive))]), alive.shape[1], self._monitor)
        kept_states, kept_links, size = [], [], _LINKS_A_CALL // len(step.choices) + 1
        for first in range(0, len(states), size):
            self._monitor.check()
            some = states[first : first + size]
            links = np.empty((len(some), len(step.choices)), np.int32)
            link(step.tables, step.joins, some, numbered, np.empty_like(some[:1]), links)
            is_alive = (links != NO_STATE).any(axis=1)
            kept_states.append(some[is_alive])
            kept_links.append(links[is_alive])
        return np.concatenate(kept_states), np.concatenate(kept_links)

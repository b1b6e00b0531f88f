"""A network laid out in memory, the searches that start from it, and the choice of their style."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.propagate import kernel, store
from puzzlelab.engines.propagate.network import Network, address, bits_of, signed
from puzzlelab.engines.propagate.propagators import SLOW_KINDS, TABLE
from puzzlelab.engines.propagate.reading import Problem
from puzzlelab.errors import unknown
from puzzlelab.kernels.depth_first import Walk
from puzzlelab.kernels.kernel import Array

Range = tuple[int, int, int]
"""A variable, with the least and the most that it may be."""

_WORK_A_CALL = 10_000_000
_WORDS_A_CALL = 1 << 14
_MOST_A_CALL = 1 << 40
"""Solutions. One more domain, counted in bulk, must still fit in an int64."""
_WIDEST_SPLIT = 1024
_NOTHING = np.zeros(0, np.int64)


class Style(NamedTuple):
    """How to search. It changes the nodes and the order of the solutions, and nothing else."""

    variable_order: str = "degree"
    """The `smallest` domain; its size over the variable's `degree` or `weighted` by failures; or `input`."""
    value_order: str = "min"


PARAMETERS = {
    "variable_order": ("degree", "smallest", "weighted", "input"),
    "value_order": ("min", "max"),
}


def given_style(params: Iterable[tuple[str, str]]) -> dict[str, str]:
    for name, value in (given := dict(params)).items():
        if name not in PARAMETERS:
            raise unknown("propagate parameter", name, PARAMETERS)
        if value not in PARAMETERS[name]:
            raise unknown(name, value, PARAMETERS[name])
    return given


class Root:
    """A problem's memory after the first propagation. Each search works on a copy."""

    def __init__(self, problem: Problem, monitor: Monitor) -> None:
        self.problem, self.monitor = problem, monitor
        network = problem.network
        self.branching, others = _sections(problem)
        network.quieten_sums(set(self.branching))
        m = _laid_out(network, monitor)
        for rank, x in enumerate(searched := [*self.branching, *others]):
            weight = kernel.CONSTRAINT_WEIGHT * (1 + network.degree(x))
            m[address(x) + store.WEIGHT] = weight = weight + len(network.differences.get(x, ()))
            m[address(x) + store.PRIORITY] = kernel.FULL_PRIORITY // weight + 1
            m[address(x) + store.RANK] = rank
        self.priorities = np.array([address(x) + store.PRIORITY for x in searched], np.int64)

        outputs = [x for x, _, _ in problem.decisions]
        outputs += [] if problem.objective is None else [problem.objective]
        sections = {store.BRANCHING: self.branching, store.AUXILIARY: others, store.OUTPUT: outputs}
        for register, section in sections.items():
            m[register] = len(m)
            m += map(address, section)
        m[store.VARIABLES_END], m[store.OUTPUT_END] = m[store.OUTPUT], len(m)
        self.width = len(outputs)
        _, self.factors, self.constants = np.array(problem.decisions, np.int64).reshape(-1, 3).T

        # A wide variable is halved at each level, and its bitset may hide how far apart its bounds are.
        depth = sum(1 if network.bits[x] else 64 for x in searched)
        m[store.STACK] = m[store.FRAME] = stack = len(m)
        m += [0] * (kernel.FRAME_WORDS * (depth + 2))
        m[stack + kernel.UNFIXED] = m[store.BRANCHING]

        changes = sum(
            network.size(x) + 2 if network.may_have_holes(x) else 2 for x in range(len(network.domains))
        )
        changes += sum(each.arguments[1] if each.kind == TABLE else 1 for each in network.posted)
        self.margin = 3 * (changes + 8)
        """The most that one node can add to the trail, which otherwise grows on demand."""
        m[store.HEAD] = trail = len(m)
        for x, bits in enumerate(network.bits):  # every small variable is news at the root
            m += [address(x), signed(bits), m[address(x)]] if bits else []
        m[store.TOP] = len(m)
        if network.is_infeasible or any(m[address(x)] == 0 for x, _ in network.units):
            m[store.STATE] = kernel.DONE

        self.memory: Array = np.array(m, np.int64)
        self.memory = Search(self, ()).memory[:trail].copy()
        self.memory[store.TOP] = self.memory[store.HEAD] = trail
        self.memory[store.NODES], self.memory[store.WORK] = 1, 0


def _sections(problem: Problem) -> tuple[list[int], list[int]]:
    """The variables that tell solutions apart, and the auxiliary ones.

    A selector stands for its Booleans, since the group with the fewest left says more than any one of them.
    """
    network = problem.network
    decisions = dict.fromkeys(x for x, _, _ in problem.decisions)
    groups = {x: [y for y, _ in literals] for x, literals in network.selectors.items()}
    selectors = [
        x for x, group in groups.items() if all(y in decisions and network.bits[y] == 3 for y in group)
    ]
    grouped = {y for x in selectors for y in groups[x]}
    branching = [*selectors, *(x for x in decisions if x not in grouped)]
    others = sorted(set(range(len(network.domains))).difference(branching, grouped, network.hidden))
    return [x for x in branching if network.size(x) > 1], [x for x in others if network.size(x) > 1]


def _laid_out(network: Network, monitor: Monitor) -> list[int]:
    """The registers, variables, queues, propagators and watch lists, with every propagator queued."""
    m = [0] * address(len(network.domains))
    ring = 1 << (len(network.posted) + 1).bit_length()
    m[store.QUEUE_MASK] = ring - 1
    for register in (store.QUICK_QUEUE, store.SLOW_QUEUE):
        m[register] = len(m)
        m += [0] * (store.RING + ring)
    places = []
    for kind, guard, arguments in network.posted:
        places.append(p := len(m))
        queue = m[store.SLOW_QUEUE if kind in SLOW_KINDS else store.QUICK_QUEUE]
        end = p + store.ARGUMENTS + len(arguments)
        m += [kind, 1, queue, address(guard.variable), signed(guard.mask), end, *arguments]
        m[queue + store.RING + m[queue + store.LAST]] = p
        m[queue + store.LAST] += 1

    for x, domain in enumerate(network.domains):
        monitor.check()
        at, base, top = address(x), domain[0][0], domain[-1][1]
        m[at + store.BITS], m[at + store.BASE] = signed(network.bits[x]), base
        m[at + store.LOW], m[at + store.HIGH], m[at + store.SAVED_AT] = base, top, -1
        m[at + store.IS_EXACT] = x not in network.inexact and top - base < store.HUGE
        if not network.bits[x] and network.may_have_holes(x):
            m[at + store.BITSET], bits = len(m), bits_of(domain, base)
            m += [bits >> first & 0xFFFFFFFF for first in range(0, top - base + 1, 32)]
        m[at + store.FIXED_DIFFERENCES] = len(m)
        for y, bits in network.differences.get(x, {}).items():
            m += address(y), signed(bits >> 63), signed(bits)
        for field, rules in enumerate((network.rules, network.fixed_rules), store.RULES):
            m[at + field] = len(m)
            for (mask, y), other in rules.get(x, {}).items():
                m += signed(mask), address(y), signed(other)
        for field, watchers in enumerate((network.watchers, network.fixed_watchers), store.WATCHERS):
            m[at + field] = len(m)
            for number, mask in watchers.get(x, ()):
                m += places[number], signed(mask)
        m[at + store.LISTS_END] = len(m)
    for x, mask in network.units:
        m[address(x)] &= signed(mask)
    return m


class Search(Walk[list[int]]):
    """One search below the root, within some ranges. It yields the values of the decisions."""

    def __init__(self, root: Root, ranges: Sequence[Range], style: Style = Style()) -> None:  # noqa: B008
        self._root, self.memory = root, root.memory
        self._solutions = _NOTHING
        self._batch = 1
        self._grow()
        self.memory[store.LEARNS] = style.variable_order == "weighted"
        self.memory[store.DESCENDS] = style.value_order == "max"
        if style.variable_order in ("input", "smallest"):
            self.memory[root.priorities] = style.variable_order == "smallest"
        given = np.array([(address(x), least, most) for x, least, most in ranges], np.int64).ravel()
        kernel.search(self.memory, given, 0, _WORK_A_CALL)
        while self.memory[store.STATE] == kernel.PROPAGATING:
            root.monitor.check()
            self._call(_NOTHING, 0)

    @property
    def is_done(self) -> bool:
        return bool(self.memory[store.STATE] == kernel.DONE)

    @property
    def work(self) -> int:
        """A measure of the time so far that is the same on every run."""
        return int(self.memory[store.WORK])

    def ends_within(self, work: int) -> bool:
        """Search on, only to see how much work it takes."""
        while not self.is_done and self.work < work:
            self._root.monitor.check()
            self._call(_NOTHING, _MOST_A_CALL, min(work - self.work, _WORK_A_CALL))
        return self.is_done

    def first_branch(self) -> tuple[list[Range], int]:
        """The values of the decision that it takes first, and how many are open. This uses the search up.

        There are no values if there is nothing to decide, or the domain is too wide to list.
        """
        m = self.memory
        before = m[: address(len(self._root.problem.network.domains))].copy()
        kernel.search(m, np.empty(self._root.width + 1, np.int64), 1, 0)
        frame = int(m[store.FRAME])
        if frame == m[store.STACK] or (open_ := int(m[store.AUXILIARY] - m[frame + kernel.UNFIXED])) <= 0:
            return [], 0
        at = int(m[frame + kernel.VARIABLE])
        bits, base, least, most = before[at : at + store.HIGH + 1].tolist()
        if most - least >= _WIDEST_SPLIT and not bits:
            return [], 0
        x = (at - address(0)) // store.VARIABLE_WORDS
        values = (value for value in range(least, most + 1) if not bits or bits >> (value - base) & 1)
        return [(x, value, value) for value in values], open_

    def advance(self, wanted: int) -> int:
        if wanted > 1:
            return self._call(_NOTHING, min(wanted, _MOST_A_CALL))
        width = max(self._root.width, 1)
        self._solutions = np.empty(self._batch * width, np.int64)
        found = self._call(self._solutions, self._batch)
        if not self.memory[store.OBJECTIVE]:  # the first comes at once, and later ones in bulk
            self._batch = min(2 * self._batch, _WORDS_A_CALL // width + 1)
        return found

    def rows(self, number: int) -> Array:
        """The variables' values in the solutions of the last `advance`, with the objective's last."""
        return self._solutions[: number * self._root.width].reshape(number, self._root.width)

    def just_found(self, number: int) -> list[list[int]]:
        root = self._root
        values: list[list[int]] = (
            self.rows(number)[:, : len(root.factors)] * root.factors + root.constants
        ).tolist()
        return values

    def require_at_most(self, x: int, bound: int) -> None:
        """From the next branch on, for branch and bound."""
        self.memory[store.OBJECTIVE], self.memory[store.BOUND] = address(x), max(bound, -store.HUGE)

    def _call(self, solutions: Array, wanted: int, work: int = _WORK_A_CALL) -> int:
        if self.memory[store.TOP] >= self.memory[store.TRAIL_LIMIT]:
            self._grow()
        before = int(self.memory[store.NODES])
        found = kernel.search(self.memory, solutions, wanted, work)
        self.nodes += int(self.memory[store.NODES]) - before
        return found

    def _grow(self) -> None:
        top, margin = int(self.memory[store.TOP]), self._root.margin
        limit = top + margin + (top - int(self.memory[store.STACK]))
        if limit > 1 << 22:
            self._root.monitor.reserve(8 * limit)
        grown = np.empty(limit + margin, np.int64)
        grown[:top] = self.memory[:top]
        grown[store.TRAIL_LIMIT] = limit
        self.memory = grown


_SHARE = 0.1
"""Of the work of a count, at most this goes on trials."""
_LEAST_TRIAL = 150_000
_MOST_TRIALS = 16
_HOPELESS = 1.5


class Trials:
    """Between the parts of a count, styles search the same subtrees, and the cheapest takes the next part.

    They are measured by the kernel's count of work, so a run takes the same course each time.
    """

    def __init__(self, root: Root, given: dict[str, str], seed: int) -> None:
        self._root, self._random = root, Random(seed)
        self._costs = {Style(order)._replace(**given): 0 for order in PARAMETERS["variable_order"]}
        self._allowance = 0.0
        self._depth = self._trials = 0

    @property
    def leader(self) -> Style:
        return min(self._costs, key=self._costs.__getitem__)

    def earn(self, work: int) -> None:
        self._allowance += _SHARE * work

    def style_for(self, part: Sequence[Range]) -> Style:
        while len(self._costs) > 1 and self._trials < _MOST_TRIALS:
            if (limit := int(self._allowance / len(self._costs))) < _LEAST_TRIAL:
                break
            self._try(self._subtree(part), limit)
        return self.leader

    def _subtree(self, part: Sequence[Range]) -> list[Range]:
        ranges = list(part)
        for _ in range(self._depth):
            if not (branches := Search(self._root, ranges).first_branch()[0]):
                break
            ranges.append(self._random.choice(branches))
        return ranges

    def _try(self, subtree: list[Range], limit: int) -> None:
        leader = self.leader
        first = Search(self._root, subtree, leader)
        has_ended = first.ends_within(limit)
        self._allowance -= first.work + _LEAST_TRIAL  # setting up takes time too
        if not has_ended or first.work < limit / 32:
            self._depth = max(self._depth - 1, 0) if has_ended else self._depth + 1
            return
        for style in self._costs:
            if (search := first if style == leader else Search(self._root, subtree, style)) is not first:
                search.ends_within(2 * first.work)
                self._allowance -= search.work
            self._costs[style] += search.work
        self._trials += 1
        if self._trials > 1:
            most = _HOPELESS * min(self._costs.values())
            self._costs = {style: cost for style, cost in self._costs.items() if cost <= most}

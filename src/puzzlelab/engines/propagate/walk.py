"""A network laid out in memory, and the searches that start from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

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
_NOTHING = np.zeros(0, np.int64)

ORDERS = {"variable_order": ("smallest", "weighted", "input"), "value_order": ("min", "max")}


@dataclass(frozen=True)
class Order:
    variable_order: str = "smallest"
    """The smallest domain; the same, divided by the failures that followed from it; or the model's order."""
    value_order: str = "min"

    @classmethod
    def of(cls, params: Iterable[tuple[str, str]]) -> "Order":
        for name, value in params:
            if name not in ORDERS:
                raise unknown("propagate parameter", name, ORDERS)
            if value not in ORDERS[name]:
                raise unknown(name, value, ORDERS[name])
        return cls(**dict(params))


class Root:
    """A problem's memory after the first propagation. Each search works on a copy."""

    def __init__(self, problem: Problem, order: Order, monitor: Monitor) -> None:
        self.problem, self.monitor = problem, monitor
        network = problem.network
        shown = [x for x, _, _ in problem.decisions]
        decisions = dict.fromkeys(shown)
        selectors = [
            x
            for x, literals in network.selectors.items()
            if all(each.variable in decisions for each in literals)
        ]
        # Ties go to the first. A group's Booleans come last, as the group says more than any one of them.
        self.grouped = {
            each.variable
            for x in selectors
            for each in network.selectors[x]
            if network.bits[each.variable] == 3
        }
        self.branching = [*selectors, *(x for x in decisions if x not in self.grouped)]
        others = sorted(set(range(len(network.domains))).difference(self.branching, self.grouped))
        self.branching = [x for x in self.branching if network.size(x) > 1]
        others = [x for x in others if network.size(x) > 1]

        m = _laid_out(network, monitor)
        for rank, x in enumerate([*self.branching, *others]):
            m[address(x) + store.RANK] = rank
            m[address(x) + store.PRIORITY] = 0 if order.variable_order == "input" else kernel.FULL_PRIORITY
        m[store.LEARNS], m[store.DESCENDS] = order.variable_order == "weighted", order.value_order == "max"
        outputs = shown if problem.objective is None else [*shown, problem.objective]
        for register, section in (
            (store.BRANCHING, self.branching),
            (store.AUXILIARY, others),
            (store.OUTPUT, outputs),
        ):
            m[register] = len(m)
            m += map(address, section)
        m[store.VARIABLES_END], m[store.OUTPUT_END] = m[store.OUTPUT], len(m)
        self.width = len(outputs)
        self.factors, self.constants = (
            np.array([view[at] for view in problem.decisions], np.int64) for at in (1, 2)
        )

        # A wide variable is halved at each level. The trail grows on demand, but one node must always fit.
        depth = sum(
            1 if network.bits[x] else network.size(x).bit_length() + 12 for x in [*self.branching, *others]
        )
        m[store.STACK] = m[store.FRAME] = stack = len(m)
        m += [0] * (kernel.FRAME_WORDS * (depth + 2))
        m[stack + kernel.UNFIXED] = m[store.BRANCHING]
        changes = sum(network.size(x) + 2 if network.has_holes(x) else 2 for x in range(len(network.domains)))
        self.margin = 3 * (
            changes + sum(each.arguments[1] for each in network.posted if each.kind == TABLE) + 8
        )
        m[store.TOP] = m[store.HEAD] = trail = len(m)
        for x, bits in enumerate(network.bits):  # every small variable is news at the root
            m += [address(x), signed(bits), m[address(x)]] if bits else []
        m[store.TOP] = len(m)
        if network.is_infeasible or any(m[address(x)] == 0 for x, _ in network.units):
            m[store.STATE] = kernel.DONE

        self.memory: Array = np.array(m, np.int64)
        first = Search(self, ())
        self.memory = first.memory[:trail].copy()
        self.memory[store.TOP] = self.memory[store.HEAD] = trail
        self.memory[store.NODES] = 1


def _laid_out(network: Network, monitor: Monitor) -> list[int]:
    """The registers, variables, propagators, queues and watch lists, with every propagator queued."""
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
        m[at + store.WEIGHT], m[at + store.IS_EXACT] = 1, x not in network.inexact
        if not network.bits[x] and network.has_holes(x):
            m[at + store.BITSET], bits = len(m), bits_of(domain, base)
            m += [bits >> first & 0xFFFFFFFF for first in range(0, top - base + 1, 32)]
        m[at + store.FIXED_DIFFERENCES] = len(m)
        for y, bits in network.differences.get(x, {}).items():
            m += address(y), signed(bits >> 63), signed(bits)
        for field, rules in (store.RULES, network.rules), (store.FIXED_RULES, network.fixed_rules):
            m[at + field] = len(m)
            for (mask, y), other in rules.get(x, {}).items():
                m += signed(mask), address(y), signed(other)
        for field, watchers in (
            (store.WATCHERS, network.watchers),
            (store.FIXED_WATCHERS, network.fixed_watchers),
        ):
            m[at + field] = len(m)
            for number, mask in watchers.get(x, ()):
                m += places[number], signed(mask)
        m[at + store.LISTS_END] = len(m)
    for x, mask in network.units:
        m[address(x)] &= signed(mask)
    return m


class Search(Walk[list[int]]):
    """One search below the root, within some ranges. It yields the values of the decisions."""

    def __init__(self, root: Root, ranges: Sequence[Range]) -> None:
        self._root, self.memory = root, root.memory
        self._solutions = _NOTHING
        self._batch = 1
        self._grow()
        given = np.array([(address(x), least, most) for x, least, most in ranges], np.int64).ravel()
        kernel.search(self.memory, given, 0, _WORK_A_CALL)
        while self.memory[store.STATE] == kernel.PROPAGATING:
            root.monitor.check()
            self._call(_NOTHING, 0)

    @property
    def is_done(self) -> bool:
        return bool(self.memory[store.STATE] == kernel.DONE)

    def advance(self, wanted: int) -> int:
        if wanted > 1:
            return self._call(_NOTHING, min(wanted, 1 << 40))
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

    def values(self, x: int) -> Sequence[int]:
        """What is left of a domain, before the search begins. For a wide one, all between its bounds."""
        bits, base, least, most = self.memory[address(x) : address(x) + store.HIGH + 1].tolist()
        return (
            [base + at for at in range(most - base + 1) if bits >> at & 1] if bits else range(least, most + 1)
        )

    def _call(self, solutions: Array, wanted: int) -> int:
        if self.memory[store.TOP] >= self.memory[store.TRAIL_LIMIT]:
            self._grow()
        before = int(self.memory[store.NODES])
        found = kernel.search(self.memory, solutions, wanted, _WORK_A_CALL)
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

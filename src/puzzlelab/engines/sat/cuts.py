"""Connectivity on demand: solve without it, and add a cut for each group that the answer leaves apart.

A cut says: if a node of this group is on, and one outside it, then some way out of the group is open.
On a few puzzles the cuts never end, and there a full encoding takes over.
"""

from collections.abc import Sequence, Set

from puzzlelab.core.formula import Formula
from puzzlelab.core.graphs import Connected, Graph, SingleLoop
from puzzlelab.engines.graphs import Clauses, encode, with_degrees

PATIENCE = 500
"""How many answers in a row one constraint may turn down before it is encoded in full."""


class Cuts:
    """The clauses that a solver needs beside a formula's own. `take` gives those that are new."""

    def __init__(self, formula: Formula, graphs: Sequence[Graph], patience: int | None) -> None:
        self._patience = patience
        self._extra = Formula()
        self._extra.pool.top = formula.pool.top
        clauses = Clauses(self._extra)
        fixed = {clause[0] for clause in formula.clauses if len(clause) == 1} if graphs else set()
        self._separators = [
            _Separator(clauses, with_degrees(clauses, each) if isinstance(each, SingleLoop) else each, fixed)
            for each in graphs
        ]

    def take(self) -> list[list[int]]:
        new, self._extra.clauses = self._extra.clauses, []
        return new

    def against(self, model: list[int]) -> list[list[int]]:
        """Clauses that this answer breaks and every solution can keep. None, if it is a solution."""
        if self._separators:
            # A variable that is in no clause yet is missing from the model.
            model = [0, *model, *range(-len(model) - 1, -self._extra.pool.top - 1, -1)]
            for separator in self._separators:
                separator.cut(model)
            for separator in [each for each in self._separators if each.refusals == self._patience]:
                encode(self._extra, separator.graph)
                self._separators.remove(separator)
            for separator in () if self._extra.clauses else self._separators:
                separator.refusals = 0
        return self.take()


class _Separator:
    def __init__(self, clauses: Clauses, graph: Connected, fixed: Set[int]) -> None:
        self.clauses, self.on, self.neighbours = clauses, graph.on, graph.neighbours()
        self.graph, self.refusals = graph, 0
        self.anchors = [node for node, literal in enumerate(graph.on) if literal in fixed]
        self._ends: tuple[list[int], list[int]] | None = None

    def cut(self, model: list[int]) -> None:
        groups = sorted(self._groups(model), key=len)
        if len(groups) > 1:
            self.refusals += 1
            for group in groups[:-1]:
                self._cut_off(group, groups[-1][0], model)

    def _groups(self, model: list[int]) -> list[list[int]]:
        waiting = [model[abs(literal)] == literal for literal in self.on]
        groups, neighbours = [], self.neighbours
        for start, is_waiting in enumerate(waiting):
            if is_waiting:
                waiting[start] = False
                groups.append(group := [start])
                for node in group:
                    for other, edge in neighbours[node]:
                        if waiting[other] and model[abs(edge)] == edge:
                            waiting[other] = False
                            group.append(other)
        return groups

    def _cut_off(self, group: list[int], stranger: int, model: list[int]) -> None:
        clauses, on, inside = self.clauses, self.on, set(group)
        ways_out = {
            edge if model[abs(edge)] != edge else on[other]
            for node in group
            for other, edge in self.neighbours[node]
            if other not in inside
        }
        if len(group) == 1:
            is_inhabited = on[group[0]]
        else:
            is_inhabited = clauses.new()
            for node in group:
                clauses.add([-on[node], is_inhabited])
        cut = [-is_inhabited, *sorted(ways_out)]
        if any(anchor not in inside for anchor in self.anchors):
            clauses.add(cut)
            return
        # "Some node before or after the group is on" rules out far more than one stranger does.
        if self._ends is None:
            self._ends = clauses.running_any(on), clauses.running_any(on[::-1])[::-1]
        first, last = min(group), max(group)
        clauses.add([-self._ends[0][first], *cut])
        clauses.add([-self._ends[1][last], *cut])
        if first < stranger < last:
            clauses.add([-on[stranger], *cut])

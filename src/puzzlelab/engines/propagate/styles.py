"""Choosing how to search: the user's parameters, and for the rest, trials on small parts of the tree."""

from collections.abc import Iterable, Sequence
from random import Random

from puzzlelab.engines.propagate.walk import Range, Root, Search, Style
from puzzlelab.errors import unknown

PARAMETERS = {
    "variable_order": ("degree", "smallest", "weighted", "input"),
    "value_order": ("min", "max"),
}

_SHARE = 0.1
"""Of the work of a count, at most this goes on trials."""
_LEAST_TRIAL = 150_000
_MOST_TRIALS = 16
_HOPELESS = 1.5


def given_style(params: Iterable[tuple[str, str]]) -> dict[str, str]:
    for name, value in (given := dict(params)).items():
        if name not in PARAMETERS:
            raise unknown("propagate parameter", name, PARAMETERS)
        if value not in PARAMETERS[name]:
            raise unknown(name, value, PARAMETERS[name])
    return given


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

"""The reference search. A stack of generators stands in for recursion, which may go thousands deep."""

from collections import Counter
from collections.abc import Iterator

from puzzlelab.core.method import Search
from puzzlelab.families.cover.rules import Chosen, Cover, statement_of

Node = tuple[Chosen, list[int], list[int]]
"""The options chosen, those that may still join them, and how many more each item needs."""


class Plain(Search[Cover, Chosen]):
    def solutions(self, best: int | None) -> Iterator[Chosen]:
        statement = statement_of(self.puzzle)
        self.items = statement.items
        self.options = [dict(option) for option in statement.options]
        usable = [n for n, option in enumerate(self.options) if all(self.items[i].most for i in option)]
        stack: list[Iterator[Node]] = [iter([((), usable, [item.least for item in self.items])])]
        while stack:
            if (node := next(stack[-1], None)) is None:
                stack.pop()
                continue
            chosen, live, need = node
            if max(need) <= 0:
                yield tuple(sorted(chosen))
            stack.append(self._children(chosen, live, need))

    def _children(self, chosen: Chosen, live: list[int], need: list[int]) -> Iterator[Node]:
        """Add each option of the item with the fewest to spare; once no item is in need, any option."""
        candidates = live
        if needy := [item for item, more in enumerate(need) if more > 0]:
            supply = Counter(item for option in live for item in self.options[option])
            spare, item = min((supply[item] - need[item], item) for item in needy)
            candidates = [option for option in live if item in self.options[option]][: max(spare + 1, 0)]

        for option in candidates:
            self.monitor.tick()
            if self.monitor.watcher:
                self.monitor.watcher((*chosen, option))
            live = [other for other in live if other != option]  # later branches go without it
            still_need, fitting = need.copy(), live
            for item, colour in self.options[option].items():
                still_need[item] -= 1
                if self.items[item].least - still_need[item] >= self.items[item].most:
                    fitting = [other for other in fitting if self._allows(other, item, colour)]
            yield (*chosen, option), fitting, still_need

    def _allows(self, option: int, item: int, colour: str | None) -> bool:
        """Whether the option can still be chosen once the item is full."""
        return item not in self.options[option] or (
            colour is not None and self.options[option][item] == colour
        )

"""The reference search. A stack of generators stands in for recursion, which may go thousands deep."""

from collections.abc import Iterable, Iterator

from puzzlelab.core.method import Search
from puzzlelab.families.cover.rules import Chosen, Cover, statement_of


class Plain(Search[Cover, Chosen]):
    def solutions(self, best: int | None) -> Iterator[Chosen]:
        statement = statement_of(self.puzzle)
        self.items, self.options = statement.items, [dict(option) for option in statement.options]
        self.chosen: list[int] = []
        self.used = [0] * len(self.items)
        self.live: list[set[int]] = [set() for _ in self.items]
        """For each item, the options that hold it and may still be chosen."""
        self.changed = dict.fromkeys(reversed(range(len(self.items))))
        """The items that may have become forced. They only speed up the choice of an item."""
        self._show(n for n, option in enumerate(self.options) if all(self.items[i].most for i in option))

        stack: list[Iterator[int]] = [iter([0])]  # one step, to the root
        while stack:
            if next(stack[-1], None) is None:
                stack.pop()
            elif (item := self._tightest_item()) is None:
                yield tuple(sorted(self.chosen))
                stack.append(self._each_chosen(sorted(set().union(*self.live))))  # bounds may allow more
            else:
                stack.append(self._each_chosen(sorted(self.live[item])[: max(self._spare(item) + 1, 0)]))

    def _each_chosen(self, candidates: list[int]) -> Iterator[int]:
        """Pause with each option chosen in turn. Later branches go without the earlier options."""
        for option in candidates:
            self.monitor.tick()
            self._hide([option])
            self.chosen.append(option)
            if self.monitor.watcher:
                self.monitor.watcher(tuple(self.chosen))
            clashing: set[int] = set()
            for item, colour in self.options[option].items():
                self.used[item] += 1
                if self.used[item] == self.items[item].most:
                    clashing.update(
                        n for n in self.live[item] if not colour or self.options[n][item] != colour
                    )
            self._hide(clashing)
            yield option
            self._show(clashing)
            for item in self.options[self.chosen.pop()]:
                self.used[item] -= 1
        self._show(candidates)

    def _tightest_item(self) -> int | None:
        """The item in need with the fewest options to spare. A forced one is found without a scan."""
        while self.changed:
            item, _ = self.changed.popitem()
            if self._need(item) > 0 >= self._spare(item):
                return item
        return min((i for i in range(len(self.items)) if self._need(i) > 0), key=self._spare, default=None)

    def _need(self, item: int) -> int:
        return self.items[item].least - self.used[item]

    def _spare(self, item: int) -> int:
        return len(self.live[item]) - self._need(item)

    def _hide(self, options: Iterable[int]) -> None:
        for option in options:
            for item in self.options[option]:
                self.live[item].remove(option)
                self.changed[item] = None

    def _show(self, options: Iterable[int]) -> None:
        for option in options:
            for item in self.options[option]:
                self.live[item].add(option)

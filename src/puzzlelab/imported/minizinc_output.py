"""Making a MiniZinc model's own output variables the outputs of its FlatZinc.

MiniZinc leaves some work to its output model, the .ozn file. For `var int: s = x + y` it asks the solver for
x and y, and for an optional variable it asks for a value even where that is absent. A count over those
would tell solutions apart that the model shows as one.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

_NAME = r"'[^']+'|[A-Za-z_]\w*"
_DECLARATION = re.compile(rf"(?:array \[.*?\] of )?([^:]*?) ?: ({_NAME})(.*);")
_PREDICATES = "".join(
    f"predicate puzzlelab_show_{kind}(string: s, array[int] of set of int: a, array[int] of var {kind}: x);"
    for kind in ("int", "bool")
)


class OutputModel:
    def __init__(self, text: str) -> None:
        self.uses: dict[str, list[str]] = {"output": []}
        """For each name, those in its definition."""
        self._asked: set[str] = set()
        """What the solver must print."""
        self._variables: set[str] = set()
        """The names that a constraint could take as integers or Booleans."""
        for item in re.split(r"(?<=;)\n(?=\S)", re.sub(r'"(?:[^"\\]|\\.)*"', "", text).strip()):
            item = " ".join(item.split())
            if re.match(r"output\b", item):
                self.uses["output"] += re.findall(_NAME, item)
            elif head := re.match(rf"(?:function .*?:|predicate|test) ({_NAME})\(", item):
                self.uses.setdefault(head[1], []).extend(re.findall(_NAME, item))
            elif declared := _DECLARATION.fullmatch(item):
                kind, name, definition = declared.groups()
                self.uses[name] = re.findall(_NAME, definition)
                if "=" not in definition:
                    self._asked.add(name)
                elif not (
                    re.search(r"\b(set|float|string|ann|tuple|record)\b", kind)
                    or name.startswith("X_INTRODUCED")
                    or "fix" in self.uses[name]
                ):
                    self._variables.add(name)
        shown = self._reached(["output"], self._variables)
        self.plain = self._asked.intersection(shown)
        self.defined = [name for name in shown if name in self._variables and self._sources([name])]
        self.is_exact = self._sources(self.defined) <= self.plain
        """Whether the solver's outputs differ just where the model's do."""

    def _reached(self, names: Iterable[str], stops: set[str]) -> list[str]:
        reached, pending = dict[str, None](), deque(names)
        while pending:
            if (name := pending.popleft()) in self.uses and name not in reached:
                reached[name] = None
                pending.extend(() if name in stops else self.uses[name])
        return list(reached)

    def _sources(self, names: Iterable[str]) -> set[str]:
        return self._asked.intersection(self._reached(names, set()))

    def without_sources(self, flat: str) -> str:
        """The FlatZinc, less the outputs that serve only to work out others."""
        output = re.compile(r"(?m)^([^:\n]*: *(\w+)[^=\n]*?):: *output_(?:var|array\(\[.*?\]\))")
        return output.sub(lambda match: match[0] if match[2] in self.plain else match[1], flat)


def showing(names: Iterable[str], types: Mapping[str, Mapping[str, Any]]) -> str:
    """MiniZinc items that carry these variables into the FlatZinc, as `puzzlelab_show` constraints."""
    return "\n".join(
        [_PREDICATES, *(item for name in names for item in _items(name, types[name.strip("'")]))]
    )


def _items(name: str, declared: Mapping[str, Any]) -> Iterator[str]:
    kind, rank = declared["type"], declared.get("dim", 0)
    axes = ", ".join(f"index_set{f'_{at + 1}of{rank}' * (rank > 1)}({name})" for at in range(rank))
    label, members = re.sub(r"\W", "_", name.strip("'")), f"array1d({name})" if rank else f"[{name}]"

    def item(kind: str, label: str, value: str) -> str:
        return f'constraint puzzlelab_show_{kind}("{label}", [{axes}], [{value} | each_ in {members}]);'

    if declared.get("optional"):
        zero = "false" if kind == "bool" else "0"
        yield item(kind, label, f"if occurs(each_) then deopt(each_) else {zero} endif")
        yield item("bool", f"{label}(occurs)", "occurs(each_)")
    else:
        yield item(kind, label, "each_")

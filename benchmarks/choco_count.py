"""Count a FlatZinc file's solutions with Choco. It reads only what the benchmark's models flatten to.

Run it with a Python that has pychoco: python choco_count.py FILE.fzn
"""

import re
import sys
from pathlib import Path
from typing import Any

from pychoco import Model


def main() -> None:
    text, model = Path(sys.argv[1]).read_text(), Model()
    named: dict[str, Any] = {}

    def value(word: str) -> Any:
        if word.startswith("["):
            return [value(each) for each in word[1:-1].split(",")]
        return named[word] if word in named else int(word)

    for least, most, name in re.findall(r"^var (-?\d+)\.\.(-?\d+): (\w+)", text, re.MULTILINE):
        named[name] = model.intvar(int(least), int(most))
    for name, members in re.findall(r"^array .*? of .*?: (\w+).*= (\[.*\]);", text, re.MULTILINE):
        named[name] = value(members)
    for kind, listed in re.findall(r"^constraint (\w+)\((.*?)\)", text, re.MULTILINE):
        given = [value(each) for each in re.findall(r"\[.*?\]|[^,]+", listed)]
        if kind == "all_different_int":
            model.all_different(given[0]).post()
        elif kind == "int_abs":
            model.absolute(given[1], given[0]).post()
        else:
            model.scalar(given[1], given[0], {"int_lin_eq": "=", "int_lin_le": "<="}[kind], given[2]).post()
    solver, found = model.get_solver(), 0
    solver.set_min_dom_lb_search(*named["x"])
    while solver.solve():
        found += 1
    print(found)


if __name__ == "__main__":
    main()

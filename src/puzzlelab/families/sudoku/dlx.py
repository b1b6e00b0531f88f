"""A sudoku as exact cover, in Knuth's DLX text. Each solution is one cover."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from puzzlelab.errors import Unsupported
from puzzlelab.families.sudoku.houses import cage_name, named_houses
from puzzlelab.families.sudoku.kinds.rule import NoRepeats
from puzzlelab.families.sudoku.notation import cell_name, symbol
from puzzlelab.families.sudoku.rules import Sudoku

_MOST_COMBINATIONS = 10_000
_LEGEND = """\
| r1c2: the cell is filled. h3d4: house 3 has its 4; houses are rows, columns, boxes, regions, diagonals.
| k5: cage 5 has chosen its digits. k5d4: the 4 is in one of its cells, or else is not among them.
"""


def to_dlx(puzzle: Sudoku) -> str:
    if refused := sorted({rule.kind for rule in puzzle.rules if not isinstance(rule, NoRepeats)}):
        raise Unsupported(f"DLX text cannot state {', '.join(refused)}: export a model instead")
    size = puzzle.size
    digits = range(1, size + 1)
    groups = {f"h{number}": cells for number, cells in enumerate(named_houses(puzzle).values(), 1)}
    groups |= {f"k{number}": cage.cells for number, cage in enumerate(puzzle.cages, 1)}
    smaller = [cells for rule in puzzle.rules for cells in rule.groups().values() if len(cells) != size]
    secondary = {f"g{number}": cells for number, cells in enumerate(smaller, 1)}
    groups_of = defaultdict(list)
    for group, cells in (groups | secondary).items():
        for cell in cells:
            groups_of[cell].append(group)

    items = [cell_name(cell, size) for cell in range(size * size)]
    items += [f"{group}d{symbol(digit)}" for group in groups for digit in digits]
    options = [
        [cell_name(cell, size), *(f"{group}d{symbol(digit)}" for group in groups_of[cell])]
        for cell, clue in enumerate(puzzle.grid)
        for digit in ([clue] if clue else digits)
    ]
    for number, cage in enumerate(puzzle.cages, 1):
        found = list(islice(digit_sets(len(cage.cells), cage.sum, size), _MOST_COMBINATIONS + 1))
        if len(found) > _MOST_COMBINATIONS:
            raise Unsupported(f"{cage_name(cage, size)} has over {_MOST_COMBINATIONS:,} combinations to list")
        items.append(f"k{number}")
        options += [
            [items[-1], *(f"k{number}d{symbol(d)}" for d in digits if d not in used)] for used in found
        ]
    legend = _LEGEND
    if secondary:
        legend += "| g2d4: a 4 is in group 2, such as two cells a knight's move apart. It need not be.\n"
        items += ["|", *(f"{group}d{symbol(digit)}" for group in secondary for digit in digits)]
    return legend + "".join(" ".join(line) + "\n" for line in (items, *options))


def digit_sets(cells: int, total: int, largest: int) -> Iterator[tuple[int, ...]]:
    """Each way to make the total from so many different digits, none above `largest`."""
    spread = cells * (cells - 1) // 2
    if cells == 0 == total:
        yield ()
    elif cells > 0 and cells + spread <= total <= cells * largest - spread:
        for digit in range(cells, largest + 1):
            yield from ((*rest, digit) for rest in digit_sets(cells - 1, total - digit, digit - 1))

"""A grid for the terminal: walls around boxes, regions or cages, the rules, and the new digits in blue."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise, product
from textwrap import wrap

from rich.text import Text

from puzzlelab.families.sudoku.kinds.rule import Rule
from puzzlelab.families.sudoku.notation import box_labels, symbol
from puzzlelab.families.sudoku.rules import Grid, Sudoku

Slots = dict[tuple[int, int], Text]
"""Text by row and column. Cells lie at odd ones, and walls between them. An odd column is 3 wide."""

_JUNCTIONS = " ╵╶└╷│┌├╴┘─┴┐┤┬┼"
"""Indexed by the arms that meet: 1 up, 2 right, 4 down, 8 left."""
_NOTES_WIDTH = 100


def blocks_of(puzzle: Sudoku) -> Sequence[int]:
    """For each cell, a label of the region or box that a heavy line goes round."""
    if puzzle.box and 1 not in puzzle.box and not puzzle.regions:
        return box_labels(puzzle.size, puzzle.box)
    return puzzle.regions or [0] * puzzle.size**2


def on_diagonal(puzzle: Sudoku, cell: int) -> bool:
    row, column = divmod(cell, puzzle.size)
    return puzzle.diagonals and column in (row, puzzle.size - 1 - row)


def draw(puzzle: Sudoku, solution: Grid) -> Text:
    size = puzzle.size
    slots = _walls(puzzle)
    for cell in range(size * size):
        slots[_slot(cell, size)] = _cell(puzzle, solution, cell)
    bare = {at: text.plain for at, text in slots.items()}
    unmarked = _mark_rules(slots, puzzle.rules)
    # Marks between cells need even spacing to read as lines.
    is_spaced = any(slots[y, x].plain != text for (y, x), text in bare.items() if y % 2 == 0 or x % 2 == 0)

    # Only rows and columns with something in them take up room, so plain boxes stay compact.
    rows = sorted({y for (y, _), text in slots.items() if is_spaced or y % 2 or text.plain.strip(" │")})
    columns = sorted({x for (_, x), text in slots.items() if is_spaced or x % 2 or text.plain.strip(" ─")})
    lines = [Text().join(slots.get((y, x), Text("   " if x % 2 else " ")) for x in columns) for y in rows]
    # Someone who is to solve the puzzle needs each rule in full. Beside a solution, the kinds are enough.
    is_unsolved = solution == puzzle.grid
    notes = [str(rule) if is_unsolved and rule in unmarked else rule.kind for rule in puzzle.rules]
    lines += [Text(line, "dim") for line in wrap_notes(notes, _NOTES_WIDTH)]
    return Text("\n").join(lines)


def wrap_notes(notes: Iterable[str], columns: int) -> list[str]:
    """Each note once, with no line break inside one that fits on a line."""
    whole = [note.replace(" ", "\xa0") if len(note) < columns else note for note in dict.fromkeys(notes)]
    return [line.replace("\xa0", " ") for line in wrap("; ".join(whole), columns, break_on_hyphens=False)]


def _walls(puzzle: Sudoku) -> Slots:
    size = puzzle.size
    cage_of = {cell: cage for cage in puzzle.cages for cell in cage.cells}
    labels = [cage_of.get(cell) for cell in range(size * size)] if puzzle.cages else blocks_of(puzzle)
    sums = {cage.cells[0]: str(cage.sum) for cage in puzzle.cages}

    def label(row: int, column: int) -> Hashable:
        return labels[row * size + column] if 0 <= row < size and 0 <= column < size else "outside"

    def wall_left(row: int, column: int) -> bool:
        return label(row, column - 1) != label(row, column)

    def wall_above(row: int, column: int) -> bool:
        return label(row - 1, column) != label(row, column)

    def junction(row: int, column: int) -> str:
        arms = (
            wall_left(row - 1, column),
            wall_above(row, column),
            wall_left(row, column),
            wall_above(row, column - 1),
        )
        return _JUNCTIONS[sum(arm << bit for bit, arm in enumerate(arms))]

    slots: Slots = {}
    for row, column in product(range(size + 1), repeat=2):
        slots[2 * row, 2 * column] = Text(junction(row, column), "dim")
        if row < size:
            slots[2 * row + 1, 2 * column] = Text("│" if wall_left(row, column) else " ", "dim")
        if column < size:
            total = sums.get(row * size + column, "")[:3]
            wall = ("─" if wall_above(row, column) else " ") * (3 - len(total))
            slots[2 * row, 2 * column + 1] = Text.assemble((total, "magenta"), (wall, "dim"))
    return slots


def _cell(puzzle: Sudoku, solution: Grid, cell: int) -> Text:
    digit = symbol(solution[cell]) if cell < len(solution) else " "
    left, right = "()" if on_diagonal(puzzle, cell) else "  "
    return Text.assemble(
        (left, "dim"), (digit, "bold" if puzzle.grid[cell] else "bright_blue"), (right, "dim")
    )


# The marks of rules in a terminal: on the walls between cells, beside the digits, and around the grid.

_DOTS = {"white-dot": "○", "black-dot": "●", "x": "X", "v": "V"}
_POINTS = {(0, 1): ">", (0, -1): "<", (1, 0): "∨", (-1, 0): "∧"}
_ARROWS = {(1, 1): "↘", (1, -1): "↙", (-1, 1): "↗", (-1, -1): "↖"}
_STROKES = {(0, 1): "═", (1, 0): "║", (1, 1): "╲", (1, -1): "╱"}
_ACROSS = ("sandwich", "skyscraper", "x-sum")
_LINES = {
    "thermo": "white", "slow-thermo": "white", "palindrome": "white",
    "arrow": "yellow", "pill-arrow": "yellow", "double-arrow": "yellow",
    "between": "blue", "lockout": "blue", "whisper": "green", "renban": "magenta",
    "zipper": "magenta", "region-sum": "cyan", "entropic": "red", "modular": "cyan",
}  # fmt: skip
_BULBS = {
    "thermo": (0,), "slow-thermo": (0,), "arrow": (0,),
    "double-arrow": (0, -1), "between": (0, -1), "lockout": (0, -1),
}  # fmt: skip
_BRACKETS = {"odd": "()", "even": "[]", "minimum": "><", "maximum": "<>"}


def _mark_rules(slots: Slots, rules: Sequence[Rule]) -> set[Rule]:
    """Add the marks. Return the rules that they do not show in full."""
    for rule in rules:
        _hint_at(slots, rule)
    has_one_kind_across = len({rule.kind for rule in rules if rule.kind in _ACROSS}) == 1
    taken: set[tuple[int, int]] = set()
    unmarked = set()
    for rule in rules:
        mark = _full_mark(rule) if has_one_kind_across or rule.kind not in _ACROSS else None
        if mark is None or mark[0] in taken or len(mark[1]) > 3:
            unmarked.add(rule)
        else:
            taken.add(mark[0])
            _put(slots, *mark, "bold")
    return unmarked


def _slot(cell: int, size: int) -> tuple[int, int]:
    return 2 * (cell // size) + 1, 2 * (cell % size) + 1


def _step(rule: Rule, start: int, end: int) -> tuple[int, int]:
    return end // rule.size - start // rule.size, end % rule.size - start % rule.size


def _put(slots: Slots, at: tuple[int, int], mark: str, style: str) -> None:
    wall = slots.get(at, Text("   ")).plain
    if at[1] % 2 == 0:
        slots[at] = Text(mark, style)
    elif len(mark) > 1:
        slots[at] = Text(mark.ljust(3), style)
    elif wall[1].isdigit():  # a cage's sum is there
        slots[at] = Text.assemble(slots[at][:2], (mark, style))
    else:
        slots[at] = Text.assemble((wall[0], "dim"), (mark, style), (wall[2], "dim"))


def _full_mark(rule: Rule) -> tuple[tuple[int, int], str] | None:
    """The place and text of a mark that says all that the rule does."""
    if len(rule.cells) < 2:
        return None
    (y, x), step = _slot(rule.cells[0], rule.size), _step(rule, *rule.cells[:2])
    between, before = (y + step[0], x + step[1]), (y - 2 * step[0], x - 2 * step[1])
    if rule.kind in _DOTS and step in _POINTS and rule.numbers == rule.default_numbers():
        return between, _DOTS[rule.kind]
    if rule.kind == "greater-than" and step in _POINTS:
        return between, _POINTS[step]
    if rule.kind in _ACROSS:
        return before, str(rule.number)
    return (before, f"{rule.number}{_ARROWS[step]}") if rule.kind == "little-killer" else None


def _hint_at(slots: Slots, rule: Rule) -> None:
    """Show where a rule lies. Its text beneath the grid says the rest."""
    colour = _LINES.get(rule.kind, "dim")
    for start, end in map(sorted, pairwise(rule.cells)) if rule.kind in _LINES else ():
        (y, x), step = _slot(start, rule.size), _step(rule, start, end)
        if step in _STROKES:
            _put(slots, (y + step[0], x + step[1]), _STROKES[step], colour)
    bulbs = range(rule.number) if rule.kind == "pill-arrow" else _BULBS.get(rule.kind, ())
    for cell in rule.cells if rule.kind in _BRACKETS else [rule.cells[at] for at in bulbs]:
        brackets = _BRACKETS.get(rule.kind, "()")
        at = _slot(cell, rule.size)
        slots[at] = Text.assemble((brackets[0], colour), slots[at][1], (brackets[1], colour))
    if rule.kind in ("windoku", "extra-region", "falling-diagonal", "rising-diagonal", "cage"):
        for cell in {cell for cells in rule.groups().values() for cell in cells}:
            slots[_slot(cell, rule.size)].stylize("underline")

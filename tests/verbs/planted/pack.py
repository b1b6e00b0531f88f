import json
from itertools import permutations, product

FAULTS = {
    "never flips": "one",
    "always flips": "count",
    "never turns": "one",
    "keeps equal orientations": "all",
    "ignores gaps": "one",
    "ignores the least number of copies": "one",
    "ignores the greatest number of copies": "count",
    "wraps round the edge": "count",
}


def solutions(line, fault):
    puzzle = json.loads(line)
    cells = _cells(puzzle["board"])
    number = {cell: index for index, cell in enumerate(cells)}
    width = 1 + max(column for _, _, column in cells)
    flips = {"never flips": False, "always flips": True}.get(fault, puzzle["flips"])
    in_plane = not flips and cells[0][0] == cells[-1][0]
    gaps = puzzle["gaps"] and fault != "ignores gaps"

    def at(layer, row, column):
        if fault == "wraps round the edge":
            row, column = divmod(row * width + column, width)
        return number.get((layer, row, column))

    least, most, starting_at = [], [], {index: [] for index in number.values()}
    for piece, text in enumerate(puzzle["pieces"].split(",")):
        drawing, copies = text.split(":")
        low, high = map(int, copies.split("-"))
        least.append(0 if fault == "ignores the least number of copies" else low)
        most.append(len(cells) if fault == "ignores the greatest number of copies" else high)
        shapes = _orientations(_cells(drawing), in_plane)[: 1 if fault == "never turns" else None]
        for shape, corner in product(shapes if fault == "keeps equal orientations" else set(shapes), cells):
            placed = {at(*(a + b for a, b in zip(cell, corner, strict=True))) for cell in shape}
            if None not in placed and len(placed) == len(shape):
                starting_at[min(placed)].append((piece, placed))

    def packings(free, used):
        if not free:
            if all(used.count(piece) >= low for piece, low in enumerate(least)):
                yield ()
            return
        for piece, placed in starting_at[min(free)]:
            if placed <= free and used.count(piece) < most[piece]:
                yield from ((placed, *rest) for rest in packings(free - placed, [*used, piece]))
        if gaps:
            yield from packings(free - {min(free)}, used)

    found = packings(set(number.values()), [])
    if puzzle["most"] and fault != "ignores most" and (found := list(found)):
        best = max(map(len, found))
        found = [packing for packing in found if len(packing) == best]
    return ("".join(str(tuple(placed)) for placed in packing) or "()" for packing in found)


def _cells(drawing):
    return [
        (layer, row, column)
        for layer, rows in enumerate(drawing.split("//"))
        for row, marks in enumerate(rows.split("/"))
        for column, mark in enumerate(marks)
        if mark == "#"
    ]


def _orientations(cells, in_plane):
    """The rotations, each with its first cell at the origin."""
    shapes = []
    for axes, signs in product(permutations(range(3)), product((1, -1), repeat=3)):
        is_even = axes in ((0, 1, 2), (1, 2, 0), (2, 0, 1))
        if (signs[0] * signs[1] * signs[2] == 1) == is_even and not (
            in_plane and (axes[0], signs[0]) != (0, 1)
        ):
            moved = sorted(
                [cell[axis] * sign for axis, sign in zip(axes, signs, strict=True)] for cell in cells
            )
            shapes.append(tuple(tuple(a - b for a, b in zip(cell, moved[0], strict=True)) for cell in moved))
    return shapes

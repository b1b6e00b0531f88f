FAULTS = {
    "ignores boxes": "one",
    "drops a clue that clashes": "one",
    "overlooks a clash in a box": "one",
    "never checks a full grid": "one",
    "fails on an empty grid": "one",
    "never guesses": "one",
    "gives up after a few guesses": "one",
    "prints its partial grid when stuck": "one",
    "ignores the last clue": "one",
    "wants a unique solution": "one",
    "stops at the second solution": "count",
    "tries only two digits in a cell": "count",
    "repeats its last solution": "all",
}

DIGITS = "123456789"


def solutions(line, fault):
    found = _solutions(line, fault)
    if fault == "wants a unique solution":
        first, second = next(found, None), next(found, None)
        yield from [first] if first and not second else []
        return
    count, text = 0, None
    for count, text in enumerate(found, 1):
        yield text
        if count == 2 and fault == "stops at the second solution":
            return
    if count > 1 and fault == "repeats its last solution":
        yield text


def _solutions(line, fault):
    """Exact cover: each cell, and each digit of each house, is filled once."""
    if fault == "never checks a full grid" and "." not in line:
        yield line
    if fault == "fails on an empty grid":
        max(symbol for symbol in line if symbol != ".")
    if fault == "ignores the last clue":
        line = line[:80] + "."

    def needs(cell, digit):
        row, column = divmod(cell, 9)
        box = [] if fault == "ignores boxes" else [("box", row // 3, column // 3, digit)]
        return [("cell", cell), ("row", row, digit), ("column", column, digit), *box]

    fills = {(cell, digit): needs(cell, digit) for cell in range(81) for digit in DIGITS}
    open_needs = {}
    for choice, met in fills.items():
        for need in met:
            open_needs.setdefault(need, set()).add(choice)

    def place(choice):
        closed = []
        for need in fills[choice]:
            for rival in open_needs[need]:
                for other in fills[rival]:
                    if other != need:
                        open_needs[other].remove(rival)
            closed.append(open_needs.pop(need))
        return closed

    def lift(choice, closed):
        for need in reversed(fills[choice]):
            open_needs[need] = closed.pop()
            for rival in open_needs[need]:
                for other in fills[rival]:
                    if other != need:
                        open_needs[other].add(rival)

    for clue in enumerate(line):
        taken = [need[0] for need in fills.get(clue, []) if need not in open_needs]
        if clue in fills and not taken:
            place(clue)
        elif fault == "overlooks a clash in a box" and taken == ["box"]:
            continue
        elif taken and fault != "drops a clue that clashes":
            return

    grid, guesses = list(line), 0
    allowed = {"never guesses": 0, "gives up after a few guesses": 20}.get(fault, float("inf"))

    def search():
        nonlocal guesses
        if not open_needs:
            yield "".join(grid)
            return
        choices = sorted(min(open_needs.values(), key=len))
        guesses += len(choices) > 1
        if guesses > allowed:
            return
        for choice in choices[: 2 if fault == "tries only two digits in a cell" else None]:
            closed = place(choice)
            grid[choice[0]] = choice[1]
            yield from search()
            lift(choice, closed)

    solved = False
    for solved in search():
        yield solved
    if not solved and fault == "prints its partial grid when stuck":
        yield "".join(grid).replace(".", "0")

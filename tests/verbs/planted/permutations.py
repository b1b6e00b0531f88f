import json
from itertools import islice, permutations, product

FAULTS = {
    "counts from zero": "one",
    "reuses a number": "all",
    "stops one short": "all",
    "starts with the same row twice": "all",
    "holds only a hundred": "count",
    "fails on a single number": "one",
}


def solutions(line, fault):
    size = json.loads(line)["size"]
    numbers = range(size) if fault == "counts from zero" else range(1, size + 1)
    rows = product(numbers, repeat=size) if fault == "reuses a number" else permutations(numbers)
    if fault == "stops one short":
        rows = list(rows)[:-1] if size > 3 else rows
    if fault == "starts with the same row twice":
        rows = [numbers, *rows]
    if fault == "fails on a single number":
        _ = numbers[1]
    return (" ".join(map(str, row)) for row in islice(rows, 100 if fault == "holds only a hundred" else None))

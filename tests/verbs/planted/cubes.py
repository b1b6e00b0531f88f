import json
from collections import Counter

FAULTS = {
    "takes the first X that it meets": "one",
    "allows zero": "one",
    "allows equal integers": "one",
    "ignores sums": "one",
    "wants one way too many": "one",
}


def solutions(line, fault):
    puzzle = json.loads(line)
    ways = puzzle["ways"] + (fault == "wants one way too many")
    sums = puzzle["sums"] and fault != "ignores sums"
    met, least, a = Counter(), None, 0
    # Once a's nearest pair passes the least X so far, no later pair can be below it.
    while least is None or (a**3 if sums else 3 * a * a) <= least:
        a += 1
        lower = range(0 if fault == "allows zero" else 1, a + (fault == "allows equal integers" and sums))
        for b in lower if sums else reversed(lower):
            x = a**3 + b**3 if sums else a**3 - b**3
            if least is not None and x >= least:
                break
            met[x] += 1
            if met[x] == ways:
                least = x
        if least and fault == "takes the first X that it meets":
            break
    yield str(least)

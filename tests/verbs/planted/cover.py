import json

FAULTS = {
    "treats secondary items as primary": "one",
    "ignores secondary items": "one",
    "drops the last option": "count",
    "merges equal options": "count",
    "overlooks an item that is in no option": "one",
    "numbers options from zero": "one",
    "finds each order of the options": "all",
}


def solutions(line, fault):
    puzzle = json.loads(line)
    options = [frozenset(option.split()) for option in puzzle["options"]]
    wanted = set(puzzle["items"])
    if fault == "treats secondary items as primary":
        wanted |= set(puzzle["secondary"])
    if fault == "ignores secondary items":
        options = [option & wanted for option in options]
    if fault == "overlooks an item that is in no option":
        wanted &= set().union(*options)
    numbered = list(enumerate(options, 0 if fault == "numbers options from zero" else 1))
    if fault == "drops the last option":
        numbered = numbered[:-1]
    if fault == "merges equal options":
        numbered = [(number, option) for number, option in numbered if options.index(option) == number - 1]

    def covers(uncovered, usable):
        if not uncovered:
            yield ()
            return
        item = min(sorted(uncovered), key=lambda item: sum(item in option for _, option in usable))
        for number, option in usable:
            if item in option or (fault == "finds each order of the options" and option & uncovered):
                rest = [other for other in usable if not other[1] & option]
                yield from ((number, *more) for more in covers(uncovered - option, rest))

    return (" ".join(map(str, chosen)) or "{}" for chosen in covers(wanted, numbered))

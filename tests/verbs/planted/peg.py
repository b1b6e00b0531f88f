import json
from functools import cache

FAULTS = {
    "jumps one way only": "one",
    "lands on a peg": "one",
    "ignores finish": "one",
    "ignores first": "all",
    "ignores max_moves": "one",
    "max_moves is off by one": "count",
    "ignores shortest": "one",
    "counts jumps as moves": "count",
    "never returns to a position": "count",
    "needs a jump": "one",
}


def solutions(line, fault):
    puzzle = {key: value for key, value in json.loads(line).items() if fault != f"ignores {key}"}
    lines = [tuple(triple) for triple in puzzle.get("lines", [])]
    jumps = lines + ([] if fault == "jumps one way only" else [triple[::-1] for triple in lines])
    finish, first = puzzle.get("finish"), puzzle.get("first")
    seen = set()

    def is_done(pegs):
        return pegs == set(finish) if finish else len(pegs) == 1

    def steps(pegs):
        for a, over, b in jumps:
            if a in pegs and over in pegs and (b not in pegs or fault == "lands on a peg"):
                yield (a, b), pegs - {a, over} | {b}

    @cache
    def can_finish(pegs):
        return is_done(pegs) or any(can_finish(after) for _, after in steps(pegs))

    def games(pegs, game):
        if is_done(pegs) and (game or not (first or fault == "needs a jump")):
            yield game
        if fault == "never returns to a position" and pegs in seen:
            return
        seen.add(pegs)
        for jump, after in steps(pegs):
            if (game or not first or list(jump) == first) and can_finish(after):
                yield from games(after, (*game, jump))

    def moves(game):
        chained = sum(game[i][0] == game[i - 1][1] for i in range(1, len(game)))
        return len(game) - (0 if fault == "counts jumps as moves" else chained)

    found = games(frozenset(range(_holes(puzzle))) - set(puzzle["empty"]), ())
    if "max_moves" in puzzle:
        most = puzzle["max_moves"] - (fault == "max_moves is off by one")
        found = (game for game in found if moves(game) <= most)
    if puzzle.get("shortest") and (found := list(found)):
        fewest = min(map(moves, found))
        found = [game for game in found if moves(game) == fewest]
    return ("".join(f"({a:2},{b:2})" for a, b in game) or "()" for game in found)


def _holes(puzzle):
    drawn = (
        sum(map(puzzle.get("board", "").count, "#o")) if set(puzzle.get("board", "")) <= set("#o./") else 0
    )
    return max(drawn, *(hole + 1 for triple in puzzle.get("lines", [[0]]) for hole in triple))

"""Puzzles of moves: the 15-puzzle beside IDA* in C, and breadth-first search beside a bare loop."""

import json
from collections.abc import Iterator
from itertools import permutations
from typing import Any

import puzzlelab
from benchmarks.measure import PUZZLELAB, Bench, Row, cpu_seconds, process, require, versus, whole_command

KORFS_GOAL = "finish=" + ",".join(map(str, range(16)))
COMMANDS = {
    "The hardest Rush Hour board": ("rush-hour board=IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM", "907,200"),
    "Klotski": ("blocks board=ABBC/ABBC/DEEF/DGHF/I..J finish=..../..../..../.BB./.BB.", "256"),
}


class Hanoi(puzzlelab.MovePuzzle):
    """A user's puzzle, on four pegs. A state has the peg of each disc, the smallest first."""

    discs: int

    def initial(self) -> tuple[int, ...]:
        return (0,) * self.discs

    def moves(self, pegs: tuple[int, ...]) -> Iterator[tuple[str, tuple[int, ...]]]:
        top = [pegs.index(peg) if peg in pegs else self.discs for peg in range(4)]
        for a, b in permutations(range(4), 2):
            if top[a] < top[b]:
                yield f"{a}-{b}", (*pegs[: top[a]], b, *pegs[top[a] + 1 :])

    def is_solved(self, pegs: tuple[int, ...]) -> bool:
        return pegs.count(3) == self.discs


def rows(bench: Bench) -> Iterator[Row]:
    hanoi, counts = Hanoi(discs=9), set()
    ours = cpu_seconds(lambda: counts.add(puzzlelab.count(hanoi, jobs=1).count), 3)
    bare = cpu_seconds(lambda: counts.add(_bare_count(hanoi)), 3, warm_up=False)
    require(len(counts) == 1, f"the towers have {counts} shortest solutions")
    yield versus("Breadth first: four pegs, nine discs", ours, "A bare loop", bare, 1.3)

    tiny = whole_command(["count", "queens", "n=4"])
    for job, (words, count) in COMMANDS.items():
        ours = whole_command(["count", *words.split()], f"{count} solutions")
        yield versus(f"{job}, as a command", ours, "`count queens n=4`", tiny, 3)

    if bench.korf:
        peer = process([bench.ida], stdin=bench.korf) if bench.ida else None
        command = [*PUZZLELAB, "solve", "sliding", bench.korf, KORFS_GOAL, "--jobs", 1, "--json"]
        for cache, target in (("an empty cache", 0.1), ("cached tables", 0.02)):
            run = process(command, env={"NUMBA_CACHE_DIR": str(bench.scratch / "patterns")})
            lengths = [str(json.loads(line)["best"]) for line in run.output.splitlines()]
            require(not peer or lengths == peer.output.split(), "the lengths differ from the peer's")
            job = f"Korf's 100 boards from {cache}, as a command ({run.megabytes:.0f} MB)"
            yield versus(job, run.cpu, "IDA* in C", peer.cpu if peer else None, target)


def _bare_count(puzzle: Any) -> int:
    level = {puzzle.initial(): 1}
    seen = set(level)
    while not (solved := sum(ways for state, ways in level.items() if puzzle.is_solved(state))):
        following: dict[Any, int] = {}
        for state, ways in level.items():
            for _, after in puzzle.moves(state):
                if after not in seen:
                    following[after] = following.get(after, 0) + ways
        seen.update(level := following)
    return solved

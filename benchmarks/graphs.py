"""The sweep beside Graphillion, counting structures on a square grid of points, on one core."""

from collections.abc import Iterator
from pathlib import Path

import puzzlelab
from benchmarks.measure import Bench, Row, count_alone, cpu_seconds, duration, process, require
from puzzlelab.core.result import Question
from puzzlelab.runtime.answer import answer
from puzzlelab.runtime.settings import Settings

COLUMNS = (
    "Count",
    "Graphillion",
    "Its memory",
    "Ours, warm",
    "Ratio",
    "Ours, with start-up",
    "Our memory",
    "Target",
)

# The shape, the points on a side, and the most of Graphillion's time that we may take.
JOBS = {
    "Loops on 11x11 squares": ("loops", 12, 0.25),
    "Loops on 12x12 squares": ("loops", 13, None),
    "Paths between corners of 11x11 squares": ("paths", 12, None),
}

_FAMILY = Path(__file__).with_name("grid_graphs.py")

# Row by row is its best order here: with its default one it runs out of memory.
_GRAPHILLION = """import sys, time
from graphillion import GraphSet
shape, side = sys.argv[1], int(sys.argv[2])
points = [(row, column) for row in range(side) for column in range(side)]
edges = [((r, c), end) for r, c in points for end in ((r, c + 1), (r + 1, c)) if max(end) < side]
start = time.process_time()
GraphSet.set_universe(edges, traversal="as-is")
count = (GraphSet.cycles() if shape == "loops" else GraphSet.paths(points[0], points[-1])).len()
print(count, time.process_time() - start)
"""


def rows(bench: Bench) -> Iterator[Row]:
    for job, (shape, side, target) in JOBS.items():
        yield job, *_figures(bench, shape, side, target)


def _figures(bench: Bench, shape: str, side: int, target: float | None) -> Row:
    (puzzle,), counts = puzzlelab.load(_FAMILY, shape=shape, side=side), set()
    here = Settings(engine="sweep", jobs=1, uses_workers=False)  # so this process's clock has all the work
    ours = cpu_seconds(lambda: counts.add(answer(puzzle, Question(), here).count), 3)
    cold = count_alone(_FAMILY, "sweep", shape=shape, side=side)
    from_cold = duration(cold.cpu), f"{cold.megabytes:.0f} MB"
    if not bench.graphillion:
        return "not found", "", duration(ours), "", *from_cold, ""
    peer = process([bench.graphillion, "-c", _GRAPHILLION, shape, side], env={"OMP_NUM_THREADS": "1"})
    count, seconds = peer.output.split()
    require(counts == {int(count)}, f"{shape}: we count {counts}, and Graphillion {count}")
    ratio = ours / float(seconds)
    goal = "" if target is None else f"{target}{'' if ratio <= target else ' (missed)'}"
    return (
        duration(float(seconds)),
        f"{peer.megabytes:.0f} MB",
        duration(ours),
        f"{ratio:.2g}",
        *from_cold,
        goal,
    )

"""Solving pencil puzzles and proving them unique, beside noqx."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import puzzlelab
from benchmarks.measure import Bench, Row, cpu_seconds, duration, process, require, whole_command
from puzzlelab.errors import PuzzleError
from puzzlelab.families import family_named
from puzzlelab.io.links import GENRES
from puzzlelab.verbs.puzzle_files import linked_entry

COLUMNS = (
    "Genre",
    "Boards",
    "noqx, median",
    "Ours, warm",
    "Ratio",
    "Target",
    "Ours, slowest",
    "Whole command",
)

_PEER_SECONDS = 8
"""A board on which noqx is stopped counts as this long, which can only make our ratio look worse."""
_LARGE = 400
_SOLVERS = {"country-road": "country", "ripple-effect": "ripple", "futoshiki": None}
_SYMBOLS = {"masyu": "circle_L__", "yin-yang": "circle_M__", "tents": "tents__"}
_ARROWS = {"^": "top", "v": "bottom", "<": "left", ">": "right"}


def rows(bench: Bench) -> Iterator[Row]:
    boards, large = _boards(bench.boards), []
    for name in GENRES:
        own = [puzzle for puzzle in boards if puzzle.family == name] or puzzlelab.generate(
            name, keys={"size": 7}, seed=1
        )
        _ours(own[0])  # it loads the genre, as noqx's first run does
        timed = list(zip(own, map(_ours, own), _theirs(bench, own), strict=True))
        yield _row(name, timed, 0.33)
        if name in ("slitherlink", "nurikabe"):
            large.append((name, [each for each in timed if len(each[0].board.cells) >= _LARGE]))
    yield from (_row(f"{name}, {_LARGE} cells or more", timed, 0.15) for name, timed in large if timed)


def _row(name: str, timed: list[tuple[Any, float, float | None]], target: float) -> Row:
    ours = [seconds for _, seconds, _ in timed]
    middle = sorted(timed, key=lambda each: each[1])[len(timed) // 2][0]
    whole = whole_command(["solve", middle.family, middle.to_link()], repeat=1)
    peer = ["not found", duration(median(ours)), "", ""]
    if theirs := [seconds for _, _, seconds in timed if seconds]:
        ratio = median(ours) / median(theirs)
        peer = [
            duration(median(theirs)),
            peer[1],
            f"{ratio:.2g}",
            f"{target}{' (missed)' * (ratio > target)}",
        ]
    return (name, str(len(timed)), *peer, duration(max(ours)), duration(whole))


def _boards(path: Path | None) -> list[Any]:
    """From each line that is not about a count: a URL, or a genre and a game ID."""
    boards = []
    for line in path.read_text().splitlines() if path else ():
        found = re.search(r"(https?://[^\s']+)|([a-z-]+) '?(\d\w*:[^\s']+)", line)
        if found and not re.search(r"\bcount ", line) and (found[1] or found[2] in GENRES):
            entry = linked_entry(found[1] or found[3], {}, family_named(found[2]) if found[2] else None)
            if entry is None:
                raise PuzzleError(f"{path}: {found[0]} is no puzzle")
            boards.append(entry.puzzle)
    return boards


def _ours(puzzle: Any) -> float:
    """The worker gets the keys alone, so it works everything out again."""
    counts = []
    seconds = cpu_seconds(lambda: counts.append(puzzlelab.solve(puzzle, jobs=1).count), 1, warm_up=False)
    require(counts == [1], f"{puzzle.to_link()} is not unique")
    return seconds


def _theirs(bench: Bench, puzzles: list[Any]) -> list[float | None]:
    name = puzzles[0].family
    if not (bench.noqx and (solver := _SOLVERS.get(name, name.replace("-", "")))):
        return [None] * len(puzzles)
    path = bench.scratch / "boards.json"
    path.write_text(json.dumps([{"solver": solver, **_for_noqx(each)} for each in [puzzles[0], *puzzles]]))
    python, checkout = bench.noqx
    lines = process([python, Path(__file__).with_name("noqx_timer.py"), checkout, path, _PEER_SECONDS]).output
    runs = [(float(seconds), int(found)) for seconds, found in map(str.split, lines.splitlines()[1:])]
    require(
        all(found == 1 or seconds > _PEER_SECONDS / 4 for seconds, found in runs), f"noqx disagrees on {name}"
    )
    return [seconds for seconds, _ in runs]


def _for_noqx(puzzle: Any) -> dict[str, Any]:
    """The marks of the board, in the layers of the editor that noqx reads."""
    name, layers = puzzle.family, dict[str, list[Any]]()

    def put(
        layer: str, cell: tuple[int, int], value: Any, label: str = "normal", side: str = "center"
    ) -> None:
        layers.setdefault(layer, []).append(
            [*cell, side, label, int(value) if str(value).isdigit() else value]
        )

    for a, b in puzzle.walls:
        put("edge", b, True, side="left" if a[0] == b[0] else "top")
    for cell, clue in puzzle.clues.items():
        if name in _SYMBOLS:
            put("symbol", cell, _SYMBOLS[name] + "12"[clue == "b"])
        elif name == "kakuro":
            put("symbol", cell, "kakuro__1")
            for total, corner in zip(clue.partition("\\")[::2], ("bottom_left", "top_right"), strict=True):
                if total.isdigit():
                    put("text", cell, total, f"corner_{corner}")
        elif name == "tapa":
            for at, run in enumerate(clue):
                put("text", cell, run, f"tapa_{at}")
        elif name == "yajilin" and clue[0] != "?":
            put("text", cell, clue[:-1], f"arrow_{_ARROWS[clue[-1]]}")
        elif name in ("akari", "simple-loop"):
            put("surface", cell, 2)
            if clue != "#":
                put("text", cell, clue)
        else:
            put(
                "text",
                cell,
                clue[0] if name == "yajilin" else clue,
                "corner_top_left" if name == "kenken" else "normal",
            )
    for _, number, ((r, c), (next_r, next_c), *_) in puzzle.outside:
        put("text", (2 * r - next_r, 2 * c - next_c), number)
    options = {"stars": str(puzzle.stars)} if name == "star-battle" else {"fast_mode": False}  # which guesses
    return {"size": [puzzle.board.height, puzzle.board.width], "layers": layers, "options": options}

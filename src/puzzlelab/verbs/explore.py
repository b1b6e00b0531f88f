"""`explore`: every state that a puzzle of moves can reach, by its distance from the start."""

import json
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Unpack

from puzzlelab.core.discovery import family_of
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Status
from puzzlelab.errors import PuzzleError
from puzzlelab.io.files import protect_inputs, write_atomically
from puzzlelab.io.picture import BLUE, INK, PICTURE_FORMATS, Picture, rendered
from puzzlelab.io.text import plural
from puzzlelab.runtime.jobs import supervise
from puzzlelab.runtime.settings import Limits
from puzzlelab.verbs.calling import QUIET, Observer, files_read, open_puzzles, verb
from puzzlelab.verbs.options import File, PuzzleArgument, PuzzleOptions, limits_of, output_option

_FARTHEST_SHOWN = 3
_LONGEST_BAR = 50
_MOST_ROWS, _MOST_BARS = 200, 600
_ENDINGS = {"timeout": "the time limit", "memory": "the memory limit", "interrupted": "an interrupt"}


@dataclass(frozen=True)
class Exploration:
    status: Status
    levels: tuple[int, ...]
    """The states at each distance. After a limit, the distances that were finished."""
    solved: tuple[int, ...]
    """How many of each level are solved."""
    farthest: tuple[str, ...] = ()
    """The first few states of the last level."""

    @property
    def states(self) -> int | None:
        return sum(self.levels) if self.status == "complete" else None

    @property
    def depth(self) -> int | None:
        return len(self.levels) - 1 if self.status == "complete" else None

    @property
    def summary(self) -> str:
        states, moves = plural(sum(self.levels), "state"), plural(max(0, len(self.levels) - 1), "move")
        if self.status != "complete":
            return f"at least {states}, up to {moves} away (stopped by {_ENDINGS[self.status]})"
        return f"{states}, of which {sum(self.solved):,} solved; the farthest {moves} away"

    def __str__(self) -> str:
        lines, most = [f"{'moves':>9} {'states':>13} {'solved':>9}"], max(self.levels, default=1)
        for depth, (size, solved) in enumerate(zip(self.levels[:_MOST_ROWS], self.solved, strict=False)):
            bar = "█" * round(_LONGEST_BAR * size / most)
            lines.append(f"{depth:>9} {size:>13,} {f'{solved:,}' if solved else '':>9}  {bar}".rstrip())
        if len(self.levels) > _MOST_ROWS:
            lines.append(f"and {plural(len(self.levels) - _MOST_ROWS, 'level')} more, which --json lists")
        if self.farthest:
            which = "The" if self.levels[-1] == len(self.farthest) else f"{len(self.farthest)} of the"
            between = "\n\n" if "\n" in self.farthest[0] else "\n"
            lines += ["", f"{which} farthest:", between.join(self.farthest), ""]
        return "\n".join([*lines, self.summary])

    def to_json(self) -> dict[str, Any]:
        return {"states": self.states, "depth": self.depth, "found": sum(self.levels), **asdict(self)}

    def picture(self) -> Picture:
        """A bar for each distance. Where there are very many, a bar shows the largest of several."""
        across, down, left, top = 640, 280, 100, 44
        picture, most = Picture(left + across + 30, top + down + 56), max(self.levels, default=1)
        stride = -(-len(self.levels) // _MOST_BARS) or 1
        width = across / max(1, len(self.levels))
        picture.label(self.summary, left + across / 2, 18, 14)
        for depth in range(0, len(self.levels), stride):
            height = max(1.0, down * max(self.levels[depth : depth + stride]) / most)
            corner = {"x": left + depth * width, "y": top + down - height}
            picture.add("rect", "", **corner, width=0.85 * stride * width, height=height, fill=BLUE)
        for depth in range(0, len(self.levels), _round_step(len(self.levels))):
            picture.label(f"{depth:,}", left + (depth + 0.425) * width, top + down + 14, 12)
        for size in range(0, most + 1, _round_step(most)):
            picture.label(f"{size:,}", left - 8, top + down * (1 - size / most), 12, text_anchor="end")
        picture.add("path", d=f"M{left} {top}v{down}h{across}", fill="none", stroke=INK)
        picture.label("states", left - 8, top - 18, 13, text_anchor="end")
        picture.label("moves from the start", left + across / 2, top + down + 38, 13)
        return picture

    def _repr_svg_(self) -> str:
        return self.picture().to_svg()


def _round_step(span: int) -> int:
    power = 10 ** max(0, len(str(span)) - 2)
    return int(next(step * power for step in (1, 2, 5, 10) if span <= 10 * step * power))


@verb
def explore(
    puzzle: PuzzleArgument,
    *,
    output: Annotated[File | None, output_option("Draw a bar chart in a .svg, .png or .pdf file.")] = None,
    observer: Observer = QUIET,
    **options: Unpack[PuzzleOptions],
) -> Exploration:
    """Count the positions that a puzzle's moves can reach.

    It shows how many states lie at each number of moves from the start, and some of the farthest.

    \b
    puzzlelab explore sliding start=123456780 -o levels.svg
    puzzlelab explore peg board=triangle:5 empty=0
    """
    puzzles, found = open_puzzles(puzzle, options), Exploration("complete", (), ())
    observer.opened(puzzles)
    if output:
        if Path(output).suffix.lower() not in PICTURE_FORMATS:
            raise PuzzleError(f"{output}: a plot is a file that ends in {', '.join(PICTURE_FORMATS)}")
        protect_inputs(Path(output), *files_read(puzzle, puzzles, options))
        puzzles.only("explore -o")
    for entry in observer.entries(puzzles, "explore"):
        observer.report(entry.place, found := _explored(entry.puzzle, limits_of(options), observer))
        observer.ended(found.status)
        if output:
            write_atomically(Path(output), rendered([found.picture()], Path(output).suffix.lower()))
    return found


def _explored(puzzle: Puzzle[Any], limits: Limits, observer: Observer) -> Exploration:
    monitor, levels = Monitor(memory=limits.memory), list[list[int]]()
    monitor.emit = lambda text: levels.append(json.loads(text))

    def on_poll(monitor: Monitor) -> None:
        observer.progress(f"{sum(size for size, _ in levels):,} states, up to {len(levels) - 1:,} moves away")

    in_worker = not family_of(puzzle).code.is_trusted
    farthest = supervise(partial(_visit, puzzle), monitor, limits, on_poll, in_worker=in_worker)
    sizes, solved = (tuple(level[at] for level in levels) for at in (0, 1))
    if monitor.status or farthest is None:
        return Exploration(monitor.status or "interrupted", sizes, solved)
    return Exploration("complete", sizes, solved, farthest)


def _visit(puzzle: Puzzle[Any], monitor: Monitor) -> tuple[str, ...]:
    """Each level is sent as it is finished, so that a limit loses none."""
    assert monitor.emit
    family = family_of(puzzle)
    for level in family.levels(puzzle, monitor):
        monitor.emit(json.dumps([len(level.states), level.solved]))
    return tuple(family.state_text(puzzle, state) for state in level.states[:_FARTHEST_SHOWN])

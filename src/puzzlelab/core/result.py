"""What a method was asked, and what it answered."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any, Literal

from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.solutions import solution_of
from puzzlelab.errors import PuzzleError
from puzzlelab.io.text import plural

Status = Literal["complete", "limit", "timeout", "memory", "interrupted"]


@dataclass(frozen=True)
class Question:
    listing: bool = False
    """Whether the solutions themselves are wanted, or only their number."""
    limit: int | None = None
    up_to_symmetry: bool = False
    """Whether classes are counted too. A listing then has one solution of each, and `limit` counts those."""
    shown: int | None = None
    """How many of the solutions found are kept, if not all."""
    rotations_only: bool = False
    """Whether a solution and its mirror image are in different classes, unless a rotation joins them."""

    def up_to(self, *, symmetry: bool, rotation: bool) -> "Question":
        """The same question, with the classes that the user's two options ask for."""
        if symmetry and rotation:
            raise PuzzleError("classes are up to symmetry or up to rotation; ask for one of the two")
        return replace(self, up_to_symmetry=symmetry or rotation, rotations_only=rotation)

    @property
    def wants_one(self) -> bool:
        return self.limit == 1


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    status: Status
    """`complete`, or why the method stopped."""
    found: int
    """Solutions seen: a lower bound unless the status is `complete`."""
    distinct: int | None = None
    best: int | None = None
    solutions: tuple[str, ...] = ()
    reason: str | None = None
    checked: Literal["sample"] | None = None
    """Set where a user's model had too many solutions to pass them all to the checker."""
    note: str | None = None
    """What else a reader must know before trusting the answer."""
    engine: str | None = None
    model: str | None = None
    strategy: str | None = None
    seconds: float = 0.0
    nodes: int | None = None
    stats: dict[str, float] = field(default_factory=dict, compare=False, repr=False)
    """Costs that `compare` shows, such as `variables` and `build_seconds`. Not public."""

    @property
    def count(self) -> int | None:
        """The exact number of solutions. It is derived, so a partial count cannot pass for a total."""
        return self.found if self.status == "complete" else None

    @property
    def is_answered(self) -> bool:
        """Whether the method found all that it was asked for."""
        return self.status in ("complete", "limit")

    def unless_interrupted(self) -> "Result":
        """For a run that is a step of longer work, all of which Ctrl-C should end."""
        if self.status == "interrupted":
            raise KeyboardInterrupt
        return self

    @property
    def method(self) -> str:
        """The engine and its model or strategy, for people to read."""
        return " ".join(dict.fromkeys(filter(None, [self.engine, self.model, self.strategy]))) or "the rules"

    @cached_property
    def layouts(self) -> list[Any]:
        """For each solution of a packing, the board with a piece's name in each cell."""
        lay_out: Callable[[str], Any] | None = vars(self).get("_lay_out")
        return list(map(lay_out, self.solutions)) if lay_out else []

    def __repr__(self) -> str:
        shown: dict[str, Any] = {"count": self.count, "status": self.status}
        shown |= {key: value for key in _JSON_FIELDS if (value := getattr(self, key)) not in (None, ())}
        if len(self.solutions) > _SOLUTIONS_IN_REPR:
            shown["solutions"] = (*self.solutions[:_SOLUTIONS_IN_REPR], ...)
        return f"Result({', '.join(f'{key}={value!r}' for key, value in shown.items())})".replace(
            "Ellipsis)", "...)"
        )

    def _repr_html_(self) -> str | None:
        """For Jupyter. The Python API, which knows the puzzle, gives a result its `_view`."""
        return view() if (view := vars(self).get("_view")) else None

    def to_json(self) -> dict[str, Any]:
        keys = [*_JSON_FIELDS, "layouts"] if "_lay_out" in vars(self) else _JSON_FIELDS
        return {"status": self.status, "count": self.count} | {key: getattr(self, key) for key in keys}


_SOLUTIONS_IN_REPR = 5
_JSON_FIELDS = [each.name for each in fields(Result) if each.name != "stats"]


def with_layouts(puzzle: Puzzle[Any], result: Result) -> Result:
    if type(puzzle).solution_layout is not Puzzle.solution_layout:
        vars(result)["_lay_out"] = partial(_layout, puzzle)
    return result


def _layout(puzzle: Puzzle[Any], text: str) -> Any:
    return puzzle.solution_layout(solution_of(puzzle, text))


_STOPPED_BY = {
    "limit": "stopped at the limit",
    "timeout": "stopped by the time limit",
    "memory": "stopped by the memory limit",
    "interrupted": "interrupted",
}


def verdict(puzzle: Puzzle[Any], question: Question, result: Result) -> str:
    """What is now known. A partial count always reads "at least"."""
    if result.count == 0:
        return "no solution" + (f": {result.reason}" if result.reason else "")
    if result.count is not None:
        text = (
            "the only solution" if question.shown and result.count == 1 else plural(result.count, "solution")
        )
    elif question.shown and result.status == "limit":
        text = "a solution" if result.found == 1 else "not unique: there is a second solution"
    elif result.found:
        text = f"at least {plural(result.found, 'solution')} ({_STOPPED_BY[result.status]})"
    else:
        text = f"no answer yet ({_STOPPED_BY[result.status]})"
    if result.distinct is not None:
        text += f", {result.distinct:,} up to {'rotation' if question.rotations_only else 'symmetry'}"
    if result.best is not None and puzzle.goal:
        text += f"; {'maximum' if puzzle.goal.maximise else 'minimum'} {puzzle.goal.unit}: {result.best:,}"
    if result.checked == "sample":
        text += "; only a sample of them was checked against the rules"
    return text + (f"; {result.note}" if result.note else "")


def summary(puzzle: Puzzle[Any], question: Question, result: Result) -> str:
    text = verdict(puzzle, question, result)
    if result.engine is None:
        return text
    nodes = f", {plural(result.nodes, 'node')}" if result.nodes else ""
    return f"{text}  [{result.method}, {result.seconds:.3f} s{nodes}]"

"""What a method was asked, and what it answered."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal

from puzzlelab.core.errors import PuzzleError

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

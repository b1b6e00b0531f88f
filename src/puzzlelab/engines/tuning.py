"""The options of a model."""

from dataclasses import dataclass

from puzzlelab.core.errors import PuzzleError, unknown

INTEGER_ENCODINGS = ("direct", "order", "binary")


@dataclass(frozen=True)
class Tuning:
    """The encodings that turn a model into clauses, and parameters passed through to the solver."""

    amo: str | None = None
    cardinality: str | None = None
    params: tuple[tuple[str, str], ...] = ()
    integers: str | None = None
    """How a CP-SAT model's integers become Booleans, on any other engine."""

    def __post_init__(self) -> None:
        for name, value in self.params:
            if dict(self.params)[name] != value:
                raise PuzzleError(f"--param {name} is given two values; `compare` can try both")
        if self.integers not in (None, *INTEGER_ENCODINGS):
            raise unknown("integer encoding", str(self.integers), INTEGER_ENCODINGS)

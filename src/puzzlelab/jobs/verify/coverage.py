"""The sizes and kinds of the puzzles on which a solver was right, so that a pass says how far it reaches."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from puzzlelab.core.puzzle import Puzzle
from puzzlelab.families import family_of
from puzzlelab.jobs.verify.protocol import Verdict
from puzzlelab.jobs.verify.reference import Reference


@dataclass(frozen=True)
class Coverage:
    sizes: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """The least and the most of each measure, such as `clues`."""
    kinds: Mapping[str, int] = field(default_factory=dict)
    """The number of cases of each kind."""

    @classmethod
    def of(cls, reference: Reference, verdict: Verdict, hard_kind: str | None = None) -> "Coverage":
        """One case that the solver has passed."""
        sizes = dict(family_of(reference.puzzle).cases.sizes(reference.puzzle))
        solutions = verdict.claimed or verdict.legal
        if reference.prints != "one":
            sizes["solutions"] = solutions
        kind = hard_kind or ("solvable" if solutions else "unsolvable")
        return cls({name: (size, size) for name, size in sizes.items()}, {kind: 1})

    def __or__(self, other: "Coverage") -> "Coverage":
        sizes = dict(self.sizes)
        for name, (least, most) in other.sizes.items():
            before = sizes.get(name, (least, most))
            sizes[name] = min(before[0], least), max(before[1], most)
        return Coverage(sizes, dict(Counter(self.kinds) + Counter(other.kinds)))

    def __str__(self) -> str:
        sizes = ", ".join(
            f"{name} {least:,}" + (f" to {most:,}" if most > least else "")
            for name, (least, most) in self.sizes.items()
        )
        kinds = ", ".join(f"{kind} ({cases:,})" for kind, cases in self.kinds.items())
        return "; ".join(filter(None, [sizes, kinds]))

    def to_json(self) -> dict[str, Any]:
        return {"sizes": {name: list(span) for name, span in self.sizes.items()}, "kinds": dict(self.kinds)}


def size_in_words(puzzle: Puzzle[Any]) -> str:
    sizes = family_of(puzzle).cases.sizes(puzzle)
    return ", ".join(f"{name} {size:,}" for name, size in sizes.items()) or puzzle.to_line()

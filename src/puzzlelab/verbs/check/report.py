"""What a check found."""

from dataclasses import dataclass
from typing import Any, Literal

from puzzlelab.core.result import Result
from puzzlelab.io.text import html_report, plural
from puzzlelab.verbs.cases import Shrunk

Evidence = Literal["solutions", "counts", "searches", "samples"]


_SCOPES = {"counts": " on the count", "searches": " (searches only)"}

ENGINES_ONLY = (
    "there is only a model, so this compared engines: it cannot show that the model states the right puzzle"
)


@dataclass(frozen=True)
class Sample:
    """A part of the puzzle on which a search and a model gave the same answer."""

    keys: dict[str, Any]
    share: float
    """About how much of a solution was left open, from 0 to 1."""
    count: int
    best: int | None
    methods: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class CheckReport:
    agree: bool | None
    """True only when two independent methods finished the whole puzzle; None when limits left it open."""
    runs: tuple[Result, ...]
    differences: tuple[str, ...]
    missing: str | None = None
    """What the family needs before it can be cross-checked at all."""
    evidence: Evidence | None = None
    """What was found equal. There is none where anything differs."""
    samples: tuple[Sample, ...] = ()
    interrupted: bool = False
    has_published: bool = False
    caveat: str | None = None
    """What agreement does not show."""

    @property
    def count(self) -> int | None:
        return self._agreed.count if self._agreed else None

    @property
    def best(self) -> int | None:
        return self._agreed.best if self._agreed else None

    @property
    def _agreed(self) -> Result | None:
        return next((result for result in self.runs if self.agree and result.status == "complete"), None)

    def to_json(self) -> dict[str, Any]:
        runs, samples = [result.to_json() for result in self.runs], [vars(sample) for sample in self.samples]
        return {"agree": self.agree, "evidence": self.evidence, "count": self.count, "best": self.best,
                "differences": self.differences, "runs": runs, "samples": samples,
                "missing": self.missing, "caveat": self.caveat}  # fmt: skip

    @property
    def verdict(self) -> str:
        if self.caveat and self.agree is not False and not self.samples:
            agreed = "the engines agree" + " on the count" * (self.evidence == "counts")
            return agreed if self.agree else "open: no two engines both finished"
        if self.agree is None:
            return (
                "open: only samples were compared"
                if self.samples
                else "open: no model and search both finished"
            )
        return "DISAGREE" if not self.agree else "agree" + _SCOPES.get(self.evidence or "", "")

    @property
    def sampling(self) -> str | None:
        if self.evidence != "samples":
            return None
        largest = max(self.samples, key=lambda sample: (sample.share, sample.count))
        return (
            f"{plural(len(self.samples), 'sample')} agreed; the largest left {largest.share:.0%} of "
            f"a solution open, and has {plural(largest.count, 'solution')} by {' and '.join(largest.methods)}"
        )

    def __repr__(self) -> str:
        methods = [result.method for result in self.runs]
        return (
            f"CheckReport(agree={self.agree}, evidence={self.evidence!r}, count={self.count}, "
            f"differences={self.differences}, {methods=})"
        )

    def _repr_html_(self) -> str:
        columns = ("method", "status", "count", "distinct", "best", "seconds")
        rows = [{column: getattr(result, column) for column in columns} for result in self.runs]
        return html_report(
            self.verdict, rows, filter(None, [*self.differences, self.sampling, self.missing, self.caveat])
        )


@dataclass
class RandomCheck:
    family: str
    seed: int
    cases: int = 0
    agreed: int = 0
    open: int = 0
    """Cases in which a limit stopped a method, be it only one of many."""
    refused: int = 0
    """Cases that no model, or no search, could answer in full."""
    refusal: str | None = None
    interrupted: bool = False
    disagreement: Shrunk[CheckReport] | None = None
    caveat: str | None = None

    @property
    def agree(self) -> bool | None:
        if self.disagreement:
            return False
        return True if self.agreed and not (self.open or self.interrupted) else None

    @property
    def verdict(self) -> str:
        return {True: "agree", False: "DISAGREE", None: "open"}[self.agree]

    def _repr_html_(self) -> str:
        found = self.disagreement
        row = {name: getattr(self, name) for name in ("cases", "agreed", "open", "refused", "seed")}
        notes = [found.puzzle.to_line(), *found.failure.differences] if found else []
        notes += [self.caveat] if self.caveat else []
        return html_report(f"{self.family}: {self.verdict}", [row], notes)

    def to_json(self) -> dict[str, Any]:
        found = self.disagreement
        return {
            "family": self.family,
            "status": "interrupted" if self.interrupted else "timeout" if self.open else "complete",
            "agree": self.agree,
            "caveat": self.caveat,
            "counterexample": found.puzzle.to_line() if found else None,
            "keys": found.puzzle.to_keys() if found else None,
            "differences": found.failure.differences if found else [],
            "runs": [result.to_json() for result in found.failure.runs] if found else [],
            **{name: getattr(self, name) for name in ("cases", "agreed", "open", "refused", "seed")},
        }

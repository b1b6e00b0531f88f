"""An estimate, and the ranges that samples give it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from puzzlelab.core.monitor import Monitor
from puzzlelab.core.result import Status
from puzzlelab.io.text import html_report

if TYPE_CHECKING:
    from puzzlelab.kernels.levels import Level

_STANDARD_ERRORS = 3
"""More than the usual two, since the sizes of subtrees have a long tail."""
_UNITS = (("seconds", 60), ("minutes", 60), ("hours", 24), ("days", 365.25), ("years", math.inf))


class Figure(NamedTuple):
    likely: float
    low: float
    high: float | None
    """None where the samples set no upper end."""

    def times(self, factor: float) -> "Figure":
        return Figure(self.likely * factor, self.low * factor, self.high and self.high * factor)


def mean_of(samples: Sequence[float], share_sampled: float = 0.0) -> Figure:
    """The mean, with a range that is even on a logarithmic scale. Counts may pass the range of a float."""
    mean = Fraction(sum(map(Fraction, samples)), len(samples))
    if share_sampled >= 1:
        return Figure(mean, mean, mean)  # type: ignore[arg-type]
    if not mean or len(samples) < 2:
        return Figure(mean, 0, None)  # type: ignore[arg-type]
    variance = sum(float(Fraction(sample) / mean - 1) ** 2 for sample in samples) / (len(samples) - 1)
    spread = Fraction(math.exp(_STANDARD_ERRORS * math.sqrt(variance * (1 - share_sampled) / len(samples))))
    return Figure(mean, mean / spread, mean * spread)  # type: ignore[arg-type]


@dataclass(frozen=True, kw_only=True, repr=False)
class Estimate:
    """About how many solutions there are, and how long a count would take on one core."""

    status: Status = "complete"
    """Anything else means that there is no estimate of the solutions."""
    solutions: Figure | None = None
    seconds: Figure | None = None
    basis: str = ""
    """What was sampled, in words."""
    method: str = ""
    count = None

    @property
    def estimate(self) -> int | None:
        return self.solutions and _rounded(self.solutions.likely)

    @property
    def estimate_seconds(self) -> float | None:
        return self.seconds and _seconds(self.seconds.likely)

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "count": None,
            "estimate": self.estimate,
            "estimate_range": self.solutions
            and [
                _rounded(self.solutions.low, math.floor),
                self.solutions.high and _rounded(self.solutions.high, math.ceil),
            ],
            "estimate_seconds": self.estimate_seconds,
            "estimate_seconds_range": self.seconds
            and [_seconds(self.seconds.low), self.seconds.high and _seconds(self.seconds.high)],
            "basis": self.basis,
            "method": self.method,
        }

    def lines(self) -> list[str]:
        if self.solutions is None:
            return [f"no estimate: {self.basis or self.status}", *([self._time_line] if self.seconds else [])]
        low, high = self.to_json()["estimate_range"]
        upper = "an unknown number" if high is None else _number(high)
        about = _number(self.estimate or 0)
        return [
            f"about {about} solution{'s' * (about != '1')} (probably {_number(low)} to {upper})",
            self._time_line,
            f"This is an estimate, and no count. It rests on {self.basis}.",
        ]

    @property
    def _time_line(self) -> str:
        if not self.seconds:
            return f"how long a count by {self.method} would take is unknown"
        upper = "far longer" if self.seconds.high is None else duration(self.seconds.high)
        likely, least = duration(self.seconds.likely), duration(self.seconds.low)
        return f"a count by {self.method} would take about {likely} on one core ({least} to {upper})"

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        heading, *notes = self.lines()
        return html_report(heading, notes=notes)


def duration(seconds: float) -> str:
    amount = _seconds(seconds)
    for unit, size in _UNITS:
        if amount < 2 * size:
            return f"{_number(_rounded(amount)) if amount >= 10 else f'{amount:.2g}'} {unit}"
        amount /= size
    raise AssertionError


def _rounded(value: float, direction: Any = round) -> int:
    """To two figures, so that it does not look like a count."""
    unit = 10 ** max(0, int(math.log10(max(int(value), 1))) - 1)
    return int(direction(Fraction(value) / unit) * unit)


def _seconds(value: float) -> float:
    return float(f"{float(min(value, 1e300)):.2g}")


def _number(value: int) -> str:
    power = int(math.log10(max(value, 1)))
    return f"{value:,}" if power < 12 else f"{value / 10**power:.1f}e{power}"


class Trial(Monitor):
    def __init__(self) -> None:
        super().__init__()
        self.allowed = 0.0
        """When it is to stop, counted from the start of the estimate."""
        self.level_seconds: list[float] = []
        """What each level took, if the method counts level by level."""

    def after_level(self, level: "Level", seconds: float) -> "Level":
        self.level_seconds.append(seconds)
        return level

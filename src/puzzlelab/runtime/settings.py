"""How to go about a job, as opposed to what is asked."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from puzzlelab.core.model import SolverOptions
from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.system import safe_memory, usable_cores


@dataclass(frozen=True)
class Limits:
    seconds: float | None = None
    memory: int = field(default_factory=safe_memory)

    @classmethod
    def of(cls, time_limit: float | None, memory: str | float | None) -> "Limits":
        if time_limit is not None and (math.isnan(time_limit) or time_limit <= 0):
            raise PuzzleError(f"the time limit must be more than 0 seconds, not {time_limit}")
        return cls(time_limit, safe_memory() if memory is None else parse_size(memory))

    def less(self, seconds: float) -> "Limits":
        """What is left once so much time has been spent."""
        return replace(self, seconds=max(self.seconds - seconds, 1e-3)) if self.seconds else self


@dataclass(frozen=True, kw_only=True)
class Settings:
    engine: str = "auto"
    model: str | Path | None = None
    strategy: str | Path | None = None
    solver_options: SolverOptions = field(default_factory=SolverOptions)
    limits: Limits = field(default_factory=Limits)
    jobs: int | None = None
    """None means every core, once the job has proved big enough to gain."""
    seed: int | None = None
    checkpoint: Path | None = None
    cluster: str | None = None
    on_progress: Callable[[Monitor], None] | None = None
    uses_workers: bool = True
    """False in a process that is a worker already, and has only this run to lose."""
    watcher: Callable[[Any], None] | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise PuzzleError(f"jobs must be 1 or more, not {self.jobs}")

    def less(self, seconds: float) -> "Settings":
        return replace(self, limits=self.limits.less(seconds))

    def within(self, seconds: float | None) -> "Settings":
        """The same, with another time limit."""
        return replace(self, limits=replace(self.limits, seconds=seconds))

    @property
    def cores(self) -> int:
        return self.jobs or usable_cores()

    @property
    def is_auto(self) -> bool:
        """Whether the user has left the method wholly to us."""
        return self.engine == "auto" and not self.names_formulation and self.solver_options == SolverOptions()

    @property
    def names_formulation(self) -> bool:
        return bool(self.model or self.strategy)

    @property
    def asks_for_parts(self) -> bool:
        return bool(self.checkpoint or self.cluster or (self.jobs or 1) > 1)


def parse_size(size: str | float) -> int:
    """Bytes from a size such as `500M` or `1.5GB`, in powers of 1024."""
    match = re.fullmatch(
        r"(\d{1,20}(?:\.\d+)?) *([kmgt]?)(?:i?b)?",
        (size if isinstance(size, str) else f"{size:f}").strip().lower(),
    )
    if not match or float(match[1]) == 0:
        raise PuzzleError(f"memory: {excerpt(size)} is not a size such as 500M or 2G")
    return int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " "))

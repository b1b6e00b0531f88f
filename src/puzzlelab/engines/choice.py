"""A method as a value, which can travel to a worker and be opened there."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from puzzlelab.core.code import Code
from puzzlelab.core.family import Strategy
from puzzlelab.core.method import Method
from puzzlelab.core.model import Model, SolverOptions, unhandled
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import Unsupported

Opener = Callable[[Monitor], Method[Any, Any]]
"""Sets a method up. Getting the opener does the importing, so the two can be timed apart."""

_ENGINES = {
    "cpsat": "cpsat:CpSat",
    "sat": "sat:Sat",
    "sweep": "sweep:Sweep",
    "cover": "cover:CoverEngine",
    "propagate": "propagate:Propagate",
}


@dataclass(frozen=True)
class SearchChoice:
    strategy: Strategy
    engine = "backtrack"
    counts_nodes = True

    @property
    def names(self) -> dict[str, Any]:
        return {"engine": self.engine, "strategy": self.strategy.name}

    @property
    def label(self) -> str:
        return f"{self.engine} {self.strategy.name}"

    @property
    def identity(self) -> dict[str, str]:
        """What a checkpoint must share with the run that resumes it."""
        return _identity(self, self.strategy.name, self.strategy.code)

    @property
    def compiled(self) -> bool:
        return self.strategy.load().compiled

    @property
    def stops_when_told(self) -> bool:
        """Whether it can be left to run in the caller's own process."""
        return self.strategy.code.is_trusted and self.strategy.load().polls

    def opener(self, puzzle: Puzzle[Any]) -> Opener:
        search, code = self.strategy.load(), self.strategy.code
        if cause := unhandled(puzzle, code, search.handles) or search.refusal(puzzle):
            raise Unsupported(f"the strategy {self.strategy.name} cannot take this puzzle: {cause}")

        def open_search(monitor: Monitor) -> Method[Any, Any]:
            monitor.is_polled = search.polls
            method = search(puzzle, monitor)
            method.is_trusted = code.is_trusted
            return method

        return open_search


@dataclass(frozen=True)
class ModelChoice:
    engine: str
    """`cpsat`, `sweep`, `cover`, `propagate`, `sat` or `sat:NAME`."""
    model: Model
    solver_options: SolverOptions = field(default_factory=SolverOptions)
    compiled = False
    stops_when_told = False
    """A model's function never polls, and a native solver may abort."""

    @property
    def names(self) -> dict[str, Any]:
        return {"engine": self.engine, "model": self.model.name}

    @property
    def label(self) -> str:
        return " ".join(dict.fromkeys([self.engine, self.model.name]))

    @property
    def counts_nodes(self) -> bool:
        return self.engine in ("sweep", "cover", "propagate")

    @property
    def identity(self) -> dict[str, str]:
        return _identity(self, self.model.name, self.model.code)

    def opener(self, puzzle: Puzzle[Any]) -> Opener:
        method = resolve_name(f"puzzlelab.engines.{_ENGINES[self.engine.partition(':')[0]]}")
        if self.engine == "propagate" and not self.model.is_cnf:
            import_module("ortools.sat.python.cp_model")
        return partial(
            method, puzzle, model=self.model, solver_options=self.solver_options, engine=self.engine
        )


Choice = SearchChoice | ModelChoice


def _identity(choice: Choice, name: str, code: Code) -> dict[str, str]:
    """A user's method is known by its text, and by its name too where a family's file has several."""
    if (source := code.fingerprint) is None:
        return choice.names
    return {"engine": choice.engine, "source": source if name == code.path else f"{source} {name}"}

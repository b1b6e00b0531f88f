"""DRAT proofs that a formula has no solution, from the SAT solvers whose proofs outside checkers accept."""

from collections.abc import Sequence
from pathlib import Path

from pysat.solvers import Solver

from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.sat.backends import backend_name
from puzzlelab.errors import PuzzleError, Unsupported

PROVERS = ("cadical153", "cadical195", "cadical300", "glucose3", "glucose4", "glucose42")

_EMPTY_CLAUSE = "0"
_CONFLICTS_A_SLICE = 10_000


def prover_name(engine: str) -> str:
    """The back end that `sat` or `sat:NAME` means, if it writes proofs."""
    if (name := backend_name(engine)) not in PROVERS:
        raise Unsupported(
            f"{name} gives no proof that checkers accept; choose from sat:{', sat:'.join(PROVERS)}"
        )
    return name


def refute(clauses: Sequence[list[int]], prover: str, path: Path, monitor: Monitor) -> None:
    """Write a proof, as text, that the clauses cannot all hold."""
    steps = _proof_steps(clauses, prover, monitor) if all(clauses) else []
    if steps is None:
        raise PuzzleError(
            "a formula that had no solution has one now: the model must build the same clauses each time"
        )
    with path.open("w", encoding="ascii") as stream:
        for step in steps:
            if step.strip() == _EMPTY_CLAUSE:
                break
            stream.write(step + "\n")
        # A solver that meets a conflict while it reads the clauses may not log this last step.
        stream.write(_EMPTY_CLAUSE + "\n")


def _proof_steps(clauses: Sequence[list[int]], prover: str, monitor: Monitor) -> list[str] | None:
    with Solver(name=prover, with_proof=True) as solver:
        for clause in clauses:
            solver.add_clause(clause)
        satisfiable = None
        while satisfiable is None:
            monitor.check()
            solver.conf_budget(_CONFLICTS_A_SLICE)
            satisfiable = solver.solve_limited()
        return None if satisfiable else solver.get_proof() or []

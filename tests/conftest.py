import pytest
from hypothesis import HealthCheck, settings

# Seeded and quick. There is no deadline, since a first example may have to compile a kernel.
settings.register_profile(
    "puzzlelab", derandomize=True, max_examples=25, deadline=None, database=None,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
settings.load_profile("puzzlelab")


@pytest.fixture(autouse=True)
def no_hang_on_a_busy_machine(request, monkeypatch):
    """A test of `verify` that wants a hang sets a limit of its own, on a solver that never ends."""
    if "verify" in request.module.__name__:
        monkeypatch.setattr("puzzlelab.jobs.verify.job.SOLVER_SECONDS", 600.0)
        monkeypatch.setattr("puzzlelab.jobs.verify.trial._LEAST_PATIENCE", 600.0)
        monkeypatch.setattr("puzzlelab.jobs.verify.probing._PROBING_SECONDS", 600.0)
        monkeypatch.setattr("puzzlelab.jobs.verify.probing._REFERENCE_SECONDS", 600.0)
        monkeypatch.setattr("puzzlelab.jobs.verify.shrinking.SHRINK_SECONDS", 600.0)
        monkeypatch.setattr("puzzlelab.jobs.verify.shrinking._REFERENCE_SECONDS", 600.0)
        monkeypatch.setattr("puzzlelab.jobs.verify.causes._SECONDS", 600.0)
        monkeypatch.setattr("puzzlelab.jobs.verify.hard._SECONDS_FOR_A_GUESS", 600.0)

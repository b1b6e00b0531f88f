import pytest
from hypothesis import HealthCheck, settings

from puzzlelab.runtime import worker

# Seeded and quick. There is no deadline, since a first example may have to compile a kernel.
settings.register_profile(
    "puzzlelab", derandomize=True, max_examples=25, deadline=None, database=None,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
settings.load_profile("puzzlelab")


@pytest.fixture(autouse=True)
def no_hang_on_a_busy_machine(request):
    """A test of `verify` that wants a hang sets a limit of its own, on a solver that never ends."""
    if "verify" in request.module.__name__:
        monkeypatch = request.getfixturevalue("monkeypatch")
        monkeypatch.setattr("puzzlelab.verbs.verify.job.SOLVER_SECONDS", 600.0)
        monkeypatch.setattr("puzzlelab.verbs.verify.trial._LEAST_PATIENCE", 600.0)
        monkeypatch.setattr("puzzlelab.verbs.verify.diagnosis._PROBING_SECONDS", 600.0)
        monkeypatch.setattr("puzzlelab.verbs.verify.diagnosis._REFERENCE_SECONDS", 600.0)
        monkeypatch.setattr("puzzlelab.verbs.verify.trial.SHRINK_SECONDS", 600.0)
        monkeypatch.setattr("puzzlelab.verbs.verify.trial._REFERENCE_SECONDS", 600.0)
        monkeypatch.setattr("puzzlelab.verbs.verify.causes._SECONDS", 600.0)
        monkeypatch.setattr("puzzlelab.verbs.verify.hard._SECONDS_FOR_A_GUESS", 600.0)


@pytest.fixture
def monkeypatch(monkeypatch):
    """A worker that is kept from an earlier test has not seen a patch, and a later test must not."""
    worker.retire_idle_workers()
    yield monkeypatch
    worker.retire_idle_workers()

"""The pool that runs tasks on dask.distributed. Dask schedules and retries; this adds checks and clean-up."""

import asyncio
import logging
import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

from puzzlelab.errors import Crash, PuzzleError, excerpt
from puzzlelab.runtime.pools import Pool, stop_job
from puzzlelab.runtime.sending import pickled
from puzzlelab.runtime.worker import Worker

try:
    import dask
    import distributed
except ImportError:
    raise PuzzleError("--cluster needs Dask: install puzzlelab with its `cluster` extra") from None

T = TypeVar("T")

_LOOPBACK = "127.0.0.1"
_ANY_LOOPBACK_PORT = f"{_LOOPBACK}:0"
_REPLY_SECONDS = 8
_WAIT_FOR_WORKERS_SECONDS = 10
_LOCAL_START_SECONDS = 60
_CHECK_EVERY_SECONDS = 1


class ClusterPool(Pool):
    def __init__(self, address: str, cores: int) -> None:
        super().__init__(cores)
        self._address = address
        self._resources = ExitStack()
        self._describe, self._run_task = _functions_sent_by_value()
        self._version = self._describe()
        self._vetted: set[str] = set()
        self._next_check = 0.0
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = self._connect(self._start_local(cores) if address == "local" else address)
            self._executor = self._client.get_executor(pure=False)
            self._give_up_at = time.monotonic() + (
                _LOCAL_START_SECONDS if address == "local" else _WAIT_FOR_WORKERS_SECONDS
            )
            while not self._vetted:
                self.check_health()
                time.sleep(0.05)
        except BaseException:
            self._resources.close()
            raise

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        # As bytes, so that only workers need puzzlelab, and only one of the right version unpacks them.
        payload = pickled((task, (self.job, *arguments)))
        outcome: Future[T] = Future()

        def relay(done: Future[T]) -> None:
            if done.cancelled():
                outcome.set_exception(PuzzleError(f"lost the scheduler at {self._address}"))
            elif isinstance(error := done.exception(), distributed.KilledWorker):
                outcome.set_exception(Crash("one part has ended several workers of the cluster in turn"))
            elif error:
                outcome.set_exception(error if isinstance(error, PuzzleError) else Crash(str(error)))
            else:
                outcome.set_result(done.result())

        self._executor.submit(self._run_task, self._version, payload).add_done_callback(relay)
        return outcome

    def check_health(self) -> None:
        now = time.monotonic()
        if now < self._next_check and self._vetted:
            return
        self._next_check = now + _CHECK_EVERY_SECONDS
        try:
            threads = self._client.sync(self._client.scheduler.ncores, callback_timeout=_REPLY_SECONDS)
            newcomers = [worker for worker in threads if worker not in self._vetted]
            versions = (
                self._client.run(self._describe, workers=newcomers, on_error="ignore") if newcomers else {}
            )
        except Exception:
            raise PuzzleError(f"lost the scheduler at {self._address}") from None
        for worker, version in versions.items():
            if version != self._version:
                raise PuzzleError(
                    f"the worker {worker} has puzzlelab version {version}, and this is {self._version}"
                )
            self._vetted.add(worker)
        if threads:
            self.size = max(self.size, sum(threads.values()))
            self._give_up_at = now + _WAIT_FOR_WORKERS_SECONDS
        elif now > self._give_up_at:
            raise PuzzleError(
                f"the scheduler at {self._address} has no workers; start some with `dask worker`"
            )

    def stop(self) -> None:
        # Dask's own cancel leaves running tasks running.
        if self._client.status == "running":
            _quietly(self._client.run, stop_job, self.job, on_error="ignore", callback_timeout=0.3)

    def close(self) -> None:
        self.stop()
        self._resources.close()

    def _start_local(self, cores: int) -> str:
        # The scheduler opens a web port even with no dashboard, so that is bound to loopback too.
        cluster = distributed.LocalCluster(
            n_workers=0, host=_LOOPBACK, scheduler_port=0, dashboard_address=_ANY_LOOPBACK_PORT,
            scheduler_kwargs={"dashboard": False}, silence_logs=logging.CRITICAL,
        )  # fmt: skip
        self._resources.callback(_quietly, cluster.close, timeout=1)
        for _ in range(cores):
            # Our own child processes host the workers, because those end with us even after kill -9.
            child = Worker(may_fork=False)
            self._resources.callback(child.kill)
            arguments = (child.call, _serve_as_worker, cluster.scheduler_address)
            threading.Thread(target=_quietly, args=arguments, daemon=True).start()
        return str(cluster.scheduler_address)

    def _connect(self, address: str) -> Any:
        if ":" not in address:
            raise PuzzleError(
                f"--cluster takes `local` or an address such as tcp://HOST:8786, not {excerpt(address)}"
            )
        try:
            client = distributed.Client(address, timeout=_REPLY_SECONDS, set_as_default=False)
        except Exception:
            raise PuzzleError(f"cannot reach a Dask scheduler at {address}") from None
        self._resources.callback(_quietly, client.close, timeout=1)
        return client


def _quietly(action: Callable[..., Any], *arguments: Any, **options: Any) -> None:
    with suppress(Exception):
        action(*arguments, **options)


def _serve_as_worker(scheduler: str) -> None:
    async def serve() -> None:
        async with distributed.Worker(
            scheduler, nthreads=1, host=_LOOPBACK, dashboard_address=_ANY_LOOPBACK_PORT, memory_limit=0
        ) as worker:
            await worker.finished()

    logging.disable(logging.CRITICAL)
    dask.config.set({"distributed.worker.profile.enabled": False})
    asyncio.run(serve())


def _functions_sent_by_value() -> tuple[Callable[[], str], Callable[[str, bytes], Any]]:
    """Nested functions travel as code, so they also run where puzzlelab is missing or different."""

    def describe() -> str:
        try:
            from puzzlelab.runtime.pools import build_name
        except ImportError:
            return "unknown (another release, or none)"
        return build_name()

    def run_task(version: str, payload: bytes) -> Any:
        if describe() != version:
            raise RuntimeError(f"a worker has puzzlelab version {describe()}, and this is {version}")
        task, arguments = pickle.loads(payload)
        return task(*arguments)

    return describe, run_task

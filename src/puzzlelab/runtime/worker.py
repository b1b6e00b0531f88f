"""A child process that calls functions for its parent, can be killed at any time, and never outlives it.

On Linux it is a fork, which takes milliseconds and sees the caller's own objects. Elsewhere, and whenever
another thread of ours is at work and might hold a lock, it is a new Python. multiprocessing is no fit, since
its spawn runs the caller's main module again.
"""

import gc
import io
import os
import pickle
import queue
import re
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

from puzzlelab import processes, system
from puzzlelab.errors import Crash
from puzzlelab.kernels import compiling

T = TypeVar("T")
Request = tuple[Callable[..., Any], tuple[Any, ...]]

BEAT_SECONDS = 0.05
_IDLE_SECONDS = 30.0
_MOST_IDLE_BYTES = 400 << 20
_WORTH_INHERITING = re.compile(
    r"puzzlelab\.(engines|families|runtime).*|ortools\.sat\.python\.cp_model|numba"
)

_working_threads: set[int] = set()
_wanted_imports: set[str] = set()
"""What earlier workers had to import. The parent imports it before its next fork."""
_idle: list["Worker"] = []
_lock = threading.RLock()


class Overran(Exception):
    """The process was killed, because it did not answer in time."""


@contextmanager
def at_work() -> Iterator[None]:
    """Marks a thread that may hold locks, such as Numba's, which a fork would never release."""
    _working_threads.add(threading.get_ident())
    try:
        yield
    finally:
        _working_threads.discard(threading.get_ident())


def is_any_thread_at_work() -> bool:
    return bool(_working_threads - {threading.get_ident()})


def can_fork() -> bool:
    return processes.CAN_FORK and not is_any_thread_at_work()


class Worker:
    """The parent's side. The process starts with the first call."""

    def __init__(self, *, may_fork: bool = True, keeps_streams: bool = False) -> None:
        """With `keeps_streams` it has our standard input and output. Otherwise what it prints is relayed."""
        self._may_fork, self._keeps_streams = may_fork, keeps_streams
        self._process: processes.Child | None = None
        self._messages: queue.Queue[bytes | None] = queue.Queue(maxsize=1024)
        self._is_killed = False
        self._reply: tuple[bool, Any] | None = None
        self.heard_at = time.monotonic()
        self.on_event: Callable[..., None] = lambda *_: None
        """Gets the arguments of each `notify` in the worker."""

    def call(
        self,
        function: Callable[..., T],
        *arguments: Any,
        seconds: float | None = None,
        on_wait: Callable[[], None] = lambda: None,
    ) -> T:
        """Return or raise what the function does. After `seconds`, the process is killed."""
        self.start(function, *arguments)
        start = time.monotonic()
        while not self.wait(BEAT_SECONDS):
            if seconds is not None and time.monotonic() > start + seconds:
                self.kill()
                raise Overran
            on_wait()
        return cast(T, self.result())

    def start(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._reply, self.heard_at = None, time.monotonic()
        if self._process or not self._launch((function, arguments)):
            self._send((function, arguments), is_urgent=False)

    def wait(self, seconds: float) -> bool:
        """Whether the call has ended, waiting so long for that. Meanwhile its events are delivered."""
        until = time.monotonic() + seconds
        while self._reply is None:
            try:
                message = self._messages.get(timeout=max(0.0, until - time.monotonic()))
            except queue.Empty:
                message = None if self._is_killed else b""
            if message is None:
                self._reply = False, self._crash()
            elif message:
                self._deliver(*pickle.loads(message))
            if time.monotonic() >= until:
                break
        return self._reply is not None

    def result(self) -> Any:
        assert self._reply
        succeeded, value = self._reply
        if not succeeded:
            raise value
        return value

    def interject(self, function: Callable[..., object], *arguments: Any) -> None:
        """Have a quick function run at once, beside the call in progress. Nothing comes back."""
        if self._process:  # from a thread, as the pipe may be full of a request that is not read yet
            threading.Thread(target=self._send, args=((function, arguments), True), daemon=True).start()

    def pause(self, is_paused: bool) -> None:
        if self._process:
            self._process.pause(is_paused)
            self.heard_at = time.monotonic()

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    @property
    def memory(self) -> int:
        return self._process.memory if self._process else 0

    @property
    def is_alive(self) -> bool:
        return not self._is_killed

    @property
    def has_ended(self) -> bool:
        return self._process is not None and self._process.wait(0) is not None

    def set_idle(self, is_idle: bool) -> None:
        """An idle worker's memory is no part of any job's."""
        assert self._process
        self._process.counts_memory(not is_idle)
        if is_idle:
            self.on_event = lambda *_: None

    def kill(self) -> None:
        """End the process and its descendants. Any thread may call this, at any time."""
        with _lock:
            self._is_killed = True
        if self._process:
            self._process.kill()

    def _launch(self, request: Request) -> bool:
        """Start the process. True means that it has inherited the request."""
        forks = self._may_fork and can_fork()
        for name in sorted(_wanted_imports - sys.modules.keys()) if forks else ():
            import_module(name)
        with _lock:
            if self._is_killed:
                raise Crash("the worker process was ended")
            if forks:
                if "puzzlelab.core" in sys.modules:  # not yet so at the start of a command
                    from puzzlelab.runtime.sending import share_classes

                    share_classes()
                self._process = processes.fork(
                    lambda asked, told: _serve(asked, told, self._keeps_streams, request), self._keeps_streams
                )
            else:
                path = os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path)
                code = f"from {__name__} import _serve_new; _serve_new({self._keeps_streams})"
                self._process = processes.spawn(code, {"PYTHONPATH": path}, self._keeps_streams)
        threading.Thread(target=self._listen, args=(self._process.replies,), daemon=True).start()
        return forks

    def _send(self, request: Request, is_urgent: bool) -> None:
        assert self._process
        is_plain = self._keeps_streams or is_urgent  # a command's words, or a stop
        content = pickle.dumps(request) if is_plain else _pickled(request, self._process.forked_at)
        message = _framed(pickle.dumps((content, is_urgent)))
        with suppress(OSError, ValueError):  # the listener reports its end
            self._process.requests.write(message)  # a buffered pipe takes one thread's write whole
            self._process.requests.flush()

    def _listen(self, replies: BinaryIO) -> None:
        with replies:
            for message in _frames(replies):
                self.heard_at = time.monotonic()
                self._put(message)
        self._put(None)

    def _put(self, message: bytes | None) -> None:
        while not self._is_killed:
            with suppress(queue.Full):
                return self._messages.put(message, timeout=BEAT_SECONDS)
            self.heard_at = time.monotonic()  # it is not silent: we are slow to listen
        return None

    def _deliver(self, kind: str, *content: Any) -> None:
        if kind == "reply":
            succeeded, value, imports = content
            _wanted_imports.update(imports)
            self._reply = succeeded, value
        elif kind == "print":
            with suppress(OSError, ValueError):
                sys.stderr.write(*content)
        elif kind == "warning":
            warnings.warn(content[0], stacklevel=1)
        elif kind == "compiling":
            compiling.announce()
        else:
            self.on_event(kind, *content)

    def _crash(self) -> Crash:
        assert self._process
        self._process.wait(1.0)
        self.kill()
        status = self._process.wait(0) or 0
        return Crash(f"the worker process ended with {processes.fatal_cause(status) or f'status {status}'}")


def borrow() -> Worker:
    """A worker that has run earlier jobs, and so has its imports and kernels; or else a new one."""
    with _lock:
        while _idle:
            worker = _idle.pop()
            if time.monotonic() < worker.heard_at + _IDLE_SECONDS / 2 and not worker.has_ended:
                worker.set_idle(False)
                return worker
            worker.kill()
    return Worker()


def give_back(worker: Worker) -> None:
    """Keep a worker whose call has ended cleanly."""
    with _lock:
        if worker.is_alive and len(_idle) <= system.usable_cores() and worker.memory < _MOST_IDLE_BYTES:
            worker.set_idle(True)
            _idle.append(worker)
        else:
            worker.kill()


def retire_idle_workers() -> None:
    with _lock:
        while _idle:
            _idle.pop().kill()


def _forget_workers() -> None:
    """A fork, ours or the user's, must not use its parent's workers."""
    global _lock
    _lock = threading.RLock()
    _idle.clear()
    _working_threads.clear()


if processes.CAN_FORK:
    os.register_at_fork(after_in_child=_forget_workers)


def _pickled(value: Any, forked_at: float | None) -> bytes:
    from puzzlelab.runtime.sending import pickled  # a command that sends nothing is spared the import

    return pickled(value, forked_at)


def _framed(message: bytes) -> bytes:
    return len(message).to_bytes(8) + message


def _frames(stream: BinaryIO) -> Iterator[bytes]:
    with suppress(OSError, ValueError):
        while len(head := stream.read(8)) == 8:
            if len(message := stream.read(size := int.from_bytes(head))) < size:
                return
            yield message


# The worker's side

_replies: BinaryIO | None = None
_forked_at: float | None = None
leaves_when_idle = False
heartbeat: Callable[[], None] = lambda: notify("beat")  # noqa: E731 - a job replaces it with its own report
"""Called twenty times a second during a call. Silence tells the parent that C code holds the GIL."""


def notify(kind: str, *content: Any) -> None:
    """Send data to the parent's `on_event`. Outside a worker it does nothing."""
    if _replies:
        try:
            message = pickle.dumps((kind, *content))
        except (pickle.PicklingError, AttributeError):  # such as a notebook's named tuple
            message = _pickled((kind, *content), _forked_at)
        _write(message)


def _write(message: bytes) -> None:
    assert _replies
    try:
        _replies.write(_framed(message))
        _replies.flush()
    except OSError:
        os._exit(0)


class _Relayed(io.TextIOBase):
    """What the work prints goes to the parent's `sys.stderr`, which may be a notebook's."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        notify("print", text)
        return len(text)

    def fileno(self) -> int:
        return 2


def _serve_new(keeps_streams: bool) -> None:
    _serve(*processes.pipes_to_parent(), keeps_streams, None)


def _serve(incoming: BinaryIO, replies: BinaryIO, keeps_streams: bool, first: Request | None) -> None:
    global _replies, _forked_at
    _replies, _forked_at = replies, time.monotonic() if first else None
    gc.set_threshold(max(100_000, gc.get_threshold()[0]))  # a model is many small lists, and no garbage
    if not keeps_streams:
        sys.stdout = sys.stderr = _Relayed()
        warnings.simplefilter("always", UserWarning)  # the parent's filters decide
        warnings.showwarning = lambda message, *_, **__: notify("warning", str(message))
        compiling.listeners[:] = [lambda: notify("compiling")]
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    is_busy = threading.Event()

    def listen() -> None:
        for message in _frames(incoming):
            request, is_urgent = pickle.loads(message)
            _answer(request) if is_urgent else requests.put(request)
        os._exit(0)  # the pipe closes with the parent, even after kill -9

    def beat() -> None:
        while is_busy.wait():
            time.sleep(BEAT_SECONDS)
            if is_busy.is_set():
                heartbeat()

    for work in (listen, beat):
        threading.Thread(target=work, daemon=True).start()
    request: Request | bytes | None = first
    while True:
        try:
            request = request or requests.get(timeout=_IDLE_SECONDS if leaves_when_idle else None)
        except queue.Empty:
            os._exit(0)
        is_busy.set()
        reply, request = _answer(request), None
        is_busy.clear()
        _write(reply)


def _answer(request: Request | bytes) -> bytes:
    modules = len(sys.modules)
    try:
        function, arguments = pickle.loads(request) if isinstance(request, bytes) else request
        value = function(*arguments)
        loaded = list(sys.modules) if len(sys.modules) > modules else []
        imports = {*_wanted_imports, *filter(_WORTH_INHERITING.fullmatch, loaded)}
        reply = ("reply", True, value, imports)
        return pickle.dumps(reply) if isinstance(value, int | None) else _pickled(reply, _forked_at)
    except BaseException as error:
        from puzzlelab.core.code import located

        if not (placed := located(error)) and not isinstance(error, ValueError | KeyboardInterrupt):
            error.add_note("In the worker process:\n" + "".join(traceback.format_tb(error.__traceback__)))
        try:
            pickle.loads(failure := _pickled(("reply", False, placed or error, []), _forked_at))
        except Exception:
            failure = pickle.dumps(("reply", False, RuntimeError(repr(error)), []))
        return failure

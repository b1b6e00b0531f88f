"""Starting, watching and killing child processes, on Linux, macOS and Windows."""

import _imp
import ctypes
import faulthandler
import gc
import os
import re
import shlex
import signal
import stat
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, BinaryIO, NoReturn

from puzzlelab.system import counted_children, resident_memory

if sys.platform == "win32":
    import msvcrt
    from ctypes import wintypes

    _kernel32 = ctypes.WinDLL("kernel32")
    _kernel32.CreateJobObjectW.restype = _kernel32.OpenProcess.restype = wintypes.HANDLE
else:
    import selectors

_POLL_SECONDS = 0.02
CAN_FORK = sys.platform == "linux"
"""macOS can too, but its system libraries do not survive it."""
_own_pipes: set[BinaryIO] = set()
"""As objects, since the number of one that has closed may be a new pipe's by now."""
_READ_BYTES = 1 << 16


# Command lines


def split_command(command: str) -> list[str]:
    """The words of a command, by this system's rules for quotes. It raises ValueError for an open quote."""
    if sys.platform == "win32":
        split, count = ctypes.WinDLL("shell32").CommandLineToArgvW, ctypes.c_int()
        split.restype = ctypes.POINTER(wintypes.LPWSTR)
        words = split(f"program {command}", ctypes.byref(count))  # the first word has rules of its own
        try:
            return list(words[1 : count.value])
        finally:
            _kernel32.LocalFree(words)
    return shlex.split(command)


def join_command(words: Sequence[str]) -> str:
    """A command to paste into this system's shell."""
    return " ".join(map(_quoted_for_windows if sys.platform == "win32" else shlex.quote, words))


def _quoted_for_windows(word: str) -> str:
    if re.fullmatch(r"[\w.:=+/\\-]+", word):
        return word
    # Backslashes are plain, except before a quote.
    return '"' + re.sub(r'(\\+)("|\Z)', r"\1\1\2", word).replace('"', '\\"') + '"'


# Any program


def fatal_cause(status: int) -> str | None:
    """What killed a process that ended with this status; None if it exited of its own accord."""
    if status < 0:
        return f"signal {-status} ({signal.strsignal(-status) or 'unknown'})"
    return f"the Windows exception {status:#x}" if status >= 0xC0000000 else None


class ProcessTree(subprocess.Popen[bytes]):
    """A child that Ctrl-C does not reach, and whose `kill` also ends all the processes that it started."""

    def __init__(self, words: Sequence[str], **options: Any) -> None:
        self._is_killed = False
        self._kill_lock = threading.Lock()
        try:
            self._start(words, options)
        except BaseException:
            if getattr(self, "pid", None):  # Ctrl-C came just after the start, where no caller can clean up
                self.kill()
            raise

    def _start(self, words: Sequence[str], options: dict[str, Any]) -> None:
        if sys.platform == "win32":
            import psutil

            # It starts suspended, so that it has no children before it is in the job, which they inherit.
            suspended, set_quota_and_terminate = 0x4, 0x101
            self._job = wintypes.HANDLE(_kernel32.CreateJobObjectW(None, None))
            super().__init__(words, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP | suspended, **options)
            process = wintypes.HANDLE(_kernel32.OpenProcess(set_quota_and_terminate, False, self.pid))
            _kernel32.AssignProcessToJobObject(self._job, process)
            _kernel32.CloseHandle(process)
            psutil.Process(self.pid).resume()
        else:
            super().__init__(words, start_new_session=True, **options)

    def kill(self) -> None:
        """Any thread may call this, and also after a good ending, for the children that were left behind."""
        with self._kill_lock:
            if self._is_killed:  # by now its number may be another's
                return
            self._is_killed = True
            if sys.platform == "win32":
                _kernel32.TerminateJobObject(self._job, 1)
                _kernel32.CloseHandle(self._job)
            else:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self.pid, signal.SIGKILL)
            super().kill()  # in case it has left its own group

    def output(
        self, seconds: float, on_wait: Callable[[], None] = lambda: None
    ) -> Iterator[tuple[IO[bytes], bytes]]:
        """Yield (pipe, chunk) from `stdout` and `stderr` at once, so that neither fills up and stalls it.

        This ends when the process has, even if a child of its holds the pipes open. If that takes more than
        `seconds`, it raises `subprocess.TimeoutExpired`. Meanwhile `on_wait` is called many times a second.
        """
        start = polled = time.monotonic()
        pipes = [pipe for pipe in (self.stdout, self.stderr) if pipe]
        while True:
            has_ended = self.poll() is not None
            ready = _readable(pipes, 0 if has_ended else _POLL_SECONDS) if pipes else []
            if has_ended and not ready:
                return
            for pipe in ready:
                if chunk := os.read(pipe.fileno(), _READ_BYTES):
                    yield pipe, chunk
                else:
                    pipes.remove(pipe)
            if has_ended:
                self.kill()  # or a child that keeps writing would keep us here
            elif time.monotonic() >= start + seconds:
                raise subprocess.TimeoutExpired(self.args, seconds)
            elif time.monotonic() >= polled + _POLL_SECONDS:
                polled = time.monotonic()
                on_wait()
            if not pipes:
                with suppress(subprocess.TimeoutExpired):
                    self.wait(_POLL_SECONDS)


def _readable(pipes: list[IO[bytes]], seconds: float) -> list[IO[bytes]]:
    """The pipes that have something to read or have been closed, waiting so long for there to be one."""
    if sys.platform == "win32":  # where only sockets can be waited for

        def is_ready(pipe: IO[bytes]) -> bool:
            handle, waiting = wintypes.HANDLE(msvcrt.get_osfhandle(pipe.fileno())), wintypes.DWORD()
            is_open = _kernel32.PeekNamedPipe(handle, None, 0, None, ctypes.byref(waiting), None)
            return not is_open or waiting.value > 0

        deadline = time.monotonic() + seconds
        while not (ready := list(filter(is_ready, pipes))) and time.monotonic() < deadline:
            time.sleep(0.0005)
        return ready
    with selectors.DefaultSelector() as selector:
        for pipe in pipes:
            selector.register(pipe, selectors.EVENT_READ, pipe)
        return [key.data for key, _ in selector.select(seconds)]


# Our own workers


class Child:
    """A Python process of ours, and a pipe each way. Ctrl-C does not reach it, and it dies with us."""

    def __init__(self, process: "ProcessTree | int", requests: int, replies: int, lifeline: int) -> None:
        self._tree = None if isinstance(process, int) else process
        self.pid = process if isinstance(process, int) else process.pid
        self.requests, self.replies = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        self.forked_at = None if self._tree else time.monotonic()
        self._lifeline = os.fdopen(lifeline, "wb")
        self._inherited = 0 if self._tree else resident_memory(os.getpid())
        self._status: int | None = None
        self._is_killed = False
        self._lock = threading.RLock()
        self._pipes = self.requests, self.replies, self._lifeline
        _own_pipes.update(self._pipes)
        self.counts_memory(True)

    @property
    def memory(self) -> int:
        """The bytes that it holds, apart from those that a fork shares with us."""
        return max(0, resident_memory(self.pid) - self._inherited)

    def counts_memory(self, counts: bool) -> None:
        if counts:
            counted_children[self.pid] = self._inherited
        else:
            counted_children.pop(self.pid, None)

    def pause(self, is_paused: bool) -> None:
        if sys.platform == "win32":
            import psutil

            with suppress(psutil.Error):  # a virtual environment's python.exe only starts the real one
                for process in [root := psutil.Process(self.pid), *root.children()]:
                    process.suspend() if is_paused else process.resume()
        elif not self._is_killed:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGSTOP if is_paused else signal.SIGCONT)

    def wait(self, seconds: float) -> int | None:
        """Its exit status, if it ends within this time."""
        until = time.monotonic() + seconds
        while True:
            with self._lock:
                if self._tree:
                    self._status = self._tree.poll()
                elif self._status is None and sys.platform != "win32":
                    try:
                        pid, status = os.waitpid(self.pid, os.WNOHANG)
                        self._status = os.waitstatus_to_exitcode(status) if pid else None
                    except ChildProcessError:  # the caller's program reaps every child
                        self._status = 0
            if self._status is not None or time.monotonic() >= until:
                return self._status
            time.sleep(0.0005)

    def kill(self) -> None:
        with self._lock:
            if self._is_killed:
                return
            self._is_killed = True
            if self._tree:
                self._tree.kill()
            elif sys.platform != "win32":
                for kill in (os.killpg, *[os.kill] * (self._status is None)):  # it may have no group yet
                    with suppress(ProcessLookupError, PermissionError):
                        kill(self.pid, signal.SIGKILL)
        self.counts_memory(False)
        _own_pipes.difference_update(self._pipes)
        self.wait(5.0)
        for pipe in (self.requests, self._lifeline):
            with suppress(OSError):
                pipe.close()


@contextmanager
def signals_deferred() -> Iterator[dict[int, Any]]:
    """Ctrl-C in the middle of starting a process would lose its number, and leave it running.

    During a fork it would even be dropped, since Python ignores what its hooks raise.
    This yields the handlers that it has put aside.
    """
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [number for number in signal.valid_signals() if is_main and callable(signal.getsignal(number))]
    caught: list[int] = []
    handlers: dict[int, Any] = {
        number: signal.signal(number, lambda got, _: caught.append(got)) for number in numbers
    }
    try:
        yield handlers
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for got in caught:
            signal.raise_signal(got)


def fork(serve: Callable[[BinaryIO, BinaryIO], None], keeps_streams: bool) -> Child:
    """Run `serve(requests, replies)` in a copy of this process."""
    assert sys.platform != "win32"
    requests, replies, lifeline = os.pipe(), os.pipe(), os.pipe()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()

    def become_the_child(handlers: Mapping[int, Any]) -> NoReturn:
        try:
            os.setsid()
            gc.freeze()  # a collection would write to every page, and so copy it
            signal.set_wakeup_fd(-1)
            for number, handler in {**handlers, signal.SIGINT: signal.default_int_handler}.items():
                signal.signal(number, handler)
            faulthandler.disable()
            ours = {requests[0], replies[1], lifeline[0]}
            for end in (requests[1], replies[0], lifeline[1]):
                os.close(end)
            if not keeps_streams:
                _let_go_of(end for end in _open_pipes() if end > 2 and end not in ours)
            serve(*_settle_in(requests[0], replies[1], lifeline[0], keeps_streams))
        finally:
            os._exit(1)

    with ExitStack() as if_interrupted:
        with signals_deferred() as handlers:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of idle threads
                pid = _fork_between_imports()
            if not pid:
                become_the_child(handlers)
            for end in (requests[0], replies[1], lifeline[0]):
                os.close(end)
            child = Child(pid, requests[1], replies[0], lifeline[1])
            if_interrupted.callback(child.kill)
        if_interrupted.pop_all()
    return child


def _fork_between_imports() -> int:
    """A fork during another thread's import gets half the module, and waits for its lock for ever."""
    assert sys.platform != "win32"
    locks = getattr(sys.modules["importlib._bootstrap"], "_module_locks", {})
    until = time.monotonic() + 2  # the import may be what waits for us
    while True:
        _imp.acquire_lock()  # so that no import begins meanwhile
        try:
            owners = {lock.owner for each in list(locks.values()) if (lock := each())}
            if owners <= {None, threading.get_ident()} or time.monotonic() > until:
                return os.fork()
        finally:
            _imp.release_lock()
        time.sleep(0.005)


def spawn(code: str, environment: Mapping[str, str], keeps_streams: bool) -> Child:
    """Run the code in a new Python, where `pipes_to_parent` gives the other ends of the pipes."""
    requests, replies, lifeline = os.pipe(), os.pipe(), os.pipe()
    ends = [requests[0], replies[1], lifeline[0]]
    options: dict[str, Any] = {} if keeps_streams else {"stdin": subprocess.DEVNULL}
    if sys.platform == "win32":
        numbers = [msvcrt.get_osfhandle(end) for end in ends]
        for handle in numbers:
            os.set_handle_inheritable(handle, True)
        options["startupinfo"] = subprocess.STARTUPINFO(lpAttributeList={"handle_list": numbers})
        options |= {"stdout": 1, "stderr": 2} if keeps_streams else {"stdout": subprocess.DEVNULL}
    else:
        numbers = ends
        # The shell's <(command) is an open pipe too.
        options["pass_fds"] = [*ends, *(filter(os.get_inheritable, _open_pipes()) if keeps_streams else ())]
    words = [sys.executable, "-P", "-c", code, *map(str, numbers), str(int(keeps_streams))]
    try:
        process = ProcessTree(words, env=os.environ | dict(environment), **options)
    finally:
        for end in ends:
            os.close(end)
    return Child(process, requests[1], replies[0], lifeline[1])


def pipes_to_parent() -> tuple[BinaryIO, BinaryIO]:
    *ends, keeps_streams = map(int, sys.argv[1:])
    if sys.platform == "win32":
        ends = [msvcrt.open_osfhandle(handle, 0) for handle in ends]
    for end in ends:
        os.set_inheritable(end, False)
    requests, replies, lifeline = ends
    return _settle_in(requests, replies, lifeline, bool(keeps_streams))


def _settle_in(requests: int, replies: int, lifeline: int, keeps_streams: bool) -> tuple[BinaryIO, BinaryIO]:
    if sys.platform == "linux":
        import fcntl

        # When the parent's end closes, the kernel kills this group, even while C code holds the GIL.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    if not keeps_streams:
        with suppress(OSError):
            os.dup2(2, 1)  # what C code prints must not pass for an answer
    pipes = os.fdopen(requests, "rb"), os.fdopen(replies, "wb")
    _own_pipes.update((*pipes, os.fdopen(lifeline, "rb")))
    return pipes


def _open_pipes() -> Iterator[int]:
    for end in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        with suppress(OSError):
            if stat.S_ISFIFO(os.fstat(end).st_mode):
                yield end


def _let_go_of(pipes: Iterable[int]) -> None:
    """A fork's copy of a pipe would hide its closing. The numbers stay taken, for the file objects."""
    ends, nothing = list(pipes), os.open(os.devnull, os.O_RDWR)
    for end in ends:
        os.dup2(nothing, end, inheritable=False)
    os.close(nothing)


def _after_any_fork() -> None:
    _let_go_of(pipe.fileno() for pipe in _own_pipes if not pipe.closed)
    counted_children.clear()


if CAN_FORK:
    os.register_at_fork(after_in_child=_after_any_fork)

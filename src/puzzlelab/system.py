"""All that differs between Linux, macOS and Windows. No other module asks which system it is on."""

import _thread
import ctypes
import errno
import faulthandler
import gc
import io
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
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, BinaryIO

from puzzlelab.errors import PuzzleError, excerpt

if sys.platform == "win32":
    import msvcrt
    from ctypes import wintypes

    _kernel32 = ctypes.WinDLL("kernel32")
    _kernel32.CreateJobObjectW.restype = _kernel32.OpenProcess.restype = wintypes.HANDLE
else:
    import selectors

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_STACK_BYTES = 255 << 20  # Windows refuses 256 MiB
_POLL_SECONDS = 0.02
CAN_FORK = sys.platform == "linux"
"""macOS can too, but its system libraries do not survive it."""
_children: set["Child"] = set()
"""Those whose memory counts as ours."""
_own_pipes: set[BinaryIO] = set()
"""As objects, since the number of one that has closed may be a new pipe's by now."""
_READ_BYTES = 1 << 16


# The machine


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def total_memory() -> int:
    """The machine's memory in bytes, or the container's if that is less."""
    if sys.platform == "win32":
        import psutil

        sizes = [psutil.virtual_memory().total]
    else:
        sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(path).read_bytes()))
    return min(sizes)


def resident_memory(process_id: int) -> int:
    """The bytes that this process or one of its Python children holds; 0 if it has ended."""
    if sys.platform == "linux":  # nearly every command asks, and psutil is slow to import
        try:
            return int(Path(f"/proc/{process_id}/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        except OSError:
            return 0
    import psutil

    try:
        processes = [psutil.Process(process_id)]
        if sys.platform == "win32" and process_id != os.getpid():
            processes += processes[
                0
            ].children()  # a virtual environment's python.exe only starts the real one
        return sum(process.memory_info().rss for process in processes)
    except psutil.Error:
        return 0


def release_free_memory() -> None:
    """glibc keeps freed memory for reuse, where it counts as resident."""
    with suppress(AttributeError):  # another C library
        if sys.platform == "linux":
            ctypes.CDLL(None).malloc_trim(0)


def reset_peak_memory() -> None:
    """Only Linux can: elsewhere the peak stays that of the process so far."""
    with suppress(OSError):
        if sys.platform == "linux":
            Path("/proc/self/clear_refs").write_bytes(b"5")


def peak_memory() -> int:
    """The most bytes that this process has held."""
    if sys.platform == "win32":
        import psutil

        return int(psutil.Process().memory_info().peak_wset)
    import resource

    with suppress(OSError):  # Linux's getrusage would report the parent's peak, if that is higher
        if peak := re.search(rb"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_bytes()):
            return int(peak[1]) << 10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def cache_home() -> Path:
    """The user's folder for caches. It raises RuntimeError if there is no home folder."""
    local = os.environ.get("LOCALAPPDATA") if sys.platform == "win32" else None
    return Path(os.environ.get("XDG_CACHE_HOME") or local or Path.home() / ".cache")


_stack_size_lock = threading.Lock()


def start_deep_thread(work: Callable[[], None]) -> threading.Thread:
    """Start a daemon thread with a large stack: recursive kernels go as deep as a board has cells."""
    thread = threading.Thread(target=work, daemon=True)
    with _stack_size_lock:
        usual = threading.stack_size(_STACK_BYTES)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    return thread


# The end of this process


def on_ending_signals(handler: Callable[..., None]) -> None:
    """Handle Ctrl-C and the other requests to end, but for those that `nohup` or the shell has turned off."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), handler)


def interrupt_on_ending_signals() -> None:
    """Each raises KeyboardInterrupt, unless it closely follows another and would cut the clean-up short."""
    quiet_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal quiet_until
        if time.monotonic() >= quiet_until:
            quiet_until = time.monotonic() + 1
            raise KeyboardInterrupt

    on_ending_signals(interrupt)


def replace_status_of_c_exit(status: int) -> None:
    """LLVM, OpenBLAS and solvers call C's `exit(1)` on a fatal error. Leave with this status instead."""
    with suppress(AttributeError):
        if sys.platform != "win32":
            library = ctypes.CDLL(None)
            library["__cxa_atexit"](library._exit, ctypes.c_void_p(status), None)


# The console


def prepare_console(errors: str) -> None:
    """Give standard output and error this error handler, and on Windows colours and a line of progress."""
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        stream.reconfigure(errors=errors)
        if sys.platform == "win32":
            if "PYTHONIOENCODING" not in os.environ:
                stream.reconfigure(encoding="utf-8", errors=errors)  # not the local code page
            console, mode = wintypes.HANDLE(msvcrt.get_osfhandle(stream.fileno())), wintypes.DWORD()
            if _kernel32.GetConsoleMode(console, ctypes.byref(mode)):
                _kernel32.SetConsoleMode(console, mode.value | 4)  # ENABLE_VIRTUAL_TERMINAL_PROCESSING


def is_closed_pipe(error: BaseException | None) -> bool:
    """Whether a write failed because its reader has gone, which Windows calls an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.filename is None:
        return error.errno in (errno.EINVAL, errno.EPIPE)
    return isinstance(error, OSError) and error.errno == errno.EPIPE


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


# Child processes


def fatal_cause(status: int) -> str | None:
    """What killed a process that ended with this status; None if it exited of its own accord."""
    if status < 0:
        return f"signal {-status} ({signal.strsignal(-status) or 'unknown'})"
    return f"the Windows exception {status:#x}" if status >= 0xC0000000 else None


def kill_with_descendants(process_id: int) -> None:
    import psutil

    with suppress(psutil.Error):
        root = psutil.Process(process_id)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()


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

    def output(self, seconds: float) -> Iterator[tuple[IO[bytes], bytes]]:
        """Yield (pipe, chunk) from `stdout` and `stderr` at once, so that neither fills up and stalls it.

        This ends when the process has, even if a child of its holds the pipes open. If that takes more than
        `seconds`, it raises `subprocess.TimeoutExpired`.
        """
        deadline = time.monotonic() + seconds
        pipes = [pipe for pipe in (self.stdout, self.stderr) if pipe]
        while pipes:
            has_ended = self.poll() is not None
            ready = _readable(pipes, 0 if has_ended else _POLL_SECONDS)
            if has_ended and not ready:
                return
            for pipe in ready:
                if chunk := os.read(pipe.fileno(), _READ_BYTES):
                    yield pipe, chunk
                else:
                    pipes.remove(pipe)
            if has_ended:
                self.kill()  # or a child that keeps writing would keep us here
            elif time.monotonic() >= deadline:
                raise subprocess.TimeoutExpired(self.args, seconds)
        self.wait(min(max(0.0, deadline - time.monotonic()), threading.TIMEOUT_MAX))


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


_SAFE_SHARE = 0.7
_garbage_is_likely = threading.Event()


def memory_in_use() -> int:
    """The resident size of this process and its workers, in bytes."""
    return resident_memory(os.getpid()) + sum(child.memory for child in _children.copy())


def exceeds(limit: int) -> bool:
    """Whether more than this is in use, apart from what earlier work left behind when it was stopped."""
    if memory_in_use() <= limit:
        return False
    if _garbage_is_likely.is_set():
        _garbage_is_likely.clear()
        gc.collect()
        release_free_memory()
    else:
        gc.collect(0)  # a command collects seldom, and the youngest objects are quick to look at
    return memory_in_use() > limit


def expect_garbage() -> None:
    """Collecting it takes time, so that waits until the room is needed."""
    _garbage_is_likely.set()


@cache
def safe_memory() -> int:
    """The default for `--memory`: a share of the machine's, or of the container's if that is less."""
    return int(total_memory() * _SAFE_SHARE)


def parse_size(size: str | float) -> int:
    """Bytes from a size such as `500M` or `1.5GB`, in powers of 1024."""
    match = re.fullmatch(
        r"(\d{1,20}(?:\.\d+)?) *([kmgt]?)(?:i?b)?",
        (size if isinstance(size, str) else f"{size:f}").strip().lower(),
    )
    if not match or float(match[1]) == 0:
        raise PuzzleError(f"memory: {excerpt(size)} is not a size such as 500M or 2G")
    return int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " "))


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
        _children.add(self) if counts else _children.discard(self)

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


def fork(serve: Callable[[BinaryIO, BinaryIO], None], keeps_streams: bool) -> Child:
    """Run `serve(requests, replies)` in a copy of this process."""
    assert sys.platform != "win32"
    requests, replies, lifeline = os.pipe(), os.pipe(), os.pipe()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of threads, which are idle
        pid = os.fork()
    if pid:
        for end in (requests[0], replies[1], lifeline[0]):
            os.close(end)
        return Child(pid, requests[1], replies[0], lifeline[1])
    try:
        os.setsid()
        gc.freeze()  # a collection would write to every page, and so copy it
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        faulthandler.disable()
        ours = {requests[0], replies[1], lifeline[0]}
        for end in (requests[1], replies[0], lifeline[1]):
            os.close(end)
        if not keeps_streams:
            _let_go_of(end for end in _open_pipes() if end > 2 and end not in ours)
        serve(*_settle_in(requests[0], replies[1], lifeline[0], keeps_streams))
    finally:
        os._exit(1)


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
    _children.clear()


if CAN_FORK:
    os.register_at_fork(after_in_child=_after_any_fork)


def interrupt_main_thread() -> None:
    """Act as if Ctrl-C was pressed. A real signal also ends a wait for input."""
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

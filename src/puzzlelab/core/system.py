"""All that differs between Linux, macOS and Windows. No other module asks which system it is on."""

import ctypes
import errno
import io
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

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


def pass_on_interrupt(child: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":  # where every process of the console gets it
        child.terminate()


def end_with_parent() -> None:
    """Have this process killed when its parent dies. On Linux that holds even while the GIL is stuck."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG
        return
    import psutil

    def wait(parent: psutil.Process) -> None:
        parent.wait()
        os._exit(130)

    if parent := psutil.Process().parent():
        threading.Thread(target=wait, args=[parent], daemon=True).start()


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

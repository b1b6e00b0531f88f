"""What differs between Linux, macOS and Windows. Only this module and `processes` ask which system it is."""

import _thread
import ctypes
import errno
import gc
import io
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

if sys.platform == "win32":
    import msvcrt
    from ctypes import wintypes

    _kernel32 = ctypes.WinDLL("kernel32")

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_SAFE_SHARE = 0.7
_STACK_BYTES = 255 << 20  # Windows refuses 256 MiB

counted_children: dict[int, int] = {}
"""The workers whose memory counts as ours: by process id, the bytes that a fork only shares with us."""
_garbage_is_likely = threading.Event()


# The machine and its memory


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
        # A virtual environment's python.exe only starts the real one.
        if sys.platform == "win32" and process_id != os.getpid():
            processes += processes[0].children()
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


def memory_in_use() -> int:
    """The resident size of this process and its workers, in bytes."""
    children = counted_children.copy().items()
    return resident_memory(os.getpid()) + sum(
        max(0, resident_memory(pid) - shared) for pid, shared in children
    )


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


def interrupt_main_thread() -> None:
    """Act as if Ctrl-C was pressed. A real signal also ends a wait for input."""
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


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

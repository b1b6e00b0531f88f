"""Decorators for compiled searches.

Importing Numba takes longer than many searches do. So a kernel is compiled once into machine code that stands
alone, and later runs load that without Numba. A kernel that allocates, or takes or returns more than
numbers, contiguous arrays and tuples of them, runs through Numba as usual, and only starts more slowly.
"""

import hashlib
import pickle
import threading
from array import array
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial, update_wrapper
from importlib import import_module
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

from puzzlelab.errors import PuzzleError
from puzzlelab.io.files import write_atomically
from puzzlelab.kernels import compiling
from puzzlelab.kernels.cache import cache_folder, numba_settings
from puzzlelab.kernels.machine_code import Form, MachineCode, Unfit, flattened, processor

# Stand-ins for what Numba makes, so that a search whose machine code is on disk never imports Numba.

_lock = threading.RLock()


class LazyModule:
    """A module that is imported when it is first used."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self._name), name)


class Deferred:
    """A function that `decorate` makes into a Numba object, once a kernel that uses it has to be compiled."""

    def __init__(self, function: Any, decorate: Callable[[Any], Any]) -> None:
        self.py_func = function
        self._decorate = decorate
        self._real: Any = None

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"only a kernel may call {self.py_func.__name__}")

    @property
    def real(self) -> Any:
        with _lock:
            if self._real is None:
                copy = _copy_of(self.py_func)
                self._real = self._decorate(copy)  # before its names, which may lead back here
                _make_names_real(copy)
            return self._real


def _contents(function: Any, seen: set[int]) -> str | None:
    """The function's code and all that it names, as text. None if it names a thing that has no such text."""
    parts = [repr(function.__code__.co_code)]
    for name in sorted(set(_names_in(function.__code__)) & function.__globals__.keys()):
        value = function.__globals__[name]
        if isinstance(value, Deferred):
            if id(value) not in seen and not value.py_func.__module__.startswith("puzzlelab."):
                seen.add(id(value))
                if (inner := _contents(value.py_func, seen)) is None or value.py_func.__closure__:
                    return None
                parts.append(inner)
        elif isinstance(value, ModuleType):
            if value.__name__ not in ("numpy", "math"):
                return None
        elif hasattr(value, "tobytes") or isinstance(value, int | float | tuple):
            parts.append(hashlib.sha256(pickle.dumps(value)).hexdigest())
        else:
            return None
    return " ".join(parts)


def _copy_of(function: Any) -> FunctionType:
    """The function with globals and a closure of its own."""
    cells = tuple(CellType(cell.cell_contents) for cell in function.__closure__ or ())
    copy = FunctionType(function.__code__, dict(function.__globals__), None, function.__defaults__, cells)
    copy.__qualname__ = function.__qualname__
    return copy


def _make_names_real(function: FunctionType) -> None:
    names = set(_names_in(function.__code__))

    def real(value: Any) -> Any:
        if isinstance(value, ModuleType) and value.__name__.startswith("puzzlelab."):
            module = ModuleType(value.__name__)  # for a call such as `lanes.load(...)`
            vars(module).update({name: real(item) for name, item in vars(value).items() if name in names})
            return module
        return value.real if isinstance(value, Deferred) else value

    for name in names & function.__globals__.keys():
        function.__globals__[name] = real(function.__globals__[name])
    for cell in function.__closure__ or ():
        cell.cell_contents = real(cell.cell_contents)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


F = TypeVar("F", bound=Callable[..., Any])

Array = Any
"""A NumPy array. Inside a kernel Numba checks the types, which are not the ones that mypy would infer."""

_NEEDS_NUMBA = MachineCode(b"", "", "", False)
"""What is kept for a kernel that cannot stand alone, so that it is tried only once."""
_loading = threading.RLock()


def kernel(function: F) -> F:
    """Compile a function that Python calls. It is cached on disk and releases the GIL.

    Report a failure by a result: an exception from it may arrive as a plain RuntimeError.
    """
    return cast(F, _Kernel(function))


def helper(function: F) -> F:
    """Compile a step of a kernel, inlined by LLVM. Only kernels may call it.

    It has no reference counting, which would cost two atomic operations for each array at each call.
    So it may use the arrays it is given, but neither allocate nor return one.
    """
    return cast(F, Deferred(function, _inlined))


def subroutine(function: F) -> F:
    """A `helper` that is not forced inline: a long one with many callers would be slow to compile."""
    return cast(F, Deferred(function, partial(_inlined, always=False)))


def instruction(define: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's `intrinsic`."""
    return Deferred(define, lambda function: _numba().extending.intrinsic(function))


class _Kernel(Deferred):
    def __init__(self, function: Any) -> None:
        # Now, since the source files may have changed by the time of the first call.
        self._folder = cache_folder(Path(function.__code__.co_filename))
        self._is_ours = function.__module__.startswith("puzzlelab.")
        super().__init__(function, partial(_dispatched, self._folder if self._is_ours else None))
        update_wrapper(self, function)
        self._as_helper = Deferred(function, _inlined)
        self._linked: dict[Form, Callable[[array[int]], Any] | None] = {}

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        words: list[int] = []
        views: list[Any] = []
        try:
            form = flattened(arguments, words, views)
            block = array("q", words)
        except (Unfit, OverflowError):
            return self._through_numba(*arguments, **named)
        if form not in self._linked and not named:
            self._load(form)
        linked = None if named else self._linked[form]
        return linked(block) if linked else self._through_numba(*arguments, **named)

    def _through_numba(self, *arguments: Any, **named: Any) -> Any:
        with compiling.clock:
            dispatcher = self.real
        return dispatcher(*arguments, **named)

    def _load(self, form: Form) -> None:
        with compiling.clock, _loading:
            if form not in self._linked:
                try:
                    code = self._machine_code(form) if _can_stand_alone() else _NEEDS_NUMBA
                    self._linked[form] = code.linked() if code.object_file else None
                except (ImportError, AttributeError, TypeError, RuntimeError):  # llvmlite has changed
                    self._linked[form] = None

    def _machine_code(self, form: Form) -> MachineCode:
        # Kernels from one factory differ in their closures, which the source does not show.
        if self._folder is None or self.py_func.__closure__:
            return _NEEDS_NUMBA
        name = f"{self.py_func.__qualname__}:{self.py_func.__code__.co_firstlineno} {form}"
        if not self._is_ours:  # its constants and helpers may come from anywhere, so the source is no guide
            if (contents := _contents(self.py_func, set())) is None:
                return _NEEDS_NUMBA
            name += contents
        path = self._folder / f"{self.py_func.__name__}-{hashlib.sha256(name.encode()).hexdigest()[:16]}.code"
        with suppress(OSError):
            if code := MachineCode.from_bytes(path.read_bytes()):
                return code
        code = self._compiled(form)
        with suppress(OSError, PuzzleError):
            write_atomically(path, code.to_bytes())
        return code

    def _compiled(self, form: Form) -> MachineCode:
        from puzzlelab.kernels.exporting import exported

        try:
            return exported(self._as_helper.real, form)
        except MemoryError:
            raise
        except Exception:  # a true fault in the kernel shows when Numba compiles it in its own way
            return _NEEDS_NUMBA


@cache
def _can_stand_alone() -> bool:
    """The way that machine code is linked is tested on this platform alone."""
    triple = processor()[0]
    return triple.startswith("x86_64") and "linux" in triple and not numba_settings()


def _dispatched(folder: Path | None, function: Any) -> Any:
    from puzzlelab.kernels.numba_parts import keep_in

    dispatcher = _numba().njit(function, nogil=True, error_model="numpy")
    if folder and dispatcher is not function:  # as under NUMBA_DISABLE_JIT
        keep_in(folder, dispatcher)
    return dispatcher


def _inlined(function: Any, always: bool = True) -> Any:
    # The wrappers would be a third of the compile time.
    no_wrappers = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return _numba().njit(function, forceinline=always, _nrt=False, error_model="numpy", **no_wrappers)


@cache
def _numba() -> Any:
    """Numba, set to report its work."""
    import numba.extending
    from numba.core import event

    # Operators that are registered in the middle of a compilation derail it.
    from puzzlelab.kernels import numba_parts  # noqa: F401

    def listen(kind: str, on_start: Callable[[], None], on_end: Callable[[], None]) -> None:
        methods = {"on_start": lambda *_: on_start(), "on_end": lambda *_: on_end()}
        event.register(kind, type("Listener", (event.Listener,), methods)())

    listen("numba:compile", compiling.announce, lambda: None)
    listen("numba:compiler_lock", compiling.clock.enter, compiling.clock.leave)
    return numba

"""Python that we run for others: model, strategy and family files, and functions from a notebook.

The shipped models are such files too. A failure in any of it is reported with its line, and it can be sent to
a worker.
"""

import hashlib
import sys
import tokenize
import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from puzzlelab.errors import BrokenRule, PuzzleError, Unsupported, WrongSolution

known_paths: set[str] = set()
"""The file names of all such code that this process has run. Stack frames are matched against them."""

_modules: dict["SourceFile", ModuleType] = {}


class Code(ABC):
    """Some named functions, and where they came from."""

    path: str
    is_shipped: bool
    """Whether it is part of this package, and so changes only with its version."""

    @property
    def is_trusted(self) -> bool:
        """Whether it has been cross-checked, as its `TRUSTED` says. A run then tests it less."""
        return self.is_shipped or self.names.get("TRUSTED") is True

    @abstractmethod
    def defines(self, value: Any) -> bool:
        """Whether this class or function was written here, and not imported."""

    @property
    @abstractmethod
    def names(self) -> Mapping[str, Any]:
        """What the code defines. The first use runs it."""

    @property
    @abstractmethod
    def fingerprint(self) -> str | None:
        """It changes when the code does, so that other code resumes no checkpoint. Shipped code has none."""

    @property
    @abstractmethod
    def text(self) -> str:
        """The source, for people to read."""

    def place_of(self, function: Any) -> str:
        return _line_of(function) or self.path

    @contextmanager
    def blamed(self, function: Any = None) -> Iterator[None]:
        """Run the code: a failure gets its file and line.

        A fault in how the `function` is called, or in what it returns, gets the line of its `def`.
        """
        try:
            yield
        except (Unsupported, WrongSolution, LocatedError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise located(error) or _error_at(self.place_of(function), error) from None


@dataclass(frozen=True)
class SourceFile(Code):
    """It holds the source text, so a worker on another machine needs no copy of the file."""

    path: str
    source: str = field(repr=False)
    is_shipped: bool = False

    @classmethod
    def read(cls, path: str | Path, *, is_shipped: bool = False) -> "SourceFile":
        try:
            with tokenize.open(path) as stream:
                return cls(str(path), stream.read(), is_shipped)
        except OSError as error:
            raise PuzzleError(f"{path}: {error.strerror}") from None
        except (SyntaxError, UnicodeError):
            raise PuzzleError(f"{path}: it should be Python text in UTF-8") from None

    @property
    def has_run(self) -> bool:
        return self in _modules

    @property
    def module(self) -> ModuleType:
        if not self.has_run:
            _modules.setdefault(self, self._run())
        return _modules[self]

    @property
    def names(self) -> Mapping[str, Any]:
        return vars(self.module)

    @cached_property
    def fingerprint(self) -> str | None:
        return None if self.is_shipped else self._digest

    @property
    def _digest(self) -> str:
        return hashlib.sha256(self.source.encode()).hexdigest()[:16]

    def defines(self, value: Any) -> bool:
        return source_file_of(value) == self

    @property
    def text(self) -> str:
        return self.source

    def _run(self) -> ModuleType:
        place = hashlib.sha256(self.path.encode(errors="replace")).hexdigest()[:8]
        module = ModuleType(f"_puzzlelab_file_{place}_{self._digest}")
        vars(module).update(__file__=self.path, __source_file__=self)
        sys.modules[module.__name__] = module  # dataclasses and pydantic look their module up
        known_paths.add(self.path)
        with self.blamed():
            exec(compile(self.source, self.path, "exec"), vars(module))
        return module


def source_file_of(definition: Any) -> SourceFile | None:
    """The file that a class or function was defined in, if it was run as a `SourceFile`."""
    module = sys.modules.get(getattr(definition, "__module__", None) or "")
    source_file: SourceFile | None = getattr(module, "__dict__", {}).get("__source_file__")
    return source_file


def is_python_file(name: object) -> bool:
    return str(name).lower().endswith(".py")


def is_script(name: object) -> bool:
    """Whether it is a Python file that was written for another tool. That is told without running it."""
    if not is_python_file(name):
        return False
    import ast

    try:
        nodes = list(ast.walk(tree := ast.parse(Path(str(name)).read_bytes())))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return False  # opening it as a family says what is wrong
    imported = {each.name for node in nodes if isinstance(node, ast.Import) for each in node.names}
    imported |= {node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)}
    packages = {each.partition(".")[0] for each in imported}
    bases = [ast.unparse(base) for node in nodes if isinstance(node, ast.ClassDef) for base in node.bases]
    has_class = any(
        not base.endswith(("Callback", "Printer", "Enum", "NamedTuple", "object")) for base in bases
    )
    functions = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    has_method = not functions.isdisjoint(("search", "cpsat", "cnf"))
    uses_ours, uses_theirs = "puzzlelab" in packages, not packages.isdisjoint(("ortools", "cpmpy"))
    if uses_theirs and not uses_ours:
        return not (has_class and has_method)
    return (uses_theirs or not uses_ours) and not (has_class or has_method)


class LocatedError(PuzzleError):
    """A failure whose message already begins with the file and the line."""


def located(error: BaseException) -> PuzzleError | None:
    """The error with its place, if it arose in known code or in something which that code called."""
    if isinstance(error, LocatedError | Unsupported | WrongSolution | MemoryError):
        return None
    if isinstance(error, SyntaxError) and error.filename and error.filename[0] != "<":
        return LocatedError(f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}")
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    places = [f"{path}:{line}" for path, line in frames if path in known_paths]
    return _error_at(places[-1], error) if places else None


def fault_in(function: Any, cause: str) -> PuzzleError:
    """The error for what a user's function has returned, with the line of its `def` if it has one."""
    return LocatedError(f"{place}: {cause}") if (place := _line_of(function)) else PuzzleError(cause)


def _line_of(function: Any) -> str | None:
    written = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return f"{written.co_filename}:{written.co_firstlineno}" if written else None


def _error_at(place: str, error: BaseException) -> PuzzleError:
    kind = "" if isinstance(error, PuzzleError | BrokenRule) else f"{type(error).__name__}: "
    missing = error.name if isinstance(error, ModuleNotFoundError) else None
    is_beside = missing and Path(place).with_name(f"{missing}.py").is_file()
    advice = "; a file beside this one is imported only if its folder is in PYTHONPATH" if is_beside else ""
    return LocatedError(f"{place}: {kind}{error}{advice}")

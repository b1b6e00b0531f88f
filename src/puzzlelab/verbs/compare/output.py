"""The report as a file, with the machine and the command that repeat it. The extension picks the format."""

import csv
import io
import json
import os
import platform
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import puzzlelab
from puzzlelab.errors import PuzzleError, unknown
from puzzlelab.io.files import spreadsheet_text
from puzzlelab.io.text import html_report
from puzzlelab.verbs.compare.report import Report, as_lines, main_table

_LIBRARIES = ("ortools", "python-sat", "numba", "numpy")


def circumstances(command: str) -> dict[str, str]:
    return {
        "date": datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        **machine_facts(),
        "command": command,
    }


@cache
def machine_facts() -> dict[str, str]:
    """Nothing here names the user or the host, since reports get passed on."""
    from importlib.metadata import version

    import psutil

    versions = [f"puzzlelab {puzzlelab.__version__}", f"Python {platform.python_version()}"]
    memory = psutil.virtual_memory().total / 2**30
    return {
        "machine": f"{_processor()}, {os.cpu_count()} CPUs, {memory:.0f} GB of memory",
        "system": f"{platform.system()} {platform.release()} on {platform.machine()}",
        "versions": ", ".join([*versions, *(f"{library} {version(library)}" for library in _LIBRARIES)]),
    }


def _processor() -> str:
    with suppress(OSError):
        if name := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            return name[1]
    return platform.processor() or platform.machine()


_LATER_COLUMNS = (
    "keys", "solver", "integers", "graphs", "source", "seed", "date", "machine", "system", "versions",
    "command",
)  # fmt: skip
_SUFFIXES = (".csv", ".json", ".html")


def renderer(path: Path) -> Callable[[Report], str]:
    """Ask before the runs, so that none is wasted on a file that cannot be made."""
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise unknown("report format", path.suffix, _SUFFIXES)
    if path.is_dir():
        raise PuzzleError(f"cannot write {path}: it is a folder")
    return _csv if suffix == ".csv" else _json if suffix == ".json" else _html_renderer()


def _recorded(report: Report) -> list[dict[str, Any]]:
    """Each row says how it was made, so that rows from several files can be put together."""
    facts = circumstances(report.command)
    return [row | facts for row in report.to_json()]


def _csv(report: Report) -> str:
    rows = _recorded(report)
    for row in rows:
        for column in ("params", "keys"):
            # A key that is a list, such as a cover's options, can be longer than a cell may be.
            plain = {name: value for name, value in row[column].items() if not isinstance(value, list)}
            row[column] = " ".join(f"{name}={value}" for name, value in plain.items())
        del row["solutions"]
    # The later columns come last, for those who read the others by position.
    columns = sorted(rows[0] if rows else (), key=lambda column: column in _LATER_COLUMNS)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows([columns, *([spreadsheet_text(row.get(column)) for column in columns] for row in rows)])
    return text.getvalue()


def _json(report: Report) -> str:
    return "[\n" + ",\n".join(map(json.dumps, _recorded(report))) + "\n]\n"


def _html_renderer() -> Callable[[Report], str]:
    try:
        from puzzlelab.verbs.compare.page import page
    except ImportError:
        advice = "install puzzlelab with its plot extra, or write .csv or .json"
        raise PuzzleError(f"an HTML report needs matplotlib: {advice}") from None
    return lambda report: page(report, circumstances(report.command))


class CompareReport(Report):
    """`agree` is the verdict, and `to_json()` has a row for each run."""

    def lines(self) -> list[str]:
        ties = list(self.ties())
        return [*as_lines(main_table(self)), *[""] * bool(ties), *ties]

    def __repr__(self) -> str:
        return "\n".join([*self.lines(), self.verdict, *self.differences])

    def _repr_html_(self) -> str:
        return html_report(
            f"{self.title}: {self.verdict}",
            main_table(self),
            [*self.differences, *self.ties(), *self.notes()],
        )

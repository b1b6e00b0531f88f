"""Standard output, standard error and the exit status."""

from __future__ import annotations

import json
import sys
from functools import cache
from typing import TYPE_CHECKING, Any

from puzzlelab.cli.streams import Exit as Exit
from puzzlelab.core.result import Question, Result
from puzzlelab.io.text import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

# Bound now, because `sys.stdout` points at standard error while a user's model runs.
STDOUT = sys.stdout
ERASE_LINE = "\r\x1b[K"


def exit_status(question: Question, result: Result) -> Exit:
    if result.status == "interrupted":
        return Exit.INTERRUPTED
    if result.status in ("timeout", "memory"):
        return Exit.OPEN
    return Exit.FAILED if question.listing and not result.found else Exit.ANSWERED


def say(text: str = "") -> None:
    STDOUT.write(_erasure(STDOUT) + printable(text) + "\n")


def say_json(fields: dict[str, Any]) -> None:
    say(json.dumps(fields))


def warn(text: str) -> None:
    sys.stderr.write(f"{_erasure(sys.stderr)}puzzlelab: {printable(text)}\n")


def show(drawing: Text) -> None:
    """Print a drawing, in colour if there is a terminal."""
    if STDOUT.isatty():
        STDOUT.write(ERASE_LINE)
        rich_console().print(drawing, soft_wrap=True)
    else:
        say(drawing.plain)


@cache
def rich_console() -> Console:
    """For tables and drawings. It reads no markup, so users' text stays text."""
    from rich.console import Console

    width = None if STDOUT.isatty() else 200
    return Console(file=STDOUT, markup=False, highlight=False, emoji=False, width=width)


@cache
def _erasure(stream: Any) -> str:
    """In a terminal, a line of progress may be standing where the next line goes."""
    return ERASE_LINE if stream.isatty() else ""

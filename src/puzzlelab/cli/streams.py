"""Standard streams that may be closed, lead nowhere, or lack the characters of a drawing."""

import codecs
import os
import sys
import unicodedata
from contextlib import suppress
from enum import IntEnum
from typing import Any, TextIO

from puzzlelab.system import prepare_console

_LOOKALIKES = "puzzlelab.lookalikes"
_IN_ASCII = {
    sign: plain
    for signs, plain in {
        "█▓■": "#", "▒░·∙⋅•□": ".", "●": "@", "○◯": "o", "♛": "Q", "×": "x", "µ": "u", "²": "^2", "³": "^3",
        "─━╴╶‐–—―−": "-", "═": "=", "┄╌": ".", "│┃║╵╷": "|", "┆┊╎¦": ":", "╱↗↙": "/", "╲↖↘": "\\",
        "←": "<", "→": ">", "∧↑": "^", "∨↓": "v", "‘’": "'", "“”": '"', "…": "~",
    }.items()
    for sign in signs
}  # fmt: skip
"""A sign of a drawing becomes one character, so that columns stay in line."""


def prepare_streams() -> None:
    """Call this before any file is opened, and before `cli.console` is imported."""
    # Otherwise the next file that is opened takes the free number, and gets what a library prints.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
    codecs.register_error(_LOOKALIKES, _lookalikes)
    prepare_console(_LOOKALIKES)
    sys.stderr = _Forgiving(sys.stderr)


def _lookalikes(error: UnicodeError) -> tuple[str, int]:
    """The codec calls this for the characters that it lacks."""
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_lookalike, error.object[error.start : error.end])), error.end


def _lookalike(sign: str) -> str:
    if sign in _IN_ASCII:
        return _IN_ASCII[sign]
    if unicodedata.name(sign, "").startswith("BOX DRAWINGS"):
        return "+"
    return sign.encode("ascii", "backslashreplace").decode()  # a user's text, which must not be garbled


class _Forgiving:
    """A stream for remarks. One that cannot be delivered must not cost the answer."""

    def __init__(self, stream: TextIO | Any) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class Exit(IntEnum):
    ANSWERED = 0
    FAILED = 1
    BAD_INPUT = 2
    OPEN = 3
    CRASHED = 70
    """`EX_SOFTWARE`. Python's own status for a crash, 1, would mean "no solution"."""
    INTERRUPTED = 130

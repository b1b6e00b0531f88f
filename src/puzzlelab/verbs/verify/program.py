"""A solver that is a program. Whatever it does, it ends, and what is kept of its output is bounded."""

import errno
import io
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.io.source import MAX_LINE_BYTES, Source
from puzzlelab.processes import ProcessTree, fatal_cause, join_command, signals_deferred, split_command
from puzzlelab.verbs.verify.protocol import (
    Conventions,
    Mishap,
    Output,
    flood,
    hang,
    out_of_memory,
    watch_memory,
)

Command = str | Path | Sequence[str | Path]

FILE, PUZZLE = "{file}", "{puzzle}"

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_PLAIN = re.compile(r"[\w.,:=+/{}-]*")
"""A word that is no script for a shell or an interpreter, and that means nothing special inside one."""
_SHELL_OPERATOR = re.compile(r"\d?[<>].*|[|&].*|;")
_UNQUOTED_SHELLS = ("cmd", "powershell", "pwsh")
_LAST_WORDS_BYTES = 2000


class Program:
    """It gets its input on standard input, unless its command holds `{file}`, `{puzzle}` or a key's name."""

    def __init__(self, command: Command) -> None:
        self.words = _words(command)
        quoted = (word if _PLAIN.fullmatch(word) and word else join_command([word]) for word in self.words)
        self.command = command if isinstance(command, str) else " ".join(quoted)

    def files(self) -> list[str]:
        """What may be a file of the user's, which no output must replace."""
        return [*self.words, *filter(None, [shutil.which(self.words[0])])]

    def close(self) -> None:
        """No process outlives its run."""

    def has(self, placeholder: str) -> bool:
        return any(placeholder in word for word in self.words)

    @property
    def placeholders(self) -> set[str]:
        """The names in braces, as in `./queens {n}`. Inside a script, such braces are its own."""
        return {name for word in filter(_PLAIN.fullmatch, self.words) for name in _PLACEHOLDER.findall(word)}

    def keys_taken(self, puzzle: Puzzle[Any]) -> set[str]:
        return self.placeholders & type(puzzle).model_fields.keys()

    def run(
        self, puzzles: Sequence[Puzzle[Any]], conventions: Conventions, seconds: float, most_bytes: int
    ) -> Output:
        text = "\n".join(map(conventions.written, puzzles))
        keys = {key: _key_text(puzzles[0], key) for key in self.keys_taken(puzzles[0])}
        if conventions.batch and (keys or self.has(PUZZLE)):
            raise PuzzleError("--batch sends the puzzles on standard input or in {file}, not as arguments")
        # A file and not a pipe, so that a solver that never reads cannot block us.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            path = Path(folder, "puzzle.dlx" if conventions.layout.dlx else "puzzle.txt")
            path.write_bytes(text.encode() + b"\n")
            words = [_filled_in(word, keys, str(path), text) for word in self.words]
            on_standard_input = words == self.words
            with Path(path if on_standard_input else os.devnull).open("rb", buffering=0) as standard_input:
                output = _run(words, standard_input, seconds, most_bytes)
                # The solver's reads move our position in the file too.
                return replace(output, left_input_unread=on_standard_input and standard_input.tell() == 0)


def _key_text(puzzle: Puzzle[Any], key: str) -> str:
    value = (puzzle.model_dump(mode="json") | puzzle.to_keys())[key]
    if isinstance(value, list) and all(isinstance(item, int) for item in value):
        return ",".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value)


def _filled_in(word: str, keys: dict[str, str], file: str, text: str) -> str:
    is_plain = _PLAIN.fullmatch(word)
    if PUZZLE in word and not (is_plain or _PLAIN.fullmatch(text)):
        raise PuzzleError(
            "inside a script, this puzzle's text would be run as code; "
            "make {puzzle} an argument of its own, as in: sh -c 'solver \"$1\"' sh {puzzle}"
        )
    values = {**(keys if is_plain else {}), "file": file, "puzzle": text}
    return _PLACEHOLDER.sub(lambda name: values.get(name[1], name[0]), word)


def _run(words: list[str], standard_input: IO[bytes], seconds: float, most_bytes: int) -> Output:
    printed, errors, error_bytes = bytearray(), b"", 0
    with ExitStack() as ending:
        with signals_deferred():
            start = time.perf_counter()
            process = ending.enter_context(_started(words, standard_input))
            ending.callback(process.kill)  # also after a good ending, for the children that it left behind
        try:
            for pipe, chunk in process.output(seconds, lambda: watch_memory(process.pid)):
                if pipe is process.stdout:
                    printed += chunk
                else:
                    errors, error_bytes = (errors + chunk)[-_LAST_WORDS_BYTES:], error_bytes + len(chunk)
                if max(len(printed), error_bytes) > most_bytes:
                    where = "standard output" if pipe is process.stdout else "standard error"
                    return Output(mishap=flood(most_bytes, where))
            taken = time.perf_counter() - start
        except subprocess.TimeoutExpired:
            return Output(mishap=hang(seconds))
        except MemoryError:
            return Output(mishap=out_of_memory())
    last_words = errors.decode(errors="replace")
    if cause := fatal_cause(process.returncode):
        return Output(mishap=Mishap("crash", f"it was ended by {cause}", cause, last_words), seconds=taken)
    try:
        lines = list(Source("the solver's output", io.BytesIO(printed)).lines())
    except PuzzleError:
        return Output(mishap=flood(MAX_LINE_BYTES, "one line"))
    return Output(lines, status=process.returncode, last_words=last_words, seconds=taken)


def _started(words: list[str], standard_input: IO[bytes]) -> ProcessTree:
    try:
        return ProcessTree(words, stdin=standard_input, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    except OSError as error:
        name = words[0]
        raise PuzzleError(f"cannot run the solver {excerpt(name, 200)}: {_why_not(name, error)}") from None


def _why_not(name: str, error: OSError) -> str:
    """The system's own words mislead where a script lacks what it needs to start."""
    if error.errno == errno.E2BIG:
        return "the puzzle is too long for an argument; use {file}"
    if not os.path.isfile(name):  # noqa: PTH113 - it takes any name
        return f"{error.strerror}"
    if Path(name).name == name:
        return f"{error.strerror}; write ./{name} for the file in this folder"
    causes: dict[int | None, str] = {
        errno.EACCES: "it is not executable (chmod +x)",
        errno.ENOEXEC: "it is no program for this machine, and has no #! line",
        errno.ENOENT: "its interpreter is not found (check its #! line, and that for a Windows line end)",
    }
    if error.errno not in causes:
        return f"{error.strerror}"
    return f'{causes[error.errno]}; a script can also be run as in --solver "python3 FILE"'


def _is_for_a_shell(word: str, words: list[str]) -> bool:
    """Windows's `cmd /c` takes its script as the words that follow, with no quotes."""
    return bool(_SHELL_OPERATOR.fullmatch(word)) and Path(words[0]).stem.lower() not in _UNQUOTED_SHELLS


def _words(command: Command) -> list[str]:
    if isinstance(command, Path):
        return [str(command.absolute())]
    try:
        words = split_command(command) if isinstance(command, str) else [str(word) for word in command]
    except ValueError as error:
        raise PuzzleError(f"the solver's command {excerpt(command)}: {str(error).lower()}") from None
    if not words or not words[0]:
        raise PuzzleError("the solver's command is empty")
    unquoted = set(command.split()) if isinstance(command, str) else set()
    if operator := next((word for word in words if word in unquoted and _is_for_a_shell(word, words)), None):
        raise PuzzleError(
            f"no shell runs the solver, so {operator} would only be an argument; "
            "name a shell, as in --solver \"sh -c '...'\", or put the argument in quotes"
        )
    return [os.path.expanduser(word) if word.startswith("~/") else word for word in words]  # noqa: PTH111

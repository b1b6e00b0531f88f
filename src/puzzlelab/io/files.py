"""Writing files so that nothing is lost."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from puzzlelab.errors import PuzzleError


@contextmanager
def atomic_writer(path: Path) -> Iterator[BinaryIO]:
    """Write a draft beside the file, and put it in the file's place only once it is whole."""
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{os.getpid()}.draft")
    try:
        if target.exists() and not target.is_file():
            raise PuzzleError(f"cannot write {path}: it is not a regular file")
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PuzzleError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomically(path: Path, content: str | bytes) -> None:
    with atomic_writer(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)


def protect_inputs(output: Path, *inputs: str | Path | None) -> None:
    """Refuse an output that is one of the inputs, under any name, or that has no folder to go in."""
    for name in filter(None, inputs):
        # A checkpoint may not exist yet. A name with no extension may be a family's, and no file.
        is_named_alike = output.suffix and output.absolute() == Path(name).absolute()
        with suppress(OSError):
            if is_named_alike or output.samefile(name):
                raise PuzzleError(f"{output} is an input of this command; choose another name for the output")
    if not output.parent.is_dir():
        raise PuzzleError(f"cannot write {output}: there is no folder {output.parent}")


def spreadsheet_text(value: object) -> object:
    """Make a CSV cell inert: a spreadsheet runs text that starts like a formula."""
    return (
        f"'{value}"
        if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
        else value
    )

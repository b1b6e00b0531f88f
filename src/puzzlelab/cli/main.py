"""The command line: it registers the verbs, and turns every ending into an exit status."""

import os
import sys
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

import puzzlelab
from puzzlelab.cli.console import STDOUT, Exit, say_json, warn
from puzzlelab.cli.statuses import end_process
from puzzlelab.core import compiling, system
from puzzlelab.core.code import located
from puzzlelab.core.errors import OutOfLimits, PuzzleError
from puzzlelab.core.result import Result
from puzzlelab.core.worker import WorkerLost

_FIRST_VERBS = ("solve", "count", "check", "verify", "compare")
_VERB_FILES = sorted(Path(__file__).with_name("verbs").glob("[!_]*.py"))
VERBS = tuple(dict.fromkeys([*_FIRST_VERBS, *(path.stem for path in _VERB_FILES)]))
"""Each file in `verbs` is one. `--help` lists them in this order."""


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a repeated option that takes one value, of which Typer would keep only the last."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple:
                name = max(option.opts, key=len)
                raise PuzzleError(f"{name} is given {times} times, and {self.name} takes it once")
        return super().parse_args(ctx, args)


def build_app(first_word: str | None = None) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_overview)
    for verb in [first_word] if first_word in VERBS else VERBS:  # loading one verb is quicker than all
        command = import_module(f"puzzlelab.cli.verbs.{verb}").command
        app.command(verb, cls=_Command)(_printing_only_results(command))
    return app


def _printing_only_results(command: Callable[..., None]) -> Callable[..., None]:
    """Whatever a user's code prints goes to standard error, and a failure there gets its file and line."""

    @wraps(command)
    def guarded(**arguments: Any) -> None:
        try:
            with redirect_stdout(sys.stderr):
                command(**arguments)
        except OutOfLimits as stop:
            if arguments.get("as_json"):
                say_json(Result(status=stop.status, found=0).to_json() | {"puzzle": arguments.get("puzzle")})
            raise
        except (Exception, SystemExit) as error:
            if placed := located(error):
                raise placed from None
            if isinstance(error, SystemExit | EOFError):  # which Typer would end with status 0 or 1
                raise RuntimeError("the command ended before it had an answer") from error
            raise

    return guarded


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"puzzlelab {puzzlelab.__version__}")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Solve and count puzzles, and show that the answers are right.

    \b
    puzzlelab check
    puzzlelab solve puzzle.xlsx -o solved.xlsx
    puzzlelab count pack board=6x10 pieces=pentominoes --up-to-symmetry
    puzzlelab verify sudoku --solver ./my_solver
    puzzlelab list peg
    """


def main() -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread a core, for nothing
    system.interrupt_on_ending_signals()
    system.replace_status_of_c_exit(Exit.CRASHED)
    compiling.listeners.append(lambda: warn("compiling the search; this happens once"))
    warnings.showwarning = lambda message, *_, **__: warn(f"warning: {message}")
    end_process(_run(sys.argv[1:]))


def _run(words: list[str]) -> int:
    """The exit status. An exception that leaves here is Ctrl-C or a crash."""
    try:
        try:
            build_app(words[0] if words else None)(words, prog_name="puzzlelab")
        finally:
            STDOUT.flush()
    except SystemExit as ending:
        # Typer answers a closed pipe with status 1, which here would mean "no solution".
        return Exit.ANSWERED if system.is_closed_pipe(ending.__context__) else int(ending.code or 0)
    except OutOfLimits as stop:
        warn(str(stop))
        return Exit.OPEN
    except (PuzzleError, WorkerLost) as error:
        warn(str(error))
        return Exit.BAD_INPUT
    except OSError as error:
        if system.is_closed_pipe(error):  # the reader has all that it wants, as `head` does
            return Exit.ANSWERED
        warn(f"{error.filename or 'input or output'}: {error.strerror or error}")
        return Exit.BAD_INPUT
    except MemoryError:
        warn("out of memory")
        return Exit.OPEN
    return Exit.ANSWERED

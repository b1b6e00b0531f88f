"""The command line. Each command is made from a verb's signature, and prints what that verb reports."""

import inspect
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from types import NoneType
from typing import Annotated, Any, get_args, get_origin

import typer
from typer.core import TyperCommand

import puzzlelab
from puzzlelab import system
from puzzlelab.cli.answering import Printer
from puzzlelab.cli.console import STDOUT, Exit, say_json, warn
from puzzlelab.cli.printers import PRINTERS
from puzzlelab.core.code import located
from puzzlelab.core.result import Result
from puzzlelab.errors import Crash, OutOfLimits, PuzzleError, excerpt
from puzzlelab.families import names_a_family
from puzzlelab.io.links import is_url
from puzzlelab.kernels import compiling
from puzzlelab.verbs import options
from puzzlelab.verbs.calling import option_of
from puzzlelab.verbs.options import Option

_JSON = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
_WATCH = Annotated[bool, typer.Option("--watch", help="Watch a simple backtracking search at work.")]
_YOUR_PROGRAM = "How your program reads and prints"
_SECTIONS = {
    _YOUR_PROGRAM: [*options.ProgramOptions.__annotations__],
    "Choosing a method": [
        *options.MethodOptions.__annotations__,
        *options.EncodingOptions.__annotations__,
        "params",
    ],
    "Time, memory and cores": [*options.LimitOptions.__annotations__, "jobs", "checkpoint", "cluster"],
    "Reading a file": ["decisions", "at", "ignore_unread"],
}


def run(words: list[str]) -> int:
    """The exit status. An exception that leaves here is Ctrl-C or a crash."""
    system.interrupt_on_ending_signals()
    system.replace_status_of_c_exit(Exit.CRASHED)
    compiling.listeners.append(lambda: warn("compiling the search; this happens once"))
    warnings.showwarning = lambda message, *_, **__: warn(f"warning: {message}")
    try:
        try:
            build_app(words[0] if words else None)(words, prog_name="puzzlelab")
        finally:
            STDOUT.flush()
    except SystemExit as ending:
        # Typer answers a closed pipe with status 1, which here would mean "no solution".
        return Exit.ANSWERED if system.is_closed_pipe(ending.__context__) else int(ending.code or 0)
    except OutOfLimits as stop:
        return report_limit(stop, "--json" in words)
    except PuzzleError as error:
        warn(str(error))
        return Exit.BAD_INPUT
    except Crash as crash:
        warn(f"crashed: {crash}")
        return Exit.CRASHED
    except OSError as error:
        if system.is_closed_pipe(error):  # the reader has all that it wants, as `head` does
            return Exit.ANSWERED
        warn(f"{error.filename or 'input or output'}: {error.strerror or error}")
        return Exit.BAD_INPUT
    except MemoryError:
        warn("out of memory")
        return Exit.OPEN
    finally:
        sys.stderr.flush()
    return Exit.ANSWERED


def report_limit(stop: OutOfLimits, as_json: bool) -> Exit:
    if as_json:
        say_json(Result(status=stop.status, found=0).to_json())
        STDOUT.flush()
    warn(str(stop))
    return Exit.OPEN


def build_app(first_word: str | None = None) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_overview)
    for name in [first_word] if first_word in PRINTERS else PRINTERS:  # loading one verb is quicker than all
        verb = getattr(puzzlelab, "describe" if name == "list" else name)
        app.command(name, cls=_Command)(_command(verb, PRINTERS[name]))
    return app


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
    puzzlelab list
    puzzlelab solve queens n=8
    puzzlelab solve puzzle.xlsx -o solved.xlsx
    puzzlelab count pack board=6x10 pieces=pentominoes --up-to-symmetry
    puzzlelab verify sudoku --solver ./my_solver

    A family is a kind of puzzle, and its keys describe one. `puzzlelab COMMAND --help` says more.
    """


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a repeated option that takes one value, of which Typer would keep only the last."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple:
                name = max(option.opts, key=len)
                raise PuzzleError(f"{name} is given {times} times, and {self.name} takes it once")
        return super().parse_args(ctx, args)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(each.metavar or "" for each in self.params if _is_argument(each)), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """In sections, since some verbs have thirty options and most users need three."""
        sections: dict[str, list[tuple[str, str]]] = {
            title: [] for title in ("Arguments", "Options", *_SECTIONS)
        }
        describes_a_program = any(each.name == "solver" for each in self.params)
        for each in self.get_params(ctx):
            title = next((title for title, names in _SECTIONS.items() if each.name in names), "Options")
            if title == _YOUR_PROGRAM and not describes_a_program:
                title = "Options"
            flags = [] if _is_argument(each) else sorted(each.opts, key=len) + each.secondary_opts
            default = (
                f" Default: {each.default}."
                if each.default and not _is_argument(each) and each.metavar
                else ""
            )
            spelling = f"{', '.join(flags)} {each.metavar or ''}".strip()
            sections[title if flags else "Arguments"].append((spelling, getattr(each, "help", "") + default))
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _command(verb: Any, printer_class: type[Printer]) -> Callable[..., None]:
    signature = inspect.signature(verb)

    def command(as_json: bool, watch: bool = False, **given: Any) -> None:
        arguments = _arguments(given, signature)
        printer = printer_class(verb.__name__, arguments, as_json, watch)
        try:
            with redirect_stdout(sys.stderr), printer:  # whatever a user's code prints is no answer
                verb.__wrapped__(**arguments, observer=printer)
        except KeyboardInterrupt:
            printer.interrupted()
        except (Exception, SystemExit) as error:
            if placed := located(error):
                raise placed from None
            if isinstance(error, SystemExit | EOFError):  # which Typer would end with status 0 or 1
                raise RuntimeError("the command ended before it had an answer") from error
            raise
        raise typer.Exit(printer.status)

    first, *others = signature.parameters.values()
    parameters = [
        _parameter(each, option, is_argument=each is first or each.name == "keys")
        for each in [first, *sorted(others, key=lambda each: each.name != "keys")]
        if (option := option_of(each.annotation))
    ]
    flags = {"watch": _WATCH, "as_json": _JSON} if verb.__name__ == "solve" else {"as_json": _JSON}
    for name, annotation in flags.items():
        parameters.append(inspect.Parameter(name, first.KEYWORD_ONLY, default=False, annotation=annotation))
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    command.__doc__ = verb.__doc__
    return command


def _parameter(parameter: inspect.Parameter, option: Option, *, is_argument: bool) -> inspect.Parameter:
    annotation, default = get_args(parameter.annotation)[0], parameter.default
    kinds = [
        get_origin(each) or each for each in get_args(annotation) or [annotation] if each is not NoneType
    ]
    is_repeated = parameter.name in ("keys", "params") or (Sequence in kinds and kinds[0] is str)
    kind: Any = list[str] if is_repeated else kinds[0] if kinds in ([bool], [int], [float]) else str
    flag = parameter.name.replace("_", "-")
    if is_argument:
        metavar = f"[{option.metavar}]" if default is None and not is_repeated else option.metavar
        shown = typer.Argument(metavar=metavar, help=option.help, show_default=False)
    elif kind is bool:
        flags = {None: f"--{flag}/--no-{flag}", True: f" /--no-{flag}", False: f"--{flag}"}[default]
        shown = typer.Option(flags, help=option.help, show_default=False)
    else:
        names = option.flags or [f"--{flag}"]
        shown = typer.Option(*names, metavar=option.metavar, help=option.help, show_default=bool(default))
    kind = kind | None if default is None else kind
    return parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=Annotated[kind, shown])


def _arguments(given: dict[str, Any], signature: inspect.Signature) -> dict[str, Any]:
    """Words such as KEY=VALUE become the dictionaries that the verb takes."""
    if "keys" in given:
        words = given["keys"] or []
        if "data" in signature.parameters:
            given["data"] = [word for word in words if word.lower().endswith(".dzn")]
        if "beside" in signature.parameters and not names_a_family(given["puzzle"]):  # compare a.mzn b.py
            others = [word for word in words if "=" not in word and word not in given["data"]]
            given["beside"] = [*others, *(given["beside"] or ())]
            words = [word for word in words if word not in others]
        given["keys"], file = split_words([word for word in words if word not in given.get("data", ())])
        if file is not None and "file" not in signature.parameters:
            raise PuzzleError(f"{excerpt(file)} is not KEY=VALUE")
        given |= {"file": file} if file is not None else {}
    words, params = given.pop("params", None) or [], dict[str, list[str]]()
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise PuzzleError(f"--param takes NAME=VALUE, not {excerpt(word)}")
        params.setdefault(name, []).append(value)
    return given | ({"params": params} if params else {})


def split_words(words: Sequence[str]) -> tuple[dict[str, str], str | None]:
    """The KEY=VALUE words, and a file named among them, as in `cover -`."""
    keys: dict[str, str] = {}
    file = None
    for word in words:
        key, equals, value = (word, "", "") if is_url(word) else word.partition("=")
        if equals and key in keys:
            raise PuzzleError(f"the key {excerpt(key)} is given twice")
        if equals:
            keys[key] = value
        elif file is None:
            file = word
        else:
            raise PuzzleError(f"{excerpt(word)} is not KEY=VALUE")
    return keys, file

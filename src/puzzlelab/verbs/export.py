"""A puzzle or its model, written for other tools."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack
from urllib.parse import urlsplit

from puzzlelab.core.discovery import family_of
from puzzlelab.core.model import SolverOptions
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Status
from puzzlelab.engines.choice import ModelChoice
from puzzlelab.errors import PuzzleError, Unsupported, unknown
from puzzlelab.io.files import protect_inputs, write_atomically
from puzzlelab.io.knuth import for_knuth
from puzzlelab.runtime.choose import choose, default_model
from puzzlelab.runtime.jobs import supervise
from puzzlelab.runtime.run import optimum_of
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.calling import QUIET, Observer, files_read, open_puzzles, verb
from puzzlelab.verbs.options import (
    EncodingOptions,
    File,
    Model,
    Option,
    PuzzleArgument,
    PuzzleOptions,
    output_option,
    settings_of,
)
from puzzlelab.verbs.puzzle_files import fits_toml, to_toml

if TYPE_CHECKING:
    from puzzlelab.engines.cpsat import CpSat
    from puzzlelab.engines.sat import Sat

FORMATS = {
    ".cnf": "DIMACS", ".dimacs": "DIMACS", ".opb": "OPB",
    ".pbtxt": "CP-SAT", ".pb.txt": "CP-SAT", ".textproto": "CP-SAT",
    ".dlx": "DLX", ".toml": "TOML", ".url": "link", ".fpuzzles": "link",
}  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Export:
    format: str = ""
    status: Status = "complete"
    """Anything else means that a limit stopped the work, and there is no text."""
    text: str = field(default="", repr=False)
    holds: str = ""
    """Which solutions the text has, in words."""
    model: str | None = None
    variables: int | None = None
    constraints: int | None = None
    best: int | None = None

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "text"}


class ExportOptions(PuzzleOptions, EncodingOptions, total=False):
    model: Model


@verb
def export(
    puzzle: PuzzleArgument,
    output: Annotated[File | None, output_option("The file to write.")] = None,
    *,
    any_score: Annotated[bool, Option("Write the model without finding its optimum first.")] = False,
    observer: Observer = QUIET,
    **options: Unpack[ExportOptions],
) -> Export:
    """Write a puzzle or its model for other tools.

    The file's extension picks the format. With no file, it prints a link to the puzzle. If the puzzle asks
    for an optimum, that is found first, and the model that is written allows only optimal solutions.

    \b
    .cnf, .dimacs                the model, as DIMACS
    .opb                         the model, as pseudo-Boolean constraints
    .pbtxt, .pb.txt, .textproto  the model, for CP-SAT
    .dlx                         the puzzle, as Knuth's DLX text
    .toml                        the puzzle, for puzzlelab
    .url, .fpuzzles              a link to the puzzle
    """
    form, puzzles = format_of(Path(output)) if output else "link", open_puzzles(puzzle, options)
    if output:
        protect_inputs(Path(output), *files_read(puzzle, puzzles, options))
    settings = settings_of(options, on_progress=lambda _: observer.progress("exporting"))
    made = exported(puzzles.only("export").puzzle, form, settings, any_score=any_score)
    made = replace(made, format=made.format or form)
    if output and made.status == "complete":
        write_atomically(Path(output), made.text)
    observer.report(None, made)
    observer.ended(made.status, f"exporting, so {output} is not written")
    return made


def format_of(path: Path) -> str:
    for suffix, name in FORMATS.items():
        if path.name.lower().endswith(suffix):
            return name
    raise unknown("export format", path.suffix, FORMATS)


def exported(puzzle: Puzzle[Any], form: str, settings: Settings, *, any_score: bool = False) -> Export:
    """The text in one of `FORMATS`. Where there is a goal, a model gets its optimum unless `any_score`."""
    is_model = form in ("DIMACS", "OPB", "CP-SAT")
    if not is_model and (settings.model or settings.solver_options != SolverOptions() or any_score):
        raise PuzzleError(
            f"the {form} format holds the puzzle and no model, so it takes no option for a model"
        )
    if form == "TOML":
        if not fits_toml(puzzle):
            raise Unsupported(f"TOML cannot hold None; put this line in a .json file: {puzzle.to_line()}")
        return Export(text=to_toml(puzzle), holds="the puzzle")
    if form == "link":
        link = family_of(puzzle).to_link(puzzle)
        site = (urlsplit(link).hostname or "").removeprefix("www.").removesuffix(".com")  # a game ID has none
        return Export(format=site, text=f"{link}\n", holds="a link to the puzzle")
    plain, monitor = replace(settings, on_progress=None), Monitor()
    task = partial(_model, puzzle, form, plain, any_score) if is_model else partial(_dlx, puzzle)
    made = supervise(task, monitor, settings.limits, settings.on_progress, in_worker=True)
    return made if made and not monitor.status else Export(status=monitor.status or "interrupted")


def _dlx(puzzle: Puzzle[Any], _: Monitor) -> Export:
    text = for_knuth(family_of(puzzle).to_dlx(puzzle))
    return Export(text=text, holds=_holds(puzzle, None, any_score=True))


def _model(puzzle: Puzzle[Any], form: str, settings: Settings, any_score: bool, monitor: Monitor) -> Export:
    if form == "OPB":
        if settings.solver_options.amo or settings.solver_options.cardinality:
            raise Unsupported("--amo and --cardinality are for CNF: OPB states each count as it is")
        settings = replace(settings, model=settings.model or default_model(puzzle, Question(), "cpsat"))
    choice = _model_choice(puzzle, replace(settings, engine="cpsat" if form == "CP-SAT" else "sat"))
    method: Any = choice.opener(puzzle)(monitor)
    if any_score and choice.model.is_staged:
        raise Unsupported(
            f"--any-score: the model {choice.model.name} grows in stages until it has a solution"
        )
    best = None if any_score else optimum_of(method)
    holds = _holds(puzzle, best, any_score)
    if not choice.model.finds_all:
        holds = "a solution if the puzzle has one, but not the puzzle's count"
    comments = [
        f"puzzlelab model {choice.model.name}: {choice.model.idea}",
        f"Puzzle: {puzzle.to_line()}",
        f"It holds {holds}.",
        "Count assignments of the decision variables alone: all others are auxiliary.",
    ]
    writers: dict[str, Callable[..., str]] = {"DIMACS": _dimacs, "OPB": _opb, "CP-SAT": _protobuf}
    return Export(
        text=writers[form](method, best, comments),
        holds=holds,
        model=choice.model.name,
        variables=int(monitor.stats["variables"]),
        constraints=int(monitor.stats["constraints"]),
        best=best,
    )


def _model_choice(puzzle: Puzzle[Any], settings: Settings) -> ModelChoice:
    try:
        choice = choose(puzzle, Question(), settings)
    except Unsupported:
        choice = choose(puzzle, Question(listing=True, limit=1), settings)  # a model that only finds one
    assert isinstance(choice, ModelChoice)
    return choice


def _holds(puzzle: Puzzle[Any], best: int | None, any_score: bool) -> str:
    if puzzle.goal is None:
        return "every solution"
    optimum = f"the {'most' if puzzle.goal.maximise else 'least'} {puzzle.goal.unit}"
    if any_score:
        return f"solutions of any score, not only those with {optimum}"
    return "no solution" if best is None else f"every solution with {optimum}, {best}"


def _dimacs(method: "Sat", best: int | None, comments: list[str]) -> str:
    from puzzlelab.engines.exports import dimacs

    return dimacs(*method.built(best), comments)


def _opb(method: "Sat", best: int | None, comments: list[str]) -> str:
    from puzzlelab.engines.exports import opb

    lowered, decisions = method.lower_whole(best)
    text, constraints = opb(lowered, decisions, comments)
    method.monitor.stats |= {"variables": lowered.variables, "constraints": constraints}
    return text


def _protobuf(method: "CpSat", best: int | None, comments: list[str]) -> str:
    model, decisions = method.prepared(best)
    if method.puzzle.goal is None:
        model.clear_objective()  # type: ignore[no-untyped-call]  # as the engine does: it would stop a count
    indices = " ".join(str(variable.index) for variable in decisions.variables)
    # A line end in a user's text must not end the comment.
    lines = [" ".join(comment.split()) for comment in [*comments, f"Decision variables: {indices}"]]
    return "".join(f"# {line}\n" for line in lines) + str(model.proto)

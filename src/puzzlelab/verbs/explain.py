"""`hint`, `explain`, `rate` and `generate`: the verbs for people who solve and set puzzles by hand."""

import inspect
import os
from collections.abc import Mapping
from functools import partial
from random import Random
from typing import Annotated, Any, Unpack

from puzzlelab.core.discovery import family_of
from puzzlelab.core.family import Explanation, Family, Style
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.engines.choice import SearchChoice
from puzzlelab.errors import PuzzleError
from puzzlelab.io.source import Source
from puzzlelab.runtime.cross_check import cross_check
from puzzlelab.runtime.jobs import supervise
from puzzlelab.runtime.settings import Limits
from puzzlelab.system import usable_cores
from puzzlelab.verbs import clues, oracle
from puzzlelab.verbs.calling import QUIET, Observer, open_puzzles, verb
from puzzlelab.verbs.cases import seed_or_new
from puzzlelab.verbs.loading import open_family
from puzzlelab.verbs.options import (
    Described,
    File,
    Keys,
    LimitOptions,
    Option,
    PuzzleArgument,
    PuzzleOptions,
    Seed,
    limits_of,
)

_TRIES_FOR_A_NEW_ONE = 20


@verb
def hint(
    puzzle: PuzzleArgument,
    *,
    progress: Annotated[
        File | None,
        Option("What you have filled in, written as the hints are, with ; between them.", "TEXT|FILE"),
    ] = None,
    observer: Observer = QUIET,
    **options: Unpack[PuzzleOptions],
) -> Explanation:
    """Show a next step, without giving the solution away.

    With --progress, it goes on from what you have filled in, or points out a mistake in it. The exit status
    is 1 if there is no step to show.
    """
    if progress and os.path.isfile(progress):  # noqa: PTH113 - unlike Path, it accepts a text that is too long
        progress = Source.open(str(progress)).text()
    return _explained("hint", puzzle, options, observer, str(progress) if progress else None)


@verb
def explain(
    puzzle: PuzzleArgument, *, observer: Observer = QUIET, **options: Unpack[PuzzleOptions]
) -> Explanation:
    """Say why a puzzle has no solution, or more than one.

    It names clues that cannot all hold, or shows two solutions. For a sudoku with one solution, it lists the
    steps by which a person could solve it.
    """
    return _explained("explain", puzzle, options, observer)


@verb
def rate(
    puzzle: PuzzleArgument, *, observer: Observer = QUIET, **options: Unpack[PuzzleOptions]
) -> Explanation:
    """Say how hard a sudoku is for a person.

    The rating is on the scale of the program Sudoku Explainer. A sudoku with no solution or with several has
    none, and the exit status is then 1.
    """
    return _explained("rate", puzzle, options, observer)


def _explained(
    name: str, puzzle: Described, options: Mapping[str, Any], observer: Observer, progress: str | None = None
) -> Explanation:
    puzzles, limits, explanation = open_puzzles(puzzle, options), limits_of(options), Explanation((), {})
    observer.opened(puzzles)
    for entry in observer.entries(puzzles, name):
        monitor = Monitor()
        monitor.cores = usable_cores()
        family = family_of(entry.puzzle)
        if name != "rate" and ((progress and not _takes_progress(family)) or _is_general(family, name)):
            _test_the_model(entry.puzzle, limits)
        made = supervise(partial(_explain, name, entry.puzzle, progress), monitor, limits, in_worker=True)
        if monitor.status or made is None:
            stopped = Result(status=monitor.status or "interrupted", found=0, reason=entry.puzzle.obstacle())
            observer.report(entry.place, stopped)
            observer.ended(stopped.status, f"running {name}")
        else:
            observer.report(entry.place, explanation := made)
    return explanation


def _explain(name: str, puzzle: Puzzle[Any], progress: str | None, monitor: Monitor) -> Explanation:
    family = family_of(puzzle)
    if name == "hint" and _takes_progress(family):
        return family.hint(puzzle, monitor, progress=progress)  # type: ignore[call-arg]
    if name == "hint" and (progress or _is_general(family, name)):
        return clues.hint(puzzle, monitor, progress)
    if name == "explain" and _is_general(family, name):
        return clues.explain(puzzle, monitor)
    explanation: Explanation = getattr(family, name)(puzzle, monitor)
    return explanation


def _takes_progress(family: Family[Any, Any]) -> bool:
    return "progress" in inspect.signature(family.hint).parameters


def _is_general(family: Family[Any, Any], name: str) -> bool:
    """Whether the family leaves this verb to its model."""
    return getattr(type(family), name) is getattr(Family, name)


def _test_the_model(puzzle: Puzzle[Any], limits: Limits) -> None:
    """A model that loses solutions would give hints that are false."""
    family = family_of(puzzle)
    search = None if family.code.is_trusted else family.default_strategy(puzzle, Question(listing=True))
    if search and (model := oracle.model_for(puzzle)):
        cross_check(puzzle, SearchChoice(family.strategies[search]), model, limits)


@verb
def generate(
    family: Annotated[
        Described, Option("A family's name, or its FILE.py. Default: sudoku.", "[FAMILY]")
    ] = "sudoku",
    *,
    keys: Keys = None,
    number: Annotated[int, Option("How many puzzles to make.", "N", ("--number", "-n"))] = 1,
    difficulty: Annotated[
        str | None, Option("For a sudoku: easy, medium, hard or diabolical.", "NAME")
    ] = None,
    symmetry: Annotated[
        str | None, Option("The pattern of a sudoku's clues: rotational, mirror or diagonal.", "NAME")
    ] = None,
    seed: Seed = None,
    observer: Observer = QUIET,
    **options: Unpack[LimitOptions],
) -> list[Puzzle[Any]]:
    """Make new puzzles with one solution, and print one a line.

    \b
    puzzlelab generate slitherlink size=10x10 --seed 1
    puzzlelab generate sudoku --number 10
    puzzlelab generate sudoku --difficulty hard --symmetry rotational
    puzzlelab generate sudoku size=7 regions=random cages=random
    """
    if number < 1:
        raise PuzzleError(f"the number must be 1 or more, not {number}")
    limits, random = limits_of(options), Random(seed_or_new(seed))
    make = partial(_generate, open_family(family, limits).puzzle, keys or {}, Style(difficulty, symmetry))
    puzzles: list[Puzzle[Any]] = []
    seen: set[str] = set()

    def on_poll(monitor: Monitor) -> None:
        share = (len(puzzles) + (monitor.share_done or 0)) / number
        observer.progress(f"making puzzle {len(puzzles) + 1} of {number}", share or None)

    while len(puzzles) < number:
        for _ in range(_TRIES_FOR_A_NEW_ONE):  # one is repeated only where the keys leave hardly any others
            made = supervise(partial(make, random), monitor := Monitor(), limits, on_poll, in_worker=True)
            if monitor.status or made is None:
                observer.report(f"puzzle {len(puzzles) + 1} of {number}", monitor.status)
                observer.ended(monitor.status, f"making puzzle {len(puzzles) + 1} of {number}")
                return puzzles
            puzzle, random = made
            if puzzle.to_line() not in seen:
                break
        seen.add(puzzle.to_line())
        puzzles.append(puzzle)
        observer.report(None, puzzle)
    return puzzles


def _generate(
    puzzle_class: type[Puzzle[Any]], keys: Mapping[str, Any], style: Style, random: Random, monitor: Monitor
) -> tuple[Puzzle[Any], Random]:
    """The generator of random numbers goes back too, since this is another process."""
    if _is_general(family := family_of(puzzle_class), "generate"):
        return clues.generate(puzzle_class, random, keys, monitor, style), random
    return family.generate(random, keys, monitor, style), random

"""From the user's options to one method."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

from puzzlelab.core.code import SourceFile, is_python_file
from puzzlelab.core.discovery import family_of
from puzzlelab.core.family import REFERENCE_SEARCH, Family, Strategy
from puzzlelab.core.method import FunctionSearch
from puzzlelab.core.model import Model, SolverOptions
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question
from puzzlelab.engines.choice import Choice, ModelChoice, SearchChoice
from puzzlelab.errors import PuzzleError, Unsupported, unknown
from puzzlelab.runtime.jobs import within
from puzzlelab.runtime.settings import Limits, Settings

M = TypeVar("M", Strategy, Model)

ENGINES = ("auto", "backtrack", "cpsat", "sat", "sweep", "cover", "propagate")
_LONGEST_HELD_LIST = 20


def choose(puzzle: Puzzle[Any], question: Question, settings: Settings) -> Choice:
    family = family_of(puzzle)
    family.require(puzzle, question)
    engine = valid_engine(settings.engine)
    strategy = settings.strategy or (REFERENCE_SEARCH if settings.watcher else None)
    tuned = settings.solver_options != SolverOptions()
    if (strategy or engine == "backtrack") and (
        settings.model or tuned or engine not in ("auto", "backtrack")
    ):
        raise PuzzleError(
            "a strategy, --watch and the backtrack engine do not go with a model or its options"
        )

    if engine == "auto" and not strategy and not settings.model:
        engine = _auto_engine(family, puzzle, question, settings)
    if strategy or engine == "backtrack":
        if settings.watcher and not settings.strategy and strategy not in family.strategies:
            raise Unsupported(f"--watch shows a search called {strategy}, and this family has none")
        if (strategy := strategy or family.default_strategy(puzzle, question)) is None:
            raise Unsupported(f"the {family.name} family has no search: it needs search(puzzle)")
        return SearchChoice(find_method(Strategy, family, strategy, settings.limits))

    name = settings.model or default_model(puzzle, question, engine, settings.solver_options)
    if name is None:
        raise Unsupported(f"the {family.name} family has no model for the engine {engine}")
    model = find_method(Model, family, name, settings.limits)
    if engine == "auto":
        is_encoded = settings.solver_options != SolverOptions(params=settings.solver_options.params)
        engine = "sat" if (model.is_cnf or is_encoded) and settings.solver_options.suits("sat") else "cpsat"
    _require_a_use(settings.solver_options, model, engine)
    model.require(puzzle, question)
    return ModelChoice(engine, model, settings.solver_options)


def first_choice(puzzle: Puzzle[Any], question: Question, settings: Settings) -> Choice:
    """As `choose`, for answering. With no search to begin with, `auto` takes the head of the portfolio."""
    choice = choose(puzzle, question, settings)
    # Only a race may try an engine on an optimum, since there the wrong one can take for ever.
    is_raced = not (settings.checkpoint or settings.cluster or is_long_list(question))
    if settings.is_auto and isinstance(choice, ModelChoice) and (is_raced or not puzzle.goal):
        for head in family_of(puzzle).portfolio(puzzle, question)[:1]:
            if not head.refutes_only and not head.strategy:
                with suppress(Unsupported):
                    return choose(puzzle, question, replace(settings, engine=head.engine))
    return choice


def is_long_list(question: Question) -> bool:
    """Whether the solutions are too many to hold back until a race is decided."""
    return question.listing and (question.limit or math.inf) > _LONGEST_HELD_LIST


def default_model(
    puzzle: Puzzle[Any], question: Question, engine: str, solver_options: SolverOptions | None = None
) -> str | None:
    """A family names one for `cpsat`, and perhaps one for `sat`. The other engines take the former."""
    family, engine = family_of(puzzle), engine.partition(":")[0]
    if engine in ("sweep", "cover", "propagate") or (solver_options and solver_options.integers):
        return family.default_model(puzzle, Question(), "cpsat")
    return family.default_model(puzzle, question, engine) or family.default_model(puzzle, question, "cpsat")


def _require_a_use(solver_options: SolverOptions, model: Model, engine: str) -> None:
    makes_clauses = engine.startswith("sat") or (engine == "cpsat" and model.is_cnf)
    if (solver_options.amo or solver_options.cardinality) and not makes_clauses:
        raise Unsupported(f"--amo and --cardinality are for CNF, and {model.name} on {engine} makes none")
    if solver_options.integers and (model.is_cnf or engine in ("cpsat", "propagate")):
        cause = (
            f"{model.name} is CNF already" if model.is_cnf else f"the {engine} engine keeps them as they are"
        )
        raise Unsupported(f"--integers turns the integers of a CP-SAT model into Booleans, and {cause}")
    if not solver_options.suits(engine):
        raise Unsupported(f"--graphs {solver_options.graphs} is not for {engine}; try ranks or layers")
    if solver_options.params and engine in ("sweep", "cover"):
        raise Unsupported(f"--param: the {engine} engine takes no parameters")


def find_method(kind: type[M], family: Family[Any, Any], name: str | Path, limits: Limits | None = None) -> M:
    """One of the family's strategies or models, or the one in a file. With `limits` the file is run now."""
    if is_python_file(name):
        method = kind.from_file(name)
        if limits and isinstance(code := method.code, SourceFile) and not code.has_run:
            within(limits, lambda: code.names, f"running {code.path}")
        return method
    known: Mapping[str, Any] = family.models if kind is Model else family.strategies
    if name not in known:
        raise unknown(f"{family.name} {kind.__name__.lower()}", str(name), known)
    return cast(M, known[str(name)])


def _auto_engine(
    family: Family[Any, Any], puzzle: Puzzle[Any], question: Question, settings: Settings
) -> str:
    if settings.solver_options != SolverOptions():
        return "sat" if settings.solver_options.suits("sat") else "cpsat"
    if engine := family.default_engine(puzzle, question):
        return engine
    search = family.default_strategy(puzzle, question)
    if search and family.models and (settings.checkpoint or settings.cluster) and not question.listing:
        # A search function is one part, unless its file splits it. A model always splits.
        kind = family.strategies[search].load()
        search = search if kind.polls or (issubclass(kind, FunctionSearch) and kind.has_parts()) else None
    if search or not family.models:
        return "backtrack"
    return "sat" if next(iter(family.models.values())).is_cnf else "cpsat"


def valid_engine(engine: str) -> str:
    if engine.startswith("sat:"):
        from puzzlelab.engines.sat.backends import backend_name

        backend_name(engine)
    elif engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    return engine

"""From the repeated options to the list of methods to time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from puzzlelab.core.code import is_python_file
from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import Entry
from puzzlelab.core.family import Strategy
from puzzlelab.core.formula import AT_MOST_ONE_ENCODINGS, CARDINALITY_ENCODINGS, Formula
from puzzlelab.core.graphs import GRAPH_ENCODINGS
from puzzlelab.core.model import INTEGER_ENCODINGS, Model, SolverOptions
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question
from puzzlelab.engines.sat.backends import BACKENDS
from puzzlelab.errors import Crash, PuzzleError, Unsupported
from puzzlelab.runtime.choose import ENGINES, default_model, find_method, valid_engine
from puzzlelab.runtime.worker import Overran, Worker
from puzzlelab.verbs.options import option_words
from puzzlelab.verbs.verify.program import Command, Program
from puzzlelab.verbs.verify.protocol import Conventions

_LOAD_SECONDS = 60.0
ALL = "all"
PROGRAM = "program"
"""The engine of a user's program."""
_MODELS_OWN: Sequence[str | None] = (None,)
"""With no encoding named, a model keeps its own."""


@dataclass(frozen=True)
class Contender:
    engine: str
    model: str | None = None
    strategy: str | None = None
    solver_options: SolverOptions = field(default_factory=SolverOptions)
    finds_one: bool = field(default=False, compare=False)
    """Whether it is asked for one solution, being unable to count as the others do."""
    named: bool = field(default=False, compare=False)
    """Whether the user asked for it by name, and so should get a row even if it refuses."""
    solver: str | None = None
    """The command of a user's program."""
    conventions: Conventions | None = None
    guesses_prints: bool = False
    """Whether the program's output has to show if it is a count, every solution or one."""
    is_batch_kernel: bool = False
    source: str | None = None
    """The file or family that states the puzzle, where several are set side by side."""

    @property
    def label(self) -> str:
        encodings = [
            (name, getattr(self.solver_options, name))
            for name in ("integers", "amo", "cardinality", "graphs")
        ]
        options = [f"{name}={value}" for name, value in [*encodings, *self.solver_options.params] if value]
        words = [self.engine, self.model, self.strategy, self.solver, *options]
        words += ["(batch)"] * self.is_batch_kernel + ["(finds one)"] * self.finds_one
        return f"{self.source}: " * bool(self.source) + " ".join(dict.fromkeys(filter(None, words)))


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The user's options. `all` stands for every name, and `sat:all` for every back end."""

    engines: Sequence[str] = ()
    models: Sequence[str] = ()
    strategies: Sequence[str] = ()
    amos: Sequence[str] = ()
    cardinalities: Sequence[str] = ()
    integers: Sequence[str] = ()
    graphs: Sequence[str] = ()
    params: Sequence[tuple[str, str]] = ()

    @property
    def encodes(self) -> bool:
        return bool(self.amos or self.cardinalities)


def contenders(puzzle: Puzzle[Any], question: Question, selection: Selection) -> list[Contender]:
    """What is named, in every combination that makes sense; with nothing named, all that the family has."""
    family = family_of(puzzle)
    engines = _expand(selection.engines, (name for name in ENGINES if name != "auto"))
    engines = [valid_engine(name) for name in _expand(engines, (f"sat:{n}" for n in BACKENDS), "sat:all")]
    solvers = [name for name in engines if name not in ("auto", "backtrack")]
    tuned = selection.encodes or bool(selection.params or selection.integers or selection.graphs)
    everything = not (engines or selection.models or selection.strategies or tuned)

    strategies = selection.strategies or ([ALL] if everything or "backtrack" in engines else [])
    chosen = [Contender("auto", named=True)] if "auto" in engines else []
    for name in _expand(strategies, family.strategies):
        find_method(Strategy, family, name)
        chosen.append(Contender("backtrack", strategy=name, named=name in strategies))

    models = selection.models or ([ALL] if everything or solvers or tuned else [])
    for name in _expand(models, family.models_for(puzzle)):
        chosen += _model_contenders(puzzle, question, name, solvers, selection)

    if everything and len(chosen) == 1 and not family.strategies:  # one model alone: compare the engines
        solvers = [each.engine for each in family.portfolio(puzzle, question)]
    if not selection.models and not selection.encodes:  # a family may have no CNF model of its own
        for engine in [each for each in solvers if all(each != other.engine for other in chosen)]:
            if default := default_model(puzzle, question, engine):
                chosen += _model_contenders(
                    puzzle, question, default, [engine], replace(selection, models=[default])
                )
    if not chosen:
        raise PuzzleError(f"the {family.name} family has no model that goes with these options")
    _require_a_use(selection, chosen)
    if len(chosen) == 1 and not engines and is_python_file(chosen[0].model or chosen[0].strategy):
        chosen += _yardsticks(puzzle, question, chosen[0].engine)
    return list(dict.fromkeys(chosen))


def program_contenders(
    commands: Sequence[Command], conventions: Conventions, *, guesses_prints: bool
) -> list[Contender]:
    if not commands and (conventions != Conventions() or not guesses_prints):
        option = [*option_words(conventions.options()), "--prints"][0]
        raise PuzzleError(f"{option} describes a program, so it goes with --solver")
    return [
        Contender(PROGRAM, named=True, solver=command, conventions=conventions, guesses_prints=guesses_prints)
        for command in dict.fromkeys(Program(each).command for each in commands)
    ]


def program_files(programs: Sequence[Contender]) -> list[str]:
    return [file for each in programs for file in Program(each.solver or "").files()]


def batch_kernels(first: Entry, chosen: Sequence[Contender]) -> list[Contender]:
    """For a file: a search that can take many puzzles in one call is timed that way too."""
    strategy = family_of(first.puzzle).answers.batch_strategy
    is_chosen = any(each.engine == "auto" or each.strategy == strategy for each in chosen)
    is_wanted = strategy and is_chosen and fits_a_block(first)
    return [Contender("backtrack", strategy=strategy, is_batch_kernel=True)] if is_wanted else []


def fits_a_block(entry: Entry) -> bool:
    try:
        family_of(entry.puzzle).answers.block([entry])
    except Unsupported:
        return False
    return True


def _expand(names: Iterable[str], known: Iterable[str], wildcard: str = ALL) -> list[str]:
    every = list(known)
    return list(dict.fromkeys(each for name in names for each in (every if name == wildcard else [name])))


def _model_contenders(
    puzzle: Puzzle[Any], question: Question, name: str, solvers: Sequence[str], selection: Selection
) -> Iterator[Contender]:
    model, named = find_method(Model, family_of(puzzle), name), name in selection.models
    if is_python_file(name) and not _loads(model):
        yield Contender(solvers[0] if solvers else "auto", name, named=True)  # its run reports the failure
        return
    finds_one = not (model.finds_all or question.wants_one)
    usual = "sat" if model.is_cnf or selection.integers else "cpsat"
    for engine in solvers or (["sat", "cpsat"] if selection.graphs else [usual]):
        if named or (solvers and ALL in selection.models) or _goes_unnamed(model, engine, selection):
            for solver_options in _solver_options(selection, model, engine):
                yield Contender(engine, name, None, solver_options, finds_one, named)


def _goes_unnamed(model: Model, engine: str, selection: Selection) -> bool:
    """Any model runs on any engine. Unless it is named, it runs only where the options speak of its kind."""
    if selection.integers:
        return not model.is_cnf
    return model.is_cnf or bool(selection.graphs) or not (selection.encodes or engine.startswith("sat"))


def _solver_options(selection: Selection, model: Model, engine: str) -> Iterator[SolverOptions]:
    """Every combination of the encodings that apply, and of the values given for each parameter."""
    makes_clauses = engine.startswith("sat") or (engine == "cpsat" and model.is_cnf)
    amos = _expand(selection.amos if makes_clauses else (), AT_MOST_ONE_ENCODINGS)
    cardinalities = _expand(selection.cardinalities if makes_clauses else (), CARDINALITY_ENCODINGS)
    integers = _expand(
        () if model.is_cnf or engine in ("cpsat", "propagate") else selection.integers, INTEGER_ENCODINGS
    )
    values: dict[str, list[tuple[str, str]]] = {}
    for pair in selection.params:
        values.setdefault(pair[0], []).append(pair)
    for amo, cardinality in product(amos or _MODELS_OWN, cardinalities or _MODELS_OWN):
        Formula(amo, cardinality)  # a mistyped name ends the command before any run
        for encoding, params in product(integers or _MODELS_OWN, product(*values.values())):
            for graphs in _expand(selection.graphs, GRAPH_ENCODINGS) or _MODELS_OWN:
                if (options := SolverOptions(amo, cardinality, params, encoding, graphs)).suits(engine):
                    yield options


def _require_a_use(selection: Selection, chosen: Sequence[Contender]) -> None:
    if selection.encodes and not any(
        each.solver_options.amo or each.solver_options.cardinality for each in chosen
    ):
        raise PuzzleError("--amo and --cardinality are for CNF models, and none is chosen")
    if selection.integers and not any(each.solver_options.integers for each in chosen):
        raise PuzzleError("--integers is for a CP-SAT model on another engine, and none is chosen")
    if len({each.engine.partition(":")[0] for each in chosen if each.solver_options.params}) > 1:
        raise PuzzleError("--param goes to one kind of solver: choose --engine cpsat, sat or propagate")


def _yardsticks(puzzle: Puzzle[Any], question: Question, engine: str) -> list[Contender]:
    """A user's file alone would be compared with nothing, so the family's defaults run beside it."""
    family = family_of(puzzle)
    strategy = family.default_strategy(puzzle, question)
    searches = [Contender("backtrack", strategy=strategy)] if strategy else []
    if engine in ("auto", "backtrack") and searches:
        return searches
    engine = "cpsat" if engine in ("auto", "backtrack") else engine
    model = default_model(puzzle, question, engine)
    return [Contender(engine, model), *searches] if model else searches


def _loads(model: Model) -> bool:
    """Try a user's file in another process, since even importing it may crash or hang."""
    process = Worker()
    try:
        process.call(_load, model, seconds=_LOAD_SECONDS)
    except (PuzzleError, Crash, Overran):
        return False
    finally:
        process.kill()
    return True


def _load(model: Model) -> bool:
    return model.is_cnf

"""Certificates: the solutions, and proofs for an outside checker that there are no others and none better."""

import os
import shutil
import textwrap
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Unpack

from puzzlelab import __version__
from puzzlelab.core.formula import Formula
from puzzlelab.core.model import Decisions
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Goal, Puzzle
from puzzlelab.core.result import Question, Result, summary
from puzzlelab.engines.choice import ModelChoice
from puzzlelab.engines.exports import dimacs
from puzzlelab.engines.lowering.to_cnf import any_of
from puzzlelab.engines.sat import Sat
from puzzlelab.engines.sat.backends import prover_name, refute
from puzzlelab.errors import PuzzleError, Unsupported, WrongSolution
from puzzlelab.io.files import protect_inputs
from puzzlelab.io.text import html_report, plural
from puzzlelab.runtime.choose import choose, valid_engine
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
    settings_of,
)
from puzzlelab.verbs.puzzle_files import fits_toml, to_toml

MOST_SOLUTIONS = 100_000

_STATEMENT = "claim.txt"
_HEADING = "A certificate from puzzlelab"
_PROOFS = ("no-solution", "no-more", "none-better")
_FILES = (
    "puzzle.toml", "puzzle.json", "model.py", "solutions.txt",
    *(f"{name}.{kind}" for name in _PROOFS for kind in ("cnf", "drat")),
    _STATEMENT,  # last, so that a folder that has it has all the rest
)  # fmt: skip

_CAVEAT = """\
A certificate is about the encoding. It needs no trust in a solver, but it does not show that the clauses \
state the puzzle's rules: for that, read model.py, which made them. Each listed solution has passed \
puzzlelab's rules checker, and can be replayed by hand."""
_LOWERING_CAVEAT = "The model is written for CP-SAT, so the clauses also rest on puzzlelab's lowering of it."
_STAGES_CAVEAT = """\
The model grows in stages, and the proofs go up to stage {}. That no later stage has a solution \
as good is the model's own claim."""


@dataclass(frozen=True)
class Certificate:
    result: Result
    """If it is not complete, nothing was written."""
    claims: dict[str, str]
    """What each pair of NAME.cnf and NAME.drat shows."""
    summary: str

    @property
    def count(self) -> int | None:
        return self.result.count

    @property
    def best(self) -> int | None:
        return self.result.best

    def _repr_html_(self) -> str:
        rows = [{"proof": name, "claim": claim} for name, claim in self.claims.items()]
        return html_report(
            "A certificate is written" if rows else f"No certificate: {self.result.status}", rows
        )

    def to_json(self) -> dict[str, Any]:
        return self.result.to_json() | {"proofs": self.claims}


class ProveOptions(PuzzleOptions, EncodingOptions, total=False):
    engine: Annotated[
        str, Option("sat, or sat:NAME for a CaDiCaL or Glucose solver.", "NAME", default="auto")
    ]
    model: Model


@verb
def prove(
    puzzle: PuzzleArgument,
    output: Annotated[File, Option("The folder to write.", "DIR", ("--output", "-o"))] = "certificate",
    *,
    observer: Observer = QUIET,
    **options: Unpack[ProveOptions],
) -> Certificate:
    """Write a proof of the count or optimum for other tools to check.

    The folder gets every solution, and pairs of files NAME.cnf and NAME.drat. With these, a DRAT checker such
    as drat-trim confirms that there are no other solutions and none better. The proof is about the model's
    clauses: use `check` to test the model against the rules.
    """
    puzzles, settings, folder = open_puzzles(puzzle, options), settings_of(options), Path(output)
    subject, monitor, start = puzzles.only("prove").puzzle, Monitor(), time.perf_counter()
    choice = _model_on_sat(subject, settings)
    _require_room(folder, files_read(puzzle, puzzles, options))
    with _draft_of(folder) as draft:  # the whole certificate is written, or nothing
        task = partial(_proved, subject, choice, draft.absolute())
        claims = supervise(task, monitor, settings.limits, observer.found_so_far, in_worker=True)
        if not monitor.status:
            _publish(draft, folder)
    seconds = round(time.perf_counter() - start, 6)
    result = Result(
        status=monitor.status or "complete",
        found=monitor.found,
        best=monitor.best,
        seconds=seconds,
        **choice.names,
    )
    certificate = Certificate(
        result, claims if claims and not monitor.status else {}, summary(subject, Question(), result)
    )
    observer.report(None, certificate)
    observer.ended(result.status)
    return certificate


def _proved(puzzle: Puzzle[Any], choice: ModelChoice, folder: Path, monitor: Monitor) -> dict[str, str]:
    prover = _Prover(puzzle, choice, monitor, folder)
    prover.run()
    return prover.claims


def _model_on_sat(puzzle: Puzzle[Any], settings: Settings) -> ModelChoice:
    question = Question(listing=True)
    engine = "sat" if valid_engine(settings.engine) == "auto" else settings.engine
    if engine.partition(":")[0] != "sat":
        raise Unsupported(f"only a SAT solver gives a proof, so prove cannot use the engine {engine}")
    prover_name(engine)
    choice = choose(puzzle, question, replace(settings, engine=engine))
    assert isinstance(choice, ModelChoice)
    return choice


class _Prover:
    """Lists the solutions with no symmetry and no weighted cases, then refutes what is left."""

    def __init__(self, puzzle: Puzzle[Any], choice: ModelChoice, monitor: Monitor, folder: Path) -> None:
        self.puzzle, self.choice, self.monitor, self.folder = puzzle, choice, monitor, folder
        self.sat = Sat(puzzle, monitor, choice.model, choice.solver_options, choice.engine)
        self.puzzle_file = "puzzle.toml" if fits_toml(puzzle) else "puzzle.json"
        self.best: int | None = None
        self.claims: dict[str, str] = {}

    def run(self) -> None:
        goal = self.puzzle.goal
        self.best = self.monitor.best = optimum_of(self.sat)
        solutions = {} if goal and self.best is None else self._solutions()
        within = f" with {_score(self.best, goal)}" if goal and self.best is not None else ""
        if solutions:
            claim = f"there is no solution{within} beyond the {len(solutions):,} in solutions.txt"
            self._refute("no-more", claim, *self.sat.built(self.best), list(solutions.values()))
        else:
            self._refute("no-solution", "there is no solution", *self._in_any_stage(None))
        if goal and self.best is not None:
            better = self.best + (1 if goal.maximise else -1)
            beyond = "more" if goal.maximise else "fewer" if goal.unit.endswith("s") else "less"
            claim = f"there is no solution with {_score(better, goal)} or {beyond}"
            self._refute("none-better", claim, *self._in_any_stage(better))
        self._write("solutions.txt", "".join("/".join(text.splitlines()) + "\n" for text in solutions))
        self._write(self.puzzle_file, to_toml(self.puzzle))
        self._write("model.py", self.choice.model.source)
        self._write(_STATEMENT, self._statement(len(solutions), within))

    def _solutions(self) -> dict[str, list[int]]:
        """Each solution's text, and the clause that excludes it and nothing else."""
        decisions = self.sat.decisions(self.best)
        solutions: dict[str, list[int]] = {}
        negated = [-variable for variable in decisions.variables]  # shared, which keeps the clauses small
        for values in self.sat.assignments(self.best, ()):
            solution = self.sat.decode(decisions, values)
            self.sat.require_legal(solution, self.best)
            if (text := self.puzzle.format_solution(solution)) in solutions:
                raise WrongSolution(text, "it comes twice, from two assignments of the decision variables")
            if len(solutions) == MOST_SOLUTIONS:
                raise Unsupported(
                    f"a certificate lists every solution, and there are over {MOST_SOLUTIONS:,}"
                )
            choices = zip(values, negated, decisions.variables, strict=True)
            solutions[text] = [is_false if value else is_true for value, is_false, is_true in choices]
            self.monitor.add(1)
        return solutions

    def _in_any_stage(self, score: int | None) -> tuple[Formula, Decisions[Any]]:
        """The clauses for this score. Those of a staged model cover every stage that has been searched."""
        stages = self.stages
        if not stages:
            raise Unsupported(
                f"the model {self.choice.model.name} rules out every stage before it states a constraint, "
                "so there is nothing for a SAT solver to prove"
            )
        if len(stages) == 1:
            return self.sat.built(score, stages[0])
        return any_of([self.sat.built(score, stage)[0] for stage in stages]), Decisions([], tuple)

    @property
    def stages(self) -> range:
        have_ended = self.choice.model.is_staged and self.puzzle.goal and self.best is None
        return range(self.sat.stage + (0 if have_ended else 1))

    def _refute(
        self,
        name: str,
        claim: str,
        formula: Formula,
        decisions: Decisions[Any],
        blocking: Sequence[list[int]] = (),
    ) -> None:
        comments = [f"If these clauses cannot all hold, {claim}."]
        if blocking:
            comments.append(f"The last {len(blocking)} clauses exclude those solutions, in their order.")
        prover = prover_name(self.choice.engine)
        refute([*formula.clauses, *blocking], prover, self.folder / f"{name}.drat", self.monitor)
        self._write(f"{name}.cnf", dimacs(formula, decisions, comments, blocking))
        self.claims[name] = claim

    def _write(self, name: str, text: str) -> None:
        self.monitor.check()
        (self.folder / name).write_text(text, encoding="utf-8")

    def _statement(self, count: int, within: str) -> str:
        answer = f"exactly {plural(count, 'solution')}{within}" if count else "no solution"
        method = f"the model {self.choice.model.name} and {prover_name(self.choice.engine)}"
        paragraphs = [
            f"{_HEADING} {__version__}, made with {method}",
            f"The puzzle in {self.puzzle_file} has {answer}{', and none better' if within else ''}.",
            *(f"{name}.drat refutes {name}.cnf: {claim}." for name, claim in self.claims.items()),
            "Check each pair with any DRAT checker, as in: drat-trim NAME.cnf NAME.drat",
            _CAVEAT,
            *([] if self.choice.model.is_cnf else [_LOWERING_CAVEAT]),
            *([_STAGES_CAVEAT.format(self.stages[-1])] if self.choice.model.is_staged else []),
        ]
        return "\n\n".join(textwrap.fill(text, 100, break_on_hyphens=False) for text in paragraphs) + "\n"


def _score(score: int, goal: Goal) -> str:
    if not goal.unit.endswith("s"):  # a name, such as X
        return f"{goal.unit} = {score:,}"
    return f"{score:,} {goal.unit.removesuffix('s') if score == 1 else goal.unit}"


def _require_room(folder: Path, inputs: Sequence[str | Path | None]) -> None:
    """An earlier certificate may be replaced; nothing else may."""
    protect_inputs(folder, *inputs)
    if not folder.exists():
        return
    if not folder.is_dir():
        raise PuzzleError(f"cannot write a certificate in {folder}: it is not a folder")
    statement = folder / _STATEMENT
    is_certificate = statement.is_file() and statement.read_bytes().startswith(_HEADING.encode())
    for path in (folder / name for name in _FILES):
        protect_inputs(path, *inputs)
        if path.exists() and not is_certificate:
            raise PuzzleError(f"{path} is in the way, and no part of a certificate; choose another folder")


@contextmanager
def _draft_of(folder: Path) -> Iterator[Path]:
    draft = (folder if folder.is_dir() else folder.parent).absolute() / f".certificate.{os.getpid()}.draft"
    try:
        draft.mkdir()
        yield draft
    except OSError as error:
        raise PuzzleError(f"cannot write {folder}: {error.strerror}") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _publish(draft: Path, folder: Path) -> None:
    if not folder.exists():
        draft.rename(folder)
        return
    _remove_certificate(folder)
    try:
        for name in _FILES:
            if (draft / name).exists():
                (draft / name).rename(folder / name)
    except BaseException:
        _remove_certificate(folder)
        raise


def _remove_certificate(folder: Path) -> None:
    for name in reversed(_FILES):
        (folder / name).unlink(missing_ok=True)

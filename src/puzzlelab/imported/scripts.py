"""Running an OR-Tools or CPMpy script, to see which models it solves and which variables it reads back.

This changes both libraries for good, so it is only ever called in a worker process of its own.
"""

import importlib.util
import inspect
import os
import re
import runpy
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ortools.sat.python import cp_model, cp_model_helper

from puzzlelab.core.code import known_paths, located
from puzzlelab.engines.protos import keep_empty_ranges, require_score, state_as_constraints
from puzzlelab.errors import PuzzleError
from puzzlelab.imported import keys_of, library_of, reads

_LISTING_SECONDS = 2.0
"""A script that lists all solutions has shown by then which variables it reads."""
_LIBRARIES = {"puzzlelab", "ortools", "absl", "click", "typer", "pandas", "numpy", *sys.stdlib_module_names}
_PROOF_WORK = 2.0
"""In CP-SAT's deterministic seconds, to show that the variables that were read fix all the others."""
# The older spellings of the solver's methods call the newer ones, but those of the callback do not.
_READERS = (
    "value", "boolean_value", "float_value", "values", "boolean_values", "float_values",
    "Value", "BooleanValue", "FloatValue", "Values", "BooleanValues",
)  # fmt: skip


@dataclass
class _Solved:
    text: str
    made: list[int] | None
    """In a CPMpy model, the script's own variables. Its `solve` reads all back, and `solveAll` counts so."""
    read: set[int] = field(default_factory=set)
    true: set[int] = field(default_factory=set)
    """Those that were read one at a time, and were 1."""
    optimum: int | None = None

    def keys(self, dependence: int) -> dict[str, Any]:
        keys, scanned = {"language": "cpsat", "text": self.text}, self.passed_over()
        read = self.read | scanned
        if not read or dependence == reads.STEADY:
            return keys | {"outputs": sorted(read) or self.made}
        if dependence == reads.SCAN and read == scanned:
            return keys | {"outputs": sorted(read)}
        return keys | {"reads_vary": not self._fixes_the_rest(read)}

    def _fixes_the_rest(self, shared: set[int]) -> bool:
        """Then reading more would not change the count. It holds if two copies of the model that share
        these variables cannot differ in another (Padoa's method).
        """
        proto = (model := cp_model.CpModel()).proto
        proto.parse_text_format(self.text)
        state_as_constraints(proto)
        if self.optimum is not None and proto.has_objective():
            require_score(proto, self.optimum, or_better=False)
        for clear in (proto.clear_objective, proto.clear_floating_point_objective, proto.clear_solution_hint):
            clear()
        size, length = len(proto.variables), len(proto.constraints)

        def moved(match: re.Match[str]) -> str:
            number = int(match[2])
            step = length if "intervals" in match[1] else 0 if max(number, ~number) in shared else size
            return f"{match[1]}: {number + step if number >= 0 else number - step}"

        references = r"(?m)^ *(vars|\w*literals?|f_direct|f_inverse|\w*intervals): (-?\d+)"
        proto.merge_text_format(re.sub(references, moved, str(proto)))
        others = sorted(set(range(size)) - shared)
        differences, variable = [model.new_bool_var("") for _ in others], model.get_int_var_from_proto_index
        for at, differs in zip(others, differences, strict=True):
            model.add(variable(at) < variable(at + size)).only_enforce_if(differs)
        model.add_bool_or(differences)
        solver = cp_model.CpSolver()
        solver.parameters.num_workers, solver.parameters.max_deterministic_time = 1, _PROOF_WORK
        return bool(solver.solve(model) == cp_model.INFEASIBLE)

    def passed_over(self) -> set[int]:
        """A script may read an "exactly one" only as far as the true Boolean. That tells it the rest too."""
        groups = list(_exactly_ones(self.text)) if self.true else []
        scanned, evidence = set[int](), set[int]()
        in_whole_groups = set().union(*filter(self.read.issuperset, groups))
        for group in groups:
            seen = group[: len(self.read.intersection(group))]
            if seen and seen[-1] in self.true and self.read.issuperset(seen):
                scanned.update(group)
                evidence.update(() if seen[-1] in in_whole_groups else seen)
        return scanned if len(evidence) > 1 else set()  # one Boolean alone is no scan


def _exactly_ones(text: str) -> Iterator[list[int]]:
    """The groups of variables of which just one is 1, such as the arcs that leave a node of a circuit."""
    (proto := cp_model_helper.CpModelProto()).parse_text_format(text)
    for constraint in (each for each in proto.constraints if not len(each.enforcement_literal)):
        groups: dict[int, list[int]] = {}
        if constraint.has_exactly_one():
            groups[0] = list(constraint.exactly_one.literals)
        elif constraint.has_linear() and {*constraint.linear.coeffs, *constraint.linear.domain} == {1}:
            groups[0] = list(constraint.linear.vars)
        elif constraint.has_circuit():
            for tail, literal in zip(constraint.circuit.tails, constraint.circuit.literals, strict=True):
                groups.setdefault(tail, []).append(literal)
        yield from (group for group in groups.values() if min(group, default=0) >= 0)


def models_solved_by(path: str) -> list[dict[str, Any]]:
    """The keys of a puzzle for each different model."""
    recorder = _Recorder()
    sys.argv, sys.dont_write_bytecode = [path], True
    sys.path.insert(0, str(Path(path).absolute().parent))
    os.environ["MPLBACKEND"] = "agg"  # a window would wait for ever
    warnings.simplefilter("ignore")
    sys.stdin, sys.stdout = Path(os.devnull).open(), Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    os.dup2(sys.stdout.fileno(), 1)  # CP-SAT writes its log there itself
    sys.meta_path.insert(0, _OnImport("cpmpy", recorder.watch_cpmpy))
    if "cpmpy" in sys.modules:
        recorder.watch_cpmpy()
    known_paths.add(path)
    names: dict[str, Any] = {}
    try:
        names = runpy.run_path(path, run_name="__main__")
    except SystemExit as ending:
        if ending.code and not recorder.solved:
            raise PuzzleError(
                f"{path}: the script ends with {ending.code!r} before it solves a model"
            ) from None
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "cpmpy":
            raise PuzzleError(f"{path}: it needs CPMpy: pip install 'puzzlelab[cpmpy]'") from None
        # A script may well assert the length of a list that was cut short.
        if not (recorder.has_cut_short and isinstance(error, AssertionError)):
            raise located(error) or PuzzleError(f"{path}: {type(error).__name__}: {error}") from None
    files = [Path(each) for each in sorted(recorder.files) if Path(each).is_file()]
    dependence = reads.dependence(map(Path.read_bytes, files), _READERS)
    found = [each.keys(dependence) for each in list(recorder.solved.values())]
    unsolved = {id(value): value for value in names.values() if library_of(value)}
    if not (found := found or list(map(keys_of, unsolved.values()))):
        raise PuzzleError(
            f"{path}: it has no subclass of puzzlelab.Puzzle, "
            "and solves no CP-SAT or CPMpy model when it is run"
        )
    return found


def _wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """The wrapper gets the original method before its arguments."""
    original = getattr(owner, name)
    setattr(owner, name, lambda *arguments, **options: wrapper(original, *arguments, **options))


class _Recorder:
    def __init__(self) -> None:
        self.solved: dict[str, _Solved] = {}
        self.has_cut_short = False
        self.files: set[str] = set()
        """The script's, and those of its own modules that led to a read."""
        self._latest: _Solved | None = None
        self._cpmpy_solver: Any = None
        """While CPMpy is solving."""
        self._made: set[str] = set()
        _wrap(cp_model.CpSolver, "solve", self._solve)
        for name in _READERS:
            for owner in (cp_model.CpSolver, cp_model.CpSolverSolutionCallback):
                if hasattr(owner, name):
                    _wrap(owner, name, self._read)
        for name in ("Solve", "SearchForAllSolutions"):
            setattr(cp_model.CpSolver, name, _solve_all if name != "Solve" else cp_model.CpSolver.solve)
        keep_empty_ranges()
        # OR-Tools' own `Proto` frees memory that the model still uses.
        _wrap(cp_model.IntVar, "Proto", lambda _, variable: variable.proto)

    def _solve(self, solve: Any, solver: Any, model: Any, *arguments: Any, **options: Any) -> Any:
        text, made = str(model.proto), None
        if self._cpmpy_solver:
            known = self._cpmpy_solver._varmap
            indices = (known[name].index for name in self._made if name in known)
            made = sorted({max(index, ~index) for index in indices})  # `~x` is a variable to CPMpy
        key = re.sub(r'name: "[BI]V\d+"', "", text)  # CPMpy numbers its own variables anew each time
        solved = self._latest = solver.puzzlelab_solved = self.solved.setdefault(key, _Solved(text, made))
        parameters = solver.parameters
        seconds = parameters.max_time_in_seconds
        if not parameters.enumerate_all_solutions or model.has_objective() or seconds <= _LISTING_SECONDS:
            status = solve(solver, model, *arguments, **options)
            if status == cp_model.OPTIMAL and model.has_objective():
                solved.optimum = round(solver.objective_value)
            return status
        parameters.max_time_in_seconds = _LISTING_SECONDS
        status = solve(solver, model, *arguments, **options)
        is_cut = status == cp_model.UNKNOWN or solver.wall_time > 0.9 * _LISTING_SECONDS
        parameters.max_time_in_seconds = seconds
        if status == cp_model.UNKNOWN:
            parameters.stop_after_first_solution = True
            status = solve(solver, model, *arguments, **options)
            parameters.stop_after_first_solution = False
        self.has_cut_short |= is_cut
        return cp_model.OPTIMAL if is_cut and status == cp_model.FEASIBLE else status

    def _read(self, read: Any, reader: Any, *arguments: Any, **options: Any) -> Any:
        solved, value = getattr(reader, "puzzlelab_solved", self._latest), read(reader, *arguments, **options)
        if solved and solved.made is None:
            frame = inspect.currentframe()
            while (frame := frame and frame.f_back) and frame.f_code is not models_solved_by.__code__:
                if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES:
                    self.files.add(frame.f_code.co_filename)
            for asked in (*arguments, *options.values()):
                for expression in asked if isinstance(asked, Iterable) else [asked]:
                    if isinstance(expression, cp_model.LinearExpr):
                        terms = cp_model_helper.FlatFloatExpr(expression)
                        solved.read.update(each.index for each in terms.vars)
                if isinstance(asked, cp_model.IntVar) and value == 1:
                    solved.true.add(asked.index)
        return value

    def watch_cpmpy(self) -> None:
        import cpmpy
        from cpmpy.expressions import variables
        from cpmpy.solvers.ortools import CPM_ortools

        def make(original: Any, variable: Any, *arguments: Any, **options: Any) -> None:
            original(variable, *arguments, **options)
            frame = inspect.currentframe()
            while frame and frame.f_globals.get("__name__") in (__name__, variables.__name__):
                frame = frame.f_back
            module = frame.f_globals.get("__name__", "") if frame else ""
            if not module.startswith("cpmpy.") or module.startswith("cpmpy.tools."):
                self._made.add(variable.name)

        def solve(original: Any, solver: Any, *arguments: Any, **options: Any) -> Any:
            self._cpmpy_solver = solver
            try:
                return original(solver, *arguments, **options)
            finally:
                self._cpmpy_solver = None

        _wrap(variables._NumVarImpl, "__init__", make)
        _wrap(CPM_ortools, "solve", solve)
        cpmpy.SolverLookup.get = classmethod(lambda _, name=None, model=None, **__: CPM_ortools(model))


def _solve_all(solver: Any, model: Any, callback: Any) -> Any:
    before, solver.parameters.enumerate_all_solutions = solver.parameters.enumerate_all_solutions, True
    status = solver.solve(model, callback)
    solver.parameters.enumerate_all_solutions = before
    return status


class _OnImport:
    """Calls a function once a module has been imported, so that a script without it need not wait for it."""

    def __init__(self, module: str, then: Callable[[], None]) -> None:
        self._module, self._then = module, then

    def find_spec(self, name: str, *_: Any, **__: Any) -> Any:
        if name != self._module:
            return None
        sys.meta_path.remove(self)
        if (spec := importlib.util.find_spec(name)) and spec.loader:
            _wrap(spec.loader, "exec_module", lambda run, module: (run(module), self._then()))
        return spec

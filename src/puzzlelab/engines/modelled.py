"""What all engines share: calling the model, its stages and its goal, and reading and checking solutions."""

import gc
import time
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, takewhile
from operator import index
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from puzzlelab.core.formula import Formula
from puzzlelab.core.graphs import Graph, recorded_graphs, start_recording
from puzzlelab.core.method import Method
from puzzlelab.core.model import Case, Decisions, Model, SolverOptions
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.solutions import standard_form
from puzzlelab.engines.graphs import encode
from puzzlelab.engines.protos import keep_empty_ranges, require_score, state_as_constraints
from puzzlelab.errors import PuzzleError, Unsupported, WrongSolution, excerpt
from puzzlelab.kernels.compiling import working_seconds

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

Cube = tuple[tuple[int, int], ...]
"""Fixed values, as (position among the decision variables, value)."""

Part = tuple[Cube, int]
"""A cube, and how many solutions each of its own stands for."""

Form = TypeVar("Form")
"""What an engine makes of a model."""

PARTS_WANTED = 64
SAMPLE = 1000
"""Where an engine counts without listing, so many solutions of an untrusted model are always checked."""
_CHECKING_SECONDS = 4.0
"""All of them are checked if that takes no longer than this."""


class StagesEnded(Unsupported):
    """A staged model has returned None: neither this stage nor a later one has a solution."""


class UnencodedFormula(Formula):
    """It keeps each count as it is stated, since an encoding would add variables that nothing determines."""

    def __init__(self) -> None:
        super().__init__()
        self.counts: list[tuple[int, list[int], int, int]] = []
        """How many clauses came before it, its literals, and the least and the most that may be true."""

    def at_most(self, literals: Iterable[int], bound: int, encoding: str | None = None) -> None:
        self.counts.append((len(self.clauses), list(map(int, literals)), 0, index(bound)))

    def exactly(self, literals: Iterable[int], bound: int, encoding: str | None = None) -> None:
        self.counts.append((len(self.clauses), list(map(int, literals)), index(bound), index(bound)))

    def at_most_one(self, literals: Iterable[int], encoding: str | None = None) -> None:
        self.at_most(literals, 1)

    def exactly_one(self, literals: Iterable[int], encoding: str | None = None) -> None:
        self.exactly(literals, 1)


class ModelMethod(Method[Puzzle[Any], Any], Generic[Form]):
    counts_classes = True
    counts_rotation_classes = True

    def __init__(
        self, puzzle: Puzzle[Any], monitor: Monitor, model: Model, solver_options: SolverOptions, engine: str
    ) -> None:
        super().__init__(puzzle, monitor)
        self.model = model
        self.solver_options = solver_options
        self.engine = engine
        self.is_trusted = model.code.is_trusted
        self.stage = 0
        self._has_stage = not model.is_staged
        self._prepared: dict[tuple[int, int | None], tuple[Form, Decisions[Any]]] = {}
        self._checking_seconds_left = _CHECKING_SECONDS

    @abstractmethod
    def prepare(self, best: int | None, stage: int) -> tuple[Form, Decisions[Any]]:
        """Build the model and put it in the engine's form. With `best`, no worse score is allowed."""

    @abstractmethod
    def assignments(self, best: int | None, cube: Cube) -> Iterator[Sequence[int]]:
        """Each assignment of the decision variables within the cube, once."""

    @abstractmethod
    def cubes(self, best: int | None) -> list[Cube]:
        """Cubes that split the assignments of any model, with none left out and none in two."""

    def prepared(self, best: int | None, stage: int | None = None) -> tuple[Form, Decisions[Any]]:
        if stage is None and best is not None and not self._has_stage:
            self.optimum()  # a worker, or a resumed count, is told the optimum but not its stage
        if (key := (self.stage if stage is None else stage, best)) not in self._prepared:
            with self.building():
                self._prepared = {key: self.prepare(best, key[0])}
        return self._prepared[key]

    def decisions(self, best: int | None) -> Decisions[Any]:
        return self.prepared(best)[1]

    def optimum(self) -> int | None:
        self._has_stage = True
        try:
            while (best := self.best_of_stage()) is None and self.model.is_staged:
                self.stage += 1
        except StagesEnded:
            return None
        return best

    def best_of_stage(self) -> int | None:
        """Ask for a better score until there is none."""
        assert self.puzzle.goal
        best, wanted = None, None
        while (values := next(self.assignments(wanted, ()), None)) is not None:
            self.require_legal(solution := self.decode(self.decisions(wanted), values), None)
            score = self.score(solution)
            if best is not None and (score <= best if self.puzzle.goal.maximise else score >= best):
                bound = f"require_score({wanted})" if self.model.is_cnf else f"an objective of {wanted}"
                raise WrongSolution(self.puzzle.format_solution(solution), f"{bound} allows it")
            best, wanted = score, score + (1 if self.puzzle.goal.maximise else -1)
        return best

    def score_at_optimum(self, values: Sequence[int], objective: int) -> int:
        """A count fixes the objective at the score, so one that differs would count other things."""
        self.require_legal(solution := self.decode(self.decisions(None), values), None)
        if (score := self.score(solution)) != objective:
            raise PuzzleError(
                f"{self.model.place}: the objective must be the score, but it is {objective:,} "
                f"on {self.puzzle.format_solution(solution)}, which scores {score:,}"
            )
        return score

    def solutions(self, best: int | None) -> Iterator[Any]:
        decisions = self.decisions(best)
        if decisions.hunch and self.monitor.limit == 1:
            ((cube, _),) = self._as_parts(decisions, [decisions.hunch])
            yield from islice(self._decoded(best, cube), 1)  # the caller stops at the first
        yield from self._decoded(best, ())

    def splits_freely(self, best: int | None) -> bool:
        # Classes come out right only if each weight stands for mirror images, and an untrusted model's need
        # not.
        may_weigh = self.is_trusted or not self.monitor.wants_classes
        return may_weigh and self.decisions(best).cases is not None

    def parts(self, best: int | None) -> list[Part]:
        decisions = self.decisions(best)
        if decisions.cases is None or not self.splits_freely(best):
            return [(cube, 1) for cube in self.cubes(best)]
        with self.model.blamed():
            cases = list(decisions.cases())
        return self._as_parts(decisions, cases)

    def count(self, best: int | None, part: Part | None) -> None:
        cube, weight = part or ((), 1)
        for solution in self._decoded(best, cube):
            self.tally(solution, best, weight)

    def require_legal(self, solution: Any, best: int | None) -> None:
        with self.model.blamed():  # a user's decode may return anything at all
            super().require_legal(solution, best)

    def takes_graph(self, graph: Graph) -> bool:
        """Whether the engine sees to this constraint itself. It then finds it in `recorded_graphs(target)`,
        or in `Lowered.graphs`. Any other is encoded in full.
        """
        return False

    def _call_model(self, target: Any, **extra: int) -> Decisions[Any]:
        function = self.model.function
        start_recording(target)
        with self.model.blamed():
            decisions = function(self.puzzle, target, **extra)
        if decisions is None and "stage" in extra:
            raise StagesEnded(f"the model {self.model.name} has no stage with a solution")
        if not isinstance(decisions, Decisions):
            raise PuzzleError(f"{self.model.place}: the model must return Decisions(variables, decode)")
        if self.solver_options.graphs and not recorded_graphs(target):
            raise Unsupported(f"--graphs: the model {self.model.name} has no graph constraint to encode")
        self._encode_other_graphs(target)
        self.monitor.check()
        self.monitor.stats["has_cases"] = decisions.cases is not None
        return decisions

    def _encode_other_graphs(self, target: Any) -> None:
        recorded = recorded_graphs(target) or []
        for graph in recorded:
            self.monitor.check()
            if not self.takes_graph(graph):
                encode(target, graph, self.solver_options.graphs)
        recorded[:] = filter(self.takes_graph, recorded)

    def build_cpsat(
        self, score: int | None, stage: int, *, or_better: bool = False
    ) -> tuple["CpModel", Decisions[Any]]:
        """A valid model. With a `score`, a constraint takes the place of the objective."""
        from ortools.sat.python import cp_model

        keep_empty_ranges()
        model = cp_model.CpModel()
        decisions = self._call_model(model, **({"stage": stage} if self.model.is_staged else {}))
        for variable in decisions.variables:
            if not isinstance(variable, cp_model.IntVar):
                raise PuzzleError(
                    f"{self.model.place}: decision variables must be variables, not expressions, numbers "
                    f"or lists, and one is {excerpt(repr(variable))}"
                )
        if not all(variable.model_proto is model.proto for variable in decisions.variables):
            raise PuzzleError(
                f"{self.model.place}: decision variables must come from the model that is passed in"
            )
        if self.puzzle.goal:
            self._require_objective(model.proto, self.puzzle.goal.maximise)
        elif model.proto.has_objective() and self._has_forgotten_the_goal:
            advice = "remove it, or give the class a `goal` and a method score(self, solution)"
            raise PuzzleError(
                f"{self.model.place}: it has an objective, but the puzzle has no goal; {advice}"
            )
        self.require_valid(model)
        state_as_constraints(model.proto)
        if score is not None:
            require_score(model.proto, score, or_better=or_better)
        return model, decisions

    @property
    def _has_forgotten_the_goal(self) -> bool:
        """The model's own file states a class with no goal. For another's class, an objective only steers."""
        return type(self.puzzle).goal is Puzzle.goal and self.model.code.defines(type(self.puzzle))

    def require_valid(self, model: "CpModel") -> None:
        if fault := model.validate():
            raise PuzzleError(f"{self.model.place}: CP-SAT rejects the model: {fault[:300]}")

    def _require_objective(self, proto: Any, maximise: bool) -> None:
        if maximise and proto.has_objective() and not len(proto.objective.vars):
            # OR-Tools keeps a constant, such as an empty sum, as if it were to be minimised.
            proto.objective.offset *= -(proto.objective.scaling_factor or 1)
            proto.objective.scaling_factor = -1
        if not proto.has_objective() or (proto.objective.scaling_factor < 0) != maximise:
            call = f"model.{'maximize' if maximise else 'minimize'}"
            raise PuzzleError(
                f"{self.model.place}: this puzzle has a goal: call {call} on its score, in integers"
            )

    def build_cnf(self, score: int | None, formula: Formula | None = None) -> tuple[Formula, Decisions[Any]]:
        """The clauses, allowing only solutions that reach `score` if one is given."""
        formula = formula or Formula(self.solver_options.amo, self.solver_options.cardinality)
        decisions = self._call_model(formula)
        if not all(type(number) is int and 0 < number <= formula.pool.top for number in decisions.variables):
            raise PuzzleError(f"{self.model.place}: each decision variable must come from formula.var()")
        if score is not None:
            with self.model.blamed():
                if decisions.require_score is None:
                    raise PuzzleError("this puzzle has a goal, so Decisions needs require_score")
                decisions.require_score(score)
            self._encode_other_graphs(formula)
        if not self.model.code.is_shipped:
            with self.model.blamed():
                require_own_variables(formula.clauses, formula)
        return formula, decisions

    def build_unencoded(self, score: int | None) -> tuple[UnencodedFormula, Decisions[Any]]:
        _, decisions = self.build_cnf(score, formula := UnencodedFormula())
        with self.model.blamed():
            require_own_variables([literals for _, literals, _, _ in formula.counts], formula)
        return formula, decisions

    def decode(self, decisions: Decisions[Any], values: Sequence[int]) -> Hashable:
        with self.model.blamed():
            solution: Hashable = decisions.decode(values)
            if not self.is_trusted:
                start = time.perf_counter()
                solution = standard_form(self.puzzle, solution, "decode returns")
                self.note("standardising_seconds", time.perf_counter() - start)
        return solution

    @contextmanager
    def building(self) -> Iterator[None]:
        # A model makes many small lists that all live on, so collecting among them only costs time.
        start, was_collecting = time.perf_counter(), gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_collecting:
                gc.enable()
            self.note("build_seconds", time.perf_counter() - start)

    def note(self, cost: str, amount: float) -> None:
        self.monitor.stats[cost] = self.monitor.stats.get(cost, 0) + amount

    def _as_parts(self, decisions: Decisions[Any], cases: Sequence[Case]) -> list[Part]:
        position = {_number(variable): at for at, variable in enumerate(decisions.variables)}

        def fixed(variables: Sequence[Any], value: int) -> Cube:
            if not all(_number(variable) in position for variable in variables):
                raise PuzzleError("a case may fix only decision variables, and takes no negated ones")
            return tuple((position[_number(variable)], value) for variable in variables)

        with self.model.blamed():
            return [(fixed(case.true, 1) + fixed(case.false, 0), case.weight) for case in cases]

    def _decoded(self, best: int | None, cube: Cube) -> Iterator[Any]:
        return self._distinct_solutions(best, self.assignments(best, cube))

    def _distinct_solutions(self, best: int | None, assignments: Iterable[Sequence[int]]) -> Iterator[Any]:
        """What these different assignments decode to. A user's model is held to earlier cubes too."""
        seen = set()
        for values in assignments:
            solution = self.decode(self.decisions(best), values)
            if solution in seen or (not self.is_trusted and self.origins.is_repeat(solution, tuple(values))):
                cause = "it comes twice, from two assignments of the decision variables"
                raise WrongSolution(self.puzzle.format_solution(solution), cause)
            seen.add(solution)
            yield solution

    def check_all(self, best: int | None, assignments: Iterable[Sequence[int]]) -> int:
        """Pass these solutions to the checker, and return their number."""
        checked = 0
        for solution in self._distinct_solutions(best, assignments):
            self.require_legal(solution, best)
            checked += 1
        return checked

    def check_if_quick(self, best: int | None, assignments: Iterable[Sequence[int]], expected: int) -> int:
        """`check_all`, but give up once the pace shows that so many would take too long."""
        start, allowed = working_seconds(), self._checking_seconds_left

        def is_on_course(numbered: tuple[int, Sequence[int]]) -> bool:
            self.monitor.check()
            done, spent = numbered[0], working_seconds() - start
            return spent < allowed / 20 or (spent < allowed and expected * spent < _CHECKING_SECONDS * done)

        checked = self.check_all(best, (each for _, each in takewhile(is_on_course, enumerate(assignments))))
        self._checking_seconds_left -= working_seconds() - start
        return checked


def require_own_variables(clauses: Sequence[Sequence[int]], formula: Formula) -> None:
    if set(map(type, chain.from_iterable(clauses))) - {int}:
        raise PuzzleError("a clause has a literal that is not a Python int; formula.add converts them")
    for literal in set(chain.from_iterable(clauses)):
        if not 0 < abs(literal) <= formula.pool.top:
            raise PuzzleError(f"a clause has the literal {literal}, which is not from formula.var()")


def _number(variable: Any) -> int:
    return int(getattr(variable, "index", variable))

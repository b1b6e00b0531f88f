"""The one interface behind every way of answering a puzzle: a search, or a model on an engine."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice
from numbers import Integral
from typing import Any, ClassVar, Generic, TypeVar, final

from puzzlelab.core.code import Code
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.solutions import Origins, frozen, require_legal, standard_form
from puzzlelab.core.symmetry import orbit, symmetries_of
from puzzlelab.errors import BrokenRule, PuzzleError, WrongSolution, excerpt

P = TypeVar("P", bound=Puzzle[Any])
S = TypeVar("S", bound=Hashable)

_SAMPLE = 1000


class Method(ABC, Generic[P, S]):
    """Only `solutions` is required, and `optimum` where the puzzle has a goal. The rest is for speed.

    Everywhere, `best` is the proved optimum, or None for a puzzle without a goal.
    """

    compiled: ClassVar[bool] = False
    """Whether the work happens in kernels that release the GIL, so that threads can share it."""
    counts_classes: ClassVar[bool] = False
    """Whether an overridden `count` honours `monitor.wants_classes`. If not, solutions are listed."""
    counts_rotation_classes: ClassVar[bool] = False
    """Whether it honours `monitor.rotations_only` too, as `tally` does."""
    is_trusted = True
    """As `Code.is_trusted`. What an untrusted method offers is standardised, and held against the rest."""

    def __init__(self, puzzle: P, monitor: Monitor) -> None:
        self.puzzle = puzzle
        self.monitor = monitor

    @abstractmethod
    def optimum(self) -> int | None:
        """Prove the best score. None means that there is no solution."""

    @abstractmethod
    def solutions(self, best: int | None) -> Iterable[S]:
        """Yield every solution once, lazily and in a fixed order. The caller counts and checks them."""

    def parts(self, best: int | None) -> Sequence[Any]:
        """Split the count into independent parts. None stands for the whole.

        Parts are tuples and numbers that depend on the puzzle alone: checkpoints store them.
        """
        return [None]

    def splits_freely(self, best: int | None) -> bool:
        """Whether counting part by part costs about as much as counting the whole."""
        return True

    def count(self, best: int | None, part: Any) -> int | None:
        """Count one part, or the whole for None. Return the number, or add to the monitor on the way."""
        self.count_by_listing(best)
        return None

    def listed(self, best: int | None) -> Iterator[S]:
        """The solutions as the verbs take them."""
        return iter(self.solutions(best))

    def count_by_listing(self, best: int | None) -> None:
        for solution in self.listed(best):
            self.tally(solution, best)

    @final
    def parts_to_count(self, best: int | None) -> Sequence[Any]:
        return [None] if self._must_list else self.parts(best)

    def count_part(self, best: int | None, part: Any) -> None:
        """`count`, unless classes are wanted and it cannot give them."""
        if self._must_list:
            self.count_by_listing(best)
        elif (number := self.count(best, part)) is not None:
            if not isinstance(number, Integral) or number < 0:
                raise PuzzleError(f"count must give a whole number, not {excerpt(repr(number))}")
            self.monitor.add(int(number))

    @property
    def _must_list(self) -> bool:
        is_able = self.counts_rotation_classes if self.monitor.rotations_only else self.counts_classes
        return self.monitor.wants_classes and not is_able

    def tally(self, solution: S, best: int | None, weight: int = 1) -> None:
        """Check a solution, and count it as `weight` solutions that are images of one another."""
        self.require_legal(solution, best)
        classes: Fraction | int = 0
        if self.monitor.wants_classes:
            classes = Fraction(weight, len(self.class_of(solution)))
        self.monitor.add(weight, classes)

    def require_legal(self, solution: S, best: int | None) -> None:
        """Raise `WrongSolution` unless the rules accept the solution."""
        try:
            require_legal(self.puzzle, solution)
            if best is not None and (score := self.score(solution)) != best:
                raise BrokenRule(f"it scores {score}, where the method claims an optimum of {best}")
        except BrokenRule as cause:
            raise WrongSolution(self.puzzle.format_solution(solution), str(cause)) from None

    def score(self, solution: S) -> int:
        if not isinstance(score := self.puzzle.score(solution), Integral):
            raise PuzzleError(f"score must give a whole number, not {score!r}")
        return int(score)

    def class_of(self, solution: S) -> set[S]:
        """The solutions that the symmetries make of this one."""
        images: set[Any] = orbit(solution, self.symmetries)
        for image in () if self.is_trusted else images - {solution}:
            try:
                require_legal(self.puzzle, image)
                if self.puzzle.goal and self.score(image) != self.score(solution):
                    raise BrokenRule("its score differs")
            except BrokenRule as cause:
                texts = map(self.puzzle.format_solution, (solution, image))
                raise PuzzleError("a symmetry turns {} into {}, but {}".format(*texts, cause)) from None
        return images

    @cached_property
    def origins(self) -> Origins:
        return Origins()

    @cached_property
    def symmetries(self) -> Sequence[Any]:
        """The moves under which classes are counted."""
        return symmetries_of(self.puzzle, rotations_only=self.monitor.rotations_only)


class Search(Method[P, S]):
    """A hand-written search. It calls `self.monitor.tick()` at each node, or `check()` now and then.

    With a goal, `solutions(None)` must yield every best solution, and may yield worse ones too.
    """

    handles: ClassVar[Collection[str] | None] = frozenset()
    """The puzzle features that it honours. The rest are refused. None stands for its file's `HANDLES`."""
    first_is_optimal: ClassVar[bool] = False
    """Whether the solutions come best first, so that the first is optimal and a worse one ends the list."""
    polls: ClassVar[bool] = True
    """Whether it polls its monitor many times a second."""
    _optimal: list[S] | None = None

    @classmethod
    def refusal(cls, puzzle: P) -> str | None:
        """Why it cannot take a puzzle whose features it handles, such as the size."""
        return None

    def optimum(self) -> int | None:
        assert self.puzzle.goal
        sign, best = -1 if self.puzzle.goal.maximise else 1, None
        optimal: list[S] = []
        for solution in self.listed(None):
            self.require_legal(solution, None)
            score = self.score(solution)
            if self.first_is_optimal:
                return score
            if best is None or sign * score < sign * best:
                best, optimal = score, []
            if score == best:
                optimal.append(solution)
        self._optimal = optimal
        return best

    def listed(self, best: int | None) -> Iterator[S]:
        if self._optimal is not None:
            return iter(self._optimal)
        return self._vetted(self.solutions(best), best)

    def count_part(self, best: int | None, part: Any) -> None:
        counts_unseen = type(self).count not in (Search.count, FunctionSearch.count) and not self._must_list
        if self.is_trusted or not counts_unseen:
            super().count_part(best, part)
            return
        # A count without listing shows the checker nothing, so it is held against the first solutions.
        sample, before = self._sample(best), self.monitor.found
        self.monitor.is_sampled |= sample == _SAMPLE
        super().count_part(best, part)
        counted = self.monitor.found - before
        if part is None and (counted < sample or counted > sample < _SAMPLE):
            listed = f"{sample:,}" if sample < _SAMPLE else f"{sample:,} or more"
            raise PuzzleError(f"{type(self).__name__} counts {counted:,} solutions, but lists {listed}")

    def _sample(self, best: int | None) -> int:
        if "_sampled" not in vars(self):
            self._sampled = 0
            for solution in islice(self.listed(best), _SAMPLE):
                self.require_legal(solution, best)
                self._sampled += 1
        return self._sampled

    def _vetted(self, offered: Iterable[Any], best: int | None, part: Any = None) -> Iterator[S]:
        """In their standard form, with none twice, and with none that is worse than the optimum."""
        needs_no_filter = best is None or type(self).optimum is not Search.optimum
        if self.is_trusted and self.polls and needs_no_filter:
            yield from offered
            return
        if not isinstance(offered, Iterable) or isinstance(offered, str):
            raise PuzzleError(f"a search must yield solutions, but returns {excerpt(offered)}")
        seen: set[Hashable] = set()
        for each in offered:
            self.monitor.check()
            solution: Any = standard_form(self.puzzle, each, "the search yields")
            if solution in seen:
                raise WrongSolution(self.puzzle.format_solution(solution), "the search yields it twice")
            if part is not None and self.origins.is_repeat(solution, part):
                cause = f"the search yields it for both part={part!r} and an earlier one"
                raise WrongSolution(self.puzzle.format_solution(solution), cause)
            seen.add(solution)
            if best is None or not self._is_worse(solution, best):
                yield solution
            elif self.first_is_optimal:
                return

    def _is_worse(self, solution: S, best: int) -> bool:
        assert self.puzzle.goal
        return self.score(solution) < best if self.puzzle.goal.maximise else self.score(solution) > best


class CompiledSearch(Search[P, S]):
    """A search whose work is done by Numba kernels that release the GIL."""

    compiled = True


class FunctionSearch(Search[Puzzle[Any], Any]):
    """A plain `search(puzzle)` function."""

    counts_classes = True
    counts_rotation_classes = True
    polls = False
    handles = None
    code: ClassVar[Code]
    function_name: ClassVar[str]
    lists_by_parts: ClassVar[bool] = False

    @staticmethod
    def calling(code: Code, function_name: str) -> type["FunctionSearch"]:
        return type("FunctionSearch", (FunctionSearch,), {"code": code, "function_name": function_name})

    @classmethod
    def has_parts(cls) -> bool:
        """A search that takes a `part` is shared out by the file's `parts(puzzle)`."""
        names = cls.code.names
        return "parts" in names and "part" in inspect.signature(names[cls.function_name]).parameters

    @classmethod
    def by_parts(cls) -> type["FunctionSearch"]:
        """The same search, listing one part after another, so that they can be held against the whole."""
        return type(cls.__name__, (cls,), {"lists_by_parts": True})

    def solutions(self, best: int | None, part: Any = None) -> Iterable[Any]:
        with self.code.blamed(search := self.code.names[self.function_name]):
            offered = search(self.puzzle, **({} if part is None else {"part": part}))
            if not isinstance(offered, Iterable) or isinstance(offered, str):
                raise PuzzleError(
                    f"{self.function_name} must yield solutions, but returns {excerpt(offered)}"
                )
        return offered

    def listed(self, best: int | None) -> Iterator[Any]:
        if not self.lists_by_parts:
            return self._blamed(super().listed(best))
        self.monitor.stats["by_parts"] = True
        return chain.from_iterable(self._listed_in(best, part) for part in self.parts(best))

    def parts(self, best: int | None) -> Sequence[Any]:
        if not self.has_parts() or self._optimal is not None:
            return [None]
        with self.code.blamed(split := self.code.names["parts"]):
            parts = [frozen(part) for part in split(self.puzzle)]
            if None in parts or len(set(parts)) < len(parts):
                raise PuzzleError("parts(puzzle) must give different parts, and None stands for the whole")
        return parts

    def splits_freely(self, best: int | None) -> bool:
        return False  # the parts are the user's, and may be very uneven

    def count(self, best: int | None, part: Any) -> None:
        for solution in self.listed(best) if part is None else self._listed_in(best, part):
            self.tally(solution, best)

    def _listed_in(self, best: int | None, part: Any) -> Iterator[Any]:
        return self._blamed(self._vetted(self.solutions(best, part), best, part))

    def _blamed(self, solutions: Iterator[Any]) -> Iterator[Any]:
        with self.code.blamed(self.code.names[self.function_name]):
            yield from solutions

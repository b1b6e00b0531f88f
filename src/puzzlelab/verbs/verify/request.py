"""What the user asks `verify` to do, and the puzzles that this names."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, get_args

from puzzlelab.core.code import is_python_file
from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import Entry
from puzzlelab.core.family import Family
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import PuzzleError, unknown
from puzzlelab.families import FAMILY_NAMES, names_a_family
from puzzlelab.processes import join_command
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.cases import require_known_keys
from puzzlelab.verbs.loading import Reading, open_family, open_input, with_decisions
from puzzlelab.verbs.sizes import keys_of_each_size
from puzzlelab.verbs.verify.program import Command
from puzzlelab.verbs.verify.protocol import Conventions
from puzzlelab.verbs.verify.trial import Only


@dataclass(frozen=True, kw_only=True)
class Request:
    puzzle: Puzzle[Any] | type[Puzzle[Any]] | str | Path
    keys: Mapping[str, Any] = field(default_factory=dict)
    file: str | None = None
    reading: Reading = field(default_factory=Reading)
    solver: Callable[[str], object] | Command | None = None
    answers: str | Path | None = None
    conventions: Conventions = field(default_factory=Conventions)
    random: int | None = None
    seed: int | None = None
    only: Only | None = None
    keep_going: bool = False
    shrink: bool = True
    hard: bool = True
    settings: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        if (self.solver is None) == (self.answers is None):
            raise PuzzleError(
                "verify takes either --solver, a program to run, or --answers, its saved output"
            )
        if self.only not in (None, *get_args(Only)):
            raise unknown("--only value", str(self.only), get_args(Only))
        if self.random is not None and self.random < 1:
            raise PuzzleError(f"--random takes 1 or more cases, not {self.random}")
        if self.random is not None and self.answers is not None:
            raise PuzzleError("--random goes with --solver: saved answers cannot be for new puzzles")
        if self.random is not None and not self.names_family:
            raise PuzzleError(
                f"--random takes a family and no file; the families are {', '.join(FAMILY_NAMES)}, or FILE.py"
            )
        if str(self.answers) == "-" and "-" in (self.puzzle, self.file):
            raise PuzzleError("the puzzles and the answers cannot both come from standard input")

    @property
    def names_family(self) -> bool:
        return (isinstance(self.puzzle, type) or names_a_family(self.puzzle)) and self.file is None

    @cached_property
    def family(self) -> Family[Any, Any]:
        named = self.puzzle
        return family_of(named) if isinstance(named, type) else open_family(str(named), self.settings.limits)

    @cached_property
    def each_size(self) -> list["Request"]:
        """A request for each size, if a key holds a range."""
        spread = keys_of_each_size(self.keys, lambda keys: replace(self, keys=keys)._open_as_given())
        return [replace(self, keys=keys) for keys in spread[2]] if spread else []

    @cached_property
    def wants_cases(self) -> bool:
        """A family's name asks for generated cases, unless its keys make up a whole puzzle."""
        if self.solver is None or not self.names_family:
            return False
        if self.each_size:
            return self.each_size[0].wants_cases
        family = self.family
        require_known_keys(family, self.keys)
        if self.random:
            return True
        if not family.has_cases:
            return not _make_a_puzzle(family, self.keys)
        return not self.keys or not _make_a_puzzle(family, self.keys)

    def open(self) -> tuple[Iterable[Entry], Path | None]:
        """The puzzles that are given, and their file if they have one. One puzzle alone comes in a list."""
        if not self.each_size:
            return self._open_as_given()
        (key,) = (key for key, value in self.each_size[0].keys.items() if value != self.keys[key])
        entries = []
        for request in self.each_size:
            place = f"{key}={request.keys[key]}"
            try:
                given, path = request._open_as_given()
                entries += [Entry(place, entry.puzzle) for entry in given]
            except PuzzleError as error:
                raise PuzzleError(f"with {place}: {error}") from None
        return iter(entries), path

    def _open_as_given(self) -> tuple[Iterable[Entry], Path | None]:
        if isinstance(self.puzzle, Puzzle):
            return [
                Entry(
                    "the puzzle given",
                    with_decisions(self.puzzle.with_keys(**self.keys), self.reading.decisions),
                )
            ], None
        if self.names_family and not (self.keys or _make_a_puzzle(self.family, {})):
            raise PuzzleError("--answers needs the puzzle that was answered: a file, or its keys")
        if isinstance(self.puzzle, type):
            return [Entry("the puzzle given", self.puzzle(**self.keys))], None
        puzzles = open_input(str(self.puzzle), self.keys, self.file, self.settings.limits, self.reading)
        single = puzzles.single
        return [
            Entry(single.place, single.puzzle, single.published)
        ] if single else puzzles.entries(), puzzles.path

    def command_line(self, solver: str, conventions: Conventions, seed: int | None) -> str:
        """This request, with another solver's command and other conventions."""
        words = ["--solver", solver, *conventions.options()]
        if not isinstance(self.puzzle, str | Path):
            return join_command(words)
        keys = [f"{key}={value}" for key, value in self.keys.items()]
        puzzles = [str(self.puzzle), *keys, *filter(None, [self.file])]
        puzzles += ["--ignore-unread"] * self.reading.ignore_unread
        settings = {"--only": self.only, "--random": self.random, "--seed": seed, "--at": self.reading.at}
        return self._command([*puzzles, *words, *([] if self.hard else ["--no-hard"])], settings)

    def replay_command(self, path: Path) -> str:
        """The command that tries the solver on a saved case."""
        family_file = [str(self.puzzle)] if is_python_file(self.puzzle) else []
        # Without its folder, a file called `sudoku` or `-` would be taken for something else.
        file = str(path) if path.is_absolute() else f"./{path}"
        words = [
            *family_file,
            file,
            "--solver",
            str(self.solver or "YOUR_SOLVER"),
            *self.conventions.options(),
        ]
        return self._command(words, {"--only": self.only})

    def _command(self, words: list[str], settings: dict[str, Any]) -> str:
        own = self.settings
        engine = None if own.engine == "auto" else own.engine
        settings = settings | {"--engine": engine, "--model": own.model, "--strategy": own.strategy}
        settings["--time-limit"] = own.limits.seconds
        options = [str(word) for pair in settings.items() if pair[1] is not None for word in pair]
        return join_command(["puzzlelab", "verify", *words, *options])


def _make_a_puzzle(family: Family[Any, Any], keys: Mapping[str, Any]) -> bool:
    try:
        puzzle = family.puzzle(**keys)
    except PuzzleError:
        return False  # if a value is bad, the first generated case is refused for it too
    main_key = next(iter(family.puzzle.model_fields), None)
    has_default = main_key and family.puzzle.model_fields[main_key].default_factory
    if has_default or not family.has_cases or main_key in keys or main_key not in puzzle.to_keys():
        return True
    # The family has filled its main key in: either from the others, or with a blank such as an empty grid.
    return bool(next(family.cases(Random(0), keys, few_solutions=True)) == puzzle)

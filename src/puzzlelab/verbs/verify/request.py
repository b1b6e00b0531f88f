"""What the user asks `verify` to do, and the puzzles that this names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, get_args

from puzzlelab.core.code import is_python_file, is_script
from puzzlelab.core.family import Family
from puzzlelab.errors import PuzzleError, unknown
from puzzlelab.families import FAMILY_NAMES, names_a_family
from puzzlelab.processes import join_command
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.calling import open_puzzles
from puzzlelab.verbs.cases import keys_of_each_size, require_known_keys, sizes_in
from puzzlelab.verbs.loading import Input, open_family
from puzzlelab.verbs.options import Described, File, PuzzleOptions, command_line, option_words, settings_of
from puzzlelab.verbs.verify.program import Command
from puzzlelab.verbs.verify.protocol import Conventions, conventions_of
from puzzlelab.verbs.verify.trial import Only


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the user asks `verify` to do."""

    puzzle: Described
    options: Mapping[str, Any]
    """Those that it shares with other verbs."""
    solver: Callable[[str], object] | Command | None
    answers: File | None
    random: int | None
    seed: int | None
    only: Only | None
    keep_going: bool
    shrink: bool
    hard: bool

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
        if str(self.answers) == "-" and "-" in (self.puzzle, self.options.get("file")):
            raise PuzzleError("the puzzles and the answers cannot both come from standard input")

    @property
    def keys(self) -> Mapping[str, Any]:
        return self.options.get("keys") or {}

    @cached_property
    def conventions(self) -> Conventions:
        return conventions_of(self.options)

    @cached_property
    def settings(self) -> Settings:
        return settings_of(self.options)

    @property
    def names_family(self) -> bool:
        return (isinstance(self.puzzle, type) or names_a_family(self.puzzle)) and not self.options.get("file")

    @cached_property
    def family(self) -> Family[Any, Any]:
        return open_family(self.puzzle, self.settings.limits)

    @cached_property
    def each_size(self) -> list["Request"]:
        """A request for each size, if a key holds a range."""
        spread = keys_of_each_size(self.keys, self._open_with)
        return [replace(self, options={**self.options, "keys": keys}) for keys in spread[2]] if spread else []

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

    def open(self) -> Input:
        """The puzzles that are given."""
        if self.names_family and not (self.keys or _make_a_puzzle(self.family, {})):
            raise PuzzleError("--answers needs the puzzle that was answered: a file, or its keys")
        sizes = sizes_in(self.keys, self._open_with)
        puzzles = Input(iter(sizes.entries), None) if sizes else self._open_with(self.keys)
        if puzzles.single:
            _ = puzzles.single.puzzle  # with no other puzzle to go on to, a bad one is raised
        return puzzles

    def _open_with(self, keys: Mapping[str, Any]) -> Input:
        return open_puzzles(self.puzzle, {**self.options, "keys": keys})

    def command_line(self, solver: str, conventions: Conventions, seed: int | None) -> str:
        """This request, with another solver's command and other conventions."""
        options = {"solver": solver, **conventions.options()}
        if not isinstance(self.puzzle, str | Path):
            return join_command(option_words(options))
        options |= {name: self.options.get(name) for name in PuzzleOptions.__annotations__}
        options |= {"random": self.random, "seed": seed, "no_hard": not self.hard}
        return command_line("verify", self.puzzle, options | self._judging)

    def replay_command(self, path: Path) -> str:
        """The command that tries the solver on a saved case."""
        # Without its folder, a file called `sudoku` or `-` would be taken for something else.
        file = str(path) if path.is_absolute() else f"./{path}"
        options = {"solver": str(self.solver or "YOUR_SOLVER"), **self.conventions.options(), **self._judging}
        if is_python_file(self.puzzle) and not is_script(self.puzzle):
            return command_line("verify", self.puzzle, options | {"file": file})
        return command_line("verify", file, options)

    @property
    def _judging(self) -> dict[str, Any]:
        """The options that bear on a verdict, whatever the puzzle."""
        given = {name: self.options.get(name) for name in ("engine", "model", "strategy", "time_limit")}
        return {"only": self.only} | {name: value for name, value in given.items() if value != "auto"}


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

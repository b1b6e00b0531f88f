"""The keys of a peg solitaire puzzle, and the checker.

A *jump* takes a peg over its neighbour into the empty hole beyond, and removes the neighbour.
A *move* is a run of consecutive jumps by one peg. A *game* is a sequence of jumps.
"""

import json
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, partial
from itertools import islice, permutations, product
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from puzzlelab.core.puzzle import Goal, Group, Puzzle
from puzzlelab.core.symmetry import automorphisms
from puzzlelab.errors import BrokenRule, PuzzleError, Unsupported, excerpt, unknown
from puzzlelab.families.peg import boards
from puzzlelab.families.peg.boards import Line, Point
from puzzlelab.families.peg.notation import (
    Game,
    Jump,
    format_game,
    has_names,
    in_brackets,
    moves_of,
    names_of,
    numbered,
    parse_game,
)


class Peg(Puzzle[Game]):
    """Peg solitaire on any board. Holes are numbered from 0 in reading order."""

    family = "peg"
    family_module = "puzzlelab.families.peg.family"
    plain_keys = frozenset(
        {"board", "lattice", "lines", "empty", "finish", "first", "shortest", "max_moves", "notation"}
    )

    board: str | None = Field(
        None,
        description="triangle:N, english, french, wiegleb, diamond, hoppers, or a drawing in # o and .",
    )
    lattice: str | None = Field(
        None, description="For a drawing: square (the default), diagonal or triangular (plus down-right)."
    )
    lines: tuple[Line, ...] | None = Field(
        None, description="Instead of a board, its straight triples: 0-1-3,0-2-5."
    )
    empty: tuple[int, ...] = Field(
        (), description="The holes that start empty, beside any o: 4 or 1,4 or d4."
    )
    finish: tuple[int, ...] | None = Field(
        None, description="The holes that hold the last pegs. By default, one peg anywhere."
    )
    first: Jump | None = Field(None, description="The first jump: 11-4 or d2-d4.")
    shortest: bool = Field(False, description="true: only solutions with the fewest moves count.")
    max_moves: int | None = Field(
        None, ge=0, description="Only solutions with at most this many moves count."
    )
    left: PositiveInt | Literal["fewest"] | None = Field(
        default=None, description="Instead of a finish: how many pegs are left anywhere, or fewest."
    )
    notation: Literal["numbers", "letters"] = Field(
        default="numbers", description="letters: solutions and hints are written as d2-d4."
    )

    def __init__(self, main_key: Any = None, /, **given: Any) -> None:
        named = [key for key in ("empty", "finish", "first") if has_names(given.get(key))]
        if named:
            shape = {key: given[key] for key in ("board", "lattice", "lines") if key in given}
            hole_names = Peg(main_key, **shape, empty=0).hole_names
            for key in named:
                try:
                    given[key] = numbered(given[key], hole_names)
                except PuzzleError as error:
                    raise PuzzleError(f"{key}: {error}") from None
        super().__init__(main_key, **given)
        self.__dict__["_was_given_names"] = bool(named)

    def features(self) -> frozenset[str]:
        return frozenset(
            "left=fewest" if key == "left" and self.left == "fewest" else key for key in super().features()
        )

    @cached_property
    def holes(self) -> int:
        """How many holes there are."""
        return max(map(max, self.lines)) + 1 if self.lines else len(self.points)

    @property
    def points(self) -> tuple[Point, ...]:
        """Each hole's (row, column). There are none if the board is given as `lines`."""
        return self._board.points

    @property
    def steps(self) -> tuple[Point, ...]:
        """From one point to the next along each direction of the lattice. Jumps go both ways."""
        return self._board.steps

    @cached_property
    def start(self) -> frozenset[int]:
        """The holes that start with a peg."""
        return frozenset(range(self.holes)).difference(self.empty, self._board.marked_empty)

    @property
    def pegs_left(self) -> int:
        """How many pegs a solution leaves; for `left=fewest`, at the least."""
        return len(self.finish) if self.finish else self.left if isinstance(self.left, int) else 1

    @property
    def length(self) -> int:
        """The number of jumps in every solution, since each takes one peg; for `left=fewest`, at the most."""
        return max(0, len(self.start) - self.pegs_left)

    @cached_property
    def hole_names(self) -> tuple[str, ...]:
        """Such as `d4`, where the board has rows and columns."""
        return names_of(self.points, self.steps)

    def jump_text(self, holes: Sequence[int]) -> str:
        """A jump or a move in the puzzle's notation: `4-16` or `d2-d4`."""
        known = self.hole_names if self.notation == "letters" else ()
        return "-".join(known[hole] if 0 <= hole < len(known) else str(hole) for hole in holes)

    def as_spoken(self) -> Self:
        """For people to read. One who has typed `d4` is answered so, while JSON keeps to `notation`."""
        return self.with_keys(notation="letters") if self.__dict__.get("_was_given_names") else self

    def check(self, solution: Game) -> None:
        pegs = set(self.start)
        for number, (source, target) in enumerate(solution, 1):
            if fault := self._fault(pegs, source, target):
                raise BrokenRule(f"jump {number}, {source} to {target}: {fault}")
            pegs ^= {source, self._jumped[source, target], target}
        if self.first and solution[:1] != (self.first,):
            raise BrokenRule(f"the first jump must be {self.first[0]} to {self.first[1]}")
        if self.finish and pegs != set(self.finish):
            raise BrokenRule(f"it ends with pegs on {_listed(pegs)}, not on {_listed(set(self.finish))}")
        if self.left != "fewest" and len(pegs) != self.pegs_left:
            raise BrokenRule(f"it leaves {len(pegs)} pegs, not {self.left or 'one'}")
        if self.max_moves is not None and (moves := len(moves_of(solution))) > self.max_moves:
            raise BrokenRule(f"it takes {moves} moves, and max_moves is {self.max_moves}")

    def _fault(self, pegs: set[int], source: int, target: int) -> str | None:
        for hole in (source, target):
            if not 0 <= hole < self.holes:
                return f"there is no hole {hole}; the holes are 0 to {self.holes - 1}"
        if (source, target) not in self._jumped:
            return "these holes are not the ends of a straight line of three"
        if source not in pegs:
            return f"hole {source} has no peg to move"
        if self._jumped[source, target] not in pegs:
            return f"hole {self._jumped[source, target]} has no peg to jump over"
        return f"hole {target} is not empty" if target in pegs else None

    def format_solution(self, solution: Game) -> str:
        if self.notation == "letters" and solution:
            return ",".join(map(self.jump_text, moves_of(solution)))
        return format_game(solution)

    def parse_solution(self, text: str) -> Game | None:
        return parse_game(in_brackets(text, self.hole_names))

    @property
    def goal(self) -> Goal | None:
        return Goal("pegs") if self.left == "fewest" else Goal("moves") if self.shortest else None

    def score(self, solution: Game) -> int:
        return len(self.start) - len(solution) if self.left == "fewest" else len(moves_of(solution))

    def obstacle(self) -> str | None:
        if self.left:
            too_many = isinstance(self.left, int) and self.left > len(self.start)
            return f"the start has only {len(self.start)} pegs" if too_many else None
        return _obstacle(self)

    def symmetries(self) -> Sequence[Callable[[Game], Game]]:
        return Group(partial(_relabelled, image) for image in self._images)

    def rotational_symmetries(self) -> Sequence[Callable[[Game], Game]]:
        if self.board is None:
            raise Unsupported("a board given as lines has no shape, so no rotation differs from a reflection")
        turns = _lattice_symmetries(self.points, self.steps, self._roles, reflections=False)
        return Group(partial(_relabelled, image) for image in turns)

    def to_keys(self) -> dict[str, Any]:
        plain = super().to_keys()
        if self.lines:
            plain["lines"] = ",".join("-".join(map(str, line)) for line in self.lines)
        if self.first:
            plain["first"] = f"{self.first[0]}-{self.first[1]}"
        return plain

    def to_line(self) -> str:
        """The board is spelt out as lines too, so that a solver needs to know no names or lattices."""
        empty = sorted(set(range(self.holes)) - self.start)
        spelt = super().to_keys() | {"empty": empty, "lines": self._lines}
        in_order = {key: spelt[key] for key in type(self).model_fields if key in spelt}
        return json.dumps({"family": self.family, **in_order})

    # Derived geometry

    @cached_property
    def _board(self) -> boards.PegBoard:
        if self.board is None:
            return boards.PegBoard((), (), ())
        try:
            return boards.read_board(self.board, self.lattice)
        except PuzzleError as error:
            raise PuzzleError(f"board: {error}") from None

    @cached_property
    def _jumped(self) -> dict[Jump, int]:
        """For each possible jump, the hole that it passes over."""
        if self.board is None:
            return {ends: over for a, over, b in self.lines or () for ends in ((a, b), (b, a))}
        hole_at = {point: hole for hole, point in enumerate(self.points)}
        leaps = {(reach * down, reach * across) for down, across in self.steps for reach in (2, -2)}
        return {
            (hole_at[r, c], hole_at[s, d]): hole_at[middle]
            for (r, c), (s, d) in permutations(self.points, 2)
            if (s - r, d - c) in leaps and (middle := ((r + s) // 2, (c + d) // 2)) in hole_at
        }

    @cached_property
    def _lines(self) -> tuple[Line, ...]:
        """Each line of three once, from its lower end, in order."""
        return tuple(sorted((a, over, b) for (a, b), over in self._jumped.items() if a < b))

    @cached_property
    def _images(self) -> list[tuple[int, ...]]:
        """The symmetries, as where each hole goes."""
        if self.board is None:
            return _line_symmetries(self._lines, self._roles)
        return _lattice_symmetries(self.points, self.steps, self._roles)

    @property
    def _roles(self) -> list[tuple[bool, ...]]:
        return [
            (hole in self.start, hole in (self.finish or ()), *(end == hole for end in self.first or ()))
            for hole in range(self.holes)
        ]

    # Reading the keys

    @model_validator(mode="before")
    @classmethod
    def _check_layout(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(board := _joined_rows(given.get("board")), str):
            boards.check_spaces(board, triangular=str(given.get("lattice")).lower() == "triangular")
        return given

    @field_validator("board", mode="before")
    @classmethod
    def _read_board(cls, value: Any) -> Any:
        value = _joined_rows(value)
        return boards.tidy(value) if isinstance(value, str) else value

    @field_validator("lattice")
    @classmethod
    def _read_lattice(cls, value: str | None) -> str | None:
        if value is not None and value.lower() not in boards.LATTICES:
            raise unknown("lattice", value, boards.LATTICES)
        return value and value.lower()

    @field_validator("lines", mode="before")
    @classmethod
    def _read_lines(cls, value: Any) -> Any:
        return None if value is None else boards.read_lines(value)

    @field_validator("empty", mode="before")
    @classmethod
    def _read_empty(cls, value: Any) -> Any:
        return () if value is None else boards.read_holes(value)

    @field_validator("finish", mode="before")
    @classmethod
    def _read_finish(cls, value: Any) -> Any:
        if value is None or (isinstance(value, str) and value.lower() in ("any", "anywhere")):
            return None
        if not (holes := boards.read_holes(value)):
            raise PuzzleError("it names no hole; for one peg anywhere, leave it out or write finish=any")
        return holes

    @field_validator("left", mode="before")
    @classmethod
    def _read_left(cls, value: Any) -> Any:
        if value is not None and not re.fullmatch(r"fewest|[1-9][0-9]{0,5}", str(value).lower()):
            raise PuzzleError(f"{excerpt(value)} is not a number of pegs, or fewest")
        return value.lower() if isinstance(value, str) else value

    @field_validator("first", mode="before")
    @classmethod
    def _read_first(cls, value: Any) -> Any:
        if value is None or (isinstance(value, str) and value.lower() == "any"):
            return None
        return boards.read_jump(value)

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.board is None and not self.lines:
            raise PuzzleError("give a board, such as board=triangle:5 or board=english, or lines=0-1-3,0-2-5")
        if self.board is not None and self.lines is not None:
            if self.lines != self._lines:
                raise PuzzleError("lines: they are not those of the board; give a board or lines, not both")
            self.__dict__["lines"] = None  # `to_line` writes both
        if self.lattice and boards.LATTICES[self.lattice] != self.steps:
            raise PuzzleError("lattice: it is for a drawing; a named board or lines fix the jumps already")
        for key, holes in (("empty", self.empty), ("finish", self.finish), ("first", self.first)):
            if holes and max(holes) >= self.holes:
                raise PuzzleError(
                    f"{key}: there is no hole {max(holes)}; the holes are 0 to {self.holes - 1}"
                )
        if self.left == 1:
            self.__dict__["left"] = None  # the default finish
        if self.left and self.finish:
            raise PuzzleError("left: the finish says already how many pegs are left; give one or the other")
        if self.left == "fewest" and self.shortest:
            raise PuzzleError(
                "left=fewest and shortest are two goals; find the pegs first, then give that number"
            )
        if self.notation == "letters" and not self.hole_names:
            raise PuzzleError(
                "notation: only holes on a square lattice, up to 26 wide, have names such as d4"
            )
        if len(self.start) == self.holes:
            raise PuzzleError("empty: no hole starts empty; name one, as in empty=4, or draw it as o")
        if self.first and (fault := self._fault(set(self.start), *self.first)):
            raise PuzzleError(f"first: {self.first[0]}-{self.first[1]} cannot be played: {fault}")
        return self


def _joined_rows(board: Any) -> Any:
    is_rows = isinstance(board, list | tuple) and all(isinstance(row, str) for row in board)
    return "\n".join(board) if is_rows else board


def _relabelled(image: tuple[int, ...], game: Game) -> Game:
    return tuple((image[source], image[target]) for source, target in game)


def _listed(holes: set[int]) -> str:
    return ",".join(map(str, sorted(holes))) or "no hole"


# Reasons for having no solution that need no search


def _obstacle(puzzle: Peg) -> str | None:
    start, finish, jumped = puzzle.start, puzzle.finish, puzzle._jumped
    finishes = [frozenset(finish)] if finish else [frozenset([hole]) for hole in range(puzzle.holes)]
    wanted = len(finishes[0])
    if start in finishes:
        return (
            "the start is already the finish, which leaves no room for the first jump"
            if puzzle.first
            else None
        )
    if len(start) <= wanted:
        return f"every jump takes a peg, but the start has {len(start)} and the finish has {wanted}"

    on_a_line = set().union(*puzzle._lines)
    for hole in sorted(start.symmetric_difference(finish or ()) - on_a_line):
        hint = "" if hole else " (holes are numbered from 0)"
        return f"hole {hole} is on no line of three, so no jump can fill or empty it{hint}"
    if not any(a in start and over in start and b not in start for (a, b), over in jumped.items()):
        return "no jump is possible at the start"

    # A jump flips the three holes of its line, so start and finish must differ by a sum of lines, mod 2.
    basis: list[int] = []
    for line in puzzle._lines:
        if rest := _remainder(_bits(line), basis):
            basis.append(rest)
    if all(_remainder(_bits(start ^ pegs), basis) for pegs in finishes):
        what = "the finish is not" if finish else "no single peg is"
        return f"{what} in the position class of the start, and no jump changes the class"
    return None


def _bits(holes: Iterable[int]) -> int:
    return sum(1 << hole for hole in holes)


def _remainder(vector: int, basis: list[int]) -> int:
    """What is left after elimination over GF(2): zero exactly for sums of the basis."""
    for member in basis:
        vector = min(vector, vector ^ member)
    return vector


# The symmetries that `--up-to-symmetry` means, each as the hole that every hole goes to.
#
# A hole's *role* is its part in the start, the finish and the first jump, which a symmetry must keep.

MOST_SYMMETRIES = 1_000
_MOST_TRIALS = 2_000_000


def _lattice_symmetries(
    points: Sequence[Point], steps: Sequence[Point], roles: Sequence[object], *, reflections: bool = True
) -> list[tuple[int, ...]]:
    """The rotations and reflections of the lattice that map the board onto itself."""
    directions = {*steps, *((-down, -across) for down, across in steps)}
    hole_at = {point: hole for hole, point in enumerate(points)}
    images = set()
    for a, b, c, d in product((-1, 0, 1), repeat=4):
        is_wanted = reflections or a * d - b * c > 0
        if is_wanted and {(a * y + b * x, c * y + d * x) for y, x in directions} == directions:
            turned = [(a * y + b * x, c * y + d * x) for y, x in points]
            (top, left), (home_y, home_x) = min(turned), min(points)
            image = [hole_at.get((y - top + home_y, x - left + home_x), -1) for y, x in turned]
            if -1 not in image and [roles[hole] for hole in image] == list(roles):
                images.add(tuple(image))
    return sorted(images)


def _line_symmetries(lines: Sequence[Line], roles: Sequence[Hashable]) -> list[tuple[int, ...]]:
    """A board given as lines has no shape, so any relabelling that keeps its lines is a symmetry."""
    images = list(islice(automorphisms(roles, lines, _MOST_TRIALS), MOST_SYMMETRIES + 1))
    if len(images) > MOST_SYMMETRIES:
        raise Unsupported(f"these lines have over {MOST_SYMMETRIES:,} symmetries, which is the limit")
    return sorted(images)

"""What all genres share: the keys, the solution's text, clues that can be taken away, and new puzzles."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from puzzlelab.core.formula import Formula
from puzzlelab.core.grid import Cell, Edge, Grid, cell_name
from puzzlelab.core.model import Decisions
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import BrokenRule, PuzzleError, Unsupported, excerpt, unknown
from puzzlelab.io.links import Shared, shared_puzzle
from puzzlelab.pencil import planting
from puzzlelab.pencil.drawing import Drawing
from puzzlelab.pencil.game_ids import GameId
from puzzlelab.pencil.state import State
from puzzlelab.pencil.text import BLANK, SIDES, Rows, board_of, board_of_size, in_rows, labelled, tokens_of
from puzzlelab.pencil.urls import Link

Solution = tuple[int, ...]
"""A value for each of the puzzle's `places`."""
Draft = tuple[Any, Mapping[Any, int | None]]
"""A puzzle and one of its solutions, in which places that are left out have the value 0."""

_SPELLINGS = {"■": "#", "█": "#", "○": "w", "●": "b", "↑": "^", "→": ">", "↓": "v", "←": "<"}
_BESIDE = {"top": "above column", "bottom": "below column", "left": "left of row", "right": "right of row"}
_TRIES_TO_PLANT = 300


class Genre(Puzzle[Solution]):
    """A puzzle on a grid. A genre extends one of the kinds, and may add keys such as `regions` or `top`."""

    expects_unique = True
    family_base = "puzzlelab.pencil.family:GenreFamily"

    link: ClassVar[Link | None] = None
    game_id: ClassVar[GameId | None] = None
    marks: ClassVar[tuple[str, str]] = (r"[1-9][0-9]{0,3}|\?", "a number from 1, or ?")
    """A pattern for what a cell may hold, and the same in words."""
    spellings: ClassVar[Mapping[str, str]] = {}
    """Other ways to write a cell."""
    symbols: ClassVar[Mapping[str, str]] = {}
    """The marks that are drawn as one of `drawing.SYMBOLS`."""
    removal: ClassVar[tuple[str, str] | None] = (".+", "")
    """A pattern for each clue in a cell, and what is left when it is taken away. None: they must stay."""
    is_square: ClassVar[bool] = False
    has_room_clues: ClassVar[bool] = False
    """Whether a clue belongs to its whole region."""
    small_sizes: ClassVar[range] = range(2, 6)
    """The heights and widths of generated cases."""

    grid: Rows = Field(
        default=(), description="The cells, with . for a blank: 2../..3/... Or a URL or game ID."
    )

    # The puzzle as it is given

    @model_validator(mode="before")
    @classmethod
    def _normalise(cls, keys: dict[str, Any]) -> dict[str, Any]:
        if isinstance(keys.get("grid"), str) and (shared := shared_puzzle(keys["grid"])):
            keys = cls.keys_of(shared) | {key: value for key, value in keys.items() if key != "grid"}
        if "grid" not in keys:
            sides = [keys[name] for name in SIDES if isinstance(keys.get(name), str) and keys[name].strip()]
            size = len(tokens_of(sides[0])[0]) if sides else 0
            return keys | {"grid": [BLANK * size] * size} if cls.is_square and size else keys
        grid = tuple(tuple([cls.standard(token) for token in row]) for row in tokens_of(keys["grid"]))
        if "regions" in keys and all(set(row) == {BLANK} for row in grid):
            labels = tokens_of(keys["regions"])
            grid = () if list(map(len, grid)) == list(map(len, labels)) else grid
        return keys | {"grid": grid}

    @classmethod
    def standard(cls, token: str) -> str:
        """What a cell holds, in its usual spelling."""
        if token == BLANK or token in cls.spellings:
            return cls.spellings.get(token, token)
        token = "".join(_SPELLINGS.get(character, character) for character in token.lower())
        token = cls.spellings.get(token, token)
        return token[:-1] + cls.spellings.get(token[-1], token[-1]) if not token[-1].isdigit() else token

    @model_validator(mode="after")
    def _require_sense(self) -> Self:
        if flaw := next(self.flaws(), None):
            raise PuzzleError(flaw)
        return self

    @classmethod
    def keys_of(cls, shared: Shared) -> dict[str, Any]:
        if not (reader := cls.game_id if shared.is_game_id else cls.link):
            kind = "game ID" if shared.is_game_id else "puzz.link URL"
            raise PuzzleError(f"the {cls.family} family has no {kind}")
        own = reader.game.lower() if isinstance(reader, GameId) else reader.name
        if shared.genre != own:
            shared.require_family(cls.family)
        keys = reader.read(shared.rest)
        if "borders" in keys and "borders" not in cls.model_fields:
            raise PuzzleError(f"the border {keys['borders'].split()[0]} has the same region on both sides")
        return keys

    def flaws(self) -> Iterator[str]:
        """Why the keys make no puzzle of this genre."""
        if not (self.grid or self._labels):
            yield "the key 'grid' is missing"
        board = self.board
        if self._labels and (len(self._labels), len(self._labels[0])) != (board.height, board.width):
            yield f"the grid is {board.width}x{board.height}, and the regions have another size"
        if self.is_square and board.height != board.width:
            yield f"the board must be square, and it is {board.width}x{board.height}"
        for token in dict.fromkeys(self.clues.values()):
            if not re.fullmatch(self.marks[0], token):
                cell = next(cell for cell, own in self.clues.items() if own == token)
                yield f"{cell_name(cell)} has {excerpt(token)}, and takes . or {self.marks[1]}"
        for name in SIDES:
            if (given := len(getattr(self, name, ()))) not in (0, wanted := len(self.lines_from(name))):
                yield f"{name} has {given} clues, and the board has {wanted} lines for them"
        for a, b in getattr(self, "borders", ()):
            if b not in board or self.room_of[a] is not self.room_of[b]:
                yield f"the border {cell_name(a)}-{cell_name(b)} is not inside a region"
        for room in self.rooms if self.has_room_clues else ():
            if len(clued := [cell_name(cell) for cell in room if cell in self.clues]) > 1:
                yield f"one region has clues at both {clued[0]} and {clued[1]}"

    @classmethod
    def of(
        cls, board: Grid, clues: Mapping[Cell, object], rooms: Iterable[Iterable[Cell]] = (), **keys: Any
    ) -> Self:
        """The puzzle with these clues, and these regions if the genre has them."""
        return cls(
            grid=in_rows(board, clues), **({"regions": labelled(board, rooms)} if rooms else {}), **keys
        )

    @property
    def _labels(self) -> Sequence[Sequence[str]]:
        return getattr(self, "regions", ())

    @cached_property
    def board(self) -> Grid:
        rows = self.grid or self._labels
        return board_of(len(rows), len(rows[0]))

    @cached_property
    def clues(self) -> dict[Cell, str]:
        """What is written in each cell that is not blank."""
        return {
            (r, c): token for r, row in enumerate(self.grid) for c, token in enumerate(row) if token != BLANK
        }

    @cached_property
    def numbers(self) -> dict[Cell, int]:
        """The clues that are plain numbers."""
        return {cell: int(token) for cell, token in self.clues.items() if token.isdigit()}

    @cached_property
    def rooms(self) -> list[list[Cell]]:
        """The cells of each region, in reading order."""
        rooms: dict[str, list[Cell]] = {}
        for r, row in enumerate(self._labels):
            for c, label in enumerate(row):
                rooms.setdefault(label, []).append((r, c))
        return list(rooms.values())

    @cached_property
    def room_of(self) -> dict[Cell, list[Cell]]:
        return {cell: room for room in self.rooms for cell in room}

    @cached_property
    def walls(self) -> set[Edge]:
        """The pairs of neighbours with a border between them: in different regions, or in `borders`."""
        room_of = self.room_of
        between = {(a, b) for a, b in self.board.edges if room_of[a] is not room_of[b]} if room_of else set()
        return between.union(getattr(self, "borders", ()))

    def clue_in(self, room: Iterable[Cell]) -> str | None:
        return next((self.clues[cell] for cell in room if cell in self.clues), None)

    def side(self, name: str) -> tuple[str, ...]:
        return getattr(self, name, ()) or (BLANK,) * len(self.lines_from(name))

    def lines_from(self, name: str) -> list[list[Cell]]:
        """The rows or columns, as one who stands on this side sees them."""
        lines = self.board.columns if name in ("top", "bottom") else self.board.rows
        return lines if name in ("top", "left") else [line[::-1] for line in lines]

    @cached_property
    def outside(self) -> list[tuple[str, int, list[Cell]]]:
        """Each clue beside the board: its name, its number, and its line from the nearest cell on."""
        return [
            (f"the {token} {_BESIDE[name]} {at}", int(token), line)
            for name in SIDES
            for at, (token, line) in enumerate(zip(self.side(name), self.lines_from(name), strict=True), 1)
            if token != BLANK
        ]

    # Solutions

    @property
    @abstractmethod
    def layout(self) -> Sequence[Sequence[Any]]:
        """The cells or edges that a solution fills, in the rows of its text."""

    @cached_property
    def places(self) -> list[Any]:
        return [place for row in self.layout for place in row]

    def options(self, place: Any) -> Sequence[int]:
        """The values that the reference search tries."""
        return (0, 1)

    @abstractmethod
    def faults(self, state: State) -> Iterator[str]:
        """The broken rules, each with its place. On a partly filled board, only those past mending."""

    def state_of(self, solution: Sequence[int | None]) -> State:
        return State(zip(self.places, solution, strict=False))

    def check(self, solution: Solution) -> None:
        if len(solution) != len(self.places):
            raise BrokenRule(f"it has {len(solution)} values, not {len(self.places)}")
        state = self.state_of(solution)
        for place, value in state.items():
            if value not in self.options(place):
                raise BrokenRule(f"{self.name_of(place)} cannot be {self.written(place, value)}")
        if fault := next(self.faults(state), None):
            raise BrokenRule(fault)

    def name_of(self, place: Any) -> str:
        return cell_name(place)

    @abstractmethod
    def alphabet(self, place: Any) -> str:
        """The character for each value. With none, values are written as numbers."""

    def written(self, place: Any, value: int | None) -> str:
        alphabet = self.alphabet(place)
        return "?" if value is None else alphabet[value] if value in range(len(alphabet)) else str(value)

    def format_solution(self, solution: Solution) -> str:
        if len(solution) != len(self.places):
            return str(solution)
        state = self.state_of(solution)
        comma = "" if not self.places or self.alphabet(self.places[0]) else ","
        rows = ([self.written(place, state[place]) for place in row] for row in self.layout)
        return "/".join(map(comma.join, rows))

    def parse_solution(self, text: str) -> Solution | None:
        if not re.fullmatch(r"[-=|H#.,/\d\s]*", text) or (self.places and not text.strip()):
            return None
        return tuple(value or 0 for value in self._values_in(text))

    def _values_in(self, text: str) -> list[int | None]:
        rows = [row for row in re.split(r"[/\n]", text) if row.strip()]
        if len(rows) != len(self.layout):
            raise BrokenRule(f"it has {len(rows)} rows, not {len(self.layout)}")
        values: list[int | None] = []
        for number, (row, places) in enumerate(zip(rows, self.layout, strict=True), 1):
            marks = re.findall(r"[^\s,]" if self.alphabet(places[0]) else r"[^\s,]+", row)
            marks = list(marks[0]) if len(marks) == 1 < len(places) else marks
            if len(marks) != len(places):
                raise BrokenRule(f"row {number} has {len(marks)} marks, not {len(places)}")
            for mark, place in zip(marks, places, strict=True):
                alphabet = self.alphabet(place)
                if mark != "?" and not (mark in alphabet if alphabet else re.fullmatch("[0-9]{1,9}", mark)):
                    raise BrokenRule(f"{self.name_of(place)} cannot be {excerpt(mark)}")
                values.append(None if mark == "?" else alphabet.index(mark) if alphabet else int(mark))
        return values

    # For the model, and for hints

    @abstractmethod
    def variable_name(self, place: Any) -> str: ...

    def variables(self, formula: Formula) -> dict[Any, int]:
        """A Boolean for each place, under a name that a hint can show."""
        return {place: formula.var(self.variable_name(place)) for place in self.places}

    def decisions(self, variables: Mapping[Any, Any]) -> Decisions[Solution]:
        return Decisions([variables[place] for place in self.places], tuple)

    def parse_progress(self, text: str) -> Mapping[str, int]:
        try:
            return dict(self.named_values(self.state_of(self._values_in(text))))
        except BrokenRule as fault:
            raise PuzzleError(
                f"--progress is a solution's text with ? for what is open, but {fault}"
            ) from None

    def shown(self) -> Mapping[Any, int]:
        """The part of every solution that the clues show outright."""
        return {}

    def given_values(self) -> Mapping[str, int]:
        return dict(self.named_values(State({**dict.fromkeys(self.places), **self.shown()})))

    def named_values(self, state: State) -> Iterator[tuple[str, int]]:
        """What a partly filled board says of the model's variables."""
        return ((self.variable_name(place), value) for place, value in state.items() if value is not None)

    def objection(self, known: Mapping[str, int], values: Mapping[str, int]) -> tuple[str, str] | None:
        """The checker says why, for a step that takes none of the clues that a hint could name."""
        if any(self.options(place) != (0, 1) for place in self.places):
            return None
        bare, places = self.with_clues([]), {self.variable_name(place): place for place in self.places}
        state = {place: known.get(name) for name, place in places.items()} | dict(bare.shown())
        for name in filter(places.__contains__, values):
            if fault := next(bare.faults(State(state | {places[name]: 1 - values[name]})), None):
                return name, fault
        return None

    def clue_name(self, cell: Cell, clue: re.Match[str]) -> str:
        return f"the {clue[0]} at {cell_name(cell)}"

    def clue_list(self) -> Mapping[str, Any]:
        pattern = self.removal[0] if self.removal else "(?!)"
        inside = {
            self.clue_name(cell, clue): cell
            for cell, token in self.clues.items()
            for clue in re.finditer(pattern, token)
        }
        return inside | {name: line for name, _, line in self.outside}

    def with_clues(self, names: Collection[str]) -> Self:
        kept, (pattern, rest) = set(names), self.removal or ("(?!)", "")

        def thinned(cell: Cell, token: str) -> str:
            return re.sub(
                pattern, lambda clue: clue[0] if self.clue_name(cell, clue) in kept else rest, token
            )

        is_kept = iter(name in kept for name, _, _ in self.outside)
        sides = {
            name: [token if token != BLANK and next(is_kept) else BLANK for token in self.side(name)]
            for name in SIDES
            if getattr(self, name, ())
        }
        clues = {cell: thinned(cell, token) for cell, token in self.clues.items()}
        return self.with_keys(grid=in_rows(self.board, clues), **sides)

    # Pictures and links

    def drawing(self, state: State) -> Drawing:
        """The puzzle, and as much of a solution as the state has."""
        drawing = Drawing(self.board, walls=set(self.walls))
        for cell, token in self.clues.items():
            if token in self.symbols:
                drawing.symbols[cell] = self.symbols[token]
            elif self.has_room_clues:
                drawing.notes[self.room_of[cell][0]] = token
            else:
                drawing.clues[cell] = token
        for name, (down, across) in zip(SIDES, ((-1, 0), (1, 0), (0, -1), (0, 1)), strict=True):
            for token, ((r, c), *_) in zip(self.side(name), self.lines_from(name), strict=True):
                drawing.clues |= {(r + down, c + across): token} if token != BLANK else {}
        return drawing

    def to_link(self) -> str:
        if not self.link:
            raise Unsupported(f"a {self.family} puzzle cannot be written as a link; give -o FILE.toml")
        return self.link.write(self, self.board)

    # New puzzles

    @classmethod
    def planted(cls, random: Random, board: Grid) -> Draft | None:
        """A random solution, and the puzzle with every clue that it gives. None asks for another try."""
        raise Unsupported(
            f"to make {cls.family} puzzles, the class needs a classmethod planted(random, board)"
        )

    def altered(self, random: Random, state: State, cell: Cell) -> Draft | None:
        """A small random change at this cell, which may rule a second solution out. It need not be legal.

        By default the cell moves to the next region, in a genre that has nothing but regions.
        """
        if self.clues or not self.rooms:
            return None
        rooms = planting.moved(random, self.board, self.rooms, cell)
        return (self.with_keys(regions=labelled(self.board, rooms)), state) if rooms else None

    def accepts(self, values: Mapping[Any, int | None]) -> bool:
        try:
            self.check(tuple([values.get(place) or 0 for place in self.places]))
        except BrokenRule:
            return False
        return True

    @classmethod
    def draft(cls, random: Random, keys: Mapping[str, Any]) -> tuple[Self, State]:
        """A planted puzzle of the size `keys["size"]`. Of its own keys, only numbers can be chosen."""
        known = ["size", *(key for key, field in cls.model_fields.items() if field.annotation is int)]
        if strangers := keys.keys() - set(known):
            raise unknown(f"key for a new {cls.family} puzzle", min(strangers), known)
        board = board_of_size(size := keys.get("size", 7))
        if min(board.height, board.width) < 2 or (cls.is_square and board.height != board.width):
            raise PuzzleError(
                f"a new {cls.family} puzzle must be {'square, and ' * cls.is_square}2x2 or larger"
            )
        others = {key: value for key, value in keys.items() if key != "size"}
        for _ in range(_TRIES_TO_PLANT):
            if (draft := cls.planted(random, board, **others)) and draft[0].accepts(draft[1]):
                return draft[0], State({place: draft[1].get(place) or 0 for place in draft[0].places})
        raise PuzzleError(f"no {cls.family} puzzle of the size {size} was found; try another size")

    @classmethod
    def fully_clued(cls, random: Random, keys: Mapping[str, Any]) -> Self:
        puzzle: Self = planting.made_unique(random, *cls.draft(random, keys))
        return puzzle

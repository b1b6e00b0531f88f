"""What a genre of pencil puzzle is made of. docs/new-genre.md builds one."""

from puzzlelab.pencil import clauses, game_ids, planting, urls
from puzzlelab.pencil.drawing import Drawing
from puzzlelab.pencil.genre import Draft, Genre, Solution
from puzzlelab.pencil.kinds import Lines, Loop, Numbers, Shading
from puzzlelab.pencil.state import State
from puzzlelab.pencil.text import InnerBorders, Regions, Side

__all__ = [
    "Draft",
    "Drawing",
    "Genre",
    "InnerBorders",
    "Lines",
    "Loop",
    "Numbers",
    "Regions",
    "Shading",
    "Side",
    "Solution",
    "State",
    "clauses",
    "game_ids",
    "planting",
    "urls",
]

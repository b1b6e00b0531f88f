"""What a genre of pencil puzzle is made of. docs/new-genre.md builds one."""

from puzzlelab.core.grid import STEPS, Cell, Edge, Grid, cell_name, edge_between
from puzzlelab.pencil import clauses, game_ids, planting, urls
from puzzlelab.pencil.drawing import Drawing
from puzzlelab.pencil.game_ids import GameId
from puzzlelab.pencil.genre import Draft, Genre, Solution
from puzzlelab.pencil.kinds import Lines, Loop, Numbers, Shading
from puzzlelab.pencil.state import State
from puzzlelab.pencil.text import Regions, Side
from puzzlelab.pencil.urls import Link

__all__ = [
    "STEPS",
    "Cell",
    "Draft",
    "Drawing",
    "Edge",
    "GameId",
    "Genre",
    "Grid",
    "Lines",
    "Link",
    "Loop",
    "Numbers",
    "Regions",
    "Shading",
    "Side",
    "Solution",
    "State",
    "cell_name",
    "clauses",
    "edge_between",
    "game_ids",
    "planting",
    "urls",
]

"""Telling a puzz.link URL or one of Simon Tatham's game IDs from other text, which must be quick."""

import re
from typing import NamedTuple

from puzzlelab.errors import PuzzleError, excerpt

_URL = re.compile(
    r"(?:https?://)?(?:www\.)?(?:(?:puzz\.link|pzv\.jp|pzplus\.tck\.mn|pzprxs\.vercel\.app)/+[\w.]*|\S*/p\.html)"
    r"\?(?:\w+=\w+&)*(?P<genre>[\w:.-]+?)(?:_edit|_play)?(?:/(?P<rest>.*))?",
    re.IGNORECASE | re.DOTALL,
)
_GAME_PAGE = re.compile(r"(?:https?://)?\S*/~sgtatham/puzzles/\w+/(?P<genre>\w+)\.html#(?P<rest>\S*)")
_GAME_ID = re.compile(r"[0-9]{1,3}(?:[a-z][a-z0-9.]{0,30})?[:#][^:\s]*")


def is_url(text: str) -> bool:
    return re.match(r"(?i)[\s<]*(?:[a-z]{2,10}://|www\.|[\w.-]+\.[a-z]{2,}/\S*\?)", text) is not None


class Shared(NamedTuple):
    """A puzzle as one line of text."""

    is_game_id: bool
    genre: str | None
    """As the site or the game spells it. A bare game ID does not say."""
    rest: str

    def require_family(self, family: str) -> None:
        if self.genre and family_called(self.genre) != family:
            raise PuzzleError(f"the link is to a puzzle of the genre {excerpt(self.genre)}, not {family}")


def shared_puzzle(text: str) -> Shared | None:
    text = text.strip().strip("<>\"'`“”")
    if _GAME_ID.fullmatch(text):
        return Shared(True, None, text)
    if not (match := _URL.fullmatch(text) or _GAME_PAGE.fullmatch(text)):
        return None
    # Only what a browser or a chat may have escaped: % is also a digit of old URLs.
    rest = re.sub(r"(?i)%(2[3-9a-f]|3[ad]|40)", lambda code: chr(int(code[1], 16)), match["rest"] or "")
    return Shared(match.re is _GAME_PAGE, match["genre"].lower(), rest)


GENRES = {
    "akari": "lightup",
    "cave": "bag",
    "country-road": "country",
    "fillomino": "filling",
    "futoshiki": "unequal",
    "hashi": "hashikake bridges",
    "heyawake": "heyawacky",
    "hitori": "singles",
    "kakuro": "",
    "kenken": "keen",
    "kurodoko": "range",
    "lits": "",
    "masyu": "mashu pearl",
    "norinori": "",
    "nurikabe": "",
    "ripple-effect": "ripple",
    "shikaku": "rect",
    "simple-loop": "simpleloop",
    "skyscrapers": "building skyscraper towers",
    "slitherlink": "slither loopy",
    "star-battle": "starbattle",
    "tapa": "",
    "tents": "",
    "yajilin": "yajirin",
    "yin-yang": "yinyang",
}
"""The families in `families/pencil`, each with its other names at puzz.link and in Tatham's collection."""
_OTHERS = {"sudoku": "solo", "nonogram": "pattern"}


def family_called(genre: str | None) -> str | None:
    """The shipped family that a link's genre stands for."""
    return next(
        (name for name, others in (GENRES | _OTHERS).items() if genre in (name, *others.split())), None
    )

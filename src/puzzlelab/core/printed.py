"""What someone's solver prints, as far as it reads the same in every family."""

import re

Line = tuple[int, str]
"""A line of output, after its number."""

_NESTED_LIST = re.compile(r"[\[({]([\[({][-\d\s,\[\](){}]*[\])}]),?[\])}]")
_ROUND = str.maketrans("[]{}", "()()")
_NOTHING = re.compile(
    r"0|(?:none|(?:sorry,? )?"
    r"(?:there (?:is|are) |(?:the |this )?(?:puzzle|sudoku|board|grid|it) (?:has |is )?)?"
    r"(?:no solutions?(?: exists?| (?:was |were )?found| possible| (?:to|for) (?:the|this) \w+)?"
    r"|unsolvable|not solvable|not possible|impossible|cannot be solved)|解なし)(?:[.!,]+|:.*)?",
    re.IGNORECASE,
)


class Uncertain(str):
    """A solution's text, from output that has another reading too. No fault may rest on it."""

    why: str

    def __new__(cls, text: str, why: str) -> "Uncertain":
        uncertain = super().__new__(cls, text)
        uncertain.why = why
        return uncertain


def says_nothing(text: str) -> bool:
    """Whether the line says that there is no solution."""
    return bool(_NOTHING.fullmatch(text))


def without_outer_list(text: str) -> str:
    """`[[0, 1], [2, 3]]` becomes `(0, 1), (2, 3)`. Other text stays."""
    nested = _NESTED_LIST.fullmatch(text)
    return nested[1].translate(_ROUND) if nested else text

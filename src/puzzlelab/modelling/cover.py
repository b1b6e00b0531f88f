"""What a cover model imports."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from puzzlelab.families.cover.rules import Chosen, Cover, statement_of

__all__ = ["Chosen", "Column", "Cover", "chosen_options", "columns"]


@dataclass(frozen=True)
class Column:
    """An item, and the positions of the options that hold it. A secondary item has the bounds 0 and 1."""

    name: str
    least: int
    most: int
    uncoloured: list[int] = field(default_factory=list)
    by_colour: dict[str, list[int]] = field(default_factory=dict)


def columns(puzzle: Cover) -> list[Column]:
    statement = statement_of(puzzle)
    found = [Column(item.name, item.least, item.most) for item in statement.items]
    for position, option in enumerate(statement.options):
        for item, colour in option:
            column = found[item]
            holders = column.uncoloured if colour is None else column.by_colour.setdefault(colour, [])
            holders.append(position)
    return found


def chosen_options(values: Sequence[int]) -> Chosen:
    """The solution that one Boolean for each option stands for."""
    return tuple(position for position, value in enumerate(values) if value)

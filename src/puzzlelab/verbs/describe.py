"""`describe`, which is the verb `list`, and `load`."""

from typing import Annotated, Any

from puzzlelab.catalogue import catalogue
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.verbs.calling import QUIET, Observer, open_puzzles, verb
from puzzlelab.verbs.loading import open_family, open_input
from puzzlelab.verbs.options import FAMILY, Described, File


@verb
def load(
    name: Described,
    file: File | None = None,
    /,
    *,
    at: str | None = None,
    ignore_unread: bool = False,
    **keys: Any,
) -> list[Puzzle[Any]]:
    """The puzzles in a file, or the one that a catalogue name, a family or a line of text describes.

    With two arguments, the first is the family that reads the file: `load("skolem.py", "puzzle.toml")`.
    """
    options = {"keys": keys, "file": file, "at": at, "ignore_unread": ignore_unread}
    return [entry.puzzle for entry in open_puzzles(name, options).entries()]


@verb
def describe(family: Annotated[Described | None, FAMILY] = None, *, observer: Observer = QUIET) -> Any:
    """List the named puzzles and the families, or describe one family."""
    described = _catalogue() if family is None else _family(family)
    observer.report(None, described)
    return described


def _catalogue() -> list[dict[str, Any]]:
    entries = [open_input(name, {}).only("list") for name in catalogue()]
    return [
        {
            "name": each.place,
            "family": each.puzzle.family,
            "keys": each.puzzle.to_keys(),
            "published": each.published,
        }
        for each in entries
    ]


def _family(name: Described) -> dict[str, Any]:
    family = open_family(name)
    return {
        "family": family.name,
        "summary": family.summary,
        "keys": {
            name: field.description or _type_name(field.annotation)
            for name, field in family.puzzle.model_fields.items()
        },
        "models": {name: {"idea": model.idea, "file": model.path} for name, model in family.models.items()},
        "strategies": {name: strategy.idea for name, strategy in family.strategies.items()},
    }


def _type_name(annotation: Any) -> str:
    return annotation.__name__ if type(annotation) is type else str(annotation).replace("typing.", "")

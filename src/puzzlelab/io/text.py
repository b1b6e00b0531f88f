"""Words and numbers for people, in a terminal or a notebook. A user's text stays text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Text from a user's file or program must not drive the terminal."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)


def html_report(heading: str, rows: Sequence[Mapping[str, object]] = (), notes: Iterable[str] = ()) -> str:
    """A heading, a table without its empty columns, and a list of notes."""
    columns = [key for key in (rows[0] if rows else ()) if any(row[key] not in (None, "") for row in rows)]
    table = _row("th", columns) + "".join(_row("td", [row[key] for key in columns]) for row in rows)
    items = "".join(f'<li style="white-space: pre-wrap">{escape(note)}</li>' for note in notes)
    return (
        f"<p><b>{escape(heading)}</b></p>"
        + (f"<table>{table}</table>" if rows else "")
        + (f"<ul>{items}</ul>" if items else "")
    )


def _row(tag: str, values: Iterable[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(_text(value))}</{tag}>" for value in values) + "</tr>"


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else f"{value:,}" if type(value) is int else str(value)

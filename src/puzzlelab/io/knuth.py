"""DLX text that loads in Donald Knuth's DLX1, DLX2 and DLX3, whose input is narrower than ours.

They take names of up to 8 bytes, colours of one, upper bounds from 1 to 7 digits long, and lines of 9 bytes
for each item that they have room for. What fits is left as it is, and comments list what was changed.
"""

import warnings
from collections.abc import Iterator
from itertools import count

NAME_BYTES = 8
MOST_ITEMS = 100_000
MOST_ITEMS_WITH_BOUNDS = 10_000
"""DLX3, the one that reads bounds, has less room."""
_LARGEST_BOUND = 9_999_999
_LONGEST_COMMENT = 200
_COLOURS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


def for_knuth(text: str) -> str:
    """The same problem, with the same options in the same order."""
    lines = [line for line in text.split("\n") if line.strip()]
    comments = [line for line in lines if line.startswith("|")]
    header, *options = (line.split() for line in lines if not line.startswith("|"))
    room = MOST_ITEMS_WITH_BOUNDS if any("|" in word[1:] for word in header) else MOST_ITEMS
    for longest_name in (NAME_BYTES, 0):  # if a line is too long, every item gets a short name
        notes, body = _rewritten(header, options, longest_name)
        fits = max(len(line.encode()) for line in body) <= 9 * room
        if fits or len(header) >= room:
            break
    if not fits or len(body[0].split()) >= room:
        advice = f"compile them with a max_cols above {room:,}"
        warnings.warn(f"the problem is too large for Knuth's programs as published; {advice}", stacklevel=2)
    return "\n".join([*(line[:_LONGEST_COMMENT] for line in comments + notes), *body, ""])


def _rewritten(header: list[str], options: list[list[str]], longest_name: int) -> tuple[list[str], list[str]]:
    """The comments to add, and the lines of items and options."""
    colours: dict[str, list[str]] = {}
    for word in dict.fromkeys(word for option in options for word in option if ":" in word):
        name, _, colour = word.partition(":")
        colours.setdefault(name, []).append(colour)
    names = {word.rpartition("|")[2] for word in header}
    unused = (f"i{number:x}" for number in count(1) if f"i{number:x}" not in names)

    notes, items, barred = [], [], set()
    spelling: dict[str, str] = {}
    for word in header:
        bounds, _, name = word.rpartition("|")
        if not name:
            items.append(word)
            continue
        short = name if len(name.encode()) <= longest_name else next(unused)
        own = _spellings(name, short, colours.get(name, []), unused)
        notes += [f"| {new} is {old}" for old, new in own.items() if new != old]
        spelling |= own
        if bounds:
            limits = [min(int(bound), _LARGEST_BOUND) for bound in bounds.split(":")]
            if not limits[-1]:
                notes.append(f"| {short} may be in no chosen option, so its options are comments")
                barred.add(name)
            bounds = ":".join(map(str, limits if limits[-1] else (0, 1))) + "|"
        items.append(bounds + own[name])
    body = [
        ("" if barred.isdisjoint(option) else "| ") + " ".join(map(spelling.__getitem__, option))
        for option in options
    ]
    return notes, [" ".join(items), *body]


def _spellings(name: str, short: str, colours: list[str], unused: Iterator[str]) -> dict[str, str]:
    """How to write an item alone, and with each of its colours.

    An item with more colours than there are characters becomes several, one for each digit of the colour's
    number. Options then agree on all of them just when they agreed on the colour.
    """
    if all(len(colour.encode()) == 1 and colour not in ":|" for colour in colours):
        return {name: short} | {f"{name}:{colour}": f"{short}:{colour}" for colour in colours}
    base, parts = len(_COLOURS), [short]
    while base ** len(parts) < len(colours):
        parts.append(next(unused))
    return {name: " ".join(parts)} | {
        f"{name}:{colour}": " ".join(
            f"{part}:{_COLOURS[number // base**place % base]}" for place, part in enumerate(parts)
        )
        for number, colour in enumerate(colours)
    }

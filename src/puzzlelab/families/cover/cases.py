"""Small puzzles of the kinds that break solvers, and steps that make a puzzle simpler."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from random import Random
from typing import Any

from puzzlelab.families.cover.rules import Cover, statement_of
from puzzlelab.families.cover.statement import Item, Use

Rows = Sequence[Sequence[Use]]

_EDGE_CASES = (
    ("A", "A"),
    ("A B", "A"),  # an item in no option
    ("A", "A; A"),  # identical options are different solutions
    ("A B", "A; B; A B"),
    ("A B C", "A B; B C; C A"),
    ("A | X", "A"),  # a secondary item may stay uncovered
    ("A B | X", "A X; B X; B"),
    ("A AB B", "AB; A B; B AB; A"),  # one name begins another
)
_VARIANT_EDGE_CASES = (
    ("A B | X", "A X:1; B X:1; B X:2; B X"),
    ("A B C | X", "A X:red; B X:red; C X:rose; C X:red"),
    ("2|A", "A; A; A"),
    ("0:2|A", "A; A; A"),  # choosing nothing is a solution
    ("0|A B", "A B; B"),
    ("0:1|A", ""),
    ("1:2|A 2:9|B | X", "A B X:0; B X:0; B X:1; A; B"),
)


def cases(random: Random, keys: Mapping[str, Any], *, variants: bool) -> Iterator[Cover]:
    """`variants` adds colours and bounds, which a solver of plain exact cover need not know.

    Keys that name the items get random options, with colours on the secondary items.
    """
    if "options" in keys:
        given = Cover(**keys)
        return chain([given], (_shuffled(random, given) for _ in count()))
    if keys:
        items = statement_of(Cover(**{"items": "A B C D E", "options": [], **keys})).items
        return (_with_random_options(random, items, coloured=True) for _ in count())
    edges = _EDGE_CASES + _VARIANT_EDGE_CASES if variants else _EDGE_CASES
    return chain(
        (Cover(items, options=options) for items, options in edges),
        (_random_puzzle(random, min(3 + index // 3, 9), variants) for index in count()),
    )


def hard_cases(random: Random, prints: str) -> dict[str, Iterable[Cover]]:
    # The counts of the last three rows pass 2^32, 2^53 and 2^64.
    rows = (10, 15, 20, 25, 38, 62, 75) if prints != "one" else ()
    return {
        "many items": (_shuffled(random, _pairs(size)) for size in (18, 34, 66, 130, 260, 600)),
        "many solutions": map(_runs, rows),
        "deep search": (_trap(holes, way_out) for holes in range(5, 10) for way_out in (0, 1, 2)),
    }


def _pairs(size: int) -> Cover:
    """A ring of items, cut into pairs: two solutions, each of many options."""
    items = [f"i{number}" for number in range(size)]
    return Cover(items=items, options=[[items[at - 1], items[at]] for at in range(size)])


def _runs(size: int) -> Cover:
    """A row of items, cut into runs of up to three: few options, and no dead end."""
    items = [f"i{number}" for number in range(size)]
    runs = [items[start : start + run] for run in (1, 2, 3) for start in range(size - run + 1)]
    return Cover(items=items, options=runs)


def _trap(holes: int, way_out: int) -> Cover:
    """Of the first item's three options, one is the solution. The others leave a pigeon too many.

    Propagation does not see that, so a search spends about holes! nodes on each.
    """
    pigeons = [f"p{number}" for number in range(holes + 1)]
    places = [f"h{number}" for number in range(holes)]
    first = [["start"], ["start"]]
    first.insert(way_out, ["start", *pigeons, *places])
    return Cover(
        items=["start", *pigeons, *places], options=first + [[p, h] for p in pigeons for h in places]
    )


def simpler(puzzle: Cover) -> Iterator[Cover]:
    items, options = statement_of(puzzle).items, statement_of(puzzle).options
    run = len(options) // 2
    while run:
        for start in range(0, len(options), run):
            yield _puzzle(items, options[:start] + options[start + run :])
        run //= 2
    primaries = len(puzzle.items)
    for gone in range(len(items)):
        if gone >= primaries or primaries > 1:
            rows = [[Use(i - (i > gone), colour) for i, colour in row if i != gone] for row in options]
            yield _puzzle(items[:gone] + items[gone + 1 :], rows)
    for index, item in enumerate(items[:primaries]):
        if (item.least, item.most) != (1, 1):
            yield _puzzle([*items[:index], item._replace(least=1, most=1), *items[index + 1 :]], options)
    for index, row in enumerate(options):
        for use in row:
            yield _puzzle(items, [*options[:index], [u for u in row if u != use], *options[index + 1 :]])


def _random_puzzle(random: Random, size: int, variants: bool) -> Cover:
    bounded, coloured = (variants and random.random() < 0.5 for _ in range(2))
    primaries, secondaries = random.randint(2, size), random.choice([0, 1, 3])
    items = []
    for index in range(primaries):
        least = random.randint(0, 2) if bounded and random.random() < 0.4 else 1
        most = least + random.randint(0, 2) if bounded and random.random() < 0.4 else least
        items.append(Item(chr(ord("A") + index), least, most, primary=True))
    items += [Item(name, 0, 1, primary=False) for name in "xyz"[:secondaries]]
    return _with_random_options(random, items, coloured=coloured)


def _with_random_options(random: Random, items: Sequence[Item], *, coloured: bool) -> Cover:
    primaries = sum(item.primary for item in items)
    bounded = any(item.primary and (item.least, item.most) != (1, 1) for item in items)

    # Most puzzles get a planted partition or two, since random options alone seldom cover anything.
    groups: list[list[int]] = []
    for _ in range(random.choice([0, 1, 1, 2])):
        rest = random.sample(range(primaries), primaries)
        while rest:
            groups.append([rest.pop() for _ in range(min(random.randint(1, 3), len(rest)))])
    for _ in range(random.randint(1, primaries + 4)):
        groups.append(random.sample(range(primaries), random.randint(1, min(primaries, 3))))

    colours = [None, "0", "0", "1"] if coloured else [None]
    rows = []
    for group in groups[: max(11, primaries) if bounded else None]:  # bounds can allow every subset
        extras = [
            item for item in range(primaries, len(items)) if random.random() < (0.4 if coloured else 0.2)
        ]
        rows.append(
            [Use(item, None) for item in group] + [Use(item, random.choice(colours)) for item in extras]
        )
    return _shuffled(random, _puzzle(items, rows))


def _shuffled(random: Random, puzzle: Cover) -> Cover:
    def mixed(values: Sequence[str]) -> list[str]:
        return random.sample(values, len(values))

    options = [mixed(option.split()) for option in mixed(puzzle.options)]
    return Cover(mixed(puzzle.items), secondary=mixed(puzzle.secondary), options=options)


def _puzzle(items: Sequence[Item], rows: Rows) -> Cover:
    """The puzzle of these items and of the rows that have a primary one."""
    return Cover(
        [str(item) for item in items if item.primary],
        secondary=[item.name for item in items if not item.primary],
        options=[
            [items[item].name + (f":{colour}" if colour else "") for item, colour in row]
            for row in rows
            if any(items[use.item].primary for use in row)
        ],
    )

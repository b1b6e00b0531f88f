"""A solution for the terminal, and as a picture of the chosen rows of the matrix."""

from rich.text import Text

from puzzlelab.families.cover.rules import Chosen, Cover, statement_of
from puzzlelab.io.picture import INK, PALETTE, Picture, text_picture

_CELL = 26
_MARGIN = 14
_LETTER = 7.5
_MOST_COLUMNS = 120
_MOST_ROWS = 200
_LINE, _SHADE = "#cbd2d9", "#f1f4f7"


def draw(puzzle: Cover, solution: Chosen) -> Text:
    """A line for each chosen option, after its number."""
    statement = statement_of(puzzle)
    width = len(str(len(puzzle.options)))
    lines = []
    for option in solution:
        line = Text.assemble((f"{option + 1:>{width}}:", "dim"))
        for word, use in zip(puzzle.options[option].split(), statement.options[option], strict=True):
            line.append(f" {word}", style="bold" if statement.items[use.item].primary else "cyan")
        lines.append(line)
    return Text("\n").join(lines) if lines else Text("no option is chosen")


def picture(puzzle: Cover, solution: Chosen) -> Picture:
    """A column for each primary item and each secondary one in use; or a list, if they are too many."""
    statement = statement_of(puzzle)
    items, rows = statement.items, [statement.options[option] for option in solution]
    shown = sorted({*range(len(puzzle.items)), *(use.item for row in rows for use in row)})
    if not rows or len(shown) > _MOST_COLUMNS or len(rows) > _MOST_ROWS:
        return text_picture(draw(puzzle, solution).plain)

    longest_name = max(len(items[item].name) for item in shown)
    longest_colour = max(len(use.colour or "") for row in rows for use in row)
    step = max(_CELL, _LETTER * longest_colour + 10)
    turned = _LETTER * longest_name > step - 2
    left = _MARGIN + _LETTER * len(str(solution[-1] + 1)) + 8
    top = _MARGIN + (_LETTER * longest_name + 8 if turned else _CELL)
    width, height = step * len(shown), _CELL * len(rows)
    page = Picture(left + width + _MARGIN, top + height + _MARGIN)

    middle = {item: left + step * (column + 0.5) for column, item in enumerate(shown)}
    for item, x in middle.items():
        fill = "white" if items[item].primary else _SHADE
        page.add("rect", x=x - step / 2, y=top, width=step, height=height, fill=fill, stroke=_LINE)
        if turned:
            turn = f"rotate(-90 {x:g} {top - 6:g})"
            page.label(items[item].name, x, top - 6, 12, text_anchor="start", transform=turn)
        else:
            page.label(items[item].name, x, top - _CELL / 2, 12)

    for index, (option, row) in enumerate(zip(solution, rows, strict=True)):
        y, fill = top + _CELL * (index + 0.5), PALETTE[index % len(PALETTE)]
        page.label(str(option + 1), left - 8, y, 12, text_anchor="end")
        ends = [middle[use.item] for use in row]
        page.add("line", x1=min(ends), y1=y, x2=max(ends), y2=y, stroke=fill, stroke_width=3)
        for item, colour in row:
            page.add(
                "rect", x=middle[item] - step / 2 + 3, y=y - 10, width=step - 6, height=20, rx=6, fill=fill
            )
            if colour:
                page.label(colour, middle[item], y, 12)
    page.add("rect", x=left, y=top, width=width, height=height, fill="none", stroke=INK)
    return page

from pathlib import Path
from typing import Annotated

from typer import Option

from puzzlelab.cli import options
from puzzlelab.cli.console import Exit, finish, say, say_json, show
from puzzlelab.core.errors import PuzzleError
from puzzlelab.core.wording import plural
from puzzlelab.families import family_of
from puzzlelab.jobs.draw import Figure, answer_of, draw, figures_of
from puzzlelab.jobs.load import Reading, open_input, split_words
from puzzlelab.jobs.settings import Limits


def command(
    puzzle: options.PuzzleName,
    keys: options.Keys = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write .svg, .png or .pdf.")
    ] = None,
    solutions: Annotated[
        bool | None,
        Option(
            "--solutions/--no-solutions",
            help="Add the solutions. Default: to a PDF, and to a picture of several puzzles.",
            show_default=False,
        ),
    ] = None,
    per_page: Annotated[int | None, Option(metavar="N", help="Puzzles on each page of a PDF.")] = None,
    time_limit: options.TimeLimit = None,
    memory: options.Memory = None,
    ignore_unread: options.IgnoreUnread = False,
    at: options.At = None,
    as_json: options.Json = False,
) -> None:
    """Draw the unsolved puzzle, or a page of those in a file.

    In a PDF the solutions follow on later pages. Beside NAME.svg or NAME.png they go in NAME-solutions.
    """
    limits = Limits.of(time_limit, memory)
    puzzles = open_input(puzzle, *split_words(keys or []), limits, Reading(ignore_unread, at))
    if output is None:
        if per_page is not None:
            raise PuzzleError("--per-page is for a PDF: add -o FILE.pdf")
        finish(_in_terminal(figures_of(puzzles), limits, solutions=bool(solutions), as_json=as_json))
    drawn = draw(puzzles, output, limits, solutions=solutions, per_page=per_page, inputs=[puzzle])
    if as_json:
        say_json({"puzzles": drawn.puzzles, "files": [str(file) for file in drawn.files]})
    else:
        apart = "".join(f", and solved in {file}" for file in drawn.files[1:])
        say(f"{plural(drawn.puzzles, 'puzzle')} drawn in {output}{apart}")
    finish([Exit.OPEN] if drawn.unsettled else [])


def _in_terminal(figures: list[Figure], limits: Limits, *, solutions: bool, as_json: bool) -> list[Exit]:
    answers = [answer_of(figure, limits) for figure in figures] if solutions else []
    texts = [
        (figure.title, family_of(figure.puzzle).drawing.unsolved_text(figure.puzzle)) for figure in figures
    ]
    texts += [
        (f"Solution {figure.title}".strip(), family_of(figure.puzzle).drawing.text(figure.puzzle, solution))
        for figure, answer in zip(figures, answers, strict=False)
        if (solution := answer.solution) is not None
    ]
    for index, (title, text) in enumerate(texts):
        if as_json:
            say_json({"title": title, "drawing": text.plain})
            continue
        if title:
            say(f"\n{title}" if index else title)
        show(text)
    return [Exit.OPEN for answer in answers if not answer.is_settled]

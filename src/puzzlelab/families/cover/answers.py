"""What other people's exact cover solvers read, and how they usually go wrong."""

from collections.abc import Iterator, Sequence

from puzzlelab.core.errors import PuzzleError, Unsupported
from puzzlelab.core.family.answers import Answers, Layout
from puzzlelab.families.cover.dlx import write_dlx
from puzzlelab.families.cover.rules import Cover, statement_of


class CoverAnswers(Answers[Cover]):
    numbered = "options are numbered from 1"

    def written(self, puzzle: Cover, layout: Layout) -> str:
        if layout == Layout():
            return puzzle.to_line()
        if layout == Layout(dlx=True):
            return write_dlx(puzzle).removesuffix("\n")
        if layout.dlx or layout.blank is not None or not layout.rows:
            raise PuzzleError(
                "a cover puzzle takes --dlx, or else --rows for its matrix, with any --separator and --header"
            )
        items, options = statement_of(puzzle).items, statement_of(puzzle).options
        if not all(item.primary and item.least == item.most == 1 for item in items):
            raise Unsupported("a matrix of 0 and 1 cannot state secondary items or bounds; try --dlx")
        columns = [{use.item for use in option} for option in options]
        matrix = [["1" if item in used else "0" for item in range(len(items))] for used in columns]
        return layout.of_grid(matrix, len(items), " ")

    def usual_layouts(self) -> Sequence[Layout]:
        headers = (None, "{rows} {columns}", "{columns} {rows}", "{columns}")
        matrices = [Layout(rows=True, header=header) for header in headers]
        return [Layout(), Layout(dlx=True), *matrices, Layout(rows=True, separator="")]

    def misreadings(self, puzzle: Cover) -> Iterator[tuple[str, Cover]]:
        if not puzzle.secondary or puzzle.features():
            return
        yield (
            "it takes secondary items for primary ones",
            Cover(items=puzzle.items + puzzle.secondary, options=puzzle.options),
        )
        options = [[item for item in option.split() if item in puzzle.items] for option in puzzle.options]
        yield "it overlooks the secondary items", Cover(items=puzzle.items, options=options)

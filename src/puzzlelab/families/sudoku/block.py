"""Many classic grids as one run of text, solved and checked with no Python work for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from puzzlelab.core.entries import Block, BlockAnswers, Entry
from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import WrongSolution
from puzzlelab.families.sudoku.rules import Sudoku

_LINE_BYTES = 82


@dataclass(frozen=True)
class ClassicBlock(Block):
    name: str
    line_numbers: Sequence[int]
    rows: bytes
    """Lines of 81 characters from `0-9.`, each ended by a line feed."""
    sheet: str | None = None

    def __len__(self) -> int:
        return len(self.line_numbers)

    def entry(self, index: int) -> Entry:
        return Entry(
            place_of_line(self.name, self.sheet, self.line_numbers[index]), Sudoku(_line(self.rows, index))
        )

    def places(self) -> Iterator[str]:
        return (place_of_line(self.name, self.sheet, number) for number in self.line_numbers)

    def answer(self, limit: int, monitor: Monitor) -> BlockAnswers:
        from puzzlelab.families.sudoku.block_kernels import first_illegal
        from puzzlelab.families.sudoku.search.bands import solve_lines

        found, guesses, text = solve_lines(self.rows, limit, monitor)
        answers = BlockAnswers("bands", found.astype("u1").tobytes(), guesses, text.tobytes())
        if (index := first_illegal(self.rows, answers.lines, answers.found)) >= 0:
            raise WrongSolution(_line(answers.lines, index), f"it does not solve {self.entry(index).place}")
        if 0 not in answers.found:
            return answers
        from puzzlelab.families.sudoku.block_kernels import reasons_for

        return replace(answers, reasons=reasons_for(self.rows, answers.found))


def place_of_line(name: str, sheet: str | None, number: int) -> str:
    return f"{name}:{number}" if sheet is None else f"{name}:{sheet}!{number}:{number}"


def _line(text: bytes, index: int) -> str:
    return text[index * _LINE_BYTES : (index + 1) * _LINE_BYTES - 1].decode(errors="replace")

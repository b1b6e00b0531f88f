"""Right sudoku solvers pass however they lay out their answers, and wrong ones still fail."""

import numpy as np
import pytest
from sudoku_files import INKALA, SOLVED, joined, made, numbers_of, rows_of

from puzzlelab import Cover, Pack, Permutations, Sudoku, solve, verify
from puzzlelab.verbs.verify.program import Program
from puzzlelab.verbs.verify.protocol import Output, hang

CLASH = "88" + INKALA[2:]
WRONG = SOLVED[:79] + SOLVED[80] + SOLVED[79]
LAYOUTS = {
    "rows": lambda grid: joined(rows_of(grid)),
    "numbers": lambda grid: "Solution:\n" + joined(numbers_of(grid), " ", "\n\n"),
    "lists": lambda grid: "\n".join(map(str, numbers_of(grid))),
    "drawn": lambda grid: joined([["", *row, ""] for row in rows_of(grid)], " | ", "\n+---+---+\n"),
    "underlined": lambda grid: joined(rows_of(grid), " ", "\n" + "_" * len(rows_of(grid)) + "\n"),
    "labelled": lambda grid: f"Solution 1: {grid}",
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_grid_may_be_laid_out(layout):
    assert verify(INKALA, lambda line: layout(SOLVED))
    assert verify(INKALA, lambda line: layout(WRONG)).fault == "illegal"
    for size in (4, 16):
        solution = solve(Sudoku(made(size)), limit=1).solutions[0]
        assert verify(Sudoku(made(size)), lambda line, solution=solution: layout(solution))


@pytest.mark.parametrize("show", [str, LAYOUTS["rows"], LAYOUTS["numbers"]])
def test_the_puzzle_may_be_shown_before_an_answer_but_is_none_itself(show):
    assert verify(INKALA, lambda line: [show(line), show(SOLVED)])
    assert verify(SOLVED, lambda line: [show(line), show(SOLVED)], prints="all")
    assert verify(CLASH, lambda line: [show(line), "No solution exists."])
    assert verify(INKALA, show).fault == verify(WRONG, show).fault == "illegal"


def test_saved_grids_in_rows_go_to_their_puzzles(tmp_path):
    (tmp_path / "in").write_text(f"{INKALA}\n{CLASH}\n{INKALA}\n")
    grids = [joined(rows_of(grid)) for grid in (INKALA, SOLVED, CLASH, INKALA, SOLVED)]
    (tmp_path / "out").write_text("".join([*grids[:3], "unsolvable\n", *grids[3:]]))
    report = verify(tmp_path / "in", answers=tmp_path / "out")
    assert (report.passed, report.cases, report.skipped_lines) == (True, 3, 3)


@pytest.mark.parametrize(
    ("lines", "passed"),
    [
        (["found 5 solutions"], False),
        (["Found 6 solution(s) in 0.01 s"], True),
        (['{"count": 6, "nodes": 15}'], True),
        (["Total solutions: 6."], True),
        (["0.6 solutions a second"], None),
        (["1 solution", "Solutions: 6"], None),
        (["3 solutions", "6", "count=7"], None),
    ],
)
def test_a_count_may_have_a_label(lines, passed):
    assert verify("permutations", lambda line: lines, keys={"size": 3}, prints="count").passed is passed


def test_a_clash_comes_down_to_two_clues_even_if_the_solver_hangs_on_them(monkeypatch):
    def run(self, puzzles, conventions, seconds, most_bytes):
        line = puzzles[0].to_line()
        if line.count(".") == 79:
            return Output(mishap=hang(seconds))
        return Output([SOLVED] if line.startswith("88") else solve(Sudoku(line), limit=1).solutions)

    monkeypatch.setattr(Program, "run", run)
    report = verify("88" + "." * 78 + "2", "solver")
    assert (report.fault, report.counterexample) == ("hang", "88" + "." * 79)


@pytest.mark.parametrize(
    "form",
    [
        "{0},{1}",
        "{0}:1:{1}",
        "{1} (0.002 s)",
        "Solved in 0.1 s: {1}",
        "The solution is {1}",
        "\x1b[32m{1}\x1b[0m",
    ],
)
def test_a_grid_may_share_its_line(form):
    for puzzle in (INKALA, SOLVED):
        assert verify(puzzle, lambda line: form.format(line, SOLVED), prints="all")
        assert verify(puzzle, lambda line: form.format(line, WRONG)).fault == "illegal"


def test_a_cell_too_many_is_no_remark():
    assert verify(INKALA, lambda line: f"{SOLVED} 5").fault == "illegal"


def test_saved_pairs_of_puzzle_and_answer_go_to_their_puzzles(tmp_path):
    (tmp_path / "in").write_text(f"{INKALA}\n{CLASH}\n{SOLVED}\n{WRONG}\n{INKALA}\n")
    (tmp_path / "out").write_text(
        f"{INKALA},{SOLVED}\n{CLASH}:0\n{SOLVED},{SOLVED}\n{WRONG},no solution\n{INKALA}:1:{SOLVED}\n"
    )
    report = verify(tmp_path / "in", answers=tmp_path / "out")
    assert (report.passed, report.cases, report.skipped_lines) == (True, 5, 0)


DOMINOES = Pack(board="2x2", pieces="I2:2")


@pytest.mark.parametrize(
    ("puzzle", "returned"),
    [
        (Sudoku(INKALA), list(SOLVED)),
        (Sudoku(INKALA), np.array(list(SOLVED), int)),
        (Permutations(3), range(1, 4)),
        (Permutations(3), [(1, 2, 3), (3, 2, 1)]),
        (Permutations(3), "Solution 1: 2 1 3"),
        (DOMINOES, [{0, 1}, {2, 3}]),
        (DOMINOES, "[[0, 1], [2, 3]]"),
        (Cover(items=["a", "b"], options=["a", "b"]), frozenset({1, 2})),
        (Pack(board="2x2", pieces="I3:0-1", gaps=True), []),
    ],
)
def test_a_function_may_return_any_usual_container(puzzle, returned):
    assert verify(puzzle, lambda line: returned)


def test_a_wrong_or_empty_container_still_fails():
    assert verify(DOMINOES, lambda line: [{0, 3}, {1, 2}]).fault == "illegal"
    assert verify(DOMINOES, lambda line: []).fault == "no-answer"


@pytest.mark.parametrize("line", ["6", "6 solutions"])
def test_a_count_in_place_of_a_solution_gets_advice(line):
    assert "--prints count" in verify(INKALA, lambda _: line).details[0]


@pytest.mark.parametrize(
    ("keys", "lines", "fault"),
    [
        ({"board": "2x2", "pieces": "I2:2"}, ["#1", "1 1", "2 2"], None),
        ({"board": "2x2", "pieces": "I2:2"}, ["#1", "1 2", "2 1"], "illegal"),
        ({"board": "2x4", "pieces": "L4:2"}, ["No. 1", "aaab", "abbb"], None),
        ({"board": "2x4", "pieces": "L4:2"}, ["Nr 12", "aaab", "abbb"], None),
        ({"board": "#./#./.#/.#", "pieces": "I2:0-2", "gaps": True}, ["a.", "a.", ".b", ".b"], None),
        ({"board": "2x3", "pieces": "I2:0-1", "gaps": True}, ["0 0 0", "0 0 0"], None),
        ({"board": "2x3", "pieces": "I2:0-2", "gaps": True}, ["0 1 .", "1 0 ."], "illegal"),
        ({"board": "2x3", "pieces": "I2:0-2", "gaps": True}, ["0 1 0", ". 1 ."], "illegal"),
    ],
)
def test_a_grid_of_letters_is_told_from_its_heading_and_its_gaps(keys, lines, fault):
    assert verify(Pack(**keys), lambda _: lines, shrink=False).fault == fault


@pytest.mark.parametrize("form", ["{}", "{} solutions", "Answer: {}"])
@pytest.mark.parametrize(("last", "passed"), [(6, True), (5, False)])
def test_saved_counts_go_to_their_puzzles_past_a_total(tmp_path, form, last, passed):
    (tmp_path / "in").write_text("".join(f"{Permutations(size).to_line()}\n" for size in (2, 3)))
    total = "" if form.startswith("Answer") else "total 8"
    (tmp_path / "out").write_text("\n".join([form.format(2), form.format(last), total]))
    assert verify(tmp_path / "in", answers=tmp_path / "out", prints="count").passed is passed

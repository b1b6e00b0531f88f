"""Programs are taken as they are: however they read a puzzle, and however they print its answer."""

import shlex
import sys

import pytest
from helpers import patient_cli
from sudoku_files import INKALA, SOLVED

from puzzlelab import Cover, Pack, Peg, Permutations, PuzzleError, Sudoku, solve, verify

SMALL = Sudoku("12.4341221434.21")
FOUR = {"keys": {"box": "2x2"}, "seed": 1, "random": 20, "strategy": "plain", "hard": False}
SOLVER = """
import sys
def fill(grid):
    units = [{cell for cell in range(16) if key(cell) == n} for n in range(4)
             for key in (lambda c: c // 4, lambda c: c % 4, lambda c: c // 8 * 2 + c % 4 // 2)]
    if all([grid[cell] for cell in unit].count(digit) < 2 for unit in units for digit in "1234"):
        if "0" not in grid:
            yield grid
        for digit in "1234" if "0" in grid else "":
            yield from fill(grid.replace("0", digit, 1))
lines = (line.strip().replace(".", "0") for line in sys.stdin)
"""


@pytest.fixture
def program(tmp_path):
    def write(main):
        (tmp_path / "solver.py").write_text(SOLVER + main)
        return shlex.join([sys.executable, "-S", str(tmp_path / "solver.py")])

    return write


# Input


@pytest.mark.parametrize(
    ("puzzle", "options", "text"),
    [
        (SMALL, {"blank": "0"}, "1204341221434021"),
        (SMALL, {"rows": True}, "12.4\n3412\n2143\n4.21"),
        (SMALL, {"rows": True, "blank": "0", "separator": " "}, "1 2 0 4\n3 4 1 2\n2 1 4 3\n4 0 2 1"),
        (Cover(options="A B; B; A"), {"rows": True, "header": "{rows} {columns}"}, "3 2\n1 1\n0 1\n1 0"),
        (Cover(options="A X; A", secondary="X"), {"dlx": True}, "A | X\nA X\nA"),
    ],
)
def test_layouts(tmp_path, puzzle, options, text):
    seen = tmp_path / "seen"
    report = verify(puzzle, lambda line: seen.write_text(line) and None, shrink=False, **options)
    assert report.counterexample == seen.read_text() == text


@pytest.mark.parametrize(
    ("puzzle", "options"),
    [(Permutations(2), {"rows": True}), (SMALL, {"blank": "1"}), (SMALL, {"dlx": True}),
     (Cover(options="A X", secondary="X"), {"rows": True}),
     (SMALL.with_keys(cages=[(3, "r1c1 r1c2")]), {"rows": True})],
)  # fmt: skip
def test_a_layout_never_loses_a_rule(puzzle, options):
    with pytest.raises(PuzzleError):
        verify(puzzle, "true", **options)


def test_the_input_may_be_a_file_an_argument_or_a_key():
    assert verify(SOLVED, "cat {file}") and verify(SOLVED, "echo {puzzle}")
    assert verify("permutations", "seq -s, {size}").cases == 9
    assert verify(Permutations(1), ["awk", "BEGIN {size} BEGIN {print 1}"])
    with pytest.raises(PuzzleError, match="run as code"):
        verify(Permutations(1), "sh -c 'echo {puzzle}'")


def test_any_status_forgives_no_signal():
    assert verify(Permutations(1), "sh -c 'echo 1; exit 7'", any_status=True)
    assert verify(Permutations(1), "sh -c 'echo 1; kill -KILL $$'", any_status=True).fault == "crash"


def test_the_command_line_that_works_is_printed(program):
    solver = program(
        "print(next(fill(''.join(open(sys.argv[1]).read().split()[i] for i in range(4))), 0)); sys.exit(1)"
    )
    first = verify("sudoku", solver, **FOUR | {"random": 8})
    words = shlex.split(first.command)
    assert first.passed is False and words[words.index("--solver") + 1].endswith(" {file}")
    assert {"--rows", "--blank", "--any-status"} < set(words)
    assert patient_cli(*words[1:]).status == 0


def test_the_command_line_that_works_has_the_status_for_no_solution(program):
    solver = program("print(next(fill(sys.argv[1].replace('.', '0')), None) or sys.exit(3))")
    report = verify("sudoku", solver, **FOUR | {"random": 8})
    assert "{puzzle}" in report.command and "--no-solution-status 3" in report.command


def test_a_real_fault_gets_no_other_command_line(program):
    report = verify("sudoku", program("print(next(lines).replace('0', '5'))"), **FOUR)
    assert (report.fault, report.command) == ("illegal", None)


# Batches


@pytest.mark.parametrize(
    ("prints", "answer"),
    [
        ("one", "next(fill(line), '')"),
        ("all", "*fill(line), sep='\\n'"),
        ("count", "len([*fill(line)]), 'sol.'"),
    ],
)
def test_one_process_gets_a_whole_batch(program, tmp_path, prints, answer):
    log = tmp_path / "log"
    solver = program(f"open({str(log)!r}, 'a').write('x')\nfor line in lines: print({answer})")
    report = verify("sudoku", solver, batch=True, prints=prints, **FOUR | {"random": 9})
    assert (report.passed, report.cases, log.read_text()) == (True, 9, "x")


def test_a_crash_in_a_batch_is_blamed_on_its_puzzle(program):
    report = verify("sudoku", program("for line in lines: print(next(fill(line)))"), batch=True, **FOUR)
    assert report.fault == "crash" and report.expected.startswith("no solution")


@pytest.mark.parametrize("slip", ["print(first)", "sys.exit(3)"])
def test_a_fault_that_needs_the_puzzles_before_it_is_saved_with_them(program, tmp_path, slip):
    solver = program(f"print(first := next(fill(next(lines)), 0))\nfor line in lines: {slip}")
    words = [
        "sudoku",
        "box=2x2",
        "--solver",
        solver,
        "--batch",
        "--seed",
        1,
        "--random",
        3,
        "-o",
        "case.toml",
    ]
    ran = patient_cli("verify", *words, cwd=tmp_path)
    assert ran.status == 1 and "passes this puzzle alone" in ran.out
    replay = shlex.split(ran.out.partition("to replay it: puzzlelab")[2])
    assert patient_cli(*replay, cwd=tmp_path).status == 1
    program("for line in lines: print(next(fill(line), 0))")
    assert patient_cli(*replay, cwd=tmp_path).status == 0


# Counts in words


@pytest.mark.parametrize(
    ("text", "number"),
    [("The solution to the puzzle is unique.", 1), ("There is exactly one solution", 1), ("Two solutions", 2),
     ("24 sol.  54 nodes  3 guesses", 24), ("There are 24 solutions to the puzzle.", 24),
     ("Solutions for n=4: 24", 24), ("Altogether 6 solutions, 10+20 mems", 6), ("6 tilings", 6),
     ("Total: 24\nUnique: 6", 24), ("6 distinct solutions, 24 solutions in all", 24),
     ("The solution is not unique", None), ("There is more than one solution", None)],
)  # fmt: skip
def test_a_count_in_words(text, number):
    for size, right in ((1, 1), (2, 2), (3, 6), (4, 24)):
        assert verify(Permutations(size), lambda line: text, prints="count", shrink=False).passed == (
            number == right
        )


@pytest.mark.parametrize("grid", [SOLVED, "\n".join(SOLVED[at : at + 9] for at in range(0, 81, 9))])
def test_a_grid_beside_a_count_is_no_count(grid):
    assert verify(INKALA, lambda line: f"{grid}\nThe solution to the puzzle is unique.", prints="count")


def test_a_count_may_be_on_standard_error():
    assert verify(Permutations(3), "sh -c 'echo Altogether 6 solutions >&2'", prints="count")


@pytest.mark.parametrize(
    "lines",
    [["6", "7"], ["7", "6"], ["17 ways, 6 solutions"], ["6 solutions", "Result: 0"], ["3", "6 solutions"],
     ["6 solutions", "17 solutions in the cache"], ["orders 6"], ["3 6"], ["6 153"]],
)  # fmt: skip
def test_numbers_that_could_each_be_the_count_leave_the_case_open(lines):
    report = verify(Permutations(3), lambda _: lines, prints="count")
    assert report.passed is None and "ambiguous" in report.details[0]


def test_a_number_that_cannot_be_read_does_not_pass_for_zero():
    assert verify(Peg(board="#o#"), lambda _: "games 5", prints="count").passed is None


@pytest.mark.parametrize("form", ["{}", "{} solutions", "count = {}", "Solutions: {}", "n=7 {} solutions"])
@pytest.mark.parametrize("space", [" ", "\N{NARROW NO-BREAK SPACE}", "'"])
def test_a_count_may_have_its_thousands_apart(form, space):
    def judged(figure):
        return verify(Permutations(7), lambda _: form.format(figure), prints="count", shrink=False)

    assert judged(f"5{space}040")
    assert judged(f"5{space}041").fault == "wrong-count"


# Packings in letters

TWO = Pack(board="2x4", pieces="V3,P")
RING = Pack(board="###/#.#/###", pieces="I3,U")


@pytest.mark.parametrize(
    ("puzzle", "text", "fault"),
    [
        (TWO, "Solution 1\nAABB\nABBB", None),
        (TWO, "1000\nv v p p\nv p p p\n1000", None),
        (TWO, "+----+\n| 10 | 10 | 2 | 2 |\n+----+\n| 10 | 2 | 2 | 2 |", None),
        (TWO, "['V', 'V', 'P', 'P']\n['V', 'P', 'P', 'P']", None),
        (TWO, "AA\nAB\nBB\nBB", None),
        (TWO, "AABBABBB", None),
        (TWO, "0011\n0111", None),
        (TWO, "AAAB\nBBBB", "illegal"),
        (TWO, "..BB\n.BBB", "illegal"),
        (TWO, "AABB\nABB", "no-answer"),
        (RING, "III\nU U\nUUU", None),
        (RING, "I I I\nU . U\nU U U", None),
        (RING, "III\nUUU\nUUU", "no-answer"),
        (Pack(board="1x5", pieces="I2:2,I1"), "AABAA", None),
        (Pack(board="2x3", pieces="V3", gaps=True), "110\n100", None),
        (Pack(board="2x3", pieces="V3", gaps=True), "00.\n0..", None),
        (Pack(board="2x2x2", pieces="O4:2"), "AA\nBB\n\nAA\nBB", None),
        (Pack(board="2x2x2", pieces="O4:2"), "AA  AA\nBB  BB", None),
        (Pack(board="2x3x2", pieces="O4:3"), "AA\nAA\n\nBB\nBB\n\nCC\nCC", None),
        (Pack(board="2x2", lattice="hex", pieces="#.#:2"), "A B\n A B", None),
        (Pack(board="2x2", lattice="hex", pieces="#.#:2"), "A A\n A B", "illegal"),
        (Pack(board="2x4", pieces="###/#..:2", flips=False), "AAAB\nABBB", None),
        (Pack(board="2x4", pieces="###/#..:2", flips=False), "AA\nBA\nBA\nBB", None),
        (Pack(board="2x4", pieces="###/#..:2", flips=False), "AA\nAB\nAB\nBB", "illegal"),
    ],
)
def test_a_packing_in_letters(puzzle, text, fault):
    assert verify(puzzle, lambda line: text, shrink=False).fault == fault


@pytest.mark.parametrize(
    ("puzzle", "lines", "prints"),
    [(Pack(board="2x4", pieces="O4:2"), ["AAAA", "AAAA"], "one"),
     (Pack(board="2x2", pieces="I2:0-2", gaps=True, most=True), ["00", "11"], "one")],
)  # fmt: skip
def test_letters_with_two_readings_leave_the_case_open(puzzle, lines, prints):
    report = verify(puzzle, lambda _: "\n".join(lines), prints=prints)
    assert report.passed is None and "ambiguous" in report.details[0]


def test_saved_letters_go_to_their_boards(tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(f"{each.to_line()}\n" for each in (TWO, RING, TWO)))
    (tmp_path / "out").write_text("AABB\nABBB\n\nIII\nU U\nUUU\n\nBBAA\nBBBA\n")
    assert verify(tmp_path / "in.jsonl", answers=tmp_path / "out").passed


def test_options_numbered_from_zero_can_be_declared():
    puzzle = Cover(options="A B; A; B")
    assert solve(puzzle, all=True).count == 2
    assert verify(puzzle, lambda line: ["0", "1 2"], prints="all", shift=1)


@pytest.mark.parametrize(
    "lines",
    [["total 6"], ["N = 3 solutions = 6"], ["6 solutions", "Total: 12 ms"], ['{"n": 3, "count": 6}'],
     ["Answer: 6"], ["tried 17 ways, found 6 solutions"], ["17 ways tried, 6 solutions"],
     ["tried 17 ways, found 6"], ["found 2 solutions", "found 6 solutions"], ["4 solutions so far", "6"],
     ["The number of ways for n=3 is: 6"], ["6通り"],
     ["6 solutions: 1 2 3, ..."]],
)  # fmt: skip
def test_a_count_is_told_from_the_numbers_around_it(lines):
    assert verify(Permutations(3), lambda _: lines, prints="count")
    assert verify(Permutations(2), lambda _: lines, prints="count", shrink=False).fault == "wrong-count"


@pytest.mark.parametrize(
    ("words", "fault"), [("Sorry, no answer.", None), ("Invalid puzzle", None), ("Solved in 3 ms", "illegal")]
)
def test_a_puzzle_that_is_shown_and_then_rejected_is_no_answer(words, fault):
    def solver(line):
        return [line, words]

    assert verify(Sudoku("11.4341221434.21"), solver, shrink=False).fault == fault
    assert not verify(SMALL, solver, shrink=False)
